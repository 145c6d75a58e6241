package linalg

import (
	"github.com/clrepl/clrepl/gpu"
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
	c, checkpoint := newBuilder(a.Device()), a.Device().Checkpoint()
	t, b := gpu.FloatTypeOf(c.Dev, a.Type()), batchOf(a)
	k := min(b.rows, b.columns)
	if a.Shape().Size() == 0 {
		empty := func(t ir.Type, sizes ...int64) *graph.Array { return c.Dev.Constant(t, b.each(sizes...), ir.Scalar{}) }
		return empty(t, b.rows, k), empty(t.Real(), k), empty(t, k, b.columns), nil
	}
	given, finite := c.Stored(c.asBatch(a, t)), gpu.Truth(true)
	x, up, isUsual := c.normalized(given, b)
	if !isUsual {
		largest := c.foldMatrices(ops.Maximum, c.Op(ops.Abs, given))
		finite = c.Stored(c.Op(ops.IsFinite, largest))
		var down graph.Value
		down, up = c.scaling(largest)
		x = c.Op(ops.Where, finite, c.Op(ops.Mul, given, down), graph.Real(0))
	}
	var left, values, right graph.Value
	if b.rows >= b.columns {
		left, values, right = c.svd(x)
	} else {
		right, values, left = c.svd(c.adjoint(x))
	}
	left = c.Reshape(c.nanUnless(finite, left), b.each(b.rows, k))
	values = c.Reshape(c.nanUnless(finite, c.Op(ops.Mul, values, up)), b.each(k))
	right = c.Reshape(c.nanUnless(finite, c.adjoint(right)), b.each(k, b.columns))
	c.Finished(checkpoint, left, values, right)
	return left.Array, values.Array, right.Array, c.Err
}

// svd takes a batch as qr does, but not a wide one. Unless the engine has a step for it, the singular values of a square are the upper half of the eigenvalues
// of [[0, x'], [x, 0]], and their eigenvectors are v above u. Unlike x'*x, that matrix keeps the small ones accurate.
func (c *builder) svd(x graph.Value) (u, values, v graph.Value) {
	if c.Err != nil {
		return graph.Value{}, graph.Value{}, graph.Value{}
	}
	t, b := x.Array.Type(), batchOf(x.Array)
	n := b.columns
	if b.rows > n {
		q, r := c.qr(x)
		down, up := c.scaling(c.foldMatrices(ops.Maximum, c.Op(ops.Abs, r)))
		u, values, v = c.svd(c.Op(ops.Mul, r, down))
		return c.times(q, u), c.Op(ops.Mul, values, up), v
	}
	if IsDirect(c.Dev) {
		u, values, v = c.empty(t, b.count, n, n), c.empty(t.Real(), b.count, 1, n), c.empty(t, b.count, n, n)
		c.directly(func(e ir.Direct, w ir.Workspace, m []ir.Matrices) (bool, error) {
			return true, e.Decompose(w, m[0], m[1], m[2], m[3])
		}, c.Dense(x), u, values, v)
		return u, values, v
	}
	zeros := c.Zeros(t, b.count, n, n)
	values, vectors := c.eigen(c.Concat(1, c.Concat(2, zeros, c.adjoint(x)), c.Concat(2, x, zeros)), n)
	descending := func(v graph.Value) graph.Value {
		return c.Step(func() (*graph.Array, error) { return gpu.Reverse(v.Array, 2) })
	}

	// The vector of a small value has some of that of its negative in it, so the halves are made orthonormal again,
	// from the largest value down. That changes their product with the values by no more than rounding.
	q, r := c.qr(c.Reshape(descending(vectors), graph.ShapeOf(2*b.count, n, n)))
	both := c.Reshape(c.Stored(c.Op(ops.Mul, q, c.phase(c.diagonal(r)))), graph.ShapeOf(b.count, 2*n, n))
	return c.Narrowed(both, 1, n, n), c.Op(ops.Maximum, descending(values), graph.Real(0)), c.Narrowed(both, 1, 0, n)
}
