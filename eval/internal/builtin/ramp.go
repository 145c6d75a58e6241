package builtin

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/value"
)

// Ramp is the numbers that a call of range stands for.
type Ramp struct {
	Start, Step float64
	Count       int
	Stop        float64
}

// Element rounds the product, as the engines do; the conversion stops Go from fusing it with the sum.
func (r Ramp) Element(i int) float64 { return float64(float64(i)*r.Step) + r.Start }

// ReadRamp checks the arguments of range.
func ReadRamp(c *Call) Ramp {
	start, stop, step := 0.0, c.Real("start"), c.Real("step")
	if c.Has("stop") {
		start, stop = stop, c.Real("stop")
	}
	count := math.Ceil((stop - start) / step)
	switch {
	case step == 0:
		c.Fail("the step cannot be 0")
	case math.IsNaN(start*0 + stop*0 + step*0):
		c.Fail("start, stop and step must be finite")
	case count > value.WholeBound:
		c.Fail("%.6g elements are too many; the limit is 2^53", count)
	}
	r := Ramp{Start: start, Stop: stop, Step: step, Count: int(max(count, 0))}
	if r.Count > 1 && r.isStop(r.Element(r.Count-1)) {
		r.Count--
	}
	return r
}

func (r Ramp) IsWhole() bool { return r.Start == math.Trunc(r.Start) && r.Step == math.Trunc(r.Step) }

// isStop reports whether an element is at or past the stop, or short of it only by the rounding of
// fractions, as 3 * 0.7 is of 2.1.
func (r Ramp) isStop(x float64) bool {
	var slack float64
	if !r.IsWhole() {
		slack = min(0x1p-51*max(math.Abs(r.Start), math.Abs(r.Stop)), math.Abs(r.Step)/2)
	}
	return (r.Stop-x)*math.Copysign(1, r.Step) <= slack
}
