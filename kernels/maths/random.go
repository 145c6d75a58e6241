package maths

import (
	"math"

	"github.com/clrepl/clrepl/kernels/vector"
)

// The constants of Philox4x32-10, from Salmon, Moraes, Dror and Shaw (2011).
const (
	philoxRounds      = 10
	philoxMultiplier0 = 0xD2511F53
	philoxMultiplier1 = 0xCD9E8D57
	philoxKeyStep0    = 0x9E3779B9
	philoxKeyStep1    = 0xBB67AE85
)

// Stream is random numbers in [0, 1), from Philox4x32-10 with the Seed as its key. Its counter is the number of a
// block, and then that of the stream. An F32 is the top 24 bits of one of a block's four words, and an F64 the top
// 53 of two, the low word first.
type Stream struct {
	Type         vector.Type
	Seed, Number Value
}

// perBlock is the logarithm of the numbers that a block gives.
func (s Stream) perBlock() int { return 8 / s.Type.Size() }

// block gives each word in the lower half of a lane.
func (s Stream) block(block Value) [4]Value {
	c0, c1, c2, c3 := block, block.Shr(32), s.Number, s.Number.Shr(32)
	key0, key1 := s.Seed, s.Seed.Shr(32)
	for range philoxRounds {
		product0, product1 := c0.Mul32(c0.Pattern(philoxMultiplier0)), c2.Mul32(c2.Pattern(philoxMultiplier1))
		c0, c1, c2, c3 = product1.Shr(32).Xor(c1.Xor(key0)), product1, product0.Shr(32).Xor(c3.Xor(key1)), product0
		key0, key1 = key0.Plus(philoxKeyStep0), key1.Plus(philoxKeyStep1)
	}
	return [4]Value{c0, c1, c2, c3}
}

// bits gives the integer that each of a block's numbers is made from.
func (s Stream) bits(block Value) (integers []Value) {
	words := s.block(block)
	for i, word := range words {
		word = word.And(word.Pattern(math.MaxUint32))
		if s.Type == vector.F32 {
			integers = append(integers, word.Shr(8))
		} else if i%2 == 0 {
			integers = append(integers, words[i+1].Shl(32).Or(word).Shr(11))
		}
	}
	return integers
}

func (s Stream) number(bits Value) Value {
	if s.Type == vector.F32 {
		return bits.SmallToFloat().To(vector.F32).Times(0x1p-24)
	}
	return bits.To(vector.F64).Times(0x1p-53)
}

// At gives the number at each position.
func (s Stream) At(position Value) Value {
	choices := s.bits(position.Shr(s.perBlock()))
	for bit := 1.0; len(choices) > 1; bit, choices = 2*bit, choices[:len(choices)/2] {
		for i := range len(choices) / 2 {
			choices[i] = position.And(position.Const(bit)).Is(0).Select(choices[2*i], choices[2*i+1])
		}
	}
	return s.number(choices[0])
}

// From gives the numbers from a position on. If that starts a block, no block is made twice.
func (s Stream) From(first Value, lanes int) Value {
	b, blocks := first.Builder(), lanes>>s.perBlock()
	each := func() Value { return s.At(b.Ramp(lanes).Add(first)) }
	if blocks < 2 {
		return each()
	}
	result := b.Unset(b.Number(s.Type, 0).Splat(lanes))
	b.IfElse(first.And(first.Pattern(1<<s.perBlock()-1)).Is(0), func() {
		numbers := s.bits(b.Ramp(blocks).Add(first.Shr(s.perBlock())))
		for i := range numbers {
			numbers[i] = s.number(numbers[i])
		}
		for ; len(numbers) > 1; numbers = numbers[:len(numbers)/2] {
			for i := range len(numbers) / 2 {
				numbers[i] = vector.Concat(vector.Zip(numbers[i], numbers[i+len(numbers)/2])...)
			}
		}
		result.Set(numbers[0])
	}, func() { result.Set(each()) })
	return result.Get()
}
