// Package simd holds the host engine's slice-to-slice routines: AVX2 and FMA assembly where the
// processor has them, and Go loops elsewhere. Most are generic over Float or Number.
//
// A routine fills dst, of any length, from sources at least as long. dst may be exactly the same
// memory as a source, but may not overlap one otherwise. Bools are bytes holding 0 or 1. An
// element's result never depends on its position or its neighbours.
//
// Pow and the others in power.go are within 2 ULP, and the same on every processor. Exp, Log, Tanh,
// Sin and Cos are within 2 ULP everywhere. In float64 they give the same bits on every processor, and
// the same as scalar forms such as ExpOf; in float32 the Go loops round a float64 result, so they can
// differ from the assembly within that bound. All other routines give the same results everywhere.
// The sign and payload of a NaN are not defined.
//
// The assembly is written by the program in the generate folder. Each of its routines returns how
// many leading elements it finished, and a Go loop does the rest.
package simd

//go:generate go run -C generate . ..

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Float is a real element type.
type Float interface{ float32 | float64 }

// Number is a real or whole element type.
type Number interface{ float32 | float64 | int64 }

func hasVectors() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA }

func isSingle[T Number]() bool { return unsafe.Sizeof(T(0)) == 4 }

// as views x as elements of a type of the same size, which a type parameter cannot be converted to.
func as[To, From Number](x []From) []To { return *(*[]To)(unsafe.Pointer(&x)) }

// unary runs the vector routine for T, if there is one, and returns the elements that are left.
func unary[T Float](
	dst, x []T, single func(dst, x []float32) int, double func(dst, x []float64) int,
) (dstLeft, xLeft []T) {
	x = x[:len(dst)]
	done := 0
	switch {
	case !hasVectors():
	case isSingle[T]():
		done = single(as[float32](dst), as[float32](x))
	default:
		done = double(as[float64](dst), as[float64](x))
	}
	return dst[done:], x[done:]
}

// pairwise is unary for two sources.
func pairwise[T Float](
	dst, x, y []T, single func(dst, x, y []float32) int, double func(dst, x, y []float64) int,
) (dstLeft, xLeft, yLeft []T) {
	x, y = x[:len(dst)], y[:len(dst)]
	done := 0
	switch {
	case !hasVectors():
	case isSingle[T]():
		done = single(as[float32](dst), as[float32](x), as[float32](y))
	default:
		done = double(as[float64](dst), as[float64](x), as[float64](y))
	}
	return dst[done:], x[done:], y[done:]
}
