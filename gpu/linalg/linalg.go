// Package linalg has the composites of linear algebra: products, solutions and factorisations.
// Each takes a batch of matrices, and is written once for both engines, from a gpu.Builder's steps and the engine's algorithms.
package linalg

import (
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
)

// builder adds this package's steps to the common ones.
type builder struct{ gpu.Builder }

func newBuilder(dev *graph.Device) builder { return builder{gpu.Builder{Dev: dev}} }
