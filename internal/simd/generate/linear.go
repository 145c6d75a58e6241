package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileRows by two vectors of sums leave four registers for the operands.
const tileRows = 6

func linear(g *emitter) {
	g.forBothTypes(func() {
		g.multiplyTile()
		g.convolve()
	})
	g.single = false
	g.butterflies()
}

func (g *emitter) pointer(name string) reg.Register { return g.Load(g.Param(name).Base(), g.GP64()) }

// strideBytes loads a parameter that counts elements.
func (g *emitter) strideBytes(name string) reg.Register {
	stride := g.Load(g.Param(name), g.GP64())
	g.IMUL3Q(operand.U8(g.size()), stride, stride)
	return stride
}

// splat reads one element into every lane.
func (g *emitter) splat(element memory) value {
	v := g.YMM()
	pick(g, g.VBROADCASTSS, g.VBROADCASTSD)(element, v)
	return g.repeat(v)
}

func (g *emitter) accumulate(sums, a, b value) {
	g.each(pick(g, g.VFMADD231PS, g.VFMADD231PD), a, b, sums)
}

func (g *emitter) zeros() value {
	v := g.registers(g.vectors)
	g.each(g.VXORPS, v, v, v)
	return v
}

func (g *emitter) multiplyTile() {
	g.begin("multiplyTile", "(right, left, dst []T, leftStride, dstStride int) (done int)")
	g.vectors = 2
	right, stride := g.slice("right", g.size()), g.strideBytes("leftStride")
	upper, lower := g.pointer("left"), g.GP64()
	g.LEAQ(memory{Base: upper, Index: stride, Scale: 2}, lower)
	g.ADDQ(stride, lower)
	var sums [tileRows]value
	for row := range sums {
		sums[row] = g.zeros()
	}
	g.wholeGroups(g.vectors*g.lanes(), func() {
		terms := g.clone(g.at(right))
		for half, base := range []reg.Register{upper, lower} {
			rows := []memory{{Base: base}, {Base: base, Index: stride, Scale: 1}, {Base: base, Index: stride, Scale: 2}}
			for i, row := range rows {
				g.accumulate(sums[half*len(rows)+i], g.splat(row), terms)
			}
			g.ADDQ(operand.U8(g.size()), base)
		}
	})
	dst, dstStride := memory{Base: g.pointer("dst")}, g.strideBytes("dstStride")
	for _, sum := range sums {
		g.store(dst, g.add(sum, g.at(dst)))
		g.ADDQ(dstStride, dst.Base)
	}
	g.end()
}

func (g *emitter) convolve() {
	g.begin("convolve", "(dst, x, taps []T) (done int)")
	g.vectors = 8 // enough sums to hide the latency of a multiply-add
	dst, x, taps := g.slice("dst", g.size()), g.slice("x", g.size()), g.pointer("taps")
	count := g.Load(g.Param("taps").Len(), g.GP64())
	g.wholeGroups(g.vectors*g.lanes(), func() {
		sums, from, left := g.zeros(), g.GP64(), g.GP64()
		g.LEAQ(x, from)
		g.MOVQ(count, left)
		g.Label("tap")
		weight := g.splat(memory{Base: taps, Index: left, Scale: uint8(g.size()), Disp: -g.size()})
		g.accumulate(sums, g.at(memory{Base: from}), weight)
		g.ADDQ(operand.U8(g.size()), from)
		g.DECQ(left)
		g.JNZ(operand.LabelRef("tap"))
		g.store(dst, sums)
	})
	g.end()
}

// butterflies works on complex numbers as pairs of elements.
func (g *emitter) butterflies() {
	g.begin("butterflies", "(a, b, c, d, turns []float64) (done int)")
	g.vectors = 1
	var rows [4]memory
	for i := range rows {
		rows[i] = g.slice("abcd"[i:i+1], g.size())
	}
	var turns [6]value
	base := g.pointer("turns")
	for i := range turns {
		turns[i] = g.splat(memory{Base: base, Disp: i * g.size()})
	}
	swapped := func(z value) value { return g.compute(g.VPERMILPD, g.immediate(0b0101), z) }
	turned := func(z value, turn int) value {
		result := g.mul(swapped(z), turns[2*turn+1])
		g.each(g.VFMADDSUB231PD, turns[2*turn], z, result)
		return result
	}
	g.wholeGroups(g.lanes(), func() {
		a, b, c, d := g.clone(g.at(rows[0])), g.clone(g.at(rows[1])), g.at(rows[2]), g.at(rows[3])
		evenSum, oddSum, evenDifference := g.add(a, c), g.add(b, d), g.sub(a, c)
		oddDifference := g.xor(swapped(g.sub(b, d)), value{g.table("imaginarySigns", 0, 1<<63, 0, 1<<63)})
		g.store(rows[0], g.add(evenSum, oddSum))
		g.store(rows[1], turned(g.sub(evenSum, oddSum), 1))
		g.store(rows[2], turned(g.add(evenDifference, oddDifference), 0))
		g.store(rows[3], turned(g.sub(evenDifference, oddDifference), 2))
	})
	g.end()
}
