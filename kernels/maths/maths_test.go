package maths

import (
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

// Package gpu compares every function with mpmath's values. These tests hold what that cannot: exact results, dense
// sweeps, and the same bits on every target.

type number interface{ int64 | float32 | float64 }

func typeOf[T number]() ir.Type {
	if T(1)/2 == 0 {
		return ir.I64
	} else if unsafe.Sizeof(T(0)) == 4 {
		return ir.F32
	}
	return ir.F64
}

// apply fails unless single lanes and whole registers give the same on every target.
func apply[T number](t *testing.T, f func(x, y Value) Value, x, y []T) []T {
	t.Helper()
	var first []T
	typ, frame := typeOf[T](), new(machine.Frame)
	for _, target := range machine.Available() {
		for _, lanes := range []int{1, 16} {
			got := make([]T, len(x))
			copy(frame.Words(3), []int64{machine.Address(frame, got), machine.Address(frame, x), machine.Address(frame, y)})
			vector.Compile(target, 3, func(b *vector.Builder) {
				counter := b.Var(b.Word(0))
				for _, lanes := range []int{lanes, 1} {
					b.Advance(counter, b.Word(len(x)), lanes, func(i Value) {
						at := func(array int) vector.Address { return b.Argument(vector.Word, array).Address().At(i, typ.Size()) }
						at(0).StoreElements(typ, lanes, Complex{Re: f(at(1).LoadElements(typ, lanes).Re, at(2).LoadElements(typ, lanes).Re).AsWord()})
					})
				}
			}).Run(frame)
			if first == nil {
				first = got
			}
			expect(t, target.String(), x, y, got, func(i int) T { return first[i] })
		}
	}
	runtime.KeepAlive(y)
	return first
}

func expect[T number](t *testing.T, name string, x, y, got []T, want func(i int) T) {
	t.Helper()
	for i, a := range got {
		if b := want(i); (a != b || math.Signbit(float64(a)) != math.Signbit(float64(b))) && (!math.IsNaN(float64(a)) || !math.IsNaN(float64(b))) {
			t.Fatalf("%s of %v and %v: got %v, want %v", name, x[i], y[i], a, b)
		}
	}
}

func unary(f func(Value) Value) func(x, _ Value) Value { return func(x, _ Value) Value { return f(x) } }

func TestSinglesAcrossTheirRange(t *testing.T) {
	var x []float32
	for bits := uint64(0); bits < 1<<32; bits += 214_013 {
		x = append(x, math.Float32frombits(uint32(bits)))
	}
	lgamma := func(x float64) float64 { y, _ := math.Lgamma(math.Abs(x)); return y }
	for name, c := range map[string]struct {
		f     func(Value) Value
		want  func(float64) float64
		bound float64
	}{
		"exp": {Exp, math.Exp, 1}, "exp2": {Exp2, math.Exp2, 1}, "exp10": {Exp10, func(x float64) float64 { return math.Pow(10, x) }, 1}, "expm1": {Expm1, math.Expm1, 2},
		"log": {Log, math.Log, 1}, "log2": {Log2, math.Log2, 2}, "log10": {Log10, math.Log10, 2}, "log1p": {Log1p, math.Log1p, 2}, "cbrt": {Cbrt, math.Cbrt, 1},
		"sin": {Sin, math.Sin, 2}, "cos": {Cos, math.Cos, 2}, "tan": {Tan, math.Tan, 4}, "asin": {Asin, math.Asin, 3}, "acos": {Acos, math.Acos, 2}, "atan": {Atan, math.Atan, 2},
		"sinh": {Sinh, math.Sinh, 2}, "cosh": {Cosh, math.Cosh, 2}, "tanh": {Tanh, math.Tanh, 3}, "asinh": {Asinh, math.Asinh, 3}, "acosh": {Acosh, math.Acosh, 3},
		"atanh": {Atanh, math.Atanh, 3}, "erf": {Erf, math.Erf, 3}, "erfc": {Erfc, math.Erfc, 6}, "gamma": {Gamma, math.Gamma, 1},
		"x^0.3":  {func(x Value) Value { return Pow(x, x.Const(0.3)) }, func(x float64) float64 { return math.Pow(x, float64(float32(0.3))) }, 0.6},
		"x^-300": {func(x Value) Value { return Pow(x, x.Const(-300)) }, func(x float64) float64 { return math.Pow(x, -300) }, 0.6},
		"1.25^x": {func(x Value) Value { return Pow(x.Const(1.25), x) }, func(x float64) float64 { return math.Pow(1.25, x) }, 0.6},
		"lgamma": {func(x Value) Value { return Lgamma(x.Abs()) }, lgamma, 2},
	} {
		for i, got := range apply(t, unary(c.f), x, x) {
			want := c.want(float64(x[i]))
			_, exponent := math.Frexp(max(math.Abs(want), 0x1p-126))
			if got != float32(want) && !(math.Abs(float64(got)-want) <= math.Ldexp(c.bound, exponent-24)) && !(math.IsNaN(want) && math.IsNaN(float64(got))) {
				t.Errorf("%s(%v) = %v, want %v", name, x[i], got, want)
				break
			}
		}
	}
}

func exactResults[T float32 | float64](t *testing.T, tens, twos, factorials int) {
	list := func(from, to int, f func(n float64) float64) (x []T) {
		for n := from; n <= to; n++ {
			x = append(x, T(f(float64(n))))
		}
		return x
	}
	same := func(n float64) float64 { return n }
	ten := func(n float64) float64 { return math.Pow10(int(n)) }
	check := func(name string, f func(Value) Value, x, want []T) {
		expect(t, name, x, x, apply(t, unary(f), x, x), func(i int) T { return want[i] })
	}
	check("exp10", Exp10, list(0, tens, same), list(0, tens, ten))
	check("log10", Log10, list(-30, 30, ten), list(-30, 30, same))
	check("exp2", Exp2, list(-twos, twos, same), list(-twos, twos, math.Exp2))
	check("log2", Log2, list(-twos, twos, math.Exp2), list(-twos, twos, same))
	check("pow", func(y Value) Value { return Pow(y.Const(2), y) }, list(-twos, twos, same), list(-twos, twos, math.Exp2))
	check("cbrt", Cbrt, list(-255, 255, func(n float64) float64 { return n * n * n }), list(-255, 255, same))
	check("gamma", Gamma, list(1, factorials, same), list(1, factorials, math.Gamma))
	check("atan", Atan, []T{1, T(math.Inf(-1))}, []T{math.Pi / 4, -math.Pi / 2})
	check("acos", Acos, []T{1, 0, -1}, []T{0, math.Pi / 2, math.Pi})
}

func TestResultsThatAFloatHoldsAreExact(t *testing.T) {
	exactResults[float32](t, 10, 127, 14)
	exactResults[float64](t, 22, 1023, 23)
}

func TestAConstantExponentGivesTheBitsOfAnyOther(t *testing.T) {
	random, x := rand.New(rand.NewPCG(1, 2)), []float64{0, math.Copysign(0, -1), 1, -1, 1e300, 1e-300, math.Inf(1), math.Inf(-1), math.NaN()}
	for range 100 {
		x = append(x, 3*random.NormFloat64())
	}
	for _, y := range []float64{0, 0.5, -0.5, 1, -1, 1.5, 2, -2, 3, 7, -12.5, 63.5, 64, 65, 0.3} {
		exponents := slices.Repeat([]float64{y}, len(x))
		want := apply(t, Pow, x, exponents)
		expect(t, "pow", x, exponents, apply(t, func(x, _ Value) Value { return Pow(x, x.Const(y)) }, x, exponents), func(i int) float64 { return want[i] })
		expect(t, "Go's pow", x, exponents, want, func(i int) float64 {
			if theirs := math.Pow(x[i], y); !(math.Abs(theirs-want[i]) < 1e-13*math.Abs(theirs)) && (y != 0.5 || x[i] != 0) {
				return theirs
			}
			return want[i]
		})
	}
}

func TestRemaindersAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	x, y := make([]float64, 2000), make([]float64, 2000)
	for i := range x {
		spread := []int{10, 120, 2000}[i/700]
		x[i], y[i] = math.Ldexp(random.NormFloat64(), random.IntN(spread)-spread/2), math.Ldexp(random.NormFloat64(), random.IntN(spread)-spread/2-40)
	}
	expect(t, "rem", x, y, apply(t, Rem, x, y), func(i int) float64 { return math.Mod(x[i], y[i]) + 0 })
}

