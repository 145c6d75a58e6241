package graph

import (
	"github.com/clrepl/clrepl/gpu/profile"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Array is a node of the graph: a view of a buffer (kind Load), a generator, or an operation on other nodes that
// broadcast to its shape. Computing a node turns it into a view.
type Array struct {
	// Every operation makes one. The pointers come first, since the garbage collector reads only as far as the last.
	device   *Device
	op       *ops.Op
	args     [3]*Array
	table    *Array        // Gather: a stored, contiguous array
	storage  *storage      // Load
	snapshot *snapshot     // Load
	line     *profile.Line // that wrote it, under a profile
	visit    visit

	layout Layout
	scalar ir.Scalar // Constant and Uniform
	slot   int       // this node's place in storage.views

	refs       int    // holders of every kind: names, temporaries and other nodes
	names      int    // holders through Keep
	boundEpoch uint64 // of the weightBound that last counted it
	typ        ir.Type
	kind       ir.Kind
	arity      uint8
	slices     uint8 // that have copied its formula
	isNamed    bool  // some of the names are the user's variables; see SetComposing
	evaluated  bool  // it has been part of a launch without being stored
	declined   bool  // storing it ahead of a launch has been tried
}

// Type is the element type.
func (a *Array) Type() ir.Type { return a.typ }

// Dim is the length of one axis.
func (a *Array) Dim(axis int) int { return int(a.layout.Dims[axis]) }

// Rank is the number of dimensions.
func (a *Array) Rank() int { return a.layout.Rank }

// Shape is the rank with the length of each axis.
func (a *Array) Shape() Shape { return a.layout.Shape }

// Dims is the length of each axis. The caller must not change it.
func (a *Array) Dims() []int64 { return a.layout.Dims[:a.layout.Rank] }

// Sizes is a copy of Dims, as ints.
func (a *Array) Sizes() []int {
	sizes := make([]int, a.Rank())
	for i := range sizes {
		sizes[i] = a.Dim(i)
	}
	return sizes
}

// Size is the number of elements.
func (a *Array) Size() int { return int(a.size()) }

// String gives the shape, as in [2, 3].
func (a *Array) String() string { return a.layout.String() }

// Stored reports whether there is nothing left to compute.
func (a *Array) Stored() bool { return a.kind == ir.Load || a.size() == 0 }

// IsOnes reports whether the array is known to be all ones without being computed.
func (a *Array) IsOnes() bool {
	if a.kind == ir.Convert {
		return a.args[0].IsOnes()
	}
	return a.kind == ir.Constant && a.scalar == ir.NewScalar(a.typ, 1)
}

// Device is where the array lives.
func (a *Array) Device() *Device { return a.device }

// Layout is the node's shape and, once it is stored, where its elements lie. The caller must not change it.
func (a *Array) Layout() *Layout { return &a.layout }

func (a *Array) size() int64 { return ir.Product(a.Dims()) }

func (a *Array) bytes() int64 { return a.size() * int64(a.typ.Size()) }

func (a *Array) operands() []*Array { return a.args[:a.arity] }

// becomeView makes the node a dense view of the storage, which holds its elements.
func (a *Array) becomeView(s *storage) {
	// The storage may be an operand's, so it must not fall free in between.
	s.pins++
	a.dropSources()
	s.pins--
	a.kind, a.layout = ir.Load, DenseLayout(a.layout.Shape)
	a.device.bound.restart()
	a.device.attach(a, s)
}

// newNode sets single fields, which costs less than copying a whole node into place.
func (dev *Device) newNode(t ir.Type, kind ir.Kind, s *Shape) *Array {
	a := new(Array)
	a.typ, a.kind, a.layout.Shape = t, kind, *s
	return a
}

// add registers a new node as a temporary. An empty one needs no sources.
func (dev *Device) add(a *Array) *Array {
	if a.size() == 0 {
		*a = Array{typ: a.typ, layout: Layout{Shape: a.layout.Shape}, kind: ir.Constant}
	}
	a.device = dev
	if dev.profile != nil && a.line == nil {
		a.line = dev.profile.Current()
	}
	for _, arg := range a.operands() {
		arg.refs++
	}
	if a.table != nil {
		a.table.refs++
	}
	if a.storage != nil {
		dev.attach(a, a.storage)
	}
	return dev.Hold(a)
}

// Constant is one element repeated. With rank 0 it combines with any shape.
func (dev *Device) Constant(t ir.Type, s Shape, element ir.Scalar) *Array {
	a := dev.newNode(t, ir.Constant, &s)
	a.scalar = element
	return dev.add(a)
}

// Positions is the places that a layout addresses.
func (dev *Device) Positions(l Layout) *Array {
	return dev.add(&Array{typ: ir.I64, layout: l, kind: ir.Index})
}

// Indices is 0, 1, 2, ... in row-major order.
func (dev *Device) Indices(s Shape) *Array { return dev.Positions(DenseLayout(s)) }

// Empty is a stored, dense array with any contents.
func (dev *Device) Empty(t ir.Type, s Shape) (*Array, error) {
	a := &Array{typ: t, layout: DenseLayout(s), kind: ir.Load}
	if a.size() > 0 {
		var err error
		a.storage, err = dev.allocate(a.bytes())
		if err != nil {
			return nil, err
		}
	}
	return dev.add(a), nil
}

// Buffer holds the elements of a stored array.
func (a *Array) Buffer() *ir.Buffer { return a.storage.buffer }
