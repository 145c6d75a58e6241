package simd

import (
	"math/rand/v2"
	"testing"
)

func randomBools(n int, seed uint64) []uint8 {
	random := rand.New(rand.NewPCG(seed, uint64(n)))
	x := make([]uint8, n)
	for i := range x {
		x[i] = uint8(random.IntN(2))
	}
	return x
}

func TestCompare(t *testing.T) { bothTypes(t, testCompare[float32], testCompare[float64]) }

func testCompare[T Float](t *testing.T) {
	for _, c := range []struct {
		name    string
		routine func(dst []uint8, x, y []T)
		want    func(a, b T) bool
	}{
		{"less", Less[T], func(a, b T) bool { return a < b }},
		{"less or equal", LessEqual[T], func(a, b T) bool { return a <= b }},
		{"equal", Equal[T], func(a, b T) bool { return a == b }},
		{"not equal", NotEqual[T], func(a, b T) bool { return a != b }},
	} {
		forOperands(func(x, y []T) {
			want := func(i int) uint8 { return bit(c.want(x[i], y[i])) }
			expect(t, c.name, len(x), func(dst []uint8) { c.routine(dst, x, y) }, want)
		})
	}
}

func TestBoolOperations(t *testing.T) {
	for _, n := range lengths() {
		x, y := randomBools(n, 1), randomBools(n, 2)
		expect(t, "and", n, func(dst []uint8) { And(dst, x, y) }, func(i int) uint8 { return min(x[i], y[i]) })
		expect(t, "or", n, func(dst []uint8) { Or(dst, x, y) }, func(i int) uint8 { return max(x[i], y[i]) })
		expect(t, "not", n, func(dst []uint8) { Not(dst, x) }, func(i int) uint8 { return 1 - x[i] })
	}
}

func TestSelect(t *testing.T) { bothTypes(t, testSelect[float32], testSelect[float64]) }

func testSelect[T Float](t *testing.T) {
	forOperands(func(x, y []T) {
		cond := randomBools(len(x), 1)
		expect(t, "select", len(x), func(dst []T) { copy(dst, y); Select(dst, cond, x, dst) }, func(i int) T {
			if cond[i] == 1 {
				return x[i]
			}
			return y[i]
		})
	})
}
