package intrinsic

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// rearranger gives the built-in of that name that moves the elements of arrays about, or nil.
func (c *Calls) rearranger(name string) func(Arguments) *emit.Array {
	switch name {
	case "reshape":
		return c.reshape
	case "transpose":
		return c.transpose
	case "expand_dims":
		return func(args Arguments) *emit.Array {
			a := c.arrays.Compact(args.get("x"))
			return c.arrays.Permuted(a, slices.Insert(graph.Axes(a.Rank()), c.lineAxis(args, a.Rank()+1), -1))
		}
	case "reverse", "diff", "rotate", "cumsum":
		return func(args Arguments) *emit.Array {
			a := c.arrays.Compact(args.get("x"))
			return c.alongLines(name, a, c.lineAxis(args, a.Rank()), args)
		}
	case "concat":
		return c.concat
	case "stack":
		return func(args Arguments) *emit.Array {
			c.RefuseUnless(len(args.rest) > 1)
			return c.arrays.Stacked(args.rest, c.lineAxis(args, c.arrays.Compact(args.rest[0]).Rank()+1))
		}
	case "outer":
		return func(args Arguments) *emit.Array {
			x, y := c.arrays.Compact(args.get("x")), c.arrays.Compact(args.get("y"))
			column, row := c.arrays.Reshaped(x, []nest.Reg{c.Size(x.Dims), c.Int(1)}), c.arrays.Reshaped(y, []nest.Reg{c.Int(1), c.Size(y.Dims)})
			return c.operators.Compute(c.Row(ops.Mul), emit.Operand{Array: column}, emit.Operand{Array: row}).Array
		}
	case "triu", "tril":
		return func(args Arguments) *emit.Array {
			a, k := c.arrays.Compact(args.get("a")), c.numbers.WholeNumber(args.get("k"))
			c.RefuseUnless(a.Rank() > 1)
			comparison := map[string]ops.Code{"triu": ops.GreaterEqual, "tril": ops.LessEqual}[name]
			kept := emit.Generated(ir.Bool, a.Dims, func(index []nest.Reg) nest.Reg {
				return c.Op(comparison, index[a.Rank()-1], c.Op(ops.Add, index[a.Rank()-2], k))
			})
			return c.arrays.Mapped(ops.Where, kept, a, c.arrays.Filled(c.Scalar(a.Type, ir.Scalar{}), a.Dims))
		}
	}
	return nil
}

func (c *Calls) reshape(args Arguments) *emit.Array {
	a, dims := c.arrays.Compact(args.get("x")), c.sizes(args.rest...)
	size, open := c.Size(a.Dims), slices.Index(dims, c.Int(-1))
	if open >= 0 {
		dims[open] = c.Int(1)
		others := c.Size(c.newDims(dims...))
		dims[open] = size
		if others != c.Int(1) {
			c.Guard(c.Op(ops.Greater, others, c.Int(0)))
			dims[open] = c.Op(ops.FloorDiv, size, others)
		}
	}
	if slices.ContainsFunc(dims, func(dim nest.Reg) bool { return dim != c.Int(1) && !slices.Contains(a.Dims, dim) }) || len(dims) > ir.MaxRank || len(dims) == 0 {
		c.newDims(dims...)
	}
	c.Guard(c.Op(ops.Equal, c.Size(dims), size))
	return c.arrays.Reshaped(a, dims)
}

func (c *Calls) transpose(args Arguments) *emit.Array {
	a := c.arrays.Compact(args.get("x"))
	axes := graph.Axes(a.Rank())
	slices.Reverse(axes)
	if args.has("axes") {
		axes = c.axes(args.get("axes"), a.Rank())
	}
	c.RefuseUnless(len(axes) == a.Rank())
	return c.arrays.Permuted(a, axes)
}

func (c *Calls) alongLines(name string, a *emit.Array, axis int, args Arguments) *emit.Array {
	n, zero, one := a.Dims[axis], c.Int(0), c.Int(1)
	switch name {
	case "reverse":
		return c.arrays.Run(a, axis, c.Op(ops.Sub, n, one), n, -1)
	case "diff":
		a, n = c.arrays.Reusable(a), c.NotNegative(c.Op(ops.Sub, n, one))
		later, earlier := c.arrays.Run(a, axis, one, n, 1), c.arrays.Run(a, axis, zero, n, 1)
		return c.operators.Compute(c.Row(ops.Sub), emit.Operand{Array: later}, emit.Operand{Array: earlier}).Array
	case "rotate":
		k := c.Op(ops.Mod, c.numbers.WholeNumber(args.get("k")), n)
		rest := c.Op(ops.Sub, n, k)
		c.Assume(rest, 0, emit.LargestArray)
		return c.arrays.Joined([]*emit.Array{c.arrays.Run(a, axis, rest, k, 1), c.arrays.Run(a, axis, zero, rest, 1)}, a.Type, axis)
	}
	return c.runningSums(c.operators.GuardedTerms(c.arrays.Converted(a, max(a.Type, ir.I64))), axis)
}

func (c *Calls) runningSums(a *emit.Array, axis int) *emit.Array {
	result, wide := c.arrays.PlaceIn(c.arrays.NewScratch(a.Type, ""), a.Dims), c.arrays.Accumulator(ops.Add, a.Type)
	minusZero := math.Copysign(0, -1) // adding it changes nothing, not even -0
	c.arrays.Each(nest.AnyOrder, slices.Delete(slices.Clone(a.Dims), axis, axis+1), func(line []nest.Reg) {
		total := c.Variable(wide, "")
		c.Set(total, c.Scalar(wide, ir.NewScalar(wide, complex(minusZero, minusZero))))
		c.arrays.Each(nest.InOrder, a.Dims[axis:axis+1], func(k []nest.Reg) {
			index := slices.Insert(slices.Clone(line), axis, k[0])
			sum := c.Op(ops.Add, c.Get(total), c.Convert(a.At(index), wide))
			c.Set(total, sum)
			c.Store(result.View.Buffer.Index, c.Position(result.View, index), c.Convert(sum, a.Type))
		})
	})
	return result
}

func (c *Calls) concat(args Arguments) *emit.Array {
	c.RefuseUnless(len(args.rest) > 1 && slices.ContainsFunc(args.rest, emit.Operand.IsArray) && emit.AreNumeric(args.rest))
	t := c.operators.WorkingType(c.Row(ops.Where), append([]emit.Operand{c.numbers.Literal(value.Bool(true))}, args.rest...))
	parts, items := make([]*emit.Array, len(args.rest)), []*emit.Number{}
	for i, x := range args.rest {
		if x.Number != nil {
			parts[i] = c.arrays.VectorOf(t, []*emit.Number{x.Number})
		} else {
			parts[i] = c.arrays.Compact(x)
		}
		items = append(items, parts[i].Items...)
		if parts[i].Items == nil || parts[i].Type != t {
			items = make([]*emit.Number, emit.LongestLiteral+1)
		}
	}
	axis := c.lineAxis(args, parts[0].Rank())
	if len(items) <= emit.LongestLiteral {
		return c.arrays.VectorOf(t, items)
	}
	return c.arrays.Joined(parts, t, axis)
}
