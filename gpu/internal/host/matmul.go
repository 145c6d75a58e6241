package host

import (
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/simd"
)

// A task makes one block of a product. A panel of the right operand stays in the first-level cache,
// and the block and its rows of the left operand in the second.
const (
	productRows    = 32 * simd.TileRows
	productColumns = 256
	productDepth   = 192
)

// productBlock is a worker's copies of the operands and its sums, padded to whole tiles. What the
// padding holds reaches no result.
type productBlock[T simd.Number] struct {
	left, right, sums []T
	depth, width      int // the strides of left and of sums
}

func newProductBlock[T simd.Number](p ir.MatrixProduct) *productBlock[T] {
	padded := func(size, most int64, tile int) int { return int(ir.CeilDiv(min(size, most), int64(tile))) * tile }
	height := padded(p.Rows, productRows, simd.TileRows)
	b := &productBlock[T]{depth: padded(p.Run, productDepth, 1), width: padded(p.Columns, productColumns, simd.TileColumns[T]())}
	b.left, b.right, b.sums = make([]T, height*b.depth), make([]T, b.depth*b.width), make([]T, height*b.width)
	return b
}

// add adds the product of a [height][depth] and a [depth][width], which lie in the operands of p.
func (b *productBlock[T]) add(left, right []T, p ir.MatrixProduct, height, depth, width int) {
	panel := simd.TileColumns[T]()
	for row := range height {
		copy(b.left[row*b.depth:], left[int64(row)*p.Inner:][:depth])
	}
	for term := range depth {
		line := right[int64(term)*p.Columns:][:width]
		for column := 0; column < width; column += panel {
			copy(b.right[column*depth+term*panel:][:panel], line[column:])
		}
	}
	for column := 0; column < width; column += panel {
		for row := 0; row < height; row += simd.TileRows {
			simd.MultiplyTile(b.sums[row*b.width+column:], b.left[row*b.depth:], b.right[column*depth:][:panel*depth], b.width, b.depth)
		}
	}
}

// Multiply implements ir.Linear.
func (e *Engine) Multiply(w ir.Workspace, t ir.Type, dst, left, right *ir.Buffer, p ir.MatrixProduct) error {
	switch t {
	case ir.I64:
		return multiplyMatrices[int64](e, w.Stop(), dst, left, right, p)
	case ir.F32:
		return multiplyMatrices[float32](e, w.Stop(), dst, left, right, p)
	}
	return multiplyMatrices[float64](e, w.Stop(), dst, left, right, p)
}

func multiplyMatrices[T simd.Number](e *Engine, stop <-chan struct{}, dst, left, right *ir.Buffer, p ir.MatrixProduct) error {
	results, lefts, rights := ir.Elements[T](dst.Host), ir.Elements[T](left.Host), ir.Elements[T](right.Host)
	across, down, parts := ir.CeilDiv(p.Columns, productColumns), ir.CeilDiv(p.Rows, productRows), p.Parts()
	blocks := make([]*productBlock[T], len(e.workers))
	err := e.parallel(p.Batch*parts*down*across, stop, func(worker int, task int64) {
		if blocks[worker] == nil {
			blocks[worker] = newProductBlock[T](p)
		}
		b, product := blocks[worker], task/across/down
		top, column := task/across%down*productRows, task%across*productColumns
		height, width := int(min(productRows, p.Rows-top)), int(min(productColumns, p.Columns-column))
		matrix, start := product/parts, product%parts*p.Run
		clear(b.sums)
		for term, end := start, min(start+p.Run, p.Inner); term < end && !ir.Stopped(stop); term += productDepth {
			b.add(lefts[matrix*p.LeftStep+top*p.Inner+term:], rights[matrix*p.RightStep+term*p.Columns+column:],
				p, height, int(min(productDepth, end-term)), width)
		}
		for row := range height {
			copy(results[(product*p.Rows+top+int64(row))*p.Columns+column:], b.sums[row*b.width:][:width])
		}
	})
	if err == nil && ir.Stopped(stop) {
		return ir.ErrInterrupted // a block may have been cut short
	}
	return err
}
