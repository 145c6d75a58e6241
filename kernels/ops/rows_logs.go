package ops

import (
	"github.com/clrepl/clrepl/kernels/maths"
)

func rootAndLogRows() []Op {
	x, y := param(0), param(1)
	return []Op{{
		Name: "sqrt", code: Sqrt, Help: "square root", Example: "sqrt([4, 2])", common: true,
		real:        plain1("sqrt(x)", value.Sqrt),
		complex:     complex1("complex_sqrt(x)", maths.ComplexSqrt),
		derivatives: "0.5 / r",
	}, {
		Name: "inv_sqrt", Help: "1 / sqrt(x)", Example: "inv_sqrt([4, 16])", ULP: 2,
		Formula: call(Recip, call(Sqrt, x)),
	}, {
		Name: "cbrt", code: Cbrt, Help: "cube root; of a complex x, the principal one", Example: "cbrt([8, -27])", ULP: 2,
		real:        plain1("cbrt(x)", maths.Cbrt),
		complex:     complex1("complex_cbrt(x)", maths.ComplexCbrt),
		derivatives: "1 / (3 * r^2)",
	}, {
		Name: "inv_cbrt", Help: "1 / cbrt(x)", Example: "inv_cbrt([8, 64])", ULP: 4,
		Formula: call(Recip, call(Cbrt, x)),
	}, {
		Name: "hypot", Params: names("x y"), Help: "sqrt(x*x + y*y), without overflow", Example: "hypot([3, 5], [4, 12])", ULP: 2,
		real:        plain2("real_hypot(x, y)", maths.Hypot),
		derivatives: "where(r == 0, 0, x / r); where(r == 0, 0, y / r)",
	}, {
		Name: "exp", code: Exp, Help: "e to the power x", Example: "exp([0, 1])", ULP: 3, common: true,
		real:        plain1("real_exp(x)", maths.Exp),
		complex:     complex1("complex_exp(x)", maths.ComplexExp),
		derivatives: "r",
	}, {
		Name: "exp2", code: Exp2, Help: "2 to the power x", Example: "exp2([3, -1])", ULP: 3,
		real:        plain1("exp2(x)", maths.Exp2),
		complex:     complex1("complex_exp2(x)", maths.ComplexExp2),
		derivatives: "r * log(2)",
	}, {
		Name: "exp10", Help: "10 to the power x", Example: "exp10([3, -1])", ULP: 3,
		real:        plain1("whole_if_counts(exp10(x), x, x)", maths.Exp10),
		complex:     complex1("complex_exp10(x)", maths.ComplexExp10),
		derivatives: "r * log(10)",
	}, {
		Name: "expm1", Help: "exp(x) - 1, accurate near 0", Example: "expm1([1e-20, 1])", ULP: 3,
		real:        plain1("expm1(x)", maths.Expm1),
		complex:     complex1("complex_expm1(x)", maths.ComplexExpm1),
		derivatives: "exp(x)",
	}, {
		Name: "log", code: Log, Aliases: names("ln"), Help: "natural logarithm", Example: "log([1, e])", ULP: 3, common: true,
		real:        plain1("log(x)", maths.Log),
		complex:     complex1("complex_log(x)", maths.ComplexLog),
		derivatives: "1 / x",
	}, {
		Name: "log2", code: Log2, Help: "logarithm to base 2", Example: "log2([8, 0.5])", ULP: 3,
		real:        plain1("real_log2(x)", maths.Log2),
		complex:     complex1("complex_log2(x)", maths.ComplexLog2),
		derivatives: "1 / (x * log(2))",
	}, {
		Name: "log10", code: Log10, Help: "logarithm to base 10", Example: "log10([1000, 0.1])", ULP: 3,
		real:        plain1("real_log10(x)", maths.Log10),
		complex:     complex1("complex_log10(x)", maths.ComplexLog10),
		derivatives: "1 / (x * log(10))",
	}, {
		Name: "log1p", Help: "log(1 + x), accurate near 0", Example: "log1p([1e-20, 1])", ULP: 2,
		real:        plain1("log1p(x)", maths.Log1p),
		complex:     complex1("complex_log1p(x)", maths.ComplexLog1p),
		derivatives: "1 / (1 + x)",
	}, {
		Name: "logn", Params: names("x base"), Help: "logarithm to any base", Example: "logn([9, 81], 3)", ULP: 5,
		Formula: call(Div, call(Log, x), call(Log, y)),
	}}
}
