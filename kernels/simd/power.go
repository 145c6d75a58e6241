package simd

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Pow stores x to the power y.
func Pow[T Float](dst, x, y []T) {
	f := wideRoutine{kind: generalPower}
	exponents := ir.Bytes(y[:len(dst)])
	if len(dst) > 1 && isShort(float64(y[0])) {
		if size := len(exponents) / len(dst); bytes.Equal(exponents[size:], exponents[:len(exponents)-size]) {
			f.kind = oneShortPower
		}
	}
	switch {
	case !isSingle[T]():
		storeWide(f, dst, x, y)
	case f.kind == oneShortPower && isWholePower(float64(y[0])):
		wholePowers(as[float32](dst), as[float32](x[:len(dst)]), int(y[0]))
	default:
		f.single = true
		storeWide(f, dst, x, y)
	}
}

func isWholePower(y float64) bool { return y != 0 && isShort(y) && y == math.Trunc(y) }

func wholePowers(dst, x []float32, n int) {
	done := 0
	size := max(n, -n)
	if hasVectors() {
		done = wholePowerF32(dst, x, size, 1<<bits.Len(uint(size))>>1, n < 0)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = float32(wholePower(float64(x[i]), n))
	}
}

// wholePower is for a float32, which plain products in float64 serve with digits and range to spare.
func wholePower(x float64, n int) float64 {
	power, size := x, max(n, -n)
	for bit := 1 << bits.Len(uint(size)) >> 2; bit > 0; bit >>= 1 {
		power *= power
		if size&bit != 0 {
			power *= x
		}
	}
	if n < 0 {
		return 1 / power
	}
	return power
}

// Exp2 stores 2 to the power x.
func Exp2[T Float](dst, x []T) {
	storeWide(wideRoutine{kind: exponential, factor: math.Ln2, factorLow: ln2Low}, dst, x, x)
}

// Exp10 stores 10 to the power x.
func Exp10[T Float](dst, x []T) {
	storeWide(wideRoutine{kind: exponential, factor: math.Ln10, factorLow: ln10Low}, dst, x, x)
}

// Log2 stores the logarithm to base 2.
func Log2[T Float](dst, x []T) {
	storeWide(wideRoutine{kind: logarithm, factor: math.Log2E, factorLow: log2ELow}, dst, x, x)
}

// Log10 stores the logarithm to base 10.
func Log10[T Float](dst, x []T) {
	storeWide(wideRoutine{kind: logarithm, factor: math.Log10E, factorLow: log10ELow}, dst, x, x)
}

// Hypot stores sqrt(x*x + y*y).
func Hypot[T Float](dst, x, y []T) { storeWide(wideRoutine{kind: hypotenuse}, dst, x, y) }

// wideRoutine is one of the functions in wide.go. Passing them as values would put buffers on the heap.
type wideRoutine struct {
	kind              wideKind
	factor, factorLow float64
	single            bool // the result is rounded to float32
}

type wideKind uint8

const (
	generalPower wideKind = iota
	oneShortPower
	exponential
	logarithm
	hypotenuse
)

// wideGroup is the most elements that a vector routine takes at a time.
const wideGroup = 8

func (f wideRoutine) of(x, y float64) float64 {
	switch f.kind {
	case exponential:
		return scaledExp(x, f.factor, f.factorLow)
	case logarithm:
		return scaledLog(x, f.factor, f.factorLow)
	case hypotenuse:
		return HypotOf(x, y)
	}
	if f.single && isWholePower(y) {
		return wholePower(x, int(y))
	}
	return PowOf(x, y)
}

// leading stops at the first group with an element that needs care, such as an infinity.
func (f wideRoutine) leading(dst, x, y []float64) int {
	switch f.kind {
	case oneShortPower:
		halves := int(math.Abs(y[0] + y[0]))
		return shortPowerF64(dst, x, halves, 1<<bits.Len(uint(halves))>>1, y[0] < 0)
	case exponential:
		return scaledExpF64(dst, x, f.factor, f.factorLow)
	case logarithm:
		return scaledLogF64(dst, x, f.factor, f.factorLow)
	case hypotenuse:
		return hypotF64(dst, x, y)
	}
	return powerF64(dst, x, y)
}

func (f wideRoutine) doubles(dst, x, y []float64) {
	for i := 0; i < len(dst); {
		i += f.leading(dst[i:], x[i:], y[i:])
		for end := min(i+wideGroup, len(dst)); i < end; i++ {
			dst[i] = f.of(x[i], y[i])
		}
	}
}

func (f wideRoutine) singles(dst, x, y []float32) {
	var wideX, wideY [widenedRun]float64
	for at := 0; at < len(dst); at += widenedRun {
		n := min(widenedRun, len(dst)-at)
		Widen(wideX[:n], x[at:])
		Widen(wideY[:n], y[at:])
		f.doubles(wideX[:n], wideX[:n], wideY[:n])
		Narrow(dst[at:at+n], wideX[:n])
	}
}

func storeWide[T Float](f wideRoutine, dst, x, y []T) {
	x, y = x[:len(dst)], y[:len(dst)]
	switch {
	case !hasVectors() || len(dst) < wideGroup:
		for i := range dst {
			dst[i] = T(f.of(float64(x[i]), float64(y[i])))
		}
	case isSingle[T]():
		f.singles(as[float32](dst), as[float32](x), as[float32](y))
	default:
		f.doubles(as[float64](dst), as[float64](x), as[float64](y))
	}
}
