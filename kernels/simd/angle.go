package simd

import (
	"encoding/binary"
	"math"
	"math/bits"
)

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
