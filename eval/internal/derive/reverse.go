package derive

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// reversal is the state of the reverse sweep.
type reversal struct {
	worker, lane nest.Reg
	// A rehearsal only notes the uses. Otherwise usesBy has those that it found.
	isRehearsal bool
	uses        []use
	usesBy      map[*nest.Stmt][]nest.Reg
	current     *nest.Stmt

	values     map[nest.Reg]nest.Reg // of the normal nest, as this sweep has them
	cotangents map[nest.Reg]nest.Reg // of values, so far
	// gathering has a variable for the cotangent of each value from outside the loop or the branch under way.
	gathering map[nest.Reg]nest.Reg
	variables map[nest.Reg]nest.Reg // the cotangent of each variable
	carried   []nest.Reg            // those of the variables that pass from run to run
	buffers   map[int]int           // and of each buffer
	// overwritten is an element whose cotangent has been read and is still to be cleared, if it has a position.
	overwritten element

	scattering
}

// value gives a register of the normal nest, as it was when the statement under way ran.
func (w *sweeps) value(r nest.Reg) nest.Reg {
	if w.isRehearsal {
		w.uses = append(w.uses, use{r, w.current})
	}
	for _, known := range []nest.Reg{w.values[r], w.reg(r)} {
		if known != 0 && w.Visible(known) {
			return known
		}
	}
	switch s := w.definition[r]; {
	case w.isRehearsal:
		w.values[r] = w.Input(w.source.Type(r), "")
	case w.saved[s]:
		w.values[r] = w.recall(s)
		if w.source.Type(r) == ir.I64 { // for an estimate of the loop that it may bound
			w.AtMost(w.values[r], w.reg(r))
		}
	case s.Kind == nest.Copy:
		w.values[r] = w.value(s.Args[0])
	default:
		args := make([]nest.Reg, len(s.Args))
		for i, arg := range s.Args {
			args[i] = w.value(arg)
		}
		w.values[r] = w.computed(s, args)
	}
	return w.values[r]
}

// add adds to the cotangent of a value.
func (w *sweeps) add(r, g nest.Reg) {
	switch total := w.gathering[r]; {
	case !w.active.registers[r]:
	case total != 0:
		w.addTo(total, g)
	default:
		w.cotangents[r] = w.chain.sum(w.cotangents[r], g)
	}
}

func (w *sweeps) addTo(variable, g nest.Reg) {
	w.Combine(ops.Add, variable, w.Convert(g, w.Type(variable)), w.chain.zero(w.Type(variable)))
}

// newTotal is in double precision, as it is added up in one long run.
func (w *sweeps) newTotal(t ir.Type) nest.Reg {
	total := w.Variable(ir.Promote(t, ir.F64), "")
	w.Set(total, w.chain.zero(w.Type(total)))
	return total
}

func (w *sweeps) reverse(block []*nest.Stmt) {
	for _, s := range slices.Backward(block) {
		if !contains(s, func(s *nest.Stmt) bool { return w.active.touches(s) || w.undoes(s) }) {
			continue
		}
		w.current = s
		switch moved, isMove := w.moves[s]; {
		case isMove:
			w.clearOverwritten()
			w.exchange(w.buffers[moved.from], w.buffers[moved.to])
		case s.Kind == nest.If || s.Kind == nest.Loop:
			w.reverseCompound(s)
		case writes(s):
			w.reverseWrite(s)
		case isVariable(w.source, s.Dst):
			w.add(s.Args[0], w.Get(w.variables[s.Dst]))
			if s.Kind == nest.Copy {
				w.Set(w.variables[s.Dst], w.chain.zero(w.source.Type(s.Dst)))
			}
		case w.cotangents[s.Dst] != 0:
			w.reverseValue(s, w.cotangents[s.Dst])
			delete(w.cotangents, s.Dst)
		}
	}
	w.clearOverwritten()
}

func (w *sweeps) undoes(s *nest.Stmt) bool { return s.Kind == nest.Store && w.restored[s.Buffer] }

func (w *sweeps) reverseValue(s *nest.Stmt, g nest.Reg) {
	switch {
	case isGet(w.source, s):
		w.addTo(w.variables[s.Args[0]], g)
	case s.Kind == nest.Load:
		w.scatter(s, g)
	default:
		for _, i := range w.chain.f.differentiable(s) {
			if w.active.registers[s.Args[i]] {
				w.add(s.Args[i], link{w.chain, s, i, w.value, true}.times(g))
			}
		}
	}
}

func (w *sweeps) reverseWrite(s *nest.Stmt) {
	w.clearOverwritten()
	switch r := w.relays[s]; {
	case r != nil && s == r.fill:
		w.takeCotangent(s, element{r.copy.Buffer, w.relayedPosition(r, r.copy.Args[0])})
	case r == nil && w.active.buffers[s.Buffer]:
		w.takeCotangent(s, element{s.Buffer, w.value(s.Args[0])})
	}
	if !w.undoes(s) {
		return
	}
	position := w.value(s.Args[0]) // a rehearsal needs only to note this use
	if !w.isRehearsal {
		w.Store(s.Buffer, position, w.recall(s))
	}
}

