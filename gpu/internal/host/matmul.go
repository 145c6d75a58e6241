package host

import (
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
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
//
// It works in real numbers. A row of a complex left operand then alternates x and y, which multiply a row
// of the right operand and i times that row.
type productBlock[T simd.Number] struct {
	*ir.MatrixProduct
	parts             int64 // real numbers in an element
	left, right, sums []T
	depth, width      int // the strides of left and of sums
}

func newProductBlock[T simd.Number](w *worker, p *ir.MatrixProduct, parts int64) productBlock[T] {
	padded := func(size, most int64, tile int) int { return int(ir.CeilDiv(min(size, most), int64(tile))) * tile }
	height := padded(p.Dst.Rows, productRows, simd.TileRows)
	b := productBlock[T]{
		MatrixProduct: p, parts: parts,
		depth: padded(parts*p.Run, productDepth, 1), width: padded(parts*p.Dst.Columns, productColumns, simd.TileColumns[T]()),
	}
	room := ir.Elements[T](w.reserve(((b.depth+height)*b.width + height*b.depth) * p.Dst.Type.Real().Size()))
	b.right, b.sums, b.left = room[:b.depth*b.width], room[b.depth*b.width:][:height*b.width], room[(b.depth+height)*b.width:]
	return b
}

// packLeft copies height rows of depth numbers, from an element on.
func (b *productBlock[T]) packLeft(at int64, height, depth int) {
	m := &b.Left
	src := ir.Elements[T](m.Buffer.Host)
	for row := range height {
		dst, from := b.left[row*b.depth:][:depth], b.parts*(at+int64(row)*m.RowStride)
		switch {
		case m.ColumnStride == 1 && !m.Conjugated:
			copy(dst, src[from:])
		case b.parts == 1:
			for term := range dst {
				dst[term] = src[from+int64(term)*m.ColumnStride]
			}
		default:
			for term := 0; term < depth; term, from = term+2, from+2*m.ColumnStride {
				dst[term], dst[term+1] = src[from], imaginary(src[from+1], m.Conjugated)
			}
		}
	}
}

func imaginary[T simd.Number](y T, conjugated bool) T {
	if conjugated {
		return -y
	}
	return y
}

// packRight copies depth rows of width numbers, from an element on, as panels of one tile's width.
func (b *productBlock[T]) packRight(at int64, depth, width int) {
	m, panel := &b.Right, simd.TileColumns[T]()
	src := ir.Elements[T](m.Buffer.Host)
	if b.parts == 1 && m.ColumnStride == 1 {
		for term := range depth {
			line := src[at+int64(term)*m.RowStride:][:width]
			for column := 0; column < width; column += panel {
				copy(b.right[column*depth+term*panel:][:panel], line[column:])
			}
		}
		return
	}
	for column := 0; column < width; column += int(b.parts) {
		dst, from := b.right[column/panel*panel*depth+column%panel:], b.parts*at+int64(column)*m.ColumnStride
		if b.parts == 1 {
			for term := range depth {
				dst[term*panel] = src[from+int64(term)*m.RowStride]
			}
			continue
		}
		for term := 0; term < depth; term, from = term+2, from+2*m.RowStride {
			x, y := src[from], imaginary(src[from+1], m.Conjugated)
			dst[term*panel], dst[term*panel+1], dst[(term+1)*panel], dst[(term+1)*panel+1] = x, y, -y, x
		}
	}
}

// multiply adds the product of what is packed. Of a lower product it skips the tiles that start right of the
// diagonal, which meets the block's first row at the given column.
func (b *productBlock[T]) multiply(height, depth, width int, diagonal int64) {
	panel := simd.TileColumns[T]()
	for column := 0; column < width; column += panel {
		for row := 0; row < height; row += simd.TileRows {
			if !b.Lower || int64(column) < diagonal+b.parts*int64(row+simd.TileRows) {
				simd.MultiplyTile(b.sums[row*b.width+column:], b.left[row*b.depth:], b.right[column*depth:][:panel*depth], b.width, b.depth)
			}
		}
	}
}

// Multiply implements ir.Linear.
func (e *Engine) Multiply(w ir.Workspace, p ir.MatrixProduct) error {
	switch p.Dst.Type.Real() {
	case ir.I64:
		return multiplyMatrices[int64](e, w.Stop(), &p)
	case ir.F32:
		return multiplyMatrices[float32](e, w.Stop(), &p)
	}
	return multiplyMatrices[float64](e, w.Stop(), &p)
}

func multiplyMatrices[T simd.Number](e *Engine, stop <-chan struct{}, p *ir.MatrixProduct) error {
	t := p.Dst.Type
	results, subtract := ir.Elements[T](p.Dst.Buffer.Host), e.table.Row(ops.Sub).Block(t.Real())
	parts, runs := int64(t.Size()/t.Real().Size()), p.Parts()
	across, down := ir.CeilDiv(parts*p.Dst.Columns, productColumns), ir.CeilDiv(p.Dst.Rows, productRows)
	err := e.parallel(p.Dst.Batch*down*across, stop, func(worker int, task int64) {
		product, top, column := task/across/down, task/across%down*productRows, task%across*productColumns/parts
		height, width := int(min(productRows, p.Dst.Rows-top)), int(min(productColumns, parts*(p.Dst.Columns-column)))
		if p.Lower && column >= top+int64(height) {
			return
		}
		b, matrix, start := newProductBlock[T](e.workers[worker], p, parts), product/runs, product%runs*p.Run
		clear(b.sums)
		for term, end := start, min(start+p.Run, p.Left.Columns); term < end && !ir.Stopped(stop); term += productDepth / parts {
			depth := int(min(productDepth, parts*(end-term)))
			b.packLeft(p.Left.Position(matrix, top, term), height, depth)
			b.packRight(p.Right.Position(matrix, term, column), depth, width)
			b.multiply(height, depth, width, parts*(top-column))
		}
		for row := range height {
			dst, sums := ir.Bytes(results[parts*p.Dst.Position(product, top+int64(row), column):][:width]), ir.Bytes(b.sums[row*b.width:][:width])
			if p.Subtracts {
				subtract(dst, dst, sums, nil)
			} else {
				copy(dst, sums)
			}
		}
	})
	return cutShort(err, stop)
}
