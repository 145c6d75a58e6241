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
func Transpose(a *Array) (*Array, error) {
	switch a.Rank() {
	case 1:
		return a, nil
	case 2:
		return swapLastAxes(a.device(), a)
	}
	axes := graph.Axes(a.Rank())
	slices.Reverse(axes)
	return a.Permute(axes...)
}

// swapLastAxes transposes each matrix of an array: in tiles, unless a view reads as well.
func swapLastAxes(d *Device, a *Array) (*Array, error) {
	axes := graph.Axes(a.Rank())
	axes[a.Rank()-2], axes[a.Rank()-1] = a.Rank()-1, a.Rank()-2
	rows, columns, swapped := a.dims()[a.Rank()-2], a.dims()[a.Rank()-1], a.layout().Permuted(axes)
	if a.size() == 0 || min(rows, columns) < narrowMatrix || !d.fits(a) || (a.Stored() && swapped.Contiguous()) {
		return a.Permute(axes...)
	}
	c, checkpoint := builder{dev: d}, d.checkpoint()
	src := c.dense(Of(a))
	result := c.produce(a.Type(), swapped.Shape, func(w ir.Workspace, dst *ir.Buffer) error {
		return d.engine().Transpose(w, a.Type(), dst, src.Array.buffer(), a.size()/(rows*columns), rows, columns)
	})
	return c.keepOnly(checkpoint, result).Array, c.err
}
