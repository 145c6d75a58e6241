package gpu

import (
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/kernels"
)

// Array is a node of the lazy graph: a view of a buffer (kind Load), a generator, or an operation
// on other arrays that broadcast to its shape. Computing a node turns it into a view.
type Array struct {
	dev *Device
	typ ir.Type
	layout

	kind    ir.Kind
	op      *kernels.Op
	args    [3]*Array
	arity   int
	table   *Array    // Gather: a stored, contiguous array
	scalar  ir.Scalar // Constant and Uniform
	storage *storage  // Load
	slot    int       // this node's place in storage.views

	refs      int    // holders of every kind: names, temporaries and other nodes
	names     int    // holders through Keep
	evaluated bool   // it has been part of a launch without being stored
	counted   uint64 // the census that has it
	visit     visit
}

// Type is the element type.
func (a *Array) Type() ir.Type { return a.typ }

// Rank is the number of dimensions.
func (a *Array) Rank() int { return a.rank }

// Dim is the length of one axis.
func (a *Array) Dim(axis int) int { return int(a.dims[axis]) }

// Shape is the length of each axis.
func (a *Array) Shape() []int {
	sizes := make([]int, a.rank)
	for i := range sizes {
		sizes[i] = a.Dim(i)
	}
	return sizes
}

// Size is the number of elements.
func (a *Array) Size() int { return int(a.size()) }

// Stored reports whether there is nothing left to compute.
func (a *Array) Stored() bool { return a.kind == ir.Load || a.size() == 0 }

func (a *Array) bytes() int64 { return a.size() * int64(a.typ.Size()) }

func (a *Array) operands() []*Array { return a.args[:a.arity] }

// Keep makes the array live until a matching Release.
func (a *Array) Keep() {
	a.refs++
	a.names++
}

// Release undoes a Keep.
func (a *Array) Release() {
	a.names--
	a.unref()
}

func (a *Array) unref() {
	if a.refs--; a.refs == 0 {
		a.dropSources()
	}
}

// dropSources lets go of everything that the elements come from. Graphs are bounded, so the
// recursion is too.
func (a *Array) dropSources() {
	for _, arg := range a.operands() {
		arg.unref()
	}
	if a.table != nil {
		a.table.unref()
	}
	if a.storage != nil {
		a.dev.detach(a)
	}
	a.args, a.arity, a.table, a.op = [3]*Array{}, 0, nil, nil
}

// becomeView makes the node a dense view of the storage, which holds its elements.
func (a *Array) becomeView(s *storage) {
	// The storage may be an operand's, so it must not fall free in between.
	s.pins++
	a.dropSources()
	s.pins--
	a.kind, a.layout = ir.Load, denseLayout(a.shape)
	a.dev.census.restart()
	s.attach(a)
}

// add registers a new node as a temporary. An empty one needs no sources.
func (d *Device) add(a *Array) *Array {
	if a.size() == 0 {
		*a = Array{typ: a.typ, layout: layout{shape: a.shape}, kind: ir.Constant}
	}
	a.dev = d
	d.growth.note(a)
	for _, arg := range a.operands() {
		arg.refs++
	}
	if a.table != nil {
		a.table.refs++
	}
	if a.storage != nil {
		a.storage.attach(a)
	}
	return d.Hold(a)
}

// constant is one element repeated. With rank 0 it combines with any shape.
func (d *Device) constant(t ir.Type, s shape, element ir.Scalar) *Array {
	return d.add(&Array{typ: t, layout: layout{shape: s}, kind: ir.Constant, scalar: element})
}

// positions is the places that a layout addresses.
func (d *Device) positions(l layout) *Array {
	return d.add(&Array{typ: ir.I64, layout: l, kind: ir.Index})
}

// indices is 0, 1, 2, ... in row-major order.
func (d *Device) indices(s shape) *Array { return d.positions(denseLayout(s)) }

// empty is a stored, dense array with any contents.
func (d *Device) empty(t ir.Type, s shape) (*Array, error) {
	a := &Array{typ: t, layout: denseLayout(s), kind: ir.Load}
	if a.size() > 0 {
		var err error
		if a.storage, err = d.allocate(a.bytes()); err != nil {
			return nil, err
		}
	}
	return d.add(a), nil
}

// Number is a plain number on the host. Its Type is Bool, F64 or C128.
type Number struct {
	Type  ir.Type
	Value complex128
}

// Value is an array or, if Array is nil, a number.
type Value struct {
	Array *Array
	Number
}

// Of wraps an array.
func Of(a *Array) Value { return Value{Array: a} }

// Real wraps a real number.
func Real(x float64) Value { return Value{Number: Number{ir.F64, complex(x, 0)}} }

func (v Value) operand() kernels.Operand {
	if v.Array != nil {
		return kernels.Operand{Type: v.Array.typ}
	}
	x := real(v.Value)
	return kernels.Operand{Type: v.Type, Number: true, Whole: !v.Type.IsComplex() && x < 1<<63 && float64(ir.Truncate(x)) == x}
}
