package emit

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file keeps the short vectors of a kernel in registers. In scratch memory, each use of an element would be a trip to
// a GPU's global memory.

// mostInRegisters bounds such a vector, since an index that only the run can tell takes a choice for each element.
const mostInRegisters = 16

// FitsRegisters reports whether an array is such a vector.
func (e *Arrays) FitsRegisters(a *Array) bool {
	return e.InKernel && a.Rank() == 1 && a.Mask == nil && e.isShort(a.Dims[0])
}

func (e *Arrays) isShort(length nest.Reg) bool {
	n, isConstant := e.Constant(length)
	return isConstant && n[0] > 0 && n[0] <= mostInRegisters
}

// Elements computes each of an array whose size is a constant, in row-major order.
func (e *Arrays) Elements(a *Array) []nest.Reg {
	size, _ := e.Constant(e.Size(a.Dims))
	values := make([]nest.Reg, size[0])
	for i := range values {
		values[i] = e.ElementAt(a, e.Int(int64(i)))
	}
	return values
}

// InRegisters is the vector of some values.
func (e *Arrays) InRegisters(t ir.Type, values []nest.Reg) *Array {
	a := Generated(t, []nest.Reg{e.Int(int64(len(values)))}, func(index []nest.Reg) nest.Reg {
		element := e.Scalar(t, ir.Scalar{})
		for i, x := range values {
			element = e.Op(ops.Where, e.Op(ops.Equal, index[0], e.Int(int64(i))), x, element)
		}
		return element
	})
	a.Cost = len(values)
	return a
}

// lastItem computes the last element or row of a part that a kernel joins to others, if that is short. A path that is built
// step by step is then not kept at all where only its end is read.
func (e *Arrays) lastItem(part *Array) *Array {
	if !e.InKernel || part.Dims[0] != e.Int(1) || !e.isShort(e.Size(part.Dims)) {
		return nil
	}
	flat, dims := e.InRegisters(part.Type, e.Elements(part)), slices.Clone(part.Dims)
	return e.Remapped(flat, dims, func(index []nest.Reg) []nest.Reg { return []nest.Reg{e.Numbered(dims).At(index)} })
}
