package main

import "github.com/mmcloughlin/avo/operand"

// pairs writes the routines for complex values, whose parts alternate.
func pairs(g *emitter) {
	g.forBothTypes(func() {
		g.binaryRoutine("mulPairs", heavyVectors, func(x, y value) value {
			y = g.readable(y)
			return g.binary(fixed3(pick(g, g.VADDSUBPS, g.VADDSUBPD)), g.mul(g.realTwice(x), y), g.mul(g.imagTwice(x), g.swapParts(y)))
		})
		g.unaryRoutine("timesI", lightVectors, g.timesI)

		g.begin("addScaledPairs", "(dst, x []T, re, im T) (done int)")
		re, im := g.splatParameter("re"), g.splatParameter("im")
		g.mapAll(2, func(v ...value) value {
			return g.addProduct(g.addProduct(v[0], v[1], g.repeat(re)), g.timesI(v[1]), g.repeat(im))
		}, "dst", "x")
		g.end()

		g.part("realParts", pick(g, 0x88, 0x00))
		g.part("imagParts", pick(g, 0xdd, 0x0f))
	})
}

func (g *emitter) permuted(x value, single, double int) value {
	return g.compute(pick(g, g.VPERMILPS, g.VPERMILPD), g.immediate(pick(g, single, double)), x)
}

func (g *emitter) realTwice(x value) value { return g.permuted(x, 0xa0, 0x0) }
func (g *emitter) imagTwice(x value) value { return g.permuted(x, 0xf5, 0xf) }
func (g *emitter) swapParts(x value) value { return g.permuted(x, 0xb1, 0x5) }

func (g *emitter) timesI(x value) value {
	signs := g.words(1 << 31)
	if !g.single {
		signs = g.repeat(g.table("realSigns", 1<<63, 0, 1<<63, 0))
	}
	return g.xor(g.swapParts(x), signs)
}

// part takes every other element, as the shuffle's selector says.
func (g *emitter) part(name string, selector int) {
	const swapMiddlePairs = 0xd8
	g.begin(name, "(dst, x []T) (done int)")
	g.vectors = 1
	dst, x := g.slice("dst", g.size()), memory{Base: g.pointer("x")}
	g.wholeGroups(g.lanes(), func() {
		parts := g.compute(pick(g, g.VSHUFPS, g.VSHUFPD), g.immediate(selector), g.at(x.Offset(vectorBytes)), g.clone(g.at(x)))
		g.store(dst, g.compute(g.VPERMPD, g.immediate(swapMiddlePairs), parts))
		g.ADDQ(operand.U8(2*vectorBytes), x.Base)
	})
	g.end()
}
