package factor

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

const cacheLine = 64

// block is part of one matrix.
type block[T element] struct {
	data                    []T
	at                      int
	rows, columns           int
	rowStride, columnStride int
}

func blockOf[T element](m *ir.Matrices, matrix, top, left, rows, columns int64) block[T] {
	return block[T]{ir.Elements[T](m.Buffer.Host), int(m.Position(matrix, top, left)), int(rows), int(columns), int(m.RowStride), int(m.ColumnStride)}
}

func (b block[T]) transposed() block[T] {
	return block[T]{b.data, b.at, b.columns, b.rows, b.columnStride, b.rowStride}
}

// part is the rows from top up to bottom, and the columns from left up to right.
func (b *block[T]) part(top, bottom, left, right int) block[T] {
	return block[T]{b.data, b.at + top*b.rowStride + left*b.columnStride, bottom - top, right - left, b.rowStride, b.columnStride}
}

// row is one whose elements are neighbours.
func (b *block[T]) row(i int) []T { return b.data[b.at+i*b.rowStride:][:b.columns] }

// down is the elements from one on downwards, or the rows that start at them.
func (b *block[T]) down(row, column int) strided[T] {
	return strided[T]{b.data[b.at+row*b.rowStride+column*b.columnStride:], b.rowStride}
}

// across is the elements from one on to the right.
func (b *block[T]) across(row, column int) strided[T] {
	return strided[T]{b.down(row, column).from, b.columnStride}
}

// pack copies a block to memory of the steps' own, where its rows start at lines of the cache and are padded with zeros.
func (s *steps[T]) pack(b block[T]) block[T] {
	// With an odd number of lines to a row, a column is spread over all sets of the cache.
	each := cacheLine / s.typ.Size()
	stride := ((b.columns+each-1)/each | 1) * each
	if size := b.rows*stride + each; len(s.packed) < size {
		s.packed = make([]T, size)
	}
	packed := block[T]{s.aligned(s.packed), 0, b.rows, b.columns, stride, 1}
	for i := range b.rows {
		clear(packed.data[i*stride+b.columns : (i+1)*stride])
	}
	s.copyBlock(packed, b)
	return packed
}

// aligned skips to the first line of the cache that starts in x.
func (c core[T]) aligned(x []T) []T { return x[int(-c.address(x)&(cacheLine-1))/c.typ.Size():] }

// inRegisters widens the columns of a packed block, from one to the last, to whole registers. Those load faster, and leave no odd end.
func (c core[T]) inRegisters(packed *block[T], column int) (left, right int) {
	spare := c.elementsIn(1) - 1
	return column &^ spare, (packed.columns + spare) &^ spare
}

func (c core[T]) copyBlock(dst, src block[T]) {
	if dst.columnStride != 1 {
		dst, src = dst.transposed(), src.transposed()
	}
	switch {
	case dst.columnStride == 1 && src.columnStride == 1 && dst.columns >= shortVector:
		for i := range dst.rows {
			copy(dst.row(i), src.row(i))
		}
	case dst.columnStride == 1 && src.rowStride == 1 && min(dst.rows, dst.columns) >= tileSide:
		for band := 0; band < dst.rows; band += transposedRows {
			top := min(band, dst.rows-tileSide)
			c.call(&c.transposing, (*writer).transpose, c.address(dst.down(top, 0).from), int64(dst.rowStride), c.address(src.down(top, 0).from), int64(src.columnStride),
				int64(min(transposedRows, dst.rows-top)), int64(dst.columns))
		}
	default:
		if dst.columns < dst.rows {
			dst, src = dst.transposed(), src.transposed()
		}
		for i := range dst.rows {
			to, from := dst.at+i*dst.rowStride, src.at+i*src.rowStride
			for range dst.columns {
				dst.data[to] = src.data[from]
				to, from = to+dst.columnStride, from+src.columnStride
			}
		}
	}
}

const (
	// tileSide is that of the squares that transpose moves. Their rows fill the smallest register of any target.
	tileSide = 4
	// transposedRows keep a call short.
	transposedRows = 64
)

// transpose lets the last tile in each direction overlap the one before it.
func (w *writer) transpose() {
	dst, dstStride, src, srcStride, rows, columns := w.line(), w.word(), w.line(), w.word(), w.word(), w.word()
	tiles := func(n vector.Value, body func(i vector.Value)) {
		w.Advance(w.Var(w.Word(0)), n.Plus(tileSide-1), tileSide, func(i vector.Value) { body(i.Min(n.Plus(-tileSide))) })
	}
	lines := func(first line, stride vector.Value) (all [tileSide]vector.Address) {
		for i := range all {
			all[i], first = first.start.Address(), first.from(stride)
		}
		return all
	}
	tiles(rows, func(row vector.Value) {
		tiles(columns, func(column vector.Value) {
			w.transposeTile(lines(dst.from(row.Mul(dstStride).Add(column)), dstStride), lines(src.from(column.Mul(srcStride).Add(row)), srcStride))
		})
	})
}

// transposeTile moves an element as one lane, unless it is larger than any.
func (w *writer) transposeTile(to, from [tileSide]vector.Address) {
	size, lane := w.typ.Size(), vector.F64
	if size > lane.Size() {
		for i := range tileSide * tileSide {
			to[i/tileSide].Plus(i % tileSide * size).Store(from[i%tileSide].Plus(i/tileSide*size).Load(lane, 2))
		}
		return
	}
	if size < lane.Size() {
		lane = vector.F32
	}
	var tile []vector.Value
	for _, a := range from {
		tile = append(tile, a.Load(lane, tileSide))
	}
	for i, x := range vector.Transpose(tile) {
		to[i].Store(x)
	}
}
