package gpu

import "github.com/clrepl/clrepl/internal/ir"

const (
	// maxNodes bounds the time that one kernel takes to build. A function that is approximated, such
	// as tanh, is many instructions and counts as heavyNodes.
	maxNodes, heavyNodes = 512, 4
	// maxViews bounds the registers that a kernel spends on addresses.
	maxViews = 24
	// maxWords is OpenCL's guaranteed 1024 bytes of arguments, less the loop's own words.
	maxWords = 128 - 16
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
	case ir.Apply:
		if a.op.ULP > 0 || a.typ.IsComplex() {
			return weight{nodes: heavyNodes}
		}
	}
	return weight{nodes: 1}
}

// census weighs the graphs of the latest nodes together. That bounds each of them, and unlike a
// walk it visits a node only once, however many are built on it.
type census struct {
	epoch uint64
	total weight
}

// restart is due when a counted node changes its weight.
func (c *census) restart() { *c = census{epoch: c.epoch + 1} }

func (c *census) include(a *Array) {
	if a.counted == c.epoch {
		return
	}
	a.counted, c.total = c.epoch, c.total.plus(a.ownWeight())
	for _, arg := range a.operands() {
		c.include(arg)
	}
}

// bounded computes operands of a new node, heaviest first, until its graph is one kernel's worth.
func (d *Device) bounded(a *Array) (*Array, error) {
	c := &d.census
	light := func() bool { return c.total.allows(a.rank, 1) && c.total.bytes <= d.pool.budget/heldShare }
	if c.include(a); light() {
		return a, nil
	}
	for {
		c.restart()
		if c.include(a); light() {
			return a, nil
		}
		heaviest := d.heaviestOperand(a)
		if heaviest == nil || (c.total.allows(a.rank, 1) && !d.pinsTooMuch(heaviest)) {
			return a, nil
		}
		if err := d.compute(heaviest); err != nil {
			return nil, err
		}
	}
}

// heaviestOperand gives nil if every operand is a leaf.
func (d *Device) heaviestOperand(a *Array) (heaviest *Array) {
	most := 1
	for _, arg := range a.operands() {
		if nodes := len(d.walk.start(arg)); nodes > most {
			heaviest, most = arg, nodes
		}
	}
	return heaviest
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
