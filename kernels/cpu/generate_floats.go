package cpu

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Opcodes after 0F. The prefix gives them their type.
const (
	vLoad, vStore, vMove, vUnpackLow, vUnpackHigh, vLoadHigh, vDuplicate  = 0x10, 0x11, 0x28, 0x14, 0x15, 0x16, 0x12
	vFromInt, vToInt, vOrder, vResize, vCompare, vFromGeneral, vToGeneral = 0x2A, 0x2C, 0x2E, 0x5A, 0xC2, 0x6E, 0x7E
	vSqrt, vAnd, vAndNot, vOr, vXor                                       = 0x51, 0x54, 0x55, 0x56, 0x57
	vAdd, vMul, vSub, vMin, vDiv, vMax, vAddSub                           = 0x58, 0x59, 0x5C, 0x5D, 0x5E, 0x5F, 0xD0
	vAddInts, vSubInts                                                    = 0xD4, 0xFB
)

// Opcodes after 0F 38, and after 0F 3A.
const (
	vBroadcast32, vBroadcast64, vEqualInts, vGreaterInts              = 0x18, 0x19, 0x29, 0x37
	vPermute, vRound32, vRound64, vInsertHalf, vHalf, vInsert, vBlend = 0x05, 0x08, 0x09, 0x18, 0x19, 0x21, 0x4B
)

func floatOpcode(code ops.Code) byte {
	return map[ops.Code]byte{ops.Add: vAdd, ops.Sub: vSub, ops.Mul: vMul, ops.Div: vDiv, ops.Sqrt: vSqrt}[code]
}

// roundingOf gives the processor's number for a way to round, or -1.
func roundingOf(code ops.Code) int {
	return slices.Index([]ops.Code{ops.Round, ops.Floor, ops.Ceil, ops.Trunc}, code)
}

func hasConversion(from, to ir.Type, wide bool) bool {
	if wide {
		return (from.IsFloat() && to.IsFloat()) || (from == ir.Bool && (to == ir.I64 || to == ir.F64))
	}
	return (from <= ir.F64 && to <= ir.F64 && (to != ir.Bool || from == ir.I64)) || (from == ir.F64 && to == ir.C128)
}

// packed is an instruction on all the parts of a register, and single one on its first.
func packed(code byte, t ir.Type) opcode {
	if t == ir.F32 {
		return opcode{prefix: noPrefix, escape: escape0F, code: code}
	}
	return opcode{prefix: prefix66, escape: escape0F, code: code}
}

func single(code byte, t ir.Type) opcode {
	if t == ir.F32 {
		return opcode{prefix: prefixF3, escape: escape0F, code: code}
	}
	return opcode{prefix: prefixF2, escape: escape0F, code: code}
}

func after38(code byte) opcode { return opcode{prefix: prefix66, escape: escape0F38, code: code} }
func after3A(code byte) opcode { return opcode{prefix: prefix66, escape: escape0F3A, code: code} }

func withGeneral(op opcode) opcode {
	op.long = true
	return op
}

// fills reports whether lanes of a type take all 32 bytes of a register.
func fills(t ir.Type, wide bool) bool { return wide && t != ir.F32 }

// moveVector moves no more bytes than the value has.
func (g *generator) moveVector(r *register, toMemory bool, number int, p place) {
	op := packed(vLoad, ir.F32)
	switch {
	case !p.memory:
		op.code = vMove
	case !r.wide && r.Type == ir.F32:
		op = single(vLoad, ir.F32)
	case !r.wide && r.Type != ir.C128:
		op = single(vLoad, ir.F64)
	}
	if toMemory {
		op.code = vStore
	}
	g.vex(op, fills(r.Type, r.wide), number, 0, p)
}

// repeated is a number in every part of a register, as an operand in memory.
func (g *generator) repeated(t ir.Type, x float64) place {
	word := ir.NewScalar(t.Real(), complex(x, 0))[0]
	if t == ir.F32 {
		word |= word << 32
	}
	return home(g.constant(t, true, ir.Scalar{word, word}))
}

func (g *generator) signs(t ir.Type) place { return g.repeated(t, math.Copysign(0, -1)) }

// operation writes instructions for one type and width.
type operation struct {
	*generator
	typ  ir.Type
	wide bool
}

// all works on every part of the registers, and arithmetic only on those that hold the value.
func (o operation) all(code byte, dst, x int, y place, immediate ...byte) {
	o.vex(packed(code, o.typ), fills(o.typ, o.wide), dst, x, y, immediate...)
}

