package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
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

// accesses records what a program reads and writes, and finds the dependences that cannot be ruled out. It is the Memory
// of the arrays.
type accesses struct {
	*emit.Builder
	arrays  *emit.Arrays
	cursor  *cursor
	known   *knowledge
	program *Program
	style   Style

	all []nest.Access // by number
	// combinations has the statements that combine into an array with a plain read and write, and their operations.
	combinations map[*lang.Node]ops.Code

	marker *marker       // nil unless the style is Marking or Comparing
	races  *raceDetector // nil unless it is RaceChecking
}

func (acc *accesses) Record(access nest.Access) int {
	acc.all = append(acc.all, access)
	return len(acc.all) - 1
}

func (acc *accesses) BeforeLoad(access int, b *emit.Buffer, position nest.Reg) {
	acc.touch(access, b, &touch{position: position})
}

func (acc *accesses) BeforeStore(access int, b *emit.Buffer, position, x nest.Reg, repeats bool) bool {
	return acc.touch(access, b, &touch{use: use{kind: writing}, position: position, value: x, repeats: repeats})
}

func (acc *accesses) FillsPrivately(b *emit.Buffer) {
	for _, loop := range acc.cursor.loops {
		loop.private[b.Index] = true
	}
}

func (acc *accesses) IsBeingWritten(a *emit.Array) bool {
	if call := acc.cursor.std; call != nil {
		return call.caller.isBeingWritten(a)
	}
	return acc.cursor.function.isBeingWritten(a)
}

// touch comes before a use of an element of a script's array. It reports whether a write is to go ahead.
func (acc *accesses) touch(access int, b *emit.Buffer, t *touch) (writes bool) {
	if !acc.InKernel || !b.Given || !b.Changes {
		return true
	}
	t.array = acc.program.outputs[slices.IndexFunc(acc.program.outputs, func(out output) bool { return out.slots[0].buffer == b })].variable
	t.statement, t.place, acc.program.touches[access] = acc.cursor.statement, acc.Here(), t
	if code := acc.combinations[t.statement]; t.kind == writing && code != ops.None {
		t.use = use{combining, code}
	}
	switch acc.style {
	case RaceChecking:
		acc.races.watch(t)
	case Marking:
		acc.marker.mark(t, acc.known.roles[access])
	case Comparing:
		return !acc.marker.compare(t, acc.known.roles[access])
	}
	return true
}

// findUnproved is for a loop of a kernel that has just been lowered, whose accesses start at first.
func (acc *accesses) findUnproved(loop *scriptLoop, first int) {
	for i := first; i < len(acc.all); i++ {
		write := acc.program.touches[i]
		if write == nil || write.kind == reading {
			continue
		}
		checked := acc.cursor.isChecked(loop)
		if !checked || !acc.mayRace(write, write) {
			write.repeats = write.repeats || acc.MayDepend(loop.counter, acc.all[i], acc.all[i])
		}
		for j := first; j < len(acc.all) && checked; j++ {
			if other := acc.program.touches[j]; other != nil && acc.mayRace(write, other) && acc.MayDepend(loop.counter, acc.all[i], acc.all[j]) {
				acc.program.unproved = append(acc.program.unproved, dependence{i, j, len(acc.cursor.loops), loop.counter})
				acc.known.again, write.array.unproved = acc.known.again || (acc.style == RaceChecking && !write.array.unproved), true
			}
		}
	}
}

// mayRace reports whether the order of two touches of one element could matter.
func (acc *accesses) mayRace(write, other *touch) bool {
	switch {
	case write.array != other.array:
		return false
	case other.kind == reading:
		isOperand := other.statement == write.statement && other.position == write.position
		return write.kind != combining || write.array.atomic || !isOperand
	case write.use != other.use:
		return true
	}
	return write.kind == writing && (write.value != other.value || acc.Depth(write.value) > 0)
}

// MayRace reports whether iterations may race, for all that the values of the inputs show. Call it after Start.
func (b *Binding) MayRace() bool {
	if len(b.unproved) == 0 {
		return false
	}
	positions := b.Nest.Positions(b.Frame, b.index, int64(b.entry.Count))
	return slices.ContainsFunc(b.unproved, func(d dependence) bool {
		return positions.MayDepend(d.counter, b.touches[d.write].position, b.touches[d.other].position)
	})
}

// Overwrites notes a write to a buffer.
func (acc *accesses) Overwrites(b *emit.Buffer) {
	b.Writes++
	acc.cursor.dirty = acc.cursor.dirty || b.Exposed
}
