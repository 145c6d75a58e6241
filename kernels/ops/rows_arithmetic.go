package ops

import (
	"github.com/clrepl/clrepl/kernels/maths"
)

func arithmeticRows() []Op {
	xy := names("x y")
	x, y, z := param(0), param(1), param(2)
	return []Op{{
		Name: "add", code: Add, Params: xy, Help: "x + y", Example: "add([1, 2], 10)", common: true,
		integer:     plain2("as_longv(as_ulongv(x) + as_ulongv(y))", value.Add),
		real:        plain2("x + y", value.Add),
		complex:     whole2("make_cplxv(x.re + y.re, x.im + y.im)", element.Add),
		derivatives: "1; 1",
	}, {
		Name: "sub", code: Sub, Params: xy, Help: "x - y", Example: "sub([1, 2], 10)", common: true,
		integer:     plain2("as_longv(as_ulongv(x) - as_ulongv(y))", value.Sub),
		real:        plain2("x - y", value.Sub),
		complex:     whole2("make_cplxv(x.re - y.re, x.im - y.im)", element.Sub),
		derivatives: "1; -1",
	}, {
		Name: "mul", code: Mul, Params: xy, Help: "x * y", Example: "mul([1, 2], 10)", common: true,
		boolean:     plain2("x & y", value.And),
		integer:     plain2("as_longv(as_ulongv(x) * as_ulongv(y))", value.Mul),
		real:        plain2("x * y", value.Mul),
		complex:     whole2("complex_mul_lanes(x, y)", element.Mul),
		derivatives: "y; x",
	}, {
		Name: "scale", code: Scale, Params: names("x s"), Help: "x * s", Example: "scale([1, 2], 3)",
		Formula: call(Mul, x, y),
	}, {
		Name: "div", code: Div, Aliases: names("divide"), Params: xy, Help: "x / y", Example: "div([1, 2], 4)", common: true,
		real:        plain2("x / y", value.Div),
		complex:     complex2("complex_div(x, y)", maths.ComplexDiv),
		derivatives: "1 / y; [r, -1 / y]",
	}, {
		Name: "pow", code: Pow, Aliases: names("power"), Params: xy, Help: "x to the power y", Example: "pow([2, 3], 4)", ULP: 4, common: true,
		real:               plain2("real_pow(x, y)", maths.Pow),
		complex:            lanewise(whole2("complex_pow(x, y)", maths.ComplexPow)),
		derivatives:        "where(y == 0 and x == 0, 0, y * x^(y - 1)); where(x == 0, 0, r * log(x))",
		complexDerivatives: "where(y == 0 and x == 0, 0, y * complex(x, 0)^(y - 1)); where(x == 0, 0, r * log(complex(x, 0)))",
	}, {
		Name: "rem", code: Rem, Params: xy, Help: "the exact remainder of x / y, with the sign of x", Example: "rem([7, -7], 3)", common: true,
		integer:     plain2("integer_rem(x, y)", maths.RemInts),
		real:        plain2("real_rem(x, y)", maths.Rem),
		derivatives: "1; round((r - x) / y)",
	}, {
		Name: "mod", code: Mod, Params: xy, Help: "x % y: the remainder with the sign of y", Example: "mod([7, -7], 3)", common: true,
		integer:     plain2("integer_mod(x, y)", maths.ModInts),
		real:        plain2("real_mod(x, y)", maths.Mod),
		derivatives: "1; round((r - x) / y)",
	}, {
		Name: "neg", code: Neg, Help: "-x", Example: "neg([1, -2])", common: true,
		integer:     plain1("as_longv(-as_ulongv(x))", value.Neg),
		real:        plain1("-x", value.Neg),
		complex:     eachPart("make_cplxv(-x.re, -x.im)", value.Neg),
		derivatives: "-1",
	}, {
		Name: "abs", code: Abs, Aliases: names("mag"), Help: "the magnitude of x", Example: "abs([-2, 3+4i])", result: givesReal, common: true,
		integer:            plain1("as_longv(select(as_ulongv(x), -as_ulongv(x), x))", value.Abs),
		real:               plain1("fabs(x)", value.Abs),
		complex:            measure("real_hypot(x.re, x.im)", maths.ComplexAbs),
		derivatives:        "sign(x)",
		complexDerivatives: "complex(where(r == 0, 0, real(x) / r), where(r == 0, 0, -imag(x) / r))",
	}, {
		Name: "sign", code: Sign, Aliases: names("sgn"), Help: "-1, 0 or 1; for complex x, x / abs(x)", Example: "sign([-2, 0, 3])",
		real:                plain1("real_sign(x)", maths.Sign),
		complex:             complex1("complex_sign(x)", maths.ComplexSign),
		derivatives:         "0",
		complexDerivatives:  "where(x == 0, 0, 0.5 / abs(x))",
		conjugateDerivative: "where(x == 0, 0, -0.5 / abs(x)) * r^2",
	}, {
		Name: "recip", code: Recip, Help: "1 / x", Example: "recip([2, 4])",
		real:        plain1("1.0 / x", func(x value) value { return x.Into(1) }),
		complex:     complex1("complex_recip(x)", maths.ComplexRecip),
		derivatives: "[r, -r]",
	}, {
		Name: "inv", code: Inv, Help: "the inverse of a matrix; of a number or a vector, 1 / x", Example: "inv([2, 4])",
		Formula: call(Recip, x),
	}, {
		Name: "fma", Params: names("x y z"), Help: "x * y + z, rounded once", Example: "fma([1, 2], 10, 3)",
		real:        form{cl: "fma(x, y, z)", write: func(x, y, z element) element { return element{Re: x.Re.FMA(y.Re, z.Re)} }},
		complex:     form{cl: "complex_fma_lanes(x, y, z)", write: maths.ComplexFMA},
		derivatives: "y; x; 1",
	}, {
		Name: "sqr", code: Sqr, Help: "x * x", Example: "sqr([2, -3])",
		Formula: call(Mul, x, x),
	}, {
		Name: "add_scaled", code: AddScaled, Params: names("v x s"), Help: "v + x * s", Example: "add_scaled([1, 2], [3, 4], 10)",
		Formula: call(Add, x, call(Mul, y, z)),
	}, {
		Name: "add_product", code: AddProduct, Params: names("v x y"), Help: "v + x * y", Example: "add_product([1, 2], [3, 4], [5, 6])",
		Formula: call(Add, x, call(Mul, y, z)),
	}, {
		Name: "normalize", code: Normalize, Params: names("x a b"), Help: "(x - a) / b", Example: "normalize([10, 20], 10, 5)",
		Formula: call(Div, call(Sub, x, y), z),
	}}
}
