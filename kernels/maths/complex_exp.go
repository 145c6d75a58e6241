package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/simd"
)

// timesExp is z * exp(x) * factor, for a factor of 1 or 1/2.
func timesExp(z complex128, x, factor float64) complex128 {
	if x < expLimit {
		return scaleParts(z, simd.ExpOf(x)*factor)
	}
	return timesFourth(z, simd.ExpOf(x/4), factor)
}

// timesFourth is z * root^4 * factor, which may fit where the power alone does not.
func timesFourth(z complex128, root, factor float64) complex128 {
	return scaleParts(scaleParts(scaleParts(scaleParts(z, root*factor), root), root), root)
}

// ComplexExp is e to the power z.
func ComplexExp(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case y == 0:
		return complex(simd.ExpOf(x), y)
	case isInf(x) && !isFinite(y) && x < 0:
		return 0
	case isInf(x) && !isFinite(y):
		return complex(x, math.NaN())
	}
	return timesExp(turn(y), x, 1)
}

// ComplexExpj is exp(i*z).
func ComplexExpj(z complex128) complex128 { return ComplexExp(timesI(z)) }

// ComplexExp2 is 2 to the power z.
func ComplexExp2(z complex128) complex128 { return basePower(z, simd.Exp2Of, math.Ln2, ln2Low) }

// ComplexExp10 is 10 to the power z.
func ComplexExp10(z complex128) complex128 { return basePower(z, simd.Exp10Of, math.Ln10, ln10Low) }

// basePower raises a base, given as its real power function and its logarithm, to z.
func basePower(z complex128, power func(float64) float64, log, logLow float64) complex128 {
	x, y := real(z), imag(z)
	switch {
	case y == 0:
		return complex(power(x), y)
	case !isFinite(y * log):
		return ComplexExp(scaleParts(z, log))
	}
	angle, angleLow := wideTimes(y, 0, log, logLow)
	unit := complexMul(turn(angle), turn(angleLow))
	if size := power(x); !isInf(size) {
		return scaleParts(unit, size)
	}
	return timesFourth(unit, power(x/4), 1)
}

// ComplexExpm1 is exp(z) - 1.
func ComplexExpm1(z complex128) complex128 {
	x, y := real(z), imag(z)
	if y == 0 {
		return complex(math.Expm1(x), y)
	}
	w := ComplexExp(z)
	if !(math.Abs(x) < 1) {
		return complex(real(w)-1, imag(w))
	}
	sine := simd.SinOf(y / 2)
	return complex(math.Expm1(x)*simd.CosOf(y)-2*sine*sine, imag(w))
}

// logAbs is the logarithm of the magnitude of z.
func logAbs(z complex128) float64 {
	switch size := largerPart(z); {
	case size > 0.5 && size < 2:
		return math.Log1p(squaresPlus(real(z), imag(z), -1)) / 2
	case size > 0x1p1020:
		return simd.LogOf(ComplexAbs(scaleParts(z, 0.5))) + math.Ln2
	case size < 0x1p-1000:
		return simd.LogOf(ComplexAbs(scaleParts(z, 0x1p54))) - 54*math.Ln2
	}
	return simd.LogOf(ComplexAbs(z))
}

// ComplexLog is the principal logarithm.
func ComplexLog(z complex128) complex128 { return complex(logAbs(z), ComplexAngle(z)) }

// ComplexLog2 is the principal logarithm to base 2.
func ComplexLog2(z complex128) complex128 { return baseLog(z, simd.Log2Of, math.Log2E) }

// ComplexLog10 is the principal logarithm to base 10.
func ComplexLog10(z complex128) complex128 { return baseLog(z, simd.Log10Of, math.Log10E) }

func baseLog(z complex128, log func(float64) float64, factor float64) complex128 {
	if imag(z) == 0 {
		return complex(log(math.Abs(real(z))), ComplexAngle(z)*factor)
	}
	return scaleParts(ComplexLog(z), factor)
}

// ComplexLog1p is log(1 + z).
func ComplexLog1p(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case y == 0 && x >= -1:
		return complex(math.Log1p(x), y)
	case x > -0.5 && largerPart(z) < 2:
		return complex(math.Log1p(squaresPlus(x, y, 2*x))/2, Atan2(y, 1+x))
	}
	return ComplexLog(complex(1+x, y))
}
