package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// The constants of Philox4x32-10.
const (
	philoxRounds      = 10
	philoxMultiplier0 = 0xD2511F53
	philoxMultiplier1 = 0xCD9E8D57
	philoxKeyStep0    = 0x9E3779B9
	philoxKeyStep1    = 0xBB67AE85
)

// A philoxState has a block in each 64-bit lane. Its words are the low halves of the lanes,
// where the multiplier reads them; the high halves hold rubbish.
type philoxState [4]value

func random(g *emitter) { g.forBothTypes(g.uniform) }

func (g *emitter) uniform() {
	g.begin("uniform", "(dst []T, seed, stream, block uint64) (done int)")
	dst := g.slice("dst", g.size())
	elementsPerVector := 2 * g.lanes() // four blocks of 16 bytes
	toReals := pick(g, g.unitSingles, g.unitDoubles)

	g.single, g.vectors = false, 1
	keys := g.roundKeys()
	stream, counter := g.AllocLocal(vectorBytes), g.AllocLocal(vectorBytes)
	g.store(stream, g.broadcastParam("stream"))
	// This order of blocks is undone when the halves of each are brought together.
	g.store(counter, g.addBits(g.broadcastParam("block"), value{g.table("blockOrder", 0, 2, 1, 3)}))

	for _, g.vectors = range []int{heavyVectors, 1} {
		g.wholeGroups(g.vectors*elementsPerVector, func() {
			blocks, streams := g.takeBlocks(counter), g.clone(g.repeat(stream))
			state := philoxState{blocks, g.highWords(blocks), streams, g.highWords(streams)}
			for round := range philoxRounds {
				state = g.philoxRound(state, keys.Offset(2*round*vectorBytes))
			}
			front, back := g.joinWords(state[0], state[1]), g.joinWords(state[2], state[3])
			for i, unpack := range []instruction{g.VPUNPCKLQDQ, g.VPUNPCKHQDQ} {
				places := g.spread(dst.Offset(i*vectorBytes), 2*vectorBytes)
				g.each(g.VMOVUPS, toReals(g.binary(unpack, front, back)), places)
			}
		})
	}
	g.end()
}

func (g *emitter) broadcastParam(name string) value {
	return g.broadcast(g.Load(g.Param(name), g.GP64()))
}

// roundKeys puts the two keys of each round on the stack.
func (g *emitter) roundKeys() memory {
	keys := g.AllocLocal(2 * philoxRounds * vectorBytes)
	key0 := g.broadcastParam("seed")
	key1 := g.highWords(key0)
	for round := range philoxRounds {
		if round > 0 {
			key0 = g.addBits(key0, g.words(philoxKeyStep0))
			key1 = g.addBits(key1, g.words(philoxKeyStep1))
		}
		g.store(keys.Offset(2*round*vectorBytes), key0)
		g.store(keys.Offset((2*round+1)*vectorBytes), key1)
	}
	return keys
}

// takeBlocks gives the next block numbers and advances the counter.
func (g *emitter) takeBlocks(counter memory) value {
	blocks := g.clone(value{counter})
	for i := range g.vectors {
		blocks = append(blocks, g.addBits(blocks[i:], g.words(wideLanes)[:1])...)
	}
	g.VMOVUPS(blocks[g.vectors], counter)
	return blocks[:g.vectors]
}

func (g *emitter) philoxRound(s philoxState, keys memory) philoxState {
	mix := func(word value, multiplier uint64, other value, key operand.Op) (high, low value) {
		other = g.xor(other, g.repeat(key))
		low = g.binary(g.VPMULUDQ, word, g.words(multiplier))
		return g.xor(g.highWords(low), other), low
	}
	var next philoxState
	next[0], next[1] = mix(s[2], philoxMultiplier1, s[1], keys)
	next[2], next[3] = mix(s[0], philoxMultiplier0, s[3], keys.Offset(vectorBytes))
	return next
}

func (g *emitter) highWords(v value) value { return g.shiftRight(v, 32) }

func (g *emitter) joinWords(low, high value) value {
	const oddWords = 0xaa
	return g.compute(fixed4(g.VPBLENDD), g.immediate(oddWords), g.shiftLeft(high, 32), low)
}

// unitSingles scales the top 24 bits of each word to [0, 1).
func (g *emitter) unitSingles(words value) value {
	scale := uint64(math.Float32bits(0x1p-24))
	whole := g.compute(g.VCVTDQ2PS, g.binary(g.VPSRLD, words, g.immediate(8)))
	return g.binary(g.VMULPS, whole, g.words(scale<<32|scale))
}

// unitDoubles scales the top 53 bits of each pair of words to [0, 1). Each word becomes the
// low bits of a float that gives it its weight, and those floats are then taken away.
func (g *emitter) unitDoubles(pairs value) value {
	const highCarrier, lowCarrier, keptLowBits = 0x1p20, 0x1p-12, 0xfffff800
	high := g.or(g.highWords(pairs), g.number(highCarrier))
	low := g.or(g.and(pairs, g.words(keptLowBits)), g.number(lowCarrier))
	return g.add(g.sub(high, g.number(highCarrier+lowCarrier)), low)
}
