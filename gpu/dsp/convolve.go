package dsp

import (
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Convolve adds up the products of two vectors of one type directly, for count of the sums from first on.
func Convolve(a, b *graph.Array, first, count int64) (*graph.Array, error) {
	c, checkpoint := gpu.Builder{Dev: a.Device()}, a.Device().Checkpoint()
	signal, filter := c.Dense(graph.Of(a)).Array, c.Dense(graph.Of(b)).Array
	part := ir.Convolution{Length: a.Shape().Size(), Taps: b.Shape().Size(), First: first, Count: count}
	return c.KeepOnly(checkpoint, c.Produce(a.Type(), graph.ShapeOf(count), func(w ir.Workspace, dst *ir.Buffer) error {
		return c.Dev.Engine().Convolve(w, a.Type(), dst, signal.Buffer(), filter.Buffer(), part)
	})).Array, c.Err
}
