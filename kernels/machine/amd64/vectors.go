package amd64

import "github.com/clrepl/clrepl/kernels/lir"

// onVectors computes a value, if it can in dst, and gives the register that has it.
func (e *encoder) onVectors(in *lir.Instr, dst int) int {
	x, y, t, size := in.Args[0], in.Args[1], in.Type, in.Bytes()
	switch in.Op {
	case lir.Sqrt:
		e.unary(in, onFloats(vSqrt, in), dst)
	case lir.Round:
		const quietly, ofDoubles, ofOne = 8, 1, 2
		op := after3A(vRound+bySize[byte](t, 0, 0, ofDoubles), ofLanes(t, w1EVEX))
		if in.Lanes == 1 {
			op.code += ofOne
		}
		e.unary(in, op, dst, byte(quietly|in.Imm))
	case lir.MulAdd, lir.MulSub:
		e.mulAdd(in, dst)
	case lir.Minimum, lir.Maximum:
		e.extreme(in, dst)
	case lir.Shl, lir.Shr:
		e.shiftLanes(in, dst)
	case lir.Compare:
		e.compareLanes(in, dst)
	case lir.Select:
		return e.choose(in, dst)
	case lir.Convert:
		e.convert(in, dst)
	case lir.FromWord:
		e.vector(opcode{prefix66, escape0F, vMoveFromWord, w1}, 0, dst, 0, e.at(x))
	case lir.AndNot:
		e.vector(binaryOpcode(in), size, dst, e.held(y, 0), e.at(x))
	case lir.Add, lir.Mul, lir.Mul32, lir.And, lir.Or, lir.Xor:
		if e.Physical[x] == lir.Spilled {
			x, y = y, x
		}
		fallthrough
	case lir.Sub, lir.Div, lir.Min, lir.Max:
		e.vector(binaryOpcode(in), size, dst, e.held(x, 0), e.at(y))
	default:
		e.shuffle(in, dst)
	}
	return dst
}

func onFloats(code byte, in *lir.Instr) opcode {
	if in.Lanes == 1 {
		return single(code, in.Type)
	}
	return packed(code, in.Type)
}

func binaryOpcode(in *lir.Instr) opcode {
	switch t := in.Type; {
	case t.IsFloat() && in.Op >= lir.And:
		return packed([...]byte{vAnd, vOr, vXor, vAndNot}[in.Op-lir.And], t)
	case t.IsFloat():
		return onFloats([...]byte{lir.Add: vAdd, lir.Sub: vSub, lir.Mul: vMul, lir.Div: vDiv, lir.Min: vMin, lir.Max: vMax}[in.Op], in)
	case in.Op == lir.Add:
		return onInts(bySize[byte](t, 0xFC, 0xFE, 0xD4), t)
	case in.Op == lir.Sub:
		return onInts(bySize[byte](t, 0xF8, 0xFA, 0xFB), t)
	}
	return onInts([...]byte{lir.Mul32: vMul32, lir.And: 0xDB, lir.Or: 0xEB, lir.Xor: 0xEF, lir.AndNot: 0xDF}[in.Op], in.Type)
}

// unary names its operand twice for one lane. Such an instruction keeps the other lanes of a register, and would wait for them.
func (e *encoder) unary(in *lir.Instr, op opcode, dst int, immediate ...byte) {
	if in.Lanes == 1 {
		x := e.held(in.Args[0], 0)
		e.vector(op, 0, dst, x, register(x), immediate...)
	} else {
		e.vector(op, int(in.Lanes)*max(in.Type.Size(), e.sourceSize(in)), dst, 0, e.at(in.Args[0]), immediate...)
	}
}

func (e *encoder) sourceSize(in *lir.Instr) int {
	if in.Op == lir.Convert {
		return in.From.Size()
	}
	return 0
}

