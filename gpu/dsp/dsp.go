// Package dsp has the composites of signal processing: Fourier transforms, convolution and recursive filters.
// Each is written once for both engines, from a gpu.Builder's steps and the engine's algorithms.
package dsp

import (
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
)

// builder adds this package's steps to the common ones.
type builder struct{ gpu.Builder }

func newBuilder(dev *graph.Device) builder { return builder{gpu.Builder{Dev: dev}} }

// times is the matrix product.
func (c *builder) times(x, y graph.Value) graph.Value {
	if c.Err == nil {
		x, c.Err = linalg.MatMul(x.Array, y.Array)
	}
	return x
}
