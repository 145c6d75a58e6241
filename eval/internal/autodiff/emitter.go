package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Emitter applies operations for rules and pullbacks. They go through the Tracer, so an outer tape can record them,
// and an error in one is reported at the user's operation that is being differentiated.
type Emitter struct {
	*Tracer
	at fault.Site
}

// Fail stops the program, at the user's operation.
func (e Emitter) Fail(format string, args ...any) { e.at.Fail(format, args...) }

// Device is where the arrays lie.
func (e Emitter) Device() *graph.Device { return e.ctx.Device }

// Stack is what brackets make of some numbers, or of arrays of one shape.
func (e Emitter) Stack(items []value.Value) value.Value {
	return e.ArrayOf(e.at, []int{len(items)}, items)
}

func number(n int) value.Value { return value.Number(float64(n)) }

func (e Emitter) Op(code ops.Code, operands ...value.Value) value.Value {
	return e.Apply(e.at, e.ctx.Device.Table().Row(code), operands...)
}

func (e Emitter) Mul(x, y value.Value) value.Value { return e.Op(ops.Mul, x, y) }
func (e Emitter) Div(x, y value.Value) value.Value { return e.Op(ops.Div, x, y) }
func (e Emitter) Sub(x, y value.Value) value.Value { return e.Op(ops.Sub, x, y) }

func (e Emitter) Where(cond, a, b value.Value) value.Value { return e.Op(ops.Where, cond, a, b) }

func isComplex(x value.Value) bool { return SpecOf(x).Type.IsComplex() }

// Conj leaves a real value as it is.
func (e Emitter) Conj(x value.Value) value.Value {
	if isComplex(x) {
		return e.Op(ops.Conj, x)
	}
	return x
}

// Masked is x where cond holds, and else 0.
func (e Emitter) Masked(cond, x value.Value) value.Value { return e.Where(cond, x, number(0)) }

func (e Emitter) IsZero(x value.Value) value.Value { return e.Op(ops.Equal, x, number(0)) }

// All reports whether cond holds in every element. It waits for the device.
func (e Emitter) All(cond value.Value) bool { return e.Builtin("all", cond).Re != 0 }

// Builtin calls a built-in.
func (e Emitter) Builtin(name string, args ...value.Value) value.Value {
	return e.Named(name, nil, args...)
}

// Named is Builtin where the last arguments have names.
func (e Emitter) Named(name string, keywords []string, args ...value.Value) value.Value {
	return e.Invoke(&value.CallSite{Site: e.at, Keywords: keywords}, e.ctx.Library.Named(name), slices.Clone(args))
}

// Along is Builtin with axis=.
func (e Emitter) Along(name string, axis int, args ...value.Value) value.Value {
	return e.Named(name, []string{"axis"}, append(slices.Clone(args), number(axis))...)
}

func (e Emitter) array(a *graph.Array, err error) value.Value {
	e.at.Check(err)
	return value.OfArray(a)
}

func (e Emitter) shape(sizes []int) graph.Shape {
	shape, err := graph.NewShape(sizes)
	e.at.Check(err)
	return shape
}

func (e Emitter) Zeros(spec Spec) value.Value { return e.Recast(number(0), spec) }

// Arange is first, first + 1, ... as an i64 array.
func (e Emitter) Arange(first int, sizes ...int) value.Value {
	layout := graph.DenseLayout(e.shape(sizes))
	layout.Offset = int64(first)
	return value.OfArray(e.ctx.Device.Positions(layout))
}

// linear applies a linear function of one operand, given its transpose.
func (e Emitter) linear(x value.Value, apply func(value.Value) value.Value, transpose Pullback) value.Value {
	tp := e.innermost(x)
	if tp == nil {
		return apply(x.Settled())
	}
	return tp.record(e.at, e.linear(tp.unwrap(x), apply, transpose), tp.edgeTo(x, transpose))
}

// Recast converts x to a type and broadcasts it to a shape. If the spec is that of a number, x stays as it is.
func (e Emitter) Recast(x value.Value, to Spec) value.Value {
	if to.Rank() == 0 || SpecOf(x).equals(to) {
		return x
	}
	dev := e.ctx.Device
	return e.linear(x, func(x value.Value) value.Value {
		return e.array(dev.Recast(e.array(dev.AsArray(x.Operand(), to.Type)).Array(), to.Type, e.shape(to.Sizes)))
	}, Identity)
}

func isIntegers(x value.Value) bool { return x.Kind == value.ArrayKind && x.Array().Type() == ir.I64 }

