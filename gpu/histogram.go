package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

// Histogram counts the elements, whatever the shape, in bins of equal width from lo to hi. A bin
// holds its left edge and the last holds hi too; NaN and elements outside are not counted. Equal
// limits move apart by a half each.
func (a *Array) Histogram(bins int, lo, hi float64) (*Array, error) {
	d := a.device()
	checkpoint := d.checkpoint()
	a, err := d.binnable(a)
	if err != nil {
		return nil, err
	}
	if err := checkBinCount(bins); err != nil {
		return nil, err
	}
	for _, limit := range []float64{lo, hi} {
		if rounded := real(ir.NewScalar(a.Type(), complex(limit, 0)).Value(a.Type())); math.IsNaN(rounded) || math.IsInf(rounded, 0) {
			return nil, fmt.Errorf("lo and hi must be finite in %s, found %v and %v", a.Type(), lo, hi)
		}
	}
	if lo > hi {
		return nil, fmt.Errorf("lo must not be above hi, found %v and %v", lo, hi)
	}
	if lo == hi {
		lo, hi = lo-0.5, hi+0.5
	}
	edges, err := d.binEdges(a.Type(), bins, lo, hi)
	if err != nil {
		return nil, err
	}
	counts, err := d.countInBins(a, bins, edges.buffer())
	if err != nil {
		return nil, err
	}
	return d.releaseExcept(checkpoint, counts), nil
}

// FiniteRange gives the least and the greatest finite element, or 0 and 1 if there is none.
func (a *Array) FiniteRange() (lo, hi float64, err error) {
	d := a.device()
	defer d.releaseSince(d.checkpoint())
	if a, err = d.binnable(a); err != nil || a.size() == 0 {
		return 0, 1, err
	}
	c := builder{dev: d}
	finite := c.op(ops.IsFinite, Of(a))
	forLeast := c.op(ops.Where, finite, Of(a), Real(math.Inf(1)))
	forGreatest := c.op(ops.Where, finite, Of(a), Real(math.Inf(-1)))
	if c.err != nil {
		return 0, 0, c.err
	}
	least, err := forLeast.Array.Min(Reduction{Axis: AllAxes})
	if err != nil {
		return 0, 0, err
	}
	greatest, err := forGreatest.Array.Max(Reduction{Axis: AllAxes})
	if lo, hi = real(least.Value), real(greatest.Value); lo > hi {
		return 0, 1, err
	}
	return lo, hi, err
}

// CountBins counts how often each of 0 to bins-1 occurs in an I64 array, and passes over other numbers.
func (a *Array) CountBins(bins int) (*Array, error) {
	if a.Type() != ir.I64 {
		return nil, fmt.Errorf("bin numbers must be i64, found %s", a.Type())
	}
	if err := checkBinCount(bins); err != nil {
		return nil, err
	}
	return a.device().countInBins(a, bins, nil)
}

func checkBinCount(bins int) error {
	if bins < 1 || bins >= graph.MaxElements {
		return fmt.Errorf("bins must be at least 1 and below 2^53, found %d", bins)
	}
	return nil
}

func (d *Device) widestFloat() ir.Type {
	if d.Info().Doubles {
		return ir.F64
	}
	return ir.F32
}

// binnable gives the elements as floats, as exactly as the device can.
func (d *Device) binnable(a *Array) (*Array, error) {
	switch {
	case a.Type().IsComplex():
		return nil, fmt.Errorf("complex values (%s) have no order; use abs(z) or real(z)", a.Type())
	case a.Type().IsFloat():
		return a, nil
	}
	return d.recast(a, d.widestFloat(), a.shape())
}

// binEdges rounds to t last, so that an f32 element written as 0.3 lies on the edge at 0.3.
func (d *Device) binEdges(t ir.Type, bins int, lo, hi float64) (*Array, error) {
	edges, err := d.Linspace(d.widestFloat(), bins+1, lo, hi)
	if err != nil {
		return nil, err
	}
	return d.denseAs(edges, t)
}

func (d *Device) countInBins(a *Array, bins int, edges *ir.Buffer) (*Array, error) {
	checkpoint := d.checkpoint()
	counts, err := d.copied(d.constant(ir.I64, graph.ShapeOf(int64(bins)), ir.Scalar{}))
	if err != nil || a.size() == 0 {
		return counts, err
	}
	if a, err = d.dense(a); err != nil {
		return nil, err
	}
	err = d.graph().RunAlgorithm(func(w ir.Workspace) error {
		return d.engine().Histogram(w, ir.Histogram{
			Counts: counts.buffer(), Src: a.buffer(), Type: a.Type(), Size: a.size(), Bins: int64(bins), Edges: edges,
		})
	})
	return d.releaseExcept(checkpoint, counts), err
}
