package nest

import (
	"math"
	"slices"
)

// planner lists the plans that a nest allows, and compares them by the times in cost.go.
type planner struct {
	*Estimate
	Situation
	lanes   int64
	spreads map[*Stmt]Spread
}

// Plan finds the fastest route.
func (e *Estimate) Plan(s Situation) *Plan {
	p := &planner{Estimate: e, Situation: s}
	best := p.fastest(e.nest.Root)
	best.StepTime = p.interpreterTime(e.nest.Root)
	if e.nest.TimeLoop != nil {
		best.StepTime = p.elementwiseInterpreterTime()
	}
	if math.IsInf(best.Time, 1) || (best.Time > max(s.Patience, 1)*best.StepTime && !s.Insist) {
		best.Route = StepByStep
	}
	return best
}

func (p *planner) fastest(root *Stmt) *Plan {
	best := &Plan{Time: math.Inf(1)}
	consider := func(plan *Plan) {
		if plan.Route >= OneGroup {
			plan.Time += amortizedBuild
		}
		copied := p.Shared
		if plan.MayAbandon {
			copied = p.Written
		}
		plan.Time += (2*copied + p.Pending) * p.byteTime()
		if plan.Time >= best.Time {
			return
		}
		needs := copied + p.Pending + p.scratch(plan)
		if !p.DeclaredParallel { // the interpreter needs less memory, so leave the loop to it when memory is tight
			needs *= 2
		}
		if needs <= p.Room {
			best = plan
		} else if math.IsInf(best.Time, 1) && (best.Needs == 0 || needs < best.Needs) {
			best.Needs = needs
		}
	}
	// A driver for processors takes a second to make code that is no faster than the host's own.
	onDevice := p.Kernels && (p.GPU || p.Insist) && (p.Doubles || (p.GPU && p.nest.TimeLoop != nil && !p.nest.needsDoubles()))
	if p.DeclaredParallel {
		onDevice = p.Kernels && (p.Doubles || (p.GPU && !p.nest.needsDoubles())) && (p.Atomics || !p.nest.HasAtomics())
	}
	onDevice = onDevice && !p.OnProcessor
	if !onDevice || (!p.Insist && (p.meanWidth(root) < narrowStep || hasSerialSweep(root))) {
		for _, plan := range p.onProcessor(root) {
			consider(plan)
		}
	}
	sizes := []int64{256, 64, 1024} // of two that seem as fast, the first fills a device better
	if p.DeclaredParallel {
		sizes = []int64{256}
	}
	for i, lanes := range sizes {
		p.lanes = min(lanes, p.Lanes)
		if onDevice && (i == 0 || lanes <= p.Lanes) {
			for _, plan := range p.onDevice(root) {
				consider(plan)
			}
		}
	}
	if !onDevice || root != p.nest.Root || !p.canPersist() { // what an inner loop would gain by that, the root gains too
		return best
	}
	if p.AlwaysPersistent {
		best = &Plan{Time: math.Inf(1)}
	}
	if plan := p.persistent(root, best.Time); plan != nil {
		consider(plan)
	}
	return best
}

func (p *planner) scratch(plan *Plan) (bytes float64) {
	for i := range p.nest.Buffers {
		if buffer := &p.nest.Buffers[i]; buffer.Used && buffer.Capacity != 0 {
			bytes += float64(p.Capacity(buffer, p.Growth)) * float64(int64(buffer.Type.Size())*plan.Workers(p.nest, i))
		}
	}
	return bytes
}

func (n *Nest) needsDoubles() bool {
	return !walk([]*Stmt{n.Root}, func(s *Stmt) bool {
		return !n.Type(s.Dst).IsDouble() && !slices.ContainsFunc(s.Args, func(r Reg) bool { return n.Type(r).IsDouble() })
	})
}

func (p *planner) spreadable(loop *Stmt) bool {
	return loop.Parallel() && (!p.InOrder || !loop.OfScript())
}

// hasSerialSweep reports whether an array operation goes in order, as a selection does, and so would have one lane of a GPU.
func hasSerialSweep(root *Stmt) bool {
	return !walk(root.Body, func(s *Stmt) bool { return s.Kind != Loop || s.Order != InOrder || s.OfScript() })
}

// meanWidth is the elements that a statement of the script handles, on average.
func (p *planner) meanWidth(root *Stmt) float64 {
	var elements, statements func(*Stmt) float64
	elements = func(loop *Stmt) float64 { return p.Trips(loop) * max(1, sumOverInner(loop, elements)) }
	statements = func(loop *Stmt) float64 {
		if !loop.OfScript() {
			return 1
		}
		return p.Trips(loop) * max(1, sumOverInner(loop, statements))
	}
	return elements(root) / max(statements(root), 1)
}

// onProcessor gives the plans for one thread and for several, with the time to move the arrays from a device and back.
func (p *planner) onProcessor(root *Stmt) []*Plan {
	moving := 0.0
	if p.Kernels && p.Given > MostMoved {
		return nil
	}
	if p.Kernels {
		moving = deviceWait*float64(len(p.nest.Buffers))/2 + (p.Given+p.Written)*busByte
	}
	plans := []*Plan{{Route: Processor, Groups: 1, Time: hostEntry + moving + p.processorTime(root, true), MayAbandon: p.nest.mayAbandon()}}
	alone, threads, groups := p.processorTime(root, false), min(p.plannedThreads(), p.Trips(root)), min(p.Threads, int64(p.Trips(root)))
	if p.nest.HasAtomics() {
		groups = p.atomicCopies(alone)
		threads = min(threads, float64(groups))
	}
	if threads > 1 && p.spreadable(root) {
		plans = append(plans, &Plan{
			Route: Processor, Groups: groups, MayAbandon: root.OfScript() || p.nest.mayAbandon(),
			Time: hostEntry + moving + threadStart + 1.2*alone/threads,
		})
	}
	return plans
}

