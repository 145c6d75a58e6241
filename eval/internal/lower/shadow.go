package lower

import (
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// shadowMemory keeps words beside each element of an outer array, for the marker and the race detector.
type shadowMemory struct {
	*emit.Builder
	arrays *emit.Arrays
}

// newBuffer adds a buffer that has some words for each element of an outer array, and starts as zeros.
func (s *shadowMemory) newBuffer(array *variable, t ir.Type, words int64) int {
	index := s.arrays.NewScratch(t, "marks of "+array.name).Index
	b := &s.Nest.Buffers[index]
	b.Sizes, b.Shared, b.Zeroed = []nest.Reg{s.Op(ops.Mul, s.Size(array.reference.array.dims), s.Int(words))}, true, true
	return index
}

// elementTouched is the number of the element that is touched.
func (s *shadowMemory) elementTouched(t *touch) nest.Reg {
	return s.Op(ops.Sub, t.position, t.array.reference.array.offset)
}

// differs reports whether a write alters its element. A NaN is the same as any other, and 0 differs from -0.
func (s *shadowMemory) differs(t *touch) nest.Reg {
	var differ func(x, y nest.Reg) nest.Reg
	differ = func(x, y nest.Reg) nest.Reg {
		switch typ := s.Type(x); {
		case typ.IsComplex():
			return s.Op(ops.Or, differ(s.Op(ops.Real, x), s.Op(ops.Real, y)), differ(s.Op(ops.Imag, x), s.Op(ops.Imag, y)))
		case typ.IsFloat():
			one := s.Convert(s.Real(1), typ)
			apart := s.Op(ops.Or, s.Op(ops.NotEqual, x, y), s.Op(ops.NotEqual, s.Op(ops.Copysign, one, x), s.Op(ops.Copysign, one, y)))
			return s.Op(ops.And, apart, s.Op(ops.Or, s.Op(ops.Equal, x, x), s.Op(ops.Equal, y, y)))
		}
		return s.Op(ops.NotEqual, s.Convert(x, ir.I64), s.Convert(y, ir.I64))
	}
	return differ(s.Load(t.array.slots[0].buffer.Index, t.position), t.value)
}
