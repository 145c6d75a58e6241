package compiled

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// mostGrowth bounds how far a scratch buffer grows beyond its estimate.
const mostGrowth = 1 << 12

// Kernel is a parallel for, or a function under map. It works on copies of the arrays that it writes, so a failure changes nothing.
type Kernel struct {
	*Loop
	programs map[lower.Style][]*program
	rewrites bool // several iterations have been found to write the same value to one element
	hasRun   bool
}

// NewKernel prepares one.
func NewKernel(world *World, loop lower.Loop) *Kernel {
	loop.IsHot = true
	return &Kernel{Loop: New(world, Always, loop), programs: map[lower.Style][]*program{}}
}

// route is what a kernel's run must be like.
type route struct {
	style                lower.Style
	inOrder, onProcessor bool
	trial                bool // its results are thrown away
	compared             *run // whose results a Comparing program reads
}

// bind fails with what keeps the kernel from being lowered.
func (k *Kernel) bind(e *lower.Entry, style lower.Style) (*program, *lower.Binding) {
	if dev := k.world.Device(); dev != k.graph {
		k.graph = dev
		clear(k.programs)
	}
	for i, fresh := 0, false; ; i++ {
		if i == len(k.programs[style]) {
			start := time.Now()
			p, refusal := lower.Lower(&k.world.World, &k.Loop.Loop, e, style)
			k.graph.NoteCompiling(start)
			if refusal == nil && fresh {
				refusal = &lower.Refusal{At: k.Site(), Why: "these values cannot run in a kernel"}
			}
			if refusal != nil && refusal.IsEarly {
				refusal.At.Check(ir.ErrInterrupted)
			}
			if refusal != nil {
				refusal.At.Fail("%s", refusal.Why)
			}
			kept := k.programs[style][max(i-mostLowerings, 0):]
			k.programs[style], i, fresh = append(kept, newProgram(p)), len(kept), true
		}
		p := k.programs[style][i]
		if binding := p.Bind(e); binding != nil {
			failed, ok := binding.Start()
			if ok {
				return p, binding
			}
			if k.makeConservative(failed.Statement) {
				clear(k.programs)
				i, fresh = -1, false
			}
		}
	}
}

// prepare plans the root's iterations from one up to another, or all if there is no end.
func (k *Kernel) prepare(e *lower.Entry, how route, from, to int64) *run {
	p, binding := k.bind(e, how.style)
	if to > 0 {
		binding.SetRange(from, to)
	}
	if how.compared != nil {
		for name, marks := range p.Marks {
			binding.Place(marks.Array, how.compared.Arrays[how.compared.Marks[name].Array], 0)
		}
	}
	plan := func(onProcessor bool) *run {
		return k.plan(p, binding, e, func(s *nest.Situation) {
			s.DeclaredParallel, s.InOrder, s.OnProcessor = true, how.inOrder, onProcessor
		})
	}
	// A script that calls a special function on a few values has not asked for a kernel, and should not wait for its build.
	r := plan(how.onProcessor || k.Module.IsStd())
	if k.Module.IsStd() && !how.onProcessor && r.plan.Time > k.timeForKernel(p) {
		r = plan(false)
	}
	r.onCopies = how.trial || how.inOrder || how.style == lower.Marking || r.Function != nil || r.mayStop()
	r.plan.MayAbandon = r.onCopies
	return r
}

// timeForKernel is the processor's time from which a function of std gets its kernel. As for a loop, that is more when it first comes.
func (k *Kernel) timeForKernel(p *program) float64 {
	if k.hasRun {
		return kernelFrom
	}
	return max(kernelFrom, firstShare*p.Nest.BuildTime())
}

