package host

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/maths"
)

// A product between these sizes has lost nothing to overflow or underflow, and needs no scaling.
const smallestPlain, largestPlain = 0x1p-500, 0x1p500

// scaled stands for value * 2^exponent.
type scaled[T float64 | complex128] struct {
	value    T
	exponent int
}

func (e *Engine) scanProducts(w ir.Workspace, s ir.Scan) error {
	switch s.Type {
	case ir.F32:
		return realMultiplier[float32]().scan(e, w, s)
	case ir.F64:
		return realMultiplier[float64]().scan(e, w, s)
	case ir.C64:
		return complexMultiplier[complex64]().scan(e, w, s)
	case ir.C128:
		return complexMultiplier[complex128]().scan(e, w, s)
	}
	return scanner[int64, int64]{
		identity: 1,
		combine:  func(a, b int64) int64 { return a * b },
		run: func(dst, src []int64, stride int, before, total int64) int64 {
			for i := 0; i < len(src); i += stride {
				total *= src[i]
				if i < len(dst) {
					dst[i] = before * total
				}
			}
			return total
		},
	}.scan(e, w, s)
}

func isPlain(size float64) bool { return size > smallestPlain && size < largestPlain }

func timesReal(a, b scaled[float64]) scaled[float64] {
	if product := a.value * b.value; isPlain(math.Abs(product)) {
		return scaled[float64]{product, a.exponent + b.exponent}
	}
	x, xExponent := math.Frexp(a.value)
	y, yExponent := math.Frexp(b.value)
	return scaled[float64]{x * y, a.exponent + b.exponent + xExponent + yExponent}
}

func shiftReal(x float64, exponent int) float64 {
	if exponent == 0 {
		return x
	}
	return math.Ldexp(x, exponent)
}

func realMultiplier[T float32 | float64]() scanner[T, scaled[float64]] {
	return scanner[T, scaled[float64]]{
		identity: scaled[float64]{value: 1},
		combine:  timesReal,
		run: func(dst, src []T, stride int, before, total scaled[float64]) scaled[float64] {
			for i := 0; i < len(src); i += stride {
				total = timesReal(total, scaled[float64]{value: float64(src[i])})
				if i < len(dst) {
					result := timesReal(before, total)
					dst[i] = T(shiftReal(result.value, result.exponent))
				}
			}
			return total
		},
	}
}

func largerPart(z complex128) float64 { return max(math.Abs(real(z)), math.Abs(imag(z))) }

func shiftComplex(z complex128, exponent int) complex128 {
	if exponent == 0 {
		return z
	}
	return complex(math.Ldexp(real(z), exponent), math.Ldexp(imag(z), exponent))
}

func timesComplex(a, b scaled[complex128]) scaled[complex128] {
	if product := maths.Times(a.value, b.value); isPlain(largerPart(product)) {
		return scaled[complex128]{product, a.exponent + b.exponent}
	}
	if a.value == 1 { // as a complex product, 1 * inf would have a NaN part
		return scaled[complex128]{b.value, a.exponent + b.exponent}
	}
	if b.value == 1 {
		return scaled[complex128]{a.value, a.exponent + b.exponent}
	}
	_, x := math.Frexp(largerPart(a.value))
	_, y := math.Frexp(largerPart(b.value))
	return scaled[complex128]{maths.Times(shiftComplex(a.value, -x), shiftComplex(b.value, -y)), a.exponent + b.exponent + x + y}
}

func complexMultiplier[T complex64 | complex128]() scanner[T, scaled[complex128]] {
	return scanner[T, scaled[complex128]]{
		identity: scaled[complex128]{value: 1},
		combine:  timesComplex,
		run: func(dst, src []T, stride int, before, total scaled[complex128]) scaled[complex128] {
			for i := 0; i < len(src); i += stride {
				total = timesComplex(total, scaled[complex128]{value: complex128(src[i])})
				if i < len(dst) {
					result := timesComplex(before, total)
					dst[i] = T(shiftComplex(result.value, result.exponent))
				}
			}
			return total
		},
	}
}
