package graph

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

// Every partial write follows these rules:
//   - The caller holds the receiver by Keep. On success that reference has moved to the result, which is the
//     receiver itself if nothing else could see it change.
//   - On failure nothing has changed.
//   - The caller takes the checkpoint before it evaluates the source. Temporaries made since may be released,
//     so that they do not count as readers of the receiver.

// Set writes src, broadcast to the slice, over that slice.
func (a *Array) Set(ranges []Range, src Value, since Checkpoint) (*Array, error) {
	if err := a.layout.CheckRanges(ranges); err != nil {
		return nil, err
	}
	return a.device.write(a, a.layout.Shape, ranges, src, since)
}

// SetFlat writes src, a number or a vector, over count elements in row-major order.
func (a *Array) SetFlat(start, count int, src Value, since Checkpoint) (*Array, error) {
	flat, ranges := ShapeOf(a.size()), []Range{{Start: start, Count: count, Step: 1}}
	if err := flat.CheckRanges(ranges); err != nil {
		return nil, err
	}
	return a.device.write(a, flat, ranges, src, since)
}

// SetElement writes the element with the given row-major number.
func (a *Array) SetElement(index int, n Number, since Checkpoint) (*Array, error) {
	dev, src := a.device, Value{Number: n}
	dev.ReleaseSince(since)
	if a.kind != ir.Load || a.refs > 1 || len(a.storage.views) > 1 {
		return a.SetFlat(index, 1, src, since)
	}
	if err := a.checkIndex(index); err != nil {
		return nil, err
	}
	if err := CheckAssignable(src, a.typ); err != nil {
		return nil, err
	}
	element, size := &dev.element, int64(a.typ.Size())
	*element = ir.NewScalar(a.typ, n.Value)
	if err := dev.upload(a.storage.buffer, a.layout.position(int64(index))*size, element.Bytes(a.typ)); err != nil {
		return nil, err
	}
	return a, nil
}

// CheckAssignable refuses a write that would lose more than rounding does.
func CheckAssignable(src Value, t ir.Type) error {
	from := src.Operand()
	switch {
	case from.Type.IsComplex() && !t.IsComplex():
		return fmt.Errorf("cannot write complex values into part of a real (%s) array: convert the array first, as in v = complex(v)", t)
	case t > ir.I64 || from.Type <= t:
		return nil
	case !from.Number:
		return fmt.Errorf("cannot write %s values into part of an array of %s: convert them with %[2]s(...), or the array with %[1]s(v)", from.Type, t)
	case from.Whole && (t == ir.I64 || src.Value == 0 || src.Value == 1):
		return nil
	}
	return fmt.Errorf("cannot write %v into an array of %s: convert it with %[2]s(...), or the array with f64(v)", real(src.Value), t)
}

// assignable gives src as an array of type t that broadcasts to the shape.
func (dev *Device) assignable(src Value, t ir.Type, s Shape) (*Array, error) {
	if err := CheckAssignable(src, t); err != nil {
		return nil, err
	}
	a, err := dev.AsArray(src, t)
	if err != nil {
		return nil, err
	}
	if wide, err := Broadcast(s, a.layout.Shape); err != nil || wide != s {
		return nil, fmt.Errorf("cannot write values of shape %s into a part of shape %s", a.layout.Shape, s)
	}
	// The wider loop has more strides to pass, so the graph is bounded again.
	return dev.Recast(a, t, s)
}

