package vector

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
)

// LoadUnordered is LoadElements with the lanes in an order that depends only on the type and their number. That is
// enough for sums and for work on each lane, and spares complex elements the moves between a register's blocks.
func (a Address) LoadUnordered(t ir.Type, lanes int) Element {
	part := PartType(t)
	if !t.IsComplex() || lanes < a.b.Lanes(part) {
		return a.LoadElements(t, lanes)
	}
	pairs := a.Load(part, 2*lanes)
	x := Element{pairs.withParts(lanes), pairs.withParts(lanes)}
	for i := range x.Re.parts {
		x.Re.parts[i] = pairs.onParts(lir.Even, pairs.partLanes(), pairs.parts[2*i:2*i+2]...)
		x.Im.parts[i] = pairs.onParts(lir.Odd, pairs.partLanes(), pairs.parts[2*i:2*i+2]...)
	}
	return x
}

// StoreUnordered undoes LoadUnordered.
func (a Address) StoreUnordered(t ir.Type, lanes int, x Element) {
	if !t.IsComplex() || lanes < a.b.Lanes(PartType(t)) {
		a.StoreElements(t, lanes, x)
		return
	}
	x = x.Splat(lanes)
	pairs := x.Re.withParts(2 * lanes)
	for i, re := range x.Re.parts {
		pairs.parts[2*i] = pairs.onParts(lir.ZipLow, pairs.partLanes(), re, x.Im.parts[i])
		pairs.parts[2*i+1] = pairs.onParts(lir.ZipHigh, pairs.partLanes(), re, x.Im.parts[i])
	}
	a.Store(pairs)
}
