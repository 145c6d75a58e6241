package graph

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

// visit is what a walk finds out about a node.
type visit struct {
	image  *Array // its counterpart in a copy of the graph
	epoch  uint64
	edges  int // references from within the walk
	root   bool
	shared bool // something outside the walk can still reach the node
	lookup bool // it is read as the table of a Gather
	instr  uint16
	cost   int64 // of computing one element, in simple operations
}

// walker is the memory of a graph's walks. They reuse it, so that a launch allocates nothing.
type walker struct {
	epoch  uint64
	nodes  []*Array
	tables []*Array // read by position, so not among the nodes unless also an operand
}

// walk is the nodes under some roots, each once, with operands before their users.
// The next walk reuses its memory, so from then on every method of this one panics.
type walk struct {
	walker *walker
	epoch  uint64
}

func (dev *Device) walk(roots ...*Array) walk {
	s := &dev.walker
	s.epoch++
	clear(s.nodes)
	clear(s.tables)
	s.nodes, s.tables = s.nodes[:0], s.tables[:0]
	for _, root := range roots {
		s.descend(root)
		root.visit.root = true
	}
	w := walk{s, s.epoch}
	for _, table := range s.tables {
		v := w.include(table)
		v.edges++
		v.lookup = true
	}
	return w
}

func (s *walker) descend(a *Array) {
	if a.visit.epoch == s.epoch {
		return
	}
	a.visit = visit{epoch: s.epoch}
	for _, arg := range a.operands() {
		s.descend(arg)
		arg.visit.edges++
	}
	if a.table != nil {
		s.tables = append(s.tables, a.table)
	}
	s.nodes = append(s.nodes, a)
}

func (w walk) current() *walker {
	if w.epoch != w.walker.epoch {
		panic("a walk of the graph was used after the next one began")
	}
	return w.walker
}

func (w walk) len() int { return len(w.current().nodes) }

// nodes yields the nodes in order.
func (w walk) nodes(yield func(*Array) bool) {
	for i := range w.len() {
		if !yield(w.current().nodes[i]) {
			return
		}
	}
}

func (w walk) reached(a *Array) bool { return a.visit.epoch == w.current().epoch }

// of gives the walk's record of a node that it reached.
func (w walk) of(a *Array) *visit {
	if !w.reached(a) {
		panic("a walk of the graph was asked about a node that it did not reach")
	}
	return &a.visit
}

// include is like of, but starts a record for a node that the walk did not reach.
func (w walk) include(a *Array) *visit {
	if !w.reached(a) {
		a.visit = visit{epoch: w.epoch}
	}
	return &a.visit
}

// markShared finds the nodes that are still needed after the launch, whose buffers it must not overwrite.
// A node is needed if it has more references than the walk's edges, or if a needed node reads it.
//
// A root that the launch stores is an exception. In a = a * 2 the variable still holds the product
// afterwards, but the product then has its own elements and no longer reads the old a.
func (w walk) markShared(storingRoots bool) {
	s := w.current()
	for _, a := range slices.Backward(s.nodes) {
		if storingRoots && a.visit.root {
			continue
		}
		a.visit.shared = a.visit.shared || a.refs > a.visit.edges
		if !a.visit.shared {
			continue
		}
		for _, arg := range a.operands() {
			arg.visit.shared = true
		}
		if a.table != nil {
			a.table.visit.shared = true
		}
	}
	for _, table := range s.tables {
		table.visit.shared = table.visit.shared || table.refs > table.visit.edges
	}
}

// weight is the exact weight of the walked graph.
func (w walk) weight() weight {
	var total weight
	for a := range w.nodes {
		total = total.plus(a.ownWeight())
	}
	return total
}

// readsBuffers reports whether the walked graph has any source but generators.
func (w walk) readsBuffers() bool {
	return slices.ContainsFunc(w.current().nodes, func(a *Array) bool { return a.kind == ir.Load || a.kind == ir.Gather })
}

// Same reports whether two arrays are computed alike from the same elements. It gives up on a large graph.
func Same(a, b *Array) bool {
	budget := 256
	var same func(a, b *Array) bool
	same = func(a, b *Array) bool {
		budget--
		return a == b || (budget > 0 && a.kind == b.kind && a.typ == b.typ && a.layout == b.layout && a.op == b.op && a.scalar == b.scalar &&
			a.storage == b.storage && a.table == b.table && slices.EqualFunc(a.operands(), b.operands(), same))
	}
	return same(a, b)
}
