package nest

import "math"

// This file is the planner's cost model.

// Rough times in nanoseconds, from an H200 and a recent server processor. Only their proportions matter.
const (
	interpretedStep               = 25
	hostLaunch, hostEntry         = 700, 4000
	deviceLaunch, deviceWait      = 7000, 20000
	threadStart                   = 4000
	barrier                       = 60
	hostByte, busByte, deviceByte = 0.1, 0.12, 0.001
	// narrowStep is the mean length of slices below which a loop is mostly scalar, and may move to the processor.
	narrowStep = 64
	// uncachedScratch stores to temporaries go beyond a core's own cache.
	uncachedScratch = 1 << 18
	// TypicalThreads is what a host is taken to have.
	TypicalThreads = 4
	// MostMoved bounds the bytes that are copied to the host, outside the budget for arrays.
	MostMoved = 1 << 30
	// A driver's compiler takes emptyBuild for any kernel, and statementBuild more for each statement of the nest.
	emptyBuild, statementBuild = 150e6, 2e6
	// amortizedBuild is what a kernel must save on each run, to make up for the wait while it is built.
	amortizedBuild = 300_000
	// longestItem is the most time for an iteration that cannot be paused. It keeps that well within its fuel.
	longestItem = 20e6
	// groupsPerUnit are enough to hide the latency of memory.
	groupsPerUnit = 8
)

// rates are the times of a plain operation, a slow one, and a load or a store.
type rates struct{ plain, slow, memory float64 }

func (r rates) of(s *summary) float64 { return r.plain*s.plain + r.slow*s.slow + r.memory*s.memory }

func (p *planner) byteTime() float64 {
	if p.GPU {
		return deviceByte
	}
	return hostByte
}

// sumOverInner adds up a time over the loops directly inside one iteration, each weighted by how often it is reached.
func sumOverInner(loop *Stmt, time func(*Stmt) float64) (total float64) {
	for _, c := range loop.summary.children {
		total += c.frequency * time(c.Stmt)
	}
	return total
}

// plannedThreads is the same on every host without a device, since the route decides the last bits of the results.
func (p *planner) plannedThreads() float64 {
	if p.Kernels {
		return float64(p.Threads)
	}
	return TypicalThreads
}

// shared is the time of work that the cores share if it is long enough.
func (p *planner) shared(time float64) float64 { return min(time, threadStart+time/p.plannedThreads()) }

// processorRates are lower in a loop whose iterations fill the lanes of a vector.
func (n *Nest) processorRates(loop *Stmt) rates {
	if (loop.Order == AnyOrder && len(loop.summary.children) == 0) || n.TimeLoop != nil {
		return rates{0.06, 2, 0.15}
	}
	return rates{0.3, 10, 0.4}
}

// WorkByTag gives the time that the statements of each Tag would take on one core.
func (e *Estimate) WorkByTag(tags int) []float64 {
	work := make([]float64, tags)
	var add func(block []*Stmt, times float64, r rates)
	add = func(block []*Stmt, times float64, r rates) {
		for _, s := range block {
			switch {
			case s.Kind == Loop:
				add(s.Body, times*e.Trips(s), e.nest.processorRates(s))
			case s.Kind == If && s.Rare:
			case s.Kind == If:
				add(s.Body, times/2, r)
				add(s.Else, times/2, r)
			case s.Kind == Scope:
				add(s.Body, times, r)
			default:
				var one summary
				e.nest.count(&one, []*Stmt{s}, times)
				work[s.Tag] += r.of(&one)
			}
		}
	}
	add([]*Stmt{e.nest.Root}, 1, rates{})
	return work
}

// processorTime is the time of a compiled loop on one thread, or with the long loops inside it split.
func (p *planner) processorTime(loop *Stmt, splits bool) float64 {
	r := p.nest.processorRates(loop)
	if loop == p.nest.TimeLoop { // with few elements, each operation waits for the one before
		r.plain = max(r.plain, 1/p.Trips(p.nest.Root))
	}
	return 3 + p.Trips(loop)*(r.plain+r.of(loop.summary)+sumOverInner(loop, func(inner *Stmt) float64 {
		if splits && inner.summary.canSplit && !inner.summary.readsGuard {
			return p.shared(p.processorTime(inner, false))
		}
		return p.processorTime(inner, splits)
	}))
}

// interpreterTime is the time of a loop that runs step by step. A loop inside it may still be compiled by itself.
func (p *planner) interpreterTime(loop *Stmt) float64 {
	launch, wait := p.overheads()
	if !loop.OfScript() {
		if loop.summary.reduces {
			launch += wait
		}
		if loop.Order == InOrder && p.Kernels { // a selection, a scan or a scatter, which a device does in several passes
			launch += 4*deviceLaunch + wait
		}
		return launch + p.arrayOperationTime(loop)
	}
	return p.Trips(loop) * (interpretedStep*float64(1+loop.Steps) + wait*loop.summary.memory + sumOverInner(loop, func(inner *Stmt) float64 {
		if inner.OfScript() {
			return min(p.interpreterTime(inner), p.fastest(inner).Time)
		}
		return p.interpreterTime(inner)
	}))
}

// BuildTime is the nanoseconds that a driver takes to build the nest's kernel.
func (n *Nest) BuildTime() float64 {
	time := float64(emptyBuild)
	for range All(n.Root) {
		time += statementBuild
	}
	return time
}

