package amd64

import "encoding/binary"

// operand is a register, or memory at base + index<<scale + offset.
type operand struct {
	memory             bool
	base, index, scale int
	offset             int32
}

const (
	// noIndex is RSP's number, which the encoding takes for none.
	noIndex = 4
	// poolBase stands for the constants, which follow the code.
	poolBase = -1
)

func register(number int) operand { return operand{base: number, index: noIndex} }

func memory(base int, offset int32) operand {
	return operand{memory: true, base: base, index: noIndex, offset: offset}
}

// Conditions, as the low bits of a jump's or a move's opcode. Flipping the last bit gives the opposite.
const (
	ifBelow, ifEqual, ifAbove, ifLess, ifGreater = 0x2, 0x4, 0x7, 0xC, 0xF
	always                                       = -1
)

// opcode is an instruction in the VEX and EVEX encodings.
type opcode struct {
	prefix, escape, code byte // the first two as VEX numbers them
	width                width
}

// width says when the W bit is set.
type width byte

const (
	w0     width = iota
	w1           // always
	w1EVEX       // only in the EVEX encoding
)

// The prefixes and escapes.
const (
	noPrefix, prefix66, prefixF3, prefixF2 = 0, 1, 2, 3
	escape0F, escape0F38, escape0F3A       = 1, 2, 3
)

// reference is a 32-bit field whose value is a distance from the end of its instruction.
type reference struct{ field, end, target int }

// assembler encodes instructions.
type assembler struct {
	text      []byte
	count     int   // of the instructions that have operands
	labels    []int // where each is, or 0 before it has been marked
	jumps     []reference
	constants []reference
}

func (a *assembler) bytes(b ...byte) { a.text = append(a.text, b...) }

func (a *assembler) int32(x int32) { a.text = binary.LittleEndian.AppendUint32(a.text, uint32(x)) }

// modRM writes the operands, after which so many bytes of the instruction are still to come. EVEX multiplies an offset
// of one byte by a size that depends on the instruction, so it gets the long form.
func (a *assembler) modRM(reg int, rm operand, following int, evex bool) {
	a.count++
	middle := byte(reg & 7 << 3)
	switch {
	case !rm.memory:
		a.bytes(0xC0 | middle | byte(rm.base&7))
		return
	case rm.base == poolBase:
		a.bytes(middle | 5)
		a.constants = append(a.constants, reference{len(a.text), len(a.text) + 4 + following, int(rm.offset)})
		a.int32(0)
		return
	}
	mode := byte(0x80)
	if rm.offset == 0 && rm.base&7 != 5 {
		mode = 0
	} else if !evex && rm.offset == int32(int8(rm.offset)) {
		mode = 0x40
	}
	if rm.index == noIndex && rm.base&7 != 4 {
		a.bytes(mode | middle | byte(rm.base&7))
	} else {
		a.bytes(mode|middle|4, byte(rm.scale<<6|rm.index&7<<3|rm.base&7))
	}
	switch mode {
	case 0x40:
		a.bytes(byte(rm.offset))
	case 0x80:
		a.int32(rm.offset)
	}
}

// extension is the fourth bits of the three register numbers.
func extension(reg int, rm operand) byte {
	return byte(reg>>3&1<<2 | rm.index>>3<<1 | max(rm.base, 0)>>3&1)
}

// The REX prefixes for 32 bits or fewer, and for 64.
const rex32, rex64 = 0x40, 0x48

// general encodes an instruction on 64 bits.
func (a *assembler) general(code, reg int, rm operand) { a.withREX(rex64, code, reg, rm, 0) }

// withREX takes an opcode above 0xFF as two bytes.
func (a *assembler) withREX(rex byte, code, reg int, rm operand, following int) {
	a.bytes(rex | extension(reg, rm))
	if code > 0xFF {
		a.bytes(byte(code >> 8))
	}
	a.bytes(byte(code))
	a.modRM(reg, rm, following, false)
}

