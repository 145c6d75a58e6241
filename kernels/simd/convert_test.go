package simd

import (
	"math"
	"testing"
)

func TestFromBools(t *testing.T) {
	bothTypes(t, testFromBools[float32], testFromBools[float64])
	t.Run("i64", testFromBools[int64])
}

func testFromBools[T Number](t *testing.T) {
	for _, n := range lengths() {
		x := randomBools(n, 1)
		expect(t, "from bools", n, func(dst []T) { FromBools(dst, x) }, func(i int) T { return T(x[i]) })
	}
}

func TestFromInts(t *testing.T) { bothTypes(t, testFromInts[float32], testFromInts[float64]) }

func testFromInts[T Float](t *testing.T) {
	const falseTie = 1<<60 + 1<<36 // one more, through float64, would round down as a float32
	for _, start := range []int64{-20, 1 << 24, 1<<51 - 20, -1<<51 - 2, 1 << 53, falseTie, math.MaxInt64 - 20} {
		for _, n := range lengths() {
			x := make([]int64, n)
			Iota(x, start, 1)
			expect(t, "from ints", n, func(dst []T) { FromInts(dst, x) }, func(i int) T { return T(x[i]) })
		}
	}
}

func TestWidenAndNarrow(t *testing.T) {
	forOperands(func(_, x []float32) {
		want := func(i int) float64 { return float64(x[i]) }
		expect(t, "widen", len(x), func(dst []float64) { Widen(dst, x) }, want)
	})
	forOperands(func(_, x []float64) {
		want := func(i int) float32 { return float32(x[i]) }
		expect(t, "narrow", len(x), func(dst []float32) { Narrow(dst, x) }, want)
	})
}

func TestIota(t *testing.T) {
	for _, step := range []int64{0, 1, -7, math.MaxInt64 / 5} {
		for _, n := range lengths() {
			want := func(i int) int64 { return 3 + int64(i)*step }
			expect(t, "iota", n, func(dst []int64) { Iota(dst, 3, step) }, want)
		}
	}
}
