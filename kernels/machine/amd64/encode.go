// Package amd64 encodes functions of package lir for processors with AVX2, FMA and BMI2, and for those that have
// AVX-512 too. The code takes its frame in RBX, answers in RAX, and may change every register but RSP.
package amd64

import "github.com/clrepl/clrepl/kernels/lir"

// RAX and RDX hold operands for a moment, as do the last two vector registers and the first mask.
const (
	rax, rdx, frame = 0, 2, 3
	words           = 0xFFFF &^ (1<<rax | 1<<rdx | 1<<frame | 1<<noIndex)
	k1              = 1
)

// smallFunction is the most instructions for which a second allocation is worth trying.
const smallFunction = 400

type encoder struct {
	assembler
	*lir.Allocation
	avx512      bool
	vectors     int // registers
	usedScratch bool
	resumes     []int
}

// Encode takes an optimised function, whose registers have at most 32 bytes, or with AVX-512 64.
func Encode(f *lir.Function, avx512 bool) lir.Code {
	vectors := 16
	if avx512 {
		vectors = 32
	}
	a := f.Allocate(lir.Machine{Words: words, Vectors: 1<<(vectors-2) - 1})
	// A product's tile fills every register, and needs no scratch.
	if a.SpillsVectors && len(f.Code) <= smallFunction {
		e := &encoder{Allocation: f.Allocate(lir.Machine{Words: words, Vectors: 1<<vectors - 1}), avx512: avx512, vectors: vectors}
		code := e.function()
		if !e.usedScratch {
			return code
		}
	}
	return (&encoder{Allocation: a, avx512: avx512, vectors: vectors}).function()
}

func (e *encoder) function() lir.Code {
	e.text, e.labels, e.resumes = make([]byte, 0, 8*len(e.Code)), make([]int, e.Labels), make([]int, len(e.Requests))
	for at := range e.Code {
		e.instruction(&e.Code[at])
	}
	e.align(lir.Alignment)
	e.link(len(e.text))
	return lir.Code{Text: append(e.text, e.Pool...), Resumes: e.resumes, Instructions: e.count, Constants: len(e.text), FrameBytes: e.FrameBytes}
}

func (e *encoder) instruction(in *lir.Instr) {
	switch {
	case in.Op >= lir.Fence:
		e.control(in)
	case in.Op >= lir.Address:
		e.access(in)
	case in.Op == lir.Move:
		e.move(in.Dst, in.Args[0])
	case in.Type == lir.Word:
		e.put(in.Dst, e.onWords(in, e.target(in.Dst)))
	default:
		e.put(in.Dst, e.onVectors(in, e.target(in.Dst)))
	}
}

func (e *encoder) control(in *lir.Instr) {
	// loopAlignment keeps a short loop within one of the processor's windows of decoded instructions.
	const loopAlignment = 32
	r := in.Args[0]
	switch in.Op {
	case lir.Fence:
		e.bytes(0x0F, 0xAE, 0xF8)
	case lir.LoopBegin:
		if !in.Cold {
			e.align(loopAlignment)
		}
	case lir.Label:
		e.labels[in.Imm] = len(e.text)
	case lir.Jump:
		e.jump(always, int(in.Imm))
	case lir.Branch:
		condition := e.test(in)
		if !in.Sense {
			condition ^= 1
		}
		e.jump(condition, int(in.Imm))
	case lir.Yield:
		e.withInt32(opMoveImmediate, 0, register(rax), int32(in.Imm))
		e.bytes(opReturn)
		e.resumes[in.Imm] = len(e.text)
	case lir.Return:
		e.withInt32(opMoveImmediate, 0, register(rax), lir.Done)
		e.bytes(opReturn)
	case lir.Save:
		e.store(r, e.home(r), int(e.Physical[r]))
	case lir.Restore:
		e.load(r, int(e.Physical[r]), e.home(r))
	}
}

// test sets the flags, and gives the condition under which the comparison holds in some lane.
func (e *encoder) test(in *lir.Instr) int {
	if in.From == lir.Word {
		return e.compareWords(in)
	}
	return e.testLanes(in)
}

// scratch gives the first or the second of those vector registers.
func (e *encoder) scratch(which int) int {
	e.usedScratch = true
	return e.vectors - 2 + which
}

func (e *encoder) home(r lir.Reg) operand {
	if e.Registers[r].InPool() {
		return memory(poolBase, e.Home(r))
	}
	return memory(frame, e.Home(r))
}

// at is where a register's value is.
func (e *encoder) at(r lir.Reg) operand {
	if e.Physical[r] == lir.Spilled {
		return e.home(r)
	}
	return register(int(e.Physical[r]))
}

// target is the physical register in which to compute a value: its own, or else the first scratch one.
func (e *encoder) target(r lir.Reg) int {
	switch {
	case e.Physical[r] != lir.Spilled:
		return int(e.Physical[r])
	case e.Registers[r].IsWord:
		return rax
	}
	return e.scratch(0)
}

// held gives a physical register that has r's value: its own, or else a scratch one of its kind.
func (e *encoder) held(r lir.Reg, which int) int {
	if e.Physical[r] != lir.Spilled {
		return int(e.Physical[r])
	}
	number := [...]int{rax, rdx}[which]
	if !e.Registers[r].IsWord {
		number = e.scratch(which)
	}
	e.fetch(number, r)
	return number
}

// fetch copies a value into a physical register, and leaves the flags alone.
func (e *encoder) fetch(number int, r lir.Reg) {
	if x, is := e.small(r); is {
		e.withInt32(opMoveImmediate, 0, register(number), x)
	} else {
		e.load(r, number, e.at(r))
	}
}

// put gives a register the value of a physical one.
func (e *encoder) put(r lir.Reg, number int) {
	if to := e.at(r); to.memory {
		e.store(r, to, number)
	} else {
		e.load(r, to.base, register(number))
	}
}

func (e *encoder) move(dst, src lir.Reg) {
	if x, is := e.small(src); is {
		e.withInt32(opMoveImmediate, 0, e.at(dst), x)
		return
	}
	if e.Physical[src] != lir.Spilled {
		e.put(dst, int(e.Physical[src]))
		return
	}
	number := e.target(dst)
	e.fetch(number, src)
	e.put(dst, number)
}

// load and store move as many bytes as a register has.

func (e *encoder) load(like lir.Reg, number int, from operand) {
	switch r := &e.Registers[like]; {
	case from == register(number):
	case r.IsWord:
		e.general(opLoad, number, from)
	case from.memory:
		e.loadVector(int(r.Bytes), number, from)
	default:
		e.copyVector(int(r.Bytes), number, from.base)
	}
}

func (e *encoder) store(like lir.Reg, to operand, number int) {
	if r := &e.Registers[like]; r.IsWord {
		e.general(opStore, number, to)
	} else {
		e.storeVector(int(r.Bytes), to, number)
	}
}
