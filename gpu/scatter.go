package gpu

import (
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// SetSelected writes src over what Select would read, on the terms of Set. Of several values for
// one element, the last stays.
func SetSelected(a *graph.Array, subscripts []Subscript, src graph.Value, since graph.Checkpoint) (*graph.Array, error) {
	d := a.Device()
	if err := checkSubscripts(a.Shape(), subscripts); err != nil {
		return nil, err
	}
	if mask, axis := onlyMask(a.Shape(), subscripts); mask != nil && src.Array == nil {
		return fillWhere(d, a, mask, axis, src)
	}
	c := Builder{Dev: d}
	picked := c.selection(a.Shape(), subscripts)
	var overwritten bool
	if picked.mayRepeat {
		picked.offsets, overwritten = c.withoutRepeats(picked.offsets)
	}
	positions := c.selected(picked)
	if overwritten {
		positions = c.Op(ops.Where, c.Op(ops.Less, c.placed(picked), graph.Real(0)), graph.Real(-1), positions)
	}
	if c.Err != nil {
		return nil, c.Err
	}
	return d.SetAt(a, positions.Array, src, since)
}

// AddAt gives the array with values added at places along its first axis. Values for one place add up.
func AddAt(a, indices *graph.Array, values graph.Value) (*graph.Array, error) {
	if indices.Type() == ir.Bool || indices.Type().IsComplex() {
		return nil, fmt.Errorf("indices must be whole numbers, found %s", indices.Type())
	}
	if err := graph.CheckAssignable(values, a.Type()); err != nil {
		return nil, err
	}
	if a.Type() == ir.Bool {
		return nil, errors.New("bools cannot hold a sum; convert the array with i64(v)")
	}
	c, checkpoint := Builder{Dev: a.Device()}, a.Device().Checkpoint()
	positions := c.selected(c.selection(a.Shape(), []Subscript{{Array: indices}}))
	values = c.Array(values, a.Type())
	if c.Err != nil {
		return nil, c.Err
	}
	s := positions.Array.Shape()
	if wide, err := graph.Broadcast(s, values.Array.Shape()); err != nil || wide != s {
		return nil, fmt.Errorf("cannot add values of shape %s to a part of shape %s", values.Array.Shape(), s)
	}
	sums := c.Reshape(c.accumulate(ir.Adding, c.Broadcast(values, s), positions, a.Shape().Size()), a.Shape())
	return c.KeepOnly(checkpoint, c.Op(ops.Add, graph.Of(a), sums)).Array, c.Err
}

// onlyMask gives the mask and its first axis, if every other subscript takes a whole axis.
func onlyMask(s graph.Shape, subscripts []Subscript) (mask *graph.Array, maskAxis int) {
	axis := 0
	for _, sub := range subscripts {
		switch {
		case sub.isMask() && mask == nil:
			mask, maskAxis = sub.Array, axis
		case sub.Array != nil || sub.Drop || int64(sub.Count) != s.Dims[axis]:
			return nil, 0
		}
		axis += sub.Axes()
	}
	return mask, maskAxis
}

// withoutRepeats replaces each position that comes again later with -1, which scatter skips. It
// reports whether there may have been any. Its cost depends only on the number of positions.
func (c *Builder) withoutRepeats(positions graph.Value) (graph.Value, bool) {
	if c.Err != nil || positions.Array.Shape().Size() < 2 {
		return positions, false
	}
	d, n := c.Dev, positions.Array.Shape().Size()
	flat := c.Reshape(c.Stored(positions), graph.ShapeOf(n))
	next := c.Op(ops.Add, graph.Of(d.Indices(graph.ShapeOf(n))), graph.Real(1))
	atEnd := c.Op(ops.Equal, next, Integer(n))
	belowNext := func(v graph.Value) graph.Value {
		return c.Op(ops.Or, atEnd, c.Op(ops.Less, v, c.Gather(v, c.Op(ops.Minimum, next, Integer(n-1)))))
	}
	if c.AllTrue(belowNext(flat)) {
		return positions, false
	}
	// A stable sort brings equal positions together, with the last one last.
	order := c.Step(func() (*graph.Array, error) { return Argsort(flat.Array, 0) })
	sorted := c.Stored(c.Gather(flat, order))
	winners := c.Op(ops.Where, belowNext(sorted), sorted, graph.Real(-1))
	return c.Step(func() (*graph.Array, error) {
		result, err := d.Empty(ir.I64, positions.Array.Shape())
		if err != nil {
			return nil, err
		}
		return result, d.ScatterInto(result, order.Array, winners.Array)
	}), true
}
