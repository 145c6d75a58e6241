package primitive

import (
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

// This file has the primitives that read or write at the positions in an array.

func gathers() []Definition {
	return []Definition{
		// It reads x at row-major positions, which must be in range. Unlike x[indices], it stays lazy.
		define(builtin.Builtin{Name: "_gather", Params: "x, indices"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec { return Spec{Type: c.Array("x").Type(), Shape: c.Array("indices").Shape()} },
			array: func(c *builtin.Call, _ Spec) value.Value {
				return c.Gather(c.Array("x"), c.Convert(c.Arg("indices"), ir.I64))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				x := c.Arrays.Reusable(c.Array(args, "x"))
				return ofArray(c.Arrays.AtPositions(x, c.Arrays.Converted(c.Array(args, "indices"), ir.I64)))
			},
			derivative: func(c *autodiff.Call) { gatheredVJP(c, c.Plain("indices")) },
		}),
		// It checks indices into an axis of length n, and counts them from the start.
		define(builtin.Builtin{Name: "_in_range", Params: "indices, n"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec { return Spec{Type: ir.I64, Shape: c.Array("indices").Shape()} },
			array: func(c *builtin.Call, _ Spec) value.Value {
				return c.ArrayResult(gpu.CheckedIndices(c.Array("indices"), c.Whole("n")))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				return ofArray(c.Subscripts.GuardedIndices(c.Array(args, "indices"), c.Numbers.WholeNumber(args.Get("n"))))
			},
			noDerivative: givesIntegers,
		}), define(builtin.Builtin{
			Name: "find", Params: "mask", Group: "Structure",
			Help: "the indices of the true or nonzero elements, as i64; a matrix counts row by row", Example: "find([5, 1, 7] > 2)",
		}, forms[Spec]{
			shape: func(*builtin.Call) Spec { return Spec{Type: ir.I64, Shape: graph.Shape{Rank: 1}, IsOpen: true} },
			array: func(c *builtin.Call, _ Spec) value.Value { return c.ArrayResult(gpu.Find(c.Array("mask"))) },
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				mask := c.Arrays.Converted(c.Array(args, "mask"), ir.Bool)
				return ofArray(c.Arrays.Compact(ofArray(c.Subscripts.Selected(c.Arrays.Numbered(mask.Dims), []emit.Operand{ofArray(mask)}))))
			},
			noDerivative: givesIntegers,
		}), define(builtin.Builtin{
			Name: "add_at", Params: "v, indices, x", Group: "Grouping", Method: builtin.InPlace, OnNumbers: true,
			Help: "v with x added at the indices; unlike in v[indices] += x, repeats add up", Example: "v = zeros(3); v.add_at([0, 0, 2], [1, 2, 5])",
		}, forms[Spec]{
			shape: func(c *builtin.Call) Spec { return specOf(c.Array("v")) },
			array: func(c *builtin.Call, _ Spec) value.Value {
				return c.ArrayResult(gpu.AddAt(c.Array("v"), c.ArrayOrNumber("indices"), c.Numeric("x").Operand()))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				return addAtLoop(c, c.Array(args, "v"), c.Elements(args.Get("indices")), args.Get("x"))
			},
			derivative: func(c *autodiff.Call) {
				indices := c.Save(c.Plain("indices"))
				c.VJP("v", autodiff.Identity)
				c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value { return p.Index(g, indices) })
			},
		}),
		// It counts how often each of 0 to n - 1 occurs among some i64 indices, or adds up their weights.
		// It passes over -1, which only _bin gives.
		define(builtin.Builtin{Name: "_count_bins", Params: "indices, n, weights?"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				s := Spec{Type: ir.I64, Shape: graph.ShapeOf(int64(c.Whole("n")))}
				if c.Has("weights") {
					s.Type = max(c.Array("weights").Type(), ir.I64)
				}
				return s
			},
			array: func(c *builtin.Call, _ Spec) value.Value {
				if c.Has("weights") {
					return c.ArrayResult(gpu.SumBins(c.Array("indices"), c.Whole("n"), c.Array("weights")))
				}
				return c.ArrayResult(gpu.CountBins(c.Array("indices"), c.Whole("n")))
			},
			loop: func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
				weights, t := c.Integer(c.Int(1)), ir.I64
				if args.Has("weights") {
					weights, t = args.Get("weights"), max(c.Array(args, "weights").Type, ir.I64)
				}
				n, indices := c.NewDims(c.Numbers.WholeNumber(args.Get("n")))[0], c.Compute(ops.Add, args.Get("indices"), c.Integer(c.Int(1))).Array
				if weights.Array != nil {
					c.RefuseUnless(weights.Array.Rank() == indices.Rank())
					c.Arrays.Fitted(ofArray(indices), ir.I64, weights.Array.Dims) // neither may broadcast
				}
				sums := addAtLoop(c, c.Arrays.Filled(c.Scalar(t, ir.Scalar{}), []nest.Reg{c.Op(ops.Add, n, c.Int(1))}), indices, weights)
				return ofArray(c.Arrays.Run(sums.Array, 0, c.Int(1), n, 1))
			},
			derivative: func(c *autodiff.Call) {
				indices := c.Save(c.Plain("indices"))
				c.VJP("weights", autodiff.Selecting(func(p *autodiff.Pass, g value.Value) value.Value {
					return p.Masked(p.Op(ops.GreaterEqual, indices, builtin.Number(0)), p.Index(g, indices))
				}))
			},
		}),
		// It counts the elements between each two of some evenly spaced edges, or else gives the bin of each element or -1.
		define(builtin.Builtin{Name: "_bin", Params: "x, edges, locates = false"}, forms[Spec]{
			shape: func(c *builtin.Call) Spec {
				if c.Flag("locates") {
					return converted(c, ir.I64)
				}
				return Spec{Type: ir.I64, Shape: graph.ShapeOf(c.Array("edges").Shape().Size() - 1)}
			},
			array: func(c *builtin.Call, _ Spec) value.Value {
				if c.Flag("locates") {
					return c.ArrayResult(gpu.BinNumbers(c.Array("x"), c.Array("edges")))
				}
				return c.ArrayResult(gpu.Histogram(c.Array("x"), c.Array("edges")))
			},
			loop:         small("_small_bin"),
			noDerivative: givesIntegers,
		}),
	}
}

// gatheredVJP is for a result that has the elements of x at some row-major positions.
func gatheredVJP(c *autodiff.Call, positions value.Value) {
	from := c.Spec("x")
	c.Save(positions)
	c.VJP("x", autodiff.Selecting(func(p *autodiff.Pass, g value.Value) value.Value { return p.ScatterAdd(g, positions, from.Sizes...) }))
}

func addAtLoop(c *intrinsic.Calls, v, indices *emit.Array, x emit.Operand) emit.Operand {
	c.RefuseUnless(v.Type != ir.Bool && indices.Type != ir.Bool)
	wide := c.Arrays.Accumulator(ops.Add, v.Type)
	sums := c.Arrays.Copied(c.Arrays.Converted(v, wide))
	picks := c.Subscripts.Selection(sums, []emit.Operand{ofArray(indices)})
	terms := c.Arrays.Converted(c.Arrays.Fitted(x, v.Type, picks.Dims), wide)
	c.Arrays.Each(nest.InOrder, picks.Dims, func(index []nest.Reg) {
		place := picks.Source(index)
		c.Store(sums.View.Buffer.Index, c.Position(sums.View, place), c.Op(ops.Add, sums.At(place), terms.At(index)))
	})
	sums.Items = nil
	return ofArray(c.Arrays.Converted(sums, v.Type))
}
