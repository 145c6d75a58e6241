// Package lu factors a square sparse matrix on the processor, and solves systems with the factors.
//
// The method is Duff and Reid's multifrontal one (The multifrontal solution of unsymmetric sets of linear equations, 1984).
// The matrix is scaled (scaling.go), its columns are permuted if the diagonal has gaps (matching.go), and its pattern is made
// symmetric and ordered for little fill (ordering.go). That gives a tree (tree.go) of dense fronts, which are assembled
// (assembly.go) and partly factored (front.go) from the leaves up. Factors (factors.go) checks the result, and refines solutions.
package lu

import (
	"math"
	"slices"
	"unsafe"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Element is what factors are computed in.
type Element interface{ float64 | complex128 }

// Matrix is square, in compressed rows: row i has the entries from Starts[i] up to Starts[i+1]. Factor needs their columns to ascend.
type Matrix[T Element] struct {
	Starts  []int64
	Columns []int32
	Values  []T
}

// none stands for no row, column or node.
const none = -1

func (m *Matrix[T]) order() int32 { return int32(len(m.Starts) - 1) }

func (m *Matrix[T]) row(i int32) ([]int32, []T) {
	from, to := m.Starts[i], m.Starts[i+1]
	return m.Columns[from:to], m.Values[from:to]
}

// at gives 0 where there is no entry.
func (m *Matrix[T]) at(i, j int32) T {
	columns, values := m.row(i)
	if k, found := slices.BinarySearch(columns, j); found {
		return values[k]
	}
	return 0
}

func (m *Matrix[T]) transposed() *Matrix[T] {
	n := m.order()
	t := &Matrix[T]{make([]int64, n+2), make([]int32, len(m.Columns)), make([]T, len(m.Values))}
	for _, j := range m.Columns {
		t.Starts[j+2]++
	}
	for j := range n {
		t.Starts[j+2] += t.Starts[j+1]
	}
	for i := range n {
		columns, values := m.row(i)
		for k, j := range columns {
			t.Columns[t.Starts[j+1]], t.Values[t.Starts[j+1]] = i, values[k]
			t.Starts[j+1]++
		}
	}
	t.Starts = t.Starts[:n+1]
	return t
}

// parts views an element as its one or two real numbers. Go has no real and imag for a type parameter.
func parts[T Element](x *T) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(x)), unsafe.Sizeof(*x)/unsafe.Sizeof(float64(0)))
}

func typeOf[T Element]() ir.Type {
	if len(parts(new(T))) > 1 {
		return ir.C128
	}
	return ir.F64
}

// magnitude is within a factor of 1.42 of the absolute value, which is enough to compare sizes, and needs no root.
func magnitude[T Element](x T) float64 {
	p := parts(&x)
	if len(p) > 1 {
		return math.Abs(p[0]) + math.Abs(p[1])
	}
	return math.Abs(p[0])
}

func conjugate[T Element](x T) T {
	if p := parts(&x); len(p) > 1 {
		p[1] = -p[1]
	}
	return x
}

func fromReal[T Element](x float64) (converted T) {
	parts(&converted)[0] = x
	return converted
}

// largest is the greatest magnitude, or NaN if there is one.
func largest[T Element](values []T) (most float64) {
	for _, x := range values {
		if size := magnitude(x); size > most || math.IsNaN(size) {
			most = size
		}
	}
	return most
}

// subtractMultiple takes factor times x from y.
func subtractMultiple[T Element](y []T, factor T, x []T) {
	y = y[:len(x)]
	for i, each := range x {
		y[i] -= factor * each
	}
}

// dot has two running sums, so that an addition need not wait for the one before.
func dot[T Element](x, y []T) T {
	var even, odd T
	y = y[:len(x)]
	for i := 1; i < len(x); i += 2 {
		even, odd = even+x[i-1]*y[i-1], odd+x[i]*y[i]
	}
	if last := len(x) - 1; last%2 == 0 {
		even += x[last] * y[last]
	}
	return even + odd
}
