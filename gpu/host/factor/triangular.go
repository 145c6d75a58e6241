package factor

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Eliminate brings each column up to date only when its turn comes, so that one column is written at a time.
func (s *steps[T]) Eliminate(a *ir.Matrices, matrix, column, width int64) {
	if a.Rows <= shortVector && width == a.Rows {
		s.eliminateSmall(ir.Elements[T](a.Buffer.Host)[a.Position(matrix, 0, 0):], int(a.Rows), int(a.Columns), int(a.RowStride))
		return
	}
	panel := blockOf[T](a, matrix, column, column, a.Rows-column, width).transposed()
	whole, columns := blockOf[T](a, matrix, column, 0, a.Rows-column, a.Columns), s.pack(panel)
	for k := range columns.rows {
		x := columns.row(k)
		for j := range k {
			s.addScaled(x[j+1:], columns.row(j)[j+1:], -x[j])
		}
		if best := k + s.largest(x[k:]); best != k {
			for at := 0; at < columns.rows*columns.rowStride; at += columns.rowStride {
				columns.data[at+k], columns.data[at+best] = columns.data[at+best], -columns.data[at+k]
			}
			upper, lower := whole.row(k), whole.row(best)
			for j := range upper {
				upper[j], lower[j] = lower[j], -upper[j]
			}
		}
		divide(x[k+1:], x[k])
	}
	copyBlock(panel, columns)
}

// eliminateSmall works on the rows where they lie, since copying a small matrix takes as long as eliminating it.
// It leaves the right-hand sides with their rows exchanged, and no more.
func (s *steps[T]) eliminateSmall(a []T, n, columns, stride int) {
	column := s.reserve(n)
	for k := range n - 1 {
		for i := k; i < n; i++ {
			column[i] = a[i*stride+k]
		}
		top := a[k*stride:][:columns]
		if best := k + s.largest(column[k:]); best != k {
			for j, x := range a[best*stride:][:columns] {
				top[j], a[best*stride+j] = x, -top[j]
			}
		}
		for i := k + 1; i < n; i++ {
			row := a[i*stride:][:n]
			divide(row[k:k+1], top[k])
			addEach(row[k+1:], top[k+1:], -row[k])
		}
	}
}

// substituteColumn works on one column where it lies.
func (s *steps[T]) substituteColumn(l, b *block[T], unit bool) {
	for i := range l.rows {
		at, row := b.at+i*b.rowStride, l.at+i*l.rowStride
		sum := b.data[at]
		for k := range i {
			sum -= l.data[row+k*l.columnStride] * b.data[b.at+k*b.rowStride]
		}
		b.data[at] = sum
		if !unit {
			divide(b.data[at:at+1], l.data[row+i*l.columnStride])
		}
	}
}

func (s *steps[T]) Substitute(l, b *ir.Matrices, matrix, left, width int64, unit bool) {
	lower, strip := blockOf[T](l, matrix, 0, 0, l.Rows, l.Rows), blockOf[T](b, matrix, 0, left, b.Rows, width)
	if width < shortVector && !l.Conjugated {
		for range width {
			s.substituteColumn(&lower, &strip, unit)
			strip.at += strip.columnStride
		}
		return
	}
	coefficient := func(i, k int) T {
		c := lower.data[lower.at+i*lower.rowStride+k*lower.columnStride]
		if l.Conjugated {
			return s.conjugate(c)
		}
		return c
	}
	x := s.pack(strip)
	for i := range x.rows {
		row := x.row(i)
		for k := range i {
			s.addScaled(row, x.row(k), -coefficient(i, k))
		}
		if !unit {
			divide(row, coefficient(i, i))
		}
	}
	copyBlock(strip, x)
}

func (s *steps[T]) Cholesky(a *ir.Matrices, matrix int64) {
	square := blockOf[T](a, matrix, 0, 0, a.Rows, a.Rows).transposed()
	columns := s.pack(square)
	for k := range columns.rows {
		x := columns.row(k)
		for j := range k {
			s.addScaled(x[k:], columns.row(j)[k:], -s.conjugate(columns.row(j)[k]))
		}
		x[k] = s.fromReal(math.Sqrt(real(s.widen(x[k]))))
		divide(x[k+1:], x[k])
	}
	copyBlock(square, columns)
}

func (s *steps[T]) Recur(values *ir.Matrices, weights *ir.Buffer, order int64, stop <-chan struct{}) {
	const rowsBetweenLooks = 1 << 12
	x, w := blockOf[T](values, 0, 0, 0, values.Rows, values.Columns), ir.Elements[T](weights.Host)[:order]
	for i := len(w); i < x.rows && (i%rowsBetweenLooks != 0 || !ir.Stopped(stop)); i++ {
		// The latest result comes last, so that the other products need not wait for it.
		if x.columns >= shortVector {
			for j := len(w); j > 0; j-- {
				s.longAdd(x.row(i), x.row(i-j), -w[j-1])
			}
			continue
		}
		for at := x.at + i*x.rowStride; at < x.at+i*x.rowStride+x.columns; at++ {
			sum := x.data[at]
			for j := len(w); j > 0; j-- {
				sum -= w[j-1] * x.data[at-j*x.rowStride]
			}
			x.data[at] = sum
		}
	}
}
