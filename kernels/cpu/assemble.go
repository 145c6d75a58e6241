package cpu

import "encoding/binary"

// The general registers that have a fixed job. RAX, RCX and RDX hold operands for a moment, and RSP and RBP stay Go's.
const (
	rax, rcx, rdx     = 0, 1, 2
	frameRegister     = 3
	fuelRegister      = 15
	allocatedGenerals = 0b0111_1111_1100_0000
)

// The last three vector registers hold operands for a moment.
const (
	scratch0, scratch1, scratch2 = 13, 14, 15
	allocatedVectors             = 1<<scratch0 - 1
)

// place is an operand: a register, or memory at base + index<<scale + offset.
type place struct {
	memory             bool
	base, index, scale int // the index is noIndex if there is none
	offset             int32
}

// noIndex is RSP's number, which the encoding takes for none.
const noIndex = 4

func inRegister(number int) place { return place{base: number, index: noIndex} }

// Conditions, as the low bits of a jump's or a move's opcode. Flipping the last bit gives the opposite.
const (
	ifOverflow, ifBelow, ifEqual, ifAbove, ifNegative, ifLess, ifGreater = 0x0, 0x2, 0x4, 0x7, 0x8, 0xC, 0xF
	ifNotBelow, ifNotEqual, ifNotLess, ifNotGreater                      = ifBelow ^ 1, ifEqual ^ 1, ifLess ^ 1, ifGreater ^ 1
	always                                                               = -1
)

// opcode is an instruction in the VEX encoding.
type opcode struct {
	prefix, escape, code byte // the first two as VEX numbers them
	long                 bool // VEX.W
}

// The prefixes and escapes.
const (
	noPrefix, prefix66, prefixF3, prefixF2 = 0, 1, 2, 3
	escape0F, escape0F38, escape0F3A       = 1, 2, 3
)

// assembler encodes amd64 instructions.
type assembler struct {
	text   []byte
	marks  map[int]int // where each label is
	jumps  map[int]int // the label of the jump that ends at each place
	labels int
}

func (a *assembler) bytes(b ...byte) { a.text = append(a.text, b...) }

func (a *assembler) int32(x int32) { a.text = binary.LittleEndian.AppendUint32(a.text, uint32(x)) }

func (a *assembler) operands(register int, p place) {
	if !p.memory {
		a.bytes(byte(0xC0 | register&7<<3 | p.base&7))
		return
	}
	short, mode := p.offset == int32(int8(p.offset)), 0x80
	if short {
		mode = 0x40
	}
	a.bytes(byte(mode|register&7<<3|4), byte(p.scale<<6|p.index&7<<3|p.base&7))
	if short {
		a.bytes(byte(p.offset))
	} else {
		a.int32(p.offset)
	}
}

// extension is the high bits of the three register numbers.
func extension(register int, p place) byte { return byte(register>>3<<2 | p.index>>3<<1 | p.base>>3) }

// general encodes an instruction on 64 bits. One with an opcode above 0xFF has two bytes of it.
func (a *assembler) general(code, register int, p place) { a.withREX(0x48, code, register, p) }

func (a *assembler) withREX(rex byte, code, register int, p place) {
	a.bytes(rex | extension(register, p))
	if code > 0xFF {
		a.bytes(byte(code >> 8))
	}
	a.bytes(byte(code))
	a.operands(register, p)
}

// vex encodes register = first op p, on 32 bytes if it is wide.
func (a *assembler) vex(op opcode, wide bool, register, first int, p place, immediate ...byte) {
	last := byte(^first&15<<3) | op.prefix
	if wide {
		last |= 4
	}
	if op.long {
		last |= 0x80
	}
	a.bytes(0xC4, ^extension(register, p)<<5|op.escape, last, op.code)
	a.operands(register, p)
	a.bytes(immediate...)
}

// Opcodes of general instructions. A register is the destination, unless the name says otherwise.
const (
	opAdd, opOr, opAnd, opSub, opXor, opCompare = 0x03, 0x0B, 0x23, 0x2B, 0x33, 0x3B
	opTest, opStoreByte, opStore, opLoad        = 0x85, 0x88, 0x89, 0x8B
	opAddress, opMultiply, opLoadByte           = 0x8D, 0x0FAF, 0x0FB6
	opMoveIf, opSetIf                           = 0x0F40, 0x0F90
	// These have a further opcode in place of a register. The first take a 32-bit number after the operand.
	opImmediate, addImmediate, subImmediate, compareImmediate = 0x81, 0, 5, 7
	opMoveImmediate                                           = 0xC7
	opUnary, unaryNot, unaryNegate, unaryDivide               = 0xF7, 2, 3, 7
)

func (a *assembler) immediate(which int, p place, x int32) {
	a.general(opImmediate, which, p)
	a.int32(x)
}

func (a *assembler) set(p place, x int32) {
	a.general(opMoveImmediate, 0, p)
	a.int32(x)
}

func (a *assembler) label() int {
	a.labels++
	return a.labels
}

func (a *assembler) mark(label int) { a.marks[label] = len(a.text) }

func (a *assembler) jump(condition, label int) {
	if condition == always {
		a.bytes(0xE9)
	} else {
		a.bytes(0x0F, byte(0x80|condition))
	}
	a.int32(0)
	a.jumps[len(a.text)] = label
}

// skip writes code that is jumped over on a condition.
func (a *assembler) skip(condition int, write func()) {
	end := a.label()
	a.jump(condition, end)
	write()
	a.mark(end)
}

func (a *assembler) patch(end int, x int) { binary.LittleEndian.PutUint32(a.text[end-4:], uint32(x)) }

func (a *assembler) finish() []byte {
	for end, label := range a.jumps {
		a.patch(end, a.marks[label]-end)
	}
	return a.text
}
