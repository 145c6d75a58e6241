package linalg

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file tells whether a system is singular to working precision. Most are cleared by an estimate that costs next to
// nothing. The others are scaled and estimated again, and only those still in doubt are inverted.

// smallSystem is the side up to which the determinant bounds the condition number closely enough.
const smallSystem = 8

// singularFrom is the condition number from which no digit of a solution can be trusted. Rounding leaves exactly singular
// matrices with one of about 1/epsilon or more.
func singularFrom(t ir.Type) float64 { return 0.5 / ir.Epsilon(t) }

// clearlyRegular is the square of an estimate of the condition number, below which no closer look is needed.
func clearlyRegular(t ir.Type) float64 { return math.Pow(singularFrom(t)/4, 2) }

// solveRegular is solveAnyway, but fails for a singular matrix. names is for the error.
func (c *builder) solveRegular(a, b graph.Value, names batch) graph.Value {
	a = c.Stored(a)
	checkpoint := c.Dev.Checkpoint()
	x, cleared := c.solveAndEstimate(a, b)
	if cleared {
		return c.Op(ops.Add, x, graph.Real(0))
	}
	x = c.Copied(x)
	c.Finished(checkpoint, x)
	finite := c.Stored(c.foldMatrices(ops.Minimum, c.Op(ops.IsFinite, a)))
	a = c.Op(ops.Where, finite, a, c.Triangle(ops.Equal, names.rows, names.rows))
	scaled, rows, columns := c.equilibrate(a)
	rescaled, cleared := c.solveAndEstimate(scaled, c.Op(ops.Mul, b, rows))
	if !cleared {
		if which, failed := c.FirstFailure(c.isRegular(scaled, c.spread(a))); failed {
			c.Err = fmt.Errorf("%s is singular to working precision; lstsq finds a best fit, and check=false gives the numbers anyway", names.name(which))
		}
	}
	// Rows of unlike size mislead the choice of pivots, but so may scaling them, if it was the columns that differed.
	rescaled = c.Op(ops.Mul, rescaled, c.transposed(columns))
	return c.nanUnless(finite, c.Op(ops.Where, c.Op(ops.LessEqual, c.backwardError(a, x, b), c.backwardError(a, rescaled, b)), x, rescaled))
}

// backwardError is the largest residual of an equation, relative to the size of its terms (Oettli and Prager). It is never NaN.
func (c *builder) backwardError(a, x, b graph.Value) graph.Value {
	rowSums := func(v graph.Value) graph.Value { return c.Stored(c.foldKeeping(ops.Add, c.Op(ops.Abs, v), 2)) }
	residuals := rowSums(c.Op(ops.Sub, c.times(a, x), b))
	ratios := c.Op(ops.Div, residuals, c.times(c.Op(ops.Abs, a), rowSums(x)))
	ratios = c.Op(ops.Where, c.Op(ops.IsNaN, ratios), graph.Real(math.Inf(1)), ratios)
	return c.foldMatrices(ops.Maximum, c.Op(ops.Where, c.Op(ops.Equal, residuals, graph.Real(0)), graph.Real(0), ratios))
}

// solveAndEstimate also reports whether every matrix is finite, and clearly regular by its condition number in the Frobenius norm.
func (c *builder) solveAndEstimate(a, b graph.Value) (x graph.Value, cleared bool) {
	if c.Err != nil {
		return graph.Value{}, true
	}
	t, left := a.Array.Type(), batchOf(a.Array)
	if IsDirect(c.Dev) && left.count == 1 && left.rows > smallSystem && left.rows*left.rows <= mostCached {
		return c.solveAndMeasure(a, b)
	}
	squares := c.Stored(c.foldMatrices(ops.Add, c.Op(ops.Abs2, a)))
	solve := c.solveWithProbes
	if left.rows <= smallSystem {
		solve = c.solveWithDeterminant
	}
	x, squaredCondition := solve(a, b, squares)
	inRange := c.Op(ops.Greater, squares, graph.Real(ir.Negligible(t)))
	return x, c.AllTrue(c.Op(ops.And, inRange, c.Op(ops.Less, squaredCondition, graph.Real(clearlyRegular(t)))))
}

// solveWithDeterminant bounds the condition number by the n-th power of the norm, over the determinant. squares is the norm's square.
func (c *builder) solveWithDeterminant(a, b, squares graph.Value) (x, squaredCondition graph.Value) {
	x, pivots := c.eliminate(a, b)
	return x, c.foldKeeping(ops.Mul, c.Op(ops.Div, squares, c.Op(ops.Abs2, pivots)), 1)
}

