package kernels

import (
	"github.com/clrepl/clrepl/internal/maths"
	"github.com/clrepl/clrepl/internal/simd"
)

func rootAndLogRows() []Op {
	return []Op{{
		Name: "sqrt", Help: "square root", Example: "sqrt([4, 2])", common: true,
		real:    loop1("sqrt(x)", simd.Sqrt[float32], simd.Sqrt[float64]),
		complex: complex1("complex_sqrt(x)", maths.ComplexSqrt),
	}, {
		Name: "exp", Help: "e to the power x", Example: "exp([0, 1])", ULP: 3, common: true,
		real:    loop1("exp(x)", simd.Exp[float32], simd.Exp[float64]),
		complex: complex1("complex_exp(x)", maths.ComplexExp),
	}, {
		Name: "log", Aliases: names("ln"), Help: "natural logarithm", Example: "log([1, e])", ULP: 3, common: true,
		real:    loop1("log(x)", simd.Log[float32], simd.Log[float64]),
		complex: complex1("complex_log(x)", maths.ComplexLog),
	}}
}
