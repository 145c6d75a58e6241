package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func makingBuiltins() []builtin.Builtin {
	return builtin.InGroup("Making", []builtin.Builtin{{
		Name: "zeros", Params: "sizes..., dtype?", Run: filledWith(0),
		Help: "an array of zeros, from 1 to 8 sizes or a shape", Example: "zeros(2, 3)",
	}, {
		Name: "ones", Params: "sizes..., dtype?", Run: filledWith(1),
		Help: "an array of ones, from 1 to 8 sizes or a shape", Example: `ones(3, dtype="i64")`,
	}, {
		Name: "full", Params: "size, s, *, dtype?", Run: full,
		Help: "an array with s in every place; size is a length or a shape", Example: "full(3, 7)",
	}, {
		Name: "zeros_like", Aliases: "empty_like", Params: "x, dtype?",
		Run:  func(c *builtin.Call) value.Value { return filledLike(c, value.Number(0)) },
		Help: "zeros with the shape and type of x", Example: "zeros_like(i64([5, 6]))",
	}, {
		Name: "ones_like", Params: "x, dtype?",
		Run:  func(c *builtin.Call) value.Value { return filledLike(c, value.Number(1)) },
		Help: "ones with the shape and type of x", Example: "ones_like([[5, 6]])",
	}, {
		Name: "full_like", Params: "x, s, dtype?",
		Run: func(c *builtin.Call) value.Value {
			return filledLike(c, value.FromDevice(graph.Value{Number: c.Scalar("s")}))
		},
		Help: "s in every place, with the shape and type of x, which must be able to hold it", Example: "full_like([5, 6], 0.5)",
	}, {
		Name: "range", Aliases: "arange", Params: "start, stop?, step = 1, *, dtype?", Run: rangeArray,
		Help: "from start by step, ending before stop; range(n) counts from 0", Example: "range(2, 10, 3)",
	}, {
		Name: "linspace", Params: "a, b, n, *, dtype?", Run: linspace,
		Help: "n evenly spaced values, the first a and the last b", Example: "linspace(0, 1, 5)",
	}, {
		Name: "eye", Params: "n, *, dtype?",
		Run: func(c *builtin.Call) value.Value {
			return c.ArrayResult(gpu.Eye(c.Ctx.Device, c.Dtype(c.Ctx.Device.DefaultFloat()), c.Whole("n")))
		},
		Help: "the n by n identity matrix", Example: "eye(2)",
	}})
}

func filledWith(x float64) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		dev := c.Ctx.Device
		return c.ArrayResult(gpu.Full(dev, c.Dtype(dev.DefaultFloat()), c.Sizes(c.Rest...), graph.Real(x).Number))
	}
}

func full(c *builtin.Call) value.Value {
	return c.ArrayResult(gpu.Full(c.Ctx.Device, c.Dtype(value.LiteralType(c.Ctx.Device, c.Arg("s"))), c.Sizes(c.Arg("size")), c.Scalar("s")))
}

func filledLike(c *builtin.Call, s value.Value) value.Value {
	x := c.Numeric("x")
	t := c.Dtype(value.TypeOf(x))
	if graph.CheckAssignable(s.Operand(), t) != nil {
		c.Fail("%s does not fit in %s; give another type with dtype=", s.Describe(), t)
	}
	if x.IsScalar() {
		return c.Convert(s, t)
	}
	return c.ArrayResult(gpu.Full(c.Ctx.Device, t, x.Array().Sizes(), s.Operand().Number))
}

func rangeArray(c *builtin.Call) value.Value {
	r := builtin.ReadRamp(c)
	t := c.Dtype(c.Ctx.Device.DefaultFloat())
	if t == ir.I64 && r.Count > 0 {
		value.CheckFitsI64(c.Ctx.Device, c.At.Site, value.Number(r.Start))
		value.CheckFitsI64(c.Ctx.Device, c.At.Site, value.Number(r.Element(r.Count-1)))
	}
	ramp := c.ArrayResult(gpu.Ramp(c.Ctx.Device, t, r.Count, r.Start, r.Step))
	if t != ir.F32 || r.IsWhole() || r.Count < 2 {
		return ramp
	}
	// In f32 the last elements can round to the stop, and are then held just short of it.
	last, stop := float32(float32(r.Count-1)*float32(r.Step))+float32(r.Start), float32(r.Stop)
	limit := value.Number(float64(math.Nextafter32(stop, float32(r.Start))))
	switch {
	case r.Step > 0 && last >= stop:
		return c.Apply(ops.Minimum, ramp, limit)
	case r.Step < 0 && last <= stop:
		return c.Apply(ops.Maximum, ramp, limit)
	}
	return ramp
}

func linspace(c *builtin.Call) value.Value {
	return c.ArrayResult(gpu.Linspace(c.Ctx.Device, c.Dtype(c.Ctx.Device.DefaultFloat()), c.Whole("n"), c.Real("a"), c.Real("b")))
}
