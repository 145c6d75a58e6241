package kernels

import (
	"github.com/clrepl/clrepl/internal/maths"
	"github.com/clrepl/clrepl/internal/simd"
)

func angleRows() []Op {
	return []Op{{
		Name: "cos", Help: "cosine of x radians", Example: "cos([0, pi])", ULP: 4, common: true,
		real:    loop1("cos(x)", simd.Cos[float32], simd.Cos[float64]),
		complex: complex1("complex_cos(x)", maths.ComplexCos),
	}, {
		Name: "tanh", Help: "hyperbolic tangent", Example: "tanh([0, 1])", ULP: 5, common: true,
		real:    loop1("tanh(x)", simd.Tanh[float32], simd.Tanh[float64]),
		complex: complex1("complex_tanh(x)", maths.ComplexTanh),
	}}
}
