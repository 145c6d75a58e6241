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
func (l *lowerer) rearranger(name string) func(arguments) *array {
	switch name {
	case "reshape":
		return l.reshape
	case "transpose":
		return l.transpose
	case "expand_dims":
		return func(args arguments) *array {
			a := l.array(args.get("x"))
			return l.permuted(a, slices.Insert(graph.Axes(a.rank()), l.lineAxis(args, a.rank()+1), -1))
		}
	case "reverse", "diff", "rotate", "cumsum":
		return func(args arguments) *array {
			a := l.array(args.get("x"))
			return l.alongLines(name, a, l.lineAxis(args, a.rank()), args)
		}
	case "concat":
		return l.concat
	case "stack":
		return func(args arguments) *array {
			l.refuseUnless(len(args.rest) > 1)
			return l.stacked(args.rest, l.lineAxis(args, l.array(args.rest[0]).rank()+1))
		}
	case "outer":
		return func(args arguments) *array {
			x, y := l.array(args.get("x")), l.array(args.get("y"))
			column, row := l.reshaped(x, []nest.Reg{l.size(x.dims), l.Int(1)}), l.reshaped(y, []nest.Reg{l.Int(1), l.size(y.dims)})
			return l.apply(l.row(ops.Mul), operand{array: column}, operand{array: row}).array
		}
	case "triu", "tril":
		return func(args arguments) *array {
			a, k := l.array(args.get("a")), l.wholeNumber(args.get("k"))
			l.refuseUnless(a.rank() > 1)
			comparison := map[string]ops.Code{"triu": ops.GreaterEqual, "tril": ops.LessEqual}[name]
			kept := generated(ir.Bool, a.dims, func(index []nest.Reg) nest.Reg {
				return l.Op(comparison, index[a.rank()-1], l.Op(ops.Add, index[a.rank()-2], k))
			})
			return l.mapped(ops.Where, kept, a, l.filled(l.Scalar(a.typ, ir.Scalar{}), a.dims))
		}
	}
	return nil
}

func (l *lowerer) reshape(args arguments) *array {
	a, dims := l.array(args.get("x")), l.sizes(args.rest...)
	size, open := l.size(a.dims), slices.Index(dims, l.Int(-1))
	if open >= 0 {
		dims[open] = l.Int(1)
		others := l.size(l.newDims(dims...))
		dims[open] = size
		if others != l.Int(1) {
			l.guard(l.Op(ops.Greater, others, l.Int(0)))
			dims[open] = l.Op(ops.FloorDiv, size, others)
		}
	}
	if slices.ContainsFunc(dims, func(dim nest.Reg) bool { return dim != l.Int(1) && !slices.Contains(a.dims, dim) }) || len(dims) > ir.MaxRank || len(dims) == 0 {
		l.newDims(dims...)
	}
	l.guard(l.Op(ops.Equal, l.size(dims), size))
	return l.reshaped(a, dims)
}

func (l *lowerer) transpose(args arguments) *array {
	a := l.array(args.get("x"))
	axes := graph.Axes(a.rank())
	slices.Reverse(axes)
	if args.has("axes") {
		axes = l.axes(args.get("axes"), a.rank())
	}
	l.refuseUnless(len(axes) == a.rank())
	return l.permuted(a, axes)
}

// run is evenly spaced elements along one axis.
func (l *lowerer) run(a *array, axis int, first, count nest.Reg, step int64) *array {
	var cuts []cut
	for _, size := range a.dims[:axis] {
		cuts = append(cuts, l.all(size))
	}
	return l.sliced(a, append(cuts, cut{first: first, count: count, step: l.Int(step)}))
}

