package ops

import (
	"math"

	"github.com/clrepl/clrepl/kernels/maths"
	"github.com/clrepl/clrepl/kernels/simd"
)

func specialRows() []Op {
	x := param(0)
	return []Op{{
		Name: "floor", code: Floor, Help: "x rounded down", Example: "floor([1.5, -1.5])", common: true,
		real:        loop1("floor(x)", simd.Floor[float32], simd.Floor[float64]),
		derivatives: "0",
	}, {
		Name: "ceil", code: Ceil, Help: "x rounded up", Example: "ceil([1.5, -1.5])",
		real:        loop1("ceil(x)", simd.Ceil[float32], simd.Ceil[float64]),
		derivatives: "0",
	}, {
		Name: "trunc", code: Trunc, Help: "x rounded toward zero", Example: "trunc([1.5, -1.5])",
		real:        loop1("trunc(x)", simd.Trunc[float32], simd.Trunc[float64]),
		derivatives: "0",
	}, {
		Name: "frac", code: Frac, Help: "x - trunc(x)", Example: "frac([1.5, -1.25])",
		Formula: call(Sub, x, call(Trunc, x)),
	}, {
		Name: "round", code: Round, Help: "the nearest whole number, or the nearest with that many decimals; halves go to the even one", Example: "round([0.5, 1.5, 2.6])",
		real:        loop1("rint(x)", simd.Round[float32], simd.Round[float64]),
		complex:     loop1("make_cplxv(rint(x.re), rint(x.im))", simd.Round[float32], simd.Round[float64]),
		derivatives: "0",
	}, {
		Name: "erf", Help: "error function", Example: "erf([0, 1])", ULP: 16,
		real:        real1("erf(x)", math.Erf),
		derivatives: "2 / sqrt(pi) * exp(-x^2)",
	}, {
		Name: "erfc", Help: "1 - erf(x), accurate for large x", Example: "erfc([0, 10])", ULP: 16,
		real:        real1("erfc(x)", math.Erfc),
		derivatives: "-2 / sqrt(pi) * exp(-x^2)",
	}, {
		Name: "gamma", code: Gamma, Help: "gamma function: (x - 1)! for whole x", Example: "gamma([5, 0.5])", ULP: 16,
		real:        real1("whole_if_counts(tgamma(x), x, x)", maths.Gamma),
		derivatives: "r * digamma(x)",
	}, {
		Name: "lgamma", Help: "log(abs(gamma(x))), without overflow", Example: "lgamma([1, 1000])", ULP: 16,
		real:        real1("lgamma(x)", maths.Lgamma),
		derivatives: "digamma(x)",
	}, {
		Name: "copysign", code: Copysign, Params: names("x y"), Help: "the magnitude of x with the sign of y", Example: "copysign([1, -2], -1)",
		real:        real2("copysign(x, y)", math.Copysign),
		derivatives: "sign(x) * sign(r); 0",
	}, {
		Name: "isnan", code: IsNaN, Help: "whether x, or a part of it, is nan", Example: "isnan([1, nan])", result: givesBool, common: true,
		real:    loop1("x != x", maths.AreNaN[float32], maths.AreNaN[float64]),
		complex: loop1("(x.re != x.re) | (x.im != x.im)", maths.AreNaNPairs[float32], maths.AreNaNPairs[float64]),
	}, {
		Name: "isinf", Help: "whether x, or a part of it, is infinite", Example: "isinf([1, -inf])", result: givesBool,
		real:    loop1("fabs(x) > REAL_MAX", maths.AreInf[float32], maths.AreInf[float64]),
		complex: loop1("(fabs(x.re) > REAL_MAX) | (fabs(x.im) > REAL_MAX)", maths.AreInfPairs[float32], maths.AreInfPairs[float64]),
	}, {
		Name: "isfinite", code: IsFinite, Help: "whether x is neither infinite nor nan", Example: "isfinite([1, inf, nan])", result: givesBool,
		real:    loop1("fabs(x) <= REAL_MAX", simd.AreFinite[float32], simd.AreFinite[float64]),
		complex: loop1("(fabs(x.re) <= REAL_MAX) & (fabs(x.im) <= REAL_MAX)", maths.AreFinitePairs[float32], maths.AreFinitePairs[float64]),
	}}
}
