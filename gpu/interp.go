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
	c, last := builder{dev: d}, xs.Shape().Size()-1
	if xs.Type() == ir.I64 {
		if origin := c.firstAlong(xs, 0); c.wouldRound(origin, t) {
			x, xs = c.offsets(x, origin, widestFloat(d)), c.offsets(graph.Of(xs), origin, t).Array
		}
	}
	knots := c.step(func() (*graph.Array, error) { return denseAs(d, xs, t) })
	levels := c.step(func() (*graph.Array, error) { return denseAs(d, ys, ir.Promote(t, ys.Type())) })
	c.checkAscending(knots)
	x = c.sought(c.array(x, t), last)

	left := c.search(knots, last, func(knot graph.Value) graph.Value { return c.op(ops.LessEqual, knot, x) })
	right := c.op(ops.Add, left, integer(min(last, 1)))
	x0, x1, y0, y1 := c.gather(knots, left), c.gather(knots, right), c.gather(levels, left), c.gather(levels, right)
	y := c.lerp(y0, y1, c.fractionBetween(x, x0, x1))
	level := c.op(ops.And, c.op(ops.Equal, y0, y1), c.op(ops.Greater, x, x0))
	y = c.op(ops.Where, c.op(ops.Or, level, c.op(ops.LessEqual, x, x0)), y0, y)
	return c.readBack(c.op(ops.Where, c.op(ops.GreaterEqual, x, x1), y1, y)), c.err
}

// fractionBetween is how far x lies from x0 toward x1. It is 1 if x0 is -inf and x1 is finite.
func (c *builder) fractionBetween(x, x0, x1 graph.Value) graph.Value {
	width := c.op(ops.Sub, x1, x0)
	half := func(v graph.Value) graph.Value { return c.op(ops.Mul, v, graph.Real(0.5)) }
	byHalves := c.op(ops.Div, c.op(ops.Sub, half(x), half(x0)), c.op(ops.Sub, half(x1), half(x0)))
	fromEnd := c.op(ops.Sub, graph.Real(1), c.op(ops.Div, c.op(ops.Sub, half(x1), half(x)), width))
	wide := c.op(ops.Where, c.op(ops.IsFinite, x0), byHalves, fromEnd)
	return c.op(ops.Where, c.op(ops.IsFinite, width), c.op(ops.Div, c.op(ops.Sub, x, x0), width), wide)
}

func denseAs(d *graph.Device, a *graph.Array, t ir.Type) (*graph.Array, error) {
	a, err := d.Recast(a, t, a.Shape())
	if err != nil {
		return nil, err
	}
	return d.Dense(a)
}

func (c *builder) checkAscending(xs graph.Value) {
	if c.err != nil {
		return
	}
	pairs := xs.Array.Size() - 1
	later := c.run(xs.Array, 0, 1, pairs)
	if i, failed := c.firstFailure(c.op(ops.LessEqual, c.run(xs.Array, 0, 0, pairs), later)); failed {
		c.err = fmt.Errorf("xs must be in ascending order, with no nan, and xs[%d] and xs[%d] are not; argsort gives the order", i, i+1)
	}
}
