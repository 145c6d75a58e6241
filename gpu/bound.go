package gpu

import "github.com/clrepl/clrepl/internal/ir"

const (
	// maxNodes bounds the time that one kernel takes to build.
	maxNodes = 256
	// maxViews bounds the registers that a kernel spends on addresses.
	maxViews = 24
	// maxWords is OpenCL's guaranteed 1024 bytes of arguments, less the loop's own words.
	maxWords = 128 - 16
	// heldShare is the part of the budget that buffers may take when only a pending array needs them.
	heldShare = 8
)

// weight is what a graph costs as a kernel. A node's own field counts a shared operand twice, so
// it is an upper bound that a walk can tighten.
type weight struct {
	nodes, views, scalarWords int
	bytes                     int64
}

func (w weight) plus(other weight) weight {
	return weight{w.nodes + other.nodes, w.views + other.views, w.scalarWords + other.scalarWords, w.bytes + other.bytes}
}

// allows reports whether a kernel can hold the graph with that many outputs.
func (w weight) allows(rank, outputs int) bool {
	const wordsPerView = 2 // a pointer and an offset, before the strides
	views := w.views + outputs
	return w.nodes <= maxNodes && views <= maxViews && views*(wordsPerView+max(rank, 1))+w.scalarWords <= maxWords
}

func (a *Array) ownWeight() weight {
	switch a.kind {
	case ir.Load:
		return weight{nodes: 1, views: 1, bytes: a.bytes()}
	case ir.Index, ir.Gather:
		return weight{nodes: 1, views: 1}
	case ir.Uniform:
		return weight{nodes: 1, views: 1, scalarWords: 2}
	case ir.Constant:
		return weight{nodes: 1, scalarWords: (a.typ.Size() + 7) / 8}
	}
	return weight{nodes: 1}
}

// bounded computes operands of a new node, heaviest first, until its graph is one kernel's worth.
func (d *Device) bounded(a *Array) (*Array, error) {
	if a.weight.allows(ir.MaxRank, 1) && a.weight.bytes <= d.pool.budget/heldShare {
		return a, nil
	}
	for {
		d.walk.start(a)
		a.weight = d.walk.weight()
		var heaviest *Array
		for _, arg := range a.operands() {
			if arg.arity > 0 && (heaviest == nil || arg.weight.nodes > heaviest.weight.nodes) {
				heaviest = arg
			}
		}
		if heaviest == nil || (a.weight.allows(a.rank, 1) && !d.pinsTooMuch(heaviest)) {
			return a, nil
		}
		if err := d.compute(heaviest); err != nil {
			return nil, err
		}
	}
}

// pinsTooMuch reports whether computing the array would free much more memory than it takes.
func (d *Device) pinsTooMuch(a *Array) bool {
	var pinned int64
	for _, node := range d.walk.start(a) {
		if node.kind == ir.Load && node.refs == node.visit.edges && len(node.storage.views) == 1 {
			pinned += node.storage.bytes
		}
	}
	return pinned > max(d.pool.budget/heldShare, a.bytes())
}
