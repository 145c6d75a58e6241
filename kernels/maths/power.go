package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	// longestPower bounds the exponents that are done by multiplying.
	longestPower = 64
	// Between these, the low part of a product loses no digit.
	leastWide, mostWide = 0x1p-960, 0x1p960
)

func isWhole(x Value) Value { return x.Equal(x.Round(lir.TowardZero)) }

func isOdd(x Value) Value { return isWhole(x).And(isWhole(x.Times(0.5)).Not()) }

// IsShortPower reports whether an exponent is a small multiple of 1/2. Pow is several times faster if such a one is a constant.
func IsShortPower(y float64) bool { return math.Abs(y) <= longestPower && y+y == math.Trunc(y+y) }

// Pow is x to the power y, with C's special values. It is exact wherever a float can hold the result.
func Pow(x, y Value) Value {
	square, isSquare := x.Mul(x), y.Is(2)
	if bits, known := isSquare.Known(); known && bits != 0 {
		return square
	}
	isShort := y.Abs().AtMost(longestPower).And(isWhole(y.Add(y)))
	short := nan(x).Splat(y.Lanes()).Unless(isShort, func() Value { return shortPower(x, y) })
	bits, known := isShort.Known()
	power := vector.Patch([]Value{short}, short.IsNaN(), known && bits != 0, func() []Value { return []Value{anyPower(x, y)} })[0]
	return isSquare.Select(square, power)
}

// shortPower squares and multiplies. It gives NaN where the power is too near the ends of the range.
func shortPower(x, y Value) Value {
	precision := x.Type()
	x, y = x.To(vector.F64), y.To(vector.F64) // for F32, that has digits and range to spare
	b, zero := x.Builder(), x.Const(0)
	times := func(high, low, factor Value) []Value {
		if precision == vector.F32 {
			return []Value{high.Mul(factor), zero}
		}
		product := wide{high, low}.times(factor)
		return []Value{product.high, product.low}
	}
	x = isWhole(y).Select(x, x.Plus(0)) // a root of -0 is +0
	multiply := func(power []Value, bit Value, factor func() Value) []Value {
		return vector.Patch(power, isOdd(y.Abs().Div(bit).Round(lir.Down)), false, func() []Value {
			product := times(power[0], power[1], factor())
			return []Value{product[0], y.Abs().Less(bit.Add(bit)).Select(zero, product[1])}
		})
	}
	step := func(power []Value, bit Value) []Value {
		power = vector.Patch(power, bit.Add(bit).LessEqual(y.Abs()), false, func() []Value { return times(power[0], power[1].Add(power[1]), power[0]) })
		return multiply(power, bit, func() Value { return x })
	}
	power := []Value{x.Const(1).Splat(y.Lanes()), zero}
	if _, known := y.Known(); known {
		for bit := float64(longestPower); bit >= 1; bit /= 2 {
			power = step(power, y.Const(bit))
		}
	} else {
		both, bit := b.ElementVar(vector.ElementOf(power)), b.Var(b.Number(vector.F64, longestPower))
		b.Repeat(func() Value {
			both.Set(vector.ElementOf(step(both.Get().Parts(), bit.Get())))
			bit.Set(bit.Get().Times(0.5))
			return bit.Get().AtLeast(1)
		})
		power = both.Get().Parts()
	}
	power = multiply(power, y.Const(0.5), x.Sqrt)
	high, low := power[0], power[1]
	size := high.Abs()
	safe := size.AtLeast(leastWide).Or(x.Is(0).And(y.Above(0))).And(size.AtMost(mostWide))
	result := high.Add(low).Or(high.Sign()).Unless(y.Below(0), func() Value {
		inverse := high.Into(1)
		return inverse.FMA(inverse.FMS(low, inverse.FMS(high, x.Const(1))), inverse)
	})
	return safe.Select(result, nan(x)).To(precision)
}

