package maths

import (
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// Rem is x - y*trunc(x/y) without rounding error. It differs from C's fmod in that a zero result is +0, and Rem(0, 0) is 0.
func Rem(x, y Value) Value {
	dividend, divisor := x.Abs(), y.Abs()
	r := shortRemainder(dividend, divisor, func() Value {
		dividend, divisor := dividend.To(vector.F64), divisor.To(vector.F64)
		long := func() Value { return vector.InGo(longRemainders, dividend, divisor)[0] }
		if x.Type() == vector.F32 {
			return shortRemainder(dividend, divisor, long).To(vector.F32)
		}
		return long()
	})
	return x.Is(0).And(y.Is(0)).Not().Keep(r.TimesSignOf(x).Plus(0))
}

// shortRemainder leaves the quotients with more digits than a float has to long.
func shortRemainder(dividend, divisor Value, long func() Value) Value {
	// The rounded quotient is right or one too large, and either remainder is exact.
	quotient := dividend.Div(divisor)
	r := quotient.Round(lir.TowardZero).FMS(divisor, dividend)
	r = dividend.Less(divisor).Select(dividend, r.Add(r.Below(0).Keep(divisor)))
	return r.Except(quotient.AtLeast(math.Ldexp(1, fractionBits(r)+1)), long)
}

// Mod is the remainder that has the sign of y.
func Mod(x, y Value) Value {
	r := Rem(x, y)
	return r.TimesSignOf(y).Below(0).Select(r.Add(y), r)
}

// longRemainders takes the dividends and then the divisors.
func longRemainders(lanes []float64) {
	for i, divisor := range lanes[len(lanes)/2:] {
		lanes[i] = longRemainder(lanes[i], divisor)
	}
}

// longRemainder divides the mantissas as integers, bringing down a word of zeros at a time.
func longRemainder(dividend, divisor float64) float64 {
	switch {
	case dividend < divisor:
		return dividend
	case !(divisor > 0 && dividend <= math.MaxFloat64):
		return math.NaN()
	}
	r, high := wholeParts(dividend)
	modulus, low := wholeParts(divisor)
	r %= modulus
	for gap := high - low; gap > 0; gap -= 64 {
		shift := min(gap, 64)
		r = bits.Rem64(r>>(64-shift), r<<shift, modulus)
	}
	return math.Ldexp(float64(r), low)
}

// wholeParts gives a positive x as mantissa * 2^exponent, with a mantissa of 53 bits.
func wholeParts(x float64) (mantissa uint64, exponent int) {
	fraction, exponent := math.Frexp(x)
	return uint64(fraction * 0x1p53), exponent - 53
}