// mayStop reports whether a run may fail, or take long enough to be interrupted.
func (r *run) mayStop() bool {
	// On a device, any other loop may use up its fuel.
	joined := func(s *nest.Stmt) bool {
		return slices.Contains(r.plan.Spreads[r.Nest.Root].Loops, s) || (r.plan.Route == nest.Processor && r.Nest.IsForeseen(s))
	}
	return r.plan.Time > sliceTime || slices.ContainsFunc(slices.Collect(nest.All(r.Nest.Root.Body...)), func(s *nest.Stmt) bool {
		return s.Kind == nest.Guard || (s.Kind == nest.Loop && s.OfScript() && !joined(s))
	})
}

func (k *Kernel) attempt(e *lower.Entry, how route, from, to int64) (r *run, exit int, err error) {
	for {
		r = k.prepare(e, how, from, to)
		if math.IsInf(r.plan.Time, 1) {
			return nil, 0, r.tooLarge()
		}
		exit, err = r.execute()
		if errors.Is(err, graph.ErrMoved) {
			continue
		}
		if !errors.Is(err, nest.ErrGroupTooLarge) {
			break
		}
		r.program.lanes = max(r.plan.Lanes/4, 1)
	}
	if err == nil && exit != nest.Finished && ir.Stopped(k.world.Device().Interrupted()) {
		err = ir.ErrInterrupted
	}
	return r, exit, err
}

// tooLarge says why a run has no plan.
func (r *run) tooLarge() error {
	if r.plan.Needs > 0 {
		return r.loop.world.Device().NoRoomFor(int64(min(r.plan.Needs, 0x1p62)))
	}
	return fmt.Errorf("%w: this has to run on the processor, to which at most %s of arrays can move", ir.ErrOutOfMemory, humanize.IBytes(nest.MostMoved))
}

func (k *Kernel) run(e *lower.Entry) (*run, error) {
	defer func() { k.hasRun = true }()
	if k.IsDifferentiated {
		if _, plain := k.bind(e, lower.Plain); plain.Function != nil {
			return k.completeTraced(e, plain.MayRace())
		}
	}
	return k.complete(e)
}

// complete gives a run that has done every iteration, with no race between them.
func (k *Kernel) complete(e *lower.Entry) (*run, error) {
	dev, how := k.world.Device(), route{}
	for checkpoint := dev.Checkpoint(); ; dev.ReleaseSince(checkpoint) {
		_, plain := k.bind(e, lower.Plain)
		first, units := how, plain.Units()
		if plain.MayRace() {
			first.style = lower.Marking
		}
		r, exit, err := k.attempt(e, first, 0, 0)
		if err != nil {
			return nil, err
		}
		if exit == nest.Finished {
			again, err := k.checkMarks(e, first, r)
			if again {
				clear(k.programs)
				continue
			}
			_, streams := dev.RandomState()
			if err == nil && r.Draws() {
				dev.SetStreams(streams + 1)
			}
			return r, err
		}
		dev.ReleaseSince(checkpoint)
		r, exit, err = k.diagnose(e, how, units)
		switch {
		case err != nil:
			return nil, err
		case exit != nest.Finished:
			k.learnOrFail(r, &r.Exits[exit])
		case how.onProcessor:
			return nil, cmp.Or(k.findRace(e), errors.New("the iterations fail only when they run together; --check finds a race in an unchecked loop"))
		default:
			how.onProcessor = true // an iteration is too long for a work-item, which cannot be stopped
		}
	}
}

// diagnose finds the first of the root's iterations that fails, by halves, and runs that one in a way that says why.
func (k *Kernel) diagnose(e *lower.Entry, how route, to int64) (*run, int, error) {
	dev, from := k.world.Device(), int64(0)
	for how.trial = true; to-from > 1; {
		checkpoint, middle := dev.Checkpoint(), from+(to-from)/2
		_, exit, err := k.attempt(e, how, from, middle)
		dev.ReleaseSince(checkpoint)
		switch {
		case err != nil:
			return nil, 0, err
		case exit == nest.Finished:
			from = middle
		default:
			to = middle
		}
	}
	how.style, how.inOrder = lower.Diagnosing, true
	return k.attempt(e, how, from, to)
}

