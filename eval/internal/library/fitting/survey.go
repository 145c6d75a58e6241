package fitting

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/library/fitting/optimize"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// A survey measures the curvature around the point that minimize has reached, from the gradients at short moves called
// probes. What it finds does not depend on the parameters' units or origins.

const (
	// A whole Hessian takes a gradient for each parameter. A few parameters always get one. Up to mostCoupled do where
	// the diagonal leaves curvatures that differ by more than tightCoupling.
	fewParameters, mostCoupled, tightCoupling = 32, 1024, 1e4
	// A probe starts at no less than tiniest, and grows by at most fastestGrowth in each of mostRounds.
	tiniest, fastestGrowth, mostRounds = 1e-30, 1e4, 16
	// alikeCurvatures is the ratio below which the differences along a diagonal may be only the scatter of the estimate.
	alikeCurvatures = 100
)

// survey replaces what the steps have learnt. It reports false if the function is not finite all around.
func (m *minimizing) survey() bool {
	probes, finite := m.sizeProbes()
	if !finite {
		return false
	}
	m.forget(len(m.history))
	if m.box.exists() {
		value.Store(&m.box.diagonal, m.forHeldToo(m.stored(m.Apply(ops.Mul, m.Apply(ops.Div, probes, value.Number(m.rise)), probes))))
	}
	if m.count > fewParameters && !m.hasHessian() {
		if finite := m.measureDiagonal(probes); !finite || m.count > mostCoupled || m.spreadOfCurvatures() < tightCoupling {
			return finite
		}
		m.forget(len(m.history))
	}
	return m.measureHessian(probes)
}

func (m *minimizing) hasHessian() bool {
	return m.inverse.Kind == value.ArrayKind && m.inverse.Array().Rank() == 2
}

// spreadOfCurvatures is the ratio of the largest in the history to the smallest, which is at most the condition number.
func (m *minimizing) spreadOfCurvatures() float64 {
	least, most := math.Inf(1), 0.0
	for _, each := range m.history {
		least = min(least, each.sy/m.dot(each.s, m.Apply(ops.Div, each.s, m.inverse)))
		most = max(most, each.yy/each.sy)
	}
	return most / least
}

// preconditioned multiplies by the inverse that the last survey found.
func (m *minimizing) preconditioned(v value.Value) value.Value {
	switch {
	case m.inverse.Kind != value.ArrayKind:
		return v
	case m.inverse.Array().Rank() == 1:
		return m.Apply(ops.Mul, m.inverse, v)
	}
	return m.Result(linalg.MatMul(m.inverse.Array(), v.Array()))
}

// probe gives the change of the gradient over a move.
func (m *minimizing) probe(move value.Value) (change value.Value, finite bool) {
	m.evaluate(m.Apply(ops.Add, m.here.x, move))
	change = m.Apply(ops.Sub, m.trial.gradient, m.here.gradient)
	return change, math.Abs(m.trial.height) < math.Inf(1) && m.Everywhere(m.Apply(ops.IsFinite, change))
}

// pattern is one of many vectors of numbers from -1 to 1 with no order. It leaves the script's random numbers alone.
func (m *minimizing) pattern(which int) value.Value {
	numbers := m.ArrayResult(gpu.Ramp(m.Ctx.Device, m.WidestFloat(), m.count, 1+math.Sqrt2*float64(which), 1))
	return m.Apply(ops.Sin, m.Apply(ops.Sqr, numbers))
}

// rises estimates how far each parameter's probe raises the function, from a few moves of all parameters at once.
func (m *minimizing) rises(probes value.Value, firstPattern, patterns int) (rises value.Value, finite bool) {
	dev := m.Ctx.Device
	var sum value.Value
	defer value.Store(&sum, value.Value{})
	value.Store(&sum, m.filled(m.count, 0))
	for which, checkpoint := firstPattern, dev.Checkpoint(); which < firstPattern+patterns; which++ {
		change, finite := m.probe(m.Apply(ops.Mul, probes, m.pattern(which)))
		if !finite {
			return value.Value{}, false
		}
		value.Store(&sum, m.stored(m.Apply(ops.Add, sum, m.Apply(ops.Abs, change))))
		dev.ReleaseSince(checkpoint)
	}
	// Where the function is straight, only the gradient keeps a probe from growing without end.
	straight := m.Apply(ops.Mul, m.Apply(ops.Abs, m.here.gradient), value.Number(math.Sqrt(m.epsilon)))
	return m.stored(m.Apply(ops.Mul, probes, m.Apply(ops.AddScaled, straight, sum, value.Number(1.5/float64(patterns))))), true
}

func (m *minimizing) greatest(v value.Value) float64 {
	return m.Result(gpu.Extreme(v.Array(), ops.Maximum, gpu.Reduction{Axis: graph.AllAxes})).Re
}

