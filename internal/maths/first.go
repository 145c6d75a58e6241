package maths

import (
	"math"
	"math/cmplx"
)

func Pow(x, y float64) float64              { return math.Pow(x, y) }
func ComplexPow(x, y complex128) complex128 { return cmplx.Pow(x, y) }
func ComplexDiv(x, y complex128) complex128 { return x / y }
func ComplexAbs(x complex128) float64       { return cmplx.Abs(x) }
func ComplexSqrt(x complex128) complex128   { return cmplx.Sqrt(x) }
func ComplexExp(x complex128) complex128    { return cmplx.Exp(x) }
func ComplexExpj(x complex128) complex128   { return cmplx.Exp(complex(-imag(x), real(x))) }
func ComplexLog(x complex128) complex128    { return cmplx.Log(x) }
func ComplexCos(x complex128) complex128    { return cmplx.Cos(x) }
func ComplexTanh(x complex128) complex128   { return cmplx.Tanh(x) }
