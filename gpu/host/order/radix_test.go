package order

import (
	"slices"
	"testing"
)

func TestALongBucketHearsAStop(t *testing.T) {
	for _, stopped := range []bool{false, true} {
		stop := make(chan struct{})
		if stopped {
			close(stop)
		}
		bucket := keyed[uint64]{keys: make([]uint64, 3*radixPiece+5)}
		for i := range bucket.keys {
			bucket.keys[i] = uint64(i) * 0x9e3779b97f4a7c15
		}
		s := &sorter[uint64]{stop: stop}
		s.sort(bucket, s.spareFor(bucket))
		if slices.IsSorted(bucket.keys) == stopped {
			t.Errorf("with stopped = %v, sorted is %v", stopped, stopped)
		}
	}
}
