package product

import "github.com/clrepl/clrepl/kernels/ir"

const (
	// convolvedTaps are applied at a time. They stay in the first-level cache, with the signal that they meet.
	convolvedTaps = 1024
	// convolvedBytes of results stay in the second-level cache meanwhile.
	convolvedBytes = 1 << 16
	// fewConvolved results leave most of a tile empty, and are faster as dot products.
	fewConvolved = 16
)

// convolution is a row of taps times a matrix, each of whose rows is the signal one element earlier.
type convolution struct {
	ir.Convolution
	typ                 ir.Type
	size                int64 // of an element
	dst, signal, filter int64 // addresses
}

// Convolve sums the products directly, and forms none with an element beyond the signal's ends.
func (r *Routines) Convolve(t ir.Type, dst, signal, filter *ir.Buffer, part ir.Convolution) Job {
	v := &convolution{part, t, int64(t.Size()), addressOf(dst), addressOf(signal), addressOf(filter)}
	// The results from low up to high use every tap.
	low, high := max(v.First, v.Taps-1), min(v.First+v.Count, v.Length)
	if high-low < fewConvolved {
		low, high = 0, 0
	}
	tiling := r.outerTiling(variant{typ: t, roundsProducts: true}, 1, v.Count)
	each := roundUp(max(min(convolvedBytes, 4*leastTask*r.vectorBytes/v.Taps)/v.size, 1), tiling.width)
	return Job{Tasks: ir.CeilDiv(v.Count, each), routines: r, room: convolvedTaps * v.size, do: func(c core, task int64) {
		start, end := v.First+task*each, v.First+min((task+1)*each, v.Count)
		clear(dst.Host[(start-v.First)*v.size : (end-v.First)*v.size])
		for tap := int64(0); tap < v.Taps && !ir.Stopped(c.stop); tap += convolvedTaps {
			taps := min(convolvedTaps, v.Taps-tap)
			v.byDots(c, start, min(end, low), tap, taps)
			v.byTiles(c, tiling, max(start, low), min(end, high), tap, taps)
			v.byDots(c, max(start, high), end, tap, taps)
		}
	}}
}

func (v *convolution) results(position int64) matrices {
	return matrices{at: v.dst + (position-v.First)*v.size, column: v.size}
}

// byTiles adds some taps' share to the results from start up to end, which use them all.
func (v *convolution) byTiles(c core, t tiling, start, end, tap, taps int64) {
	if start < end {
		c.multiply(t, &block{
			dst: v.results(start), count: 1, rows: 1, columns: end - start, depth: taps, accumulates: true,
			left:  panels{at: v.filter + tap*v.size, term: v.size},
			right: panels{at: v.signal + (start-tap)*v.size, panel: t.width * v.size, term: -v.size},
		})
	}
}

// byDots is byTiles for any results. Each is a dot product with as much of the reversed taps as meets the signal.
func (v *convolution) byDots(c core, start, end, tap, taps int64) {
	last := tap + taps - 1
	start, end = max(start, tap), min(end, v.Length+last)
	if start >= end {
		return
	}
	c.transpose(v.typ, matrices{at: c.room, column: v.size}, matrices{at: v.filter + last*v.size, row: -v.size}, 1, taps, 1)
	t, b := c.dotTiling(variant{typ: v.typ, roundsProducts: true}, 1, 1), block{count: 1, rows: 1, columns: 1, accumulates: true}
	for position := start; position < end; position++ {
		first := max(position-last, 0)
		b.dst, b.depth = v.results(position), min(position-tap+1, v.Length)-first
		b.left.at, b.right.at = v.signal+first*v.size, c.room+(first-position+last)*v.size
		c.multiply(t, &b)
	}
}
