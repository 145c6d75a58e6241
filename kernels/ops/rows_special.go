package ops

import (
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/maths"
)

func specialRows() []Op {
	x := param(0)
	return []Op{{
		Name: "floor", code: Floor, Help: "x rounded down", Example: "floor([1.5, -1.5])", common: true,
		real:        plain1("floor(x)", rounding(lir.Down)),
		derivatives: "0",
	}, {
		Name: "ceil", code: Ceil, Help: "x rounded up", Example: "ceil([1.5, -1.5])",
		real:        plain1("ceil(x)", rounding(lir.Up)),
		derivatives: "0",
	}, {
		Name: "trunc", code: Trunc, Help: "x rounded toward zero", Example: "trunc([1.5, -1.5])",
		real:        plain1("trunc(x)", rounding(lir.TowardZero)),
		derivatives: "0",
	}, {
		Name: "frac", code: Frac, Help: "x - trunc(x)", Example: "frac([1.5, -1.25])",
		Formula: call(Sub, x, call(Trunc, x)),
	}, {
		Name: "round", code: Round, Help: "the nearest whole number, or the nearest with that many decimals; halves go to the even one", Example: "round([0.5, 1.5, 2.6])",
		real:        plain1("rint(x)", rounding(lir.ToEven)),
		complex:     eachPart("make_cplxv(rint(x.re), rint(x.im))", rounding(lir.ToEven)),
		derivatives: "0",
	}, {
		Name: "erf", Help: "error function", Example: "erf([0, 1])", ULP: 16,
		real:        plain1("erf(x)", maths.Erf),
		derivatives: "2 / sqrt(pi) * exp(-x^2)",
	}, {
		Name: "erfc", Help: "1 - erf(x), accurate for large x", Example: "erfc([0, 10])", ULP: 16,
		real:        plain1("erfc(x)", maths.Erfc),
		derivatives: "-2 / sqrt(pi) * exp(-x^2)",
	}, {
		Name: "gamma", code: Gamma, Help: "gamma function: (x - 1)! for whole x", Example: "gamma([5, 0.5])", ULP: 16,
		real:        plain1("whole_if_counts(tgamma(x), x, x)", maths.Gamma),
		derivatives: "r * digamma(x)",
	}, {
		Name: "lgamma", Aliases: names("gammaln"), Help: "log(abs(gamma(x))), without overflow", Example: "lgamma([1, 1000])", ULP: 16,
		real:        plain1("lgamma(x)", maths.Lgamma),
		derivatives: "digamma(x)",
	}, {
		Name: "copysign", code: Copysign, Params: names("x y"), Help: "the magnitude of x with the sign of y", Example: "copysign([1, -2], -1)",
		real:        plain2("copysign(x, y)", value.Copysign),
		derivatives: "sign(x) * sign(r); 0",
	}, {
		Name: "isnan", code: IsNaN, Help: "whether x, or a part of it, is nan", Example: "isnan([1, nan])", result: givesBool, common: true,
		real:    plain1("x != x", value.IsNaN),
		complex: measure("(x.re != x.re) | (x.im != x.im)", maths.EitherNaN),
	}, {
		Name: "isinf", Help: "whether x, or a part of it, is infinite", Example: "isinf([1, -inf])", result: givesBool,
		real:    plain1("fabs(x) > REAL_MAX", value.IsInf),
		complex: measure("(fabs(x.re) > REAL_MAX) | (fabs(x.im) > REAL_MAX)", maths.EitherInf),
	}, {
		Name: "isfinite", code: IsFinite, Help: "whether x is neither infinite nor nan", Example: "isfinite([1, inf, nan])", result: givesBool,
		real:    plain1("fabs(x) <= REAL_MAX", value.IsFinite),
		complex: measure("(fabs(x.re) <= REAL_MAX) & (fabs(x.im) <= REAL_MAX)", maths.BothFinite),
	}}
}

func rounding(how lir.Rounding) func(value) value {
	return func(x value) value { return x.Round(how) }
}
