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
func (e *Arrays) accumulator(code ops.Code, t ir.Type) ir.Type {
	if code == ops.Add && t.Real() == ir.F32 {
		return ir.Promote(t, ir.F64)
	}
	return t
}

// unmasked puts a reduction's identity in place of the elements that the array's mask leaves out.
func (e *Arrays) unmasked(code ops.Code, a *array) *array {
	if a.mask == nil {
		return a
	}
	return e.mapped(ops.Where, a.mask, a, e.filled(e.identity(code, a.typ), a.dims))
}

func (e *Builder) identity(code ops.Code, t ir.Type) nest.Reg {
	return e.Scalar(t, graph.Identity(code, t))
}

// gathering reduces what element gives over some dims. All of it is in the block under way.
func (e *Arrays) gathering(code ops.Code, t ir.Type, dims []nest.Reg, element func(index []nest.Reg) nest.Reg) nest.Reg {
	wide := e.accumulator(code, t)
	total, identity := e.Variable(wide, ""), e.identity(code, wide)
	e.Set(total, identity)
	e.each(nest.AnyOrder, dims, func(index []nest.Reg) { e.Combine(code, total, e.Convert(element(index), wide), identity) })
	return e.Convert(e.Get(total), t)
}

// total reduces all elements, or those that the array's mask picks.
func (e *Arrays) total(code ops.Code, a *array) nest.Reg {
	a = e.unmasked(code, a)
	if a.flat != nil {
		a = e.flatten(a)
	}
	return e.gathering(code, a.typ, a.dims, a.at)
}

// along reduces one axis of several, into scratch memory. It also gives the loop that does the work.
func (e *Arrays) along(code ops.Code, a *array, axis int) (*array, *nest.Stmt) {
	kept := slices.Delete(slices.Clone(a.dims), axis, axis+1)
	element := func(index []nest.Reg, k nest.Reg) nest.Reg { return a.at(slices.Insert(slices.Clone(index), axis, k)) }
	// A work-item takes a result of its own. A processor wants its innermost loop to go along the last axis.
	if e.graph.Info().GPU || e.size(kept[axis:]) == e.Int(1) {
		result := e.placeIn(e.newScratch(a.typ, ""), kept)
		return result, e.each(nest.AnyOrder, kept, func(index []nest.Reg) {
			total := e.gathering(code, a.typ, a.dims[axis:axis+1], func(k []nest.Reg) nest.Reg { return element(index, k[0]) })
			e.Store(result.view.buffer.index, e.position(result.view, index), total)
		})
	}
	wide := e.accumulator(code, a.typ)
	totals := e.copied(e.filled(e.identity(code, wide), kept))
	var rows *nest.Stmt
	outer := e.each(nest.AnyOrder, kept[:axis], func(before []nest.Reg) {
		rows = e.each(nest.InOrder, a.dims[axis:axis+1], func(k []nest.Reg) {
			e.each(nest.AnyOrder, kept[axis:], func(after []nest.Reg) {
				index := slices.Concat(before, after)
				e.Store(totals.view.buffer.index, e.position(totals.view, index), e.Op(code, totals.at(index), e.Convert(element(index, k[0]), wide)))
			})
		})
	})
	return e.converted(totals, a.typ), cmp.Or(outer, rows)
}

// reducer is one call of a reduction.
type reducer struct {
	*Builder
	numbers   *Numbers
	arrays    *Arrays
	operators *Operators
	calls     *Calls

	arguments
	x    *array
	axes []int // descending; nil for all
}