func TestIntegersDivideExactly(t *testing.T) {
	random, x, y := rand.New(rand.NewPCG(5, 6)), []int64{math.MinInt64, math.MinInt64, math.MaxInt64, 5}, []int64{-1, math.MinInt64, 0, 0}
	for i := range 1000 {
		least := i / 500 * 14 // of the shifts, so that half of the numbers fit a float
		x, y = append(x, int64(random.Uint64())>>(least+random.IntN(50))), append(y, int64(random.Uint64())>>(least+random.IntN(45))|1)
	}
	floor := func(x, y int64) int64 {
		if y == 0 {
			return 0
		}
		quotient, _ := new(big.Int).DivMod(new(big.Int).Mul(big.NewInt(x), big.NewInt(y)), new(big.Int).Mul(big.NewInt(y), big.NewInt(y)), new(big.Int))
		return quotient.Int64()
	}
	check := func(y []int64, divisor func(Value) Value) {
		with := func(f func(x, y Value) Value) []int64 {
			return apply(t, func(x, y Value) Value { return f(x, divisor(y)) }, x, y)
		}
		unlessZero := func(i int, r int64) int64 { return r * int64(min(uint64(y[i]), 1)) }
		expect(t, "idiv", x, y, with(FloorDiv), func(i int) int64 { return floor(x[i], y[i]) })
		expect(t, "mod", x, y, with(ModInts), func(i int) int64 { return unlessZero(i, x[i]-floor(x[i], y[i])*y[i]) })
		expect(t, "rem", x, y, with(RemInts), func(i int) int64 { return unlessZero(i, x[i]%(y[i]|int64(1-min(uint64(y[i]), 1)))) })
	}
	check(y, func(y Value) Value { return y })
	for _, constant := range []int64{1, 2, 3, 7, 64, 1_000_000_007, 1<<62 + 1, math.MaxInt64, -5} {
		check(slices.Repeat([]int64{constant}, len(x)), func(y Value) Value { return y.Pattern(uint64(constant)) })
	}
}

