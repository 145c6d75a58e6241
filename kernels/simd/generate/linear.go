package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileRows by two vectors of sums leave four registers for the operands.
const tileRows = 6

func linear(g *emitter) {
	g.packPanels()
	g.forBothTypes(func() {
		g.multiplyTile()
		g.multiplyStrip()
		g.dotRows()
		g.addRows()
		g.convolve()
		g.addScaled()
		g.dot()
		g.reflectColumn()
	})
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
	dst, dstStride, ahead := memory{Base: g.pointer("dst")}, g.strideBytes("dstStride"), g.GP64()
	g.MOVQ(dst.Base, ahead)
	var sums [tileRows]value
	for row := range sums {
		sums[row] = g.zeros()
		g.PREFETCHT0(memory{Base: ahead})
		g.ADDQ(dstStride, ahead)
	}
	for _, unrolled := range []int{4, 1} {
		g.wholeGroups(unrolled*g.vectors*g.lanes(), func() {
			for term := range unrolled {
				terms := g.clone(g.at(right.Offset(term * g.vectors * vectorBytes)))
				for half, base := range []reg.Register{upper, lower} {
					for i, row := range rowsFrom(base, stride, nil)[:tileRows/2] {
						g.accumulate(sums[half*tileRows/2+i], g.splat(row.Offset(term*g.size())), terms)
					}
				}
			}
			g.ADDQ(operand.U8(unrolled*g.size()), upper)
			g.ADDQ(operand.U8(unrolled*g.size()), lower)
		})
	}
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

func (g *emitter) addScaled() {
	g.begin("addScaled", "(dst, x []T, a T) (done int)")
	dst, x := g.slice("dst", g.size()), g.slice("x", g.size())
	factor := g.splatParameter("a")
	for _, g.vectors = range []int{lightVectors, 1} {
		g.wholeGroups(g.vectors*g.lanes(), func() {
			sums := g.clone(g.at(dst))
			g.accumulate(sums, g.at(x), g.repeat(factor))
			g.store(dst, sums)
		})
	}
	g.end()
}

func (g *emitter) dot() {
	g.begin("dot", "(x, y []T) (done int, result T)")
	x, y := g.slice("x", g.size()), g.slice("y", g.size())
	g.vectors = lightVectors
	sums := g.zeros()
	for _, g.vectors = range []int{lightVectors, 1} {
		g.wholeGroups(g.vectors*g.lanes(), func() { g.accumulate(sums[:g.vectors], g.at(y), g.clone(g.at(x))) })
	}
	g.returnFirst(g.acrossLanes(sums, g.add))
}

func (g *emitter) reflectColumn() {
	g.begin("reflectColumn", "(x, u, w, v, p []T, a, b, c T) (done int, result T)")
	x, u, w, v, p := g.slice("x", g.size()), g.slice("u", g.size()), g.slice("w", g.size()), g.slice("v", g.size()), g.slice("p", g.size())
	a, b, c := g.splatParameter("a"), g.splatParameter("b"), g.splatParameter("c")
	g.vectors = 2
	sums := g.zeros()
	g.wholeGroups(g.vectors*g.lanes(), func() {
		column, products := g.clone(g.at(x)), g.clone(g.at(p))
		g.accumulate(column, g.at(u), g.repeat(a))
		g.accumulate(column, g.at(w), g.repeat(b))
		g.accumulate(sums, g.at(v), column)
		g.accumulate(products, column, g.repeat(c))
		g.store(x, column)
		g.store(p, products)
	})
	g.returnFirst(g.acrossLanes(sums, g.add))
}

func (g *emitter) splatParameter(name string) operand.Op {
	parameter, err := g.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	g.vectors = 1
	return g.splat(parameter.Addr)[0]
}

func (g *emitter) packPanels() {
	g.begin("packPanels", "(line, dst []byte, stride int) (done int)")
	g.vectors = 2
	line, dst, stride := g.slice("line", 1), memory{Base: g.pointer("dst")}, g.Load(g.Param("stride"), g.GP64())
	g.wholeGroups(g.vectors*vectorBytes, func() {
		g.store(dst, g.clone(g.at(line)))
		g.ADDQ(stride, dst.Base)
	})
	g.end()
}
