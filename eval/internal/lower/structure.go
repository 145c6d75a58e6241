package lower

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// rearranger gives the built-in of that name that moves the elements of arrays about, or nil.
func (c *Calls) rearranger(name string) func(arguments) *array {
	switch name {
	case "reshape":
		return c.reshape
	case "transpose":
		return c.transpose
	case "expand_dims":
		return func(args arguments) *array {
			a := c.arrays.array(args.get("x"))
			return c.arrays.permuted(a, slices.Insert(graph.Axes(a.rank()), c.lineAxis(args, a.rank()+1), -1))
		}
	case "reverse", "diff", "rotate", "cumsum":
		return func(args arguments) *array {
			a := c.arrays.array(args.get("x"))
			return c.alongLines(name, a, c.lineAxis(args, a.rank()), args)
		}
	case "concat":
		return c.concat
	case "stack":
		return func(args arguments) *array {
			c.refuseUnless(len(args.rest) > 1)
			return c.arrays.stacked(args.rest, c.lineAxis(args, c.arrays.array(args.rest[0]).rank()+1))
		}
	case "outer":
		return func(args arguments) *array {
			x, y := c.arrays.array(args.get("x")), c.arrays.array(args.get("y"))
			column, row := c.arrays.reshaped(x, []nest.Reg{c.size(x.dims), c.Int(1)}), c.arrays.reshaped(y, []nest.Reg{c.Int(1), c.size(y.dims)})
			return c.operators.apply(c.row(ops.Mul), operand{array: column}, operand{array: row}).array
		}
	case "triu", "tril":
		return func(args arguments) *array {
			a, k := c.arrays.array(args.get("a")), c.numbers.wholeNumber(args.get("k"))
			c.refuseUnless(a.rank() > 1)
			comparison := map[string]ops.Code{"triu": ops.GreaterEqual, "tril": ops.LessEqual}[name]
			kept := generated(ir.Bool, a.dims, func(index []nest.Reg) nest.Reg {
				return c.Op(comparison, index[a.rank()-1], c.Op(ops.Add, index[a.rank()-2], k))
			})
			return c.arrays.mapped(ops.Where, kept, a, c.arrays.filled(c.Scalar(a.typ, ir.Scalar{}), a.dims))
		}
	}
	return nil
}

func (c *Calls) reshape(args arguments) *array {
	a, dims := c.arrays.array(args.get("x")), c.sizes(args.rest...)
	size, open := c.size(a.dims), slices.Index(dims, c.Int(-1))
	if open >= 0 {
		dims[open] = c.Int(1)
		others := c.size(c.newDims(dims...))
		dims[open] = size
		if others != c.Int(1) {
			c.guard(c.Op(ops.Greater, others, c.Int(0)))
			dims[open] = c.Op(ops.FloorDiv, size, others)
		}
	}
	if slices.ContainsFunc(dims, func(dim nest.Reg) bool { return dim != c.Int(1) && !slices.Contains(a.dims, dim) }) || len(dims) > ir.MaxRank || len(dims) == 0 {
		c.newDims(dims...)
	}
	c.guard(c.Op(ops.Equal, c.size(dims), size))
	return c.arrays.reshaped(a, dims)
}

func (c *Calls) transpose(args arguments) *array {
	a := c.arrays.array(args.get("x"))
	axes := graph.Axes(a.rank())
	slices.Reverse(axes)
	if args.has("axes") {
		axes = c.axes(args.get("axes"), a.rank())
	}
	c.refuseUnless(len(axes) == a.rank())
	return c.arrays.permuted(a, axes)
}

// run is evenly spaced elements along one axis.
func (e *Arrays) run(a *array, axis int, first, count nest.Reg, step int64) *array {
	var cuts []cut
	for _, size := range a.dims[:axis] {
		cuts = append(cuts, e.all(size))
	}
	return e.sliced(a, append(cuts, cut{first: first, count: count, step: e.Int(step)}))
}

