package nest

import (
	"maps"
	"math"
	"slices"
)

// This file plans the Persistent route, for steps that are too large for one group and too small to hide a launch.

const (
	// gridBarrier is the nanoseconds in which all groups meet. On an H200 that is the same for 16 groups as for 132.
	gridBarrier = 1000
	// cacheMiss is the wait for what another compute unit has written, beyond that for a work-item's own data.
	cacheMiss = 250
	// mostRepeated are the turns in which each group works out a total by itself, as fast as it would get it from the others.
	mostRepeated = 4
	// unfusedSweep is how much longer a sweep over a large array takes than an array operation, which moves whole vectors.
	unfusedSweep = 1.4
)

// persistentPlanner chooses the spreads for one size of group.
type persistentPlanner struct {
	*planner
	barrier float64           // the time that it reckons for the barrier that a choice may bring
	varying []bool            // the lengths that may change during the run
	times   map[*Stmt]float64 // of the spreads
}

func (p *planner) canPersist() bool {
	return p.Resident > 1 && !p.DeclaredParallel && p.nest.TimeLoop == nil && !p.nest.HasAtomics()
}

// persistent gives the best such plan, or nil if none can take less than a time.
func (p *planner) persistent(root *Stmt, within float64) *Plan {
	const entry = 3 * deviceWait
	if within <= amortizedBuild+entry {
		return nil
	}
	var best *Plan
	var times map[*Stmt]float64
	varying := p.varyingSizes()
	for _, lanes := range []int64{256, 512, 1024} {
		p.lanes, p.spreads = min(lanes, p.Lanes), map[*Stmt]Spread{}
		q := &persistentPlanner{p, gridBarrier, varying, map[*Stmt]float64{}}
		if p.AlwaysPersistent {
			q.barrier = 0
		}
		time := p.Trips(root) * q.choose(root)
		if best != nil && time >= best.Time { // larger groups then gain nothing either
			break
		}
		best, times = &Plan{Route: Persistent, Lanes: p.lanes, Groups: p.Resident, Spreads: p.spreads, Time: time}, q.times
	}
	p.lanes = best.Lanes
	// The search for barriers takes a while, so it is left out where the plan loses even with none.
	isWide := slices.ContainsFunc(slices.Collect(maps.Values(best.Spreads)), func(s Spread) bool { return s.Wide })
	if (!isWide && !p.AlwaysPersistent) || amortizedBuild+entry+p.persistentTime([]*Stmt{root}, best, times) >= within {
		return nil
	}
	best.Schedule = p.Schedule(root, best.Spreads)
	best.Time, best.MayAbandon = entry+p.persistentTime([]*Stmt{root}, best, times), p.planMayAbandon(best)
	return best
}

// varyingSizes marks the sizes that follow from a counter or from memory.
func (e *Estimate) varyingSizes() []bool {
	varying := make([]bool, len(e.frame))
	for _, s := range e.nest.sizing {
		varying[s.Dst] = s.Kind > Copy || slices.ContainsFunc(s.Args, func(r Reg) bool { return varying[r] })
	}
	return varying
}

// choose spreads the loops inside one iteration that all groups go through together, and gives about its time.
func (p *persistentPlanner) choose(loop *Stmt) float64 {
	return p.uniformRates().of(loop.summary) + p.barrier*loop.summary.memory + sumOverInner(loop, func(inner *Stmt) float64 {
		all, candidates := p.spreads, p.candidates(inner)
		p.spreads = map[*Stmt]Spread{}
		best, chosen := p.Trips(inner)*p.choose(inner), p.spreads
		// An innermost loop over an array is spread even if it seems short, as its length may be a guess.
		if len(candidates) > 0 && (p.AlwaysPersistent || (!inner.OfScript() && len(inner.summary.children) == 0)) {
			best = math.Inf(1)
		}
		for _, spread := range candidates {
			p.spreads = map[*Stmt]Spread{inner: spread}
			if time := p.spreadTime(spread); time+p.barrier < best {
				best, chosen, p.times[inner] = time+p.barrier, p.spreads, time
			}
		}
		p.spreads = all
		maps.Copy(all, chosen)
		return best
	})
}

// candidates gives the spreads that do well whatever the lengths come to be, as those may change from step to step.
// So it collapses as many loops as it can, and leaves them to one group only if they stay short.
func (p *persistentPlanner) candidates(loop *Stmt) []Spread {
	choices, reduces := p.collapsings(loop), loop.summary.reduces
	if len(choices) == 0 || (reduces && loop.OfScript()) {
		return nil
	}
	loops := choices[len(choices)-1]
	turns := p.totalTrips(loops) / float64(p.lanes)
	short := turns <= 1
	if reduces {
		short = turns <= mostRepeated && !Has(loop.Body, Store)
	}
	short = short && !slices.ContainsFunc(loops, func(s *Stmt) bool { return p.varying[s.Args[1]] })
	spreads := []Spread{{Loops: loops, Wide: !short || loop.OfScript()}}
	if !reduces && len(loops[len(loops)-1].summary.children) > 0 {
		spreads = append(spreads, Spread{Loops: loops, Wide: true, Groups: true})
	}
	return spreads
}

// spreadTime includes the barrier at the end, if there is one. It chooses the spreads inside.
func (p *persistentPlanner) spreadTime(s Spread) (time float64) {
	outer, count := s.Loops[0], p.totalTrips(s.Loops)
	switch {
	case s.Groups:
		time = math.Ceil(count/float64(p.Resident)) * p.groupIterationTime(s.Loops[len(s.Loops)-1])
	case s.Wide:
		time = p.workItemTime(s.Loops, min(p.Resident, max(int64(math.Ceil(count/float64(p.lanes))), 1)))
	default:
		time = p.workItemTime(s.Loops, 1)
	}
	time = max(time, unfusedSweep*p.sweepTime(outer)) + cacheMiss*(p.turns(outer)-1) + 2*barrier
	if outer.summary.reduces || outer.OfScript() {
		time += 4 * barrier
	}
	if s.Gathers() {
		time += p.barrier + 8*barrier
	}
	if outer.OfScript() {
		return p.unlessTooLong(time)
	}
	return time
}

// turns is how many passes through innermost loops a work-item makes, one after the other.
func (p *persistentPlanner) turns(loop *Stmt) float64 {
	s, spread := p.spreads[loop]
	if !spread {
		return p.Trips(loop) * max(1, sumOverInner(loop, p.turns))
	}
	workers := int64(1)
	if !s.Groups {
		workers *= p.lanes
	}
	if s.Wide {
		workers *= p.Resident
	}
	return max(1, math.Ceil(p.totalTrips(s.Loops)/float64(workers))) * max(1, sumOverInner(s.Loops[len(s.Loops)-1], p.turns))
}

// persistentTime is the time of statements that all groups go through together, given those of the spreads.
func (p *planner) persistentTime(block []*Stmt, plan *Plan, times map[*Stmt]float64) (total float64) {
	for _, s := range block {
		if plan.Schedule.Barriers[s] {
			total += gridBarrier
		}
		switch _, spread := plan.Spreads[s]; {
		case spread:
			total += times[s]
		case s.Kind == Loop:
			total += p.Trips(s) * (p.uniformRates().of(s.summary) + p.persistentTime(s.Body, plan, times))
		case s.Kind == If && !s.Rare:
			total += (p.persistentTime(s.Body, plan, times) + p.persistentTime(s.Else, plan, times)) / 2
		case s.Kind == Scope:
			total += p.persistentTime(s.Body, plan, times)
		}
	}
	return total
}
