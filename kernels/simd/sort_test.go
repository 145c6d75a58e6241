package simd

import (
	"math"
	"slices"
	"testing"
)

func checkSortKeys[K Bits](t *testing.T, bitsOf func(float64) K) {
	rising := []K{bitsOf(math.Inf(-1))}
	for i := -40.0; i <= 40; i++ {
		rising = append(rising, bitsOf(i*i*i/7))
	}
	rising = append(rising, bitsOf(math.Inf(1)))
	keys := make([]K, len(rising))
	if ToSortKeys(keys, rising) || !slices.IsSorted(keys) {
		t.Errorf("keys are lossy or out of order: %x", keys)
	}
	zeroKey := keys[len(keys)/2]
	FromSortKeys(keys)
	if !slices.Equal(keys, rising) {
		t.Errorf("got %x back, want %x", keys, rising)
	}
	for element, want := range map[K]K{signBit[K](): zeroKey, bitsOf(math.NaN()) | signBit[K](): ^K(0)} {
		for at := range rising {
			copy(keys, rising)
			keys[at] = element
			if !ToSortKeys(keys, keys) || keys[at] != want {
				t.Errorf("%x at %d: not reported, or its key %x is not %x", element, at, keys[at], want)
			}
		}
	}
}

func TestSortKeysKeepOrder(t *testing.T) {
	checkSortKeys(t, math.Float64bits)
	checkSortKeys(t, func(x float64) uint32 { return math.Float32bits(float32(x)) })
}
