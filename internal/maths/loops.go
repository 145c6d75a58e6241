package maths

import (
	"math"

	"github.com/clrepl/clrepl/internal/simd"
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

// Powers stores x to the power y.
func Powers[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = T(Pow(float64(x[i]), float64(y[i])))
	}
}

// Mod stores the remainder of x / y that has the sign of y.
func Mod[T Float](dst, x, y []T) {
	for i := range dst {
		r := T(simd.RemOf(float64(x[i]), float64(y[i])))
		if r != 0 && (r < 0) != (y[i] < 0) {
			r += y[i]
		}
		dst[i] = r
	}
}

// Expj stores the pairs cos(x), sin(x).
func Expj[T Float](dst, x []T) {
	for i := range len(dst) / 2 {
		dst[2*i], dst[2*i+1] = T(simd.CosOf(float64(x[i]))), T(math.Sin(float64(x[i])))
	}
}
