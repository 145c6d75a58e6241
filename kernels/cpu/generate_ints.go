package cpu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

func isComparison(code ops.Code) bool {
	return slices.Contains([]ops.Code{ops.Less, ops.LessEqual, ops.Greater, ops.GreaterEqual, ops.Equal, ops.NotEqual}, code)
}

// intOpcode gives 0 for an operation that is not one instruction on general registers.
func intOpcode(code ops.Code, t ir.Type) int {
	switch {
	case code == ops.And, code == ops.BitAnd, t == ir.Bool && (code == ops.Mul || code == ops.Minimum):
		return opAnd
	case code == ops.Or, code == ops.BitOr, t == ir.Bool && code == ops.Maximum:
		return opOr
	}
	return map[ops.Code]int{ops.Add: opAdd, ops.Sub: opSub, ops.Mul: opMultiply, ops.BitXor: opXor}[code]
}

// hasInstruction reports whether there is machine code for an operation, on lanes if it is wide.
func hasInstruction(code ops.Code, t ir.Type, wide bool) bool {
	among := func(codes ...ops.Code) bool { return slices.Contains(codes, code) }
	switch {
	case t == ir.C64:
		return false
	case t == ir.C128:
		return !wide && among(ops.Add, ops.Sub, ops.Mul, ops.Neg, ops.Conj, ops.Real, ops.Imag, ops.Abs2, ops.Where)
	case isComparison(code), code == ops.Where: // a mask has lanes of 64 bits
		return !wide || t == ir.F64 || t == ir.I64
	case t.IsFloat():
		return floatOpcode(code) != 0 || roundingOf(code) >= 0 || among(ops.Minimum, ops.Maximum, ops.Neg, ops.Abs, ops.Abs2, ops.Recip, ops.Copysign) ||
			(!wide && (code == ops.IsFinite || code == ops.IsNaN || (code == ops.Complex && t == ir.F64)))
	case wide:
		return among(ops.Add, ops.Sub, ops.And, ops.Or, ops.BitAnd, ops.BitOr, ops.BitXor) || (t == ir.I64 && among(ops.Minimum, ops.Maximum))
	}
	return intOpcode(code, t) != 0 ||
		among(ops.Minimum, ops.Maximum, ops.Neg, ops.Abs, ops.Not, ops.BitNot, ops.ShiftLeft, ops.ShiftRight, ops.Rem, ops.Mod, ops.FloorDiv)
}

func (g *generator) applyToInts(in *instruction, dst int) {
	x, y := in.args[0], g.at(in.args[len(in.args)-1])
	if in.code == ops.Where {
		g.general(opLoad, dst, y)
		g.general(opMoveIf|g.test(in, move), dst, g.at(in.args[1]))
		return
	}
	g.fetch(x, dst, g.at(x))
	switch code := intOpcode(in.code, in.typ); {
	case code != 0:
		g.general(code, dst, y)
	case in.code == ops.Minimum || in.code == ops.Maximum:
		g.general(opCompare, dst, y)
		g.general(opMoveIf|map[ops.Code]int{ops.Minimum: ifGreater, ops.Maximum: ifLess}[in.code], dst, y)
	case in.code == ops.Neg:
		g.general(opUnary, unaryNegate, inRegister(dst))
	case in.code == ops.Abs:
		g.general(opUnary, unaryNegate, inRegister(dst))
		g.general(opMoveIf|ifNegative, dst, y)
	case in.typ == ir.Bool:
		g.general(opXor, dst, home(g.integer(1)))
	case in.code == ops.BitNot:
		g.general(opUnary, unaryNot, inRegister(dst))
	case in.code == ops.ShiftLeft || in.code == ops.ShiftRight:
		g.shift(in, dst)
	default:
		g.divide(in, dst)
	}
}

// shift treats a count outside 0 to 63 as one that moves every bit out.
func (g *generator) shift(in *instruction, dst int) {
	const longest = 63
	op := opcode{prefixF3, escape0F38, 0xF7, true} // SARX
	if in.code == ops.ShiftLeft {
		op.prefix = prefix66 // SHLX
	}
	g.general(opLoad, rcx, g.at(in.args[1]))
	if count := &g.registers[in.args[1]]; count.Role != nest.Constant || count.Value[0] > longest {
		g.immediate(compareImmediate, inRegister(rcx), longest)
		if in.code == ops.ShiftLeft {
			g.general(opMoveIf|ifAbove, dst, home(g.integer(0)))
		} else {
			g.general(opMoveIf|ifAbove, rcx, home(g.integer(longest)))
		}
	}
	g.vex(op, false, dst, rcx, inRegister(dst))
}

// divide keeps 0 and -1 away from the instruction, which would trap.
func (g *generator) divide(in *instruction, dst int) {
	done := g.assembler.label()
	g.fetch(in.args[0], rax, inRegister(dst))
	g.general(opLoad, rcx, g.at(in.args[1]))
	g.general(opAddress, rdx, place{memory: true, base: rcx, index: noIndex, offset: 1})
	g.immediate(compareImmediate, inRegister(rdx), 1)
	g.skip(ifAbove, func() {
		g.general(opMultiply, rax, inRegister(rcx))
		g.set(inRegister(rdx), 0)
		g.jump(always, done)
	})
	g.bytes(0x48, 0x99) // CQO
	g.general(opUnary, unaryDivide, inRegister(rcx))
	if in.code != ops.Rem { // a remainder whose sign is not the divisor's means that the quotient was rounded up
		g.general(opTest, rdx, inRegister(rdx))
		g.jump(ifEqual, done)
		g.general(opXor, rcx, inRegister(rdx))
		g.jump(ifNegative^1, done)
		g.general(opAdd, rdx, g.at(in.args[1]))
		g.immediate(addImmediate, inRegister(rax), -1)
	}
	g.assembler.mark(done)
	if in.code == ops.FloorDiv {
		g.fetch(in.dst, dst, inRegister(rax))
	} else {
		g.fetch(in.dst, dst, inRegister(rdx))
	}
}
