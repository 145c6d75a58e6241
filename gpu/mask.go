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
	return compact(a.Device(), nil, mask)
}

// compact gives, as a vector, the values where a mask of their shape is true, or the positions if there are no values.
func compact(d *graph.Device, values, mask *graph.Array) (*graph.Array, error) {
	c, checkpoint := Builder{Dev: d}, d.Checkpoint()
	job := ir.Compaction{Type: ir.I64, Size: mask.Shape().Size()}
	if values != nil {
		job.Type = values.Type()
	}
	if job.Size == 0 {
		return d.Empty(job.Type, graph.ShapeOf(0))
	}
	mask = c.Dense(graph.Of(mask)).Array
	if values != nil {
		values = c.Dense(graph.Of(values)).Array
	}
	if c.Err != nil {
		return nil, c.Err
	}
	job.Mask, job.Starts = mask.Buffer(), make([]int64, ir.CeilDiv(job.Size, ir.MaskPart)+1)
	if values != nil {
		job.Src = values.Buffer()
	}
	c.Err = d.RunAlgorithm(func(w ir.Workspace) error { return d.Engine().CountTrue(w, job.Mask, job.Size, job.Starts[1:]) })
	for i := range job.Starts[1:] {
		job.Starts[i+1] += job.Starts[i]
	}
	result := c.Produce(job.Type, graph.ShapeOf(job.Starts[len(job.Starts)-1]), func(w ir.Workspace, dst *ir.Buffer) error {
		job.Dst = dst
		return d.Engine().Compact(w, job)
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
