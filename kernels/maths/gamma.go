package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/simd"
)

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
	high, low := simd.WideLog(a)
	high, low = wideTimes(high, low, a-0.5, 0)
	high, differenceLow := twoSum(high, -a)
	w := 1 / (a * a)
	series := (1.0/12 - w*(1.0/360-w*(1.0/1260-w*(1.0/1680-w/1188)))) / a
	high, low = twoSum(high, low+differenceLow+series)
	const sqrtTwoPi = math.Sqrt2 * math.SqrtPi
	if x > 0 {
		return sqrtTwoPi * simd.WideExp(high, low)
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
	root := simd.WideExp(-high/2, -low/2)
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
		derivative := simd.LogOf(next) - 0.5/next
		return Lgamma(next) - simd.LogOf(x) + low*derivative
	}
	logarithm, _ := math.Lgamma(x)
	return logarithm
}
