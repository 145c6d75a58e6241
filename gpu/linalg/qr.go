package linalg

import (
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// A tall matrix is cut into blocks of at least shortestBlock rows, and tallBlock times as many rows as columns. They are
// factored side by side, each in the cache, and their triangles make a matrix that is a quarter as tall or less.
const shortestBlock, tallBlock = 1024, 4

func blockHeight(columns int64) int64 { return max(shortestBlock, tallBlock*columns) }

// QR gives q with orthonormal columns, as many as the shorter side, and an upper triangular r with a real diagonal. q @ r is a.
func QR(a *graph.Array) (q, r *graph.Array, err error) {
	if err := checkMatrices(a); err != nil {
		return nil, nil, err
	}
	c, checkpoint := newBuilder(a.Device()), a.Device().Checkpoint()
	t, b := gpu.FloatTypeOf(c.Dev, a.Type()), batchOf(a)
	k := min(b.rows, b.columns)
	if a.Shape().Size() == 0 {
		return c.Dev.Constant(t, b.each(b.rows, k), ir.Scalar{}), c.Dev.Constant(t, b.each(k, b.columns), ir.Scalar{}), nil
	}
	if c.orthogonalizes(t, b) {
		basis, triangle := c.qr(c.asBatch(a, t))
		if c.AllTrue(c.Op(ops.IsFinite, triangle)) {
			basis, triangle = c.Reshape(basis, b.each(b.rows, k)), c.Reshape(triangle, b.each(k, b.columns))
			c.Finished(checkpoint, basis, triangle)
			return basis.Array, triangle.Array, c.Err
		}
		c.Finished(checkpoint)
	}
	x := c.Stored(c.asBatch(a, t))
	largest := c.foldKeeping(ops.Maximum, c.Op(ops.Abs, x), 1)
	finite := c.foldKeeping(ops.Minimum, c.Op(ops.IsFinite, largest), 2)
	down, up := c.scaling(largest)
	basis, triangle := c.qr(c.Op(ops.Where, finite, c.Op(ops.Mul, x, down), graph.Real(0)))
	if t.IsComplex() {
		diagonal := c.diagonal(triangle)
		length := c.Op(ops.Copysign, c.Op(ops.Abs, diagonal), c.Op(ops.Real, diagonal))
		turn := c.Stored(c.Op(ops.Mul, c.phase(diagonal), c.Op(ops.Copysign, graph.Real(1), length)))
		basis = c.Op(ops.Mul, basis, turn)
		triangle = c.Op(ops.Where, c.Triangle(ops.Equal, k, b.columns), c.transposed(length), c.Op(ops.Mul, triangle, c.adjoint(turn)))
	}
	triangle = c.Op(ops.Where, c.Triangle(ops.LessEqual, k, b.columns), c.nanUnless(finite, c.Op(ops.Mul, triangle, up)), graph.Real(0))
	basis, triangle = c.Reshape(c.nanUnless(finite, basis), b.each(b.rows, k)), c.Reshape(triangle, b.each(k, b.columns))
	c.Finished(checkpoint, basis, triangle)
	return basis.Array, triangle.Array, c.Err
}

// phase is each element over its magnitude, and 1 for 0.
func (c *builder) phase(v graph.Value) graph.Value {
	return c.Op(ops.Where, c.Op(ops.Equal, v, graph.Real(0)), graph.Real(1), c.Op(ops.Sign, v))
}

// qr factors a batch of finite matrices whose elements are at most about 1.
func (c *builder) qr(x graph.Value) (q, r graph.Value) {
	if c.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, b := x.Array.Type(), batchOf(x.Array)
	if height := blockHeight(b.columns); b.rows >= 2*height {
		return c.qrByBlocks(x, height)
	}
	k, checkpoint := min(b.rows, b.columns), c.Dev.Checkpoint()
	if c.orthogonalizes(t, b) {
		q, r = c.orthogonalize(x, k, true)
		c.Finished(checkpoint, q, r)
		return q, r
	}
	r, reflectors := c.Copied(x), c.Copied(c.Zeros(t, b.count, b.rows, k))
	q = c.Copied(c.Broadcast(c.Array(c.Triangle(ops.Equal, b.rows, k), t), b.each(b.rows, k)))
	c.factor(func(f *factorer, m []ir.Matrices) {
		f.Triangularize(m[0], m[1])
		f.Unreflect(m[1], m[2], true)
	}, r, reflectors, q)
	r = c.Op(ops.Where, c.Triangle(ops.LessEqual, k, b.columns), c.corner(r, k, b.columns), graph.Real(0))
	c.Finished(checkpoint, q, r)
	return q, r
}

// qrByBlocks is the tall and skinny QR. The rows after the last whole block join the blocks' triangles.
func (c *builder) qrByBlocks(x graph.Value, height int64) (q, r graph.Value) {
	b, checkpoint := batchOf(x.Array), c.Dev.Checkpoint()
	blocks, rest, n := b.rows/height, b.rows%height, b.columns
	bases, triangles := c.qr(c.Reshape(c.Narrowed(x, 1, 0, blocks*height), graph.ShapeOf(b.count*blocks, height, n)))
	c.Finished(checkpoint, bases, triangles) // the blocks may have been stored
	mixing, r := c.qr(c.Concat(1, c.Reshape(triangles, b.each(blocks*n, n)), c.Narrowed(x, 1, blocks*height, rest)))
	q = c.times(bases, c.Reshape(c.Narrowed(mixing, 1, 0, blocks*n), graph.ShapeOf(b.count*blocks, n, n)))
	q = c.Concat(1, c.Reshape(q, b.each(blocks*height, n)), c.Narrowed(mixing, 1, blocks*n, rest))
	c.Finished(checkpoint, q, r)
	return q, r
}
