package graph

import (
	"errors"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Sync computes the arrays, stores them on the device and waits. Arrays of one shape share a kernel.
func (dev *Device) Sync(arrays ...*Array) error {
	if err := dev.Compute(arrays...); err != nil {
		return err
	}
	if compiler, ok := dev.engine.(ir.Compiler); ok {
		compiler.Synced()
	}
	if dev.profile != nil {
		return dev.profile.Await(dev.engine.Finish)
	}
	return dev.engine.Finish()
}

// Compute turns pending arrays into views of buffers.
func (dev *Device) Compute(arrays ...*Array) error {
	if err := dev.storeTranspositions(arrays...); err != nil {
		return err
	}
	var few [maxViews]*Array
	for first, a := range arrays {
		if a.Stored() {
			continue
		}
		group := append(few[:0], a)
		for _, other := range arrays[first+1:] {
			if other.Stored() || other.layout.Shape != a.layout.Shape || slices.Contains(group, other) {
				continue
			}
			if !dev.fuses(dev.walk(append(group, other)...).weight(), a.layout.Rank, len(group)+1) {
				break
			}
			group = append(group, other)
		}
		if err := dev.storeReused(false, group...); err != nil {
			return err
		}
		if err := dev.store(group); err != nil {
			return err
		}
	}
	return nil
}

// store computes pending arrays of one shape in one launch.
func (dev *Device) store(group []*Array) error {
	if len(group) == 1 && group[0].isTransposition() {
		return dev.storeTransposition(group[0])
	}
	w := dev.walk(group...)
	w.markShared(true)
	var few [maxViews]*storage
	targets, inPlace := few[:0], false
	abandon := func(err error) error {
		for _, s := range targets {
			if len(s.views) == 0 {
				dev.recycle(s)
			}
		}
		return err
	}
	mayDonate := !dev.shouldStayInterruptible(group[0], w)
	for _, a := range group {
		var s *storage
		if mayDonate {
			s = takeDonor(a, w)
		}
		inPlace = inPlace || s != nil
		if s == nil {
			var err error
			s, err = dev.allocate(a.bytes())
			if err != nil {
				return abandon(err)
			}
		}
		targets = append(targets, s)
	}

	f, dense := &dev.fuser, DenseLayout(group[0].layout.Shape)
	f.begin(dense.Shape, w)
	for i, a := range group {
		f.output(a, f.view(targets[i].buffer, &dense))
	}
	f.collapseAll()
	if err := dev.run(inPlace); err != nil {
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

// shouldStayInterruptible reports whether computing a, whose graph was walked, is worth a new buffer
// even where it could overwrite an old one, since a write in place cannot be stopped part-way.
func (dev *Device) shouldStayInterruptible(a *Array, w walk) bool {
	const quarterSecond = 1 << 32 // simple operations, on a few cores
	const cacheMiss = 256
	if dev.info.GPU {
		return false
	}
	cost := int64(1)
	for node := range w.nodes {
		if node.op != nil {
			cost += node.op.Cost(node.typ)
		} else if node.kind == ir.Gather {
			cost += cacheMiss
		}
	}
	return a.size() > quarterSecond/cost && dev.Fits(a)
}

// takeDonor finds an input whose buffer the result can overwrite, as a.scale(3) overwrites a. Nothing may need
// the input after the launch, and element i of it must be read only to compute element i of the result.
func takeDonor(result *Array, w walk) *storage {
	for a := range w.nodes {
		if v := w.of(a); a.kind == ir.Load && !v.shared && !v.lookup && len(a.storage.views) == 1 && a.storage.recipe == nil &&
			a.typ == result.typ && a.layout.Shape == result.layout.Shape && a.fillsStorage() {
			v.shared = true // so that it is donated only once
			return a.storage
		}
	}
	return nil
}

func (a *Array) fillsStorage() bool {
	return a.layout.Offset == 0 && a.layout.Contiguous() && a.bytes() == a.storage.bytes
}

// storeReused runs before a launch, and stores the named arrays that it would evaluate for the second time,
// and the small operands that it would evaluate over and over. The roots count only if the launch does not store them anyway.
// Transpositions come first, since a launch would read them across their rows.
func (dev *Device) storeReused(withRoots bool, roots ...*Array) error {
	for {
		var reused *Array
		w := dev.walk(roots...)
		for a := range w.nodes {
			if a.isTransposition() && !a.declined && (withRoots || !w.of(a).root) {
				reused = a
				break
			}
			again := a.evaluated && a.isNamed && (withRoots || !w.of(a).root)
			if a.isCostly() && (dev.isRepeated(a, w, roots[0].size()) || again) && dev.Fits(a) {
				reused = a // the last is the outermost
			}
		}
		if reused == nil {
			for a := range w.nodes {
				a.evaluated = true
			}
			return nil
		}
		reused.evaluated, reused.declined = false, true
		if err := dev.store([]*Array{reused}); err != nil && !errors.Is(err, ir.ErrOutOfMemory) {
			return err
		}
	}
}

// isCostly reports whether storing a node would spare its readers any work.
func (a *Array) isCostly() bool { return a.arity > 0 || a.kind == ir.Uniform }

// storeInto evaluates src, broadcast to the place, into the target's buffer. It makes no check
// that src does not read that place.
func (dev *Device) storeInto(target *storage, place *Layout, src *Array, inPlace bool) error {
	if place.Size() == 0 {
		return nil
	}
	f := &dev.fuser
	f.begin(place.Shape, dev.walk(src))
	f.output(src, f.view(target.buffer, place))
	f.collapseAll()
	return dev.run(inPlace)
}

// Copy gives the elements in a dense buffer that nothing else views.
func (dev *Device) Copy(a *Array) (*Array, error) {
	result, err := dev.Empty(a.typ, a.layout.Shape)
	if err != nil {
		return nil, err
	}
	return result, dev.storeInto(result.storage, &result.layout, a, false)
}

// Dense gives the elements in row-major order from the start of a buffer, as algorithms need
// them. It may be a itself, so its buffer is only to be read. An empty array has no buffer.
func (dev *Device) Dense(a *Array) (*Array, error) {
	if err := dev.Compute(a); err != nil {
		return nil, err
	}
	if a.size() == 0 || (a.layout.Offset == 0 && a.layout.Contiguous()) {
		return a, nil
	}
	return dev.Copy(a)
}

// Fill writes src, broadcast to the place, into a new array that nothing reads yet.
func (dev *Device) Fill(target *Array, place Layout, src *Array) error {
	return dev.storeInto(target.storage, &place, src, false)
}

// StoreBeforeReuse stores the named arrays, the roots among them, that the caller is about to evaluate
// for the second time.
func (dev *Device) StoreBeforeReuse(roots ...*Array) error { return dev.storeReused(true, roots...) }

// StoreCommon computes the pending arrays that several of the roots read, and leaves the rest of each root pending.
func (dev *Device) StoreCommon(roots ...*Array) error {
	readers := map[*Array]int{}
	for _, root := range roots {
		for a := range dev.walk(root).nodes {
			readers[a]++
		}
	}
	candidates := slices.Clone(roots)
	for a := range dev.walk(roots...).nodes {
		if readers[a] == 1 {
			candidates = append(candidates, a.operands()...)
		}
	}
	return dev.Compute(slices.DeleteFunc(candidates, func(a *Array) bool {
		return readers[a] == 1 || a.arity == 0 || !dev.Fits(a) || !dev.walk(a).readsBuffers()
	})...)
}

// isRepeated reports whether a loop over so many elements would spend more on computing a again than a launch
// costs. Call it on the nodes of a walk in order.
func (dev *Device) isRepeated(a *Array, w walk, loop int64) bool {
	launch, cost := int64(1<<16), int64(0) // in simple operations
	if dev.info.GPU {
		launch = 1 << 26
	}
	switch {
	case a.op != nil:
		cost = a.op.Cost(a.args[a.arity-1].typ)
	case a.kind == ir.Uniform || a.kind == ir.Gather:
		cost = ops.VectorCost
	}
	for _, arg := range a.operands() {
		cost += w.of(arg).cost
	}
	w.of(a).cost = min(cost, launch)
	return cost > 0 && !a.declined && a.size() <= loop/4 && loop >= launch/cost
}
