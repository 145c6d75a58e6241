// Package factor does the steps of ir.Factoring and ir.Direct, and of ir.Linear's Recur, for one matrix. It knows nothing
// of batches or of workers. Its sums of products may be fused, so their last bits depend on the processor.
package factor

import (
	"math"
	"math/cmplx"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

// shortVector is the length below which a loop in Go is faster than a call.
const shortVector = 8

// Steps works on the matrix with the given number in a batch. One goroutine uses it at a time.
type Steps interface {
	Eliminate(a *ir.Matrices, matrix, column, width int64)
	// Substitute takes width columns of b, from left on.
	Substitute(l, b *ir.Matrices, matrix, left, width int64, unit bool)
	Cholesky(a *ir.Matrices, matrix int64)
	Reflect(a, u *ir.Matrices, matrix int64)
	Tridiagonalize(m *Means, a, u, bands *ir.Matrices, matrix int64)
	Diagonalize(m *Means, a, vectors, values *ir.Matrices, matrix int64)
	Decompose(m *Means, a, u, values, v *ir.Matrices, matrix int64)
	Orthogonalize(a, q, r *ir.Matrices, matrix int64)
	Normalize(a, units *ir.Matrices, matrix int64) bool
	Measure(a *ir.Matrices) (squares float64, hasZeroPivot bool)
	// Mirror and KeepLower take the rows from top up to bottom.
	Mirror(a *ir.Matrices, matrix, top, bottom int64) bool
	KeepLower(a *ir.Matrices, matrix, top, bottom int64) bool
	// SecularRoot finds one of the roots that s asks for, counted over all rows.
	SecularRoot(s *ir.Secular, i int64)
	// Recur gives up once stop is closed.
	Recur(values *ir.Matrices, weights *ir.Buffer, order int64, stop <-chan struct{})
}

// Means is what a step on a whole matrix works with.
type Means struct {
	// Room has any contents, and the size that Routines.Room gives.
	Room []byte
	// Share runs tasks on all cores, each with its core's frame. If it is nil, the step stays on one.
	Share func(count int, task func(frame *machine.Frame, i int))
	// Stop is closed when the step should give up.
	Stop <-chan struct{}
}

type element interface {
	float32 | float64 | complex64 | complex128
}

// steps is Steps for elements of type T, with what Go's operators do not give for both reals and complex numbers.
type steps[T element] struct {
	core[T]
	units     []T          // of the columns of a QR factorisation
	phases    []complex128 // of its rows
	packed    []T
	factor    [1]T // for a routine to read
	iteration iteration

	widen  func(T) complex128
	narrow func(complex128) T
}

// Steps gives those that run in a frame.
func (r *Routines) Steps(frame *machine.Frame) Steps {
	switch r.typ {
	case ir.F32:
		return realSteps(core[float32]{r, frame})
	case ir.F64:
		return realSteps(core[float64]{r, frame})
	case ir.C64:
		return complexSteps(core[complex64]{r, frame})
	}
	return complexSteps(core[complex128]{r, frame})
}

func realSteps[T float32 | float64](c core[T]) *steps[T] {
	return &steps[T]{core: c, widen: func(x T) complex128 { return complex(float64(x), 0) }, narrow: func(z complex128) T { return T(real(z)) }}
}

func complexSteps[T complex64 | complex128](c core[T]) *steps[T] {
	return &steps[T]{core: c, widen: func(z T) complex128 { return complex128(z) }, narrow: func(z complex128) T { return T(z) }}
}

// share runs tasks whose results do not depend on where they run.
func (s *steps[T]) share(m *Means, count int, task func(c core[T], i int)) {
	if m.Share != nil && count > 1 {
		m.Share(count, func(frame *machine.Frame, i int) { task(core[T]{s.Routines, frame}, i) })
		return
	}
	for i := range count {
		task(s.core, i)
	}
}

func (s *steps[T]) conjugate(x T) T { return s.narrow(cmplx.Conj(s.widen(x))) }

func (s *steps[T]) realPart(x T) float64 { return real(s.widen(x)) }

func (s *steps[T]) fromReal(x float64) T { return s.narrow(complex(x, 0)) }

// setReal writes an element of a real row.
func setReal(row *ir.Matrices, matrix int64, i int, x float64) {
	at := row.Position(matrix, 0, int64(i))
	if row.Type == ir.F32 {
		ir.Elements[float32](row.Buffer.Host)[at] = float32(x)
	} else {
		ir.Elements[float64](row.Buffer.Host)[at] = x
	}
}

// subtractScaled takes a times x from y.
func (s *steps[T]) subtractScaled(y, x []T, a T) {
	s.factor[0] = a
	s.subtract(y, 1, strided[T]{from: x}, strided[T]{from: s.factor[:]}, false)
}

// quotient gives 0 for a zero pivot, but keeps a NaN.
func quotient[T element](x, pivot T) T {
	if pivot == 0 {
		return x * 0
	}
	return x / pivot
}

// divide is quotient for each element, by Smith's method.
func (s *steps[T]) divide(x []T, pivot T) {
	switch z := s.widen(pivot); {
	case z == 0:
		s.scale(x, 0, 1)
	case imag(z) == 0:
		s.scale(x, 1, real(z))
	case math.Abs(real(z)) >= math.Abs(imag(z)):
		ratio := imag(z) / real(z)
		s.scale(x, complex(1, -ratio), real(z)+ratio*imag(z))
	default:
		ratio := real(z) / imag(z)
		s.scale(x, complex(ratio, -1), imag(z)+ratio*real(z))
	}
}
