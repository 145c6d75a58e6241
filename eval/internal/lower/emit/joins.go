package emit

import (
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// VectorOf holds numbers that the type does not round, or else is given no items.
func (e *Arrays) VectorOf(t ir.Type, numbers []*Number) *Array {
	values := make([]nest.Reg, len(numbers))
	for i, x := range numbers {
		values[i] = e.numbers.As(x, t)
	}
	a := e.InRegisters(t, values)
	if t == ir.I64 || !slices.ContainsFunc(numbers, func(x *Number) bool { return e.Type(x.Value) != t }) {
		a.Items = append([]*Number{}, numbers...)
	}
	return a
}

// Stacked joins arrays of one shape along a new axis.
func (e *Arrays) Stacked(given []Operand, axis int) *Array {
	t, parts := ir.Bool, make([]*Array, len(given))
	for i, x := range given {
		a := e.Compact(x)
		e.RefuseUnless(axis <= a.Rank())
		t, parts[i] = ir.Promote(t, a.Type), e.Permuted(a, slices.Insert(graph.Axes(a.Rank()), axis, -1))
	}
	return e.Joined(parts, t, axis)
}

// Joined stores arrays end to end along an axis.
func (e *Arrays) Joined(parts []*Array, t ir.Type, axis int) *Array {
	dims := slices.Clone(parts[0].Dims)
	for _, a := range parts[1:] {
		e.RefuseUnless(a.Rank() == len(dims))
		for i, size := range a.Dims {
			if i == axis {
				dims[i] = e.Op(ops.Add, dims[i], size)
			} else {
				e.Guard(e.Op(ops.Equal, size, dims[i]))
			}
		}
	}
	result, start := e.PlaceIn(e.NewScratch(t, ""), dims), e.Int(0)
	for _, a := range parts {
		e.CopyInto(e.Run(result, axis, start, a.Dims[axis], 1), e.Converted(a, t))
		start = e.Op(ops.Add, start, a.Dims[axis])
	}
	if axis == 0 {
		result.Last = e.lastItem(e.Converted(parts[len(parts)-1], t))
	}
	return result
}
