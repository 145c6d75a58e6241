package nest

import "slices"

// This file spares a Schedule the barrier after short stores, such as those of a boundary condition. If every group makes
// them, with the same values, then none has to wait before it reads them.

// mostForABarrier short parts, one after the other, take less time than a barrier.
const mostForABarrier = 2

// noteRepeatable comes when a barrier parts earlier touches from later ones. It notes the short parts that alone have made it necessary.
func (s *scheduler) noteRepeatable(earlier, later []touch) {
	var parts []*Stmt
	for x, y := range s.meetings(earlier, later) {
		switch {
		case x.access.Kind == Store && y.access.Kind == Load && s.leaders[x.part] != nil:
			if !slices.Contains(parts, x.part) {
				parts = append(parts, x.part)
			}
		case s.leaders[x.part] == nil || s.leaders[y.part] == nil:
			if !s.positions.meetOnlyInOneItem(x, y, s.spreads[x.part], s.spreads[y.part]) {
				return
			}
		}
	}
	if len(parts) <= mostForABarrier {
		s.repeatable = append(s.repeatable, parts)
	}
}

// worthRepeating leaves out the parts that read what they write, or that others must keep in step with.
func (s *scheduler) worthRepeating() map[*Stmt]bool {
	sharing, chosen := map[int]int{}, map[*Stmt]bool{}
	for _, owner := range s.Owners {
		sharing[owner]++
	}
	for _, parts := range s.repeatable {
		if !slices.ContainsFunc(parts, func(part *Stmt) bool { return sharing[s.Owners[part]] > 1 || s.dependsOnItself(part) }) {
			for _, part := range parts {
				chosen[part] = true
			}
		}
	}
	return chosen
}

// dependsOnItself reports whether one access of a part may meet another. One store never has the same element twice.
func (s *scheduler) dependsOnItself(part *Stmt) bool {
	touches := s.touchesIn(part)
	for x, y := range s.meetings(carried(touches), touches) {
		if x.access != y.access {
			return true
		}
	}
	spread, is := s.spreads[part]
	return is && len(spread.Loops[len(spread.Loops)-1].summary.children) > 0 // but in an inner loop it may
}

// waits is how many barriers a run of the block passes.
func (e *Estimate) waits(block []*Stmt, barriers map[*Stmt]bool) (count float64) {
	for _, s := range block {
		if barriers[s] {
			count++
		}
		inside := e.waits(s.Body, barriers) + e.waits(s.Else, barriers)
		if s.Kind == Loop {
			inside *= e.Trips(s)
		}
		count += inside
	}
	return count
}
