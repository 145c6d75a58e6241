package gpu

import (
	"github.com/clrepl/clrepl/gpu/blocked"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// A tall matrix is cut into blocks of at least shortestBlock rows, and tallBlock times as many rows as columns. They are
// factored side by side, each in the cache, and their triangles make a matrix that is a quarter as tall or less.
const shortestBlock, tallBlock = 1024, 4

// QR gives q with orthonormal columns, as many as the shorter side, and an upper triangular r with a real diagonal. q @ r is a.
func QR(a *graph.Array) (q, r *graph.Array, err error) {
	if err := checkMatrices(a); err != nil {
		return nil, nil, err
	}
	c, checkpoint := builder{dev: a.Device()}, a.Device().Checkpoint()
	t, b := floatTypeOf(c.dev, a.Type()), batchOf(a)
	k := min(b.rows, b.columns)
	if a.Shape().Size() == 0 {
		return c.dev.Constant(t, b.each(b.rows, k), ir.Scalar{}), c.dev.Constant(t, b.each(k, b.columns), ir.Scalar{}), nil
	}
	x := c.stored(c.asBatch(a, t))
	largest := c.foldKeeping(ops.Maximum, c.op(ops.Abs, x), 1)
	finite := c.foldKeeping(ops.Minimum, c.op(ops.IsFinite, largest), 2)
	down, up := c.scaling(largest)
	basis, triangle := c.qr(c.op(ops.Where, finite, c.op(ops.Mul, x, down), graph.Real(0)))
	if t.IsComplex() {
		diagonal := c.diagonal(triangle)
		length := c.op(ops.Copysign, c.op(ops.Abs, diagonal), c.op(ops.Real, diagonal))
		turn := c.stored(c.op(ops.Mul, c.phase(diagonal), c.op(ops.Copysign, graph.Real(1), length)))
		basis = c.op(ops.Mul, basis, turn)
		triangle = c.op(ops.Where, c.triangle(ops.Equal, k, b.columns), c.transposed(length), c.op(ops.Mul, triangle, c.adjoint(turn)))
	}
	triangle = c.op(ops.Where, c.triangle(ops.LessEqual, k, b.columns), c.nanUnless(finite, c.op(ops.Mul, triangle, up)), graph.Real(0))
	basis, triangle = c.reshape(c.nanUnless(finite, basis), b.each(b.rows, k)), c.reshape(triangle, b.each(k, b.columns))
	c.finished(checkpoint, basis, triangle)
	return basis.Array, triangle.Array, c.err
}

// phase is each element over its magnitude, and 1 for 0.
func (c *builder) phase(v graph.Value) graph.Value {
	return c.op(ops.Where, c.op(ops.Equal, v, graph.Real(0)), graph.Real(1), c.op(ops.Sign, v))
}

// qr factors a batch of finite matrices whose elements are at most about 1.
func (c *builder) qr(x graph.Value) (q, r graph.Value) {
	if c.err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, b := x.Array.Type(), batchOf(x.Array)
	if height := max(shortestBlock, tallBlock*b.columns); b.rows >= 2*height {
		return c.qrByBlocks(x, height)
	}
	k, checkpoint := min(b.rows, b.columns), c.dev.Checkpoint()
	r, reflectors := c.copied(x), c.copied(c.zeros(t, b.count, b.rows, k))
	q = c.copied(c.broadcast(c.array(c.triangle(ops.Equal, b.rows, k), t), b.each(b.rows, k)))
	c.factor(func(f *blocked.Factorer, m []ir.Matrices) {
		f.Triangularize(m[0], m[1])
		f.Unreflect(m[1], m[2], true)
	}, r, reflectors, q)
	r = c.op(ops.Where, c.triangle(ops.LessEqual, k, b.columns), c.corner(r, k, b.columns), graph.Real(0))
	c.finished(checkpoint, q, r)
	return q, r
}

// qrByBlocks is the tall and skinny QR. The rows after the last whole block join the blocks' triangles.
func (c *builder) qrByBlocks(x graph.Value, height int64) (q, r graph.Value) {
	b, checkpoint := batchOf(x.Array), c.dev.Checkpoint()
	blocks, rest, n := b.rows/height, b.rows%height, b.columns
	bases, triangles := c.qr(c.reshape(c.narrowed(x, 1, 0, blocks*height), graph.ShapeOf(b.count*blocks, height, n)))
	mixing, r := c.qr(c.concat(1, c.reshape(triangles, b.each(blocks*n, n)), c.narrowed(x, 1, blocks*height, rest)))
	q = c.times(bases, c.reshape(c.narrowed(mixing, 1, 0, blocks*n), graph.ShapeOf(b.count*blocks, n, n)))
	q = c.concat(1, c.reshape(q, b.each(blocks*height, n)), c.narrowed(mixing, 1, blocks*n, rest))
	c.finished(checkpoint, q, r)
	return q, r
}
