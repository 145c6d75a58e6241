package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// variable is a name of the script. One that the loop writes has a slot for each kind of value that it is given, and a
// flag that says which slot is in use, or 0 if it has not been written.
type variable struct {
	name          string
	function      *function
	reference     *reference // if it lives outside the loop
	written       bool
	wasExpression bool       // see staysExpression
	nanGuards     []nanGuard // that were put off when it was last assigned
	*facts
	state  state
	flag   nest.Reg
	slots  []*slot
	latest *slot
	total  *Total // if the iterations of a parallel for combine into it

	// Each item of a list or a table is a variable of its own; see records.go.
	parent *variable
	key    string
	fields []*variable
	given  []state // what it has been given that is neither a number nor an array, each once

	loan *emit.Array // what a function has borrowed of it in the statement under way, or nil
	// aliased is the changing array that it is a view of, with the writes to that and the loops around when it was assigned.
	aliased                     *emit.Buffer
	aliasedWrites, aliasedLoops int
}

// The flags of a variable that uses none of its slots. Only one that is the loop's own can have them.
const holdsNothing, holdsNone, holdsOther = -1, -2, -3

// variables reads and assigns the script's variables, and knows what each holds at the statement under way.
type variables struct {
	*emit.Builder
	numbers    *emit.Numbers
	arrays     *emit.Arrays
	subscripts *emit.Subscripts
	outer      *environment
	guards     *guards
	cursor     *cursor
	known      *knowledge
	program    *Program
	root       *Loop
	style      Style

	trail  []change          // see states.go
	frozen map[*variable]int // see freeze
}

// writable readies a variable that the code under way writes.
func (vs *variables) writable(v *variable) {
	v.written, v.facts, v.flag = true, v.function.factsOf(v.name), vs.Variable(ir.I64, "kind of "+v.name)
	if vs.IsDifferentiated { // or a flag that is only ever set to one value would be taken to have it always
		vs.Initialize(v.flag, vs.Int(0))
	}
}

// load gives a variable the value that it has before the loop.
func (vs *variables) load(v *variable, set func(variable, x nest.Reg)) {
	var s *slot
	switch x := vs.outer.outside(v); {
	case x.Number != nil:
		s = vs.storeNumber(v, x.Number, set)
	case x.Array != nil && vs.Domain != nil:
		s = vs.loadElement(v, x.Array)
	case x.Array != nil:
		s = vs.slotFor(v, slotKind{storage: inPlace, typ: x.Array.Type, rank: len(x.Array.Dims)})
		s.buffer, s.dims, s.held = x.Array.View.Buffer, x.Array.Dims, x.Array
	default:
		vs.Refuse("%s changes, and is not a number or an array", v.name)
	}
	set(v.flag, vs.Int(s.number))
	v.latest = s
	vs.setState(v, state{slot: s})
}

// noteRead tells the loops of a read that the resolver cannot have seen.
func (vs *variables) noteRead(v *variable) {
	reader := vs.cursor.function
	for reader != v.function && reader.depth > 0 && reader.scope.IsClause { // the resolver has seen what a comprehension reads
		reader = reader.enclosing
	}
	for _, loop := range vs.cursor.loops {
		loop.readsEarlier[v] = loop.readsEarlier[v] || (v.function != reader && v.written)
	}
}

func (vs *variables) read(v *variable) emit.Operand {
	vs.noteRead(v)
	if v.state.form != nil || (v.reference != nil && v.reference.owned) {
		return vs.readRecord(v)
	}
	if v.written {
		vs.checkAlias(v)
	}
	if v.total != nil {
		vs.Refuse("%s is combined across the iterations, and cannot be read until the parallel for ends", v.name)
	}
	now := v.state
	switch {
	case now.known != nil:
		return *now.known
	case !v.written && v.reference != nil:
		return vs.outer.outside(v)
	case now.slot == nil:
		requireSlots(v)
		now.slot = vs.speculateSlot(v)
	}
	x := vs.contents(v, now.slot)
	vs.setState(v, state{slot: now.slot, known: &x})
	return x
}

