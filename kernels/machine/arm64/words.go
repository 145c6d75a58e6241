package arm64

import "github.com/clrepl/clrepl/kernels/lir"

// Instructions on 64-bit general registers.
const (
	opAdd, opSub, opCompare, opMul, opMulHigh, opDiv = 0x8B000000, 0xCB000000, 0xEB000000, 0x9B007C00, 0x9B407C00, 0x9AC00C00
	opAnd, opOr, opXor, opAndNot                     = 0x8A000000, 0xAA000000, 0xCA000000, 0x8A200000
	opShl, opShr, opSar, opSelect, opSelectOrNext    = 0x9AC02000, 0x9AC02400, 0x9AC02800, 0x9A800000, 0x9A800400
	opMoveZero, opMoveNot, opMoveKeep                = 0xD2800000, 0x92800000, 0xF2800000
	// These take a number.
	opAddNumber, opCompareNumber, opCompareNegated = 0x91000000, 0xF1000000, 0xB1000000
	opSubNumber, opField, opSignedField            = 0xD1000000, 0xD3400000, 0x93400000
	// These move between the two kinds of register.
	opToWord, opFromWord, opTruncate, opToFloat = 0x9E660000, 0x9E670000, 0x9E380000, 0x9E220000
)

// number sets a register, sixteen bits at a time.
func (e *encoder) number(dst int, x int64) {
	var filler uint16
	if x < 0 {
		filler = 0xFFFF
		e.emit(opMoveNot | uint32(^uint16(x))<<5 | uint32(dst))
	} else {
		e.emit(opMoveZero | uint32(uint16(x))<<5 | uint32(dst))
	}
	for part := uint32(1); part < 4; part++ {
		if bits := uint16(x >> (16 * part)); bits != filler {
			e.emit(opMoveKeep | part<<21 | uint32(bits)<<5 | uint32(dst))
		}
	}
}

// small gives a constant word that fits in an instruction, or whose negative does.
func (e *encoder) small(name lir.Reg) (x int64, is bool) {
	r := &e.Registers[name]
	return int64(r.Bits), r.IsWord && r.Role == lir.Constant && int64(r.Bits) > -lir.SmallWord && int64(r.Bits) < lir.SmallWord
}

// withNumber takes the second instruction, which does the opposite, for a negative number.
func (e *encoder) withNumber(code, opposite uint32, dst, src int, x int64) {
	if x < 0 {
		code, x = opposite, -x
	}
	e.three(code|uint32(x)<<10, dst, src, 0)
}

func (e *encoder) onWords(in *lir.Instr, dst int) int {
	x, y := in.Args[0], in.Args[1]
	switch number, isSmall := e.small(y); {
	case in.Op == lir.Compare:
		e.three(opSelectOrNext|(e.compareWords(in)^1)<<12, dst, zero, zero)
	case in.Op == lir.Select:
		condition := e.compareWords(in)
		e.three(opSelect|condition<<12, dst, e.held(in.Args[2], 0), e.held(in.Args[3], 1))
	case in.Op == lir.Convert:
		e.three(opTruncate|precision(in.From), dst, e.held(x, 0), 0)
	case in.Op == lir.ToWord:
		e.three(opToWord, dst, e.held(x, 0), 0)
	case in.Op == lir.Add && isSmall:
		e.withNumber(opAddNumber, opSubNumber, dst, e.held(x, 0), number)
	case in.Op == lir.Shl && isSmall:
		e.three(opField|uint32(63-number&63)<<10, dst, e.held(x, 0), int(-number&63))
	case (in.Op == lir.Shr || in.Op == lir.Sar) && isSmall:
		e.three([...]uint32{opField, opSignedField}[in.Op-lir.Shr]|63<<10, dst, e.held(x, 0), int(number&63))
	default:
		e.three([...]uint32{
			lir.Add: opAdd, lir.Sub: opSub, lir.Mul: opMul, lir.Div: opDiv, lir.MulHigh: opMulHigh, lir.And: opAnd, lir.Or: opOr,
			lir.Xor: opXor, lir.AndNot: opAndNot, lir.Shl: opShl, lir.Shr: opShr, lir.Sar: opSar,
		}[in.Op], dst, e.held(x, 0), e.held(y, 1))
	}
	return dst
}

// compareWords sets the flags, and gives the condition under which the comparison holds.
func (e *encoder) compareWords(in *lir.Instr) uint32 {
	if number, is := e.small(in.Args[1]); is || in.Cond == lir.IsSet {
		e.withNumber(opCompareNumber, opCompareNegated, zero, e.held(in.Args[0], 0), number)
	} else {
		e.three(opCompare, zero, e.held(in.Args[0], 0), e.held(in.Args[1], 1))
	}
	return [...]uint32{ifEqual, ifLess, ifNotGreater, ifBelow, ifEqual ^ 1}[in.Cond/2] ^ uint32(in.Cond&1)
}
