package ops

func selectionRows() []Op {
	xy, threshold := names("x y"), names("x level s")
	x, y, z := param(0), param(1), param(2)
	return []Op{{
		Name: "where", code: Where, Params: names("cond a b"), selects: true, common: true,
		Help: "a where cond is true, else b", Example: "where([true, false], 1, 2)",
		boolean: form{cl: "select(z, y, x)", write: choose},
		// Mesa gets select wrong on a widened mask.
		integer:     form{cl: "bitselect(z, y, to_longv(x))", write: choose},
		real:        form{cl: "select(z, y, to_maskv(x))", write: choose},
		complex:     form{cl: "complex_select_lanes(to_maskv(x), y, z)", write: choose},
		derivatives: "0; cond; not cond",
	}, {
		Name: "minimum", code: Minimum, Aliases: names("thresh_top"), Params: xy, common: true,
		Help: "the lesser of x and y, or nan if either is", Example: "minimum([1, 5], 3)",
		boolean:     plain2("x & y", value.And),
		integer:     plain2("min(x, y)", value.Min),
		real:        plain2("real_minimum(x, y)", value.Minimum),
		derivatives: "(x < y) + (x == y) / 2; (y < x) + (x == y) / 2",
	}, {
		Name: "maximum", code: Maximum, Aliases: names("thresh_bottom"), Params: xy, common: true,
		Help: "the greater of x and y, or nan if either is", Example: "maximum([1, 5], 3)",
		boolean:     plain2("x | y", value.Or),
		integer:     plain2("max(x, y)", value.Max),
		real:        plain2("real_maximum(x, y)", value.Maximum),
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
		comparison("equal", Equal, plain2("x == y", value.Equal),
			plain2("x == y", value.Equal),
			whole2("(x.re == y.re) & (x.im == y.im)", func(x, y element) element { return element{Re: x.Re.Equal(y.Re).And(x.Im.Equal(y.Im))} })),
		comparison("not_equal", NotEqual, plain2("x != y", value.NotEqual),
			plain2("x != y", value.NotEqual),
			whole2("(x.re != y.re) | (x.im != y.im)", func(x, y element) element { return element{Re: x.Re.NotEqual(y.Re).Or(x.Im.NotEqual(y.Im))} })),
		comparison("less", Less, plain2("x < y", value.Less),
			plain2("x < y", value.Less), form{}),
		comparison("less_equal", LessEqual, plain2("x <= y", value.LessEqual),
			plain2("x <= y", value.LessEqual), form{}),
		comparison("greater", Greater, plain2("x > y", swapped(value.Less)),
			plain2("x > y", swapped(value.Less)), form{}),
		comparison("greater_equal", GreaterEqual, plain2("x >= y", swapped(value.LessEqual)),
			plain2("x >= y", swapped(value.LessEqual)), form{}),
		logical("and", And, "x y", plain2("x & y", value.And)),
		logical("or", Or, "x y", plain2("x | y", value.Or)),
		logical("not", Not, "x", plain1("~x", value.Not)),
	}
}

func choose(condition, x, y element) element { return y.Where(condition.Re, x) }