// vector encodes reg = first op rm, on so many bytes, in the shortest encoding that has those registers.
func (a *assembler) vector(op opcode, size, reg, first int, rm operand, immediate ...byte) {
	if size > 32 || reg > 15 || first > 15 || rm.base > 15 {
		a.evex(op, size, 0, reg, first, rm, immediate...)
		return
	}
	last := byte(^first&15<<3) | op.prefix
	if size == 32 {
		last |= 4
	}
	if op.width == w1 {
		last |= 0x80
	}
	if high := extension(reg, rm); high&3 == 0 && op.escape == escape0F && op.width != w1 {
		a.bytes(0xC5, ^high&4<<5|last, op.code)
	} else {
		a.bytes(0xC4, ^high<<5|op.escape, last, op.code)
	}
	a.modRM(reg, rm, len(immediate), false)
	a.bytes(immediate...)
}

// evex is vector in AVX-512's encoding, under a mask register if that is not 0.
func (a *assembler) evex(op opcode, size, mask, reg, first int, rm operand, immediate ...byte) {
	high := extension(reg, rm)<<1 | byte(reg>>4)
	if !rm.memory {
		high = high&^4 | byte(rm.base>>4<<2)
	}
	second := byte(^first&15<<3) | 4 | op.prefix
	if op.width != w0 {
		second |= 0x80
	}
	a.bytes(0x62, ^high<<4|op.escape, second, byte(size/32<<5|^first>>4&1<<3|mask), op.code)
	a.modRM(reg, rm, len(immediate), true)
	a.bytes(immediate...)
}

// Opcodes of general instructions. A register is the destination, unless the name says otherwise.
const (
	opAdd, opOr, opAnd, opSub, opXor, opCompare = 0x03, 0x0B, 0x23, 0x2B, 0x33, 0x3B
	opTest, opStoreByte, opStore, opLoad        = 0x85, 0x88, 0x89, 0x8B
	opAddress, opMultiply, opMultiplyBy         = 0x8D, 0x0FAF, 0x69
	opLoadByte, opLoadShort                     = 0x0FB6, 0x0FB7
	opMoveIf, opSetIf, opReturn                 = 0x0F40, 0x0F90, 0xC3
	// These have a further opcode in place of a register.
	opMoveImmediate, opPrefetch                    = 0xC7, 0x0F18
	opUnary, unaryTest, unaryMultiply, unaryDivide = 0xF7, 0, 5, 7
	opShift, shiftLeft, shiftRight, shiftSigned    = 0xC1, 4, 5, 7
)

// immediate is one of the instructions from opAdd to opCompare, with a number as its second operand.
func (a *assembler) immediate(code int, rm operand, x int32) {
	if x == int32(int8(x)) {
		a.withREX(rex64, 0x83, code>>3, rm, 1)
		a.bytes(byte(x))
		return
	}
	a.withInt32(0x81, code>>3, rm, x)
}

func (a *assembler) withInt32(code, reg int, rm operand, x int32) {
	a.withREX(rex64, code, reg, rm, 4)
	a.int32(x)
}

func (a *assembler) jump(condition, label int) {
	a.count++
	back := a.labels[label] - len(a.text) - 2
	switch short := a.labels[label] != 0 && back >= -128; {
	case short && condition == always:
		a.bytes(0xEB, byte(back))
		return
	case short:
		a.bytes(byte(0x70|condition), byte(back))
		return
	case condition == always:
		a.bytes(0xE9)
	default:
		a.bytes(0x0F, byte(0x80|condition))
	}
	a.jumps = append(a.jumps, reference{len(a.text), len(a.text) + 4, label})
	a.int32(0)
}

// align fills up to a multiple with instructions that do nothing.
func (a *assembler) align(multiple int) {
	nops := [...]string{"", "\x90", "\x66\x90", "\x0F\x1F\x00", "\x0F\x1F\x40\x00", "\x0F\x1F\x44\x00\x00", "\x66\x0F\x1F\x44\x00\x00",
		"\x0F\x1F\x80\x00\x00\x00\x00", "\x0F\x1F\x84\x00\x00\x00\x00\x00"}
	for len(a.text)%multiple != 0 {
		a.text = append(a.text, nops[min(multiple-len(a.text)%multiple, len(nops)-1)]...)
	}
}

// link fills in the references, given where the constants start.
func (a *assembler) link(pool int) {
	for _, r := range a.jumps {
		binary.LittleEndian.PutUint32(a.text[r.field:], uint32(a.labels[r.target]-r.end))
	}
	for _, r := range a.constants {
		binary.LittleEndian.PutUint32(a.text[r.field:], uint32(pool+r.target-r.end))
	}
}
