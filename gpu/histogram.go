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
func Histogram(a *graph.Array, bins int, lo, hi float64) (*graph.Array, error) {
	c, checkpoint := Builder{Dev: a.Device()}, a.Device().Checkpoint()
	x, edges := c.withEdges(a, bins, lo, hi)
	counts := c.Step(func() (*graph.Array, error) { return countInBins(c.Dev, x.Array, bins, edges.Array.Buffer()) })
	return c.KeepOnly(checkpoint, counts).Array, c.Err
}

// BinNumbers gives, as I64, the bin in which Histogram counts each element, or -1.
func BinNumbers(a *graph.Array, bins int, lo, hi float64) (*graph.Array, error) {
	c, checkpoint := Builder{Dev: a.Device()}, a.Device().Checkpoint()
	x, edges := c.withEdges(a, bins, lo, hi)
	x = c.Dense(x)
	numbers := c.Produce(ir.I64, a.Shape(), func(w ir.Workspace, dst *ir.Buffer) error {
		return c.Dev.Engine().Histogram(w, ir.Histogram{
			Counts: dst, Src: x.Array.Buffer(), Type: x.Array.Type(), Size: a.Shape().Size(), Bins: int64(bins), Edges: edges.Array.Buffer(), Locates: true,
		})
	})
	return c.KeepOnly(checkpoint, numbers).Array, c.Err
}

// withEdges gives the elements as floats, and the edges of their bins in the same type.
func (c *Builder) withEdges(a *graph.Array, bins int, lo, hi float64) (x, edges graph.Value) {
	x = c.Step(func() (*graph.Array, error) { return binnable(c.Dev, a) })
	return x, c.Step(func() (*graph.Array, error) { return binEdges(c.Dev, x.Array.Type(), bins, lo, hi) })
}

// FiniteRange gives the least and the greatest finite element, or 0 and 1 if there is none.
func FiniteRange(a *graph.Array) (lo, hi float64, err error) {
	d := a.Device()
	defer d.ReleaseSince(d.Checkpoint())
	a, err = binnable(d, a)
	if err != nil || a.Shape().Size() == 0 {
		return 0, 1, err
	}
	c := Builder{Dev: d}
	finite := c.Op(ops.IsFinite, graph.Of(a))
	forLeast := c.Op(ops.Where, finite, graph.Of(a), graph.Real(math.Inf(1)))
	forGreatest := c.Op(ops.Where, finite, graph.Of(a), graph.Real(math.Inf(-1)))
	if c.Err != nil {
		return 0, 0, c.Err
	}
	least, err := Min(forLeast.Array, Reduction{Axis: graph.AllAxes})
	if err != nil {
		return 0, 0, err
	}
	greatest, err := Max(forGreatest.Array, Reduction{Axis: graph.AllAxes})
	lo, hi = real(least.Value), real(greatest.Value)
	if lo > hi {
		return 0, 1, err
	}
	return lo, hi, err
}

// CountBins counts how often each of 0 to bins-1 occurs in an I64 array, and passes over other numbers.
func CountBins(a *graph.Array, bins int) (*graph.Array, error) {
	if err := checkBinNumbers(a, bins); err != nil {
		return nil, err
	}
	return countInBins(a.Device(), a, bins, nil)
}

// SumBins is CountBins where each occurrence counts as its weight. The weights have the array's shape.
func SumBins(a *graph.Array, bins int, weights *graph.Array) (*graph.Array, error) {
	if err := checkBinNumbers(a, bins); err != nil {
		return nil, err
	}
	if weights.Shape() != a.Shape() {
		return nil, fmt.Errorf("the weights have shape %s, and what they weigh has shape %s", weights.Shape(), a.Shape())
	}
	c, checkpoint := Builder{Dev: a.Device()}, a.Device().Checkpoint()
	sums := c.accumulate(ir.Adding, c.Convert(graph.Of(weights), max(weights.Type(), ir.I64)), graph.Of(a), int64(bins))
	return c.KeepOnly(checkpoint, sums).Array, c.Err
}

func checkBinNumbers(a *graph.Array, bins int) error {
	if a.Type() != ir.I64 {
		return fmt.Errorf("bin numbers must be i64, found %s", a.Type())
	}
	return checkBinCount(bins)
}

// accumulate combines the terms by their bin numbers, which have their shape.
func (c *Builder) accumulate(combiner ir.Combiner, terms, numbers graph.Value, bins int64) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	t, size := terms.Array.Type(), terms.Array.Shape().Size()
	switch {
	case size == 0:
		return graph.Of(c.Dev.Constant(t, graph.ShapeOf(bins), ir.Scalar{}))
	case t == ir.Bool:
		return c.Convert(c.accumulate(combiner, c.Convert(terms, ir.I64), numbers, bins), t)
	case t.IsComplex():
		re := c.accumulate(combiner, c.Op(ops.Real, terms), numbers, bins)
		return c.Op(ops.Complex, re, c.accumulate(combiner, c.Op(ops.Imag, terms), numbers, bins))
	}
	checkpoint := c.Dev.Checkpoint()
	terms, numbers = c.Dense(terms), c.Dense(numbers)
	return c.KeepOnly(checkpoint, c.Produce(t, graph.ShapeOf(bins), func(w ir.Workspace, dst *ir.Buffer) error {
		return c.Dev.Engine().Accumulate(w, ir.Accumulation{
			Dst: dst, Src: terms.Array.Buffer(), Numbers: numbers.Array.Buffer(), Type: t, Combiner: combiner, Size: size, Bins: bins,
		})
	}))
}

func checkBinCount(bins int) error {
	if bins < 1 || bins >= graph.MaxElements {
		return fmt.Errorf("bins must be at least 1 and below 2^53, found %d", bins)
	}
	return nil
}

func widestFloat(d *graph.Device) ir.Type {
	if d.Info().Doubles {
		return ir.F64
	}
	return ir.F32
}

// binnable gives the elements as floats, as exactly as the device can.
func binnable(d *graph.Device, a *graph.Array) (*graph.Array, error) {
	if a.Type() > ir.I64 {
		return a, checkOrdered(a.Type())
	}
	return d.Recast(a, widestFloat(d), a.Shape())
}

// binEdges rounds to t last, so that an f32 element written as 0.3 lies on the edge at 0.3.
func binEdges(d *graph.Device, t ir.Type, bins int, lo, hi float64) (*graph.Array, error) {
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

func countInBins(d *graph.Device, a *graph.Array, bins int, edges *ir.Buffer) (*graph.Array, error) {
	checkpoint := d.Checkpoint()
	counts, err := d.Copy(d.Constant(ir.I64, graph.ShapeOf(int64(bins)), ir.Scalar{}))
	if err != nil || a.Shape().Size() == 0 {
		return counts, err
	}
	a, err = d.Dense(a)
	if err != nil {
		return nil, err
	}
	err = d.RunAlgorithm(func(w ir.Workspace) error {
		return d.Engine().Histogram(w, ir.Histogram{
			Counts: counts.Buffer(), Src: a.Buffer(), Type: a.Type(), Size: a.Shape().Size(), Bins: int64(bins), Edges: edges,
		})
	})
	return d.ReleaseExcept(checkpoint, counts), err
}
