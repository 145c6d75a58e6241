package primitive

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the queries of what a value is.

func inspections() []Definition {
	row := func(b builtin.Builtin) builtin.Builtin {
		b.Params, b.Group, b.Method = "x", "Structure", builtin.Reads
		return b
	}
	kinds := kindNames()
	return []Definition{
		query(row(builtin.Builtin{
			Name: "len", Masks: true, TakesTraced: true,
			Help: "the length of a vector, list or string; the rows of a matrix or table", Example: "len([5, 6, 7])",
		}), length, func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			if x := args.Get("x"); x.Record != nil && x.Is(value.ListKind) {
				return c.Integer(c.Int(int64(len(x.Record.Items))))
			}
			return c.Integer(c.Array(args, "x").Dims[0])
		}),
		query(row(builtin.Builtin{Name: "shape", Help: "the length of each axis, as an i64 vector", Example: "shape(zeros(2, 3))"}), shapeVector, shapeLoop),
		query(row(builtin.Builtin{Name: "dtype", Help: "the name of the element type", Example: "dtype([1, 2] > 1)"}),
			func(c *builtin.Call) value.Value { return c.Ctx.TypeName(value.TypeOf(c.Numeric("x"))) },
			func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				return c.TypeName(c.Numbers.TypeOf(args.Get("x")))
			}),
		query(builtin.Builtin{Name: "_kind", Params: "x", TakesTraced: true},
			func(c *builtin.Call) value.Value { return kinds[kindOf(c.Args[0].Primal().Settled())] },
			func(_ *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				return emit.Operand{Other: kinds[loopKindOf(args.Get("x"))]}
			}),
		// It words a value as error messages do.
		query(builtin.Builtin{Name: "_described", Params: "x"},
			func(c *builtin.Call) value.Value { return value.Text(c.Arg("x").Describe()) },
			func(_ *intrinsic.Calls, args intrinsic.Arguments) emit.Operand { return args.Get("x") }),
		// It names the type that arithmetic on all would have.
		query(builtin.Builtin{Name: "_common_type", Params: "values..."}, func(c *builtin.Call) value.Value {
			operands := make([]ops.Operand, 0, 3)
			for _, x := range c.Rest {
				operands = append(operands, x.Operand().Operand())
			}
			return c.Ctx.TypeName(ops.Join(operands, c.Ctx.Device.DefaultFloat()))
		}, func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			return c.TypeName(commonType(c, args.Rest...))
		}),
		query(builtin.Builtin{Name: "_float_type", IsFixed: true}, func(c *builtin.Call) value.Value { return c.Ctx.TypeName(c.Ctx.Device.DefaultFloat()) }, nil),
		query(builtin.Builtin{Name: "_widest_float", IsFixed: true}, func(c *builtin.Call) value.Value { return c.Ctx.TypeName(c.WidestFloat()) }, nil),
		// It returns as many results as it is given.
		query(builtin.Builtin{Name: "_several", Params: "values...", TakesTraced: true}, func(c *builtin.Call) value.Value {
			if len(c.Rest) == 1 {
				return c.Rest[0]
			}
			return value.OfTuple(slices.Clone(c.Rest))
		}, func(_ *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			if len(args.Rest) == 1 {
				return args.Rest[0]
			}
			return emit.Operand{Parts: args.Rest}
		}),
	}
}

// kind is what _kind tells apart.
type kind int

const (
	otherKind kind = iota
	numberKind
	arrayKind
	stringKind
	listKind
	stringsKind // a list of strings that holds them one by one, or an empty list
	columnKind  // one that holds codes
	tableKind
	sparseKind
)

func kindNames() (names [sparseKind + 1]value.Value) {
	for i, name := range strings.Fields("other number array string list strings column table sparse") {
		names[i] = value.Text(name)
	}
	return names
}

func kindOf(x value.Value) kind {
	switch {
	case x.Kind == value.ArrayKind:
		return arrayKind
	case x.IsScalar():
		return numberKind
	case x.Kind == value.StringKind:
		return stringKind
	case x.Kind == value.TableKind:
		return tableKind
	case x.Kind == value.SparseKind:
		return sparseKind
	case x.Kind != value.ListKind:
		return otherKind
	case !x.IsText():
		return listKind
	}
	if _, isCoded := x.List().Coded(); isCoded {
		return columnKind
	}
	return stringsKind
}

func loopKindOf(x emit.Operand) kind {
	switch {
	case x.Array != nil:
		return arrayKind
	case x.Number != nil:
		return numberKind
	case x.Record == nil:
		return kindOf(x.Other)
	case x.Is(value.TableKind):
		return tableKind
	case slices.ContainsFunc(x.Record.Items, func(item emit.Operand) bool { return !item.Is(value.StringKind) }):
		return listKind
	}
	return stringsKind
}

func length(c *builtin.Call) value.Value {
	if _, mask := c.Args[0].Picked(); mask != nil {
		return c.Result(gpu.Sum(mask, gpu.Reduction{Axis: graph.AllAxes}))
	}
	x := c.Args[0].Primal().Settled()
	if x.Kind == value.TableKind {
		x = x.Plain()
	}
	if x.Kind == value.StringKind {
		return value.Number(float64(x.Characters()))
	}
	rows, ok := x.Length()
	if x.Kind == value.TableKind {
		rows, ok = x.Table().Rows()
		if !ok {
			c.Fail("this table has no length, as its values are not columns of one length; len(names(t)) counts them")
		}
	}
	if !ok {
		c.Fail("%s has no length", x.Describe())
	}
	return value.Number(float64(rows))
}

func shapeVector(c *builtin.Call) value.Value {
	var sizes []int64
	if x := c.Numeric("x"); x.Kind == value.ArrayKind {
		sizes = slices.Clone(x.Array().Dims())
	}
	return value.Upload(c.Ctx.Device, c.At.Site, sizes)
}

func shapeLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	var sizes []*emit.Number
	if x := args.Get("x"); x.Number == nil {
		for _, size := range c.Arrays.Compact(x).Dims {
			sizes = append(sizes, c.Numbers.Integer(size))
		}
	}
	return ofArray(c.Arrays.VectorOf(ir.I64, sizes))
}
