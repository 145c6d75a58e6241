package simd

import (
	"math"
	"slices"
	"testing"
)

func TestSum(t *testing.T) { bothTypes(t, testSum[float32], testSum[float64]) }

func testSum[T Float](t *testing.T) {
	for _, n := range append(lengths(), 1025, 2048, 3073, 5000) {
		x := make([]T, n)
		for i := range x {
			x[i] = T(i + 1)
		}
		if got, want := Sum(x), T(n*(n+1)/2); got != want {
			t.Errorf("the sum of 1 to %d is %v, want %v", n, got, want)
		}
	}
	for n := 0; n <= sumLeaf; n += 32 {
		x := make([]T, n)
		Uniform(x, 1, uint64(n), 0)
		if _, want := sumGroups(x); Sum(x) != want {
			t.Errorf("the sum of %d is %v, but %v by the Go loop", n, Sum(x), want)
		}
	}
}

func TestLongSumStaysAccurate(t *testing.T) {
	const n, term = 1 << 20, float32(0.1)
	if got := Sum(slices.Repeat([]float32{term}, n)); math.Abs(float64(got/(n*term)-1)) > 1e-6 {
		t.Errorf("got %v, want %v", got, n*term)
	}
}

func TestMinAndMax(t *testing.T) { bothTypes(t, testMinAndMax[float32], testMinAndMax[float64]) }

func testMinAndMax[T Float](t *testing.T) {
	usual, odd := edgePairs[T]()
	for _, n := range []int{1, 5, 67} {
		for pair := range usual {
			for place := range n {
				x := slices.Repeat(usual[pair:pair+1], n)
				x[place] = odd[pair]
				if !same(Min(x), slices.Min(x)) || !same(Max(x), slices.Max(x)) {
					t.Fatalf("got %v and %v for %v", Min(x), Max(x), x)
				}
			}
		}
	}
}

func TestSumInts(t *testing.T) {
	const step = math.MaxInt64 / 999 // large enough to wrap
	for _, n := range lengths() {
		x := make([]int64, n)
		Iota(x, step, step)
		if got, want := SumInts(x), int64(n*(n+1)/2)*step; got != want {
			t.Errorf("the sum of %d is %d, want %d", n, got, want)
		}
	}
}
