package lower

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file finds the uses of outer arrays through which the iterations of a parallel for may race. Three things
// can then clear a loop, each slower and more exact than the one before: MayRace, the marks of marks.go, and races.go.

type useKind int

const (
	reading useKind = iota
	writing
	combining
	changing // a write or a combination that alters the element; only races.go tells these apart
)

// use is what is done to an element. Iterations may combine into one element only with the same operation.
type use struct {
	kind useKind
	code ops.Code
}

// touch is a use of an element of an outer array that the loop writes.
type touch struct {
	use
	array           *variable
	position, value nest.Reg
	statement       *lang.Node
	place           nest.Place
	repeats         bool // it may be done to the same element again, with no race
}

// dependence is a write and another access, by their numbers, that may meet in different iterations of a parallel loop.
type dependence struct {
	write, other int
	level        int // of the loop, among those around both
	counter      nest.Reg
}

// noteAccess gives the access its number.
func (l *lowerer) noteAccess(a *array, writes bool) int {
	l.accesses = append(l.accesses, l.access(a, writes))
	return len(l.accesses) - 1
}

// touch comes before a use of an element of a script's array. It reports whether a write is to go ahead.
func (l *lowerer) touch(access int, b *buffer, t *touch) (writes bool) {
	if l.kernel == nil || !b.given || !b.changes || l.kernel.probing {
		return true
	}
	t.array = l.outputs[slices.IndexFunc(l.outputs, func(out output) bool { return out.slots[0].buffer == b })].variable
	t.statement, t.place, l.touches[access] = l.site.statement, l.Here(), t
	if code := l.kernel.combinations[t.statement]; t.kind == writing && code != ops.None {
		t.use = use{combining, code}
	}
	switch l.style {
	case RaceChecking:
		l.watch(t)
	case Marking:
		l.mark(t, l.known.roles[access])
	case Comparing:
		return !l.compare(t, l.known.roles[access])
	}
	return true
}

// store writes an element of a script's array.
func (l *lowerer) store(access int, b *buffer, t touch) {
	t.kind = writing
	if l.touch(access, b, &t) {
		l.Store(b.index, t.position, t.value)
	}
}

// isChecked reports whether a loop is a parallel for that has not opted out, nor stands in one that has.
func (l *lowerer) isChecked(loop *scriptLoop) bool {
	optsOut := func(loop *scriptLoop) bool { return resolve.IsUnchecked(loop.node) }
	return resolve.IsParallel(loop.node) && (l.loop.ChecksAll || (!optsOut(loop) && !slices.ContainsFunc(l.loops, optsOut)))
}

// findUnproved is for a loop of a kernel that has just been lowered, whose accesses start at first.
func (l *lowerer) findUnproved(loop *scriptLoop, first int) {
	for i := first; i < len(l.accesses); i++ {
		write := l.touches[i]
		if write == nil || write.kind == reading {
			continue
		}
		checked := l.isChecked(loop)
		if !checked || !l.mayRace(write, write) {
			write.repeats = write.repeats || l.Meet(loop.counter, l.accesses[i], l.accesses[i])
		}
		for j := first; j < len(l.accesses) && checked; j++ {
			if other := l.touches[j]; other != nil && l.mayRace(write, other) && l.Meet(loop.counter, l.accesses[i], l.accesses[j]) {
				l.unproved = append(l.unproved, dependence{i, j, len(l.loops), loop.counter})
				l.again, write.array.unproved = l.again || (l.style == RaceChecking && !write.array.unproved), true
			}
		}
	}
}

// mayRace reports whether the order of two touches of one element could matter.
func (l *lowerer) mayRace(write, other *touch) bool {
	switch {
	case write.array != other.array:
		return false
	case other.kind == reading:
		isOperand := other.statement == write.statement && other.position == write.position
		return write.kind != combining || write.array.atomic || !isOperand
	case write.use != other.use:
		return true
	}
	return write.kind == writing && (write.value != other.value || l.Depth(write.value) > 0)
}

// MayRace reports whether iterations may race, for all that the values of the inputs show. Call it after Start.
func (b *Binding) MayRace() bool {
	if len(b.unproved) == 0 {
		return false
	}
	positions := b.Nest.Positions(b.Frame, b.index, int64(b.entry.Count))
	return slices.ContainsFunc(b.unproved, func(d dependence) bool {
		return positions.MayMeet(d.counter, b.touches[d.write].position, b.touches[d.other].position)
	})
}
