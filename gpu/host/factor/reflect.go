package factor

import (
	"math"
	"math/cmplx"

	"github.com/clrepl/clrepl/kernels/ir"
)

// reflector overwrites x with the vector of the reflector that takes it to a multiple of the first unit vector,
// and gives that multiple. Its sign is opposite to that of x[0], so that nothing cancels.
func (s *steps[T]) reflector(x []T) (image T) {
	first, tail := s.widen(x[0]), real(s.widen(s.longDot(x[1:], x[1:])))
	image = x[0]
	if tail < ir.Negligible(s.typ) {
		clear(x)
		return image
	}
	size, phase := cmplx.Abs(first), complex128(1)
	if size >= ir.Negligible(s.typ) {
		phase = complex(real(first)/size, imag(first)/size)
	}
	norm := math.Sqrt(size*size + tail)
	factor := 1 / math.Sqrt(norm*(norm+size))
	scale(x, s.fromReal(factor))
	x[0] = s.narrow(phase * complex((size+norm)*factor, 0))
	return s.narrow(phase * complex(-norm, 0))
}

func (s *steps[T]) Reflect(a, u *ir.Matrices, matrix int64) {
	panel := blockOf[T](a, matrix, 0, 0, a.Rows, a.Columns)
	columns := s.pack(panel.transposed())
	for k := range columns.rows {
		x := columns.row(k)
		for j := range k {
			vector := columns.row(j)[j:]
			s.addScaled(x[j:], vector, -s.longDot(vector, x[j:]))
			panel.row(j)[k], x[j] = x[j], 0
		}
		panel.row(k)[k] = s.reflector(x[k:])
	}
	copyBlock(blockOf[T](u, matrix, 0, 0, a.Rows, a.Columns).transposed(), columns)
}

// Tridiagonalize works on the lower triangle, which it reads as the conjugate of the upper one's rows. Reflecting by u
// takes u*w' + w*u' from the matrix, where p = a*u and w = p - u * (u'*p)/2. One pass over the columns finishes a step
// in this way and finds the next one's p.
func (s *steps[T]) Tridiagonalize(a, vectors, bands *ir.Matrices, matrix int64, stop <-chan struct{}) {
	columns, results := blockOf[T](a, matrix, 0, 0, a.Rows, a.Rows), blockOf[T](vectors, matrix, 0, 0, a.Rows, a.Rows)
	band, n := blockOf[T](bands, matrix, 0, 0, 2, a.Rows), columns.rows
	for k := 0; k < n && s.typ.IsComplex(); k++ {
		for j, x := range columns.row(k) {
			columns.row(k)[j] = s.conjugate(x)
		}
	}
	room := s.reserve(2 * n)
	clear(room)
	u, w, p := results.row(n-1), room[:n], room[n:] // that row stays zero
	for k := 0; k < n && !ir.Stopped(stop); k++ {
		x, next := columns.row(k)[k:], results.row(k)
		s.addScaled(x, u[k:], -s.conjugate(w[k]))
		s.addScaled(x, w[k:], -s.conjugate(u[k]))
		band.row(0)[k], band.row(1)[k] = x[0], 0
		if k == n-1 {
			return
		}
		copy(next[k+1:], x[1:])
		band.row(1)[k] = s.reflector(next[k+1:])
		clear(p)
		for j := k + 1; j < n; j++ {
			above := p[j] // the diagonal must count once
			below := s.reflectColumn(columns.row(j)[j:], u[j:], w[j:], next[j:], p[j:], -s.conjugate(w[j]), -s.conjugate(u[j]), next[j])
			p[j] = above + below
		}
		s.addScaled(p[k+1:], next[k+1:], s.fromReal(-real(s.widen(s.longDot(next[k+1:], p[k+1:])))/2))
		u, w, p = next, p, w
	}
}
