package compiled

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/profile"
	"github.com/clrepl/clrepl/kernels/cpu"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/nest"
)

const (
	// sliceTime is the nanoseconds of iterations that a program does at a time, if stopping it would lose them.
	sliceTime = 60e6
	// longestStep bounds a length that no plan could foresee, where one group would have to do it all.
	longestStep = 1 << 20
	// The nanoseconds that a call-out takes by itself, for each array that passes through it on the host and on a device, and for each byte.
	callOutTime, hostArrayTime, deviceArrayTime, copiedByteTime = 100, 200.0, 15_000, 0.2
	// callOutMargin is the gain that a loop with call-outs must promise, since by themselves its inner loops have more styles.
	callOutMargin = 1.5
	// smallProduct bytes are too few to matter.
	smallProduct = 1 << 20
	// persistentEntry is the nanoseconds that planning and starting a persistent kernel take.
	persistentEntry = 300_000
	// The multiply-adds in a nanosecond of a large product of matrices, on a core and on a compute unit.
	hostProducts, deviceProducts = 8, 80
)

// run is a program with its values and its plan.
type run struct {
	*lower.Binding
	loop      *Loop
	program   *program
	situation nest.Situation
	estimate  *nest.Estimate
	plan      *nest.Plan
	limit     int64 // see nest.Nest.Limit
	first     int   // iteration
	onCopies  bool  // of the arrays that it writes, even if it moves to the processor
	inPlace   []int // the buffers that need a backup
	started   bool  // arrays may have changed
}

func (r *run) beats(other *run) bool {
	// Tests use Always to reach every style at small sizes.
	forced := r.loop.mode == Always && r.Nest.TimeLoop == nil
	return r.plan.Route != nest.StepByStep && (other.plan.Route == nest.StepByStep || r.plan.Time < other.plan.Time || forced)
}

func (l *Loop) device() (nest.Device, bool) {
	device, is := l.world.Device().RealEngine().(nest.Device)
	return device, is
}

// hasOwnMemory reports whether the device's arrays are out of the host's reach.
func (l *Loop) hasOwnMemory() bool { return l.world.Device().Info().Platform != "" }

func (l *Loop) plan(p *program, b *lower.Binding, e *lower.Entry, adjust func(*nest.Situation)) *run {
	dev := l.world.Device()
	s := nest.Situation{Room: float64(dev.Room()), Insist: l.mode == Always}
	s.Kernels = l.hasOwnMemory()
	if device, is := l.device(); is {
		s.Machine = device.Machine()
	}
	s.Threads, s.Lanes, s.Growth = int64(dev.Crew().Size()), cmp.Or(p.lanes, s.Lanes), l.growth
	for i, a := range b.Arrays {
		if buffer := &p.Nest.Buffers[i]; a != nil && buffer.Used {
			bytes := float64(a.Bytes())
			s.Given += bytes
			if buffer.Owned {
				s.Written += bytes
			}
			switch {
			case !a.Stored():
				s.Pending += bytes
			case buffer.Owned && !a.Exclusive():
				s.Shared += bytes
			}
		}
	}
	adjust(&s)
	estimate := p.estimateFor(b.Frame, int64(max(e.Next, nest.GuessedRounds)))
	if p.Function != nil { // it works on copies
		s.Shared, s.Patience = s.Written+s.Given/2, patienceFor(s, estimate.Trips(cmp.Or(p.Nest.TimeLoop, p.Nest.Root)))
	}
	r := &run{Binding: b, loop: l, program: p, situation: s, estimate: estimate, plan: p.planFor(s), first: e.Next, limit: math.MaxInt64}
	if p.NeedsProcessor() {
		r.confineToProcessor()
	}
	if l.IsSolver && len(p.CallOuts) == 0 && l.mode != Always && r.plan.Route != nest.Processor {
		r.favourProcessor()
	}
	r.countProducts()
	return r
}

// forecast is the latest estimate of a program, and the plan for it. A solver's loop comes again and again with the same
// sizes, and may take less time than planning it would.
type forecast struct {
	estimate  *nest.Estimate
	situation nest.Situation
	plan      *nest.Plan // nil until there is one for the estimate

	shares []profile.Share // see divideTime
	caller *profile.Line   // that they were worked out under
}

func (p *program) estimateFor(f nest.Frame, rounds int64) *nest.Estimate {
	if p.latest.estimate == nil || !p.latest.estimate.Suits(f, rounds) {
		p.latest = forecast{estimate: p.Nest.Estimate(f, rounds)}
	}
	return p.latest.estimate
}

// planFor is for the latest estimate. The caller may change the plan that it gets.
func (p *program) planFor(s nest.Situation) *nest.Plan {
	if p.latest.plan == nil || p.latest.situation != s {
		p.latest.situation, p.latest.plan = s, p.latest.estimate.Plan(s)
	}
	return new(*p.latest.plan)
}

