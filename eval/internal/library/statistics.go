package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const statistics = "Statistics"

func statisticsBuiltins() []Builtin {
	return inGroup(statistics, []Builtin{{
		Name: "cov", params: "x, y?, *, ddof = 1, skipnan = false", run: covariance,
		Help:    "the covariance of two vectors, or the matrix of them for the columns of x; skipnan leaves out a row only for the pairs that it lacks",
		Example: "cov([[1, 2], [2, 4], [3, 9]])",
	}, {
		Name: "corr", params: "x, y?, *, skipnan = false", run: correlation,
		Help: "Pearson's correlation of two vectors, or the matrix of them for the columns of x", Example: "corr([1, 2, 3], [2, 4, 9])",
	}, {
		Name: "trapz", aliases: "trapezoid", params: "y, x?, dx = 1, axis?", run: trapezoid,
		Help: "the integral by the trapezoid rule, over points at x or else dx apart", Example: "trapz([0, 1, 4], [0, 1, 2])",
	}})
}

// deviations reads x and y as the columns of a matrix, less their means.
func deviations(c *Call) value.Value {
	centred := func(a *graph.Array) value.Value {
		if a.Rank() == 1 {
			a = c.withNewAxis(a, 1)
		}
		if a.Type() == ir.I64 && a.Dim(0) > 0 { // large integers keep their differences
			a = c.apply(ops.Sub, value.OfArray(a), c.part(a, 0, 0, 1)).Array()
		}
		a = c.inFloats(a)
		return c.apply(ops.Sub, value.OfArray(a), c.result(gpu.Mean(a, gpu.Reduction{SkipNaN: c.flag("skipnan")})))
	}
	if !c.has("y") {
		return centred(c.want("x", "a vector or a matrix", c.array("x").Rank() <= 2).Array())
	}
	x, y := c.vector("x"), c.vector("y")
	if x.Size() != y.Size() {
		c.fail("lengths %d and %d differ", x.Size(), y.Size())
	}
	return c.joined(1, centred(x), centred(y))
}

// pairSums is, for each pair of columns, the sums over the rows that have both.
type pairSums struct {
	count    value.Value
	products value.Value // of their deviations from the means of those rows
	squares  value.Value // of the first one's deviations
}

func sumPairs(c *Call, x value.Value) pairSums {
	across := func(a, b value.Value) value.Value {
		return c.result(linalg.MatMul(c.must(a.Array().Permute(1, 0)), b.Array()))
	}
	var count, sums, squares value.Value
	if c.flag("skipnan") {
		missing := c.apply(ops.IsNaN, x)
		x = c.apply(ops.Where, missing, number(0), x)
		present := c.convert(c.apply(ops.Not, missing), x.Array().Type().Real())
		count, sums, squares = across(present, present), across(x, present), across(c.apply(ops.Abs2, x), present)
	} else {
		c.check(c.ctx.Device.Compute(x.Array()))
		column := func(terms value.Value) value.Value { return value.OfArray(c.withNewAxis(c.sum(terms, 0).Array(), 1)) }
		count, sums, squares = number(x.Array().Dim(0)), column(x), column(c.apply(ops.Abs2, x))
	}
	// Without skipnan the sums are zero but for the rounding of the means, and correct for that.
	means := c.apply(ops.Div, sums, count)
	drift := c.apply(ops.Mul, means, c.apply(ops.Conj, c.arrayResult(sums.Array().Permute(1, 0))))
	return pairSums{
		count: count, products: c.apply(ops.Sub, across(x, c.apply(ops.Conj, x)), drift),
		squares: c.apply(ops.Sub, squares, c.apply(ops.Mul, c.apply(ops.Abs2, means), count)),
	}
}

// ofPairs gives a matrix over the pairs of columns as it is, or the one number in it if vectors were given.
func ofPairs(c *Call, matrix value.Value) value.Value {
	if c.array("x").Rank() == 2 {
		return matrix
	}
	n, err := matrix.Array().Element(matrix.Array().Dim(1) - 1)
	return c.result(graph.Value{Number: n}, err)
}

func covariance(c *Call) value.Value {
	sums := sumPairs(c, deviations(c))
	freedom := c.apply(ops.Maximum, c.apply(ops.Sub, sums.count, value.Number(c.real("ddof"))), number(0))
	return ofPairs(c, c.apply(ops.Div, sums.products, freedom))
}

func correlation(c *Call) value.Value {
	x := deviations(c)
	// The scale of a column makes no difference, and at about 1 its squares can neither overflow nor vanish.
	largest := c.result(gpu.Norm(x.Array(), math.Inf(1), gpu.Reduction{SkipNaN: c.flag("skipnan")}))
	sums := sumPairs(c, c.apply(ops.Div, x, largest))
	r := c.apply(ops.Div, sums.products, c.apply(ops.Sqrt, c.apply(ops.Mul, sums.squares, c.arrayResult(sums.squares.Array().Permute(1, 0)))))
	if !r.Array().Type().IsComplex() {
		r = c.apply(ops.Clamp, r, number(-1), number(1))
	}
	// A column goes with itself exactly, unless it is constant.
	self := c.apply(ops.And, c.arrayResult(gpu.Eye(c.ctx.Device, ir.Bool, r.Array().Dim(0))), c.apply(ops.IsFinite, r))
	return ofPairs(c, c.apply(ops.Where, self, number(1), r))
}

func trapezoid(c *Call) value.Value {
	y := c.inFloats(c.array("y"))
	axis := c.lineAxis(y)
	widths, gaps := value.Number(c.real("dx")), max(y.Dim(axis)-1, 0)
	if c.has("x") {
		x := c.array("x")
		if x.Rank() == 1 {
			x = c.alongAxis(x, axis, y.Rank()).Array()
		}
		if x.Rank() != y.Rank() || x.Dim(axis) != y.Dim(axis) {
			c.fail("x must have a place for each of the %d points, and is %s", y.Dim(axis), c.arg("x").Describe())
		}
		widths = c.arrayResult(gpu.Diff(x, axis))
	}
	heights := c.apply(ops.Add, c.apply(ops.Mul, c.part(y, axis, 0, gaps), value.Number(0.5)), c.apply(ops.Mul, c.part(y, axis, 1, gaps), value.Number(0.5)))
	return c.sum(c.apply(ops.Mul, heights, widths), axis)
}
