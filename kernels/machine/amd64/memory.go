package amd64

import "github.com/clrepl/clrepl/kernels/lir"

// address may take RAX, and leaves RDX free.
func (e *encoder) address(in *lir.Instr) operand {
	at := memory(frame, int32(in.Imm))
	if in.Args[0] != 0 {
		at.base = e.held(in.Args[0], 0)
	}
	if in.Args[1] == 0 {
		return at
	}
	which := 0
	if at.base == rax {
		which = 1
	}
	at.index, at.scale = e.held(in.Args[1], which), int(in.Scale)
	if at.index == rdx && in.Op == lir.Store && in.Type == lir.Word {
		e.general(opAddress, rax, at)
		return memory(rax, 0)
	}
	return at
}

func (e *encoder) access(in *lir.Instr) {
	at, value := e.address(in), in.Args[2]
	switch {
	case in.Op.OnlyComputes():
		e.put(in.Dst, e.read(in, e.target(in.Dst), at))
	case in.Op == lir.Prefetch:
		e.withREX(rex32, opPrefetch, 1, at, 0)
	case in.Op == lir.Stream:
		e.vector(packed(vStream, lir.F32), in.Bytes(), e.held(value, 0), 0, at)
	case in.Type != lir.Word:
		e.storeVector(in.Bytes(), at, e.held(value, 0))
	case in.From == lir.I8:
		e.withREX(rex32, opStoreByte, e.held(value, 1), at, 0)
	default:
		e.general(opStore, e.held(value, 1), at)
	}
}

func (e *encoder) read(in *lir.Instr, dst int, at operand) int {
	switch {
	case in.Op == lir.Address:
		e.general(opAddress, dst, at)
	case in.Type == lir.Word && in.From == lir.I8:
		e.general(opLoadByte, dst, at)
	case in.Type == lir.Word:
		e.general(opLoad, dst, at)
	case in.Op == lir.Load:
		e.loadVector(in.Bytes(), dst, at)
	case in.Op == lir.LoadSplat:
		e.splat(in, dst, at)
	case in.Type.Size() == 8:
		e.vector(packed(vLoadHigh, lir.F64), 16, dst, e.held(in.Args[2], 0), at)
	case in.Type.Size() == 4:
		e.vector(after3A(vInsert32, w0), 16, dst, e.held(in.Args[2], 0), at, byte(in.Lanes-1)<<4)
	default:
		e.vector(after3A(vInsert8, w0), 16, dst, e.held(in.Args[2], 0), at, byte(in.Lanes-1))
	}
	return dst
}

// loadVector and storeVector touch no more bytes than they are asked to.

func (e *encoder) loadVector(size, dst int, from operand) {
	if size >= 4 {
		e.vector(mover(vLoad, size), size, dst, 0, from)
		return
	}
	e.general([...]int{1: opLoadByte, 2: opLoadShort}[size], rax, from)
	e.vector(opcode{prefix66, escape0F, vMoveFromWord, w0}, 0, dst, 0, register(rax))
}

func (e *encoder) storeVector(size int, to operand, number int) {
	if size >= 4 {
		e.vector(mover(vStore, size), size, number, 0, to)
	} else {
		e.vector(after3A([...]byte{1: vExtract8, 2: vExtract16}[size], w0), 0, number, 0, to, 0)
	}
}

func mover(code byte, size int) opcode {
	switch size {
	case 4:
		return single(code, lir.F32)
	case 8:
		return single(code, lir.F64)
	}
	return packed(code, lir.F32)
}

func (e *encoder) copyVector(size, dst, src int) {
	if dst != src {
		e.vector(packed(vMove, lir.F32), size, dst, 0, register(src))
	}
}
