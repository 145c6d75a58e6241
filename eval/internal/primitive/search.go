package primitive

import (
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

func searches() []Definition {
	return []Definition{define(builtin.Builtin{
		Name: "searchsorted", Params: `sorted, x, side = "left"`, Group: "Grouping", OnNumbers: true,
		Help:    `where each x would go in an ascending vector, as i64: before the elements that equal it, or with side="right" after them`,
		Example: "searchsorted([1, 2, 4], [0, 2, 5])",
	}, forms[Spec]{
		shape: func(c *builtin.Call) Spec {
			c.Array("sorted")
			return converted(c, ir.I64)
		},
		array: func(c *builtin.Call, _ Spec) value.Value {
			return c.Result(gpu.SearchSorted(c.Array("sorted"), c.Arg("x").Operand(), c.OneOf("side", "left", "right") == "right"))
		},
		loop:         searchSortedLoop,
		noDerivative: givesIntegers,
	}),
		// It gives the place of the last of the first n sorted values that is not above each x, or else 0. It checks nothing.
		define(builtin.Builtin{Name: "_search", Params: "sorted, x, n"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec { return converted(c, ir.I64) },
			array: func(c *builtin.Call, _ Spec) value.Value {
				return c.ArrayResult(gpu.LastNotAbove(c.Array("sorted"), c.Array("x"), c.Whole("n")))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				notAbove := func(element, x nest.Reg) nest.Reg { return c.Op(ops.LessEqual, element, x) }
				counts := countBefore(c, c.Array(args, "sorted"), c.Numbers.WholeNumber(args.Get("n")), c.Array(args, "x"), notAbove)
				return ofArray(c.Arrays.Combined(ir.I64, func(count ...nest.Reg) nest.Reg {
					return c.Op(ops.Maximum, c.Op(ops.Sub, count[0], c.Int(1)), c.Int(0))
				}, counts))
			},
			noDerivative: givesIntegers,
		})}
}

func searchSortedLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	sorted, x, side := c.Array(args, "sorted"), args.Get("x"), c.Text(args.Get("side"))
	t := max(commonType(c, ofArray(sorted), x), ir.I64)
	c.RefuseUnless(sorted.Rank() == 1 && !t.IsComplex() && (side == "left" || side == "right"))
	sorted = c.Arrays.Reusable(c.Arrays.Converted(sorted, t))
	// NaN is the greatest value.
	less := func(a, b nest.Reg) nest.Reg {
		return c.Op(ops.And, c.Op(ops.Not, c.Op(ops.GreaterEqual, a, b)), c.Op(ops.Equal, a, a))
	}
	notGreater := func(a, b nest.Reg) nest.Reg { return c.Op(ops.Not, less(b, a)) }
	pairs := c.NotNegative(c.Op(ops.Sub, sorted.Dims[0], c.Int(1)))
	ascends := c.Arrays.Combined(ir.Bool, func(pair ...nest.Reg) nest.Reg { return notGreater(pair[0], pair[1]) },
		c.Arrays.Run(sorted, 0, c.Int(0), pairs, 1), c.Arrays.Run(sorted, 0, c.Int(1), pairs, 1))
	all := c.Everywhere(ofArray(ascends))
	c.OnFailure("searchsorted: the vector must be in ascending order; sort it first")
	c.Guard(all)
	before := less
	if side == "right" {
		before = notGreater
	}
	if x.Number != nil {
		count := countBefore(c, sorted, sorted.Dims[0], c.Arrays.VectorOf(t, []*emit.Number{x.Number}), before).At([]nest.Reg{c.Int(0)})
		c.Assume(count, 0, emit.LargestArray)
		return emit.Operand{Number: c.Numbers.ElementNumber(count)}
	}
	return ofArray(countBefore(c, sorted, sorted.Dims[0], c.Arrays.Converted(c.Arrays.Compact(x), t), before))
}

// countBefore counts, by bisection, how many of the first n sorted values are before each x.
func countBefore(c *intrinsic.Calls, sorted *emit.Array, n nest.Reg, x *emit.Array, before func(element, x nest.Reg) nest.Reg) *emit.Array {
	// At least the number of bits in n, even if the logarithm is a little off, and 0 for 0.
	bits := c.Convert(c.Op(ops.Log2, c.Convert(c.Op(ops.Maximum, n, c.Int(1)), ir.F64)), ir.I64)
	steps := c.Op(ops.Minimum, c.Op(ops.Add, bits, c.Int(2)), n)
	c.Assume(steps, 0, 64)
	counts := c.Arrays.PlaceIn(c.Arrays.NewScratch(ir.I64, ""), x.Dims)
	c.Arrays.Each(nest.AnyOrder, x.Dims, func(index []nest.Reg) {
		sought, low, high := x.At(index), c.Variable(ir.I64, ""), c.Variable(ir.I64, "")
		c.Set(low, c.Int(0))
		c.Set(high, n)
		c.Arrays.Each(nest.InOrder, []nest.Reg{steps}, func([]nest.Reg) {
			from, to := c.Get(low), c.Get(high)
			middle := c.Op(ops.ShiftRight, c.Op(ops.Add, from, to), c.Int(1))
			element := sorted.At([]nest.Reg{c.Op(ops.Minimum, middle, c.Op(ops.Sub, n, c.Int(1)))})
			isBefore := c.Op(ops.And, c.Op(ops.Less, from, to), before(element, sought))
			c.Set(low, c.Op(ops.Where, isBefore, c.Op(ops.Add, middle, c.Int(1)), from))
			c.Set(high, c.Op(ops.Where, isBefore, to, middle))
		})
		c.Store(counts.View.Buffer.Index, c.Position(counts.View, index), c.Get(low))
	})
	return counts
}
