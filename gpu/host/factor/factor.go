// Package factor does the steps of ir.Factoring, and of ir.Linear's Recur, for one matrix on one core. It knows nothing
// of workers or of whole factorisations. Its sums of products may be fused, so their last bits depend on the processor.
package factor

import (
	"math"
	"math/cmplx"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/simd"
)

// shortVector is the length below which a loop in place is faster than a call of a vector routine.
const shortVector = 8

// Steps works on the matrix with the given number in a batch. One goroutine uses it at a time.
type Steps interface {
	Eliminate(a *ir.Matrices, matrix, column, width int64)
	// Substitute takes width columns of b, from left on.
	Substitute(l, b *ir.Matrices, matrix, left, width int64, unit bool)
	Cholesky(a *ir.Matrices, matrix int64)
	Reflect(a, u *ir.Matrices, matrix int64)
	Diagonalize(a, vectors, values *ir.Matrices, matrix int64)
	// Tridiagonalize and Recur give up once stop is closed.
	Tridiagonalize(a, u, bands *ir.Matrices, matrix int64, stop <-chan struct{})
	Recur(values *ir.Matrices, weights *ir.Buffer, order int64, stop <-chan struct{})
}

type element interface {
	float32 | float64 | complex64 | complex128
}

// steps is Steps for elements of type T, with what Go's operators do not give for both reals and complex numbers.
type steps[T element] struct {
	typ  ir.Type
	room []T

	widen   func(T) complex128
	narrow  func(complex128) T
	largest func(x []T) int // the index of the first of the largest magnitude
	longAdd func(y, x []T, a T)
	longDot func(x, y []T) T
	// reflectColumn is as in package simd.
	reflectColumn func(x, u, w, v, p []T, a, b, c T) T
}

// For gives the steps for a real or complex type.
func For(t ir.Type) Steps {
	switch t {
	case ir.F32:
		return realSteps[float32](t)
	case ir.F64:
		return realSteps[float64](t)
	case ir.C64:
		return complexSteps[complex64](t)
	}
	return complexSteps[complex128](t)
}

func realSteps[T simd.Float](t ir.Type) *steps[T] {
	return &steps[T]{
		typ: t, longAdd: simd.AddScaled[T], longDot: simd.Dot[T], reflectColumn: simd.ReflectColumn[T],
		widen:  func(x T) complex128 { return complex(float64(x), 0) },
		narrow: func(z complex128) T { return T(real(z)) },
		largest: func(x []T) (index int) {
			var most float64
			for i, each := range x {
				if size := math.Abs(float64(each)); size > most {
					index, most = i, size
				}
			}
			return index
		},
	}
}

func complexSteps[T complex64 | complex128](t ir.Type) *steps[T] {
	return &steps[T]{
		typ: t,
		longAdd: func(y, x []T, a T) {
			z, to, from := complex128(a), ir.Bytes(y), ir.Bytes(x)
			if t == ir.C64 {
				simd.AddScaledPairs(ir.Elements[float32](to), ir.Elements[float32](from), float32(real(z)), float32(imag(z)))
			} else {
				simd.AddScaledPairs(ir.Elements[float64](to), ir.Elements[float64](from), real(z), imag(z))
			}
		},
		widen:  func(z T) complex128 { return complex128(z) },
		narrow: func(z complex128) T { return T(z) },
		reflectColumn: func(x, u, w, v, p []T, a, b, c T) T {
			var sum complex128
			for i := range x {
				x[i] += a*u[i] + b*w[i]
				p[i] += c * x[i]
				sum += cmplx.Conj(complex128(x[i])) * complex128(v[i])
			}
			return T(sum)
		},
		longDot: func(x, y []T) T {
			var sum complex128
			for i, each := range x {
				sum += cmplx.Conj(complex128(each)) * complex128(y[i])
			}
			return T(sum)
		},
		largest: func(x []T) (index int) {
			var most float64
			for i, each := range x {
				if size := max(math.Abs(real(complex128(each))), math.Abs(imag(complex128(each)))); size > most {
					index, most = i, size
				}
			}
			return index
		},
	}
}

func addEach[T element](y, x []T, a T) {
	for i, each := range x[:len(y)] {
		y[i] += a * each
	}
}

// addScaled adds a times x to y.
func (s *steps[T]) addScaled(y, x []T, a T) {
	if len(y) < shortVector {
		addEach(y, x, a)
	} else {
		s.longAdd(y, x, a)
	}
}

func (s *steps[T]) conjugate(x T) T { return s.narrow(cmplx.Conj(s.widen(x))) }

func (s *steps[T]) fromReal(x float64) T { return s.narrow(complex(x, 0)) }

// divide gives 0 for a zero pivot, but keeps a NaN.
func divide[T element](x []T, pivot T) {
	if pivot == 0 {
		scale(x, 0)
		return
	}
	for i := range x {
		x[i] /= pivot
	}
}

func scale[T element](x []T, by T) {
	for i := range x {
		x[i] *= by
	}
}

// block is part of one matrix.
type block[T element] struct {
	data                    []T
	at                      int
	rows, columns           int
	rowStride, columnStride int
}

func blockOf[T element](m *ir.Matrices, matrix, top, left, rows, columns int64) block[T] {
	return block[T]{ir.Elements[T](m.Buffer.Host), int(m.Position(matrix, top, left)), int(rows), int(columns), int(m.RowStride), int(m.ColumnStride)}
}

func (b block[T]) transposed() block[T] {
	return block[T]{b.data, b.at, b.columns, b.rows, b.columnStride, b.rowStride}
}

// row is one whose elements are neighbours.
func (b *block[T]) row(i int) []T { return b.data[b.at+i*b.rowStride:][:b.columns] }

// pack copies a block into the room, where its rows are dense.
func (s *steps[T]) pack(b block[T]) block[T] {
	// A stride that is a power of two would put a column in one set of the cache.
	stride := b.columns
	if b.columns%64 == 0 {
		stride += shortVector
	}
	packed := block[T]{s.reserve(b.rows * stride), 0, b.rows, b.columns, stride, 1}
	copyBlock(packed, b)
	return packed
}

// reserve gives the room, with any contents.
func (s *steps[T]) reserve(size int) []T {
	if len(s.room) < size {
		s.room = make([]T, size)
	}
	return s.room[:size]
}

func copyBlock[T element](dst, src block[T]) {
	// The inner loop goes where both have their nearest neighbours. The room is in the cache either way.
	if span := func(to, from int) int { return max(to, -to, from, -from) }; span(dst.rowStride, src.rowStride) < span(dst.columnStride, src.columnStride) {
		dst, src = dst.transposed(), src.transposed()
	}
	for i := range dst.rows {
		if dst.columnStride == 1 && src.columnStride == 1 && dst.columns >= shortVector {
			copy(dst.row(i), src.row(i))
			continue
		}
		to, from := dst.at+i*dst.rowStride, src.at+i*src.rowStride
		for range dst.columns {
			dst.data[to] = src.data[from]
			to, from = to+dst.columnStride, from+src.columnStride
		}
	}
}
