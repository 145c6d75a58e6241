package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// accumulator is the type in which a reduction gathers elements. Sums in single precision are made in double, since
// they are added in long runs, and not as a tree.
func (l *lowerer) accumulator(code ops.Code, t ir.Type) ir.Type {
	if code == ops.Add && t.Real() == ir.F32 {
		return ir.Promote(t, ir.F64)
	}
	return t
}

// unmasked puts a reduction's identity in place of the elements that the array's mask leaves out.
func (l *lowerer) unmasked(code ops.Code, a *array) *array {
	if a.mask == nil {
		return a
	}
	return l.mapped(ops.Where, a.mask, a, l.filled(l.identity(code, a.typ), a.dims))
}

func (l *lowerer) identity(code ops.Code, t ir.Type) nest.Reg {
	return l.Scalar(t, graph.Identity(code, t))
}

// gathering reduces what element gives over some dims. All of it is in the block under way.
func (l *lowerer) gathering(code ops.Code, t ir.Type, dims []nest.Reg, element func(index []nest.Reg) nest.Reg) nest.Reg {
	wide := l.accumulator(code, t)
	total, identity := l.Variable(wide, ""), l.identity(code, wide)
	l.Set(total, identity)
	l.each(nest.AnyOrder, dims, func(index []nest.Reg) { l.Combine(code, total, l.Convert(element(index), wide), identity) })
	return l.Convert(l.Get(total), t)
}

// total reduces all elements, or those that the array's mask picks.
func (l *lowerer) total(code ops.Code, a *array) nest.Reg {
	a = l.unmasked(code, a)
	if a.flat != nil {
		a = l.flatten(a)
	}
	return l.gathering(code, a.typ, a.dims, a.at)
}

// along reduces one axis of several, into scratch memory. It also gives the loop that does the work.
func (l *lowerer) along(code ops.Code, a *array, axis int) (*array, *nest.Stmt) {
	kept := slices.Delete(slices.Clone(a.dims), axis, axis+1)
	element := func(index []nest.Reg, k nest.Reg) nest.Reg { return a.at(slices.Insert(slices.Clone(index), axis, k)) }
	// A work-item takes a result of its own. A processor wants its innermost loop to go along the last axis.
	if l.Graph().Info().GPU || l.size(kept[axis:]) == l.Int(1) {
		result := l.placeIn(l.newScratch(a.typ, ""), kept)
		return result, l.each(nest.AnyOrder, kept, func(index []nest.Reg) {
			total := l.gathering(code, a.typ, a.dims[axis:axis+1], func(k []nest.Reg) nest.Reg { return element(index, k[0]) })
			l.Store(result.view.buffer.index, l.position(result.view, index), total)
		})
	}
	wide := l.accumulator(code, a.typ)
	totals := l.copied(l.filled(l.identity(code, wide), kept))
	var rows *nest.Stmt
	outer := l.each(nest.AnyOrder, kept[:axis], func(before []nest.Reg) {
		rows = l.each(nest.InOrder, a.dims[axis:axis+1], func(k []nest.Reg) {
			l.each(nest.AnyOrder, kept[axis:], func(after []nest.Reg) {
				index := slices.Concat(before, after)
				l.Store(totals.view.buffer.index, l.position(totals.view, index), l.Op(code, totals.at(index), l.Convert(element(index, k[0]), wide)))
			})
		})
	})
	return l.converted(totals, a.typ), cmp.Or(outer, rows)
}

// reducer is one call of a reduction.
type reducer struct {
	*lowerer
	arguments
	x    *array
	axes []int // descending; nil for all
}

func (l *lowerer) reducer(args arguments) *reducer {
	r := &reducer{lowerer: l, arguments: args, x: args.get("x").array}
	l.refuseUnless(r.x != nil && !args.has("by") && !l.flag(args.get("skipnan")))
	if args.has("axis") || l.flag(args.get("keepdims")) {
		r.x = l.array(args.get("x"))
	}
	if args.has("axis") {
		r.axes = slices.Sorted(slices.Values(l.axes(args.get("axis"), r.x.rank())))
		slices.Reverse(r.axes)
		if len(r.axes) == r.x.rank() {
			r.axes = nil
		}
	}
	return r
}

