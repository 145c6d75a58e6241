package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/gpu/blocked"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// The factorisations take a matrix, or a batch of them on the leading axes. Bools and integers become the default
// float. A matrix with a NaN or an infinity gives results that are all NaN, and leaves the others of its batch alone.

// Solve gives x such that a @ x is b, which is a vector or has a right-hand side in each column. Batches broadcast.
// A matrix that is singular to working precision is an error.
func Solve(a *Array, b *Array) (*Array, error) { return solveSystem(a, b, true) }

// SolveUnchecked is Solve for any matrix, however few digits of x are right. Where a pivot is exactly zero, x is NaN.
func SolveUnchecked(a *Array, b *Array) (*Array, error) { return solveSystem(a, b, false) }

func solveSystem(a *Array, b *Array, check bool) (*Array, error) {
	if err := checkSquare(a); err != nil {
		return nil, err
	}
	c, checkpoint := builder{dev: a.device()}, a.device().checkpoint()
	t, left := floatTypeOf(c.dev, ir.Promote(a.Type(), b.Type())), batchOf(a)
	sides, result := c.rightHandSides(a, b, t)
	if c.err != nil {
		return nil, c.err
	}
	if result.Size() == 0 {
		return c.dev.empty(t, result)
	}
	right, n := batchOf(sides.Array), left.rows
	solve := func(a, b Value, names batch) Value {
		if check {
			return c.solveRegular(a, b, names)
		}
		return c.solveAnyway(a, b)
	}
	var x Value
	sides = c.asBatch(sides.Array, t)
	if left.count == 1 {
		// One elimination serves the whole batch, as further columns.
		sides = c.reshape(c.permute(sides, 1, 0, 2), graph.ShapeOf(1, n, right.count*right.columns))
		x = c.permute(c.reshape(solve(c.asBatch(a, t), sides, left), graph.ShapeOf(n, right.count, right.columns)), 1, 0, 2)
	} else {
		x = solve(c.reshape(c.broadcast(c.array(Of(a), t), right.each(n, n)), graph.ShapeOf(right.count, n, n)), sides, right)
	}
	x = c.reshape(x, result)
	c.finished(checkpoint, x)
	return x.Array, c.err
}

// rightHandSides gives b as matrices, broadcast over the batch of a, and the shape of the solutions.
func (c *builder) rightHandSides(a, b *Array, t ir.Type) (sides Value, solutions graph.Shape) {
	left := batchOf(a)
	sides = c.array(Of(b), t)
	if b.Rank() == 1 {
		sides = c.reshape(sides, graph.ShapeOf(b.size(), 1))
	}
	if c.err != nil {
		return Value{}, solutions
	}
	right := batchOf(sides.Array)
	if right.rows != left.rows {
		c.err = fmt.Errorf("a has %d rows and b has %d, in shapes %s and %s", left.rows, right.rows, a.shape(), b.shape())
		if b.shape() == left.each(left.rows) {
			c.err = fmt.Errorf("%w; give a batch of vectors as expand_dims(b, -1)", c.err)
		}
		return Value{}, solutions
	}
	var err error
	right.leading, err = graph.Broadcast(left.leading, right.leading)
	if err != nil {
		c.err = fmt.Errorf("the batches of shapes %s and %s do not broadcast", a.shape(), b.shape())
		return Value{}, solutions
	}
	solutions = right.each(left.columns, right.columns)
	if b.Rank() == 1 {
		solutions = right.each(left.columns)
	}
	return c.broadcast(sides, right.each(right.rows, right.columns)), solutions
}

// solveAnyway takes batches of one count.
func (c *builder) solveAnyway(a, b Value) Value {
	x, pivots := c.eliminate(a, b)
	usable := c.op(ops.And, c.op(ops.IsFinite, pivots), c.op(ops.NotEqual, pivots, Real(0)))
	return c.nanUnless(c.foldKeeping(ops.Minimum, usable, 1), x)
}