// singlePower is a finite power of a positive F32. It works in F64, where no such power overflows before it is rounded.
func singlePower(x, y Value) Value {
	f, k := logParts(x)
	f, k = f.To(vector.F64), k.To(vector.F64)
	s := f.Div(f.Plus(2))
	exponent := polynomial(s.Mul(s), roughLogTerms(vector.F64)...).FMA(s, k.Times(math.Ln2)).Mul(y.To(vector.F64))
	lowest, highest := expRange(x)
	r, rounded := reduceByLn2(clamp(exponent, lowest-1, highest))
	return expNearZero(r, expTerms(vector.F32)).Mul(powerOfTwo(rounded)).To(vector.F32)
}

func anyPower(x, y Value) Value {
	a := x.Abs()
	var power Value
	if x.Type() == vector.F32 {
		power = singlePower(a, y)
	} else {
		power = wideExp(wideLog(a).times(y))
	}
	return power.Except(x.Above(0).And(x.Below(math.Inf(1))).And(y.IsFinite()).Not(), func() Value {
		atLimit := a.Is(0).Or(a.IsInf()).Or(y.IsInf())
		size := atLimit.Select(a.Above(1).Xor(y.Below(0)).Keep(inf(x)), power)
		size = x.IsNaN().Or(y.IsNaN()).Or(x.Below(0).And(atLimit.Not()).And(isWhole(y).Not())).Select(nan(x), size)
		size = x.Is(1).Or(y.Is(0)).Or(a.Is(1).And(y.IsInf())).Select(x.Const(1), size)
		return size.Xor(isOdd(y).Keep(x.Sign()))
	})
}

// Cbrt is the cube root, and exact for a cube.
func Cbrt(x Value) Value {
	f, k := logParts(x.Abs())
	rounded := k.FMA(x.Const(1.0/3), x.Const(rounder(x)))
	rest := rounded.Plus(-rounder(x)).FMS(x.Const(3), k) // -1, 0 or 1
	m := f.Plus(1).Mul(powerOfTwo(rest.Plus(rounder(x))))
	// Newton's method needs no division for the inverse of the root.
	up, down := math.Cbrt(2), 1/math.Cbrt(2)
	inverse := polynomial(f, inverseCbrtTerms(x.Type())...).Mul(polynomial(rest, 1, (down-up)/2, (down+up)/2-1))
	if x.Type() == vector.F64 {
		lack := inverse.Mul(inverse).FMS(inverse.Mul(m), x.Const(1))
		inverse = inverse.Mul(lack).FMA(polynomial(lack, 1.0/3, 2.0/9), inverse)
	}
	slope := inverse.Mul(inverse)
	root := m.Mul(slope)
	square := exactProduct(root, root)
	lack := square.low.FMS(root, square.high.FMS(root, m))
	root = lack.FMA(slope.Times(1.0/3), root).Mul(powerOfTwo(rounded))
	return k.IsFinite().Select(root.TimesSignOf(x), x)
}

// Hypot is sqrt(x*x + y*y) without overflow. It is exact for whole triples such as 5, 12, 13.
func Hypot(x, y Value) Value {
	// Up to this and down to its inverse, a square neither overflows nor vanishes. The scale brings any other number there.
	most, scale := pick(x, 0x1p56, 0x1p400), pick(x, 0x1p84, 0x1p600)
	a, b := x.Abs(), y.Abs()
	large, small := a.Less(b).Select(b, a), a.Less(b).Select(a, b)
	root := func(large, small Value) Value { return large.FMA(large, small.Mul(small)).Sqrt() }
	return root(large, small).Except(large.AtMost(most).Not().Or(small.Above(most)).Or(large.Below(1/most).And(large.Above(0))), func() Value {
		down, up := large.Above(1).Select(x.Const(1/scale), x.Const(scale)), large.Above(1).Select(x.Const(scale), x.Const(1/scale))
		return a.IsInf().Or(b.IsInf()).Select(inf(x), root(large.Mul(down), small.Mul(down)).Mul(up))
	})
}

// Sign is -1, 0 or 1, and passes NaN on.
func Sign(x Value) Value { return x.Abs().Above(0).Select(x.Const(1).TimesSignOf(x), x.Abs()) }
