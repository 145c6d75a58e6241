package primitive

import (
	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/dsp"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

func signals() []Definition {
	// With half, x is real, and it gives what rfft does.
	return []Definition{define(builtin.Builtin{Name: "_fourier", Params: "x, axis?, inverse, half?"}, forms[linePlan]{
		shape: func(c *builtin.Call) linePlan {
			p := alongLines(c)
			p.Type = gpu.FloatTypeOf(c.Ctx.Device, p.Type).Complex()
			p.Shape.Dims[p.axis] = directionOf(c).Results(p.Shape.Dims[p.axis])
			return p
		},
		array: func(c *builtin.Call, p linePlan) value.Value {
			return c.ArrayResult(dsp.FFT(p.x, p.axis, directionOf(c)))
		},
		loop:       small("_small_fourier"),
		derivative: fourierVJP,
	}),
		// It gives the real lines of n elements whose rfft is x.
		define(builtin.Builtin{Name: "_fourier_to_real", Params: "x, axis, n"}, forms[linePlan]{
			shape: func(c *builtin.Call) linePlan {
				p := alongLines(c)
				p.Type, p.Shape.Dims[p.axis] = gpu.FloatTypeOf(c.Ctx.Device, p.Type).Real(), int64(c.Whole("n"))
				return p
			},
			array: func(c *builtin.Call, p linePlan) value.Value {
				return c.ArrayResult(dsp.InverseOfHalf(p.x, p.axis, p.Shape.Dims[p.axis]))
			},
			loop: small("_small_fourier_to_real"),
			derivative: func(c *autodiff.Call) {
				axis := builtin.Number(c.Axis(c.Spec("x").Rank()))
				c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value { return p.Builtin("_fourier_to_real_back", g, axis) })
			},
		}),
		// It gives count of the sums of the full convolution of two vectors of one type, from first on.
		define(builtin.Builtin{Name: "_convolve", Params: "x, h, first, count"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				return Spec{Type: c.Array("x").Type(), Shape: graph.ShapeOf(int64(c.Whole("count")))}
			},
			array: func(c *builtin.Call, s Spec) value.Value {
				return c.ArrayResult(dsp.Convolve(c.Array("x"), c.Array("h"), int64(c.Whole("first")), s.Shape.Size()))
			},
			loop:         small("_small_convolve"),
			noDerivative: "convolve has its own, which serves each of its methods",
		}),
		// It takes from each element of a matrix the sum of weights[j] times the result j + 1 places before it in its row.
		define(builtin.Builtin{Name: "_feed_back", Params: "x, weights"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec { return specOf(c.Array("x")) },
			array: func(c *builtin.Call, _ Spec) value.Value {
				return c.ArrayResult(dsp.FeedBack(c.Array("x"), c.Array("weights")))
			},
			loop:       small("_small_feed_back"),
			derivative: feedBackVJP,
		})}
}

func directionOf(c *builtin.Call) dsp.Direction {
	switch {
	case c.Flag("inverse"):
		return dsp.Inverse
	case c.Has("half"):
		return dsp.Half
	}
	return dsp.Forward
}

// fourierVJP transforms the other way, since the adjoint of the transform is n times its inverse.
func fourierVJP(c *autodiff.Call) {
	sizes, isInverse, isHalf := c.Spec("x").Sizes, c.Plain("inverse").Re != 0, c.Has("half")
	axis := c.Axis(len(sizes))
	along, n := builtin.Number(axis), builtin.Number(sizes[axis])
	c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value {
		switch {
		case isInverse:
			return p.Div(p.Builtin("_fourier", g, along, value.Bool(false)), n)
		case isHalf:
			return p.Builtin("_half_fourier_back", g, along, n)
		}
		return p.Mul(p.Builtin("_fourier", g, along, value.Bool(true)), n)
	})
}

// feedBackVJP has both pullbacks start from u, the cotangent fed back from the other end.
func feedBackVJP(c *autodiff.Call) {
	weights, y := c.Saved("weights"), c.SavedResult()
	c.Through(func(p *autodiff.Pass, g value.Value) value.Value {
		return p.Along("reverse", 1, p.Builtin("_feed_back", p.Along("reverse", 1, g), p.Conj(weights)))
	}, []autodiff.Edge{{Parameter: "x", Pull: autodiff.Identity}, {Parameter: "weights", Pull: func(p *autodiff.Pass, u value.Value) value.Value {
		sums := make([]value.Value, autodiff.SpecOf(weights).Size())
		for j := range sums {
			sums[j] = p.Builtin("sum", p.Times(u, p.Along("shift", 1, y, builtin.Number(j+1)))).Settled()
		}
		return p.Op(ops.Neg, p.Stack(sums))
	}}})
}
