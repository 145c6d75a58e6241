package simd

import "math"

// The scalar functions here and in trig.go match the float64 assembly step for step. A product
// that feeds a sum is either math.FMA or wrapped in float64(), which stops Go from fusing it.

const (
	// rounder is so large that adding it rounds a number to a whole one.
	rounder = 0x1.8p52
	// ln2Low is what rounding leaves out of ln 2.
	ln2Low = math.Ln2 - 0x1.62e42fefa39efp-1
	// Past these, exp is 0 or infinite either way.
	expLowest, expHighest = -746, 710
	// tanhSplit is where tanh passes 1/2, so that subtracting from 1 no longer loses a bit.
	tanhSplit = 0.5625
	// tanhFlat is past where tanh rounds to 1, and well short of where exp overflows.
	tanhFlat = 20

	fractionBits   = 52
	exponentBias   = 1023
	smallestNormal = 0x1p-1022
)

// Exp stores e to the power x.
func Exp[T Float](dst, x []T) {
	dst, x = unary(dst, x, expF32, expF64)
	mapLoop(dst, x, ExpOf)
}

// Log stores the natural logarithm of x.
func Log[T Float](dst, x []T) {
	dst, x = unary(dst, x, logF32, logF64)
	mapLoop(dst, x, LogOf)
}

// Tanh stores the hyperbolic tangent of x.
func Tanh[T Float](dst, x []T) {
	dst, x = unary(dst, x, tanhF32, tanhF64)
	mapLoop(dst, x, TanhOf)
}

func mapLoop[T Float](dst, x []T, f func(float64) float64) {
	for i := range dst {
		dst[i] = T(f(float64(x[i])))
	}
}

// ExpOf is e to the power x, within 2 ULP.
func ExpOf(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case x < expLowest:
		return 0
	case x > expHighest:
		return math.Inf(1)
	}
	// 2^n may be out of range where the result is not, so apply it in two halves.
	p, n := expParts(x)
	return float64(p * powerOfTwo(n>>1) * powerOfTwo(n-n>>1))
}

// expParts gives exp(x) as p * 2^n.
func expParts(x float64) (p float64, n int) {
	whole := math.FMA(x, math.Log2E, rounder) - rounder
	r := math.FMA(whole, -math.Ln2, x)
	r = math.FMA(whole, -ln2Low, r)
	return math.FMA(math.FMA(expPolynomial(r), r, 1), r, 1), int(whole)
}

func powerOfTwo(n int) float64 {
	return math.Float64frombits(uint64(n+exponentBias) << fractionBits)
}

// TanhOf is the hyperbolic tangent of x, within 2 ULP.
func TanhOf(x float64) float64 {
	switch a := math.Abs(x); {
	case a < tanhSplit:
		square := a * a
		return math.Copysign(math.FMA(tanhPolynomial(square)*square, a, a), x)
	case a < tanhFlat:
		p, n := expParts(a + a)
		return math.Copysign(1-2/math.FMA(p, powerOfTwo(n), 1), x)
	case math.IsNaN(x):
		return x
	}
	return math.Copysign(1, x)
}

// LogOf is the natural logarithm of x, within 2 ULP.
func LogOf(x float64) float64 {
	switch {
	case x >= smallestNormal && x <= math.MaxFloat64:
		return logOfParts(logParts(x))
	case x == 0:
		return math.Inf(-1)
	case x < 0:
		return math.NaN()
	case x < smallestNormal:
		f, k := logParts(x * (1 << fractionBits))
		return logOfParts(f, k-fractionBits)
	}
	return x
}

// logParts gives a normal x as (1+f) * 2^k, with 1+f between sqrt(1/2) and sqrt(2).
func logParts(x float64) (f, k float64) {
	lowest := math.Float64bits(math.Sqrt2 / 2)
	shifted := int64(math.Float64bits(x) - lowest)
	mantissa := math.Float64frombits(uint64(shifted)&(1<<fractionBits-1) + lowest)
	return mantissa - 1, float64(shifted >> fractionBits)
}

// logOfParts uses log(1+f) = 2*atanh(s) for s = f/(2+f). Writing 2*s as f - s*f keeps the
// error of the division out of the leading term.
func logOfParts(f, k float64) float64 {
	s := f / (f + 2)
	square := s * s
	correction := math.FMA(s, math.FMA(logPolynomial(square), square, -f), k*ln2Low)
	return math.FMA(k, math.Ln2, f+correction)
}
