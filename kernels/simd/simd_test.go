package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// lengths reach every tail of every loop, and the engine's block.
func lengths() []int {
	all := []int{255, 1000, 1024}
	for n := range 70 {
		all = append(all, n)
	}
	return all
}

func bothTypes(t *testing.T, single, double func(*testing.T)) {
	t.Run("f32", single)
	t.Run("f64", double)
}

func edgeValues[T Float]() []T {
	tiny, normal, largest := math.SmallestNonzeroFloat64, smallestNormal, math.MaxFloat64
	if isSingle[T]() {
		tiny, normal, largest = math.SmallestNonzeroFloat32, 0x1p-126, math.MaxFloat32
	}
	var edges []T
	for _, v := range []float64{
		0, tiny, 3 * tiny, normal, 0.1, 0.5, 1, 1.5, 2.5, 3, math.Pi, 88.8, 709.9,
		0x1p20, 0x1p24, 0x1p40, 0x1p53, 1e30, largest, math.Inf(1), math.NaN(),
	} {
		edges = append(edges, T(v), -T(v))
	}
	return edges
}

// mixedValues are mostly ordinary numbers, with edge values and random bits among them.
func mixedValues[T Float](n int, seed uint64) []T {
	random, edges := rand.New(rand.NewPCG(seed, uint64(n))), edgeValues[T]()
	x := make([]T, n)
	for i := range x {
		switch kind := random.IntN(16); {
		case kind == 0:
			x[i] = edges[random.IntN(len(edges))]
		case kind == 1 && isSingle[T]():
			x[i] = T(math.Float32frombits(random.Uint32()))
		case kind == 1:
			x[i] = T(math.Float64frombits(random.Uint64()))
		default:
			x[i] = T(math.Ldexp(random.NormFloat64(), random.IntN(12)-4))
		}
	}
	return x
}

// edgePairs is every edge value with every other.
func edgePairs[T Float]() (x, y []T) {
	for _, a := range edgeValues[T]() {
		for _, b := range edgeValues[T]() {
			x, y = append(x, a), append(y, b)
		}
	}
	return x, y
}

// forOperands calls check with operands of every length, and with the edge pairs.
func forOperands[T Float](check func(x, y []T)) {
	for _, n := range lengths() {
		check(mixedValues[T](n, 1), mixedValues[T](n, 2))
	}
	check(edgePairs[T]())
}

// same tells the zeros apart, and takes all NaNs as one.
func same[T Number | uint8](a, b T) bool {
	x, y := float64(a), float64(b)
	return a == b && math.Signbit(x) == math.Signbit(y) || math.IsNaN(x) && math.IsNaN(y)
}

// expect checks that fill writes want(i) to each of n elements, and nothing around them.
func expect[T Number | uint8](t *testing.T, name string, n int, fill func(dst []T), want func(i int) T) {
	t.Helper()
	const margin, untouched = 33, 77
	padded := slices.Repeat([]T{untouched}, n+2*margin)
	fill(padded[margin:][:n])
	for place, got := range padded {
		i, wanted := place-margin, T(untouched)
		if i >= 0 && i < n {
			wanted = want(i)
		}
		if !same(got, wanted) {
			t.Fatalf("%s: element %d of %d is %v, want %v", name, i, n, got, wanted)
		}
	}
}

// expectUnary is expect, run apart from the source and then in place.
func expectUnary[T Float](t *testing.T, name string, f func(dst, x []T), x []T, want func(T) T) {
	t.Helper()
	wantAt := func(i int) T { return want(x[i]) }
	expect(t, name, len(x), func(dst []T) { f(dst, x) }, wantAt)
	expect(t, name+" in place", len(x), func(dst []T) { copy(dst, x); f(dst, dst) }, wantAt)
}

func expectBinary[T Float](t *testing.T, name string, f func(dst, x, y []T), x, y []T, want func(a, b T) T) {
	t.Helper()
	wantAt := func(i int) T { return want(x[i], y[i]) }
	expect(t, name, len(x), func(dst []T) { f(dst, x, y) }, wantAt)
	expect(t, name+" over x", len(x), func(dst []T) { copy(dst, x); f(dst, dst, y) }, wantAt)
	expect(t, name+" over y", len(x), func(dst []T) { copy(dst, y); f(dst, x, dst) }, wantAt)
}
