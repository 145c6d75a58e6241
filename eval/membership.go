package eval

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

func isMembership(symbol string) bool { return symbol == "in" || symbol == "not in" }

// membership compiles x in among, or x not in among.
func (c *compiler) membership(n *lang.Node) func(x, among value.Value) value.Value {
	in, at := c.in, c.site(n)
	return func(x, among value.Value) value.Value {
		return value.Bool(isAmong(in.device(), at, x.Plain(), among.Primal().Settled()) == (n.Text == "in"))
	}
}

func isAmong(dev *graph.Device, at fault.Site, x, among value.Value) bool {
	differs := dev.Table().Row(ops.NotEqual)
	switch {
	case !x.IsScalar() && x.Kind != value.StringKind && x.Kind != value.NoneKind:
		at.Fail("in looks for one number or string, not %s; isin(x, among) tests each element", x.Describe())
	case among.Kind == value.ArrayKind:
		return x.IsScalar() && !value.Everywhere(at, value.Apply(dev, at, differs, among, x))
	case among.Kind == value.ListKind:
		if _, isCoded := among.List().Coded(); isCoded {
			others, isText := value.CompareText(dev, at, differs, among, x)
			return isText && !value.Everywhere(at, others)
		}
		return slices.ContainsFunc(among.Parts(), func(item value.Value) bool { return isSame(x, item.Primal().Settled()) })
	case among.Kind == value.TableKind && x.Kind == value.StringKind:
		return among.Table().Find(x.Text()) >= 0
	case among.Kind == value.StringKind && x.Kind == value.StringKind:
		return strings.Contains(among.Text(), x.Text())
	}
	at.Fail("in looks in an array or a list, or for a string in a string or in a table's names; found %s and %s", x.Describe(), among.Describe())
	return false
}

// isSame is == for a number, a string or None, and any other value.
func isSame(x, y value.Value) bool {
	if x.IsScalar() {
		return y.IsScalar() && x.Re == y.Re && x.Im == y.Im
	}
	return x.Kind == y.Kind && (x.Kind == value.NoneKind || x.Text() == y.Text())
}
