package maths

import "math"

// arc says which of two inverses that share their working is wanted.
type arc bool

const ofSine, ofCosine arc = true, false

// of gives asin(z) or acos(z) by Kahan's formulas, but with an imaginary part that has the sign of
// z's. gap is 1 - |real(z)|, which the caller may know better than z does.
func (kind arc) of(z Complex, gap Value) Complex {
	x, y := z.Re, z.Im.Abs()
	near, far := ComplexSqrt(pair(gap, y)), ComplexSqrt(pair(x.Abs().Plus(1), y))
	below, above := near.Where(x.Below(0), far), far.Where(x.Below(0), near)
	w := Complex{Im: Asinh(above.Re.Mul(below.Im).Add(above.Im.Mul(below.Re)))}
	if kind == ofSine {
		w.Re = Atan2(x, below.Re.Mul(above.Re).Add(below.Im.Mul(above.Im)))
	} else {
		w.Re = Atan2(below.Re, above.Re).Times(2)
	}
	w = w.Except(largerPart(z).Below(huge(x)).Not(), func() Complex {
		stretch, undefined := logAbs(z).Plus(math.Ln2), x.Is(0).And(y.IsNaN())
		if kind == ofSine {
			return pair(undefined.Select(x, Atan2(x, y)), stretch)
		}
		return pair(undefined.Select(x.Const(math.Pi/2), Atan2(y, x)), stretch)
	})
	return pair(w.Re, w.Im.Copysign(z.Im))
}

func (kind arc) at(z Complex) Complex { return kind.of(z, z.Re.Abs().From(1)) }

// ofRecip is of(1/z), without the rounding of 1/z near 1 or its overflow near 0.
func (kind arc) ofRecip(z Complex) Complex {
	size := largerPart(z)
	isTiny := size.Below(0x1p-900)
	z = z.Where(isTiny, times(z, 0x1p200))
	x, y, w := z.Re, z.Im, ComplexRecip(z)
	w.Im = isZero(z).Select(y, w.Im)
	gap := size.Above(0.5).And(size.Below(2)).Select(squaresPlus(x, y, x.Abs().Neg()).Div(x.Mul(x).Add(y.Mul(y))), w.Re.Abs().From(1))
	result := kind.of(w, gap)
	return pair(result.Re, result.Im.Add(isTiny.Keep(x.Const(200*math.Ln2)).Copysign(result.Im)))
}

// hyperbolic turns the result for the cosine into acosh.
func hyperbolic(w Complex) Complex { return pair(w.Im.Abs(), w.Re.Copysign(w.Im)) }

// ComplexAsin is the inverse sine.
func ComplexAsin(z Complex) Complex { return ofSine.at(z) }

// ComplexAcos is the inverse cosine.
func ComplexAcos(z Complex) Complex { return ofCosine.at(z).Conj() }

// ComplexAsinh is the inverse hyperbolic sine.
func ComplexAsinh(z Complex) Complex { return swapParts(ComplexAsin(swapParts(z))) }

// ComplexAcosh is the inverse hyperbolic cosine.
func ComplexAcosh(z Complex) Complex { return hyperbolic(ofCosine.at(z)) }

// ComplexAcsc is asin(1/z).
func ComplexAcsc(z Complex) Complex { return ofSine.ofRecip(z) }

// ComplexAsec is acos(1/z).
func ComplexAsec(z Complex) Complex { return ofCosine.ofRecip(z).Conj() }

// ComplexAcsch is asinh(1/z).
func ComplexAcsch(z Complex) Complex {
	return withSigns(swapParts(ComplexAcsc(swapParts(z))), recipSigns(z))
}

// ComplexAsech is acosh(1/z).
func ComplexAsech(z Complex) Complex { return hyperbolic(ofCosine.ofRecip(z)) }

// recipSigns has the signs of 1/z, which decide the side of a cut.
func recipSigns(z Complex) Complex { return ComplexRecip(z).Where(isZero(z), z) }

// atanhReal is the real part of both atanh and acoth of x + y*i, for x and y from 0 to huge.
func atanhReal(x, y Value) Value {
	gap := x.From(1)
	return Log1p(x.Times(4).Div(gap.Mul(gap).Add(y.Mul(y)))).Times(0.25).Except(x.Is(1).And(y.Below(1/huge(y))), func() Value {
		return logOfTwoOver(y).Times(0.5)
	})
}

// ComplexAtanh is the inverse hyperbolic tangent.
func ComplexAtanh(z Complex) Complex {
	x, y := z.Re.Abs(), z.Im.Abs()
	w := pair(atanhReal(x, y), Atan2(y.Add(y), squaresPlus(x, y, x.Const(-1)).From(0)).Times(0.5))
	return withSigns(w.Except(largerPart(z).AtMost(huge(x)).Not(), func() Complex {
		zero, rightAngle := x.Const(0), x.Const(math.Pi/2)
		far := w.Where(largerPart(z).Above(huge(x)), pair(ComplexRecip(z).Re, rightAngle)).Where(EitherInf(z), pair(zero, rightAngle))
		return far.Where(y.IsNaN().And(x.Is(0).Or(x.IsInf())), pair(zero, y))
	}), z)
}

// ComplexAtan is the inverse tangent.
func ComplexAtan(z Complex) Complex { return swapParts(ComplexAtanh(swapParts(z))) }

// ComplexAcoth is atanh(1/z).
func ComplexAcoth(z Complex) Complex {
	x, y, inverse := z.Re.Abs(), z.Im.Abs(), recipSigns(z)
	w := pair(atanhReal(x, y), Atan2(y.Add(y), squaresPlus(x, y, x.Const(-1))).Times(0.5))
	return withSigns(w, inverse).Where(EitherInf(z).Or(largerPart(z).Above(huge(x))), inverse)
}

// ComplexAcot is atan(1/z).
func ComplexAcot(z Complex) Complex {
	return withSigns(swapParts(ComplexAcoth(swapParts(z))), recipSigns(z))
}
