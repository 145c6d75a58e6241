package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/compiled"
	"github.com/clrepl/clrepl/eval/internal/lower"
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
	target, scope, parameters := c.variable(n.Text), c.names.Function(n), n.Kids[0].Kids
	inner := &compiler{in: c.in, source: c.source, top: c.top, names: c.names, functions: c.functions, members: c.members, scope: scope}
	code := &value.Code{Signature: value.Signature{Name: n.Text, Positional: len(parameters)}, Scope: scope, Source: c.source}
	defaults := make([]expression, len(parameters))
	for i, p := range parameters {
		code.Parameters = append(code.Parameters, value.Parameter{Name: p.Text, Optional: p.Kind == lang.Keyword})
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
	if scope.Parent == nil && scope.Calls.Has(n.Text) {
		code.Shortcut = compiled.NewRecursion(&c.in.world, compiled.Mode(c.in.options.Loops), lower.Loop{Node: n, Source: c.source, Names: c.names}).Call
	}
	code.Map = compiled.NewMapping(&c.in.world, lower.Loop{Node: n, Source: c.source, Names: c.names}).Apply
	code.IsFormula = len(n.Kids[1].Kids) == 1 && n.Kids[1].Kids[0].Kind == lang.Return && !resolve.Contains(n, func(inner *lang.Node) bool {
		return inner.Kind == lang.Index || inner.Kind == lang.Method
	})
	code.Levels, c.functions[scope.Number] = inner.deepest, code
	return func(f *value.Frame) flow {
		value.Store(target.cell(f), value.OfFunction(code.DefinedIn(f)))
		return proceed
	}
}

// callSite is what is known of a call before it runs.
type callSite struct {
	value.CallSite
	nodes []*lang.Node // the arguments, for a method led by the receiver
	// replaced has the variables that are passed in and not needed again, as in y = f(y).
	replaced []*variable
}

func (c *compiler) callSite(n *lang.Node, arguments []*lang.Node) *callSite {
	s := &callSite{CallSite: value.CallSite{Site: c.site(n)}, nodes: arguments}
	if c.unpacked != nil && c.unpacked.Kids[1].Kids[0] == n {
		s.Targets = len(c.unpacked.Kids[0].Kids)
	}
	for i, argument := range arguments {
		if argument.Kind == lang.Keyword {
			s.Keywords, argument = append(s.Keywords, argument.Text), argument.Kids[0]
		}
		if !slices.Contains(c.lending, n) || argument.Kind != lang.Name || !c.gone(argument.Text) {
			continue
		}
		// A built-in keeps no snapshot, so nothing that can fail may come after it.
		s.replaced = append(s.replaced, c.variable(argument.Text))
		if n == c.lending[0] {
			s.Replaced = append(s.Replaced, i)
		}
	}
	return s
}

func (c *compiler) call(n *lang.Node) expression {
	if explain := c.explainCall(n); explain != nil {
		return explain
	}
	in, s := c.in, c.callSite(n, n.Kids[1:])
	find, arguments := c.callee(n.Kids[0]), c.operandsBy(c.deferring, s.nodes)
	return func(f *value.Frame) value.Value {
		fn, since := find(f), in.device().Checkpoint()
		args := in.run.push(arguments, f)
		result := in.call(s, fn, args, since)
		in.run.pop(args)
		return result
	}
}

// callee is what a call runs: a built-in, or else a user's function.
type callee struct {
	builtin *builtin.Builtin
	user    *value.Function
}

func (in *Interpreter) calleeOf(fn *value.Function) callee {
	if fn.IsBuiltin() {
		return callee{builtin: in.context.Library.Find(fn.Name)}
	}
	return callee{user: fn}
}

// callee finds what a call means: the nearest variable of that name that is a function, else a built-in.
func (c *compiler) callee(n *lang.Node) func(*value.Frame) callee {
	in, at := c.in, c.site(n)
	if n.Kind != lang.Name {
		run := c.expression(n)
		return func(f *value.Frame) callee {
			x := run(f)
			if x.Kind != value.FunctionKind {
				at.Fail("%s cannot be called; a product needs *", x.Describe())
			}
			return in.calleeOf(x.Function())
		}
	}
	nearest, predefined := c.variable(n.Text), callee{builtin: in.context.Library.Find(n.Text)}
	return func(f *value.Frame) callee {
		for v := nearest; v != nil; v = v.outer {
			if x := v.cell(f); x.Kind == value.FunctionKind {
				return in.calleeOf(x.Function())
			}
		}
		if predefined.builtin == nil {
			at.Fail("%[1]s is %[2]s, not a function; index with %[1]s[i], or multiply with *", n.Text, in.read(at, nearest, f).Describe())
		}
		return predefined
	}
}

// call may release the temporaries made since the checkpoint, which should be those of the arguments.
func (in *Interpreter) call(s *callSite, fn callee, args []value.Value, since graph.Checkpoint) value.Value {
	if fn.builtin != nil {
		return in.callBuiltin(s, fn.builtin, args)
	}
	return in.callUser(s, fn.user, args, since)
}

func (in *Interpreter) callBuiltin(s *callSite, b *builtin.Builtin, args []value.Value) value.Value {
	if b.Quotes { // through another name or with a keyword, so its argument has been evaluated
		in.explain(s.Site, s.nodes[0], constant(in.context.Bind(&s.CallSite, b, args).Args[0].Settled()), nil)
		return value.Nothing()
	}
	return in.tracer.Invoke(&s.CallSite, b, args)
}

func (in *Interpreter) callUser(s *callSite, fn *value.Function, args []value.Value, since graph.Checkpoint) value.Value {
	in.run.poll(s.Site)
	code := fn.Code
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
	f := in.newFrame(code.Scope.Locals.Len())
	f.Parent, f.Code, f.Caller, f.Depth = fn.Parent, code, s.Site, len(in.run.calls)
	if len(args) == len(code.Parameters) && len(s.Keywords) == 0 {
		copy(f.Slots, args)
	} else {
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
	in.run.calls = append(in.run.calls, f)
	in.run.levels += code.Levels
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

func (in *Interpreter) newFrame(slots int) *value.Frame {
	if len(in.spareFrames) == 0 {
		in.spareFrames = append(in.spareFrames, &value.Frame{})
	}
	f := in.spareFrames[len(in.spareFrames)-1]
	in.spareFrames = in.spareFrames[:len(in.spareFrames)-1]
	f.Slots, f.Result = slices.Grow(f.Slots, slots)[:slots], value.Nothing()
	clear(f.Slots)
	return f
}

// leave ends the innermost call. What a returned function can see, it has taken over by now.
func (in *Interpreter) leave() {
	f := in.run.calls[len(in.run.calls)-1]
	in.run.calls = in.run.calls[:len(in.run.calls)-1]
	in.run.levels -= f.Code.Levels
	value.Store(&f.Result, value.Nothing())
	for _, x := range f.Slots {
		x.Release()
	}
	if !f.Finished {
		f.Slots = f.Slots[:0]
		in.spareFrames = append(in.spareFrames, f)
	}
}
