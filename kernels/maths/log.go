package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/vector"
)

// normalParts gives a positive normal x as (1+f) * 2^k, with 1+f between sqrt(1/2) and sqrt(2).
func normalParts(x Value) (f, k Value) {
	t, bits := x.Type(), fractionBits(x)
	lowest, whole := x.Const(math.Sqrt2/2).Bits(), math.Ldexp(1, bits)
	shifted := x.Bits().Add(x.Const(1).Bits().Sub(lowest))
	f = shifted.And(shifted.Pattern(1<<bits - 1)).Add(lowest).As(t).Plus(-1)
	return f, shifted.Shr(bits).As(t).Or(x.Const(whole)).Plus(-whole - float64(exponentBias(x)))
}

// logParts is normalParts for any x. Where its logarithm is not finite, k is that logarithm.
func logParts(x Value) (f, k Value) {
	f, k = normalParts(x)
	parts := vector.Patch([]Value{f, k}, x.AtLeast(smallestNormal(x)).And(x.Below(math.Inf(1))).Not(), true, func() []Value {
		f, k := normalParts(x.Times(math.Ldexp(1, fractionBits(x))))
		other := x.Is(0).Select(inf(x).Neg(), x.Below(0).Select(nan(x), x))
		return []Value{f, x.Above(0).And(x.Below(1)).Select(k.Plus(-float64(fractionBits(x))), other)}
	})
	return parts[0], parts[1]
}

// logTail is log(1+f) - f, plus a small addend. It uses log(1+f) = 2*atanh(s) for s = f/(2+f). Writing 2*s as f - s*f
// keeps the error of the division out of the leading term.
func logTail(f, addend Value) Value {
	s := f.Div(f.Plus(2))
	square := s.Mul(s)
	return s.FMS(polynomial(square, logTerms(f.Type())...).FMS(square, f), addend)
}

// exponentBits cleared at the end of a constant make its product with an exponent exact. What is left of the constant
// is then positive, so that an infinite exponent stays one.
const exponentBits = 11

func logOfParts(f, k Value) Value {
	high, low := split(f, math.Ln2, ln2Low, exponentBits)
	return k.FMA(high, f.Add(logTail(f, k.Mul(low))))
}

// Log is the natural logarithm.
func Log(x Value) Value { return logOfParts(logParts(x)) }

// scaledLog is log(1+f) times a constant, plus a small addend.
func scaledLog(f, addend Value, factor, factorLow float64) Value {
	high, low := split(f, factor, factorLow, 0)
	return f.FMA(high, logTail(f, f.Const(0)).FMA(high, f.FMA(low, addend)))
}

// Log2 is exact for powers of two.
func Log2(x Value) Value {
	f, k := logParts(x)
	return k.Add(scaledLog(f, f.Const(0), math.Log2E, log2ELow))
}

// Log10 is exact for powers of ten.
func Log10(x Value) Value {
	f, k := logParts(x)
	high, low := split(f, math.Ln2*math.Log10E, log10Of2Low, exponentBits)
	return k.FMA(high, scaledLog(f, k.Mul(low), math.Log10E, log10ELow))
}

// log1pParts is logParts of 1 + x, without the rounding of that sum.
func log1pParts(x Value) (f, k Value) {
	f, k = logParts(x.Plus(1))
	down := powerOfTwo(k.From(rounder(x)))
	return k.Abs().AtMost(float64(fractionBits(x)+1)).Select(x.FMA(down, down.Plus(-1)), f), k
}

// Log1p is log(1 + x).
func Log1p(x Value) Value { return logOfParts(log1pParts(x)).Copysign(x) }

// logOfSum is log1p(sum), or log(2*a) where a is so large that the sum, which would be about that, may have overflowed.
func logOfSum(a, sum Value) Value {
	large := a.Above(huge(a))
	f, k := log1pParts(large.Select(a, sum))
	return logOfParts(f, k.Add(large.Count(a.Type())))
}

// Asinh is the inverse hyperbolic sine.
func Asinh(x Value) Value {
	a, square := x.Abs(), x.Mul(x)
	return logOfSum(a, a.Add(square.Div(a.FMA(a, a.Const(1)).Sqrt().Plus(1)))).Copysign(x)
}

// Acosh is the inverse hyperbolic cosine.
func Acosh(x Value) Value {
	t := x.Plus(-1)
	return x.Below(1).Select(nan(x), logOfSum(x, t.Add(t.FMA(t, t.Add(t)).Sqrt())))
}

// Atanh is the inverse hyperbolic tangent.
func Atanh(x Value) Value {
	a := x.Abs()
	return Log1p(a.Add(a).Div(a.From(1))).Times(0.5).TimesSignOf(x)
}

// The inverses below avoid 1/x where its rounding would be magnified or it would overflow.

// Acoth is atanh(1/x).
func Acoth(x Value) Value { return Log1p(x.Abs().Plus(-1).Into(2)).Times(0.5).TimesSignOf(x) }

// otherLeg is sqrt(1 - x*x).
func otherLeg(x Value) Value { return x.FMS(x, x.Const(1)).Sqrt() }

func logOfTwoOver(x Value) Value { return Log(x).From(math.Ln2) }

// Asech is acosh(1/x).
func Asech(x Value) Value {
	return Log1p(x.From(1).Add(otherLeg(x)).Div(x)).Except(x.Below(1/huge(x)), func() Value { return logOfTwoOver(x) })
}

// Acsch is asinh(1/x).
func Acsch(x Value) Value {
	return Asinh(x.Into(1)).Except(x.Abs().Below(1/huge(x)), func() Value { return logOfTwoOver(x.Abs()).TimesSignOf(x) })
}

// wideLog takes a positive, finite F64, and gives about 63 bits.
func wideLog(x Value) wide {
	f, k := logParts(x)
	// log(1+f) = 2*atanh(s) = 2s + 2s^3/3 + ..., where s = f/(2+f).
	inverse := f.Plus(2).Into(1)
	s := f.Mul(inverse)
	sLow := s.FMS(f, f.Sub(s.Add(s))).Mul(inverse)
	square := exactProduct(s, s)
	cube, q := square.times(s), square.high
	third := cube.times(x.Const(2.0 / 3))
	low := cube.high.FMA(polynomial(q, twoThirdsLow, 2.0/5, 2.0/7, 2.0/9, 2.0/11, 2.0/13, 2.0/15, 2.0/17, 2.0/19, 2.0/21, 2.0/23, 2.0/25), third.low)
	low = sLow.FMA(polynomial(q, 2, 2, 2), low)
	series := orderedSum(s.Add(s), third.high)
	ln2High, ln2Rest := split(x, math.Ln2, ln2Low, exponentBits)
	sum := orderedSum(k.Mul(ln2High), series.high)
	return orderedSum(sum.high, k.FMA(ln2Rest, low.Add(series.low).Add(sum.low)))
}
