package graph

import (
	"fmt"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// maxCopiedGenerator is the most nodes that a slice recomputes rather than stores. It covers
	// range, linspace and randn.
	maxCopiedGenerator = 16
	// From largeFormula elements on, memory takes longer than a kernel's arithmetic. So the first recomputedSlices of a cheap formula with
	// up to recomputedLoads are computed where they are used, as in the difference of a flux.
	largeFormula, recomputedSlices, recomputedLoads = 1 << 20, 2, 4
	// NarrowMatrix is the side below which most of a tile would be empty, while a strided read finds its neighbours in the cache.
	NarrowMatrix = 8
)

// Remap copies the graph with every leaf's layout changed, which is how a slice or a reshape
// becomes index arithmetic. The change sees each layout broadcast to a's shape.
func (dev *Device) Remap(a *Array, change func(Layout) Layout) *Array {
	if a.arity == 0 && a.addressed() { // a stored array, most often
		image := dev.newNode(a.typ, a.kind, &a.layout.Shape)
		image.line = a.line
		image.scalar, image.storage, image.layout = a.scalar, a.storage, change(a.layout.broadcastTo(a.layout.Shape))
		return dev.add(image)
	}
	s := change(DenseLayout(a.layout.Shape)).Shape
	checkpoint, w := dev.Checkpoint(), dev.walk(a)
	for node := range w.nodes {
		if node.kind == ir.Constant && node.layout.Rank == 0 && node != a {
			w.of(node).image = node
			continue
		}
		image := &Array{
			typ: node.typ, layout: Layout{Shape: s}, kind: node.kind, op: node.op, arity: node.arity,
			table: node.table, scalar: node.scalar, storage: node.storage, line: node.line,
		}
		for i, arg := range node.operands() {
			image.args[i] = w.of(arg).image
		}
		if node.addressed() {
			image.layout = change(node.layout.broadcastTo(a.layout.Shape))
		}
		w.of(node).image = dev.add(image)
	}
	return dev.ReleaseExcept(checkpoint, w.of(a).image)
}

// addressed reports whether the node's layout says where its elements come from.
func (a *Array) addressed() bool {
	return a.kind == ir.Load || a.kind == ir.Index || a.kind == ir.Uniform
}

// ViewOf changes an array's layout. A pending array is computed first, because x[1:] - x[:-1] would
// otherwise compute x twice. Generators such as range, and arrays too large to store, stay pending.
func (dev *Device) ViewOf(a *Array, change func(Layout) Layout) (*Array, error) {
	if a.arity > 0 && dev.Fits(a) {
		if w := dev.walk(a); w.len() > maxCopiedGenerator || w.readsBuffers() {
			if err := dev.Compute(a); err != nil {
				return nil, err
			}
		}
	}
	return dev.Remap(a, change), nil
}

// Relaid views the elements under an array, which is stored or has no operands, in another layout.
func (dev *Device) Relaid(a *Array, l Layout) *Array {
	return dev.Remap(a, func(Layout) Layout { return l })
}

// Slice applies ranges to the leading axes. At least one axis must remain; Element reads one element.
func (a *Array) Slice(ranges ...Range) (*Array, error) {
	if err := a.layout.CheckRanges(ranges); err != nil {
		return nil, err
	}
	sliced := func(l Layout) Layout { return l.Sliced(ranges) }
	if a.arity > 0 && a.size() >= largeFormula && a.slices < recomputedSlices && !a.device.IsHost() && a.device.walk(a).isCheap() {
		a.slices++
		return a.device.Remap(a, sliced), nil
	}
	return a.device.ViewOf(a, sliced)
}

// isCheap reports whether the graph is a few simple operations on a few arrays.
func (w walk) isCheap() bool {
	loads := 0
	for node := range w.nodes {
		if node.kind == ir.Gather || node.kind == ir.Uniform || (node.op != nil && (node.op.ULP > 0 || node.typ.IsComplex())) {
			return false
		}
		if node.kind == ir.Load {
			loads++
		}
	}
	return loads <= recomputedLoads && w.len() <= maxCopiedGenerator
}

// Permute makes axes[i] the i-th axis, as a view. axes must name each axis once.
func (a *Array) Permute(axes ...int) (*Array, error) {
	if err := a.device.storeIfViewedAgain(a); err != nil {
		return nil, err
	}
	return a.device.ViewOf(a, func(l Layout) Layout { return l.Permuted(axes) })
}