// eliminate gives the solutions for all the sides, next to each other, and the pivots as a column. An unknown with a zero pivot is 0.
func (c *builder) eliminate(a Value, sides ...Value) (x, pivots Value) {
	both := c.concat(2, append([]Value{a}, sides...)...)
	if c.err != nil {
		return Value{}, Value{}
	}
	n, all := both.Array.dims()[1], both.Array.dims()[2]
	c.factor(func(f *blocked.Factorer, m []ir.Matrices) {
		f.Eliminate(m[0])
		f.SolveUpper(m[0].Block(0, n, 0, n), m[0].Block(0, n, n, all), false)
	}, both)
	return c.columns(both, n, all-n), c.transposed(c.diagonal(both))
}

// hasTruePivots is false for an eliminated matrix with a pivot that is no more than the rounding error of the products that were taken from it.
func (c *builder) hasTruePivots(lu Value) Value {
	if c.err != nil {
		return Value{}
	}
	n, epsilon := lu.Array.dims()[1], ir.Epsilon(lu.Array.Type())
	pivots := c.op(ops.Abs, c.diagonal(lu))
	largest := c.foldKeeping(ops.Maximum, pivots, 2)
	if c.allTrue(c.op(ops.Greater, pivots, c.op(ops.Mul, largest, Real(math.Sqrt(epsilon))))) {
		return truth(true)
	}
	products := c.op(ops.Mul, c.op(ops.Abs, lu), c.op(ops.Abs, c.transposed(lu)))
	taken := c.foldKeeping(ops.Add, c.op(ops.Where, c.triangle(ops.Less, n, n), c.op(ops.Mul, products, Real(epsilon)), Real(0)), 1)
	return c.op(ops.Or, c.op(ops.Not, c.op(ops.IsFinite, largest)), c.foldKeeping(ops.Minimum, c.op(ops.Greater, pivots, taken), 2))
}

// Det is the determinant: a number, or one for each matrix. It is 0 where a pivot is only rounding error.
func Det(a *Array) (Value, error) {
	if err := checkSquare(a); err != nil {
		return Value{}, err
	}
	c, checkpoint := builder{dev: a.device()}, a.device().checkpoint()
	t, b := floatTypeOf(c.dev, a.Type()), batchOf(a)
	if a.size() == 0 {
		return readBack(c.dev.constant(t, b.leading, ir.NewScalar(t, 1)), nil)
	}
	lu := c.copied(c.asBatch(a, t))
	c.factor(func(f *blocked.Factorer, m []ir.Matrices) { f.Eliminate(m[0]) }, lu)
	regular := c.hasTruePivots(lu)
	product := c.diagonal(lu)
	if c.err == nil {
		product, c.err = Prod(product.Array, Reduction{Axis: 2})
	}
	product = c.op(ops.Where, regular, c.reshape(product, graph.ShapeOf(b.count, 1, 1)), Real(0))
	product = c.reshape(c.stored(product), b.leading)
	c.finished(checkpoint, product)
	return c.readBack(product), c.err
}

// Cholesky gives the lower triangular l such that l times its conjugate transpose is a.
// The upper triangle of a must mirror the lower one, to rounding, or be zero.
func Cholesky(a *Array) (*Array, error) {
	if err := checkSquare(a); err != nil {
		return nil, err
	}
	c, checkpoint := builder{dev: a.device()}, a.device().checkpoint()
	t, b := floatTypeOf(c.dev, a.Type()), batchOf(a)
	if a.size() == 0 {
		return c.dev.empty(t, a.shape())
	}
	l := c.copied(c.asBatch(a, t))
	finite := c.requireHermitian(l, c.op(ops.Abs, c.diagonal(l)), b)
	c.factor(func(f *blocked.Factorer, m []ir.Matrices) { f.Cholesky(m[0]) }, l)
	positive := c.op(ops.Greater, c.op(ops.Real, c.diagonal(l)), Real(0))
	if which, failed := c.firstFailure(c.op(ops.Or, positive, c.op(ops.Not, finite))); failed {
		return nil, fmt.Errorf("%s is not positive definite", b.name(which/int(b.rows)))
	}
	l = c.reshape(c.op(ops.Where, c.triangle(ops.GreaterEqual, b.rows, b.rows), c.nanUnless(finite, l), Real(0)), a.shape())
	c.finished(checkpoint, l)
	return l.Array, c.err
}