// CanSplit reports whether the cores can share a loop inside the root, where its guards are known to hold. Nothing can stop them, so it must be sure to end.
func (s *Stmt) CanSplit() bool { return s.summary.canSplit }

func (n *Nest) canSplit(loop *Stmt) bool {
	inside := map[*Stmt]bool{}
	return loop.Parallel() && !n.MayRace && n.Recursion == nil && n.TimeLoop == nil && (!loop.OfScript() || !loop.summary.reduces) && walk(loop.Body, func(s *Stmt) bool {
		inside[s] = true
		isUnbounded := s.Kind == Loop && s.OfScript() && (n.Registers[s.Args[1]].Depth >= n.Registers[loop.Dst].Depth || n.Registers[s.Args[1]].Value[0] == Endless)
		return s.Kind != Worker && s.Kind != Call && !s.IsAtomic() && (s.Kind != Break || inside[s.Target]) && !isUnbounded
	})
}

// HasAtomics reports whether iterations combine into a buffer.
func (n *Nest) HasAtomics() bool {
	return slices.ContainsFunc(n.Buffers, func(b Buffer) bool { return b.Atomic != nil })
}

// atomicCopies is how many ranges of the root can each combine into a copy of their own, given the root's time. It does
// not depend on the cores.
func (p *planner) atomicCopies(time float64) int64 {
	// Beyond the first two copies, all of them together may have smallCopies bytes.
	const mostCopies, smallCopies = 16, 16 << 20
	if slices.ContainsFunc(p.nest.Buffers, func(b Buffer) bool { return b.Atomic != nil && b.Mixed }) {
		return 1
	}
	room := min(max(smallCopies, 2*p.Written), MostMoved, time/hostByte)
	return int64(min(room/max(p.Written, 1), mostCopies, p.Trips(p.nest.Root)))
}

// mayAbandon reports whether a run can end as Abandoned even in order. A TimeLoop does so if it fails a guard, or if a
// loop inside it does not end.
func (n *Nest) mayAbandon() bool {
	return n.Speculative || (n.TimeLoop != nil && Has(n.TimeLoop.Body, Guard, Loop))
}

// planMayAbandon reports whether a plan for a device can end as Abandoned.
func (p *planner) planMayAbandon(plan *Plan) bool {
	for loop := range plan.Spreads {
		if loop.OfScript() {
			return true
		}
	}
	return p.nest.mayAbandon()
}

// onDevice gives the plans for groups of the planner's lanes.
func (p *planner) onDevice(root *Stmt) (plans []*Plan) {
	add := func(route Route, groups int64, time func() float64) {
		p.spreads = map[*Stmt]Spread{}
		plan := &Plan{Route: route, Lanes: p.lanes, Groups: groups, Spreads: p.spreads, Time: 3*deviceWait + time()}
		plan.MayAbandon = p.planMayAbandon(plan)
		plans = append(plans, plan)
	}
	if p.nest.TimeLoop == nil && (!p.DeclaredParallel || p.InOrder) {
		add(OneGroup, 1, func() float64 { return p.Trips(root) * p.groupIterationTime(root) })
	}
	if !p.spreadable(root) {
		return plans
	}
	most := p.Units * groupsPerUnit * 256 / max(p.lanes, 256)
	// Scratch memory and results are kept for each worker, so then there are only as many as run at once.
	oneEach := (p.DeclaredParallel || p.nest.TimeLoop != nil) && p.GPU && !slices.ContainsFunc(p.nest.Buffers, func(b Buffer) bool { return b.Used && b.Capacity != 0 && !b.Shared })
	for _, loops := range p.collapsings(root) {
		count, last := p.totalTrips(loops), loops[len(loops)-1]
		groups := min(max(int64(math.Ceil(count/float64(p.lanes))), 1), most)
		add(Grid, groups, func() float64 {
			p.spreads[root] = Spread{Loops: loops}
			return p.workItemTime(loops, groups)
		})
		plan := plans[len(plans)-1]
		if oneEach { // as many as fill the device, which is the least that a launch should have
			plan.OneEach, plan.Groups = true, p.Units*groupsPerUnit*256/p.lanes
		}
		groups = min(max(int64(count), 1), most)
		if last.OfScript() && p.lanes > 1 {
			add(Grid, groups, func() float64 {
				p.spreads[root] = Spread{Loops: loops, Groups: true}
				each := p.groupIterationTime(last)
				sharing := float64(max(p.lanes/256, 1)) // so many times fewer large groups share a compute unit
				return sharing * p.unlessTooLong(each/sharing) * max(math.Ceil(count/float64(groups)), count/float64(p.Units*2))
			})
		}
	}
	return plans
}

// collapsings lists the ways to collapse a loop: alone, then with the loop inside it, and so on.
func (p *planner) collapsings(loop *Stmt) (choices [][]*Stmt) {
	var loops []*Stmt
	for ; loop != nil && p.spreadable(loop); loop = loop.summary.collapsible {
		loops = append(loops, loop)
		choices = append(choices, slices.Clip(loops))
	}
	return choices
}

func (p *planner) totalTrips(loops []*Stmt) float64 {
	count := 1.0
	for _, loop := range loops {
		count *= p.Trips(loop)
	}
	return count
}
