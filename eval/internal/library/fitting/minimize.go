package fitting

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library/fitting/optimize"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// remembered is how many steps L-BFGS learns the curvature from.
	remembered = 10
	// patience is how many steps in a row may gain nothing.
	patience = 2
	// firstSurvey is the step at which a search is slow enough to repay a survey. So it is at each doubling.
	firstSurvey = 200
	// longestPolish steps after a survey may together gain next to nothing. Rounding can let such gains go on for ever.
	longestPolish = 30

	notFiniteBeyond = " is not finite just beyond these values"
)

// minimizing is a call of minimize. Its vectors stay on the device, and it owns them.
type minimizing struct {
	*parameters
	f, valueAndGrad *value.Function
	here, trial     place
	box             box
	direction       value.Value
	history         []curvature // the oldest first
	// For each parameter, its rounding unit and the largest magnitude that it has had.
	epsilons, largest value.Value
	// The last survey found the inverse of the Hessian, or only a diagonal, from probes that raised f by about rise.
	inverse value.Value
	rise    float64
}

// place is a point, and the function there.
type place struct {
	x value.Value
	// The gradient is 0 for the parameters that are held at their bounds, and the whole one is not.
	gradient, wholeGradient value.Value
	height                  float64
}

func (p *place) set(to place) {
	value.Store(&p.x, to.x)
	value.Store(&p.gradient, to.gradient)
	value.Store(&p.wholeGradient, to.wholeGradient)
	p.height = to.height
}

// curvature is a step, the change of the gradient over it, and their products. yy is through the preconditioner.
type curvature struct {
	s, y   value.Value
	sy, yy float64
}

func minimize(c *builtin.Call) value.Value {
	m := &minimizing{f: c.Function("f"), parameters: newParameters(c)}
	defer m.release()
	m.readBox()
	m.valueAndGrad = value.Derivative{Of: m.f, By: []int{0}}.Derived(builtin.ValueAndGrad)
	if result := c.CallBack(m.f, m.start); result.Kind != value.NumberKind {
		refuseTraced(c, result)
		c.Fail("%s must return one real number, not %s", m.f.Name, result.Describe())
	} else if position, text := firstNotFinite(c, result); position >= 0 {
		c.Fail("%s is %s at the start; look for nan in the data that it reads, or choose another start", m.f.Name, text)
	}
	m.evaluate(m.flatten(m.start))
	m.here.set(m.trial)
	m.hold()
	if position, text := firstNotFinite(c, m.here.gradient); position >= 0 {
		c.Fail("at the start, the derivative of %s by %s is %s; choose another start", m.f.Name, m.nameOf(position), text)
	}
	value.Store(&m.epsilons, m.roundingUnits())
	value.Store(&m.largest, m.stored(m.Apply(ops.Abs, m.here.x)))
	failure := m.descend(c.Count("iterations"), c.Want("tolerance", "0 or more", c.Real("tolerance") >= 0).Re)
	if failure != "" {
		c.Ctx.NoteAt(c.At.Site, "minimize did not converge: %s", failure)
	}
	t := &value.Table{}
	t.Add("values", m.unflatten(value.Hold(c.Ctx.Device, m.here.x)))
	t.Add("minimum", value.Number(m.here.height))
	t.Add("converged", value.Bool(failure == ""))
	return value.OfTable(t)
}

func (m *minimizing) release() {
	m.here.set(place{})
	m.trial.set(place{})
	for _, each := range []value.Value{m.direction, m.epsilons, m.largest, m.inverse, m.box.lower, m.box.upper, m.box.held, m.box.diagonal} {
		each.Release()
	}
	m.forget(len(m.history))
}

func (m *minimizing) forget(oldest int) {
	for _, each := range m.history[:oldest] {
		each.s.Release()
		each.y.Release()
	}
	m.history = m.history[oldest:]
}

func (m *minimizing) stored(x value.Value) value.Value {
	m.Check(m.Ctx.Device.Compute(x.Array()))
	return x
}

func (m *minimizing) dot(x, y value.Value) float64 { return m.Builtin("dot", nil, x, y).Re }

