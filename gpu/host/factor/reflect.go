package factor

import (
	"math"
	"math/cmplx"

	"github.com/clrepl/clrepl/kernels/ir"
)

// reflector overwrites x with the vector of the reflector that takes it to a multiple of the first unit vector,
// and gives that multiple. Its sign is opposite to that of x[0], so that nothing cancels. The vector is factor times x less its image.
func (s *steps[T]) reflector(x []T) (image T, factor float64) {
	first, tail := s.widen(x[0]), s.realPart(s.inner(x[1:], x[1:]))
	image = x[0]
	if tail < ir.Negligible(s.typ) {
		clear(x)
		return image, 0
	}
	size, phase := magnitude(first), complex128(1)
	if size >= ir.Negligible(s.typ) {
		phase = complex(real(first)/size, imag(first)/size)
	}
	norm := math.Sqrt(size*size + tail)
	factor = 1 / math.Sqrt(norm*(norm+size))
	s.scale(x, complex(factor, 0), 1)
	x[0] = s.narrow(phase * complex((size+norm)*factor, 0))
	return s.narrow(phase * complex(-norm, 0)), factor
}

func magnitude(z complex128) float64 {
	if imag(z) == 0 {
		return math.Abs(real(z))
	}
	return cmplx.Abs(z)
}

func (s *steps[T]) Reflect(a, u *ir.Matrices, matrix int64) {
	panel := blockOf[T](a, matrix, 0, 0, a.Rows, a.Columns)
	columns := s.pack(panel.transposed())
	for k := range columns.rows {
		x := columns.row(k)
		for j := range k {
			panel.row(j)[k], x[j] = x[j], 0
		}
		panel.row(k)[k], _ = s.reflector(x[k:])
		s.reflect(&columns, k, columns.rows)
	}
	s.copyBlock(blockOf[T](u, matrix, 0, 0, a.Rows, a.Columns).transposed(), columns)
}

// Orthogonalize scales each column by itself, so that a small one keeps its digits.
func (s *steps[T]) Orthogonalize(a, q, r *ir.Matrices, matrix int64) {
	columns, triangle := s.pack(blockOf[T](a, matrix, 0, 0, a.Rows, a.Columns).transposed()), blockOf[T](r, matrix, 0, 0, r.Rows, r.Columns)
	s.units, s.phases = s.units[:0], s.phases[:0]
	for k := range columns.rows {
		s.units = append(s.units, s.fromReal(s.normalize(columns.row(k))))
	}
	for k := range triangle.rows {
		x, row := columns.row(k), triangle.row(k)
		clear(x[:k])
		image, _ := s.reflector(x[k:])
		s.reflect(&columns, k, columns.rows)
		// A row of r, and so a column of q, is turned to make the diagonal real.
		length, phase := s.turned(1, s.widen(image))
		if length*s.realPart(image) < 0 {
			length, phase = -length, -phase
		}
		clear(row[:k])
		row[k], s.phases = s.fromReal(length)*s.units[k]+0, append(s.phases, phase) // adding 0 makes -0 into 0
		for j, back := k+1, s.narrow(cmplx.Conj(phase)); j < len(row); j++ {
			row[j] = columns.data[j*columns.rowStride+k]*back*s.units[j] + 0
		}
	}
	if q.Empty() {
		return
	}
	// From the last, each reflector acts on the later columns of q, and then makes way for its own.
	for k := triangle.rows - 1; k >= 0; k-- {
		x := columns.row(k)
		s.reflect(&columns, k, triangle.rows)
		s.scale(x[k:], -cmplx.Conj(s.widen(x[k]))*s.phases[k], 1)
		x[k] += s.narrow(s.phases[k])
	}
	s.copyBlock(blockOf[T](q, matrix, 0, 0, q.Rows, q.Columns).transposed(), columns.part(0, triangle.rows, 0, columns.columns))
}
