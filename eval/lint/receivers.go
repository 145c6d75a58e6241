package lint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// A method writes its receiver, where NumPy's leave it alone. This file refuses, before anything runs, the
// expressions in which that difference would silently give another result.

// longestQuote is the most characters of a receiver or of its arguments that a message repeats.
const longestQuote = 60

type methodChecker struct {
	library  *builtin.Library
	source   *lang.Source
	assigned map[string]bool // by the program, in any scope
	fields   map[string]bool // the variables that the program gives a module, and as "t.f" the fields that it gives a table
	// These tell of the variables that the program starts with.
	isGiven     func(name string) bool
	hasFunction func(table, field string) bool

	faults []*lang.Error
}

// AmbiguousMethods gives those expressions of a program that is about to run.
func (l *Linter) AmbiguousMethods(source *lang.Source, statements []lang.Statement) []*lang.Error {
	methods := methodChecker{
		library: l.library, source: source,
		isGiven:     func(name string) bool { return l.vars.Get(name).Kind != value.UndefinedKind },
		hasFunction: func(table, field string) bool { return l.vars.Get(table).FunctionField(field) != nil },
	}
	return methods.check(statements)
}

// reportAmbiguousMethods is for the file that starts at a place. An included one has the variables that come before that.
func (c *check) reportAmbiguousMethods(p place) {
	p = c.at(p)
	isGiven := func(name string) bool { return c.mayHaveValue(p, name) || p.mayBeUnseen() }
	methods := methodChecker{
		library: c.library, source: p.file.source, isGiven: isGiven,
		hasFunction: func(table, _ string) bool { return isGiven(table) },
	}
	for _, ambiguous := range methods.check(p.file.statements) {
		c.reportError(p, ambiguous.Position.Offset, errors.New(ambiguous.Message))
	}
}

func (c *methodChecker) check(statements []lang.Statement) []*lang.Error {
	c.assigned, c.fields = map[string]bool{}, map[string]bool{}
	for _, s := range statements {
		resolve.Contains(s.Node, c.noteFields)
	}
	for _, s := range statements {
		c.statement(s.Node)
	}
	return c.faults
}

func (c *methodChecker) statement(n *lang.Node) {
	switch n.Kind {
	case lang.Block:
		for _, kid := range n.Kids {
			c.statement(kid)
		}
	case lang.If, lang.While, lang.For, lang.Try, lang.Function, lang.Lambda, lang.Broken:
		for _, name := range append(n.LoopVariables(), n.Text) {
			c.assigned[name] = true
		}
		if n.Kind == lang.Function || n.Kind == lang.Lambda {
			for _, parameter := range n.Kids[0].Kids {
				c.assigned[parameter.Text] = true
			}
		}
		for _, kid := range n.Kids {
			if kid.Kind == lang.Block {
				c.statement(kid)
			} else {
				c.expression(kid, true)
			}
		}
	default:
		c.expression(n, false)
		for _, name := range resolve.AssignedNames(n) {
			c.assigned[name] = true
		}
	}
}

// expression checks a simple statement, or what stands in the head of a compound one. used says whether its value is.
func (c *methodChecker) expression(root *lang.Node, used bool) {
	var mentions map[string]int
	var visit func(n *lang.Node, used bool)
	visit = func(n *lang.Node, used bool) {
		if n == nil {
			return
		}
		if n.Kind == lang.Lambda {
			c.statement(n)
			return
		}
		if !c.library.WritesReceiver(n) || c.callsField(n) {
			for _, kid := range n.Kids {
				visit(kid, true)
			}
			return
		}
		links, variable := c.chain(n, func(operand *lang.Node) { visit(operand, true) })
		if variable == nil || c.isModule(variable.Text) {
			return
		}
		if mentions == nil {
			mentions = countMentions(root)
		}
		// The first link reads its operands before anything is written, as in v.scale(1 / norm(v)).
		readElsewhere := mentions[variable.Text] > countMentions(links[0])[variable.Text]
		// In x = x.abs() it makes no difference what the method did to x.
		replaced := slices.Contains(resolve.AssignedNames(root), variable.Text) && links[0].Kids[0] == variable
		if pure := slices.IndexFunc(links, c.looksPure); pure >= 0 && used && !replaced {
			c.fail(links[pure], variable, "%s changes %s, so its value cannot be used; for the value alone, write %s")
		} else if readElsewhere {
			c.fail(links[0], variable, "%s changes %s, which this expression also reads; for the value alone, write %s, or make the change a statement of its own")
		}
	}
	visit(root, used)
}

