package library

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func axisBuiltins() []builtin.Builtin {
	return builtin.InGroup("Structure", []builtin.Builtin{{
		Name: "transpose", Params: "x, axes?", Run: transpose,
		Help: "the array with its axes reversed, or in the order of axes; a vector is unchanged", Example: "transpose([[1, 2, 3], [4, 5, 6]])",
	}, {
		Name: "expand_dims", Params: "x, axis", Run: expandDims,
		Help: "inserts an axis of length 1, or several", Example: "expand_dims([1, 2], 1)",
	}, {
		Name: "squeeze", Params: "x, axis?", Run: squeeze,
		Help: "drops the axes of length 1, or the ones named", Example: "squeeze([[1], [2]])",
	}, {
		Name: "stack", Params: "parts..., axis = 0", Run: stack,
		Help: "joins arrays of one shape, or a list of them, along a new axis", Example: "stack([1, 2], [3, 4], axis=1)",
	}, {
		Name: "repeat", Params: "x, repeats, axis?", Run: repeat,
		Help: "each element several times in a row; repeats may be a vector, and without an axis the result is one", Example: "repeat([1, 2], 3)",
	}, {
		Name: "tile", Params: "x, reps", Run: tile,
		Help: "the whole array several times; reps may give a count for each axis", Example: "tile([1, 2], [2, 2])",
	}, {
		Name: "pad", Params: `x, pad_width, mode = "constant", *, constant_values = 0`, Run: pad,
		Help:    `adds a border; pad_width is a number, [before, after] or a row of those for each axis, and mode "constant", "edge", "wrap", "reflect" or "symmetric"`,
		Example: `pad([1, 2, 3], 2, mode="reflect")`,
	}, {
		Name: "meshgrid", Params: `vectors..., indexing = "xy"`, Run: meshgrid,
		Help:    `the coordinates of a grid, one array for each vector; the first runs along the rows, or with indexing="ij" down the columns`,
		Example: "x, y = meshgrid([1, 2, 3], [10, 20]); x + y",
	}, {
		Name: "take_along_axis", Params: "x, indices, axis = -1",
		Run: func(c *builtin.Call) value.Value {
			return c.ArrayResult(gpu.TakeAlong(c.Array("x"), c.Array("indices"), c.Axis(c.Array("x"))))
		},
		Help:    "picks from each line of x by the matching line of indices, such as argsort gives",
		Example: "take_along_axis([[5, 6], [7, 8]], [[1], [0]], 1)",
	}})
}

func transpose(c *builtin.Call) value.Value {
	a := c.Array("x")
	if !c.Has("axes") {
		return c.ArrayResult(gpu.Transpose(a))
	}
	axes := c.Axes("axes", a)
	if len(axes) != a.Rank() {
		c.Fail("axes must name each of the %d axes of %s, and names %d", a.Rank(), c.Arg("x").Describe(), len(axes))
	}
	return c.ArrayResult(a.Permute(axes...))
}

// newAxes reads "axis" as places in a result that has them on top of the given rank.
func newAxes(c *builtin.Call, rank, most int) []int {
	axes := c.Wholes("axis", most)
	rank += len(axes)
	return c.AxesAmong(axes, rank, func() string { return fmt.Sprintf("a result of %d dimensions", rank) })
}

func expandDims(c *builtin.Call) value.Value {
	var sizes []int
	if c.Numeric("x").Kind == value.ArrayKind {
		sizes = c.Array("x").Sizes()
	}
	for _, axis := range slices.Sorted(slices.Values(newAxes(c, len(sizes), ir.MaxRank))) {
		sizes = slices.Insert(sizes, axis, 1)
	}
	return c.Reshaped(c.ArrayOrNumber("x"), sizes...)
}

func squeeze(c *builtin.Call) value.Value {
	if c.Numeric("x").IsScalar() && !c.Has("axis") {
		return c.Arg("x")
	}
	a := c.Array("x")
	var named, sizes []int
	if c.Has("axis") {
		named = c.Axes("axis", a)
	}
	for axis, size := range a.Sizes() {
		switch dropped := slices.Contains(named, axis); {
		case dropped && size != 1:
			c.Fail("axis %d has length %d, and only one of length 1 can be dropped", axis, size)
		case !dropped && (size != 1 || named != nil):
			sizes = append(sizes, size)
		}
	}
	return c.Reshaped(a, sizes...)
}

// parts reads the arrays and numbers to join, which may come as one list.
func parts(c *builtin.Call) []value.Value {
	parts := c.Rest
	if len(parts) == 1 && parts[0].Kind == value.ListKind {
		parts = parts[0].List().Items(c.At.Site)
	}
	if len(parts) == 0 {
		c.Fail("there is nothing to join")
	}
	for _, x := range parts {
		if !x.IsNumeric() {
			c.Fail("a part must be an array or a number, not %s; a list of parts stands alone, or before axis=", x.Describe())
		}
	}
	return parts
}

