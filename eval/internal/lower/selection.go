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

func (l *lowerer) selected(a *array, subscripts []operand) *array {
	if mask := l.maskOf(a, subscripts); mask != nil {
		masked := *a
		masked.mask, masked.view, masked.items = mask, nil, nil
		return &masked
	}
	return l.gathered(l.selection(a, subscripts))
}

func (l *lowerer) gathered(s *selection) *array {
	result := l.remapped(s.from, s.dims, s.source)
	for _, a := range s.indices {
		result.moved = union(result.moved, slices.Concat(a.aligned, a.moved))
	}
	result.cost += 2
	return result
}

// maskOf gives nil unless the subscripts are one mask for all axes.
func (l *lowerer) maskOf(a *array, subscripts []operand) *array {
	if len(subscripts) > 1 || subscripts[0].array == nil || subscripts[0].array.typ != ir.Bool {
		return nil
	}
	mask := l.array(subscripts[0])
	l.refuseUnless(mask.rank() == a.rank())
	for axis, size := range mask.dims {
		l.guard(l.Op(ops.Equal, size, a.dims[axis]))
	}
	return mask.withDims(a.dims)
}

// selection takes index arrays that stand together, and guards every index.
func (l *lowerer) selection(a *array, subscripts []operand) *selection {
	s := &selection{from: l.sliced(a, l.cuts(a, subscripts))}
	var paired []nest.Reg
	picks := slices.IndexFunc(subscripts, func(x operand) bool { return x.parts == nil })
	for axis, x := range subscripts {
		if x.parts == nil && axis > picks && subscripts[axis-1].parts != nil {
			l.unsupported("a slice between two indices and an index array")
		}
		if x.array != nil {
			s.indices = append(s.indices, l.guardedIndices(l.array(x), a.dims[axis]))
			paired = l.broadcast(paired, s.indices[len(s.indices)-1].dims)
		}
	}
	for i, indices := range s.indices {
		s.indices[i] = l.stretched(indices, paired)
	}
	s.axis, s.dims = picks, slices.Concat(s.from.dims[:picks], paired, s.from.dims[picks+len(s.indices):])
	if len(s.dims) > len(paired) {
		l.guardSize(s.dims)
	}
	return s
}

// guardedIndices gives them as I64, counted from the start.
func (l *lowerer) guardedIndices(given *array, length nest.Reg) *array {
	l.refuseUnless(given.typ != ir.Bool && !given.typ.IsComplex())
	if given.typ == ir.F32 {
		l.guard(l.Op(ops.Less, length, l.Int(1<<24)))
	}
	given, wraps := l.reusable(given), l.conservative()
	indices := l.combined(ir.I64, func(x ...nest.Reg) nest.Reg {
		i := l.Convert(x[0], ir.I64)
		if wraps {
			return l.Op(ops.Where, l.Op(ops.Less, i, l.Int(0)), l.Op(ops.Add, i, length), i)
		}
		return i
	}, given)
	l.onIndexFailure(given, length)
	l.guardAll(l.combined(ir.Bool, func(x ...nest.Reg) nest.Reg {
		if given.typ == ir.I64 {
			return l.Below(x[1], length)
		}
		return l.Op(ops.And, l.Below(x[1], length), l.Op(ops.Equal, l.Op(ops.Trunc, x[0]), x[0]))
	}, given, indices))
	return indices
}

func (l *lowerer) guardAll(holds *array) { l.guard(l.total(ops.Minimum, holds)) }

// onIndexFailure names the index that lies furthest out.
func (l *lowerer) onIndexFailure(given *array, length nest.Reg) {
	if l.style.diagnoses() {
		least, most := l.Convert(l.total(ops.Minimum, given), ir.F64), l.Convert(l.total(ops.Maximum, given), ir.F64)
		worst := l.Op(ops.Where, l.Op(ops.Less, least, l.Convert(l.Op(ops.Neg, length), ir.F64)), least, most)
		l.onFailure("index %s is outside length %s, or another is not whole", worst, length)
	}
}

// sharedMask gives the mask that all arrays among the operands were picked by, if it is one. Otherwise it compacts them.
func (l *lowerer) sharedMask(args []operand) *array {
	var mask *array
	shared := true
	for _, x := range args {
		if x.array != nil {
			mask = cmp.Or(mask, x.array.mask)
			shared = shared && l.sameMask(mask, x.array.mask)
		}
	}
	for i, x := range args {
		if x.array != nil && !shared {
			args[i].array, mask = l.array(x), nil
		}
	}
	return mask
}

// sameMask asks both for an element that could be any, and sees whether they compute the same.
func (l *lowerer) sameMask(x, y *array) bool {
	if x == nil || y == nil || x.rank() != y.rank() {
		return false
	}
	for len(l.probes) < x.rank() {
		l.probes = append(l.probes, l.Input(ir.I64, ""))
	}
	if l.kernel != nil {
		l.kernel.probing = true
		defer func() { l.kernel.probing = false }()
	}
	if x.at(l.probes[:x.rank()]) != y.at(l.probes[:x.rank()]) {
		return false
	}
	for axis, size := range x.dims {
		l.guard(l.Op(ops.Equal, size, y.dims[axis]))
	}
	return true
}

// array gives an operand that must be one, with no mask left to apply.
func (l *lowerer) array(x operand) *array {
	l.refuseUnless(x.array != nil)
	a := x.array
	if a.mask == nil {
		return a
	}
	room, count := l.placeIn(l.newScratch(a.typ, ""), []nest.Reg{l.size(a.dims)}).view, l.Variable(ir.I64, "")
	l.Set(count, l.Int(0))
	l.each(nest.InOrder, a.dims, func(index []nest.Reg) {
		at, element, kept := l.Get(count), a.at(index), a.mask.at(index)
		l.Store(room.buffer.index, l.Op(ops.Add, room.offset, at), element)
		l.Set(count, l.Op(ops.Add, at, l.Convert(kept, ir.I64)))
	})
	length := l.Get(count)
	l.Assume(length, 0, largestArray)
	return l.whole(room.buffer, room.offset, []nest.Reg{length}, nil)
}
