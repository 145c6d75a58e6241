package vector

import (
	"math/bits"

	"github.com/clrepl/clrepl/kernels/lir"
)

// Address is a place in memory, in a form that an instruction can have.
type Address struct {
	b           *Builder
	base, index lir.Reg // no base stands for the frame
	scale       uint8
	offset      int
}

// longestOffset keeps an address's constant well within 32 bits.
const longestOffset = 1 << 20

// Address takes a word as one.
func (x Value) Address() Address { return Address{b: x.b, base: x.parts[0]} }

// Frame is the address of one of the caller's words.
func (b *Builder) Frame(word int) Address { return Address{b: b, offset: 8 * word} }

// Plus moves on by a few bytes.
func (a Address) Plus(bytes int) Address {
	a.offset += bytes
	return a
}

func (a Address) instr(op lir.Op, t Type, lanes int) lir.Instr {
	return lir.Instr{Op: op, Type: t, Lanes: uint16(lanes), Args: [4]lir.Reg{a.base, a.index}, Scale: a.scale, Imm: int64(a.offset)}
}

// Word gives the address as a number.
func (a Address) Word() Value {
	if a.base != 0 && a.index == 0 && a.offset == 0 {
		return a.b.repeated(Word, 1, a.base)
	}
	return a.b.repeated(Word, 1, a.b.pure(a.instr(lir.Address, Word, 1)))
}

// At moves on by a word's worth of elements, whose size is a power of two. It takes a sum apart, so that the terms that
// the loop under way does not change are added before it.
func (a Address) At(index Value, size int) Address { return a.at(index.parts[0], size) }

func (a Address) at(index lir.Reg, size int) Address {
	b := a.b
	loops := func(r lir.Reg) int { return b.facts[r].block.loops }
	fits := func(offset int64) bool { return offset > -longestOffset && offset < longestOffset }
	if offset, is := b.known(index); is && fits(int64(offset)) {
		return a.Plus(int(int64(offset)) * size)
	}
	if rest, offset := b.withoutOffset(index); offset != 0 && fits(offset) {
		return a.Plus(int(offset)*size).at(rest, size)
	}
	if sum := *b.definition(index); sum.Op == lir.Add && loops(sum.Args[0]) != loops(sum.Args[1]) && loops(index) == b.current.loops {
		if loops(sum.Args[0]) > loops(sum.Args[1]) {
			return a.at(sum.Args[1], size).at(sum.Args[0], size)
		}
		return a.at(sum.Args[0], size).at(sum.Args[1], size)
	}
	if size > 8 {
		index, size = b.repeated(Word, 1, index).Times(float64(size / 8)).parts[0], 8
	}
	a = a.withoutIndex()
	a.index, a.scale = index, uint8(bits.TrailingZeros(uint(size)))
	if loops(index) < b.current.loops && loops(a.base) < b.current.loops {
		return a.withoutIndex()
	}
	return a
}

func (a Address) withoutIndex() Address {
	if a.index == 0 {
		return a
	}
	sum := Address{a.b, a.base, a.index, a.scale, 0}
	return Address{b: a.b, base: sum.Word().parts[0], offset: a.offset}
}

// Load reads neighbouring lanes.
func (a Address) Load(t Type, lanes int) Value {
	x := a.b.newValue(t, lanes)
	for i := range x.parts {
		x.parts[i] = a.b.compute(a.Plus(i*a.b.vectorBytes).instr(lir.Load, t, x.partLanes()))
	}
	return x
}

// LoadSplat reads one element into all lanes.
func (a Address) LoadSplat(t Type, lanes int) Value {
	if lanes == 1 {
		return a.Load(t, 1)
	}
	return a.b.repeated(t, lanes, a.b.compute(a.instr(lir.LoadSplat, t, min(lanes, a.b.Lanes(t)))))
}

// Gather reads a lane from each address.
func Gather(t Type, from []Address) Value {
	b := from[0].b
	var pieces []Value
	for lanes := min(len(from), lir.LeastVector/t.Size()); len(from) > 0; from = from[lanes:] {
		r := from[0].Load(t, 1).parts[0]
		for i := 1; i < lanes; i++ {
			in := from[i].instr(lir.LoadLane, t, i+1)
			in.Args[2] = r
			r = b.compute(in)
		}
		pieces = append(pieces, b.repeated(t, lanes, r))
	}
	return Concat(pieces...)
}

// Store writes the lanes of each value, one value after another.
func (a Address) Store(values ...Value) { a.write(lir.Store, values) }

// Stream is Store past the cache, which saves reading memory that is about to be overwritten. The address must be a
// multiple of a register's size, and other cores may not see the lanes until a Fence.
func (a Address) Stream(values ...Value) { a.write(lir.Stream, values) }

func (a Address) write(op lir.Op, values []Value) {
	for _, x := range values {
		for _, part := range x.parts {
			in := a.instr(op, x.typ, x.partLanes())
			in.Args[2] = part
			if in.Bytes() < lir.LeastVector {
				in.Op = lir.Store
			}
			a.b.emit(in)
			a.offset += in.Bytes()
		}
	}
}

// Fence completes each Stream.
func (b *Builder) Fence() { b.emit(lir.Instr{Op: lir.Fence}) }

// Prefetch starts to fetch a line into the cache. The address need not be valid.
func (a Address) Prefetch() { a.b.emit(a.instr(lir.Prefetch, Word, 1)) }

// loadByte and storeByte keep a byte in a word.

func (a Address) loadByte() Value {
	in := a.instr(lir.Load, Word, 1)
	in.From = I8
	return a.b.repeated(Word, 1, a.b.compute(in))
}

func (a Address) storeByte(x Value) {
	in := a.instr(lir.Store, Word, 1)
	in.From, in.Args[2] = I8, x.parts[0]
	a.b.emit(in)
}
