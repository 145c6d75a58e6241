package portable

import (
	"math"
	"unsafe"

	"github.com/clrepl/clrepl/kernels/lir"
)

// quickly does the commonest instructions in a loop of their own, and reports whether this is one.
func quickly(s *step, dst, x, y, z unsafe.Pointer) bool {
	switch {
	case s.Op == lir.Move:
		copy(bytesAt(dst, s.Bytes()), bytesAt(x, s.Bytes()))
		return true
	case s.Type == lir.F64 && s.Op <= lir.MulSub:
		return onFloats[float64](s, dst, x, y, z)
	case s.Type == lir.F32 && s.Op <= lir.MulSub:
		return onFloats[float32](s, dst, x, y, z)
	case s.Type.Size() == 8:
		return onBits[uint64](s, dst, x, y)
	case s.Type.Size() == 4:
		return onBits[uint32](s, dst, x, y)
	}
	return onBits[uint8](s, dst, x, y)
}

func onFloats[T float32 | float64](s *step, to, first, second, third unsafe.Pointer) bool {
	n := int(s.Lanes)
	dst, x, y := unsafe.Slice((*T)(to), n), unsafe.Slice((*T)(first), n), unsafe.Slice((*T)(second), n)
	switch {
	case s.Op == lir.Add:
		for i := range dst {
			dst[i] = x[i] + y[i]
		}
	case s.Op == lir.Sub:
		for i := range dst {
			dst[i] = x[i] - y[i]
		}
	case s.Op == lir.Mul:
		for i := range dst {
			dst[i] = x[i] * y[i]
		}
	case s.Op == lir.Div:
		for i := range dst {
			dst[i] = x[i] / y[i]
		}
	case s.Op == lir.MulAdd && s.Loose:
		for i, z := range unsafe.Slice((*T)(third), n) {
			dst[i] = x[i]*y[i] + z
		}
	case s.Op == lir.MulSub && s.Loose:
		for i, z := range unsafe.Slice((*T)(third), n) {
			dst[i] = z - x[i]*y[i]
		}
	case s.Op == lir.MulAdd && s.Type == lir.F64:
		for i, z := range unsafe.Slice((*T)(third), n) {
			dst[i] = T(math.FMA(float64(x[i]), float64(y[i]), float64(z)))
		}
	default:
		return false
	}
	return true
}

func onBits[T uint8 | uint32 | uint64](s *step, to, first, second unsafe.Pointer) bool {
	n := int(s.Lanes)
	dst, x, y := unsafe.Slice((*T)(to), n), unsafe.Slice((*T)(first), n), unsafe.Slice((*T)(second), n)
	switch s.Op {
	case lir.Add:
		for i := range dst {
			dst[i] = x[i] + y[i]
		}
	case lir.Sub:
		for i := range dst {
			dst[i] = x[i] - y[i]
		}
	case lir.And:
		for i := range dst {
			dst[i] = x[i] & y[i]
		}
	case lir.Or:
		for i := range dst {
			dst[i] = x[i] | y[i]
		}
	case lir.Xor:
		for i := range dst {
			dst[i] = x[i] ^ y[i]
		}
	default:
		return false
	}
	return true
}
