package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// cheaplyCopied elements take about as long to copy as the interpreter takes for a statement.
const cheaplyCopied = 4096

type storage uint8

const (
	inRegister  storage = iota
	inPlace             // the array that the variable had before the loop, which keeps its shape
	inScratch           // an array of its own
	asView              // part of an array that does not change
	perElement          // one element at a time; see emit.Domain
	inRegisters         // a short vector of a kernel
)

type slotKind struct {
	storage storage
	typ     ir.Type
	rank    int
	ones    uint
	typed   bool // of a number
	viewed  *emit.Buffer
	unit    bool
	isList  bool // of rows
	length  int  // of a vector in registers
}

type slot struct {
	slotKind
	number int64
	buffer *emit.Buffer
	held   *emit.Array // what an inPlace slot holds
	// A number has one register. An array has its offset, and those of its dims and strides that may change.
	value         nest.Reg
	dims, strides []nest.Reg
	elements      []nest.Reg // of a vector in registers
}

func (s *slot) variables(n *nest.Nest) []nest.Reg {
	return slices.DeleteFunc(slices.Concat([]nest.Reg{s.value}, s.dims, s.strides, s.elements), func(r nest.Reg) bool { return n.Registers[r].Role != nest.Variable })
}

// slotFor finds or makes one.
func (vs *variables) slotFor(v *variable, kind slotKind) *slot {
	if i := slices.IndexFunc(v.slots, func(s *slot) bool { return s.slotKind == kind }); i >= 0 {
		return v.slots[i]
	}
	s := &slot{slotKind: kind, number: int64(len(v.slots) + 1), buffer: kind.viewed}
	v.slots = append(v.slots, s)
	if len(v.slots) > 1 {
		vs.known.learn(&v.polymorphic)
	}
	if slices.ContainsFunc(v.slots, func(other *slot) bool {
		return other.rank > 0 && other != s && (other.storage == inRegisters || s.storage == inRegisters)
	}) && s.rank > 0 {
		vs.known.learn(&v.changesLength)
	}
	switch kind.storage {
	case inRegisters:
		for range kind.length {
			s.elements = append(s.elements, vs.Variable(kind.typ, v.name))
		}
	case inRegister, perElement:
		if kind.storage == inRegister && kind.typ == ir.F64 && !kind.typed && v.indexes && !v.fraction {
			kind.typ = ir.I64
		}
		s.value = vs.Variable(kind.typ, v.name)
	case inScratch, asView:
		s.value = vs.Variable(ir.I64, v.name)
		for axis := range kind.rank {
			s.dims = append(s.dims, vs.changing(kind.ones&(1<<axis) == 0, v.name))
			if kind.storage == asView {
				s.strides = append(s.strides, vs.changing(axis < kind.rank-1 || !kind.unit, v.name))
			}
		}
	}
	if kind.storage == inScratch {
		s.buffer = vs.arrays.NewScratch(kind.typ, v.name)
		s.buffer.Depth, s.buffer.Changes = v.function.depth, true
	}
	return s
}

// generalise has the next pass give a variable fewer kinds of slot. It gets a copy wherever this one gave it a view, since
// copies are alike whatever they are of, and forgets the axes of length 1 on which its slots differ. It reports false if
// that would change nothing.
func (v *variable) generalise() (changes bool) {
	for _, s := range v.slots {
		if s.storage == asView && !v.partlyWritten {
			v.partlyWritten, changes = true, true
		}
		if first := v.latest; first != nil && first.storage != inPlace && s.ones != first.ones && s.rank == first.rank && s.storage != inPlace && (s.ones^first.ones)&^v.anyLength != 0 {
			v.anyLength, changes = v.anyLength|(s.ones^first.ones), true
		}
	}
	v.polymorphic = v.polymorphic && !changes
	return changes
}

// changing gives a variable for a size or a stride, or else the constant 1.
func (vs *variables) changing(changes bool, name string) nest.Reg {
	if changes {
		return vs.Variable(ir.I64, name)
	}
	return vs.Int(1)
}

