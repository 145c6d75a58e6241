package intrinsic

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// reducer is one call of a reduction.
type reducer struct {
	*emit.Builder
	numbers   *emit.Numbers
	arrays    *emit.Arrays
	operators *emit.Operators
	calls     *Calls

	Arguments
	x    *emit.Array
	axes []int // descending; nil for all
}

func (c *Calls) reducer(args Arguments) *reducer {
	r := &reducer{Builder: c.Builder, numbers: c.numbers, arrays: c.arrays, operators: c.operators, calls: c, Arguments: args, x: args.get("x").Array}
	c.RefuseUnless(r.x != nil && !args.has("by") && !c.flag(args.get("skipnan")))
	if args.has("axis") || c.flag(args.get("keepdims")) {
		r.x = c.arrays.Compact(args.get("x"))
	}
	if args.has("axis") {
		r.axes = slices.Sorted(slices.Values(c.axes(args.get("axis"), r.x.Rank())))
		slices.Reverse(r.axes)
		if len(r.axes) == r.x.Rank() {
			r.axes = nil
		}
	}
	return r
}

// fold gives a number, or an array without the reduced axes.
func (r *reducer) fold(code ops.Code, a *emit.Array) emit.Operand {
	if r.axes == nil {
		return emit.Operand{Number: r.numbers.ElementNumber(r.arrays.Total(code, a))}
	}
	for _, axis := range r.axes {
		a, _ = r.arrays.Along(code, a, axis)
	}
	return emit.Operand{Array: a}
}

// restored gives a result the reduced axes back, with length 1.
func (r *reducer) restored(x emit.Operand) emit.Operand {
	if x.Array == nil {
		return x
	}
	axes := graph.Axes(x.Array.Rank())
	for _, axis := range slices.Backward(r.axes) {
		axes = slices.Insert(axes, axis, -1)
	}
	return emit.Operand{Array: r.arrays.Permuted(x.Array, axes)}
}

func (r *reducer) result(x emit.Operand) emit.Operand {
	if !r.calls.flag(r.get("keepdims")) {
		return x
	}
	r.RefuseUnless(x.Array != nil)
	return r.restored(x)
}

// count is how many elements go into each result.
func (r *reducer) count() emit.Operand {
	if r.x.Mask != nil {
		return r.fold(ops.Add, r.arrays.Converted(r.x.Mask, ir.I64))
	}
	dims := r.x.Dims
	if r.axes != nil {
		dims = nil
		for _, axis := range r.axes {
			dims = append(dims, r.x.Dims[axis])
		}
	}
	return emit.Operand{Number: r.numbers.Integer(r.Size(dims))}
}

func (r *reducer) op(code ops.Code, args ...emit.Operand) emit.Operand {
	return r.operators.Compute(r.Row(code), args...)
}

// guardRare deoptimises in the rare cases, such as overflow, that the interpreter takes more care over.
func (r *reducer) guardRare(holds emit.Operand) {
	if holds.Array != nil {
		r.arrays.GuardAll(holds.Array)
	} else {
		r.Guard(r.numbers.Truth(holds))
	}
}

func (r *reducer) real(x float64) emit.Operand { return r.numbers.Literal(value.Number(x)) }

func (r *reducer) terms() *emit.Array { return r.arrays.Converted(r.x, max(r.x.Type, ir.I64)) }

func (r *reducer) sum() emit.Operand {
	add := func(terms *emit.Array) emit.Operand { return r.fold(ops.Add, terms) }
	return r.operators.GuardedSum(r.terms(), func(x *emit.Array) *emit.Array { return x }, add)
}

func (r *reducer) product() emit.Operand {
	if r.x.Items != nil && r.axes == nil && r.x.Type == ir.I64 { // of a shape
		total := r.real(1)
		for _, x := range r.x.Items {
			total = r.op(ops.Mul, total, emit.Operand{Number: x})
		}
		r.numbers.AsInteger(total.Number)
		return total
	}
	r.RefuseUnless(r.x.Type <= ir.I64)
	return r.fold(ops.Mul, r.arrays.Converted(r.x, ir.I64))
}

func (r *reducer) extreme(code ops.Code) emit.Operand {
	r.RefuseUnless(!r.x.Type.IsComplex())
	r.guardRare(r.op(ops.Greater, r.count(), r.real(0)))
	return r.fold(code, r.x)
}

