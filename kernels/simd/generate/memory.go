package main

import "github.com/mmcloughlin/avo/operand"

const cacheLine = 64

func memoryMoves(g *emitter) {
	g.begin("prefetch", "(x []byte) (done int)")
	x := g.slice("x", 1)
	g.wholeGroups(cacheLine, func() { g.PREFETCHT0(x) })
	g.end()

	g.begin("stream", "(dst, x []byte) (done int)")
	g.vectors = cacheLine / vectorBytes
	dst, x := g.slice("dst", 1), g.slice("x", 1)
	streamed := func(ops ...operand.Op) { g.VMOVNTPS(ops[0], ops[1]) }
	g.wholeGroups(cacheLine, func() { g.each(streamed, g.clone(g.at(x)), g.at(dst)) })
	g.end()

	g.begin("fill", "(dst []byte, pattern *[16]byte) (done int)")
	dst, pattern := g.slice("dst", 1), g.YMM()
	g.VBROADCASTF128(memory{Base: g.Load(g.Param("pattern"), g.GP64())}, pattern)
	for _, g.vectors = range []int{lightVectors, 1} {
		g.wholeGroups(g.vectors*vectorBytes, func() { g.store(dst, g.repeat(pattern)) })
	}
	g.end()

	g.begin("fence", "(x []byte) (done int)")
	g.SFENCE()
	g.end()
}
