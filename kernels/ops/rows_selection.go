package ops

import (
	"github.com/clrepl/clrepl/kernels/maths"
	"github.com/clrepl/clrepl/kernels/simd"
)

func selectionRows() []Op {
	xy, threshold := names("x y"), names("x level s")
	x, y, z := param(0), param(1), param(2)
	return []Op{{
		Name: "where", code: Where, Params: names("cond a b"), selects: true, common: true,
		Help: "a where cond is true, else b", Example: "where([true, false], 1, 2)",
		boolean: form{cl: "select(z, y, x)", double: slices3(maths.Select[uint8])},
		// Mesa gets select wrong on a widened mask. The Go loop for f64 only moves bits.
		integer:     form{cl: "bitselect(z, y, to_longv(x))", double: slices3(simd.Select[float64])},
		real:        form{cl: "select(z, y, to_maskv(x))", single: slices3(simd.Select[float32]), double: slices3(simd.Select[float64])},
		complex:     form{cl: "complex_select_lanes(to_maskv(x), y, z)", single: slices3(simd.Select[float64]), double: slices3(maths.Select[complex128])},
		derivatives: "0; cond; not cond",
	}, {
		Name: "minimum", code: Minimum, Aliases: names("thresh_top"), Params: xy, common: true,
		Help: "the lesser of x and y, or nan if either is", Example: "minimum([1, 5], 3)",
		boolean:     exact2("x & y", simd.And),
		integer:     exact2("min(x, y)", simd.MinInts),
		real:        loop2("real_minimum(x, y)", simd.Minimum[float32], simd.Minimum[float64]),
		derivatives: "(x < y) + (x == y) / 2; (y < x) + (x == y) / 2",
	}, {
		Name: "maximum", code: Maximum, Aliases: names("thresh_bottom"), Params: xy, common: true,
		Help: "the greater of x and y, or nan if either is", Example: "maximum([1, 5], 3)",
		boolean:     exact2("x | y", simd.Or),
		integer:     exact2("max(x, y)", simd.MaxInts),
		real:        loop2("real_maximum(x, y)", simd.Maximum[float32], simd.Maximum[float64]),
		derivatives: "(x > y) + (x == y) / 2; (y > x) + (x == y) / 2",
	}, {
		Name: "clamp", code: Clamp, Aliases: names("clip"), Params: names("x lo hi"), Help: "x held between lo and hi", Example: "clamp([-1, 0.5, 2], 0, 1)",
		Formula: call(Minimum, call(Maximum, x, y), z),
	}, {
		Name: "threshold_lt", Params: threshold, Help: "s where x < level, else x", Example: "threshold_lt([1, 5], 3, 0)",
		Formula: call(Where, call(Less, x, y), z, x),
	}, {
		Name: "threshold_gt", Params: threshold, Help: "s where x > level, else x", Example: "threshold_gt([1, 5], 3, 0)",
		Formula: call(Where, call(Greater, x, y), z, x),
	}, {
		Name: "copy", Aliases: names("copy_from_array"), Help: "x itself; as a method, it copies between arrays", Example: "copy([1, 2])",
		boolean: unchanged(), integer: unchanged(), real: unchanged(), complex: unchanged(),
		derivatives: "1",
	}, {
		// As a formula it would lose the type of v, which a number must not change.
		Name: "fill", Aliases: names("set_val"), Params: names("v s"), Help: "s in the shape of v", Example: "fill([1, 2], 7)",
		boolean: second(), integer: second(), real: second(), complex: second(),
		derivatives: "0; 1",
	}}
}

func operatorRows() []Op {
	comparison := func(name string, code Code, integer, real, complex form) Op {
		return Op{
			Name: name, code: code, Params: names("x y"), Operator: true, result: givesBool, common: true,
			integer: integer, real: real, complex: complex,
		}
	}
	logical := func(name string, code Code, params string, boolean form) Op {
		return Op{Name: name, code: code, Params: names(params), Operator: true, common: true, boolean: boolean}
	}
	return []Op{
		comparison("equal", Equal, exact2("x == y", simd.EqualInts),
			loop2("x == y", simd.Equal[float32], simd.Equal[float64]),
			loop2("(x.re == y.re) & (x.im == y.im)", maths.EqualPairs[float32], maths.EqualPairs[float64])),
		comparison("not_equal", NotEqual, exact2("x != y", maths.NotEqualInts),
			loop2("x != y", simd.NotEqual[float32], simd.NotEqual[float64]),
			loop2("(x.re != y.re) | (x.im != y.im)", maths.NotEqualPairs[float32], maths.NotEqualPairs[float64])),
		comparison("less", Less, exact2("x < y", simd.LessInts),
			loop2("x < y", simd.Less[float32], simd.Less[float64]), form{}),
		comparison("less_equal", LessEqual, exact2("x <= y", simd.LessEqualInts),
			loop2("x <= y", simd.LessEqual[float32], simd.LessEqual[float64]), form{}),
		comparison("greater", Greater, swapped(exact2("x > y", simd.LessInts)),
			swapped(loop2("x > y", simd.Less[float32], simd.Less[float64])), form{}),
		comparison("greater_equal", GreaterEqual, swapped(exact2("x >= y", simd.LessEqualInts)),
			swapped(loop2("x >= y", simd.LessEqual[float32], simd.LessEqual[float64])), form{}),
		logical("and", And, "x y", exact2("x & y", simd.And)),
		logical("or", Or, "x y", exact2("x | y", simd.Or)),
		logical("not", Not, "x", exact1("~x", simd.Not)),
	}
}
