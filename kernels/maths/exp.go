package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/vector"
)

// oneSided is past where exp(-x) is lost beside exp(x).
const oneSided = 22

// expRange gives the operands beyond which exp is 0 or infinite.
func expRange(x Value) (lowest, highest float64) { return pick(x, -104.0, -746), pick(x, 90.0, 711) }

func clamp(x Value, lowest, highest float64) Value {
	return x.Max(x.Const(lowest)).Min(x.Const(highest))
}

// reduceByLn2 gives x as n*ln(2) + r, and n with the rounder added.
func reduceByLn2(x Value) (r, rounded Value) {
	rounded = x.FMA(x.Const(math.Log2E), x.Const(rounder(x)))
	n := rounded.Plus(-rounder(x))
	high, low := split(x, math.Ln2, ln2Low, 0)
	return n.FMS(low, n.FMS(high, x)), rounded
}

// scaled is p * 2^n, or 0 where it vanishes. The power may be out of range where the result is not, so it is applied in two halves.
// A processor takes a hundred times as long for a product that underflows, so p is made 0 first.
func scaled(p, rounded, vanishes Value) Value {
	t, one := p.Type(), p.Const(1).Bits()
	half := rounded.Bits().Shl(fractionBits(p) - 1)
	first := half.Add(one).And(inf(p).Bits())
	second := half.Add(half).Sub(first).Add(one.Add(one))
	return vanishes.Not().Keep(p).Mul(first.As(t)).Mul(second.As(t))
}

func expNearZero(r Value, terms []float64) Value {
	return polynomial(r, terms...).FMA(r, r.Const(1)).FMA(r, r.Const(1))
}

// Exp is e to the power x.
func Exp(x Value) Value { return expWith(x, expTerms(x.Type())) }

func expWith(x Value, terms []float64) Value {
	lowest, highest := expRange(x)
	r, rounded := reduceByLn2(clamp(x, lowest, highest))
	return scaled(expNearZero(r, terms), rounded, x.Below(lowest))
}

// Exp2 is 2 to the power x.
func Exp2(x Value) Value {
	lowest, highest := pick(x, -151.0, -1076), pick(x, 129.0, 1025)
	within := clamp(x, lowest, highest)
	rounded := within.Plus(rounder(x))
	fraction := within.Sub(rounded.Plus(-rounder(x)))
	high, low := split(x, math.Ln2, ln2Low, 0)
	return scaled(expNearZero(fraction.FMA(high, fraction.Mul(low)), expTerms(x.Type())), rounded, x.Below(lowest))
}

// Exp10 is exact wherever a float can hold the result.
func Exp10(x Value) Value {
	if x.Type() == vector.F32 {
		return expWith(x.To(vector.F64).Times(math.Ln10), expTerms(vector.F32)).To(vector.F32)
	}
	return wideExp(wide{x.Const(math.Ln10), x.Const(ln10Low)}.times(x))
}

// wideExp takes F64, and is within 0.6 ULP.
func wideExp(w wide) Value {
	lowest, highest := expRange(w.high)
	x, low := clamp(w.high, lowest, highest), w.high.Abs().Below(-lowest).Keep(w.low)
	rounded := x.FMA(x.Const(math.Log2E), x.Const(rounder(x)))
	n := rounded.Plus(-rounder(x))
	r := orderedSum(n.FMS(x.Const(math.Ln2), x), n.FMS(x.Const(ln2Low), low))
	sum := orderedSum(x.Const(1), r.high)
	tail := r.high.Mul(r.high).FMA(polynomial(r.high, expm1Terms(vector.F64)...), r.low.FMA(sum.high, sum.low))
	return scaled(sum.high.Add(tail), rounded, w.high.Below(lowest))
}

// halfExpm1 is (exp(x) - 1) / 2, for an x from -2*oneSided up to where that overflows.
func halfExpm1(x Value) Value {
	r, rounded := reduceByLn2(x)
	power := powerOfTwo(rounded.Plus(-1))
	return power.FMA(r.Mul(r).FMA(polynomial(r, expm1Terms(x.Type())...), r), power.Plus(-0.5))
}

// unlessTiny gives x itself where it is so small that halving it might lose a digit, or its sign.
func unlessTiny(x, y Value) Value { return x.Abs().Below(1/huge(x)).Select(x, y) }

// Expm1 is exp(x) - 1.
func Expm1(x Value) Value {
	half := halfExpm1(clamp(x, -2*oneSided, pick(x, 89.0, 710)))
	return unlessTiny(x, half.Add(half))
}

// Tanh is the hyperbolic tangent.
func Tanh(x Value) Value {
	a := x.Abs().Min(x.Const(oneSided))
	half := halfExpm1(a.Add(a))
	return unlessTiny(x, half.Div(half.Plus(1)).TimesSignOf(x))
}

// sinhCosh adds the arguments n*ln(2) and r. It works on halves of the results, whose powers of two do not overflow.
func sinhCosh(x Value) (sinh, cosh Value) {
	const lost = 60 // beside 2^n, 2^-n is lost well before this
	r, rounded := reduceByLn2(x.Abs().Min(x.Const(pick(x, 89.6, 710.7))))
	up := powerOfTwo(rounded.Plus(-2))
	down := powerOfTwo(rounded.Min(x.Const(rounder(x) + lost)).Plus(-rounder(x)).From(rounder(x) - 2))
	s, c, square := up.Sub(down), up.Add(down), r.Mul(r)
	evenTerms, oddTerms := alternate(expm1Terms(x.Type()))
	even, odd := polynomial(square, evenTerms...).Mul(square), polynomial(square, oddTerms...).Mul(square).Mul(r)
	sinh, cosh = c.FMA(r, s).Add(c.FMA(odd, s.Mul(even))), c.Add(s.FMA(r, s.FMA(odd, c.Mul(even))))
	return unlessTiny(x, sinh.Add(sinh).TimesSignOf(x)), cosh.Add(cosh)
}

// Sinh is the hyperbolic sine.
func Sinh(x Value) Value {
	sinh, _ := sinhCosh(x)
	return sinh
}

// Cosh is the hyperbolic cosine.
func Cosh(x Value) Value {
	_, cosh := sinhCosh(x)
	return cosh
}

// Sech is 1 / cosh(x).
func Sech(x Value) Value {
	e := Exp(x.Abs().Neg())
	return e.Add(e).Div(e.FMA(e, x.Const(1)))
}

// Csch is 1 / sinh(x).
func Csch(x Value) Value {
	sinh := Sinh(x)
	return sinh.Into(1).Except(sinh.IsInf(), func() Value { return Sech(x).TimesSignOf(x) })
}
