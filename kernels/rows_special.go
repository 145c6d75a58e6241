package kernels

import (
	"github.com/clrepl/clrepl/internal/maths"
	"github.com/clrepl/clrepl/internal/simd"
)

func specialRows() []Op {
	return []Op{{
		Name: "floor", Help: "x rounded down", Example: "floor([1.5, -1.5])", common: true,
		real: loop1("floor(x)", simd.Floor[float32], simd.Floor[float64]),
	}, {
		Name: "trunc", Help: "x rounded toward zero", Example: "trunc([1.5, -1.5])",
		real: loop1("trunc(x)", simd.Trunc[float32], simd.Trunc[float64]),
	}, {
		Name: "isnan", Help: "whether x, or a part of it, is nan", Example: "isnan([1, nan])", result: givesBool, common: true,
		real:    loop1("x != x", maths.AreNaN[float32], maths.AreNaN[float64]),
		complex: loop1("(x.re != x.re) | (x.im != x.im)", maths.AreNaNPairs[float32], maths.AreNaNPairs[float64]),
	}}
}
