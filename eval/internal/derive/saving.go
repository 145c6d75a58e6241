package derive

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// This file chooses what the forward sweep saves. The reverse sweep computes every other value again, from saved ones
// and from memory. A buffer that changes can be read again if it is restored: each store saves what it overwrites, and
// the reverse sweep puts that back. The cheapest choice is a minimum cut between what is lost and what is needed.

// use is a value that a statement needs on the way back.
type use struct {
	value nest.Reg
	by    *nest.Stmt
}

type saving struct {
	saved    map[*nest.Stmt]bool // the statements whose values go on the tape, and the stores that are undone
	restored map[int]bool
}

// chooseSaving takes the uses that the reverse sweep has, given the buffers that it restores.
func (o *outline) chooseSaving(estimate *nest.Estimate, usesWith func(restored map[int]bool) []use) (saving, []use) {
	uses := usesWith(nil)
	chosen := o.cut(estimate, uses, nil)
	if len(chosen.restored) > 0 { // undoing a store needs its position too
		uses = usesWith(chosen.restored)
		chosen = o.cut(estimate, uses, chosen.restored)
	}
	for buffer := range chosen.restored {
		for _, store := range o.writers[buffer] {
			chosen.saved[store] = true
		}
	}
	return chosen, uses
}

// cut chooses the buffers to restore as well, unless they are given.
func (o *outline) cut(estimate *nest.Estimate, uses []use, restored map[int]bool) saving {
	bytes := func(s *nest.Stmt, t ir.Type) float64 {
		total := float64(t.Size())
		for _, loop := range o.loopsAround(s, o.top) {
			total *= max(estimate.Trips(loop), 2)
		}
		return total
	}
	g, neededUntil := newNetwork(), o.neededUntil(uses)
	values, buffers := map[nest.Reg]int{}, map[int]int{}
	for _, r := range slices.Sorted(maps.Keys(neededUntil)) {
		// An integer is mostly a position, which must keep its form if a loop is to read whole vectors.
		s, penalty := o.definition[r], 1.0
		if o.Nest.Type(r) == ir.I64 {
			penalty = 8
		}
		values[r] = g.addCuttable(penalty * bytes(s, o.Nest.Type(r)))
	}
	for _, r := range slices.Sorted(maps.Keys(neededUntil)) {
		s := o.definition[r]
		for _, arg := range operandsOf(s) {
			if from, isNode := values[arg]; isNode {
				g.join(from, values[r])
			}
		}
		switch changes := s.Kind == nest.Load && len(o.writers[s.Buffer]) > 0; {
		case isGet(o.Nest, s), changes && (!o.canReload(s, neededUntil[r]) || (restored != nil && !restored[s.Buffer])):
			g.lose(values[r])
		case changes && restored == nil:
			if _, known := buffers[s.Buffer]; !known {
				var cost float64
				for _, store := range o.writers[s.Buffer] {
					cost += 2 * bytes(store, o.Nest.Buffers[s.Buffer].Type)
				}
				buffers[s.Buffer] = g.addCuttable(cost)
				g.lose(buffers[s.Buffer])
			}
			g.join(buffers[s.Buffer], values[r])
		}
	}
	for _, u := range uses {
		if node, isNode := values[u.value]; isNode {
			g.need(node)
		}
	}
	isCut, result := g.minimumCut(), saving{map[*nest.Stmt]bool{}, map[int]bool{}}
	maps.Copy(result.restored, restored)
	for r, node := range values {
		if isCut(node) {
			result.saved[o.definition[r]] = true
		}
	}
	for buffer, node := range buffers {
		if isCut(node) {
			result.restored[buffer] = true
		}
	}
	return result
}

// operandsOf gives those from which a statement can be computed again.
func operandsOf(s *nest.Stmt) []nest.Reg {
	if s.Kind == nest.Copy {
		return s.Args[:1]
	}
	return s.Args
}

// neededUntil has, for each value that a use may need, the last statement at whose end the reverse sweep may compute it.
func (o *outline) neededUntil(uses []use) map[nest.Reg]int {
	until := map[nest.Reg]int{}
	note := func(r nest.Reg, by *nest.Stmt, later int) {
		if o.isAtHand(r) {
			return
		}
		for o.parent[by] != o.parent[o.definition[r]] { // it is computed before the loop or the branch that uses it
			by = o.parent[by]
		}
		until[r] = max(until[r], o.last[by], later)
	}
	for _, u := range uses {
		note(u.value, u.by, 0)
	}
	for _, s := range slices.Backward(slices.Collect(statements(o.top.Body))) {
		if later, isNeeded := until[s.Dst]; isNeeded {
			for _, arg := range operandsOf(s) {
				note(arg, s, later)
			}
		}
	}
	return until
}

// canReload reports whether a restored buffer is still as a load found it, at the end of a later statement.
func (o *outline) canReload(load *nest.Stmt, until int) bool {
	return !slices.ContainsFunc(o.writers[load.Buffer], func(w *nest.Stmt) bool { return w.IsAtomic() || (o.first[load] < o.first[w] && o.first[w] <= until) })
}
