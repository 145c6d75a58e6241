package order

import (
	"math"
	"unsafe"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/vector"
)

// keyPiece keys are coded in one call of a routine, which then lasts well under a millisecond.
const keyPiece = 1 << 17

// sortKey is an unsigned integer as wide as an element. It holds the element's bits, or its key:
// a number in the same order as the elements. -0 and +0 have one key, and every NaN has the greatest.
type sortKey interface{ uint8 | uint32 | uint64 }

func sizeOf[K sortKey]() int { return int(unsafe.Sizeof(K(0))) }

func keysOf[K sortKey](memory []byte) []K {
	return unsafe.Slice((*K)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/sizeOf[K]())
}

func topBit[K sortKey]() K { return ^(^K(0) >> 1) }

// greatestBits are those of infinity, or of the greatest integer.
func greatestBits(t vector.Type) uint64 {
	if t.IsFloat() {
		return t.Lane(math.Inf(1))
	}
	return t.Ones() >> 1
}

// coder turns elements into keys and back.
type coder struct{ toKeys, fromKeys, toCells *machine.Lazy }

func (e *Engine) coderFor(elements ir.Type) *coder {
	if e.coders[elements] == nil {
		t := vector.PartType(elements)
		e.coders[elements] = &coder{
			toKeys:   e.routine(func(b *vector.Builder) { writeCoding(b, t, toKey) }),
			fromKeys: e.routine(func(b *vector.Builder) { writeCoding(b, t, fromKey) }),
			toCells:  e.routine(func(b *vector.Builder) { writeCells(b, t.Integer()) }),
		}
	}
	return e.coders[elements]
}

func signBit(x vector.Value) vector.Value { return x.Pattern(1 << (8*x.Type().Size() - 1)) }

// toKey puts a float at its magnitude's distance above or below the middle of the keys.
func toKey(x vector.Value) (key, lossy vector.Value) {
	bits := x.Bits()
	if !x.Type().IsFloat() {
		return bits.Xor(signBit(bits)), x.Builder().Bool(false)
	}
	key = bits.Below(0).Select(bits.Neg(), bits.Xor(signBit(bits)))
	return key.Or(x.IsNaN().As(key.Type())), x.IsNaN().Or(bits.Equal(signBit(bits)))
}

func fromKey(key vector.Value) (x, lossy vector.Value) {
	bits := key.Bits()
	x = bits.Xor(signBit(bits))
	if key.Type().IsFloat() {
		x = bits.Below(0).Select(x, bits.Neg())
	}
	return x, key.Builder().Bool(false)
}

// writeCoding takes the destination, the source and a count. It reports whether some element was lossy.
func writeCoding(b *vector.Builder, t vector.Type, code func(vector.Value) (coded, lossy vector.Value)) {
	dst, src := word(b, 0).Address(), word(b, 1).Address()
	sweep(b, t, word(b, 2), func(i vector.Value, lanes int) vector.Value {
		coded, lossy := code(src.At(i, t.Size()).Load(t, lanes))
		dst.At(i, t.Size()).Store(coded)
		return lossy
	})
}

func recode[K sortKey](c *core, routine *machine.Lazy, dst, src []K) (lossy bool) {
	for at := 0; at < len(dst); at += keyPiece {
		n := min(keyPiece, len(dst)-at)
		lossy = c.run(routine, n, address(c, dst[at:]), address(c, src[at:at+n]), n) != 0 || lossy
	}
	return lossy
}

// encode reports whether it met -0 or NaN, which decode cannot give back.
func (s *sorter[K]) encode(keys, elements []K) (lossy bool) {
	return recode(s.core, s.coder.toKeys, keys, elements)
}

func (s *sorter[K]) decode(keys []K) { recode(s.core, s.coder.fromKeys, keys, keys) }

// restore puts the zeros and NaNs of a line of floats, as they were and in their order, into the sorted line.
// Both have n elements, a stride apart.
func restore[K sortKey](sorted, line []K, n, stride int) {
	top, infinity := topBit[K](), K(greatestBits(vector.F64))
	if sizeOf[K]() == vector.F32.Size() {
		infinity = K(greatestBits(vector.F32))
	}
	last := (n - 1) * stride
	zero, nan := last, last
	for zero >= 0 && sorted[zero]&^top != 0 {
		zero -= stride
	}
	for at := last; at >= 0; at -= stride {
		if magnitude := line[at] &^ top; magnitude == 0 {
			sorted[zero] = line[at]
			zero -= stride
		} else if magnitude > infinity {
			sorted[nan] = line[at]
			nan -= stride
		}
	}
}