func (r *run) hoistsProducts() bool {
	return slices.ContainsFunc(r.Hoisted, func(h emit.Hoisted) bool { return h.Terms != 0 })
}

// countProducts adds those that are computed before the run. They may add half to the memory of the script's own arrays.
func (r *run) countProducts() {
	if !r.hoistsProducts() {
		return
	}
	s := &r.situation
	rate, start, bytes := float64(hostProducts*nest.TypicalThreads), 10*hostArrayTime, s.Given
	if s.GPU {
		rate, start = deviceProducts*float64(s.Units), 2*deviceArrayTime
	}
	for i, a := range r.Arrays {
		if a != nil && !r.Nest.Buffers[i].Used {
			bytes += float64(a.Bytes())
		}
	}
	for _, h := range r.Hoisted {
		if h.Terms == 0 {
			continue
		}
		size := float64(r.Frame.Int(h.Dims[0])) * float64(r.Frame.Int(h.Dims[1]))
		r.plan.Time += start + size*float64(r.Frame.Int(h.Terms))/rate
		bytes -= 2 * size * float64(r.Nest.Buffers[h.Buffer].Type.Size())
		if bytes < -smallProduct {
			r.plan.Route = nest.StepByStep
		}
	}
}

// confineToProcessor plans again. Step by step, the loops inside could still run on the device.
func (r *run) confineToProcessor() {
	s, stepTime := r.situation, r.plan.StepTime
	if r.plan.Route == nest.Persistent { // which the planner does not consider for them
		stepTime = min(stepTime, r.plan.Time+r.estimate.Trips(r.Nest.Root)*persistentEntry)
	}
	s.OnProcessor = true
	r.plan = r.estimate.Plan(s)
	r.plan.StepTime, r.plan.Time = stepTime, r.plan.Time+r.estimate.CallTime(r.Nest.Root, r.callTime)
	if len(r.CallOuts) > 0 {
		stepTime /= callOutMargin
	}
	if r.plan.Time > stepTime && !s.Insist {
		r.plan.Route = nest.StepByStep
	}
}

// favourProcessor is for a solver. Its loops go on until they converge, so a plan's times are products of guesses, and its
// kernel would take seconds to build. So it stays on the processor unless it has large arrays that clearly gain elsewhere.
func (r *run) favourProcessor() {
	const smallArrays, clearGain = 1 << 16, 2
	s := r.situation
	s.OnProcessor, s.Insist = true, true
	other := r.estimate.Plan(s)
	if other.Route == nest.Processor && (s.Given <= smallArrays || other.Time <= clearGain*min(r.plan.Time, r.plan.StepTime)) {
		r.plan = other
	}
}

// callTime is the nanoseconds that a call-out adds to the work that the interpreter would do in any case.
func (r *run) callTime(exit int) float64 {
	arrays, bytes := r.Traffic(r.Exits[exit].CallOut, func(i int) int64 {
		if a := r.Arrays[i]; a != nil {
			return a.Bytes()
		}
		return r.estimate.Capacity(&r.Nest.Buffers[i], 1) * int64(r.Nest.Buffers[i].Type.Size())
	})
	each := hostArrayTime
	if r.loop.hasOwnMemory() {
		each = deviceArrayTime
	}
	return callOutTime + each*float64(arrays) + copiedByteTime*float64(bytes)
}

func (r *run) kernel() (nest.Kernel, error) {
	p := r.program
	if r.plan.Route == nest.Processor {
		if p.processor == nil {
			defer r.loop.world.Device().NoteCompiling(time.Now())
			p.processor = cpu.Compile(p.Nest, machine.Host(), r.loop.world.Device().Crew())
		}
		return p.processor, nil
	}
	key := r.plan.Key()
	if p.kernels[key] == nil {
		device, _ := r.loop.device()
		kernel, err := device.BuildNest(p.Nest, r.plan, r.loop.world.Device().Interrupted())
		if err != nil {
			return nil, r.loop.world.Device().FallBack(err)
		}
		p.kernels[key] = kernel
	}
	return p.kernels[key], nil
}

