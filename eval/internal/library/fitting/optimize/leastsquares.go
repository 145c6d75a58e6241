// Package optimize has the decisions of fitting and minimising: which step to take, and when to stop. It works on a few
// numbers that the caller has reduced its data to, and knows nothing of arrays or devices.
package optimize

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// LeastSquares is the problem of making a vector of residuals short.
type LeastSquares struct {
	// Squares is the sum of the squared residuals, which may be NaN.
	Squares func(b []float64) float64
	// Linearize is asked only about the parameters that Squares was last given. It reports false if a derivative is not finite.
	Linearize    func(b []float64) (Linear, bool)
	Lower, Upper []float64
	// Single marks the parameters that the model gets in single precision.
	Single []bool
	// Epsilon is the rounding unit of the model, and Scale the length of the data.
	Epsilon, Scale float64
}

// Fit is where a search ended.
type Fit struct {
	Values  []float64
	Squares float64
	Failure string // why it did not converge, if so
	// Covariance is the inverse of JᵀJ, row by row. It is infinite for parameters that the data do not determine.
	Covariance   []float64
	Undetermined []int
}

// mostIterations of one search are several times what the hardest of NIST's problems takes.
const mostIterations = 2000

// metric is how a trust region measures a step.
type metric int

const (
	byEffect metric = iota // on the model, at its largest so far (Moré)
	byRatio                // to each parameter's size
	byLength
	metrics
)

// Solve is the method of Levenberg and Marquardt. From a poor start, one metric may lead to a plateau on which a parameter
// has no effect where another does not, so it tries each until one ends at a proper minimum.
func (q *LeastSquares) Solve(start []float64) (best Fit) {
	for m := range metrics {
		s := search{LeastSquares: q, metric: m, b: start, squares: q.Squares(start), weights: make([]float64, len(start))}
		fit := s.run()
		if m == 0 || fit.Squares < best.Squares-s.noise() || (best.Failure != "" && fit.Failure == "" && fit.Squares <= best.Squares+s.noise()) {
			best = fit
		}
		if best.Failure == "" && len(best.Undetermined) == 0 {
			break
		}
	}
	return best
}

type search struct {
	*LeastSquares
	metric  metric
	b       []float64
	squares float64
	weights []float64
	radius  float64
}

// noise bounds the rounding error in the sum of squares.
func (s *search) noise() float64 { return s.noiseFrom(s.Scale) }

// noiseFrom is for a model whose terms have so great a length.
func (s *search) noiseFrom(terms float64) float64 {
	rounding := 4 * s.Epsilon * terms
	return rounding*(2*math.Sqrt(s.squares)+rounding) + 8*s.Epsilon*s.squares
}

// terms is the length of what the model adds up. It far exceeds the data's where terms cancel, as in a line through Unix times.
func (s *search) terms(linear Linear, free []int) float64 {
	total := s.Scale
	for _, j := range free {
		total += math.Abs(s.b[j]) * length(linear.Columns[j])
	}
	return total
}

// run judges by the gain that is left, which unlike the length of a step does not depend on a parameter's unit or origin.
func (s *search) run() Fit {
	lastGain := math.Inf(1)
	for i := 0; ; i++ {
		linear, finite := s.Linearize(s.b)
		switch {
		case !finite:
			return s.end(nil, "a derivative of the model is not finite")
		case math.IsInf(s.squares, 0):
			return s.end(nil, "rss overflows")
		case i == mostIterations:
			return s.end(&linear, fmt.Sprintf("it was still moving after %d steps", mostIterations))
		case s.squares > s.noise() && slices.Max(linear.lengths()) == 0:
			return s.end(&linear, "no parameter has an effect at these values")
		}
		free, newton, gain := s.newton(linear)
		switch {
		case gain <= s.noise():
			if s.isNegligible(newton) && gain <= 8*s.Epsilon*s.squares {
				return s.end(&linear, "")
			}
			// The sum can no longer tell a good step from a bad one, but the gain that is left can.
			trial := s.moved(newton)
			squares := s.Squares(trial)
			if !(gain < 0.9*lastGain && squares <= s.squares+s.noise()) {
				return s.end(&linear, "")
			}
			s.b, s.squares, lastGain = trial, squares, gain
		case s.step(linear, free, gain):
		case gain <= max(math.Sqrt(s.Epsilon)*s.squares, s.noiseFrom(s.terms(linear, free))):
			return s.end(&linear, "")
		default:
			return s.end(&linear, "no step lowers rss, though the derivatives say that one should")
		}
	}
}

