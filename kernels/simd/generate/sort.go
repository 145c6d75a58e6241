package main

// prefetchAhead is the bytes in two cache lines: the next may be written before it could arrive.
const prefetchAhead = 128

func sorting(g *emitter) {
	g.vectors = heavyVectors
	g.forBothTypes(func() {
		g.begin("toSortKeys", "(dst, x []T) (done int)")
		dst, x := g.slice("dst", g.size()), g.slice("x", g.size())
		g.wholeGroups(g.vectors*g.lanes(), func() {
			v := g.clone(g.at(x))
			minusZero := g.binary(pick(g, g.VPCMPEQD, g.VPCMPEQQ), v, g.signMask())
			g.jumpIfAny(g.or(minusZero, g.compare(v, unordered, v)), g.exit)
			g.store(dst, g.choose(v, g.subBits(g.pattern(0), v), g.neg(v)))
		})
		g.end()

		g.begin("fromSortKeys", "(keys []T) (done int)")
		keys := g.slice("keys", g.size())
		g.wholeGroups(g.vectors*g.lanes(), func() {
			v := g.clone(g.at(keys))
			g.store(keys, g.choose(v, g.neg(v), g.subBits(g.pattern(0), v)))
		})
		g.end()

		g.begin("prefetchAfter", "(places []int, x []T) (done int)")
		places, base := g.slice("places", 8), g.slice("x", g.size()).Base
		g.wholeGroups(1, func() {
			place := g.GP64()
			g.MOVQ(places, place)
			g.PREFETCHT1(memory{Base: base, Index: place, Scale: uint8(g.size()), Disp: prefetchAhead})
		})
		g.end()
	})
}
