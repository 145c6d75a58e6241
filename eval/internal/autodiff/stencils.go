package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file adds up the cotangents of large slices of one array, such as the x[1:] and x[:-1] of a stencil. Where they
// all overlap, one kernel does that. Added one by one, each would take a pass over the whole array.

const (
	// minPendingSize is the size below which the launches for the margins cost more than the passes that are saved.
	minPendingSize = 1 << 16
	// maxPendingSlices covers a stencil of three by three, and bounds the memory that pending cotangents hold.
	maxPendingSlices = 9
)

// box is a slice with step 1 along every axis.
type box []graph.Range

// pendingSlice is the cotangent of a slice, not yet added to that of the whole array.
type pendingSlice struct {
	box       box
	cotangent value.Value
}

func wholeBox(sizes []int) box {
	b := make(box, len(sizes))
	for axis, size := range sizes {
		b[axis] = graph.Range{Count: size, Step: 1}
	}
	return b
}

// boxOf gives the box that a part is, if that covers more than half of a large array; else nil.
func boxOf(x value.Value, part *value.Part) box {
	isOther := func(subscript value.Value) bool { return subscript.Kind != value.TupleKind }
	if x.Kind != value.ArrayKind || x.Array().Size() < minPendingSize || part.Run != nil || slices.ContainsFunc(part.Subscripts, isOther) {
		return nil
	}
	b := wholeBox(x.Array().Sizes())
	copy(b, value.RangesOf(part.At, x.Array(), part.Subscripts))
	if slices.ContainsFunc(b, func(r graph.Range) bool { return r.Step != 1 }) || !b.isMostOf(x.Array().Size()) {
		return nil
	}
	return b
}

func (b box) isMostOf(size int) bool {
	count := 1
	for _, r := range b {
		count *= r.Count
	}
	return 2*count > size
}

// overlap is the elements that are in both.
func (b box) overlap(other box) box {
	both := slices.Clone(b)
	for axis, r := range other {
		start := max(b[axis].Start, r.Start)
		both[axis].Start, both[axis].Count = start, max(min(b[axis].Start+b[axis].Count, r.Start+r.Count)-start, 0)
	}
	return both
}

// within gives b relative to the corner of a box that contains it.
func (b box) within(outer box) box {
	moved := slices.Clone(b)
	for axis := range moved {
		moved[axis].Start -= outer[axis].Start
	}
	return moved
}

// margins cuts what lies outside an inner box into boxes.
func (b box) margins(inner box) (margins []box) {
	for axis, r := range b {
		end := inner[axis].Start + inner[axis].Count
		for _, side := range []graph.Range{{Start: r.Start, Count: inner[axis].Start - r.Start, Step: 1}, {Start: end, Count: r.Start + r.Count - end, Step: 1}} {
			if side.Count > 0 {
				margins = append(margins, slices.Concat(inner[:axis], box{side}, b[axis+1:]))
			}
		}
	}
	return margins
}

func (e Emitter) partOf(b box) *value.Part {
	part := &value.Part{At: e.at}
	for _, r := range b {
		part.Subscripts = append(part.Subscripts, SliceOf(r.Start, r.Start+r.Count))
	}
	return part
}

// Cropped is a box of x. It stays lazy, where a slice would compute all of x first.
func (e Emitter) Cropped(x value.Value, b box) value.Value {
	sizes := SpecOf(x).Sizes
	return e.linear(x, func(x value.Value) value.Value {
		return value.OfArray(e.ctx.Device.Remap(x.Array(), func(l graph.Layout) graph.Layout { return l.Sliced(b) }))
	}, Selecting(func(p *Pass, g value.Value) value.Value { return p.uncropped(g, b, sizes) }))
}

// uncropped puts x in a box of an array of zeros.
func (e Emitter) uncropped(x value.Value, b box, sizes []int) value.Value {
	return e.linear(x, func(x value.Value) value.Value {
		result, err := gpu.Pad(x.Array(), e.shape(sizes), b, graph.Real(0))
		e.at.Check(err)
		return value.OfArray(result)
	}, func(p *Pass, g value.Value) value.Value { return p.Cropped(g, b) })
}

// accumulateLater keeps the cotangent of a slice until flushPending.
func (p *Pass) accumulateLater(to int, b box, ct value.Value) {
	c, spec := &p.cotangents[to], p.tape.entries[to].spec
	if i := slices.IndexFunc(c.pending, func(s pendingSlice) bool { return slices.Equal(s.box, b) }); i >= 0 {
		value.Store(&c.pending[i].cotangent, p.Op(ops.Add, c.pending[i].cotangent, ct))
		return
	}
	if len(c.pending) == maxPendingSlices || !c.overlap(b).isMostOf(spec.Size()) {
		p.flushPending(to)
	}
	ct.Keep()
	c.pending = append(c.pending, pendingSlice{b, ct})
}

// overlap is what b has in common with all the pending slices.
func (c *cotangent) overlap(b box) box {
	for _, s := range c.pending {
		b = b.overlap(s.box)
	}
	return b
}

// flushPending adds the pending slices to an entry's cotangent: their overlap in one expression, and then each margin in place.
func (p *Pass) flushPending(entry int) {
	c, dev := &p.cotangents[entry], p.ctx.Device
	if len(c.pending) == 0 {
		return
	}
	defer dev.ReleaseSince(dev.Checkpoint())
	sizes := p.tape.entries[entry].spec.Sizes
	inner := c.overlap(wholeBox(sizes))
	if c.value.Kind == value.UndefinedKind {
		c.hasStructuralZeros = true
	} else {
		c.pending, c.value = append(c.pending, pendingSlice{wholeBox(sizes), c.value}), value.Value{}
	}
	// Each cotangent is read at its own offset, so one kernel would compute their common subexpressions once for each.
	var cts []*graph.Array
	for _, s := range c.pending {
		cts = append(cts, s.cotangent.Primal().Array())
	}
	p.at.Check(dev.StoreCommon(cts...))

	checkpoint := dev.Checkpoint()
	sum := p.Cropped(c.pending[0].cotangent, inner.within(c.pending[0].box))
	for _, s := range c.pending[1:] {
		sum = p.Op(ops.Add, sum, p.Cropped(s.cotangent, inner.within(s.box)))
	}
	value.Store(&c.value, p.uncropped(sum, inner, sizes))
	dev.ReleaseSince(checkpoint)
	for _, s := range c.pending {
		for _, margin := range s.box.margins(inner) {
			p.accumulatePart(entry, p.partOf(margin), p.Cropped(s.cotangent, margin.within(s.box)))
		}
	}
	c.releasePending()
}

func (c *cotangent) releasePending() {
	for _, s := range c.pending {
		s.cotangent.Release()
	}
	c.pending = nil
}
