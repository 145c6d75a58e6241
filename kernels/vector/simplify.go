package vector

import (
	"math"
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/kernels/lir"
)

// A power of two within safeExponent has an exact inverse in both precisions.
const safeExponent = 100

// simplified gives a constant or an operand that has the instruction's value. Otherwise it gives 0, and may have
// rewritten the instruction to a cheaper one.
func (b *Builder) simplified(in *lir.Instr) lir.Reg {
	if r := b.folded(in); r != 0 {
		return r
	}
	if r := b.withFewerShuffles(in); r != 0 {
		return r
	}
	first, firstKnown := b.known(in.Args[0])
	switch in.Op {
	case lir.Select:
		if in.Args[2] == in.Args[3] || (firstKnown && first != 0) {
			return in.Args[2]
		} else if firstKnown {
			return in.Args[3]
		}
		return 0
	case lir.Add, lir.Mul, lir.And, lir.Or, lir.Xor:
		if firstKnown {
			in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
		}
	}
	second, secondKnown := b.known(in.Args[1])
	switch {
	case !secondKnown:
		return 0
	case in.Op >= lir.And && in.Op <= lir.Sar:
		return withConstantBits(in, second)
	case in.Type == Word:
		return b.withConstantWord(in, int64(second))
	case in.Op == lir.Div && in.Type.IsFloat():
		if fraction, exponent := math.Frexp(in.Type.Float(second)); math.Abs(fraction) == 0.5 && exponent > -safeExponent && exponent < safeExponent {
			in.Op, in.Args[1] = lir.Mul, b.lane(in.Type, int(in.Lanes), in.Type.Lane(1/in.Type.Float(second)))
		}
	case in.Op == lir.Mul && second&in.Type.Ones() == in.Type.Lane(1):
		return in.Args[0]
	}
	return 0
}

func (b *Builder) folded(in *lir.Instr) lir.Reg {
	if in.Op > lir.Reverse {
		return 0
	}
	var lanes [4]uint64
	for i, arg := range in.Args {
		pattern, is := b.known(arg)
		if arg != 0 && !is {
			return 0
		}
		lanes[i] = pattern & in.Type.Ones()
		if in.Op >= lir.Compare && in.Op <= lir.ToWord && i < 2 {
			lanes[i] = pattern & in.From.Ones()
		}
	}
	switch {
	case in.Op == lir.Div && in.Type == Word && lanes[1] == 0:
		return 0
	case in.Op <= lir.ToWord:
		return b.lane(in.Type, int(in.Lanes), in.Evaluate(lanes[0], lanes[1], lanes[2], lanes[3]))
	case in.Args[1] == 0 || lanes[0] == lanes[1]: // it moves lanes that are all alike
		return b.lane(in.Type, int(in.Lanes), lanes[0])
	}
	return 0
}

func withConstantBits(in *lir.Instr, pattern uint64) lir.Reg {
	switch ones := pattern == ^uint64(0); {
	case in.Op == lir.And && ones, in.Op != lir.And && pattern == 0:
		return in.Args[0]
	case in.Op == lir.And && pattern == 0, in.Op == lir.Or && ones:
		return in.Args[1]
	}
	return 0
}

func (b *Builder) withConstantWord(in *lir.Instr, y int64) lir.Reg {
	word := func(x int64) lir.Reg { return b.lane(Word, 1, uint64(x)) }
	switch {
	case in.Op == lir.Add || in.Op == lir.Sub:
		if in.Op == lir.Sub {
			y = -y
		}
		x, offset := b.withoutOffset(in.Args[0])
		if y+offset == 0 {
			return x
		}
		in.Op, in.Args[0], in.Args[1] = lir.Add, x, word(y+offset)
	case in.Op == lir.Mul && y == 0:
		return in.Args[1]
	case in.Op == lir.Mul && y == 1:
		return in.Args[0]
	case in.Op == lir.Mul && y > 0 && y&(y-1) == 0:
		in.Op, in.Args[1] = lir.Shl, word(int64(bits.TrailingZeros64(uint64(y))))
	}
	return 0
}

// withoutOffset splits a word that is a sum with a constant.
func (b *Builder) withoutOffset(r lir.Reg) (rest lir.Reg, offset int64) {
	if sum := b.definition(r); sum.Op == lir.Add {
		if offset, is := b.known(sum.Args[1]); is {
			return sum.Args[0], int64(offset)
		}
	}
	return r, 0
}

// withFewerShuffles does arithmetic before a Deal instead of after it, so that the Riffle of a later Zip cancels that.
// Complex arithmetic then moves no lane from one block of a register to another.
func (b *Builder) withFewerShuffles(in *lir.Instr) lir.Reg {
	isDealt := func(r lir.Reg) bool {
		from := b.definition(r)
		return from.Op == lir.Deal && from.Bytes() == in.Bytes()
	}
	switch first, second := b.definition(in.Args[0]), b.definition(in.Args[1]); {
	case in.Op == lir.Riffle && isDealt(in.Args[0]):
		return first.Args[0]
	case (in.Op == lir.ZipLow || in.Op == lir.ZipHigh) && first.Op == lir.Even && second.Op == lir.Odd && first.Args == second.Args && first.Type == in.Type && first.Lanes == in.Lanes:
		return first.Args[in.Op-lir.ZipLow]
	case (in.Op > lir.Mul && in.Op != lir.Xor && in.Op != lir.MulAdd && in.Op != lir.MulSub) || !slices.ContainsFunc(in.Args[:], isDealt):
		return 0
	}
	before := *in
	for i, arg := range in.Args {
		_, isConstant := b.known(arg)
		if isDealt(arg) {
			before.Args[i] = b.definition(arg).Args[0]
		} else if arg != 0 && !isConstant && b.definition(arg).Op != lir.Splat {
			return 0
		}
	}
	return b.pure(lir.Instr{Op: lir.Deal, Type: in.Type, Lanes: in.Lanes, Args: [4]lir.Reg{b.pure(before)}})
}
