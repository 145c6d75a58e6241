package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func makingBuiltins() []Builtin {
	return inGroup("Making", []Builtin{{
		Name: "zeros", params: "sizes..., dtype?", run: filledWith(0),
		Help: "an array of zeros, from 1 to 8 sizes or a shape", Example: "zeros(2, 3)",
	}, {
		Name: "ones", params: "sizes..., dtype?", run: filledWith(1),
		Help: "an array of ones, from 1 to 8 sizes or a shape", Example: `ones(3, dtype="i64")`,
	}, {
		Name: "full", params: "size, s, *, dtype?", run: full,
		Help: "an array with s in every place; size is a length or a shape", Example: "full(3, 7)",
	}, {
		Name: "range", aliases: "arange", params: "start, stop?, step = 1, *, dtype?", run: rangeArray,
		Help: "from start by step, ending before stop; range(n) counts from 0", Example: "range(2, 10, 3)",
	}, {
		Name: "linspace", params: "a, b, n, *, dtype?", run: linspace,
		Help: "n evenly spaced values, the first a and the last b", Example: "linspace(0, 1, 5)",
	}, {
		Name: "eye", params: "n, *, dtype?",
		run: func(c *Call) value.Value {
			return c.arrayResult(gpu.Eye(c.ctx.Device, c.dtype(c.ctx.Device.DefaultFloat()), c.whole("n")))
		},
		Help: "the n by n identity matrix", Example: "eye(2)",
	}})
}

func filledWith(x float64) func(*Call) value.Value {
	return func(c *Call) value.Value {
		dev := c.ctx.Device
		return c.arrayResult(gpu.Full(dev, c.dtype(dev.DefaultFloat()), c.sizes(c.rest...), graph.Real(x).Number))
	}
}

func full(c *Call) value.Value {
	return c.arrayResult(gpu.Full(c.ctx.Device, c.dtype(value.LiteralType(c.ctx.Device, c.arg("s"))), c.sizes(c.arg("size")), c.scalar("s")))
}

// Ramp is the numbers that a call of range stands for.
type Ramp struct {
	Start, Step float64
	Count       int
	stop        float64
}

// Element rounds the product, as the engines do; the conversion stops Go from fusing it with the sum.
func (r Ramp) Element(i int) float64 { return float64(float64(i)*r.Step) + r.Start }

// ReadRamp checks the arguments of range.
func ReadRamp(c *Call) Ramp {
	start, stop, step := 0.0, c.real("start"), c.real("step")
	if c.has("stop") {
		start, stop = stop, c.real("stop")
	}
	count := math.Ceil((stop - start) / step)
	switch {
	case step == 0:
		c.fail("the step cannot be 0")
	case math.IsNaN(start*0 + stop*0 + step*0):
		c.fail("start, stop and step must be finite")
	case count > value.WholeBound:
		c.fail("%.6g elements are too many; the limit is 2^53", count)
	}
	r := Ramp{Start: start, stop: stop, Step: step, Count: int(max(count, 0))}
	if r.Count > 1 && r.isStop(r.Element(r.Count-1)) {
		r.Count--
	}
	return r
}

func (r Ramp) isWhole() bool { return r.Start == math.Trunc(r.Start) && r.Step == math.Trunc(r.Step) }

// isStop reports whether an element is at or past the stop, or short of it only by the rounding of
// fractions, as 3 * 0.7 is of 2.1.
func (r Ramp) isStop(x float64) bool {
	var slack float64
	if !r.isWhole() {
		slack = min(0x1p-51*max(math.Abs(r.Start), math.Abs(r.stop)), math.Abs(r.Step)/2)
	}
	return (r.stop-x)*math.Copysign(1, r.Step) <= slack
}

func rangeArray(c *Call) value.Value {
	r := ReadRamp(c)
	t := c.dtype(c.ctx.Device.DefaultFloat())
	if t == ir.I64 && r.Count > 0 {
		value.CheckFitsI64(c.ctx.Device, c.at.Site, value.Number(r.Start))
		value.CheckFitsI64(c.ctx.Device, c.at.Site, value.Number(r.Element(r.Count-1)))
	}
	ramp := c.arrayResult(gpu.Ramp(c.ctx.Device, t, r.Count, r.Start, r.Step))
	if t != ir.F32 || r.isWhole() || r.Count < 2 {
		return ramp
	}
	// In f32 the last elements can round to the stop, and are then held just short of it.
	last, stop := float32(float32(r.Count-1)*float32(r.Step))+float32(r.Start), float32(r.stop)
	limit := value.Number(float64(math.Nextafter32(stop, float32(r.Start))))
	switch {
	case r.Step > 0 && last >= stop:
		return c.apply(ops.Minimum, ramp, limit)
	case r.Step < 0 && last <= stop:
		return c.apply(ops.Maximum, ramp, limit)
	}
	return ramp
}

func linspace(c *Call) value.Value {
	return c.arrayResult(gpu.Linspace(c.ctx.Device, c.dtype(c.ctx.Device.DefaultFloat()), c.whole("n"), c.real("a"), c.real("b")))
}