// learnOrFail readies another attempt, if the exit was only a failed speculation.
func (k *Kernel) learnOrFail(r *run, exit *lower.Exit) {
	switch {
	case exit.Fault.Room && k.growth < mostGrowth:
		k.growth *= 4
	case !exit.Fault.Race && k.makeConservative(exit.Statement):
		clear(k.programs)
	case exit.Fault.IsNaN:
		exit.Fault.At.Check(nantrap.Error(exit.Fault.Describe(r.Frame)))
	default:
		exit.Fault.At.Fail("%s", exit.Fault.Describe(r.Frame))
	}
}

// RunParallel runs a parallel for.
func (k *Kernel) RunParallel(e *lower.Entry) error {
	if e.Count == 0 {
		k.bind(e, lower.Plain) // what cannot run in a kernel is refused all the same
		return nil
	}
	r, err := k.run(e)
	if err != nil {
		return err
	}
	totals := map[*value.Value]value.Value{}
	for _, t := range r.Totals {
		if t == r.Count || t.Code == ops.None {
			continue
		}
		totals[r.Cell(t)], err = r.newValue(t)
		if err != nil {
			return err
		}
	}
	r.Commit(nest.Finished)
	for cell, x := range totals {
		value.Store(cell, x)
	}
	return nil
}

// newValue combines a total with what its variable held.
func (r *run) newValue(t *lower.Total) (value.Value, error) {
	dev := r.loop.world.Device()
	if r.Function != nil {
		return r.tracedTotal(t), nil
	}
	all, err := r.total(t)
	if err != nil {
		return value.Value{}, err
	}
	if r.Cell(t).Kind == value.TracedKind {
		return r.Emitter().Op(t.Code, *r.Cell(t), value.FromDevice(graph.Value{Number: all})), nil
	}
	result, err := dev.Apply(dev.Table().Row(t.Code), r.Cell(t).Operand(), graph.Value{Number: all})
	return value.FromDevice(result), err
}

// total combines the chunks' results as a tree.
func (r *run) total(t *lower.Total) (x graph.Number, err error) {
	dev, partials := r.loop.world.Device(), r.Arrays[t.Buffer]
	if dev.Info().Doubles { // else they were made on the processor, and are combined there
		partials, err = dev.Fold(t.Code, partials, graph.AllAxes)
		if err != nil {
			return x, err
		}
	}
	data, err := partials.Peek()
	if err != nil {
		return x, err
	}
	op, typ := dev.Table().Row(t.Code), partials.Type()
	totals, frame := make([]ir.Scalar, len(data)/typ.Size()), new(machine.Frame)
	for i := range totals {
		totals[i] = value.ElementAt(data, typ, i)
	}
	for n := len(totals); n > 1; n -= n / 2 {
		for i := range n / 2 {
			totals[i] = op.Evaluate(frame, typ, &[3]ir.Scalar{totals[i], totals[n-n/2+i]})
		}
	}
	return graph.Number{Type: typ, Value: totals[0].Value(typ)}, nil
}

// Explain says how the kernel would run, and shows it.
func (k *Kernel) Explain(e *lower.Entry) string {
	r := k.prepare(e, route{}, 0, 0)
	text := "It is one kernel. " + r.route() + "\n" + r.aboutLoops()
	if r.MayRace() {
		text += "Its iterations are not proved independent, so it also marks the elements that they touch, to find a race.\n"
	}
	if r.plan.Route == nest.Processor {
		text += "A GPU would run the kernel below.\n"
		r = k.plan(r.program, r.Binding, e, func(s *nest.Situation) {
			s.DeclaredParallel, s.Room, s.Machine = true, math.Inf(1), nest.Machine{Kernels: true, GPU: true, Doubles: true, Atomics: true, Units: 64, Lanes: 256}
		})
	}
	return text + r.source()
}
