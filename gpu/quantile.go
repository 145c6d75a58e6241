package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/ir"
)

// Median is the middle element, or the mean of the two in the middle.
func (a *Array) Median(how Reduction) (Value, error) { return a.Quantile(Real(0.5), how) }

// Quantile is the value the fraction q of the way through the sorted elements, interpolated
// linearly. A vector q adds a first axis to the result.
func (a *Array) Quantile(q Value, how Reduction) (Value, error) {
	r := a.reducer(how)
	r.ordered("order")
	r.checkFractions(q)
	if r.inFloats(); r.err != nil {
		return Value{}, r.err
	}
	lines, axis := denseLayout(shapeOf(a.size())), 0
	if r.Axis != AllAxes {
		lines, axis = denseLayout(a.shape), r.Axis
	}
	starts := lines.sliced(along(lines.shape, axis, Range{Count: 1, Drop: true}))
	s := starts.shape
	if q.Array != nil {
		s = shapeOf(append([]int64{q.Array.size()}, s.dims[:s.rank]...)...)
		q = r.reshape(r.convert(q, r.dev.widestFloat()), padded(q.Array.shape, 0, s.rank))
	}
	if a.size() == 0 {
		return r.result(r.settled(Of(r.dev.constant(r.typ, s, ir.NewScalar(r.typ, complex(math.NaN(), 0))))))
	}

	mark := r.dev.Mark()
	n, unsorted := r.counted(), r.reshape(r.x, lines.shape)
	sorted := r.step(func() (*Array, error) { return unsorted.Array.Sort(axis) })
	element := func(rank Value) Value {
		return r.gather(sorted, r.op("add_product", Of(r.dev.positions(starts)), rank, integer(lines.strides[axis])))
	}
	last := r.op("maximum", r.op("sub", n, Real(1)), Real(0))
	below, above, fraction := r.ranks(q, last)
	low, high := element(below), element(above)
	middle := r.op("div", r.op("add", low, high), Real(2)) // rounded once, unlike lerp
	halfway := r.op("and", r.op("equal", fraction, Real(0.5)), r.op("isfinite", middle))
	result := r.op("where", halfway, middle, r.lerp(low, high, fraction))
	greatest := element(last) // NaN sorts last
	if result = r.stored(r.op("where", r.op("isnan", greatest), greatest, result)); r.err != nil {
		return Value{}, r.err
	}
	return settled(r.dev.sweepExcept(mark, result.Array), nil)
}

// ranks finds the two sorted elements that the fraction q of the way to last lies between.
func (r *reducer) ranks(q, last Value) (below, above, fraction Value) {
	span := last
	if last.Array != nil {
		span = r.convert(last, r.dev.widestFloat())
	}
	place := r.op("mul", q, span)
	below = r.op("minimum", r.convert(place, ir.I64), last)
	above = r.op("minimum", r.op("add", below, Real(1)), last)
	return below, above, r.array(r.op("frac", place), r.typ)
}

func (c *calc) checkFractions(q Value) {
	switch {
	case c.err != nil:
		return
	case q.operand().Type.IsComplex():
		c.err = fmt.Errorf("q must be real, found %s", q.operand().Type)
	case q.Array != nil && q.Array.rank > 1:
		c.err = fmt.Errorf("q must be a number or a vector, found shape %s", q.Array.shape)
	}
	within := c.op("and", c.op("greater_equal", q, Real(0)), c.op("less_equal", q, Real(1)))
	if found, bad := c.offender(q, within); bad {
		c.err = fmt.Errorf("q must be from 0 to 1, found %s", found)
	}
}
