package host

import (
	"math"
	"unsafe"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/simd"
)

// sortKey is an unsigned integer as wide as an element. It holds the element's bits, or its key:
// a number in the same order as the elements.
type sortKey = simd.Bits

func keysOf[K sortKey](b *ir.Buffer) []K {
	return unsafe.Slice((*K)(unsafe.Pointer(unsafe.SliceData(b.Host))), uintptr(len(b.Host))/unsafe.Sizeof(K(0)))
}

func topBit[K sortKey]() K { return ^(^K(0) >> 1) }

// keyCoder turns elements into keys and back.
type keyCoder[K sortKey] struct {
	infinity K // its bits; 0 for integers
	flip     K // the bits of an integer to invert
}

func newKeyCoder[K sortKey](t ir.Type) keyCoder[K] {
	switch t {
	case ir.F32, ir.F64:
		return keyCoder[K]{infinity: K(ir.NewScalar(t, complex(math.Inf(1), 0))[0])}
	case ir.I64:
		return keyCoder[K]{flip: topBit[K]()}
	}
	return keyCoder[K]{}
}

// encode reports whether it met -0 or NaN, which decode cannot give back.
func (c keyCoder[K]) encode(keys, elements []K) (lossy bool) {
	if c.infinity != 0 {
		return simd.ToSortKeys(keys, elements)
	}
	for i, element := range elements[:len(keys)] {
		keys[i] = element ^ c.flip
	}
	return false
}

func (c keyCoder[K]) decode(keys []K) {
	if c.infinity != 0 {
		simd.FromSortKeys(keys)
		return
	}
	for i := range keys {
		keys[i] ^= c.flip
	}
}

// restore puts the zeros and NaNs of a row, as they were and in their order, into the sorted row.
func (c keyCoder[K]) restore(sorted, row []K) {
	top := topBit[K]()
	zero, nan := 0, len(sorted)
	for nan > 0 && sorted[nan-1]&^top > c.infinity {
		nan--
	}
	for zero < nan && sorted[zero] >= top {
		zero++
	}
	for _, element := range row {
		if magnitude := element &^ top; magnitude == 0 {
			sorted[zero] = element
			zero++
		} else if magnitude > c.infinity {
			sorted[nan] = element
			nan++
		}
	}
}
