package ops

import (
	"github.com/clrepl/clrepl/kernels/maths"
	"github.com/clrepl/clrepl/kernels/simd"
)

func arithmeticRows() []Op {
	xy := names("x y")
	x, y, z := param(0), param(1), param(2)
	return []Op{{
		Name: "add", code: Add, Params: xy, Help: "x + y", Example: "add([1, 2], 10)", common: true,
		integer:     exact2("as_longv(as_ulongv(x) + as_ulongv(y))", simd.AddInts),
		real:        loop2("x + y", simd.Add[float32], simd.Add[float64]),
		complex:     loop2("make_cplxv(x.re + y.re, x.im + y.im)", simd.Add[float32], simd.Add[float64]),
		derivatives: "1; 1",
	}, {
		Name: "sub", code: Sub, Params: xy, Help: "x - y", Example: "sub([1, 2], 10)", common: true,
		integer:     exact2("as_longv(as_ulongv(x) - as_ulongv(y))", simd.SubInts),
		real:        loop2("x - y", simd.Sub[float32], simd.Sub[float64]),
		complex:     loop2("make_cplxv(x.re - y.re, x.im - y.im)", simd.Sub[float32], simd.Sub[float64]),
		derivatives: "1; -1",
	}, {
		Name: "mul", code: Mul, Params: xy, Help: "x * y", Example: "mul([1, 2], 10)", common: true,
		boolean:     exact2("x & y", simd.And),
		integer:     exact2("as_longv(as_ulongv(x) * as_ulongv(y))", maths.MulInts),
		real:        loop2("x * y", simd.Mul[float32], simd.Mul[float64]),
		complex:     loop2("complex_mul_lanes(x, y)", simd.MulPairs[float32], simd.MulPairs[float64]),
		derivatives: "y; x",
	}, {
		Name: "scale", code: Scale, Params: names("x s"), Help: "x * s", Example: "scale([1, 2], 3)",
		Formula: call(Mul, x, y),
	}, {
		Name: "div", code: Div, Aliases: names("divide"), Params: xy, Help: "x / y", Example: "div([1, 2], 4)", common: true,
		real:        loop2("x / y", simd.Div[float32], simd.Div[float64]),
		complex:     complex2("complex_div(x, y)", maths.ComplexDiv),
		derivatives: "1 / y; [r, -1 / y]",
	}, {
		Name: "pow", code: Pow, Aliases: names("power"), Params: xy, Help: "x to the power y", Example: "pow([2, 3], 4)", ULP: 4, common: true,
		real:        loop2("real_pow(x, y)", simd.Pow[float32], simd.Pow[float64]),
		complex:     lanewise(loop2("complex_pow(x, y)", maths.PowPairs[float32], maths.PowPairs[float64])),
		derivatives: "where(y == 0 and x == 0, 0, y * x^(y - 1)); where(x == 0, 0, r * log(x))",
	}, {
		Name: "rem", code: Rem, Params: xy, Help: "the exact remainder of x / y, with the sign of x", Example: "rem([7, -7], 3)", common: true,
		integer:     exact2("integer_rem(x, y)", maths.RemInts),
		real:        loop2("real_rem(x, y)", simd.Rem[float32], simd.Rem[float64]),
		derivatives: "1; round((r - x) / y)",
	}, {
		Name: "mod", code: Mod, Params: xy, Help: "x % y: the remainder with the sign of y", Example: "mod([7, -7], 3)", common: true,
		integer:     exact2("integer_mod(x, y)", maths.ModInts),
		real:        loop2("real_mod(x, y)", maths.Mod[float32], maths.Mod[float64]),
		derivatives: "1; round((r - x) / y)",
	}, {
		Name: "neg", code: Neg, Help: "-x", Example: "neg([1, -2])", common: true,
		integer:     exact1("as_longv(-as_ulongv(x))", maths.NegInts),
		real:        loop1("-x", simd.Neg[float32], simd.Neg[float64]),
		complex:     loop1("make_cplxv(-x.re, -x.im)", simd.Neg[float32], simd.Neg[float64]),
		derivatives: "-1",
	}, {
		Name: "abs", code: Abs, Aliases: names("mag"), Help: "the magnitude of x", Example: "abs([-2, 3+4i])", result: givesReal, common: true,
		integer:     exact1("as_longv(select(as_ulongv(x), -as_ulongv(x), x))", maths.AbsInts),
		real:        loop1("fabs(x)", simd.Abs[float32], simd.Abs[float64]),
		complex:     loop1("real_hypot(x.re, x.im)", maths.AbsPairs[float32], maths.AbsPairs[float64]),
		derivatives: "sign(x)",
	}, {
		Name: "sign", code: Sign, Aliases: names("sgn"), Help: "-1, 0 or 1; for complex x, x / abs(x)", Example: "sign([-2, 0, 3])",
		real:        loop1("real_sign(x)", maths.Signs[float32], maths.Signs[float64]),
		complex:     complex1("complex_sign(x)", maths.ComplexSign),
		derivatives: "0",
	}, {
		Name: "recip", code: Recip, Help: "1 / x", Example: "recip([2, 4])",
		real:        loop1("1.0 / x", maths.Reciprocals[float32], maths.Reciprocals[float64]),
		complex:     complex1("complex_recip(x)", maths.ComplexRecip),
		derivatives: "[r, -r]",
	}, {
		Name: "inv", code: Inv, Help: "the inverse of a matrix; of a number or a vector, 1 / x", Example: "inv([2, 4])",
		Formula: call(Recip, x),
	}, {
		Name: "fma", Params: names("x y z"), Help: "x * y + z, rounded once", Example: "fma([1, 2], 10, 3)",
		real:        loop3("fma(x, y, z)", simd.FMA[float32], simd.FMA[float64]),
		complex:     loop3("complex_fma_lanes(x, y, z)", maths.FMAPairs[float32], maths.FMAPairs[float64]),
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
