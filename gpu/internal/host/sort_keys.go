package host

import (
	"math"
	"unsafe"

	"github.com/clrepl/clrepl/internal/ir"
)

// sortKey is an unsigned integer as wide as an element. It holds the element's bits, or its key:
// a number in the same order as the elements.
type sortKey interface{ uint8 | uint32 | uint64 }

func keysOf[K sortKey](b *ir.Buffer) []K {
	return unsafe.Slice((*K)(unsafe.Pointer(unsafe.SliceData(b.Host))), uintptr(len(b.Host))/unsafe.Sizeof(K(0)))
}

func topBit[K sortKey]() K { return ^(^K(0) >> 1) }

// keyCoder turns elements into keys and back. A float's key is the top bit plus or minus its
// magnitude, and every NaN has the greatest key.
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
	elements = elements[:len(keys)]
	if c.infinity == 0 {
		for i, element := range elements {
			keys[i] = element ^ c.flip
		}
		return false
	}
	top := topBit[K]()
	for i, element := range elements {
		magnitude, negative := element&^top, -(element / top)
		keys[i] = top + (magnitude ^ negative) - negative
		if magnitude > c.infinity {
			keys[i], lossy = ^K(0), true
		} else if element == top {
			lossy = true
		}
	}
	return lossy
}

func (c keyCoder[K]) decode(keys []K) {
	if c.infinity == 0 {
		for i := range keys {
			keys[i] ^= c.flip
		}
		return
	}
	top := topBit[K]()
	for i, key := range keys {
		negative := key/top - 1
		keys[i] = ((key - top) ^ negative - negative) | negative&top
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