func (vs *variables) contents(v *variable, s *slot) emit.Operand {
	get := func(registers []nest.Reg, least float64) (values []nest.Reg) {
		for _, r := range registers {
			if _, constant := vs.Constant(r); !constant {
				r = vs.Get(r)
				vs.Assume(r, least, emit.LargestArray)
			}
			values = append(values, r)
		}
		return values
	}
	switch s.storage {
	case inRegister:
		if s.typed {
			return emit.Operand{Number: vs.numbers.ElementNumber(vs.Get(s.value))}
		}
		return emit.Operand{Number: vs.numberIn(v, vs.Get(s.value))}
	case inRegisters:
		var values []nest.Reg
		for _, element := range s.elements {
			values = append(values, vs.Get(element))
		}
		return emit.Operand{Array: vs.arrays.InRegisters(s.typ, values)}
	case inPlace:
		return emit.Operand{Array: s.held.WithDims(s.dims)}
	case perElement:
		return emit.Operand{Array: vs.Domain.Holding(s.typ, vs.Get(s.value))}
	}
	a := vs.arrays.Whole(s.buffer, vs.Get(s.value), get(s.dims, 0), get(s.strides, -emit.LargestArray))
	if s.storage == asView {
		a.View.Box = nil
	}
	if s.isList {
		return emit.Operand{Rows: a}
	}
	return emit.Operand{Array: a}
}

// numberIn gives the number that was read from a variable.
func (vs *variables) numberIn(v *variable, r nest.Reg) *emit.Number {
	switch {
	case vs.Type(r) == ir.I64 && v.negative:
		vs.Assume(r, -emit.LargestWhole, emit.LargestWhole)
	case vs.Type(r) == ir.I64:
		vs.Assume(r, 0, emit.LargestWhole)
	case vs.Type(r) == ir.F64 && !v.fraction:
		return &emit.Number{Value: r, Whole: func() (nest.Reg, bool) {
			vs.known.learn(&v.indexes)
			integer := vs.Convert(r, ir.I64)
			vs.Assume(integer, 0, emit.LargestWhole) // as the next pass will find, unless it learns better
			return integer, false
		}}
	}
	return vs.numbers.NumberOf(r)
}

func (vs *variables) storeNumber(v *variable, x *emit.Number, set func(variable, x nest.Reg)) *slot {
	t := vs.Type(x.Value)
	if x.Typed {
		s := vs.slotFor(v, slotKind{typ: t, typed: true})
		set(s.value, x.Value)
		return s
	}
	if t == ir.F64 && (x.Whole == nil || (vs.Conservative() && vs.cursor.statement.Kind != lang.For)) {
		vs.known.learn(&v.fraction)
	}
	s := vs.slotFor(v, slotKind{typ: t})
	if vs.Type(s.value) != ir.I64 {
		set(s.value, x.Value)
	} else if !v.fraction {
		integer, signedZero := x.Whole()
		if signedZero {
			positive := vs.Op(ops.Greater, vs.Op(ops.Copysign, vs.Real(1), x.Value), vs.Real(0))
			vs.Guard(vs.Op(ops.Or, vs.Op(ops.NotEqual, integer, vs.Int(0)), positive))
		}
		if lo, _ := vs.Bounds(integer); lo < 0 {
			vs.known.learn(&v.negative)
		}
		set(s.value, integer)
	}
	return s
}

// unified gives a number in the one type that a kernel's variable has, once its assignments have been found to differ.
func (vs *variables) unified(v *variable, x *emit.Number) *emit.Number {
	kind := vs.numbers.KindOf(x)
	if !vs.InKernel || kind.Type == ir.Bool {
		return x
	}
	if !slices.Contains(v.kinds, kind) {
		v.kinds, vs.known.again = append(v.kinds, kind), vs.known.again || v.unifies
	}
	if !v.unifies {
		return x
	}
	if !slices.ContainsFunc(v.kinds, func(kind ops.Operand) bool { return !kind.Number }) {
		if slices.ContainsFunc(v.kinds, func(kind ops.Operand) bool { return kind.Type.IsComplex() }) {
			return vs.numbers.NumberOf(vs.Convert(x.Value, ir.C128))
		}
		return x
	}
	return vs.numbers.ElementNumber(vs.numbers.Wrapping(x, ops.Join(v.kinds, vs.DefaultFloat)))
}

