package eval

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/lang"
)

// reader is value.Index or value.DeferIndex.
type reader func(*graph.Device, fault.Site, value.Value, []value.Value) value.Value

func (in *Interpreter) index(at fault.Site, x value.Value, subscripts []value.Value, read reader) value.Value {
	if in.tracer.Active() || value.NeedsExpanding(subscripts) {
		return in.tracer.Read(x, &value.Part{At: at, Subscripts: subscripts})
	}
	return read(in.context.Device, at, x, subscripts)
}

func (c *compiler) index(n *lang.Node, read reader) expression {
	in, at, operands := c.in, c.site(n), c.operands(n.Kids)
	base, subscripts := operands[0], operands[1:]
	general := func(f *value.Frame) value.Value {
		x := base(f)
		values := in.run.push(subscripts, f)
		x = in.index(at, x, values, read)
		in.run.pop(values)
		return x
	}
	shortcut := c.axisLength(n)
	if shortcut == nil {
		return general
	}
	return func(f *value.Frame) value.Value {
		if length, isArray := shortcut(f); isArray {
			return length
		}
		return general(f)
	}
}

// field compiles x.name: a column of a table, or a property of an array.
func (c *compiler) field(n *lang.Node) expression {
	c.noteMember(n)
	in, s, run := c.in, c.callSite(n, n.Kids), c.expression(n.Kids[0])
	isProperty := slices.Contains(builtin.Properties(), n.Text)
	function := in.context.Library.Find(builtin.PropertyFunction(n.Text))
	return func(f *value.Frame) value.Value {
		x := run(f)
		switch {
		case x.Kind == value.TableKind:
			return x.Table().Column(s.Site, n.Text)
		case !isProperty || (!x.IsNumeric() && x.Kind != value.TracedKind):
			in.failField(s.Site, n.Text, x)
		}
		switch sizes := builtin.SizesOf(x.Primal()); {
		case n.Text == "size":
			return builtin.Number(ir.Product(sizes))
		case n.Text == "ndim":
			return builtin.Number(len(sizes))
		case n.Text == "T" && len(sizes) < 2:
			return x
		}
		return in.callBuiltin(s, function, []value.Value{x}).Settled()
	}
}

func (in *Interpreter) failField(at fault.Site, name string, x value.Value) {
	b, hint := in.context.Library.Find(name), fault.MemberHint(name)
	switch {
	case slices.Contains(builtin.Properties(), name):
		at.Fail("only an array has .%s, and this is %s; len(x) is the length of a list or a string", name, x.Describe())
	case b != nil && b.Method != builtin.NotMethod:
		at.Fail("a method needs parentheses: .%s()", name)
	case b != nil && hint == "":
		hint = "; here, write " + b.Name + "(x)"
	}
	at.Fail("only a table has columns such as .%s, and this is %s%s", name, x.Describe(), hint)
}

// axisLength compiles x.shape[k], which for an array needs no vector on the device. It gives nil for any other node.
func (c *compiler) axisLength(n *lang.Node) func(*value.Frame) (length value.Value, isArray bool) {
	shape := n.Kids[0]
	if len(n.Kids) != 2 || shape.Kind != lang.Field || shape.Text != "shape" || shape.Kids[0].Kind != lang.Name {
		return nil
	}
	v, k := c.variable(shape.Kids[0].Text), value.Literal(n.Kids[1])
	if k.Kind != value.NumberKind || k.Re != math.Trunc(k.Re) {
		return nil
	}
	return func(f *value.Frame) (value.Value, bool) {
		x := v.lookup(f).Primal()
		if x.Kind != value.ArrayKind || k.Re >= float64(x.Array().Rank()) || k.Re < -float64(x.Array().Rank()) {
			return value.Value{}, false
		}
		return builtin.Number(x.Array().Dim((int(k.Re) + x.Array().Rank()) % x.Array().Rank())), true
	}
}
