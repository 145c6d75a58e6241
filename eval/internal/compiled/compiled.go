// Package compiled decides when a loop runs compiled, keeps its programs, and runs them. Every decision follows from
// the script, its sizes and the device, so a script takes the same routes on every run.
package compiled

import (
	"errors"
	"sync"
	"time"

	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/profiling"
	"github.com/clrepl/clrepl/eval/internal/pure"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/cpu"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// Mode says which loops are compiled.
type Mode string

// The modes.
const (
	Auto   Mode = "auto"   // those that it makes faster
	Off    Mode = "off"    // none
	Always Mode = "always" // all that can be, and as kernels on any OpenCL device with f64
)

const (
	// firstHeat iterations repay lowering a loop. One with loops or calls in it counts as that many.
	firstHeat = 8
	// The wait for a long body can be felt, so it needs an iteration for every nodesPerHeat, up to what repays any.
	nodesPerHeat, mostHeat = 32, 512
	// Call-outs and small forms need so much more heat, where an array form is a call, and where it is a launch.
	hotOnHost, hotOnDevice = 256, 64
	// settlingRounds let the first iterations give variables their values, and widen their types.
	settlingRounds = 3
	// mostLowerings stops a loop whose variables keep changing kind from being lowered for ever.
	mostLowerings = 24
	// After manyExits, a loop stays compiled only if it does fewIterations for each.
	manyExits, fewIterations = 16, 4
	// A planned exit becomes a call-out once it has been taken someExits times, with under rareIterations for each.
	someExits, rareIterations = 4, 32
	// mostTailGrowth doublings take a tail to 2^18 elements, which make the exit that empties it cheap.
	mostTailGrowth = 6
	// mostAbandoned speculative runs are enough to show that the guess is bad.
	mostAbandoned = 4
)

// Loop is one for or while statement.
type Loop struct {
	lower.Loop
	world  *World
	mode   Mode
	weight int // of an iteration
	record

	graph              *graph.Device // that the variants are for
	variants           []*variant
	heat, due, backOff int // iterations met, and after how many the next attempt comes
	lowerings          int
	unsettled          int // attempts in a row that were refused
	exits, iterations  int
	abandoned          int                // speculative runs
	growth             int64              // of the scratch buffers, beyond their estimate
	taken              map[*lang.Node]int // exits at each statement that is not lowered, and at each small form
	isUnbuilt          bool               // its last run did without a kernel
	unbuiltFrom        int                // the first iteration of that run
	givenUp            bool
	owesStep           bool // see lower.Program.LeavesLast
	isRunning          bool // and a call-out may have reached the loop again
}

// variant is the programs for one kind of entry: the plain one, and then any of other styles.
type variant struct {
	programs []*program
}

type program struct {
	*lower.Program
	text        func() string // of its nest, written on first use
	processor   *cpu.Program
	kernels     map[string]nest.Kernel
	derivatives *pure.Program // made on first use
	isUnsuited  bool          // to the derivative that is being taken
	lanes       int64         // the most that its kernels have been found to take, or 0
	latest      forecast
}

func newProgram(p *lower.Program) *program {
	return &program{Program: p, text: sync.OnceValue(p.Nest.String), kernels: map[string]nest.Kernel{}}
}

// New prepares a loop.
func New(world *World, mode Mode, loop lower.Loop) *Loop {
	loop.Conservative, loop.Frequent, loop.Unsuited = map[*lang.Node]bool{}, map[*lang.Node]bool{}, map[*lang.Node]bool{}
	l := &Loop{Loop: loop, world: world, mode: mode, weight: 1, growth: 1, taken: map[*lang.Node]int{}, givenUp: mode == Off}
	nodes := 0
	resolve.Contains(loop.Node, func(*lang.Node) bool { nodes++; return false })
	l.due = min(max(nodes/nodesPerHeat, firstHeat), mostHeat)
	if resolve.Contains(loop.Node.Kids[1], func(n *lang.Node) bool {
		return n.Kind == lang.For || n.Kind == lang.While || n.Kind == lang.Comprehension || (n.Kind == lang.Call && world.Builtin(n.Kids[0].Text) == nil)
	}) {
		l.weight = firstHeat / 2
	}
	if loop.IsDifferentiated { // its derivative takes some milliseconds more to make
		l.due = max(l.due, hotOnDevice)
	}
	if loop.IsSolver { // a few of its iterations may hide much work
		l.heat = max(l.due, hotOnHost)
	}
	return l
}

// Outcome is what became of some of a loop's iterations.
type Outcome struct {
	// Steps is how many the interpreter is to do before it asks again. If it is 0, a program has run.
	Steps int
	// Watch asks for Sightings from what the interpreter does next.
	Watch bool
	// SparesBuilds asks for World.SpareBuilds meanwhile, as the kernel of this loop would replace those of the loops inside it.
	SparesBuilds bool
	Next         int  // the iteration to go on with, if there is no Exit
	Ended        bool // by a break or by its condition

	Exit    *lower.Exit
	Levels  []lower.Level  // of the loops on the exit's path
	Replays []lower.Replay // of the exit's statement
}

// Run does iterations from e.Next on, or leaves some to the interpreter.
func (l *Loop) Run(e *lower.Entry) (Outcome, error) {
	left := e.Count - e.Next
	l.joinProfile()
	if l.givenUp || l.isRunning || l.world.Device().Rehearses() {
		return Outcome{Steps: left}, nil
	}
	if l.owesStep {
		l.owesStep = false
		return Outcome{Steps: 1}, nil
	}
	if e.Count == nest.Endless {
		left = min(max(e.Next, 1), 1<<20)
	}
	l.heat += min(left, 1<<40) * l.weight
	if l.heat < l.due && l.mode != Always {
		return Outcome{Steps: left, SparesBuilds: l.lowerings == 0 && e.Count == nest.Endless}, nil
	}
	for inOrder := false; ; inOrder = true {
		r, refusal := l.choose(e, func(s *nest.Situation) { s.InOrder = inOrder })
		switch {
		case ir.Stopped(l.world.Device().Interrupted()):
			return Outcome{}, ir.ErrInterrupted
		case refusal != nil && refusal.IsEarly:
			l.due, l.lowerings = l.hotFrom(), l.lowerings-1
			l.noteUnrepaid(refusal.Why)
			return Outcome{Steps: left}, nil
		case refusal != nil && (!refusal.Lasting || refusal.AwaitsSighting) && l.unsettled <= settlingRounds:
			l.unsettled++
			l.noteRefusal(refusal.At, refusal.Why)
			l.IsSettled = l.unsettled >= settlingRounds
			return Outcome{Steps: 1, Watch: refusal.AwaitsSighting || l.IsSettled, SparesBuilds: true}, nil
		case refusal != nil:
			l.givenUp = refusal.Lasting || l.lowerings >= mostLowerings
			l.noteRefusal(refusal.At, refusal.Why)
		case r.plan.Route == nest.StepByStep && len(r.CallOuts) > 0:
			l.stepwise = profiling.Shortfall{Kind: profiling.Refused, Causes: r.program.appendCallOuts(nil)}
		case r.plan.Route == nest.StepByStep:
			l.noteUnrepaid(asFastStepwise)
		}
		if r == nil || r.plan.Route == nest.StepByStep {
			l.backOff = min(2*max(l.backOff, min(left, 1<<40)*l.weight), 1<<50)
			l.due = l.heat + l.backOff
			return Outcome{Steps: left}, nil
		}
		l.backOff, l.unsettled = 0, 0
		if r.needsBuild() {
			if l.isTooShort(r, left) {
				l.noteUnrepaid(tooShortForBuild)
				return Outcome{Steps: left}, nil
			}
			r = l.sooner(r, e, inOrder)
		}
		l.latest, l.stepwise = r.program, profiling.Shortfall{}
		out, exit, err := l.perform(r, left)
		switch {
		case errors.Is(err, ir.ErrOutOfMemory) && !r.started: // the interpreter needs less, or says so in its own words
			l.noteUnrepaid(needsMoreMemory)
			return Outcome{Steps: left}, nil
		case errors.Is(err, graph.ErrMoved):
			return Outcome{Steps: 1}, nil
		case errors.Is(err, nest.ErrGroupTooLarge):
			r.program.lanes = r.plan.Lanes / 4
			return Outcome{Steps: 1}, nil
		case err != nil:
			return Outcome{}, err
		case exit != nest.Abandoned:
			return out, nil
		case ir.Stopped(l.world.Device().Interrupted()):
			return Outcome{}, ir.ErrInterrupted
		case r.Nest.Speculative:
			l.abandoned++
		case inOrder && r.Function != nil:
			l.noteUnrepaid("its derivative is recorded step by step")
			return Outcome{Steps: left}, nil
		}
	}
}

func (l *Loop) hotFrom() int {
	switch {
	case l.mode == Always:
		return 0
	case l.hasOwnMemory():
		return hotOnDevice
	}
	return hotOnHost
}

// perform has an outcome only if it gives no error, and an exit other than Abandoned.
func (l *Loop) perform(r *run, left int) (out Outcome, exit int, err error) {
	if r.Function != nil {
		return l.performTraced(r, left)
	}
	l.isRunning = true
	defer func() { l.isRunning = false }()
	exit, err = r.execute()
	if err == nil && exit != nest.Abandoned {
		out = l.outcome(r, exit)
	}
	return out, exit, err
}

func (l *Loop) outcome(r *run, exit int) Outcome {
	out := Outcome{Next: int(r.Frame.Int(r.To))}
	out.Replays = r.Replays(exit)
	out.Levels, out.Ended = r.Commit(exit)
	if exit == nest.Finished {
		l.iterations, l.owesStep = l.iterations+min(out.Next-r.first, 1<<20), r.LeavesLast
		return out
	}
	out.Exit = &r.Exits[exit]
	if ir.Stopped(l.world.Device().Interrupted()) {
		return out
	}
	l.iterations += out.Levels[0].Index - r.first
	out.Watch = out.Exit.Planned != nil
	isAtStart := len(r.CallOuts) == 0 && len(out.Exit.Path) == 2 && out.Exit.Path[1] == l.Node.Kids[1].Kids[0]
	if l.learnForRetry(out.Exit) && isAtStart {
		return Outcome{Next: out.Levels[0].Index}
	}
	return out
}

// learnForRetry is learn, and reports whether the iteration is worth trying again in place of the interpreter. That is so
// for a solver that now has more room or fewer speculations, as one iteration may be all of its work.
func (l *Loop) learnForRetry(exit *lower.Exit) bool {
	growth := l.growth
	l.learn(exit)
	return l.IsSolver && !l.givenUp && (l.growth > growth || l.variants == nil)
}

// learn makes an exit less likely the next time, if it can.
func (l *Loop) learn(exit *lower.Exit) {
	l.exits++
	switch {
	case exit.Cause == lower.TailIsFull && (l.TailGrowth < mostTailGrowth || (l.IsDifferentiated && l.TailGrowth < mostTracedTailGrowth)):
		l.TailGrowth, l.exits = l.TailGrowth+2, l.exits-1
	case exit.Cause == lower.LacksRoom && l.growth < mostGrowth:
		l.growth, l.exits = 4*l.growth, l.exits-1
	case exit.Cause == lower.KeepsGrowing: // the interpreter gives it room to spare
		l.givenUp = true
	case exit.Planned != nil:
		l.markIfFrequent(exit.Path[len(exit.Path)-1], l.Frequent)
	case exit.SmallForm != nil:
		if l.iterations == 0 { // most likely it is too large
			l.taken[exit.SmallForm] += someExits
		}
		l.markIfFrequent(exit.SmallForm, l.Unsuited)
	case exit.Cause == lower.Speculation:
		l.makeConservative(exit.Statement)
	}
	l.givenUp = l.givenUp || (l.exits >= manyExits && l.iterations < fewIterations*l.exits)
	l.noteExit(exit)
}

// markIfFrequent counts an exit at a node, and has the loop lowered anew once there have been too many.
func (l *Loop) markIfFrequent(n *lang.Node, marks map[*lang.Node]bool) {
	l.taken[n]++
	if taken := l.taken[n]; taken >= someExits && l.iterations < rareIterations*taken && !marks[n] && l.lowerings < mostLowerings {
		marks[n], l.variants, l.exits = true, nil, max(l.exits-taken, 0)
	}
}

// makeConservative reports whether that is new.
func (l *Loop) makeConservative(statement *lang.Node) bool {
	if statement == nil || l.Conservative[statement] || l.lowerings >= mostLowerings {
		return false
	}
	l.Conservative[statement], l.variants = true, nil
	return true
}

func inOrderOnly(s *nest.Situation) { s.InOrder = true }

// choose gives the run with the best plan, or says why there is none.
func (l *Loop) choose(e *lower.Entry, adjust func(*nest.Situation)) (*run, *lower.Refusal) {
	if dev := l.world.Device(); dev != l.graph {
		l.graph, l.variants = dev, nil
	}
	for i, fresh := 0, false; ; i++ {
		if i >= len(l.variants) {
			if fresh || l.lowerings >= mostLowerings {
				return nil, &lower.Refusal{At: l.Site(), Why: "its values are not what it can be compiled for"}
			}
			if refusal := l.lower(e); refusal != nil {
				return nil, refusal
			}
			fresh = true
		}
		best, failed := l.bestOf(l.variants[i], e, adjust)
		switch {
		case failed == nil:
		case failed.SmallForm != nil: // this variant still serves smaller arrays
			fresh = fresh && l.Unsuited[failed.SmallForm]
			l.Unsuited[failed.SmallForm] = true
		case l.makeConservative(failed.Statement):
			i, fresh = -1, false
		}
		if best != nil {
			return best, nil
		}
	}
}

// bestOf gives nil if the variant does not suit the entry, and then the exit of any guard that has failed before the start.
func (l *Loop) bestOf(v *variant, e *lower.Entry, adjust func(*nest.Situation)) (best *run, failed *lower.Exit) {
	for _, p := range v.programs {
		binding, ok := p.Bind(e), false
		if binding != nil {
			failed, ok = binding.Start()
		}
		switch {
		case !ok && best == nil:
			return nil, failed
		case !ok || p.isUnsuited || (p.Nest.Speculative && l.abandoned >= mostAbandoned):
			continue
		}
		r := l.plan(p, binding, e, adjust)
		if best == nil || r.beats(best) {
			best = r
		}
		if r.situation.InOrder {
			break
		}
	}
	return best, nil
}

func (l *Loop) lower(e *lower.Entry) *lower.Refusal {
	defer l.world.Device().NoteCompiling(time.Now())
	l.lowerings++
	l.IsHot = l.heat >= l.hotFrom()
	plain, refusal := lower.Lower(&l.world.World, &l.Loop, e, lower.Plain)
	if refusal != nil {
		return refusal
	}
	v := &variant{programs: []*program{newProgram(plain)}}
	for _, style := range l.otherStyles(plain) {
		if p, refusal := lower.Lower(&l.world.World, &l.Loop, e, style); refusal == nil {
			v.programs = append(v.programs, newProgram(p))
		}
	}
	l.variants = append(l.variants, v)
	return nil
}

func (l *Loop) otherStyles(plain *lower.Program) (styles []lower.Style) {
	if l.Node.Kind == lang.Function || l.Node.Kind == lang.Comprehension || len(plain.CallOuts) > 0 {
		return nil
	}
	if plain.CanBatch && !l.IsDifferentiated {
		styles = append(styles, lower.Batching)
	}
	if plain.CanElide {
		styles = append(styles, lower.Eliding)
	}
	return append(styles, lower.Elementwise)
}
