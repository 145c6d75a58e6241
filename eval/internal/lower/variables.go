package lower

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// variable is a name of the script. One that the loop writes has a slot for each kind of value that it is given, and a
// flag that says which slot is in use, or 0 if it has not been written.
type variable struct {
	name      string
	function  *function
	reference *reference // if it lives outside the loop
	written   bool
	*facts
	flag   nest.Reg
	slots  []*slot
	latest *slot
	total  *Total // if the iterations of a parallel for combine into it

	loan *array // what a function has borrowed of it in the statement under way, or nil
	// aliased is the changing array that it is a view of, with the writes to that and the loops around when it was assigned.
	aliased                     *buffer
	aliasedWrites, aliasedLoops int
}

// facts are what earlier passes have learnt of a variable.
type facts struct {
	loaded        bool // the loop may read the value from before it
	polymorphic   bool // it has more than one slot
	flagRead      bool // its flag is read
	partlyWritten bool // part of it is written
	indexes       bool // it is wanted as an integer
	fraction      bool // it may not be one
	negative      bool
	combined      bool          // a parallel for combines into it
	atomic        bool          // iterations may do so at one element
	unproved      bool          // they may race at one
	uses          []use         // that a RaceChecking program must record for it
	combiner      ops.Code      // of a total
	isComplex     bool          // of a total
	kinds         []ops.Operand // of the numbers that a kernel assigns it
	unifies       bool          // it has one type for them all
	mustCopy      bool          // it can neither be borrowed, nor alias another
}

// state is what is known of a variable at the statement under way.
type state struct {
	slot  *slot // nil if that is not certain
	known *operand
}

type storage uint8

const (
	inRegister storage = iota
	inPlace            // the array that the variable had before the loop, which keeps its shape
	inScratch          // an array of its own
	asView             // part of an array that does not change
	perElement         // one element at a time; see domain
)

type slotKind struct {
	storage storage
	typ     ir.Type
	rank    int
	ones    uint
	typed   bool // of a number
	viewed  *buffer
	unit    bool
}

type slot struct {
	slotKind
	number int64
	buffer *buffer
	held   *array // what an inPlace slot holds
	// A number has one register. An array has its offset, and those of its dims and strides that may change.
	value         nest.Reg
	dims, strides []nest.Reg
}

func (s *slot) variables(n *nest.Nest) []nest.Reg {
	return slices.DeleteFunc(slices.Concat([]nest.Reg{s.value}, s.dims, s.strides), func(r nest.Reg) bool { return n.Registers[r].Role != nest.Variable })
}

// writable readies a variable that the code under way writes.
func (vs *variables) writable(v *variable) {
	v.written, v.facts, v.flag = true, v.function.factsOf(v.name), vs.Variable(ir.I64, "kind of "+v.name)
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
	switch kind.storage {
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
		s.buffer = vs.arrays.newScratch(kind.typ, v.name)
		s.buffer.depth, s.buffer.changes = v.function.depth, true
	}
	return s
}

// changing gives a variable for a size or a stride, or else the constant 1.
func (vs *variables) changing(changes bool, name string) nest.Reg {
	if changes {
		return vs.Variable(ir.I64, name)
	}
	return vs.Int(1)
}

// load gives a variable the value that it has before the loop.
func (vs *variables) load(v *variable, set func(variable, x nest.Reg)) {
	var s *slot
	switch x := vs.outer.outside(v); {
	case x.number != nil:
		s = vs.storeNumber(v, x.number, set)
	case x.array != nil && vs.domain != nil:
		s = vs.loadElement(v, x.array)
	case x.array != nil:
		s = vs.slotFor(v, slotKind{storage: inPlace, typ: x.array.typ, rank: len(x.array.dims)})
		s.buffer, s.dims, s.held = x.array.view.buffer, x.array.dims, x.array
	default:
		vs.refuse("%s changes, and is not a number or an array", v.name)
	}
	set(v.flag, vs.Int(s.number))
	v.latest, vs.states[v] = s, state{slot: s}
}

