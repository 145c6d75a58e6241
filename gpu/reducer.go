package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// reducer is a builder that reduces expressions in the shape of one array, x. A statistic is written once,
// in total, spread and counted, and those know whether it covers axes or groups.
type reducer struct {
	Builder
	x           graph.Value
	typ         ir.Type
	shape       graph.Shape
	resultShape graph.Shape
	skipNaN     bool
	mask        *graph.Array // of the elements that count, or nil
	axes        []int        // that are reduced, in order
	groups      *groups      // of the elements, if the one axis has keys
	length      int64        // elements that go into each result, NaN or not; for groups, at most
}

func newReducer(a *graph.Array, how Reduction) *reducer {
	r := &reducer{Builder: Builder{Dev: a.Device()}, x: graph.Of(a), typ: a.Type(), shape: a.Shape(), length: 1, mask: how.Where}
	r.skipNaN = how.SkipNaN && a.Type() > ir.I64
	if (how.Axis != graph.AllAxes && (how.Axis < 0 || how.Axis >= a.Rank())) || how.OtherAxes>>a.Rank() != 0 {
		r.Err = fmt.Errorf("there is no axis %d in shape %s", max(how.Axis, bits.Len(how.OtherAxes)-1), a.Shape())
	}
	for axis, size := range a.Dims() {
		if how.Axis == graph.AllAxes || how.Axis == axis || how.OtherAxes>>axis&1 != 0 {
			r.axes, r.length = append(r.axes, axis), r.length*size
		} else {
			r.resultShape.Dims[r.resultShape.Rank] = size
			r.resultShape.Rank++
		}
	}
	switch {
	case how.By == nil || r.Err != nil:
	case len(r.axes) != 1:
		r.Err = errors.New("by= groups along one axis")
	case how.By.Shape() != graph.ShapeOf(r.length):
		r.Err = fmt.Errorf("by= needs a key for each of the %d positions along axis %d, and has shape %s", r.length, r.axes[0], how.By.Shape())
	default:
		r.groups = new(groups)
		*r.groups, r.resultShape = r.alongAxis(r.groupsOf(how.By, true), r.shape, r.axes[0])
	}
	return r
}

// inFloats turns bools and integers into the default float.
func (r *reducer) inFloats() *reducer {
	if r.typ <= ir.I64 {
		r.typ = r.Dev.DefaultFloat()
		r.x = r.Convert(r.x, r.typ)
	}
	return r
}

// result comes last, so that it sees the error of every step in its argument.
func (r *reducer) result(v graph.Value) (graph.Value, error) { return v, r.Err }

// total combines terms with a row that fold takes.
func (r *reducer) total(code ops.Code, terms, neutral graph.Value) graph.Value {
	return r.combine(code, r.skipping(terms, neutral))
}

// combine is total for terms that count whether x is NaN or not.
func (r *reducer) combine(code ops.Code, terms graph.Value) graph.Value {
	switch {
	case r.groups != nil:
		return r.Reshape(r.combined(*r.groups, code, terms), r.resultShape)
	case r.resultShape.Rank == 0:
		return r.Fold(code, terms, graph.AllAxes)
	case len(r.axes) == 1:
		return r.Fold(code, terms, r.axes[0])
	}
	// The longest axis goes first, which leaves the least to store.
	s := r.shape
	for _, axis := range slices.SortedStableFunc(slices.Values(r.axes), func(i, j int) int { return cmp.Compare(s.Dims[j], s.Dims[i]) }) {
		s.Dims[axis] = 1
		terms = r.Reshape(r.Fold(code, terms, axis), s)
	}
	return r.Reshape(terms, r.resultShape)
}

// skipping makes a term neutral where x is masked out, or is a NaN to skip.
func (r *reducer) skipping(terms, neutral graph.Value) graph.Value {
	if r.mask != nil {
		terms = r.Op(ops.Where, graph.Of(r.mask), terms, neutral)
	}
	if !r.skipNaN {
		return terms
	}
	return r.Op(ops.Where, r.Op(ops.IsNaN, r.x), neutral, terms)
}

func (r *reducer) sum(terms graph.Value) graph.Value {
	return r.ReadBack(r.total(ops.Add, terms, graph.Real(0)))
}

// counted is how many elements are not skipped.
func (r *reducer) counted() graph.Value {
	switch {
	case r.skipNaN:
		return r.sum(r.Convert(r.Op(ops.Equal, r.x, r.x), ir.I64))
	case r.mask != nil:
		return r.ReadBack(r.combine(ops.Add, r.Convert(graph.Of(r.mask), ir.I64)))
	case r.groups != nil:
		return r.groups.sizes
	}
	return Integer(r.length)
}

// spread gives each element its result, so that the two combine.
func (r *reducer) spread(result graph.Value) graph.Value {
	switch {
	case result.Array == nil || r.resultShape.Rank == 0:
		return result
	case r.groups != nil:
		return r.Gather(result, r.labels(*r.groups))
	}
	s := r.shape
	for _, axis := range r.axes {
		s.Dims[axis] = 1
	}
	return r.Reshape(result, s)
}

// places numbers the elements in row-major order over the axes that are reduced.
func (r *reducer) places() graph.Value {
	l, stride := graph.Layout{Shape: r.shape}, int64(1)
	for _, axis := range slices.Backward(r.axes) {
		l.Strides[axis], stride = stride, stride*r.shape.Dims[axis]
	}
	return graph.Of(r.Dev.Positions(l))
}

// lines gives terms a single axis in place of those that are reduced, and says which it is.
func (r *reducer) lines(terms graph.Value) (lines graph.Value, axis int) {
	if len(r.axes) == 1 {
		return terms, r.axes[0]
	}
	kept := slices.DeleteFunc(graph.Axes(r.shape.Rank), func(axis int) bool { return slices.Contains(r.axes, axis) })
	s := r.resultShape
	s.Rank, s.Dims[len(kept)] = len(kept)+1, r.length
	if len(kept) > 0 {
		terms = r.Permute(terms, append(kept, r.axes...)...)
	}
	return r.Reshape(terms, s), len(kept)
}
