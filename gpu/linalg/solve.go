package linalg

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// The factorisations take a matrix, or a batch of them on the leading axes. Bools and integers become the default
// float. A matrix with a NaN or an infinity gives results that are all NaN, and leaves the others of its batch alone.

// Solve gives x such that a @ x is b, which is a vector or has a right-hand side in each column. Batches broadcast.
// If it checks, a matrix that is singular to working precision is an error. If not, x is NaN where a pivot is exactly zero.
func Solve(a, b *graph.Array, check bool) (*graph.Array, error) {
	if err := CheckSquare(a); err != nil {
		return nil, err
	}
	c, checkpoint := newBuilder(a.Device()), a.Device().Checkpoint()
	t := gpu.FloatTypeOf(c.Dev, ir.Promote(a.Type(), b.Type()))
	sides, result := c.rightHandSides(a, b, t)
	if c.Err != nil {
		return nil, c.Err
	}
	if result.Size() == 0 {
		return c.Dev.Empty(t, result)
	}
	x := c.Reshape(c.solveBatches(a, sides, func(a, b graph.Value, names batch) graph.Value {
		if check {
			return c.solveRegular(a, b, names)
		}
		return c.solveAnyway(a, b)
	}), result)
	c.Finished(checkpoint, x)
	return x.Array, c.Err
}

// solveBatches gives solve two batches of one count and type, and the names of their matrices.
func (c *builder) solveBatches(a *graph.Array, sides graph.Value, solve func(a, b graph.Value, names batch) graph.Value) graph.Value {
	t, left, right := sides.Array.Type(), batchOf(a), batchOf(sides.Array)
	m, n := left.rows, left.columns
	sides = c.asBatch(sides.Array, t)
	if left.count > 1 {
		return solve(c.Reshape(c.Broadcast(c.Array(graph.Of(a), t), right.each(m, n)), graph.ShapeOf(right.count, m, n)), sides, right)
	}
	if right.count == 1 {
		return solve(c.asBatch(a, t), sides, left)
	}
	// One factorisation serves the whole batch, as further columns.
	sides = c.Reshape(c.Permute(sides, 1, 0, 2), graph.ShapeOf(1, m, right.count*right.columns))
	return c.Permute(c.Reshape(solve(c.asBatch(a, t), sides, left), graph.ShapeOf(n, right.count, right.columns)), 1, 0, 2)
}

// SolutionShape is that of the x for which a @ x is b, or comes closest to it. a has two axes or more.
func SolutionShape(a, b *graph.Array) (graph.Shape, error) {
	left, right := batchOf(a), batch{rows: b.Dims()[0]}
	if b.Rank() > 1 {
		right = batchOf(b)
	}
	if right.rows != left.rows {
		err := fmt.Errorf("a has %d rows and b has %d, in shapes %s and %s", left.rows, right.rows, a.Shape(), b.Shape())
		if b.Shape() == left.each(left.rows) {
			err = fmt.Errorf("%w; give a batch of vectors as expand_dims(b, -1)", err)
		}
		return graph.Shape{}, err
	}
	var err error
	right.leading, err = graph.Broadcast(left.leading, right.leading)
	switch {
	case err != nil:
		return graph.Shape{}, fmt.Errorf("the batches of shapes %s and %s do not broadcast", a.Shape(), b.Shape())
	case b.Rank() == 1:
		return right.each(left.columns), nil
	}
	return right.each(left.columns, right.columns), nil
}

// rightHandSides gives b as matrices, broadcast over the batch of a, and the shape of the solutions.
func (c *builder) rightHandSides(a, b *graph.Array, t ir.Type) (sides graph.Value, solutions graph.Shape) {
	solutions, c.Err = SolutionShape(a, b)
	if c.Err != nil {
		return sides, solutions
	}
	sides, whole := c.Array(graph.Of(b), t), solutions
	if b.Rank() == 1 {
		sides, whole = c.Reshape(sides, graph.ShapeOf(b.Shape().Size(), 1)), batchOf(a).each(0, 1)
	}
	whole.Dims[whole.Rank-2] = batchOf(a).rows
	return c.Broadcast(sides, whole), solutions
}

// solveAnyway takes batches of one count.
func (c *builder) solveAnyway(a, b graph.Value) graph.Value {
	x, pivots := c.eliminate(a, b)
	usable := c.Op(ops.And, c.Op(ops.IsFinite, pivots), c.Op(ops.NotEqual, pivots, graph.Real(0)))
	return c.nanUnless(c.foldKeeping(ops.Minimum, usable, 1), x)
}

