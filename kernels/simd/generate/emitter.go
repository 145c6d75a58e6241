package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

const vectorBytes = 32

type memory = operand.Mem

// A value is one quantity in each of the vectors that a loop works on together, held in
// registers or in memory. Every step is emitted for all of them before the next, which
// keeps the processor busy while a polynomial waits on its own last result.
type value []operand.Op

// An instruction takes its operands in Go's order, with the destination last.
type instruction = func(...operand.Op)

// An emitter writes the routines of one topic.
type emitter struct {
	*build.Context
	constants  map[string]memory
	signatures []string
	labels     int

	single  bool // whether the elements are float32 and not float64
	vectors int  // how many vectors a value spans
	routine      // the one being written
}

// pick chooses by element type.
func pick[T any](g *emitter, single, double T) T {
	if g.single {
		return single
	}
	return double
}

// forBothTypes emits routines for float32 and then for float64.
func (g *emitter) forBothTypes(emit func()) {
	for _, g.single = range []bool{true, false} {
		emit()
	}
}

func (g *emitter) size() int     { return pick(g, 4, 8) }
func (g *emitter) lanes() int    { return vectorBytes / g.size() }
func (g *emitter) signBit() int  { return 8*g.size() - 1 }
func (g *emitter) fraction() int { return pick(g, 23, 52) }
func (g *emitter) bias() float64 { return pick(g, 127.0, 1023.0) }

// rounder is so large that adding it rounds a number to a whole one, left in the low bits.
func (g *emitter) rounder() float64 { return math.Ldexp(1.5, g.fraction()) }

func (g *emitter) bitsOf(x float64) uint64 {
	return pick(g, uint64(math.Float32bits(float32(x))), math.Float64bits(x))
}

// table places a vector in read-only data, once for each name.
func (g *emitter) table(name string, words ...uint64) memory {
	if _, known := g.constants[name]; !known {
		g.constants[name] = g.StaticGlobal(name)
		g.DataAttributes(attr.RODATA | attr.NOPTR)
		for _, word := range words {
			g.AppendDatum(operand.U64(word))
		}
	}
	return g.constants[name]
}

func (g *emitter) repeat(op operand.Op) value { return slices.Repeat(value{op}, g.vectors) }

// words is a constant with the same bits in every 64-bit lane.
func (g *emitter) words(word uint64) value {
	return g.repeat(g.table(fmt.Sprintf("splat%016x", word), word, word, word, word))
}

// pattern is a constant with the same bits in every element.
func (g *emitter) pattern(bits uint64) value {
	return g.words(pick(g, bits<<32|bits&math.MaxUint32, bits))
}

func (g *emitter) number(x float64) value { return g.pattern(g.bitsOf(x)) }
func (g *emitter) signMask() value        { return g.pattern(1 << g.signBit()) }
func (g *emitter) immediate(n int) value  { return g.repeat(operand.U8(n)) }

// each emits the instruction once for each vector.
func (g *emitter) each(emit instruction, operands ...value) {
	for i := range operands[0] {
		var row []operand.Op
		for _, v := range operands {
			row = append(row, v[i])
		}
		emit(row...)
	}
}

func (g *emitter) registers(count int) value {
	v := make(value, count)
	for i := range v {
		v[i] = g.YMM()
	}
	return v
}

// compute is each with new registers as the destination.
func (g *emitter) compute(emit instruction, sources ...value) value {
	result := g.registers(len(sources[0]))
	g.each(emit, append(sources, result)...)
	return result
}

func (g *emitter) clone(v value) value { return g.compute(g.VMOVUPS, v) }

// writable gives v in registers that may be overwritten: its own, if it has them.
func (g *emitter) writable(v value) value {
	if operand.IsMem(v[0]) {
		return g.clone(v)
	}
	return v
}

// readable gives v in registers. A constant takes only one.
func (g *emitter) readable(v value) value {
	if len(v) > 1 && v[0] == v[1] {
		return g.repeat(g.writable(v[:1])[0])
	}
	return g.writable(v)
}

// fixed3 and fixed4 adapt avo's instructions that have one operand count.

func fixed3(emit func(a, b, c operand.Op)) instruction {
	return func(ops ...operand.Op) { emit(ops[0], ops[1], ops[2]) }
}

func fixed4(emit func(a, b, c, d operand.Op)) instruction {
	return func(ops ...operand.Op) { emit(ops[0], ops[1], ops[2], ops[3]) }
}
