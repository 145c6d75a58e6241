package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

// AllAxes reduces an array to one number.
const AllAxes = graph.AllAxes

// Reduction says what a reduction covers. It gives a number if no axis is left.
type Reduction struct {
	Axis    int // from 0, or AllAxes
	SkipNaN bool
}

// reducer is a builder that reduces expressions in the shape of one array, x.
type reducer struct {
	builder
	Reduction
	x      Value
	typ    ir.Type
	shape  graph.Shape
	length int64 // elements that go into each result, NaN or not
}

func (a *Array) reducer(how Reduction) *reducer {
	r := &reducer{builder: builder{dev: a.device()}, Reduction: how, x: Of(a), typ: a.Type(), shape: a.shape(), length: a.size()}
	r.SkipNaN = r.SkipNaN && a.Type() > ir.I64
	switch {
	case how.Axis == AllAxes:
	case how.Axis < 0 || how.Axis >= a.Rank():
		r.err = fmt.Errorf("there is no axis %d in shape %s", how.Axis, a.shape())
	case a.Rank() == 1:
		r.Axis = AllAxes
	default:
		r.length = a.dims()[how.Axis]
	}
	return r
}

// inFloats turns bools and integers into the default float.
func (r *reducer) inFloats() *reducer {
	if r.typ <= ir.I64 {
		r.typ = r.dev.DefaultFloat()
		r.x = r.convert(r.x, r.typ)
	}
	return r
}

// result comes last, so that it sees the error of every step in its argument.
func (r *reducer) result(v Value) (Value, error) { return v, r.err }

// total combines terms with a row that fold takes.
func (r *reducer) total(code ops.Code, terms, neutral Value) Value {
	return r.fold(code, r.skipping(terms, neutral), r.Axis)
}

// skipping makes a term neutral where x is a NaN to skip.
func (r *reducer) skipping(terms, neutral Value) Value {
	if !r.SkipNaN {
		return terms
	}
	return r.op(ops.Where, r.op(ops.IsNaN, r.x), neutral, terms)
}

func (r *reducer) sum(terms Value) Value { return r.readBack(r.total(ops.Add, terms, Real(0))) }

// counted is how many elements are not skipped.
func (r *reducer) counted() Value {
	if !r.SkipNaN {
		return integer(r.length)
	}
	return r.sum(r.convert(r.op(ops.Equal, r.x, r.x), ir.I64))
}

// spread gives a result back its axis, with length 1, so that it combines with x.
func (r *reducer) spread(result Value) Value {
	if r.Axis == AllAxes || result.Array == nil {
		return result
	}
	s := r.shape
	s.Dims[r.Axis] = 1
	return r.reshape(result, s)
}

// Sum adds the elements; bools are counted.
func (a *Array) Sum(how Reduction) (Value, error) {
	r := a.reducer(how)
	return r.result(r.sum(r.convert(r.x, max(a.Type(), ir.I64))))
}

// Count is the number of elements that are not zero.
func (a *Array) Count(how Reduction) (Value, error) {
	r := a.reducer(how)
	return r.result(r.sum(r.convert(r.convert(r.x, ir.Bool), ir.I64)))
}

// Any reports whether some element is not zero.
func (a *Array) Any(how Reduction) (Value, error) { return a.truth(ops.Maximum, 0, how) }

// All reports whether no element is zero.
func (a *Array) All(how Reduction) (Value, error) { return a.truth(ops.Minimum, 1, how) }

func (a *Array) truth(code ops.Code, neutral complex128, how Reduction) (Value, error) {
	r := a.reducer(how)
	return r.result(r.readBack(r.total(code, r.convert(r.x, ir.Bool), Value{Number: Number{Type: ir.Bool, Value: neutral}})))
}

// Dot is the sum of the products of two vectors' elements, with no conjugate.
func (a *Array) Dot(b *Array) (Value, error) {
	if a.Rank() != 1 || b.Rank() != 1 {
		return Value{}, fmt.Errorf("wanted two vectors, found shapes %s and %s; a @ b multiplies matrices", a.shape(), b.shape())
	}
	if _, err := graph.Broadcast(a.shape(), b.shape()); err != nil {
		return Value{}, err
	}
	c := builder{dev: a.device()}
	products := c.op(ops.Mul, Of(a), Of(b))
	if c.err != nil {
		return Value{}, c.err
	}
	return products.Array.Sum(Reduction{Axis: AllAxes})
}
