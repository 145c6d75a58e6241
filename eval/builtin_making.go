package eval

import (
	"math"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/ir"
)

func makingBuiltins() []builtin {
	return inGroup("Making", []builtin{{
		name: "zeros", params: "sizes..., dtype?", run: filledWith(0),
		help: "an array of zeros, from 1 to 4 sizes or a shape", example: "zeros(2, 3)",
	}, {
		name: "ones", params: "sizes..., dtype?", run: filledWith(1),
		help: "an array of ones, from 1 to 4 sizes or a shape", example: `ones(3, dtype="i64")`,
	}, {
		name: "full", params: "size, s, *, dtype?", run: full,
		help: "an array with s in every place; size is a length or a shape", example: "full(3, 7)",
	}, {
		name: "range", aliases: "arange", params: "start, stop?, step = 1, *, dtype?", run: rangeArray,
		help: "from start by step, ending before stop; range(n) counts from 0", example: "range(2, 10, 3)",
	}, {
		name: "linspace", params: "a, b, n, *, dtype?", run: linspace,
		help: "n evenly spaced values, the first a and the last b", example: "linspace(0, 1, 5)",
	}, {
		name: "eye", params: "n, *, dtype?",
		run: func(c *call) value {
			return c.arrayResult(c.in.dev.Eye(c.dtype(c.in.dev.DefaultFloat()), c.whole("n")))
		},
		help: "the n by n identity matrix", example: "eye(2)",
	}, {
		name: "rand", params: "sizes..., dtype?", run: random((*gpu.Device).Uniform),
		help: "random values, uniform from 0 up to 1", example: "seed(1); rand(3)",
	}, {
		name: "randn", params: "sizes..., dtype?", run: random((*gpu.Device).Normal),
		help: "random values, normal with mean 0 and variance 1", example: "seed(1); randn(3)",
	}, {
		name: "seed", params: "n", run: seed,
		help: "restarts the random numbers; a seed gives the same ones on every device", example: "seed(42); rand(2)",
	}})
}

func filledWith(x float64) func(*call) value {
	return func(c *call) value {
		dev := c.in.dev
		return c.arrayResult(dev.Full(c.dtype(dev.DefaultFloat()), c.sizes(c.rest...), gpu.Real(x).Number))
	}
}

func full(c *call) value {
	return c.arrayResult(c.in.dev.Full(c.dtype(c.in.literalType(c.arg("s"))), c.sizes(c.arg("size")), c.scalar("s")))
}

// ramp is the numbers that a call of range stands for.
type ramp struct {
	start, step float64
	count       int
}

// element rounds the product, as the engines do; the conversion stops Go from fusing it with the sum.
func (r ramp) element(i int) float64 { return float64(float64(i)*r.step) + r.start }

func readRamp(c *call) ramp {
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
	case count > wholeBound:
		c.fail("%.6g elements are too many; the limit is 2^53", count)
	}
	return ramp{start: start, step: step, count: int(max(count, 0))}
}

func rangeArray(c *call) value {
	r := readRamp(c)
	return c.arrayResult(c.in.dev.Ramp(c.dtype(c.in.dev.DefaultFloat()), r.count, r.start, r.step))
}

func linspace(c *call) value {
	return c.arrayResult(c.in.dev.Linspace(c.dtype(c.in.dev.DefaultFloat()), c.whole("n"), c.real("a"), c.real("b")))
}

func random(draw func(*gpu.Device, ir.Type, []int) (*gpu.Array, error)) func(*call) value {
	return func(c *call) value {
		return c.arrayResult(draw(c.in.dev, c.dtype(c.in.dev.DefaultFloat()), c.sizes(c.rest...)))
	}
}

func seed(c *call) value {
	n := c.whole("n")
	c.want("n", "0 or more", n >= 0)
	c.in.dev.Seed(uint64(n))
	return nothing()
}
