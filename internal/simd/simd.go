// Package simd holds the host engine's slice-to-slice routines.
package simd

import (
	"math"
	"slices"
	"unsafe"
)

// Float is a real element type.
type Float interface{ float32 | float64 }

func Add[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

func Sub[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

func Mul[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

func Div[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = x[i] / y[i]
	}
}

func Minimum[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = min(x[i], y[i])
	}
}

func Maximum[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = max(x[i], y[i])
	}
}

func Rem[T Float](dst, x, y []T) {
	for i := range dst {
		dst[i] = T(RemOf(float64(x[i]), float64(y[i])))
	}
}

func Neg[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = -x[i]
	}
}

func Abs[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Abs(float64(x[i])))
	}
}

func Sqrt[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Sqrt(float64(x[i])))
	}
}

func Floor[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Floor(float64(x[i])))
	}
}

func Ceil[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Ceil(float64(x[i])))
	}
}

func Trunc[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Trunc(float64(x[i])))
	}
}

func Round[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.RoundToEven(float64(x[i])))
	}
}

func Exp[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Exp(float64(x[i])))
	}
}

func Log[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Log(float64(x[i])))
	}
}

func Tanh[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Tanh(float64(x[i])))
	}
}

func Sin[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Sin(float64(x[i])))
	}
}

func Cos[T Float](dst, x []T) {
	for i := range dst {
		dst[i] = T(math.Cos(float64(x[i])))
	}
}

func FMA[T Float](dst, x, y, z []T) {
	for i := range dst {
		dst[i] = T(math.FMA(float64(x[i]), float64(y[i]), float64(z[i])))
	}
}

func Less[T Float](dst []uint8, x, y []T) {
	for i := range dst {
		dst[i] = bit(x[i] < y[i])
	}
}

func LessEqual[T Float](dst []uint8, x, y []T) {
	for i := range dst {
		dst[i] = bit(x[i] <= y[i])
	}
}

func Equal[T Float](dst []uint8, x, y []T) {
	for i := range dst {
		dst[i] = bit(x[i] == y[i])
	}
}

func NotEqual[T Float](dst []uint8, x, y []T) {
	for i := range dst {
		dst[i] = bit(x[i] != y[i])
	}
}

func And(dst, x, y []uint8) {
	for i := range dst {
		dst[i] = x[i] & y[i]
	}
}

func Or(dst, x, y []uint8) {
	for i := range dst {
		dst[i] = x[i] | y[i]
	}
}

func Not(dst, x []uint8) {
	for i := range dst {
		dst[i] = x[i] ^ 1
	}
}

func Select[T Float](dst []T, cond []uint8, x, y []T) {
	for i := range dst {
		dst[i] = [2]T{y[i], x[i]}[cond[i]]
	}
}

func FromBools[T float32 | float64 | int64](dst []T, x []uint8) {
	for i := range dst {
		dst[i] = T(x[i])
	}
}

func FromInts[T Float](dst []T, x []int64) {
	for i := range dst {
		dst[i] = T(x[i])
	}
}

func Widen(dst []float64, x []float32) {
	for i := range dst {
		dst[i] = float64(x[i])
	}
}

func Narrow(dst []float32, x []float64) {
	for i := range dst {
		dst[i] = float32(x[i])
	}
}

func Iota(dst []int64, start, step int64) {
	for i := range dst {
		dst[i] = start + int64(i)*step
	}
}

func ExpOf(x float64) float64 { return math.Exp(x) }

func LogOf(x float64) float64 { return math.Log(x) }

func SinOf(x float64) float64 { return math.Sin(x) }

func CosOf(x float64) float64 { return math.Cos(x) }

func TanOf(x float64) float64 { return math.Tan(x) }

func TanhOf(x float64) float64 { return math.Tanh(x) }

func RemOf(x, y float64) float64 {
	if r := math.Mod(x, y); r != 0 && (x != 0 || y != 0) {
		return r
	}
	return 0
}

func bit(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func Sum[T Float](x []T) T {
	var s float64
	for _, v := range x {
		s += float64(v)
	}
	return T(s)
}

func SumInts(x []int64) int64 {
	var s int64
	for _, v := range x {
		s += v
	}
	return s
}

func Min[T Float](x []T) T { return slices.Min(x) }

func Max[T Float](x []T) T { return slices.Max(x) }

func Uniform[T Float](dst []T, seed, stream, first uint64) {
	for i := range dst {
		at := first + uint64(i)
		if unsafe.Sizeof(dst[0]) == 4 {
			dst[i] = T(philox(seed, stream, at/4)[at%4]>>8) * 0x1p-24
			continue
		}
		w, k := philox(seed, stream, at/2), 2*(at%2)
		dst[i] = T((uint64(w[k+1])<<32|uint64(w[k]))>>11) * 0x1p-53
	}
}

func philox(seed, stream, block uint64) [4]uint32 {
	c0, c1, c2, c3 := uint32(block), uint32(block>>32), uint32(stream), uint32(stream>>32)
	k0, k1 := uint32(seed), uint32(seed>>32)
	for range 10 {
		p0, p1 := uint64(c0)*0xD2511F53, uint64(c2)*0xCD9E8D57
		c0, c1, c2, c3 = uint32(p1>>32)^c1^k0, uint32(p1), uint32(p0>>32)^c3^k1, uint32(p0)
		k0 += 0x9E3779B9
		k1 += 0xBB67AE85
	}
	return [4]uint32{c0, c1, c2, c3}
}
