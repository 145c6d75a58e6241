package fitting

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file reads lower= and upper=, and keeps minimize between them by projection: Bertsekas, Projected Newton Methods
// for Optimization Problems with Simple Constraints (1982). A parameter that its gradient presses against a bound is held
// there, and to the rest of the search it seems to have no effect.

// mostAimings bounds how often a direction is found again, without the parameters that it would take to their bounds.
const mostAimings = 8

func (p *parameters) bounds() (lower, upper []float64) {
	return p.bound("lower", math.Inf(-1)), p.bound("upper", math.Inf(1))
}

// bound reads one number for all parameters, or one for each. A table names only those that it bounds.
func (p *parameters) bound(name string, none float64) []float64 {
	var bounds []float64
	var spread func(given, like value.Value)
	spread = func(given, like value.Value) {
		switch {
		case given.Kind == value.TableKind && like.Kind == value.TableKind:
			for _, field := range given.Table().Names {
				like.Table().Column(p.At.Site, field)
			}
			for i, field := range like.Table().Names {
				each := value.Number(none)
				if slices.Contains(given.Table().Names, field) {
					each = given.Table().Column(p.At.Site, field)
				}
				spread(each, like.Table().Values[i])
			}
			return
		case given.Kind == value.UndefinedKind:
			given = value.Number(none)
		}
		count, before := 0, len(bounds)
		for _, leaf := range leavesOf(like) {
			count += ir.Product(builtin.SizesOf(leaf))
		}
		if given.IsReal() {
			bounds = append(bounds, slices.Repeat([]float64{given.Re}, count)...)
		} else if !slices.ContainsFunc(leavesOf(given), func(x value.Value) bool { return !x.IsNumeric() || value.TypeOf(x).IsComplex() }) {
			bounds = append(bounds, p.Numbers(p.flatten(given))...)
		}
		p.Want(name, "a number, or one for each in start", len(bounds)-before == count)
	}
	spread(p.Arg(name), p.start)
	return bounds
}

// box is the bounds of minimize, and which parameters are held at them. All are undefined if there are no bounds.
type box struct {
	lower, upper, held value.Value
	diagonal           value.Value // stands in for the inverse of the last Hessian, once other parameters are held
}

func (b *box) exists() bool { return b.lower.Kind == value.ArrayKind }

// readBox also moves a start that lies outside to the nearest point inside.
func (m *minimizing) readBox() {
	if !m.Has("lower") && !m.Has("upper") {
		return
	}
	lower, upper := m.bounds()
	for j := range lower {
		if !(lower[j] <= upper[j]) || math.IsInf(lower[j], 1) || math.IsInf(upper[j], -1) {
			m.Fail("the bounds of %s, %g to %g, leave it no value", m.nameOf(j), lower[j], upper[j])
		}
	}
	value.Store(&m.box.lower, m.stored(m.rounded(m.Precise(lower))))
	value.Store(&m.box.upper, m.stored(m.rounded(m.Precise(upper))))
	m.start = m.unflatten(m.stored(m.clamped(m.flatten(m.start))))
}

func (m *minimizing) clamped(x value.Value) value.Value {
	return m.Apply(ops.Minimum, m.Apply(ops.Maximum, x, m.box.lower), m.box.upper)
}

// confined gives the point at which the function is evaluated in place of x.
func (m *minimizing) confined(x value.Value) value.Value {
	switch {
	case !m.box.exists():
		return x
	case m.box.held.Kind == value.ArrayKind:
		x = m.Apply(ops.Where, m.box.held, m.here.x, x)
	}
	return m.clamped(x)
}

func (m *minimizing) without(mask, v value.Value) value.Value {
	return m.Apply(ops.Where, mask, builtin.Number(0), v)
}

// free gives a vector with zeros for the parameters that are held.
func (m *minimizing) free(v value.Value) value.Value {
	if m.box.held.Kind != value.ArrayKind {
		return v
	}
	return m.without(m.box.held, v)
}

