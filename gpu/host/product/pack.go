package product

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// packAhead terms on, memory is asked for what will be packed, since a processor does not foresee the jump to a new row.
const packAhead = 4

// packed lays out count matrices of so many lines as dense panels, term by term. A spare line of the cache after each
// keeps the panels, which are filled side by side, out of one set.
func packed(t ir.Type, at, lines, depth, width int64) panels {
	size := int64(t.Size())
	p := panels{at: at, panel: width * depth * size, line: size, term: width * size}
	if lines > width {
		p.panel = roundUp(p.panel, cacheLine) + cacheLine
	}
	p.matrix = ir.CeilDiv(lines, width) * p.panel
	return p
}

// pack copies the rows of count matrices to an address, as panels of some width.
func (c core) pack(t ir.Type, at int64, src matrices, count, rows, depth, width int64) panels {
	dst := packed(t, at, rows, depth, width)
	if src.matrix == 0 {
		count, dst.matrix = 1, 0
	}
	if src.row != dst.line {
		for row := int64(0); row < rows; row, at = row+width, at+dst.panel {
			c.transpose(t, matrices{at, dst.matrix, dst.term, dst.line}, src.from(0, row, 0), count, min(width, rows-row), depth)
		}
		return dst
	}
	for _, part := range cut(rows, width) {
		if part.count > 0 {
			v, last := c.spanning(variant{kind: copying, typ: t}, part.size)
			c.run(v, counts{count, depth, part.count}, []cursor{
				{at + part.first*dst.panel, dst.matrix, dst.term, dst.panel},
				{src.from(0, part.first*width, 0).at, src.matrix, src.column, dst.term},
			}, last, packAhead*src.column)
		}
	}
	return dst
}

func writeCopy(b *vector.Builder, v variant) {
	last, ahead := ownWord(b, 0), ownWord(b, 1)
	writeLoops(b, 2, func(at []vector.Value) {
		dst, src := at[0].Address(), at[1].Address()
		v.prefetch(src.At(ahead, 1))
		for column := range int(v.columns) {
			v.vectorAt(dst, last, column).Store(v.vectorAt(src, last, column).Load(vector.PartType(v.typ), int(v.lanes)))
		}
	})
}
