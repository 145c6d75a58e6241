package simd

import (
	"math"
	"math/bits"
)

// remStretch is how many elements the Go loop takes when the vector routine stops at a huge
// quotient. It covers the widest group, so that the routine can get further when it resumes.
const remStretch = 24

// Rem stores RemOf(x, y).
func Rem[T Float](dst, x, y []T) {
	for len(dst) > 0 {
		dst, x, y = pairwise(dst, x, y, remF32, remF64)
		n := min(len(dst), remStretch)
		remLoop(dst[:n], x, y)
		dst, x, y = dst[n:], x[n:], y[n:]
	}
}

func remLoop[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = T(RemOf(float64(x[i]), float64(y[i])))
	}
}

// RemOf is x - y*trunc(x/y) without rounding error. It differs from C's fmod in that a zero
// result is +0, and RemOf(0, 0) is 0.
func RemOf(x, y float64) float64 {
	dividend, divisor := math.Abs(x), math.Abs(y)
	var r float64
	switch quotient := dividend / divisor; {
	case dividend == 0 && divisor == 0:
	case dividend < divisor:
		r = dividend
	case quotient < 0x1p53:
		// The rounded quotient is right or one too large, and either remainder is exact.
		r = math.FMA(-float64(int64(quotient)), divisor, dividend)
		if r < 0 {
			r += divisor
		}
	case math.IsNaN(quotient) || divisor == 0 || math.IsInf(dividend, 0):
		return math.NaN()
	default:
		r = longRemainder(dividend, divisor)
	}
	if r == 0 {
		return 0
	}
	return math.Copysign(r, x)
}

// longRemainder divides the mantissas as integers, bringing down a word of zeros at a time.
func longRemainder(dividend, divisor float64) float64 {
	r, high := wholeParts(dividend)
	modulus, low := wholeParts(divisor)
	for gap := high - low; gap > 0; gap -= 64 {
		shift := min(gap, 64)
		r = bits.Rem64(r>>(64-shift), r<<shift, modulus)
	}
	return math.Ldexp(float64(r), low)
}

// wholeParts gives a positive x as mantissa * 2^exponent, with a mantissa of 53 bits.
func wholeParts(x float64) (mantissa uint64, exponent int) {
	fraction, exponent := math.Frexp(x)
	return uint64(fraction * 0x1p53), exponent - 53
}