// unify is for a read that may find values of several kinds.
func (vs *variables) unify(v *variable) {
	if vs.InKernel && v.polymorphic && !v.unifies {
		v.unifies, v.polymorphic = true, false
		panic(restart{})
	}
}

// storeRows is storeArray for a list.
func (vs *variables) storeRows(v *variable, rows *emit.Array, set func(variable, x nest.Reg)) (*slot, *emit.Array, func()) {
	s := vs.slotFor(v, slotKind{storage: inScratch, typ: rows.Type, rank: rows.Rank(), isList: true})
	target := vs.arrays.PlaceIn(s.buffer, rows.Dims)
	set(s.value, target.View.Offset)
	for axis, size := range s.dims {
		set(size, rows.Dims[axis])
	}
	return s, target, vs.arrays.PrepareCopy(target, rows)
}

// storeArray gives the slot, the array as the variable will have it, and what copies it there.
func (vs *variables) storeArray(v *variable, a *emit.Array, set func(variable, x nest.Reg)) (*slot, *emit.Array, func()) {
	if len(v.slots) > 0 && v.slots[0].slotKind == (slotKind{storage: inPlace, typ: a.Type, rank: len(a.Dims)}) && !v.resizes &&
		(v.reference != nil || !vs.Conservative() || vs.InKernel) {
		if v.reference != nil && !vs.InKernel && vs.Conservative() && vs.mayDiffer(a.Dims, v.slots[0].dims) {
			v.resizes = true
			panic(restart{})
		}
		target := v.slots[0].held.WithDims(v.slots[0].dims)
		for axis, size := range a.Dims {
			vs.Guard(vs.Op(ops.Equal, size, target.Dims[axis]))
		}
		return v.slots[0], target, vs.arrays.PrepareCopy(target, a.WithDims(target.Dims))
	}
	if vs.arrays.FitsRegisters(a) && v.reference == nil && !v.partlyWritten && !v.changesLength {
		s, held := vs.storeInRegisters(v, a, set)
		return s, held, func() {}
	}
	kind := slotKind{storage: inScratch, typ: a.Type, rank: len(a.Dims)}
	for axis, size := range a.Dims {
		if size == vs.Int(1) && v.anyLength&(1<<axis) == 0 {
			kind.ones |= 1 << axis
		}
	}
	target, fill := a, func() {}
	// A variable of std that needs a slot is read after a branch, and so must lie in one place on every path.
	isView := a.View != nil && !v.partlyWritten && !vs.Conservative() && !v.loaded && !v.needsSlot
	aliases := isView && !a.View.Buffer.Outlasts(v.function.depth) && vs.mayAlias(v, a)
	if (isView && a.View.Buffer.Outlasts(v.function.depth)) || (aliases && !vs.isLiveOut(v)) {
		kind.storage, kind.viewed, kind.unit = asView, a.View.Buffer, a.View.Strides[kind.rank-1] == vs.Int(1)
	}
	s := vs.slotFor(v, kind)
	if kind.storage == inScratch {
		if v.resizes && !v.rewritten {
			vs.limitCopies(v, a, s.buffer)
		}
		target = vs.arrays.PlaceIn(s.buffer, a.Dims)
		if old := v.state.known; old != nil && old.Array != nil && old.Array.View != nil && old.Array.View.Buffer == s.buffer && a.Uses(s.buffer) {
			target = vs.arrays.Whole(s.buffer, old.Array.View.Offset, a.Dims, nil) // so that x = x + 1 needs no copy
		}
		fill, target.Items, target.Last = vs.arrays.PrepareCopy(target, a), a.Items, a.Last
	}
	values := slices.Concat([]nest.Reg{target.View.Offset}, target.Dims, target.View.Strides)
	for i, r := range slices.Concat([]nest.Reg{s.value}, s.dims, s.strides) {
		if _, constant := vs.Constant(r); !constant {
			set(r, values[i])
		}
	}
	if aliases && kind.storage == inScratch {
		return s, a, func() { vs.inLastIteration(fill) }
	}
	return s, target, fill
}

