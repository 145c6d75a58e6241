package emit

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// LargestArray bounds every size, so that sums of a few cannot wrap.
const LargestArray = 1 << 40

// Size multiplies the dims of an array that exists, or has passed GuardSize.
func (e *Builder) Size(dims []nest.Reg) nest.Reg {
	size := e.Int(1)
	for _, dim := range slices.Backward(dims) {
		size = e.Op(ops.Mul, dim, size)
		e.Assume(size, 0, LargestArray)
	}
	return size
}

// GuardSize is for dims that no array had before.
func (e *Builder) GuardSize(dims []nest.Reg) {
	e.RefuseUnless(len(dims) > 0 && len(dims) <= ir.MaxRank)
	size := e.Real(1)
	for _, dim := range dims {
		size = e.Op(ops.Mul, size, e.Convert(e.Op(ops.Maximum, dim, e.Int(1)), ir.F64))
	}
	e.Guard(e.Op(ops.LessEqual, size, e.Real(LargestArray)))
	for _, dim := range dims {
		e.Assume(dim, 0, LargestArray)
	}
}

// NewLength keeps an axis whose length no plan can foresee from making one statement run for long.
func (e *Builder) NewLength(length nest.Reg) nest.Reg {
	if e.Domain != nil && e.Depth(length) > 0 {
		e.Refuse("it is not elementwise")
	}
	if !e.Foreseeable(length) && !e.InKernel {
		e.Guard(e.Op(ops.LessEqual, length, e.Nest.Limit))
	}
	e.Assume(length, 0, LargestArray)
	return length
}

// NotNegative is the greater of a length and 0. It speculates on the length, which keeps it a plain sum.
func (e *Builder) NotNegative(length nest.Reg) nest.Reg {
	if _, hi := e.Bounds(length); e.Conservative() || hi < 0 {
		return e.Op(ops.Maximum, length, e.Int(0))
	}
	e.Guard(e.Op(ops.GreaterEqual, length, e.Int(0)))
	e.Assume(length, 0, math.Inf(1))
	return length
}

// Steps is how many of a positive stride start within a reach that is not negative.
func (e *Builder) Steps(reach, stride nest.Reg) nest.Reg {
	if stride == e.Int(1) {
		return reach
	}
	_, most := e.Bounds(reach)
	count := e.Op(ops.FloorDiv, e.Op(ops.Add, reach, e.Op(ops.Sub, stride, e.Int(1))), stride)
	e.Assume(count, 0, most)
	return count
}

// Coordinates gives the index of the element with a row-major number.
func (e *Builder) Coordinates(number nest.Reg, dims []nest.Reg) []nest.Reg {
	index := make([]nest.Reg, len(dims))
	for axis := len(dims) - 1; axis > 0; axis-- {
		above := e.Op(ops.FloorDiv, number, dims[axis])
		index[axis], number = e.Op(ops.Sub, number, e.Op(ops.Mul, above, dims[axis])), above
	}
	index[0] = number
	return index
}
