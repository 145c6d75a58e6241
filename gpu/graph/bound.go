package graph

import "github.com/clrepl/clrepl/kernels/ir"

const (
	// maxNodes bounds the time that one kernel takes to build. A function that is approximated, such
	// as tanh, is many instructions and counts as heavyNodes.
	maxNodes, heavyNodes = 512, 4
	// maxHostNodes is greater, as the host's own code generator takes far less time than a driver.
	maxHostNodes = 1024
	// maxViews bounds the registers that a kernel spends on addresses.
	maxViews = 24
	// maxWords is OpenCL's guaranteed 1024 bytes of arguments, less the loop's own words, its sizes aside.
	maxWords = 128 - 12
	// heldShare is the part of the budget that buffers may take when only a pending array needs them.
	heldShare = 8
)

// weight is what a graph costs as a kernel.
type weight struct {
	nodes, views, scalarWords int
	bytes                     int64
}

func (w weight) plus(other weight) weight {
	return weight{w.nodes + other.nodes, w.views + other.views, w.scalarWords + other.scalarWords, w.bytes + other.bytes}
}

// fuses reports whether a kernel can hold a graph with that many outputs.
func (dev *Device) fuses(w weight, rank, outputs int) bool {
	const wordsPerView = 2 // a pointer and an offset, before the strides
	views := w.views + outputs
	if dev.IsHost() {
		return w.nodes <= maxHostNodes && views <= maxViews
	}
	return w.nodes <= maxNodes && views <= maxViews && views*(wordsPerView+max(rank, 1))+w.scalarWords+rank <= maxWords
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
	case ir.Apply:
		if a.op.ULP > 0 || a.typ.IsComplex() {
			return weight{nodes: heavyNodes}
		}
	}
	return weight{nodes: 1}
}

// weightBound is the total weight of all nodes made lately, with their operands. No single expression can
// weigh more, so while the total is light a new node needs no walk. That keeps a chain of n nodes from taking n^2 steps.
type weightBound struct {
	epoch uint64
	total weight
}

// restart forgets what was counted. Call it when a counted node changes its weight.
func (c *weightBound) restart() { *c = weightBound{epoch: c.epoch + 1} }

func (c *weightBound) include(a *Array) {
	if a.boundEpoch == c.epoch {
		return
	}
	a.boundEpoch, c.total = c.epoch, c.total.plus(a.ownWeight())
	for _, arg := range a.operands() {
		c.include(arg)
	}
}

// bounded computes operands of a new node, heaviest first, until its graph is one kernel's worth.
func (dev *Device) bounded(a *Array) (*Array, error) {
	c := &dev.bound
	light := func() bool { return dev.fuses(c.total, a.layout.Rank, 1) && c.total.bytes <= dev.pool.budget/heldShare }
	c.include(a)
	if light() {
		return a, nil
	}
	for {
		c.restart()
		c.include(a)
		if light() {
			return a, nil
		}
		heaviest := dev.heaviestOperand(a)
		if heaviest == nil || (dev.fuses(c.total, a.layout.Rank, 1) && !dev.pinsTooMuch(heaviest)) {
			return a, nil
		}
		if err := dev.Compute(heaviest); err != nil {
			return nil, err
		}
	}
}

// heaviestOperand gives nil if every operand is a leaf.
func (dev *Device) heaviestOperand(a *Array) (heaviest *Array) {
	most := 1
	for _, arg := range a.operands() {
		if nodes := dev.walk(arg).len(); nodes > most {
			heaviest, most = arg, nodes
		}
	}
	return heaviest
}

// pinsTooMuch reports whether computing the array would free much more memory than it takes.
func (dev *Device) pinsTooMuch(a *Array) bool {
	var pinned int64
	w := dev.walk(a)
	for node := range w.nodes {
		if node.kind == ir.Load && node.refs == w.of(node).edges && len(node.storage.views) == 1 {
			pinned += node.storage.bytes
		}
	}
	return pinned > max(dev.pool.budget/heldShare, a.bytes())
}
