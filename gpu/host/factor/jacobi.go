package factor

import (
	"cmp"
	"math"
	"math/cmplx"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Diagonalize is Jacobi's method, on the pairs of rows in their order. Each row has the conjugate of an eigenvector
// beside it, which the same rotation serves.
func (s *steps[T]) Diagonalize(a, vectors, values *ir.Matrices, matrix int64) {
	n := int(a.Rows)
	both := block[T]{s.reserve(2 * n * n), 0, n, 2 * n, 2 * n, 1}
	clear(both.data)
	source := blockOf[T](a, matrix, 0, 0, a.Rows, a.Rows)
	for i := range n {
		copy(both.row(i), source.row(i))
		both.row(i)[n+i] = 1
	}
	for sweep, turned := 0, true; sweep < ir.JacobiSweeps && turned; sweep++ {
		turned = false
		for p := range n {
			for q := p + 1; q < n; q++ {
				turned = s.rotate(&both, p, q) || turned
			}
		}
	}

	results := blockOf[T](vectors, matrix, 0, 0, a.Rows, a.Rows)
	diagonal := func(i int) float64 { return real(s.widen(both.row(i)[i])) }
	for i := range n {
		value, place := diagonal(i), 0
		for j := range n {
			if cmp.Or(cmp.Compare(diagonal(j), value), j-i) < 0 {
				place++
			}
		}
		at := values.Position(matrix, 0, int64(place))
		if values.Type == ir.F32 {
			ir.Elements[float32](values.Buffer.Host)[at] = float32(value)
		} else {
			ir.Elements[float64](values.Buffer.Host)[at] = value
		}
		for row, x := range both.row(i)[n:] {
			results.row(row)[place] = s.conjugate(x)
		}
	}
}

// rotate clears the element where rows p and q cross, unless it is too small to matter.
func (s *steps[T]) rotate(a *block[T], p, q int) (turned bool) {
	x, y := a.row(p), a.row(q)
	beside, upper, lower := s.widen(x[q]), real(s.widen(x[p])), real(s.widen(y[q]))
	square, halfEpsilon := real(beside)*real(beside)+imag(beside)*imag(beside), ir.Epsilon(s.typ)/2
	if square <= max(halfEpsilon*halfEpsilon*math.Abs(upper*lower), ir.Settled(s.typ)) {
		return false
	}
	// The tangent is beside / far, and the cosine far / length. With the versine, which is 1 less the cosine, a small
	// turn makes a small rounding error.
	gap := (lower - upper) / 2
	radius := math.Sqrt(gap*gap + square)
	far := math.Abs(gap) + radius
	length := math.Sqrt(2 * radius * far)
	exact := beside * complex(math.Copysign(1/length, gap), 0)
	sine, mirrored, versine := s.narrow(exact), s.narrow(cmplx.Conj(exact)), s.fromReal(square/(length*(length+far)))
	for i, old := range x {
		x[i] -= versine*old + sine*y[i]
		y[i] += mirrored*old - versine*y[i]
	}
	shift := math.Copysign(square/far, gap)
	x[p], y[q], x[q], y[p] = s.fromReal(upper-shift), s.fromReal(lower+shift), 0, 0
	isComplex := s.typ.IsComplex()
	for i := range a.rows {
		row := a.row(i)
		row[p], row[q] = x[i], y[i]
		if isComplex {
			row[p], row[q] = s.conjugate(row[p]), s.conjugate(row[q])
		}
	}
	return true
}
