package host

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/simd"
)

// A task makes one block of a product. A panel of the right operand stays in the first-level cache,
// and packedRows of the left operand in the second.
const (
	packedRows   = 16 * simd.TileRows
	productDepth = 192
	// A larger block is packed less often, and leaves fewer tasks to share out.
	smallestBlock, largestBlock = 192, 768
	tasksEach                   = 2
	// packAhead rows on, memory is asked for what will be packed, since a processor does not foresee the jump to a new row.
	packAhead = 3
)

// blockShape is the rows of a task's block, its columns in real numbers, and the terms that are packed at a time.
type blockShape struct{ rows, columns, depth int64 }

// blockFor cuts a product evenly. Only the depth has an effect on the result.
func blockFor(p *ir.MatrixProduct, parts, workers int64) blockShape {
	rows, columns := p.Dst.Rows, parts*p.Dst.Columns
	even := func(size, most, tile int64) int64 {
		return ir.CeilDiv(ir.CeilDiv(size, ir.CeilDiv(size, most)), tile) * tile
	}
	// With few rows the time goes to reading the right operand, which memory serves best in long runs.
	if rows <= 4*simd.TileRows && p.Right.ByRows() {
		return blockShape{rows, even(columns, 1024, 16), productDepth / 6}
	}
	side := int64(largestBlock)
	for side > smallestBlock && (p.Lower || p.Dst.Batch*ir.CeilDiv(rows, side)*ir.CeilDiv(columns, side) < tasksEach*workers) {
		side -= smallestBlock
	}
	return blockShape{even(rows, side, simd.TileRows), even(columns, max(side, 256), 16), productDepth}
}

// productBlock is a worker's copies of the operands and its sums, padded to whole tiles. What the
// padding holds reaches no result.
//
// It works in real numbers. A row of a complex left operand then alternates x and y, which multiply a row
// of the right operand and i times that row.
type productBlock[T simd.Number] struct {
	*ir.MatrixProduct
	parts             int64 // real numbers in an element
	left, right, sums []T
	turned            []T // one row of the right operand, times i
	depth, width      int // the strides of left and of sums
}

func newProductBlock[T simd.Number](w *worker, p *ir.MatrixProduct, parts int64, shape blockShape) productBlock[T] {
	padded := func(size, most int64, tile int) int { return int(ir.CeilDiv(min(size, most), int64(tile))) * tile }
	height := padded(p.Dst.Rows, shape.rows, simd.TileRows)
	b := productBlock[T]{
		MatrixProduct: p, parts: parts,
		depth: padded(parts*p.Run, shape.depth, 1), width: padded(parts*p.Dst.Columns, shape.columns, simd.TileColumns[T]()),
	}
	room := ir.Elements[T](w.reserve(((1+b.depth+height)*b.width + packedRows*b.depth) * p.Dst.Type.Real().Size()))
	b.turned, room = room[:b.width], room[b.width:]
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
			if row+packAhead < height {
				simd.Prefetch(ir.Bytes(src[from+packAhead*b.parts*m.RowStride:][:depth]))
			}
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

func timesI(t ir.Type, dst, x []byte) {
	if t == ir.C64 {
		simd.TimesI(ir.Elements[float32](dst), ir.Elements[float32](x))
	} else {
		simd.TimesI(ir.Elements[float64](dst), ir.Elements[float64](x))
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
	if m.ColumnStride == 1 && !m.Conjugated {
		for term := 0; term < depth; term += int(b.parts) {
			if term+packAhead*int(b.parts) < depth {
				simd.Prefetch(ir.Bytes(src[b.parts*at+(int64(term)+packAhead*b.parts)*m.RowStride:][:min(width, 64)]))
			}
			line := src[b.parts*at+int64(term)*m.RowStride:][:width]
			simd.PackPanels(b.right[term*panel:], line, depth*panel)
			if b.parts == 2 {
				timesI(m.Type, ir.Bytes(b.turned[:width]), ir.Bytes(line))
				simd.PackPanels(b.right[(term+1)*panel:], b.turned[:width], depth*panel)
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
func (b *productBlock[T]) multiply(sums []T, height, depth, width int, diagonal int64) {
	panel := simd.TileColumns[T]()
	for column := 0; column < width; column += panel {
		for row := 0; row < height; row += simd.TileRows {
			if !b.Lower || int64(column) < diagonal+b.parts*int64(row+simd.TileRows) {
				simd.MultiplyTile(sums[row*b.width+column:], b.left[row*b.depth:], b.right[column*depth:][:panel*depth], b.width, b.depth)
			}
		}
	}
}

// Multiply implements ir.Linear.
func (e *Engine) Multiply(w ir.Workspace, p ir.MatrixProduct) error {
	switch p.Dst.Type {
	case ir.F32:
		if thin := asThin[float32](p); thin != nil {
			return thin.run(e, w.Stop())
		}
	case ir.F64:
		if thin := asThin[float64](p); thin != nil {
			return thin.run(e, w.Stop())
		}
	}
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
	results := ir.Elements[T](p.Dst.Buffer.Host)
	parts, runs := int64(t.Size()/t.Real().Size()), p.Parts()
	shape := blockFor(p, parts, int64(len(e.workers)))
	across, down := ir.CeilDiv(parts*p.Dst.Columns, shape.columns), ir.CeilDiv(p.Dst.Rows, shape.rows)
	err := e.parallel(p.Dst.Batch*down*across, stop, func(worker int, task int64) {
		product, top, column := task/across/down, task/across%down*shape.rows, task%across*shape.columns/parts
		height, width := int(min(shape.rows, p.Dst.Rows-top)), int(min(shape.columns, parts*(p.Dst.Columns-column)))
		if p.Lower && column >= top+int64(height) {
			return
		}
		b, matrix, start := newProductBlock[T](e.workers[worker], p, parts, shape), product/runs, product%runs*p.Run
		clear(b.sums)
		for term, end := start, min(start+p.Run, p.Left.Columns); term < end && !ir.Stopped(stop); term += shape.depth / parts {
			depth := int(min(shape.depth, parts*(end-term)))
			b.packRight(p.Right.Position(matrix, term, column), depth, width)
			for row := 0; row < height; row += packedRows {
				b.packLeft(p.Left.Position(matrix, top+int64(row), term), min(packedRows, height-row), depth)
				b.multiply(b.sums[row*b.width:], min(packedRows, height-row), depth, width, parts*(top+int64(row)-column))
			}
		}
		for row := range height {
			dst, sums := ir.Bytes(results[parts*p.Dst.Position(product, top+int64(row), column):][:width]), ir.Bytes(b.sums[row*b.width:][:width])
			if p.Subtracts {
				for i, x := range ir.Elements[T](sums) {
					ir.Elements[T](dst)[i] -= x
				}
			} else {
				copy(dst, sums)
			}
		}
	})
	return cutShort(err, stop)
}
