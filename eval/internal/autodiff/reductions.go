package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// This file sends to std the reductions that are composed of plain ones: of a table, by several keys, or in windows.
// Their steps are recorded as usual.

// isComposedReduction reports whether a call of a reduction is one of those.
func isComposedReduction(at *value.CallSite, args []value.Value) bool {
	unnamed := len(args) - len(at.Keywords)
	if unnamed > 0 && args[0].Kind == value.TableKind {
		return true
	}
	for i, name := range at.Keywords {
		switch x := args[unnamed+i].Primal(); {
		case name == "window" && x.Kind != value.NoneKind, name == "x" && x.Kind == value.TableKind:
			return true
		case name == "by" && unnamed > 0 && areSeveralKeys(x, args[0].Primal()):
			return true
		}
	}
	return false
}

// areSeveralKeys is true of a table and of a list of columns. Brackets stack columns of numbers, so it is also true of a matrix, if x is a vector.
func areSeveralKeys(by, x value.Value) bool {
	return by.Kind == value.TableKind || (by.Kind == value.ListKind && !by.IsText()) || (value.RankOf(by) == 2 && value.RankOf(x) == 1)
}

// reduceInStd passes on the reduction's name, the function itself, and its arguments as a table.
func (t *Tracer) reduceInStd(at *value.CallSite, b *builtin.Builtin, args []value.Value) value.Value {
	for i := range args {
		args[i] = args[i].Settled()
	}
	c := t.ctx.Bind(at, b, args)
	for i := range c.Args {
		if c.Args[i].Kind == value.UndefinedKind {
			c.Args[i] = value.None()
		}
	}
	call := value.TableOf(c.Signature.ParameterNames(), slices.Clone(c.Args))
	call.Add("reduce", value.OfFunction(&value.Function{Name: b.Name}))
	return Emitter{t, at.Site}.Builtin(builtin.ComposedReduction, value.Text(b.Name), value.OfTable(call))
}