func (o operation) arithmetic(code byte, dst, x int, y place, immediate ...byte) {
	if o.wide || o.typ == ir.C128 {
		o.all(code, dst, x, y, immediate...)
	} else {
		o.vex(single(code, o.typ), false, dst, x, y, immediate...)
	}
}

func (g *generator) applyToVectors(in *instruction, dst int) {
	o, y := operation{g, in.typ, in.wide}, g.at(in.args[len(in.args)-1])
	if in.code == ops.Where {
		o.choose(in, dst)
		return
	}
	x := g.held(in.args[0], scratch1)
	switch code := floatOpcode(in.code); {
	case in.typ <= ir.I64:
		o.onIntLanes(in.code, dst, x, y)
	case in.typ == ir.C128:
		o.onComplex(in, dst, x)
	case in.code == ops.Sqrt && in.wide:
		o.all(vSqrt, dst, 0, inRegister(x))
	case code != 0:
		o.arithmetic(code, dst, x, y)
	case isComparison(in.code):
		o.all(vCompare, dst, x, y, predicate(in.code))
	case in.code == ops.Minimum || in.code == ops.Maximum:
		o.extreme(in.code, dst, x, g.held(in.args[1], scratch2))
	case roundingOf(in.code) >= 0:
		const quietly = 8
		g.vex(after3A(map[ir.Type]byte{ir.F32: vRound32, ir.F64: vRound64}[in.typ]), fills(in.typ, in.wide), dst, 0, inRegister(x), byte(quietly|roundingOf(in.code)))
	default:
		o.onReal(in, dst, x, y)
	}
}

func (o operation) onReal(in *instruction, dst, x int, y place) {
	switch in.code {
	case ops.Neg:
		o.all(vXor, dst, x, o.signs(o.typ))
	case ops.Abs:
		o.magnitude(dst, x)
	case ops.Abs2:
		o.arithmetic(vMul, dst, x, y)
	case ops.Recip:
		o.all(vLoad, scratch2, 0, o.repeated(o.typ, 1))
		o.arithmetic(vDiv, dst, scratch2, y)
	case ops.Copysign:
		o.magnitude(dst, x)
		o.all(vAnd, scratch2, o.held(in.args[1], scratch2), o.signs(o.typ))
		o.all(vOr, dst, dst, inRegister(scratch2))
	case ops.Complex:
		o.all(vUnpackLow, dst, x, y)
	case ops.IsFinite, ops.IsNaN:
		const ifUnordered = 0xA
		condition := ifUnordered
		if in.code == ops.IsFinite { // x - x is NaN for the others
			o.arithmetic(vSub, scratch2, x, inRegister(x))
			x, condition = scratch2, ifUnordered^1
		}
		o.all(vOrder, x, 0, inRegister(x))
		o.setIf(condition, dst)
	}
}

func (o operation) magnitude(dst, x int) {
	o.all(vLoad, scratch2, 0, o.signs(o.typ))
	o.all(vAndNot, dst, scratch2, inRegister(x))
}

// extreme passes a NaN on, and puts -0 below 0. The instruction gives its second operand in those cases, so it
// is asked both ways, and the bits of the two answers are joined. x and y may be scratch1 and scratch2.
func (o operation) extreme(code ops.Code, dst, x, y int) {
	if code == ops.Maximum {
		o.all(vXor, scratch1, x, o.signs(o.typ))
		o.all(vXor, scratch2, y, o.signs(o.typ))
		x, y = scratch1, scratch2
	}
	o.arithmetic(vMin, scratch0, x, inRegister(y))
	o.arithmetic(vMin, scratch2, y, inRegister(x))
	o.all(vOr, dst, scratch0, inRegister(scratch2))
	if code == ops.Maximum {
		o.all(vXor, dst, dst, o.signs(o.typ))
	}
}

func predicate(code ops.Code) byte {
	return map[ops.Code]byte{ops.Equal: 0, ops.Less: 1, ops.LessEqual: 2, ops.NotEqual: 4, ops.GreaterEqual: 13, ops.Greater: 14}[code]
}

