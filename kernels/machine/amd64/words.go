package amd64

import "github.com/clrepl/clrepl/kernels/lir"

// small gives a constant word that fits in an instruction.
func (e *encoder) small(name lir.Reg) (x int32, is bool) {
	r := &e.Registers[name]
	return int32(r.Bits), r.IsWord && r.Role == lir.Constant && int64(int32(r.Bits)) == int64(r.Bits)
}

// onWords computes a value, if it can in dst, and gives the register that has it.
func (e *encoder) onWords(in *lir.Instr, dst int) int {
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case lir.Div:
		e.fetch(rax, x)
		e.bytes(0x48, 0x99) // CQO
		e.general(opUnary, unaryDivide, e.at(y))
		return rax
	case lir.MulHigh:
		e.fetch(rax, x)
		e.general(opUnary, unaryMultiply, e.at(y))
		return rdx
	case lir.AndNot:
		e.vector(opcode{noPrefix, escape0F38, 0xF2, w1}, 0, dst, e.held(y, 1), e.at(x))
	case lir.Shl, lir.Shr, lir.Sar:
		e.shift(in, dst)
	case lir.Compare:
		e.withREX(rex32, opSetIf|e.compareWords(in), 0, register(rax), 0)
		e.general(opLoadByte, dst, register(rax))
	case lir.Select:
		condition, chosen, other := e.compareWords(in), in.Args[2], in.Args[3]
		if e.at(chosen) == register(dst) {
			condition, chosen, other = condition^1, other, chosen
		}
		e.fetch(dst, other)
		e.general(opMoveIf|condition, dst, e.at(chosen))
	case lir.Convert:
		e.vector(withWord(single(vToWord, in.From)), 0, dst, 0, e.at(x))
	case lir.ToWord:
		e.vector(opcode{prefix66, escape0F, vMoveToWord, w1}, 0, e.held(x, 0), 0, register(dst))
	default:
		return e.binary(in.Op, dst, x, y)
	}
	return dst
}

func (e *encoder) binary(op lir.Op, dst int, x, y lir.Reg) int {
	code := [...]int{lir.Add: opAdd, lir.Sub: opSub, lir.Mul: opMultiply, lir.And: opAnd, lir.Or: opOr, lir.Xor: opXor}[op]
	number, isSmall := e.small(y)
	if !isSmall && x != y && e.at(y) == register(dst) {
		if op == lir.Sub {
			dst = rax
		} else {
			x, y = y, x
		}
	}
	elsewhere := e.Physical[x] != lir.Spilled && int(e.Physical[x]) != dst
	switch {
	case op == lir.Mul && isSmall:
		e.withInt32(opMultiplyBy, dst, e.at(x), number)
	case op == lir.Add && elsewhere && isSmall:
		e.general(opAddress, dst, memory(int(e.Physical[x]), number))
	case op == lir.Add && elsewhere && e.Physical[y] != lir.Spilled:
		e.general(opAddress, dst, operand{memory: true, base: int(e.Physical[x]), index: int(e.Physical[y])})
	case isSmall:
		e.fetch(dst, x)
		e.immediate(code, register(dst), number)
	default:
		e.fetch(dst, x)
		e.general(code, dst, e.at(y))
	}
	return dst
}

func (e *encoder) shift(in *lir.Instr, dst int) {
	kind := in.Op - lir.Shl
	if count, is := e.small(in.Args[1]); is {
		e.fetch(dst, in.Args[0])
		e.withREX(rex64, opShift, [...]int{shiftLeft, shiftRight, shiftSigned}[kind], register(dst), 1)
		e.bytes(byte(count))
		return
	}
	e.vector(opcode{[...]byte{prefix66, prefixF2, prefixF3}[kind], escape0F38, 0xF7, w1}, 0, dst, e.held(in.Args[1], 1), e.at(in.Args[0])) // SHLX and its kin
}

// compareWords sets the flags, and gives the condition under which the comparison holds.
func (e *encoder) compareWords(in *lir.Instr) int {
	x := in.Args[0]
	number, isSmall := e.small(in.Args[1])
	switch zero := in.Cond == lir.IsSet || (isSmall && number == 0); {
	case zero && e.Physical[x] != lir.Spilled:
		e.general(opTest, int(e.Physical[x]), e.at(x))
	case zero || isSmall:
		e.immediate(opCompare, e.at(x), number)
	default:
		e.general(opCompare, e.held(x, 0), e.at(in.Args[1]))
	}
	return [...]int{ifEqual, ifLess, ifGreater ^ 1, ifBelow, ifEqual ^ 1}[in.Cond/2] ^ int(in.Cond&1)
}
