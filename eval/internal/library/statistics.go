package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const statistics = "Statistics"

func statisticsBuiltins() []builtin.Builtin {
	return builtin.InGroup(statistics, []builtin.Builtin{{
		Name: "cov", Params: "x, y?, *, ddof = 1, skipnan = false", Run: covariance,
		Help:    "the covariance of two vectors, or the matrix of them for the columns of x; skipnan leaves out a row only for the pairs that it lacks",
		Example: "cov([[1, 2], [2, 4], [3, 9]])",
	}, {
		Name: "corr", Params: "x, y?, *, skipnan = false", Run: correlation,
		Help: "Pearson's correlation of two vectors, or the matrix of them for the columns of x", Example: "corr([1, 2, 3], [2, 4, 9])",
	}, {
		Name: "trapz", Aliases: "trapezoid", Params: "y, x?, dx = 1, axis?", Run: trapezoid,
		Help: "the integral by the trapezoid rule, over points at x or else dx apart", Example: "trapz([0, 1, 4], [0, 1, 2])",
	}})
}

// deviations reads x and y as the columns of a matrix, less their means.
func deviations(c *builtin.Call) value.Value {
	centred := func(a *graph.Array) value.Value {
		if a.Rank() == 1 {
			a = c.WithNewAxis(a, 1)
		}
		if a.Type() == ir.I64 && a.Dim(0) > 0 { // large integers keep their differences
			a = c.Apply(ops.Sub, value.OfArray(a), c.Part(a, 0, 0, 1)).Array()
		}
		a = c.InFloats(a)
		return c.Apply(ops.Sub, value.OfArray(a), c.Result(gpu.Mean(a, gpu.Reduction{SkipNaN: c.Flag("skipnan")})))
	}
	if !c.Has("y") {
		return centred(c.Want("x", "a vector or a matrix", c.Array("x").Rank() <= 2).Array())
	}
	x, y := c.Vector("x"), c.Vector("y")
	if x.Size() != y.Size() {
		c.Fail("lengths %d and %d differ", x.Size(), y.Size())
	}
	return c.Joined(1, centred(x), centred(y))
}

// pairSums is, for each pair of columns, the sums over the rows that have both.
type pairSums struct {
	count    value.Value
	products value.Value // of their deviations from the means of those rows
	squares  value.Value // of the first one's deviations
}

func sumPairs(c *builtin.Call, x value.Value) pairSums {
	across := func(a, b value.Value) value.Value {
		return c.Result(linalg.MatMul(c.Must(a.Array().Permute(1, 0)), b.Array()))
	}
	var count, sums, squares value.Value
	if c.Flag("skipnan") {
		missing := c.Apply(ops.IsNaN, x)
		x = c.Apply(ops.Where, missing, builtin.Number(0), x)
		present := c.Convert(c.Apply(ops.Not, missing), x.Array().Type().Real())
		count, sums, squares = across(present, present), across(x, present), across(c.Apply(ops.Abs2, x), present)
	} else {
		c.Check(c.Ctx.Device.Compute(x.Array()))
		column := func(terms value.Value) value.Value { return value.OfArray(c.WithNewAxis(c.Sum(terms, 0).Array(), 1)) }
		count, sums, squares = builtin.Number(x.Array().Dim(0)), column(x), column(c.Apply(ops.Abs2, x))
	}
	// Without skipnan the sums are zero but for the rounding of the means, and correct for that.
	means := c.Apply(ops.Div, sums, count)
	drift := c.Apply(ops.Mul, means, c.Apply(ops.Conj, c.ArrayResult(sums.Array().Permute(1, 0))))
	return pairSums{
		count: count, products: c.Apply(ops.Sub, across(x, c.Apply(ops.Conj, x)), drift),
		squares: c.Apply(ops.Sub, squares, c.Apply(ops.Mul, c.Apply(ops.Abs2, means), count)),
	}
}

// ofPairs gives a matrix over the pairs of columns as it is, or the one number in it if vectors were given.
func ofPairs(c *builtin.Call, matrix value.Value) value.Value {
	if c.Array("x").Rank() == 2 {
		return matrix
	}
	n, err := matrix.Array().Element(matrix.Array().Dim(1) - 1)
	return c.Result(graph.Value{Number: n}, err)
}

func covariance(c *builtin.Call) value.Value {
	sums := sumPairs(c, deviations(c))
	freedom := c.Apply(ops.Maximum, c.Apply(ops.Sub, sums.count, value.Number(c.Real("ddof"))), builtin.Number(0))
	return ofPairs(c, c.Apply(ops.Div, sums.products, freedom))
}

func correlation(c *builtin.Call) value.Value {
	x := deviations(c)
	// The scale of a column makes no difference, and at about 1 its squares can neither overflow nor vanish.
	largest := c.Result(gpu.Norm(x.Array(), math.Inf(1), gpu.Reduction{SkipNaN: c.Flag("skipnan")}))
	sums := sumPairs(c, c.Apply(ops.Div, x, largest))
	r := c.Apply(ops.Div, sums.products, c.Apply(ops.Sqrt, c.Apply(ops.Mul, sums.squares, c.ArrayResult(sums.squares.Array().Permute(1, 0)))))
	if !r.Array().Type().IsComplex() {
		r = c.Apply(ops.Clamp, r, builtin.Number(-1), builtin.Number(1))
	}
	// A column goes with itself exactly, unless it is constant.
	self := c.Apply(ops.And, c.ArrayResult(gpu.Eye(c.Ctx.Device, ir.Bool, r.Array().Dim(0))), c.Apply(ops.IsFinite, r))
	return ofPairs(c, c.Apply(ops.Where, self, builtin.Number(1), r))
}

func trapezoid(c *builtin.Call) value.Value {
	y := c.InFloats(c.Array("y"))
	axis := c.LineAxis(y)
	widths, gaps := value.Number(c.Real("dx")), max(y.Dim(axis)-1, 0)
	if c.Has("x") {
		x := c.Array("x")
		if x.Rank() == 1 {
			x = c.AlongAxis(x, axis, y.Rank()).Array()
		}
		if x.Rank() != y.Rank() || x.Dim(axis) != y.Dim(axis) {
			c.Fail("x must have a place for each of the %d points, and is %s", y.Dim(axis), c.Arg("x").Describe())
		}
		widths = c.ArrayResult(gpu.Diff(x, axis))
	}
	heights := c.Apply(ops.Add, c.Apply(ops.Mul, c.Part(y, axis, 0, gaps), value.Number(0.5)), c.Apply(ops.Mul, c.Part(y, axis, 1, gaps), value.Number(0.5)))
	return c.Sum(c.Apply(ops.Mul, heights, widths), axis)
}
