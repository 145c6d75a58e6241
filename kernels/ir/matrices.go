package ir

// Matrices is a batch of matrices in a buffer. The positions and strides count elements, and may be negative.
type Matrices struct {
	Buffer               *Buffer
	Type                 Type
	Batch, Rows, Columns int64
	Offset               int64
	Step                 int64 // from one matrix to the next; 0 repeats one
	RowStride            int64
	ColumnStride         int64
	Conjugated           bool // only what is read and not written may be
}

// DenseMatrices lie in row-major order from the start of the buffer.
func DenseMatrices(b *Buffer, t Type, batch, rows, columns int64) Matrices {
	return Matrices{Buffer: b, Type: t, Batch: batch, Rows: rows, Columns: columns, Step: rows * columns, RowStride: columns, ColumnStride: 1}
}

// Position is where an element lies.
func (m *Matrices) Position(matrix, row, column int64) int64 {
	return m.Offset + matrix*m.Step + row*m.RowStride + column*m.ColumnStride
}

// Block is the rows from top up to bottom, and the columns from left up to right.
func (m Matrices) Block(top, bottom, left, right int64) Matrices {
	m.Offset, m.Rows, m.Columns = m.Position(0, top, left), bottom-top, right-left
	return m
}

// RowRange is the rows from top up to bottom.
func (m Matrices) RowRange(top, bottom int64) Matrices { return m.Block(top, bottom, 0, m.Columns) }

// Transposed exchanges rows with columns.
func (m Matrices) Transposed() Matrices {
	m.Rows, m.Columns, m.RowStride, m.ColumnStride = m.Columns, m.Rows, m.ColumnStride, m.RowStride
	return m
}

// Adjoint is the conjugate transpose.
func (m Matrices) Adjoint() Matrices {
	m.Conjugated = m.Type.IsComplex() && !m.Conjugated
	return m.Transposed()
}

// UpsideDown reverses the order of the rows.
func (m Matrices) UpsideDown() Matrices {
	m.Offset, m.RowStride = m.Position(0, m.Rows-1, 0), -m.RowStride
	return m
}

// Turned reverses the rows and the columns, which makes an upper triangle a lower one.
func (m Matrices) Turned() Matrices { return m.UpsideDown().Transposed().UpsideDown().Transposed() }

// ByRows reports whether neighbours in a row lie closer together than neighbours in a column.
func (m *Matrices) ByRows() bool {
	return max(m.ColumnStride, -m.ColumnStride) <= max(m.RowStride, -m.RowStride)
}

// Empty reports whether there is no element.
func (m *Matrices) Empty() bool { return m.Batch == 0 || m.Rows == 0 || m.Columns == 0 }
