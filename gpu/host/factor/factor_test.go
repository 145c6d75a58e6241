package factor

import (
	"bytes"
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

// formula gives the elements of a square matrix.
type formula func(i, j int) complex128

// bench has the steps for one target, size of register and type, and square matrices of one order.
type bench struct {
	*testing.T
	routines *Routines
	typ      ir.Type
	Steps
	n int
}

func newBench(t *testing.T, target machine.Target, vectorBytes int, typ ir.Type, n int) *bench {
	r := &Routines{target: target, vectorBytes: vectorBytes, typ: typ}
	return &bench{t, r, typ, r.Steps(&machine.Frame{}), n}
}

func (b *bench) empty(t ir.Type) *ir.Matrices {
	m := ir.DenseMatrices(ir.HostBuffer(int64(b.n*b.n*t.Size())), t, 1, int64(b.n), int64(b.n))
	return &m
}

func (b *bench) stored(f formula) *ir.Matrices {
	m := b.empty(b.typ)
	for i := range b.n * b.n {
		x := ir.NewScalar(b.typ, f(i/b.n, i%b.n))
		copy(m.Buffer.Host[i*b.typ.Size():], x.Bytes(b.typ))
	}
	return m
}

func read(m *ir.Matrices) formula {
	return func(i, j int) complex128 {
		at := m.Position(0, int64(i), int64(j))
		switch m.Type {
		case ir.F32:
			return complex(float64(ir.Elements[float32](m.Buffer.Host)[at]), 0)
		case ir.F64:
			return complex(ir.Elements[float64](m.Buffer.Host)[at], 0)
		case ir.C64:
			return complex128(ir.Elements[complex64](m.Buffer.Host)[at])
		default:
			return ir.Elements[complex128](m.Buffer.Host)[at]
		}
	}
}

func (b *bench) random() formula {
	source := rand.New(rand.NewPCG(1, 2))
	return read(b.stored(func(_, _ int) complex128 { return complex(source.Float64()-0.5, source.Float64()-0.5) }))
}

func (b *bench) means() *Means {
	return &Means{Room: ir.HostBuffer(int64(b.routines.Room(b.n, 2))).Host}
}

func (b *bench) product(x, y formula) formula {
	return func(i, j int) (sum complex128) {
		for k := range b.n {
			sum += x(i, k) * y(k, j)
		}
		return sum
	}
}

func (f formula) adjoint() formula { return func(i, j int) complex128 { return cmplx.Conj(f(j, i)) } }

func (f formula) lower() formula {
	return func(i, j int) complex128 { return f(i, j) * complex(float64(min(max(i-j+1, 0), 1)), 0) }
}

// scaled multiplies each column by an element of the first row of values.
func (f formula) scaled(values *ir.Matrices) formula {
	return func(i, j int) complex128 { return f(i, j) * read(values)(0, j) }
}

func identity(i, j int) complex128 { return complex(float64(max(1-(i-j)*(i-j), 0)), 0) }

func (b *bench) agree(name string, got, want formula) {
	b.Helper()
	for i := range b.n * b.n {
		if x, y := got(i/b.n, i%b.n), want(i/b.n, i%b.n); !(cmplx.Abs(x-y) < 30*float64(b.n)*ir.Epsilon(b.typ)) {
			b.Fatalf("%s: element [%d, %d] is %v, and should be %v", name, i/b.n, i%b.n, x, y)
		}
	}
}

func (b *bench) checkTriangular() {
	g, n := b.random(), int64(b.n)
	definite := func(i, j int) complex128 { return b.product(g, g.adjoint())(i, j) + identity(i, j) }
	l, x := b.stored(definite), b.stored(g)
	b.Cholesky(l, 0)
	b.agree("Cholesky", b.product(read(l).lower(), read(l).lower().adjoint()), definite)
	b.Substitute(l, x, 0, 0, n, false)
	b.agree("Substitute", b.product(read(l).lower(), read(x)), g)

	// The identity beside the matrix notes the exchanges.
	both := ir.DenseMatrices(ir.HostBuffer(2*l.Buffer.Size), b.typ, 1, n, 2*n)
	for side, f := range []formula{g, identity} {
		rows, size := b.stored(f).Buffer.Host, b.n*b.typ.Size()
		for i := range b.n {
			copy(both.Buffer.Host[(2*i+side)*size:], rows[i*size:][:size])
		}
	}
	b.Eliminate(&both, 0, 0, n)
	lu, exchanges := read(&both), both.Block(0, n, n, 2*n)
	unit := func(i, j int) complex128 { return lu.lower()(i, j) + (1-lu(i, j))*identity(i, j) }
	b.agree("Eliminate", b.product(unit, lu.adjoint().lower().adjoint()), b.product(read(&exchanges), g))
}

func (b *bench) checkOrthogonal() {
	g, u, v, values := b.random(), b.empty(b.typ), b.empty(b.typ), b.empty(b.typ.Real())
	orthonormal := func(name string, q *ir.Matrices) { b.agree(name, b.product(read(q).adjoint(), read(q)), identity) }
	b.Orthogonalize(b.stored(g), u, v, 0)
	b.agree("Orthogonalize", b.product(read(u), read(v)), g)
	orthonormal("q", u)

	b.Decompose(b.means(), b.stored(g), u, values, v, 0)
	b.agree("Decompose", b.product(read(u).scaled(values), read(v).adjoint()), g)
	orthonormal("u", u)
	orthonormal("v", v)

	hermitian := func(i, j int) complex128 { return g(i, j) + g.adjoint()(i, j) }
	b.Diagonalize(b.means(), b.stored(hermitian), v, values, 0)
	b.agree("Diagonalize", b.product(read(v).scaled(values), read(v).adjoint()), hermitian)
	orthonormal("eigenvectors", v)
}

// checkSecular uses that the roots add up to the trace.
func (b *bench) checkSecular() {
	poles, weights := b.stored(func(_, j int) complex128 { return complex(float64(j)/64, 0) }), b.stored(func(_, _ int) complex128 { return 1.0 / 32 })
	origins, offsets := b.empty(ir.I64), b.empty(b.typ)
	problem := ir.Secular{Origins: origins.Buffer, Offsets: offsets.Buffer, Poles: poles.Buffer, Weights: weights.Buffer, Type: b.typ, Rows: 1, Length: int64(b.n)}
	var excess complex128
	for j := range b.n {
		b.SecularRoot(&problem, int64(j))
		excess += read(poles)(0, int(ir.Elements[int64](origins.Buffer.Host)[j])) + read(offsets)(0, j) - read(poles)(0, j) - read(weights)(0, j)
	}
	b.agree("SecularRoot", func(_, _ int) complex128 { return excess }, func(_, _ int) complex128 { return 0 })
}

// The interpreter stands in for the sizes of register that this processor lacks.
func TestStepsOnEveryTarget(t *testing.T) {
	type variant struct {
		target      machine.Target
		vectorBytes int
	}
	variants := []variant{{machine.Portable, 16}}
	for _, target := range machine.Available() {
		variants = append(variants, variant{target, min(target.VectorBytes(), widestVector)})
	}
	for _, v := range variants {
		for _, typ := range []ir.Type{ir.F32, ir.F64, ir.C64, ir.C128} {
			for _, n := range []int{1, 6, 39} {
				t.Run(fmt.Sprint(v.target, v.vectorBytes, typ, n), func(t *testing.T) {
					b := newBench(t, v.target, v.vectorBytes, typ, n)
					b.checkTriangular()
					b.checkOrthogonal()
					if !typ.IsComplex() {
						b.checkSecular()
					}
				})
			}
		}
	}
}

// The order is one at which both reductions are cut into parts.
func TestTheOrderOfTasksChangesNoBit(t *testing.T) {
	b := newBench(t, machine.Host(), min(machine.Host().VectorBytes(), widestVector), ir.C128, 160)
	g, other := b.random(), &machine.Frame{}
	results := func(m *Means) []byte {
		u, v, w, values := b.empty(b.typ), b.empty(b.typ), b.empty(b.typ), b.empty(b.typ.Real())
		b.Decompose(m, b.stored(g), u, values, v, 0)
		b.Diagonalize(m, b.stored(func(i, j int) complex128 { return g(i, j) + g.adjoint()(i, j) }), w, values, 0)
		return bytes.Join([][]byte{u.Buffer.Host, v.Buffer.Host, w.Buffer.Host, values.Buffer.Host}, nil)
	}
	backwards := b.means()
	backwards.Share = func(count int, task func(*machine.Frame, int)) {
		for i := range count {
			task(other, count-1-i)
		}
	}
	if !bytes.Equal(results(b.means()), results(backwards)) {
		t.Error("the results differ")
	}
}

func TestEqualValuesWithRoundingBetweenThemTakeFewSweeps(t *testing.T) {
	for _, bidiagonal := range []bool{true, false} {
		for _, beside := range []float64{3.6e-16, -1.05e-15, 3e-15} {
			it, r := iteration{diagonal: []float64{3, 3}, beside: []float64{beside}, bidiagonal: bidiagonal, tolerance: roundoff / 2, last: 1}, rotations{}
			it.advance(&r)
			if it.last != 0 || len(r.sweeps) > 2*patientSweeps {
				t.Errorf("with %v beside the diagonal it took %d sweeps", beside, len(r.sweeps))
			}
		}
	}
}
