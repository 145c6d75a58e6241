package simd

// The constants of Philox4x32-10, from Salmon, Moraes, Dror and Shaw (2011).
const (
	philoxRounds      = 10
	philoxMultiplier0 = 0xD2511F53
	philoxMultiplier1 = 0xCD9E8D57
	philoxKeyStep0    = 0x9E3779B9
	philoxKeyStep1    = 0xBB67AE85
)

// Uniform stores random numbers in [0, 1): the elements of a Philox4x32-10 stream from first on.
// A float32 is the top 24 bits of one word, and a float64 the top 53 of two, the low word first.
func Uniform[T Float](dst []T, seed, stream, first uint64) {
	size := perBlock[T]()
	done := min(len(dst), int(-first%size)) // the vector routines start on a whole block
	uniformLoop(dst[:done], seed, stream, first)
	block := (first + uint64(done)) / size
	switch {
	case !hasVectors():
	case isSingle[T]():
		done += uniformF32(as[float32](dst[done:]), seed, stream, block)
	default:
		done += uniformF64(as[float64](dst[done:]), seed, stream, block)
	}
	uniformLoop(dst[done:], seed, stream, first+uint64(done))
}

// perBlock is how many elements one block of four words gives.
func perBlock[T Float]() uint64 {
	if isSingle[T]() {
		return 4
	}
	return 2
}

func uniformLoop[T Float](dst []T, seed, stream, first uint64) {
	size := perBlock[T]()
	var words [4]uint32
	for i := range dst {
		element := first + uint64(i)
		place := element % size
		if i == 0 || place == 0 {
			words = philox(seed, stream, element/size)
		}
		if isSingle[T]() {
			dst[i] = T(words[place]>>8) * 0x1p-24
		} else {
			pair := uint64(words[2*place+1])<<32 | uint64(words[2*place])
			dst[i] = T(pair>>11) * 0x1p-53
		}
	}
}

// philox gives the block whose key is seed and whose counter is block, then stream.
func philox(seed, stream, block uint64) [4]uint32 {
	c0, c1, c2, c3 := uint32(block), uint32(block>>32), uint32(stream), uint32(stream>>32)
	key0, key1 := uint32(seed), uint32(seed>>32)
	for range philoxRounds {
		product0, product1 := uint64(c0)*philoxMultiplier0, uint64(c2)*philoxMultiplier1
		c0, c1 = uint32(product1>>32)^c1^key0, uint32(product1)
		c2, c3 = uint32(product0>>32)^c3^key1, uint32(product0)
		key0 += philoxKeyStep0
		key1 += philoxKeyStep1
	}
	return [4]uint32{c0, c1, c2, c3}
}
