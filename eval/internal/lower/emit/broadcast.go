package emit

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Broadcast gives the dims of an elementwise result. It speculates that only a size that is always 1 is stretched.
func (e *Arrays) Broadcast(x, y []nest.Reg) []nest.Reg {
	if len(x) < len(y) {
		x, y = y, x
	}
	dims, one, grows := slices.Clone(x), e.Int(1), false
	for i, b := range y {
		switch a := &dims[i+len(x)-len(y)]; {
		case *a == b:
		case len(x) > 1 && b == one:
		case len(x) > 1 && *a == one:
			*a, grows = b, true
		case len(x) > 1 && e.Conservative():
			single := e.Op(ops.Equal, *a, one)
			e.Guard(e.Op(ops.Or, e.Op(ops.Equal, *a, b), e.Op(ops.Or, single, e.Op(ops.Equal, b, one))))
			*a, grows = e.Op(ops.Where, single, b, *a), true
		default:
			e.OnFailure("the lengths %s and %s differ", *a, b)
			e.Guard(e.Op(ops.Equal, *a, b))
			if _, isConstant := e.Constant(b); e.Depth(b) < e.Depth(*a) || (isConstant && e.InKernel) {
				*a = b
			}
		}
	}
	if grows {
		e.GuardSize(dims)
	}
	return dims
}

// Stretched repeats an array over dims that it broadcasts to.
func (e *Arrays) Stretched(a *Array, dims []nest.Reg) *Array {
	skip, one := len(dims)-a.Rank(), e.Int(1)
	mayRepeat := func(axis int) bool {
		return len(dims) > 1 && a.Dims[axis] != dims[skip+axis] && (a.Dims[axis] == one || e.Conservative())
	}
	repeats := skip > 0
	for axis := range a.Dims {
		repeats = repeats || mayRepeat(axis)
	}
	if !repeats {
		return a.WithDims(dims)
	}
	a = e.Reusable(a)
	if e.memory.IsBeingWritten(a) {
		a = e.Copied(a) // or the whole result would have to be
	}
	clamped := make([]bool, a.Rank())
	for axis := range clamped {
		clamped[axis] = mayRepeat(axis)
	}
	return e.Remapped(a, dims, func(index []nest.Reg) []nest.Reg {
		index = slices.Clone(index[skip:])
		for axis, clamp := range clamped {
			if clamp {
				index[axis] = e.Op(ops.Minimum, index[axis], e.Op(ops.Sub, a.Dims[axis], one))
			}
		}
		return index
	})
}

// Fitted gives a value in the type and the dims of a part, or deoptimises where the interpreter would refuse it.
func (e *Arrays) Fitted(x Operand, t ir.Type, dims []nest.Reg) *Array {
	if x.Number != nil {
		from := e.Type(x.Number.Value)
		e.RefuseUnless((t.IsComplex() || !from.IsComplex()) && (t != ir.Bool || from == ir.Bool))
		return e.Filled(e.numbers.As(x.Number, t), dims)
	}
	a := e.Compact(x)
	e.RefuseUnless((t.IsComplex() || !a.Type.IsComplex()) && (t > ir.I64 || a.Type <= t) && a.Rank() <= len(dims))
	for axis, size := range e.Broadcast(dims, a.Dims) {
		e.Guard(e.Op(ops.Equal, size, dims[axis]))
	}
	return e.Converted(e.Stretched(a, dims), t)
}
