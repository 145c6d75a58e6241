package dsp

import (
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// InverseOfHalf gives the real lines of n elements from their Half, which lies along an axis.
func InverseOfHalf(half *graph.Array, axis int, n int64) (*graph.Array, error) {
	d := half.Device()
	c, checkpoint := newBuilder(d), d.Checkpoint()
	if n > 1 && half.Shape().Size() > 0 && takesAnyAxis(d, n) {
		s, t := half.Shape(), gpu.FloatTypeOf(d, half.Type()).Complex()
		s.Dims[axis] = n
		return c.KeepOnly(checkpoint, c.onEngine(c.Array(graph.Of(half), t), axis, s, ir.Transform{Length: n, Inverse: true, Real: true, Half: true})).Array, c.Err
	}
	mirrored := c.Viewed(graph.Of(half), func(l graph.Layout) graph.Layout {
		l = l.Narrowed(axis, (n-1)/2, (n-1)/2)
		l.Strides[axis] *= -1
		return l
	})
	whole := c.KeepOnly(checkpoint, c.Concat(axis, graph.Of(half), c.Op(ops.Conj, mirrored)))
	return c.KeepOnly(checkpoint, c.Op(ops.Real, c.Step(func() (*graph.Array, error) { return FFT(whole.Array, axis, Inverse) }))).Array, c.Err
}
