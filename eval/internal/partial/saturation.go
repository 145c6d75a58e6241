package partial

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Saturation is how an operation treats a very large operand. In 1 / (1 + exp(-x)) at -800, exp overflows and the
// division saturates: its derivative is 0, and that of exp is infinite. The function is flat there, so their product must be 0.
//
// No other 0 times infinity may be taken for 0. In log(1 + exp(x)) at 800, and in 1 / (1 / x) at 0, it stands for 1.
type Saturation struct {
	// Bounded is set if an infinite operand can give a finite result. IsBase marks the base of a power, which is bounded
	// only if the exponent is negative.
	Bounded, IsBase bool
	// Overflows is set if the derivative can be infinite because a value overflowed.
	Overflows bool
	// Pole is the operand, counted from 1, at whose 0 the derivative is truly infinite; or 0 if there is none.
	Pole int
}

// saturationOf classifies an operand of an operation. A function of one operand is tried on large numbers.
func saturationOf(op *ops.Op, operand int) (s Saturation) {
	switch code := op.Code(); {
	case code == ops.Div && operand == 1:
		return Saturation{Bounded: true, Overflows: true, Pole: 2}
	case code == ops.Pow && operand == 0:
		return Saturation{Bounded: true, IsBase: true, Overflows: true, Pole: 1}
	case code == ops.Pow:
		return Saturation{Bounded: true, Overflows: true}
	case len(op.Params) > 1:
		return Saturation{Bounded: op.Name == "atan2", Overflows: true}
	}
	var frame machine.Frame
	at := func(x float64) float64 {
		return real(op.Evaluate(&frame, ir.F64, &[3]ir.Scalar{ir.NewScalar(ir.F64, complex(x, 0))}).Value(op.ResultType(ir.F64)))
	}
	for _, sign := range []float64{1, -1} {
		s.Bounded = s.Bounded || math.Abs(at(sign*math.Inf(1))) <= math.MaxFloat64
		s.Overflows = s.Overflows || math.IsInf(at(sign*math.MaxFloat64), 0)
	}
	return s
}