// sizeProbes finds the move of each parameter that raises the function by m.rise, which it sets to be clear of rounding. This
// is equilibration without a matrix (Bradley and Murray). Probes grow from the shortest, as a long one could pass over a narrow well.
func (m *minimizing) sizeProbes() (sized value.Value, finite bool) {
	dev := m.Ctx.Device
	shortest := m.stored(m.Apply(ops.Maximum, m.shortest(), value.Number(tiniest)))
	// A parameter with no curvature of its own may still change the derivatives by the others, as in a product at 0.
	idle := m.Apply(ops.Mul, m.Apply(ops.Maximum, m.Apply(ops.Abs, m.here.x), builtin.Number(1)), value.Number(math.Cbrt(m.epsilon)))
	// The probe of a parameter without effect grows in every round, and must stay finite.
	longest := value.Number(math.MaxFloat64 / 4)
	if m.WidestFloat() == ir.F32 {
		longest = value.Number(math.MaxFloat32 / 4)
	}
	var probes, tried, rises value.Value
	defer func() { probes.Release(); tried.Release(); rises.Release() }()
	value.Store(&probes, shortest)
	for round, growth, checkpoint := 0, fastestGrowth, dev.Checkpoint(); round < mostRounds; round++ {
		dev.ReleaseSince(checkpoint)
		found, finite := m.rises(probes, 2*round, 2)
		switch {
		case finite:
			value.Store(&tried, probes)
			value.Store(&rises, found)
		case round == 0:
			return value.Value{}, false
		default:
			growth = math.Sqrt(growth)
		}
		rounding := m.greatest(m.Apply(ops.Mul, rises, m.Apply(ops.Sqr, m.Apply(ops.Div, shortest, tried))))
		m.rise = max(256*m.noise(), rounding, m.underflow())
		factors := m.Apply(ops.Minimum, m.Apply(ops.Sqrt, m.Apply(ops.Div, value.Number(m.rise), rises)), value.Number(growth))
		value.Store(&probes, m.stored(m.Apply(ops.Maximum, m.Apply(ops.Minimum, m.Apply(ops.Mul, tried, factors), longest), shortest)))
		if finite && m.greatest(m.Apply(ops.Abs, m.Apply(ops.Log2, m.Apply(ops.Div, probes, tried)))) < 3 {
			break
		}
	}
	return m.stored(m.Apply(ops.Where, m.Apply(ops.Equal, rises, builtin.Number(0)), idle, tried)), true
}

func (m *minimizing) measureDiagonal(probes value.Value) (finite bool) {
	rises, finite := m.rises(probes, 2*mostRounds, 8)
	if !finite {
		return false
	}
	flat := m.Apply(ops.Equal, rises, builtin.Number(0))
	rises = m.Apply(ops.Where, flat, value.Number(m.rise), rises)
	inverse := m.forHeldToo(m.stored(m.Apply(ops.Mul, m.Apply(ops.Div, probes, rises), probes)))
	if least := -m.greatest(m.Apply(ops.Neg, inverse)); m.greatest(inverse) < alikeCurvatures*least {
		inverse = m.filled(m.count, m.greatest(inverse))
	}
	value.Store(&m.inverse, inverse)
	m.slide(m.Apply(ops.Where, flat, builtin.Number(0), m.Apply(ops.Mul, probes, m.pattern(0))))
	m.learnCouplings(probes)
	return true
}

// learnCouplings fills the history by conjugate gradients, without moving. The steps at a stall are too short to learn from.
func (m *minimizing) learnCouplings(probes value.Value) {
	dev := m.Ctx.Device
	var rest value.Value // the gradient that the steps so far would leave
	defer value.Store(&rest, value.Value{})
	value.Store(&rest, m.here.gradient)
	for checkpoint := dev.Checkpoint(); len(m.history) < remembered; dev.ReleaseSince(checkpoint) {
		d := m.stored(m.quasiNewton(rest))
		longest := m.greatest(m.Apply(ops.Abs, m.Apply(ops.Div, d, probes)))
		if !(longest > 0) {
			return
		}
		if _, finite := m.probe(m.Apply(ops.Div, d, value.Number(longest/16))); !finite || !m.remember() {
			return
		}
		latest := m.history[len(m.history)-1]
		value.Store(&rest, m.stored(m.Apply(ops.AddScaled, rest, latest.y, value.Number(-m.dot(latest.s, rest)/latest.sy))))
	}
}

// measureHessian probes downhill, where the kink would be that has stopped the steps.
func (m *minimizing) measureHessian(probes value.Value) (finite bool) {
	probes = m.inward(m.Apply(ops.Copysign, probes, m.Apply(ops.Neg, m.here.gradient)))
	lengths := m.Numbers(m.Apply(ops.Sub, m.rounded(m.Apply(ops.Add, m.here.x, probes)), m.here.x))
	changes := make([][]float64, m.count)
	for j, length := range lengths {
		checkpoint, move := m.Ctx.Device.Checkpoint(), make([]float64, m.count)
		move[j] = length
		change, finite := m.probe(m.Precise(move))
		if !finite {
			return false
		}
		changes[j] = m.Numbers(change)
		m.Ctx.Device.ReleaseSince(checkpoint)
	}
	found, finite := optimize.FromProbes(lengths, changes, m.rise, m.epsilon, m.Poll)
	if !finite {
		return false
	}
	value.Store(&m.inverse, m.Reshaped(m.Precise(found.Inverse).Array(), m.count, m.count))
	m.slide(m.Precise(found.Flattest))
	return true
}

// slide moves along a direction or against it, if that is clearly lower. So it leaves a saddle, where the gradient shows no way down.
func (m *minimizing) slide(direction value.Value) {
	for _, step := range []float64{4, -4} {
		if _, finite := m.probe(m.Apply(ops.Mul, direction, value.Number(step))); finite && m.trial.height < m.here.height-m.rise {
			m.here.set(m.trial)
			m.hold()
			return
		}
	}
}
