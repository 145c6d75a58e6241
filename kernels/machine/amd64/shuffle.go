package amd64

import (
	"encoding/binary"

	"github.com/clrepl/clrepl/kernels/lir"
)

// Choices of four lanes, with two bits for each.
const evenLanes, oddLanes, middleSwapped, reversed, halvesSwapped = 0b10_00_10_00, 0b11_01_11_01, 0b11_01_10_00, 0b00_01_10_11, 0b01_00_11_10

func (e *encoder) shuffle(in *lir.Instr, dst int) {
	x, y, t, size := in.Args[0], in.Args[1], in.Type, in.Bytes()
	switch {
	case in.Op == lir.Splat:
		e.splat(in, dst, e.at(x))
	case in.Op == lir.Upper && size < 16:
		e.vector(onInts(vShift64, lir.I8), 16, bytesRight, dst, register(e.held(x, 0)), byte(size))
	case in.Op == lir.Upper:
		e.vector([...]opcode{after3A(vExtract128, w0), after3A(vExtract256, w1)}[size/32], 2*size, e.held(x, 0), 0, register(dst), 1)
	case in.Op == lir.Join && size <= 16:
		op := [...]opcode{2: onInts(0x60, lir.I8), 4: onInts(0x61, lir.I8), 8: packed(vUnpackLow, lir.F32), 16: packed(vUnpackLow, lir.F64)}[size]
		e.vector(op, 16, dst, e.held(x, 0), e.at(y))
	case in.Op == lir.Join:
		e.vector([...]opcode{after3A(vInsert128, w0), after3A(vInsert256, w1)}[size/64], size, dst, e.held(x, 0), e.at(y), 1)
	case in.Op >= lir.Deal:
		e.permute(in, dst)
	case in.Op <= lir.Odd && t.Size() == 4:
		e.vector(packed(vShuffle, t), size, dst, e.held(x, 0), e.at(y), [...]byte{evenLanes, oddLanes}[in.Op-lir.Even])
	default:
		e.vector(packed([...]byte{vUnpackLow, vUnpackHigh}[(in.Op-lir.Even)%2], t), size, dst, e.held(x, 0), e.at(y))
	}
}

func (e *encoder) splat(in *lir.Instr, dst int, from operand) {
	op := bySize(in.Type, after38(vSplat8, w0), after38(vSplat32, w0), after38(vSplat64, w1EVEX))
	if in.Type.Size() == 8 && in.Bytes() <= 16 {
		op = single(vDuplicate, in.Type)
	}
	e.vector(op, in.Bytes(), dst, 0, from)
}

func (e *encoder) permute(in *lir.Instr, dst int) {
	size, unit, from := in.Bytes(), 8, e.at(in.Args[0])
	if in.Op == lir.Reverse {
		unit = in.Type.Size()
	}
	switch {
	case size == 16:
		e.vector(onInts(vShuffle32, lir.I32), size, dst, 0, from, [...]byte{reversed, halvesSwapped}[unit/8])
	case size == 32 && in.Op == lir.Reverse && unit == 8:
		e.vector(after3A(vPermute64, w1), size, dst, 0, from, reversed)
	case size == 32 && unit == 8:
		e.vector(after3A(vPermute64, w1), size, dst, 0, from, middleSwapped)
	default:
		var sources []byte
		for at := 0; at < size; at += 4 {
			sources = binary.LittleEndian.AppendUint32(sources, uint32((in.Op.Source(at/unit, size/unit)*unit+at%unit)/4))
		}
		e.loadVector(size, e.scratch(1), memory(poolBase, e.Constant(sources)))
		e.vector(after38(vPermute32, w0), size, dst, e.scratch(1), from)
	}
}
