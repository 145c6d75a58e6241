package eval

import "github.com/clrepl/clrepl/gpu"

func structureBuiltins() []builtin {
	return inGroup("Structure", []builtin{{
		name: "concat", params: "parts..., axis?", run: concat,
		help: "joins arrays end to end; among vectors, a number is one element", example: "concat([1, 2], 3, [4, 5])",
	}, {
		name: "reverse", params: "x, *, axis?", method: inPlace,
		run:  func(c *call) value { return c.arrayResult(c.array("x").Reverse(c.lineAxis(c.array("x")))) },
		help: "the elements in the opposite order", example: "reverse([1, 2, 3])",
	}, {
		name: "rotate", aliases: "roll", params: "x, k, *, axis?", method: inPlace,
		run:  func(c *call) value { return c.arrayResult(c.array("x").Rotate(c.whole("k"), c.lineAxis(c.array("x")))) },
		help: "moves the elements k places right; those that leave come in at the other end", example: "rotate([1, 2, 3, 4], 1)",
	}, {
		name: "shift", params: "x, k, fill = 0, *, axis?", method: inPlace, run: shift,
		help: "moves the elements k places right, and puts fill in the gap", example: "shift([1, 2, 3, 4], -1)",
	}, {
		name: "diff", params: "x, *, axis?",
		run:  func(c *call) value { return c.arrayResult(c.array("x").Diff(c.lineAxis(c.array("x")))) },
		help: "the differences of neighbours: x[1:] - x[:-1]", example: "diff([1, 4, 9, 16])",
	}, {
		name: "upsample", params: "x, k, *, axis?", run: resample((*gpu.Array).Upsample),
		help: "puts k - 1 zeros after each element", example: "upsample([1, 2], 3)",
	}, {
		name: "downsample", params: "x, k, *, axis?", run: resample((*gpu.Array).Downsample),
		help: "keeps every k-th element, from the first", example: "downsample(range(7), 3)",
	}, {
		name: "find", params: "mask", run: func(c *call) value { return c.arrayResult(c.array("mask").Find()) },
		help: "the indices of the true or nonzero elements, as i64; a matrix counts row by row", example: "find([5, 1, 7] > 2)",
	}})
}

func interpolationBuiltins() []builtin {
	return inGroup("Algorithms", []builtin{{
		name: "interp", params: "x, xs, ys",
		run: func(c *call) value {
			return c.result(c.in.dev.Interp(c.numeric("x").operand(), c.array("xs"), c.array("ys")))
		},
		help:    "linear interpolation at x between the points (xs, ys), level beyond the ends; xs must ascend",
		example: "interp([0.5, 3], [0, 1, 2], [0, 10, 40])",
	}})
}

// lineAxis reads "axis?" for a function that works along one axis, which only a vector may leave out.
func (c *call) lineAxis(a *gpu.Array) int {
	if !c.has("axis") && a.Rank() > 1 {
		c.fail("%s needs axis=, as in axis=0 for down the columns or axis=-1 for along the rows", arrayValue(a).describe())
	}
	return max(c.axis(a), 0)
}

func concat(c *call) value {
	if len(c.rest) < 2 {
		c.fail("give two or more parts, as in concat(u, v), not %d", len(c.rest))
	}
	parts, axis := make([]gpu.Value, len(c.rest)), 0
	for i, x := range c.rest {
		if !x.isNumeric() {
			c.fail("a part must be an array or a number, not %s", x.describe())
		}
		if parts[i] = x.operand(); x.kind == arrayKind {
			axis = c.lineAxis(x.array())
		}
	}
	return c.arrayResult(c.in.dev.Concat(parts, axis))
}

func shift(c *call) value {
	a := c.array("x")
	return c.arrayResult(a.Shift(c.whole("k"), c.scalar("fill"), c.lineAxis(a)))
}

func resample(change func(a *gpu.Array, k, axis int) (*gpu.Array, error)) func(*call) value {
	return func(c *call) value {
		a, k := c.array("x"), c.whole("k")
		c.want("k", "1 or more", k >= 1)
		return c.arrayResult(change(a, k, c.lineAxis(a)))
	}
}
