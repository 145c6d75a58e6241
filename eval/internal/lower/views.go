package lower

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// view is where the elements of a stored array lie.
type view struct {
	buffer  *buffer
	offset  nest.Reg
	strides []nest.Reg
	// box says, for each axis of the array that the buffer holds, what the view takes of it. It is nil if that is not known.
	box []span
}

// span starts at an index, and goes by a step along an axis of the view. A step of 0 takes just that index.
type span struct {
	first nest.Reg
	axis  int
	step  int64
}

// cut is what a subscript takes of an axis.
type cut struct {
	first, count, step nest.Reg
	drops              bool
}

// whole is all of the array in a buffer, which is dense if there are no strides.
func (l *lowerer) whole(b *buffer, offset nest.Reg, dims, strides []nest.Reg) *array {
	v := &view{buffer: b, offset: offset, strides: strides}
	for axis := range dims {
		v.box = append(v.box, span{l.Int(0), axis, 1})
		if strides == nil {
			v.strides = append(v.strides, l.size(dims[axis+1:]))
		}
	}
	return l.viewed(v, dims)
}

func (l *lowerer) viewed(v *view, dims []nest.Reg) *array {
	a := &array{typ: l.Builder.Nest.Buffers[v.buffer.index].Type, dims: dims, view: v}
	load := func(position nest.Reg) nest.Reg {
		l.touch(l.noteAccess(a, false), v.buffer, &touch{position: position})
		if l.domain != nil && len(dims) > 0 {
			return l.LoadOnce(v.buffer.index, position)
		}
		return l.Load(v.buffer.index, position)
	}
	a.aligned, a.at = []*array{a}, func(index []nest.Reg) nest.Reg { return load(l.position(v, index)) }
	for axis, stride := range v.strides {
		if dims[axis] != l.Int(1) && stride != l.size(dims[axis+1:]) {
			return a
		}
	}
	a.flat = func(number nest.Reg) nest.Reg { return load(l.Op(ops.Add, v.offset, number)) }
	return a
}

func (l *lowerer) position(v *view, index []nest.Reg) nest.Reg {
	position := v.offset
	for axis, i := range index {
		position = l.Op(ops.Add, position, l.Op(ops.Mul, i, v.strides[axis]))
	}
	return position
}

func (l *lowerer) access(a *array, writes bool) nest.Access {
	access := nest.Access{Buffer: a.view.buffer.index, Writes: writes}
	if !a.view.buffer.changes {
		return access
	}
	for _, s := range a.view.box {
		first, last := s.first, s.first
		if s.step != 0 {
			last = l.Op(ops.Add, first, l.Op(ops.Mul, l.Op(ops.Sub, a.dims[s.axis], l.Int(1)), l.Int(s.step)))
		}
		if s.step < 0 {
			first, last = last, first
		}
		access.Box = append(access.Box, l.Span(first, last))
	}
	return access
}

func (l *lowerer) all(size nest.Reg) cut { return cut{first: l.Int(0), count: size, step: l.Int(1)} }

// sliced applies cuts to the leading axes. If they drop all, the result has no dims, and at reads its element.
func (l *lowerer) sliced(a *array, cuts []cut) *array {
	var dims []nest.Reg
	axes := make([]int, a.rank())
	for axis, size := range a.dims {
		if axis >= len(cuts) {
			cuts = append(slices.Clip(cuts), l.all(size))
		}
		axes[axis] = len(dims)
		if !cuts[axis].drops {
			dims = append(dims, cuts[axis].count)
		}
	}
	if a.view == nil {
		return l.remapped(a, dims, func(index []nest.Reg) (from []nest.Reg) {
			for axis, c := range cuts {
				from = append(from, c.first)
				if !c.drops {
					from[axis] = l.Op(ops.Add, c.first, l.Op(ops.Mul, index[axes[axis]], c.step))
				}
			}
			return from
		})
	}
	v := &view{buffer: a.view.buffer, offset: a.view.offset}
	for axis, c := range cuts {
		v.offset = l.Op(ops.Add, v.offset, l.Op(ops.Mul, c.first, a.view.strides[axis]))
		if !c.drops {
			v.strides = append(v.strides, l.Op(ops.Mul, c.step, a.view.strides[axis]))
		}
	}
	for _, s := range a.view.box {
		if s.step != 0 {
			c := cuts[s.axis]
			step, constant := l.Constant(c.step)
			if !constant || max(int64(step[0]), -int64(step[0]), s.step, -s.step) > 1<<20 {
				v.box = nil
				break
			}
			s = (span{l.Op(ops.Add, s.first, l.Op(ops.Mul, c.first, l.Int(s.step))), axes[s.axis], s.step * int64(step[0])})
			if c.drops {
				s.step = 0
			}
		}
		v.box = append(v.box, s)
	}
	return l.viewed(v, dims)
}