// mulAdd overwrites whichever operand is in dst already.
func (e *encoder) mulAdd(in *lir.Instr, dst int) {
	x, y, z := in.Args[0], in.Args[1], in.Args[2]
	write := func(code byte, first, second lir.Reg) {
		if in.Op == lir.MulSub {
			code += negatedProduct
		}
		if in.Lanes == 1 {
			code++
		}
		e.vector(after38(code, ofLanes(in.Type, w1)), in.Bytes(), dst, e.held(first, 1), e.at(second))
	}
	if int(e.Physical[y]) == dst || (int(e.Physical[x]) != dst && e.Physical[x] == lir.Spilled) {
		x, y = y, x
	}
	switch {
	case int(e.Physical[x]) != dst:
		e.fetch(dst, z)
		write(vMulAdd231, x, y)
	case e.Physical[y] == lir.Spilled:
		write(vMulAdd132, z, y)
	default:
		write(vMulAdd213, y, z)
	}
}

// extreme asks the instruction both ways, since it gives its second operand for a NaN or two zeros. For the minimum the
// bits of the two answers are joined. For the maximum, taking away those in which they differ also turns -0 into 0.
func (e *encoder) extreme(in *lir.Instr, dst int) {
	x, y, size, first, second := in.Args[0], in.Args[1], in.Bytes(), e.scratch(0), e.scratch(1)
	op := onFloats(vMin, in)
	if in.Op == lir.Maximum {
		op.code = vMax
	}
	e.vector(op, size, first, e.held(x, 0), e.at(y))
	e.vector(op, size, second, e.held(y, 1), e.at(x))
	if in.Op == lir.Minimum {
		e.vector(packed(vOr, in.Type), size, dst, first, register(second))
		return
	}
	e.vector(packed(vXor, in.Type), size, second, first, register(second))
	e.vector(packed(vOr, in.Type), size, first, first, register(second))
	e.vector(onFloats(vSub, in), size, dst, first, register(second))
}

func (e *encoder) shiftLanes(in *lir.Instr, dst int) {
	x, count := e.held(in.Args[0], 0), &e.Registers[in.Args[1]]
	if count.Role == lir.Constant {
		e.vector(onInts(bySize[byte](in.Type, 0, vShift32, vShift64), in.Type), in.Bytes(), [...]int{lanesLeft, lanesRight}[in.Op-lir.Shl], dst, register(x), byte(count.Bits))
	} else {
		e.vector(after38([...]byte{vShiftLeftEach, vShiftRightEach}[in.Op-lir.Shl], w1), in.Bytes(), dst, x, e.at(in.Args[1]))
	}
}

func (e *encoder) convert(in *lir.Instr, dst int) {
	source := int(in.Lanes) * in.From.Size()
	switch {
	case in.From == lir.Word:
		e.vector(packed(vXor, lir.F32), 0, dst, dst, register(dst)) // or it would wait for what the register held
		e.vector(withWord(single(vFromWord, in.Type)), 0, dst, dst, e.at(in.Args[0]))
	case in.From.IsFloat() && in.Lanes == 1:
		e.unary(in, single(vResize, in.From), dst)
	case in.From.IsFloat():
		e.unary(in, packed(vResize, in.From), dst)
	case in.From < in.Type:
		e.vector(after38(bySize[byte](in.From, vWiden8, vWiden32, 0), w0), in.Bytes(), dst, 0, e.at(in.Args[0]))
	case e.avx512:
		e.evex(opcode{prefixF3, escape0F38, bySize[byte](in.From, 0, vNarrow32, vNarrow64), w0}, source, 0, e.held(in.Args[0], 0), 0, register(dst))
	default:
		low := e.held(in.Args[0], 0)
		high := low
		if source > 16 {
			high = e.scratch(1)
			e.vector(after3A(vExtract128, w0), source, low, 0, register(high), 1)
		}
		if in.From == lir.I64 {
			e.vector(packed(vShuffle, lir.F32), 16, dst, low, register(high), evenLanes)
		} else {
			e.vector(onInts(vPack32, lir.I32), 16, dst, low, register(high))
			e.vector(onInts(vPack16, lir.I32), 16, dst, dst, register(dst))
		}
	}
}
