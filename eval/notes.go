package eval

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/eval/lint"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file has the notes on code that runs as written, but probably not as meant, and on faults that a script has yet to reach.

// parse parses and checks code that is about to run, and writes the notes that its text alone calls for.
func (in *Interpreter) parse(source *lang.Source) ([]lang.Statement, error) {
	statements, err := lang.Parse(source)
	if syntax := (*lang.Error)(nil); errors.As(err, &syntax) {
		syntax.Message = in.hints(in.run.module()).Syntax(syntax)
	} else if faults := lint.Over(in.context.Library, in.vars.Of(in.run.module())).AmbiguousMethods(source, statements); faults != nil {
		err = faults[0]
	}
	in.noteRounding(source, statements)
	for _, s := range statements {
		if s.Node.Kind > lang.Assign || len(in.unusedDefines) > 0 {
			in.noteNames(source, resolve.Statement(s, in.writesReceiver))
		}
	}
	return statements, err
}

// parseProgram is parse for a whole program. Of a script it also notes what the linter finds, and gives further syntax errors with the first.
func (in *Interpreter) parseProgram(source *lang.Source, typed bool) ([]lang.Statement, error) {
	statements, err := in.parse(source)
	if typed {
		return statements, err
	}
	linter := lint.Over(in.context.Library, &in.vars)
	if err != nil {
		return nil, linter.WithLaterSyntaxErrors(source, err)
	}
	if in.options.Stderr == io.Discard {
		return statements, nil
	}
	for name := range in.overridden {
		linter.Define(name)
	}
	for _, finding := range linter.BeforeRun(source, statements) {
		in.context.Note(finding.Position.String() + ": " + finding.Message)
	}
	return statements, nil
}

func (in *Interpreter) noteNames(source *lang.Source, names *resolve.Names) {
	in.unusedDefines = slices.DeleteFunc(in.unusedDefines, func(name string) bool {
		return names.Reads.Has(name) || names.Writes.Has(name) || names.Captures.Has(name)
	})
	for _, f := range names.Functions {
		for _, n := range f.LostWrites {
			in.context.NoteAt(fault.Site{Source: source, Offset: n.Offset},
				"%s writes to its parameter %s and never uses or returns it, so the caller sees no change; end with return %[2]s, and call it as x = %[1]s(x)",
				f.Node.Text, n.Text)
		}
	}
}

// noteUnusedDefines notes each name that Define set and that no code parsed since has mentioned.
func (in *Interpreter) noteUnusedDefines(statements []lang.Statement) {
	if len(in.unusedDefines) == 0 {
		return
	}
	var assigned []string
	for _, s := range statements {
		assigned = append(assigned, resolve.AssignedNames(s.Node)...)
	}
	for _, name := range in.unusedDefines {
		in.context.NoteAt(fault.Site{Source: &lang.Source{Name: defineName}}, "the script never uses %s%s", name, fault.Suggest(name, assigned))
	}
	in.unusedDefines = nil
}

// includesFiles reports whether more code may come to light while the statements run.
func (in *Interpreter) includesFiles(statements []lang.Statement) bool {
	return slices.ContainsFunc(statements, func(s lang.Statement) bool {
		names := resolve.Statement(s, in.writesReceiver)
		return slices.ContainsFunc(slices.Collect(names.Reads.All()), func(name string) bool {
			return in.context.Library.Find(name) == in.context.Library.Include
		})
	})
}

// noteChangedReceiver tells a newcomer, once, that y = x.scale(2) has changed x as well.
func (in *Interpreter) noteChangedReceiver(source *lang.Source, s lang.Statement) {
	if in.toldOfReceivers || s.Node.Kind != lang.Assign {
		return
	}
	inPlace := in.writesReceiver
	method := findNode(s.Node.Kids[1], func(n *lang.Node) bool {
		if !inPlace(n) {
			return false
		}
		receiver := resolve.Variable(n, inPlace)
		return receiver != nil && !slices.Contains(resolve.AssignedNames(s.Node), receiver.Text)
	})
	if method != nil {
		in.toldOfReceivers = true
		in.context.NoteAt(fault.Site{Source: source, Offset: method.Offset}, "this also changed %s, as a method writes to its receiver; the function, %s(%[1]s), leaves it alone",
			resolve.Variable(method, inPlace).Text, method.Text)
	}
}

// noteUnassigned notes a statement that is about to run, and that R or C would take for an assignment.
func (in *Interpreter) noteUnassigned(source *lang.Source, n *lang.Node) {
	for n.Kind == lang.Binary && n.Text != "<" {
		n = n.Kids[0]
	}
	at, text := fault.Site{Source: source, Offset: n.Offset}, source.Text[n.Offset:]
	switch {
	case n.Kind == lang.Unary && (strings.HasPrefix(text, "++") || strings.HasPrefix(text, "--")):
		in.context.NoteAt(at, "%s changes nothing; write x %s= 1", text[:2], n.Text)
	case n.Kind == lang.Binary && strings.HasPrefix(text, "<-") && n.Kids[0].Kind == lang.Call:
		in.context.NoteAt(at, "this compares, as < - does; %s", cmp.Or(in.hints(nil).Respell(at, "").Reason, "assignment is ="))
	case n.Kind == lang.Binary && strings.HasPrefix(text, "<-"):
		target := resolve.Variable(n.Kids[0], in.writesReceiver)
		if target == nil || (in.vars.Get(target.Text).Kind == value.UndefinedKind && in.predefined(nil, target.Text).Kind == value.UndefinedKind) {
			return // it will fail, with a hint
		}
		in.context.NoteAt(at, "this compares, as < - does, and %s stays as it is: %s", target.Text, cmp.Or(in.hints(nil).Respell(at, "").String(), "assignment is ="))
	}
}

// noteRounding notes the first literal that an i64 would hold and a number cannot, because such a
// literal, an identifier say, quietly matches the wrong elements.
func (in *Interpreter) noteRounding(source *lang.Source, statements []lang.Statement) {
	for _, s := range statements {
		if n := findNode(s.Node, isRoundedInteger); n != nil {
			in.context.NoteAt(fault.Site{Source: source, Offset: n.Offset}, "%s is rounded to %.0f, as a number is a 64-bit float", n.Text, n.Value)
			return
		}
	}
}

func isRoundedInteger(n *lang.Node) bool {
	if n.Kind != lang.Number || n.Value < value.WholeBound {
		return false
	}
	written, err := strconv.ParseUint(strings.ReplaceAll(n.Text, "_", ""), 10, 63)
	return err == nil && written != uint64(n.Value)
}

// findNode gives the first node under n that matches, or nil.
func findNode(n *lang.Node, matches func(*lang.Node) bool) *lang.Node {
	if n == nil || matches(n) {
		return n
	}
	for _, kid := range n.Kids {
		if found := findNode(kid, matches); found != nil {
			return found
		}
	}
	return nil
}
