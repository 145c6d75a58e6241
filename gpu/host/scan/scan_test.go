package scan

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
)

func serially(count int64, _ <-chan struct{}, task func(int, int64)) error {
	for i := range count {
		task(0, count-1-i)
	}
	return nil
}

// eachWidth tests this processor's code, and in the interpreter that for registers of every size.
func eachWidth(t *testing.T, test func(t *testing.T, s *Scanner)) {
	t.Run("host", func(t *testing.T) { test(t, New(machine.Host(), 16)) })
	for _, size := range []int{16, 64, machine.Portable.VectorBytes()} {
		s := New(machine.Portable, 1)
		s.vectorBytes = size
		t.Run(fmt.Sprint(size, " bytes"), func(t *testing.T) { test(t, s) })
	}
}

// scanned works in place, on a copy.
func scanned[T ir.Element](t *testing.T, s *Scanner, typ ir.Type, combiner ir.Combiner, shape [3]int64, values []T) []T {
	results := slices.Clone(values)
	buffer := &ir.Buffer{Host: ir.Bytes(results)}
	if err := s.Scan(ir.Scan{Dst: buffer, Src: buffer, Type: typ, Combiner: combiner, Outer: shape[0], Length: shape[1], Inner: shape[2]}, nil, serially); err != nil {
		t.Fatal(err)
	}
	return results
}

// checkExact draws from elements whose totals need no rounding, and compares with a plain loop.
func checkExact[T ir.Element](t *testing.T, s *Scanner, typ ir.Type, combiner ir.Combiner, draw func(*rand.Rand) T, combine func(a, b T) T) {
	shapes := [][3]int64{{1, 1, 1}, {9, 1, 2}, {50, 3, 1}, {2, 130, 3}, {3, 20, 27}, {1, 1100, 35}, {1, 2, 4200}}
	if s.target != machine.Portable {
		shapes = append(shapes, [3]int64{1, 70000, 1}, [3]int64{2, 20000, 3}, [3]int64{7000, 5, 1}, [3]int64{1, 520, 1100})
	}
	for _, shape := range shapes {
		random, values := rand.New(rand.NewPCG(1, 2)), make([]T, ir.Product(shape[:]))
		want := slices.Clone(values)
		for i := range int64(len(values)) {
			values[i] = draw(random)
			want[i] = values[i]
			if i/shape[2]%shape[1] > 0 {
				want[i] = combine(want[i-shape[2]], values[i])
			}
		}
		if !slices.Equal(scanned(t, s, typ, combiner, shape, values), want) {
			t.Errorf("combiner %d on %s %v differs from a plain loop", combiner, typ, shape)
		}
	}
}

func checkReals[T int64 | float32 | float64](t *testing.T, s *Scanner, typ ir.Type) {
	number := func(r *rand.Rand) T { return T(r.IntN(2001) - 1000) }
	checkExact(t, s, typ, ir.Adding, number, func(a, b T) T { return a + b })
	checkExact(t, s, typ, ir.Least, number, func(a, b T) T { return min(a, b) })
	checkExact(t, s, typ, ir.Greatest, number, func(a, b T) T { return max(a, b) })
	checkExact(t, s, typ, ir.Multiplying, func(r *rand.Rand) T { return T(2*r.IntN(2) - 1) }, func(a, b T) T { return a * b })
}

func checkComplex[T complex64 | complex128](t *testing.T, s *Scanner, typ ir.Type) {
	unit := func(r *rand.Rand) T { return [...]T{1, 1i, -1, -1i}[r.IntN(4)] }
	checkExact(t, s, typ, ir.Adding, unit, func(a, b T) T { return a + b })
	checkExact(t, s, typ, ir.Multiplying, unit, func(a, b T) T { return a * b })
}

func TestEachTypeCombinerAndShape(t *testing.T) {
	eachWidth(t, func(t *testing.T, s *Scanner) {
		checkReals[int64](t, s, ir.I64)
		checkReals[float32](t, s, ir.F32)
		checkReals[float64](t, s, ir.F64)
		checkComplex[complex64](t, s, ir.C64)
		checkComplex[complex128](t, s, ir.C128)
	})
}

// checkColumns puts a line in each of enough columns for every number of lanes, and compares bits.
func checkColumns[T float64 | complex128](t *testing.T, s *Scanner, typ ir.Type, combiner ir.Combiner, line, want []T) {
	const columns = 11
	widened := func(line []T) (rows []T) {
		for _, x := range line {
			rows = append(rows, slices.Repeat([]T{x}, columns)...)
		}
		return rows
	}
	if got := scanned(t, s, typ, combiner, [3]int64{1, int64(len(line)), columns}, widened(line)); fmt.Sprint(got) != fmt.Sprint(widened(want)) {
		t.Errorf("combiner %d on %v gave %v, want %v in each column", combiner, line, got, want)
	}
}

func TestExtremeValues(t *testing.T) {
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	eachWidth(t, func(t *testing.T, s *Scanner) {
		checkColumns(t, s, ir.F64, ir.Adding, []float64{minusZero, minusZero, 0, inf, -inf}, []float64{minusZero, minusZero, 0, inf, nan})
		checkColumns(t, s, ir.F64, ir.Least, []float64{inf, 0, minusZero, nan, -1}, []float64{inf, 0, 0, nan, nan})
		checkColumns(t, s, ir.F64, ir.Greatest, []float64{-inf, minusZero, 0, nan, 1}, []float64{-inf, minusZero, minusZero, nan, nan})
		checkColumns(t, s, ir.F64, ir.Multiplying,
			[]float64{0x3p1022, 0x1p1000, 0x1p-1074, -0x1p-1000, 0x1p-1023, 0x1p-1000, 0x1p1000, 0x1p1000, 0, inf},
			[]float64{0x3p1022, inf, 0x3p948, -0x3p-52, -0x1p-1073, minusZero, -0x1p-1073, -0x3p-75, minusZero, nan})
		checkColumns(t, s, ir.C128, ir.Multiplying,
			[]complex128{0x1p900 + 0x1p800i, 0x1p200i, 0x1p-1000}, []complex128{0x1p900 + 0x1p800i, complex(-0x1p1000, inf), -1 + 0x1p100i})
		checkColumns(t, s, ir.C128, ir.Multiplying, []complex128{complex(inf, 2), 1}, []complex128{complex(inf, 2), complex(inf, 2)})
	})
}

func TestTheBitsDoNotDependOnTheCores(t *testing.T) {
	for _, shape := range [][3]int64{{1, 200000, 1}, {2, 30000, 3}, {1, 1500, 200}} {
		random, values := rand.New(rand.NewPCG(3, 4)), make([]float64, ir.Product(shape[:]))
		for i := range values {
			values[i] = math.Exp(random.NormFloat64())
		}
		for _, combiner := range []ir.Combiner{ir.Adding, ir.Multiplying} {
			want := scanned(t, New(machine.Host(), 1), ir.F64, combiner, shape, values)
			for _, workers := range []int{2, 16} {
				if !bytes.Equal(ir.Bytes(scanned(t, New(machine.Host(), workers), ir.F64, combiner, shape, values)), ir.Bytes(want)) {
					t.Errorf("combiner %d on %v differs with %d workers", combiner, shape, workers)
				}
			}
		}
	}
}
