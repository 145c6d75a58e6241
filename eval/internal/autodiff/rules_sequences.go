package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
)

func sequenceRules() map[string]rule {
	return map[string]rule{
		"cumsum": cumsum, "cumprod": cumprod, "cummin": runningExtreme, "cummax": runningExtreme, "sort": sorting, "diff": diff,
		"interp": interp, "trapz": trapezoid, "polyval": polynomial,
	}
}

// reverseCumsum is the transpose of cumsum.
func (e emitter) reverseCumsum(x value.Value, axis int) value.Value {
	return e.along("reverse", axis, e.along("cumsum", axis, e.along("reverse", axis, x)))
}

func cumsum(c *call) {
	axis := c.axis(c.spec("x").rank())
	c.vjp("x", func(p *pass, g value.Value) value.Value { return p.reverseCumsum(g, axis) })
}

func cumprod(c *call) {
	x, r, from := c.saved("x"), c.savedResult(), c.spec("x")
	axis := c.axis(from.rank())
	c.vjp("x", func(p *pass, g value.Value) value.Value {
		if p.isNormal(r, from.typ) {
			return p.div(p.reverseCumsum(p.times(g, r), axis), x)
		}
		// With a zero there is nothing to divide by. A scan that doubles its stride solves t[i] = g[i] + x[i+1] * t[i+1] instead.
		shifted := func(x value.Value, k, fill int) value.Value {
			return p.along("shift", axis, x, number(k), number(fill))
		}
		factors := shifted(x, -1, 0)
		for stride := 1; stride < from.sizes[axis]; stride *= 2 {
			g, factors = p.op(ops.Add, g, p.mulOrZero(shifted(g, -stride, 0), factors)), p.mulOrZero(factors, shifted(factors, -stride, 0))
		}
		return p.times(g, shifted(r, 1, 1))
	})
}

// takenAlong sets the pullback of a result that equals take_along_axis(x, indices, axis).
func (c *call) takenAlong(indices value.Value, axis int) {
	from := c.spec("x")
	c.tape.save(indices)
	c.vjp("x", selecting(func(p *pass, g value.Value) value.Value {
		if from.rank() == 1 {
			return p.scatterAdd(g, indices, from.sizes...)
		}
		return p.scatterAdd(g, p.along("take_along_axis", axis, p.arange(0, from.sizes...), indices), from.sizes...)
	}))
}

// runningExtreme is the rule of cummin and cummax. The cotangent of each result goes to the latest element that equals it.
func runningExtreme(c *call) {
	x, from := c.plain("x"), c.spec("x")
	axis := c.axis(from.rank())
	places := c.arange(0, append([]int{from.sizes[axis]}, slices.Repeat([]int{1}, from.rank()-1-axis)...)...)
	hits := c.op(ops.Or, c.op(ops.Equal, x, c.results[0].Plain()), c.op(ops.IsNaN, x))
	c.takenAlong(c.along("cummax", axis, c.masked(hits, places)), axis)
}

func sorting(c *call) {
	if c.has("by") {
		rearrangement(c)
		return
	}
	axis := c.axis(c.spec("x").rank())
	c.takenAlong(c.along("argsort", axis, c.plain("x")), axis)
}

func diff(c *call) {
	x, from := c.traced("x"), c.spec("x")
	if axis := c.axis(from.rank()); from.sizes[axis] > 1 {
		c.differentiateAs(c.sub(c.narrow(x, axis, 1, from.sizes[axis]-1), c.narrow(x, axis, 0, from.sizes[axis]-1)))
	}
}

// interp takes the derivative from the right at a knot, and from the left at the last knot.
func interp(c *call) {
	x, xs, ys, last := c.traced("x"), c.traced("xs"), c.traced("ys"), c.spec("xs").sizes[0]-1
	left := c.op(ops.Clamp, c.sub(c.call("searchsorted", xs, x, value.Text("right")), number(1)), number(0), number(max(last-1, 0)))
	if left.Kind == value.ArrayKind { // or each lookup would search again
		c.at.Check(c.ctx.Device.Compute(left.Array()))
	}
	right := c.op(ops.Minimum, c.op(ops.Add, left, number(1)), number(last))
	x0, x1, y0, y1 := c.index(xs, left), c.index(xs, right), c.index(ys, left), c.index(ys, right)
	between := c.op(ops.AddProduct, y0, c.sub(y1, y0), c.div(c.sub(x, x0), c.sub(x1, x0)))
	beyond := c.op(ops.Or, c.op(ops.Greater, x, x1), c.op(ops.Equal, x0, x1))
	c.differentiateAs(c.where(c.op(ops.Less, x, x0), y0, c.where(beyond, y1, between)))
}

func trapezoid(c *call) {
	y, from := c.traced("y"), c.spec("y")
	axis := c.axis(from.rank())
	widths, intervals := c.traced("dx"), from.sizes[axis]-1
	if c.has("x") {
		x := c.traced("x")
		if c.spec("x").rank() == 1 {
			x = c.reshape(x, append([]int{intervals + 1}, slices.Repeat([]int{1}, from.rank()-1-axis)...)...)
		}
		widths = c.along("diff", axis-from.rank(), x)
	}
	if intervals > 0 {
		c.differentiateAs(c.along("sum", axis, c.mul(c.op(ops.Add, c.narrow(y, axis, 0, intervals), c.narrow(y, axis, 1, intervals)), c.div(widths, number(2)))))
	}
}

func polynomial(c *call) {
	p, x := c.traced("p"), c.traced("x")
	if c.spec("p").rank() == 0 {
		p = c.flatten(p)
	}
	sum := c.zeros(specOf(c.results[0]))
	for coefficient := range c.Items(c.at, p, 0, specOf(p).sizes[0]) {
		sum = c.op(ops.AddProduct, coefficient, sum, x)
	}
	c.differentiateAs(sum)
}
