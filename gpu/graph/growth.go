package graph

import "github.com/clrepl/clrepl/kernels/ir"

// growingAfter is how many times in a row an array is extended before it gets room to spare. A few joins are common
// where nothing grows, and they should give dense arrays.
const growingAfter = 3

// growth is what a buffer remembers of the array that it was made for, so that joining parts to that again and again
// takes time in proportion to their size, as append does in Go.
type growth struct {
	whole        Layout // all the room there is
	axis         int
	from, to     int64 // along the axis; no view reaches outside these
	times        int
	spareInFront bool
}

// Extended gives a stored array of a type and shape, in which a goes along an axis from start on. If the result lies in
// a's own buffer, a's elements are in place. Fill must write all the others.
func (a *Array) Extended(t ir.Type, s Shape, axis int, start int64) (result *Array, inPlace bool, err error) {
	dev, g := a.device, growth{axis: axis}
	after := s.Dims[axis] - start - a.layout.Dims[axis]
	if first, grows := a.placeInGrowth(axis); grows && t == a.typ {
		old := a.storage.growth
		from, to := first-start, first-start+s.Dims[axis]
		isFree := len(a.storage.views) == 1 || ((start == 0 || first == old.from) && (after == 0 || to-after == old.to))
		if isFree && from >= 0 && to <= old.whole.Dims[axis] {
			if len(a.storage.views) == 1 {
				old.from, old.to = from, to
			}
			old.from, old.to = min(old.from, from), max(old.to, to)
			return a.at(old.whole.Narrowed(axis, from, s.Dims[axis])), true, nil
		}
		g.times = old.times + 1
	}
	room := s
	if g.times >= growingAfter && s.Size() <= min(dev.pool.room()/2, dev.info.MaxBuffer)/2/int64(t.Size()) {
		spare := s.Dims[axis] / 2
		if start > 0 || a.storage.growth.spareInFront {
			g.spareInFront = true
			g.from, room.Dims[axis] = spare, room.Dims[axis]+spare
		}
		room.Dims[axis] += spare // even if only the front grows now, since the ends may take turns
	}
	whole, err := dev.Empty(t, room)
	if err != nil || whole.size() == 0 {
		return whole, false, err
	}
	g.whole, g.to = whole.layout, g.from+s.Dims[axis]
	buffer := whole.storage
	buffer.growth, buffer.pins = &g, buffer.pins+1
	dev.detach(whole)
	whole.layout = g.whole.Narrowed(axis, g.from, s.Dims[axis])
	dev.attach(whole, buffer)
	buffer.pins--
	return whole, false, nil
}

// placeInGrowth reports whether a is a run along the axis of a buffer that grows along it, and gives its start.
func (a *Array) placeInGrowth(axis int) (first int64, grows bool) {
	if a.kind != ir.Load || a.storage.growth == nil || a.storage.growth.axis != axis {
		return 0, false
	}
	whole := &a.storage.growth.whole
	first = a.layout.Offset / whole.Strides[axis]
	return first, a.layout == whole.Narrowed(axis, first, a.layout.Dims[axis])
}