func (m *minimizing) length(x value.Value) float64 {
	return m.Builtin("norm", nil, x).Re
}

// evaluate sets the trial.
func (m *minimizing) evaluate(x value.Value) {
	x = m.stored(m.rounded(m.confined(x)))
	results := m.CallBack(m.valueAndGrad, m.unflatten(x))
	refuseTraced(m.Call, results)
	gradient := m.stored(m.flatten(results.Tuple()[1]))
	m.trial.set(place{x, m.stored(m.free(gradient)), gradient, results.Tuple()[0].Re})
}

// descend says why it gave up, if it did.
//
// Steps also come to an end far from a minimum, if the parameters differ in size or depend strongly on each other. So it
// then surveys the curvature and goes on, until a survey leads no further than it has looked.
func (m *minimizing) descend(iterations int, tolerance float64) (failure string) {
	dev := m.Ctx.Device
	surveyedHeight, surveyedAt := math.Inf(1), 0
	for i, idle, checkpoint := 0, 0, dev.Checkpoint(); ; i++ {
		dev.ReleaseSince(checkpoint)
		m.report(i, "value", m.here.height)
		if tolerance > 0 && m.length(m.here.gradient) <= tolerance {
			return ""
		}
		stalled := idle >= patience
		if surveyedHeight-m.here.height <= m.rise && (stalled || i == surveyedAt+longestPolish) {
			return m.checkStop()
		}
		if i == iterations {
			return fmt.Sprintf("it was still moving after %s; raise iterations= or tolerance=, or go on from these values", fault.Plural(iterations, "step"))
		}
		if stalled || i == max(firstSurvey, 2*surveyedAt) {
			surveyedHeight, surveyedAt, idle = m.here.height, i, 0
			if !m.survey() && stalled {
				return m.f.Name + notFiniteBeyond
			}
		}
		switch outcome, gained := m.step(); {
		case outcome == optimize.Unbounded || m.fadesOutward():
			return m.f.Name + " falls without end"
		case outcome == optimize.Stuck:
			idle = patience
		case gained:
			idle = 0
		default:
			idle++
		}
	}
}

// noise bounds the rounding error of the function's value.
func (m *minimizing) noise() float64 {
	return 16 * m.epsilon * max(math.Abs(m.here.height), m.underflow())
}

// underflow is a size below which values will soon lose digits.
func (m *minimizing) underflow() float64 {
	if m.epsilon == epsilonOf(ir.F32) {
		return 1e-36
	}
	return 1e-300
}

// fadesOutward reports a function that underflows as the parameters grow, such as exp(-p). It has no minimum.
func (m *minimizing) fadesOutward() bool {
	height := m.here.height
	return height > 0 && height < m.underflow() && m.dot(m.here.x, m.here.gradient) < -10*height
}

// step searches along one direction, and reports whether both the gain and the move were more than rounding.
func (m *minimizing) step() (outcome optimize.Outcome, gained bool) {
	start := optimize.Point{Value: m.here.height, Slope: m.aim()}
	found, outcome := start, optimize.Stuck
	if start.Slope < 0 {
		found, outcome = optimize.SearchLine(start, 1, m.noise(), m.along)
	}
	switch {
	case outcome == optimize.Stuck && len(m.history) > 0:
		m.forget(len(m.history))
		return m.step()
	case outcome == optimize.Stuck || outcome == optimize.Unbounded:
		return outcome, false
	}
	gained = start.Value-found.Value > m.noise()/16 &&
		!m.Everywhere(m.Apply(ops.LessEqual, m.Apply(ops.Abs, m.Apply(ops.Sub, m.trial.x, m.here.x)), m.shortest()))
	m.advance()
	return outcome, gained
}

// shortest is the move of each parameter that is just more than rounding. A minimum at 0 has no size of its own, so
// there it goes by the largest that the parameter has been.
func (m *minimizing) shortest() value.Value {
	const units = 8
	size := m.Apply(ops.Maximum, m.Apply(ops.Abs, m.here.x), m.Apply(ops.Mul, m.largest, m.epsilons))
	return m.Apply(ops.Mul, m.Apply(ops.Mul, size, m.epsilons), builtin.Number(units))
}

