package gpu

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

// reducer is a builder that reduces expressions in the shape of one array, x. A reduction is written once,
// in total and spread, and those know whether it covers axes or groups.
type reducer struct {
	Builder
	Cover
	x graph.Value
}

func newReducer(a *graph.Array, how Reduction) *reducer {
	r := &reducer{Builder: Builder{Dev: a.Device()}, x: graph.Of(a)}
	r.Err = r.init(a, how)
	return r
}

// ReadBack leaves a result that keeps its axes on the device, as a number would lose its type.
func (r *reducer) ReadBack(v graph.Value) graph.Value {
	if r.keepsDims {
		return v
	}
	return r.Builder.ReadBack(v)
}

// result comes last, so that it sees the error of every step in its argument.
func (r *reducer) result(v graph.Value) (graph.Value, error) {
	if r.keepsDims {
		v = r.Reshape(v, r.keptShape())
	}
	return v, r.Err
}

// total combines terms with a row that fold takes.
func (r *reducer) total(code ops.Code, terms, neutral graph.Value) graph.Value {
	return r.combine(code, r.skipping(terms, neutral))
}

// combine is total with no regard to the mask.
func (r *reducer) combine(code ops.Code, terms graph.Value) graph.Value {
	switch {
	case r.groups != nil:
		return r.Reshape(r.combined(*r.groups, code, terms, r.Mask != nil), r.Results)
	case r.Results.Rank == 0:
		return r.Builder.Fold(code, terms, graph.AllAxes)
	case len(r.Axes) == 1:
		return r.Builder.Fold(code, terms, r.Axes[0])
	}
	// The longest axis goes first, which leaves the least to store.
	s := r.shape
	for _, axis := range slices.SortedStableFunc(slices.Values(r.Axes), func(i, j int) int { return cmp.Compare(s.Dims[j], s.Dims[i]) }) {
		s.Dims[axis] = 1
		terms = r.Reshape(r.Builder.Fold(code, terms, axis), s)
	}
	return r.Reshape(terms, r.Results)
}

// skipping makes a term neutral where x is masked out.
func (r *reducer) skipping(terms, neutral graph.Value) graph.Value {
	if r.Mask == nil {
		return terms
	}
	return r.Op(ops.Where, graph.Of(r.Mask), terms, neutral)
}

func (r *reducer) sum(terms graph.Value) graph.Value {
	return r.ReadBack(r.total(ops.Add, terms, graph.Real(0)))
}

// spread gives each element its result, so that the two combine.
func (r *reducer) spread(result graph.Value) graph.Value {
	switch {
	case result.Array == nil || result.Array.Rank() == 0:
		return result
	case r.groups != nil:
		return r.Gather(result, r.labels(*r.groups))
	case r.shape.Rank == 1: // one vector does not broadcast over another
		return r.Broadcast(result, r.shape)
	}
	return r.Reshape(result, r.keptShape())
}

// places numbers the elements in row-major order over the axes that are reduced.
func (r *reducer) places() graph.Value {
	l, stride := graph.Layout{Shape: r.shape}, int64(1)
	for _, axis := range slices.Backward(r.Axes) {
		l.Strides[axis], stride = stride, stride*r.shape.Dims[axis]
	}
	return graph.Of(r.Dev.Positions(l))
}

// lines gives terms a single axis in place of those that are reduced, and says which it is.
func (r *reducer) lines(terms graph.Value) (lines graph.Value, axis int) {
	if len(r.Axes) == 1 {
		return terms, r.Axes[0]
	}
	kept := slices.DeleteFunc(graph.Axes(r.shape.Rank), func(axis int) bool { return slices.Contains(r.Axes, axis) })
	s := r.Results
	s.Rank, s.Dims[len(kept)] = len(kept)+1, r.Length
	if len(kept) > 0 {
		terms = r.Permute(terms, append(kept, r.Axes...)...)
	}
	return r.Reshape(terms, s), len(kept)
}
