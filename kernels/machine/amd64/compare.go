package amd64

import (
	"bytes"

	"github.com/clrepl/clrepl/kernels/lir"
)

// predicate is the processor's number for a comparison, which AVX-512 also uses for integers.
func predicate(c lir.Cond) byte { return [...]byte{0, 4, 1, 5, 2, 6}[c] }

func comparedBytes(in *lir.Instr) int { return int(in.Lanes) * in.From.Size() }

func floatComparison(in *lir.Instr) opcode {
	if in.Lanes == 1 {
		return single(vCompare, in.From)
	}
	return packed(vCompare, in.From)
}

// compareToMask is AVX-512's way, which leaves a bit for each lane in k1.
func (e *encoder) compareToMask(in *lir.Instr) {
	t, size, x := in.From, comparedBytes(in), e.held(in.Args[0], 0)
	switch {
	case in.Cond == lir.IsSet:
		e.evex(opcode{prefixF3, escape0F38, bySize[byte](t, vToMask8, vToMask, vToMask), ofLanes(t, w1)}, size, 0, k1, 0, register(x))
	case t.IsFloat():
		e.evex(floatComparison(in), size, 0, k1, x, e.at(in.Args[1]), predicate(in.Cond))
	default:
		e.evex(after3A(bySize[byte](t, vCompare8, vCompareInts, vCompareInts), ofLanes(t, w1)), size, 0, k1, x, e.at(in.Args[1]), predicate(in.Cond))
	}
}

// compareToLanes is AVX2's way. It may leave the opposite of the answer in dst, and then says so.
func (e *encoder) compareToLanes(in *lir.Instr, dst int) (opposite bool) {
	x, y, t, size := in.Args[0], in.Args[1], in.From, comparedBytes(in)
	if t.IsFloat() {
		e.vector(floatComparison(in), size, dst, e.held(x, 0), e.at(y), predicate(in.Cond))
		return false
	}
	op := bySize(t, onInts(vGreater8, t), onInts(vGreater32, t), after38(vGreater64, w0))
	opposite = in.Cond&1 != 0
	switch in.Cond &^ 1 {
	case lir.Equal:
		op = bySize(t, onInts(vEqual8, t), onInts(vEqual32, t), after38(vEqual64, w0))
	case lir.Less:
		x, y = y, x
	default:
		opposite = !opposite
	}
	e.vector(op, size, dst, e.held(x, 0), e.at(y))
	return opposite
}

func (e *encoder) compareLanes(in *lir.Instr, dst int) {
	if e.avx512 {
		e.compareToMask(in)
		e.evex(opcode{prefixF3, escape0F38, bySize[byte](in.Type, vFromMask8, vFromMask, vFromMask), ofLanes(in.Type, w1)}, in.Bytes(), 0, dst, 0, register(k1))
	} else if e.compareToLanes(in, dst) {
		e.vector(packed(vXor, lir.F32), in.Bytes(), dst, dst, memory(poolBase, e.Constant(bytes.Repeat([]byte{0xFF}, 32))))
	}
}

// mask gives a register with the comparison's lanes, or with their opposites.
func (e *encoder) mask(in *lir.Instr) (number int, opposite bool) {
	if in.Cond == lir.IsSet {
		return e.held(in.Args[0], 0), false
	}
	return e.scratch(0), e.compareToLanes(in, e.scratch(0))
}

func (e *encoder) choose(in *lir.Instr, dst int) int {
	chosen, other, t, size := in.Args[2], in.Args[3], in.Type, in.Bytes()
	switch {
	case e.avx512 && in.Cond == lir.IsSet:
		const firstChooses = 0xCA
		if int(e.Physical[chosen]) == dst || int(e.Physical[other]) == dst {
			dst = e.scratch(0)
		}
		e.fetch(dst, in.Args[0])
		e.evex(after3A(vTernary, w0), size, 0, dst, e.held(chosen, 1), e.at(other), firstChooses)
	case e.avx512:
		e.compareToMask(in)
		e.evex(after38(bySize[byte](t, vBlendByMask8, vBlendByMask, vBlendByMask), ofLanes(t, w1)), size, k1, dst, e.held(other, 1), e.at(chosen))
	default:
		mask, opposite := e.mask(in)
		if opposite {
			chosen, other = other, chosen
		}
		e.vector(after3A(bySize[byte](t, vBlend8, vBlend32, vBlend64), w0), size, dst, e.held(other, 1), e.at(chosen), byte(mask<<4))
	}
	return dst
}

// testLanes sets the flags, and gives the condition under which the comparison holds in some lane.
func (e *encoder) testLanes(in *lir.Instr) int {
	t := in.From
	switch {
	case in.Lanes == 1 && t.IsFloat() && in.Cond >= lir.Less && in.Cond != lir.IsSet:
		// An unordered pair counts as below and equal, so only "above" can be trusted.
		e.vector(packed(vOrder, t), 0, e.held(in.Args[1], 0), 0, e.at(in.Args[0]))
		return [...]int{ifAbove, ifBelow ^ 1}[in.Cond/2-1] ^ int(in.Cond&1)
	case e.avx512:
		e.compareToMask(in)
		e.vector(opcode{prefixF2, escape0F, vMaskToWord, w1}, 0, rax, 0, register(k1))
	default:
		mask, opposite := e.mask(in)
		e.vector(bySize(t, onInts(vSigns8, t), packed(vSigns, t), packed(vSigns, t)), comparedBytes(in), rax, 0, register(mask))
		if opposite {
			e.immediate(opXor, register(rax), -1)
		}
	}
	switch {
	case in.Lanes < 32:
		e.withInt32(opUnary, unaryTest, register(rax), 1<<in.Lanes-1)
	case in.Lanes == 32:
		e.withREX(rex32, opTest, rax, register(rax), 0)
	default:
		e.general(opTest, rax, register(rax))
	}
	return ifEqual ^ 1
}
