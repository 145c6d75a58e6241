package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/simd"
)

// arc says which of two inverses that share their working is wanted.
type arc bool

const arcSine, arcCosine arc = true, false

// of gives asin(z) or acos(z) by Kahan's formulas, but with an imaginary part that has the sign of
// z's. gap is 1 - |real(z)|, which the caller may know better than z does.
func (kind arc) of(z complex128, gap float64) complex128 {
	x, y := real(z), math.Abs(imag(z))
	var angle, stretch float64
	switch {
	case x == 0 && math.IsNaN(y) && kind == arcSine:
		return z
	case x == 0 && math.IsNaN(y):
		return complex(math.Pi/2, y)
	case !(largerPart(z) < huge):
		angle, stretch = Atan2(y, x), logAbs(z)+math.Ln2
		if kind == arcSine {
			angle = Atan2(x, y)
		}
	default:
		below, above := ComplexSqrt(complex(gap, y)), ComplexSqrt(complex(1+math.Abs(x), y))
		if x < 0 {
			below, above = above, below
		}
		stretch = math.Asinh(real(above)*imag(below) + imag(above)*real(below))
		if kind == arcSine {
			angle = Atan2(x, real(below)*real(above)+imag(below)*imag(above))
		} else {
			angle = 2 * Atan2(real(below), real(above))
		}
	}
	return complex(angle, math.Copysign(stretch, imag(z)))
}

// ofRecip is of(1/z), without the rounding of 1/z near 1 or its overflow near 0.
func (kind arc) ofRecip(z complex128) complex128 {
	size, extra := largerPart(z), 0.0
	if size < 0x1p-900 {
		z, extra = scaleParts(z, 0x1p200), 200*math.Ln2
	}
	w := ComplexRecip(z)
	if z == 0 {
		w = complex(real(w), imag(z))
	}
	gap := 1 - math.Abs(real(w))
	x, y := real(z), imag(z)
	if size > 0.5 && size < 2 {
		gap = squaresPlus(x, y, -math.Abs(x)) / (x*x + y*y)
	}
	result := kind.of(w, gap)
	return complex(real(result), imag(result)+math.Copysign(extra, imag(result)))
}

func conjugate(z complex128) complex128 { return complex(real(z), -imag(z)) }

// hyperbolic turns the result of arcCosine into acosh.
func hyperbolic(w complex128) complex128 {
	return complex(math.Abs(imag(w)), math.Copysign(real(w), imag(w)))
}

// ComplexAsin is the inverse sine.
func ComplexAsin(z complex128) complex128 { return arcSine.of(z, 1-math.Abs(real(z))) }

// ComplexAcos is the inverse cosine.
func ComplexAcos(z complex128) complex128 { return conjugate(arcCosine.of(z, 1-math.Abs(real(z)))) }

// ComplexAsinh is the inverse hyperbolic sine.
func ComplexAsinh(z complex128) complex128 { return swapParts(ComplexAsin(swapParts(z))) }

// ComplexAcosh is the inverse hyperbolic cosine.
func ComplexAcosh(z complex128) complex128 { return hyperbolic(arcCosine.of(z, 1-math.Abs(real(z)))) }

// ComplexAcsc is asin(1/z).
func ComplexAcsc(z complex128) complex128 { return arcSine.ofRecip(z) }

// ComplexAsec is acos(1/z).
func ComplexAsec(z complex128) complex128 { return conjugate(arcCosine.ofRecip(z)) }

// ComplexAcsch is asinh(1/z).
func ComplexAcsch(z complex128) complex128 {
	return withSigns(swapParts(ComplexAcsc(swapParts(z))), recipSigns(z))
}

// ComplexAsech is acosh(1/z).
func ComplexAsech(z complex128) complex128 { return hyperbolic(arcCosine.ofRecip(z)) }

// recipSigns has the signs of 1/z, which decide the side of a cut.
func recipSigns(z complex128) complex128 {
	if z == 0 {
		return z
	}
	return ComplexRecip(z)
}

// atanhReal is the real part of both atanh and acoth of x + y*i, for x and y from 0 to huge.
func atanhReal(x, y float64) float64 {
	if x == 1 && y < tiny {
		return (math.Ln2 - simd.LogOf(y)) / 2
	}
	return math.Log1p(4*x/((1-x)*(1-x)+y*y)) / 4
}

// ComplexAtanh is the inverse hyperbolic tangent.
func ComplexAtanh(z complex128) complex128 {
	x, y := math.Abs(real(z)), math.Abs(imag(z))
	switch {
	case math.IsNaN(y) && (x == 0 || isInf(x)):
		return withSigns(complex(0, y), z)
	case eitherInf(z):
		return withSigns(complex(0, math.Pi/2), z)
	case largerPart(z) > huge:
		return withSigns(complex(real(ComplexRecip(z)), math.Pi/2), z)
	}
	return withSigns(complex(atanhReal(x, y), Atan2(2*y, 0-squaresPlus(x, y, -1))/2), z)
}

// ComplexAtan is the inverse tangent.
func ComplexAtan(z complex128) complex128 { return swapParts(ComplexAtanh(swapParts(z))) }

// ComplexAcoth is atanh(1/z).
func ComplexAcoth(z complex128) complex128 {
	if eitherInf(z) || largerPart(z) > huge {
		return ComplexRecip(z)
	}
	x, y := math.Abs(real(z)), math.Abs(imag(z))
	return withSigns(complex(atanhReal(x, y), Atan2(2*y, squaresPlus(x, y, -1))/2), recipSigns(z))
}

// ComplexAcot is atan(1/z).
func ComplexAcot(z complex128) complex128 {
	return withSigns(swapParts(ComplexAcoth(swapParts(z))), recipSigns(z))
}
