package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Histogram counts the elements, whatever the shape, in bins of equal width from lo to hi. A bin
// holds its left edge and the last holds hi too; NaN and elements outside are not counted. Equal
// limits move apart by a half each.
func Histogram(a *Array, bins int, lo, hi float64) (*Array, error) {
	c, checkpoint := builder{dev: a.device()}, a.device().checkpoint()
	x, edges := c.withEdges(a, bins, lo, hi)
	counts := c.step(func() (*Array, error) { return countInBins(c.dev, x.Array, bins, edges.Array.buffer()) })
	return c.keepOnly(checkpoint, counts).Array, c.err
}

// BinNumbers gives, as I64, the bin in which Histogram counts each element, or -1.
func BinNumbers(a *Array, bins int, lo, hi float64) (*Array, error) {
	c, checkpoint := builder{dev: a.device()}, a.device().checkpoint()
	x, edges := c.withEdges(a, bins, lo, hi)
	x = c.dense(x)
	numbers := c.produce(ir.I64, a.shape(), func(w ir.Workspace, dst *ir.Buffer) error {
		return c.dev.engine().Histogram(w, ir.Histogram{
			Counts: dst, Src: x.Array.buffer(), Type: x.Array.Type(), Size: a.size(), Bins: int64(bins), Edges: edges.Array.buffer(), Locates: true,
		})
	})
	return c.keepOnly(checkpoint, numbers).Array, c.err
}

// withEdges gives the elements as floats, and the edges of their bins in the same type.
func (c *builder) withEdges(a *Array, bins int, lo, hi float64) (x, edges Value) {
	x = c.step(func() (*Array, error) { return binnable(c.dev, a) })
	return x, c.step(func() (*Array, error) { return binEdges(c.dev, x.Array.Type(), bins, lo, hi) })
}

// FiniteRange gives the least and the greatest finite element, or 0 and 1 if there is none.
func FiniteRange(a *Array) (lo, hi float64, err error) {
	d := a.device()
	defer d.releaseSince(d.checkpoint())
	a, err = binnable(d, a)
	if err != nil || a.size() == 0 {
		return 0, 1, err
	}
	c := builder{dev: d}
	finite := c.op(ops.IsFinite, Of(a))
	forLeast := c.op(ops.Where, finite, Of(a), Real(math.Inf(1)))
	forGreatest := c.op(ops.Where, finite, Of(a), Real(math.Inf(-1)))
	if c.err != nil {
		return 0, 0, c.err
	}
	least, err := Min(forLeast.Array, Reduction{Axis: AllAxes})
	if err != nil {
		return 0, 0, err
	}
	greatest, err := Max(forGreatest.Array, Reduction{Axis: AllAxes})
	lo, hi = real(least.Value), real(greatest.Value)
	if lo > hi {
		return 0, 1, err
	}
	return lo, hi, err
}

// CountBins counts how often each of 0 to bins-1 occurs in an I64 array, and passes over other numbers.
func CountBins(a *Array, bins int) (*Array, error) {
	if err := checkBinNumbers(a, bins); err != nil {
		return nil, err
	}
	return countInBins(a.device(), a, bins, nil)
}

// SumBins is CountBins where each occurrence counts as its weight. The weights have the array's shape.
func SumBins(a *Array, bins int, weights *Array) (*Array, error) {
	if err := checkBinNumbers(a, bins); err != nil {
		return nil, err
	}
	if weights.shape() != a.shape() {
		return nil, fmt.Errorf("the weights have shape %s, and what they weigh has shape %s", weights.shape(), a.shape())
	}
	c, checkpoint := builder{dev: a.device()}, a.device().checkpoint()
	sums := c.accumulate(ir.Adding, c.convert(Of(weights), max(weights.Type(), ir.I64)), Of(a), int64(bins))
	return c.keepOnly(checkpoint, sums).Array, c.err
}

