package emit

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Buffer is a buffer of the nest, with what lowering knows of who may write it.
type Buffer struct {
	Index   int
	Depth   int // of the call that owns it
	Given   bool
	Dims    []nest.Reg // of the script's array, if it is one
	Changes bool       // a variable of the owner writes it
	Exposed bool       // a function has borrowed it from the loop's own frame
	Writes  int        // that have been lowered
}

// Outlasts reports whether the buffer stays as it is for as long as the variables of a call at some depth live.
func (b *Buffer) Outlasts(depth int) bool { return (b.Given && !b.Changes) || b.Depth < depth }

// Memory is told of each use of a buffer, so that it can find the dependences between iterations.
type Memory interface {
	// Record gives an access the number by which its loads or stores name it.
	Record(access nest.Access) int
	// BeforeLoad comes before an element is read.
	BeforeLoad(access int, b *Buffer, position nest.Reg)
	// BeforeStore reports whether the write of an element is to go ahead. One that repeats may meet its own element again.
	BeforeStore(access int, b *Buffer, position, x nest.Reg, repeats bool) bool
	// Overwrites comes once before all the stores of a write.
	Overwrites(b *Buffer)
	// FillsPrivately says that each iteration of the loops under way fills a scratch buffer for itself.
	FillsPrivately(b *Buffer)
	// IsBeingWritten reports whether an array is a view of the one that the statement under way assigns to.
	IsBeingWritten(a *Array) bool
}

// NewBuffer adds a buffer for an array from outside the loop.
func (e *Arrays) NewBuffer(t ir.Type, name string) *Buffer {
	return &Buffer{Index: e.Buffer(nest.Buffer{Type: t, Name: name}), Depth: e.CallDepth}
}

// NewScratch adds a buffer that the run provides, with a part for each worker.
func (e *Arrays) NewScratch(t ir.Type, name string) *Buffer {
	return &Buffer{Index: e.Buffer(nest.Buffer{Type: t, Name: name, Capacity: e.Input(ir.I64, "")}), Depth: e.CallDepth}
}

// PlaceIn gives the running worker's part of a scratch buffer.
func (e *Arrays) PlaceIn(b *Buffer, dims []nest.Reg) *Array {
	scratch, size := &e.Nest.Buffers[b.Index], e.Size(dims)
	scratch.Sizes = append(scratch.Sizes, size)
	if e.Depth(size) > 0 {
		e.guards.GuardRoom(size, scratch.Capacity)
	}
	e.memory.FillsPrivately(b)
	return e.Whole(b, e.Op(ops.Mul, e.Worker(), e.Nest.Buffers[b.Index].Capacity), dims, nil)
}

// NoteAccess gives the access its number.
func (e *Arrays) NoteAccess(a *Array, writes bool) int { return e.memory.Record(e.access(a, writes)) }

// store writes an element of a script's array.
func (e *Arrays) store(access int, b *Buffer, position, x nest.Reg, repeats bool) {
	if e.memory.BeforeStore(access, b, position, x, repeats) {
		e.Store(b.Index, position, x)
	}
}

// CopyInto stores an array in a view of the same dims that it does not read out of place.
func (e *Arrays) CopyInto(target, a *Array) {
	v := target.View
	if from := a.View; from != nil && from.Buffer == v.Buffer && from.Offset == v.Offset && slices.Equal(from.Strides, v.Strides) {
		return
	}
	e.memory.Overwrites(v.Buffer)
	access := e.NoteAccess(target, true)
	if target.flat != nil && a.flat != nil {
		e.Each(nest.AnyOrder, []nest.Reg{e.Size(target.Dims)}, func(index []nest.Reg) {
			e.store(access, v.Buffer, e.Op(ops.Add, v.Offset, index[0]), a.flat(index[0]), false)
		})
		return
	}
	e.Each(nest.AnyOrder, target.Dims, func(index []nest.Reg) {
		e.store(access, v.Buffer, e.Position(v, index), a.At(index), false)
	})
}

// Copied computes an array into scratch memory.
func (e *Arrays) Copied(a *Array) *Array {
	target := e.PlaceIn(e.NewScratch(a.Type, ""), a.Dims)
	e.CopyInto(target, a)
	target.Items = a.Items
	return target
}

// Stored gives an array that has a View, and copies one that has none.
func (e *Arrays) Stored(a *Array) *Array {
	if a.View != nil {
		return a
	}
	return e.Copied(a)
}

// Reusable stores an array whose elements will be read many times, unless they are cheap.
func (e *Arrays) Reusable(a *Array) *Array {
	switch {
	case a.Cost <= 1 || e.Domain != nil:
		return a
	case e.FitsRegisters(a):
		held := e.InRegisters(a.Type, e.Elements(a))
		held.Items = a.Items
		return held
	}
	return e.Stored(a)
}

// PrepareCopy gives what copies an array into a view, having read it in full first if they overlap.
func (e *Arrays) PrepareCopy(target, a *Array) func() {
	written := e.access(target, true)
	overlaps := func(read *Array) bool {
		return read.View.Buffer == target.View.Buffer && !e.Disjoint(written, e.access(read, false))
	}
	elsewhere := func(read *Array) bool {
		return overlaps(read) && (read.View.Offset != target.View.Offset || !slices.Equal(read.View.Strides, target.View.Strides))
	}
	if slices.ContainsFunc(a.Moved, overlaps) || slices.ContainsFunc(a.Aligned, elsewhere) {
		a = e.Copied(a)
	}
	return func() { e.CopyInto(target, a) }
}