func (vs *variables) read(v *variable) operand {
	for _, loop := range vs.cursor.loops {
		loop.readsEarlier[v] = loop.readsEarlier[v] || (v.function != vs.cursor.function && v.written)
	}
	if v.written {
		vs.checkAlias(v)
	}
	if v.total != nil {
		vs.refuse("%s is combined across the iterations, and cannot be read until the parallel for ends", v.name)
	}
	now := vs.states[v]
	switch {
	case now.known != nil:
		return *now.known
	case !v.written && v.reference != nil:
		return vs.outer.outside(v)
	case now.slot == nil:
		now.slot = vs.speculateSlot(v)
	}
	x := vs.contents(v, now.slot)
	vs.states[v] = state{now.slot, &x}
	return x
}

// speculateSlot assumes that a variable holds the kind of value that it was last given in the text.
func (vs *variables) speculateSlot(v *variable) *slot {
	if v.reference != nil && !v.loaded && vs.outer.valueOf(v).IsNumeric() {
		v.loaded = true
		panic(restart{})
	}
	if v.latest == nil {
		vs.refuse("%s has no value yet", v.name)
	}
	vs.unify(v)
	vs.known.learn(&v.flagRead)
	vs.onFailure(v.name + " has no value here, or not one of the same kind on every path")
	vs.guard(vs.Op(ops.Equal, vs.Get(v.flag), vs.Int(v.latest.number)))
	for _, loop := range vs.cursor.loops {
		if _, known := loop.expects[v]; !known && !loop.assigned[v] {
			loop.expects[v] = v.latest
		}
	}
	return v.latest
}

func (vs *variables) contents(v *variable, s *slot) operand {
	get := func(registers []nest.Reg, least float64) (values []nest.Reg) {
		for _, r := range registers {
			if _, constant := vs.Constant(r); !constant {
				r = vs.Get(r)
				vs.Assume(r, least, largestArray)
			}
			values = append(values, r)
		}
		return values
	}
	switch s.storage {
	case inRegister:
		if s.typed {
			return operand{number: vs.numbers.elementNumber(vs.Get(s.value))}
		}
		return operand{number: vs.numberIn(v, vs.Get(s.value))}
	case inPlace:
		return operand{array: s.held.withDims(s.dims)}
	case perElement:
		return operand{array: vs.domain.holding(s.typ, vs.Get(s.value))}
	}
	a := vs.arrays.whole(s.buffer, vs.Get(s.value), get(s.dims, 0), get(s.strides, -largestArray))
	if s.storage == asView {
		a.view.box = nil
	}
	return operand{array: a}
}

// assign guards all that an assignment needs, and gives what then writes it.
func (vs *variables) assign(v *variable, x operand) (write func()) {
	var s *slot
	var sets [][2]nest.Reg
	later := func(variable, x nest.Reg) { sets = append(sets, [2]nest.Reg{variable, x}) }
	fill := func() {}
	switch {
	case x.number != nil:
		x.number = vs.unified(v, x.number)
		if !x.number.native || x.number.typed {
			vs.Label(x.number.value, v.name)
		}
		s = vs.storeNumber(v, x.number, later)
	case x.array == nil:
		vs.unsupported("a variable that is given " + x.describe())
	case vs.domain != nil:
		s, x.array = vs.storeElement(v, vs.arrays.array(x), later)
	default:
		s, x.array, fill = vs.storeArray(v, vs.arrays.array(x), later)
	}
	return func() {
		fill()
		for _, set := range append(sets, [2]nest.Reg{v.flag, vs.Int(s.number)}) {
			vs.Set(set[0], set[1])
		}
		v.latest, vs.states[v] = s, state{s, &x}
		if a := x.array; a != nil && a.view != nil && !a.view.buffer.outlasts(v.function.depth) && (s.storage == asView || a.view.buffer != s.buffer) {
			v.aliased, v.aliasedWrites, v.aliasedLoops = a.view.buffer, a.view.buffer.writes, len(vs.cursor.loops)
		}
		for _, loop := range vs.cursor.loops {
			loop.assigned[v] = true
		}
	}
}

