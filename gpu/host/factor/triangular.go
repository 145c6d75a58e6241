package factor

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
)

// isShort reports whether so many multiply-adds for each row are faster in Go than with the few calls of routines that a row takes.
func (r *Routines) isShort(work int64) bool {
	const most, mostComplex = 100, 40
	return work <= mostComplex || (work <= most && !r.typ.IsComplex())
}

// narrowPanel columns are eliminated in a copy, one by one. Exchanging rows there is slow, and the rest goes faster in products.
const narrowPanel = 16

// Eliminate is Crout's method, which brings columns and rows up to date only when their turn comes.
func (s *steps[T]) Eliminate(a *ir.Matrices, matrix, column, width int64) {
	if s.isShort(a.Rows*a.Rows/3) && width == a.Rows {
		s.eliminateSmall(ir.Elements[T](a.Buffer.Host)[a.Position(matrix, 0, 0):], int(a.Rows), int(a.Columns), int(a.RowStride))
		return
	}
	x, whole := blockOf[T](a, matrix, column, column, a.Rows-column, width), blockOf[T](a, matrix, column, 0, a.Rows-column, a.Columns)
	for k := 0; k < x.columns; k += narrowPanel {
		end := min(k+narrowPanel, x.columns)
		s.subtractProduct(x.part(k, x.rows, k, end), x.part(k, x.rows, 0, k), x.down(0, k), false)
		s.eliminateNarrow(x.part(k, x.rows, k, end), whole.part(k, x.rows, 0, whole.columns))
		if end < x.columns {
			s.substitute(x.part(0, end, 0, end), x.part(0, end, end, x.columns), k, true, false)
		}
	}
}

// eliminateNarrow works on a panel's columns in a copy, and on its rows where they lie. whole has those rows in their full length.
func (s *steps[T]) eliminateNarrow(rows, whole block[T]) {
	columns := s.pack(rows.transposed())
	for k := range columns.rows {
		x, above := columns.row(k), rows.down(0, k)
		left, right := s.inRegisters(&columns, k)
		s.subtract(x[left:right], k, columns.down(0, left), above, false)
		for j := range k {
			x[j] = above.from[j*above.stride]
		}
		if best := k + s.largest(x[k:]); best != k {
			all, stride := columns.data[:columns.rows*columns.rowStride], columns.rowStride
			for at := 0; at < len(all); at += stride {
				all[at+k], all[at+best] = all[at+best], -all[at+k]
			}
			s.exchange(whole.row(k), whole.row(best))
		}
		s.divide(x[k+1:], x[k])
		s.subtract(rows.row(k)[k+1:], k, rows.down(0, k+1), columns.down(0, k), false)
	}
	s.copyBlock(rows.transposed(), columns)
}

