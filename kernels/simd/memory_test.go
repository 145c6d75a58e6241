package simd

import (
	"bytes"
	"testing"
)

func TestStreamCopiesAtEveryAlignment(t *testing.T) {
	source := make([]byte, 300)
	for i := range source {
		source[i] = byte(i%255 + 1)
	}
	for start := range 70 {
		for _, n := range []int{0, 1, 63, 64, 65, 300} {
			got, want := make([]byte, 400), make([]byte, 400)
			Stream(got[start:start+n], source)
			Fence()
			copy(want[start:start+n], source)
			if !bytes.Equal(got, want) {
				t.Fatalf("%d bytes at %d", n, start)
			}
		}
	}
}
