package simd

import "math"

// FromBools stores 1 where x holds, and 0 elsewhere.
func FromBools[T Number](dst []T, x []uint8) {
	x = x[:len(dst)]
	one := []T{1}
	done := 0
	switch {
	case !hasVectors():
	case isSingle[T]():
		done = fromBoolsF32(as[float32](dst), x, uint64(math.Float32bits(1)))
	default:
		done = fromBoolsF64(as[float64](dst), x, uint64(as[int64](one)[0]))
	}
	convertLoop(dst[done:], x[done:])
}

// FromInts stores the nearest real to x.
func FromInts[T Float](dst []T, x []int64) {
	x = x[:len(dst)]
	done := 0
	switch {
	case !hasVectors():
	case isSingle[T]():
		done = fromIntsF32(as[float32](dst), x)
	default:
		done = fromIntsF64(as[float64](dst), x)
	}
	convertLoop(dst[done:], x[done:])
}

// Widen stores x as float64.
func Widen(dst []float64, x []float32) {
	done := 0
	if hasVectors() {
		done = widen(dst, x[:len(dst)])
	}
	convertLoop(dst[done:], x[done:])
}

// Narrow stores the nearest float32 to x.
func Narrow(dst []float32, x []float64) {
	done := 0
	if hasVectors() {
		done = narrow(dst, x[:len(dst)])
	}
	convertLoop(dst[done:], x[done:])
}

func convertLoop[To Number, From Number | uint8](dst []To, x []From) {
	for i := range dst {
		dst[i] = To(x[i])
	}
}

// Iota stores start, start+step, start+2*step and so on, wrapping on overflow.
func Iota(dst []int64, start, step int64) {
	done := 0
	if hasVectors() {
		done = iotaInts(dst, start, step)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = start + int64(i)*step
	}
}
