package ops

import (
	"github.com/clrepl/clrepl/kernels/maths"
)

func angleRows() []Op {
	x := param(0)
	return []Op{{
		Name: "sin", code: Sin, Help: "sine of x radians", Example: "sin([0, pi/2])", ULP: 4, common: true,
		real:        plain1("real_sin(x)", maths.Sin),
		complex:     complex1("over_i(complex_sinh(times_i(x)))", maths.ComplexSin),
		derivatives: "cos(x)",
	}, {
		Name: "cos", code: Cos, Help: "cosine of x radians", Example: "cos([0, pi])", ULP: 4, common: true,
		real:        plain1("real_cos(x)", maths.Cos),
		complex:     complex1("complex_cosh(times_i(x))", maths.ComplexCos),
		derivatives: "-sin(x)",
	}, {
		Name: "tan", code: Tan, Help: "tangent of x radians", Example: "tan([0, pi/4])", ULP: 5,
		real:        plain1("real_tan(x)", maths.Tan),
		complex:     complex1("over_i(complex_tanh(times_i(x)))", maths.ComplexTan),
		derivatives: "1 + r^2",
	}, {
		Name: "cot", Help: "1 / tan(x)", Example: "cot([pi/4, 1])", ULP: 6,
		Formula: call(Recip, call(Tan, x)),
	}, {
		Name: "sec", Help: "1 / cos(x)", Example: "sec([0, pi/3])", ULP: 5,
		real:        plain1("1.0 / real_cos(x)", maths.Sec),
		complex:     complex1("complex_sech(times_i(x))", maths.ComplexSec),
		derivatives: "r * tan(x)",
	}, {
		Name: "csc", Help: "1 / sin(x)", Example: "csc([pi/2, pi/6])", ULP: 5,
		real:        plain1("1.0 / real_sin(x)", maths.Csc),
		complex:     complex1("times_i(complex_csch(times_i(x)))", maths.ComplexCsc),
		derivatives: "-r / tan(x)",
	}, {
		Name: "sinh", Help: "hyperbolic sine", Example: "sinh([0, 1])", ULP: 4,
		real:        plain1("real_sinh(x)", maths.Sinh),
		complex:     complex1("complex_sinh(x)", maths.ComplexSinh),
		derivatives: "cosh(x)",
	}, {
		Name: "cosh", Help: "hyperbolic cosine", Example: "cosh([0, 1])", ULP: 4,
		real:        plain1("real_cosh(x)", maths.Cosh),
		complex:     complex1("complex_cosh(x)", maths.ComplexCosh),
		derivatives: "sinh(x)",
	}, {
		Name: "tanh", code: Tanh, Help: "hyperbolic tangent", Example: "tanh([0, 1])", ULP: 5, common: true,
		real:               plain1("real_tanh(x)", maths.Tanh),
		complex:            complex1("complex_tanh(x)", maths.ComplexTanh),
		derivatives:        "((1 + abs(r)) * exp(-abs(x)))^2", // 1 - r^2 would lose its digits as r nears 1
		complexDerivatives: "sech(x)^2",
	}, {
		Name: "coth", Help: "1 / tanh(x)", Example: "coth([1, 2])", ULP: 5,
		Formula: call(Recip, call(Tanh, x)),
	}, {
		Name: "sech", Help: "1 / cosh(x)", Example: "sech([0, 1])", ULP: 5,
		real:        plain1("real_sech(x)", maths.Sech),
		complex:     complex1("complex_sech(x)", maths.ComplexSech),
		derivatives: "-r * tanh(x)",
	}, {
		Name: "csch", Help: "1 / sinh(x)", Example: "csch([1, 2])", ULP: 5,
		real:        plain1("real_csch(x)", maths.Csch),
		complex:     complex1("complex_csch(x)", maths.ComplexCsch),
		derivatives: "-r / tanh(x)",
	}}
}

