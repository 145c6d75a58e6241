package simd

import (
	"slices"
	"testing"
)

// benchLength is about the engine's block, which stays in the first-level cache.
const benchLength = 1024

func BenchmarkF32(b *testing.B) { benchmarkRoutines[float32](b) }
func BenchmarkF64(b *testing.B) { benchmarkRoutines[float64](b) }

func benchmarkRoutines[T Float](b *testing.B) {
	dst, x, y := make([]T, benchLength), make([]T, benchLength), make([]T, benchLength)
	Uniform(x, 1, 0, 0)
	Uniform(y, 1, 1, 0)
	for i := range x {
		x[i], y[i] = 10*x[i], y[i]+1
	}
	bools, ints := randomBools(benchLength, 1), make([]int64, benchLength)
	largeAngles := slices.Repeat([]T{1e7}, benchLength)
	for _, c := range []struct {
		name string
		run  func()
	}{
		{"add", func() { Add(dst, x, y) }},
		{"div", func() { Div(dst, x, y) }},
		{"maximum", func() { Maximum(dst, x, y) }},
		{"fma", func() { FMA(dst, x, y, x) }},
		{"rem", func() { Rem(dst, x, y) }},
		{"sqrt", func() { Sqrt(dst, x) }},
		{"exp", func() { Exp(dst, x) }},
		{"log", func() { Log(dst, x) }},
		{"tanh", func() { Tanh(dst, x) }},
		{"sin", func() { Sin(dst, x) }},
		{"sin-large", func() { Sin(dst, largeAngles) }},
		{"cos", func() { Cos(dst, x) }},
		{"select", func() { Select(dst, bools, x, y) }},
		{"less", func() { Less(bools, x, y) }},
		{"from-bools", func() { FromBools(dst, bools) }},
		{"from-ints", func() { FromInts(dst, ints) }},
		{"sum", func() { dst[0] = Sum(x) }},
		{"max", func() { dst[0] = Max(x) }},
		{"uniform", func() { Uniform(dst, 1, 2, 0) }},
		{"exp-loop", func() { mapLoop(dst, x, ExpOf) }},
		{"sin-loop", func() { mapLoop(dst, x, SinOf) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				c.run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchLength), "ns/element")
		})
	}
}
