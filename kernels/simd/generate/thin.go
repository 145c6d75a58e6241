package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fewRows give enough independent sums to hide the latency of a multiply-add.
const fewRows = 4

// rowsFrom gives the first of fewRows rows that lie stride bytes apart. triple is three times that.
func rowsFrom(first, stride, triple reg.Register) []memory {
	return []memory{{Base: first}, {Base: first, Index: stride, Scale: 1}, {Base: first, Index: stride, Scale: 2}, {Base: first, Index: triple, Scale: 1}}
}

func (g *emitter) tripled(x reg.Register) reg.Register {
	triple := g.GP64()
	g.LEAQ(memory{Base: x, Index: x, Scale: 2}, triple)
	return triple
}

func (g *emitter) multiplyStrip() {
	g.begin("multiplyStrip", "(dst, left, right []T, rows, depth, columns, dstStride, leftStride, termStride, rightStride int) (done int)")
	g.vectors = 1
	g.Load(g.Param("rows"), g.length)
	mask := g.greaterBits(g.broadcast(g.Load(g.Param("columns"), g.GP64())), g.laneNumbers())[0]
	dst, left := g.pointer("dst"), g.pointer("left")
	dstStride, stride, termStride, rightStride := g.strideBytes("dstStride"), g.strideBytes("leftStride"), g.strideBytes("termStride"), g.strideBytes("rightStride")
	triple := g.tripled(stride)
	for _, rows := range []int{fewRows, 1} {
		g.wholeGroups(rows, func() {
			from, right, terms, loop := g.GP64(), g.pointer("right"), g.Load(g.Param("depth"), g.GP64()), g.newLabel("term")
			g.MOVQ(left, from)
			sums := make([]value, rows)
			for row := range sums {
				sums[row] = g.zeros()
			}
			g.Label(loop)
			line := g.YMM()
			g.VMASKMOVPS(memory{Base: right}, mask, line)
			for row, element := range rowsFrom(from, stride, triple)[:rows] {
				g.accumulate(sums[row], g.splat(element), value{line})
			}
			g.ADDQ(termStride, from)
			g.ADDQ(rightStride, right)
			g.DECQ(terms)
			g.JNZ(operand.LabelRef(loop))
			for _, sum := range sums {
				g.store(memory{Base: dst}, sum)
				g.ADDQ(dstStride, dst)
			}
			g.LEAQ(memory{Base: left, Index: stride, Scale: uint8(rows)}, left)
		})
	}
	g.end()
}

// rowSlices gives the current element in each of fewRows rows.
func (g *emitter) rowSlices() (rows []memory) {
	stride := g.strideBytes("stride")
	for _, start := range rowsFrom(g.pointer("rows"), stride, g.tripled(stride)) {
		base := g.GP64()
		g.LEAQ(start, base)
		rows = append(rows, memory{Base: base, Index: g.index, Scale: uint8(g.size())})
	}
	return rows
}

func (g *emitter) dotRows() {
	g.begin("dotRows", "(x, rows, dst []T, stride int) (done int)")
	g.vectors = 2
	x, rows := g.slice("x", g.size()), g.rowSlices()
	var sums [fewRows]value
	for row := range sums {
		sums[row] = g.zeros()
	}
	g.wholeGroups(g.vectors*g.lanes(), func() {
		terms := g.clone(g.at(x))
		for row, place := range rows {
			g.accumulate(sums[row], g.at(place), terms)
		}
	})
	dst := memory{Base: g.pointer("dst")}
	for row, sum := range sums {
		pick(g, g.VMOVSS, g.VMOVSD)(g.acrossLanes(sum, g.add)[0].(reg.VecVirtual).AsX(), dst.Offset(row*g.size()))
	}
	g.end()
}

func (g *emitter) addRows() {
	g.begin("addRows", "(dst, rows, factors []T, stride int) (done int)")
	dst, rows, first := g.slice("dst", g.size()), g.rowSlices(), memory{Base: g.pointer("factors")}
	g.vectors = 2
	var factors [fewRows]value
	for row := range factors {
		factors[row] = g.splat(first.Offset(row * g.size()))
	}
	g.wholeGroups(g.vectors*g.lanes(), func() {
		sums := g.clone(g.at(dst))
		for row, place := range rows {
			g.accumulate(sums, g.at(place), factors[row])
		}
		g.store(dst, sums)
	})
	g.end()
}
