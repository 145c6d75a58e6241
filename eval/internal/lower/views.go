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
func (e *Arrays) whole(b *buffer, offset nest.Reg, dims, strides []nest.Reg) *array {
	v := &view{buffer: b, offset: offset, strides: strides}
	for axis := range dims {
		v.box = append(v.box, span{e.Int(0), axis, 1})
		if strides == nil {
			v.strides = append(v.strides, e.size(dims[axis+1:]))
		}
	}
	return e.viewed(v, dims)
}

func (e *Arrays) viewed(v *view, dims []nest.Reg) *array {
	a := &array{typ: e.Nest.Buffers[v.buffer.index].Type, dims: dims, view: v}
	load := func(position nest.Reg) nest.Reg {
		access := e.noteAccess(a, false)
		if !e.probing {
			e.memory.beforeLoad(access, v.buffer, position)
		}
		if e.domain != nil && len(dims) > 0 {
			return e.LoadOnce(v.buffer.index, position)
		}
		return e.Load(v.buffer.index, position)
	}
	a.aligned, a.at = []*array{a}, func(index []nest.Reg) nest.Reg { return load(e.position(v, index)) }
	for axis, stride := range v.strides {
		if dims[axis] != e.Int(1) && stride != e.size(dims[axis+1:]) {
			return a
		}
	}
	a.flat = func(number nest.Reg) nest.Reg { return load(e.Op(ops.Add, v.offset, number)) }
	return a
}

func (e *Builder) position(v *view, index []nest.Reg) nest.Reg {
	position := v.offset
	for axis, i := range index {
		position = e.Op(ops.Add, position, e.Op(ops.Mul, i, v.strides[axis]))
	}
	return position
}

func (e *Arrays) access(a *array, writes bool) nest.Access {
	access := nest.Access{Buffer: a.view.buffer.index, Writes: writes}
	if !a.view.buffer.changes {
		return access
	}
	for _, s := range a.view.box {
		first, last := s.first, s.first
		if s.step != 0 {
			last = e.Op(ops.Add, first, e.Op(ops.Mul, e.Op(ops.Sub, a.dims[s.axis], e.Int(1)), e.Int(s.step)))
		}
		if s.step < 0 {
			first, last = last, first
		}
		access.Box = append(access.Box, e.Span(first, last))
	}
	return access
}

func (e *Arrays) all(size nest.Reg) cut { return cut{first: e.Int(0), count: size, step: e.Int(1)} }

// sliced applies cuts to the leading axes. If they drop all, the result has no dims, and at reads its element.
func (e *Arrays) sliced(a *array, cuts []cut) *array {
	var dims []nest.Reg
	axes := make([]int, a.rank())
	for axis, size := range a.dims {
		if axis >= len(cuts) {
			cuts = append(slices.Clip(cuts), e.all(size))
		}
		axes[axis] = len(dims)
		if !cuts[axis].drops {
			dims = append(dims, cuts[axis].count)
		}
	}
	if a.view == nil {
		return e.remapped(a, dims, func(index []nest.Reg) (from []nest.Reg) {
			for axis, c := range cuts {
				from = append(from, c.first)
				if !c.drops {
					from[axis] = e.Op(ops.Add, c.first, e.Op(ops.Mul, index[axes[axis]], c.step))
				}
			}
			return from
		})
	}
	v := &view{buffer: a.view.buffer, offset: a.view.offset}
	for axis, c := range cuts {
		v.offset = e.Op(ops.Add, v.offset, e.Op(ops.Mul, c.first, a.view.strides[axis]))
		if !c.drops {
			v.strides = append(v.strides, e.Op(ops.Mul, c.step, a.view.strides[axis]))
		}
	}
	for _, s := range a.view.box {
		if s.step != 0 {
			c := cuts[s.axis]
			step, constant := e.Constant(c.step)
			if !constant || max(int64(step[0]), -int64(step[0]), s.step, -s.step) > 1<<20 {
				v.box = nil
				break
			}
			s = (span{e.Op(ops.Add, s.first, e.Op(ops.Mul, c.first, e.Int(s.step))), axes[s.axis], s.step * int64(step[0])})
			if c.drops {
				s.step = 0
			}
		}
		v.box = append(v.box, s)
	}
	return e.viewed(v, dims)
}

