package simd

import "unsafe"

// Bits is an unsigned integer that holds the bits of an element.
type Bits interface{ uint8 | uint32 | uint64 }

func signBit[K Bits]() K { return ^(^K(0) >> 1) }

func floatsOf[T Float, K Bits](x []K) []T { return *(*[]T)(unsafe.Pointer(&x)) }

// ToSortKeys turns the bits of floats into integers in the same order. -0 and +0 get one key, and
// every NaN the greatest. It reports whether it met -0 or NaN, which FromSortKeys cannot give back.
func ToSortKeys[K Bits](dst, x []K) (lossy bool) {
	const singleInfinity, doubleInfinity = 0x7f8 << 20, 0x7ff << 52
	x = x[:len(dst)]
	single, done, infinity := unsafe.Sizeof(K(0)) == 4, 0, uint64(doubleInfinity)
	if single {
		infinity = singleInfinity
	}
	// The vector routines stop at the first -0 or NaN.
	if hasVectors() && single {
		done = toSortKeysF32(floatsOf[float32](dst), floatsOf[float32](x))
	} else if hasVectors() {
		done = toSortKeysF64(floatsOf[float64](dst), floatsOf[float64](x))
	}
	sign := signBit[K]()
	for i := done; i < len(dst); i++ {
		magnitude, negative := x[i]&^sign, -(x[i] / sign)
		if x[i] == sign {
			lossy = true
		}
		dst[i] = sign + (magnitude ^ negative) - negative
		if uint64(magnitude) > infinity {
			dst[i], lossy = ^K(0), true
		}
	}
	return lossy
}

// FromSortKeys undoes ToSortKeys, in place.
func FromSortKeys[K Bits](keys []K) {
	done, sign := 0, signBit[K]()
	if hasVectors() && unsafe.Sizeof(K(0)) == 4 {
		done = fromSortKeysF32(floatsOf[float32](keys))
	} else if hasVectors() {
		done = fromSortKeysF64(floatsOf[float64](keys))
	}
	for i := done; i < len(keys); i++ {
		negative := keys[i]/sign - 1
		keys[i] = ((keys[i] - sign) ^ negative - negative) | negative&sign
	}
}

// PrefetchAfter starts to fetch the memory a little after each place in x. A processor does that
// by itself for a few streams of writes, but not for hundreds.
func PrefetchAfter[K Bits](x []K, places []int) {
	switch size := unsafe.Sizeof(K(0)); {
	case !hasVectors():
	case size == 4:
		prefetchAfterF32(places, floatsOf[float32](x))
	case size == 8:
		prefetchAfterF64(places, floatsOf[float64](x))
	}
}