// The answers are the ones published with Random123.
func TestPhiloxKnownAnswers(t *testing.T) {
	for _, c := range []struct {
		seed, stream, block uint64
		want                [4]int64
	}{
		{0, 0, 0, [4]int64{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
		{math.MaxUint64, math.MaxUint64, math.MaxUint64, [4]int64{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
		{0x299f31d0_a4093822, 0x03707344_13198a2e, 0x85a308d3_243f6a88, [4]int64{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
	} {
		blocks := slices.Repeat([]int64{int64(c.block)}, 16)
		for word, want := range c.want {
			expect(t, "philox", blocks, blocks, apply(t, func(block, _ Value) Value {
				b := block.Builder()
				return Stream{Seed: b.Pattern(vector.Word, c.seed), Number: b.Pattern(vector.Word, c.stream)}.block(block)[word].And(block.Pattern(math.MaxUint32))
			}, blocks, blocks), func(int) int64 { return want })
		}
	}
}

func TestARunOfRandomNumbersIsEachByItself(t *testing.T) {
	for _, typ := range []vector.Type{vector.F32, vector.F64} {
		for _, first := range []int64{0, 1, 2, 1<<34 - 20} { // the last carries into the counter's second word
			positions := make([]int64, 40)
			for i := range positions {
				positions[i] = first + int64(i)
			}
			got := apply(t, func(position, _ Value) Value {
				b := position.Builder()
				s := Stream{typ, b.Word(-12345), b.Word(1<<40 + 3)}
				return s.From(position.Each()[0], position.Lanes()).To(vector.F64).Times(0x1p53).To(vector.I64)
			}, positions, positions)
			if sorted := slices.Sorted(slices.Values(got)); len(slices.Compact(sorted)) < len(got) || sorted[0] < 0 || slices.Max(got) >= 1<<53 {
				t.Errorf("the numbers, times 2^53, are %v", got)
			}
		}
	}
}