// permuted makes axes[i] the i-th axis. An axis of -1 is a new one of length 1.
func (l *lowerer) permuted(a *array, axes []int) *array {
	pick := func(from []nest.Reg) (picked []nest.Reg) {
		for _, axis := range axes {
			picked = append(picked, l.Int(1))
			if axis >= 0 {
				picked[len(picked)-1] = from[axis]
			}
		}
		return picked
	}
	l.refuseUnless(len(axes) <= ir.MaxRank)
	if a.view == nil {
		return l.remapped(a, pick(a.dims), func(index []nest.Reg) []nest.Reg {
			from := slices.Repeat([]nest.Reg{l.Int(0)}, a.rank())
			for i, axis := range axes {
				if axis >= 0 {
					from[axis] = index[i]
				}
			}
			return from
		})
	}
	v := &view{buffer: a.view.buffer, offset: a.view.offset, strides: pick(a.view.strides)}
	for _, s := range a.view.box {
		s.axis = slices.Index(axes, s.axis)
		if s.axis < 0 {
			s.step = 0
		}
		v.box = append(v.box, s)
	}
	return l.viewed(v, pick(a.dims))
}

// reshaped takes dims of the same size.
func (l *lowerer) reshaped(a *array, dims []nest.Reg) *array {
	// Most often it only adds or drops axes of length 1.
	var axes []int
	old := slices.DeleteFunc(graph.Axes(a.rank()), func(axis int) bool { return a.dims[axis] == l.Int(1) })
	for _, size := range dims {
		if size == l.Int(1) {
			axes = append(axes, -1)
		} else if len(old) > 0 && a.dims[old[0]] == size {
			axes, old = append(axes, old[0]), old[1:]
		}
	}
	if len(axes) == len(dims) && len(old) == 0 {
		return l.permuted(a, axes)
	}
	if a.view == nil || a.flat == nil {
		a = l.copied(a)
	}
	result := l.whole(a.view.buffer, a.view.offset, dims, nil)
	result.view.box = nil
	return result
}

// fromEnd resolves an index or a bound. It speculates that one that need not be negative is not.
func (l *lowerer) fromEnd(x operand, length nest.Reg) nest.Reg {
	i := l.wholeNumber(x)
	switch lo, hi := l.Bounds(i); {
	case lo >= 0:
	case hi < 0:
		return l.Op(ops.Add, i, length)
	case l.conservative():
		return l.Op(ops.Where, l.Op(ops.Less, i, l.Int(0)), l.Op(ops.Add, i, length), i)
	}
	return i
}

// guardBounds guards that 0 <= i < limit.
func (l *lowerer) guardBounds(i, limit nest.Reg) nest.Reg {
	if !l.hoistBoundsGuard(i, limit) {
		l.guard(l.Below(i, limit))
	}
	l.Assume(i, 0, largestArray+1)
	return i
}

// cutOf resolves a subscript that is a number or a slice.
func (l *lowerer) cutOf(x operand, length nest.Reg) cut {
	if x.parts == nil {
		i := l.fromEnd(x, length)
		l.onFailure("index %s is outside length %s", x.number.value, length)
		return cut{first: l.guardBounds(i, length), count: l.Int(1), step: l.Int(1), drops: true}
	}
	one, c := l.Int(1), l.all(length)
	bound := func(part operand, ifLeftOut nest.Reg) nest.Reg {
		if part.isNothing() {
			return ifLeftOut
		}
		i := l.fromEnd(part, length)
		l.onFailure("slice bound %s is outside length %s; bounds are not clamped", part.number.value, length)
		return l.guardBounds(i, l.Op(ops.Add, length, one))
	}
	if !x.parts[2].isNothing() {
		c.step = l.wholeNumber(x.parts[2])
	}
	stride := c.step
	var reach nest.Reg
	if _, hi := l.Bounds(c.step); hi < 0 {
		c.first, stride = l.Op(ops.Minimum, bound(x.parts[0], length), l.Op(ops.Sub, length, one)), l.Op(ops.Neg, c.step)
		reach = l.Op(ops.Sub, c.first, bound(x.parts[1], l.Int(-1)))
	} else {
		c.first = bound(x.parts[0], c.first)
		reach = l.Op(ops.Sub, bound(x.parts[1], length), c.first)
	}
	l.guardBounds(l.Op(ops.Sub, stride, one), l.Int(1<<20))
	c.count = l.newLength(l.steps(l.notNegative(reach), stride))
	return c
}

