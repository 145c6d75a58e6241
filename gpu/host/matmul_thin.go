package host

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/simd"
)

const (
	// A product is thin if it has at most so many columns, or rows.
	thinColumns, thinRows = 16, 3
	// longDot is the length from which a row fills enough vectors to repay adding up their lanes.
	longDot = 48
	// A task has at most thinResults, and about thinWork multiply-adds.
	thinResults, thinWork = 2048, 1 << 18
	// thinDepth terms are added in a row, which bounds the rounding error.
	thinDepth = 256
)

// thinProduct is one whose time goes to reading an operand, which is therefore read where it lies.
type thinProduct[T simd.Float] struct {
	ir.MatrixProduct
	left, right []T
	// height and width are those of a task's block, and depth the terms that block adds at a time.
	height, width, depth int64
	block                func(sums, left, right []T, s *simd.Strip)
}

// asThin gives nil for a product that is better packed.
func asThin[T simd.Float](p ir.MatrixProduct) *thinProduct[T] {
	// A vector can stand on either side. It goes where the matrix is then read along its rows.
	if (p.Dst.Columns == 1 && !p.Left.ByRows() && p.Dst.RowStride == 1) || (p.Dst.Rows == 1 && !p.Right.ByRows()) {
		p.Left, p.Right, p.Dst = p.Right.Transposed(), p.Left.Transposed(), p.Dst.Transposed()
	}
	rows, columns := p.Dst.Rows, p.Dst.Columns
	if p.Subtracts || min(p.Left.RowStride, p.Left.ColumnStride, p.Right.RowStride) < 0 || (columns > 1 && p.Right.ColumnStride != 1) {
		return nil
	}
	t := &thinProduct[T]{
		MatrixProduct: p, left: ir.Elements[T](p.Left.Buffer.Host), right: ir.Elements[T](p.Right.Buffer.Host),
		width: columns, depth: thinDepth, block: simd.MultiplyStrip[T],
	}
	switch {
	case columns == 1 && p.Run >= longDot && p.Left.ColumnStride == 1 && p.Right.RowStride == 1:
		t.depth, t.block = 32*thinDepth, dotRows[T] // each lane adds only its share
	case columns <= thinColumns:
	case rows <= thinRows:
		t.width, t.block = ir.CeilDiv(columns, ir.CeilDiv(columns, thinResults)), addRows[T]
	default:
		return nil
	}
	t.height = min(rows, max(min(thinResults, thinWork/p.Run)/t.width/simd.FewRows, 1)*simd.FewRows)
	return t
}

func dotRows[T simd.Float](sums, left, right []T, s *simd.Strip) {
	row := 0
	for ; row+simd.FewRows <= s.Rows; row += simd.FewRows {
		simd.DotRows(sums[row:], left[row*s.LeftStride:], right[:s.Depth], s.LeftStride)
	}
	for ; row < s.Rows; row++ {
		sums[row] = simd.Dot(right[:s.Depth], left[row*s.LeftStride:])
	}
}

func addRows[T simd.Float](sums, left, right []T, s *simd.Strip) {
	clear(sums[:s.Rows*s.Columns])
	for term := 0; term < s.Depth; term += simd.FewRows {
		for row := range s.Rows {
			var factors [simd.FewRows]T
			dst, count := sums[row*s.Columns:][:s.Columns], min(simd.FewRows, s.Depth-term)
			for i := range count {
				factors[i] = left[row*s.LeftStride+(term+i)*s.TermStride]
				if count < simd.FewRows {
					simd.AddScaled(dst, right[(term+i)*s.RightStride:], factors[i])
				}
			}
			if count == simd.FewRows {
				simd.AddRows(dst, right[term*s.RightStride:], factors[:], s.RightStride)
			}
		}
	}
}

func (t *thinProduct[T]) run(e *Engine, stop <-chan struct{}) error {
	down, across := ir.CeilDiv(t.Dst.Rows, t.height), ir.CeilDiv(t.Dst.Columns, t.width)
	blocks, each := t.Dst.Batch*down*across, max(thinWork/(t.height*t.width*t.Run+64), 1)
	room := int(t.height*t.width) + simd.TileColumns[T]()
	return e.parallel(ir.CeilDiv(blocks, each), stop, func(worker int, task int64) {
		memory := ir.Elements[T](e.workers[worker].reserve(2 * room * t.Dst.Type.Size()))
		s := &simd.Strip{LeftStride: int(t.Left.RowStride), TermStride: int(t.Left.ColumnStride), RightStride: int(t.Right.RowStride)}
		for i := task * each; i < min((task+1)*each, blocks); i++ {
			product, top, column := i, int64(0), int64(0)
			if down*across > 1 {
				product, top, column = i/across/down, i/across%down*t.height, i%across*t.width
			}
			s.Rows, s.Columns = int(min(t.height, t.Dst.Rows-top)), int(min(t.width, t.Dst.Columns-column))
			t.multiply(s, memory[:room], memory[room:], product, top, column)
		}
	})
}

// multiply makes one block of a product.
func (t *thinProduct[T]) multiply(s *simd.Strip, sums, more []T, product, top, column int64) {
	matrix, start := product, int64(0)
	if t.Run < t.Left.Columns {
		matrix, start = product/t.Parts(), product%t.Parts()*t.Run
	}
	size := s.Rows * s.Columns
	for term, end := start, min(start+t.Run, t.Left.Columns); term < end; term += t.depth {
		s.Depth = int(min(t.depth, end-term))
		left, right := t.left[t.Left.Position(matrix, top, term):], t.right[t.Right.Position(matrix, term, column):]
		if term == start {
			t.block(sums, left, right, s)
		} else {
			t.block(more, left, right, s)
			simd.Add(sums[:size], sums, more)
		}
	}
	dst := ir.Elements[T](t.Dst.Buffer.Host)[t.Dst.Position(product, top, column):]
	if t.Dst.RowStride == int64(s.Columns) {
		copy(dst, sums[:size])
		return
	}
	for row := range s.Rows {
		copy(dst[int64(row)*t.Dst.RowStride:], sums[row*s.Columns:][:s.Columns])
	}
}
