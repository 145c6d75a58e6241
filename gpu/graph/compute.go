package graph

import (
	"errors"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Sync computes the arrays, stores them on the device and waits. Arrays of one shape share a kernel.
func (g *Graph) Sync(arrays ...*Node) error {
	if err := g.Compute(arrays...); err != nil {
		return err
	}
	return g.engine.Finish()
}

// Compute turns pending arrays into views of buffers.
func (g *Graph) Compute(arrays ...*Node) error {
	var few [maxViews]*Node
	for first, a := range arrays {
		if a.Stored() {
			continue
		}
		group := append(few[:0], a)
		for _, other := range arrays[first+1:] {
			if other.Stored() || other.layout.Shape != a.layout.Shape || slices.Contains(group, other) {
				continue
			}
			if !g.walk(append(group, other)...).weight().allows(a.layout.Rank, len(group)+1) {
				break
			}
			group = append(group, other)
		}
		if err := g.storeReused(false, group...); err != nil {
			return err
		}
		if err := g.store(group); err != nil {
			return err
		}
	}
	return nil
}

// store computes pending arrays of one shape in one launch.
func (g *Graph) store(group []*Node) error {
	w := g.walk(group...)
	w.markShared(true)
	var few [maxViews]*storage
	targets, inPlace := few[:0], false
	abandon := func(err error) error {
		for _, s := range targets {
			if len(s.views) == 0 {
				g.recycle(s)
			}
		}
		return err
	}
	mayDonate := !g.shouldStayInterruptible(group[0], w)
	for _, a := range group {
		var s *storage
		if mayDonate {
			s = takeDonor(a, w)
		}
		inPlace = inPlace || s != nil
		if s == nil {
			var err error
			s, err = g.allocate(a.bytes())
			if err != nil {
				return abandon(err)
			}
		}
		targets = append(targets, s)
	}

	f, dense := &g.fuser, DenseLayout(group[0].layout.Shape)
	f.begin(dense.Shape, w)
	for i, a := range group {
		f.output(a, f.view(targets[i].buffer, &dense))
	}
	f.collapseAll()
	if err := g.run(inPlace); err != nil {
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
func (g *Graph) shouldStayInterruptible(a *Node, w walk) bool {
	const quarterSecond = 1 << 32 // simple operations, on a few cores
	const cacheMiss = 256
	if g.info.GPU {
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
	return a.size() > quarterSecond/cost && g.Fits(a)
}

// takeDonor finds an input whose buffer the result can overwrite, as a.scale(3) overwrites a. Nothing may need
// the input after the launch, and element i of it must be read only to compute element i of the result.
func takeDonor(result *Node, w walk) *storage {
	for a := range w.nodes {
		if v := w.of(a); a.kind == ir.Load && !v.shared && !v.lookup && len(a.storage.views) == 1 &&
			a.typ == result.typ && a.layout.Shape == result.layout.Shape && a.fillsStorage() {
			v.shared = true // so that it is donated only once
			return a.storage
		}
	}
	return nil
}

func (a *Node) fillsStorage() bool {
	return a.layout.Offset == 0 && a.layout.Contiguous() && a.bytes() == a.storage.bytes
}

// storeReused runs before a launch, and stores the named arrays that it would evaluate for the second time,
// and the small operands that it would evaluate over and over. The roots count only if the launch does not store them anyway.
func (g *Graph) storeReused(withRoots bool, roots ...*Node) error {
	for {
		var reused *Node
		w := g.walk(roots...)
		for a := range w.nodes {
			costly := a.arity > 0 || a.kind == ir.Uniform
			again := a.evaluated && a.names > 0 && (withRoots || !w.of(a).root)
			if costly && (g.isRepeated(a, w, roots[0].size()) || again) && g.Fits(a) {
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
		if err := g.store([]*Node{reused}); err != nil && !errors.Is(err, ir.ErrOutOfMemory) {
			return err
		}
	}
}

// storeInto evaluates src, broadcast to the place, into the target's buffer. It makes no check
// that src does not read that place.
func (g *Graph) storeInto(target *storage, place *Layout, src *Node, inPlace bool) error {
	if place.Size() == 0 {
		return nil
	}
	f := &g.fuser
	f.begin(place.Shape, g.walk(src))
	f.output(src, f.view(target.buffer, place))
	f.collapseAll()
	return g.run(inPlace)
}

// Copy gives the elements in a dense buffer that nothing else views.
func (g *Graph) Copy(a *Node) (*Node, error) {
	result, err := g.Empty(a.typ, a.layout.Shape)
	if err != nil {
		return nil, err
	}
	return result, g.storeInto(result.storage, &result.layout, a, false)
}

// Dense gives the elements in row-major order from the start of a buffer, as algorithms need
// them. It may be a itself, so its buffer is only to be read. An empty array has no buffer.
func (g *Graph) Dense(a *Node) (*Node, error) {
	if err := g.Compute(a); err != nil {
		return nil, err
	}
	if a.size() == 0 || (a.layout.Offset == 0 && a.layout.Contiguous()) {
		return a, nil
	}
	return g.Copy(a)
}

// Fill writes src, broadcast to the place, into a new array that nothing reads yet.
func (g *Graph) Fill(target *Node, place Layout, src *Node) error {
	return g.storeInto(target.storage, &place, src, false)
}

// StoreBeforeReuse stores the named arrays, the roots among them, that the caller is about to evaluate
// for the second time.
func (g *Graph) StoreBeforeReuse(roots ...*Node) error { return g.storeReused(true, roots...) }

// StoreCommon computes the pending arrays that several of the roots read, and leaves the rest of each root pending.
func (g *Graph) StoreCommon(roots ...*Node) error {
	readers := map[*Node]int{}
	for _, root := range roots {
		for a := range g.walk(root).nodes {
			readers[a]++
		}
	}
	candidates := slices.Clone(roots)
	for a := range g.walk(roots...).nodes {
		if readers[a] == 1 {
			candidates = append(candidates, a.operands()...)
		}
	}
	return g.Compute(slices.DeleteFunc(candidates, func(a *Node) bool {
		return readers[a] == 1 || a.arity == 0 || !g.Fits(a) || !g.walk(a).readsBuffers()
	})...)
}

// isRepeated reports whether a loop over so many elements would spend more on computing a again than a launch
// costs. Call it on the nodes of a walk in order.
func (g *Graph) isRepeated(a *Node, w walk, loop int64) bool {
	launch, cost := int64(1<<16), int64(0) // in simple operations
	if g.info.GPU {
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