// compareFloats is test for floats. An unordered pair counts as below and equal, so only "above" can be trusted.
func (g *generator) compareFloats(in *instruction) int {
	o, x, y := operation{g, in.typ, false}, in.args[0], in.args[1]
	switch in.code {
	case ops.Equal, ops.NotEqual:
		o.arithmetic(vCompare, scratch1, g.held(x, scratch1), g.at(y), predicate(in.code))
		g.vex(packed(vToGeneral, ir.F64), false, scratch1, 0, inRegister(rax))
		g.general(opTest, rax, inRegister(rax))
		return ifNotEqual
	case ops.Less, ops.LessEqual:
		x, y = y, x
	}
	o.all(vOrder, g.held(x, scratch1), 0, g.at(y))
	if in.code == ops.Less || in.code == ops.Greater {
		return ifAbove
	}
	return ifNotBelow
}

func (o operation) choose(in *instruction, dst int) {
	mask := scratch2
	if in.wide {
		mask = o.held(in.args[0], scratch2)
	} else {
		o.general(opLoad, rax, o.at(in.args[0]))
		o.general(opUnary, unaryNegate, inRegister(rax))
		o.vex(withGeneral(packed(vFromGeneral, ir.F64)), false, mask, 0, inRegister(rax))
		o.vex(single(vDuplicate, ir.F64), false, mask, 0, inRegister(mask))
	}
	o.vex(after3A(vBlend), in.wide, dst, o.held(in.args[2], scratch1), o.at(in.args[1]), byte(mask<<4))
}

// onIntLanes also takes the masks that comparisons give.
func (o operation) onIntLanes(code ops.Code, dst, x int, y place) {
	if op := map[int]byte{opAdd: vAddInts, opSub: vSubInts, opAnd: vAnd, opOr: vOr, opXor: vXor}[intOpcode(code, o.typ)]; op != 0 {
		o.all(op, dst, x, y)
		return
	}
	if y.memory {
		o.all(vLoad, scratch2, 0, y)
		y = inRegister(scratch2)
	}
	test, greater, lesser := after38(vGreaterInts), x, y.base
	switch code {
	case ops.Less, ops.GreaterEqual, ops.Maximum:
		greater, lesser = lesser, greater
	case ops.Equal, ops.NotEqual:
		test = after38(vEqualInts)
	}
	o.vex(test, true, scratch0, greater, inRegister(lesser))
	switch code {
	case ops.Minimum, ops.Maximum:
		o.vex(after3A(vBlend), true, dst, x, y, scratch0<<4)
	case ops.LessEqual, ops.GreaterEqual, ops.NotEqual:
		o.all(vXor, dst, scratch0, home(o.constant(ir.I64, true, ir.Scalar{math.MaxUint64, math.MaxUint64})))
	default:
		o.all(vMove, dst, 0, inRegister(scratch0))
	}
}

func (o operation) onComplex(in *instruction, dst, x int) {
	const swapParts = 1
	switch in.code {
	case ops.Add, ops.Sub:
		o.all(floatOpcode(in.code), dst, x, o.at(in.args[1]))
	case ops.Mul:
		o.all(vUnpackHigh, scratch2, x, inRegister(x))
		o.all(vUnpackLow, scratch1, x, inRegister(x))
		o.all(vMul, scratch2, scratch2, o.at(in.args[1]))
		o.all(vMul, scratch1, scratch1, o.at(in.args[1]))
		o.vex(after3A(vPermute), false, scratch2, 0, inRegister(scratch2), swapParts)
		o.all(vAddSub, dst, scratch1, inRegister(scratch2))
	case ops.Neg:
		o.all(vXor, dst, x, o.signs(ir.F64))
	case ops.Conj:
		o.all(vXor, dst, x, home(o.constant(ir.C128, false, ir.Scalar{0, 1 << 63})))
	case ops.Real:
		o.all(vMove, dst, 0, inRegister(x))
	case ops.Imag:
		o.all(vUnpackHigh, dst, x, inRegister(x))
	case ops.Abs2:
		o.all(vMul, scratch1, x, inRegister(x))
		o.all(vUnpackHigh, scratch2, scratch1, inRegister(scratch1))
		o.vex(single(vAdd, ir.F64), false, dst, scratch1, inRegister(scratch2))
	}
}