// place is the index of the first NaN, or else of the first extreme.
func (r *reducer) place(code ops.Code) emit.Operand {
	r.x = r.arrays.Reusable(r.arrays.Compact(emit.Operand{Array: r.x}))
	r.RefuseUnless(r.x.Type != ir.Bool && len(r.axes) <= 1)
	x := emit.Operand{Array: r.x}
	hits := r.op(ops.Equal, x, r.restored(r.extreme(code)))
	if r.x.Type.IsFloat() {
		hits = r.op(ops.Or, hits, r.op(ops.IsNaN, x))
	}
	numbers := r.arrays.Numbered(r.x.Dims)
	if r.axes != nil {
		numbers = emit.Generated(ir.I64, r.x.Dims, func(index []nest.Reg) nest.Reg { return index[r.axes[0]] })
	}
	return r.fold(ops.Minimum, r.arrays.Mapped(ops.Where, hits.Array, numbers, r.arrays.Filled(r.Int(emit.LargestArray), r.x.Dims)))
}

func (r *reducer) mean() emit.Operand {
	r.RefuseUnless(r.x.Type != ir.I64) // large integers need an origin
	mean := r.op(ops.Div, r.fold(ops.Add, r.terms()), r.count())
	if r.x.Type != ir.Bool { // the sum may have overflowed
		r.guardRare(r.op(ops.Or, r.op(ops.IsFinite, mean), r.op(ops.Equal, r.count(), r.real(0))))
	}
	return mean
}

// squares adds squared magnitudes that neither overflow nor vanish.
func (r *reducer) squares(terms *emit.Array) emit.Operand {
	safe := 0x1p-969
	if !terms.Type.IsDouble() {
		safe = 0x1p-102
	}
	terms = r.arrays.InFloats(terms)
	total := r.fold(ops.Add, r.op(ops.Abs2, emit.Operand{Array: terms}).Array)
	sound := r.op(ops.And, r.op(ops.IsFinite, total), r.op(ops.GreaterEqual, total, r.op(ops.Mul, r.count(), r.real(safe))))
	if r.Conservative() {
		sound = r.op(ops.Or, sound, r.op(ops.Not, r.fold(ops.Maximum, r.arrays.Converted(terms, ir.Bool))))
	}
	r.guardRare(sound)
	return total
}

func (r *reducer) variance() emit.Operand {
	r.RefuseUnless(r.x.Type > ir.I64 && r.get("ddof").Number != nil && !r.numbers.TypeOf(r.get("ddof")).IsComplex())
	deviations, n := r.op(ops.Sub, emit.Operand{Array: r.x}, r.restored(r.mean())), r.count()
	// The deviations' own mean would be zero but for the rounding of the first, and corrects for it.
	drift := r.op(ops.Div, r.op(ops.Abs2, r.fold(ops.Add, deviations.Array)), n)
	squares := r.op(ops.Maximum, r.op(ops.Sub, r.squares(deviations.Array), drift), r.real(0))
	return r.op(ops.Div, squares, r.op(ops.Maximum, r.op(ops.Sub, n, r.get("ddof")), r.real(0)))
}

func (r *reducer) norm() emit.Operand {
	p := r.get("p").Number
	r.RefuseUnless(p != nil && (p.Value == r.Real(1) || p.Value == r.Real(2)))
	if p.Value == r.Real(1) {
		return r.fold(ops.Add, r.op(ops.Abs, emit.Operand{Array: r.arrays.InFloats(r.x)}).Array)
	}
	return r.op(ops.Sqrt, r.squares(r.x))
}

// reduction gives nil for a name that is none that can be lowered.
func reduction(name string) func(*reducer) emit.Operand {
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
		return func(r *reducer) emit.Operand { return r.op(ops.Sqrt, r.variance()) }
	case "rms":
		return func(r *reducer) emit.Operand { return r.op(ops.Sqrt, r.op(ops.Div, r.squares(r.x), r.count())) }
	case "norm":
		return (*reducer).norm
	case "min", "max":
		return func(r *reducer) emit.Operand { return r.extreme(extremeOf(name)) }
	case "argmin", "argmax":
		return func(r *reducer) emit.Operand { return r.place(extremeOf(name)) }
	case "any":
		return func(r *reducer) emit.Operand { return r.fold(ops.Maximum, r.arrays.Converted(r.x, ir.Bool)) }
	case "all":
		return func(r *reducer) emit.Operand { return r.fold(ops.Minimum, r.arrays.Converted(r.x, ir.Bool)) }
	case "count":
		return func(r *reducer) emit.Operand {
			return r.fold(ops.Add, r.arrays.Converted(r.arrays.Converted(r.x, ir.Bool), ir.I64))
		}
	}
	return nil
}

func extremeOf(name string) ops.Code {
	if strings.HasSuffix(name, "min") {
		return ops.Minimum
	}
	return ops.Maximum
}
