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
			loop: small("_small_sort"),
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
			loop: sortWithinLoop,
			derivative: func(c *autodiff.Call) {
				order, err := c.Plain("over").Table().Cover.Order(c.Plain("x").Array())
				if err != nil {
					c.Emitter.Fail("%w", err)
				}
				gatheredVJP(c, value.OfArray(order))
			},
		}),
		// It says where those of each result start in that vector.
		query(builtin.Builtin{Name: "_starts", Params: "over"}, func(c *builtin.Call) value.Value { return c.ArrayResult(coverOf(c).Starts()) }, startsLoop),
		// It gives each key an i64 below some count, in the order of the keys; that count; and the different keys.
		query(builtin.Builtin{Name: "_numbered", Params: "keys"}, func(c *builtin.Call) value.Value {
			numbers, count, distinct, err := gpu.Numbered(c.Array("keys"))
			c.Check(err)
			return value.OfTuple([]value.Value{value.OfArray(numbers), builtin.Number(int(count)), value.OfArray(distinct)})
		}, small("_small_numbered")),
		// It gives the different elements in order.
		define(builtin.Builtin{Name: "_distinct", Params: "x"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				return Spec{Type: c.Array("x").Type(), Shape: graph.Shape{Rank: 1}, IsOpen: true}
			},
			array:      func(c *builtin.Call, _ Spec) value.Value { return c.ArrayResult(gpu.Unique(c.Array("x"))) },
			loop:       small("_small_distinct"),
			derivative: distinctVJP,
		}),
	}
}

// distinctVJP shares the cotangent of each result equally among the elements that have its value.
func distinctVJP(c *autodiff.Call) {
	places := c.Save(c.Builtin("searchsorted", c.Results[0].Plain(), c.Plain("x")))
	c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value {
		counts := p.Builtin("_count_bins", places, builtin.Number(autodiff.SpecOf(g).Size()))
		return p.Builtin("_gather", p.Div(g, p.Recast(counts, autodiff.SpecOf(g))), places)
	})
}

// sortWithinLoop moves the reduced axes to the end. What the cover leaves out becomes NaN, and so sorts last.
func sortWithinLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	v, x := loopCoverOf(c, args.Get("over")), c.Array(args, "x")
	if v.mask != nil {
		x = c.Compute(ops.Where, ofArray(v.mask), ofArray(x), v.real(math.NaN())).Array
	}
	kept := slices.DeleteFunc(graph.Axes(x.Rank()), func(axis int) bool { return slices.Contains(v.axes, axis) })
	x = c.Arrays.Permuted(x, append(kept, v.axes...))
	return c.CallSmallForm("_small_sort_within", ofArray(c.Arrays.Reshaped(x, []nest.Reg{c.Size(x.Dims)})), c.Integer(v.length()))
}

func startsLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	v := loopCoverOf(c, args.Get("over"))
	var dims []nest.Reg
	for axis, size := range v.x.Dims {
		if v.axes != nil && !slices.Contains(v.axes, axis) {
			dims = append(dims, size)
		} else if v.keepsDims {
			dims = append(dims, c.Int(1))
		}
	}
	if dims == nil {
		dims = []nest.Reg{c.Int(1)}
	}
	return c.Compute(ops.Mul, ofArray(c.Arrays.Numbered(dims)), c.Integer(v.length()))
}
