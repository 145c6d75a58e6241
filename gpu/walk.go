package gpu

import "github.com/clrepl/clrepl/internal/ir"

// visit is what the latest walk found out about a node.
type visit struct {
	epoch  uint64
	edges  int // references from within the walk
	root   bool
	shared bool // something outside the walk can still reach the node
	lookup bool // it is read as the table of a Gather
	varies bool // it depends on what a repeated iteration starts from
	instr  uint16
	image  *Array // its counterpart in a copy of the graph
}

// walk lists each node of a graph once, operands first. A device has one, so a new walk ends the last.
type walk struct {
	epoch  uint64
	nodes  []*Array
	tables []*Array // read by position, so not among the nodes unless also an operand
}

func (w *walk) start(roots ...*Array) []*Array {
	w.epoch++
	clear(w.nodes)
	clear(w.tables)
	w.nodes, w.tables = w.nodes[:0], w.tables[:0]
	for _, root := range roots {
		w.descend(root)
		root.visit.root = true
	}
	for _, table := range w.tables {
		if !w.reached(table) {
			table.visit = visit{epoch: w.epoch}
		}
		table.visit.edges++
		table.visit.lookup = true
	}
	return w.nodes
}

func (w *walk) reached(a *Array) bool { return a.visit.epoch == w.epoch }

func (w *walk) descend(a *Array) {
	if w.reached(a) {
		return
	}
	a.visit = visit{epoch: w.epoch}
	for _, arg := range a.operands() {
		w.descend(arg)
		arg.visit.edges++
	}
	if a.table != nil {
		w.tables = append(w.tables, a.table)
	}
	w.nodes = append(w.nodes, a)
}

// markShared finds the nodes that outlive the launch in their present form. That is never so of
// roots that are about to be stored; any other reference that ends with the launch must be in edges.
func (w *walk) markShared(storingRoots bool) {
	for i := len(w.nodes) - 1; i >= 0; i-- {
		a := w.nodes[i]
		if storingRoots && a.visit.root {
			continue
		}
		if a.visit.shared = a.visit.shared || a.refs > a.visit.edges; !a.visit.shared {
			continue
		}
		for _, arg := range a.operands() {
			arg.visit.shared = true
		}
		if a.table != nil {
			a.table.visit.shared = true
		}
	}
	for _, table := range w.tables {
		table.visit.shared = table.visit.shared || table.refs > table.visit.edges
	}
}

// weight is the exact weight of the walked graph.
func (w *walk) weight() weight {
	var total weight
	for _, a := range w.nodes {
		total = total.plus(a.ownWeight())
	}
	return total
}

// readsBuffers reports whether the walked graph has any source but generators.
func (w *walk) readsBuffers() bool {
	for _, a := range w.nodes {
		if a.kind == ir.Load || a.kind == ir.Gather {
			return true
		}
	}
	return false
}