// permuted makes axes[i] the i-th axis. An axis of -1 is a new one of length 1.
func (e *Arrays) permuted(a *array, axes []int) *array {
	pick := func(from []nest.Reg) (picked []nest.Reg) {
		for _, axis := range axes {
			picked = append(picked, e.Int(1))
			if axis >= 0 {
				picked[len(picked)-1] = from[axis]
			}
		}
		return picked
	}
	e.refuseUnless(len(axes) <= ir.MaxRank)
	if a.view == nil {
		return e.remapped(a, pick(a.dims), func(index []nest.Reg) []nest.Reg {
			from := slices.Repeat([]nest.Reg{e.Int(0)}, a.rank())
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
	return e.viewed(v, pick(a.dims))
}

// reshaped takes dims of the same size.
func (e *Arrays) reshaped(a *array, dims []nest.Reg) *array {
	// Most often it only adds or drops axes of length 1.
	var axes []int
	old := slices.DeleteFunc(graph.Axes(a.rank()), func(axis int) bool { return a.dims[axis] == e.Int(1) })
	for _, size := range dims {
		if size == e.Int(1) {
			axes = append(axes, -1)
		} else if len(old) > 0 && a.dims[old[0]] == size {
			axes, old = append(axes, old[0]), old[1:]
		}
	}
	if len(axes) == len(dims) && len(old) == 0 {
		return e.permuted(a, axes)
	}
	if a.view == nil || a.flat == nil {
		a = e.copied(a)
	}
	result := e.whole(a.view.buffer, a.view.offset, dims, nil)
	result.view.box = nil
	return result
}

// fromEnd resolves an index or a bound. It speculates that one that need not be negative is not.
func (e *Subscripts) fromEnd(x operand, length nest.Reg) nest.Reg {
	i := e.numbers.wholeNumber(x)
	switch lo, hi := e.Bounds(i); {
	case lo >= 0:
	case hi < 0:
		return e.Op(ops.Add, i, length)
	case e.conservative():
		return e.Op(ops.Where, e.Op(ops.Less, i, e.Int(0)), e.Op(ops.Add, i, length), i)
	}
	return i
}

// guardBounds guards that 0 <= i < limit.
func (e *Subscripts) guardBounds(i, limit nest.Reg) nest.Reg {
	if !e.guards.hoistBoundsGuard(i, limit) {
		e.guard(e.Below(i, limit))
	}
	e.Assume(i, 0, largestArray+1)
	return i
}

// cutOf resolves a subscript that is a number or a slice.
func (e *Subscripts) cutOf(x operand, length nest.Reg) cut {
	if x.parts == nil {
		i := e.fromEnd(x, length)
		e.onFailure("index %s is outside length %s", x.number.value, length)
		return cut{first: e.guardBounds(i, length), count: e.Int(1), step: e.Int(1), drops: true}
	}
	one, c := e.Int(1), e.arrays.all(length)
	bound := func(part operand, ifLeftOut nest.Reg) nest.Reg {
		if part.isNothing() {
			return ifLeftOut
		}
		i := e.fromEnd(part, length)
		e.onFailure("slice bound %s is outside length %s; bounds are not clamped", part.number.value, length)
		return e.guardBounds(i, e.Op(ops.Add, length, one))
	}
	if !x.parts[2].isNothing() {
		c.step = e.numbers.wholeNumber(x.parts[2])
	}
	stride := c.step
	var reach nest.Reg
	if _, hi := e.Bounds(c.step); hi < 0 {
		c.first, stride = e.Op(ops.Minimum, bound(x.parts[0], length), e.Op(ops.Sub, length, one)), e.Op(ops.Neg, c.step)
		reach = e.Op(ops.Sub, c.first, bound(x.parts[1], e.Int(-1)))
	} else {
		c.first = bound(x.parts[0], c.first)
		reach = e.Op(ops.Sub, bound(x.parts[1], length), c.first)
	}
	e.guardBounds(e.Op(ops.Sub, stride, one), e.Int(1<<20))
	c.count = e.newLength(e.steps(e.notNegative(reach), stride))
	return c
}

// notNegative is the greater of a length and 0. It speculates on the length, which keeps it a plain sum.
func (e *Builder) notNegative(length nest.Reg) nest.Reg {
	if _, hi := e.Bounds(length); e.conservative() || hi < 0 {
		return e.Op(ops.Maximum, length, e.Int(0))
	}
	e.guard(e.Op(ops.GreaterEqual, length, e.Int(0)))
	e.Assume(length, 0, math.Inf(1))
	return length
}

// steps is how many of a positive stride start within a reach that is not negative.
func (e *Builder) steps(reach, stride nest.Reg) nest.Reg {
	if stride == e.Int(1) {
		return reach
	}
	_, most := e.Bounds(reach)
	count := e.Op(ops.FloorDiv, e.Op(ops.Add, reach, e.Op(ops.Sub, stride, e.Int(1))), stride)
	e.Assume(count, 0, most)
	return count
}

// newLength keeps an axis whose length no plan can foresee from making one statement run for long.
func (e *Builder) newLength(length nest.Reg) nest.Reg {
	if e.domain != nil && e.Depth(length) > 0 {
		e.refuse("it is not elementwise")
	}
	if !e.Foreseeable(length) && !e.inKernel {
		e.guard(e.Op(ops.LessEqual, length, e.Nest.Limit))
	}
	e.Assume(length, 0, largestArray)
	return length
}

func (e *Subscripts) cuts(a *array, subscripts []operand) (cuts []cut) {
	e.refuseUnless(len(subscripts) <= a.rank())
	for axis, x := range subscripts {
		if x.array != nil {
			cuts = append(cuts, e.arrays.all(a.dims[axis]))
		} else {
			cuts = append(cuts, e.cutOf(x, a.dims[axis]))
		}
	}
	return cuts
}

// index reads part of an array.
func (e *Subscripts) index(a *array, subscripts []operand) operand {
	if slices.ContainsFunc(subscripts, operand.isArray) {
		return operand{array: e.selected(a, subscripts)}
	}
	cuts := e.cuts(a, subscripts)
	if items, known := e.itemsOf(a, cuts[0]); known && cuts[0].drops {
		return operand{number: items[0]}
	} else if known {
		return operand{array: e.arrays.vectorOf(a.typ, items)}
	}
	if len(cuts) == 1 && cuts[0] == e.arrays.all(a.dims[0]) {
		return operand{array: a}
	}
	return e.arrays.partOf(e.arrays.sliced(a, cuts))
}

// partOf gives an array without dims as a number.
func (e *Arrays) partOf(a *array) operand {
	if a.rank() == 0 {
		return operand{number: e.numbers.elementNumber(a.at(nil))}
	}
	return operand{array: a}
}

func (e *Subscripts) itemsOf(a *array, c cut) (items []*number, known bool) {
	var numbers [3]int
	for i, r := range []nest.Reg{c.first, c.count, c.step} {
		x, constant := e.Constant(r)
		numbers[i] = int(x[0])
		if !constant || a.items == nil {
			return nil, false
		}
	}
	for i := range numbers[1] {
		at := numbers[0] + i*numbers[2]
		e.refuseUnless(at >= 0 && at < len(a.items))
		items = append(items, a.items[at])
	}
	return items, true
}

// vectorOf holds numbers that the type does not round, or else is given no items.
func (e *Arrays) vectorOf(t ir.Type, numbers []*number) *array {
	values := make([]nest.Reg, len(numbers))
	for i, x := range numbers {
		values[i] = e.numbers.as(x, t)
	}
	a := generated(t, []nest.Reg{e.Int(int64(len(values)))}, func(index []nest.Reg) nest.Reg {
		element := e.Scalar(t, ir.Scalar{})
		for i, x := range values {
			element = e.Op(ops.Where, e.Op(ops.Equal, index[0], e.Int(int64(i))), x, element)
		}
		return element
	})
	a.cost = len(values)
	if t == ir.I64 || !slices.ContainsFunc(numbers, func(x *number) bool { return e.Type(x.value) != t }) {
		a.items = append([]*number{}, numbers...)
	}
	return a
}

// Subscripts lowers indices, slices, masks and index arrays, with the guards on their bounds.
type Subscripts struct {
	*Builder
	numbers *Numbers
	arrays  *Arrays
}

// newSubscripts writes with the builder of the arrays.
func newSubscripts(arrays *Arrays) *Subscripts {
	return &Subscripts{Builder: arrays.Builder, numbers: arrays.numbers, arrays: arrays}
}
