package library

import (
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
)

func structureBuiltins() []Builtin {
	return inGroup("Structure", []Builtin{{
		Name: "concat", params: "parts..., axis?", run: concat,
		Help: "joins arrays or lists of strings, or a list of those, end to end; among vectors, a number is one element", Example: "concat([1, 2], 3, [4, 5])",
	}, {
		Name: "reverse", params: "x, *, axis?", Method: InPlace,
		run:  func(c *Call) value.Value { return c.arrayResult(gpu.Reverse(c.array("x"), c.lineAxis(c.array("x")))) },
		Help: "the elements in the opposite order", Example: "reverse([1, 2, 3])",
	}, {
		Name: "rotate", aliases: "roll", params: "x, k, *, axis?", Method: InPlace,
		run: func(c *Call) value.Value {
			return c.arrayResult(gpu.Rotate(c.array("x"), c.whole("k"), c.lineAxis(c.array("x"))))
		},
		Help: "moves the elements k places right; those that leave come in at the other end", Example: "rotate([1, 2, 3, 4], 1)",
	}, {
		Name: "shift", params: "x, k, fill = 0, *, axis?", Method: InPlace, run: shift,
		Help: "moves the elements k places right, and puts fill in the gap", Example: "shift([1, 2, 3, 4], -1)",
	}, {
		Name: "diff", params: "x, *, axis?",
		run:  func(c *Call) value.Value { return c.arrayResult(gpu.Diff(c.array("x"), c.lineAxis(c.array("x")))) },
		Help: "the differences of neighbours: x[1:] - x[:-1]", Example: "diff([1, 4, 9, 16])",
	}, {
		Name: "upsample", params: "x, k, *, axis?", run: resample(gpu.Upsample),
		Help: "puts k - 1 zeros after each element", Example: "upsample([1, 2], 3)",
	}, {
		Name: "downsample", params: "x, k, *, axis?", run: resample(gpu.Downsample),
		Help: "keeps every k-th element, from the first", Example: "downsample(range(7), 3)",
	}, {
		Name: "find", params: "mask", run: func(c *Call) value.Value { return c.arrayResult(gpu.Find(c.array("mask"))) },
		Help: "the indices of the true or nonzero elements, as i64; a matrix counts row by row", Example: "find([5, 1, 7] > 2)",
	}})
}

func interpolationBuiltins() []Builtin {
	return inGroup("Algorithms", []Builtin{{
		Name: "interp", params: "x, xs, ys",
		run: func(c *Call) value.Value {
			return c.result(gpu.Interp(c.ctx.Device, c.numeric("x").Operand(), c.array("xs"), c.array("ys")))
		},
		Help:    "linear interpolation at x between the points (xs, ys), level beyond the ends; xs must ascend",
		Example: "interp([0.5, 3], [0, 1, 2], [0, 10, 40])",
	}})
}

func concat(c *Call) value.Value {
	if len(c.rest) == 0 || (len(c.rest) == 1 && c.rest[0].Kind != value.ListKind) {
		c.fail("give two or more parts, as in concat(u, v), not %d", len(c.rest))
	}
	if joined, isText := joinedText(c); isText {
		return joined
	}
	parts, axis := parts(c), 0
	for _, x := range parts {
		if x.Kind == value.ArrayKind {
			axis = c.lineAxis(x.Array())
		}
	}
	return c.joined(axis, parts...)
}

// joinedText joins lists of strings, and reports false if the parts are anything else.
func joinedText(c *Call) (value.Value, bool) {
	parts := c.rest
	if len(parts) == 1 {
		parts = parts[0].List().Items(c.at.Site)
	}
	var lists []value.Coded
	for _, x := range parts {
		coded, isText := value.AsCoded(c.ctx.Device, c.at.Site, x)
		if !isText {
			return value.Value{}, false
		}
		lists = append(lists, coded)
	}
	if len(lists) == 0 {
		return value.Value{}, false
	}
	lists = value.Together(c.ctx.Device, c.at.Site, lists...)
	var codes []value.Value
	for _, coded := range lists {
		codes = append(codes, value.OfArray(coded.Codes))
	}
	return lists[0].With(c.joined(0, codes...).Array()).List(), true
}

func shift(c *Call) value.Value {
	a := c.array("x")
	return c.arrayResult(gpu.Shift(a, c.whole("k"), c.scalar("fill"), c.lineAxis(a)))
}

func resample(change func(a *graph.Array, k, axis int) (*graph.Array, error)) func(*Call) value.Value {
	return func(c *Call) value.Value {
		a, k := c.array("x"), c.whole("k")
		c.want("k", "1 or more", k >= 1)
		return c.arrayResult(change(a, k, c.lineAxis(a)))
	}
}
