package autodiff

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
)

// saturation is how an operation treats a very large operand. In 1 / (1 + exp(-x)) at -800, exp overflows and the
// division saturates: its derivative is 0, and that of exp is infinite. The function is flat there, so their product must be 0.
//
// No other 0 times infinity may be taken for 0. In log(1 + exp(x)) at 800, and in 1 / (1 / x) at 0, it stands for 1.
type saturation struct {
	// bounded is set if an infinite operand can give a finite result. isBase marks the base of a power, which is bounded
	// only if the exponent is negative.
	bounded, isBase bool
	// overflows is set if the derivative can be infinite because a value overflowed.
	overflows bool
	// pole is the operand, counted from 1, at whose 0 the derivative is truly infinite; or 0 if there is none.
	pole int
}

// saturationOf classifies an operand of an operation. A function of one operand is tried on large numbers.
func (t *Tracer) saturationOf(op *ops.Op, operand int) (s saturation) {
	switch code := op.Code(); {
	case code == ops.Div && operand == 1:
		return saturation{bounded: true, overflows: true, pole: 2}
	case code == ops.Pow && operand == 0:
		return saturation{bounded: true, isBase: true, overflows: true, pole: 1}
	case code == ops.Pow:
		return saturation{bounded: true, overflows: true}
	case len(op.Params) > 1:
		return saturation{bounded: op.Name == "atan2", overflows: true}
	}
	at := func(x float64) float64 { return value.Apply(t.ctx.Device, fault.Site{}, op, value.Number(x)).Re }
	for _, sign := range []float64{1, -1} {
		s.bounded = s.bounded || math.Abs(at(sign*math.Inf(1))) <= math.MaxFloat64
		s.overflows = s.overflows || math.IsInf(at(sign*math.MaxFloat64), 0)
	}
	return s
}

func (s saturation) saturates(saved *primals) bool {
	if !s.isBase {
		return s.bounded
	}
	exponent := saved[1].Primal().Settled()
	return exponent.Kind == value.NumberKind && exponent.Re < 0
}

// timesOverflowing multiplies a saturated cotangent by a derivative that may have overflowed.
func (s saturation) timesOverflowing(p *Pass, g, derivative value.Value, saved *primals) value.Value {
	p.tape.mayOverflow = true
	if x := derivative.Primal(); x.Kind == value.NumberKind && math.Abs(x.Re) <= math.MaxFloat32 {
		return p.Mul(g, derivative)
	}
	flat := p.IsZero(g)
	if s.pole != 0 {
		flat = p.Op(ops.And, flat, p.Op(ops.NotEqual, saved[s.pole-1], number(0)))
	}
	if p.innermost(g) != nil { // a second derivative needs the first one even where g happens to be 0
		flat = p.Op(ops.And, flat, p.Op(ops.Not, p.Op(ops.IsFinite, derivative)))
	}
	return p.Mul(g, p.Where(flat, number(0), derivative))
}