// inFloats converts an i64 array, or those in a list or a tuple, to the default float. Arithmetic on an i64 array and
// a whole number stays in i64, which has no derivative. So where that number is traced, the work is done again in
// floats, as it would be for any number near it.
func (e Emitter) inFloats(x value.Value) value.Value {
	switch {
	case isIntegers(x):
		return e.Recast(x, Spec{e.ctx.Device.DefaultFloat(), x.Array().Sizes()})
	case x.Kind == value.TupleKind || (x.Kind == value.ListKind && !x.List().IsText()):
		return x.MapParts(func(_ string, part value.Value) value.Value { return e.inFloats(part) })
	}
	return x
}

// Reshape takes and gives numbers too, which have no sizes.
func (e Emitter) Reshape(x value.Value, sizes ...int) value.Value {
	from := SpecOf(x)
	switch {
	case slices.Equal(from.Sizes, sizes):
		return x
	case from.Rank() == 0:
		return e.Recast(x, Spec{e.widestFloat(), sizes}.withPartsOf(x))
	case len(sizes) == 0:
		return e.Index(e.Flatten(x), number(0))
	}
	return e.linear(x, func(x value.Value) value.Value { return e.array(x.Array().Reshape(sizes...)) },
		func(p *Pass, g value.Value) value.Value { return p.Reshape(g, from.Sizes...) })
}

func (e Emitter) widestFloat() ir.Type {
	if e.ctx.Device.Info().Doubles {
		return ir.F64
	}
	return ir.F32
}

func (e Emitter) Flatten(x value.Value) value.Value { return e.Reshape(x, SpecOf(x).Size()) }

// ExpandDims inserts an axis of length 1. A negative place counts from the end of the result.
func (e Emitter) ExpandDims(x value.Value, axis int) value.Value {
	sizes := SpecOf(x).Sizes
	return e.Reshape(x, slices.Insert(sizes, (axis+len(sizes)+1)%(len(sizes)+1), 1)...)
}

// Permute makes axes[i] the i-th axis, as a view.
func (e Emitter) Permute(x value.Value, axes []int) value.Value {
	if slices.IsSorted(axes) {
		return x
	}
	return e.linear(x, func(x value.Value) value.Value { return e.array(x.Array().Permute(axes...)) },
		func(p *Pass, g value.Value) value.Value { return p.Permute(g, Inverse(axes)) })
}

// Inverse undoes a permutation.
func Inverse(permutation []int) []int {
	back := make([]int, len(permutation))
	for i, each := range permutation {
		back[each] = i
	}
	return back
}

// MoveAxis moves one axis, and keeps the others in order.
func (e Emitter) MoveAxis(x value.Value, from, to int) value.Value {
	return e.Permute(x, slices.Insert(slices.Delete(graph.Axes(SpecOf(x).Rank()), from, from+1), to, from))
}

// Transposed swaps the last two axes.
func (e Emitter) Transposed(x value.Value) value.Value {
	last := SpecOf(x).Rank() - 1
	return e.MoveAxis(x, last, last-1)
}

// Adjoint is the conjugate of the transpose.
func (e Emitter) Adjoint(x value.Value) value.Value { return e.Conj(e.Transposed(x)) }

func (e Emitter) Index(x value.Value, subscripts ...value.Value) value.Value {
	return e.Read(x, &value.Part{At: e.at, Subscripts: subscripts})
}

// IndexAxis applies a subscript to one axis.
func (e Emitter) IndexAxis(x value.Value, axis int, subscript value.Value) value.Value {
	all := value.OfTuple([]value.Value{value.Nothing(), value.Nothing(), value.Nothing()})
	return e.Index(x, append(slices.Repeat([]value.Value{all}, axis), subscript)...)
}

// Narrow is the slice start:start+count along an axis.
func (e Emitter) Narrow(x value.Value, axis, start, count int) value.Value {
	return e.IndexAxis(x, axis, SliceOf(start, start+count))
}

// SliceOf is the slice start:end.
func SliceOf(start, end int) value.Value {
	return value.OfTuple([]value.Value{number(start), number(end), value.Nothing()})
}

// ScatterAdd adds each element of g at its row-major position in an array of that shape.
func (e Emitter) ScatterAdd(g, positions value.Value, sizes ...int) value.Value {
	sums := e.Zeros(Spec{SpecOf(g).Type, []int{ir.Product(sizes)}})
	return e.Reshape(e.Builtin("add_at", sums, positions, g), sizes...)
}