func (c *Calls) alongLines(name string, a *array, axis int, args arguments) *array {
	n, zero, one := a.dims[axis], c.Int(0), c.Int(1)
	switch name {
	case "reverse":
		return c.arrays.run(a, axis, c.Op(ops.Sub, n, one), n, -1)
	case "diff":
		a, n = c.arrays.reusable(a), c.notNegative(c.Op(ops.Sub, n, one))
		return c.operators.apply(c.row(ops.Sub), operand{array: c.arrays.run(a, axis, one, n, 1)}, operand{array: c.arrays.run(a, axis, zero, n, 1)}).array
	case "rotate":
		k := c.Op(ops.Mod, c.numbers.wholeNumber(args.get("k")), n)
		rest := c.Op(ops.Sub, n, k)
		c.Assume(rest, 0, largestArray)
		return c.arrays.joined([]*array{c.arrays.run(a, axis, rest, k, 1), c.arrays.run(a, axis, zero, rest, 1)}, a.typ, axis)
	}
	return c.runningSums(c.operators.guardedTerms(c.arrays.converted(a, max(a.typ, ir.I64))), axis)
}

func (c *Calls) runningSums(a *array, axis int) *array {
	result, wide := c.arrays.placeIn(c.arrays.newScratch(a.typ, ""), a.dims), c.arrays.accumulator(ops.Add, a.typ)
	minusZero := math.Copysign(0, -1) // adding it changes nothing, not even -0
	c.arrays.each(nest.AnyOrder, slices.Delete(slices.Clone(a.dims), axis, axis+1), func(line []nest.Reg) {
		total := c.Variable(wide, "")
		c.Set(total, c.Scalar(wide, ir.NewScalar(wide, complex(minusZero, minusZero))))
		c.arrays.each(nest.InOrder, a.dims[axis:axis+1], func(k []nest.Reg) {
			index := slices.Insert(slices.Clone(line), axis, k[0])
			sum := c.Op(ops.Add, c.Get(total), c.Convert(a.at(index), wide))
			c.Set(total, sum)
			c.Store(result.view.buffer.index, c.position(result.view, index), c.Convert(sum, a.typ))
		})
	})
	return result
}

func (c *Calls) concat(args arguments) *array {
	c.refuseUnless(len(args.rest) > 1 && slices.ContainsFunc(args.rest, operand.isArray) && areNumeric(args.rest))
	t := c.operators.workingType(c.row(ops.Where), append([]operand{c.numbers.constant(value.Bool(true))}, args.rest...))
	parts, items := make([]*array, len(args.rest)), []*number{}
	for i, x := range args.rest {
		if x.number != nil {
			parts[i] = c.arrays.vectorOf(t, []*number{x.number})
		} else {
			parts[i] = c.arrays.array(x)
		}
		items = append(items, parts[i].items...)
		if parts[i].items == nil || parts[i].typ != t {
			items = make([]*number, longestLiteral+1)
		}
	}
	axis := c.lineAxis(args, parts[0].rank())
	if len(items) <= longestLiteral {
		return c.arrays.vectorOf(t, items)
	}
	return c.arrays.joined(parts, t, axis)
}

func (e *Arrays) stacked(given []operand, axis int) *array {
	t, parts := ir.Bool, make([]*array, len(given))
	for i, x := range given {
		a := e.array(x)
		e.refuseUnless(axis <= a.rank())
		t, parts[i] = ir.Promote(t, a.typ), e.permuted(a, slices.Insert(graph.Axes(a.rank()), axis, -1))
	}
	return e.joined(parts, t, axis)
}

// joined stores arrays end to end along an axis.
func (e *Arrays) joined(parts []*array, t ir.Type, axis int) *array {
	dims := slices.Clone(parts[0].dims)
	for _, a := range parts[1:] {
		e.refuseUnless(a.rank() == len(dims))
		for i, size := range a.dims {
			if i == axis {
				dims[i] = e.Op(ops.Add, dims[i], size)
			} else {
				e.guard(e.Op(ops.Equal, size, dims[i]))
			}
		}
	}
	result, start := e.placeIn(e.newScratch(t, ""), dims), e.Int(0)
	for _, a := range parts {
		e.copyInto(e.run(result, axis, start, a.dims[axis], 1), e.converted(a, t))
		start = e.Op(ops.Add, start, a.dims[axis])
	}
	return result
}
