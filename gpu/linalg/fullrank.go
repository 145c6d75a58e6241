package linalg

import (
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// SolveFullRank gives the shortest x that brings a @ x closest to b, by QR alone. It gives nil unless the singular values of each matrix
// are all clearly above the cutoff times their largest. a and b are as for Solve and not empty, and a's columns have elements of about 1.
func SolveFullRank(a, b *graph.Array, cutoff float64) (*graph.Array, error) {
	c, checkpoint := newBuilder(a.Device()), a.Device().Checkpoint()
	sides, result := c.rightHandSides(a, b, gpu.FloatTypeOf(c.Dev, ir.Promote(a.Type(), b.Type())))
	if c.Err != nil {
		return nil, c.Err
	}
	var r graph.Value
	x := c.solveBatches(a, sides, func(a, b graph.Value, _ batch) (x graph.Value) {
		x, r = c.solveByQR(a, b)
		return x
	})
	if !c.hasFullRank(r, cutoff) {
		c.Finished(checkpoint)
		return nil, c.Err
	}
	x = c.Reshape(x, result)
	c.Finished(checkpoint, x)
	return x.Array, c.Err
}

// solveByQR also gives the triangle, which has the singular values of a.
func (c *builder) solveByQR(a, b graph.Value) (x, r graph.Value) {
	if c.Err != nil {
		return x, r
	}
	m, n, sides := a.Array.Dims()[1], a.Array.Dims()[2], b.Array.Dims()[2]
	if m < n {
		var q graph.Value
		q, r = c.qr(c.adjoint(a))
		r, x = c.Dense(r), c.Copied(b)
		c.factor(func(f *factorer, m []ir.Matrices) { f.SolveLower(m[0].Adjoint(), m[1], false) }, r, x)
		return c.times(q, x), r
	}
	if sides > n { // q then takes less room than a copy of b
		var q graph.Value
		q, r = c.qr(a)
		r, x = c.Dense(r), c.Copied(c.times(c.adjoint(q), b))
		c.factor(func(f *factorer, m []ir.Matrices) { f.SolveUpper(m[0], m[1], false) }, r, x)
		return x, r
	}
	both := c.triangularized(c.Concat(2, a, b), n)
	c.factor(func(f *factorer, m []ir.Matrices) {
		f.SolveUpper(m[0].Block(0, n, 0, n), m[0].Block(0, n, n, n+sides), false)
	}, both)
	return c.Columns(both, n, sides), c.Columns(both, 0, n)
}

// triangularized reflects a batch until its first n columns are upper triangular, and gives its first n rows.
// A tall one is cut into blocks, as in qrByBlocks.
func (c *builder) triangularized(x graph.Value, n int64) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	b := batchOf(x.Array)
	if height := blockHeight(n); b.rows >= 2*height {
		blocks := b.rows / height
		rest := c.Narrowed(x, 1, blocks*height, b.rows%height)
		tops := c.triangularized(c.Reshape(c.Narrowed(x, 1, 0, blocks*height), graph.ShapeOf(b.count*blocks, height, b.columns)), n)
		return c.triangularized(c.Concat(1, c.Reshape(tops, b.each(blocks*n, b.columns)), rest), n)
	}
	if c.orthogonalizes(x.Array.Type(), b) {
		_, r := c.orthogonalize(x, n, false)
		return r
	}
	x = c.Copied(x)
	c.factor(func(f *factorer, m []ir.Matrices) { f.Triangularize(m[0], m[1]) }, x, c.Copied(c.Zeros(x.Array.Type(), b.count, b.rows, n)))
	return c.Dense(c.Op(ops.Where, c.Triangle(ops.LessEqual, n, b.columns), c.corner(x, n, b.columns), graph.Real(0)))
}

// hasFullRank bounds the ratio of each triangle's singular values by its condition number in the Frobenius norm. Half of what
// the cutoff allows is left for the rounding of the inverse. No NaN passes.
func (c *builder) hasFullRank(r graph.Value, cutoff float64) bool {
	r = c.Dense(r)
	if c.Err != nil {
		return false
	}
	b := batchOf(r.Array)
	inverse := c.Copied(c.Broadcast(c.Array(c.Triangle(ops.Equal, b.rows, b.rows), r.Array.Type()), r.Array.Shape()))
	c.factor(func(f *factorer, m []ir.Matrices) { f.SolveUpper(m[0], m[1], false) }, r, inverse)
	squares := c.Op(ops.Mul, c.foldMatrices(ops.Add, c.Op(ops.Abs2, r)), c.foldMatrices(ops.Add, c.Op(ops.Abs2, inverse)))
	return c.AllTrue(c.Op(ops.And, c.Op(ops.Less, squares, graph.Real(0.25/(cutoff*cutoff))), c.Op(ops.NotEqual, c.diagonal(r), graph.Real(0))))
}
