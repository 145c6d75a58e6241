package library

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
)

func structureBuiltins() []builtin.Builtin {
	return builtin.InGroup("Structure", []builtin.Builtin{{
		Name: "concat", Params: "parts..., axis?", Run: concat,
		Help: "joins arrays or lists, or a list of those, end to end; among vectors, a number is one element", Example: "concat([1, 2], 3, [4, 5])",
	}, {
		Name: "reverse", Params: "x, *, axis?", Method: builtin.InPlace, Run: reverse,
		Help: "the elements, the items of a list or the characters of a string in the opposite order", Example: "reverse([1, 2, 3])",
	}, {
		Name: "rotate", Aliases: "roll", Params: "x, k, *, axis?", Method: builtin.InPlace,
		Run: func(c *builtin.Call) value.Value {
			return c.ArrayResult(gpu.Rotate(c.Array("x"), c.Whole("k"), c.LineAxis(c.Array("x"))))
		},
		Help: "moves the elements k places right; those that leave come in at the other end", Example: "rotate([1, 2, 3, 4], 1)",
	}, {
		Name: "shift", Params: "x, k, fill = 0, *, axis?", Method: builtin.InPlace, Run: shift,
		Help: "moves the elements k places right, and puts fill in the gap", Example: "shift([1, 2, 3, 4], -1)",
	}, {
		Name: "diff", Params: "x, *, axis?",
		Run: func(c *builtin.Call) value.Value {
			return c.ArrayResult(gpu.Diff(c.Array("x"), c.LineAxis(c.Array("x"))))
		},
		Help: "the differences of neighbours: x[1:] - x[:-1]", Example: "diff([1, 4, 9, 16])",
	}, {
		Name: "upsample", Params: "x, k, *, axis?", Run: resample(gpu.Upsample),
		Help: "puts k - 1 zeros after each element", Example: "upsample([1, 2], 3)",
	}, {
		Name: "downsample", Params: "x, k, *, axis?", Run: resample(gpu.Downsample),
		Help: "keeps every k-th element, from the first", Example: "downsample(range(7), 3)",
	}, {
		Name: "find", Params: "mask", Run: func(c *builtin.Call) value.Value { return c.ArrayResult(gpu.Find(c.Array("mask"))) },
		Help: "the indices of the true or nonzero elements, as i64; a matrix counts row by row", Example: "find([5, 1, 7] > 2)",
	}})
}

func interpolationBuiltins() []builtin.Builtin {
	return builtin.InGroup("Algorithms", []builtin.Builtin{{
		Name: "interp", Params: "x, xs, ys",
		Run: func(c *builtin.Call) value.Value {
			return c.Result(gpu.Interp(c.Ctx.Device, c.Numeric("x").Operand(), c.Array("xs"), c.Array("ys")))
		},
		Help:    "linear interpolation at x between the points (xs, ys), level beyond the ends; xs must ascend",
		Example: "interp([0.5, 3], [0, 1, 2], [0, 10, 40])",
	}})
}

func reverse(c *builtin.Call) value.Value {
	if x := c.Arg("x"); (x.Kind == value.ListKind || x.Kind == value.StringKind) && !c.Has("axis") {
		backward := value.OfTuple([]value.Value{value.None(), value.None(), builtin.Number(-1)})
		return value.Index(c.Ctx.Device, c.At.Site, x, []value.Value{backward})
	}
	return c.ArrayResult(gpu.Reverse(c.Array("x"), c.LineAxis(c.Array("x"))))
}

func concat(c *builtin.Call) value.Value {
	if len(c.Rest) == 1 && c.Rest[0].Kind == value.ArrayKind && c.Rest[0].Array().Rank() > 1 {
		return concatStacked(c, c.Rest[0].Array())
	}
	if len(c.Rest) == 0 || (len(c.Rest) == 1 && c.Rest[0].Kind != value.ListKind) {
		c.Fail("give two or more parts, as in concat(u, v), not %d", len(c.Rest))
	}
	if joined, areLists := joinedLists(c); areLists {
		return joined
	}
	if joined, isText := joinedText(c); isText {
		return joined
	}
	parts, axis := parts(c), 0
	for _, x := range parts {
		if x.Kind == value.ArrayKind {
			axis = c.LineAxis(x.Array())
		}
	}
	return c.Joined(axis, parts...)
}

// concatStacked is for concat([u, v]), where the brackets have stacked parts of one shape.
func concatStacked(c *builtin.Call, parts *graph.Array) value.Value {
	sizes := parts.Sizes()[1:]
	axis := c.LineAxis(c.Must(gpu.Full(c.Ctx.Device, parts.Type(), sizes, graph.Number{})))
	sizes[axis] *= parts.Dim(0)
	return c.Reshaped(c.MoveAxis(parts, 0, axis), sizes...)
}

// joinedLists reports false unless there are several parts, all lists, and not all of them are text that is worth keeping coded.
func joinedLists(c *builtin.Call) (value.Value, bool) {
	isCoded := func(x value.Value) bool {
		_, coded := x.List().Coded()
		return coded
	}
	if len(c.Rest) < 2 || slices.ContainsFunc(c.Rest, func(x value.Value) bool { return x.Kind != value.ListKind }) ||
		(slices.ContainsFunc(c.Rest, isCoded) && !slices.ContainsFunc(c.Rest, func(x value.Value) bool { return !x.IsText() })) {
		return value.Value{}, false
	}
	joined := c.Rest[0].List()
	for _, x := range c.Rest[1:] {
		joined = joined.Appended(c.At.Site, x.List().Items(c.At.Site)...)
	}
	return c.Bounded(value.OfList(joined)), true
}

// joinedText joins lists of strings, and reports false if the parts are anything else.
func joinedText(c *builtin.Call) (value.Value, bool) {
	parts := c.Rest
	if len(parts) == 1 {
		parts = parts[0].List().Items(c.At.Site)
	}
	var lists []value.Coded
	for _, x := range parts {
		coded, isText := value.AsCoded(c.Ctx.Device, c.At.Site, x)
		if !isText {
			return value.Value{}, false
		}
		lists = append(lists, coded)
	}
	if len(lists) == 0 {
		return value.Value{}, false
	}
	lists = value.Together(c.Ctx.Device, c.At.Site, lists...)
	var codes []value.Value
	for _, coded := range lists {
		codes = append(codes, value.OfArray(coded.Codes))
	}
	return lists[0].With(c.Joined(0, codes...).Array()).List(), true
}

func shift(c *builtin.Call) value.Value {
	a := c.Array("x")
	return c.ArrayResult(gpu.Shift(a, c.Whole("k"), c.Scalar("fill"), c.LineAxis(a)))
}

func resample(change func(a *graph.Array, k, axis int) (*graph.Array, error)) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		a, k := c.Array("x"), c.Whole("k")
		c.Want("k", "1 or more", k >= 1)
		return c.ArrayResult(change(a, k, c.LineAxis(a)))
	}
}