// probes are right-hand sides with no pattern, whose solutions are about as long as the inverse (Kenney and Laub). By chance they may
// be shorter. So the sum of their squares counts with a weight, which lets that hide fewer than one singular matrix in a million.
func (c *builder) probes(t ir.Type, sides batch) (probes graph.Value, count int64, weight float64) {
	// More probes need less margin. Single precision has little to spare, and beside a large matrix they cost nothing.
	count = min(max(sides.rows/32, 1), 16)
	if !t.IsDouble() {
		count = max(count, 4)
	}
	margin := math.Exp2(20 / float64(count))
	numbers := c.Convert(graph.Of(c.Dev.Indices(graph.ShapeOf(sides.rows, count))), t.Real())
	probes = c.Op(ops.Sin, c.Op(ops.Sqr, c.Op(ops.Add, numbers, graph.Real(1)))) // their mean square is a half
	return c.Broadcast(probes, graph.ShapeOf(sides.count, sides.rows, count)), count, 2 * margin * margin / float64(count)
}

// solveWithProbes estimates the condition number from them.
func (c *builder) solveWithProbes(a, b, squares graph.Value) (x, squaredCondition graph.Value) {
	if c.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	sides := batchOf(b.Array)
	probes, count, weight := c.probes(a.Array.Type(), sides)
	x, pivots := c.eliminate(a, b, probes)
	lengths := c.Op(ops.Where, c.Op(ops.Equal, pivots, graph.Real(0)), graph.Real(math.Inf(1)), c.Op(ops.Abs2, c.Columns(x, sides.columns, count)))
	product := c.Op(ops.Mul, squares, c.foldMatrices(ops.Add, lengths))
	return c.Columns(x, 0, sides.columns), c.Op(ops.Mul, product, graph.Real(weight))
}

// equilibrate multiplies the rows and the columns by powers of two, until the largest element of each is about 1. It gives those factors too.
func (c *builder) equilibrate(a graph.Value) (scaled, rows, columns graph.Value) {
	rows, _ = c.scaling(c.foldKeeping(ops.Maximum, c.Op(ops.Abs, a), 2))
	columns, _ = c.scaling(c.foldKeeping(ops.Maximum, c.Op(ops.Abs, c.Op(ops.Mul, a, rows)), 1))
	// In the other order, a small column could underflow.
	return c.Stored(c.Op(ops.Mul, c.Op(ops.Mul, a, columns), rows)), rows, columns
}

// spread is the ratio of each matrix's largest magnitude to its smallest that is not zero.
func (c *builder) spread(a graph.Value) graph.Value {
	sizes := c.Op(ops.Abs, a)
	smallest := c.foldMatrices(ops.Minimum, c.Op(ops.Where, c.Op(ops.Equal, sizes, graph.Real(0)), graph.Real(math.Inf(1)), sizes))
	return c.Op(ops.Div, c.foldMatrices(ops.Maximum, sizes), smallest)
}

// isRegular judges equilibrated matrices by their condition number, the largest row sum of |inverse| @ |a| (Skeel).
//
// One that fails may only be scaled badly still. The spectral radius of |a| @ |inverse| is the condition number under the best
// of all scalings (Bauer), and a few steps of the power method bound that from above. The inverse may have no right digit,
// so its residual counts too. And since any triangular matrix can be scaled to nearly the identity, even one of ones and
// minus ones, scaling may excuse no more than the elements' spread.
func (c *builder) isRegular(a, spread graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	t, b := a.Array.Type(), batchOf(a.Array)
	identity := c.Triangle(ops.Equal, b.rows, b.rows)
	inverse, pivots := c.eliminate(a, c.Broadcast(identity, a.Array.Shape()))
	everywhere := func(cond graph.Value) graph.Value {
		return c.foldMatrices(ops.Minimum, c.Op(ops.And, cond, c.Op(ops.NotEqual, pivots, graph.Real(0))))
	}
	// These are as fractions of what is singular.
	product := func(x, y, v graph.Value) graph.Value {
		return c.Op(ops.Div, c.times(c.Op(ops.Abs, x), c.times(c.Op(ops.Abs, y), v)), graph.Real(singularFrom(t)))
	}
	ones := c.Op(ops.Add, c.Zeros(t.Real(), b.count, b.rows, 1), graph.Real(1))
	condition := c.Stored(product(inverse, a, ones))
	regular := everywhere(c.Op(ops.Less, condition, graph.Real(1)))
	if c.AllTrue(regular) {
		return regular
	}
	residual := c.Stored(c.Op(ops.Abs, c.Op(ops.Sub, c.times(a, inverse), identity)))
	errors := func(v graph.Value) graph.Value {
		return c.Stored(c.Op(ops.AddScaled, product(a, inverse, v), c.times(residual, v), graph.Real(2)))
	}
	v := errors(errors(ones))
	return c.Op(ops.Or, regular, everywhere(c.Op(ops.And, c.Op(ops.Less, errors(v), v), c.Op(ops.Less, condition, spread))))
}
