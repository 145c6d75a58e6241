package graph

import "github.com/clrepl/clrepl/kernels/ir"

// NarrowMatrix is the side below which most of a tile would be empty, while a strided read finds
// its neighbours in the cache.
const NarrowMatrix = 8

// Transposition is a pending copy of a stored matrix's transpose. It is stored in tiles before any launch reads it,
// while a matrix product can read the Source, and save the copy.
func (dev *Device) Transposition(a *Array) *Array {
	checkpoint, view := dev.Checkpoint(), dev.Relaid(a, a.layout.Permuted([]int{1, 0}))
	node := dev.newNode(a.typ, ir.Convert, &view.layout.Shape)
	node.args[0], node.arity = view, 1
	return dev.ReleaseExcept(checkpoint, dev.add(node))
}

// Source is the view that a pending Transposition copies, or else the array itself.
func (a *Array) Source() *Array {
	if a.isTransposition() {
		return a.args[0]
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

func (dev *Device) storeTransposition(a *Array) error {
	defer dev.ReleaseSince(dev.Checkpoint())
	view := a.args[0]
	result, err := dev.Transposed(dev.Relaid(view, view.layout.Permuted([]int{1, 0})))
	if err == nil {
		a.becomeView(result.storage)
	}
	return err
}
