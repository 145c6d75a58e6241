package maths

// hyperbolics gives sinh(z) or cosh(z).
func hyperbolics(z Complex, isSine bool) Complex {
	x, y := z.Re, z.Im
	unit, sign := Expj(y), x.Const(1).TimesSignOf(x)
	sinh, cosh := sinhCosh(x)
	factors, signs, onAxis := pair(cosh, sinh), pair(x.Const(1), sign), pair(cosh, y.Mul(sign))
	undefined := pair(inf(x), nan(y)).Where(x.Is(0), pair(nan(x), y.Const(0)))
	if isSine {
		factors, signs, onAxis, undefined = swapParts(factors), swapParts(signs), pair(sinh, y), pair(x, nan(y))
	}
	return unit.Pair(factors, Value.Mul).Except(x.Abs().Above(expLimit).Or(y.IsFinite().Not()), func() Complex {
		w := timesFourth(unit.Pair(signs, Value.Mul), Exp(x.Abs().Times(0.25)), 0.5)
		return w.Where(y.IsFinite().Not().And(x.Is(0).Or(x.IsInf())), undefined)
	}).Where(y.Is(0), onAxis)
}

// ComplexSinh is the hyperbolic sine.
func ComplexSinh(z Complex) Complex { return hyperbolics(z, true) }

// ComplexCosh is the hyperbolic cosine.
func ComplexCosh(z Complex) Complex { return hyperbolics(z, false) }

// ComplexTanh is the hyperbolic tangent. Its denominator is a sum of squares, so nothing cancels.
func ComplexTanh(z Complex) Complex {
	x, y := z.Re, z.Im
	unit := Expj(y)
	sinh, cosh := sinhCosh(x)
	w := over(pair(sinh.Mul(cosh), unit.Re.Mul(unit.Im)), sinh.FMA(sinh, unit.Re.Mul(unit.Re)))
	w = w.Except(x.Abs().Above(oneSided).And(y.IsFinite().Or(x.IsInf())), func() Complex {
		return pair(x.Const(1).TimesSignOf(x), y.IsFinite().Keep(unit.Re.Times(4).Mul(unit.Im).Mul(Exp(x.Abs().Times(-2)))))
	})
	return pair(x.Is(0).Select(x, w.Re), y.Is(0).Select(y, w.Im))
}

// farSech is 1 / cosh(z) where exp(-|x|) is lost beside exp(|x|).
func farSech(z Complex) Complex { return Expj(z.Im.Neg().TimesSignOf(z.Re)).Scale(Sech(z.Re)) }

// ComplexSech is 1 / cosh(z).
func ComplexSech(z Complex) Complex {
	return ComplexRecip(ComplexCosh(z)).Except(z.Re.Abs().Above(oneSided), func() Complex { return farSech(z) })
}

// ComplexCsch is 1 / sinh(z).
func ComplexCsch(z Complex) Complex {
	return ComplexRecip(ComplexSinh(z)).Except(z.Re.Abs().Above(oneSided), func() Complex {
		return farSech(z).Scale(z.Re.Const(1).TimesSignOf(z.Re))
	})
}

// ComplexSin is the sine.
func ComplexSin(z Complex) Complex { return ComplexSinh(z.TimesI()).OverI() }

// ComplexCos is the cosine.
func ComplexCos(z Complex) Complex { return ComplexCosh(z.TimesI()) }

// ComplexTan is the tangent.
func ComplexTan(z Complex) Complex { return ComplexTanh(z.TimesI()).OverI() }

// ComplexSec is 1 / cos(z).
func ComplexSec(z Complex) Complex { return ComplexSech(z.TimesI()) }

// ComplexCsc is 1 / sin(z).
func ComplexCsc(z Complex) Complex { return ComplexCsch(z.TimesI()).TimesI() }
