package main

import "github.com/mmcloughlin/avo/operand"

// wideLanes is how many 64-bit elements a vector holds.
const wideLanes = vectorBytes / 8

func conversions(g *emitter) {
	g.vectors = lightVectors
	g.forBothTypes(g.fromBools)
	g.forBothTypes(g.fromInts)
	g.single = false
	g.widen()
	g.narrow()
	g.iota()
}

// fromBools writes the bits of one for true, which serves int64 as well as the floats.
func (g *emitter) fromBools() {
	g.begin("fromBools", "(dst []T, x []uint8, one uint64) (done int)")
	dst, x := g.slice("dst", g.size()), g.slice("x", 1)
	one := g.broadcast(g.Load(g.Param("one"), g.GP64()))
	g.wholeGroups(g.vectors*g.lanes(), func() {
		g.store(dst, g.and(g.greaterBits(g.loadBools(x), g.pattern(0)), one))
	})
	g.end()
}

// fromInts stops at an integer beyond 2^51. AVX2 cannot convert 64-bit integers, but a
// smaller one can be added to the bits of the rounder.
func (g *emitter) fromInts() {
	g.begin("fromInts", "(dst []T, x []int64) (done int)")
	dst, x := g.slice("dst", g.size()), g.slice("x", 8)
	write := pick(g, g.storeNarrowed, g.store)
	g.single = false
	g.wholeGroups(g.vectors*wideLanes, func() {
		rounder := g.readable(g.number(g.rounder()))
		shifted := g.addBits(rounder, g.at(x))
		changed := fold(g.xor(shifted, rounder), g.or)
		g.VPTEST(g.pattern(0xfff << g.fraction())[0], changed[0])
		g.JNE(operand.LabelRef(g.exit))
		write(dst, g.sub(shifted, rounder))
	})
	g.end()
}

func (g *emitter) storeNarrowed(dst memory, v value) {
	for i, place := range g.spread(dst, vectorBytes/2) {
		narrowed := g.XMM()
		g.VCVTPD2PSY(v[i], narrowed)
		g.VMOVUPS(narrowed, place)
	}
}

func (g *emitter) widen() {
	g.begin("widen", "(dst []float64, x []float32) (done int)")
	dst, x := g.slice("dst", 8), g.slice("x", 4)
	g.wholeGroups(g.vectors*wideLanes, func() {
		g.store(dst, g.compute(g.VCVTPS2PD, g.spread(x, vectorBytes/2)))
	})
	g.end()
}

func (g *emitter) narrow() {
	g.begin("narrow", "(dst []float32, x []float64) (done int)")
	dst, x := g.slice("dst", 4), g.slice("x", 8)
	g.wholeGroups(g.vectors*wideLanes, func() { g.storeNarrowed(dst, g.at(x)) })
	g.end()
}

func (g *emitter) iota() {
	g.begin("iotaInts", "(dst []int64, start, step int64) (done int)")
	dst := g.slice("dst", 8)
	next, step := g.Load(g.Param("start"), g.GP64()), g.Load(g.Param("step"), g.GP64())
	first := g.AllocLocal(vectorBytes)
	for lane := range wideLanes {
		g.MOVQ(next, first.Offset(8*lane))
		g.ADDQ(step, next)
	}
	g.IMUL3Q(operand.U8(wideLanes), step, step)
	stride, current := g.broadcast(step), g.clone(value{first})
	g.wholeGroups(g.vectors*wideLanes, func() {
		for _, place := range g.at(dst) {
			g.VMOVUPS(current[0], place)
			g.VPADDQ(stride[0], current[0], current[0])
		}
	})
	g.end()
}
