package portable

import (
	"math"
	"unsafe"

	"github.com/clrepl/clrepl/kernels/lir"
)

// quickly does the commonest instructions in a loop of their own, and reports whether this is one.
func quickly(s *step, dst, x, y, z, w unsafe.Pointer) bool {
	switch {
	case s.Op == lir.Move:
		copy(bytesAt(dst, s.Bytes()), bytesAt(x, s.Bytes()))
		return true
	case s.Op == lir.Compare || s.Op == lir.Select:
		return s.Type != lir.Word && compare(s, dst, x, y, z, w)
	case s.Type == lir.F64 && s.Op < lir.And:
		return onFloats[float64](s, dst, x, y, z)
	case s.Type == lir.F32 && s.Op < lir.And:
		return onFloats[float32](s, dst, x, y, z)
	case s.Type.Size() == 8:
		return onBits[uint64](s, dst, x, y)
	case s.Type.Size() == 4:
		return onBits[uint32](s, dst, x, y)
	}
	return onBits[uint8](s, dst, x, y)
}

func compare(s *step, dst, x, y, z, w unsafe.Pointer) bool {
	switch s.From {
	case lir.F64:
		choose[float64, uint64](s, dst, x, y, z, w)
	case lir.F32:
		choose[float32, uint32](s, dst, x, y, z, w)
	case lir.I64:
		choose[int64, uint64](s, dst, x, y, z, w)
	case lir.I32:
		choose[int32, uint32](s, dst, x, y, z, w)
	default:
		return false
	}
	return true
}

// choose has no branch on the data.
func choose[T float32 | float64 | int32 | int64, Bits uint32 | uint64](s *step, to, first, second, third, fourth unsafe.Pointer) {
	n, kind, opposite := int(s.Lanes), s.Cond&^1, -Bits(s.Cond&1)
	x, y, dst := unsafe.Slice((*T)(first), n), unsafe.Slice((*T)(second), n), unsafe.Slice((*Bits)(to), n)
	chosen, other := unsafe.Slice((*Bits)(third), n), unsafe.Slice((*Bits)(fourth), n)
	for i := range dst {
		holds := x[i] != 0
		switch kind {
		case lir.Equal:
			holds = x[i] == y[i]
		case lir.Less:
			holds = x[i] < y[i]
		case lir.LessEqual:
			holds = x[i] <= y[i]
		}
		var bit Bits
		if holds {
			bit = 1
		}
		mask := -bit ^ opposite
		if s.Op == lir.Select {
			mask = mask&chosen[i] | other[i]&^mask
		}
		dst[i] = mask
	}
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
	case s.Op == lir.Min || s.Op == lir.Minimum:
		for i := range dst {
			dst[i] = min(x[i], y[i])
		}
	case s.Op == lir.Max || s.Op == lir.Maximum:
		for i := range dst {
			dst[i] = max(x[i], y[i])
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
	case lir.Shl:
		for i := range dst {
			dst[i] = x[i] << (y[i] & 63)
		}
	case lir.Shr:
		for i := range dst {
			dst[i] = x[i] >> (y[i] & 63)
		}
	case lir.Mul32:
		for i := range dst {
			dst[i] = T(uint64(uint32(x[i])) * uint64(uint32(y[i])))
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