// notNegative is the greater of a length and 0. It speculates on the length, which keeps it a plain sum.
func (l *lowerer) notNegative(length nest.Reg) nest.Reg {
	if _, hi := l.Bounds(length); l.conservative() || hi < 0 {
		return l.Op(ops.Maximum, length, l.Int(0))
	}
	l.guard(l.Op(ops.GreaterEqual, length, l.Int(0)))
	l.Assume(length, 0, math.Inf(1))
	return length
}

// steps is how many of a positive stride start within a reach that is not negative.
func (l *lowerer) steps(reach, stride nest.Reg) nest.Reg {
	if stride == l.Int(1) {
		return reach
	}
	_, most := l.Bounds(reach)
	count := l.Op(ops.FloorDiv, l.Op(ops.Add, reach, l.Op(ops.Sub, stride, l.Int(1))), stride)
	l.Assume(count, 0, most)
	return count
}

// newLength keeps an axis whose length no plan can foresee from making one statement run for long.
func (l *lowerer) newLength(length nest.Reg) nest.Reg {
	if l.domain != nil && l.Depth(length) > 0 {
		l.refuse("it is not elementwise")
	}
	if !l.Foreseeable(length) && l.kernel == nil {
		l.guard(l.Op(ops.LessEqual, length, l.Builder.Nest.Limit))
	}
	l.Assume(length, 0, largestArray)
	return length
}

func (l *lowerer) cuts(a *array, subscripts []operand) (cuts []cut) {
	l.refuseUnless(len(subscripts) <= a.rank())
	for axis, x := range subscripts {
		if x.array != nil {
			cuts = append(cuts, l.all(a.dims[axis]))
		} else {
			cuts = append(cuts, l.cutOf(x, a.dims[axis]))
		}
	}
	return cuts
}

// index reads part of an array.
func (l *lowerer) index(a *array, subscripts []operand) operand {
	if slices.ContainsFunc(subscripts, operand.isArray) {
		return operand{array: l.selected(a, subscripts)}
	}
	cuts := l.cuts(a, subscripts)
	if items, known := l.itemsOf(a, cuts[0]); known && cuts[0].drops {
		return operand{number: items[0]}
	} else if known {
		return operand{array: l.vectorOf(a.typ, items)}
	}
	if len(cuts) == 1 && cuts[0] == l.all(a.dims[0]) {
		return operand{array: a}
	}
	return l.partOf(l.sliced(a, cuts))
}

// partOf gives an array without dims as a number.
func (l *lowerer) partOf(a *array) operand {
	if a.rank() == 0 {
		return operand{number: l.elementNumber(a.at(nil))}
	}
	return operand{array: a}
}

func (l *lowerer) itemsOf(a *array, c cut) (items []*number, known bool) {
	var numbers [3]int
	for i, r := range []nest.Reg{c.first, c.count, c.step} {
		x, constant := l.Constant(r)
		numbers[i] = int(x[0])
		if !constant || a.items == nil {
			return nil, false
		}
	}
	for i := range numbers[1] {
		at := numbers[0] + i*numbers[2]
		l.refuseUnless(at >= 0 && at < len(a.items))
		items = append(items, a.items[at])
	}
	return items, true
}

// vectorOf holds numbers that the type does not round, or else is given no items.
func (l *lowerer) vectorOf(t ir.Type, numbers []*number) *array {
	values := make([]nest.Reg, len(numbers))
	for i, x := range numbers {
		values[i] = l.as(x, t)
	}
	a := generated(t, []nest.Reg{l.Int(int64(len(values)))}, func(index []nest.Reg) nest.Reg {
		element := l.Scalar(t, ir.Scalar{})
		for i, x := range values {
			element = l.Op(ops.Where, l.Op(ops.Equal, index[0], l.Int(int64(i))), x, element)
		}
		return element
	})
	a.cost = len(values)
	if t == ir.I64 || !slices.ContainsFunc(numbers, func(x *number) bool { return l.Type(x.value) != t }) {
		a.items = append([]*number{}, numbers...)
	}
	return a
}
