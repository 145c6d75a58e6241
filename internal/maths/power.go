package maths

import (
	"math"

	"github.com/clrepl/clrepl/internal/simd"
)

// Go's Pow, Log2 and Log10 lose digits, so these work with sums of two floats. That also makes
// a result exact wherever a float64 can hold it, as for 10^15 and log10(1000).

// What rounding to float64 leaves out of each constant.
const (
	ln10Low      = math.Ln10 - 0x1.26bb1bbb55516p+1
	log2ELow     = math.Log2E - 0x1.71547652b82fep+0
	log10ELow    = math.Log10E - 0x1.bcb7b1526e50ep-2
	twoThirdsLow = 2.0/3 - 0x1.5555555555555p-1
)

// beyondExp is past where exp gives 0 or infinity.
const beyondExp = 750

// wideLog is the logarithm of a positive, finite x, to about 63 bits.
func wideLog(x float64) (high, low float64) {
	exponent := 0.0
	if x < smallestNormal {
		x, exponent = x*0x1p52, -52
	}
	shift := int64(math.Float64bits(x)-math.Float64bits(math.Sqrt2/2)) >> 52
	m := math.Float64frombits(math.Float64bits(x) - uint64(shift<<52))
	exponent += float64(shift)

	// log(m) = 2*atanh(s) = 2s + 2s^3/3 + ..., where s = (m-1)/(m+1).
	divisor, divisorLow := twoSum(m, 1)
	inverse := 1 / divisor
	s := float64((m - 1) * inverse)
	sLow := (math.FMA(-s, divisor, m-1) - s*divisorLow) * inverse
	q, qLow := twoProduct(s, s)
	cube, cubeLow := twoProduct(q, s)
	third, thirdLow := twoProduct(cube, 2.0/3)
	thirdLow += (cubeLow+qLow*s)*(2.0/3) + cube*twoThirdsLow
	q2 := q * q
	q4 := q2 * q2
	tail := (2.0/5 + q*(2.0/7)) + q2*(2.0/9+q*(2.0/11)) +
		q4*((2.0/13+q*(2.0/15))+q2*(2.0/17+q*(2.0/19))+q4*(2.0/21+q*(2.0/23)+q2*(2.0/25)))

	series, seriesLow := twoSum(2*s, third)
	whole, wholeLow := twoProduct(exponent, math.Ln2)
	high, low = twoSum(whole, series)
	low += wholeLow + exponent*ln2Low + seriesLow + thirdLow + 2*sLow*(1+q+q2) + cube*q*tail
	return twoSum(high, low)
}

// wideTimes multiplies two sums.
func wideTimes(x, xLow, y, yLow float64) (high, low float64) {
	high, low = twoProduct(x, y)
	return high, low + (x*yLow + xLow*y)
}

// wideExp is exp(high + low), within 0.6 ULP.
func wideExp(high, low float64) float64 {
	if !(math.Abs(high) < beyondExp) {
		return simd.ExpOf(high)
	}
	n := math.RoundToEven(high * math.Log2E)
	r, rLow := twoSum(math.FMA(n, -math.Ln2, high), low-n*ln2Low)
	r2 := r * r
	r4 := r2 * r2
	tail := (1.0/6 + r*(1.0/24)) + r2*(1.0/120+r*(1.0/720)) +
		r4*((1.0/5040+r*(1.0/40320))+r2*(1.0/362880+r*(1.0/3628800))+
			r4*((1.0/39916800+r*(1.0/479001600))+r2*(1.0/6227020800+r*(1.0/87178291200))))
	sum, sumLow := twoSum(1, r)
	sum += sumLow + rLow*sum + r2*(0.5+r*tail)
	// 2^n may be out of range where the result is not.
	half := int(n) / 2
	return sum * powerOfTwo(half) * powerOfTwo(int(n)-half)
}

func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(n+1023) << 52) }

func isPositiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// Pow is x to the power y, with C's special values.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case y == 0.5 && x > 0:
		return math.Sqrt(x)
	case x == 0 || !isFinite(x) || !isFinite(y):
		return math.Pow(x, y)
	case x < 0 && y != math.Trunc(y):
		return math.NaN()
	}
	high, low := wideLog(math.Abs(x))
	power := wideExp(wideTimes(high, low, y, 0))
	if x < 0 && y/2 != math.Trunc(y/2) {
		return -power
	}
	return power
}

// Exp2 is 2 to the power x.
func Exp2(x float64) float64 { return wideExp(wideTimes(x, 0, math.Ln2, ln2Low)) }

// Exp10 is 10 to the power x.
func Exp10(x float64) float64 { return wideExp(wideTimes(x, 0, math.Ln10, ln10Low)) }

// Log2 is the logarithm to base 2.
func Log2(x float64) float64 { return scaledLog(x, math.Log2E, log2ELow) }

// Log10 is the logarithm to base 10.
func Log10(x float64) float64 { return scaledLog(x, math.Log10E, log10ELow) }

func scaledLog(x, factor, factorLow float64) float64 {
	if !isPositiveFinite(x) {
		return simd.LogOf(x)
	}
	high, low := wideLog(x)
	high, low = wideTimes(high, low, factor, factorLow)
	return high + low
}

// Hypot is sqrt(x*x + y*y) without overflow. Unlike Go's, it is exact for whole triples such as 5, 12, 13.
func Hypot(x, y float64) float64 {
	large, small := math.Abs(x), math.Abs(y)
	if large < small {
		large, small = small, large
	}
	scale := 1.0
	switch {
	case isInf(large) || isInf(small):
		return math.Inf(1)
	case large > 0x1p400:
		large, small, scale = large*0x1p-600, small*0x1p-600, 0x1p600
	case large < 0x1p-400:
		large, small, scale = large*0x1p600, small*0x1p600, 0x1p-600
	}
	return math.Sqrt(math.FMA(large, large, small*small)) * scale
}

// stirlingStart is where Go's Gamma leaves its recurrence for a formula that loses digits.
const stirlingStart = 33

// beyondGamma is past where the gamma function is infinite, or 0 for a negative argument.
const beyondGamma = 200

// Gamma is the gamma function.
func Gamma(x float64) float64 {
	a := math.Abs(x)
	if !(a > stirlingStart && a < beyondGamma) {
		return math.Gamma(x)
	}
	// Stirling's series gives the logarithm of gamma(a) / sqrt(2*pi).
	high, low := wideLog(a)
	high, low = wideTimes(high, low, a-0.5, 0)
	high, differenceLow := twoSum(high, -a)
	w := 1 / (a * a)
	series := (1.0/12 - w*(1.0/360-w*(1.0/1260-w*(1.0/1680-w/1188)))) / a
	high, low = twoSum(high, low+differenceLow+series)
	const sqrtTwoPi = math.Sqrt2 * math.SqrtPi
	if x > 0 {
		return sqrtTwoPi * wideExp(high, low)
	}
	// The reflection formula, with the exponential in two halves so that it underflows last.
	nearest := math.Round(a)
	if a == nearest {
		return math.NaN()
	}
	sine := simd.SinOf(math.Pi * (a - nearest))
	if int(nearest)%2 == 0 {
		sine = -sine
	}
	root := wideExp(-high/2, -low/2)
	return math.Pi / sqrtTwoPi / (a * sine) * root * root
}

// Lgamma is the logarithm of the gamma function's magnitude.
func Lgamma(x float64) float64 {
	switch a := math.Abs(x); {
	case isInf(x):
		return a
	case a < smallestNormal: // Go's Log is wrong here
		return -simd.LogOf(a)
	case x > 0.19 && x < 0.24, x > 1.19 && x < 1.24: // Go stretches a polynomial too far here
		next, low := twoSum(x, 1)
		slope := simd.LogOf(next) - 0.5/next
		return Lgamma(next) - simd.LogOf(x) + low*slope
	}
	logarithm, _ := math.Lgamma(x)
	return logarithm
}
