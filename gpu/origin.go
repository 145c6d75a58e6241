package gpu

import (
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

// Integers such as time stamps in nanoseconds have more digits than a float. What depends on their
// differences first subtracts one of them, the origin, and only then converts.

// exactWholes is the size up to which a floating-point type holds every whole number.
func exactWholes(t ir.Type) float64 {
	if t.IsDouble() {
		return 1 << 53
	}
	return 1 << 24
}

// originOf gives the first element along an axis of an i64 array, or of all of it, in a shape that
// broadcasts over it. It reports whether type t would round numbers of that size.
func (c *builder) originOf(a *Array, axis int, t ir.Type) (origin Value, needed bool) {
	if c.err != nil || a.Type() != ir.I64 || a.size() == 0 {
		return Value{}, false
	}
	first := Of(c.dev.remap(a, func(l graph.Layout) graph.Layout {
		if axis == AllAxes {
			return graph.Layout{Offset: l.Offset}
		}
		return l.Narrowed(axis, 0, 1)
	}))
	origin = c.stored(first)
	return origin, !c.allTrue(c.op(ops.Less, c.op(ops.Abs, c.convert(origin, t)), Real(exactWholes(t)/2)))
}

// offsets is x - origin in type t, for an i64 origin. It is rounded only once if x is i64.
func (c *builder) offsets(x, origin Value, t ir.Type) Value {
	rough := c.op(ops.Sub, c.convert(x, t), c.convert(origin, t))
	if c.err != nil || x.Array == nil || x.Array.Type() != ir.I64 {
		lost := c.op(ops.Sub, origin, c.convert(c.convert(origin, t), ir.I64))
		return c.op(ops.Sub, rough, c.convert(lost, t))
	}
	mayWrap := c.op(ops.Greater, c.op(ops.Abs, rough), Real(1<<62))
	return c.op(ops.Where, mayWrap, rough, c.convert(c.op(ops.Sub, x, origin), t))
}

// aboutOrigin is inFloats for a statistic that moves with its data. It takes an origin out of large
// integers, and gives it in the shape of the result; otherwise it gives no array.
func (r *reducer) aboutOrigin() (origin Value) {
	t := r.dev.DefaultFloat()
	origin, needed := r.originOf(r.x.Array, r.Axis, t)
	if !needed {
		r.inFloats()
		return Value{}
	}
	r.x, r.typ = r.offsets(r.x, origin, t), t
	if r.Axis == AllAxes {
		return origin
	}
	return r.reshape(origin, r.shape.Without(r.Axis))
}

// fromOrigin undoes offsets, with one rounding.
func (c *builder) fromOrigin(offsets, origin Value, t ir.Type) Value {
	rounded := c.convert(origin, t)
	lost := c.op(ops.Sub, origin, c.convert(rounded, ir.I64))
	return c.op(ops.Add, rounded, c.op(ops.Add, c.convert(lost, t), offsets))
}
