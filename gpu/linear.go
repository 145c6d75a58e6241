package gpu

import "github.com/clrepl/clrepl/internal/ir"

// This file has the steps on columns that the linear algorithms share.

// columns is a range of the last axis. Of a pending array, it computes no more than that.
func (c *calc) columns(v Value, first, count int64) Value {
	return c.step(func() (*Array, error) {
		return c.dev.remap(v.Array, func(l layout) layout { return l.columns(first, count) }), nil
	})
}

func (l layout) columns(first, count int64) layout {
	l.offset += first * l.strides[l.rank-1]
	l.dims[l.rank-1] = count
	return l
}

// storeColumns writes src into a new array, from a position on the last axis.
func (d *Device) storeColumns(target *Array, first int64, src *Array) error {
	place := target.columns(first, src.dims[src.rank-1])
	return d.storeInto(target.storage, &place, src, false)
}

// zeroPadded stores each row at a position in a row of zeros of the given length.
func (c *calc) zeroPadded(v Value, first, length int64) Value {
	return c.step(func() (*Array, error) {
		d, a, s := c.dev, v.Array, v.Array.shape
		end := first + s.dims[s.rank-1]
		s.dims[s.rank-1] = length
		result, err := d.empty(a.typ, s)
		if err != nil {
			return nil, err
		}
		for _, margin := range []layout{result.columns(0, first), result.columns(end, length-end)} {
			if err := d.storeInto(result.storage, &margin, d.constant(a.typ, shape{}, ir.Scalar{}), false); err != nil {
				return nil, err
			}
		}
		return result, d.storeColumns(result, first, a)
	})
}
