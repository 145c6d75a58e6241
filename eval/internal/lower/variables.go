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
	frame     *activation
	reference *reference // if it lives outside the loop
	written   bool
	*facts
	flag   nest.Reg
	slots  []*slot
	latest *slot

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
func (l *lowerer) writable(v *variable) {
	v.written, v.facts, v.flag = true, v.frame.factsOf(v.name), l.Variable(ir.I64, "kind of "+v.name)
}

// slotFor finds or makes one.
func (l *lowerer) slotFor(v *variable, kind slotKind) *slot {
	if i := slices.IndexFunc(v.slots, func(s *slot) bool { return s.slotKind == kind }); i >= 0 {
		return v.slots[i]
	}
	s := &slot{slotKind: kind, number: int64(len(v.slots) + 1), buffer: kind.viewed}
	v.slots = append(v.slots, s)
	if len(v.slots) > 1 {
		l.learn(&v.polymorphic)
	}
	switch kind.storage {
	case inRegister, perElement:
		if kind.storage == inRegister && kind.typ == ir.F64 && !kind.typed && v.indexes && !v.fraction {
			kind.typ = ir.I64
		}
		s.value = l.Variable(kind.typ, v.name)
	case inScratch, asView:
		s.value = l.Variable(ir.I64, v.name)
		for axis := range kind.rank {
			s.dims = append(s.dims, l.changing(kind.ones&(1<<axis) == 0, v.name))
			if kind.storage == asView {
				s.strides = append(s.strides, l.changing(axis < kind.rank-1 || !kind.unit, v.name))
			}
		}
	}
	if kind.storage == inScratch {
		s.buffer = l.newScratch(kind.typ, v.name)
		s.buffer.owner, s.buffer.changes = v.frame, true
	}
	return s
}

// changing gives a variable for a size or a stride, or else the constant 1.
func (l *lowerer) changing(changes bool, name string) nest.Reg {
	if changes {
		return l.Variable(ir.I64, name)
	}
	return l.Int(1)
}

// load gives a variable the value that it has before the loop.
func (l *lowerer) load(v *variable, set func(variable, x nest.Reg)) {
	var s *slot
	switch x := l.outside(v); {
	case x.number != nil:
		s = l.storeNumber(v, x.number, set)
	case x.array != nil && l.domain != nil:
		s = l.loadElement(v, x.array)
	case x.array != nil:
		s = l.slotFor(v, slotKind{storage: inPlace, typ: x.array.typ, rank: len(x.array.dims)})
		s.buffer, s.dims, s.held = x.array.view.buffer, x.array.dims, x.array
	default:
		l.refuse("%s changes, and is not a number or an array", v.name)
	}
	set(v.flag, l.Int(s.number))
	v.latest, l.states[v] = s, state{slot: s}
}

func (l *lowerer) read(v *variable) operand {
	for _, loop := range l.loops {
		loop.readsEarlier[v] = loop.readsEarlier[v] || (v.frame != l.frame && v.written)
	}
	if v.written {
		l.checkAlias(v)
	}
	if l.kernel != nil && l.kernel.totals[v] != nil {
		l.refuse("%s is combined across the iterations, and cannot be read until the parallel for ends", v.name)
	}
	now := l.states[v]
	switch {
	case now.known != nil:
		return *now.known
	case !v.written && v.reference != nil:
		return l.outside(v)
	case now.slot == nil:
		now.slot = l.speculateSlot(v)
	}
	x := l.contents(v, now.slot)
	l.states[v] = state{now.slot, &x}
	return x
}

// speculateSlot assumes that a variable holds the kind of value that it was last given in the text.
func (l *lowerer) speculateSlot(v *variable) *slot {
	if v.reference != nil && !v.loaded && l.valueOf(v).IsNumeric() {
		v.loaded = true
		panic(restart{})
	}
	if v.latest == nil {
		l.refuse("%s has no value yet", v.name)
	}
	l.unify(v)
	l.learn(&v.flagRead)
	l.onFailure(v.name + " has no value here, or not one of the same kind on every path")
	l.guard(l.Op(ops.Equal, l.Get(v.flag), l.Int(v.latest.number)))
	for _, loop := range l.loops {
		if _, known := loop.expects[v]; !known && !loop.assigned[v] {
			loop.expects[v] = v.latest
		}
	}
	return v.latest
}

func (l *lowerer) contents(v *variable, s *slot) operand {
	get := func(registers []nest.Reg, least float64) (values []nest.Reg) {
		for _, r := range registers {
			if _, constant := l.Constant(r); !constant {
				r = l.Get(r)
				l.Assume(r, least, largestArray)
			}
			values = append(values, r)
		}
		return values
	}
	switch s.storage {
	case inRegister:
		if s.typed {
			return operand{number: l.elementNumber(l.Get(s.value))}
		}
		return operand{number: l.numberIn(v, l.Get(s.value))}
	case inPlace:
		return operand{array: s.held.withDims(s.dims)}
	case perElement:
		return operand{array: l.domain.holding(s.typ, l.Get(s.value))}
	}
	a := l.whole(s.buffer, l.Get(s.value), get(s.dims, 0), get(s.strides, -largestArray))
	if s.storage == asView {
		a.view.box = nil
	}
	return operand{array: a}
}

