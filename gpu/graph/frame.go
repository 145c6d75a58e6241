package graph

import "slices"

const (
	// shortestFramedRow keeps the ends of the rows, which are moved element by element, a small part of the work.
	shortestFramedRow = 16
	// frameViews take as many of a kernel's arguments as its output, its margins and its box do.
	frameViews = 4
)

// canFrame reports whether the part of a that the ranges give is a box over most of it, so that framed can write src there.
func (dev *Device) canFrame(a *Array, ranges []Range, part *Layout, src *Array) bool {
	row := int64(1) // elements that lie together
	for axis := part.Rank - 1; axis >= 0 && (part.Dims[axis] == 1 || part.Strides[axis] == row); axis-- {
		row *= part.Dims[axis]
	}
	skips := slices.ContainsFunc(ranges, func(r Range) bool { return r.Count > 1 && r.Step != 1 })
	return !skips && row >= shortestFramedRow && part.Size() >= a.size()/2 && a.layout.Contiguous() && dev.walk(src).weight().allows(part.Rank, frameViews)
}

// framed gives a copy of a with src in a part of it. It is one launch, which does not copy what src replaces.
func (dev *Device) framed(a *Array, part *Layout, src *Array) (*Array, error) {
	result, err := dev.Empty(a.typ, a.layout.Shape)
	if err != nil {
		return nil, err
	}
	f := &dev.fuser
	f.begin(part.Shape, dev.walk(src))
	f.lookup(a.storage.buffer, a.layout.Offset)
	f.output(src, f.view(result.storage.buffer, part))
	f.program.Framed, f.launch.FrameSize = true, a.size()
	f.collapseAll()
	return result, dev.run(false)
}
