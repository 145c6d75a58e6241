package gpu

import "github.com/clrepl/clrepl/internal/ir"

// narrowMatrix is the side below which most of a tile would be empty, while a strided read finds
// its neighbours in the cache.
const narrowMatrix = 8

// Transpose reverses the axes. A vector is unchanged.
func (a *Array) Transpose() (*Array, error) {
	switch a.rank {
	case 1:
		return a, nil
	case 2:
		return a.dev.swapLastAxes(a)
	case 3:
		return a.Permute(2, 1, 0)
	}
	return a.Permute(3, 2, 1, 0)
}

// swapLastAxes transposes each matrix of an array: in tiles, unless a view reads as well.
func (d *Device) swapLastAxes(a *Array) (*Array, error) {
	axes := []int{0, 1, 2, 3}[:a.rank]
	axes[a.rank-2], axes[a.rank-1] = a.rank-1, a.rank-2
	rows, columns, swapped := a.dims[a.rank-2], a.dims[a.rank-1], a.permuted(axes)
	if a.size() == 0 || min(rows, columns) < narrowMatrix || !d.fits(a) || (a.kind == ir.Load && swapped.contiguous()) {
		return a.Permute(axes...)
	}
	c, mark := calc{dev: d}, d.Mark()
	src := c.dense(Of(a))
	result := c.produce(a.typ, swapped.shape, func(w ir.Workspace, dst *ir.Buffer) error {
		return d.engine.Transpose(w, a.typ, dst, src.Array.storage.buffer, a.size()/(rows*columns), rows, columns)
	})
	return c.only(mark, result).Array, c.err
}
