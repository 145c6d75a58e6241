package derive

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
)

// A statement such as u[1:-1] += f(u) is computed into a temporary, which is then copied to its place. This file lets
// the cotangent skip that temporary: the first loop takes it straight from the place, and stages what it adds there.

// relay is a loop that fills a temporary, and the one that copies it.
type relay struct {
	fill, copy  *nest.Stmt   // their stores
	from, loops []*nest.Stmt // the loops of the first, and those of the second
}

// relayAt gives nil unless a block starts with two such loops, of the same lengths.
func (a *arranger) relayAt(block []*nest.Stmt) *relay {
	next := slices.IndexFunc(block[1:], func(s *nest.Stmt) bool { return s.Kind > nest.Copy })
	if next < 0 {
		return nil
	}
	r := &relay{}
	r.from, r.fill = lastStore(block[0])
	r.loops, r.copy = lastStore(block[1+next])
	if r.fill == nil || r.copy == nil || !slices.EqualFunc(r.from, r.loops, func(x, y *nest.Stmt) bool { return x.Args[1] == y.Args[1] }) {
		return nil
	}
	load, temporary := a.definition[r.copy.Args[1]], r.fill.Buffer
	isOtherUse := func(s *nest.Stmt) bool {
		return s != load && s != r.fill && s.Buffer == temporary && (s.Kind == nest.Load || writes(s))
	}
	isOtherWork := func(s *nest.Stmt) bool { return s != load && s != r.copy && s.Kind > nest.Below && s.Kind != nest.Loop }
	isOtherWrite := func(s *nest.Stmt) bool { return s != r.fill && writes(s) }
	if load == nil || load.Kind != nest.Load || load.Buffer != temporary || a.parent[load] != a.parent[r.copy] || a.Nest.Buffers[temporary].Kept ||
		!a.active.buffers[temporary] || contains(a.top, isOtherUse) || contains(r.loops[0], isOtherWork) || contains(r.from[0], isOtherWrite) {
		return nil
	}
	if !a.isSamePlace(r, r.fill, load) || !a.followsCounters(r.copy.Args[0], r.loops[0]) || !a.isKnownBefore(r.copy.Args[0], r) {
		return nil
	}
	return r
}

// lastStore takes parallel loops, of which each is the last statement of the one around it, down to a store.
func lastStore(s *nest.Stmt) (loops []*nest.Stmt, store *nest.Stmt) {
	for ; s.Parallel(); s = s.Body[len(s.Body)-1] {
		loops = append(loops, s)
	}
	if s.Kind != nest.Store || loops == nil {
		return nil, nil
	}
	return loops, s
}

// isSamePlace compares the position of an access in the first loops with that of one in the same iteration of the second.
func (a *arranger) isSamePlace(r *relay, first, second *nest.Stmt) bool {
	gap := a.positionOf(first).plus(a.positionOf(second), -1)
	for i, loop := range r.from {
		if gap.factors[loop.Dst]+gap.factors[r.loops[i].Dst] != 0 {
			return false
		}
		delete(gap.factors, loop.Dst)
		delete(gap.factors, r.loops[i].Dst)
	}
	return gap.constant == 0 && len(gap.factors) == 0
}

// isKnownBefore reports whether a position in the second loops needs nothing that is computed between the two.
func (a *arranger) isKnownBefore(position nest.Reg, r *relay) bool {
	s := a.definition[position]
	switch {
	case s == nil || a.first[s] < a.first[r.from[0]] || slices.Contains(r.loops, s):
		return true
	case s.Kind > nest.Below:
		return false
	}
	return !slices.ContainsFunc(s.Args, func(arg nest.Reg) bool { return !a.isKnownBefore(arg, r) })
}

// skipTemporary stages the loads from the relay's target, but for those of the element that their iteration replaces.
// It changes nothing if one cannot be staged.
func (a *arranger) skipTemporary(r *relay) {
	var others, own []*nest.Stmt
	for s := range statements(r.from[:1]) {
		switch {
		case s.Kind != nest.Load || s.Buffer != r.copy.Buffer || !a.active.touches(s):
		case a.parent[s] == a.parent[r.fill] && a.isSamePlace(r, s, r.copy):
			own = append(own, s)
		case a.stageOf(s, r.from[0]) == nil:
			return
		default:
			others = append(others, s)
		}
	}
	for _, s := range own {
		a.replaced[s] = true
	}
	a.relays[r.fill], a.relays[r.copy] = r, r
	a.stageAll(others, r.from[0])
}

// relayedPosition gives the place to which the element of the iteration under way is copied.
func (w *sweeps) relayedPosition(r *relay, position nest.Reg) nest.Reg {
	s := w.definition[position]
	if s == nil || w.first[s] < w.first[r.from[0]] {
		return w.value(position)
	}
	if i := slices.Index(r.loops, s); i >= 0 {
		return w.value(r.from[i].Dst)
	}
	args := make([]nest.Reg, len(s.Args))
	for i, arg := range s.Args {
		args[i] = w.relayedPosition(r, arg)
	}
	return w.computed(s, args)
}
