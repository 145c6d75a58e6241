package workspace

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/lang"
)

// mostTreeLines keeps the tree of a long literal or chain from burying the rest.
const mostTreeLines = 60

// Explain shows the kernels of a statement, in full or a line each, or the route of a loop. Of a function's name it
// shows the code. It changes no variable or file.
func (w Workspace) Explain(ctx context.Context, text string, inFull bool) error {
	source := w.Source(text)
	statements, err := lang.Parse(source)
	if err != nil {
		return err
	}
	if len(statements) != 1 || !slices.Contains([]lang.Kind{lang.Assign, lang.For, lang.While}, max(statements[0].Node.Kind, lang.Assign)) {
		return fmt.Errorf("explain takes one expression, assignment or loop; found %.40q", text)
	}
	statement := statements[0]
	return w.Runner.Guard(ctx, func() {
		if code := w.Context.CodeOn(statement.Node.Text); inFull && statement.Node.Kind == lang.Name && code != "" {
			w.Context.Print(fault.Site{Source: source}, code)
			return
		}
		if statement.Node.Kind > lang.Assign {
			w.Runner.ExplainLoop(source, statement)
			return
		}
		survey, at := w.survey(source, statement), fault.Site{Source: source}
		if inFull {
			w.Context.Print(at, SyntaxTree(statement.Node)+survey.InFull())
		} else {
			w.Context.Print(at, survey.Summary())
		}
	})
}

// survey has to run the statement, as which kernels follow may turn on what the first ones give. Only those that would
// compute its result are left unrun. It puts back what the statement changes.
func (w Workspace) survey(source *lang.Source, statement lang.Statement) *graph.Survey {
	before, names := w.holdVariables(), map[*graph.Array]string{}
	for _, name := range slices.Backward(w.Vars.Names()) {
		if x := before[name]; x.Kind == value.ArrayKind && (name != "ans" || names[x.Array()] == "") {
			names[x.Array()] = name
		}
	}
	defer func(stdout io.Writer, digits int) {
		w.Context.Stdout, w.Context.Digits, w.Context.WritesNoFiles = stdout, digits, false
		w.putBack(before)
	}(w.Context.Stdout, w.Context.Digits)
	w.Context.Stdout, w.Context.WritesNoFiles = io.Discard, true
	run, _ := w.Runner.Compile(source, nil, statement)
	return w.Context.Device.Survey(names, func() (results []*graph.Array) {
		collect := func(a *graph.Array) { results = append(results, a) }
		run().EachArray(collect)
		for _, name := range w.Vars.Names() {
			if x := w.Vars.Get(name); !x.SharesWith(before[name]) {
				x.EachArray(collect)
			}
		}
		return results
	})
}

// SyntaxTree draws one, with a heading.
func SyntaxTree(n *lang.Node) string {
	return "Syntax tree:\n" + strings.Join(treeLines(nil, n, "  ", "  "), "\n") + "\n\n"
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
