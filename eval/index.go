package eval

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/lang"
)

// reader is value.Index or value.DeferIndex.
type reader func(*graph.Device, fault.Site, value.Value, []value.Value) value.Value

func (in *Interpreter) index(at fault.Site, x value.Value, subscripts []value.Value, read reader) value.Value {
	if in.tracer.Active() || value.NeedsExpanding(subscripts) || x.Kind == value.SparseKind {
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
	array := c.shapeOwner(n.Kids[0])
	if array == nil || len(subscripts) != 1 {
		return general
	}
	return func(f *value.Frame) value.Value { // x.shape[k] needs no vector on the device
		x := array.lookup(f).Primal()
		if x.Kind != value.ArrayKind {
			return general(f)
		}
		shape, k := x.Array().Shape(), subscripts[0](f)
		if axis := int(k.Re); k.Kind == value.NumberKind && float64(axis) == k.Re && axis >= -shape.Rank && axis < shape.Rank {
			return value.Number(float64(shape.Dims[(axis+shape.Rank)%shape.Rank]))
		}
		return in.index(at, value.Upload(in.device(), at, slices.Clone(shape.Dims[:shape.Rank])), []value.Value{k}, read)
	}
}

// shapeOwner gives the variable in x.shape, and nil for any other node.
func (c *compiler) shapeOwner(n *lang.Node) *variable {
	if n.Kind != lang.Field || n.Text != "shape" || n.Kids[0].Kind != lang.Name {
		return nil
	}
	return c.variable(n.Kids[0].Text)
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
		case x.Kind == value.SparseKind:
			return in.sparseField(s, x, n.Text)
		case !isProperty || (!x.IsNumeric() && x.Kind != value.TracedKind):
			in.failField(s.Site, n.Text, x)
		}
		switch plain := x.Primal(); {
		case n.Text == "ndim":
			return builtin.Number(value.RankOf(plain))
		case n.Text == "dtype" && plain.IsNumeric():
			return in.context.TypeName(value.TypeOf(plain))
		case n.Text == "size" && plain.Kind == value.ArrayKind:
			return builtin.Number(plain.Array().Size())
		case n.Text == "size":
			return builtin.Number(1)
		case n.Text == "T" && value.RankOf(plain) < 2:
			return x
		}
		return in.callBuiltin(s, function, []value.Value{x}).Settled()
	}
}

// sparseField gives a field of a sparse matrix, or a property that std works out.
func (in *Interpreter) sparseField(s *callSite, a value.Value, name string) value.Value {
	if field := a.Sparse().Field(name); field.Kind != value.UndefinedKind {
		return field
	}
	if !slices.Contains(builtin.Properties(), name) && name != "nnz" {
		s.Fail("a sparse matrix has no .%s; it has .data, .indices, .indptr, .nnz, .shape and .T, and i, j, v = find(a) lists its entries", name)
	}
	form := in.context.Library.SparseForm(cmp.Or(builtin.PropertyFunction(name), name))
	return in.callBuiltin(s, form, []value.Value{a}).Settled()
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
