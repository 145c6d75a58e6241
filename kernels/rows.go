package kernels

import "github.com/clrepl/clrepl/internal/simd"

func rows() []Op {
	x, xy := []string{"x"}, []string{"x", "y"}
	return []Op{{
		Name: "add", Params: xy, Group: "Arithmetic", Help: "x + y", Example: "add([1, 2], 10)", common: true,
		integer: form{cl: "as_longv(as_ulongv(x) + as_ulongv(y))", double: each2(func(x, y int64) int64 { return x + y })},
		real:    form{cl: "x + y", single: slices2(simd.Add[float32]), double: slices2(simd.Add[float64])},
	}, {
		Name: "mul", Params: xy, Group: "Arithmetic", Help: "x * y", Example: "mul([1, 2], 10)", common: true,
		real: form{cl: "x * y", single: slices2(simd.Mul[float32]), double: slices2(simd.Mul[float64])},
	}, {
		Name: "scale", Params: []string{"x", "s"}, Group: "Arithmetic", Help: "x * s", Example: "scale([1, 2], 3)",
		Formula: call("mul", param(0), param(1)),
	}, {
		Name: "tanh", Params: x, Group: "Angles", Help: "hyperbolic tangent", Example: "tanh([0, 1])", ULP: 5, common: true,
		real: form{cl: "tanh(x)", single: slices1(simd.Tanh[float32]), double: slices1(simd.Tanh[float64])},
	}, {
		Name: "less", Params: xy, Operator: true, result: givesBool, common: true,
		real: form{cl: "x < y", single: slices2(simd.Less[float32]), double: slices2(simd.Less[float64])},
	}, {
		Name: "where", Params: []string{"cond", "a", "b"}, Group: "Selection", selects: true, common: true,
		Help: "a where cond is true, else b", Example: "where([true, false], 1, 2)",
		real: form{cl: "select(z, y, to_maskv(x))", single: slices3(simd.Select[float32]), double: slices3(simd.Select[float64])},
	}}
}
