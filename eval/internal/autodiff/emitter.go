package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// emitter applies operations for rules and pullbacks. They go through the Tracer, so an outer tape can record them,
// and an error in one is reported at the user's operation that is being differentiated.
type emitter struct {
	*Tracer
	at fault.Site
}

func number(n int) value.Value { return value.Number(float64(n)) }

func (e emitter) op(code ops.Code, operands ...value.Value) value.Value {
	return e.Apply(e.at, e.ctx.Device.Table().Row(code), operands...)
}

func (e emitter) mul(x, y value.Value) value.Value { return e.op(ops.Mul, x, y) }
func (e emitter) div(x, y value.Value) value.Value { return e.op(ops.Div, x, y) }
func (e emitter) sub(x, y value.Value) value.Value { return e.op(ops.Sub, x, y) }

func (e emitter) where(cond, a, b value.Value) value.Value { return e.op(ops.Where, cond, a, b) }

// masked is x where cond holds, and else 0.
func (e emitter) masked(cond, x value.Value) value.Value { return e.where(cond, x, number(0)) }

func (e emitter) isZero(x value.Value) value.Value { return e.op(ops.Equal, x, number(0)) }

// all reports whether cond holds in every element. It waits for the device.
func (e emitter) all(cond value.Value) bool { return e.call("all", cond).Re != 0 }

// call calls a built-in.
func (e emitter) call(name string, args ...value.Value) value.Value {
	return e.callNamed(name, nil, args...)
}

// callNamed is call where the last arguments have names.
func (e emitter) callNamed(name string, keywords []string, args ...value.Value) value.Value {
	return e.Invoke(&value.CallSite{Site: e.at, Keywords: keywords}, e.ctx.Library.Find(name), slices.Clone(args))
}

// along is call with axis=.
func (e emitter) along(name string, axis int, args ...value.Value) value.Value {
	return e.callNamed(name, []string{"axis"}, append(slices.Clone(args), number(axis))...)
}

func (e emitter) array(a *graph.Array, err error) value.Value {
	e.at.Check(err)
	return value.OfArray(a)
}

func (e emitter) shape(sizes []int) graph.Shape {
	shape, err := graph.NewShape(sizes)
	e.at.Check(err)
	return shape
}

func (e emitter) zeros(spec arraySpec) value.Value { return e.recast(number(0), spec) }

// arange is first, first + 1, ... as an i64 array.
func (e emitter) arange(first int, sizes ...int) value.Value {
	layout := graph.DenseLayout(e.shape(sizes))
	layout.Offset = int64(first)
	return value.OfArray(e.ctx.Device.Positions(layout))
}

// linear applies a linear function of one operand, given its transpose.
func (e emitter) linear(x value.Value, apply func(value.Value) value.Value, transpose pullback) value.Value {
	tp := e.innermost(x)
	if tp == nil {
		return apply(x.Settled())
	}
	return tp.record(e.at, e.linear(tp.unwrap(x), apply, transpose), tp.edgeTo(x, transpose))
}

// recast converts x to a type and broadcasts it to a shape. If the spec is that of a number, x stays as it is.
func (e emitter) recast(x value.Value, to arraySpec) value.Value {
	if to.rank() == 0 || specOf(x).equals(to) {
		return x
	}
	dev := e.ctx.Device
	return e.linear(x, func(x value.Value) value.Value {
		return e.array(dev.Recast(e.array(dev.AsArray(x.Operand(), to.typ)).Array(), to.typ, e.shape(to.sizes)))
	}, identity)
}

func isIntegers(x value.Value) bool { return x.Kind == value.ArrayKind && x.Array().Type() == ir.I64 }

// inFloats converts an i64 array, or those in a list or a tuple, to the default float. Arithmetic on an i64 array and
// a whole number stays in i64, which has no derivative. So where that number is traced, the work is done again in
// floats, as it would be for any number near it.
func (e emitter) inFloats(x value.Value) value.Value {
	switch {
	case isIntegers(x):
		return e.recast(x, arraySpec{e.ctx.Device.DefaultFloat(), x.Array().Sizes()})
	case x.Kind == value.TupleKind || (x.Kind == value.ListKind && !x.List().IsText()):
		return x.MapParts(func(_ string, part value.Value) value.Value { return e.inFloats(part) })
	}
	return x
}

// reshape takes and gives numbers too, which have no sizes.
func (e emitter) reshape(x value.Value, sizes ...int) value.Value {
	from := specOf(x)
	switch {
	case slices.Equal(from.sizes, sizes):
		return x
	case from.rank() == 0:
		return e.recast(x, arraySpec{e.widestFloat(), sizes})
	case len(sizes) == 0:
		return e.index(e.flatten(x), number(0))
	}
	return e.linear(x, func(x value.Value) value.Value { return e.array(x.Array().Reshape(sizes...)) },
		func(p *pass, g value.Value) value.Value { return p.reshape(g, from.sizes...) })
}

func (e emitter) widestFloat() ir.Type {
	if e.ctx.Device.Info().Doubles {
		return ir.F64
	}
	return ir.F32
}

func (e emitter) flatten(x value.Value) value.Value { return e.reshape(x, specOf(x).size()) }

// expandDims inserts an axis of length 1. A negative place counts from the end of the result.
func (e emitter) expandDims(x value.Value, axis int) value.Value {
	sizes := specOf(x).sizes
	return e.reshape(x, slices.Insert(sizes, (axis+len(sizes)+1)%(len(sizes)+1), 1)...)
}

// permute makes axes[i] the i-th axis, as a view.
func (e emitter) permute(x value.Value, axes []int) value.Value {
	if slices.IsSorted(axes) {
		return x
	}
	return e.linear(x, func(x value.Value) value.Value { return e.array(x.Array().Permute(axes...)) },
		func(p *pass, g value.Value) value.Value { return p.permute(g, inverse(axes)) })
}

func inverse(permutation []int) []int {
	back := make([]int, len(permutation))
	for i, each := range permutation {
		back[each] = i
	}
	return back
}

// moveAxis moves one axis, and keeps the others in order.
func (e emitter) moveAxis(x value.Value, from, to int) value.Value {
	return e.permute(x, slices.Insert(slices.Delete(graph.Axes(specOf(x).rank()), from, from+1), to, from))
}

// transposed swaps the last two axes.
func (e emitter) transposed(x value.Value) value.Value {
	last := specOf(x).rank() - 1
	return e.moveAxis(x, last, last-1)
}

func (e emitter) index(x value.Value, subscripts ...value.Value) value.Value {
	return e.Read(x, &value.Part{At: e.at, Subscripts: subscripts})
}

// indexAxis applies a subscript to one axis.
func (e emitter) indexAxis(x value.Value, axis int, subscript value.Value) value.Value {
	all := value.OfTuple([]value.Value{value.Nothing(), value.Nothing(), value.Nothing()})
	return e.index(x, append(slices.Repeat([]value.Value{all}, axis), subscript)...)
}

// narrow is the slice start:start+count along an axis.
func (e emitter) narrow(x value.Value, axis, start, count int) value.Value {
	return e.indexAxis(x, axis, sliceOf(start, start+count))
}

// sliceOf is the slice start:end.
func sliceOf(start, end int) value.Value {
	return value.OfTuple([]value.Value{number(start), number(end), value.Nothing()})
}

// scatterAdd adds each element of g at its row-major position in an array of that shape.
func (e emitter) scatterAdd(g, positions value.Value, sizes ...int) value.Value {
	sums := e.zeros(arraySpec{specOf(g).typ, []int{ir.Product(sizes)}})
	return e.reshape(e.call("add_at", sums, positions, g), sizes...)
}