func (vs *variables) storeInRegisters(v *variable, a *emit.Array, set func(variable, x nest.Reg)) (*slot, *emit.Array) {
	values := vs.arrays.Elements(a)
	s, held := vs.slotFor(v, slotKind{storage: inRegisters, typ: a.Type, rank: 1, length: len(values)}), vs.arrays.InRegisters(a.Type, values)
	for i, x := range values {
		set(s.elements[i], x)
	}
	held.Items = a.Items
	return s, held
}

// limitCopies exits if a long array gets longer, or is cut to a slice. The nest would copy it each time, where the
// interpreter has room to spare, or takes a view.
func (vs *variables) limitCopies(v *variable, a *emit.Array, own *emit.Buffer) {
	before := v.slots[0].dims
	if old := v.state.known; old != nil && old.Array != nil {
		before = old.Array.Dims
		if slices.Equal(before, a.Dims) && !vs.cursor.conditional {
			v.rewritten = true
			panic(restart{})
		}
	}
	most := vs.Int(cheaplyCopied)
	if a.View == nil || a.View.Buffer != own {
		most = vs.Op(ops.Maximum, vs.Size(before), most)
	}
	vs.ExitUnless(vs.Op(ops.LessEqual, vs.Size(a.Dims), most), vs.guards.ownExit(KeepsGrowing))
}

func (vs *variables) mayDiffer(dims, others []nest.Reg) bool {
	return !slices.EqualFunc(dims, others, func(a, b nest.Reg) bool { return vs.Op(ops.Equal, a, b) == vs.Bool(true) })
}

// moveResized is for the start of the root's iteration. In the first, it copies the arrays whose lengths change.
func (vs *variables) moveResized() {
	for _, out := range vs.program.outputs {
		if !out.resizes || !out.loaded {
			continue
		}
		given := out.slots[0]
		vs.If(vs.Op(ops.Equal, vs.Get(out.flag), vs.Int(given.number)), func() { vs.assign(out.variable, vs.contents(out.variable, given))() }, func() {})
		vs.setState(out.variable, state{})
		vs.cursor.innermost().assigned[out.variable] = false
	}
}

func (vs *variables) liveOut(v *variable) nest.LiveOut {
	s := nest.LiveOut{Flag: v.flag}
	for _, each := range v.slots {
		if each.storage != perElement {
			s.Vars = append(s.Vars, each.variables(vs.Nest)...)
		}
	}
	return s
}

func (vs *variables) loadElement(v *variable, a *emit.Array) *slot {
	s := vs.slotFor(v, slotKind{storage: perElement, typ: a.Type})
	vs.Set(s.value, vs.arrays.ElementOf(a))
	s.buffer = a.View.Buffer
	return s
}

func (vs *variables) storeElement(v *variable, a *emit.Array, set func(variable, x nest.Reg)) (*slot, *emit.Array) {
	s, element := vs.slotFor(v, slotKind{storage: perElement, typ: a.Type}), vs.arrays.ElementOf(a)
	set(s.value, element)
	return s, vs.Domain.Holding(a.Type, element)
}

// storeElements writes the element under way of an array that is wanted after the loop.
func (vs *variables) storeElements(out output) {
	for _, s := range out.slots {
		if s.storage != perElement || !out.isLiveOut {
			continue
		}
		position := vs.Domain.Number
		s.dims = vs.Domain.Dims
		if s.buffer == nil {
			s.buffer = vs.arrays.NewScratch(s.typ, out.name)
			scratch := &vs.Nest.Buffers[s.buffer.Index]
			scratch.Sizes, scratch.Shared = []nest.Reg{vs.program.elements}, true
		} else {
			position = vs.Op(ops.Add, out.reference.array.offset, position)
		}
		vs.Store(s.buffer.Index, position, vs.Get(s.value))
	}
}
