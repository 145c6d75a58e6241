package simd

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// pi/2 as a sum of three float64s.
const (
	halfPiHigh   = 0x1.921fb54442d18p0
	halfPiMiddle = 0x1.1a62633145c07p-54
	halfPiLow    = math.Pi/2 - halfPiHigh - halfPiMiddle
)

// hugeAngle is where three parts of pi/2 become too few.
const hugeAngle = 0x1p40

// Sin stores the sine of x.
func Sin[T Float](dst, x []T) { wave(dst, x, sinF32, sinF64, SinOf) }

// Cos stores the cosine of x.
func Cos[T Float](dst, x []T) { wave(dst, x, cosF32, cosF64, CosOf) }

// wave finishes the huge angles that a vector routine copies to dst unchanged. They are the only
// elements there beyond 1.
func wave[T Float](
	dst, x []T,
	single func(dst, x []float32) (int, bool), double func(dst, x []float64) (int, bool),
	scalar func(float64) float64,
) {
	x = x[:len(dst)]
	huge := false
	switch {
	case !hasVectors():
		mapLoop(dst, x, scalar)
	case isSingle[T]():
		_, huge = single(as[float32](dst), as[float32](x))
	default:
		_, huge = double(as[float64](dst), as[float64](x))
	}
	if !huge {
		return
	}
	for i, v := range dst {
		if angle := float64(v); math.Abs(angle) > 1 {
			dst[i] = T(scalar(angle))
		}
	}
}

// SinOf is the sine of x, within 2 ULP.
func SinOf(x float64) float64 { return withSignOf(shiftedSine(math.Abs(x), 0), x) }

// CosOf is the cosine of x, within 2 ULP.
func CosOf(x float64) float64 { return shiftedSine(math.Abs(x), 1) }

// withSignOf negates y if x has its sign bit set.
func withSignOf(y, x float64) float64 {
	return math.Float64frombits(math.Float64bits(y) ^ math.Float64bits(x)&(1<<63))
}

// shiftedSine is sin(a + quarters*pi/2), for an a that is not negative.
func shiftedSine(a, quarters float64) float64 {
	var r, low float64
	var quadrant uint64
	switch {
	case a < hugeAngle:
		rounded := math.FMA(a, 2/math.Pi, rounder+quarters)
		n := rounded - (rounder + quarters)
		r = math.FMA(n, -halfPiMiddle, math.FMA(n, -halfPiHigh, a))
		low, quadrant = n*-halfPiLow, math.Float64bits(rounded)
	case a <= math.MaxFloat64:
		r, low, quadrant = reduceExactly(a)
		quadrant += uint64(quarters)
	default:
		return math.NaN()
	}
	square := r * r
	var y float64
	if quadrant&1 == 0 {
		y = r + math.FMA(sinPolynomial(square)*square, r, low)
	} else {
		y = math.FMA(math.FMA(cosPolynomial(square), square, -0.5), square, 1)
	}
	return withSignOf(y, math.Float64frombits(quadrant<<62))
}

// TanOf is the tangent of x, within 2 ULP.
func TanOf(x float64) float64 {
	a := math.Abs(x)
	if math.IsNaN(a) || math.IsInf(a, 0) {
		return math.NaN()
	}
	r, low, quadrant := a, 0.0, uint64(0)
	if a > math.Pi/4 {
		r, low, quadrant = reduceExactly(a)
	}
	// The sine and cosine keep their rounding errors, or those would add up past the bound.
	square := float64(r * r)
	sine := exactSum(r, math.FMA(sinPolynomial(square)*square, r, low))
	cosine := exactSum(1, float64(-0.5*square))
	small := math.FMA(cosPolynomial(square)*square, square, math.FMA(-r, low, cosine.low))
	cosine = exactSum(cosine.high, math.FMA(-0.5, math.FMA(r, r, -square), small))
	if quadrant&1 == 0 {
		return withSignOf(sine.over(cosine), x)
	}
	return withSignOf(-cosine.over(sine), x)
}

// An extended is a number held as the sum of a float64 and a much smaller one.
type extended struct{ high, low float64 }

func exactSum(larger, smaller float64) extended {
	sum := larger + smaller
	return extended{sum, smaller - (sum - larger)}
}

func (a extended) over(b extended) float64 {
	quotient := a.high / b.high
	residue := math.FMA(-quotient, b.high, a.high) + math.FMA(-quotient, b.low, a.low)
	return quotient + residue/b.high
}

// reduceExactly gives a finite a above pi/4 as r + low + quadrant*pi/2 plus whole turns. This is
// Payne and Hanek's method: only a window of the bits of 2/pi matters, as those before it add
// whole turns and those after it next to nothing.
func reduceExactly(a float64) (r, low float64, quadrant uint64) {
	mantissa, exponent := wholeParts(a)
	window := exponent + 62 // makes the product's top two bits the quadrant
	carry2, bottom := bits.Mul64(mantissa, twoOverPiWord(window+128))
	carry1, middle := bits.Mul64(mantissa, twoOverPiWord(window+64))
	middle, carry := bits.Add64(middle, carry2, 0)
	top := mantissa*twoOverPiWord(window) + carry1 + carry

	// Read as signed, the bits below the quadrant are the distance to the nearest one.
	quadrant = (top + 1<<61) >> 62
	top, middle = top<<2|middle>>62, middle<<2|bottom>>62
	sign := 1.0
	if int64(top) < 0 {
		top, middle, sign = ^top, ^middle, -1
	}

	// No float64 is within 2^-62 of a quadrant, so top is never zero.
	shift := bits.LeadingZeros64(top)
	top, middle = top<<shift|middle>>(64-shift), middle<<shift
	scale := sign * powerOfTwo(-53-shift)
	head := float64(top>>11) * scale
	tail := float64(top<<53|middle>>11) * scale * 0x1p-64

	product := float64(head * halfPiHigh)
	lost := math.FMA(head, halfPiHigh, -product)
	angle := exactSum(product, math.FMA(tail, halfPiHigh, math.FMA(head, halfPiMiddle, lost)))
	return angle.high, angle.low, quadrant
}

// twoOverPiWord is the 64 bits of twoOverPiBits from the given one on.
func twoOverPiWord(start int) uint64 {
	digits, shift := twoOverPiBits[start/8:], start%8
	return binary.BigEndian.Uint64([]byte(digits[:8]))<<shift | uint64(digits[8])>>(8-shift)
}
