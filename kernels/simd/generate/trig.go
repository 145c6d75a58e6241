package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
)

// pi/2 as a sum of three numbers of each type.
const (
	halfPiHigh32   = 0x1.921fb6p0
	halfPiMiddle32 = -0x1.777a5cp-25
	halfPiLow32    = math.Pi/2 - halfPiHigh32 - halfPiMiddle32
	halfPiHigh64   = 0x1.921fb54442d18p0
	halfPiMiddle64 = 0x1.1a62633145c07p-54
	halfPiLow64    = math.Pi/2 - halfPiHigh64 - halfPiMiddle64
)

// From these angles on, three parts of pi/2 are too few.
const (
	hugeAngle32 = 0x1p20
	hugeAngle64 = 0x1p40
)

func trigonometry(g *emitter) {
	g.forBothTypes(func() {
		g.waveRoutine("sin", g.sin)
		g.waveRoutine("cos", g.cos)
	})
}

// waveRoutine copies huge angles to dst unchanged, and reports whether there were any.
func (g *emitter) waveRoutine(name string, wave func(x value) value) {
	g.begin(name, "(dst, x []T) (done int, huge bool)")
	found := g.GP8()
	g.MOVB(operand.U8(0), found)
	g.mapAll(heavyVectors, func(v ...value) value {
		x := v[0]
		y := wave(x)
		huge := g.compare(g.abs(x), atLeast, g.number(pick(g, hugeAngle32, hugeAngle64)))
		keepHuge := func() value {
			g.MOVB(operand.U8(1), found)
			return g.choose(huge, x, y)
		}
		return g.branch(huge, keepHuge, func() value { return y })
	}, "x")
	g.Store(found, g.Return("huge"))
	g.end()
}

func (g *emitter) sin(x value) value { return g.xor(g.shiftedSine(g.abs(x), 0), g.sign(x)) }
func (g *emitter) cos(x value) value { return g.shiftedSine(g.abs(x), 1) }

// shiftedSine is sin(a + quarters*pi/2). It overwrites a.
func (g *emitter) shiftedSine(a value, quarters float64) value {
	rounder := g.number(g.rounder() + quarters)
	quadrant := g.addProduct(rounder, a, g.number(2/math.Pi))
	n := g.sub(quadrant, rounder)
	r := g.subProduct(a, n, g.number(pick(g, halfPiHigh32, halfPiHigh64)))
	r = g.subProduct(r, n, g.number(pick(g, halfPiMiddle32, halfPiMiddle64)))
	// The last part joins the sine's small terms, so that r is rounded only once.
	low := g.mul(n, g.number(-pick(g, halfPiLow32, halfPiLow64)))

	square := g.mul(r, r)
	series := g.mul(g.polynomial(square, pick(g, sinTerms32(), sinTerms64())), square)
	sine := g.add(r, g.mulAdd(series, r, low))
	cosine := g.polynomial(square, append([]float64{1, -0.5}, pick(g, cosTerms32(), cosTerms64())...))

	y := g.choose(g.shiftLeft(quadrant, g.signBit()), cosine, sine)
	return g.xor(y, g.sign(g.shiftLeft(quadrant, g.signBit()-1)))
}