// write sees a as having the given shape, its own or flat, and writes the ranges of that.
func (dev *Device) write(a *Array, as Shape, ranges []Range, value Value, since Checkpoint) (*Array, error) {
	part := DenseLayout(as).Sliced(ranges)
	src, err := dev.assignable(value, a.typ, part.Shape)
	if err != nil || part.Size() == 0 {
		return a, err
	}
	defer dev.ReleaseSince(since)
	dev.ReleaseExcept(since, src)
	replacesAll := part.Size() == a.size() // so that a need not be computed or copied
	if replacesAll {
		err = dev.StoreBeforeReuse(src)
	} else {
		err = dev.prepareWrite(a, src)
	}
	if err != nil {
		return nil, err
	}
	if whole, ok := a.layout.reshaped(as); ok && a.Stored() {
		place := whole.Sliced(ranges)
		exclusive, err := dev.claim(a, &place, nil, src)
		if err != nil {
			return nil, err
		}
		overlaps := exclusive && dev.readsElsewhere(src, a.storage, &place)
		// A stencil over most of the array is one pass to a new buffer, and two in place.
		stencil := overlaps && dev.canFrame(a, ranges, &part, src) && dev.Fits(a)
		if exclusive && !stencil {
			if overlaps || (src.arity > 0 && dev.shouldStayInterruptible(src, dev.walk(src))) {
				src, err = dev.Copy(src)
				if err != nil {
					return nil, err
				}
			}
			return a, dev.storeInto(a.storage, &place, src, true)
		}
	}
	if !replacesAll && dev.canFrame(a, ranges, &part, src) {
		result, err := dev.framed(a, &part, src)
		return Replace(a, result, err)
	}
	var result *Array
	if replacesAll {
		result, err = dev.Empty(a.typ, a.layout.Shape)
	} else {
		result, err = dev.Copy(a)
	}
	if err == nil {
		err = dev.storeInto(result.storage, &part, src, false)
	}
	return Replace(a, result, err)
}

func (dev *Device) prepareWrite(a *Array, sources ...*Array) error {
	if err := dev.Compute(a); err != nil {
		return err
	}
	if err := dev.storeTranspositions(a.storage.transposed); err != nil {
		return err
	}
	return dev.StoreBeforeReuse(sources...)
}

// Replace moves the caller's Keep to the result of a write that succeeded.
func Replace(old, result *Array, err error) (*Array, error) {
	if err != nil {
		return nil, err
	}
	result.Keep()
	old.Release()
	return result, nil
}

// claim reports whether the place in a's buffer, or some positions in it, can be written in place: only the caller's variable and the
// sources may see it. Each source is held by one temporary. Other views of the place, such as p after
// p = a[2:5], are moved to buffers of their own if that is less work than copying a.
func (dev *Device) claim(a *Array, place *Layout, positions *Array, sources ...*Array) (bool, error) {
	w := dev.walk(sources...)
	for _, src := range sources {
		w.of(src).edges++
	}
	if !w.reached(a) {
		w.include(a).shared = a.refs > 1
	}
	w.of(a).edges++
	w.markShared(false)
	if w.of(a).shared {
		return false, nil
	}
	var readers, snapshots []*Array
	var elements int64
	for _, view := range a.storage.viewsNear(place) {
		dev.stats.OverlapChecks++
		if view.canSave(savedPart{place: *place, positions: positions}) {
			snapshots = append(snapshots, view)
		} else if (!w.reached(view) || w.of(view).shared) && view.layout.mayOverlap(place) {
			readers = append(readers, view)
			elements += view.size()
			if elements >= a.size() || view.snapshot != nil {
				return false, nil
			}
		}
	}
	for _, view := range snapshots {
		if err := view.save(savedPart{place: *place, positions: positions}); err != nil {
			return false, err
		}
	}
	err := dev.moveOut(readers)
	return err == nil, err
}

// readsElsewhere reports whether computing an element of src may read another element of the place.
func (dev *Device) readsElsewhere(src *Array, s *storage, place *Layout) bool {
	for node := range dev.walk(src).nodes {
		if node.table != nil && node.table.storage == s {
			return true
		}
		if node.storage == s && node.layout.mayOverlap(place) && node.layout.broadcastTo(place.Shape) != place.broadcastTo(place.Shape) {
			return true
		}
	}
	return false
}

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
	return !skips && row >= shortestFramedRow && part.Size() >= a.size()/2 && a.layout.Contiguous() && dev.fuses(dev.walk(src).weight(), part.Rank, frameViews)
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
