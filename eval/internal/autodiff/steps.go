package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// step is where a rule computes. All its operations can be traced, and an error in one points at the user's operation.
type step struct {
	*Tracer
	at fault.Site
}

func number(n int) value.Value { return value.Number(float64(n)) }

func (s step) op(code ops.Code, operands ...value.Value) value.Value {
	return s.Apply(s.at, s.ctx.Device.Table().Row(code), operands...)
}

func (s step) mul(x, y value.Value) value.Value { return s.op(ops.Mul, x, y) }
func (s step) div(x, y value.Value) value.Value { return s.op(ops.Div, x, y) }
func (s step) sub(x, y value.Value) value.Value { return s.op(ops.Sub, x, y) }

func (s step) where(cond, a, b value.Value) value.Value { return s.op(ops.Where, cond, a, b) }

// only is x where cond holds, and else 0.
func (s step) only(cond, x value.Value) value.Value { return s.where(cond, x, number(0)) }

func (s step) isZero(x value.Value) value.Value { return s.op(ops.Equal, x, number(0)) }

// everywhere waits for the answer.
func (s step) everywhere(cond value.Value) bool { return s.call("all", cond).Re != 0 }

// call calls a built-in.
func (s step) call(name string, args ...value.Value) value.Value { return s.named(name, nil, args...) }

// named is call where the last arguments have names.
func (s step) named(name string, keywords []string, args ...value.Value) value.Value {
	return s.Invoke(&value.CallSite{Site: s.at, Keywords: keywords}, s.ctx.Library.Find(name), slices.Clone(args))
}

// along is call with axis=.
func (s step) along(name string, axis int, args ...value.Value) value.Value {
	return s.named(name, []string{"axis"}, append(slices.Clone(args), number(axis))...)
}

func (s step) array(a *graph.Array, err error) value.Value {
	s.at.Check(err)
	return value.OfArray(a)
}

func (s step) shape(sizes []int) graph.Shape {
	shape, err := graph.NewShape(sizes)
	s.at.Check(err)
	return shape
}

func (s step) zeros(f form) value.Value { return s.recast(number(0), f) }

// counting is first, first + 1, ... as an i64 array.
func (s step) counting(first int, sizes ...int) value.Value {
	layout := graph.DenseLayout(s.shape(sizes))
	layout.Offset = int64(first)
	return value.OfArray(s.ctx.Device.Positions(layout))
}

// linear applies a linear function of one operand, given its transpose.
func (s step) linear(x value.Value, apply func(value.Value) value.Value, transpose pullback) value.Value {
	tp := s.innermost(x)
	if tp == nil {
		return apply(x.Settled())
	}
	return tp.record(s.at, s.linear(tp.unwrap(x), apply, transpose), tp.edgeTo(x, transpose))
}

// recast converts and broadcasts, to a number only from one.
func (s step) recast(x value.Value, to form) value.Value {
	if to.rank() == 0 || formOf(x).equals(to) {
		return x
	}
	dev := s.ctx.Device
	return s.linear(x, func(x value.Value) value.Value {
		return s.array(dev.Recast(s.array(dev.AsArray(x.Operand(), to.typ)).Array(), to.typ, s.shape(to.sizes)))
	}, identity)
}

func isIntegers(x value.Value) bool { return x.Kind == value.ArrayKind && x.Array().Type() == ir.I64 }

// inFloats converts an i64 array, or those in a list or a tuple, to the default float. Arithmetic on an i64 array and
// a whole number stays in i64, which has no derivative. So where that number is traced, the work is done again in
// floats, as it would be for any number near it.
func (s step) inFloats(x value.Value) value.Value {
	switch {
	case isIntegers(x):
		return s.recast(x, form{s.ctx.Device.DefaultFloat(), x.Array().Sizes()})
	case x.Kind == value.TupleKind || (x.Kind == value.ListKind && !x.List().IsText()):
		return x.MapParts(func(_ string, part value.Value) value.Value { return s.inFloats(part) })
	}
	return x
}

// reshape takes and gives numbers too, which have no sizes.
func (s step) reshape(x value.Value, sizes ...int) value.Value {
	from := formOf(x)
	switch {
	case slices.Equal(from.sizes, sizes):
		return x
	case from.rank() == 0:
		return s.recast(x, form{s.widestFloat(), sizes})
	case len(sizes) == 0:
		return s.index(s.flat(x), number(0))
	}
	return s.linear(x, func(x value.Value) value.Value { return s.array(x.Array().Reshape(sizes...)) },
		func(p *pass, g value.Value) value.Value { return p.reshape(g, from.sizes...) })
}

func (s step) widestFloat() ir.Type {
	if s.ctx.Device.Info().Doubles {
		return ir.F64
	}
	return ir.F32
}

func (s step) flat(x value.Value) value.Value { return s.reshape(x, formOf(x).size()) }

// withAxis inserts an axis of length 1. A negative place counts from the end of the result.
func (s step) withAxis(x value.Value, axis int) value.Value {
	sizes := formOf(x).sizes
	return s.reshape(x, slices.Insert(sizes, (axis+len(sizes)+1)%(len(sizes)+1), 1)...)
}

// permute makes axes[i] the i-th axis, as a view.
func (s step) permute(x value.Value, axes []int) value.Value {
	if slices.IsSorted(axes) {
		return x
	}
	return s.linear(x, func(x value.Value) value.Value { return s.array(x.Array().Permute(axes...)) },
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
func (s step) moveAxis(x value.Value, from, to int) value.Value {
	return s.permute(x, slices.Insert(slices.Delete(graph.Axes(formOf(x).rank()), from, from+1), to, from))
}

// transposed swaps the last two axes.
func (s step) transposed(x value.Value) value.Value {
	last := formOf(x).rank() - 1
	return s.moveAxis(x, last, last-1)
}

func (s step) index(x value.Value, subscripts ...value.Value) value.Value {
	return s.Read(x, &value.Part{At: s.at, Subscripts: subscripts})
}

// indexAxis takes all of the axes before one.
func (s step) indexAxis(x value.Value, axis int, subscript value.Value) value.Value {
	all := value.OfTuple([]value.Value{value.Nothing(), value.Nothing(), value.Nothing()})
	return s.index(x, append(slices.Repeat([]value.Value{all}, axis), subscript)...)
}

// run is count neighbours along an axis.
func (s step) run(x value.Value, axis, start, count int) value.Value {
	return s.indexAxis(x, axis, between(start, start+count))
}

// between is the slice start:end.
func between(start, end int) value.Value {
	return value.OfTuple([]value.Value{number(start), number(end), value.Nothing()})
}

// scattered adds each element of g at its row-major position in an array of that shape.
func (s step) scattered(g, positions value.Value, sizes ...int) value.Value {
	sums := s.zeros(form{formOf(g).typ, []int{ir.Product(sizes)}})
	return s.reshape(s.call("add_at", sums, positions, g), sizes...)
}
