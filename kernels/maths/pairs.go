package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/simd"
)

// MakePairs interleaves real and imaginary parts.
func MakePairs[T Float](dst, re, im []T) {
	for i := range len(dst) / 2 {
		dst[2*i], dst[2*i+1] = re[i], im[i]
	}
}

// JoinPairs stores x + y*i. A zero part of y leaves its part of x alone, sign included.
func JoinPairs[T Float](dst, x, y []T) {
	for i := 1; i < len(dst); i += 2 {
		re, im := x[i-1], x[i]
		if y[i] != 0 {
			re -= y[i]
		}
		if y[i-1] != 0 {
			im += y[i-1]
		}
		dst[i-1], dst[i] = re, im
	}
}

// ConjPairs stores the conjugate of x.
func ConjPairs[T Float](dst, x []T) {
	x = x[:len(dst)]
	for i := 1; i < len(dst); i += 2 {
		dst[i-1], dst[i] = x[i-1], -x[i]
	}
}

// Abs2Pairs stores the squared magnitude of x.
func Abs2Pairs[T Float](dst, x []T) {
	for i := range dst {
		re, im := x[2*i], x[2*i+1]
		dst[i] = T(re*re) + T(im*im) //nolint:unconvert // stops Go from fusing
	}
}

// mulParts rounds each product in T, as a device does.
func mulParts[T Float](a, b, c, d T) (re, im T) {
	return T(a*c) - T(b*d), T(a*d) + T(b*c) //nolint:unconvert // stops Go from fusing
}

// PowPairs stores x to the power y. A square has the bits that MulPairs gives.
func PowPairs[T Float](dst, x, y []T) {
	for i := 1; i < len(dst); i += 2 {
		if y[i-1] == 2 && y[i] == 0 {
			dst[i-1], dst[i] = mulParts(x[i-1], x[i], x[i-1], x[i])
			continue
		}
		z := ComplexPow(complex(float64(x[i-1]), float64(x[i])), complex(float64(y[i-1]), float64(y[i])))
		dst[i-1], dst[i] = T(real(z)), T(imag(z))
	}
}

// EqualPairs stores x == y.
func EqualPairs[T Float](dst []uint8, x, y []T) {
	for i := range dst {
		dst[i] = bit(x[2*i] == y[2*i]) & bit(x[2*i+1] == y[2*i+1])
	}
}

// NotEqualPairs stores x != y.
func NotEqualPairs[T Float](dst []uint8, x, y []T) {
	for i := range dst {
		dst[i] = bit(x[2*i] != y[2*i]) | bit(x[2*i+1] != y[2*i+1])
	}
}

// AreNaNPairs stores whether either part of x is NaN.
func AreNaNPairs[T Float](dst []uint8, x []T) { NotEqualPairs(dst, x, x) }

// AreInfPairs stores whether either part of x is infinite.
func AreInfPairs[T Float](dst []uint8, x []T) {
	for i := range dst {
		dst[i] = bit(isInf(float64(x[2*i]))) | bit(isInf(float64(x[2*i+1])))
	}
}

// AreFinitePairs stores whether both parts of x are finite.
func AreFinitePairs[T Float](dst []uint8, x []T) {
	for i := range dst {
		dst[i] = bit(isFinite(float64(x[2*i]))) & bit(isFinite(float64(x[2*i+1])))
	}
}

// FMAPairs stores x*y + z, with two fused steps for each part.
func FMAPairs[T Float](dst, x, y, z []T) {
	fma := func(a, b, c T) T { return T(math.FMA(float64(a), float64(b), float64(c))) }
	for i := 1; i < len(dst); i += 2 {
		a, b, c, d := x[i-1], x[i], y[i-1], y[i]
		dst[i-1], dst[i] = fma(a, c, fma(-b, d, z[i-1])), fma(a, d, fma(b, c, z[i]))
	}
}

// AbsPairs stores the magnitudes.
func AbsPairs[T Float](dst, x []T) {
	if len(dst) == 1 { // not worth clearing the room below
		dst[0] = T(simd.HypotOf(float64(x[0]), float64(x[1])))
		return
	}
	var re, im [256]T
	for at := 0; at < len(dst); at += len(re) {
		n := min(len(re), len(dst)-at)
		simd.RealParts(re[:n], x[2*at:])
		simd.ImagParts(im[:n], x[2*at:])
		simd.Hypot(dst[at:at+n], re[:n], im[:n])
	}
}
