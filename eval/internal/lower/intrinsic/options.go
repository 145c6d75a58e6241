package intrinsic

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// constantOf reads an option that decides the form of the code.
func (c *Calls) constantOf(x emit.Operand) int {
	c.RefuseUnless(x.Number != nil)
	constant, is := c.Constant(c.numbers.AsInteger(x.Number))
	if !is {
		c.Refuse("an axis or an option must be written out here")
	}
	return int(constant[0])
}

func (c *Calls) flag(x emit.Operand) bool {
	c.numbers.Truth(x)
	return c.constantOf(x) != 0
}

// numberList reads one, or a short vector of them.
func (c *Calls) numberList(x emit.Operand) (numbers []emit.Operand) {
	if x.Array == nil {
		return []emit.Operand{x}
	}
	length, known := c.Constant(x.Array.Dims[0])
	c.RefuseUnless(x.Array.Rank() == 1 && known && length[0] > 0 && length[0] <= ir.MaxRank)
	return c.subscripts.Unpack(x, int(length[0]))
}

// axes reads different axes of something of that rank, counted from 0.
func (c *Calls) axes(x emit.Operand, rank int) (axes []int) {
	for _, each := range c.numberList(x) {
		axis := c.constantOf(each)
		c.RefuseUnless(c.numbers.TypeOf(each) == ir.F64 && axis >= -rank && axis < rank && !slices.Contains(axes, (axis+rank)%rank))
		axes = append(axes, (axis+rank)%rank)
	}
	return axes
}

// lineAxis reads "axis?", which only a vector may leave out.
func (c *Calls) lineAxis(args Arguments, rank int) int {
	if !args.has("axis") {
		c.RefuseUnless(rank == 1)
		return 0
	}
	c.RefuseUnless(args.get("axis").Number != nil)
	return c.axes(args.get("axis"), rank)[0]
}

func (c *Calls) dtype(args Arguments, fallback ir.Type) ir.Type {
	x, name := args.get("dtype"), fallback.String()
	if args.drawnType.IsFloat() && x.IsNothing() {
		return args.drawnType
	}
	switch x.Other.Kind {
	case value.StringKind:
		name = x.Other.Text()
	case value.FunctionKind:
		name = x.Other.Function().Name
	default:
		c.RefuseUnless(x.IsNothing())
	}
	t, known := ir.ParseType(name)
	c.RefuseUnless(known && c.Device.CheckType(t) == nil)
	return t
}

// sizes reads a shape, given as numbers or as one vector of them.
func (c *Calls) sizes(given ...emit.Operand) (dims []nest.Reg) {
	if len(given) == 1 {
		given = c.numberList(given[0])
	}
	for _, x := range given {
		dims = append(dims, c.numbers.WholeNumber(x))
	}
	return dims
}

func (c *Calls) newDims(dims ...nest.Reg) []nest.Reg {
	for _, size := range dims {
		c.NewLength(c.subscripts.GuardBounds(size, c.Int(emit.LargestArray)))
	}
	c.GuardSize(dims)
	return dims
}
