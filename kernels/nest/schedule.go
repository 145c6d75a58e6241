package nest

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// This file decides where the groups of a Persistent plan wait for each other. That takes as long as a sweep over
// some hundred thousand elements, so they wait only where one group may touch an element that another has.

// mostPending bounds the accesses that each new one is tested against. Beyond that, a barrier starts the list again.
const mostPending = 256

// Schedule keeps the groups of a Persistent plan from racing. It holds only for the sizes of its Estimate.
type Schedule struct {
	// Barriers has the statements before which all groups meet. They also meet at the end of a spread that Gathers.
	Barriers map[*Stmt]bool
	// Owners has the stores, and the short loops of stores, that one group does for all. Those with the same number
	// may depend on each other, and go to the same group. Every group repeats all else that is not Wide, with any stores in it.
	Owners      map[*Stmt]int
	key, inputs string
}

// Gathers reports whether all groups need a result of the loop: a total, its live-outs, or that no iteration failed.
func (s Spread) Gathers() bool {
	return s.Wide && (s.Loops[0].OfScript() || s.Loops[0].summary.reduces)
}

// touch is a load or a store, and the statement that it is part of: a loop that is spread, or else itself.
type touch struct {
	access, part *Stmt
	// carried is set if it is from an earlier iteration of some loop, when the counters had other values.
	carried bool
}

// stretch is what may have happened since the last barrier.
type stretch struct {
	pending []touch
	open    bool // there may have been no barrier since the start of the innermost loop's body
}

// ends has the touches of a loop's body that no barrier parts from its start, and from its end.
type ends struct{ head, tail []touch }

type scheduler struct {
	Schedule
	positions *Positions
	spreads   map[*Stmt]Spread
	broken    map[*Stmt]bool  // the targets of a Break
	leaders   map[*Stmt]*Stmt // a forest of the parts that one group does, in which a tree shares an owner
	loops     map[*Stmt]ends
	head      []touch // of the loop under way

	repeated   map[*Stmt]bool // the short parts that get no owner; see repeat.go
	repeatable [][]*Stmt      // those that would each spare a barrier
}

// Schedule places the barriers for a loop that is the root of a Persistent plan with these spreads.
func (e *Estimate) Schedule(root *Stmt, spreads map[*Stmt]Spread) Schedule {
	key := e.scheduleKey(root, spreads)
	if e.nest.lastSchedule.inputs != key {
		e.nest.lastSchedule = e.newSchedule(root, spreads)
		e.nest.lastSchedule.inputs = key
	}
	return e.nest.lastSchedule
}

// scheduleKey has all that a Schedule depends on. A loop mostly comes again with the same, and the search can take as long as its run.
func (e *Estimate) scheduleKey(root *Stmt, spreads map[*Stmt]Spread) string {
	key := fmt.Append(nil, root.summary.number, (&Plan{Spreads: spreads}).Key())
	for r, register := range e.nest.Registers {
		if register.Depth == 0 && register.Role != Variable {
			key = binary.AppendUvarint(key, e.frame[r][0])
		}
	}
	return string(key)
}

func (e *Estimate) newSchedule(root *Stmt, spreads map[*Stmt]Spread) Schedule {
	positions := e.nest.sharedPositions(e.frame)
	plain := schedule(root, spreads, positions, nil)
	if repeated := plain.worthRepeating(); len(repeated) > 0 {
		if other := schedule(root, spreads, positions, repeated); e.waits(root.Body, other.Barriers) < e.waits(root.Body, plain.Barriers) {
			return other.Schedule
		}
	}
	return plain.Schedule
}

func schedule(root *Stmt, spreads map[*Stmt]Spread, positions *Positions, repeated map[*Stmt]bool) *scheduler {
	s := &scheduler{
		Schedule:  Schedule{Barriers: map[*Stmt]bool{}, Owners: map[*Stmt]int{}},
		positions: positions, spreads: spreads, repeated: repeated,
		broken: map[*Stmt]bool{}, leaders: map[*Stmt]*Stmt{}, loops: map[*Stmt]ends{},
	}
	for stmt := range All(root) {
		s.broken[stmt.Target] = true
	}
	s.endsOf(root)
	s.numberOwners(root)
	return s
}

func (s *scheduler) block(block []*Stmt, since stretch) stretch {
	for _, stmt := range block {
		spread, isSpread := s.spreads[stmt]
		switch {
		case isSpread || stmt.Kind == Load || stmt.Kind == Store:
			touches := s.touchesIn(stmt)
			since = s.enter(stmt, since, touches, touches)
			if spread.Gathers() {
				since = stretch{}
			}
		case stmt.Kind == Loop: // it may be empty, so what is pending stays so
			body := s.endsOf(stmt)
			since = s.enter(stmt, since, body.head, body.tail)
		case stmt.Kind == If:
			since = joined(s.block(stmt.Body, since), s.block(stmt.Else, since))
		case stmt.Kind == Scope && s.broken[stmt]:
			since = joined(s.block(stmt.Body, since), stretch{slices.Concat(since.pending, s.touchesIn(stmt)), since.open})
		case stmt.Kind == Scope:
			since = s.block(stmt.Body, since)
		}
	}
	return since
}

