package product

import "github.com/clrepl/clrepl/kernels/ir"

// matrices is where a batch lies: an address, and strides in bytes.
type matrices struct{ at, matrix, row, column int64 }

// matricesOf takes a side of one element to be dense, whatever its stride.
func matricesOf(m ir.Matrices) matrices {
	if m.Rows == 1 {
		m.RowStride = 1
	}
	if m.Columns == 1 {
		m.ColumnStride = 1
	}
	size := int64(m.Type.Size())
	return matrices{addressOf(m.Buffer) + m.Offset*size, m.Step * size, m.RowStride * size, m.ColumnStride * size}
}

func (m matrices) from(matrix, row, column int64) matrices {
	m.at += matrix*m.matrix + row*m.row + column*m.column
	return m
}

func (m matrices) transposed() matrices { return matrices{m.at, m.matrix, m.column, m.row} }

// panels is an operand as tiles read it. A panel is the rows of a left operand, or the columns of a right one, that one tile needs.
type panels struct {
	at, matrix int64
	// These strides lead to the next panel, the next of its rows or columns, and the next term of a sum.
	panel, line, term int64
}

// inPanels takes so many rows at a time, where they lie.
func (m matrices) inPanels(rows int64) panels {
	return panels{m.at, m.matrix, rows * m.row, m.row, m.column}
}

// ahead is the offset at which to prefetch a block whose lines lie side by side.
func (p panels) ahead(lines, width, depth int64) int64 {
	const page, terms = 4096, 4
	switch piece := width * p.line; {
	case p.term <= piece || p.panel != piece: // a panel is one stream
		return max(leastAhead, terms*piece)
	case lines*p.line < page: // a processor cannot follow such short pieces of rows, so ask for the next block's
		return depth * p.term
	}
	return streamsAhead
}
