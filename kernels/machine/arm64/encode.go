// Package arm64 encodes functions of package lir with NEON, which every arm64 processor has. The code takes its frame
// in X26 and answers in X0. It leaves alone X18, which is the system's, and those from X28 on, which are Go's.
package arm64

import (
	"encoding/binary"

	"github.com/clrepl/clrepl/kernels/lir"
)

// X16, X17 and the last three vector registers hold operands for a moment, and X27 an address.
const (
	firstScratch, pool, frame, addressScratch, zero = 16, 25, 26, 27, 31
	firstVectorScratch                              = 29
	words                                           = 1<<pool - 1<<19 | (1<<firstScratch - 1)
)

// nearFunction instructions of a function surely take less than the megabyte that a conditional branch reaches.
const nearFunction = 16 << 10

// Conditions. Flipping the last bit gives the opposite.
const ifEqual, ifBelow, ifNegative, ifNotAbove, ifLess, ifNotGreater = 0x0, 0x3, 0x4, 0x9, 0xB, 0xD

// jump is an instruction that still lacks its distance to a label.
type jump struct{ at, label int }

type encoder struct {
	*lir.Allocation
	text     []uint32
	labels   []int
	jumps    []jump
	entries  []int // the places that look for the pool
	resumes  []int
	computed sum // what addressScratch holds
}

// Encode takes an optimised function whose registers have at most 16 bytes.
func Encode(f *lir.Function) lir.Code {
	e := &encoder{
		Allocation: f.Allocate(lir.Machine{Words: words, Vectors: 1<<firstVectorScratch - 1, AddsInPlace: true}),
		labels:     make([]int, f.Labels), resumes: make([]int, len(f.Requests)),
	}
	e.enter()
	for at := range e.Code {
		in := &e.Code[at]
		e.instruction(in)
		if in.Op >= lir.Fence || (in.Dst != 0 && (in.Dst == e.computed.base || in.Dst == e.computed.index)) {
			e.computed = sum{}
		}
	}
	return e.link()
}

func (e *encoder) emit(instructions ...uint32) { e.text = append(e.text, instructions...) }

// three encodes an instruction with a destination and two sources.
func (e *encoder) three(code uint32, d, n, m int) { e.emit(code | uint32(m<<16|n<<5|d)) }

// enter points a register at the pool, once link has said how far away that is.
func (e *encoder) enter() {
	const addressHere = 0x10000000
	e.entries = append(e.entries, len(e.text))
	e.emit(addressHere|pool, opMoveZero|firstScratch, opMoveKeep|1<<21|firstScratch)
	e.three(opAdd, pool, pool, firstScratch)
}

func (e *encoder) link() lir.Code {
	instructions := len(e.text)
	e.text = append(e.text, make([]uint32, -len(e.text)&(lir.Alignment/4-1))...)
	for _, j := range e.jumps {
		distance := uint32(e.labels[j.label] - j.at)
		if e.text[j.at] == opJump {
			e.text[j.at] |= distance & (1<<26 - 1)
		} else {
			e.text[j.at] |= distance & (1<<19 - 1) << 5
		}
	}
	for _, at := range e.entries {
		distance := uint32(4 * (len(e.text) - at))
		e.text[at+1] |= distance & 0xFFFF << 5
		e.text[at+2] |= distance >> 16 << 5
	}
	text := make([]byte, 0, 4*len(e.text)+len(e.Pool))
	for _, instruction := range e.text {
		text = binary.LittleEndian.AppendUint32(text, instruction)
	}
	return lir.Code{Text: append(text, e.Pool...), Resumes: e.resumes, Instructions: instructions, Constants: len(text), FrameBytes: e.FrameBytes}
}

func (e *encoder) instruction(in *lir.Instr) {
	switch {
	case in.Op >= lir.Fence:
		e.control(in)
	case in.Op >= lir.Address:
		e.access(in)
	case in.Op == lir.Move && e.Physical[in.Args[0]] != lir.Spilled:
		e.put(in.Dst, int(e.Physical[in.Args[0]]))
	case in.Op == lir.Move:
		e.put(in.Dst, e.fetch(e.target(in.Dst), in.Args[0]))
	case in.Type == lir.Word:
		e.put(in.Dst, e.onWords(in, e.target(in.Dst)))
	default:
		e.put(in.Dst, e.onVectors(in, e.target(in.Dst)))
	}
}

const opJump, opJumpIf, opReturn = 0x14000000, 0x54000000, 0xD65F03C0

func (e *encoder) jump(code uint32, label int64) {
	e.jumps = append(e.jumps, jump{len(e.text), int(label)})
	e.emit(code)
}

func (e *encoder) control(in *lir.Instr) {
	r := in.Args[0]
	switch in.Op {
	case lir.Label:
		e.labels[in.Imm] = len(e.text)
	case lir.Jump:
		e.jump(opJump, in.Imm)
	case lir.Branch:
		condition := e.test(in)
		if !in.Sense {
			condition ^= 1
		}
		if len(e.Code) <= nearFunction {
			e.jump(opJumpIf|condition, in.Imm)
			return
		}
		e.emit(opJumpIf | 2<<5 | (condition ^ 1))
		e.jump(opJump, in.Imm)
	case lir.Yield:
		e.number(0, in.Imm)
		e.emit(opReturn)
		e.resumes[in.Imm] = 4 * len(e.text)
		e.enter()
	case lir.Return:
		e.number(0, lir.Done)
		e.emit(opReturn)
	case lir.Save:
		e.atHome(false, r, int(e.Physical[r]))
	case lir.Restore:
		e.atHome(true, r, int(e.Physical[r]))
	}
}

// test sets the flags, and gives the condition under which the comparison holds in some lane.
func (e *encoder) test(in *lir.Instr) uint32 {
	if in.From == lir.Word {
		return e.compareWords(in)
	}
	return e.testLanes(in)
}

func (e *encoder) scratch(like lir.Reg, which int) int {
	if e.Registers[like].IsWord {
		return firstScratch + which
	}
	return firstVectorScratch + which
}

// target is the physical register in which to compute a value: its own, or else the first scratch one.
func (e *encoder) target(r lir.Reg) int {
	if e.Physical[r] == lir.Spilled {
		return e.scratch(r, 0)
	}
	return int(e.Physical[r])
}

// held gives a physical register that has r's value: its own, or else a scratch one of its kind.
func (e *encoder) held(r lir.Reg, which int) int {
	if e.Physical[r] == lir.Spilled {
		return e.fetch(e.scratch(r, which), r)
	}
	return int(e.Physical[r])
}

// fetch copies a value into a physical register, which it gives back. It leaves the flags alone.
func (e *encoder) fetch(number int, r lir.Reg) int {
	switch register := &e.Registers[r]; {
	case e.Physical[r] != lir.Spilled:
		e.copy(r, number, int(e.Physical[r]))
	case register.IsWord && register.Role == lir.Constant:
		e.number(number, int64(register.Bits))
	default:
		e.atHome(true, r, number)
	}
	return number
}

// put gives a register the value of a physical one.
func (e *encoder) put(r lir.Reg, number int) {
	if e.Physical[r] == lir.Spilled {
		e.atHome(false, r, number)
	} else {
		e.copy(r, int(e.Physical[r]), number)
	}
}

func (e *encoder) copy(like lir.Reg, dst, src int) {
	switch {
	case dst == src:
	case e.Registers[like].IsWord:
		e.three(opOr, dst, zero, src)
	default:
		e.three(vOr, dst, src, src)
	}
}