// eliminate gives the solutions for all the sides, next to each other, and the pivots as a column. An unknown with a zero pivot is 0.
func (c *builder) eliminate(a graph.Value, sides ...graph.Value) (x, pivots graph.Value) {
	both := c.Concat(2, append([]graph.Value{a}, sides...)...)
	if c.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	n, all := both.Array.Dims()[1], both.Array.Dims()[2]
	c.factor(func(f *factorer, m []ir.Matrices) { f.Solve(m[0]) }, both)
	return c.Columns(both, n, all-n), c.transposed(c.diagonal(both))
}

// hasTruePivots is false for an eliminated matrix with a pivot that is no more than the rounding error of the products that were taken from it.
func (c *builder) hasTruePivots(lu graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	n, epsilon := lu.Array.Dims()[1], ir.Epsilon(lu.Array.Type())
	pivots := c.Op(ops.Abs, c.diagonal(lu))
	largest := c.foldKeeping(ops.Maximum, pivots, 2)
	if c.AllTrue(c.Op(ops.Greater, pivots, c.Op(ops.Mul, largest, graph.Real(math.Sqrt(epsilon))))) {
		return gpu.Truth(true)
	}
	products := c.Op(ops.Mul, c.Op(ops.Abs, lu), c.Op(ops.Abs, c.transposed(lu)))
	taken := c.foldKeeping(ops.Add, c.Op(ops.Where, c.Triangle(ops.Less, n, n), c.Op(ops.Mul, products, graph.Real(epsilon)), graph.Real(0)), 1)
	return c.Op(ops.Or, c.Op(ops.Not, c.Op(ops.IsFinite, largest)), c.foldKeeping(ops.Minimum, c.Op(ops.Greater, pivots, taken), 2))
}

// Det is the determinant: a number, or one for each matrix. It is 0 where a pivot is only rounding error.
func Det(a *graph.Array) (graph.Value, error) {
	if err := CheckSquare(a); err != nil {
		return graph.Value{}, err
	}
	c, checkpoint := newBuilder(a.Device()), a.Device().Checkpoint()
	t, b := gpu.FloatTypeOf(c.Dev, a.Type()), batchOf(a)
	if a.Shape().Size() == 0 {
		return gpu.ReadBack(c.Dev.Constant(t, b.leading, ir.NewScalar(t, 1)), nil)
	}
	lu := c.Copied(c.asBatch(a, t))
	c.factor(func(f *factorer, m []ir.Matrices) { f.Eliminate(m[0]) }, lu)
	regular := c.hasTruePivots(lu)
	product := c.diagonal(lu)
	if c.Err == nil {
		product, c.Err = gpu.Prod(product.Array, gpu.Reduction{Axis: 2})
	}
	product = c.Op(ops.Where, regular, c.Reshape(product, graph.ShapeOf(b.count, 1, 1)), graph.Real(0))
	product = c.Reshape(c.Stored(product), b.leading)
	c.Finished(checkpoint, product)
	return c.ReadBack(product), c.Err
}

// Cholesky gives the lower triangular l such that l times its conjugate transpose is a.
// The upper triangle of a must mirror the lower one, to rounding, or be zero.
func Cholesky(a *graph.Array) (*graph.Array, error) {
	if err := CheckSquare(a); err != nil {
		return nil, err
	}
	c, checkpoint := newBuilder(a.Device()), a.Device().Checkpoint()
	t, b := gpu.FloatTypeOf(c.Dev, a.Type()), batchOf(a)
	if a.Shape().Size() == 0 {
		return c.Dev.Empty(t, a.Shape())
	}
	if l, isUsual := c.usualCholesky(a, t); isUsual {
		l = c.Reshape(l, a.Shape())
		c.Finished(checkpoint, l)
		return l.Array, c.Err
	}
	c.Finished(checkpoint)
	l := c.Copied(c.asBatch(a, t))
	finite := c.requireHermitian(l, c.Op(ops.Abs, c.diagonal(l)), b)
	c.factor(func(f *factorer, m []ir.Matrices) { f.Cholesky(m[0]) }, l)
	positive := c.Op(ops.Greater, c.Op(ops.Real, c.diagonal(l)), graph.Real(0))
	if which, failed := c.FirstFailure(c.Op(ops.Or, positive, c.Op(ops.Not, finite))); failed {
		return nil, fmt.Errorf("%s is not positive definite", b.name(which/int(b.rows)))
	}
	l = c.Reshape(c.Op(ops.Where, c.Triangle(ops.GreaterEqual, b.rows, b.rows), c.nanUnless(finite, l), graph.Real(0)), a.Shape())
	c.Finished(checkpoint, l)
	return l.Array, c.Err
}
