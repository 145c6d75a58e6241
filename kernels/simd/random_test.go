package simd

import (
	"math"
	"testing"
)

// The answers are the ones published with Random123.
func TestPhiloxKnownAnswers(t *testing.T) {
	for _, c := range []struct {
		seed, stream, block uint64
		want                [4]uint32
	}{
		{0, 0, 0, [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
		{math.MaxUint64, math.MaxUint64, math.MaxUint64, [4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
		{0x299f31d0_a4093822, 0x03707344_13198a2e, 0x85a308d3_243f6a88,
			[4]uint32{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
	} {
		if got := philox(c.seed, c.stream, c.block); got != c.want {
			t.Errorf("block %x is %x, want %x", c.block, got, c.want)
		}
	}
}

func TestUniform(t *testing.T) { bothTypes(t, testUniform[float32], testUniform[float64]) }

func testUniform[T Float](t *testing.T) {
	const seed, stream = 0xfedcba98_f6543210, 0x81234567_89abcdef
	// The large starts carry into the counter's second word.
	for _, first := range []uint64{0, 1, 2, 3, 1<<33 - 21, 1<<34 - 21} {
		want := func(i int) T {
			element := first + uint64(i)
			if isSingle[T]() {
				return T(philox(seed, stream, element/4)[element%4]>>8) / (1 << 24)
			}
			words, k := philox(seed, stream, element/2), 2*(element%2)
			return T(uint64(words[k+1])<<21|uint64(words[k])>>11) / (1 << 53)
		}
		for _, n := range lengths() {
			expect(t, "uniform", n, func(dst []T) { Uniform(dst, seed, stream, first) }, want)
			expect(t, "uniform loop", n, func(dst []T) { uniformLoop(dst, seed, stream, first) }, want)
		}
	}
}
