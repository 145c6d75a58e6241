package primitive

import (
	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

func sorts() []Definition {
	return []Definition{
		define(builtin.Builtin{Name: "_sort", Params: "x, axis?, *, positions = false"}, forms[linePlan]{
			shape: func(c *builtin.Call) linePlan {
				p := alongLines(c)
				if c.Flag("positions") {
					p.Type = ir.I64
				}
				return p
			},
			array: func(c *builtin.Call, p linePlan) value.Value {
				if c.Flag("positions") {
					return c.ArrayResult(gpu.Argsort(p.x, p.axis))
				}
				return c.ArrayResult(gpu.Sort(p.x, p.axis))
			},
			noLoop: isAlgorithm,
			derivative: func(c *autodiff.Call) {
				axis := c.Axis(c.Spec("x").Rank())
				takenAlongVJP(c, c.Along("argsort", axis, c.Plain("x")), axis)
			},
		}),
		// It gives a vector with the elements of each result of a cover together, and in order. If two places among those
		// are named, only they need be right.
		define(builtin.Builtin{Name: "_sort_within", Params: "x, over, first?, second?"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				return Spec{Type: c.Array("x").Type(), Shape: graph.ShapeOf(c.Array("x").Shape().Size())}
			},
			array: func(c *builtin.Call, _ Spec) value.Value {
				var wanted *[2]int64
				if c.Has("first") {
					wanted = &[2]int64{int64(c.Whole("first")), int64(c.Whole("second"))}
				}
				return c.ArrayResult(coverOf(c).Sorted(c.Array("x"), wanted))
			},
			noLoop: isAlgorithm,
			derivative: func(c *autodiff.Call) {
				order, err := c.Plain("over").Table().Cover.Order(c.Plain("x").Array())
				if err != nil {
					c.Emitter.Fail("%w", err)
				}
				gatheredVJP(c, value.OfArray(order))
			},
		}),
		// It says where those of each result start in that vector.
		query(builtin.Builtin{Name: "_starts", Params: "over"}, func(c *builtin.Call) value.Value { return c.ArrayResult(coverOf(c).Starts()) }, nil),
		// It gives the different elements in order.
		define(builtin.Builtin{Name: "_distinct", Params: "x"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				return Spec{Type: c.Array("x").Type(), Shape: graph.Shape{Rank: 1}, IsOpen: true}
			},
			array:        func(c *builtin.Call, _ Spec) value.Value { return c.ArrayResult(gpu.Unique(c.Array("x"))) },
			noLoop:       isAlgorithm,
			noDerivative: "equal elements part at the least change",
		}),
	}
}