func (c *Calls) reducer(args arguments) *reducer {
	r := &reducer{Builder: c.Builder, numbers: c.numbers, arrays: c.arrays, operators: c.operators, calls: c, arguments: args, x: args.get("x").array}
	c.refuseUnless(r.x != nil && !args.has("by") && !c.flag(args.get("skipnan")))
	if args.has("axis") || c.flag(args.get("keepdims")) {
		r.x = c.arrays.array(args.get("x"))
	}
	if args.has("axis") {
		r.axes = slices.Sorted(slices.Values(c.axes(args.get("axis"), r.x.rank())))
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
		return operand{number: r.numbers.elementNumber(r.arrays.total(code, a))}
	}
	for _, axis := range r.axes {
		a, _ = r.arrays.along(code, a, axis)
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
	return operand{array: r.arrays.permuted(x.array, axes)}
}

func (r *reducer) result(x operand) operand {
	if !r.calls.flag(r.get("keepdims")) {
		return x
	}
	r.refuseUnless(x.array != nil)
	return r.restored(x)
}

// count is how many elements go into each result.
func (r *reducer) count() operand {
	if r.x.mask != nil {
		return r.fold(ops.Add, r.arrays.converted(r.x.mask, ir.I64))
	}
	dims := r.x.dims
	if r.axes != nil {
		dims = nil
		for _, axis := range r.axes {
			dims = append(dims, r.x.dims[axis])
		}
	}
	return operand{number: r.numbers.integer(r.size(dims))}
}

func (r *reducer) op(code ops.Code, args ...operand) operand {
	return r.operators.apply(r.row(code), args...)
}

// guardRare deoptimises in the rare cases, such as overflow, that the interpreter takes more care over.
func (r *reducer) guardRare(holds operand) {
	if holds.array != nil {
		r.arrays.guardAll(holds.array)
	} else {
		r.guard(r.numbers.truth(holds))
	}
}

func (r *reducer) real(x float64) operand { return r.numbers.constant(value.Number(x)) }

func (r *reducer) terms() *array { return r.arrays.converted(r.x, max(r.x.typ, ir.I64)) }

func (r *reducer) sum() operand {
	return r.operators.guardedSum(r.terms(), func(x *array) *array { return x }, func(terms *array) operand { return r.fold(ops.Add, terms) })
}

func (r *reducer) product() operand {
	if r.x.items != nil && r.axes == nil && r.x.typ == ir.I64 { // of a shape
		total := r.real(1)
		for _, x := range r.x.items {
			total = r.op(ops.Mul, total, operand{number: x})
		}
		r.numbers.asInteger(total.number)
		return total
	}
	r.refuseUnless(r.x.typ <= ir.I64)
	return r.fold(ops.Mul, r.arrays.converted(r.x, ir.I64))
}

func (r *reducer) extreme(code ops.Code) operand {
	r.refuseUnless(!r.x.typ.IsComplex())
	r.guardRare(r.op(ops.Greater, r.count(), r.real(0)))
	return r.fold(code, r.x)
}

// place is the index of the first NaN, or else of the first extreme.
func (r *reducer) place(code ops.Code) operand {
	r.x = r.arrays.reusable(r.arrays.array(operand{array: r.x}))
	r.refuseUnless(r.x.typ != ir.Bool && len(r.axes) <= 1)
	x := operand{array: r.x}
	hits := r.op(ops.Equal, x, r.restored(r.extreme(code)))
	if r.x.typ.IsFloat() {
		hits = r.op(ops.Or, hits, r.op(ops.IsNaN, x))
	}
	numbers := r.arrays.numbered(r.x.dims)
	if r.axes != nil {
		numbers = generated(ir.I64, r.x.dims, func(index []nest.Reg) nest.Reg { return index[r.axes[0]] })
	}
	return r.fold(ops.Minimum, r.arrays.mapped(ops.Where, hits.array, numbers, r.arrays.filled(r.Int(largestArray), r.x.dims)))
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
	terms = r.arrays.inFloats(terms)
	total := r.fold(ops.Add, r.op(ops.Abs2, operand{array: terms}).array)
	sound := r.op(ops.And, r.op(ops.IsFinite, total), r.op(ops.GreaterEqual, total, r.op(ops.Mul, r.count(), r.real(safe))))
	if r.conservative() {
		sound = r.op(ops.Or, sound, r.op(ops.Not, r.fold(ops.Maximum, r.arrays.converted(terms, ir.Bool))))
	}
	r.guardRare(sound)
	return total
}

func (r *reducer) variance() operand {
	r.refuseUnless(r.x.typ > ir.I64 && r.get("ddof").number != nil && !r.numbers.typeOf(r.get("ddof")).IsComplex())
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
		return r.fold(ops.Add, r.op(ops.Abs, operand{array: r.arrays.inFloats(r.x)}).array)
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
		return func(r *reducer) operand { return r.fold(ops.Maximum, r.arrays.converted(r.x, ir.Bool)) }
	case "all":
		return func(r *reducer) operand { return r.fold(ops.Minimum, r.arrays.converted(r.x, ir.Bool)) }
	case "count":
		return func(r *reducer) operand { return r.fold(ops.Add, r.arrays.converted(r.arrays.converted(r.x, ir.Bool), ir.I64)) }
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
func (e *Operators) matrixProduct(x, y *array) operand {
	t := max(ir.Promote(x.typ, y.typ), ir.I64)
	shared := max(y.rank()-2, 0)
	e.guard(e.Op(ops.Equal, x.dims[x.rank()-1], y.dims[shared]))
	dims := slices.Clone(y.dims)
	dims[shared] = x.dims[x.rank()-1]
	matrices, summed := x.rank() > 1 && y.rank() > 1, 1
	y = y.withDims(dims)
	if y.rank() > 1 {
		x, summed = e.arrays.permuted(x, append(graph.Axes(x.rank()), -1)), 2
	}
	if matrices {
		y = e.arrays.permuted(y, slices.Insert(graph.Axes(y.rank()), shared, -1))
	}
	products := func(x *array) *array {
		return e.apply(e.row(ops.Mul), operand{array: x}, operand{array: e.arrays.converted(y, t)}).array
	}
	return e.guardedSum(e.arrays.converted(x, t), products, func(terms *array) operand {
		if terms.rank() == 1 {
			return operand{number: e.numbers.elementNumber(e.arrays.total(ops.Add, terms))}
		}
		result, loop := e.arrays.along(ops.Add, terms, terms.rank()-summed)
		if loop != nil {
			loop.Product = matrices
		}
		return operand{array: result}
	})
}
