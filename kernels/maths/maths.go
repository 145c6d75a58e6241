// Package maths is the Go side of the operation table, where package simd has no routine: scalar
// functions on float64 and complex128 that stay accurate over their whole range, and loops over slices.
//
// A loop fills dst from sources at least as long, and dst may be the very memory of a source of
// its type. Loops named for Pairs see a complex slice as its interleaved parts. Complex functions
// follow C99 Annex G, as their OpenCL forms in kernels/clgen/math do. Nothing here allocates.
//
// Go may fuse a product into a sum; where that would change a promised result, a conversion stops it.
package maths

import "math"

// Float is a real element type.
type Float interface{ float32 | float64 }

const (
	smallestNormal = 0x1p-1022
	// expLimit is a little short of where exp overflows.
	expLimit = 709
	// ln2Low is what rounding leaves out of ln 2.
	ln2Low  = math.Ln2 - 0x1.62e42fefa39efp-1
	ln10Low = math.Ln10 - 0x1.26bb1bbb55516p+1
)

func bit(holds bool) uint8 {
	if holds {
		return 1
	}
	return 0
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func isInf(x float64) bool { return math.Abs(x) > math.MaxFloat64 }

// twoSum gives a + b and its rounding error.
func twoSum(a, b float64) (sum, low float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

// twoProduct gives a * b and its rounding error.
func twoProduct(a, b float64) (product, low float64) {
	product = float64(a * b)
	return product, math.FMA(a, b, -product)
}

// sumOfProducts is a*b + c*d, accurate even where they cancel.
func sumOfProducts(a, b, c, d float64) float64 {
	product, low := twoProduct(c, d)
	sum := math.FMA(a, b, product)
	if low == 0 {
		return sum // with the sign of a zero
	}
	return sum + low
}

// squaresPlus is x*x + y*y + c, accurate even where they cancel.
func squaresPlus(x, y, c float64) float64 {
	xx, xxLow := twoProduct(x, x)
	yy, yyLow := twoProduct(y, y)
	sum, firstLow := twoSum(xx, c)
	sum, secondLow := twoSum(sum, yy)
	lows, thirdLow := twoSum(xxLow, yyLow)
	lows, fourthLow := twoSum(lows, firstLow)
	return (sum + lows) + (secondLow + thirdLow + fourthLow)
}

// wideTimes multiplies two sums.
func wideTimes(x, xLow, y, yLow float64) (high, low float64) {
	high, low = twoProduct(x, y)
	return high, low + (x*yLow + xLow*y)
}
