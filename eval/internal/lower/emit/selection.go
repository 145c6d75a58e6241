package emit

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Selection is what index arrays pick from an array, once the other subscripts have cut it.
type Selection struct {
	From    *Array
	axis    int // of from, where the indexed ones start
	indices []*Array
	Dims    []nest.Reg
}

// Source gives the index in from of the selection's element.
func (s *Selection) Source(index []nest.Reg) []nest.Reg {
	end := s.axis + s.indices[0].Rank()
	from := slices.Clone(index[:s.axis])
	for _, a := range s.indices {
		from = append(from, a.At(index[s.axis:end]))
	}
	return append(from, index[end:]...)
}

// Selected reads an array through a mask or through index arrays.
func (e *Subscripts) Selected(a *Array, subscripts []Operand) *Array {
	if mask := e.MaskOf(a, subscripts); mask != nil {
		masked := *a
		masked.Mask, masked.View, masked.Items = mask, nil, nil
		return &masked
	}
	return e.Gathered(e.Selection(a, subscripts))
}

// Gathered reads the elements of a selection.
func (e *Subscripts) Gathered(s *Selection) *Array {
	result := e.arrays.Remapped(s.From, s.Dims, s.Source)
	for _, a := range s.indices {
		result.Moved = union(result.Moved, slices.Concat(a.Aligned, a.Moved))
	}
	result.Cost += 2
	return result
}

// MaskOf gives nil unless the subscripts are one mask for all axes.
func (e *Subscripts) MaskOf(a *Array, subscripts []Operand) *Array {
	if len(subscripts) > 1 || subscripts[0].Array == nil || subscripts[0].Array.Type != ir.Bool {
		return nil
	}
	mask := e.arrays.Compact(subscripts[0])
	e.RefuseUnless(mask.Rank() == a.Rank())
	for axis, size := range mask.Dims {
		e.Guard(e.Op(ops.Equal, size, a.Dims[axis]))
	}
	return mask.WithDims(a.Dims)
}

// picked gives the indices that a mask picks along one axis of several.
func (e *Subscripts) picked(mask *Array, length nest.Reg) *Array {
	e.OnFailure("the mask has length %s, and its axis %s", mask.Dims[0], length)
	e.Guard(e.Op(ops.Equal, mask.Dims[0], length))
	indices := e.arrays.Numbered(mask.Dims)
	indices.Mask = mask
	return e.arrays.Compact(Operand{Array: indices})
}

// Selection takes index arrays that stand together, and guards every index.
func (e *Subscripts) Selection(a *Array, subscripts []Operand) *Selection {
	s := &Selection{From: e.arrays.Sliced(a, e.Cuts(a, subscripts))}
	var paired []nest.Reg
	picks := slices.IndexFunc(subscripts, func(x Operand) bool { return x.Parts == nil })
	for axis, x := range subscripts {
		if x.Parts == nil && axis > picks && subscripts[axis-1].Parts != nil {
			e.Unsupported("a slice between two indices and an index array")
		}
		if x.Array != nil {
			s.indices = append(s.indices, e.GuardedIndices(e.arrays.Compact(x), a.Dims[axis]))
			paired = e.arrays.Broadcast(paired, s.indices[len(s.indices)-1].Dims)
		}
	}
	for i, indices := range s.indices {
		s.indices[i] = e.arrays.Stretched(indices, paired)
	}
	s.axis, s.Dims = picks, slices.Concat(s.From.Dims[:picks], paired, s.From.Dims[picks+len(s.indices):])
	if len(s.Dims) > len(paired) {
		e.GuardSize(s.Dims)
	}
	return s
}

// GuardedIndices gives them as I64, counted from the start.
func (e *Subscripts) GuardedIndices(given *Array, length nest.Reg) *Array {
	e.RefuseUnless(given.Type != ir.Bool && !given.Type.IsComplex())
	if given.Type == ir.F32 {
		e.Guard(e.Op(ops.Less, length, e.Int(1<<24)))
	}
	given, wraps := e.arrays.Reusable(given), e.Conservative()
	indices := e.arrays.Combined(ir.I64, func(x ...nest.Reg) nest.Reg {
		i := e.Convert(x[0], ir.I64)
		if wraps {
			return e.Op(ops.Where, e.Op(ops.Less, i, e.Int(0)), e.Op(ops.Add, i, length), i)
		}
		return i
	}, given)
	e.onIndexFailure(given, length)
	e.arrays.GuardAll(e.arrays.Combined(ir.Bool, func(x ...nest.Reg) nest.Reg {
		if given.Type == ir.I64 {
			return e.Below(x[1], length)
		}
		return e.Op(ops.And, e.Below(x[1], length), e.Op(ops.Equal, e.Op(ops.Trunc, x[0]), x[0]))
	}, given, indices))
	return indices
}