// eliminateSmall works on the rows where they lie, since copying a small matrix takes as long as eliminating it.
// It leaves the right-hand sides with their rows exchanged, and no more.
func (s *steps[T]) eliminateSmall(a []T, n, columns, stride int) {
	for k := range n - 1 {
		top, best, most := a[k*stride:][:columns], k, 0.0
		for i := k; i < n; i++ {
			z := s.widen(a[i*stride+k])
			if size := max(math.Abs(real(z)), math.Abs(imag(z))); size > most {
				best, most = i, size
			}
		}
		if best != k {
			for j, x := range a[best*stride:][:columns] {
				top[j], a[best*stride+j] = x, -top[j]
			}
		}
		for i := k + 1; i < n; i++ {
			row := a[i*stride:][:n]
			multiple := quotient(row[k], top[k])
			row[k] = multiple
			for j := k + 1; j < n; j++ {
				row[j] -= multiple * top[j]
			}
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
		if !unit {
			sum = quotient(sum, l.data[row+i*l.columnStride])
		}
		b.data[at] = sum
	}
}

// SubstitutedWidth is how many right-hand sides Substitute should get at a time, if they have so many rows.
func (r *Routines) SubstitutedWidth(rows int64) int64 {
	const firstLevelCache = 32 << 10
	return int64(r.elementsIn(sumRegisters)) * max(firstLevelCache/(rows*int64(sumRegisters*r.vectorBytes)), 1)
}

func (s *steps[T]) Substitute(l, b *ir.Matrices, matrix, left, width int64, unit bool) {
	lower, strip := blockOf[T](l, matrix, 0, 0, l.Rows, l.Rows), blockOf[T](b, matrix, 0, left, b.Rows, width)
	if s.isShort(2*width*l.Rows) && !l.Conjugated {
		for range width {
			s.substituteColumn(&lower, &strip, unit)
			strip.at += strip.columnStride
		}
		return
	}
	x := s.pack(strip)
	_, right := s.inRegisters(&x, 0)
	s.substitute(lower, x.part(0, x.rows, 0, right), 0, unit, l.Conjugated)
	s.copyBlock(strip, x)
}

// substitute solves for the rows of x from first on.
func (s *steps[T]) substitute(l, x block[T], first int, unit, conjugates bool) {
	for top := first; top < x.rows; top += tileRows {
		bottom := min(top+tileRows, x.rows)
		s.subtractProduct(x.part(top, bottom, 0, x.columns), l.part(top, bottom, 0, top), x.down(0, 0), conjugates)
		for i := top; i < bottom; i++ {
			s.subtract(x.row(i), i-top, x.down(top, 0), l.across(i, top), conjugates)
			pivot := l.down(i, i).from[0]
			if !unit && conjugates {
				s.divide(x.row(i), s.conjugate(pivot))
			} else if !unit {
				s.divide(x.row(i), pivot)
			}
		}
	}
}

func (s *steps[T]) Cholesky(a *ir.Matrices, matrix int64) {
	if s.isShort(a.Rows * a.Rows / 3) {
		s.choleskySmall(ir.Elements[T](a.Buffer.Host)[a.Position(matrix, 0, 0):], int(a.Rows), int(a.RowStride))
		return
	}
	square := blockOf[T](a, matrix, 0, 0, a.Rows, a.Rows).transposed()
	columns := s.pack(square)
	for top := 0; top < columns.rows; top += tileRows {
		left, right := s.inRegisters(&columns, top)
		bottom, lower := min(top+tileRows, columns.rows), columns.part(0, columns.rows, left, right)
		s.subtractProduct(lower.part(top, bottom, 0, lower.columns), columns.part(0, top, top, bottom).transposed(), lower.down(0, 0), true)
		for k := top; k < bottom; k++ {
			s.subtract(lower.row(k), k-top, lower.down(top, 0), columns.down(top, k), true)
			x := columns.row(k)
			root := s.fromReal(math.Sqrt(s.realPart(x[k])))
			s.divide(lower.row(k), root)
			x[k] = root
		}
	}
	s.copyBlock(square, columns)
}

// choleskySmall works where the matrix lies. It keeps the conjugate of each row above the diagonal.
func (s *steps[T]) choleskySmall(a []T, n, stride int) {
	isComplex := s.typ.IsComplex()
	for k := range n {
		mirrored := a[k*stride:][:n]
		mirrored[k] = s.fromReal(math.Sqrt(s.realPart(mirrored[k])))
		for i := k + 1; i < n; i++ {
			row := a[i*stride:][:i+1]
			x := row[k]/mirrored[k] + 0 // adding 0 makes -0 into 0
			row[k], mirrored[i] = x, x
			if isComplex {
				mirrored[i] = s.conjugate(x)
			}
			for j := k + 1; j < len(row); j++ {
				row[j] -= x * mirrored[j]
			}
		}
	}
}

func (s *steps[T]) Recur(values *ir.Matrices, weights *ir.Buffer, order int64, stop <-chan struct{}) {
	const rowsBetweenLooks = 1 << 12
	x, w := blockOf[T](values, 0, 0, 0, values.Rows, values.Columns), ir.Elements[T](weights.Host)[:order]
	for i := len(w); i < x.rows && (i%rowsBetweenLooks != 0 || !ir.Stopped(stop)); i++ {
		// The latest result comes last, so that the other products need not wait for it.
		if x.columns >= shortVector {
			s.subtract(x.row(i), len(w), x.down(i-len(w), 0), strided[T]{w[max(len(w)-1, 0):], -1}, false)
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