// fold gives a number, or an array without the reduced axes.
func (r *reducer) fold(code ops.Code, a *array) operand {
	if r.axes == nil {
		return operand{number: r.elementNumber(r.total(code, a))}
	}
	for _, axis := range r.axes {
		a, _ = r.along(code, a, axis)
	}
	return operand{array: a}
}

// restored gives a result the reduced axes back, with length 1.
func (r *reducer) restored(x operand) operand {
	if x.array == nil {
		return x
	}
	axes := graph.Axes(x.array.rank())
	for _, axis := range slices.Backward(r.axes) {
		axes = slices.Insert(axes, axis, -1)
	}
	return operand{array: r.permuted(x.array, axes)}
}

func (r *reducer) result(x operand) operand {
	if !r.flag(r.get("keepdims")) {
		return x
	}
	r.refuseUnless(x.array != nil)
	return r.restored(x)
}

// count is how many elements go into each result.
func (r *reducer) count() operand {
	if r.x.mask != nil {
		return r.fold(ops.Add, r.converted(r.x.mask, ir.I64))
	}
	dims := r.x.dims
	if r.axes != nil {
		dims = nil
		for _, axis := range r.axes {
			dims = append(dims, r.x.dims[axis])
		}
	}
	return operand{number: r.integer(r.size(dims))}
}

func (r *reducer) op(code ops.Code, args ...operand) operand { return r.apply(r.row(code), args...) }

// guardRare deoptimises in the rare cases, such as overflow, that the interpreter takes more care over.
func (r *reducer) guardRare(holds operand) {
	if holds.array != nil {
		r.guardAll(holds.array)
	} else {
		r.guard(r.truth(holds))
	}
}

func (r *reducer) real(x float64) operand { return r.constant(value.Number(x)) }

func (r *reducer) terms() *array { return r.converted(r.x, max(r.x.typ, ir.I64)) }

func (r *reducer) sum() operand {
	return r.guardedSum(r.terms(), func(x *array) *array { return x }, func(terms *array) operand { return r.fold(ops.Add, terms) })
}

func (r *reducer) product() operand {
	if r.x.items != nil && r.axes == nil && r.x.typ == ir.I64 { // of a shape
		total := r.real(1)
		for _, x := range r.x.items {
			total = r.op(ops.Mul, total, operand{number: x})
		}
		r.asInteger(total.number)
		return total
	}
	r.refuseUnless(r.x.typ <= ir.I64)
	return r.fold(ops.Mul, r.converted(r.x, ir.I64))
}

func (r *reducer) extreme(code ops.Code) operand {
	r.refuseUnless(!r.x.typ.IsComplex())
	r.guardRare(r.op(ops.Greater, r.count(), r.real(0)))
	return r.fold(code, r.x)
}

// place is the index of the first NaN, or else of the first extreme.
func (r *reducer) place(code ops.Code) operand {
	r.x = r.reusable(r.array(operand{array: r.x}))
	r.refuseUnless(r.x.typ != ir.Bool && len(r.axes) <= 1)
	x := operand{array: r.x}
	hits := r.op(ops.Equal, x, r.restored(r.extreme(code)))
	if r.x.typ.IsFloat() {
		hits = r.op(ops.Or, hits, r.op(ops.IsNaN, x))
	}
	numbers := r.numbered(r.x.dims)
	if r.axes != nil {
		numbers = generated(ir.I64, r.x.dims, func(index []nest.Reg) nest.Reg { return index[r.axes[0]] })
	}
	return r.fold(ops.Minimum, r.mapped(ops.Where, hits.array, numbers, r.filled(r.Int(largestArray), r.x.dims)))
}

func (r *reducer) mean() operand {
	r.refuseUnless(r.x.typ != ir.I64) // large integers need an origin
	mean := r.op(ops.Div, r.fold(ops.Add, r.terms()), r.count())
	if r.x.typ != ir.Bool { // the sum may have overflowed
		r.guardRare(r.op(ops.Or, r.op(ops.IsFinite, mean), r.op(ops.Equal, r.count(), r.real(0))))
	}
	return mean
}

