package emit

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Accumulator is the type in which a reduction gathers elements. Sums in single precision are made in double, since
// they are added in long runs, and not as a tree.
func (e *Arrays) Accumulator(code ops.Code, t ir.Type) ir.Type {
	if code == ops.Add && t.Real() == ir.F32 {
		return ir.Promote(t, ir.F64)
	}
	return t
}

// Unmasked puts a reduction's identity in place of the elements that the array's mask leaves out.
func (e *Arrays) Unmasked(code ops.Code, a *Array) *Array {
	if a.Mask == nil {
		return a
	}
	whole := e.Mapped(ops.Where, a.Mask, a, e.Filled(e.Identity(code, a.Type), a.Dims))
	whole.Mask = nil
	return whole
}

// gathering reduces what element gives over some dims. All of it is in the block under way.
func (e *Arrays) gathering(code ops.Code, t ir.Type, dims []nest.Reg, element func(index []nest.Reg) nest.Reg) nest.Reg {
	if !slices.ContainsFunc(dims, func(size nest.Reg) bool { return size != e.Int(1) }) {
		// With no loop of its own, a Combine would belong to the loop around it.
		return e.Op(code, e.Identity(code, t), element(slices.Repeat([]nest.Reg{e.Int(0)}, len(dims))))
	}
	wide := e.Accumulator(code, t)
	if e.InKernel && len(dims) == 1 && e.isShort(dims[0]) {
		total := e.Identity(code, wide)
		for _, x := range e.Elements(Generated(t, dims, element)) {
			total = e.Op(code, total, e.Convert(x, wide))
		}
		return e.Convert(total, t)
	}
	total, identity := e.Variable(wide, ""), e.Identity(code, wide)
	e.Set(total, identity)
	if e.IsDifferentiated && code == ops.Mul && t > ir.I64 { // only a sum has a derivative in any order
		e.Each(nest.InOrder, dims, func(index []nest.Reg) { e.Set(total, e.Op(code, e.Get(total), element(index))) })
	} else {
		e.Each(nest.AnyOrder, dims, func(index []nest.Reg) { e.Combine(code, total, e.Convert(element(index), wide), identity) })
	}
	return e.Convert(e.Get(total), t)
}

// Total reduces all elements, or those that the array's mask picks.
func (e *Arrays) Total(code ops.Code, a *Array) nest.Reg {
	a = e.Unmasked(code, a)
	if a.flat != nil {
		a = e.flatten(a)
	}
	if !e.isDifferentiatedExtreme(code, a) {
		return e.gathering(code, a.Type, a.Dims, a.At)
	}
	extreme := e.gathering(code, a.Type, a.Dims, e.Detached(a).At)
	terms, ties := e.tied(a, e.Filled(extreme, a.Dims))
	return e.Graft(extreme, e.Op(ops.Div, e.Total(ops.Add, terms), e.Total(ops.Add, ties)))
}

// isDifferentiatedExtreme reports whether a reduction must get the derivative of the mean of the elements that tie for it.
func (e *Arrays) isDifferentiatedExtreme(code ops.Code, a *Array) bool {
	return e.IsDifferentiated && a.Type > ir.I64 && (code == ops.Minimum || code == ops.Maximum)
}

// Detached has no derivatives.
func (e *Arrays) Detached(a *Array) *Array {
	return e.Combined(a.Type, func(x ...nest.Reg) nest.Reg { return e.Detach(x[0]) }, a)
}

// Grafted has the elements of one array, with the derivatives of another's.
func (e *Arrays) Grafted(a, like *Array) *Array {
	return e.Combined(a.Type, func(x ...nest.Reg) nest.Reg { return e.Graft(x[0], x[1]) }, a, like)
}

// tied gives the elements that equal their extreme or have made it NaN, and a 1 for each. All others are 0.
func (e *Arrays) tied(a, extremes *Array) (terms, ties *Array) {
	hits := e.Mapped(ops.Or, e.Mapped(ops.Equal, a, extremes), e.Mapped(ops.IsNaN, a))
	return e.Mapped(ops.Where, hits, a, e.Filled(e.Scalar(a.Type, ir.Scalar{}), a.Dims)), e.Converted(hits, a.Type)
}

// Along reduces one axis of several, into scratch memory. It also gives the loop that does the work.
func (e *Arrays) Along(code ops.Code, a *Array, axis int) (*Array, *nest.Stmt) {
	if !e.isDifferentiatedExtreme(code, a) {
		return e.along(code, a, axis)
	}
	extremes, loop := e.along(code, e.Detached(a), axis)
	terms, ties := e.tied(a, e.Remapped(extremes, a.Dims, func(index []nest.Reg) []nest.Reg { return slices.Delete(slices.Clone(index), axis, axis+1) }))
	terms, _ = e.along(ops.Add, terms, axis)
	ties, _ = e.along(ops.Add, ties, axis)
	return e.Grafted(extremes, e.Mapped(ops.Div, terms, ties)), loop
}

func (e *Arrays) along(code ops.Code, a *Array, axis int) (*Array, *nest.Stmt) {
	kept := slices.Delete(slices.Clone(a.Dims), axis, axis+1)
	element := func(index []nest.Reg, k nest.Reg) nest.Reg { return a.At(slices.Insert(slices.Clone(index), axis, k)) }
	// A work-item takes a result of its own. A processor wants its innermost loop to go along the last axis.
	if e.Device.Info().GPU || e.Size(kept[axis:]) == e.Int(1) {
		result := e.PlaceIn(e.NewScratch(a.Type, ""), kept)
		return result, e.Each(nest.AnyOrder, kept, func(index []nest.Reg) {
			total := e.gathering(code, a.Type, a.Dims[axis:axis+1], func(k []nest.Reg) nest.Reg { return element(index, k[0]) })
			e.Store(result.View.Buffer.Index, e.Position(result.View, index), total)
		})
	}
	wide := e.Accumulator(code, a.Type)
	totals := e.Copied(e.Filled(e.Identity(code, wide), kept))
	var rows *nest.Stmt
	outer := e.Each(nest.AnyOrder, kept[:axis], func(before []nest.Reg) {
		rows = e.Each(nest.InOrder, a.Dims[axis:axis+1], func(k []nest.Reg) {
			e.Each(nest.AnyOrder, kept[axis:], func(after []nest.Reg) {
				index := slices.Concat(before, after)
				e.Store(totals.View.Buffer.Index, e.Position(totals.View, index), e.Op(code, totals.At(index), e.Convert(element(index, k[0]), wide)))
			})
		})
	})
	return e.Converted(totals, a.Type), cmp.Or(outer, rows)
}

// GuardAll deoptimises unless every element holds.
func (e *Arrays) GuardAll(holds *Array) { e.Guard(e.Total(ops.Minimum, holds)) }
