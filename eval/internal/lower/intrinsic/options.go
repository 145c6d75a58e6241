package intrinsic

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// This file reads arguments, as the methods of builtin.Call do for the array forms.

// ConstantOf reads an option that decides the form of the code.
func (c *Calls) ConstantOf(x emit.Operand) int {
	c.RefuseUnless(x.Number != nil)
	constant, is := c.Constant(c.Numbers.AsInteger(x.Number))
	if !is {
		c.Refuse("an axis or an option must be written out here")
	}
	return int(constant[0])
}

func (c *Calls) Flag(x emit.Operand) bool {
	c.Numbers.Truth(x)
	return c.ConstantOf(x) != 0
}

func (c *Calls) Text(x emit.Operand) string {
	c.RefuseUnless(x.Is(value.StringKind))
	return x.Other.Text()
}

func (c *Calls) Array(args Arguments, name string) *emit.Array {
	return c.Arrays.Compact(args.Get(name))
}

// Elements accepts a number too, as a vector of one element.
func (c *Calls) Elements(x emit.Operand) *emit.Array {
	if x.Number != nil {
		return c.Operators.ArrayLiteral([]emit.Operand{x}).Array
	}
	return c.Arrays.Compact(x)
}

// NumberList reads one number, or a short vector of them.
func (c *Calls) NumberList(x emit.Operand) (numbers []emit.Operand) {
	if x.Record != nil && x.Is(value.ListKind) && len(x.Record.Items) > 0 {
		return x.Record.Items
	}
	if x.Array == nil {
		return []emit.Operand{x}
	}
	length, known := c.Constant(x.Array.Dims[0])
	c.RefuseUnless(x.Array.Rank() == 1 && known && length[0] > 0 && length[0] <= ir.MaxRank)
	return c.Subscripts.Unpack(x, int(length[0]))
}

// Axes reads different axes of something of that rank, counted from 0.
func (c *Calls) Axes(x emit.Operand, rank int) (axes []int) {
	for _, each := range c.NumberList(x) {
		axis := c.ConstantOf(each)
		c.RefuseUnless(c.Numbers.TypeOf(each) == ir.F64 && axis >= -rank && axis < rank && !slices.Contains(axes, (axis+rank)%rank))
		axes = append(axes, (axis+rank)%rank)
	}
	return axes
}

// LineAxis reads "axis?", which only a vector may leave out.
func (c *Calls) LineAxis(args Arguments, rank int) int {
	if !args.Has("axis") {
		c.RefuseUnless(rank == 1)
		return 0
	}
	c.RefuseUnless(args.Get("axis").Number != nil)
	return c.Axes(args.Get("axis"), rank)[0]
}

// Dtype reads the name of a type or its conversion function, which may be left out.
func (c *Calls) Dtype(x emit.Operand, fallback ir.Type) ir.Type {
	name := fallback.String()
	switch x.Other.Kind {
	case value.StringKind:
		name = x.Other.Text()
	case value.FunctionKind:
		name = x.Other.Function().Name
	default:
		c.RefuseUnless(x.IsNothing())
	}
	t, known := ir.ParseType(name)
	c.RefuseUnless(known)
	return t
}

// ArrayType is Dtype for the elements of an array, which the device must be able to hold.
func (c *Calls) ArrayType(x emit.Operand, fallback ir.Type) ir.Type {
	t := c.Dtype(x, fallback)
	c.RefuseUnless(c.Device.CheckType(t) == nil)
	return t
}

func (c *Calls) TypeName(t ir.Type) emit.Operand { return emit.Operand{Other: value.Text(t.String())} }

// Sizes reads a shape, given as numbers or as one vector or list of them.
func (c *Calls) Sizes(given ...emit.Operand) (dims []nest.Reg) {
	if len(given) == 1 && given[0].Record != nil && given[0].Is(value.ListKind) {
		return c.Sizes(given[0].Record.Items...)
	}
	if len(given) == 1 {
		given = c.NumberList(given[0])
	}
	for _, x := range given {
		dims = append(dims, c.Numbers.WholeNumber(x))
	}
	return dims
}

// NewDims guards the sizes of an array that is about to be made.
func (c *Calls) NewDims(dims ...nest.Reg) []nest.Reg {
	for _, size := range dims {
		c.NewLength(c.Subscripts.GuardBounds(size, c.Int(emit.LargestArray)))
	}
	c.GuardSize(dims)
	return dims
}
