package simd

import (
	"math"
	"slices"
)

// pi/2 as a sum of three float64s.
const (
	halfPiHigh   = 0x1.921fb54442d18p0
	halfPiMiddle = 0x1.1a62633145c07p-54
	halfPiLow    = math.Pi/2 - halfPiHigh - halfPiMiddle
)

// hugeAngle is where three parts of pi/2 become too few.
const hugeAngle = 0x1p40

// widenedRun is how many float32 angles are redone as float64 at once, in a buffer on the stack.
const widenedRun = 256

// A wave is the sine or the cosine. Passing their routines as values would put buffers on the heap.
type wave int

const (
	sineWave wave = iota
	cosineWave
)

// Sin stores the sine of x.
func Sin[T Float](dst, x []T) { storeWave(dst, x[:len(dst)], sineWave) }

// Cos stores the cosine of x.
func Cos[T Float](dst, x []T) { storeWave(dst, x[:len(dst)], cosineWave) }

func storeWave[T Float](dst, x []T, w wave) {
	switch {
	case !hasVectors():
		mapLoop(dst, x, w.of)
	case isSingle[T]():
		w.singles(as[float32](dst), as[float32](x))
	default:
		w.doubles(as[float64](dst), as[float64](x))
	}
}

func (w wave) of(x float64) float64 {
	if w == sineWave {
		return SinOf(x)
	}
	return CosOf(x)
}

// doubles finishes the huge angles that the vector routine copies to dst unchanged. They are the
// only elements there beyond 1.
func (w wave) doubles(dst, x []float64) {
	var huge bool
	if w == sineWave {
		_, huge = sinF64(dst, x)
	} else {
		_, huge = cosF64(dst, x)
	}
	if !huge {
		return
	}
	for i, angle := range dst {
		if math.Abs(angle) > 1 {
			dst[i] = w.of(angle)
		}
	}
}

// singles hands its huge angles to doubles, for which most of them are ordinary.
func (w wave) singles(dst, x []float32) {
	var huge bool
	if w == sineWave {
		_, huge = sinF32(dst, x)
	} else {
		_, huge = cosF32(dst, x)
	}
	if !huge {
		return
	}
	var angles, results [widenedRun]float64
	for run := range slices.Chunk(dst, widenedRun) {
		Widen(angles[:len(run)], run)
		w.doubles(results[:len(run)], angles[:])
		for i, angle := range angles[:len(run)] {
			if math.Abs(angle) > 1 {
				run[i] = float32(results[i])
			}
		}
	}
}

// SinOf is the sine of x, within 2 ULP.
func SinOf(x float64) float64 { return withSignOf(shiftedSine(math.Abs(x), 0), x) }

// CosOf is the cosine of x, within 2 ULP.
func CosOf(x float64) float64 { return shiftedSine(math.Abs(x), 1) }

// withSignOf negates y if x has its sign bit set.
func withSignOf(y, x float64) float64 {
	return math.Float64frombits(math.Float64bits(y) ^ math.Float64bits(x)&(1<<63))
}

// shiftedSine is sin(a + quarters*pi/2), for an a that is not negative.
func shiftedSine(a, quarters float64) float64 {
	var r, low float64
	var quadrant uint64
	switch {
	case a < hugeAngle:
		rounded := math.FMA(a, 2/math.Pi, rounder+quarters)
		n := rounded - (rounder + quarters)
		r = math.FMA(n, -halfPiMiddle, math.FMA(n, -halfPiHigh, a))
		low, quadrant = n*-halfPiLow, math.Float64bits(rounded)
	case a <= math.MaxFloat64:
		r, low, quadrant = reduceExactly(a)
		quadrant += uint64(quarters)
	default:
		return math.NaN()
	}
	square := r * r
	var y float64
	if quadrant&1 == 0 {
		y = r + math.FMA(sinPolynomial(square)*square, r, low)
	} else {
		y = math.FMA(math.FMA(cosPolynomial(square), square, -0.5), square, 1)
	}
	return withSignOf(y, math.Float64frombits(quadrant<<62))
}

// TanOf is the tangent of x, within 2 ULP.
func TanOf(x float64) float64 {
	a := math.Abs(x)
	if math.IsNaN(a) || math.IsInf(a, 0) {
		return math.NaN()
	}
	r, low, quadrant := a, 0.0, uint64(0)
	if a > math.Pi/4 {
		r, low, quadrant = reduceExactly(a)
	}
	// The sine and cosine keep their rounding errors, or those would add up past the bound.
	square := float64(r * r)
	sine := exactSum(r, math.FMA(sinPolynomial(square)*square, r, low))
	cosine := exactSum(1, float64(-0.5*square))
	small := math.FMA(cosPolynomial(square)*square, square, math.FMA(-r, low, cosine.low))
	cosine = exactSum(cosine.high, math.FMA(-0.5, math.FMA(r, r, -square), small))
	if quadrant&1 == 0 {
		return withSignOf(sine.over(cosine), x)
	}
	return withSignOf(-cosine.over(sine), x)
}