// onIndexFailure names the index that lies furthest out.
func (e *Subscripts) onIndexFailure(given *Array, length nest.Reg) {
	if e.Diagnoses {
		least, most := e.Convert(e.arrays.Total(ops.Minimum, given), ir.F64), e.Convert(e.arrays.Total(ops.Maximum, given), ir.F64)
		worst := e.Op(ops.Where, e.Op(ops.Less, least, e.Convert(e.Op(ops.Neg, length), ir.F64)), least, most)
		e.OnFailure("index %s is outside length %s, or another is not whole", worst, length)
	}
}

// SameMask asks both for an element that could be any, and sees whether they compute the same.
func (e *Arrays) SameMask(x, y *Array) bool {
	if x == nil || y == nil || x.Rank() != y.Rank() {
		return false
	}
	for len(e.probes) < x.Rank() {
		e.probes = append(e.probes, e.Input(ir.I64, ""))
	}
	e.probing = true
	defer func() { e.probing = false }()
	if x.At(e.probes[:x.Rank()]) != y.At(e.probes[:x.Rank()]) {
		return false
	}
	for axis, size := range x.Dims {
		e.Guard(e.Op(ops.Equal, size, y.Dims[axis]))
	}
	return true
}

// Compact gives an operand that must be one, with no mask left to apply.
func (e *Arrays) Compact(x Operand) *Array {
	e.RefuseUnless(x.Array != nil)
	a := x.Array
	if a.Mask == nil {
		return a
	}
	room, count := e.PlaceIn(e.NewScratch(a.Type, ""), []nest.Reg{e.Size(a.Dims)}).View, e.Variable(ir.I64, "")
	e.Set(count, e.Int(0))
	e.Each(nest.InOrder, a.Dims, func(index []nest.Reg) {
		at, element, kept := e.Get(count), a.At(index), a.Mask.At(index)
		e.Store(room.Buffer.Index, e.Op(ops.Add, room.Offset, at), element)
		e.Set(count, e.Op(ops.Add, at, e.Convert(kept, ir.I64)))
	})
	length := e.Get(count)
	e.Assume(length, 0, LargestArray)
	e.AtMost(length, e.Size(a.Dims))
	return e.Whole(room.Buffer, room.Offset, []nest.Reg{length}, nil)
}

// PrepareScatter writes in order, so that of several values for one element the last stays.
func (e *Subscripts) PrepareScatter(s *Selection, values *Array) func() {
	target := s.From.View
	e.RefuseUnless(target != nil)
	if values.Uses(target.Buffer) {
		values = e.arrays.Copied(values)
	}
	for i, indices := range s.indices {
		if indices.Uses(target.Buffer) {
			s.indices[i] = e.arrays.Copied(indices)
		}
	}
	return func() {
		e.arrays.memory.Overwrites(target.Buffer)
		access := e.arrays.NoteAccess(s.From, true)
		e.arrays.Each(nest.InOrder, s.Dims, func(index []nest.Reg) {
			e.arrays.store(access, target.Buffer, e.Position(target, s.Source(index)), values.At(index), true)
		})
	}
}

// PrepareExpansion writes the elements of a vector, one after another, to the places that a mask picks.
func (e *Subscripts) PrepareExpansion(target, mask, values *Array) func() {
	e.RefuseUnless(target.View != nil)
	mask, values = e.arrays.Copied(mask), e.arrays.Copied(values)
	count := e.arrays.Total(ops.Add, e.arrays.Converted(mask, ir.I64))
	e.OnFailure("the mask picks %s elements, and there are %s values", count, values.Dims[0])
	e.Guard(e.Op(ops.Equal, count, values.Dims[0]))
	return func() {
		e.arrays.memory.Overwrites(target.View.Buffer)
		access, next := e.arrays.NoteAccess(target, true), e.Variable(ir.I64, "")
		e.Set(next, e.Int(0))
		e.arrays.Each(nest.InOrder, target.Dims, func(index []nest.Reg) {
			e.If(mask.At(index), func() {
				i := e.Get(next)
				e.arrays.store(access, target.View.Buffer, e.Position(target.View, index), values.At([]nest.Reg{i}), false)
				e.Set(next, e.Op(ops.Add, i, e.Int(1)))
			}, func() {})
		})
	}
}
