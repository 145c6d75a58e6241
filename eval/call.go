package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/hint"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/lang"
)

// callSite is what is known of a call before it runs.
type callSite struct {
	value.CallSite
	nodes []*lang.Node // the arguments, for a method led by the receiver
	// replaced has the variables that are passed in and not needed again, as in y = f(y).
	replaced  []*variable
	spreads   bool // an argument has "..." after it
	isTrapped bool
}

func (c *compiler) callSite(n *lang.Node, arguments []*lang.Node) *callSite {
	s := &callSite{CallSite: value.CallSite{Site: c.site(n)}, nodes: arguments, isTrapped: c.trap() != nil}
	if c.unpacked != nil && c.unpacked.Kids[1].Kids[0] == n {
		s.Targets = len(c.unpacked.Kids[0].Kids)
	}
	for i, argument := range arguments {
		s.spreads = s.spreads || lang.IsSpread(argument)
		if argument.Kind == lang.Keyword {
			s.Keywords, argument = append(s.Keywords, argument.Text), argument.Kids[0]
		}
		if !slices.Contains(c.lending, n) || argument.Kind != lang.Name || !c.gone(argument.Text) {
			continue
		}
		// A built-in keeps no snapshot, so nothing that can fail may come after it.
		s.replaced = append(s.replaced, c.variable(argument.Text))
		if n == c.lending[0] && !s.spreads {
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
	isAssert := c.mayCall(n, in.context.Library.Assert) && len(s.nodes) > 0
	if isAssert {
		c.watchComparisons(s.nodes[0], s)
	}
	find, arguments, assertion := c.callee(n.Kids[0]), c.operandsBy(c.deferring, s.nodes), c.asserted[n]
	if b := c.fixedCallee(n.Kids[0]); b != nil && !isAssert {
		return c.fixedCall(s, b, arguments)
	}
	run := func(f *value.Frame) value.Value {
		fn, since := find(f), in.device().Checkpoint()
		args := in.run.pushArguments(s, arguments, f)
		result := in.call(s, fn, args, since)
		if assertion != nil && fn.builtin == in.context.Library.AllClose && len(args) > 1+len(s.Keywords) {
			assertion.Compared = append(assertion.Compared, value.Comparison{Left: args[0], Right: args[1], Result: result, Close: &s.CallSite, Arguments: slices.Clone(args)})
		}
		in.run.pop(args)
		return result
	}
	if c.module.IsStd() { // it may have called back
		run = used(in.context.Trap, run)
	}
	if !isAssert {
		return run
	}
	return func(f *value.Frame) value.Value {
		defer func() { s.Compared = nil }() // its arrays are only borrowed
		return run(f)
	}
}

// mayCall reports whether a node calls a built-in by its name, unless a function of the script hides that.
func (c *compiler) mayCall(n *lang.Node, b *builtin.Builtin) bool {
	return n.Kind == lang.Call && n.Kids[0].Kind == lang.Name && c.in.context.Library.Find(n.Kids[0].Text) == b
}

// watchComparisons has those in the condition of an assert note their sides at its call site.
func (c *compiler) watchComparisons(n *lang.Node, assertion *callSite) {
	switch {
	case n.Kind == lang.Binary && slices.Contains([]string{"and", "or", "&", "|"}, n.Text):
		c.watchComparisons(n.Kids[0], assertion)
		c.watchComparisons(n.Kids[1], assertion)
	case c.mayCall(n, c.in.context.Library.Find("all")) && len(n.Kids) == 2:
		c.watchComparisons(n.Kids[1], assertion)
	case n.Kind == lang.Binary && (isComparison(n.Text) || isMembership(n.Text)), c.mayCall(n, c.in.context.Library.AllClose):
		c.asserted[n] = assertion
	}
}

// builtinCall compiles a node that stands for a call of a built-in on its kids, which no name can hide.
func (c *compiler) builtinCall(n *lang.Node, b *builtin.Builtin) expression {
	in, s, operands := c.in, c.callSite(n, n.Kids), c.operands(n.Kids)
	return func(f *value.Frame) value.Value { return in.callBuiltin(s, b, evaluateAll(operands, f)) }
}

// callee is what a call runs: a built-in, or else a user's function.
type callee struct {
	builtin *builtin.Builtin
	user    *value.Function
}

func (in *Interpreter) calleeOf(fn *value.Function) callee {
	if fn.IsBuiltin() {
		return callee{builtin: in.context.Library.Named(fn.Name)}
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
				at.Fail("%s", hint.NotCallable(x))
			}
			return in.calleeOf(x.Function())
		}
	}
	nearest, predefined := c.variable(n.Text), callee{builtin: in.context.Library.SeenFrom(c.module, n.Text)}
	return func(f *value.Frame) callee {
		for v := nearest; v != nil; v = v.outer {
			if x := v.cell(f); x.Kind == value.FunctionKind {
				return in.calleeOf(x.Function())
			}
		}
		if predefined.builtin == nil {
			at.Fail("%s", in.hints(nearest.module).NotAFunction(at, n.Text, in.read(at, nearest, f)))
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
	if s.isTrapped {
		return in.trappedCall(s, b, args, func() value.Value { return in.tracer.Invoke(&s.CallSite, b, args) })
	}
	return in.tracer.Invoke(&s.CallSite, b, args)
}

// applyRow is callBuiltin for the operands of an elementwise method.
func (in *Interpreter) applyRow(s *callSite, b *builtin.Builtin, operands []value.Value) value.Value {
	if s.isTrapped {
		return in.trappedCall(s, b, operands, func() value.Value { return in.tracer.ApplyRow(s.Site, b, operands) })
	}
	return in.tracer.ApplyRow(s.Site, b, operands)
}