// storeIfViewedAgain counts a view of all of a named array as an evaluation. The view is a copy of its formula,
// so storeReused would never see the array itself, and x @ w in a loop would compute x each time.
func (dev *Device) storeIfViewedAgain(a *Array) error {
	if !a.isNamed || !a.isCostly() || a.isTransposition() {
		return nil
	}
	if !a.evaluated || !dev.Fits(a) {
		a.evaluated = true
		return nil
	}
	return dev.Compute(a)
}

// Reshape keeps the elements in row-major order.
func (a *Array) Reshape(sizes ...int) (*Array, error) {
	s, err := NewShape(sizes)
	if err != nil {
		return nil, err
	}
	if s.Size() != a.size() {
		return nil, fmt.Errorf("cannot reshape %d elements to %s, which has %d", a.size(), s, s.Size())
	}
	return a.device.Reshape(a, s)
}

// Reshape is Array.Reshape for a shape that has been checked.
func (dev *Device) Reshape(a *Array, s Shape) (*Array, error) {
	if s == a.layout.Shape {
		return a, nil
	}
	if err := dev.storeIfViewedAgain(a); err != nil {
		return nil, err
	}
	if a.arity == 0 && a.addressed() {
		if l, ok := a.layout.broadcastTo(a.layout.Shape).reshaped(s); ok {
			return dev.Relaid(a, l), nil
		}
	}
	for node := range dev.walk(a).nodes {
		if _, ok := node.layout.broadcastTo(a.layout.Shape).reshaped(s); node.addressed() && !ok {
			var err error
			a, err = dev.Dense(a)
			if err != nil {
				return nil, err
			}
			break
		}
	}
	return dev.bounded(dev.Remap(a, func(l Layout) Layout {
		l, _ = l.reshaped(s)
		return l
	}))
}

// Transposition is a pending copy of a stored matrix's transpose. It is stored in tiles before any launch reads it,
// while a matrix product can read the Source, and save the copy.
func (dev *Device) Transposition(a *Array) *Array {
	checkpoint, view := dev.Checkpoint(), dev.Relaid(a, a.layout.Permuted([]int{1, 0}))
	node := dev.newNode(a.typ, ir.Convert, &view.layout.Shape)
	node.args[0], node.arity = view, 1
	view.storage.transposed = node
	return dev.ReleaseExcept(checkpoint, dev.add(node))
}

// Source looks through the host's pending copies: a Transposition, and the conjugate of real numbers.
func (a *Array) Source() *Array {
	for a.isTransposition() || (a.kind == ir.Apply && a.op.Code() == ops.Conj && !a.typ.IsComplex() && a.device.IsHost()) {
		a = a.args[0]
	}
	return a
}

func (a *Array) isTransposition() bool {
	if a.kind != ir.Convert || a.Rank() != 2 || !a.device.IsHost() {
		return false
	}
	view := a.args[0]
	return view.kind == ir.Load && view.typ == a.typ && view.layout.Shape == a.layout.Shape &&
		view.layout.Strides[0] == 1 && view.layout.Strides[1] != 0 && min(a.Dim(0), a.Dim(1)) >= NarrowMatrix
}

// Transposed stores each matrix of an array transposed, in tiles.
func (dev *Device) Transposed(a *Array) (*Array, error) {
	checkpoint, s, last := dev.Checkpoint(), a.layout.Shape, a.Rank()-1
	rows, columns := s.Dims[last-1], s.Dims[last]
	s.Dims[last-1], s.Dims[last] = columns, rows
	src, err := dev.Dense(a)
	if err != nil {
		return nil, err
	}
	result, err := dev.Empty(a.typ, s)
	if err != nil {
		return nil, err
	}
	err = dev.RunAlgorithm(func(w ir.Workspace) error {
		return dev.engine.Transpose(w, a.typ, result.Buffer(), src.Buffer(), a.size()/(rows*columns), rows, columns)
	})
	if err != nil {
		return nil, err
	}
	return dev.ReleaseExcept(checkpoint, result), nil
}

// storeTranspositions stores those among the arrays, which may also be nil or released. It comes before whatever may replace
// their source: unlike a formula, they cannot take over its buffer afterwards, and would need a third.
func (dev *Device) storeTranspositions(arrays ...*Array) error {
	for _, a := range arrays {
		if a == nil || a.refs == 0 || !a.isTransposition() {
			continue
		}
		if err := dev.storeTransposition(a); err != nil {
			return err
		}
	}
	return nil
}

func (dev *Device) storeTransposition(a *Array) error {
	defer dev.ReleaseSince(dev.Checkpoint())
	view := a.args[0]
	result, err := dev.Transposed(dev.Relaid(view, view.layout.Permuted([]int{1, 0})))
	if err == nil {
		a.becomeView(result.storage)
	}
	return err
}
