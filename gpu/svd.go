package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// SVD gives the singular values in descending order, as many as the shorter side, with u's columns and vh's rows
// orthonormal, such that u @ diag(s) @ vh is a.
func SVD(a *graph.Array) (u, s, vh *graph.Array, err error) {
	if err := checkMatrices(a); err != nil {
		return nil, nil, nil, err
	}
	c, checkpoint := builder{dev: a.Device()}, a.Device().Checkpoint()
	t, b := floatTypeOf(c.dev, a.Type()), batchOf(a)
	k := min(b.rows, b.columns)
	if a.Shape().Size() == 0 {
		empty := func(t ir.Type, sizes ...int64) *graph.Array { return c.dev.Constant(t, b.each(sizes...), ir.Scalar{}) }
		return empty(t, b.rows, k), empty(t.Real(), k), empty(t, k, b.columns), nil
	}
	x := c.stored(c.asBatch(a, t))
	largest := c.foldMatrices(ops.Maximum, c.op(ops.Abs, x))
	finite := c.stored(c.op(ops.IsFinite, largest))
	down, up := c.scaling(largest)
	var left, values, right graph.Value
	x = c.op(ops.Where, finite, c.op(ops.Mul, x, down), graph.Real(0))
	if b.rows >= b.columns {
		left, values, right = c.svd(x)
	} else {
		right, values, left = c.svd(c.adjoint(x))
	}
	left = c.reshape(c.nanUnless(finite, left), b.each(b.rows, k))
	values = c.reshape(c.nanUnless(finite, c.op(ops.Mul, values, up)), b.each(k))
	right = c.reshape(c.nanUnless(finite, c.adjoint(right)), b.each(k, b.columns))
	c.finished(checkpoint, left, values, right)
	return left.Array, values.Array, right.Array, c.err
}

// svd takes a batch as qr does, but not a wide one. The singular values of a square are the upper half of the eigenvalues
// of [[0, x'], [x, 0]], and their eigenvectors are v above u. Unlike x'*x, that matrix keeps the small ones accurate.
func (c *builder) svd(x graph.Value) (u, values, v graph.Value) {
	if c.err != nil {
		return graph.Value{}, graph.Value{}, graph.Value{}
	}
	t, b := x.Array.Type(), batchOf(x.Array)
	n := b.columns
	if b.rows > n {
		q, r := c.qr(x)
		down, up := c.scaling(c.foldMatrices(ops.Maximum, c.op(ops.Abs, r)))
		u, values, v = c.svd(c.op(ops.Mul, r, down))
		return c.times(q, u), c.op(ops.Mul, values, up), v
	}
	zeros := c.zeros(t, b.count, n, n)
	values, vectors := c.eigen(c.concat(1, c.concat(2, zeros, c.adjoint(x)), c.concat(2, x, zeros)), n)
	descending := func(v graph.Value) graph.Value {
		return c.step(func() (*graph.Array, error) { return Reverse(v.Array, 2) })
	}

	// The vector of a small value has some of that of its negative in it, so the halves are made orthonormal again,
	// from the largest value down. That changes their product with the values by no more than rounding.
	q, r := c.qr(c.reshape(descending(vectors), graph.ShapeOf(2*b.count, n, n)))
	both := c.reshape(c.stored(c.op(ops.Mul, q, c.phase(c.diagonal(r)))), graph.ShapeOf(b.count, 2*n, n))
	return c.narrowed(both, 1, n, n), c.op(ops.Maximum, descending(values), graph.Real(0)), c.narrowed(both, 1, 0, n)
}
