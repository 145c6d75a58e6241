package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the steps on views and columns that the composites share.

// Columns is a range of the last axis. Of a pending array, it computes no more than that.
func (c *Builder) Columns(v graph.Value, first, count int64) graph.Value {
	return c.Viewed(v, func(l graph.Layout) graph.Layout { return l.Columns(first, count) })
}

// storeColumns writes src into a new array, from a position on the last axis.
func storeColumns(d *graph.Device, target *graph.Array, first int64, src *graph.Array) error {
	place := target.Layout().Columns(first, src.Dims()[src.Rank()-1])
	return d.Fill(target, place, src)
}

// ZeroPadded stores each row at a position in a row of zeros of the given length.
func (c *Builder) ZeroPadded(v graph.Value, first, length int64) graph.Value {
	return c.Step(func() (*graph.Array, error) {
		d, a, s := c.Dev, v.Array, v.Array.Shape()
		end := first + s.Dims[s.Rank-1]
		s.Dims[s.Rank-1] = length
		result, err := d.Empty(a.Type(), s)
		if err != nil {
			return nil, err
		}
		for _, margin := range []graph.Layout{result.Layout().Columns(0, first), result.Layout().Columns(end, length-end)} {
			if err := d.Fill(result, margin, d.Constant(a.Type(), graph.Shape{}, ir.Scalar{})); err != nil {
				return nil, err
			}
		}
		return result, storeColumns(d, result, first, a)
	})
}

// Viewed changes the layout, and computes nothing.
func (c *Builder) Viewed(v graph.Value, change func(graph.Layout) graph.Layout) graph.Value {
	return c.Step(func() (*graph.Array, error) { return c.Dev.Remap(v.Array, change), nil })
}

// Narrowed is a range of one axis.
func (c *Builder) Narrowed(v graph.Value, axis int, first, count int64) graph.Value {
	return c.Viewed(v, func(l graph.Layout) graph.Layout { return l.Narrowed(axis, first, count) })
}

// Triangle is true where the row number compares so with the column number.
func (c *Builder) Triangle(comparison ops.Code, rows, columns int64) graph.Value {
	s := graph.ShapeOf(rows, columns)
	return c.Op(comparison, graph.Of(AxisIndices(c.Dev, s, 0)), graph.Of(AxisIndices(c.Dev, s, 1)))
}
