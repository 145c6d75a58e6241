package gpu

import "github.com/clrepl/clrepl/internal/ir"

// Find gives the row-major positions of the elements that are not zero.
func (a *Array) Find() (*Array, error) {
	mask, err := a.dev.recast(a, ir.Bool, a.shape)
	if err != nil {
		return nil, err
	}
	return a.dev.compact(a.dev.indices(a.shape), mask)
}

// compact gives, as a vector, the values where a mask of their shape is true. A running count of
// the mask tells each its place.
func (d *Device) compact(values, mask *Array) (*Array, error) {
	if mask.size() == 0 {
		return d.empty(values.typ, shapeOf(0))
	}
	c, mark := calc{dev: d}, d.Mark()
	flat := c.reshape(c.stored(Of(mask)), shapeOf(mask.size()))
	counts := c.step(func() (*Array, error) { return flat.Array.Cumsum(0) })
	result := c.step(func() (*Array, error) {
		total, err := counts.Array.Element(mask.Size() - 1)
		if err != nil {
			return nil, err
		}
		return d.empty(values.typ, shapeOf(int64(real(total.Value))))
	})
	places := c.op("where", Of(mask), c.op("sub", c.reshape(counts, mask.shape), Real(1)), Real(-1))
	if c.err != nil {
		return nil, c.err
	}
	if err := d.storeReused(true, values); err != nil {
		return nil, err
	}
	if err := d.scatter(result.Array, places.Array, values, false); err != nil {
		return nil, err
	}
	return d.sweepExcept(mark, result.Array), nil
}

// fillWhere writes a number where the mask, which lies along the axes from axis on, is true. It
// only adds to the lazy graph, so the write fuses with what comes before and after it.
func (d *Device) fillWhere(a, mask *Array, axis int, number Value) (*Array, error) {
	if err := checkAssignable(number, a.typ); err != nil {
		return nil, err
	}
	c := calc{dev: d}
	result := c.op("where", c.reshape(Of(mask), padded(mask.shape, axis, a.rank)), c.array(number, a.typ), Of(a))
	return replace(a, result.Array, c.err)
}

// padded puts s at the given axis of a shape whose other axes have length 1.
func padded(s shape, axis, rank int) shape {
	wide := shape{rank: rank}
	for i := range rank {
		wide.dims[i] = 1
	}
	copy(wide.dims[axis:], s.dims[:s.rank])
	return wide
}