func stack(c *builtin.Call) value.Value {
	parts := parts(c)
	var stacked *graph.Array
	switch count := value.CountArrays(parts); {
	case count == 0:
		stacked = value.ArrayOf(c.Ctx.Device, c.At.Site, []int{len(parts)}, parts).Array()
	case count < len(parts):
		c.Fail("cannot stack numbers with arrays; concat joins them end to end, and an axis is given by name, as in axis=1")
	case len(c.Rest) == 1 && c.Rest[0].Kind == value.ArrayKind: // NumPy's stack([u, v]), where the brackets have stacked them
		stacked = parts[0].Array()
	default:
		arrays := make([]*graph.Array, len(parts))
		for i, x := range parts {
			arrays[i] = x.Array()
		}
		stacked = c.Must(gpu.Stack(c.Ctx.Device, arrays))
	}
	return value.OfArray(c.MoveAxis(stacked, 0, newAxes(c, stacked.Rank()-1, 1)[0]))
}

func repeat(c *builtin.Call) value.Value {
	a := c.ArrayOrNumber("x")
	if !c.Has("axis") {
		a = c.Flat(a)
	}
	axis := max(c.Axis(a), 0)
	if c.Arg("repeats").Kind != value.ArrayKind {
		return value.OfArray(repeated(c, a, axis, axis+1, c.Count("repeats")))
	}
	counts := integers(c, value.OfArray(c.Vector("repeats")), "repeats")
	if counts.Array().Size() != a.Dim(axis) {
		c.Fail("repeats has %d counts, and there are %d elements to repeat", counts.Array().Size(), a.Dim(axis))
	}
	c.Require(counts, c.Apply(ops.GreaterEqual, counts, builtin.Number(0)), "repeats must be 0 or more")
	total := value.WholeNumber(c.At.Site, "repeat: the length", c.Sum(c.Convert(counts, c.WidestFloat()), 0))
	sources := c.Result(gpu.SearchSorted(c.Must(gpu.Cumsum(counts.Array(), 0)), graph.Of(c.Counting(total)), true))
	return c.ArrayResult(gpu.TakeAlong(a, c.AlongAxis(sources.Array(), axis, a.Rank()).Array(), axis))
}

// repeated follows each block of the axes from blockAxis on with copies of itself, which lengthens the given axis.
func repeated(c *builtin.Call, a *graph.Array, axis, blockAxis, times int) *graph.Array {
	if times == 1 {
		return a
	}
	sizes := a.Sizes()
	blocks, each := ir.Product(sizes[:blockAxis]), ir.Product(sizes[blockAxis:])
	copies := c.Broadcast(c.Must(a.Reshape(blocks, 1, each)), blocks, times, each)
	if float64(sizes[axis])*float64(times) > value.WholeBound {
		c.Fail("%d times %d elements are too many; the limit is 2^53", times, sizes[axis])
	}
	sizes[axis] *= times
	return c.Must(copies.Reshape(sizes...))
}

func tile(c *builtin.Call) value.Value {
	a, reps := c.ArrayOrNumber("x"), c.Wholes("reps", ir.MaxRank)
	c.Want("reps", "0 or more", slices.Min(reps) >= 0)
	for a.Rank() < len(reps) {
		a = c.WithNewAxis(a, 0)
	}
	for i, times := range slices.Backward(reps) {
		axis := a.Rank() - len(reps) + i
		a = repeated(c, a, axis, axis, times)
	}
	return value.OfArray(a)
}

func pad(c *builtin.Call) value.Value {
	a, given := c.Array("x"), c.Wholes("pad_width", 2*ir.MaxRank)
	x := c.Arg("pad_width")
	pairs := x.Kind == value.ArrayKind && x.Array().Dim(x.Array().Rank()-1) == 2
	c.Want("pad_width", fmt.Sprintf("a number, [before, after], or %d rows of those", a.Rank()),
		len(given) == 1 || (pairs && (len(given) == 2 || len(given) == 2*a.Rank())))
	widths := make([][2]int, a.Rank())
	for axis := range widths {
		widths[axis] = [2]int{given[2*axis%len(given)], given[(2*axis+1)%len(given)]}
	}
	return c.ArrayResult(gpu.Pad(a, widths, c.Text("mode"), c.Scalar("constant_values")))
}

func meshgrid(c *builtin.Call) value.Value {
	if len(c.Rest) == 0 || len(c.Rest) > ir.MaxRank {
		c.Fail("give 1 to %d vectors, not %d", ir.MaxRank, len(c.Rest))
	}
	swapped := c.OneOf("indexing", "xy", "ij") == "xy" && len(c.Rest) > 1
	grids, sizes := make([]*graph.Array, len(c.Rest)), make([]int, len(c.Rest))
	for i, x := range c.Rest {
		if x.Kind != value.ArrayKind || x.Array().Rank() != 1 {
			c.Fail("the coordinates must be vectors, not %s", x.Describe())
		}
		axis := i
		if swapped && i < 2 {
			axis = 1 - i
		}
		grids[i], sizes[axis] = c.AlongAxis(x.Array(), axis, len(sizes)).Array(), x.Array().Size()
	}
	for i, line := range grids {
		grids[i] = c.Broadcast(line, sizes...)
	}
	return builtin.Several(grids...)
}
