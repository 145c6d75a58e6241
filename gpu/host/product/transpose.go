package product

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	// A task transposes about transposedBytes, which stay in the second-level cache, from at most transposedRows, whose
	// lines stay in the first.
	transposedBytes, transposedRows = 1 << 17, 128
	// transposedSide bounds a tile of small elements, and so the length of its code.
	transposedSide = 16
)

// Transpose turns [batch][rows][columns] into [batch][columns][rows].
func (r *Routines) Transpose(t ir.Type, dst, src *ir.Buffer, batch, rows, columns int64) Job {
	to, from := matricesOf(ir.DenseMatrices(dst, t, batch, columns, rows)), matricesOf(ir.DenseMatrices(src, t, batch, rows, columns))
	elements := transposedBytes / int64(t.Size())
	height := roundUp(evenly(rows, max(transposedRows, elements/columns)), transposedSide)
	width := roundUp(evenly(columns, max(elements/height, 1)), transposedSide)
	down, across, group := ir.CeilDiv(rows, height), ir.CeilDiv(columns, width), max(elements/(rows*columns), 1)
	return Job{Tasks: ir.CeilDiv(batch, group) * down * across, routines: r, do: func(c core, task int64) {
		matrix, top, left := task/down/across*group, task%down*height, task/down%across*width
		c.transpose(t, to.from(matrix, left, top), from.from(matrix, top, left), min(group, batch-matrix), min(height, rows-top), min(width, columns-left))
	}}
}

// transpose takes count matrices of so many rows and columns, with any strides, to matrices with dense rows.
// A tile reads and writes whole lines of the cache if it can. One at an edge overlaps its neighbour.
func (c core) transpose(t ir.Type, dst, src matrices, count, rows, columns int64) {
	side := min(cacheLine/int64(t.Size()), transposedSide)
	height, width := powerOfTwoUpTo(min(rows, side)), powerOfTwoUpTo(min(columns, side))
	if src.column != int64(t.Size()) {
		width = 1
	}
	v := variant{kind: transposing, typ: t, rows: uint8(height), columns: uint8(width)}
	for _, down := range cut(rows, height) {
		for _, across := range cut(columns, width) {
			if down.count == 0 || across.count == 0 {
				continue
			}
			top, left := min(down.first*height, rows-height), min(across.first*width, columns-width)
			c.run(v, counts{count, across.count, down.count}, []cursor{
				{dst.from(0, left, top).at, dst.matrix, width * dst.row, height * dst.column},
				{src.from(0, top, left).at, src.matrix, width * src.column, height * src.row},
			}, dst.row, src.row)
		}
	}
}

// writeTranspose fills each vector with blocks of 16 bytes from several rows, so that lanes move only within those.
// A tile that is too small for that, or has bytes, is gathered.
func writeTranspose(b *vector.Builder, v variant) {
	size, rows, columns := v.typ.Size(), int(v.rows), int(v.columns)
	t := map[int]vector.Type{1: vector.I8, 4: vector.F32, 8: vector.F64, 16: vector.F64}[size]
	inBlock, inVector := lir.LeastVector/size, min(rows, b.Lanes(vector.I8)/size)
	dstRow, srcRow := ownWord(b, 0), ownWord(b, 1)
	writeLoops(b, 2, func(at []vector.Value) {
		to := func(row, column int) vector.Address { return strided(at[0], dstRow, column).Plus(row * size) }
		from := func(row, column int) vector.Address { return strided(at[1], srcRow, row).Plus(column * size) }
		if t == vector.I8 || min(rows, columns) < inBlock {
			for column := range columns {
				addresses := make([]vector.Address, rows)
				for row := range addresses {
					addresses[row] = from(row, column)
				}
				to(0, column).Store(vector.Gather(t, addresses))
			}
			return
		}
		for row := range rows {
			from(row, 0).Plus(2 * cacheLine).Prefetch()
		}
		for column := range columns {
			to(0, column).Plus(2 * cacheLine).Prefetch()
		}
		for left := 0; left < columns; left += inBlock {
			for top := 0; top < rows; top += inVector {
				vectors := make([]vector.Value, inBlock)
				for i := range vectors {
					var blocks []vector.Value
					for row := top + i; row < top+inVector; row += inBlock {
						blocks = append(blocks, from(row, left).Load(t, lir.LeastVector/t.Size()))
					}
					vectors[i] = vector.Concat(blocks...)
				}
				for i, x := range vector.TransposeBlocks(vectors) {
					to(top, left+i).Store(x)
				}
			}
		}
	})
}
