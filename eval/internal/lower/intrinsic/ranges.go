package intrinsic

import (
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Ramp is a range of whole numbers.
type Ramp struct {
	emit.Cut
	least, most float64
}

// Element gives the number at an index of a range.
func (c *Calls) Element(r Ramp, index nest.Reg) nest.Reg {
	x := c.Op(ops.Add, r.First, c.Op(ops.Mul, index, r.Step))
	c.Assume(x, r.least, r.most)
	return x
}

// WholeRamp reads the arguments of range, and guards that they are whole.
func (c *Calls) WholeRamp(args Arguments) Ramp {
	for i, x := range args.Values[:3] {
		if isStop := i == 1 || (i == 0 && !args.Has("stop")); x.Number != nil && !isStop {
			c.HasNoDerivative(x.Number.Value, "there is no derivative through range inside a map or a parallel for")
		}
		if x.Number != nil && x.Number.Whole == nil && ((c.Conservative() && !c.InKernel) || c.Nest.Registers[x.Number.Value].Role == nest.Constant) {
			c.Refuse("a range of fractions cannot be compiled inside a loop")
		}
	}
	start, stop, step := c.Int(0), c.Numbers.WholeNumber(args.Get("start")), c.Numbers.WholeNumber(args.Get("step"))
	if args.Has("stop") {
		start, stop = stop, c.Numbers.WholeNumber(args.Get("stop"))
	}
	startLo, startHi := c.Bounds(start)
	stopLo, stopHi := c.Bounds(stop)
	r := Ramp{emit.Cut{First: start, Step: step}, min(startLo, stopLo+1), max(startHi, stopHi-1)}
	reach := c.Op(ops.Sub, stop, start)
	switch lo, hi := c.Bounds(step); {
	case lo > 0:
		r.least, r.most = startLo, max(stopHi-1, startLo)
	case hi < 0:
		r.least, r.most, reach = min(stopLo+1, startHi), startHi, c.Op(ops.Neg, reach)
	default:
		c.Guard(c.Op(ops.NotEqual, step, c.Int(0)))
		reach = c.Op(ops.Where, c.Op(ops.Less, step, c.Int(0)), c.Op(ops.Neg, reach), reach)
	}
	r.Count = c.Steps(c.Op(ops.Maximum, reach, c.Int(0)), c.Op(ops.Abs, step))
	return r
}