func checkBinNumbers(a *Array, bins int) error {
	if a.Type() != ir.I64 {
		return fmt.Errorf("bin numbers must be i64, found %s", a.Type())
	}
	return checkBinCount(bins)
}

// accumulate combines the terms by their bin numbers, which have their shape.
func (c *builder) accumulate(combiner ir.Combiner, terms, numbers Value, bins int64) Value {
	if c.err != nil {
		return Value{}
	}
	t, size := terms.Array.Type(), terms.Array.size()
	switch {
	case size == 0:
		return Of(c.dev.constant(t, graph.ShapeOf(bins), ir.Scalar{}))
	case t == ir.Bool:
		return c.convert(c.accumulate(combiner, c.convert(terms, ir.I64), numbers, bins), t)
	case t.IsComplex():
		re := c.accumulate(combiner, c.op(ops.Real, terms), numbers, bins)
		return c.op(ops.Complex, re, c.accumulate(combiner, c.op(ops.Imag, terms), numbers, bins))
	}
	checkpoint := c.dev.checkpoint()
	terms, numbers = c.dense(terms), c.dense(numbers)
	return c.keepOnly(checkpoint, c.produce(t, graph.ShapeOf(bins), func(w ir.Workspace, dst *ir.Buffer) error {
		return c.dev.engine().Accumulate(w, ir.Accumulation{
			Dst: dst, Src: terms.Array.buffer(), Numbers: numbers.Array.buffer(), Type: t, Combiner: combiner, Size: size, Bins: bins,
		})
	}))
}

func checkBinCount(bins int) error {
	if bins < 1 || bins >= graph.MaxElements {
		return fmt.Errorf("bins must be at least 1 and below 2^53, found %d", bins)
	}
	return nil
}

func widestFloat(d *Device) ir.Type {
	if d.Info().Doubles {
		return ir.F64
	}
	return ir.F32
}

// binnable gives the elements as floats, as exactly as the device can.
func binnable(d *Device, a *Array) (*Array, error) {
	if a.Type() > ir.I64 {
		return a, checkOrdered(a.Type())
	}
	return d.recast(a, widestFloat(d), a.shape())
}

// binEdges rounds to t last, so that an f32 element written as 0.3 lies on the edge at 0.3.
func binEdges(d *Device, t ir.Type, bins int, lo, hi float64) (*Array, error) {
	if err := checkBinCount(bins); err != nil {
		return nil, err
	}
	for _, limit := range []float64{lo, hi} {
		if rounded := real(ir.NewScalar(t, complex(limit, 0)).Value(t)); math.IsNaN(rounded) || math.IsInf(rounded, 0) {
			return nil, fmt.Errorf("lo and hi must be finite in %s, found %v and %v", t, lo, hi)
		}
	}
	if lo > hi {
		return nil, fmt.Errorf("lo must not be above hi, found %v and %v", lo, hi)
	}
	if lo == hi {
		lo, hi = lo-0.5, hi+0.5
	}
	edges, err := Linspace(d, widestFloat(d), bins+1, lo, hi)
	if err != nil {
		return nil, err
	}
	return denseAs(d, edges, t)
}

func countInBins(d *Device, a *Array, bins int, edges *ir.Buffer) (*Array, error) {
	checkpoint := d.checkpoint()
	counts, err := d.copied(d.constant(ir.I64, graph.ShapeOf(int64(bins)), ir.Scalar{}))
	if err != nil || a.size() == 0 {
		return counts, err
	}
	a, err = d.dense(a)
	if err != nil {
		return nil, err
	}
	err = d.graph().RunAlgorithm(func(w ir.Workspace) error {
		return d.engine().Histogram(w, ir.Histogram{
			Counts: counts.buffer(), Src: a.buffer(), Type: a.Type(), Size: a.size(), Bins: int64(bins), Edges: edges,
		})
	})
	return d.releaseExcept(checkpoint, counts), err
}
