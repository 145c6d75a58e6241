package simd

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/internal/ir"
)

// Pow stores x to the power y.
func Pow[T Float](dst, x, y []T) {
	f := wideRoutine{kind: generalPower}
	if exponents := ir.Bytes(y[:len(dst)]); len(dst) > 1 && isShort(float64(y[0])) {
		if size := len(exponents) / len(dst); bytes.Equal(exponents[size:], exponents[:len(exponents)-size]) {
			f.kind = oneShortPower
		}
	}
	storeWide(f, dst, x, y)
}

// Exp2 stores 2 to the power x.
func Exp2[T Float](dst, x []T) { storeWide(wideRoutine{exponential, math.Ln2, ln2Low}, dst, x, x) }

// Exp10 stores 10 to the power x.
func Exp10[T Float](dst, x []T) { storeWide(wideRoutine{exponential, math.Ln10, ln10Low}, dst, x, x) }

// Log2 stores the logarithm to base 2.
func Log2[T Float](dst, x []T) { storeWide(wideRoutine{logarithm, math.Log2E, log2ELow}, dst, x, x) }

// Log10 stores the logarithm to base 10.
func Log10[T Float](dst, x []T) { storeWide(wideRoutine{logarithm, math.Log10E, log10ELow}, dst, x, x) }

// Hypot stores sqrt(x*x + y*y).
func Hypot[T Float](dst, x, y []T) { storeWide(wideRoutine{kind: hypotenuse}, dst, x, y) }

// wideRoutine is one of the functions in wide.go. Passing them as values would put buffers on the heap.
type wideRoutine struct {
	kind              wideKind
	factor, factorLow float64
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
	switch x, y = x[:len(dst)], y[:len(dst)]; {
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
