package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Median is the middle element, or the mean of the two in the middle.
func Median(a *graph.Array, how Reduction) (graph.Value, error) {
	return Quantile(a, graph.Real(0.5), how)
}

// Quantile is the value the fraction q of the way through the sorted elements, interpolated
// linearly. A vector q adds a first axis to the result.
func Quantile(a *graph.Array, q graph.Value, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	r.ordered("order")
	r.checkFractions(q)
	r.inFloats()
	if r.Err != nil {
		return graph.Value{}, r.Err
	}
	s := r.resultShape
	if q.Array != nil {
		if s.Rank == ir.MaxRank {
			return graph.Value{}, fmt.Errorf("a vector q adds an axis, and an array has at most %d", ir.MaxRank)
		}
		s = graph.ShapeOf(append([]int64{q.Array.Shape().Size()}, s.Dims[:s.Rank]...)...)
		q = r.Reshape(r.Convert(q, widestFloat(r.Dev)), padded(q.Array.Shape(), 0, s.Rank))
	}
	if a.Shape().Size() == 0 {
		return r.result(r.ReadBack(graph.Of(r.Dev.Constant(r.typ, s, ir.NewScalar(r.typ, complex(math.NaN(), 0))))))
	}

	checkpoint := r.Dev.Checkpoint()
	n := r.counted()
	last := r.Op(ops.Maximum, r.Op(ops.Sub, n, graph.Real(1)), graph.Real(0))
	below, above, fraction := r.ranks(q, last)
	var wanted *[2]int64
	if below.Array == nil && above.Array == nil {
		wanted = &[2]int64{int64(real(below.Value)), int64(real(above.Value))}
	}
	sorted, starts := r.sorted(wanted)
	element := func(rank graph.Value) graph.Value { return r.Gather(sorted, r.Op(ops.Add, starts, rank)) }
	low, high := element(below), element(above)
	middle := r.Op(ops.Div, r.Op(ops.Add, low, high), graph.Real(2)) // rounded once, unlike lerp
	halfway := r.Op(ops.And, r.Op(ops.Equal, fraction, graph.Real(0.5)), r.Op(ops.IsFinite, middle))
	result := r.Op(ops.Where, halfway, middle, r.lerp(low, high, fraction))
	greatest := element(last) // NaN sorts last
	result = r.Stored(r.Op(ops.Where, r.Op(ops.IsNaN, greatest), greatest, result))
	if r.Err != nil {
		return graph.Value{}, r.Err
	}
	return ReadBack(r.Dev.ReleaseExcept(checkpoint, result.Array), nil)
}

// sorted puts the elements of each result together and in order, and gives the position of the first of each. See ir.Sort.Wanted.
func (r *reducer) sorted(wanted *[2]int64) (sorted, starts graph.Value) {
	if r.groups != nil {
		x := r.Flat(r.x)
		order := r.Step(func() (*graph.Array, error) { return Argsort(x.Array, 0) })
		return r.inGroupOrder(r.Gather(r.groups.numbers, order), r.Gather(x, order)), r.Reshape(r.starts(*r.groups), r.resultShape)
	}
	lines, axis := r.lines(r.x)
	if r.Err == nil && axis < lines.Array.Rank()-1 {
		dims := lines.Array.Dims()
		lines = r.Reshape(lines, graph.ShapeOf(ir.Product(dims[:axis]), dims[axis], ir.Product(dims[axis+1:])))
		lines = r.Step(func() (*graph.Array, error) { return SwapLastAxes(r.Dev, lines.Array) })
	}
	sorted = r.Step(func() (*graph.Array, error) { return sortRows(r.Dev, lines.Array, ir.Sort{Wanted: wanted}) })
	if r.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	l := graph.DenseLayout(r.resultShape)
	for axis := range l.Rank {
		l.Strides[axis] *= r.length
	}
	return sorted, graph.Of(r.Dev.Positions(l))
}

// ranks finds the two sorted elements that the fraction q of the way to last lies between.
func (r *reducer) ranks(q, last graph.Value) (below, above, fraction graph.Value) {
	span := last
	if last.Array != nil {
		span = r.Convert(last, widestFloat(r.Dev))
	}
	place := r.Op(ops.Mul, q, span)
	below = r.Op(ops.Minimum, r.Convert(place, ir.I64), last)
	above = r.Op(ops.Minimum, r.Op(ops.Add, below, graph.Real(1)), last)
	return below, above, r.Array(r.Op(ops.Frac, place), r.typ)
}

func (c *Builder) checkFractions(q graph.Value) {
	switch {
	case c.Err != nil:
		return
	case q.Operand().Type.IsComplex():
		c.Err = fmt.Errorf("q must be real, found %s", q.Operand().Type)
	case q.Array != nil && q.Array.Rank() > 1:
		c.Err = fmt.Errorf("q must be a number or a vector, found shape %s", q.Array.Shape())
	}
	within := c.Op(ops.And, c.Op(ops.GreaterEqual, q, graph.Real(0)), c.Op(ops.LessEqual, q, graph.Real(1)))
	if found, bad := c.offender(q, within); bad {
		c.Err = fmt.Errorf("q must be from 0 to 1, found %s", found)
	}
}
