package simd

import (
	"math"
	"math/bits"
)

// Go's Pow, Log2 and Log10 lose digits, so these functions work with sums of two floats. That also makes
// a result exact wherever a float64 can hold it, as for 10^15 and log10(1000).
// They match the assembly step for step; see exp.go.

// What rounding to float64 leaves out of each constant.
const (
	ln10Low      = math.Ln10 - 0x1.26bb1bbb55516p+1
	log2ELow     = math.Log2E - 0x1.71547652b82fep+0
	log10ELow    = math.Log10E - 0x1.bcb7b1526e50ep-2
	twoThirdsLow = 2.0/3 - 0x1.5555555555555p-1
	// ln2Short has so few bits that its product with an exponent is exact.
	ln2Short = 0x1.62e42fefa38p-1
)

const (
	// longestPower bounds the exponents that are done by multiplying.
	longestPower = 64
	// Between these, the low part of a product loses no digit.
	leastWide, mostWide = 0x1p-960, 0x1p960
	// Between these, a square neither overflows nor vanishes.
	leastSide, mostSide = 0x1p-400, 0x1p400
)

// orderedSum gives a + b and its rounding error, where a is the larger or 0.
func orderedSum(a, b float64) (sum, low float64) {
	sum = a + b
	return sum, b - (sum - a)
}

// wideTimes multiplies a sum by a float.
func wideTimes(x, xLow, y float64) (high, low float64) {
	high = float64(x * y)
	return high, math.FMA(xLow, y, math.FMA(x, y, -high))
}

func horner(x float64, terms ...float64) float64 {
	p := terms[len(terms)-1]
	for i := len(terms) - 2; i >= 0; i-- {
		p = math.FMA(p, x, terms[i])
	}
	return p
}

// WideLog is the logarithm of a positive, finite x, to about 63 bits.
func WideLog(x float64) (high, low float64) {
	f, k := logParts(x)
	if x < smallestNormal {
		f, k = logParts(x * (1 << fractionBits))
		k -= fractionBits
	}
	// log(1+f) = 2*atanh(s) = 2s + 2s^3/3 + ..., where s = f/(2+f).
	inverse := 1 / (f + 2)
	s := float64(f * inverse)
	sLow := float64(math.FMA(-s, f, f-(s+s)) * inverse)
	q := float64(s * s)
	cube, cubeLow := wideTimes(q, math.FMA(s, s, -q), s)
	third, low := wideTimes(cube, cubeLow, 2.0/3)
	low = math.FMA(cube, horner(q, twoThirdsLow, 2.0/5, 2.0/7, 2.0/9, 2.0/11, 2.0/13, 2.0/15, 2.0/17, 2.0/19, 2.0/21, 2.0/23, 2.0/25), low)
	low = math.FMA(sLow, horner(q, 2, 2, 2), low)
	series, seriesLow := orderedSum(s+s, third)
	high, highLow := orderedSum(float64(k*ln2Short), series)
	return orderedSum(high, math.FMA(k, math.Ln2-ln2Short, low+seriesLow+highLow))
}

// WideExp is exp(high + low), within 0.6 ULP.
func WideExp(high, low float64) float64 {
	if !(math.Abs(high) < -expLowest) {
		return ExpOf(high)
	}
	whole := math.FMA(high, math.Log2E, rounder) - rounder
	r, rLow := orderedSum(math.FMA(whole, -math.Ln2, high), math.FMA(whole, -ln2Low, low))
	sum, sumLow := orderedSum(1, r)
	tail := horner(r, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720, 1.0/5040, 1.0/40320, 1.0/362880, 1.0/3628800,
		1.0/39916800, 1.0/479001600, 1.0/6227020800, 1.0/87178291200)
	sum += math.FMA(float64(r*r), tail, math.FMA(rLow, sum, sumLow))
	n := int(whole)
	return float64(sum * powerOfTwo(n>>1) * powerOfTwo(n-n>>1))
}

// isShort reports whether an exponent is a small multiple of 1/2.
func isShort(y float64) bool { return math.Abs(y) <= longestPower && y+y == math.Trunc(y+y) }

// shortPower squares and multiplies. It reports false if the result is too near the ends of the range for that.
func shortPower(x, y float64) (power float64, ok bool) {
	halves := int(math.Abs(y + y))
	high, low := 1.0, 0.0
	for bit := 1 << bits.Len(uint(halves)) >> 1; bit > 1; bit >>= 1 {
		high, low = wideTimes(high, low+low, high)
		if halves&bit != 0 {
			high, low = wideTimes(high, low, x)
		}
	}
	if halves&1 != 0 {
		high, low = wideTimes(high, low, math.Sqrt(x))
	}
	if size := math.Abs(high); !(size >= leastWide && size <= mostWide) {
		return 0, false
	}
	if y >= 0 {
		return high + low, true
	}
	inverse := 1 / high
	return math.FMA(inverse, math.FMA(-inverse, low, math.FMA(-inverse, high, 1)), inverse), true
}

// PowOf is x to the power y, with C's special values.
func PowOf(x, y float64) float64 {
	if y == 2 {
		return x * x
	}
	if isShort(y) {
		if power, ok := shortPower(x, y); ok {
			return power
		}
	}
	switch {
	case x == 0 || !(math.Abs(x) <= math.MaxFloat64 && math.Abs(y) <= math.MaxFloat64):
		return math.Pow(x, y)
	case x < 0 && y != math.Trunc(y):
		return math.NaN()
	}
	high, low := WideLog(math.Abs(x))
	power := WideExp(wideTimes(high, low, y))
	if x < 0 && y/2 != math.Trunc(y/2) {
		return -power
	}
	return power
}

// Exp2Of is 2 to the power x.
func Exp2Of(x float64) float64 { return scaledExp(x, math.Ln2, ln2Low) }

// Exp10Of is 10 to the power x.
func Exp10Of(x float64) float64 { return scaledExp(x, math.Ln10, ln10Low) }

func scaledExp(x, factor, factorLow float64) float64 { return WideExp(wideTimes(factor, factorLow, x)) }

func scaledLog(x, factor, factorLow float64) float64 {
	if !(x > 0 && x <= math.MaxFloat64) {
		return LogOf(x)
	}
	log, logLow := WideLog(x)
	high, low := wideTimes(log, logLow, factor)
	return high + math.FMA(log, factorLow, low)
}

// HypotOf is sqrt(x*x + y*y) without overflow. Unlike Go's, it is exact for whole triples such as 5, 12, 13.
func HypotOf(x, y float64) float64 {
	large, small := math.Abs(x), math.Abs(y)
	if large < small {
		large, small = small, large
	}
	scale := 1.0
	switch {
	case large > math.MaxFloat64 || small > math.MaxFloat64:
		return math.Inf(1)
	case large > mostSide:
		large, small, scale = large*0x1p-600, small*0x1p-600, 0x1p600
	case large < leastSide:
		large, small, scale = large*0x1p600, small*0x1p600, 0x1p-600
	}
	return math.Sqrt(math.FMA(large, large, small*small)) * scale
}

// Log2Of is the logarithm to base 2.
func Log2Of(x float64) float64 { return scaledLog(x, math.Log2E, log2ELow) }

// Log10Of is the logarithm to base 10.
func Log10Of(x float64) float64 { return scaledLog(x, math.Log10E, log10ELow) }
