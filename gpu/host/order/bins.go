package order

import (
	"math"
	"sort"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// What stands in place of the number of a bin.
const outside, unsure = -1, -2

// BinFinder gives the bins of len(block) elements from a position on. It puts them in block, unless they are the
// elements themselves.
type BinFinder func(worker int, block []int64, at int64) []int64

// BinFinder gives one that any worker may call.
func (e *Engine) BinFinder(h ir.Histogram) BinFinder {
	switch h.Type {
	case ir.F32:
		return binFinder[float32](e, h)
	case ir.F64:
		return binFinder[float64](e, h)
	}
	return func(_ int, block []int64, at int64) []int64 { return ir.Elements[int64](h.Src.Host)[at:][:len(block)] }
}

// binFinder measures an element in bins from the first edge. Even rounded, that measure never falls as elements rise.
// So one that is further from a whole number than any edge's measure is from its own gives the bin for certain.
func binFinder[T float32 | float64](e *Engine, h ir.Histogram) BinFinder {
	if e.binGuessers[h.Type] == nil {
		e.binGuessers[h.Type] = e.routine(func(b *vector.Builder) { writeBinGuesses(b, vector.PartType(h.Type)) })
	}
	src, edges := ir.Elements[T](h.Src.Host), ir.Elements[T](h.Edges.Host)[:h.Bins+1]
	first, margin := float64(edges[0]), 0.0
	scale := float64(h.Bins) / (float64(edges[h.Bins]) - first)
	for i, edge := range edges {
		margin = max(margin, math.Abs(float64((float64(edge)-first)*scale)-float64(i))) // the conversion rules out a multiply-add
	}
	bits := func(x float64) int { return int(math.Float64bits(x)) }
	return func(worker int, block []int64, at int64) []int64 {
		c, elements := &e.cores[worker], src[at:][:len(block)]
		anyUnsure := c.run(e.binGuessers[h.Type], len(block), address(c, block), address(c, elements), len(block),
			bits(first), bits(scale), bits(margin), bits(float64(h.Bins)))
		if anyUnsure != 0 {
			settleBins(block, elements, edges, scale)
		}
		return block
	}
}

// writeBinGuesses takes room for the bins, the elements and their count, and then as floats the first edge, the scale,
// the margin and the count of bins. It reports whether it left some element unsure.
func writeBinGuesses(b *vector.Builder, t vector.Type) {
	dst, src := word(b, 0).Address(), word(b, 1).Address()
	first, scale, margin, bins := b.Argument(vector.F64, 3), b.Argument(vector.F64, 4), b.Argument(vector.F64, 5), b.Argument(vector.F64, 6)
	sweep(b, vector.F64, word(b, 2), func(i vector.Value, lanes int) (isUnsure vector.Value) {
		measure := src.At(i, t.Size()).Load(t, lanes).To(vector.F64).Sub(first).Mul(scale)
		isUnsure = margin.Less(measure.Sub(measure.Round(lir.ToEven)).Abs()).Not()
		bin := measure.Less(bins).Select(measure.Round(lir.Down), measure.Const(outside)).Max(measure.Const(outside))
		dst.At(i, vector.I64.Size()).Store(isUnsure.Select(bin.Const(unsure), bin).SmallToInteger())
		return isUnsure
	})
}

// settleBins compares with the edges. It searches them only where rounding made the guess wrong.
func settleBins[T float32 | float64](bins []int64, src, edges []T, scale float64) {
	last := len(edges) - 2
	lo, hi := edges[0], edges[last+1]
	for i, x := range src[:len(bins)] {
		if bins[i] != unsure {
			continue
		}
		if inside := x >= lo && x <= hi; !inside {
			bins[i] = outside
			continue
		}
		bin := min(max(int((float64(x)-float64(lo))*scale), 0), last)
		if x < edges[bin] || x >= edges[bin+1] {
			bin = sort.Search(last, func(bin int) bool { return x < edges[bin+1] })
		}
		bins[i] = int64(bin)
	}
}
