package library

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/ops"
	"github.com/clrepl/clrepl/internal/optimize"
)

// remembered is how many steps L-BFGS learns the curvature from.
const remembered = 10

// minimizing is a call of minimize. Its vectors stay on the device, and it owns them.
type minimizing struct {
	*parameters
	f, withSlope *value.Function
	here, trial  place
	direction    value.Value
	history      []curvature // the oldest first
}

// place is a point, and the function there.
type place struct {
	x, gradient value.Value
	height      float64
}

func (p *place) set(to place) {
	value.Store(&p.x, to.x)
	value.Store(&p.gradient, to.gradient)
	p.height = to.height
}

// curvature is a step, the change of the gradient over it, and their products.
type curvature struct {
	s, y   value.Value
	sy, yy float64
}

func minimize(c *Call) value.Value {
	m := &minimizing{f: c.function("f"), parameters: c.parameters()}
	defer m.release()
	m.withSlope = value.Derivative{Of: m.f, By: []int{0}}.Derived(ValueAndGrad)
	if result := c.callBack(m.f, m.start); result.Kind != value.NumberKind {
		c.refuseTraced(result)
		c.fail("%s must return one real number, not %s", m.f.Name, result.Describe())
	} else if position, text := c.firstNotFinite(result); position >= 0 {
		c.fail("%s is %s at the start; look for nan in the data that it reads, or choose another start", m.f.Name, text)
	}
	m.evaluate(m.flatten(m.start))
	if position, text := c.firstNotFinite(m.trial.gradient); position >= 0 {
		c.fail("at the start, the derivative of %s by %s is %s; choose another start", m.f.Name, m.nameOf(position), text)
	}
	m.here.set(m.trial)
	failure := m.descend(c.count("iterations"), c.want("tolerance", "0 or more", c.real("tolerance") >= 0).Re)
	if failure != "" {
		c.ctx.NoteAt(c.at.Site, "minimize did not converge: %s", failure)
	}
	t := &value.Table{}
	t.Add("values", m.unflatten(value.Hold(c.ctx.Device, m.here.x)))
	t.Add("minimum", value.Number(m.here.height))
	t.Add("converged", value.Bool(failure == ""))
	return value.OfTable(t)
}

func (m *minimizing) release() {
	m.here.set(place{})
	m.trial.set(place{})
	m.direction.Release()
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
	m.check(m.ctx.Graph().Compute(x.Node()))
	return x
}

func (m *minimizing) dot(x, y value.Value) float64 { return m.result(x.Array().Dot(y.Array())).Re }

func (m *minimizing) length(x value.Value) float64 {
	return m.result(x.Array().Norm(2, gpu.Reduction{Axis: gpu.AllAxes})).Re
}

// evaluate sets the trial.
func (m *minimizing) evaluate(x value.Value) {
	results := m.callBack(m.withSlope, m.unflatten(m.stored(x)))
	m.refuseTraced(results)
	m.trial.set(place{x, m.stored(m.flatten(results.Tuple()[1])), results.Tuple()[0].Re})
}

// descend says why it gave up, if it did.
func (m *minimizing) descend(iterations int, tolerance float64) (failure string) {
	g := m.ctx.Graph()
	// A minimum at 0 has no size of its own to measure steps against.
	smallest := 1e-6 * min(cmp.Or(m.length(m.here.x), 1), 1)
	for i, idle, checkpoint := 0, 0, g.Checkpoint(); idle < 2; i++ {
		g.ReleaseSince(checkpoint)
		m.report(i, "value", m.here.height)
		steepness := m.length(m.here.gradient)
		if steepness <= tolerance {
			return ""
		}
		if i == iterations {
			return fmt.Sprintf("it was still moving after %s; raise iterations= or tolerance=, or go on from these values", fault.Plural(iterations, "step"))
		}
		m.aim(steepness)
		start := optimize.Point{Value: m.here.height, Slope: m.dot(m.here.gradient, m.direction)}
		noise := 16 * m.epsilon * math.Abs(start.Value)
		found, outcome := optimize.SearchLine(start, 1, noise, m.along)
		switch {
		case outcome == optimize.Unbounded:
			return m.f.Name + " falls without end"
		case outcome == optimize.Stuck && len(m.history) > 0:
			m.forget(len(m.history))
			continue
		case outcome == optimize.Stuck:
			return m.checkStop(smallest)
		}
		moved := found.Step * m.length(m.direction)
		if idle++; start.Value-found.Value > noise/16 && moved > max(1e-10, m.epsilon)*max(m.length(m.here.x), smallest) {
			idle = 0
		}
		m.advance()
	}
	return m.checkStop(smallest)
}

// checkStop looks a short way downhill from where the steps came to an end. At a minimum the slope turns there, and does
// so at a kink too. It says what is wrong otherwise.
func (m *minimizing) checkStop(smallest float64) (failure string) {
	steepness := m.length(m.here.gradient)
	if steepness == 0 {
		return ""
	}
	m.forget(len(m.history))
	m.aim(steepness)
	reach := math.Cbrt(m.epsilon) * max(m.length(m.here.x), smallest)
	switch beyond := m.along(reach); {
	case !(math.Abs(beyond.Value) < math.Inf(1)):
		return m.f.Name + " is not finite just beyond these values"
	case beyond.Slope < -steepness/2 && reach*steepness > 1e3*m.epsilon*math.Abs(m.here.height):
		return "no step lowers " + m.f.Name + ", though its gradient says that one should"
	}
	return ""
}

// aim sets the direction, by the two loops of L-BFGS. With no history it is downhill, and of length 1.
func (m *minimizing) aim(steepness float64) {
	d, weights, scale := m.here.gradient, make([]float64, len(m.history)), 1/steepness
	for i, each := range slices.Backward(m.history) {
		weights[i] = m.dot(each.s, d) / each.sy
		d = m.stored(m.apply(ops.AddScaled, d, each.y, value.Number(-weights[i])))
	}
	if n := len(m.history); n > 0 {
		scale = m.history[n-1].sy / m.history[n-1].yy
	}
	d = m.apply(ops.Mul, d, value.Number(-scale))
	for i, each := range m.history {
		d = m.stored(m.apply(ops.AddScaled, d, each.s, value.Number(-weights[i]-m.dot(each.y, d)/each.sy)))
	}
	value.Store(&m.direction, m.stored(d))
}

func (m *minimizing) along(step float64) optimize.Point {
	defer m.ctx.Graph().ReleaseSince(m.ctx.Graph().Checkpoint())
	m.evaluate(m.apply(ops.AddScaled, m.here.x, m.direction, value.Number(step)))
	return optimize.Point{Step: step, Value: m.trial.height, Slope: m.dot(m.trial.gradient, m.direction)}
}

// advance moves to the trial, and remembers the step if the function curved upward over it.
func (m *minimizing) advance() {
	s, y := m.stored(m.apply(ops.Sub, m.trial.x, m.here.x)), m.stored(m.apply(ops.Sub, m.trial.gradient, m.here.gradient))
	if latest := (curvature{s, y, m.dot(s, y), m.dot(y, y)}); latest.sy > 0 && latest.yy > 0 {
		s.Keep()
		y.Keep()
		m.history = append(m.history, latest)
		m.forget(max(len(m.history)-remembered, 0))
	}
	m.here.set(m.trial)
}
