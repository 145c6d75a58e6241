package linalg

import (
	"fmt"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// fewProducts results would leave even a small tile nearly empty.
	fewProducts = 16
	// On a GPU, a fused pass over fewTerms is as fast as tiles that have only fewLines, and needs no kernel of its own at first.
	fewLines, fewTerms = 8, 1 << 22

	// Long sums are cut into runs until a GPU has busyTiles tiles of productTile squared to work on,
	// but no shorter than shortestProductRun, which keeps adding them up a small part of the time.
	busyTiles, productTile, shortestProductRun = 256, 128, 512
	// The host is kept busy by hostTiles, or by as many times hostDots products with a vector. A run has at least
	// hostRunWork multiply-adds, which repay adding it up, and is bounded for the sake of its rounding error.
	hostTiles, hostDots, hostRunWork, longestProductRun = 16, 8, 1 << 17, 1 << 16
)

// MatMul is the matrix product, as in NumPy: a vector is a row on the left and a column on the
// right, and axes before the last two are batches that broadcast. Two vectors give a number.
func MatMul(a, b *graph.Array) (graph.Value, error) {
	d := a.Device()
	left, right, whole, result, err := productShapes(a, b)
	if err != nil {
		return graph.Value{}, err
	}
	t := max(ir.Promote(a.Type(), b.Type()), ir.I64)
	if left.Dims[left.Rank-1] == 0 || result.Size() == 0 {
		return gpu.ReadBack(d.Constant(t, result, ir.Scalar{}), nil)
	}
	c, checkpoint := newBuilder(d), d.Checkpoint()
	x, y := c.matrices(c.operand(a, t), left, whole), c.matrices(c.operand(b, t), right, whole)
	product := c.Reshape(c.multiplyBatches(x, y), result)
	if c.Err != nil {
		return graph.Value{}, c.Err
	}
	return gpu.ReadBack(d.ReleaseExcept(checkpoint, product.Array), nil)
}

// ProductShape is that of the result of MatMul.
func ProductShape(a, b *graph.Array) (graph.Shape, error) {
	_, _, _, result, err := productShapes(a, b)
	return result, err
}

// productShapes gives those of both operands as matrices, of their common batch, and of the result.
func productShapes(a, b *graph.Array) (left, right, whole, result graph.Shape, err error) {
	left, right = a.Shape(), b.Shape()
	if a.Rank() == 1 {
		left = graph.ShapeOf(1, a.Dims()[0])
	}
	if b.Rank() == 1 {
		right = graph.ShapeOf(b.Dims()[0], 1)
	}
	rows, inner, columns := left.Dims[left.Rank-2], left.Dims[left.Rank-1], right.Dims[right.Rank-1]
	if other := right.Dims[right.Rank-2]; other != inner {
		return left, right, whole, result, fmt.Errorf("shapes %s and %s do not fit: the rows of the first have %d elements and the columns of the second %d",
			a.Shape(), b.Shape(), inner, other)
	}
	whole, err = graph.Broadcast(withMatrix(left, 1, 1), withMatrix(right, 1, 1))
	if err != nil {
		return left, right, whole, result, fmt.Errorf("the batches of shapes %s and %s do not broadcast", a.Shape(), b.Shape())
	}
	result = withMatrix(whole, rows, columns)
	if err := result.CheckSize(); err != nil {
		return left, right, whole, result, err
	}
	if a.Rank() == 1 {
		result = result.Without(result.Rank - 2)
	}
	if b.Rank() == 1 {
		result = result.Without(result.Rank - 1)
	}

	return left, right, whole, result, nil
}

// withMatrix replaces the last two sizes.
func withMatrix(s graph.Shape, rows, columns int64) graph.Shape {
	s.Dims[s.Rank-2], s.Dims[s.Rank-1] = rows, columns
	return s
}

// operand has type t. A transpose that has it already is read where it lies.
func (c *builder) operand(a *graph.Array, t ir.Type) graph.Value {
	if a.Type() == t {
		return graph.Of(a.Source())
	}
	return c.Array(graph.Of(a), t)
}

