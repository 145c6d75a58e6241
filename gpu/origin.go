package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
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

// FirstAlong gives the first element along some axes of an array that is not empty, in a shape that broadcasts over it.
func (c *Builder) FirstAlong(a *graph.Array, axes ...int) graph.Value {
	return c.Stored(graph.Of(c.Dev.Remap(a, func(l graph.Layout) graph.Layout {
		if len(axes) == l.Rank {
			return graph.Layout{Offset: l.Offset}
		}
		for _, axis := range axes {
			l = l.Narrowed(axis, 0, 1)
		}
		return l
	})))
}

// wouldRound reports whether type t would round integers about as large as some origin.
func (c *Builder) wouldRound(origins graph.Value, t ir.Type) bool {
	return !c.AllTrue(c.Op(ops.Less, c.Op(ops.Abs, c.Convert(origins, t)), graph.Real(exactWholes(t)/2)))
}

// Offsets is x - origin in type t, for an i64 origin. It is rounded only once if x is i64.
func (c *Builder) Offsets(x, origin graph.Value, t ir.Type) graph.Value {
	rough := c.Op(ops.Sub, c.Convert(x, t), c.Convert(origin, t))
	if c.Err != nil || x.Array == nil || x.Array.Type() != ir.I64 {
		lost := c.Op(ops.Sub, origin, c.Convert(c.Convert(origin, t), ir.I64))
		return c.Op(ops.Sub, rough, c.Convert(lost, t))
	}
	mayWrap := c.Op(ops.Greater, c.Op(ops.Abs, rough), graph.Real(1<<62))
	return c.Op(ops.Where, mayWrap, rough, c.Convert(c.Op(ops.Sub, x, origin), t))
}

// aboutOrigin is inFloats for a statistic that moves with its data. It takes an origin out of large
// integers, and gives it in the shape of the result; otherwise it gives no array.
func (r *reducer) aboutOrigin() (origin graph.Value) {
	defer r.inFloats()
	switch {
	case r.Err != nil || r.typ != ir.I64 || r.shape.Size() == 0:
		return graph.Value{}
	case r.groups != nil:
		origin = r.combine(ops.Maximum, r.x)
	default:
		origin = r.Reshape(r.FirstAlong(r.x.Array, r.axes...), r.resultShape)
	}
	t := r.Dev.DefaultFloat()
	if !r.wouldRound(origin, t) {
		return graph.Value{}
	}
	r.x, r.typ = r.Offsets(r.x, r.spread(origin), t), t
	return origin
}

// fromOrigin undoes offsets, with one rounding.
func (c *Builder) fromOrigin(offsets, origin graph.Value, t ir.Type) graph.Value {
	rounded := c.Convert(origin, t)
	lost := c.Op(ops.Sub, origin, c.Convert(rounded, ir.I64))
	return c.Op(ops.Add, rounded, c.Op(ops.Add, c.Convert(lost, t), offsets))
}
