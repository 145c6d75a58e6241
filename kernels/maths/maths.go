// Package maths is the processor's functions of real, complex and whole numbers, in the form of package vector. Each is
// written once, for any number of lanes and for every instruction set, and gives the same bits on all of them. A lane's
// result never depends on its neighbours.
//
// Real functions take F32 or F64 and complex ones F64, unless they say otherwise. The complex ones follow C99 Annex G,
// as their OpenCL forms in kernels/clgen/math do. docs/accuracy.md has the bounds.
package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/vector"
)

// Value is lanes of real or whole numbers, and Complex a pair of them.
type (
	Value   = vector.Value
	Complex = vector.Element
)

// What rounding to float64 leaves out of each constant.
const (
	ln2Low       = math.Ln2 - 0x1.62e42fefa39efp-1
	ln10Low      = math.Ln10 - 0x1.26bb1bbb55516p+1
	log2ELow     = math.Log2E - 0x1.71547652b82fep+0
	log10ELow    = math.Log10E - 0x1.bcb7b1526e50ep-2
	log10Of2Low  = math.Ln2*math.Log10E - 0x1.34413509f79ffp-2
	halfPiLow    = math.Pi/2 - 0x1.921fb54442d18p0
	twoThirdsLow = 2.0/3 - 0x1.5555555555555p-1
)

// pick chooses by the precision of x.
func pick[T int | float64](x Value, single, double T) T {
	if x.Type() == vector.F32 {
		return single
	}
	return double
}

func fractionBits(x Value) int { return pick(x, 23, 52) }

func exponentBias(x Value) int { return pick(x, 127, 1023) }

func smallestNormal(x Value) float64 { return pick(x, 0x1p-126, 0x1p-1022) }

// rounder is so large that adding it rounds a number to a whole one, which the sum's low bits then hold.
func rounder(x Value) float64 { return pick(x, 0x1.8p23, 0x1.8p52) }

// Beside a number above huge, 1 is lost; beside 1, so is a number below its inverse.
func huge(x Value) float64 { return pick(x, 0x1p25, 0x1p54) }

func inf(like Value) Value { return like.Const(math.Inf(1)) }

func nan(like Value) Value { return like.Const(math.NaN()) }

// powerOfTwo takes a whole number plus the rounder. The result must be a normal number.
func powerOfTwo(rounded Value) Value {
	return rounded.Bits().Shl(fractionBits(rounded)).Add(rounded.Const(1).Bits()).As(rounded.Type())
}

// split gives a constant, which is high + low, as two numbers in the precision of x. The first has so many of its last bits cleared.
func split(x Value, high, low float64, cleared int) (first, second Value) {
	t := x.Type()
	kept := t.Lane(high) >> cleared << cleared
	return x.Pattern(kept), x.Const(high - t.Float(kept) + low)
}

// polynomial takes the lowest power first. A long one is done as its even and its odd powers, which need not wait for each other.
func polynomial(x Value, terms ...float64) Value {
	const longestChain = 8
	if len(terms) > longestChain {
		even, odd := alternate(terms[2:])
		square := x.Mul(x)
		return polynomial(square, odd...).FMA(x, polynomial(square, even...)).FMA(x, x.Const(terms[1])).FMA(x, x.Const(terms[0]))
	}
	sum := x.Const(terms[len(terms)-1])
	for i := len(terms) - 2; i >= 0; i-- {
		sum = sum.FMA(x, x.Const(terms[i]))
	}
	return sum
}

func alternate(terms []float64) (even, odd []float64) {
	for i, term := range terms {
		if i%2 == 0 {
			even = append(even, term)
		} else {
			odd = append(odd, term)
		}
	}
	return even, odd
}

// oddSeries is r + r*x*P(x), for x = r*r.
func oddSeries(r, x Value, terms []float64) Value { return polynomial(x, terms...).Mul(x).FMA(r, r) }

// wide is a number held as the sum of a float and a much smaller one.
type wide struct{ high, low Value }

// orderedSum needs a to be the larger, or 0.
func orderedSum(a, b Value) wide {
	sum := a.Add(b)
	return wide{sum, b.Sub(sum.Sub(a))}
}

func exactSum(a, b Value) wide {
	sum := a.Add(b)
	fromB := sum.Sub(a)
	return wide{sum, a.Sub(sum.Sub(fromB)).Add(b.Sub(fromB))}
}

func exactProduct(a, b Value) wide {
	product := a.Mul(b)
	return wide{product, a.FMA(b, product.Neg())}
}

func (w wide) times(y Value) wide {
	product := exactProduct(w.high, y)
	return wide{product.high, w.low.FMA(y, product.low)}
}

// sumOfProducts is a*b + c*d, accurate even where they cancel.
func sumOfProducts(a, b, c, d Value) Value {
	product := c.Mul(d)
	return a.FMA(b, product).Sub(c.FMS(d, product).Plus(0)) // taking away +0 keeps the sign of a zero
}

// squaresPlus is x*x + y*y + c, accurate even where they cancel.
func squaresPlus(x, y, c Value) Value {
	xx, yy := exactProduct(x, x), exactProduct(y, y)
	first := exactSum(xx.high, c)
	second := exactSum(first.high, yy.high)
	third := exactSum(xx.low, yy.low)
	fourth := exactSum(third.high, first.low)
	return second.high.Add(fourth.high).Add(second.low.Add(third.low).Add(fourth.low))
}
