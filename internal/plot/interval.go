package plot

import "math"

// Interval is the numbers from Lo to Hi.
type Interval struct{ Lo, Hi float64 }

// NoInterval holds no number.
func NoInterval() Interval { return Interval{math.Inf(1), math.Inf(-1)} }

// Empty reports whether the interval holds no number.
func (v Interval) Empty() bool { return !(v.Lo <= v.Hi) }

// Union is the least interval that holds both.
func (v Interval) Union(w Interval) Interval { return Interval{min(v.Lo, w.Lo), max(v.Hi, w.Hi)} }

// Overlap is what both hold.
func (v Interval) Overlap(w Interval) Interval { return Interval{max(v.Lo, w.Lo), min(v.Hi, w.Hi)} }

// Covering is the least interval that holds the finite ones of some values.
func Covering(values []float64) Interval { return NoInterval().including(false, values...) }

// including widens an interval of scaled values to those of these that have a place.
func (v Interval) including(log bool, values ...float64) Interval {
	for _, x := range values {
		if at := Scaled(x, log); !math.IsNaN(at) {
			v = v.Union(Interval{at, at})
		}
	}
	return v
}

func (v Interval) holds(x float64) bool { return v.Lo <= x && x <= v.Hi }

// HalfWidth cannot overflow, as the width can.
func (v Interval) HalfWidth() float64 { return v.Hi/2 - v.Lo/2 }

// Fraction is 0 at Lo and 1 at Hi.
func (v Interval) Fraction(x float64) float64 { return (x/2 - v.Lo/2) / v.HalfWidth() }

// at is the inverse of Fraction.
func (v Interval) at(fraction float64) float64 { return v.Lo*(1-fraction) + v.Hi*fraction }

// Spread gives a width to an interval that has none, or too little to divide into ticks.
func (v Interval) Spread() Interval {
	const leastRelative, leastAbsolute = 1e-14, 1e-305 // some tens of float64s; clear of the subnormals
	size := max(math.Abs(v.Lo), math.Abs(v.Hi))
	switch least := max(size*leastRelative, leastAbsolute); {
	case v.Empty():
		return Interval{0, 1}
	case v.Lo == v.Hi && size == 0:
		return Interval{-1, 1}
	case v.Lo == v.Hi:
		return v.widened(max(size/10, least))
	case v.HalfWidth() < least:
		return v.widened(least)
	}
	return v
}

func (v Interval) widened(by float64) Interval {
	return Interval{max(v.Lo-by, -math.MaxFloat64), min(v.Hi+by, math.MaxFloat64)}
}

// Scaled is where a value lies along an axis, or NaN if it has no place there.
func Scaled(x float64, log bool) float64 {
	if log {
		x = math.Log10(2) * math.Log2(x) // math.Log10 is wrong for subnormals on amd64
	}
	if math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}
