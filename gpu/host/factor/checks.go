package factor

import (
	"math"
	"math/cmplx"

	"github.com/clrepl/clrepl/kernels/ir"
)

// This file has the steps of ir.Direct that look at a matrix before or after it is factored.

// normalize divides x by a power of two near its largest element, and gives that. Both it and its inverse are normal numbers.
func (s *steps[T]) normalize(x []T) float64 {
	limit, largest := 126, s.widen(x[s.largest(x)])
	if s.typ.IsDouble() {
		limit = 1022
	}
	_, exponent := math.Frexp(max(math.Abs(real(largest)), math.Abs(imag(largest))))
	unit := math.Ldexp(1, min(max(exponent-1, -limit), limit))
	s.scale(x, complex(1/unit, 0), 1)
	return unit
}

func (s *steps[T]) Normalize(a, units *ir.Matrices, matrix int64) bool {
	all := ir.Elements[T](a.Buffer.Host)[a.Position(matrix, 0, 0):][:a.Rows*a.Columns]
	setReal(units, matrix, 0, s.normalize(all))
	return s.realPart(s.inner(all, all)) <= math.MaxFloat32
}

func (s *steps[T]) Measure(a *ir.Matrices) (squares float64, hasZeroPivot bool) {
	x := blockOf[T](a, 0, 0, 0, a.Rows, a.Columns)
	for i := range x.rows {
		row := x.row(i)
		squares, hasZeroPivot = squares+s.realPart(s.inner(row, row)), hasZeroPivot || (i < len(row) && row[i] == 0)
	}
	return squares, hasZeroPivot
}

// Mirror goes down the columns of its few rows, so that it reads their mirror images along rows too.
func (s *steps[T]) Mirror(a *ir.Matrices, matrix, top, bottom int64) bool {
	x, isComplex := blockOf[T](a, matrix, 0, 0, a.Rows, a.Rows), s.typ.IsComplex()
	for j := range int(bottom) {
		row, first := x.row(j)[:bottom], max(int(top), j)
		for i, at := first, x.at+first*x.rowStride+j; i < len(row); i, at = i+1, at+x.rowStride {
			if !isComplex && row[i] == x.data[at] {
				continue
			}
			image := cmplx.Conj(s.widen(x.data[at]))
			gap := image - s.widen(row[i])
			if gap == 0 {
				continue
			}
			if !(real(gap)*real(gap)+imag(gap)*imag(gap) < math.Abs(ir.Epsilon(s.typ)*s.realPart(row[j])*s.realPart(x.row(i)[i]))) {
				return false
			}
			if i != j {
				row[i] = s.narrow(image)
			}
		}
	}
	return true
}

func (s *steps[T]) KeepLower(a *ir.Matrices, matrix, top, bottom int64) bool {
	x := blockOf[T](a, matrix, 0, 0, a.Rows, a.Rows)
	for i := int(top); i < int(bottom); i++ {
		if pivot := s.realPart(x.row(i)[i]); !(pivot > 0 && pivot <= math.MaxFloat64) {
			return false
		}
		clear(x.row(i)[i+1:])
	}
	return true
}
