package linalg

import (
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// A GPU multiplies f32 nearly twice as fast if the rows are made of aligned vectors of four. This file copies c64
// operands into that form, as real matrices of twice the size.

// packedFrom is the side from which the copies are a small part of the time.
const packedFrom = 768

func (c *builder) repaysPacking(x, y *graph.Array) bool {
	a, b := batchOf(x), batchOf(y)
	elements := x.Shape().Size() + 4*y.Shape().Size() + 2*max(a.count, b.count)*a.rows*b.columns
	return c.Dev.Info().GPU && x.Type() == ir.C64 && min(a.rows, a.columns, b.columns) >= packedFrom &&
		elements*int64(ir.C64.Size()) <= min(c.Dev.Room()/2, c.Dev.Info().MaxBuffer)
}

// multiplyPacked is multiplyBatches. As real numbers, a row of x alternates real and imaginary parts, which multiply
// a row of y and i times that row. Zeros make the sizes even.
func (c *builder) multiplyPacked(x, y graph.Value) graph.Value {
	t, a, b := x.Array.Type(), batchOf(x.Array), batchOf(y.Array)
	inner, columns := b.rows+b.rows%2, b.columns+b.columns%2
	y = c.Reshape(c.Stored(y), graph.ShapeOf(b.count, b.rows, 1, b.columns))
	isFirst := c.Op(ops.Equal, graph.Of(c.Dev.Indices(graph.ShapeOf(2, 1))), graph.Real(0))
	pairs := c.Op(ops.Where, isFirst, y, c.Op(ops.Complex, c.Op(ops.Neg, c.Op(ops.Imag, y)), c.Op(ops.Real, y)))
	pairs = c.Reshape(c.padded(pairs, graph.ShapeOf(b.count, inner, 2, columns)), graph.ShapeOf(b.count, 2*inner, columns))
	x = c.padded(x, graph.ShapeOf(a.count, a.rows, inner))
	product := c.multiplyTiles(ir.MatrixProduct{Left: asReals(c.inBuffer(x)), Right: asReals(c.inBuffer(pairs))}, t)
	return c.Dense(c.Columns(product, 0, b.columns))
}

// padded is dense, with zeros at the end of each axis up to shape s.
func (c *builder) padded(v graph.Value, s graph.Shape) graph.Value {
	if c.Err != nil || v.Array.Shape() == s {
		return c.Dense(v)
	}
	var box []graph.Range
	for _, size := range v.Array.Sizes() {
		box = append(box, graph.Range{Count: size, Step: 1})
	}
	return c.Step(func() (*graph.Array, error) { return gpu.Pad(v.Array, s, box, graph.Real(0)) })
}

// asReals reads dense complex matrices as real ones of twice the width.
func asReals(m ir.Matrices) ir.Matrices {
	m.Type, m.Columns, m.Step, m.RowStride = m.Type.Real(), 2*m.Columns, 2*m.Step, 2*m.RowStride
	return m
}
