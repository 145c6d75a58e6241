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
	// leastWindow is the size below which the launches for the margins cost more than the passes that are saved.
	leastWindow = 1 << 16
	// mostWindows covers a stencil of three by three, and bounds the memory that waiting shares hold.
	mostWindows = 9
)

// box is a run of neighbours along every axis.
type box []graph.Range

// window is a share that waits to be added to a box of a cotangent.
type window struct {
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

// boxOf gives nil unless a part is a box that has most of a large array.
func boxOf(x value.Value, part *value.Part) box {
	isOther := func(subscript value.Value) bool { return subscript.Kind != value.TupleKind }
	if x.Kind != value.ArrayKind || x.Array().Size() < leastWindow || part.Run != nil || slices.ContainsFunc(part.Subscripts, isOther) {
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

// within counts from the corner of a box that contains b.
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

func (s step) partOf(b box) *value.Part {
	part := &value.Part{At: s.at}
	for _, r := range b {
		part.Subscripts = append(part.Subscripts, between(r.Start, r.Start+r.Count))
	}
	return part
}

// cropped is a box of x that stays pending, where a slice would compute all of x first.
func (s step) cropped(x value.Value, b box) value.Value {
	sizes := formOf(x).sizes
	return s.linear(x, func(x value.Value) value.Value {
		return value.OfArray(s.ctx.Device.Remap(x.Array(), func(l graph.Layout) graph.Layout { return l.Sliced(b) }))
	}, selecting(func(p *pass, g value.Value) value.Value { return p.framed(g, b, sizes) }))
}

// framed puts x in a box of an array of zeros.
func (s step) framed(x value.Value, b box, sizes []int) value.Value {
	widths := make([][2]int, len(b))
	for axis, r := range b {
		widths[axis] = [2]int{r.Start, sizes[axis] - r.Start - r.Count}
	}
	return s.linear(x, func(x value.Value) value.Value {
		result, err := gpu.Pad(x.Array(), widths, "constant", number(0).Operand().Number)
		s.at.Check(err)
		return value.OfArray(result)
	}, func(p *pass, g value.Value) value.Value { return p.cropped(g, b) })
}

// addToWindow keeps a share for settle.
func (p *pass) addToWindow(to int, b box, ct value.Value) {
	c, f := &p.cotangents[to], p.tape.entries[to].form
	if i := slices.IndexFunc(c.windows, func(w window) bool { return slices.Equal(w.box, b) }); i >= 0 {
		value.Store(&c.windows[i].cotangent, p.op(ops.Add, c.windows[i].cotangent, ct))
		return
	}
	if len(c.windows) == mostWindows || !c.overlap(b).isMostOf(f.size()) {
		p.settle(to)
	}
	ct.Keep()
	c.windows = append(c.windows, window{b, ct})
}

// overlap is what b has in common with all the windows.
func (c *cotangent) overlap(b box) box {
	for _, w := range c.windows {
		b = b.overlap(w.box)
	}
	return b
}

// settle adds the windows of a cotangent to its value.
func (p *pass) settle(entry int) {
	c, dev := &p.cotangents[entry], p.ctx.Device
	if len(c.windows) == 0 {
		return
	}
	defer dev.ReleaseSince(dev.Checkpoint())
	sizes := p.tape.entries[entry].form.sizes
	inner := c.overlap(wholeBox(sizes))
	if c.value.Kind == value.UndefinedKind {
		c.hasStructuralZeros = true
	} else {
		c.windows, c.value = append(c.windows, window{wholeBox(sizes), c.value}), value.Value{}
	}
	// Each share is read at its own offset, so a kernel would compute what they have in common once for each.
	var cts []*graph.Array
	for _, w := range c.windows {
		cts = append(cts, w.cotangent.Primal().Array())
	}
	p.at.Check(dev.StoreCommon(cts...))

	checkpoint := dev.Checkpoint()
	sum := p.cropped(c.windows[0].cotangent, inner.within(c.windows[0].box))
	for _, w := range c.windows[1:] {
		sum = p.op(ops.Add, sum, p.cropped(w.cotangent, inner.within(w.box)))
	}
	value.Store(&c.value, p.framed(sum, inner, sizes))
	dev.ReleaseSince(checkpoint)
	for _, w := range c.windows {
		for _, margin := range w.box.margins(inner) {
			p.accumulatePart(entry, p.partOf(margin), p.cropped(w.cotangent, margin.within(w.box)))
		}
	}
	c.releaseWindows()
}

func (c *cotangent) releaseWindows() {
	for _, w := range c.windows {
		w.cotangent.Release()
	}
	c.windows = nil
}
