package nest

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Machine is what a plan needs to know of a device.
type Machine struct {
	Kernels bool // it is a Device; otherwise its arrays are in the host's memory
	GPU     bool
	Doubles bool
	Atomics bool  // on 64 bits
	Units   int64 // compute units
	Lanes   int64 // the most work-items in a group
	Threads int64 // of the host
}

// Route is where a nest runs.
type Route uint8

// The routes.
const (
	StepByStep Route = iota // nowhere: the interpreter is faster
	Processor
	OneGroup
	Grid // the iterations of the root are spread over the device
)

// Spread says that a loop's iterations are shared out, together with those of the loops that are joined to it.
type Spread struct {
	Loops  []*Stmt
	Groups bool // each goes to a whole group, and not to a work-item
}

// Plan is how a nest runs. It follows from the nest, its sizes and the machine, and never from a clock.
type Plan struct {
	Route   Route
	Spreads map[*Stmt]Spread
	Lanes   int64
	Groups  int64 // or threads
	// OneEach is set if a launch has a work-item for each iteration, which lets the device even out their lengths.
	OneEach bool
	// Tentative is set if the run can end as Abandoned, so that it must work on copies.
	Tentative bool
	// Time is the nanoseconds that it should take, and StepTime those that the interpreter would.
	Time, StepTime float64
	// Needs is set if the Time is infinite for want of memory: the least Room with which there would be a plan.
	Needs float64
}

// Key tells apart the plans for one nest that need different kernels.
func (p *Plan) Key() string {
	parts := []string{fmt.Sprint(p.Route, p.Lanes, p.OneEach)}
	for loop, spread := range p.Spreads {
		parts = append(parts, fmt.Sprint(loop.summary.number, len(spread.Loops), spread.Groups))
	}
	slices.Sort(parts[1:])
	return strings.Join(parts, ";")
}

// Workers is how many regions a scratch buffer needs. A group's number comes before those of all work-items.
func (p *Plan) Workers(n *Nest, buffer int) int64 {
	if n.Buffers[buffer].Shared {
		return 1
	}
	for loop, spread := range p.Spreads {
		if !spread.Groups && loop.OfScript() && !walk(loop.Body, func(s *Stmt) bool { return s.Kind != Store || s.Buffer != buffer }) {
			return p.Groups * (1 + p.Lanes)
		}
	}
	return p.Groups
}

// Situation is what a plan must allow for, besides the sizes.
type Situation struct {
	Machine
	Given, Written float64 // bytes in the script's arrays that the nest uses, and in those that it writes
	Shared         float64 // bytes of the written ones that must be copied in any case
	Pending        float64 // bytes that must be computed first
	Growth         int64   // see Estimate.Capacity
	Room           float64 // bytes that are free
	InOrder        bool    // the script's loops must not be spread
	// Insist asks for a route on the device itself, however slow.
	Insist bool
	// Spread rules out every route on a device but a grid, and OnProcessor that too.
	Spread, OnProcessor bool
}

// Rough times in nanoseconds, from an H200 and a recent server processor. Only their proportions matter.
const (
	interpretedStep               = 25
	hostLaunch, hostEntry         = 700, 4000
	deviceLaunch, deviceWait      = 7000, 20000
	threadStart, threadsFrom      = 20000, 1 << 16 // the second in elements
	barrier                       = 60
	hostByte, busByte, deviceByte = 0.1, 0.12, 0.001
	// narrowStep is the mean length of slices below which a loop is mostly scalar, and may move to the processor.
	narrowStep = 64
	// MostMoved bounds the bytes that are copied to the host, outside the budget for arrays.
	MostMoved = 1 << 30
	// compilerShare is what a kernel must save on each run, to make up for the wait for its first.
	compilerShare = 300_000
	// longestItem keeps an iteration that cannot be paused well within its fuel.
	longestItem = 20e6
	// groupsPerUnit are enough to hide the latency of memory.
	groupsPerUnit = 8
)

// rates are the times of a plain operation, a slow one, and a load or a store.
type rates struct{ plain, slow, memory float64 }