// assign guards all that an assignment needs, and gives what then writes it.
func (l *lowerer) assign(v *variable, x operand) (write func()) {
	var s *slot
	var sets [][2]nest.Reg
	later := func(variable, x nest.Reg) { sets = append(sets, [2]nest.Reg{variable, x}) }
	fill := func() {}
	switch {
	case x.number != nil:
		x.number = l.unified(v, x.number)
		if !x.number.native || x.number.typed {
			l.Label(x.number.value, v.name)
		}
		s = l.storeNumber(v, x.number, later)
	case x.array == nil:
		l.unsupported("a variable that is given " + x.describe())
	case l.domain != nil:
		s, x.array = l.storeElement(v, l.array(x), later)
	default:
		s, x.array, fill = l.storeArray(v, l.array(x), later)
	}
	return func() {
		fill()
		for _, set := range append(sets, [2]nest.Reg{v.flag, l.Int(s.number)}) {
			l.Set(set[0], set[1])
		}
		v.latest, l.states[v] = s, state{s, &x}
		if a := x.array; a != nil && a.view != nil && !a.view.buffer.outlasts(v.frame) && (s.storage == asView || a.view.buffer != s.buffer) {
			v.aliased, v.aliasedWrites, v.aliasedLoops = a.view.buffer, a.view.buffer.writes, len(l.loops)
		}
		for _, loop := range l.loops {
			loop.assigned[v] = true
		}
	}
}

// storeArray gives the slot, the array as the variable will have it, and what copies it there.
func (l *lowerer) storeArray(v *variable, a *array, set func(variable, x nest.Reg)) (*slot, *array, func()) {
	if len(v.slots) > 0 && v.slots[0].slotKind == (slotKind{storage: inPlace, typ: a.typ, rank: len(a.dims)}) && (!l.conservative() || l.kernel != nil) {
		target := v.slots[0].held.withDims(v.slots[0].dims)
		for axis, size := range a.dims {
			l.guard(l.Op(ops.Equal, size, target.dims[axis]))
		}
		return v.slots[0], target, l.prepareCopy(target, a.withDims(target.dims))
	}
	kind := slotKind{storage: inScratch, typ: a.typ, rank: len(a.dims)}
	for axis, size := range a.dims {
		if size == l.Int(1) {
			kind.ones |= 1 << axis
		}
	}
	target, fill := a, func() {}
	isView := a.view != nil && !v.partlyWritten && !l.conservative() && !v.loaded
	aliases := isView && !a.view.buffer.outlasts(v.frame) && l.mayAlias(v, a)
	if (isView && a.view.buffer.outlasts(v.frame)) || (aliases && !l.isLiveOut(v)) {
		kind.storage, kind.viewed, kind.unit = asView, a.view.buffer, a.view.strides[kind.rank-1] == l.Int(1)
	}
	s := l.slotFor(v, kind)
	if kind.storage == inScratch {
		target = l.placeIn(s.buffer, a.dims)
		if old := l.states[v].known; old != nil && old.array != nil && old.array.view != nil && old.array.view.buffer == s.buffer && a.uses(s.buffer) {
			target = l.whole(s.buffer, old.array.view.offset, a.dims, nil) // so that x = x + 1 needs no copy
		}
		fill, target.items = l.prepareCopy(target, a), a.items
	}
	values := slices.Concat([]nest.Reg{target.view.offset}, target.dims, target.view.strides)
	for i, r := range slices.Concat([]nest.Reg{s.value}, s.dims, s.strides) {
		if _, constant := l.Constant(r); !constant {
			set(r, values[i])
		}
	}
	if aliases && kind.storage == inScratch {
		return s, a, func() { l.inLastIteration(fill) }
	}
	return s, target, fill
}

// forget drops what is known of the variables that a loop writes, before its first iteration and after its last.
func (l *lowerer) forget(loop *lang.Node) {
	for name := range l.frame.names.Loop(loop).Writes.All() {
		l.forgetVariable(l.variable(name), l.assigns(loop.Kids[1], name))
	}
	if loop.Kind == lang.For {
		l.forgetVariable(l.variable(loop.Text), true)
	}
}

// forgetVariable keeps where an array lies, if only its elements change.
func (l *lowerer) forgetVariable(v *variable, assigned bool) {
	now := l.states[v]
	switch {
	case assigned && v.written && v.polymorphic:
		now = state{}
	case assigned || now.known == nil || now.known.array == nil || now.known.array.view == nil:
		now.known = nil
	default:
		a := *now.known.array
		a.items, now.known = nil, &operand{array: &a}
	}
	l.states[v] = now
}

// assigns reports whether some statement gives a name a whole new value.
func (l *lowerer) assigns(block *lang.Node, name string) bool {
	isName := func(n *lang.Node) bool { return n.Kind == lang.Name && n.Text == name }
	return resolve.Contains(block, func(n *lang.Node) bool {
		return (n.Kind == lang.For && n.Text == name) || (n.Kind == lang.Assign && slices.ContainsFunc(n.Kids[0].Kids, isName)) ||
			(n.Kind == lang.Method && isName(n.Kids[0]) && l.writesReceiver(n))
	})
}

// branch lowers both ways of a condition. Each says whether it ends in a jump, and so does branch.
func (l *lowerer) branch(holds nest.Reg, then, otherwise func() bool) (jumps bool) {
	ways := []func() bool{otherwise, then}
	if x, constant := l.Constant(holds); constant {
		return ways[x[0]]()
	}
	before, conditional := l.states, l.site.conditional
	var ends []map[*variable]state
	way := func(lower func() bool) func() {
		return func() {
			l.states, l.site.conditional = maps.Clone(before), true
			if !lower() {
				ends = append(ends, l.states)
			}
		}
	}
	l.If(holds, way(then), way(otherwise))
	l.states, l.site.conditional = before, conditional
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
