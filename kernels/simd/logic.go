package simd

import "math"

// Less stores x < y.
func Less[T Float](dst []uint8, x, y []T) {
	lessLoop(compare(dst, x, y, lessF32, lessF64))
}

func lessLoop[T Float](dst []uint8, x, y []T) {
	for i := range dst {
		dst[i] = bit(x[i] < y[i])
	}
}

// LessEqual stores x <= y.
func LessEqual[T Float](dst []uint8, x, y []T) {
	lessEqualLoop(compare(dst, x, y, lessEqualF32, lessEqualF64))
}

func lessEqualLoop[T Float](dst []uint8, x, y []T) {
	for i := range dst {
		dst[i] = bit(x[i] <= y[i])
	}
}

// Equal stores x == y.
func Equal[T Float](dst []uint8, x, y []T) {
	equalLoop(compare(dst, x, y, equalF32, equalF64))
}

func equalLoop[T Float](dst []uint8, x, y []T) {
	for i := range dst {
		dst[i] = bit(x[i] == y[i])
	}
}

// NotEqual stores x != y.
func NotEqual[T Float](dst []uint8, x, y []T) {
	notEqualLoop(compare(dst, x, y, notEqualF32, notEqualF64))
}

func notEqualLoop[T Float](dst []uint8, x, y []T) {
	for i := range dst {
		dst[i] = bit(x[i] != y[i])
	}
}

// compare is pairwise for routines that store bools.
func compare[T Float](
	dst []uint8, x, y []T,
	single func(dst []uint8, x, y []float32) int, double func(dst []uint8, x, y []float64) int,
) (dstLeft []uint8, xLeft, yLeft []T) {
	x, y = x[:len(dst)], y[:len(dst)]
	done := 0
	switch {
	case !hasVectors():
	case isSingle[T]():
		done = single(dst, as[float32](x), as[float32](y))
	default:
		done = double(dst, as[float64](x), as[float64](y))
	}
	return dst[done:], x[done:], y[done:]
}

func bit(holds bool) uint8 {
	if holds {
		return 1
	}
	return 0
}

// And stores whether both x and y hold.
func And(dst, x, y []uint8) {
	done := 0
	if hasVectors() {
		done = andBools(dst, x[:len(dst)], y[:len(dst)])
	}
	for i := done; i < len(dst); i++ {
		dst[i] = x[i] & y[i]
	}
}

// Or stores whether either of x and y holds.
func Or(dst, x, y []uint8) {
	done := 0
	if hasVectors() {
		done = orBools(dst, x[:len(dst)], y[:len(dst)])
	}
	for i := done; i < len(dst); i++ {
		dst[i] = x[i] | y[i]
	}
}

// Not stores the opposite of x.
func Not(dst, x []uint8) {
	done := 0
	if hasVectors() {
		done = notBools(dst, x[:len(dst)])
	}
	for i := done; i < len(dst); i++ {
		dst[i] = x[i] ^ 1
	}
}

// Select stores x where cond holds, and y elsewhere.
func Select[T Float](dst []T, cond []uint8, x, y []T) {
	cond, x, y = cond[:len(dst)], x[:len(dst)], y[:len(dst)]
	done := 0
	switch {
	case !hasVectors():
	case isSingle[T]():
		done = selectF32(as[float32](dst), cond, as[float32](x), as[float32](y))
	default:
		done = selectF64(as[float64](dst), cond, as[float64](x), as[float64](y))
	}
	for i := done; i < len(dst); i++ {
		dst[i] = [2]T{y[i], x[i]}[cond[i]&1] // a branch would often be mispredicted
	}
}

// AreFinite stores whether x is neither infinite nor NaN.
func AreFinite[T Float](dst []uint8, x []T) {
	dst, x, _ = compare(dst, x, x, finiteF32, finiteF64)
	for i := range dst {
		dst[i] = bit(math.Abs(float64(x[i])) <= math.MaxFloat64)
	}
}