// speculateSlot assumes that a variable holds the kind of value that it was last given in the text.
func (vs *variables) speculateSlot(v *variable) *slot {
	if v.reference != nil && !v.loaded && vs.outer.valueOf(v).IsNumeric() {
		v.loaded = true
		panic(restart{})
	}
	if v.latest == nil && v.mayBeNone { // as in best == None or x < best, where the assignment comes later in the text
		v.latest = vs.storeNumber(v, vs.unified(v, vs.numbers.Integer(vs.Int(0))), func(_, _ nest.Reg) {})
	}
	if v.latest == nil && v.isFixed {
		vs.Refuse("%s is not of the same kind on every path", v.name)
	}
	if v.latest == nil {
		vs.Refuse("%s has no value yet", v.name)
	}
	vs.unify(v)
	vs.known.learn(&v.flagRead)
	vs.OnFailure(v.name + " has no value here, or not one of the same kind on every path")
	vs.Guard(vs.Op(ops.Equal, vs.Get(v.flag), vs.Int(v.latest.number)))
	for _, loop := range vs.cursor.loops {
		if _, known := loop.expects[v]; !known && !loop.assigned[v] {
			loop.expects[v] = v.latest
		}
	}
	return v.latest
}

// assign guards all that an assignment needs, and gives what then writes it.
func (vs *variables) assign(v *variable, x emit.Operand) (write func()) {
	if v.total != nil {
		vs.refuseReplacing(v.name)
	}
	if vs.staysExpression(v, x) {
		return func() {
			v.wasExpression = true
			vs.setState(v, state{known: &x})
		}
	}
	if v.written && v.grows && x.Is(value.ListKind) {
		x = emit.Operand{Rows: vs.asRows(v, x)}
	}
	if x.Number == nil && x.Array == nil && x.Rows == nil {
		return vs.assignOther(v, x)
	}
	vs.requireChangeable(v, state{})
	var s *slot
	var sets [][2]nest.Reg
	later := func(variable, x nest.Reg) { sets = append(sets, [2]nest.Reg{variable, x}) }
	fill := func() {}
	switch {
	case x.Number != nil:
		x.Number = vs.unified(v, x.Number)
		if !x.Number.Native || x.Number.Typed {
			vs.Label(x.Number.Value, v.name)
		}
		s = vs.storeNumber(v, x.Number, later)
	case x.Rows != nil:
		s, x.Rows, fill = vs.storeRows(v, x.Rows, later)
	case vs.Domain != nil:
		s, x.Array = vs.storeElement(v, vs.arrays.Compact(x), later)
	default:
		s, x.Array, fill = vs.storeArray(v, vs.arrays.Compact(x), later)
	}
	return func() {
		fill()
		for _, set := range append(sets, [2]nest.Reg{v.flag, vs.Int(s.number)}) {
			vs.Set(set[0], set[1])
		}
		v.latest = s
		vs.setState(v, state{slot: s, known: &x})
		if a := x.Array; a != nil && a.View != nil && !a.View.Buffer.Outlasts(v.function.depth) && (s.storage == asView || a.View.Buffer != s.buffer) {
			v.aliased, v.aliasedWrites, v.aliasedLoops = a.View.Buffer, a.View.Buffer.Writes, len(vs.cursor.loops)
		}
		vs.cursor.noteAssigned(v)
	}
}

// forget drops what is known of the variables that a block writes, as it may have run any number of times, or in part.
// What cannot be dropped is frozen until thaw.
func (f *function) forget(block *lang.Node, usage *resolve.Usage) (thaw func()) {
	var kept, carried []*variable
	assigned := f.pass.world.assigned(block)
	for name := range usage.Writes.All() {
		if f.depth == 0 && f.pass.known.foreign[name] {
			continue
		}
		if usage.LiveIn.Has(name) {
			carried = append(carried, f.variable(name))
		}
		kept = f.pass.variables.freeze(f.variable(name), assigned[name], usage.LiveIn.Has(name), kept)
	}
	requireSlots(carried...)
	return func() {
		for _, v := range kept {
			f.pass.variables.frozen[v]--
		}
	}
}