func (g *generator) convert(in *instruction, dst int) {
	from, to, x := in.typ, g.registers[in.dst].Type, g.at(in.args[0])
	switch {
	case in.wide && from == ir.Bool:
		one := ir.NewScalar(to, 1)[0]
		g.vex(packed(vAnd, ir.F64), true, dst, g.held(in.args[0], scratch1), home(g.constant(to, true, ir.Scalar{one, one})))
	case in.wide:
		g.vex(packed(vResize, from), true, dst, 0, x)
	case to == ir.Bool:
		g.setIf(g.test(in, move), dst)
	case from == ir.Bool && to == ir.I64:
		g.general(opLoad, dst, x)
	case from <= ir.I64:
		g.vex(packed(vXor, ir.F32), false, dst, dst, inRegister(dst)) // or it would wait for what the register held
		g.vex(withGeneral(single(vFromInt, to)), false, dst, dst, x)
	case to == ir.C128:
		g.vex(single(vToGeneral, ir.F32), false, dst, 0, x) // with this prefix it is MOVQ, which clears the other part
	case to == ir.I64:
		g.truncate(from, dst, g.held(in.args[0], scratch1))
	default:
		held := g.held(in.args[0], scratch1)
		g.vex(single(vResize, from), false, dst, held, inRegister(held))
	}
}

// truncate is ir.Truncate. The instruction gives the least integer for all that do not fit.
func (g *generator) truncate(from ir.Type, dst, x int) {
	const ifUnordered = 0xA
	g.vex(withGeneral(single(vToInt, from)), false, dst, 0, inRegister(x))
	g.immediate(compareImmediate, inRegister(dst), 1)
	g.skip(ifOverflow^1, func() {
		g.vex(packed(vOrder, from), false, x, 0, g.repeated(from, 0))
		g.general(opMoveIf|ifAbove, dst, home(g.integer(math.MaxInt64)))
		g.general(opMoveIf|ifUnordered, dst, home(g.integer(0)))
	})
}

func (g *generator) splat(in *instruction, dst int) {
	from := g.at(in.args[0])
	if in.typ == ir.I64 && !from.memory {
		g.vex(withGeneral(packed(vFromGeneral, ir.F64)), false, dst, 0, from)
		from = inRegister(dst)
	}
	if in.typ == ir.F32 {
		g.vex(after38(vBroadcast32), false, dst, 0, from)
	} else {
		g.vex(after38(vBroadcast64), true, dst, 0, from)
	}
}

// loadLanes reads elements that lie a stride apart, from the first on.
func (g *generator) loadLanes(in *instruction, first place, dst int) {
	g.general(opAddress, rax, first)
	here := place{memory: true, base: rax, index: noIndex}
	next := place{memory: true, base: rax, index: g.held(in.args[2], rdx), scale: first.scale}
	for half, to := range []int{dst, scratch1} {
		if half == 1 {
			g.general(opAddress, rax, next)
			g.general(opAddress, rax, next)
		}
		g.vex(single(vLoad, in.typ), false, to, 0, here)
		if in.typ == ir.F32 {
			g.vex(after3A(vInsert), false, to, to, next, 1<<4)
		} else {
			g.vex(packed(vLoadHigh, ir.F64), false, to, to, next)
		}
	}
	if in.typ == ir.F32 {
		g.vex(packed(vUnpackLow, ir.F64), false, dst, dst, inRegister(scratch1))
	} else {
		g.vex(after3A(vInsertHalf), true, dst, dst, inRegister(scratch1), 1)
	}
}

// reduce combines the halves of a vector, and then those of the result. The vector is not needed again.
func (g *generator) reduce(in *instruction) {
	const vShuffle32, swapPairs, swapNeighbours = 0x04, 0b01_00_11_10, 0b10_11_00_01
	o, x := operation{g, in.typ, true}, g.held(in.args[0], scratch0)
	for round := range 2 {
		g.vex(packed(vMove, ir.F32), true, scratch1, 0, inRegister(x))
		switch {
		case in.typ == ir.F32:
			g.vex(after3A(vShuffle32), false, scratch2, 0, inRegister(x), []byte{swapPairs, swapNeighbours}[round])
		case round == 0:
			g.vex(after3A(vHalf), true, x, 0, inRegister(scratch2), 1)
		default:
			o.all(vUnpackHigh, scratch2, x, inRegister(x))
		}
		x = scratch0
		switch {
		case in.typ == ir.I64:
			o.onIntLanes(in.code, x, scratch1, inRegister(scratch2))
		case floatOpcode(in.code) != 0:
			o.all(floatOpcode(in.code), x, scratch1, inRegister(scratch2))
		default:
			o.extreme(in.code, x, scratch1, scratch2)
		}
	}
	if in.typ == ir.I64 {
		g.vex(withGeneral(packed(vToGeneral, ir.F64)), false, x, 0, g.at(in.dst))
	} else {
		g.put(in.dst, g.at(in.dst), x)
	}
}