// newton gives the Gauss-Newton step of the parameters that can follow it. One that a bound stops, or whose share is lost
// to rounding, is held, and the others make up for it.
func (s *search) newton(linear Linear) (free []int, step []float64, gain float64) {
	for free = s.free(linear); ; {
		step, gain = linear.normalized(free).newton()
		trial, before := s.moved(step), len(free)
		free = slices.DeleteFunc(free, func(j int) bool { return step[j] != 0 && trial[j] == s.b[j] })
		if len(free) == before {
			return free, step, gain
		}
	}
}

// free lists the parameters that no bound holds back.
func (s *search) free(linear Linear) (free []int) {
	for j, column := range linear.Columns {
		downhill := dot(column, linear.Target)
		if (s.b[j] > s.Lower[j] || downhill > 0) && (s.b[j] < s.Upper[j] || downhill < 0) && s.Lower[j] < s.Upper[j] {
			free = append(free, j)
		}
	}
	return free
}

func (s *search) isNegligible(step []float64) bool {
	const settled = 1e-9
	for j, change := range step {
		if math.Abs(change) > settled*math.Abs(s.b[j]) {
			return false
		}
	}
	return true
}

// moved stays within the bounds, and rounds as the model will.
func (s *search) moved(step []float64) []float64 {
	b := make([]float64, len(step))
	for j := range b {
		b[j] = min(max(s.b[j]+step[j], s.Lower[j]), s.Upper[j])
		if s.Single[j] {
			b[j] = min(max(float64(float32(b[j])), s.Lower[j]), s.Upper[j])
		}
	}
	return b
}

// step shrinks the trust region until a step within it lowers the sum, and reports false if none does.
func (s *search) step(linear Linear, free []int, gain float64) bool {
	s.weigh(linear.lengths())
	d := linear.decompose(free, s.weights)
	// In a region so small that rounding hides its gain, as around a start of 1e-20, every step would seem to fail.
	for visible := min(100*s.noiseFrom(s.terms(linear, free)), gain/2); s.radius > 0 && s.radius < math.Inf(1); s.radius *= 4 {
		if step, _ := d.within(s.radius); linear.gain(step) >= visible {
			break
		}
		linear.Poll()
	}
	for {
		step, length := d.within(s.radius)
		trial := s.moved(step)
		for j := range step {
			step[j] = trial[j] - s.b[j]
		}
		if !(length > 0) || slices.Equal(trial, s.b) {
			return false
		}
		expected, squares := linear.gain(step), s.Squares(trial)
		share := (s.squares - squares) / expected
		switch {
		case !(share >= 0.25 && expected > 0):
			s.radius = length / 4
		case share > 0.75:
			s.radius = max(s.radius, 2*length)
		}
		if share > 1e-4 && expected > 0 {
			s.b, s.squares = trial, squares
			return true
		}
		if math.Abs(expected) < s.Epsilon*s.Epsilon*s.squares {
			return false
		}
	}
}

// weigh brings the weights of the metric up to date, and sets the first radius.
func (s *search) weigh(lengths []float64) {
	var size float64
	for j, x := range s.b {
		switch s.metric {
		case byEffect:
			s.weights[j] = max(s.weights[j], lengths[j])
		case byRatio:
			s.weights[j] = 1 / cmp.Or(max(math.Abs(x), 0.5/cmp.Or(s.weights[j], math.Inf(1))), 1)
		default:
			s.weights[j] = 1
		}
		size = math.Hypot(size, s.weights[j]*x)
	}
	if s.radius == 0 {
		s.radius = cmp.Or(size, math.Sqrt(s.squares))
	}
}

func (s *search) end(linear *Linear, failure string) Fit {
	fit := Fit{Values: s.b, Squares: s.squares, Failure: failure}
	if linear == nil {
		fit.Covariance = slices.Repeat([]float64{math.NaN()}, len(s.b)*len(s.b))
		return fit
	}
	var varied []int
	for j := range s.b {
		if s.Lower[j] < s.Upper[j] {
			varied = append(varied, j)
		}
	}
	fit.Covariance, fit.Undetermined = linear.normalized(varied).covariance()
	return fit
}
