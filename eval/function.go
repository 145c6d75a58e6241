package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/compiled"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

const (
	// maxCallDepth stops runaway recursion within milliseconds.
	maxCallDepth = 10_000
	// maxStackLevels bounds the nested closures of all calls under way. A level takes under 1 KB of
	// the Go stack, whose own limit of 1 GB cannot be recovered from.
	maxStackLevels = 250_000
)

func (c *compiler) definition(n *lang.Node) statement {
	target, code := c.variable(n.Text), c.function(n)
	return func(f *value.Frame) flow {
		value.Store(target.cell(f), value.OfFunction(code.DefinedIn(f)))
		return proceed
	}
}

// function compiles a Function or a Lambda.
func (c *compiler) function(n *lang.Node) *value.Code {
	scope := c.names.Function(n)
	if c.isWatched {
		return c.functions[scope.Number]
	}
	inner := &compiler{
		in: c.in, source: c.source, module: c.module, top: c.top, names: c.names, functions: c.functions,
		members: c.members, asserted: c.asserted, tried: c.tried, scope: scope,
	}
	code := value.NewCode(scope, c.source, c.module)
	if c.trap() != nil {
		inner.trapInFunction(n)
	}
	defaults := make([]expression, len(scope.Parameters))
	for i, p := range scope.Parameters {
		if p.Kind == lang.Keyword {
			defaults[i] = inner.expression(p)
		}
	}
	body := inner.block(n.Kids[1])
	code.Run = func(f *value.Frame) {
		for i, fallback := range defaults {
			if f.Slots[i].Kind == value.UndefinedKind {
				value.Store(&f.Slots[i], fallback(f))
			}
		}
		body(f)
	}
	if n.Kind == lang.Function && scope.Parent == nil && scope.Calls.Has(n.Text) && !code.Variadic && code.Positional == len(code.Parameters) {
		code.Shortcut = compiled.NewRecursion(&c.in.world, compiled.Mode(c.in.options.Loops), c.lowerable(n, nil)).Call
	}
	code.Map = compiled.NewMapping(&c.in.world, c.lowerable(n, nil)).Apply
	code.IsFormula = len(n.Kids[1].Kids) == 1 && n.Kids[1].Kids[0].Kind == lang.Return && !scope.Defines && !resolve.Contains(n, func(inner *lang.Node) bool {
		return inner.Kind == lang.Index || inner.Kind == lang.Method || inner.Kind == lang.Comprehension
	})
	code.Levels, c.functions[scope.Number] = inner.deepest, code
	return code
}

func (in *Interpreter) callUser(s *callSite, fn *value.Function, args []value.Value, since graph.Checkpoint) value.Value {
	in.run.poll(s.Site)
	code := fn.Code
	if code == nil && in.context.Trap != nil {
		return in.trappedDerivative(s, fn, args)
	}
	if code == nil {
		return in.tracer.Call(&s.CallSite, fn, args)
	}
	if len(in.run.calls) >= maxCallDepth || in.run.levels+code.Levels > maxStackLevels {
		s.Fail("calls are nested %d deep, which is the limit; does %s stop calling itself?", len(in.run.calls), code.Name)
	}
	if code.Shortcut != nil && len(s.Keywords) == 0 {
		calls := len(in.run.calls)
		depth := min(maxCallDepth-calls, (maxStackLevels-in.run.levels)/code.Levels) - 1
		if result, done := code.Shortcut(fn, args, calls > 0 && in.run.calls[calls-1].Code == code, depth); done {
			return result
		}
	}
	f := in.newFrame(fn, s.Site)
	switch {
	case code.Variadic:
		rest, _ := code.Bind(&s.CallSite, args, f.Slots)
		f.Slots[len(code.Parameters)] = value.ListOf(s.Site, slices.Clone(rest))
	case len(args) == len(code.Parameters) && len(args) == code.Positional && len(s.Keywords) == 0:
		copy(f.Slots, args)
	default:
		code.Bind(&s.CallSite, args, f.Slots)
	}
	for i, x := range f.Slots {
		if !code.IsFormula {
			f.Slots[i] = x.Lasting()
		}
	}
	for _, x := range f.Slots {
		x.Keep()
	}
	in.device().ReleaseSince(since) // so that a parameter that was given a temporary is its only holder, and is written in place
	in.lend(s, f)
	return in.runFrame(f)
}

// runFrame runs a call whose arguments are in their slots, and have been kept.
func (in *Interpreter) runFrame(f *value.Frame) value.Value {
	code := f.Code
	in.enter(f)
	code.Run(f)
	result := f.Result
	if result.HoldsFunction() {
		for i := range f.Slots {
			value.Settle(&f.Slots[i])
		}
		f.Finished = code.Scope.Defines
		result = value.Seal(result)
	}
	value.Hold(in.context.Device, result)
	in.leave()
	return result
}

// lend lets a function write in place to an argument that its caller is about to replace.
func (in *Interpreter) lend(s *callSite, callee *value.Frame) {
	var caller *value.Frame
	if calls := len(in.run.calls); calls > 0 {
		caller = in.run.calls[calls-1]
	}
	for _, v := range s.replaced {
		if cell := v.cell(caller); cell.Kind == value.ArrayKind && slices.ContainsFunc(callee.Slots, cell.SharesWith) {
			value.SetAside(s.Site, cell, false)
		}
	}
}

func (in *Interpreter) newFrame(fn *value.Function, caller fault.Site) *value.Frame {
	slots := fn.Code.Scope.Locals.Len()
	if len(in.spareFrames) == 0 {
		in.spareFrames = append(in.spareFrames, &value.Frame{})
	}
	f := in.spareFrames[len(in.spareFrames)-1]
	in.spareFrames = in.spareFrames[:len(in.spareFrames)-1]
	f.Slots, f.Result = slices.Grow(f.Slots, slots)[:slots], value.Nothing()
	f.Parent, f.Code, f.Caller, f.Depth = fn.Parent, fn.Code, caller, len(in.run.calls)
	clear(f.Slots)
	in.device().SetComposing(fn.Code.Module.IsStd())
	return f
}

func (in *Interpreter) enter(f *value.Frame) {
	in.run.calls = append(in.run.calls, f)
	in.run.levels += f.Code.Levels
}

// leave ends the innermost call. What a returned function can see, it has taken over by now.
func (in *Interpreter) leave() {
	f := in.run.calls[len(in.run.calls)-1]
	in.run.calls = in.run.calls[:len(in.run.calls)-1]
	in.run.levels -= f.Code.Levels
	in.noteInnermost()
	value.Store(&f.Result, value.Nothing())
	for _, x := range f.Slots {
		x.Release()
	}
	if !f.Finished {
		f.Slots = f.Slots[:0]
		in.spareFrames = append(in.spareFrames, f)
	}
}

// noteInnermost tells the device whether the code that goes on is of std.
func (in *Interpreter) noteInnermost() {
	calls := in.run.calls
	in.device().SetComposing(len(calls) > 0 && calls[len(calls)-1].Code.Module.IsStd())
}
