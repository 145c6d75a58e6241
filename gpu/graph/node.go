package graph

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Node is an array: a view of a buffer (kind Load), a generator, or an operation on other nodes that
// broadcast to its shape. Computing a node turns it into a view.
// gpu.Array is defined by this type, so an exported field here would be public.
type Node struct {
	graph  *Graph
	typ    ir.Type
	layout Layout

	kind     ir.Kind
	op       *ops.Op
	args     [3]*Node
	arity    int
	table    *Node     // Gather: a stored, contiguous array
	scalar   ir.Scalar // Constant and Uniform
	storage  *storage  // Load
	snapshot *snapshot // Load
	slot     int       // this node's place in storage.views

	refs       int    // holders of every kind: names, temporaries and other nodes
	names      int    // holders through Keep
	evaluated  bool   // it has been part of a launch without being stored
	declined   bool   // storing it ahead of a launch has been tried
	boundEpoch uint64 // of the weightBound that last counted it
	visit      visit
}

// Type is the element type.
func (a *Node) Type() ir.Type { return a.typ }

// Dim is the length of one axis.
func (a *Node) Dim(axis int) int { return int(a.layout.Dims[axis]) }

// Stored reports whether there is nothing left to compute.
func (a *Node) Stored() bool { return a.kind == ir.Load || a.size() == 0 }

// IsOnes reports whether the array is known to be all ones without being computed.
func (a *Node) IsOnes() bool {
	if a.kind == ir.Convert {
		return a.args[0].IsOnes()
	}
	return a.kind == ir.Constant && a.scalar == ir.NewScalar(a.typ, 1)
}

// Graph is the graph that the node belongs to.
func (a *Node) Graph() *Graph { return a.graph }

// Layout is the node's shape and, once it is stored, where its elements lie. The caller must not change it.
func (a *Node) Layout() *Layout { return &a.layout }

func (a *Node) size() int64 { return a.layout.Size() }

func (a *Node) bytes() int64 { return a.size() * int64(a.typ.Size()) }

func (a *Node) operands() []*Node { return a.args[:a.arity] }

// becomeView makes the node a dense view of the storage, which holds its elements.
func (a *Node) becomeView(s *storage) {
	// The storage may be an operand's, so it must not fall free in between.
	s.pins++
	a.dropSources()
	s.pins--
	a.kind, a.layout = ir.Load, DenseLayout(a.layout.Shape)
	a.graph.bound.restart()
	a.graph.attach(a, s)
}

// add registers a new node as a temporary. An empty one needs no sources.
func (g *Graph) add(a *Node) *Node {
	if a.size() == 0 {
		*a = Node{typ: a.typ, layout: Layout{Shape: a.layout.Shape}, kind: ir.Constant}
	}
	a.graph = g
	for _, arg := range a.operands() {
		arg.refs++
	}
	if a.table != nil {
		a.table.refs++
	}
	if a.storage != nil {
		g.attach(a, a.storage)
	}
	return g.Hold(a)
}

// Constant is one element repeated. With rank 0 it combines with any shape.
func (g *Graph) Constant(t ir.Type, s Shape, element ir.Scalar) *Node {
	return g.add(&Node{typ: t, layout: Layout{Shape: s}, kind: ir.Constant, scalar: element})
}

// Positions is the places that a layout addresses.
func (g *Graph) Positions(l Layout) *Node {
	return g.add(&Node{typ: ir.I64, layout: l, kind: ir.Index})
}

// Indices is 0, 1, 2, ... in row-major order.
func (g *Graph) Indices(s Shape) *Node { return g.Positions(DenseLayout(s)) }

// Empty is a stored, dense array with any contents.
func (g *Graph) Empty(t ir.Type, s Shape) (*Node, error) {
	a := &Node{typ: t, layout: DenseLayout(s), kind: ir.Load}
	if a.size() > 0 {
		var err error
		a.storage, err = g.allocate(a.bytes())
		if err != nil {
			return nil, err
		}
	}
	return g.add(a), nil
}

// Buffer holds the elements of a stored array.
func (a *Node) Buffer() *ir.Buffer { return a.storage.buffer }
