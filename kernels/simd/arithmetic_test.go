package simd

import (
	"math"
	"math/big"
	"testing"
)

func TestBinary(t *testing.T) { bothTypes(t, testBinary[float32], testBinary[float64]) }

func testBinary[T Float](t *testing.T) {
	for _, c := range []struct {
		name          string
		routine, loop func(dst, x, y []T)
		want          func(a, b T) T
	}{
		{"add", Add[T], addLoop[T], func(a, b T) T { return a + b }},
		{"sub", Sub[T], subLoop[T], func(a, b T) T { return a - b }},
		{"mul", Mul[T], mulLoop[T], func(a, b T) T { return a * b }},
		{"div", Div[T], divLoop[T], func(a, b T) T { return a / b }},
		{"minimum", Minimum[T], minimumLoop[T], func(a, b T) T { return min(a, b) }},
		{"maximum", Maximum[T], maximumLoop[T], func(a, b T) T { return max(a, b) }},
		{"rem", Rem[T], remLoop[T], wantRem[T]},
	} {
		forOperands(func(x, y []T) {
			expectBinary(t, c.name, c.routine, x, y, c.want)
			expectBinary(t, c.name+" loop", c.loop, x, y, c.want)
		})
	}
}

func wantRem[T Float](x, y T) T {
	r := math.Mod(float64(x), float64(y))
	if r == 0 || x == 0 && y == 0 {
		return 0
	}
	return T(r)
}

func TestRemHardCases(t *testing.T) {
	bothTypes(t, testRemHardCases[float32], testRemHardCases[float64])
}

func testRemHardCases[T Float](t *testing.T) {
	// One at a time, so that a huge quotient does not send its neighbours to the Go loop.
	x, y := edgePairs[T]()
	for i := range x {
		expectBinary(t, "edge", Rem[T], x[i:i+1], y[i:i+1], wantRem)
	}
	// Near a multiple of the divisor, the rounded quotient is often one too large.
	y = mixedValues[T](200, 3)
	for power := range 60 {
		x := make([]T, len(y))
		for i := range x {
			x[i] = y[i] * T(1<<power+i)
		}
		expectBinary(t, "near a multiple", Rem[T], x, y, wantRem)
	}
}

func TestUnary(t *testing.T) { bothTypes(t, testUnary[float32], testUnary[float64]) }

func testUnary[T Float](t *testing.T) {
	for _, c := range []struct {
		name          string
		routine, loop func(dst, x []T)
		want          func(float64) float64
	}{
		{"neg", Neg[T], negLoop[T], func(a float64) float64 { return -a }},
		{"abs", Abs[T], absLoop[T], math.Abs},
		{"sqrt", Sqrt[T], sqrtLoop[T], math.Sqrt},
		{"floor", Floor[T], floorLoop[T], math.Floor},
		{"ceil", Ceil[T], ceilLoop[T], math.Ceil},
		{"trunc", Trunc[T], truncLoop[T], math.Trunc},
		{"round", Round[T], roundLoop[T], math.RoundToEven},
	} {
		want := func(a T) T { return T(c.want(float64(a))) }
		forOperands(func(_, x []T) {
			expectUnary(t, c.name, c.routine, x, want)
			expectUnary(t, c.name+" loop", c.loop, x, want)
		})
	}
}

func TestFMA(t *testing.T) { bothTypes(t, testFMA[float32], testFMA[float64]) }

func testFMA[T Float](t *testing.T) {
	check := func(x, y, z []T) {
		want := func(i int) T { return wantFMA(x[i], y[i], z[i]) }
		expect(t, "fma", len(x), func(dst []T) { copy(dst, z); FMA(dst, x, y, dst) }, want)
		expect(t, "fma loop", len(x), func(dst []T) { fmaLoop(dst, x, y, z) }, want)
	}
	forOperands(func(x, y []T) { check(x, y, mixedValues[T](len(x), 3)) })
	// These products lie halfway between two float32s, and z is too small to move a float64.
	const a = 1 + 0x1p-12
	check([]T{a, a, -a, -a}, []T{a, a, a, a}, []T{0x1p-80, -0x1p-80, 0x1p-80, -0x1p-80})
}

func wantFMA[T Float](x, y, z T) T {
	wide := math.FMA(float64(x), float64(y), float64(z))
	if !isSingle[T]() || math.IsNaN(wide) || math.IsInf(wide, 0) {
		return T(wide)
	}
	exact := big.NewFloat(float64(x) * float64(y)).SetPrec(1000)
	rounded, _ := exact.Add(exact, big.NewFloat(float64(z))).Float32()
	return T(rounded)
}
