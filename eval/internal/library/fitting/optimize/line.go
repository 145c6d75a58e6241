package optimize

import "math"

// Point is a function along a line.
type Point struct{ Step, Value, Slope float64 }

// Outcome is how a line search ended.
type Outcome int

// The outcomes.
const (
	Found   Outcome = iota
	Lowered         // the value fell, but the slope did not level off, as at a kink
	Stuck
	Unbounded
)

// SearchLine looks for a step that meets the strong Wolfe conditions, from a start whose slope is negative. Values that
// differ by no more than the noise count as equal, so that near a minimum the slopes decide. If it gives a point that
// is not the start, that is the last one it has evaluated.
func SearchLine(start Point, step, noise float64, evaluate func(step float64) Point) (Point, Outcome) {
	const mostTries, enough, level = 60, 1e-4, 0.9
	low, high, bracketed := start, Point{}, false
	for range mostTries {
		p := evaluate(step)
		switch {
		case math.IsInf(p.Value, -1):
			return start, Unbounded
		case !(p.Value <= min(start.Value+enough*step*start.Slope, low.Value)+noise) || !(math.Abs(p.Slope) < math.Inf(1)):
			high, bracketed = p, true
		case math.Abs(p.Slope) <= -level*start.Slope:
			return p, Found
		default:
			if p.Slope*(p.Step-low.Step) >= 0 {
				high, bracketed = low, true
			}
			low = p
		}
		if !bracketed {
			step *= 4
			continue
		}
		step = between(low, high)
		if step == low.Step || step == high.Step {
			break
		}
	}
	switch {
	case !bracketed:
		return low, Unbounded
	case low.Value < start.Value-noise:
		return evaluate(low.Step), Lowered
	}
	return start, Stuck
}

// between gives the minimum of the cubic through two points, kept away from both.
func between(a, b Point) float64 {
	width := b.Step - a.Step
	d1 := a.Slope + b.Slope - 3*(b.Value-a.Value)/width
	d2 := math.Copysign(math.Sqrt(d1*d1-a.Slope*b.Slope), width)
	share := 1 - (b.Slope+d2-d1)/(b.Slope-a.Slope+2*d2)
	if math.IsNaN(share) {
		share = 0.25
	}
	return a.Step + width*min(max(share, 0.1), 0.9)
}