// chain gives the methods that write in the likes of v[i].f().g(), in the order in which they run, and the Name
// node of the variable, if they write one. It passes all else that is evaluated to operand.
func (c *methodChecker) chain(n *lang.Node, operand func(*lang.Node)) (links []*lang.Node, variable *lang.Node) {
	for ; resolve.IsPart(n) || (c.library.WritesReceiver(n) && !c.callsField(n)); n = n.Kids[0] {
		if n.Kind == lang.Method {
			links = append(links, n)
		}
		for _, kid := range n.Kids[1:] {
			operand(kid)
		}
	}
	slices.Reverse(links)
	if n.Kind == lang.Name {
		return links, n
	}
	operand(n)
	return links, nil
}

// noteFields looks for m = import(...) and t = table(f=...). It always reports false.
func (c *methodChecker) noteFields(n *lang.Node) bool {
	names := resolve.AssignedNames(n)
	if len(names) != 1 || n.Kids[1].Kids[0].Kind != lang.Call {
		return false
	}
	call := n.Kids[1].Kids[0]
	c.fields[names[0]] = c.fields[names[0]] || call.Kids[0].Text == "import"
	for _, argument := range call.Kids[1:] {
		if argument.Kind == lang.Keyword && call.Kids[0].Text == "table" {
			c.fields[names[0]+"."+argument.Text] = true
		}
	}
	return false
}

// callsField reports whether what looks like a method is known to call a function of a table, as in lib.sqr(x).
func (c *methodChecker) callsField(method *lang.Node) bool {
	receiver := method.Kids[0]
	for receiver.Kind == lang.Field {
		receiver = receiver.Kids[0]
	}
	if receiver.Kind != lang.Name {
		return false
	}
	name := receiver.Text
	return c.fields[name] || (receiver == method.Kids[0] &&
		(c.fields[name+"."+method.Text] || c.hasFunction(name, method.Text)))
}

// isModule reports whether a name is that of np.exp(x), which has a better message when it runs.
func (c *methodChecker) isModule(name string) bool {
	return fault.IsArrayModule(name) && !c.assigned[name] && !c.isGiven(name)
}

func (c *methodChecker) looksPure(method *lang.Node) bool {
	return c.readsReceiver(method) && c.library.LooksPure(method.Text)
}

// readsReceiver reports whether a method has the form "in place", without sources or a range.
func (c *methodChecker) readsReceiver(method *lang.Node) bool {
	arguments := method.Kids[1:]
	named := slices.ContainsFunc(arguments, func(n *lang.Node) bool { return n.Kind == lang.Keyword })
	return named || c.library.Find(method.Text).TakesReceiver(len(arguments))
}

// countMentions leaves out a name that is only called, or given a whole new value.
func countMentions(root *lang.Node) map[string]int {
	counts := map[string]int{}
	resolve.Contains(root, func(n *lang.Node) bool {
		switch {
		case n.Kind == lang.Name:
			counts[n.Text]++
		case n.Kind == lang.Call && n.Kids[0].Kind == lang.Name:
			counts[n.Kids[0].Text]--
		}
		return false
	})
	for _, name := range resolve.AssignedNames(root) {
		counts[name]--
	}
	return counts
}

// fail takes a format with places for the method, its variable, and the function call that gives the same value.
func (c *methodChecker) fail(method, variable *lang.Node, format string) {
	text := c.source.Text
	receiver := quoted(strings.TrimRight(text[variable.Offset:method.Offset], ". \t\r\n"), variable.Text)
	arguments := quoted(insideParentheses(text[method.Offset:]), "...")
	call := fmt.Sprintf("%s.copy().%s(%s)", receiver, method.Text, arguments)
	if c.readsReceiver(method) {
		call = fmt.Sprintf("%s(%s)", method.Text, strings.TrimSuffix(receiver+", "+arguments, ", "))
	}
	if method.Kids[0].Kind == lang.Method { // the links before it write too
		call = variable.Text + ".copy()" + strings.TrimPrefix(receiver, variable.Text) + "." + method.Text + "(" + arguments + ")"
	}
	c.faults = append(c.faults, &lang.Error{
		Position: lang.Position{Source: c.source, Offset: method.Offset},
		Message:  fmt.Sprintf(format, "the method "+method.Text, variable.Text, call),
	})
}

// quoted gives a piece of the program if it is fit for a message, and else a stand-in.
func quoted(piece, otherwise string) string {
	if len(piece) > longestQuote || strings.Contains(piece, "\n") || strings.Count(piece, "(") != strings.Count(piece, ")") {
		return otherwise
	}
	return strings.TrimSpace(piece)
}

// insideParentheses gives what stands in the first pair.
func insideParentheses(text string) string {
	_, text, _ = strings.Cut(text, "(")
	depth := 0
	for i, r := range text {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth == 0:
			return text[:i]
		case r == ')':
			depth--
		}
	}
	return text
}
