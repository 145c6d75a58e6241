package scan

import (
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	// A product between these sizes has lost nothing to overflow or underflow, and needs no scaling.
	smallestPlain, largestPlain = 0x1p-500, 0x1p500
	// These describe an F64. The powers of two up to largestScale and their reciprocals are normal.
	fractionBits, exponentBias, largestScale = 52, 1023, 1022
	// outOfRange is an exponent at which any plain value overflows, and at whose negative it vanishes.
	outOfRange = 1600
)

// scaled stands for value * 2^exponent. The exponent is a whole F64.
type scaled struct {
	value    vector.Element
	exponent vector.Value
}

func scaledOf(t total) scaled { return scaled{vector.ElementOf(t[:len(t)-1]), t[len(t)-1]} }

func (s scaled) total() total { return append(s.value.Parts(), s.exponent) }

func isComplex(x vector.Element) bool { return len(x.Parts()) == 2 }

func largerPart(x vector.Element) vector.Value {
	if isComplex(x) {
		return x.Re.Abs().Maximum(x.Im.Abs())
	}
	return x.Re.Abs()
}

// powerOfTwo takes an exponent within largestScale.
func powerOfTwo(exponent vector.Value) vector.Value {
	return exponent.Plus(vector.Rounder + exponentBias).Bits().Shl(fractionBits).As(vector.F64)
}

func within(x vector.Value, limit float64) vector.Value {
	return x.Min(x.Const(limit)).Max(x.Const(-limit))
}

// normalised has a value near 1, or at least 2^-52, unless that is 0 or not finite.
func (s scaled) normalised() scaled {
	size := largerPart(s.value)
	exponent := within(size.Bits().Shr(fractionBits).SmallToFloat().Plus(-exponentBias), largestScale)
	exponent = size.IsFinite().And(size.Above(0)).Keep(exponent)
	return scaled{s.value.Scale(powerOfTwo(exponent.Neg())), s.exponent.Add(exponent)}
}

func (s scaled) unguardedTimes(other scaled) scaled {
	if bits, is := other.exponent.Known(); is && bits == 0 {
		return scaled{s.value.Mul(other.value), s.exponent}
	}
	return scaled{s.value.Mul(other.value), s.exponent.Add(other.exponent)}
}

// times leaves a value of a plain size, unless that is 0 or not finite.
func (s scaled) times(other scaled) scaled {
	product := s.unguardedTimes(other)
	size := largerPart(product.value)
	return scaledOf(vector.Patch(product.total(), size.Above(smallestPlain).And(size.Below(largestPlain)).Not(), true, func() []vector.Value {
		// A product that has reached 0 comes here for the rest of its line, and needs nothing.
		neitherIsZero := largerPart(s.value).Is(0).Or(largerPart(other.value).Is(0)).Not()
		return vector.Patch(product.total(), neitherIsZero, false, func() []vector.Value { return s.guardedTimes(other).total() })
	}))
}

func (s scaled) guardedTimes(other scaled) scaled {
	s, other = s.normalised(), other.normalised()
	product := s.unguardedTimes(other)
	if isComplex(s.value) { // as a complex product, 1 * inf would have a NaN part
		isOne := func(x vector.Element) vector.Value { return x.Re.Is(1).And(x.Im.Is(0)) }
		product.value = product.value.Where(isOne(other.value), s.value).Where(isOne(s.value), other.value)
	}
	return product
}

// plain is the number itself. It scales in two steps, of which the first is exact unless the result is out of range anyway.
func (s scaled) plain() vector.Element {
	return s.value.Except(s.exponent.Is(0).Not(), func() vector.Element {
		exponent := within(s.exponent, outOfRange)
		half := exponent.Times(0.5).Round(lir.Down)
		return s.value.Map(func(part vector.Value) vector.Value {
			// A product that underflows takes some processors a hundred times as long.
			part = s.exponent.Below(-outOfRange).And(part.IsFinite()).Select(part.Sign(), part)
			return part.Mul(powerOfTwo(half)).Mul(powerOfTwo(exponent.Sub(half)))
		})
	})
}
