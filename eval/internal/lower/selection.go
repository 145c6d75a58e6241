package lower

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// selection is what index arrays pick from an array, once the other subscripts have cut it.
type selection struct {
	from    *array
	axis    int // of from, where the indexed ones start
	indices []*array
	dims    []nest.Reg
}

// source gives the index in from of the selection's element.
func (s *selection) source(index []nest.Reg) []nest.Reg {
	end := s.axis + s.indices[0].rank()
	from := slices.Clone(index[:s.axis])
	for _, a := range s.indices {
		from = append(from, a.at(index[s.axis:end]))
	}
	return append(from, index[end:]...)
}

func (e *Subscripts) selected(a *array, subscripts []operand) *array {
	if mask := e.maskOf(a, subscripts); mask != nil {
		masked := *a
		masked.mask, masked.view, masked.items = mask, nil, nil
		return &masked
	}
	return e.gathered(e.selection(a, subscripts))
}

func (e *Subscripts) gathered(s *selection) *array {
	result := e.arrays.remapped(s.from, s.dims, s.source)
	for _, a := range s.indices {
		result.moved = union(result.moved, slices.Concat(a.aligned, a.moved))
	}
	result.cost += 2
	return result
}

// maskOf gives nil unless the subscripts are one mask for all axes.
func (e *Subscripts) maskOf(a *array, subscripts []operand) *array {
	if len(subscripts) > 1 || subscripts[0].array == nil || subscripts[0].array.typ != ir.Bool {
		return nil
	}
	mask := e.arrays.array(subscripts[0])
	e.refuseUnless(mask.rank() == a.rank())
	for axis, size := range mask.dims {
		e.guard(e.Op(ops.Equal, size, a.dims[axis]))
	}
	return mask.withDims(a.dims)
}

// selection takes index arrays that stand together, and guards every index.
func (e *Subscripts) selection(a *array, subscripts []operand) *selection {
	s := &selection{from: e.arrays.sliced(a, e.cuts(a, subscripts))}
	var paired []nest.Reg
	picks := slices.IndexFunc(subscripts, func(x operand) bool { return x.parts == nil })
	for axis, x := range subscripts {
		if x.parts == nil && axis > picks && subscripts[axis-1].parts != nil {
			e.unsupported("a slice between two indices and an index array")
		}
		if x.array != nil {
			s.indices = append(s.indices, e.guardedIndices(e.arrays.array(x), a.dims[axis]))
			paired = e.arrays.broadcast(paired, s.indices[len(s.indices)-1].dims)
		}
	}
	for i, indices := range s.indices {
		s.indices[i] = e.arrays.stretched(indices, paired)
	}
	s.axis, s.dims = picks, slices.Concat(s.from.dims[:picks], paired, s.from.dims[picks+len(s.indices):])
	if len(s.dims) > len(paired) {
		e.guardSize(s.dims)
	}
	return s
}

// guardedIndices gives them as I64, counted from the start.
func (e *Subscripts) guardedIndices(given *array, length nest.Reg) *array {
	e.refuseUnless(given.typ != ir.Bool && !given.typ.IsComplex())
	if given.typ == ir.F32 {
		e.guard(e.Op(ops.Less, length, e.Int(1<<24)))
	}
	given, wraps := e.arrays.reusable(given), e.conservative()
	indices := e.arrays.combined(ir.I64, func(x ...nest.Reg) nest.Reg {
		i := e.Convert(x[0], ir.I64)
		if wraps {
			return e.Op(ops.Where, e.Op(ops.Less, i, e.Int(0)), e.Op(ops.Add, i, length), i)
		}
		return i
	}, given)
	e.onIndexFailure(given, length)
	e.arrays.guardAll(e.arrays.combined(ir.Bool, func(x ...nest.Reg) nest.Reg {
		if given.typ == ir.I64 {
			return e.Below(x[1], length)
		}
		return e.Op(ops.And, e.Below(x[1], length), e.Op(ops.Equal, e.Op(ops.Trunc, x[0]), x[0]))
	}, given, indices))
	return indices
}

func (e *Arrays) guardAll(holds *array) { e.guard(e.total(ops.Minimum, holds)) }

// onIndexFailure names the index that lies furthest out.
func (e *Subscripts) onIndexFailure(given *array, length nest.Reg) {
	if e.diagnoses {
		least, most := e.Convert(e.arrays.total(ops.Minimum, given), ir.F64), e.Convert(e.arrays.total(ops.Maximum, given), ir.F64)
		worst := e.Op(ops.Where, e.Op(ops.Less, least, e.Convert(e.Op(ops.Neg, length), ir.F64)), least, most)
		e.onFailure("index %s is outside length %s, or another is not whole", worst, length)
	}
}

// sharedMask gives the mask that all arrays among the operands were picked by, if it is one. Otherwise it compacts them.
func (e *Operators) sharedMask(args []operand) *array {
	var mask *array
	shared := true
	for _, x := range args {
		if x.array != nil {
			mask = cmp.Or(mask, x.array.mask)
			shared = shared && e.arrays.sameMask(mask, x.array.mask)
		}
	}
	for i, x := range args {
		if x.array != nil && !shared {
			args[i].array, mask = e.arrays.array(x), nil
		}
	}
	return mask
}

// sameMask asks both for an element that could be any, and sees whether they compute the same.
func (e *Arrays) sameMask(x, y *array) bool {
	if x == nil || y == nil || x.rank() != y.rank() {
		return false
	}
	for len(e.probes) < x.rank() {
		e.probes = append(e.probes, e.Input(ir.I64, ""))
	}
	e.probing = true
	defer func() { e.probing = false }()
	if x.at(e.probes[:x.rank()]) != y.at(e.probes[:x.rank()]) {
		return false
	}
	for axis, size := range x.dims {
		e.guard(e.Op(ops.Equal, size, y.dims[axis]))
	}
	return true
}

// array gives an operand that must be one, with no mask left to apply.
func (e *Arrays) array(x operand) *array {
	e.refuseUnless(x.array != nil)
	a := x.array
	if a.mask == nil {
		return a
	}
	room, count := e.placeIn(e.newScratch(a.typ, ""), []nest.Reg{e.size(a.dims)}).view, e.Variable(ir.I64, "")
	e.Set(count, e.Int(0))
	e.each(nest.InOrder, a.dims, func(index []nest.Reg) {
		at, element, kept := e.Get(count), a.at(index), a.mask.at(index)
		e.Store(room.buffer.index, e.Op(ops.Add, room.offset, at), element)
		e.Set(count, e.Op(ops.Add, at, e.Convert(kept, ir.I64)))
	})
	length := e.Get(count)
	e.Assume(length, 0, largestArray)
	return e.whole(room.buffer, room.offset, []nest.Reg{length}, nil)
}
