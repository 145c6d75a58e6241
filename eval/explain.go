package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/eval/workspace"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// explainCall compiles explain(x), which takes x unevaluated. It gives nil for any other call.
func (c *compiler) explainCall(n *lang.Node) expression {
	if len(n.Kids) != 2 || n.Kids[0].Kind != lang.Name || n.Kids[1].Kind == lang.Keyword || lang.IsSpread(n.Kids[1]) {
		return nil
	}
	if b := c.in.context.Library.Find(n.Kids[0].Text); b == nil || !b.Quotes {
		return nil
	}
	in, s := c.in, c.callSite(n, n.Kids[1:])
	callee := c.callee(n.Kids[0])
	argument, explain := c.explanation(n.Kids[1])
	return func(f *value.Frame) value.Value {
		switch fn := callee(f); {
		case fn.builtin == nil:
			return in.callUser(s, fn.user, []value.Value{argument(f)}, in.device().Checkpoint())
		case !fn.builtin.Quotes:
			return in.callBuiltin(s, fn.builtin, []value.Value{argument(f)})
		}
		explain(f)
		return value.Nothing()
	}
}

// explanation compiles an expression, and code that explains it.
func (c *compiler) explanation(n *lang.Node) (run expression, explain func(*value.Frame)) {
	in, at, before := c.in, c.site(n), c.writes
	run = c.expression(n)
	writes := c.writes > before
	return run, func(f *value.Frame) {
		if writes {
			at.Fail("explain changes nothing, and this writes a variable; give it the function, as in tanh(v) for v.tanh()")
		}
		in.explain(at, n, run, f)
	}
}

// explainLoop works out what a loop at the top level goes over, but runs no iteration.
func (c *compiler) explainLoop(n *lang.Node) {
	dev := c.in.device()
	if resolve.Contains(n.Kids[0], c.in.writesReceiver) && n.Kind == lang.For {
		c.site(n.Kids[0]).Fail("explain changes nothing, and this writes a variable")
	}
	_, streams := dev.RandomState()
	defer dev.SetStreams(streams)
	if resolve.IsParallel(n) {
		c.in.context.Print(c.site(n), c.kernel(n).Explain(&lower.Entry{Sequence: c.sequence(n.Kids[0], n.Pattern())(nil)}))
		return
	}
	l := c.loop(n)
	c.in.context.Print(l.at, l.compiled.of(nil).plain.Explain(&lower.Entry{Sequence: l.sequence(nil)}))
}

func (in *Interpreter) explain(at fault.Site, n *lang.Node, run expression, f *value.Frame) {
	names := map[*graph.Array]string{}
	for _, name := range slices.Backward(in.vars.Names()) {
		if x := in.vars.Get(name); x.Kind == value.ArrayKind && (name != "ans" || names[x.Array()] == "") {
			names[in.device().Hold(x.Array())] = name
		}
	}
	before := in.run.depths()
	plan, err := in.device().Explain(names, func() (*graph.Array, error) { return evaluateOrFault(run, f) })
	if thrown, ok := err.(*fault.Error); ok { //nolint:errorlint // only the expression's own is thrown again
		panic(thrown)
	}
	at.Check(err)
	in.unwind(before) // the expression may have been stopped inside a function
	in.context.Print(at, workspace.SyntaxTree(n)+plan)
}

// evaluateOrFault evaluates an expression and catches its fault. It gives nil for a value that is no array.
func evaluateOrFault(run expression, f *value.Frame) (a *graph.Array, err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case *fault.Error:
			err = thrown
		default:
			panic(thrown)
		}
	}()
	if x := run(f).Primal(); x.Kind == value.ArrayKind {
		return x.Array(), nil
	}
	return nil, nil
}
