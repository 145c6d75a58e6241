package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/simd"
)

// Select stores x where cond holds, and y elsewhere.
func Select[T uint8 | complex128](dst []T, cond []uint8, x, y []T) {
	for i := range dst {
		if cond[i] != 0 {
			dst[i] = x[i]
		} else {
			dst[i] = y[i]
		}
	}
}

// Squares stores x * x.
func Squares[T Float](dst, x []T) { simd.Mul(dst, x, x) }

// AreNaN stores whether x is NaN.
func AreNaN[T Float](dst []uint8, x []T) { simd.NotEqual(dst, x, x) }

// AreInf stores whether x is infinite.
func AreInf[T Float](dst []uint8, x []T) {
	for i := range dst {
		dst[i] = bit(isInf(float64(x[i])))
	}
}

// Signs stores -1, 0 or 1, and passes NaN on.
func Signs[T Float](dst, x []T) {
	for i, value := range x[:len(dst)] {
		if !math.IsNaN(float64(value)) {
			value = T(int(bit(value > 0)) - int(bit(value < 0)))
		}
		dst[i] = value
	}
}

// Reciprocals stores 1 / x.
func Reciprocals[T Float](dst, x []T) {
	for i, value := range x[:len(dst)] {
		dst[i] = 1 / value
	}
}

// Mod stores the remainder of x / y that has the sign of y.
func Mod[T Float](dst, x, y []T) {
	if len(dst) > 0 && &dst[0] == &y[0] { // the remainders would overwrite the divisors
		for i, divisor := range y[:len(dst)] {
			dst[i] = towardDivisor(T(simd.RemOf(float64(x[i]), float64(divisor))), divisor)
		}
		return
	}
	simd.Rem(dst, x, y)
	for i, divisor := range y[:len(dst)] {
		dst[i] = towardDivisor(dst[i], divisor)
	}
}

// towardDivisor gives a remainder the sign of its divisor. It picks by index, since a branch on
// the sign of the data is mispredicted half the time.
func towardDivisor[T Float](remainder, divisor T) T {
	opposed := bit(remainder < 0)&bit(divisor > 0) | bit(remainder > 0)&bit(divisor < 0)
	return [2]T{remainder, remainder + divisor}[opposed&1]
}

// Expj stores the pairs cos(x), sin(x).
func Expj[T Float](dst, x []T) {
	// Each round does half of what is left, and borrows the rest of dst for its cosines and sines.
	for n := len(dst) / 4; n > 0; n = len(dst) / 4 {
		cosines, sines := dst[2*n:3*n], dst[3*n:4*n]
		simd.Cos(cosines, x)
		simd.Sin(sines, x)
		MakePairs(dst[:2*n], cosines, sines)
		dst, x = dst[2*n:], x[n:]
	}
	if len(dst) > 0 {
		simd.Cos(dst[:1], x)
		simd.Sin(dst[1:], x)
	}
}

// Polar stores the pairs r*cos(angle), r*sin(angle). At angle 0, an infinite r stays real.
func Polar[T Float](dst, r, angle []T) {
	Expj(dst, angle)
	for i, size := range r[:len(dst)/2] {
		dst[2*i] *= size
		if angle[i] != 0 || isFinite(float64(size)) {
			dst[2*i+1] *= size
		}
	}
}
