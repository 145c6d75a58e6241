package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Find gives the row-major positions of the elements that are not zero.
func Find(a *graph.Array) (*graph.Array, error) {
	mask, err := a.Device().Recast(a, ir.Bool, a.Shape())
	if err != nil {
		return nil, err
	}
	if engine, can := a.Device().Engine().(ir.Compactor); can && a.Shape().Size() > 0 {
		return compactBy(a.Device(), engine, nil, mask)
	}
	return compact(a.Device(), a.Device().Indices(a.Shape()), mask)
}

// compact gives, as a vector, the values where a mask of their shape is true. A running count of
// the mask tells each its place.
func compact(d *graph.Device, values, mask *graph.Array) (*graph.Array, error) {
	if mask.Shape().Size() == 0 {
		return d.Empty(values.Type(), graph.ShapeOf(0))
	}
	if engine, can := d.Engine().(ir.Compactor); can && d.Fits(values) {
		return compactBy(d, engine, values, mask)
	}
	c, checkpoint := Builder{Dev: d}, d.Checkpoint()
	flat := c.Reshape(c.Stored(graph.Of(mask)), graph.ShapeOf(mask.Shape().Size()))
	counts := c.Step(func() (*graph.Array, error) { return Scan(flat.Array, 0, ir.Adding) })
	result := c.Step(func() (*graph.Array, error) {
		total, err := counts.Array.Element(mask.Size() - 1)
		if err != nil {
			return nil, err
		}
		return d.Empty(values.Type(), graph.ShapeOf(int64(real(total.Value))))
	})
	places := c.Op(ops.Where, graph.Of(mask), c.Op(ops.Sub, c.Reshape(counts, mask.Shape()), graph.Real(1)), graph.Real(-1))
	if c.Err != nil {
		return nil, c.Err
	}
	if err := d.StoreBeforeReuse(values); err != nil {
		return nil, err
	}
	if err := d.ScatterInto(result.Array, places.Array, values); err != nil {
		return nil, err
	}
	return d.ReleaseExcept(checkpoint, result.Array), nil
}

// compactBy gives the positions if there are no values.
func compactBy(d *graph.Device, engine ir.Compactor, values, mask *graph.Array) (*graph.Array, error) {
	c, checkpoint, t := Builder{Dev: d}, d.Checkpoint(), ir.I64
	var src *ir.Buffer
	mask = c.Dense(graph.Of(mask)).Array
	if values != nil {
		values = c.Dense(graph.Of(values)).Array
		if c.Err == nil {
			t, src = values.Type(), values.Buffer()
		}
	}
	if c.Err != nil {
		return nil, c.Err
	}
	result := c.Produce(t, graph.ShapeOf(engine.Count(mask.Buffer(), mask.Shape().Size())), func(w ir.Workspace, dst *ir.Buffer) error {
		return engine.Compact(w, t, dst, src, mask.Buffer(), mask.Shape().Size())
	})
	return c.KeepOnly(checkpoint, result).Array, c.Err
}

// fillWhere writes a number where the mask, which lies along the axes from axis on, is true. It
// only adds to the lazy graph, so the write fuses with what comes before and after it.
func fillWhere(d *graph.Device, a, mask *graph.Array, axis int, number graph.Value) (*graph.Array, error) {
	if err := graph.CheckAssignable(number, a.Type()); err != nil {
		return nil, err
	}
	c := Builder{Dev: d}
	result := c.Op(ops.Where, c.Reshape(graph.Of(mask), padded(mask.Shape(), axis, a.Rank())), c.Array(number, a.Type()), graph.Of(a))
	return graph.Replace(a, result.Array, c.Err)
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
