package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

const (
	// fewProducts results would leave even a small tile nearly empty.
	fewProducts = 16

	// Long sums are cut into runs until a GPU has busyTiles tiles of productTile squared to work on,
	// but no shorter than shortestProductRun, which keeps adding them up a small part of the time.
	busyTiles, productTile, shortestProductRun = 256, 128, 512
)

// MatMul is the matrix product, as in NumPy: a vector is a row on the left and a column on the
// right, and axes before the last two are batches that broadcast. Two vectors give a number.
func (a *Array) MatMul(b *Array) (Value, error) {
	d, left, right := a.device(), a.shape(), b.shape()
	if a.Rank() == 1 {
		left = graph.ShapeOf(1, a.dims()[0])
	}
	if b.Rank() == 1 {
		right = graph.ShapeOf(b.dims()[0], 1)
	}
	rows, inner, columns := left.Dims[left.Rank-2], left.Dims[left.Rank-1], right.Dims[right.Rank-1]
	if other := right.Dims[right.Rank-2]; other != inner {
		return Value{}, fmt.Errorf("shapes %s and %s do not fit: the rows of the first have %d elements and the columns of the second %d",
			a.shape(), b.shape(), inner, other)
	}
	whole, err := graph.Broadcast(withMatrix(left, 1, 1), withMatrix(right, 1, 1))
	if err != nil {
		return Value{}, fmt.Errorf("the batches of shapes %s and %s do not broadcast", a.shape(), b.shape())
	}
	result := withMatrix(whole, rows, columns)
	if err := result.CheckSize(); err != nil {
		return Value{}, err
	}
	if a.Rank() == 1 {
		result = result.Without(result.Rank - 2)
	}
	if b.Rank() == 1 {
		result = result.Without(result.Rank - 1)
	}

	t := max(ir.Promote(a.Type(), b.Type()), ir.I64)
	if inner == 0 || result.Size() == 0 {
		return readBack(d.constant(t, result, ir.Scalar{}), nil)
	}
	c, checkpoint := builder{dev: d}, d.checkpoint()
	x, y := c.matrices(c.array(Of(a), t), left, whole), c.matrices(c.array(Of(b), t), right, whole)
	product := c.step(func() (*Array, error) { return d.multiplyBatches(x.Array, y.Array) })
	if product = c.reshape(product, result); c.err != nil {
		return Value{}, c.err
	}
	return readBack(d.releaseExcept(checkpoint, product.Array), nil)
}

// withMatrix replaces the last two sizes.
func withMatrix(s graph.Shape, rows, columns int64) graph.Shape {
	s.Dims[s.Rank-2], s.Dims[s.Rank-1] = rows, columns
	return s
}

// matrices gives an operand of shape s three axes: it is one matrix, or one for each of the batches.
func (c *builder) matrices(v Value, s, batches graph.Shape) Value {
	rows, columns := s.Dims[s.Rank-2], s.Dims[s.Rank-1]
	count := s.Size() / (rows * columns)
	if count > 1 && count < batches.Size() {
		count = batches.Size()
		v = c.step(func() (*Array, error) {
			return c.dev.recast(v.Array, v.Array.Type(), withMatrix(batches, rows, columns))
		})
	}
	return c.reshape(v, graph.ShapeOf(count, rows, columns))
}

// multiplyBatches takes what matrices gives, and leaves the results in order, in any shape.
func (d *Device) multiplyBatches(a, b *Array) (*Array, error) {
	p := ir.MatrixProduct{Batch: max(a.dims()[0], b.dims()[0]), Rows: a.dims()[1], Inner: a.dims()[2], Columns: b.dims()[2]}
	if b.dims()[0] == 1 {
		p.Batch, p.Rows = 1, p.Batch*p.Rows
	}
	if min(p.Rows, p.Inner, p.Columns) > 1 && p.Rows*p.Columns > fewProducts {
		return d.multiplyTiles(a, b, p)
	}
	// One fused pass, at the speed of memory. An operand that is read many times is computed once.
	c, x, y := builder{dev: d}, Of(a), Of(b)
	if p.Columns > 1 || a.dims()[0] < b.dims()[0] {
		x = c.stored(x)
	}
	if p.Rows > 1 {
		y = c.stored(y)
	}
	x = c.reshape(x, graph.ShapeOf(a.dims()[0], a.dims()[1], p.Inner, 1))
	y = c.reshape(y, graph.ShapeOf(b.dims()[0], 1, p.Inner, p.Columns))
	return c.fold(ops.Add, c.op(ops.Mul, x, y), 2).Array, c.err
}

func (d *Device) multiplyTiles(a, b *Array, p ir.MatrixProduct) (*Array, error) {
	tiles := p.Batch * ir.CeilDiv(p.Rows, productTile) * ir.CeilDiv(p.Columns, productTile)
	p.Run = min(max(ir.CeilDiv(p.Inner, max(busyTiles/tiles, 1)), shortestProductRun), p.Inner)
	c, parts := builder{dev: d}, graph.ShapeOf(p.Batch, p.Parts(), p.Rows, p.Columns)
	left, right := c.dense(Of(a)), Of(b)
	if a.Type().IsComplex() {
		// Read as real numbers, a row of a alternates x and y, which multiply a row of b and i times that row.
		right = c.withQuarterTurns(c.stored(right))
		p.Inner, p.Columns, p.Run = 2*p.Inner, 2*p.Columns, 2*p.Run
	}
	if a.dims()[0] > 1 {
		p.LeftStep = p.Rows * p.Inner
	}
	if b.dims()[0] > 1 {
		p.RightStep = p.Inner * p.Columns
	}
	right = c.dense(right)
	result := c.produce(a.Type(), parts, func(w ir.Workspace, dst *ir.Buffer) error {
		return d.engine().Multiply(w, a.Type().Real(), dst, left.Array.buffer(), right.Array.buffer(), p)
	})
	if p.Parts() > 1 {
		result = c.fold(ops.Add, result, 1)
	}
	return result.Array, c.err
}

// withQuarterTurns follows each row of a batch of matrices with i times that row.
func (c *builder) withQuarterTurns(v Value) Value {
	turned := c.op(ops.Complex, c.op(ops.Neg, c.op(ops.Imag, v)), c.op(ops.Real, v))
	return c.step(func() (*Array, error) {
		a := v.Array
		result, err := c.dev.empty(a.Type(), graph.ShapeOf(a.dims()[0], a.dims()[1], 2*a.dims()[2]))
		if err != nil {
			return nil, err
		}
		if err := c.dev.storeColumns(result, 0, a); err != nil {
			return nil, err
		}
		return result, c.dev.storeColumns(result, a.dims()[2], turned.Array)
	})
}

// Outer multiplies every element of a, down the rows, by every element of b. The result is pending.
func (a *Array) Outer(b *Array) (*Array, error) {
	c := builder{dev: a.device()}
	column, row := c.reshape(c.stored(Of(a)), graph.ShapeOf(a.size(), 1)), c.reshape(c.stored(Of(b)), graph.ShapeOf(1, b.size()))
	return c.op(ops.Mul, column, row).Array, c.err
}
