package emit

import (
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// View is where the elements of a stored array lie.
type View struct {
	Buffer  *Buffer
	Offset  nest.Reg
	Strides []nest.Reg
	// Box says, for each axis of the array that the buffer holds, what the view takes of it. It is nil if that is not known.
	Box []span
}

// span starts at an index, and goes by a step along an axis of the view. A step of 0 takes just that index.
type span struct {
	first nest.Reg
	axis  int
	step  int64
}

// Cut is what a subscript takes of an axis.
type Cut struct {
	First, Count, Step nest.Reg
	drops              bool
}

// Whole is all of the array in a buffer, which is dense if there are no strides.
func (e *Arrays) Whole(b *Buffer, offset nest.Reg, dims, strides []nest.Reg) *Array {
	v := &View{Buffer: b, Offset: offset, Strides: strides}
	for axis := range dims {
		v.Box = append(v.Box, span{e.Int(0), axis, 1})
		if strides == nil {
			v.Strides = append(v.Strides, e.Size(dims[axis+1:]))
		}
	}
	return e.viewed(v, dims)
}

func (e *Arrays) viewed(v *View, dims []nest.Reg) *Array {
	a := &Array{Type: e.Nest.Buffers[v.Buffer.Index].Type, Dims: dims, View: v}
	load := func(position nest.Reg) nest.Reg {
		access := e.NoteAccess(a, false)
		if !e.probing {
			e.memory.BeforeLoad(access, v.Buffer, position)
		}
		if e.Domain != nil && len(dims) > 0 {
			return e.LoadInvariant(v.Buffer.Index, position)
		}
		return e.Load(v.Buffer.Index, position)
	}
	a.Aligned, a.At = []*Array{a}, func(index []nest.Reg) nest.Reg { return load(e.Position(v, index)) }
	for axis, stride := range v.Strides {
		if dims[axis] != e.Int(1) && stride != e.Size(dims[axis+1:]) {
			return a
		}
	}
	a.flat = func(number nest.Reg) nest.Reg { return load(e.Op(ops.Add, v.Offset, number)) }
	return a
}

// Position is where the element with an index lies in the buffer of a view.
func (e *Builder) Position(v *View, index []nest.Reg) nest.Reg {
	position := v.Offset
	for axis, i := range index {
		position = e.Op(ops.Add, position, e.Op(ops.Mul, i, v.Strides[axis]))
	}
	return position
}

func (e *Arrays) access(a *Array, writes bool) nest.Access {
	access := nest.Access{Buffer: a.View.Buffer.Index, Writes: writes}
	if !a.View.Buffer.Changes {
		return access
	}
	for _, s := range a.View.Box {
		first, last := s.first, s.first
		if s.step != 0 {
			last = e.Op(ops.Add, first, e.Op(ops.Mul, e.Op(ops.Sub, a.Dims[s.axis], e.Int(1)), e.Int(s.step)))
		}
		if s.step < 0 {
			first, last = last, first
		}
		access.Box = append(access.Box, e.Span(first, last))
	}
	return access
}

// All is the cut that takes a whole axis.
func (e *Arrays) All(size nest.Reg) Cut { return Cut{First: e.Int(0), Count: size, Step: e.Int(1)} }

// Sliced applies cuts to the leading axes. If they drop all, the result has no dims, and At reads its element.
func (e *Arrays) Sliced(a *Array, cuts []Cut) *Array {
	var dims []nest.Reg
	axes := make([]int, a.Rank())
	for axis, size := range a.Dims {
		if axis >= len(cuts) {
			cuts = append(slices.Clip(cuts), e.All(size))
		}
		axes[axis] = len(dims)
		if !cuts[axis].drops {
			dims = append(dims, cuts[axis].Count)
		}
	}
	if a.View == nil {
		return e.Remapped(a, dims, func(index []nest.Reg) (from []nest.Reg) {
			for axis, c := range cuts {
				from = append(from, c.First)
				if !c.drops {
					from[axis] = e.Op(ops.Add, c.First, e.Op(ops.Mul, index[axes[axis]], c.Step))
				}
			}
			return from
		})
	}
	v := &View{Buffer: a.View.Buffer, Offset: a.View.Offset}
	for axis, c := range cuts {
		v.Offset = e.Op(ops.Add, v.Offset, e.Op(ops.Mul, c.First, a.View.Strides[axis]))
		if !c.drops {
			v.Strides = append(v.Strides, e.Op(ops.Mul, c.Step, a.View.Strides[axis]))
		}
	}
	for _, s := range a.View.Box {
		if s.step != 0 {
			c := cuts[s.axis]
			step, constant := e.Constant(c.Step)
			if !constant || max(int64(step[0]), -int64(step[0]), s.step, -s.step) > 1<<20 {
				v.Box = nil
				break
			}
			s = (span{e.Op(ops.Add, s.first, e.Op(ops.Mul, c.First, e.Int(s.step))), axes[s.axis], s.step * int64(step[0])})
			if c.drops {
				s.step = 0
			}
		}
		v.Box = append(v.Box, s)
	}
	return e.viewed(v, dims)
}

// Permuted makes axes[i] the i-th axis. An axis of -1 is a new one of length 1.
func (e *Arrays) Permuted(a *Array, axes []int) *Array {
	pick := func(from []nest.Reg) (picked []nest.Reg) {
		for _, axis := range axes {
			picked = append(picked, e.Int(1))
			if axis >= 0 {
				picked[len(picked)-1] = from[axis]
			}
		}
		return picked
	}
	e.RefuseUnless(len(axes) <= ir.MaxRank)
	if a.View == nil {
		return e.Remapped(a, pick(a.Dims), func(index []nest.Reg) []nest.Reg {
			from := slices.Repeat([]nest.Reg{e.Int(0)}, a.Rank())
			for i, axis := range axes {
				if axis >= 0 {
					from[axis] = index[i]
				}
			}
			return from
		})
	}
	v := &View{Buffer: a.View.Buffer, Offset: a.View.Offset, Strides: pick(a.View.Strides)}
	for _, s := range a.View.Box {
		s.axis = slices.Index(axes, s.axis)
		if s.axis < 0 {
			s.step = 0
		}
		v.Box = append(v.Box, s)
	}
	return e.viewed(v, pick(a.Dims))
}

// Reshaped takes dims of the same size.
func (e *Arrays) Reshaped(a *Array, dims []nest.Reg) *Array {
	if slices.Equal(a.Dims, dims) {
		return a
	}
	// Most often it only adds or drops axes of length 1.
	var axes []int
	old := slices.DeleteFunc(graph.Axes(a.Rank()), func(axis int) bool { return a.Dims[axis] == e.Int(1) })
	for _, size := range dims {
		if size == e.Int(1) {
			axes = append(axes, -1)
		} else if len(old) > 0 && a.Dims[old[0]] == size {
			axes, old = append(axes, old[0]), old[1:]
		}
	}
	if len(axes) == len(dims) && len(old) == 0 {
		return e.Permuted(a, axes)
	}
	if len(dims) == 1 && a.Rank() == 1 {
		return a.WithDims(dims)
	}
	if a.View == nil || a.flat == nil {
		a = e.Copied(a)
	}
	result := e.Whole(a.View.Buffer, a.View.Offset, dims, nil)
	result.View.Box = nil
	return result
}

// PartOf gives an array without dims as a number.
func (e *Arrays) PartOf(a *Array) Operand {
	if a.Rank() == 0 {
		return Operand{Number: e.numbers.ElementNumber(a.At(nil))}
	}
	return Operand{Array: a}
}

// Run is evenly spaced elements along one axis.
func (e *Arrays) Run(a *Array, axis int, first, count nest.Reg, step int64) *Array {
	var cuts []Cut
	for _, size := range a.Dims[:axis] {
		cuts = append(cuts, e.All(size))
	}
	return e.Sliced(a, append(cuts, Cut{First: first, Count: count, Step: e.Int(step)}))
}

// ItemsIn gives what a for loop over the array gets in each iteration.
func (e *Arrays) ItemsIn(a *Array) func(index nest.Reg) Operand {
	return func(index nest.Reg) Operand {
		return e.PartOf(e.Sliced(a, []Cut{{First: index, Count: e.Int(1), Step: e.Int(1), drops: true}}))
	}
}
