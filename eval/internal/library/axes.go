package library

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func axisBuiltins() []Builtin {
	return inGroup("Structure", []Builtin{{
		Name: "transpose", params: "x, axes?", run: transpose,
		Help: "the array with its axes reversed, or in the order of axes; a vector is unchanged", Example: "transpose([[1, 2, 3], [4, 5, 6]])",
	}, {
		Name: "expand_dims", params: "x, axis", run: expandDims,
		Help: "inserts an axis of length 1, or several", Example: "expand_dims([1, 2], 1)",
	}, {
		Name: "squeeze", params: "x, axis?", run: squeeze,
		Help: "drops the axes of length 1, or the ones named", Example: "squeeze([[1], [2]])",
	}, {
		Name: "stack", params: "parts..., axis = 0", run: stack,
		Help: "joins arrays of one shape, or a list of them, along a new axis", Example: "stack([1, 2], [3, 4], axis=1)",
	}, {
		Name: "repeat", params: "x, repeats, axis?", run: repeat,
		Help: "each element several times in a row; repeats may be a vector, and without an axis the result is one", Example: "repeat([1, 2], 3)",
	}, {
		Name: "tile", params: "x, reps", run: tile,
		Help: "the whole array several times; reps may give a count for each axis", Example: "tile([1, 2], [2, 2])",
	}, {
		Name: "pad", params: `x, pad_width, mode = "constant", *, constant_values = 0`, run: pad,
		Help:    `adds a border; pad_width is a number, [before, after] or a row of those for each axis, and mode "constant", "edge", "wrap", "reflect" or "symmetric"`,
		Example: `pad([1, 2, 3], 2, mode="reflect")`,
	}, {
		Name: "meshgrid", params: `vectors..., indexing = "xy"`, run: meshgrid,
		Help:    `the coordinates of a grid, one array for each vector; the first runs along the rows, or with indexing="ij" down the columns`,
		Example: "x, y = meshgrid([1, 2, 3], [10, 20]); x + y",
	}, {
		Name: "take_along_axis", params: "x, indices, axis = -1",
		run: func(c *Call) value.Value {
			return c.arrayResult(gpu.TakeAlong(c.array("x"), c.array("indices"), c.axis(c.array("x"))))
		},
		Help:    "picks from each line of x by the matching line of indices, such as argsort gives",
		Example: "take_along_axis([[5, 6], [7, 8]], [[1], [0]], 1)",
	}})
}

func transpose(c *Call) value.Value {
	a := c.array("x")
	if !c.has("axes") {
		return c.arrayResult(gpu.Transpose(a))
	}
	axes := c.axes("axes", a)
	if len(axes) != a.Rank() {
		c.fail("axes must name each of the %d axes of %s, and names %d", a.Rank(), c.arg("x").Describe(), len(axes))
	}
	return c.arrayResult(a.Permute(axes...))
}

// newAxes reads "axis" as places in a result that has them on top of the given rank.
func newAxes(c *Call, rank, most int) []int {
	axes := c.wholes("axis", most)
	rank += len(axes)
	return c.axesAmong(axes, rank, func() string { return fmt.Sprintf("a result of %d dimensions", rank) })
}

func expandDims(c *Call) value.Value {
	var sizes []int
	if c.numeric("x").Kind == value.ArrayKind {
		sizes = c.array("x").Sizes()
	}
	for _, axis := range slices.Sorted(slices.Values(newAxes(c, len(sizes), ir.MaxRank))) {
		sizes = slices.Insert(sizes, axis, 1)
	}
	return c.reshaped(c.arrayOrNumber("x"), sizes...)
}

func squeeze(c *Call) value.Value {
	if c.numeric("x").IsScalar() && !c.has("axis") {
		return c.arg("x")
	}
	a := c.array("x")
	var named, sizes []int
	if c.has("axis") {
		named = c.axes("axis", a)
	}
	for axis, size := range a.Sizes() {
		switch dropped := slices.Contains(named, axis); {
		case dropped && size != 1:
			c.fail("axis %d has length %d, and only one of length 1 can be dropped", axis, size)
		case !dropped && (size != 1 || named != nil):
			sizes = append(sizes, size)
		}
	}
	return c.reshaped(a, sizes...)
}

// parts reads the arrays and numbers to join, which may come as one list.
func parts(c *Call) []value.Value {
	parts := c.rest
	if len(parts) == 1 && parts[0].Kind == value.ListKind {
		parts = parts[0].List().Items(c.at.Site)
	}
	if len(parts) == 0 {
		c.fail("there is nothing to join")
	}
	for _, x := range parts {
		if !x.IsNumeric() {
			c.fail("a part must be an array or a number, not %s", x.Describe())
		}
	}
	return parts
}