func (r rates) of(s *summary) float64 { return r.plain*s.plain + r.slow*s.slow + r.memory*s.memory }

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
	best.StepTime = p.stepped(e.nest.Root)
	if e.nest.Time != nil {
		best.StepTime = p.steppedElementwise()
	}
	if math.IsInf(best.Time, 1) || (best.Time > best.StepTime && !s.Insist) {
		best.Route = StepByStep
	}
	return best
}

func (p *planner) fastest(root *Stmt) *Plan {
	best := &Plan{Time: math.Inf(1)}
	consider := func(plan *Plan) {
		if plan.Route >= OneGroup {
			plan.Time += compilerShare
		}
		copied := p.Shared
		if plan.Tentative {
			copied = p.Written
		}
		plan.Time += (2*copied + p.Pending) * p.byteTime()
		if plan.Time >= best.Time {
			return
		}
		needs := copied + p.Pending + p.scratch(plan)
		if !p.Spread { // the interpreter can do it with less, so memory that is tight is left to that
			needs *= 2
		}
		if needs <= p.Room {
			best = plan
		} else if math.IsInf(best.Time, 1) && (best.Needs == 0 || needs < best.Needs) {
			best.Needs = needs
		}
	}
	// A driver for processors takes a second to make code that is no faster than the host's own.
	onDevice := p.Kernels && (p.GPU || p.Insist) && (p.Doubles || (p.GPU && p.nest.Time != nil && !p.nest.needsDoubles()))
	if p.Spread {
		onDevice = p.Kernels && (p.Doubles || (p.GPU && !p.nest.needsDoubles())) && (p.Atomics || !p.nest.hasAtomics())
	}
	onDevice = onDevice && !p.OnProcessor
	if !onDevice || (!p.Insist && p.meanWidth(root) < narrowStep) {
		for _, plan := range p.onProcessor(root) {
			consider(plan)
		}
	}
	sizes := []int64{256, 64, 1024} // of two that seem as fast, the first fills a device better
	if p.Spread {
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
	return best
}

func (p *planner) byteTime() float64 {
	if p.GPU {
		return deviceByte
	}
	return hostByte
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

// inside adds up a time over the loops in one iteration.
func inside(loop *Stmt, time func(*Stmt) float64) (total float64) {
	for _, c := range loop.summary.children {
		total += c.share * time(c.Stmt)
	}
	return total
}

// meanWidth is the elements that a statement of the script handles, on average.
func (p *planner) meanWidth(root *Stmt) float64 {
	var elements, statements func(*Stmt) float64
	elements = func(loop *Stmt) float64 { return p.Trips(loop) * max(1, inside(loop, elements)) }
	statements = func(loop *Stmt) float64 {
		if !loop.OfScript() {
			return 1
		}
		return p.Trips(loop) * max(1, inside(loop, statements))
	}
	return elements(root) / max(statements(root), 1)
}

func (p *planner) onProcessor(root *Stmt) []*Plan {
	moving := 0.0
	if p.Kernels && p.Given > MostMoved {
		return nil
	}
	if p.Kernels {
		moving = deviceWait*float64(len(p.nest.Buffers))/2 + (p.Given+p.Written)*busByte
	}
	alone := p.processor(root)
	plans := []*Plan{{Route: Processor, Groups: 1, Time: hostEntry + moving + alone, Tentative: p.nest.mayAbandon()}}
	if threads := min(p.Threads, int64(p.Trips(root))); threads > 1 && p.spreadable(root) && p.canCopyAtomics(threads) {
		plans = append(plans, &Plan{
			Route: Processor, Groups: threads, Tentative: root.OfScript() || p.nest.mayAbandon(),
			Time: hostEntry + moving + threadStart + 1.2*alone/float64(threads),
		})
	}
	return plans
}

func (n *Nest) hasAtomics() bool {
	return slices.ContainsFunc(n.Buffers, func(b Buffer) bool { return b.Atomic != nil })
}

// canCopyAtomics reports whether each thread can combine into a copy of its own, which is faster than atomic operations.
func (p *planner) canCopyAtomics(threads int64) bool {
	return !p.nest.hasAtomics() || (p.Written*float64(threads) <= min(MostMoved, p.processor(p.nest.Root)/hostByte) &&
		!slices.ContainsFunc(p.nest.Buffers, func(b Buffer) bool { return b.Atomic != nil && b.Mixed }))
}

// mayAbandon is also true if a loop that runs once for each element can fail, or run on for ever.
func (n *Nest) mayAbandon() bool {
	return n.Speculative || (n.Time != nil && Has(n.Time.Body, Check, Loop))
}

func (p *planner) processor(loop *Stmt) float64 {
	r := rates{0.3, 30, 0.4}
	if (loop.Order == AnyOrder && len(loop.summary.children) == 0) || p.nest.Time != nil {
		r = rates{0.06, 3, 0.15}
	}
	if loop == p.nest.Time { // each operation is a call for a block of elements
		r.plain += 10 / min(p.Trips(p.nest.Root), 512)
	}
	return 3 + p.Trips(loop)*(r.plain+r.of(loop.summary)+inside(loop, p.processor))
}

// stepped is the interpreter's time, in which an inner loop may be compiled by itself.
func (p *planner) stepped(loop *Stmt) float64 {
	launch, wait := p.overheads()
	if !loop.OfScript() {
		if loop.summary.reduces {
			launch += wait
		}
		return launch + p.atFullSpeed(loop)
	}
	return p.Trips(loop) * (interpretedStep*float64(1+loop.Steps) + wait*loop.summary.memory + inside(loop, func(inner *Stmt) float64 {
		if inner.OfScript() {
			return min(p.stepped(inner), p.fastest(inner).Time)
		}
		return p.stepped(inner)
	}))
}

func (p *planner) overheads() (launch, wait float64) {
	if p.Kernels {
		return deviceLaunch, deviceWait
	}
	return hostLaunch, interpretedStep
}

// steppedElementwise is stepped for a nest with a Time. Each iteration passes over all the arrays.
func (p *planner) steppedElementwise() float64 {
	launch, _ := p.overheads()
	time := p.nest.Time
	return p.Trips(time)*(launch+interpretedStep*float64(time.Steps)+(p.Given+p.Written)*p.byteTime()) + 1.5*p.atFullSpeed(p.nest.Root)
}

// atFullSpeed is the time of an array operation that has the whole device.
func (p *planner) atFullSpeed(loop *Stmt) float64 {
	r := rates{0.2, 3, 0.25}
	if p.GPU {
		r = rates{0.012 / float64(p.Units), 0.3 / float64(p.Units), 0.25 / float64(p.Units)}
	}
	var work func(*Stmt) float64
	work = func(loop *Stmt) float64 { return p.Trips(loop) * (r.of(loop.summary) + inside(loop, work)) }
	total := work(loop)
	if loop.Product {
		total /= 8
	}
	if !p.GPU && total > threadsFrom*r.memory {
		total = threadStart/4 + total/float64(p.Threads)
	}
	return total
}

// onDevice gives the plans for groups of the planner's lanes.
func (p *planner) onDevice(root *Stmt) (plans []*Plan) {
	add := func(route Route, groups int64, time func() float64) {
		p.spreads = map[*Stmt]Spread{}
		plan := &Plan{Route: route, Lanes: p.lanes, Groups: groups, Spreads: p.spreads, Time: 3*deviceWait + time(), Tentative: p.nest.mayAbandon()}
		for loop := range plan.Spreads {
			plan.Tentative = plan.Tentative || loop.OfScript()
		}
		plans = append(plans, plan)
	}
	if p.nest.Time == nil && (!p.Spread || p.InOrder) {
		add(OneGroup, 1, func() float64 { return p.Trips(root) * p.groupIteration(root) })
	}
	if !p.spreadable(root) {
		return plans
	}
	most := p.Units * groupsPerUnit * 256 / max(p.lanes, 256)
	// Scratch memory and results are kept for each worker, so then there are only as many as run at once.
	oneEach := (p.Spread || p.nest.Time != nil) && p.GPU && !slices.ContainsFunc(p.nest.Buffers, func(b Buffer) bool { return b.Used && b.Capacity != 0 && !b.Shared })
	for _, loops := range p.joinings(root) {
		count, last := p.product(loops), loops[len(loops)-1]
		groups := min(max(int64(math.Ceil(count/float64(p.lanes))), 1), most)
		add(Grid, groups, func() float64 {
			p.spreads[root] = Spread{Loops: loops}
			return p.byItems(loops, groups)
		})
		plan := plans[len(plans)-1]
		if oneEach { // as many as fill the device, which is the least that a launch should have
			plan.OneEach, plan.Groups = true, p.Units*groupsPerUnit*256/p.lanes
		}
		groups = min(max(int64(count), 1), most)
		if last.OfScript() && p.lanes > 1 {
			add(Grid, groups, func() float64 {
				p.spreads[root] = Spread{Loops: loops, Groups: true}
				each := p.groupIteration(last)
				return p.bounded(each) * max(math.Ceil(count/float64(groups)), count/float64(p.Units*2))
			})
		}
	}
	return plans
}

func (p *planner) bounded(iteration float64) float64 {
	if iteration > longestItem && !p.Spread {
		return math.Inf(1)
	}
	return iteration
}

// joinings lists a loop alone, then with the next that can be counted together with it, and so on.
func (p *planner) joinings(loop *Stmt) (choices [][]*Stmt) {
	var loops []*Stmt
	for ; loop != nil && p.spreadable(loop); loop = loop.summary.inner {
		loops = append(loops, loop)
		choices = append(choices, slices.Clone(loops))
	}
	return choices
}

func (p *planner) product(loops []*Stmt) float64 {
	count := 1.0
	for _, loop := range loops {
		count *= p.Trips(loop)
	}
	return count
}

// byItems is the time of loops whose iterations go to single work-items: that of the slowest, or what the units can do in all.
func (p *planner) byItems(loops []*Stmt, groups int64) float64 {
	latency, throughput := rates{3, 100, 40}, rates{0.012, 0.3, 0.08}
	if !p.GPU && p.lanes == 1 {
		latency, throughput = rates{0.3, 20, 0.4}, rates{0.3, 20, 0.4}
	}
	each := func(r rates) (total float64) {
		var whole func(*Stmt) float64
		whole = func(loop *Stmt) float64 { return p.Trips(loop) * (r.plain + r.of(loop.summary) + inside(loop, whole)) }
		for _, loop := range loops {
			total += 4*r.plain + r.of(loop.summary)
		}
		inner := inside(loops[len(loops)-1], whole)
		if p.nest.Time == nil { // work-items that each walk an array of their own share no line of the cache
			inner *= 2
		}
		return total + inner
	}
	count, longest := p.product(loops), each(latency)
	if loops[0].OfScript() {
		longest = p.bounded(longest)
	}
	return max(math.Ceil(count/float64(groups*p.lanes))*longest, count*each(throughput)/float64(min(groups, p.Units)))
}

// groupIteration is the time of one iteration in which all lanes of a group take part. It chooses the spreads inside.
func (p *planner) groupIteration(loop *Stmt) float64 {
	r := rates{3, 100, 100 + barrier}
	if p.lanes == 1 {
		r = rates{0.3, 20, 0.4}
	}
	// Every warp does the scalar work, and a compute unit has four places for them.
	r.plain *= max(1, float64(p.lanes)/256)
	return r.of(loop.summary) + inside(loop, func(inner *Stmt) float64 {
		best, spread := p.Trips(inner)*p.groupIteration(inner), Spread{}
		for _, loops := range p.joinings(inner) {
			time := p.byItems(loops, 1) + 2*barrier
			if inner.summary.reduces || inner.OfScript() {
				time += 4 * barrier
			}
			// An array of a size that cannot be foreseen may be long.
			if p.lanes > 1 && (time < best || (spread.Loops == nil && !inner.OfScript() && len(inner.summary.children) == 0)) {
				best, spread = time, Spread{Loops: loops}
			}
		}
		if spread.Loops != nil {
			for s := range All(inner.Body...) {
				delete(p.spreads, s)
			}
			p.spreads[inner] = spread
		}
		return best
	})
}
