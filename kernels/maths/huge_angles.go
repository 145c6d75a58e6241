package maths

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// reduceExactly is reduceAngle for huge angles, which fill the first third of the lanes.
func reduceExactly(lanes []float64) {
	n := len(lanes) / 3
	for i, a := range lanes[:n] {
		r, low, quadrant := math.NaN(), 0.0, uint64(0)
		if a > 1 && a <= math.MaxFloat64 {
			r, low, quadrant = payneHanek(a)
		}
		lanes[i], lanes[n+i], lanes[2*n+i] = r, low, math.Float64frombits(quadrant)
	}
}

// payneHanek gives a finite a above pi/4 as r + low + quadrant*pi/2 plus whole turns. In Payne
// and Hanek's method only a window of the bits of 2/pi matters, as those before it add
// whole turns and those after it next to nothing.
func payneHanek(a float64) (r, low float64, quadrant uint64) {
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
	scale := math.Ldexp(sign, -53-shift)
	head := float64(top>>11) * scale
	tail := float64(top<<53|middle>>11) * scale * 0x1p-64

	product := float64(head * (math.Pi / 2))
	lost := math.FMA(head, math.Pi/2, -product)
	rest := math.FMA(tail, math.Pi/2, math.FMA(head, halfPiLow, lost))
	r = product + rest
	return r, rest - (r - product), quadrant
}

// twoOverPiWord is the 64 bits of twoOverPiBits from the given one on.
func twoOverPiWord(start int) uint64 {
	digits, shift := twoOverPiBits[start/8:], start%8
	return binary.BigEndian.Uint64([]byte(digits[:8]))<<shift | uint64(digits[8])>>(8-shift)
}
