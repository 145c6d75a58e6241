package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/simd"
)

const (
	// oneSided is past where exp(-x) is lost beside exp(x).
	oneSided = 22
	// Beside a number above huge, 1 is lost; beside 1, so is a number below tiny.
	huge, tiny = 0x1p54, 0x1p-54
)

// Atan2 is the angle of the point (x, y). Go's takes the wrong side where y/x underflows.
func Atan2(y, x float64) float64 { return math.Copysign(math.Atan2(math.Abs(y), x), y) }

// Angle is the angle of a real number in the complex plane.
func Angle(x float64) float64 { return Atan2(0, x) }

// otherLeg is sqrt(1 - x*x). Go's Asin and Acos round the square first, and so lose digits near 1.
func otherLeg(x float64) float64 { return math.Sqrt(math.FMA(-x, x, 1)) }

// Asin is the inverse sine.
func Asin(x float64) float64 { return Atan2(x, otherLeg(x)) }

// Acos is the inverse cosine.
func Acos(x float64) float64 { return Atan2(otherLeg(x), x) }

// halfExp is exp(x) / 2.
func halfExp(x float64) float64 {
	if x < expLimit {
		return simd.ExpOf(x) / 2
	}
	root := simd.ExpOf(x / 2)
	return root / 2 * root
}

// Sinh is the hyperbolic sine.
func Sinh(x float64) float64 {
	a := math.Abs(x)
	if a > oneSided {
		return math.Copysign(halfExp(a), x)
	}
	t := math.Expm1(a)
	return math.Copysign((t+t/(t+1))/2, x)
}

// Cosh is the hyperbolic cosine.
func Cosh(x float64) float64 {
	half := halfExp(math.Abs(x))
	return half + 0.25/half
}

// Sech is 1 / cosh(x).
func Sech(x float64) float64 {
	if a := math.Abs(x); a > oneSided {
		return 2 * simd.ExpOf(-a)
	}
	return 1 / Cosh(x)
}

// Csch is 1 / sinh(x).
func Csch(x float64) float64 {
	if math.Abs(x) > oneSided {
		return math.Copysign(Sech(x), x)
	}
	return 1 / Sinh(x)
}

// Sec is 1 / cos(x).
func Sec(x float64) float64 { return 1 / simd.CosOf(x) }

// Csc is 1 / sin(x).
func Csc(x float64) float64 { return 1 / simd.SinOf(x) }

// The inverses below avoid 1/x where its rounding would be magnified or it would overflow.

// Acot is atan(1/x).
func Acot(x float64) float64 { return math.Atan(1 / x) }

// tangentOfSecant is sqrt(x*x - 1).
func tangentOfSecant(x float64) float64 {
	if a := math.Abs(x); a > huge {
		return a
	}
	return math.Sqrt(math.FMA(x, x, -1))
}

// Asec is acos(1/x).
func Asec(x float64) float64 { return Atan2(tangentOfSecant(x), math.Copysign(1, x)) }

// Acsc is asin(1/x).
func Acsc(x float64) float64 { return Atan2(math.Copysign(1, x), tangentOfSecant(x)) }

// Acoth is atanh(1/x).
func Acoth(x float64) float64 { return math.Copysign(math.Log1p(2/(math.Abs(x)-1))/2, x) }

// Asech is acosh(1/x).
func Asech(x float64) float64 {
	if x < tiny {
		return math.Ln2 - simd.LogOf(x)
	}
	return math.Log1p((1 - x + otherLeg(x)) / x)
}

// Acsch is asinh(1/x).
func Acsch(x float64) float64 {
	if a := math.Abs(x); a < tiny {
		return math.Copysign(Asech(a), x)
	}
	return math.Asinh(1 / x)
}