func (l *lowerer) alongLines(name string, a *array, axis int, args arguments) *array {
	n, zero, one := a.dims[axis], l.Int(0), l.Int(1)
	switch name {
	case "reverse":
		return l.run(a, axis, l.Op(ops.Sub, n, one), n, -1)
	case "diff":
		a, n = l.reusable(a), l.notNegative(l.Op(ops.Sub, n, one))
		return l.apply(l.row(ops.Sub), operand{array: l.run(a, axis, one, n, 1)}, operand{array: l.run(a, axis, zero, n, 1)}).array
	case "rotate":
		k := l.Op(ops.Mod, l.wholeNumber(args.get("k")), n)
		rest := l.Op(ops.Sub, n, k)
		l.Assume(rest, 0, largestArray)
		return l.joined([]*array{l.run(a, axis, rest, k, 1), l.run(a, axis, zero, rest, 1)}, a.typ, axis)
	}
	return l.runningSums(l.guardedTerms(l.converted(a, max(a.typ, ir.I64))), axis)
}

func (l *lowerer) runningSums(a *array, axis int) *array {
	result, wide := l.placeIn(l.newScratch(a.typ, ""), a.dims), l.accumulator(ops.Add, a.typ)
	minusZero := math.Copysign(0, -1) // adding it changes nothing, not even -0
	l.each(nest.AnyOrder, slices.Delete(slices.Clone(a.dims), axis, axis+1), func(line []nest.Reg) {
		total := l.Variable(wide, "")
		l.Set(total, l.Scalar(wide, ir.NewScalar(wide, complex(minusZero, minusZero))))
		l.each(nest.InOrder, a.dims[axis:axis+1], func(k []nest.Reg) {
			index := slices.Insert(slices.Clone(line), axis, k[0])
			sum := l.Op(ops.Add, l.Get(total), l.Convert(a.at(index), wide))
			l.Set(total, sum)
			l.Store(result.view.buffer.index, l.position(result.view, index), l.Convert(sum, a.typ))
		})
	})
	return result
}

func (l *lowerer) concat(args arguments) *array {
	l.refuseUnless(len(args.rest) > 1 && slices.ContainsFunc(args.rest, operand.isArray) && areNumeric(args.rest))
	t := l.workingType(l.row(ops.Where), append([]operand{l.constant(value.Bool(true))}, args.rest...))
	parts, items := make([]*array, len(args.rest)), []*number{}
	for i, x := range args.rest {
		if x.number != nil {
			parts[i] = l.vectorOf(t, []*number{x.number})
		} else {
			parts[i] = l.array(x)
		}
		items = append(items, parts[i].items...)
		if parts[i].items == nil || parts[i].typ != t {
			items = make([]*number, longestLiteral+1)
		}
	}
	axis := l.lineAxis(args, parts[0].rank())
	if len(items) <= longestLiteral {
		return l.vectorOf(t, items)
	}
	return l.joined(parts, t, axis)
}

func (l *lowerer) stacked(given []operand, axis int) *array {
	t, parts := ir.Bool, make([]*array, len(given))
	for i, x := range given {
		a := l.array(x)
		l.refuseUnless(axis <= a.rank())
		t, parts[i] = ir.Promote(t, a.typ), l.permuted(a, slices.Insert(graph.Axes(a.rank()), axis, -1))
	}
	return l.joined(parts, t, axis)
}

// joined stores arrays end to end along an axis.
func (l *lowerer) joined(parts []*array, t ir.Type, axis int) *array {
	dims := slices.Clone(parts[0].dims)
	for _, a := range parts[1:] {
		l.refuseUnless(a.rank() == len(dims))
		for i, size := range a.dims {
			if i == axis {
				dims[i] = l.Op(ops.Add, dims[i], size)
			} else {
				l.guard(l.Op(ops.Equal, size, dims[i]))
			}
		}
	}
	result, start := l.placeIn(l.newScratch(t, ""), dims), l.Int(0)
	for _, a := range parts {
		l.copyInto(l.run(result, axis, start, a.dims[axis], 1), l.converted(a, t))
		start = l.Op(ops.Add, start, a.dims[axis])
	}
	return result
}