func (p *planner) overheads() (launch, wait float64) {
	if p.Kernels {
		return deviceLaunch, deviceWait
	}
	return hostLaunch, interpretedStep
}

// elementwiseInterpreterTime is interpreterTime for a nest with a TimeLoop, where each iteration passes over all the arrays.
func (p *planner) elementwiseInterpreterTime() float64 {
	launch, _ := p.overheads()
	time := p.nest.TimeLoop
	return p.Trips(time)*(launch+interpretedStep*float64(time.Steps)+(p.Given+p.Written)*p.byteTime()) + 1.5*p.arrayOperationTime(p.nest.Root)
}

// arrayOperationTime is the time of an array operation that has the whole device.
func (p *planner) arrayOperationTime(loop *Stmt) float64 {
	total := p.sweepTime(loop)
	if loop.Product {
		total /= p.productGain(loop)
	}
	if !p.GPU {
		// The interpreter fuses most temporaries away, with their loads. That matters once they are too large for a core's cache.
		if stores := p.scratchStores(loop); stores > uncachedScratch {
			total = max(total-2*stores*p.sweepRates().memory, 0)
		}
		total = p.shared(total)
	}
	return total
}

func (p *planner) scratchStores(loop *Stmt) float64 {
	return p.Trips(loop) * (loop.summary.scratch + sumOverInner(loop, p.scratchStores))
}

// productGain is how many times faster a product's own kernel is than its loops. A GPU's works in tiles, which a short
// inner axis leaves mostly empty.
func (p *planner) productGain(loop *Stmt) float64 {
	const gain, fullTile = 8, 16
	if !p.GPU {
		return gain
	}
	for len(loop.summary.children) > 0 {
		loop = loop.summary.children[0].Stmt
	}
	return max(1, gain*min(1, p.Trips(loop)/fullTile))
}

// sweepTime is the time of a loop's work at the full rate of a GPU, or of one thread.
func (p *planner) sweepTime(loop *Stmt) float64 {
	return p.Trips(loop) * (p.sweepRates().of(loop.summary) + sumOverInner(loop, p.sweepTime))
}

func (p *planner) sweepRates() rates {
	if p.GPU {
		return rates{0.012 / float64(p.Units), 0.3 / float64(p.Units), 0.25 / float64(p.Units)}
	}
	return rates{0.06, 2, 0.2}
}

// unlessTooLong gives the time of an iteration that cannot be paused, or infinity to rule out its plan.
func (p *planner) unlessTooLong(iteration float64) float64 {
	if iteration > longestItem && !p.DeclaredParallel {
		return math.Inf(1)
	}
	return iteration
}

// workItemTime is the time of loops whose iterations go to single work-items. It is bound either by the latency of one
// work-item's iterations, or by the throughput of the compute units.
func (p *planner) workItemTime(loops []*Stmt, groups int64) float64 {
	latency, throughput := rates{3, 100, 40}, rates{0.012, 0.3, 0.08}
	if !p.GPU && p.lanes == 1 {
		latency, throughput = rates{0.3, 20, 0.4}, rates{0.3, 20, 0.4}
	}
	each := func(r rates) (total float64) {
		var whole func(*Stmt) float64
		whole = func(loop *Stmt) float64 {
			return p.Trips(loop) * (r.plain + r.of(loop.summary) + sumOverInner(loop, whole))
		}
		for _, loop := range loops {
			total += 4*r.plain + r.of(loop.summary)
		}
		inner := sumOverInner(loops[len(loops)-1], whole)
		if p.nest.TimeLoop == nil { // work-items that each walk an array of their own share no line of the cache
			inner *= 2
		}
		return total + inner
	}
	count, longest := p.totalTrips(loops), each(latency)
	if loops[0].OfScript() {
		longest = p.unlessTooLong(longest)
	}
	return max(math.Ceil(count/float64(groups*p.lanes))*longest, count*each(throughput)/float64(min(groups, p.Units)))
}

// uniformRates are for statements that all lanes of a group run on the same numbers.
func (p *planner) uniformRates() rates {
	r := rates{3, 100, 100 + barrier}
	if p.lanes == 1 {
		r = rates{0.3, 20, 0.4}
	}
	// Every warp repeats the scalar work, and a compute unit has only four warp schedulers.
	r.plain *= max(1, float64(p.lanes)/256)
	return r
}

// groupIterationTime is the time of one iteration in which all lanes of a group take part. It chooses the spreads inside.
func (p *planner) groupIterationTime(loop *Stmt) float64 {
	return p.uniformRates().of(loop.summary) + sumOverInner(loop, func(inner *Stmt) float64 {
		best, spread := p.Trips(inner)*p.groupIterationTime(inner), Spread{}
		for _, loops := range p.collapsings(inner) {
			time := p.workItemTime(loops, 1) + 2*barrier
			if inner.summary.reduces || inner.OfScript() {
				time += 4 * barrier
			}
			// An innermost loop over an array is spread even if it seems short, as its length may be a guess.
			if p.lanes > 1 && (time < best || (spread.Loops == nil && !inner.OfScript() && len(inner.summary.children) == 0)) {
				best, spread = time, Spread{Loops: loops}
			}
		}
		if spread.Loops != nil {
			p.unspread(inner)
			p.spreads[inner] = spread
		}
		return best
	})
}

// unspread forgets what was chosen for the loops inside one.
func (p *planner) unspread(loop *Stmt) {
	for _, inner := range loop.summary.children {
		delete(p.spreads, inner.Stmt)
		p.unspread(inner.Stmt)
	}
}
