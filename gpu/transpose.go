package gpu

import (
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
)

// Transpose reverses the axes. A vector is unchanged.
func Transpose(a *graph.Array) (*graph.Array, error) {
	switch a.Rank() {
	case 1:
		return a, nil
	case 2:
		return transposeMatrix(a.Device(), a.Source())
	}
	axes := graph.Axes(a.Rank())
	slices.Reverse(axes)
	return a.Permute(axes...)
}

// transposeMatrix leaves the copy pending on the host, whose products read either order equally fast.
// A rehearsal must meet the copy, to report it.
func transposeMatrix(d *graph.Device, a *graph.Array) (*graph.Array, error) {
	if !d.IsHost() || d.Rehearses() || !repaysTiles(d, a) || (a.Stored() && a.Layout().Strides[1] != 1) {
		return SwapLastAxes(d, a)
	}
	if err := d.Compute(a); err != nil {
		return nil, err
	}
	return d.Transposition(a), nil
}

// SwapLastAxes transposes each matrix of an array: in tiles, unless a view reads as well.
func SwapLastAxes(d *graph.Device, a *graph.Array) (*graph.Array, error) {
	if repaysTiles(d, a) {
		return d.Transposed(a)
	}
	return a.Permute(lastSwapped(a)...)
}

func lastSwapped(a *graph.Array) []int {
	axes := graph.Axes(a.Rank())
	slices.Reverse(axes[a.Rank()-2:])
	return axes
}

func repaysTiles(d *graph.Device, a *graph.Array) bool {
	swapped := a.Layout().Permuted(lastSwapped(a))
	return a.Size() > 0 && slices.Min(a.Dims()[a.Rank()-2:]) >= graph.NarrowMatrix && d.Fits(a) && (!a.Stored() || !swapped.Contiguous())
}
