package lint

import (
	"slices"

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
	var nearest error
	for _, callee := range slices.Backward(callees) {
		nearest = c.refusal(callee, call)
		if nearest == nil {
			return
		}
	}
	c.reportError(p, n.Offset, nearest)
}

// refusal gives the error of a call, or nil if it may be right.
func (c *check) refusal(callee meaning, call arguments) error {
	switch callee.kind {
	case ownFunction:
		return bind(callee.signature, call)
	case builtinFunction:
		return c.builtinRefusal(callee.builtin, call)
	}
	return nil
}

// builtinRefusal allows for the functions of std that take a built-in's calls on some values, such as matrices or sparse ones.
func (c *check) builtinRefusal(b *builtin.Builtin, call arguments) error {
	err := bind(b.Taking(call.unnamed+len(call.keywords), 0).Signature(), call)
	if err == nil {
		return nil
	}
	for _, form := range []*builtin.Builtin{b.Extension, c.library.SparseForm(b.Name)} {
		if form != nil && bind(form.Signature(), call) == nil {
			return nil
		}
	}
	return err
}

// bind has a signature bind the arguments, with a stand-in for each, and gives its error or nil.
func bind(s *value.Signature, call arguments) error {
	if call.spreads { // the best case is that it fills just the parameters that no keyword names
		most := s.Positional
		for _, name := range call.keywords {
			if i := s.Index(name); i >= 0 {
				most = min(most, i)
			}
		}
		call.unnamed = max(call.unnamed, most)
	}
	args := slices.Repeat([]value.Value{value.Number(0)}, call.unnamed+len(call.keywords))
	return failure(func() { s.Bind(&value.CallSite{Keywords: call.keywords}, args, make([]value.Value, len(s.Parameters))) })
}

// checkForm checks the arguments of a built-in's method.
func (c *check) checkForm(n *lang.Node, p place, b *builtin.Builtin) {
	call, given := argumentsOf(n.Kids), len(n.Kids)-1
	var err error
	switch writes := b.WritesReceiver(given); {
	case call.spreads, !writes && b.Op != nil:
	case writes && !b.IsInPlace(given, len(call.keywords)):
		if !b.MayHaveSourcesOrRange(given) {
			err = failure(func() { b.FailForms(fault.Site{}) })
		}
	case b.Method == builtin.Reduces && b.ReadsRange(call.unnamed):
		call.unnamed -= 2
		err = c.builtinRefusal(b, call)
	case b.Method == builtin.Reduces && call.unnamed > b.Signature().Positional:
		err = failure(func() { b.FailReading(fault.Site{}, call.unnamed) })
	default:
		err = c.builtinRefusal(b, call)
	}
	c.reportError(p, n.Offset, err)
}
