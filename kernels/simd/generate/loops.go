package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// How many vectors a loop interleaves: as many as fit the sixteen registers.
const (
	lightVectors = 4 // up to three live values
	heavyVectors = 3 // up to five
)

// A routine walks its slices from the start, and returns how many elements it finished.
type routine struct {
	index, length reg.Register
	exit          string
}

// begin opens a routine whose first parameter is the slice that sets the length. In the
// signature, T stands for the element type, and adds F32 or F64 to the name.
func (g *emitter) begin(name, signature string) {
	if strings.Contains(signature, "T") {
		name += pick(g, "F32", "F64")
		signature = strings.ReplaceAll(signature, "T", pick(g, "float32", "float64"))
	}
	g.signatures = append(g.signatures, name+signature)
	g.Function(name)
	g.SignatureExpr("func" + signature)
	g.labels = 0
	g.routine = routine{index: g.GP64(), length: g.GP64(), exit: "exit"}
	g.Load(g.ParamIndex(0).Len(), g.length)
	g.XORQ(g.index, g.index)
}

func (g *emitter) end() {
	g.Label(g.exit)
	g.Store(g.index, g.Return("done"))
	g.VZEROUPPER()
	g.RET()
}

func (g *emitter) newLabel(name string) string {
	g.labels++
	return fmt.Sprint(name, g.labels)
}

// slice is the place of the current element in a parameter whose elements have the given size.
func (g *emitter) slice(name string, size int) memory {
	base := g.Load(g.Param(name).Base(), g.GP64())
	return memory{Base: base, Index: g.index, Scale: uint8(size)}
}

// spread is the value that starts at a place, with a vector every stride bytes.
func (g *emitter) spread(start memory, stride int) value {
	v := make(value, g.vectors)
	for i := range v {
		v[i] = start.Offset(i * stride)
	}
	return v
}

func (g *emitter) at(start memory) value     { return g.spread(start, vectorBytes) }
func (g *emitter) store(dst memory, v value) { g.each(g.VMOVUPS, v, g.at(dst)) }

// wholeGroups runs body for as long as there are that many elements left.
func (g *emitter) wholeGroups(elements int, body func()) {
	loop, after := g.newLabel("group"), g.newLabel("after")
	next := g.GP64()
	g.Label(loop)
	g.LEAQ(memory{Base: g.index, Disp: elements}, next)
	g.CMPQ(next, g.length)
	g.JG(operand.LabelRef(after))
	body()
	g.MOVQ(next, g.index)
	g.JMP(operand.LabelRef(loop))
	g.Label(after)
}

// A formula gets its operands in memory, so it may read them again in place of holding them.
type formula func(operands ...value) value

// mapAll stores the formula of the sources in dst, to the last element.
func (g *emitter) mapAll(vectors int, f formula, sources ...string) {
	dst := g.slice("dst", g.size())
	var places []memory
	for _, name := range sources {
		places = append(places, g.slice(name, g.size()))
	}
	g.vectors = vectors
	g.wholeGroups(vectors*g.lanes(), func() {
		var operands []value
		for _, place := range places {
			operands = append(operands, g.at(place))
		}
		g.store(dst, f(operands...))
	})
	g.mapTail(dst, places, f)
}

// mapTail goes a vector at a time, with the lanes past the end read as zero and not written.
func (g *emitter) mapTail(dst memory, places []memory, f formula) {
	g.vectors = 1
	g.Label("tail")
	left := g.GP64()
	g.MOVQ(g.length, left)
	g.SUBQ(g.index, left)
	g.JLE(operand.LabelRef("finished"))
	mask := g.greaterBits(g.broadcast(left), g.laneNumbers())[0]
	var operands []value
	for _, place := range places {
		loaded, padded := g.YMM(), g.AllocLocal(vectorBytes)
		g.VMASKMOVPS(place, mask, loaded)
		g.VMOVUPS(loaded, padded)
		operands = append(operands, value{padded})
	}
	g.VMASKMOVPS(f(operands...)[0], mask, dst)
	g.ADDQ(operand.U8(g.lanes()), g.index)
	g.JMP(operand.LabelRef("tail"))
	g.Label("finished")
	g.MOVQ(g.length, g.index)
}

func (g *emitter) laneNumbers() value {
	if g.single {
		return g.repeat(g.table("lanes32", 1<<32, 3<<32|2, 5<<32|4, 7<<32|6))
	}
	return g.repeat(g.table("lanes64", 0, 1, 2, 3))
}

// broadcast puts an integer in every element.
func (g *emitter) broadcast(integer reg.Register) value {
	low := g.XMM()
	g.VMOVQ(integer, low)
	return g.repeat(g.compute(pick(g, g.VPBROADCASTD, g.VPBROADCASTQ), value{low})[0])
}

func (g *emitter) unaryRoutine(name string, vectors int, f func(x value) value) {
	g.begin(name, "(dst, x []T) (done int)")
	g.mapAll(vectors, func(v ...value) value { return f(v[0]) }, "x")
	g.end()
}

func (g *emitter) binaryRoutine(name string, vectors int, f func(x, y value) value) {
	g.begin(name, "(dst, x, y []T) (done int)")
	g.mapAll(vectors, func(v ...value) value { return f(v[0], v[1]) }, "x", "y")
	g.end()
}

// jumpIfAny jumps if the mask is set for any element.
func (g *emitter) jumpIfAny(mask value, label string) {
	merged := fold(mask, g.or)[0]
	g.VTESTPS(merged, merged)
	g.JNE(operand.LabelRef(label))
}

// branch gives rare's result if the mask is set for any element, and usual's otherwise. The
// two must agree where it is clear, or an element would depend on its neighbours.
func (g *emitter) branch(mask value, rare, usual func() value) value {
	rareLabel, joined := g.newLabel("rare"), g.newLabel("joined")
	g.jumpIfAny(mask, rareLabel)
	result := usual()
	g.JMP(operand.LabelRef(joined))
	g.Label(rareLabel)
	g.each(g.VMOVUPS, rare(), result)
	g.Label(joined)
	return result
}
