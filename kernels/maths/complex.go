package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// maxWholePower is the largest exponent done by multiplying, which keeps small powers exact.
const maxWholePower = 100

func pair(re, im Value) Complex { return Complex{Re: re, Im: im} }

func swapParts(z Complex) Complex { return pair(z.Im, z.Re) }

func times(z Complex, factor float64) Complex { return z.Scale(z.Re.Const(factor)) }

func over(z Complex, divisor Value) Complex { return pair(z.Re.Div(divisor), z.Im.Div(divisor)) }

func withSigns(z, signs Complex) Complex { return z.Pair(signs, Value.Copysign) }

func zeros(like Complex) Complex { return pair(like.Re.Const(0), like.Im.Const(0)) }

func isZero(z Complex) Value { return z.Re.Is(0).And(z.Im.Is(0)) }

// BothFinite, EitherInf and EitherNaN test the parts, in either precision.
func BothFinite(z Complex) Value { return z.Re.IsFinite().And(z.Im.IsFinite()) }

func EitherInf(z Complex) Value { return z.Re.IsInf().Or(z.Im.IsInf()) }

func EitherNaN(z Complex) Value { return z.Re.IsNaN().Or(z.Im.IsNaN()) }

func largerPart(z Complex) Value { return z.Re.Abs().Maximum(z.Im.Abs()) }

// direction turns infinite parts into 1 and others into 0, keeping their signs.
func direction(z Complex) Complex {
	return z.Map(func(x Value) Value { return x.IsInf().Count(x.Type()).Copysign(x) })
}

// bySize chooses a constant for a z that is near the top of the range, near its bottom, or neither.
func bySize(z Complex, large, small, usual float64) Value {
	size := largerPart(z)
	return size.Above(0x1p1020).Select(size.Const(large), size.Below(0x1p-1000).Select(size.Const(small), size.Const(usual)))
}

// Join is x + y*i, in either precision. A zero part of y leaves its part of x alone, sign included.
func Join(x, y Complex) Complex {
	return pair(y.Im.Is(0).Select(x.Re, x.Re.Sub(y.Im)), y.Re.Is(0).Select(x.Im, x.Im.Add(y.Re)))
}

// ComplexFMA is x*y + z in either precision, with two fused steps for each part.
func ComplexFMA(x, y, z Complex) Complex {
	return pair(x.Re.FMA(y.Re, x.Im.FMS(y.Im, z.Re)), x.Re.FMA(y.Im, x.Im.FMA(y.Re, z.Im)))
}

func timesConjugate(x, y Complex) Complex {
	return pair(sumOfProducts(x.Re, y.Re, x.Im, y.Im), sumOfProducts(x.Im, y.Re, x.Re.Neg(), y.Im))
}

// shiftParts multiplies by 2 to the power of a whole number, in three steps that are each in range.
func shiftParts(z Complex, exponent Value) Complex {
	third := exponent.Times(1.0 / 3).Round(lir.TowardZero)
	step := powerOfTwo(third.Plus(rounder(third)))
	return z.Scale(step).Scale(step).Scale(powerOfTwo(exponent.Sub(third.Add(third)).Plus(rounder(third))))
}

// ComplexDiv is x / y.
func ComplexDiv(x, y Complex) Complex {
	// Up to this size and down to its inverse, products keep all their digits.
	const most = 0x1p200
	isReal, isImaginary := y.Im.Is(0), y.Re.Is(0)
	quotient := func(x, y Complex) Complex {
		product := timesConjugate(x, y).Where(isImaginary, x.OverI()).Where(isReal, x)
		return over(product, isReal.Select(y.Re, isImaginary.Select(y.Im, sumOfProducts(y.Re, y.Re, y.Im, y.Im))))
	}
	isModerate := func(z Complex) Value { return largerPart(z).AtMost(most).And(largerPart(z).AtLeast(1 / most)) }
	return quotient(x, y).Except(isModerate(x).Or(isZero(x)).And(isModerate(y)).Or(isReal).Or(isImaginary).Not(), func() Complex {
		exponent := func(z Complex) Value {
			f, k := logParts(largerPart(z))
			return isModerate(z).Not().And(k.IsFinite()).Keep(k.Add(f.AtLeast(0).Count(f.Type())))
		}
		up, down := exponent(x), exponent(y)
		result := shiftParts(quotient(shiftParts(x, up.Neg()), shiftParts(y, down.Neg())), up.Sub(down))
		result = result.Where(EitherInf(x).And(BothFinite(y)), times(timesConjugate(direction(x), y), math.Inf(1)))
		return result.Where(EitherInf(y).And(BothFinite(x)), withSigns(zeros(x), timesConjugate(x, direction(y))))
	})
}

// ComplexRecip is 1 / z. A part that underflows keeps its sign, which decides the side of a cut.
func ComplexRecip(z Complex) Complex {
	w := ComplexDiv(pair(z.Re.Const(1), z.Re.Const(0)), z)
	return withSigns(w, z.Conj()).Where(z.Re.Is(0).Or(z.Im.Is(0)), w)
}

