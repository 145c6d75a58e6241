package primitive

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the primitives that make an array from numbers. Such an array takes no memory until it is stored.

func generators() []Definition {
	return []Definition{define(builtin.Builtin{
		Name: "full", Params: "size, s, *, dtype?", Group: "Making",
		Help: "an array with s in every place; size is a length or a shape", Example: "full(3, 7)",
	}, forms[Spec]{
		shape: func(c *builtin.Call) Spec {
			return newArray(c, c.Dtype(value.LiteralType(c.Ctx.Device, c.Arg("s"))), c.Sizes(c.Arg("size")))
		},
		array: func(c *builtin.Call, s Spec) value.Value {
			element := graph.Value{Number: c.Scalar("s")}
			c.Result(c.Ctx.Device.Convert(element, s.Type)) // for its checks
			return value.OfArray(c.Ctx.Device.Constant(s.Type, s.Shape, ir.NewScalar(s.Type, element.Value)))
		},
		loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			x := args.Get("s")
			c.RefuseUnless(x.Number != nil)
			t := c.ArrayType(args.Get("dtype"), c.Numbers.LiteralType(c.Numbers.TypeOf(x), false))
			return ofArray(c.Arrays.Filled(c.Numbers.As(c.Operators.Conversion(x, t).Number, t), c.NewDims(c.Sizes(args.Get("size"))...)))
		},
		derivative: func(c *autodiff.Call) { c.VJP("s", autodiff.Identity) },
	}), define(builtin.Builtin{
		Name: "range", Aliases: "arange", Params: "start, stop?, step = 1, *, dtype?", Group: "Making",
		Help: "from start by step, ending before stop; range(n) counts from 0", Example: "range(2, 10, 3)",
	}, forms[rampPlan]{
		shape: func(c *builtin.Call) rampPlan {
			r := builtin.ReadRamp(c)
			return rampPlan{Spec{Type: c.Dtype(c.Ctx.Device.DefaultFloat()), Shape: graph.ShapeOf(int64(r.Count))}, r}
		},
		array:      rangeArray,
		loop:       rangeLoop,
		derivative: rangeVJP,
	}),
		// It is 0 to n - 1 as i64, followed by some axes of length 1.
		define(builtin.Builtin{Name: "_indices", Params: "n, trailing = 0"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				sizes := [ir.MaxRank]int{c.Whole("n"), 1, 1, 1, 1, 1, 1, 1}
				return Spec{Type: ir.I64, Shape: newShape(c, sizes[:1+c.Whole("trailing")])}
			},
			array: func(c *builtin.Call, s Spec) value.Value { return value.OfArray(c.Ctx.Device.Indices(s.Shape)) },
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				ones := slices.Repeat([]nest.Reg{c.Int(1)}, c.ConstantOf(args.Get("trailing")))
				return ofArray(c.Arrays.Numbered(append(c.NewDims(c.Numbers.WholeNumber(args.Get("n"))), ones...)))
			},
			noDerivative: givesIntegers,
		}), define(builtin.Builtin{
			Name: "rand", Params: "sizes..., dtype?", Group: "Random", IsFlat: true,
			Help: "random values, uniform from 0 up to 1; with no size, one number", Example: "seed(1); rand(3)",
		}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				if len(c.Rest) == 0 { // in the precision of a plain number, if the device has that
					return Spec{Type: newArray(c, c.Dtype(c.WidestFloat()), []int{1}).Type}
				}
				return newArray(c, c.Dtype(c.Ctx.Device.DefaultFloat()), c.Sizes(c.Rest...))
			},
			array: func(c *builtin.Call, s Spec) value.Value {
				if s.Shape.Rank == 0 && s.Type.IsFloat() {
					return value.Number(c.Ctx.Device.UniformNumber(s.Type))
				}
				return c.ArrayResult(c.Ctx.Device.Uniform(s.Type, s.Shape))
			},
			loop:         randomLoop,
			noDerivative: "its arguments are sizes",
		}),
		// It gives whether one random number may be computed from plain ones. If not, it is the element of an array: it must
		// have the same bits as that, and the functions of an OpenCL driver round in their own way.
		query(builtin.Builtin{Name: "_draws_plain_numbers"}, func(c *builtin.Call) value.Value {
			_, hasDriver := c.Ctx.Device.Engine().(ir.Compiler)
			return value.Bool(!hasDriver)
		}, func(c *intrinsic.Calls, _ intrinsic.Arguments) emit.Operand {
			return c.Numbers.Literal(value.Bool(drawsDoubles(c)))
		})}
}

func newArray(c *builtin.Call, t ir.Type, sizes []int) Spec {
	s, err := c.Ctx.Device.CheckNew(t, sizes)
	c.Check(err)
	return Spec{Type: t, Shape: s}
}

type rampPlan struct {
	Spec
	builtin.Ramp
}

func rangeArray(c *builtin.Call, r rampPlan) value.Value {
	t := r.Type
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

// rangeVJP gives nothing to the stop, which only decides the length.
func rangeVJP(c *autodiff.Call) {
	count := autodiff.SpecOf(c.Results[0]).Size()
	c.VJP("step", func(p *autodiff.Pass, g value.Value) value.Value { return p.Mul(g, p.Arange(0, count)) })
	if c.Has("stop") {
		c.VJP("start", autodiff.Identity)
	}
	c.Traced("start")
	c.Traced("stop")
}

func rangeLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	t, r := c.ArrayType(args.Get("dtype"), c.DefaultFloat), c.WholeRamp(args)
	c.RefuseUnless(t != ir.Bool)
	work := max(t.Real(), ir.I64)
	return ofArray(c.Arrays.Combined(t, func(i ...nest.Reg) nest.Reg {
		return c.Convert(c.Op(ops.Add, c.Op(ops.Mul, c.Convert(i[0], work), c.Convert(r.Step, work)), c.Convert(r.First, work)), t)
	}, c.Arrays.Numbered(c.NewDims(r.Count))))
}

// drawsDoubles is true in a kernel, so that every device draws the same. Outside one a number must be what the
// interpreter would draw, which on a device without doubles is an f32.
func drawsDoubles(c *intrinsic.Calls) bool { return c.InKernel || c.Device.Info().Doubles }

func randomLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	t, dims := ir.F64, []nest.Reg{c.Int(1)}
	if len(args.Rest) > 0 {
		dims = c.NewDims(c.Sizes(args.Rest...)...)
	}
	if len(args.Rest) > 0 || args.Has("dtype") || !drawsDoubles(c) {
		t = c.ArrayType(args.Get("dtype"), c.DefaultFloat)
	}
	c.RefuseUnless(t.IsFloat() && c.Nest.Recursion == nil)
	seed, stream, first := c.NextStream(dims)
	a := c.Arrays.Combined(t, func(i ...nest.Reg) nest.Reg { return c.Uniform(t, seed, stream, c.Op(ops.Add, first, i[0])) }, c.Arrays.Numbered(dims))
	a.Cost = ops.VectorCost
	switch {
	case len(args.Rest) > 0:
		return ofArray(a)
	case args.Has("dtype"):
		return emit.Operand{Number: c.Numbers.ElementNumber(a.At([]nest.Reg{c.Int(0)}))}
	}
	return emit.Operand{Number: c.Numbers.NumberOf(a.At([]nest.Reg{c.Int(0)}))}
}