func stack(c *Call) value.Value {
	parts := parts(c)
	var stacked *graph.Array
	switch count := value.CountArrays(parts); {
	case count == 0:
		stacked = value.ArrayOf(c.ctx.Device, c.at.Site, []int{len(parts)}, parts).Array()
	case count < len(parts):
		c.fail("cannot stack numbers with arrays; concat joins them end to end")
	case len(c.rest) == 1 && c.rest[0].Kind == value.ArrayKind: // NumPy's stack([u, v]), where the brackets have stacked them
		stacked = parts[0].Array()
	default:
		arrays := make([]*graph.Array, len(parts))
		for i, x := range parts {
			arrays[i] = x.Array()
		}
		stacked = c.must(gpu.Stack(c.ctx.Device, arrays))
	}
	return value.OfArray(c.moveAxis(stacked, 0, newAxes(c, stacked.Rank()-1, 1)[0]))
}

func repeat(c *Call) value.Value {
	a := c.arrayOrNumber("x")
	if !c.has("axis") {
		a = c.flat(a)
	}
	axis := max(c.axis(a), 0)
	if c.arg("repeats").Kind != value.ArrayKind {
		return value.OfArray(repeated(c, a, axis, axis+1, c.count("repeats")))
	}
	counts := integers(c, value.OfArray(c.vector("repeats")), "repeats")
	if counts.Array().Size() != a.Dim(axis) {
		c.fail("repeats has %d counts, and there are %d elements to repeat", counts.Array().Size(), a.Dim(axis))
	}
	c.require(counts, c.apply(ops.GreaterEqual, counts, number(0)), "repeats must be 0 or more")
	total := value.WholeNumber(c.at.Site, "repeat: the length", c.sum(c.convert(counts, c.widestFloat()), 0))
	sources := c.result(gpu.SearchSorted(c.must(gpu.Cumsum(counts.Array(), 0)), graph.Of(c.counting(total)), true))
	return c.arrayResult(gpu.TakeAlong(a, c.alongAxis(sources.Array(), axis, a.Rank()).Array(), axis))
}

// repeated follows each block of the axes from blockAxis on with copies of itself, which lengthens the given axis.
func repeated(c *Call, a *graph.Array, axis, blockAxis, times int) *graph.Array {
	if times == 1 {
		return a
	}
	sizes := a.Sizes()
	blocks, each := ir.Product(sizes[:blockAxis]), ir.Product(sizes[blockAxis:])
	copies := c.broadcast(c.must(a.Reshape(blocks, 1, each)), blocks, times, each)
	if float64(sizes[axis])*float64(times) > value.WholeBound {
		c.fail("%d times %d elements are too many; the limit is 2^53", times, sizes[axis])
	}
	sizes[axis] *= times
	return c.must(copies.Reshape(sizes...))
}

func tile(c *Call) value.Value {
	a, reps := c.arrayOrNumber("x"), c.wholes("reps", ir.MaxRank)
	c.want("reps", "0 or more", slices.Min(reps) >= 0)
	for a.Rank() < len(reps) {
		a = c.withNewAxis(a, 0)
	}
	for i, times := range slices.Backward(reps) {
		axis := a.Rank() - len(reps) + i
		a = repeated(c, a, axis, axis, times)
	}
	return value.OfArray(a)
}

func pad(c *Call) value.Value {
	a, given := c.array("x"), c.wholes("pad_width", 2*ir.MaxRank)
	x := c.arg("pad_width")
	pairs := x.Kind == value.ArrayKind && x.Array().Dim(x.Array().Rank()-1) == 2
	c.want("pad_width", fmt.Sprintf("a number, [before, after], or %d rows of those", a.Rank()),
		len(given) == 1 || (pairs && (len(given) == 2 || len(given) == 2*a.Rank())))
	widths := make([][2]int, a.Rank())
	for axis := range widths {
		widths[axis] = [2]int{given[2*axis%len(given)], given[(2*axis+1)%len(given)]}
	}
	return c.arrayResult(gpu.Pad(a, widths, c.text("mode"), c.scalar("constant_values")))
}

func meshgrid(c *Call) value.Value {
	if len(c.rest) == 0 || len(c.rest) > ir.MaxRank {
		c.fail("give 1 to %d vectors, not %d", ir.MaxRank, len(c.rest))
	}
	swapped := c.oneOf("indexing", "xy", "ij") == "xy" && len(c.rest) > 1
	grids, sizes := make([]*graph.Array, len(c.rest)), make([]int, len(c.rest))
	for i, x := range c.rest {
		if x.Kind != value.ArrayKind || x.Array().Rank() != 1 {
			c.fail("the coordinates must be vectors, not %s", x.Describe())
		}
		axis := i
		if swapped && i < 2 {
			axis = 1 - i
		}
		grids[i], sizes[axis] = c.alongAxis(x.Array(), axis, len(sizes)).Array(), x.Array().Size()
	}
	for i, line := range grids {
		grids[i] = c.broadcast(line, sizes...)
	}
	return several(grids...)
}