// escapes marks the parameters that are at a bound or beyond it, and that a direction would take further out.
func (m *minimizing) escapes(x, direction value.Value) value.Value {
	zero := builtin.Number(0)
	below := m.Apply(ops.And, m.Apply(ops.LessEqual, x, m.box.lower), m.Apply(ops.Less, direction, zero))
	above := m.Apply(ops.And, m.Apply(ops.GreaterEqual, x, m.box.upper), m.Apply(ops.Greater, direction, zero))
	return m.Apply(ops.Or, below, above)
}

// hold chooses anew which parameters are held.
func (m *minimizing) hold() {
	if !m.box.exists() {
		return
	}
	pressed := m.escapes(m.here.x, m.Apply(ops.Neg, m.here.wholeGradient))
	held := m.stored(m.Apply(ops.Or, pressed, m.Apply(ops.Equal, m.box.lower, m.box.upper)))
	// The inverse of a Hessian is far from that for a few more or fewer parameters.
	if m.hasHessian() && !m.Everywhere(m.Apply(ops.Equal, held, m.box.held)) {
		value.Store(&m.inverse, m.box.diagonal)
		m.forget(len(m.history))
	}
	value.Store(&m.box.held, held)
	value.Store(&m.here.gradient, m.stored(m.free(m.here.wholeGradient)))
}

// forHeldToo completes the diagonal of an inverse. A survey learns nothing of the parameters that are held, so those
// get the shortest steps of any.
func (m *minimizing) forHeldToo(diagonal value.Value) value.Value {
	if !m.box.exists() || m.Everywhere(m.box.held) {
		return diagonal
	}
	least := -m.greatest(m.Apply(ops.Where, m.box.held, value.Number(math.Inf(-1)), m.Apply(ops.Neg, diagonal)))
	return m.stored(m.Apply(ops.Where, m.box.held, value.Number(least), diagonal))
}

// boundedStep is quasiNewton within the box. A parameter that would pass the bound toward which its gradient points goes
// just that far, and the others are aimed without it. Otherwise one that is very near its bound could block every step.
func (m *minimizing) boundedStep() value.Value {
	x, downhill := m.here.x, m.Apply(ops.Neg, m.here.gradient)
	d, stopped := m.free(m.quasiNewton(m.here.gradient)), m.box.held
	for range mostAimings {
		arrives := m.Apply(ops.And, m.escapes(m.Apply(ops.Add, x, d), downhill), m.Apply(ops.Not, stopped))
		if m.Everywhere(m.Apply(ops.Not, arrives)) {
			break
		}
		stopped = m.stored(m.Apply(ops.Or, stopped, arrives))
		d = m.without(stopped, m.quasiNewton(m.without(stopped, m.here.gradient)))
	}
	bound := m.Apply(ops.Where, m.Apply(ops.Less, downhill, builtin.Number(0)), m.box.lower, m.box.upper)
	toBound := m.Apply(ops.Mul, m.Apply(ops.Sub, bound, x), value.Number(1+8*m.epsilon)) // or rounding could leave it short
	d = m.free(m.Apply(ops.Where, stopped, toBound, d))
	return m.without(m.escapes(x, d), d)
}

// movingGradient is that at the trial, by the parameters that the bounds have not stopped on the way there.
func (m *minimizing) movingGradient() value.Value {
	if !m.box.exists() {
		return m.trial.gradient
	}
	return m.without(m.escapes(m.trial.x, m.direction), m.trial.gradient)
}

// inward turns around the moves that would leave the box.
func (m *minimizing) inward(moves value.Value) value.Value {
	if !m.box.exists() {
		return moves
	}
	return m.Apply(ops.Where, m.escapes(m.Apply(ops.Add, m.here.x, moves), moves), m.Apply(ops.Neg, moves), moves)
}
