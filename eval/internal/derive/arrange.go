package derive

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/kernels/nest"
)

// This file decides how parallel loops go backward. A load becomes an addition to a cotangent, so iterations that read
// one element would race. No way out may depend on timing:
//
//   - The additions are staged: each iteration stores its own, and a later pass adds them up. See scatter.go.
//   - Among items they are atomic.
//   - Or else the loop goes backward in order.

const (
	// mostCompared loads of one buffer are tested in pairs. More are taken to meet.
	mostCompared = 128
	// mostBroadcast elements are staged for the sake of an array that is read many times over.
	mostBroadcast = 1 << 24
	// A stencil's stage has the layout of its array, and may be sparsest times as large as the elements in it.
	sparsest = 4
)

// arrangement holds for the runs that have the same key.
type arrangement struct {
	inOrder      map[*nest.Stmt]bool
	stages       []*stage
	staged       map[*nest.Stmt]*stage // by load
	atomic       map[int]bool          // by buffer
	moves        map[*nest.Stmt]move
	pooled       []int // the buffers of those, in order
	pooledLength int64
	relays       map[*nest.Stmt]*relay // by both stores
	replaced     map[*nest.Stmt]bool   // the loads of the element that a relay replaces
}

// stage is one load, or those of a stencil: loads in one loop whose positions keep their distances.
type stage struct {
	loads     []*nest.Stmt // by position
	loops     []*nest.Stmt // from the one after which the pass comes
	isSummed  []bool       // for each of those, whether its iterations read the same element
	isStencil bool
	hasGaps   bool // between the elements that one load of a stencil reads
	elements  int64
}

type arranger struct {
	positions
	arrangement
	onGPU bool
}

// arrange reports false if the items cannot go backward side by side.
func (o *outline) arrange(frame nest.Frame, lengths []int64, onGPU bool) (arrangement, bool) {
	a := &arranger{positions: positions{o, frame, map[nest.Reg]*affine{}}, onGPU: onGPU}
	a.inOrder, a.staged, a.atomic = map[*nest.Stmt]bool{}, map[*nest.Stmt]*stage{}, map[int]bool{}
	a.relays, a.replaced, a.moves = map[*nest.Stmt]*relay{}, map[*nest.Stmt]bool{}, map[*nest.Stmt]move{}
	if o.hasItems {
		a.stageAt(o.top)
		for _, load := range a.conflicts(o.top) {
			a.atomic[load.Buffer] = true
		}
		for buffer, writers := range o.writers {
			isCommon := func(s *nest.Stmt) bool { return s.Kind == nest.Store && !o.isWithin(o.definition[s.Args[0]], o.top) }
			if a.atomic[buffer] || (o.active.buffers[buffer] && slices.ContainsFunc(writers, isCommon)) {
				return a.arrangement, false
			}
		}
	}
	a.block(o.top.Body, !o.hasItems)
	a.findMoves(lengths)
	return a.arrangement, true
}

func (a *arranger) block(block []*nest.Stmt, canStage bool) {
	for i, s := range block {
		if s.Parallel() && canStage {
			if r := a.relayAt(block[i:]); r != nil {
				a.skipTemporary(r)
			}
			a.stageAt(s)
		}
		if s.Parallel() && len(a.conflicts(s)) > 0 {
			a.inOrder[s] = true
		}
		if !s.IsAtomic() {
			a.block(s.Body, canStage && (!s.Parallel() || a.inOrder[s]))
			a.block(s.Else, canStage)
		}
	}
}

// conflicts lists the loads that may be of an element which another iteration of a loop reads too.
func (a *arranger) conflicts(loop *nest.Stmt) (found []*nest.Stmt) {
	var loads []*nest.Stmt
	byBuffer := map[int][]*nest.Stmt{}
	for s := range statements(loop.Body) {
		// No other iteration of a parallel loop reads what one writes.
		isWrittenToo := func(w *nest.Stmt) bool {
			return w.Kind == nest.Store && w.Args[0] == s.Args[0] && a.parent[w] == a.parent[s]
		}
		if s.Kind == nest.Load && a.active.touches(s) && a.staged[s] == nil && !a.replaced[s] && (loop != a.top || !a.isPerItem(s.Buffer)) && !slices.ContainsFunc(a.writers[s.Buffer], isWrittenToo) {
			loads, byBuffer[s.Buffer] = append(loads, s), append(byBuffer[s.Buffer], s)
		}
	}
	for _, x := range loads {
		if others := byBuffer[x.Buffer]; len(others) > mostCompared || slices.ContainsFunc(others, func(y *nest.Stmt) bool { return a.meetAcross(loop, x, y) }) {
			found = append(found, x)
		}
	}
	return found
}

// stageAt stages what it can of the conflicts in a loop, and in the parallel loops inside it.
func (a *arranger) stageAt(region *nest.Stmt) {
	var loads []*nest.Stmt
	for s := range statements([]*nest.Stmt{region}) {
		if s.Parallel() {
			loads = append(loads, a.conflicts(s)...)
		}
	}
	a.stageAll(loads, region)
}