// matrices gives an operand of shape s three axes: it is one matrix, or one for each of the batches.
func (c *builder) matrices(v graph.Value, s, batches graph.Shape) graph.Value {
	rows, columns := s.Dims[s.Rank-2], s.Dims[s.Rank-1]
	count := s.Size() / (rows * columns)
	if count > 1 && count < batches.Size() {
		count = batches.Size()
		v = c.Broadcast(v, withMatrix(batches, rows, columns))
	}
	return c.Reshape(v, graph.ShapeOf(count, rows, columns))
}

// multiplyBatches takes what matrices gives, and leaves the results in order, in any shape.
func (c *builder) multiplyBatches(x, y graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	a, b := batchOf(x.Array), batchOf(y.Array)
	rows := a.rows
	if b.count == 1 {
		rows *= a.count
	}
	// The host has routines for thin products too, which beat a fused pass.
	thin := c.Dev.IsHost() && a.columns > 1 && rows*b.columns > 1 && c.repaysStoring(x, y) && c.repaysStoring(y, x)
	slight := c.Dev.Info().GPU && !x.Array.Type().IsComplex() && min(rows, b.columns) <= fewLines && max(a.count, b.count)*a.rows*a.columns*b.columns <= fewTerms
	if thin || (min(rows, a.columns, b.columns) > 1 && rows*b.columns > fewProducts && !slight) {
		x = c.Reshape(x, graph.ShapeOf(a.count*a.rows/rows, rows, a.columns))
		if c.Err == nil && c.repaysPacking(x.Array, y.Array) {
			return c.multiplyPacked(x, y)
		}
		return c.multiplyTiles(ir.MatrixProduct{Left: c.inBuffer(x), Right: c.inBuffer(y)}, y.Array.Type())
	}
	// One fused pass, at the speed of memory. An operand that is read many times is computed once.
	if b.columns > 1 || a.count < b.count {
		x = c.Stored(x)
	}
	if rows > 1 {
		y = c.Stored(y)
	}
	x = c.Reshape(x, graph.ShapeOf(a.count, a.rows, a.columns, 1))
	y = c.Reshape(y, graph.ShapeOf(b.count, 1, b.rows, b.columns))
	return c.Fold(ops.Add, c.Op(ops.Mul, x, y), 2)
}

// multiplyTiles gives results of type t, which is that of the operands, or else pairs of it.
func (c *builder) multiplyTiles(p ir.MatrixProduct, t ir.Type) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	count, rows, inner, columns := max(p.Left.Batch, p.Right.Batch), p.Left.Rows, p.Left.Columns, p.Right.Columns
	tiles := count * ir.CeilDiv(rows, productTile) * ir.CeilDiv(columns, productTile)
	p.Run = min(max(ir.CeilDiv(inner, 4*max(busyTiles/tiles, 1))*4, shortestProductRun), inner) // runs start at whole vectors
	if c.Dev.IsHost() {
		p.Run = hostRun(&p, count, tiles)
	}
	result := c.Produce(t, graph.ShapeOf(count, p.Parts(), rows, columns/int64(t.Size()/p.Left.Type.Size())), func(w ir.Workspace, dst *ir.Buffer) error {
		p.Dst = ir.DenseMatrices(dst, p.Left.Type, count*p.Parts(), rows, columns)
		return c.Dev.Engine().Multiply(w, p)
	})
	if p.Parts() > 1 {
		result = c.Fold(ops.Add, result, 1)
	}
	return result
}

// hostRun cuts sums evenly. It depends on the operands alone, so the result is the same on any number of cores.
func hostRun(p *ir.MatrixProduct, count, tiles int64) int64 {
	inner, results := p.Left.Columns, p.Left.Rows*p.Right.Columns
	if (p.Right.Columns == 1 && p.Left.ByRows()) || (p.Left.Rows == 1 && !p.Right.ByRows()) {
		tiles = count * ir.CeilDiv(results, hostDots)
	}
	runs := min(hostTiles/tiles, inner/shortestProductRun, results*inner/hostRunWork)
	return ir.CeilDiv(inner, max(runs, ir.CeilDiv(inner, max(longestProductRun, results))))
}

// repaysStoring is for an operand of a thin product. The larger one is not widened to complex or whole numbers in
// memory, which takes longer than the product.
func (c *builder) repaysStoring(v, other graph.Value) bool {
	a := v.Array
	return a.Stored() || (c.Dev.Fits(a) && (a.Type().IsFloat() || a.Size() < other.Array.Size()))
}