// ComplexAbs is the magnitude of z, in either precision.
func ComplexAbs(z Complex) Value { return Hypot(z.Re, z.Im) }

// ComplexAngle is the angle of z, in either precision.
func ComplexAngle(z Complex) Value { return Atan2(z.Im, z.Re) }

// ComplexSign is z over its magnitude, and 0 for 0.
func ComplexSign(z Complex) Complex {
	w := z.Where(EitherInf(z), direction(z))
	w = w.Scale(bySize(w, 0x1p-2, 0x1p108, 1))
	return over(w, ComplexAbs(w)).Where(EitherNaN(z), z.Map(nan)).Where(isZero(z), zeros(z))
}

// ComplexSqrt is the principal square root.
func ComplexSqrt(z Complex) Complex {
	x, y, w := z.Re, z.Im, z.Scale(bySize(z, 0x1p-2, 0x1p108, 1))
	large := w.Re.Abs().Add(ComplexAbs(w)).Times(0.5).Sqrt().Mul(bySize(z, 2, 0x1p-54, 1))
	small := y.Abs().Div(large.Add(large))
	root := pair(large, small).Where(x.Below(0), pair(small, large))
	return pair(root.Re, root.Im.Copysign(y)).Where(isZero(z).Or(y.IsInf()), pair(y.Abs(), y))
}

// ComplexCbrt is the principal cube root.
func ComplexCbrt(z Complex) Complex {
	size := Cbrt(ComplexAbs(z.Scale(bySize(z, 0x1p-3, 0x1p108, 1)))).Mul(bySize(z, 2, 0x1p-36, 1))
	angle := ComplexAngle(z)
	root := Expj(angle.Div(angle.Const(3))).Scale(size)
	// The angle may have underflowed where the result does not.
	root = root.Where(angle.Abs().Below(1/huge(angle)), pair(size, z.Im.Div(size.Times(3).Mul(size))))
	return root.Where(angle.Is(0).And(size.IsInf()), pair(size, angle)).Where(z.Im.Is(0).And(z.Re.AtLeast(0)), pair(size, z.Im))
}

// ComplexPow is the principal value of x to the power y, in either precision. A square has the bits of a product.
func ComplexPow(x, y Complex) Complex {
	isSquare := y.Re.Is(2).And(y.Im.Is(0))
	return x.Mul(x).Splat(y.Lanes()).Unless(isSquare.Not(), func() Complex {
		return Narrowed(x, widePow(Widened(x), Widened(y)))
	})
}

// Widened gives the parts as F64, and Narrowed in the precision of like.
func Widened(z Complex) Complex { return z.Map(func(x Value) Value { return x.To(vector.F64) }) }

func Narrowed(like, z Complex) Complex {
	return z.Map(func(x Value) Value { return x.To(like.Re.Type()) })
}

func widePow(x, y Complex) Complex {
	n, isReal, lanes := y.Re, y.Im.Is(0), max(x.Lanes(), y.Lanes())
	isRoot, onAxis := isReal.And(n.Is(0.5)), isReal.And(x.Im.Is(0)).And(x.Re.AtLeast(0).Or(isWhole(n)))
	multiplies := isReal.And(isWhole(n)).And(n.Abs().AtMost(maxWholePower))
	power := x.Splat(lanes).Unless(multiplies, func() Complex { return wholePower(x.Splat(lanes), multiplies.Keep(n.Abs())) })
	multiplies = multiplies.And(BothFinite(power)).And(largerPart(power).AtLeast(smallestNormal(n)))
	power = power.Unless(multiplies.And(n.Below(0)), func() Complex { return ComplexRecip(power) })
	power = power.Unless(multiplies.Or(onAxis).Or(isRoot).Not(), func() Complex {
		log := ComplexLog(x)
		return ComplexExp(y.Mul(log).Where(isReal, log.Scale(n))).Where(isZero(x).And(n.Above(0)).And(isReal.Not()), zeros(x))
	})
	power = power.Unless(onAxis, func() Complex { return pair(Pow(x.Re, n), n.Const(0)) })
	power = power.Unless(isRoot, func() Complex { return ComplexSqrt(x) })
	return power.Where(isReal.And(n.Is(1)), x).Where(isZero(y), pair(n.Const(1), n.Const(0)))
}

// wholePower takes an n from 1 on.
func wholePower(x Complex, n Value) Complex {
	b := n.Builder()
	power, base, left := b.ElementVar(x), b.ElementVar(x), b.Var(n.Plus(-1))
	b.While(func() Value { return left.Get().Above(0) }, func() {
		odd := left.Get().Above(0).And(isOdd(left.Get()))
		power.Set(power.Get().Where(odd, power.Get().Mul(base.Get())))
		base.Set(base.Get().Mul(base.Get()))
		left.Set(left.Get().Sub(odd.Count(n.Type())).Times(0.5))
	})
	return power.Get()
}
