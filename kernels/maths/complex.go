package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/simd"
)

// maxWholePower is the largest exponent done by multiplying, which keeps small powers exact.
const maxWholePower = 100

func timesI(z complex128) complex128 { return complex(-imag(z), real(z)) }

func overI(z complex128) complex128 { return complex(imag(z), -real(z)) }

func swapParts(z complex128) complex128 { return complex(imag(z), real(z)) }

func scaleParts(z complex128, factor float64) complex128 {
	return complex(real(z)*factor, imag(z)*factor)
}

func withSigns(z, signs complex128) complex128 {
	return complex(math.Copysign(real(z), real(signs)), math.Copysign(imag(z), imag(signs)))
}

func bothFinite(z complex128) bool { return isFinite(real(z)) && isFinite(imag(z)) }

func eitherInf(z complex128) bool { return isInf(real(z)) || isInf(imag(z)) }

func largerPart(z complex128) float64 { return max(math.Abs(real(z)), math.Abs(imag(z))) }

// direction turns infinite parts into 1 and others into 0, keeping their signs.
func direction(z complex128) complex128 {
	return withSigns(complex(float64(bit(isInf(real(z)))), float64(bit(isInf(imag(z))))), z)
}

func shiftParts(z complex128, exponent int) complex128 {
	if exponent == 0 {
		return z
	}
	return complex(math.Ldexp(real(z), exponent), math.Ldexp(imag(z), exponent))
}

// moderate splits a finite z into m * 2^exponent, such that products of the size of m are safe.
func moderate(z complex128) (m complex128, exponent int) {
	if size := largerPart(z); size > 0x1p200 || size < 0x1p-200 {
		_, exponent = math.Frexp(size)
	}
	return shiftParts(z, -exponent), exponent
}

func complexMul(x, y complex128) complex128 {
	return complex(mulParts(real(x), imag(x), real(y), imag(y)))
}

// ComplexDiv is x / y.
func ComplexDiv(x, y complex128) complex128 {
	switch {
	case imag(y) == 0:
		return complex(real(x)/real(y), imag(x)/real(y))
	case real(y) == 0:
		return complex(imag(x)/imag(y), -real(x)/imag(y))
	case eitherInf(y) && bothFinite(x):
		return withSigns(0, timesConjugate(x, direction(y)))
	case eitherInf(x) && bothFinite(y):
		return scaleParts(timesConjugate(direction(x), y), math.Inf(1))
	}
	x, up := moderate(x)
	y, down := moderate(y)
	product, norm := timesConjugate(x, y), sumOfProducts(real(y), real(y), imag(y), imag(y))
	return shiftParts(complex(real(product)/norm, imag(product)/norm), up-down)
}

func timesConjugate(x, y complex128) complex128 {
	a, b, c, d := real(x), imag(x), real(y), imag(y)
	return complex(sumOfProducts(a, c, b, d), sumOfProducts(b, c, -a, d))
}

// ComplexRecip is 1 / z. A part that underflows keeps its sign, which decides the side of a cut.
func ComplexRecip(z complex128) complex128 {
	if real(z) == 0 || imag(z) == 0 {
		return ComplexDiv(1, z)
	}
	return withSigns(ComplexDiv(1, z), conjugate(z))
}

// ComplexAbs is the magnitude of z.
func ComplexAbs(z complex128) float64 { return simd.HypotOf(real(z), imag(z)) }

// ComplexAngle is the angle of z.
func ComplexAngle(z complex128) float64 { return Atan2(imag(z), real(z)) }

// ComplexSign is z over its magnitude, and 0 for 0.
func ComplexSign(z complex128) complex128 {
	switch {
	case z == 0:
		return 0
	case math.IsNaN(real(z)) || math.IsNaN(imag(z)):
		return complex(math.NaN(), math.NaN())
	case eitherInf(z):
		z = direction(z)
	}
	z, _ = moderate(z)
	size := ComplexAbs(z)
	return complex(real(z)/size, imag(z)/size)
}

// ComplexSqrt is the principal square root.
func ComplexSqrt(z complex128) complex128 {
	x, y := real(z), imag(z)
	switch {
	case z == 0:
		return complex(0, y)
	case isInf(y):
		return complex(math.Inf(1), y)
	}
	before, after := 1.0, 1.0
	if size := largerPart(z); size > 0x1p1020 {
		before, after = 0x1p-2, 2
	} else if size < 0x1p-1000 {
		before, after = 0x1p108, 0x1p-54
	}
	large := math.Sqrt((math.Abs(x*before)+simd.HypotOf(x*before, y*before))/2) * after
	small := math.Abs(y) / (2 * large)
	if x < 0 {
		return complex(small, math.Copysign(large, y))
	}
	return complex(large, math.Copysign(small, y))
}

// ComplexCbrt is the principal cube root.
func ComplexCbrt(z complex128) complex128 {
	if imag(z) == 0 && real(z) >= 0 {
		return complex(math.Cbrt(math.Abs(real(z))), imag(z))
	}
	before, after := 1.0, 1.0
	if size := largerPart(z); size > 0x1p1020 {
		before, after = 0x1p-3, 2
	} else if size < 0x1p-1000 {
		before, after = 0x1p108, 0x1p-36
	}
	size := math.Cbrt(ComplexAbs(scaleParts(z, before))) * after
	angle := ComplexAngle(z)
	switch {
	case angle == 0 && isInf(size):
		return complex(size, angle)
	case math.Abs(angle) < tiny: // the angle may have underflowed where the result does not
		return complex(size, imag(z)/(3*size*size))
	}
	return scaleParts(turn(angle/3), size)
}

// ComplexPow is the principal value of x to the power y.
func ComplexPow(x, y complex128) complex128 {
	if imag(y) != 0 {
		if x == 0 && real(y) > 0 {
			return 0
		}
		return ComplexExp(complexMul(y, ComplexLog(x)))
	}
	n := real(y)
	switch {
	case n == 0:
		return 1
	case n == 1:
		return x
	case n == 0.5:
		return ComplexSqrt(x)
	case imag(x) == 0 && (real(x) >= 0 || n == math.Trunc(n)):
		return complex(simd.PowOf(real(x), n), 0)
	case n == math.Trunc(n) && math.Abs(n) <= maxWholePower:
		power := wholePower(x, int(math.Abs(n)))
		if bothFinite(power) && largerPart(power) >= smallestNormal {
			if n < 0 {
				return ComplexRecip(power)
			}
			return power
		}
	}
	return ComplexExp(scaleParts(ComplexLog(x), n))
}

func wholePower(x complex128, n int) complex128 {
	power := x
	for n--; n > 0; n /= 2 {
		if n%2 == 1 {
			power = complexMul(power, x)
		}
		x = complexMul(x, x)
	}
	return power
}

// turn is exp(i*angle).
func turn(angle float64) complex128 { return complex(simd.CosOf(angle), simd.SinOf(angle)) }

// Times is a * b with each product rounded. Go's own * fuses them with the sums on arm64, where
// z * conj(z) would then not be real.
func Times(a, b complex128) complex128 {
	return complex(float64(real(a)*real(b))-float64(imag(a)*imag(b)), float64(real(a)*imag(b))+float64(imag(a)*real(b)))
}
