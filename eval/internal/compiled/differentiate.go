package compiled

import (
	"errors"
	"math"

	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/pure"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file runs a loop that reads traced values. It runs whole iterations on copies, and they become one step of the tape.

const (
	// patience is how many times slower than its steps a loop may be, and still be faster than recording them.
	patience = 1.5
	// longPatience holds if recording them would take more than recordedShare of the memory.
	longPatience, recordedShare = 16, 0.125
	// mostRecorded bytes bound that share on a large device.
	mostRecorded = 1 << 30
	// mostTracedTailGrowth is higher than mostTailGrowth, as the iterations before an exit run twice.
	mostTracedTailGrowth = 12
)

// patienceFor is for a loop whose recorded iterations would each keep the arrays that it writes.
func patienceFor(s nest.Situation, iterations float64) float64 {
	if iterations*s.Given > min(recordedShare*s.Room, mostRecorded) {
		return longPatience
	}
	return patience
}

func (p *program) pure() *pure.Program {
	if p.derivatives == nil {
		p.derivatives = pure.New(p.Function)
	}
	return p.derivatives
}

// start gives every buffer its size, and those from outside their dense arrays.
func (r *run) start() (pure.Start, error) {
	dev, n := r.loop.world.Device(), r.Nest
	for _, h := range r.Hoisted {
		if n.Buffers[h.Buffer].Used {
			a, err := h.Compute(&emit.Before{Device: dev, Frame: r.Frame, Arrays: r.Arrays})
			if err != nil {
				return pure.Start{}, err
			}
			r.Arrays[h.Buffer] = a
		}
	}
	arrays := make([]*graph.Array, len(r.Arrays))
	for i, a := range r.Arrays {
		switch buffer := &n.Buffers[i]; {
		case !buffer.Used && !buffer.Kept && buffer.Capacity != 0:
			r.Frame.SetInt(buffer.Capacity, emit.LargestArray)
		case buffer.Capacity != 0:
			r.Frame.SetInt(buffer.Capacity, max(r.estimate.Capacity(buffer, r.loop.growth), 1))
		case a != nil && buffer.Owned && a.IsConstant(): // its copies need not read it
			arrays[i] = dev.Hold(a)
			r.Place(i, a, 0)
		case a != nil && (buffer.Used || buffer.Kept):
			dense, err := dev.Dense(a)
			if err != nil {
				return pure.Start{}, err
			}
			arrays[i] = dev.Hold(dense)
			r.Place(i, dense, 0)
		}
	}
	r.limitIterations()
	r.Start()
	r.Begin(nil)
	s := r.situation
	s.OnProcessor = r.plan.Route == nest.Processor
	return pure.Start{Device: dev, Situation: s, Frame: r.Frame, Arrays: arrays}, nil
}

// differentiate leaves the binding ready for Commit, if the run finishes.
func (r *run) differentiate(start pure.Start) (result pure.Result, err error) {
	result, err = r.Emitter().RunCompiled(r.program.pure(), start, r.Traced())
	if err == nil && result.Exit == nest.Finished {
		r.Adopt(result.Frame, result.Arrays, result.Outputs)
	}
	return result, err
}

// canGoBack reports whether the run's derivative fits in memory. If not, the loops inside it may still do.
func (r *run) canGoBack(start pure.Start) bool {
	tracer := r.loop.world.Tracer
	if tracer.GoesForward(r.Traced()) {
		return true
	}
	if r.Nest.TimeLoop != nil {
		return !tracer.IsNested() && r.program.pure().CanPullBack(start)
	}
	bytes, budget := r.program.pure().StepBytes(start)
	return bytes <= budget/4 || !resolve.Contains(r.loop.Node.Kids[1], func(n *lang.Node) bool { return n.Kind == lang.For || n.Kind == lang.While })
}

// performTraced is perform for a loop that reads traced values. After Abandoned nothing has changed.
func (l *Loop) performTraced(r *run, left int) (out Outcome, exit int, err error) {
	start, err := r.start()
	if err != nil {
		return out, 0, err
	}
	if !r.canGoBack(start) {
		r.program.isUnsuited = r.Nest.TimeLoop != nil
		if r.program.isUnsuited {
			return out, nest.Abandoned, nil
		}
		l.noteUnrepaid(needsMoreMemory)
		return Outcome{Steps: left}, nest.Finished, nil
	}
	result, err := r.differentiate(start)
	switch {
	case err != nil || result.Exit == nest.Abandoned || r.Abandons(result.Exit):
		return out, nest.Abandoned, err
	case result.Exit == nest.Finished:
		return l.outcome(r, nest.Finished), nest.Finished, nil
	}
	// The iterations before the exit run again, and the interpreter records the one that has taken it.
	exit, last := result.Exit, result.Frame.Int(r.Function.Counter)
	out = Outcome{Steps: 1}
	if last > int64(r.first) {
		r.endAt(last)
		result, err = r.differentiate(start)
		if err != nil || result.Exit != nest.Finished {
			return out, nest.Abandoned, err
		}
		out = l.outcome(r, nest.Finished)
		l.owesStep = true
	}
	if l.learnForRetry(&r.Exits[exit]) && last == int64(r.first) {
		out = Outcome{Next: r.first}
	}
	return out, nest.Finished, nil
}

// completeTraced is complete for a kernel that reads traced values.
func (k *Kernel) completeTraced(e *lower.Entry, mayRace bool) (*run, error) {
	dev, how := k.world.Device(), route{}
	_, streams := dev.RandomState()
	check := func() error { // it finds races and words errors, or else learns what the next run needs
		defer dev.ReleaseSince(dev.Checkpoint())
		defer dev.SetStreams(streams)
		r, err := k.complete(e)
		how.onProcessor = err == nil && r.plan.Route == nest.Processor
		return err
	}
	for isChecked := mayRace; ; isChecked = true {
		if isChecked {
			if err := check(); err != nil {
				return nil, err
			}
		}
		r := k.prepare(e, how, 0, 0)
		if math.IsInf(r.plan.Time, 1) {
			return nil, r.tooLarge()
		}
		start, err := r.start()
		if err != nil {
			return nil, err
		}
		start.Rewrites = k.rewrites
		result, err := r.differentiate(start)
		if err == nil && result.Exit != nest.Finished && isChecked { // its tangents make an iteration too long for a work-item
			start.Situation.OnProcessor = true
			result, err = r.differentiate(start)
		}
		switch {
		case err != nil:
			return nil, err
		case result.Exit == nest.Finished && r.Draws():
			dev.SetStreams(streams + 1)
			return r, nil
		case result.Exit == nest.Finished:
			return r, nil
		case isChecked:
			return nil, errors.New("the iterations fail only when they are differentiated")
		}
	}
}

// tracedTotal combines the chunks' results, and the number from before the loop, on the tape.
func (r *run) tracedTotal(t *lower.Total) value.Value {
	e, name := r.Emitter(), map[ops.Code]string{ops.Add: "sum", ops.Minimum: "min", ops.Maximum: "max"}[t.Code]
	return e.Op(t.Code, *r.Cell(t), e.Builtin(name, r.View(t.Buffer, graph.DenseLayout(graph.ShapeOf(r.Units())))))
}
