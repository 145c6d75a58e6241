package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Find gives the row-major positions of the elements that are not zero.
func Find(a *Array) (*Array, error) {
	mask, err := a.device().recast(a, ir.Bool, a.shape())
	if err != nil {
		return nil, err
	}
	if engine, can := a.device().engine().(ir.Compactor); can && a.size() > 0 {
		return compactBy(a.device(), engine, nil, mask)
	}
	return compact(a.device(), a.device().indices(a.shape()), mask)
}

// compact gives, as a vector, the values where a mask of their shape is true. A running count of
// the mask tells each its place.
func compact(d *Device, values, mask *Array) (*Array, error) {
	if mask.size() == 0 {
		return d.empty(values.Type(), graph.ShapeOf(0))
	}
	if engine, can := d.engine().(ir.Compactor); can && d.fits(values) {
		return compactBy(d, engine, values, mask)
	}
	c, checkpoint := builder{dev: d}, d.checkpoint()
	flat := c.reshape(c.stored(Of(mask)), graph.ShapeOf(mask.size()))
	counts := c.step(func() (*Array, error) { return Cumsum(flat.Array, 0) })
	result := c.step(func() (*Array, error) {
		total, err := counts.Array.Element(mask.Size() - 1)
		if err != nil {
			return nil, err
		}
		return d.empty(values.Type(), graph.ShapeOf(int64(real(total.Value))))
	})
	places := c.op(ops.Where, Of(mask), c.op(ops.Sub, c.reshape(counts, mask.shape()), Real(1)), Real(-1))
	if c.err != nil {
		return nil, c.err
	}
	if err := d.storeBeforeReuse(values); err != nil {
		return nil, err
	}
	if err := d.scatterInto(result.Array, places.Array, values); err != nil {
		return nil, err
	}
	return d.releaseExcept(checkpoint, result.Array), nil
}

// compactBy gives the positions if there are no values.
func compactBy(d *Device, engine ir.Compactor, values, mask *Array) (*Array, error) {
	c, checkpoint, t := builder{dev: d}, d.checkpoint(), ir.I64
	var src *ir.Buffer
	mask = c.dense(Of(mask)).Array
	if values != nil {
		values = c.dense(Of(values)).Array
		if c.err == nil {
			t, src = values.Type(), values.buffer()
		}
	}
	if c.err != nil {
		return nil, c.err
	}
	result := c.produce(t, graph.ShapeOf(engine.Count(mask.buffer(), mask.size())), func(w ir.Workspace, dst *ir.Buffer) error {
		return engine.Compact(w, t, dst, src, mask.buffer(), mask.size())
	})
	return c.keepOnly(checkpoint, result).Array, c.err
}

// fillWhere writes a number where the mask, which lies along the axes from axis on, is true. It
// only adds to the lazy graph, so the write fuses with what comes before and after it.
func fillWhere(d *Device, a, mask *Array, axis int, number Value) (*Array, error) {
	if err := graph.CheckAssignable(number.inGraph(), a.Type()); err != nil {
		return nil, err
	}
	c := builder{dev: d}
	result := c.op(ops.Where, c.reshape(Of(mask), padded(mask.shape(), axis, a.Rank())), c.array(number, a.Type()), Of(a))
	return arrayResult(graph.Replace(a.node(), result.Array.node(), c.err))
}

// padded puts s at the given axis of a shape whose other axes have length 1.
func padded(s graph.Shape, axis, rank int) graph.Shape {
	wide := graph.Shape{Rank: rank}
	for i := range rank {
		wide.Dims[i] = 1
	}
	copy(wide.Dims[axis:], s.Dims[:s.Rank])
	return wide
}
