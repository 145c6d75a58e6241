package ops

import (
	"github.com/clrepl/clrepl/kernels/maths"
)

func complexRows() []Op {
	x, y := param(0), param(1)
	return []Op{{
		Name: "complex", code: Complex, Params: names("re im"), Defaults: []float64{0}, result: givesComplex,
		Help: "re + im*1i", Example: "complex([1, 2], 3)",
		real:        whole2("make_cplxv(x, y)", func(x, y element) element { return element{Re: x.Re, Im: y.Re} }),
		complex:     whole2("complex_join_lanes(x, y)", maths.Join),
		derivatives: "1; 1i",
	}, {
		Name: "real", code: Real, Aliases: names("real_part"), Help: "the real part", Example: "real([1+2i])", result: givesReal,
		real:        unchanged(),
		complex:     measure("x.re", func(z element) value { return z.Re }),
		derivatives: "1",
	}, {
		Name: "imag", code: Imag, Aliases: names("imag_part"), Help: "the imaginary part", Example: "imag([1+2i])", result: givesReal,
		real:               plain1("(realv)(0.0)", func(x value) value { return x.Const(0) }),
		complex:            measure("x.im", func(z element) value { return z.Im }),
		derivatives:        "0",
		complexDerivatives: "-1i",
	}, {
		Name: "conj", code: Conj, Help: "the complex conjugate", Example: "conj([1+2i])",
		real:                unchanged(),
		complex:             whole1("make_cplxv(x.re, -x.im)", element.Conj),
		derivatives:         "1",
		complexDerivatives:  "0",
		conjugateDerivative: "1",
	}, {
		Name: "angle", Help: "the angle in the complex plane, from -pi to pi", Example: "angle([1i, -1])", ULP: 4, result: givesReal,
		real:               plain1("atan2((realv)(0.0), x)", maths.Angle),
		complex:            measure("atan2(x.im, x.re)", maths.ComplexAngle),
		derivatives:        "0",
		complexDerivatives: "where(x == 0, 0, -1i / x)",
	}, {
		Name: "abs2", code: Abs2, Help: "the squared magnitude", Example: "abs2([3+4i])", result: givesReal,
		real:               plain1("x * x", func(x value) value { return x.Mul(x) }),
		complex:            measure("x.re * x.re + x.im * x.im", func(z element) value { return z.Re.Mul(z.Re).Add(z.Im.Mul(z.Im)) }),
		derivatives:        "2 * x",
		complexDerivatives: "2 * conj(x)",
	}, {
		Name: "expj", code: Expj, Help: "exp(1i * x)", Example: "expj([0, 1])", ULP: 4, result: givesComplex,
		real:        whole1("make_cplxv(real_cos(x), real_sin(x))", func(x element) element { return maths.Expj(x.Re) }),
		complex:     complex1("complex_exp(times_i(x))", maths.ComplexExpj),
		derivatives: "1i * r",
	}, {
		Name: "polar", Params: names("r angle"), Help: "r * expj(angle)", Example: "polar([1, 2], 0)", ULP: 5, result: givesComplex,
		real:        whole2("polar_lanes(x, y)", func(r, angle element) element { return maths.Polar(r.Re, angle.Re) }),
		derivatives: "expj(angle); 1i * r * expj(angle)",
	}, {
		Name: "conj_mul", Params: names("x y"), Help: "x * conj(y)", Example: "conj_mul([1+2i], 1i)",
		Formula: call(Mul, x, call(Conj, y)),
	}}
}
