package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// One element goes through the Go form, and a long run through the assembly.
func TestWideRoutinesGiveTheBitsOfTheirScalarForms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	special := []float64{0, math.Copysign(0, -1), 1, -1, -2.5, 1e-310, 1e-200, 1e200, math.Inf(1), math.Inf(-1), math.NaN()}
	x, y := make([]float64, 20000), make([]float64, 20000)
	for i := range x {
		x[i], y[i] = math.Exp(random.NormFloat64()*float64(1+i/2000)), 20*random.NormFloat64()
		if i%41 == 0 {
			x[i] = special[random.IntN(len(special))]
		} else if i%83 == 0 {
			y[i] = special[random.IntN(len(special))]
		}
	}
	compare := func(name string, f func(dst, x, y []float64), x, y []float64) {
		got, want := make([]float64, len(x)), []float64{0}
		f(got, x, y)
		for i := range got {
			f(want, x[i:], y[i:])
			if math.Float64bits(got[i]) != math.Float64bits(want[0]) && !(math.IsNaN(got[i]) && math.IsNaN(want[0])) {
				t.Errorf("%s of %v and %v is %v in a run, and %v alone", name, x[i], y[i], got[i], want[0])
				return
			}
		}
	}
	compare("pow", Pow, x, y)
	compare("hypot", Hypot, x, y)
	for halves := -2 * longestPower; halves <= 2*longestPower; halves++ {
		compare("a short power", Pow, x[:3000], slices.Repeat([]float64{float64(halves) / 2}, 3000))
	}
	for name, f := range map[string]func(dst, x []float64){"exp2": Exp2[float64], "exp10": Exp10[float64], "log2": Log2[float64], "log10": Log10[float64]} {
		compare(name, func(dst, x, _ []float64) { f(dst, x) }, slices.Concat(x, y), slices.Concat(x, y))
	}
}

func TestShortPowersAgreeWithTheGeneralMethod(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		x, y := 8*random.Float64(), float64(random.IntN(4*longestPower)-2*longestPower)/2
		high, low := WideLog(x)
		got, want := PowOf(x, y), WideExp(wideTimes(high, low, y))
		if apart := int64(math.Float64bits(got) - math.Float64bits(want)); max(apart, -apart) > 1 {
			t.Fatalf("%v^%v is %v, and by logarithms %v", x, y, got, want)
		}
	}
}

func TestSinglePowersAreTheSameInARunAsAlone(t *testing.T) {
	x := []float32{0, float32(math.Inf(-1)), -1.5, 1e-30, 3e20, 0.7, 1.01, -9, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	for y := float32(-longestPower); y <= longestPower; y += 0.5 {
		got, want := make([]float32, len(x)), []float32{0}
		Pow(got, x, slices.Repeat([]float32{y}, len(x)))
		for i := range x {
			exact := float32(PowOf(float64(x[i]), float64(y)))
			Pow(want, x[i:], []float32{y})
			if !math.IsNaN(float64(exact)) && (got[i] != want[0] || got[i] != exact) {
				t.Errorf("%v^%v is %v in a run and %v alone, want %v", x[i], y, got[i], want[0], exact)
			}
		}
	}
}
