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
func SetSelected(a *Array, subscripts []Subscript, src Value, since Mark) (*Array, error) {
	d := a.device()
	if err := checkSubscripts(a.shape(), subscripts); err != nil {
		return nil, err
	}
	if mask, axis := onlyMask(a.shape(), subscripts); mask != nil && src.Array == nil {
		return fillWhere(d, a, mask, axis, src)
	}
	c := builder{dev: d}
	picked := c.selection(a.shape(), subscripts)
	var overwritten bool
	if picked.mayRepeat {
		picked.offsets, overwritten = c.withoutRepeats(picked.offsets)
	}
	positions := c.selected(picked)
	if overwritten {
		positions = c.op(ops.Where, c.op(ops.Less, c.placed(picked), Real(0)), Real(-1), positions)
	}
	if c.err != nil {
		return nil, c.err
	}
	return arrayResult(d.graph().SetAt(a.node(), positions.Array.node(), src.inGraph(), graph.Checkpoint(since)))
}

// AddAt gives the array with values added at places along its first axis. Values for one place add up.
func AddAt(a *Array, indices *Array, values Value) (*Array, error) {
	if indices.Type() == ir.Bool || indices.Type().IsComplex() {
		return nil, fmt.Errorf("indices must be whole numbers, found %s", indices.Type())
	}
	if err := graph.CheckAssignable(values.inGraph(), a.Type()); err != nil {
		return nil, err
	}
	if a.Type() == ir.Bool {
		return nil, errors.New("bools cannot hold a sum; convert the array with i64(v)")
	}
	c, checkpoint := builder{dev: a.device()}, a.device().checkpoint()
	positions := c.selected(c.selection(a.shape(), []Subscript{{Array: indices}}))
	values = c.array(values, a.Type())
	if c.err != nil {
		return nil, c.err
	}
	s := positions.Array.shape()
	if wide, err := graph.Broadcast(s, values.Array.shape()); err != nil || wide != s {
		return nil, fmt.Errorf("cannot add values of shape %s to a part of shape %s", values.Array.shape(), s)
	}
	sums := c.reshape(c.accumulate(ir.Adding, c.broadcast(values, s), positions, a.size()), a.shape())
	return c.keepOnly(checkpoint, c.op(ops.Add, Of(a), sums)).Array, c.err
}

// onlyMask gives the mask and its first axis, if every other subscript takes a whole axis.
func onlyMask(s graph.Shape, subscripts []Subscript) (mask *Array, maskAxis int) {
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
func (c *builder) withoutRepeats(positions Value) (Value, bool) {
	if c.err != nil || positions.Array.size() < 2 {
		return positions, false
	}
	d, n := c.dev, positions.Array.size()
	flat := c.reshape(c.stored(positions), graph.ShapeOf(n))
	next := c.op(ops.Add, Of(d.indices(graph.ShapeOf(n))), Real(1))
	atEnd := c.op(ops.Equal, next, integer(n))
	belowNext := func(v Value) Value {
		return c.op(ops.Or, atEnd, c.op(ops.Less, v, c.gather(v, c.op(ops.Minimum, next, integer(n-1)))))
	}
	if c.allTrue(belowNext(flat)) {
		return positions, false
	}
	// A stable sort brings equal positions together, with the last one last.
	order := c.step(func() (*Array, error) { return Argsort(flat.Array, 0) })
	sorted := c.stored(c.gather(flat, order))
	survivors := c.op(ops.Where, belowNext(sorted), sorted, Real(-1))
	return c.step(func() (*Array, error) {
		result, err := d.empty(ir.I64, positions.Array.shape())
		if err != nil {
			return nil, err
		}
		return result, d.scatterInto(result, order.Array, survivors.Array)
	}), true
}
