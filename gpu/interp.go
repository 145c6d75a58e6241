package gpu

import (
	"errors"
	"fmt"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Interp follows the straight lines between the points (xs, ys) at x, and stays level beyond the
// first and the last. xs must not decrease.
func Interp(d *graph.Device, x graph.Value, xs, ys *graph.Array) (graph.Value, error) {
	t := ops.Join([]ops.Operand{x.Operand(), graph.Of(xs).Operand()}, d.DefaultFloat())
	switch {
	case xs.Rank() != 1 || xs.Shape() != ys.Shape():
		return graph.Value{}, fmt.Errorf("xs and ys must be vectors of one length, found shapes %s and %s", xs.Shape(), ys.Shape())
	case xs.Shape().Size() == 0:
		return graph.Value{}, errors.New("xs and ys are empty, and need at least one point")
	case t.IsComplex():
		return graph.Value{}, fmt.Errorf("x and xs must be real, found %s", t)
	case t <= ir.I64:
		t = d.DefaultFloat()
	}
	c, last := Builder{Dev: d}, xs.Shape().Size()-1
	if xs.Type() == ir.I64 {
		if origin := c.FirstAlong(xs, 0); c.wouldRound(origin, t) {
			x, xs = c.Offsets(x, origin, widestFloat(d)), c.Offsets(graph.Of(xs), origin, t).Array
		}
	}
	knots := c.Step(func() (*graph.Array, error) { return denseAs(d, xs, t) })
	levels := c.Step(func() (*graph.Array, error) { return denseAs(d, ys, ir.Promote(t, ys.Type())) })
	c.checkAscending(knots)
	x = c.sought(c.Array(x, t), last)

	left := c.search(knots, last, func(knot graph.Value) graph.Value { return c.Op(ops.LessEqual, knot, x) })
	right := c.Op(ops.Add, left, Integer(min(last, 1)))
	x0, x1, y0, y1 := c.Gather(knots, left), c.Gather(knots, right), c.Gather(levels, left), c.Gather(levels, right)
	y := c.lerp(y0, y1, c.fractionBetween(x, x0, x1))
	level := c.Op(ops.And, c.Op(ops.Equal, y0, y1), c.Op(ops.Greater, x, x0))
	y = c.Op(ops.Where, c.Op(ops.Or, level, c.Op(ops.LessEqual, x, x0)), y0, y)
	return c.ReadBack(c.Op(ops.Where, c.Op(ops.GreaterEqual, x, x1), y1, y)), c.Err
}

// fractionBetween is how far x lies from x0 toward x1. It is 1 if x0 is -inf and x1 is finite.
func (c *Builder) fractionBetween(x, x0, x1 graph.Value) graph.Value {
	width := c.Op(ops.Sub, x1, x0)
	half := func(v graph.Value) graph.Value { return c.Op(ops.Mul, v, graph.Real(0.5)) }
	byHalves := c.Op(ops.Div, c.Op(ops.Sub, half(x), half(x0)), c.Op(ops.Sub, half(x1), half(x0)))
	fromEnd := c.Op(ops.Sub, graph.Real(1), c.Op(ops.Div, c.Op(ops.Sub, half(x1), half(x)), width))
	wide := c.Op(ops.Where, c.Op(ops.IsFinite, x0), byHalves, fromEnd)
	return c.Op(ops.Where, c.Op(ops.IsFinite, width), c.Op(ops.Div, c.Op(ops.Sub, x, x0), width), wide)
}

func denseAs(d *graph.Device, a *graph.Array, t ir.Type) (*graph.Array, error) {
	a, err := d.Recast(a, t, a.Shape())
	if err != nil {
		return nil, err
	}
	return d.Dense(a)
}

func (c *Builder) checkAscending(xs graph.Value) {
	if c.Err != nil {
		return
	}
	pairs := xs.Array.Size() - 1
	later := c.run(xs.Array, 0, 1, pairs)
	if i, failed := c.FirstFailure(c.Op(ops.LessEqual, c.run(xs.Array, 0, 0, pairs), later)); failed {
		c.Err = fmt.Errorf("xs must be in ascending order, with no nan, and xs[%d] and xs[%d] are not; argsort gives the order", i, i+1)
	}
}
