package gpu

import (
	"errors"
	"slices"

	"github.com/clrepl/clrepl/internal/ir"
)

// Sync computes the arrays, stores them on the device and waits. Arrays of one shape share a kernel.
func (d *Device) Sync(arrays ...*Array) error {
	if err := d.compute(arrays...); err != nil {
		return err
	}
	return d.engine.Finish()
}

// compute turns pending arrays into views of buffers.
func (d *Device) compute(arrays ...*Array) error {
	var few [maxViews]*Array
	for first, a := range arrays {
		if a.Stored() {
			continue
		}
		group := append(few[:0], a)
		for _, other := range arrays[first+1:] {
			if other.Stored() || other.shape != a.shape || slices.Contains(group, other) {
				continue
			}
			d.walk.start(append(group, other)...)
			if !d.walk.weight().allows(a.rank, len(group)+1) {
				break
			}
			group = append(group, other)
		}
		if err := d.storeReused(false, group...); err != nil {
			return err
		}
		if err := d.store(group); err != nil {
			return err
		}
	}
	return nil
}

// store computes pending arrays of one shape in one launch.
func (d *Device) store(group []*Array) error {
	nodes := d.walk.start(group...)
	d.walk.markShared(true)
	var few [maxViews]*storage
	targets, inPlace := few[:0], false
	abandon := func(err error) error {
		for _, s := range targets {
			if len(s.views) == 0 {
				d.recycle(s)
			}
		}
		return err
	}
	donors := nodes
	if d.shouldStayInterruptible(group[0], nodes) {
		donors = nil
	}
	for _, a := range group {
		s := takeDonor(a, donors)
		if inPlace = inPlace || s != nil; s == nil {
			var err error
			if s, err = d.allocate(a.bytes()); err != nil {
				return abandon(err)
			}
		}
		targets = append(targets, s)
	}

	f, dense := &d.fuser, denseLayout(group[0].shape)
	f.begin(dense.shape, nodes)
	for i, a := range group {
		f.output(a, f.view(targets[i].buffer, &dense))
	}
	f.collapseAll()
	if err := d.run(inPlace); err != nil {
		return abandon(err)
	}
	for _, s := range targets {
		s.pins++
	}
	for i, a := range group {
		a.becomeView(targets[i])
	}
	for _, s := range targets {
		s.pins--
	}
	return nil
}

// shouldStayInterruptible reports whether computing a, whose graph is the nodes, is worth a new buffer
// even where it could overwrite an old one, since a write in place cannot be stopped part-way.
func (d *Device) shouldStayInterruptible(a *Array, nodes []*Array) bool {
	const quarterSecond = 1 << 32 // simple operations, on a few cores
	if d.info.GPU {
		return false
	}
	cost := int64(1)
	for _, node := range nodes {
		if node.op != nil {
			cost += node.op.Cost(node.typ)
		}
	}
	return a.size() > quarterSecond/cost && d.fits(a)
}

// takeDonor finds a buffer that the result can overwrite: nothing outlives the launch that views it,
// and the launch reads each element only to compute that same element.
func takeDonor(result *Array, nodes []*Array) *storage {
	for _, a := range nodes {
		if a.kind == ir.Load && !a.visit.shared && !a.visit.lookup && len(a.storage.views) == 1 &&
			a.typ == result.typ && a.shape == result.shape && a.fillsStorage() {
			a.visit.shared = true
			return a.storage
		}
	}
	return nil
}

func (a *Array) fillsStorage() bool {
	return a.offset == 0 && a.contiguous() && a.bytes() == a.storage.bytes
}

// storeReused runs before a launch, and stores the named arrays that it would evaluate for the
// second time. The roots count only if the launch does not store them anyway.
func (d *Device) storeReused(withRoots bool, roots ...*Array) error {
	for {
		var reused *Array
		nodes := d.walk.start(roots...)
		for _, a := range nodes {
			costly := a.arity > 0 || a.kind == ir.Uniform
			if costly && a.evaluated && a.names > 0 && (withRoots || !a.visit.root) && d.fits(a) {
				reused = a // the last is the outermost
			}
		}
		if reused == nil {
			for _, a := range nodes {
				a.evaluated = true
			}
			return nil
		}
		reused.evaluated = false
		if err := d.store([]*Array{reused}); err != nil && !errors.Is(err, ir.ErrOutOfMemory) {
			return err
		}
	}
}

// storeInto evaluates src, broadcast to the place, into the target's buffer. It makes no check
// that src does not read that place.
func (d *Device) storeInto(target *storage, place *layout, src *Array, inPlace bool) error {
	if place.size() == 0 {
		return nil
	}
	f := &d.fuser
	f.begin(place.shape, d.walk.start(src))
	f.output(src, f.view(target.buffer, place))
	f.collapseAll()
	return d.run(inPlace)
}

// copied gives the elements in a dense buffer that nothing else views.
func (d *Device) copied(a *Array) (*Array, error) {
	result, err := d.empty(a.typ, a.shape)
	if err != nil {
		return nil, err
	}
	return result, d.storeInto(result.storage, &result.layout, a, false)
}

// dense gives the elements in row-major order from the start of a buffer, as algorithms need
// them. It may be a itself, so its buffer is only to be read. An empty array has no buffer.
func (d *Device) dense(a *Array) (*Array, error) {
	if err := d.compute(a); err != nil {
		return nil, err
	}
	if a.size() == 0 || (a.offset == 0 && a.contiguous()) {
		return a, nil
	}
	return d.copied(a)
}
