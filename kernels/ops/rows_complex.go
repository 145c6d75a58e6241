package ops

import (
	"github.com/clrepl/clrepl/kernels/maths"
	"github.com/clrepl/clrepl/kernels/simd"
)

func complexRows() []Op {
	x, y := param(0), param(1)
	return []Op{{
		Name: "complex", code: Complex, Params: names("re im"), Defaults: []float64{0}, result: givesComplex,
		Help: "re + im*1i", Example: "complex([1, 2], 3)",
		real:    loop2("make_cplxv(x, y)", maths.MakePairs[float32], maths.MakePairs[float64]),
		complex: loop2("complex_join_lanes(x, y)", maths.JoinPairs[float32], maths.JoinPairs[float64]),
	}, {
		Name: "real", code: Real, Aliases: names("real_part"), Help: "the real part", Example: "real([1+2i])", result: givesReal,
		real:        unchanged(),
		complex:     loop1("x.re", simd.RealParts[float32], simd.RealParts[float64]),
		derivatives: "1",
	}, {
		Name: "imag", code: Imag, Aliases: names("imag_part"), Help: "the imaginary part", Example: "imag([1+2i])", result: givesReal,
		real:        zero("(realv)(0.0)"),
		complex:     loop1("x.im", simd.ImagParts[float32], simd.ImagParts[float64]),
		derivatives: "0",
	}, {
		Name: "conj", code: Conj, Help: "the complex conjugate", Example: "conj([1+2i])",
		real:        unchanged(),
		complex:     loop1("make_cplxv(x.re, -x.im)", maths.ConjPairs[float32], maths.ConjPairs[float64]),
		derivatives: "1",
	}, {
		Name: "angle", Help: "the angle in the complex plane, from -pi to pi", Example: "angle([1i, -1])", ULP: 4, result: givesReal,
		real:        real1("atan2((realv)(0.0), x)", maths.Angle),
		complex:     measure("atan2(x.im, x.re)", maths.ComplexAngle),
		derivatives: "0",
	}, {
		Name: "abs2", code: Abs2, Help: "the squared magnitude", Example: "abs2([3+4i])", result: givesReal,
		real:        loop1("x * x", maths.Squares[float32], maths.Squares[float64]),
		complex:     loop1("x.re * x.re + x.im * x.im", maths.Abs2Pairs[float32], maths.Abs2Pairs[float64]),
		derivatives: "2 * x",
	}, {
		Name: "expj", code: Expj, Help: "exp(1i * x)", Example: "expj([0, 1])", ULP: 4, result: givesComplex,
		real:    loop1("make_cplxv(real_cos(x), real_sin(x))", maths.Expj[float32], maths.Expj[float64]),
		complex: complex1("complex_exp(times_i(x))", maths.ComplexExpj),
	}, {
		Name: "polar", Params: names("r angle"), Help: "r * expj(angle)", Example: "polar([1, 2], 0)", ULP: 5, result: givesComplex,
		real: loop2("polar_lanes(x, y)", maths.Polar[float32], maths.Polar[float64]),
	}, {
		Name: "conj_mul", Params: names("x y"), Help: "x * conj(y)", Example: "conj_mul([1+2i], 1i)",
		Formula: call(Mul, x, call(Conj, y)),
	}}
}