// squares adds squared magnitudes that neither overflow nor vanish.
func (r *reducer) squares(terms *array) operand {
	safe := 0x1p-969
	if !terms.typ.IsDouble() {
		safe = 0x1p-102
	}
	terms = r.inFloats(terms)
	total := r.fold(ops.Add, r.op(ops.Abs2, operand{array: terms}).array)
	sound := r.op(ops.And, r.op(ops.IsFinite, total), r.op(ops.GreaterEqual, total, r.op(ops.Mul, r.count(), r.real(safe))))
	if r.conservative() {
		sound = r.op(ops.Or, sound, r.op(ops.Not, r.fold(ops.Maximum, r.converted(terms, ir.Bool))))
	}
	r.guardRare(sound)
	return total
}

func (r *reducer) variance() operand {
	r.refuseUnless(r.x.typ > ir.I64 && r.get("ddof").number != nil && !r.typeOf(r.get("ddof")).IsComplex())
	deviations, n := r.op(ops.Sub, operand{array: r.x}, r.restored(r.mean())), r.count()
	// The deviations' own mean would be zero but for the rounding of the first, and corrects for it.
	drift := r.op(ops.Div, r.op(ops.Abs2, r.fold(ops.Add, deviations.array)), n)
	squares := r.op(ops.Maximum, r.op(ops.Sub, r.squares(deviations.array), drift), r.real(0))
	return r.op(ops.Div, squares, r.op(ops.Maximum, r.op(ops.Sub, n, r.get("ddof")), r.real(0)))
}

func (r *reducer) norm() operand {
	p := r.get("p").number
	r.refuseUnless(p != nil && (p.value == r.Real(1) || p.value == r.Real(2)))
	if p.value == r.Real(1) {
		return r.fold(ops.Add, r.op(ops.Abs, operand{array: r.inFloats(r.x)}).array)
	}
	return r.op(ops.Sqrt, r.squares(r.x))
}

// reduction gives nil for a name that is none that can be lowered.
func reduction(name string) func(*reducer) operand {
	switch name {
	case "sum":
		return (*reducer).sum
	case "prod":
		return (*reducer).product
	case "mean":
		return (*reducer).mean
	case "var":
		return (*reducer).variance
	case "std":
		return func(r *reducer) operand { return r.op(ops.Sqrt, r.variance()) }
	case "rms":
		return func(r *reducer) operand { return r.op(ops.Sqrt, r.op(ops.Div, r.squares(r.x), r.count())) }
	case "norm":
		return (*reducer).norm
	case "min", "max":
		return func(r *reducer) operand { return r.extreme(extremeOf(name)) }
	case "argmin", "argmax":
		return func(r *reducer) operand { return r.place(extremeOf(name)) }
	case "any":
		return func(r *reducer) operand { return r.fold(ops.Maximum, r.converted(r.x, ir.Bool)) }
	case "all":
		return func(r *reducer) operand { return r.fold(ops.Minimum, r.converted(r.x, ir.Bool)) }
	case "count":
		return func(r *reducer) operand { return r.fold(ops.Add, r.converted(r.converted(r.x, ir.Bool), ir.I64)) }
	}
	return nil
}

func extremeOf(name string) ops.Code {
	if strings.HasSuffix(name, "min") {
		return ops.Minimum
	}
	return ops.Maximum
}

// matrixProduct lines the operands up on the axis that they share, multiplies them and adds along that.
func (l *lowerer) matrixProduct(x, y *array) operand {
	t := max(ir.Promote(x.typ, y.typ), ir.I64)
	shared := max(y.rank()-2, 0)
	l.guard(l.Op(ops.Equal, x.dims[x.rank()-1], y.dims[shared]))
	dims := slices.Clone(y.dims)
	dims[shared] = x.dims[x.rank()-1]
	matrices, summed := x.rank() > 1 && y.rank() > 1, 1
	y = y.withDims(dims)
	if y.rank() > 1 {
		x, summed = l.permuted(x, append(graph.Axes(x.rank()), -1)), 2
	}
	if matrices {
		y = l.permuted(y, slices.Insert(graph.Axes(y.rank()), shared, -1))
	}
	products := func(x *array) *array {
		return l.apply(l.row(ops.Mul), operand{array: x}, operand{array: l.converted(y, t)}).array
	}
	return l.guardedSum(l.converted(x, t), products, func(terms *array) operand {
		if terms.rank() == 1 {
			return operand{number: l.elementNumber(l.total(ops.Add, terms))}
		}
		result, loop := l.along(ops.Add, terms, terms.rank()-summed)
		if loop != nil {
			loop.Product = matrices
		}
		return operand{array: result}
	})
}
