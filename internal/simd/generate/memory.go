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

	g.begin("fence", "(x []byte) (done int)")
	g.SFENCE()
	g.end()
}
