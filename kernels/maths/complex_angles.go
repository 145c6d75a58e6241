package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/simd"
)

// ComplexSinh is the hyperbolic sine.
func ComplexSinh(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case y == 0:
		return complex(Sinh(x), y)
	case !isFinite(y) && (x == 0 || isInf(x)):
		return complex(x, math.NaN())
	}
	unit := turn(y)
	if math.Abs(x) > oneSided {
		return timesExp(complex(real(unit)*math.Copysign(1, x), imag(unit)), math.Abs(x), 0.5)
	}
	return complex(Sinh(x)*real(unit), Cosh(x)*imag(unit))
}

// ComplexCosh is the hyperbolic cosine.
func ComplexCosh(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case y == 0:
		return complex(Cosh(x), y*math.Copysign(1, x))
	case !isFinite(y) && x == 0:
		return complex(math.NaN(), 0)
	case !isFinite(y) && isInf(x):
		return complex(math.Inf(1), math.NaN())
	}
	unit := turn(y)
	if math.Abs(x) > oneSided {
		return timesExp(complex(real(unit), imag(unit)*math.Copysign(1, x)), math.Abs(x), 0.5)
	}
	return complex(Cosh(x)*real(unit), Sinh(x)*imag(unit))
}

// ComplexTanh is the hyperbolic tangent, by Kahan's formula.
func ComplexTanh(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case y == 0:
		return complex(simd.TanhOf(x), y)
	case x == 0:
		return complex(x, simd.TanOf(y))
	case isInf(x) && !isFinite(y):
		return complex(math.Copysign(1, x), 0)
	case math.Abs(x) > oneSided && isFinite(y):
		unit := turn(y)
		return complex(math.Copysign(1, x), 4*real(unit)*imag(unit)*simd.ExpOf(-2*math.Abs(x)))
	}
	t, s := simd.TanOf(y), Sinh(x)
	secant2 := 1 + t*t
	divisor := 1 + secant2*s*s
	return complex(secant2*math.Sqrt(1+s*s)*s/divisor, t/divisor)
}

// ComplexSech is 1 / cosh(z).
func ComplexSech(z complex128) complex128 {
	if x := real(z); math.Abs(x) > oneSided {
		return scaleParts(turn(-imag(z)*math.Copysign(1, x)), Sech(x))
	}
	return ComplexRecip(ComplexCosh(z))
}

// ComplexCsch is 1 / sinh(z).
func ComplexCsch(z complex128) complex128 {
	if x := real(z); math.Abs(x) > oneSided {
		return scaleParts(ComplexSech(z), math.Copysign(1, x))
	}
	return ComplexRecip(ComplexSinh(z))
}

// ComplexSin is the sine.
func ComplexSin(z complex128) complex128 { return overI(ComplexSinh(timesI(z))) }

// ComplexCos is the cosine.
func ComplexCos(z complex128) complex128 { return ComplexCosh(timesI(z)) }

// ComplexTan is the tangent.
func ComplexTan(z complex128) complex128 { return overI(ComplexTanh(timesI(z))) }

// ComplexSec is 1 / cos(z).
func ComplexSec(z complex128) complex128 { return ComplexSech(timesI(z)) }

// ComplexCsc is 1 / sin(z).
func ComplexCsc(z complex128) complex128 { return timesI(ComplexCsch(timesI(z))) }
