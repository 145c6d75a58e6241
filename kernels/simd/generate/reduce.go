package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const realReduction = "(x []T) (done int, result T)"

func reductions(g *emitter) {
	g.vectors = lightVectors
	unchanged := func(v value) value { return v }
	g.forBothTypes(func() {
		g.begin("sum", realReduction)
		g.returnFirst(g.reduce(g.number(0), unchanged, g.add))

		g.begin("min", realReduction)
		g.returnFirst(g.reduce(g.number(math.Inf(1)), unchanged, g.minimum))

		// Negating takes fewer steps, and fewer in a row, than maximum does.
		g.begin("max", realReduction)
		least := g.reduce(g.number(math.Inf(1)), g.neg, g.minimum)
		g.returnFirst(g.xor(least, g.signMask()[:1]))
	})

	g.single = false
	g.begin("sumInts", "(x []int64) (done int, result int64)")
	g.returnFirst(g.reduce(g.pattern(0), unchanged, g.addBits))
}

// reduce keeps a running result in each lane of each vector.
func (g *emitter) reduce(start value, read func(value) value, combine func(a, b value) value) value {
	x := g.slice("x", g.size())
	running := g.clone(start)
	g.wholeGroups(g.vectors*g.lanes(), func() {
		g.each(g.VMOVUPS, combine(running, read(g.at(x))), running)
	})
	return g.acrossLanes(running, combine)
}

// acrossLanes combines the upper half of the lanes with the lower until the first holds all.
func (g *emitter) acrossLanes(running value, combine func(a, b value) value) value {
	const swapHalves, swapPairs, swapNeighbours = 0x4e, 0x4e, 0xb1
	v := fold(running, combine)
	v = combine(v, g.compute(g.VPERMPD, value{operand.U8(swapHalves)}, v))
	v = combine(v, g.compute(g.VPERMILPS, value{operand.U8(swapPairs)}, v))
	if g.single {
		v = combine(v, g.compute(g.VPERMILPS, value{operand.U8(swapNeighbours)}, v))
	}
	return v
}

// returnFirst ends a routine with the first lane as its result.
func (g *emitter) returnFirst(v value) {
	result, err := g.Return("result").Resolve()
	if err != nil {
		panic(err)
	}
	pick(g, g.VMOVSS, g.VMOVSD)(v[0].(reg.VecVirtual).AsX(), result.Addr)
	g.end()
}