// storeArray gives the slot, the array as the variable will have it, and what copies it there.
func (vs *variables) storeArray(v *variable, a *array, set func(variable, x nest.Reg)) (*slot, *array, func()) {
	if len(v.slots) > 0 && v.slots[0].slotKind == (slotKind{storage: inPlace, typ: a.typ, rank: len(a.dims)}) && (!vs.conservative() || vs.inKernel) {
		target := v.slots[0].held.withDims(v.slots[0].dims)
		for axis, size := range a.dims {
			vs.guard(vs.Op(ops.Equal, size, target.dims[axis]))
		}
		return v.slots[0], target, vs.arrays.prepareCopy(target, a.withDims(target.dims))
	}
	kind := slotKind{storage: inScratch, typ: a.typ, rank: len(a.dims)}
	for axis, size := range a.dims {
		if size == vs.Int(1) {
			kind.ones |= 1 << axis
		}
	}
	target, fill := a, func() {}
	isView := a.view != nil && !v.partlyWritten && !vs.conservative() && !v.loaded
	aliases := isView && !a.view.buffer.outlasts(v.function.depth) && vs.mayAlias(v, a)
	if (isView && a.view.buffer.outlasts(v.function.depth)) || (aliases && !vs.isLiveOut(v)) {
		kind.storage, kind.viewed, kind.unit = asView, a.view.buffer, a.view.strides[kind.rank-1] == vs.Int(1)
	}
	s := vs.slotFor(v, kind)
	if kind.storage == inScratch {
		target = vs.arrays.placeIn(s.buffer, a.dims)
		if old := vs.states[v].known; old != nil && old.array != nil && old.array.view != nil && old.array.view.buffer == s.buffer && a.uses(s.buffer) {
			target = vs.arrays.whole(s.buffer, old.array.view.offset, a.dims, nil) // so that x = x + 1 needs no copy
		}
		fill, target.items = vs.arrays.prepareCopy(target, a), a.items
	}
	values := slices.Concat([]nest.Reg{target.view.offset}, target.dims, target.view.strides)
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

// forget drops what is known of the variables that a loop writes, before its first iteration and after its last.
func (f *function) forget(loop *lang.Node) {
	for name := range f.names.Loop(loop).Writes.All() {
		f.pass.variables.forgetVariable(f.variable(name), f.pass.world.assigns(loop.Kids[1], name))
	}
	if loop.Kind == lang.For {
		f.pass.variables.forgetVariable(f.variable(loop.Text), true)
	}
}

// forgetVariable keeps where an array lies, if only its elements change.
func (vs *variables) forgetVariable(v *variable, assigned bool) {
	now := vs.states[v]
	switch {
	case assigned && v.written && v.polymorphic:
		now = state{}
	case assigned || now.known == nil || now.known.array == nil || now.known.array.view == nil:
		now.known = nil
	default:
		a := *now.known.array
		a.items, now.known = nil, &operand{array: &a}
	}
	vs.states[v] = now
}

// assigns reports whether some statement gives a name a whole new value.
func (w *World) assigns(block *lang.Node, name string) bool {
	isName := func(n *lang.Node) bool { return n.Kind == lang.Name && n.Text == name }
	return resolve.Contains(block, func(n *lang.Node) bool {
		return (n.Kind == lang.For && n.Text == name) || (n.Kind == lang.Assign && slices.ContainsFunc(n.Kids[0].Kids, isName)) ||
			(n.Kind == lang.Method && isName(n.Kids[0]) && w.writesReceiver(n))
	})
}

// branch lowers both ways of a condition. Each says whether it ends in a jump, and so does branch.
func (vs *variables) branch(holds nest.Reg, then, otherwise func() bool) (jumps bool) {
	ways := []func() bool{otherwise, then}
	if x, constant := vs.Constant(holds); constant {
		return ways[x[0]]()
	}
	before, conditional := vs.states, vs.cursor.conditional
	var ends []map[*variable]state
	way := func(lower func() bool) func() {
		return func() {
			vs.states, vs.cursor.conditional = maps.Clone(before), true
			if !lower() {
				ends = append(ends, vs.states)
			}
		}
	}
	vs.If(holds, way(then), way(otherwise))
	vs.states, vs.cursor.conditional = before, conditional
	if len(ends) == 0 {
		return true
	}
	for v, first := range ends[0] {
		last := ends[len(ends)-1][v]
		if old := before[v]; first.known != old.known || last.known != old.known {
			first.known = nil
		}
		if first.slot != last.slot {
			first.slot = nil
		}
		before[v] = first
	}
	return false
}

// variables reads and assigns the script's variables, and knows what each holds at the statement under way.
type variables struct {
	*Builder
	numbers    *Numbers
	arrays     *Arrays
	subscripts *Subscripts
	outer      *environment
	cursor     *cursor
	known      *knowledge
	program    *Program
	root       *Loop
	style      Style

	states map[*variable]state
}
