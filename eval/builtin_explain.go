package eval

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/lang"
)

// mostTreeLines keeps the tree of a long literal or chain from burying the rest.
const mostTreeLines = 60

func explainBuiltins() []builtin {
	return inGroup("Control", []builtin{{
		name: "explain", params: "x", run: explainValue,
		help:    "shows the syntax tree, fused graph, bytes moved and OpenCL source of an expression, without computing it",
		example: "x = range(1000); explain(sum(x * x + 1))",
	}})
}

// explainValue serves a call through another name, whose argument has been evaluated.
func explainValue(c *call) value {
	c.in.explain(c.at.site, c.at.nodes[0], constant(c.arg("x")), nil)
	return nothing()
}

// explainCall compiles explain(x), which takes x unevaluated. It gives nil for any other call.
func (c *compiler) explainCall(n *lang.Node) expression {
	if len(n.Kids) != 2 || n.Kids[0].Kind != lang.Name || fold(n.Kids[0].Text) != "explain" || n.Kids[1].Kind == lang.Keyword {
		return nil
	}
	in, s := c.in, c.callSite(n, n.Kids[1:])
	callee := c.callee(n.Kids[0])
	argument, explain := c.explanation(n.Kids[1])
	return func(f *frame) value {
		switch fn := callee(f); {
		case fn.builtin == nil:
			return in.callUser(s, fn, []value{argument(f)})
		case fn.builtin.name != "explain":
			return in.callBuiltin(s, fn.builtin, []value{argument(f)})
		}
		explain(f)
		return nothing()
	}
}

// explanation compiles an expression, and code that explains it.
func (c *compiler) explanation(n *lang.Node) (run expression, explain func(*frame)) {
	in, at, before := c.in, c.site(n), c.writes
	run = c.expression(n)
	writes := c.writes > before
	return run, func(f *frame) {
		if writes {
			at.fail("explain changes nothing, and this writes a variable; give it the function, as in tanh(v) for v.tanh()")
		}
		in.explain(at, n, run, f)
	}
}

func (in *Interpreter) explain(at site, n *lang.Node, run expression, f *frame) {
	names := map[*graph.Node]string{}
	for _, name := range slices.Backward(in.variableNames()) {
		if x := *in.globals[name]; x.kind == arrayKind && (name != "ans" || names[x.node()] == "") {
			names[in.graph().Hold(x.node())] = name
		}
	}
	calls, stack := len(in.calls), len(in.stack)
	plan, err := in.graph().Explain(names, func() (*graph.Node, error) { return evaluateOrFault(run, f) })
	if fault, ok := err.(*runError); ok { //nolint:errorlint // only the expression's own is thrown again
		panic(fault)
	}
	at.check(err)
	for len(in.calls) > calls { // the expression may have been stopped inside a function
		in.leave()
	}
	in.stack = in.stack[:stack]
	lines := treeLines(nil, n, "  ", "  ")
	in.print(at, "Syntax tree:\n"+strings.Join(lines, "\n")+"\n\n"+plan)
}

// evaluateOrFault evaluates an expression and catches its fault. It gives nil for a value that is no array.
func evaluateOrFault(run expression, f *frame) (a *graph.Node, err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *runError:
			err = fault
		default:
			panic(fault)
		}
	}()
	if x := run(f); x.kind == arrayKind {
		return x.node(), nil
	}
	return nil, nil
}

// treeLines appends a line for the node, led by first, and lines for its kids, led by rest.
func treeLines(lines []string, n *lang.Node, first, rest string) []string {
	switch {
	case len(lines) > mostTreeLines:
		return lines
	case len(lines) == mostTreeLines:
		return append(lines, first+"...")
	case n == nil:
		return append(lines, first+n.Label())
	}
	label, kids := n.Label(), n.Kids
	if n.Kind == lang.Call && kids[0].Kind == lang.Name {
		label, kids = kids[0].Text+"()", kids[1:]
	}
	lines = append(lines, first+label)
	for i, kid := range kids {
		if i < len(kids)-1 {
			lines = treeLines(lines, kid, rest+"├─ ", rest+"│  ")
		} else {
			lines = treeLines(lines, kid, rest+"└─ ", rest+"   ")
		}
	}
	return lines
}