// execute leaves the arrays that it makes as temporaries.
func (r *run) execute() (exit int, err error) {
	dev, n := r.loop.world.Device(), r.Nest
	kernel, err := r.kernel()
	if err != nil {
		return 0, err
	}
	moves := r.loop.hasOwnMemory() && r.plan.Route == nest.Processor
	arguments := &nest.Run{Frame: r.Frame, Plan: r.plan, Stop: dev.Interrupted(), Buffers: make([]*ir.Buffer, len(n.Buffers))}
	if r.loop.IsKernel() && !r.onCopies { // it is short, and must not be left half done
		arguments.Stop = nil
	}
	engine := dev.RealEngine()
	if err := r.provide(arguments.Buffers, moves); err != nil {
		return 0, err
	}
	if dev.RealEngine() != engine {
		return 0, graph.ErrMoved
	}
	r.Frame.SetInt(n.Limit, r.limit)
	if r.plan.Route != nest.Processor {
		r.Frame.SetInt(n.Limit, longestStep)
	}
	r.limitIterations()
	r.Start() // the arrays have their places now
	backups := r.planBackups()
	start := func(w ir.Workspace) (err error) {
		exit, err = runWithBackups(engine, w, backups, func() (int, error) {
			exit, err := kernel.Run(w, arguments)
			if r.Abandons(exit) {
				exit = nest.Abandoned
			}
			return exit, err
		})
		r.started = !errors.Is(err, ir.ErrOutOfMemory)
		return err
	}
	if r.plan.Route == nest.Processor {
		r.Begin(arguments.Buffers)
	} else {
		r.Begin(nil)
	}
	if p := r.loop.world.Context.Profiler; p != nil {
		defer r.divideTime(p)()
	}
	if len(r.CallOuts) > 0 { // what the interpreter does meanwhile is no part of an algorithm
		arguments.Call = r.Call
		err = start(nil)
	} else {
		err = dev.RunAlgorithm(start)
	}
	if err == nil && exit != nest.Abandoned {
		err = r.moveBack(arguments.Buffers, moves)
	}
	return exit, err
}

// limitIterations shortens a run that would lose all its work if it were stopped.
func (r *run) limitIterations() {
	if n := r.Nest; n.TimeLoop != nil || (n.Speculative && r.Function == nil) {
		rounds := min(max(r.estimate.Trips(cmp.Or(n.TimeLoop, n.Root))*r.sliceTime()/r.plan.Time, 1), math.MaxInt32)
		r.Frame.SetInt(r.To, min(r.Frame.Int(r.To), int64(r.first)+int64(rounds)))
	}
}

// sliceTime is in a plan's nanoseconds, which are those of machine code.
func (r *run) sliceTime() float64 {
	const interpretedSlowdown = 50
	if r.plan.Route == nest.Processor && machine.Host() == machine.Portable {
		return sliceTime / interpretedSlowdown
	}
	return sliceTime
}

// moveBack copies the results to the device, if the loop has moved to the host.
func (r *run) moveBack(memory []*ir.Buffer, moves bool) error {
	for i, buffer := range r.Nest.Buffers {
		if moves && buffer.Kept && buffer.Written && memory[i] != nil {
			if err := r.Arrays[i].Update(memory[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// provide gives each buffer its memory: on the device, or on the host if the loop moves there.
func (r *run) provide(memory []*ir.Buffer, moves bool) error {
	dev, n := r.loop.world.Device(), r.Nest
	undoable := r.plan.MayAbandon && !moves
	var pending []*graph.Array
	for i, a := range r.Arrays {
		// A copy of a pending array computes it, and several variables often start from one array of zeros.
		if buffer := &n.Buffers[i]; a != nil && (buffer.Used || buffer.Kept) && (!buffer.Owned || (!r.onCopies && !a.IsConstant())) {
			pending = append(pending, a)
		}
	}
	if err := dev.Compute(pending...); err != nil {
		return err
	}
	for _, h := range r.Hoisted {
		if n.Buffers[h.Buffer].Used {
			a, err := h.Compute(&emit.Before{Device: dev, Frame: r.Frame, Arrays: r.Arrays})
			if err != nil {
				return err
			}
			r.Arrays[h.Buffer] = a
		}
	}
	for i := range n.Buffers {
		buffer, a := &n.Buffers[i], r.Arrays[i]
		var err error
		switch {
		case !buffer.Used && !buffer.Kept:
			if buffer.Capacity != 0 { // only the length of its array is wanted, and the guard on that must hold
				r.Frame.SetInt(buffer.Capacity, emit.LargestArray)
			}
			continue
		case a == nil:
			capacity := max(r.estimate.Capacity(buffer, r.loop.growth), 1)
			r.Frame.SetInt(buffer.Capacity, capacity)
			elements := capacity * r.plan.Workers(n, i)
			if moves && !buffer.Kept {
				memory[i] = ir.HostBuffer(elements * int64(buffer.Type.Size()))
				continue
			}
			if buffer.Zeroed {
				a, err = dev.Copy(dev.Constant(buffer.Type, graph.ShapeOf(elements), ir.Scalar{}))
			} else {
				a, err = dev.Empty(buffer.Type, graph.ShapeOf(elements))
			}
		case buffer.Owned && (!a.Exclusive() || r.onCopies || (undoable && r.NeedsProcessor())):
			a, err = dev.Copy(a)
		case buffer.Owned && undoable:
			r.inPlace = append(r.inPlace, i)
		}
		if err != nil {
			return err
		}
		var base int64
		switch {
		case a.Bytes() == 0:
		case moves:
			memory[i], base, err = a.Mirror(buffer.Capacity == 0 && buffer.Used)
			if err != nil {
				return err
			}
		default:
			memory[i] = a.Buffer()
		}
		r.Place(i, a, base)
	}
	return nil
}