// forgetVariable keeps where an array lies, if only its elements change.
func (vs *variables) forgetVariable(v *variable, assigned bool) {
	now := v.state
	switch {
	case assigned && v.written && (v.polymorphic || v.isFixed):
		now = state{}
	case assigned || now.known == nil || now.known.Array == nil || now.known.Array.View == nil:
		now.known = nil
	default:
		a := *now.known.Array
		a.Items, a.Last, now.known = nil, nil, &emit.Operand{Array: &a}
	}
	vs.setState(v, now)
}

// assigned gives the names to which some statement of a block gives a whole new value.
func (w *World) assigned(block *lang.Node) map[string]bool {
	names := map[string]bool{}
	resolve.ContainsOwn(block, func(n *lang.Node) bool {
		var targets []*lang.Node
		switch {
		case n.Kind == lang.Function || n.Kind == lang.Try:
			names[n.Text] = true
		case n.Kind == lang.Assign:
			targets = n.Kids[0].Kids
		case w.writesReceiver(n):
			targets = n.Kids[:1]
		}
		for _, name := range n.LoopVariables() {
			names[name] = true
		}
		for _, target := range targets {
			names[target.Text] = names[target.Text] || target.Kind == lang.Name
		}
		return false
	})
	return names
}

// state is what is known of a variable at the statement under way. Each change goes on a trail, by which it
// can be undone, so that a branch costs time only for the variables that it touches.
type state struct {
	slot  *slot // nil if that is not certain
	known *emit.Operand
	form  *emit.Form // if it holds a list or a table of the loop's own making
}

// change is a variable with a state that it had.
type change struct {
	variable *variable
	state    state
}

func (vs *variables) setState(v *variable, next state) {
	if v.state != next {
		vs.trail, v.state = append(vs.trail, change{v, v.state}), next
	}
}

// mark gives a point that undo can go back to.
func (vs *variables) mark() int { return len(vs.trail) }

// undo gives the states that the variables which it has changed had until now.
func (vs *variables) undo(mark int) (undone map[*variable]state) {
	undone = make(map[*variable]state, len(vs.trail)-mark)
	for _, c := range slices.Backward(vs.trail[mark:]) {
		if _, isNoted := undone[c.variable]; !isNoted {
			undone[c.variable] = c.variable.state
		}
		c.variable.state = c.state
	}
	vs.trail = vs.trail[:mark]
	return undone
}

// branch lowers both ways of a condition. Each says whether it ends in a jump, and so does branch.
func (vs *variables) branch(holds nest.Reg, then, otherwise func() bool) (jumps bool) {
	ways := []func() bool{otherwise, then}
	if x, constant := vs.Constant(holds); constant {
		return ways[x[0]]()
	}
	start, conditional := vs.mark(), vs.cursor.conditional
	var ends []map[*variable]state
	way := func(lower func() bool) func() {
		return func() {
			vs.cursor.conditional = true
			jumps := lower()
			end := vs.undo(start)
			if !jumps {
				ends = append(ends, end)
			}
		}
	}
	vs.cursor.branches++
	vs.If(holds, way(then), way(otherwise))
	vs.cursor.branches--
	vs.cursor.conditional = conditional
	if len(ends) == 0 {
		return true
	}
	first, last := ends[0], ends[len(ends)-1]
	for v := range last {
		if _, isChanged := first[v]; !isChanged {
			first[v] = v.state
		}
	}
	for v, one := range first {
		other, isChanged := last[v]
		if !isChanged {
			other = v.state
		}
		vs.setState(v, vs.joined(v.state, one, other))
	}
	return false
}

// joined is what is known after a branch, from the state before it and those at the ends of its ways.
func (vs *variables) joined(before, one, other state) state {
	if (one.known != before.known || other.known != before.known) && !vs.isSameFixed(one.known, other.known) {
		one.known = nil
	}
	if one.slot != other.slot {
		one.slot = nil
	}
	if !one.form.Equal(other.form) {
		one.form = nil
	}
	return one
}
