package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/internal/ir"
)

// The partial writes here share their terms. The receiver is held by the caller's Keep, and on
// success that Keep has moved to the result, which may be the receiver itself, changed in place if
// nothing else can see it. On failure nothing has changed. Either way the temporaries made since the
// mark, which is taken before the source is evaluated, may have been swept.

// bordersPayOff is the size of a write from which launching once for each side of it costs less
// than copying the part that it overwrites.
const bordersPayOff = 1 << 16

// Set writes src, broadcast to the slice, over that slice.
func (a *Array) Set(ranges []Range, src Value, since Mark) (*Array, error) {
	if err := a.checkRanges(ranges); err != nil {
		return nil, err
	}
	return a.dev.write(a, a.shape, ranges, src, since)
}

// SetFlat writes src, a number or a vector, over count elements in row-major order.
func (a *Array) SetFlat(start, count int, src Value, since Mark) (*Array, error) {
	flat, ranges := shapeOf(a.size()), []Range{{Start: start, Count: count, Step: 1}}
	if err := flat.checkRanges(ranges); err != nil {
		return nil, err
	}
	return a.dev.write(a, flat, ranges, src, since)
}

// SetElement writes the element with the given row-major number.
func (a *Array) SetElement(index int, n Number, since Mark) (*Array, error) {
	d, src := a.dev, Value{Number: n}
	if d.Sweep(since); a.kind != ir.Load || a.refs > 1 || len(a.storage.views) > 1 {
		return a.SetFlat(index, 1, src, since)
	}
	if err := a.checkIndex(index); err != nil {
		return nil, err
	}
	if err := checkAssignable(src, a.typ); err != nil {
		return nil, err
	}
	element, size := &d.numbers[0], int64(a.typ.Size())
	*element = ir.NewScalar(a.typ, n.Value)
	if err := d.engine.Write(a.storage.buffer, a.position(int64(index))*size, element.Bytes(a.typ)); err != nil {
		return nil, err
	}
	d.stats.BytesUp += size
	return a, nil
}

// checkAssignable refuses a write that would lose more than rounding does.
func checkAssignable(src Value, t ir.Type) error {
	from := src.operand()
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
func (d *Device) assignable(src Value, t ir.Type, s shape) (*Array, error) {
	if err := checkAssignable(src, t); err != nil {
		return nil, err
	}
	a, err := d.asArray(src, t)
	if err != nil {
		return nil, err
	}
	if wide, err := broadcast(s, a.shape); err != nil || wide != s {
		return nil, fmt.Errorf("cannot write values of shape %s into a part of shape %s", a.shape, s)
	}
	// The wider loop has more strides to pass, so the graph is bounded again.
	return d.recast(a, t, s)
}

// write sees a as having the given shape, its own or flat, and writes the ranges of that.
func (d *Device) write(a *Array, as shape, ranges []Range, value Value, since Mark) (*Array, error) {
	part := denseLayout(as).sliced(ranges)
	src, err := d.assignable(value, a.typ, part.shape)
	if err != nil || part.size() == 0 {
		return a, err
	}
	defer d.Sweep(since)
	d.sweepExcept(since, src)
	if err := d.prepareWrite(a, src); err != nil {
		return nil, err
	}
	if whole, ok := a.reshaped(as); ok {
		place := whole.sliced(ranges)
		exclusive, err := d.claim(a, &place, src)
		if err != nil {
			return nil, err
		}
		overlaps := exclusive && d.readsElsewhere(src, a.storage, &place)
		// A stencil over most of the array is one pass to a new buffer, and two in place.
		stencil := overlaps && part.size() >= max(bordersPayOff, a.size()/2) && isBox(ranges) && d.fits(a)
		if exclusive && !stencil {
			if overlaps || (src.arity > 0 && d.shouldStayInterruptible(src, d.walk.start(src))) {
				if src, err = d.copied(src); err != nil {
					return nil, err
				}
			}
			return a, d.storeInto(a.storage, &place, src, true)
		}
	}
	result, err := d.copiedAround(a, as, ranges)
	if err == nil {
		err = d.storeInto(result.storage, &part, src, false)
	}
	return replace(a, result, err)
}

func (d *Device) prepareWrite(a *Array, sources ...*Array) error {
	if err := d.compute(a); err != nil {
		return err
	}
	return d.storeReused(true, sources...)
}

// replace moves the caller's Keep to the result of a write that succeeded.
func replace(old, result *Array, err error) (*Array, error) {
	if err != nil {
		return nil, err
	}
	result.Keep()
	old.Release()
	return result, nil
}

// claim reports whether the place in a's buffer can change unseen by anything but the caller and
// the sources, each of which is held by one temporary. It moves other views of the place to buffers
// of their own, if that is less work than copying a.
func (d *Device) claim(a *Array, place *layout, sources ...*Array) (bool, error) {
	w := &d.walk
	w.start(sources...)
	for _, src := range sources {
		src.visit.edges++
	}
	if !w.reached(a) {
		a.visit = visit{epoch: w.epoch, shared: a.refs > 1}
	}
	a.visit.edges++
	if w.markShared(false); a.visit.shared {
		return false, nil
	}
	var readers []*Array
	var elements int64
	for _, view := range a.storage.views {
		if (!w.reached(view) || view.visit.shared) && view.mayOverlap(place) {
			readers = append(readers, view)
			elements += view.size()
		}
	}
	if elements >= a.size() {
		return false, nil
	}
	for _, reader := range readers {
		moved, err := d.copied(reader)
		if err != nil {
			return false, err
		}
		reader.becomeView(moved.storage)
	}
	return true, nil
}

// readsElsewhere reports whether computing an element of src may read another element of the place.
func (d *Device) readsElsewhere(src *Array, s *storage, place *layout) bool {
	for _, node := range d.walk.start(src) {
		if node.table != nil && node.table.storage == s {
			return true
		}
		if node.storage == s && node.mayOverlap(place) && node.broadcastTo(place.shape) != place.broadcastTo(place.shape) {
			return true
		}
	}
	return false
}

func isBox(ranges []Range) bool {
	for _, r := range ranges {
		if r.Count > 1 && r.Step != 1 {
			return false
		}
	}
	return true
}

// copiedAround is a dense copy of a, in which the ranges are left for the caller to write.
func (d *Device) copiedAround(a *Array, as shape, ranges []Range) (*Array, error) {
	if as != a.shape || !isBox(ranges) || a.sliced(ranges).size() < bordersPayOff {
		return d.copied(a)
	}
	result, err := d.empty(a.typ, a.shape)
	if err != nil {
		return nil, err
	}
	defer d.Sweep(d.Mark())
	box := make([]Range, len(ranges))
	for axis, r := range ranges {
		end := r.Start + r.Count
		sides := []Range{{Count: r.Start, Step: 1}, {Start: end, Count: a.Dim(axis) - end, Step: 1}}
		if r.Start == 1 && end == a.Dim(axis)-1 {
			sides = []Range{{Count: 2, Step: end}} // a stencil's two edges, in one launch
		}
		for _, box[axis] = range sides {
			side := func(l layout) layout { return l.sliced(box[:axis+1]) }
			place := side(result.layout)
			if err := d.storeInto(result.storage, &place, d.remap(a, side), false); err != nil {
				return nil, err
			}
		}
		box[axis] = Range{Start: r.Start, Count: r.Count, Step: 1}
	}
	return result, nil
}