func (a *arranger) stageAll(loads []*nest.Stmt, region *nest.Stmt) {
	slices.SortFunc(loads, func(x, y *nest.Stmt) int {
		return cmp.Or(cmp.Compare(a.positionOf(x).constant, a.positionOf(y).constant), a.first[x]-a.first[y])
	})
	earlier := len(a.stages)
	for _, load := range slices.Compact(loads) {
		own := a.stageOf(load, region)
		if own == nil {
			continue
		}
		i := slices.IndexFunc(a.stages[earlier:], func(other *stage) bool { return a.joins(own, other) })
		if i < 0 {
			a.stages, a.staged[load] = append(a.stages, own), own
			continue
		}
		stencil := a.stages[earlier+i]
		stencil.loads, stencil.isStencil, a.staged[load] = append(stencil.loads, load), true, stencil
		stencil.hasGaps = a.span(stencil) > own.elements
		stencil.elements = a.span(stencil) + 2*(a.positionOf(load).constant-a.positionOf(stencil.loads[0]).constant)
	}
}

// stageOf gives nil unless the pass can find the load's positions from the counters alone, and have a worker for each.
func (a *arranger) stageOf(load, region *nest.Stmt) *stage {
	s := &stage{loads: []*nest.Stmt{load}, loops: append([]*nest.Stmt{region}, a.loopsAround(load, region)...), elements: 1}
	isWritten := func(w *nest.Stmt) bool { return a.isWithin(w, region) && a.meet(region, load, w) }
	if a.isPerItem(load.Buffer) || slices.ContainsFunc(a.writers[load.Buffer], isWritten) || !a.followsCounters(load.Args[0], region) {
		return nil
	}
	var moving []nest.Unknown
	for _, loop := range s.loops {
		if a.Nest.Registers[loop.Args[1]].Depth > 0 || breaks(loop) || a.lastOf(loop) == unknownTrips || s.elements > unknownTrips {
			return nil
		}
		factor, last := a.positionOf(load).factors[loop.Dst], a.lastOf(loop)
		s.isSummed, s.elements = append(s.isSummed, factor == 0 && last > 0), s.elements*(last+1)
		if factor != 0 && last > 0 {
			moving = append(moving, nest.Unknown{Factor: max(factor, -factor), Most: last})
		}
	}
	// A processor does better to go through the rows in order, with a vector along each.
	if slices.Contains(s.isSummed, true) && (!a.onGPU || s.elements > mostBroadcast) {
		return nil
	}
	slices.SortFunc(moving, func(x, y nest.Unknown) int { return cmp.Compare(x.Factor, y.Factor) })
	var reach int64
	for _, axis := range moving {
		if axis.Factor <= reach {
			return nil
		}
		reach += axis.Factor * axis.Most
	}
	return s
}

// followsCounters reports whether a position is affine in the counters of a loop and of those inside it.
func (a *arranger) followsCounters(r nest.Reg, region *nest.Stmt) bool {
	s := a.definition[r]
	if !a.isWithin(s, region) || s.Kind == nest.Loop {
		return true
	}
	return a.follow(r) != nil && !slices.ContainsFunc(s.Args, func(arg nest.Reg) bool { return !a.followsCounters(arg, region) })
}

// joins reports whether a stage of one load fits into a stencil with the loads of another, which lie before it.
func (a *arranger) joins(own, other *stage) bool {
	load, first := own.loads[0], other.loads[0]
	distance, size := a.positionOf(load).plus(a.positionOf(first), -1), int64(1)
	for _, loop := range own.loops {
		size *= a.lastOf(loop) + 1
		if a.positionOf(load).factors[loop.Dst] < 0 || a.frame.Int(loop.Args[1]) <= 0 {
			return false
		}
	}
	return load.Buffer == first.Buffer && a.parent[load] == a.parent[first] && !a.isConditional(load, own.loops[0]) &&
		len(distance.factors) == 0 && !slices.Contains(own.isSummed, true) && a.span(own)+distance.constant <= sparsest*size
}

// span is the distance from the first position of a stage's load to the last, with both.
func (a *arranger) span(s *stage) int64 {
	span := int64(1)
	for _, loop := range s.loops {
		span += a.positionOf(s.loads[0]).factors[loop.Dst] * a.lastOf(loop)
	}
	return span
}

// key tells apart the arrangements that need different nests.
func (a arrangement) key(o *outline) string {
	var text strings.Builder
	fmt.Fprint(&text, o.hasItems, slices.Sorted(maps.Keys(a.atomic)))
	for s := range statements(o.top.Body) {
		if _, isMove := a.moves[s]; isMove || a.inOrder[s] || a.relays[s] != nil || a.replaced[s] {
			fmt.Fprint(&text, " ", o.first[s], isMove)
		}
	}
	for _, s := range a.stages {
		fmt.Fprint(&text, ";", s.isSummed, s.hasGaps)
		for _, load := range s.loads {
			fmt.Fprint(&text, " ", o.first[load])
		}
	}
	return text.String()
}
