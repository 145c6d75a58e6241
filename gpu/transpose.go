package gpu

import (
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// narrowMatrix is the side below which most of a tile would be empty, while a strided read finds
// its neighbours in the cache.
const narrowMatrix = 8

// Transpose reverses the axes. A vector is unchanged.
func Transpose(a *graph.Array) (*graph.Array, error) {
	switch a.Rank() {
	case 1:
		return a, nil
	case 2:
		return SwapLastAxes(a.Device(), a)
	}
	axes := graph.Axes(a.Rank())
	slices.Reverse(axes)
	return a.Permute(axes...)
}

// SwapLastAxes transposes each matrix of an array: in tiles, unless a view reads as well.
func SwapLastAxes(d *graph.Device, a *graph.Array) (*graph.Array, error) {
	axes := graph.Axes(a.Rank())
	axes[a.Rank()-2], axes[a.Rank()-1] = a.Rank()-1, a.Rank()-2
	rows, columns, swapped := a.Dims()[a.Rank()-2], a.Dims()[a.Rank()-1], a.Layout().Permuted(axes)
	if a.Shape().Size() == 0 || min(rows, columns) < narrowMatrix || !d.Fits(a) || (a.Stored() && swapped.Contiguous()) {
		return a.Permute(axes...)
	}
	c, checkpoint := Builder{Dev: d}, d.Checkpoint()
	src := c.Dense(graph.Of(a))
	result := c.Produce(a.Type(), swapped.Shape, func(w ir.Workspace, dst *ir.Buffer) error {
		return d.Engine().Transpose(w, a.Type(), dst, src.Array.Buffer(), a.Shape().Size()/(rows*columns), rows, columns)
	})
	return c.KeepOnly(checkpoint, result).Array, c.Err
}
