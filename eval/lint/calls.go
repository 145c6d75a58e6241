package lint

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// arguments is what the text of a call says of them.
type arguments struct {
	unnamed  int  // but for those that are spread
	spreads  bool // so there may be any number more
	keywords []string
}

func argumentsOf(nodes []*lang.Node) (call arguments) {
	for _, n := range nodes {
		switch n.Kind {
		case lang.Spread:
			call.spreads = true
		case lang.Keyword:
			call.keywords = append(call.keywords, n.Text)
		default:
			call.unnamed++
		}
	}
	return call
}

// checkArguments faults a Call or a Method if every function that it may run refuses it. The message is that of the nearest.
func (c *check) checkArguments(n *lang.Node, p place, callees []meaning) {
	call := argumentsOf(n.Kids[1:])
	if all(callees, func(callee meaning) bool { return c.refusal(callee, call) != "" }) {
		c.reportText(p, n.Offset, c.refusal(callees[0], call))
	}
}

// refusal gives the error of a call, or "" if it may be right.
func (c *check) refusal(callee meaning, call arguments) string {
	switch callee.kind {
	case ownFunction:
		return c.bind(callee.signature, call)
	case builtinFunction:
		return c.builtinRefusal(callee.builtin, call)
	}
	return ""
}

// builtinRefusal allows for the functions of std that take a built-in's calls on some values, such as matrices or sparse ones.
func (c *check) builtinRefusal(b *builtin.Builtin, call arguments) string {
	message := c.bind(b.Taking(call.unnamed+len(call.keywords), 0).Signature(), call)
	if message == "" {
		return ""
	}
	for _, form := range []*builtin.Builtin{b.Extension, c.library.SparseForm(b.Name)} {
		if form != nil && c.bind(form.Signature(), call) == "" {
			return ""
		}
	}
	return message
}

// callShape is all that the outcome of binding a call depends on.
type callShape struct {
	signature *value.Signature
	unnamed   int
	keywords  string
}

// bind has a signature bind the arguments, with a stand-in for each, and gives its error or "".
func (c *check) bind(s *value.Signature, call arguments) string {
	if call.spreads { // the best case is that it fills just the parameters that no keyword names
		most := s.Positional
		for _, name := range call.keywords {
			if i := s.Index(name); i >= 0 {
				most = min(most, i)
			}
		}
		call.unnamed = max(call.unnamed, most)
	}
	shape := callShape{s, call.unnamed, strings.Join(call.keywords, " ")}
	message, isKnown := c.bound[shape]
	if !isKnown {
		args := slices.Repeat([]value.Value{value.Number(0)}, call.unnamed+len(call.keywords))
		message = failure(func() { s.Bind(&value.CallSite{Keywords: call.keywords}, args, make([]value.Value, len(s.Parameters))) })
		c.bound[shape] = message
	}
	return message
}

// checkForm checks the arguments of a built-in's method.
func (c *check) checkForm(n *lang.Node, p place, b *builtin.Builtin) {
	call, given := argumentsOf(n.Kids), len(n.Kids)-1
	message := ""
	switch writes := b.WritesReceiver(given); {
	case call.spreads, !writes && b.Op != nil:
	case writes && !b.IsInPlace(given, len(call.keywords)):
		if !b.MayHaveSourcesOrRange(given) {
			message = failure(func() { b.FailForms(fault.Site{}) })
		}
	case b.Method == builtin.Reduces && b.ReadsRange(call.unnamed):
		call.unnamed -= 2
		message = c.builtinRefusal(b, call)
	case b.Method == builtin.Reduces && call.unnamed > b.Signature().Positional:
		message = failure(func() { b.FailReading(fault.Site{}, call.unnamed) })
	default:
		message = c.builtinRefusal(b, call)
	}
	if message != "" {
		c.reportText(p, n.Offset, message)
	}
}