func inverseAngleRows() []Op {
	return []Op{{
		Name: "asin", Aliases: names("arcsin"), Help: "inverse sine", Example: "asin([0, 1])", ULP: 4,
		real:        plain1("asin(x)", maths.Asin),
		complex:     complex1("arc(true, x)", maths.ComplexAsin),
		derivatives: "1 / sqrt((1 - x) * (1 + x))",
	}, {
		Name: "acos", Aliases: names("arccos"), Help: "inverse cosine", Example: "acos([1, -1])", ULP: 4,
		real:        plain1("acos(x)", maths.Acos),
		complex:     complex1("conjugate(arc(false, x))", maths.ComplexAcos),
		derivatives: "-1 / sqrt((1 - x) * (1 + x))",
	}, {
		Name: "atan", Aliases: names("arctan"), Help: "inverse tangent", Example: "atan([0, 1])", ULP: 5,
		real:        plain1("atan(x)", maths.Atan),
		complex:     complex1("swap_parts(complex_atanh(swap_parts(x)))", maths.ComplexAtan),
		derivatives: "1 / (1 + x^2)",
	}, {
		Name: "acot", Aliases: names("arccot"), Help: "atan(1/x)", Example: "acot([1, -1])", ULP: 5,
		real:        plain1("atan(1.0 / x)", maths.Acot),
		complex:     complex1("complex_acot(x)", maths.ComplexAcot),
		derivatives: "-1 / (1 + x^2)",
	}, {
		Name: "asec", Aliases: names("arcsec"), Help: "acos(1/x)", Example: "asec([1, 2])", ULP: 5,
		real:               plain1("real_asec(x)", maths.Asec),
		complex:            complex1("conjugate(arc_of_recip(false, x))", maths.ComplexAsec),
		derivatives:        "1 / (abs(x) * sqrt((x - 1) * (x + 1)))",
		complexDerivatives: "1 / (x^2 * sqrt(1 - 1 / x^2))",
	}, {
		Name: "acsc", Aliases: names("arccsc"), Help: "asin(1/x)", Example: "acsc([1, 2])", ULP: 5,
		real:               plain1("real_acsc(x)", maths.Acsc),
		complex:            complex1("arc_of_recip(true, x)", maths.ComplexAcsc),
		derivatives:        "-1 / (abs(x) * sqrt((x - 1) * (x + 1)))",
		complexDerivatives: "-1 / (x^2 * sqrt(1 - 1 / x^2))",
	}, {
		Name: "asinh", Aliases: names("arcsinh"), Help: "inverse hyperbolic sine", Example: "asinh([0, 1])", ULP: 4,
		real:               plain1("asinh(x)", maths.Asinh),
		complex:            complex1("swap_parts(arc(true, swap_parts(x)))", maths.ComplexAsinh),
		derivatives:        "1 / hypot(x, 1)",
		complexDerivatives: "1 / sqrt(1 + x^2)",
	}, {
		Name: "acosh", Aliases: names("arccosh"), Help: "inverse hyperbolic cosine", Example: "acosh([1, 2])", ULP: 4,
		real:        plain1("acosh(x)", maths.Acosh),
		complex:     complex1("hyperbolic(arc(false, x))", maths.ComplexAcosh),
		derivatives: "1 / (sqrt(x - 1) * sqrt(x + 1))",
	}, {
		Name: "atanh", Aliases: names("arctanh"), Help: "inverse hyperbolic tangent", Example: "atanh([0, 0.5])", ULP: 5,
		real:        plain1("atanh(x)", maths.Atanh),
		complex:     complex1("complex_atanh(x)", maths.ComplexAtanh),
		derivatives: "1 / ((1 - x) * (1 + x))",
	}, {
		Name: "acoth", Aliases: names("arccoth"), Help: "atanh(1/x)", Example: "acoth([2, -3])", ULP: 5,
		real:        plain1("real_acoth(x)", maths.Acoth),
		complex:     complex1("complex_acoth(x)", maths.ComplexAcoth),
		derivatives: "1 / ((1 - x) * (1 + x))",
	}, {
		Name: "asech", Aliases: names("arcsech"), Help: "acosh(1/x)", Example: "asech([1, 0.5])", ULP: 5,
		real:               plain1("real_asech(x)", maths.Asech),
		complex:            complex1("hyperbolic(arc_of_recip(false, x))", maths.ComplexAsech),
		derivatives:        "-1 / (x * sqrt((1 - x) * (1 + x)))",
		complexDerivatives: "-1 / (x^2 * sqrt(1 / x - 1) * sqrt(1 / x + 1))",
	}, {
		Name: "acsch", Aliases: names("arccsch"), Help: "asinh(1/x)", Example: "acsch([1, 2])", ULP: 5,
		real:               plain1("real_acsch(x)", maths.Acsch),
		complex:            complex1("complex_acsch(x)", maths.ComplexAcsch),
		derivatives:        "-1 / (abs(x) * hypot(x, 1))",
		complexDerivatives: "-1 / (x^2 * sqrt(1 + 1 / x^2))",
	}, {
		Name: "atan2", Aliases: names("arctan2"), Params: names("y x"), Help: "the angle of the point (x, y), from -pi to pi", Example: "atan2([1, -1], -1)", ULP: 4,
		real:        plain2("atan2(x, y)", maths.Atan2),
		derivatives: "x / hypot(x, y) / hypot(x, y); -y / hypot(x, y) / hypot(x, y)",
	}}
}
