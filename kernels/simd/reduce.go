package simd

import "math"

// sumLeaf is the longest run summed without splitting it in two. It keeps each running sum to at
// most 64 terms, so that the error grows with the logarithm of the length.
const sumLeaf = 1024

// Sum adds up x, in an order that its length alone decides.
func Sum[T Float](x []T) T {
	if len(x) > sumLeaf {
		half := (len(x)/sumLeaf + 1) / 2 * sumLeaf
		return Sum(x[:half]) + Sum(x[half:])
	}
	var done int
	var total, tail T
	if hasVectors() {
		done, total = reduce(x, sumF32, sumF64)
	} else {
		done, total = sumGroups(x)
	}
	for _, v := range x[done:] {
		tail += v
	}
	return total + tail
}

// sumGroups adds in the order of the vector routines, which keep four vectors of running sums.
func sumGroups[T Float](x []T) (done int, total T) {
	var storage [32]T
	running := storage[:]
	if !isSingle[T]() {
		running = storage[:16]
	}
	for ; done+len(running) <= len(x); done += len(running) {
		for lane, v := range x[done:][:len(running)] {
			running[lane] += v
		}
	}
	for half := len(running) / 2; half > 0; half /= 2 {
		for lane := range half {
			running[lane] += running[lane+half]
		}
	}
	return done, running[0]
}

// Min is the least element of x, or NaN if there is one.
func Min[T Float](x []T) T {
	done, least := 0, T(math.Inf(1))
	if hasVectors() {
		done, least = reduce(x, minF32, minF64)
	}
	for _, v := range x[done:] {
		least = min(least, v)
	}
	return least
}

// Max is the greatest element of x, or NaN if there is one.
func Max[T Float](x []T) T {
	done, greatest := 0, T(math.Inf(-1))
	if hasVectors() {
		done, greatest = reduce(x, maxF32, maxF64)
	}
	for _, v := range x[done:] {
		greatest = max(greatest, v)
	}
	return greatest
}

func reduce[T Float](
	x []T, single func([]float32) (int, float32), double func([]float64) (int, float64),
) (int, T) {
	if isSingle[T]() {
		done, result := single(as[float32](x))
		return done, T(result)
	}
	done, result := double(as[float64](x))
	return done, T(result)
}

// SumInts adds up x, wrapping on overflow.
func SumInts(x []int64) int64 {
	var done int
	var total int64
	if hasVectors() {
		done, total = sumInts(x)
	}
	for _, v := range x[done:] {
		total += v
	}
	return total
}
