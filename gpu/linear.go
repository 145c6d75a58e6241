package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// This file has the steps on columns that the linear algorithms share.

// columns is a range of the last axis. Of a pending array, it computes no more than that.
func (c *builder) columns(v Value, first, count int64) Value {
	return c.viewed(v, func(l graph.Layout) graph.Layout { return l.Columns(first, count) })
}

// storeColumns writes src into a new array, from a position on the last axis.
func storeColumns(d *Device, target *Array, first int64, src *Array) error {
	place := target.layout().Columns(first, src.dims()[src.Rank()-1])
	return d.fill(target, place, src)
}

// zeroPadded stores each row at a position in a row of zeros of the given length.
func (c *builder) zeroPadded(v Value, first, length int64) Value {
	return c.step(func() (*Array, error) {
		d, a, s := c.dev, v.Array, v.Array.shape()
		end := first + s.Dims[s.Rank-1]
		s.Dims[s.Rank-1] = length
		result, err := d.empty(a.Type(), s)
		if err != nil {
			return nil, err
		}
		for _, margin := range []graph.Layout{result.layout().Columns(0, first), result.layout().Columns(end, length-end)} {
			if err := d.fill(result, margin, d.constant(a.Type(), graph.Shape{}, ir.Scalar{})); err != nil {
				return nil, err
			}
		}
		return result, storeColumns(d, result, first, a)
	})
}