// joined is the stretch after two paths have met.
func joined(x, y stretch) stretch {
	both, seen := stretch{open: x.open || y.open}, map[touch]bool{}
	for _, t := range slices.Concat(x.pending, y.pending) {
		if !seen[t] {
			both.pending, seen[t] = append(both.pending, t), true
		}
	}
	return both
}

// enter puts a barrier before a statement if its first touches need one, and gives the stretch after its last ones.
func (s *scheduler) enter(stmt *Stmt, since stretch, first, last []touch) stretch {
	waits := s.Barriers[stmt] || len(since.pending) > mostPending
	if !waits && s.mayRace(since.pending, first) {
		waits = true
		s.noteRepeatable(since.pending, first)
	}
	if waits {
		s.Barriers[stmt], since = true, stretch{}
	}
	if since.open {
		s.head = append(s.head, first...)
	}
	return stretch{slices.Concat(since.pending, last), since.open}
}

// endsOf places the barriers inside a loop: those for one iteration, and then those between it and the ones before.
func (s *scheduler) endsOf(loop *Stmt) ends {
	if known, is := s.loops[loop]; is {
		return known
	}
	outer := s.head
	earlier := carried(s.block(loop.Body, stretch{}).pending)
	s.head = nil
	tail := s.block(loop.Body, stretch{earlier, true}).pending
	if s.broken[loop] {
		tail = s.touchesIn(loop)
	}
	s.loops[loop], s.head = ends{s.head, joined(stretch{pending: carried(tail)}, stretch{}).pending}, outer
	return s.loops[loop]
}

func carried(touches []touch) []touch {
	touches = slices.Clone(touches)
	for i := range touches {
		touches[i].carried = true
	}
	return touches
}

func (s *scheduler) touchesIn(stmt *Stmt) (touches []touch) {
	spread, isSpread := s.spreads[stmt]
	if !isSpread && stmt.Kind != Load && stmt.Kind != Store {
		for _, inner := range slices.Concat(stmt.Body, stmt.Else) {
			touches = append(touches, s.touchesIn(inner)...)
		}
		return touches
	}
	for inner := range All(stmt) {
		if (inner.Kind == Load || inner.Kind == Store) && s.positions.nest.Buffers[inner.Buffer].Written {
			touches = append(touches, touch{access: inner, part: stmt})
		}
		if inner.Kind == Store && !spread.Wide && !s.repeated[stmt] && s.leaders[stmt] == nil {
			s.leaders[stmt] = stmt
		}
	}
	return touches
}

// meetings gives the pairs of touches that may be of one element, which at least one of them writes.
func (s *scheduler) meetings(earlier, later []touch) iter.Seq2[touch, touch] {
	return func(yield func(x, y touch) bool) {
		for _, y := range later {
			for _, x := range earlier {
				writes := x.access.Kind == Store || y.access.Kind == Store
				if writes && x.access.Buffer == y.access.Buffer && s.positions.mayMeet(x, y) && !yield(x, y) {
					return
				}
			}
		}
	}
}

// mayRace reports whether two groups may touch one element, which one of them writes. If they need not, it gives the
// same owner to the parts that would.
func (s *scheduler) mayRace(earlier, later []touch) bool {
	var together [][2]*Stmt
	for x, y := range s.meetings(earlier, later) {
		switch {
		case s.repeated[x.part] && y.access.Kind == Load: // the group that reads has written the same itself
		case s.leaders[x.part] != nil && s.leaders[y.part] != nil:
			together = append(together, [2]*Stmt{x.part, y.part})
		case !s.positions.meetOnlyInOneItem(x, y, s.spreads[x.part], s.spreads[y.part]):
			return true
		}
	}
	for _, pair := range together {
		s.leaders[s.leader(pair[1])] = s.leader(pair[0])
	}
	return false
}

func (s *scheduler) leader(part *Stmt) *Stmt {
	for s.leaders[part] != part {
		part = s.leaders[part]
	}
	return part
}

// numberOwners also writes the key.
func (s *scheduler) numberOwners(root *Stmt) {
	var key strings.Builder
	numbers := map[*Stmt]int{}
	for i, stmt := range slices.Collect(All(root)) {
		if s.Barriers[stmt] {
			fmt.Fprintf(&key, "|%d", i)
		}
		if s.leaders[stmt] == nil {
			continue
		}
		leader := s.leader(stmt)
		if _, known := numbers[leader]; !known {
			numbers[leader] = len(numbers)
		}
		s.Owners[stmt] = numbers[leader]
		fmt.Fprintf(&key, ",%d:%d", i, numbers[leader])
	}
	s.key = key.String()
}
