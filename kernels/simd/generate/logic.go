package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

const trueBytes = 0x0101010101010101

func logic(g *emitter) {
	g.forBothTypes(func() {
		g.comparison("less", less)
		g.comparison("lessEqual", lessEqual)
		g.comparison("equal", equal)
		g.comparison("notEqual", notEqual)
		g.test("finite", "T", func(x, _ value) value {
			return g.compare(g.abs(x), lessEqual, g.number(pick(g, math.MaxFloat32, math.MaxFloat64)))
		})
		g.selection()
	})
	g.test("lessInts", "int64", func(x, y value) value { return g.greaterBits(y, x) })
	g.test("lessEqualInts", "int64", func(x, y value) value { return g.xor(g.greaterBits(x, y), g.words(math.MaxUint64)) })
	g.test("equalInts", "int64", func(x, y value) value { return g.binary(g.VPCMPEQQ, x, y) })
	g.boolPair("andBools", g.and)
	g.boolPair("orBools", g.or)

	g.begin("notBools", "(dst, x []uint8) (done int)")
	dst, x := g.slice("dst", 1), g.slice("x", 1)
	g.vectors = lightVectors
	g.wholeGroups(g.vectors*vectorBytes, func() { g.store(dst, g.xor(g.words(trueBytes), g.at(x))) })
	g.end()
}

func (g *emitter) comparison(name string, predicate int) {
	g.test(name, "T", func(x, y value) value { return g.compare(x, predicate, y) })
}

// test works on as many elements as fill one vector with bools.
func (g *emitter) test(name, element string, holds func(x, y value) value) {
	g.begin(name, "(dst []uint8, x, y []"+element+") (done int)")
	dst, x, y := g.slice("dst", 1), g.slice("x", g.size()), g.slice("y", g.size())
	g.vectors = vectorBytes / g.lanes()
	g.wholeGroups(vectorBytes, func() {
		masks := holds(g.at(x), g.at(y))
		if !g.single {
			masks = g.halveMasks(masks)
		}
		g.VMOVUPS(g.packBools(masks), dst)
	})
	g.end()
}

// halveMasks turns 64-bit masks into 32-bit ones, in half as many vectors.
func (g *emitter) halveMasks(masks value) value {
	const evenWords, swapMiddlePairs = 0x88, 0xd8
	halved := g.registers(len(masks) / 2)
	for i, v := range halved {
		g.VSHUFPS(operand.U8(evenWords), masks[2*i+1], masks[2*i], v)
		g.VPERMPD(operand.U8(swapMiddlePairs), v, v)
	}
	return halved
}

// packBools turns four vectors of 32-bit masks into one of bools.
func (g *emitter) packBools(masks value) operand.Op {
	front, back, order := g.YMM(), g.YMM(), g.YMM()
	g.VPACKSSDW(masks[1], masks[0], front)
	g.VPACKSSDW(masks[3], masks[2], back)
	g.VPACKSSWB(back, front, front)
	// Packing stays within each half of a vector, so the halves have to be interleaved.
	g.VMOVUPS(g.table("interleave", 4<<32, 5<<32|1, 6<<32|2, 7<<32|3), order)
	g.VPERMD(front, order, front)
	g.VANDPS(g.words(trueBytes)[0], front, front)
	return front
}

// loadBools widens bools to integers of the element's size.
func (g *emitter) loadBools(start memory) value {
	return g.compute(pick(g, g.VPMOVZXBD, g.VPMOVZXBQ), g.spread(start, g.lanes()))
}

func (g *emitter) selection() {
	g.begin("select", "(dst []T, cond []uint8, x, y []T) (done int)")
	dst, cond := g.slice("dst", g.size()), g.slice("cond", 1)
	x, y := g.slice("x", g.size()), g.slice("y", g.size())
	g.vectors = lightVectors
	g.wholeGroups(g.vectors*g.lanes(), func() {
		g.store(dst, g.choose(g.shiftLeft(g.loadBools(cond), g.signBit()), g.at(x), g.at(y)))
	})
	g.end()
}

func (g *emitter) boolPair(name string, combine func(a, b value) value) {
	g.begin(name, "(dst, x, y []uint8) (done int)")
	dst, x, y := g.slice("dst", 1), g.slice("x", 1), g.slice("y", 1)
	g.vectors = lightVectors
	g.wholeGroups(g.vectors*vectorBytes, func() { g.store(dst, combine(g.at(x), g.at(y))) })
	g.end()
}
