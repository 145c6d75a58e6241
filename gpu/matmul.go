package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/ir"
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
	d, left, right := a.dev, a.shape, b.shape
	if a.rank == 1 {
		left = shapeOf(1, a.dims[0])
	}
	if b.rank == 1 {
		right = shapeOf(b.dims[0], 1)
	}
	rows, inner, columns := left.dims[left.rank-2], left.dims[left.rank-1], right.dims[right.rank-1]
	if other := right.dims[right.rank-2]; other != inner {
		return Value{}, fmt.Errorf("shapes %s and %s do not fit: the rows of the first have %d elements and the columns of the second %d",
			a.shape, b.shape, inner, other)
	}
	whole, err := broadcast(left.withMatrix(1, 1), right.withMatrix(1, 1))
	if err != nil {
		return Value{}, fmt.Errorf("the batches of shapes %s and %s do not broadcast", a.shape, b.shape)
	}
	result := whole.withMatrix(rows, columns)
	if err := result.checkSize(); err != nil {
		return Value{}, err
	}
	if a.rank == 1 {
		result = result.without(result.rank - 2)
	}
	if b.rank == 1 {
		result = result.without(result.rank - 1)
	}

	t := max(ir.Promote(a.typ, b.typ), ir.I64)
	if inner == 0 || result.size() == 0 {
		return settled(d.constant(t, result, ir.Scalar{}), nil)
	}
	c, mark := calc{dev: d}, d.Mark()
	x, y := c.matrices(c.array(Of(a), t), left, whole), c.matrices(c.array(Of(b), t), right, whole)
	product := c.step(func() (*Array, error) { return d.multiplyBatches(x.Array, y.Array) })
	if product = c.reshape(product, result); c.err != nil {
		return Value{}, c.err
	}
	return settled(d.sweepExcept(mark, product.Array), nil)
}

// withMatrix replaces the last two sizes.
func (s shape) withMatrix(rows, columns int64) shape {
	s.dims[s.rank-2], s.dims[s.rank-1] = rows, columns
	return s
}

// matrices gives an operand of shape s three axes: it is one matrix, or one for each of the batches.
func (c *calc) matrices(v Value, s, batches shape) Value {
	rows, columns := s.dims[s.rank-2], s.dims[s.rank-1]
	count := s.size() / (rows * columns)
	if count > 1 && count < batches.size() {
		count = batches.size()
		v = c.step(func() (*Array, error) { return c.dev.recast(v.Array, v.Array.typ, batches.withMatrix(rows, columns)) })
	}
	return c.reshape(v, shapeOf(count, rows, columns))
}

// multiplyBatches takes what matrices gives, and leaves the results in order, in any shape.
func (d *Device) multiplyBatches(a, b *Array) (*Array, error) {
	p := ir.MatrixProduct{Batch: max(a.dims[0], b.dims[0]), Rows: a.dims[1], Inner: a.dims[2], Columns: b.dims[2]}
	if b.dims[0] == 1 {
		p.Batch, p.Rows = 1, p.Batch*p.Rows
	}
	if min(p.Rows, p.Inner, p.Columns) > 1 && p.Rows*p.Columns > fewProducts {
		return d.multiplyTiles(a, b, p)
	}
	// One fused pass, at the speed of memory. An operand that is read many times is computed once.
	c, x, y := calc{dev: d}, Of(a), Of(b)
	if p.Columns > 1 || a.dims[0] < b.dims[0] {
		x = c.stored(x)
	}
	if p.Rows > 1 {
		y = c.stored(y)
	}
	x = c.reshape(x, shapeOf(a.dims[0], a.dims[1], p.Inner, 1))
	y = c.reshape(y, shapeOf(b.dims[0], 1, p.Inner, p.Columns))
	return c.fold("add", c.op("mul", x, y), 2).Array, c.err
}

func (d *Device) multiplyTiles(a, b *Array, p ir.MatrixProduct) (*Array, error) {
	tiles := p.Batch * ir.CeilDiv(p.Rows, productTile) * ir.CeilDiv(p.Columns, productTile)
	p.Run = min(max(ir.CeilDiv(p.Inner, max(busyTiles/tiles, 1)), shortestProductRun), p.Inner)
	c, parts := calc{dev: d}, shapeOf(p.Batch, p.Parts(), p.Rows, p.Columns)
	left, right := c.dense(Of(a)), Of(b)
	if a.typ.IsComplex() {
		// Read as real numbers, a row of a alternates x and y, which multiply a row of b and i times that row.
		right = c.withQuarterTurns(c.stored(right))
		p.Inner, p.Columns, p.Run = 2*p.Inner, 2*p.Columns, 2*p.Run
	}
	if a.dims[0] > 1 {
		p.LeftStep = p.Rows * p.Inner
	}
	if b.dims[0] > 1 {
		p.RightStep = p.Inner * p.Columns
	}
	right = c.dense(right)
	result := c.produce(a.typ, parts, func(w ir.Workspace, dst *ir.Buffer) error {
		return d.engine.Multiply(w, a.typ.Real(), dst, left.Array.storage.buffer, right.Array.storage.buffer, p)
	})
	if p.Parts() > 1 {
		result = c.fold("add", result, 1)
	}
	return result.Array, c.err
}

// withQuarterTurns follows each row of a batch of matrices with i times that row.
func (c *calc) withQuarterTurns(v Value) Value {
	turned := c.op("complex", c.op("neg", c.op("imag", v)), c.op("real", v))
	return c.step(func() (*Array, error) {
		a := v.Array
		result, err := c.dev.empty(a.typ, shapeOf(a.dims[0], a.dims[1], 2*a.dims[2]))
		if err != nil {
			return nil, err
		}
		if err := c.dev.storeColumns(result, 0, a); err != nil {
			return nil, err
		}
		return result, c.dev.storeColumns(result, a.dims[2], turned.Array)
	})
}

// Outer multiplies every element of a, down the rows, by every element of b. The result is pending.
func (a *Array) Outer(b *Array) (*Array, error) {
	c := calc{dev: a.dev}
	column, row := c.reshape(c.stored(Of(a)), shapeOf(a.size(), 1)), c.reshape(c.stored(Of(b)), shapeOf(1, b.size()))
	return c.op("mul", column, row).Array, c.err
}
