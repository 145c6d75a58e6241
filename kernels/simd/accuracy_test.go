package simd

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

const allowedULP = 2

type function[T Float] struct {
	routine func(dst, x []T)
	scalar  func(float64) float64
}

func functions[T Float]() map[string]function[T] {
	return map[string]function[T]{
		"exp":  {Exp[T], ExpOf},
		"log":  {Log[T], LogOf},
		"tanh": {Tanh[T], TanhOf},
		"sin":  {Sin[T], SinOf},
		"cos":  {Cos[T], CosOf},
		"tan":  {func(dst, x []T) { mapLoop(dst, x, TanOf) }, TanOf},
	}
}

func (f function[T]) alone(x T) T {
	dst := []T{x}
	f.routine(dst, dst)
	return dst[0]
}

// ulp is the spacing of T at x.
func ulp[T Float](x float64) float64 {
	if isSingle[T]() {
		return math.Ldexp(1, max(math.Ilogb(x), -126)-23)
	}
	return math.Ldexp(1, max(math.Ilogb(x), -1022)-52)
}

// errorULP is the distance from got to the true value, which lies offset ULP above want.
func errorULP[T Float](got T, want, offset float64) float64 {
	if rounded := float64(T(want)); math.IsNaN(rounded) || math.IsInf(rounded, 0) || math.IsNaN(float64(got)) {
		if same(got, T(want)) {
			return 0
		}
		return math.Inf(1)
	}
	return math.Abs((float64(got)-want)/ulp[T](want) - offset)
}

func TestAgainstReference(t *testing.T) {
	text, err := os.ReadFile("testdata/reference.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		var name string
		var size int
		var x, want, offset float64
		if _, err := fmt.Sscan(line, &name, &size, &x, &want, &offset); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		if size == 32 {
			checkReference(t, name, float32(x), want, offset)
		} else {
			checkReference(t, name, x, want, offset)
		}
	}
}

func checkReference[T Float](t *testing.T, name string, x T, want, offset float64) {
	t.Helper()
	f := functions[T]()[name]
	for _, got := range []T{f.alone(x), T(f.scalar(float64(x)))} {
		if distance := errorULP(got, want, offset); distance > allowedULP {
			t.Errorf("%s(%T %v) is %v, %.2f ULP from %v", name, x, x, got, distance, want)
		}
	}
}

func TestSpecialValues(t *testing.T) {
	bothTypes(t, testSpecialValues[float32], testSpecialValues[float64])
}

func testSpecialValues[T Float](t *testing.T) {
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	for name, pairs := range map[string][][2]float64{
		"exp":  {{0, 1}, {minusZero, 1}, {inf, inf}, {-inf, 0}, {1e30, inf}, {-1e30, 0}, {nan, nan}},
		"log":  {{1, 0}, {0, -inf}, {minusZero, -inf}, {-1, nan}, {inf, inf}, {-inf, nan}, {nan, nan}},
		"tanh": {{0, 0}, {minusZero, minusZero}, {inf, 1}, {-inf, -1}, {1000, 1}, {nan, nan}},
		"sin":  {{0, 0}, {minusZero, minusZero}, {math.Pi / 2, 1}, {inf, nan}, {-inf, nan}, {nan, nan}},
		"cos":  {{0, 1}, {minusZero, 1}, {math.Pi, -1}, {inf, nan}, {-inf, nan}, {nan, nan}},
		"tan":  {{0, 0}, {minusZero, minusZero}, {inf, nan}, {-inf, nan}, {nan, nan}},
	} {
		f := functions[T]()[name]
		for _, pair := range pairs {
			x, want := T(pair[0]), T(pair[1])
			if got, scalar := f.alone(x), T(f.scalar(float64(x))); !same(got, want) || !same(scalar, want) {
				t.Errorf("%s(%v) is %v, and %v as a scalar, want %v", name, x, got, scalar, want)
			}
		}
	}
}

func TestNeighboursDoNotMatter(t *testing.T) {
	bothTypes(t, testNeighbours[float32], testNeighbours[float64])
}

func testNeighbours[T Float](t *testing.T) {
	for name, f := range functions[T]() {
		forOperands(func(_, x []T) { expectUnary(t, name, f.routine, x, f.alone) })
	}
}

func TestDoublesMatchScalars(t *testing.T) {
	x := append(mixedValues[float64](50_000, 4), edgeValues[float64]()...)
	for name, f := range functions[float64]() {
		expectUnary(t, name, f.routine, x, f.scalar)
	}
}

func TestSinglesAcrossTheirRange(t *testing.T) {
	const stride = 20011 // a prime, so that the low bits vary
	x := make([]float32, math.MaxUint32/stride)
	for i := range x {
		x[i] = math.Float32frombits(uint32(i) * stride)
	}
	dst := make([]float32, len(x))
	for name, f := range functions[float32]() {
		f.routine(dst, x)
		for i, got := range dst {
			want := f.scalar(float64(x[i]))
			if distance := errorULP(got, want, 0); distance > allowedULP {
				t.Fatalf("%s(%v) is %v, %.2f ULP from %v", name, x[i], got, distance, want)
			}
		}
	}
}
