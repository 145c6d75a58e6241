package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Histogram counts real elements, whatever the shape, in bins of equal width between some edges. A bin holds its left
// edge and the last holds its right one too; NaN and elements outside are not counted.
func Histogram(a, edges *graph.Array) (*graph.Array, error) {
	c, checkpoint := Builder{Dev: a.Device()}, a.Device().Checkpoint()
	x, rounded := c.withEdges(a, edges)
	counts := c.Step(func() (*graph.Array, error) {
		return countInBins(c.Dev, x.Array, edges.Size()-1, rounded.Array.Buffer())
	})
	return c.KeepOnly(checkpoint, counts).Array, c.Err
}

// BinNumbers gives, as I64, the bin in which Histogram counts each element, or -1.
func BinNumbers(a, edges *graph.Array) (*graph.Array, error) {
	c, checkpoint := Builder{Dev: a.Device()}, a.Device().Checkpoint()
	x, rounded := c.withEdges(a, edges)
	x = c.Dense(x)
	numbers := c.Produce(ir.I64, a.Shape(), func(w ir.Workspace, dst *ir.Buffer) error {
		return c.Dev.Engine().Histogram(w, ir.Histogram{
			Counts: dst, Src: x.Array.Buffer(), Type: x.Array.Type(), Size: a.Shape().Size(), Bins: int64(edges.Size() - 1), Edges: rounded.Array.Buffer(), Locates: true,
		})
	})
	return c.KeepOnly(checkpoint, numbers).Array, c.Err
}

// withEdges gives the elements as floats, and the edges in the same type, so that an f32 element written as 0.3 lies on the edge at 0.3.
func (c *Builder) withEdges(a, edges *graph.Array) (x, rounded graph.Value) {
	t := a.Type()
	if t <= ir.I64 {
		t = widestFloat(c.Dev)
	}
	return c.Convert(graph.Of(a), t), c.Dense(c.Convert(graph.Of(edges), t))
}

// CountBins counts how often each of 0 to bins-1 occurs in an I64 array, and passes over other numbers.
func CountBins(a *graph.Array, bins int) (*graph.Array, error) {
	return countInBins(a.Device(), a, bins, nil)
}

// SumBins is CountBins where each occurrence counts as its weight. The weights have the array's shape.
func SumBins(a *graph.Array, bins int, weights *graph.Array) (*graph.Array, error) {
	if weights.Shape() != a.Shape() {
		return nil, fmt.Errorf("the weights have shape %s, and what they weigh has shape %s", weights.Shape(), a.Shape())
	}
	c, checkpoint := Builder{Dev: a.Device()}, a.Device().Checkpoint()
	sums := c.accumulate(ir.Adding, c.Convert(graph.Of(weights), max(weights.Type(), ir.I64)), graph.Of(a), int64(bins))
	return c.KeepOnly(checkpoint, sums).Array, c.Err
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

func widestFloat(d *graph.Device) ir.Type {
	if d.Info().Doubles {
		return ir.F64
	}
	return ir.F32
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