// takeCotangent moves that of an element to the value that a statement has written there.
func (w *sweeps) takeCotangent(s *nest.Stmt, from element) {
	w.add(s.Args[1], w.Load(w.buffers[from.buffer], from.position))
	if s.Kind == nest.Store && !w.isOnlyUse(s) {
		w.overwritten = from
	}
}

// isOnlyUse reports whether nothing else will look at the cotangent of what a store has overwritten.
func (w *sweeps) isOnlyUse(store *nest.Stmt) bool {
	isRead := func(s *nest.Stmt) bool { return s.Kind == nest.Load && s.Buffer == store.Buffer && w.active.touches(s) }
	return w.hasItems && w.parent[store] == w.top && len(w.writers[store.Buffer]) == 1 && !w.isPerItem(store.Buffer) &&
		!slices.Contains(w.Inputs, InBuffer(store.Buffer)) && !contains(w.source.Root, isRead)
}

// clearOverwritten comes as late as it can, since the element is often the next to get a cotangent.
func (w *sweeps) clearOverwritten() {
	if old := w.overwritten; old.position != 0 {
		w.overwritten = element{}
		w.Store(w.buffers[old.buffer], old.position, w.chain.zero(w.source.Buffers[old.buffer].Type))
	}
}

func (w *sweeps) reverseCompound(s *nest.Stmt) {
	w.clearOverwritten()
	w.prepare(s)
	w.gather(s, func() {
		if s.Kind == nest.If {
			w.If(w.value(s.Args[0]), func() { w.reverse(s.Body) }, func() { w.reverse(s.Else) }).Rare = s.Rare
		} else {
			w.reverseLoop(s)
		}
	})
}

// gather has variables collect the cotangents that a loop or a branch gives to values from outside it.
func (w *sweeps) gather(s *nest.Stmt, write func()) {
	var gathered []nest.Reg
	for inner := range statements(slices.Concat(s.Body, s.Else)) {
		for _, r := range inner.Args {
			if w.active.touches(inner) && w.active.registers[r] && !isVariable(w.source, r) && w.gathering[r] == 0 && !w.isWithin(w.definition[r], s) {
				gathered, w.gathering[r] = append(gathered, r), w.newTotal(w.source.Type(r))
			}
		}
	}
	write()
	for _, r := range gathered {
		total := w.gathering[r]
		delete(w.gathering, r)
		w.add(r, w.Convert(w.Get(total), w.source.Type(r)))
	}
}

// prepare computes the values from outside a loop or a branch that it needs, so that it does not do so itself.
func (w *sweeps) prepare(outer *nest.Stmt) {
	seen := map[nest.Reg]bool{}
	var need func(r nest.Reg)
	need = func(r nest.Reg) {
		s := w.definition[r]
		switch {
		case seen[r]:
		case !w.isWithin(s, outer):
			w.value(r)
		case !w.saved[s] && s.Kind != nest.Loop:
			seen[r] = true
			for _, arg := range operandsOf(s) {
				need(arg)
			}
		}
	}
	for s := range statements([]*nest.Stmt{outer}) {
		for _, r := range w.usesBy[s] {
			need(r)
		}
	}
}

func (w *sweeps) reverseLoop(s *nest.Stmt) {
	trips, order := w.value(w.tripsOf(s)), w.orderOf(s, w.stacked, w.inOrder)
	for _, t := range w.blocksAt(s) {
		t.start = w.Int(0)
		if t.top != 0 {
			t.start = w.Op(ops.Sub, w.Get(t.top), w.count(t.inner, w.value))
			w.Set(t.top, t.start)
		}
	}
	w.Loop(order, w.Int(0), trips, func(loop *nest.Stmt) {
		loop.Exit, w.values[s.Dst] = Interrupted, loop.Dst
		if loop.Parallel() {
			w.clearPrivate(s)
		} else {
			w.values[s.Dst] = w.Op(ops.Sub, w.Op(ops.Sub, trips, w.Int(1)), loop.Dst)
		}
		w.withPool(w.cotangentPool, s, func() { w.reverse(s.Body) })
	})
	w.current = s
	w.addStaged(s)
}

// clearPrivate starts the cotangents of the variables that each iteration of a parallel loop has for itself.
func (w *sweeps) clearPrivate(loop *nest.Stmt) {
	cleared := map[nest.Reg]bool{}
	for s := range statements(loop.Body) {
		if isSet(w.source, s) && w.active.touches(s) && !cleared[s.Dst] {
			cleared[s.Dst] = true
			w.Set(w.variables[s.Dst], w.chain.zero(w.source.Type(s.Dst)))
		}
	}
}