// checkStop looks a short way downhill from where the steps came to an end. At a minimum the slope turns there, and does
// so at a kink too. It says what is wrong otherwise.
func (m *minimizing) checkStop() (failure string) {
	m.forget(len(m.history))
	slope := m.aim()
	if slope >= 0 || m.length(m.here.gradient) == 0 {
		return ""
	}
	// By the survey, the lowest point is a step of 1 away.
	reach := max(16, math.Sqrt(m.rise)/math.Sqrt(-slope))
	switch beyond := m.along(reach); {
	case !(math.Abs(beyond.Value) < math.Inf(1)):
		return m.f.Name + notFiniteBeyond
	case beyond.Slope < slope/2 && -slope*reach > 16*m.rise:
		return "no step lowers " + m.f.Name + ", though its gradient says that one should"
	}
	return ""
}

// quasiNewton gives the step that would cancel a gradient, by the two loops of L-BFGS.
func (m *minimizing) quasiNewton(gradient value.Value) value.Value {
	d, weights := gradient, make([]float64, len(m.history))
	for i, each := range slices.Backward(m.history) {
		weights[i] = m.dot(each.s, d) / each.sy
		d = m.stored(m.Apply(ops.AddScaled, d, each.y, value.Number(-weights[i])))
	}
	d = m.Apply(ops.Mul, m.preconditioned(d), value.Number(-m.scale()))
	for i, each := range m.history {
		d = m.stored(m.Apply(ops.AddScaled, d, each.s, value.Number(-weights[i]-m.dot(each.y, d)/each.sy)))
	}
	return d
}

// aim sets the direction, and gives the slope along it.
func (m *minimizing) aim() (slope float64) {
	var d value.Value
	if m.box.exists() {
		d = m.boundedStep()
	} else {
		d = m.quasiNewton(m.here.gradient)
	}
	if m.inverse.Kind == value.ArrayKind {
		// A parameter that is as near its best as rounding allows would promise a gain that never comes.
		d = m.Apply(ops.Where, m.Apply(ops.Equal, m.rounded(m.Apply(ops.Add, m.here.x, d)), m.here.x), builtin.Number(0), d)
	}
	value.Store(&m.direction, m.stored(d))
	return m.dot(m.here.gradient, m.direction)
}

// scale is the factor of the preconditioner. With nothing to go by, the step is that to a parabola's minimum of 0 (Fletcher), and at most 1.
func (m *minimizing) scale() float64 {
	if n := len(m.history); n > 0 {
		return m.history[n-1].sy / m.history[n-1].yy
	}
	if m.inverse.Kind == value.ArrayKind {
		return 1
	}
	steepness := cmp.Or(m.length(m.here.gradient), 1)
	return min(max(2*math.Abs(m.here.height)/steepness, m.epsilon), 1) / steepness
}

func (m *minimizing) along(step float64) optimize.Point {
	defer m.Ctx.Device.ReleaseSince(m.Ctx.Device.Checkpoint())
	m.evaluate(m.Apply(ops.AddScaled, m.here.x, m.direction, value.Number(step)))
	return optimize.Point{Step: step, Value: m.trial.height, Slope: m.dot(m.movingGradient(), m.direction)}
}

// remember adds the step to the trial to the history if the function curved upward over it, and reports whether it did.
func (m *minimizing) remember() bool {
	s, y := m.stored(m.Apply(ops.Sub, m.trial.x, m.here.x)), m.stored(m.Apply(ops.Sub, m.trial.gradient, m.here.gradient))
	latest := curvature{s, y, m.dot(s, y), m.dot(y, m.preconditioned(y))}
	if !(latest.sy > 0 && latest.yy > 0 && latest.yy < math.Inf(1)) {
		return false
	}
	s.Keep()
	y.Keep()
	m.history = append(m.history, latest)
	m.forget(max(len(m.history)-remembered, 0))
	return true
}

// advance moves to the trial.
func (m *minimizing) advance() {
	m.remember()
	m.here.set(m.trial)
	m.hold()
	value.Store(&m.largest, m.stored(m.Apply(ops.Maximum, m.largest, m.Apply(ops.Abs, m.here.x))))
}
