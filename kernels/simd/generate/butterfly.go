package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/reg"
)

// A butterfly works on complex numbers as pairs of float64, in several rows at once.
type butterfly struct {
	*emitter
	rows         []memory
	turns, roots reg.Register
}

func butterflies(g *emitter) {
	g.single, g.vectors = false, 1
	for _, size := range []int{2, 3, 4, 5, 7} {
		g.begin(fmt.Sprint("butterflies", size), "(row, turns, roots []float64, gap int) (done int)")
		b := butterfly{g, []memory{g.slice("row", g.size())}, g.pointer("turns"), g.pointer("roots")}
		gap := g.strideBytes("gap")
		for i := range size - 1 {
			next := g.GP64()
			g.LEAQ(memory{Base: b.rows[i].Base, Index: gap, Scale: 1}, next)
			b.rows = append(b.rows, memory{Base: next, Index: g.index, Scale: uint8(g.size())})
		}
		g.wholeGroups(g.lanes(), b.transform)
		g.end()
	}
}

func (b butterfly) transform() {
	switch len(b.rows) {
	case 2:
		sum, difference := b.pair(0, 1)
		b.store(b.rows[0], sum)
		b.storeTurned(1, difference)
	case 4:
		evenSum, evenDifference := b.pair(0, 2)
		oddSum, oddDifference := b.pair(1, 3)
		b.store(b.rows[0], b.add(evenSum, oddSum))
		b.storeTurned(2, b.sub(evenSum, oddSum))
		b.storeMirrored(1, evenDifference, oddDifference)
	default:
		b.transformOdd()
	}
}

func (b butterfly) transformOdd() {
	size, first := len(b.rows), b.clone(b.at(b.rows[0]))
	sums, differences, total := make([]value, size/2), make([]value, size/2), first
	for j := range sums {
		sums[j], differences[j] = b.pair(j+1, size-1-j)
		total = b.add(total, sums[j])
	}
	b.store(b.rows[0], total)
	for k := 1; k <= size/2; k++ {
		even, odd := b.clone(first), b.zeros()
		for j := range sums {
			steps := (j + 1) * k % size
			cos, sin := b.splatComplex(b.roots, min(steps, size-steps)-1)
			b.accumulate(even, cos, sums[j])
			if steps > size/2 {
				b.each(b.VFNMADD231PD, sin, differences[j], odd)
			} else {
				b.accumulate(odd, sin, differences[j])
			}
		}
		b.storeMirrored(k, even, odd)
	}
}

func (b butterfly) pair(upper, lower int) (sum, difference value) {
	x, y := b.clone(b.at(b.rows[upper])), b.clone(b.at(b.rows[lower]))
	return b.add(x, y), b.sub(x, y)
}

func (b butterfly) splatComplex(base reg.Register, index int) (re, im value) {
	at := memory{Base: base, Disp: 2 * index * b.size()}
	return b.splat(at), b.splat(at.Offset(b.size()))
}

func (b butterfly) swapped(z value) value { return b.compute(b.VPERMILPD, b.immediate(0b0101), z) }

// storeMirrored gives a row even - i*odd, and its mirror image even + i*odd.
func (b butterfly) storeMirrored(row int, even, odd value) {
	odd = b.xor(b.swapped(odd), value{b.table("imaginarySigns", 0, 1<<63, 0, 1<<63)})
	b.storeTurned(row, b.add(even, odd))
	b.storeTurned(len(b.rows)-row, b.sub(even, odd))
}

func (b butterfly) storeTurned(row int, z value) {
	re, im := b.splatComplex(b.turns, row-1)
	result := b.mul(b.swapped(z), im)
	b.each(b.VFMADDSUB231PD, re, z, result)
	b.store(b.rows[row], result)
}
