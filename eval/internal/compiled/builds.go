package compiled

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/kernels/nest"
)

// This file says when a loop is worth the wait for a driver's compiler. The routes add in different orders, so the
// answer must not depend on what the kernel cache holds.

const (
	// kernelFrom is the interpreter's time, in nanoseconds, from which a loop that comes again gets its kernel.
	// An elementwise loop has a short kernel.
	kernelFrom, elementwiseFrom = 4e6, 1e6
	// firstShare is the part of a build's time that a loop may take on the processor when it first comes. If the kernel
	// is in the cache after all, that time is lost.
	firstShare = 1.0 / 3
)

// World is what the loops of one interpreter share.
type World struct {
	lower.World
	wanted  map[string]float64 // the kernels that a loop has done without, and the nanoseconds that took on the processor
	sparing int                // the loops under way whose Outcome has SparesBuilds
}

// NewWorld has seen no loop.
func NewWorld(w lower.World) World { return World{World: w, wanted: map[string]float64{}} }

// SpareBuilds has loops do without new kernels for as long as they would when they first come, until it is ended.
func (w *World) SpareBuilds() (end func()) {
	w.sparing++
	return func() { w.sparing-- }
}

// needsBuild reports whether the run would be the program's first on a device.
func (r *run) needsBuild() bool {
	return r.loop.mode != Always && r.plan.Route > nest.Processor && len(r.program.kernels) == 0
}

// heatForKernel is the heat from which the loop's time step by step is enough for a kernel.
func (l *Loop) heatForKernel(r *run, left int) int {
	enough := kernelFrom
	if r.Nest.TimeLoop != nil {
		enough = elementwiseFrom
	}
	return int(min(math.Ceil(enough/r.plan.StepTime*float64(left*l.weight)), 1<<50))
}

// isTooShort reports whether the loop has not yet run long enough for a kernel, and sets when to look again.
func (l *Loop) isTooShort(r *run, left int) bool {
	due := l.heatForKernel(r, left)
	if l.heat >= due {
		return false
	}
	l.world.doesWithout(r, 0)
	l.due = min(due, 3*l.heat) // a later entry may have larger arrays
	return true
}

// unbuilt gives a run on the processor, if the loop comes for the first time and would end there long before the kernel
// of r is built. How long a while loop goes on is not known.
func (l *Loop) unbuilt(r *run, e *lower.Entry, inOrder bool) *run {
	if e.Count == nest.Endless {
		return nil
	}
	spent, comesAgain := l.world.wanted[r.kernelName()]
	goesOn := l.isUnbuilt && (e.Next > l.unbuiltFrom || inOrder)
	if comesAgain && !goesOn && l.world.sparing == 0 {
		return nil
	}
	other, _ := l.choose(e, func(s *nest.Situation) { s.InOrder, s.OnProcessor, s.Insist = inOrder, true, true })
	if other == nil || other.plan.Route != nest.Processor || spent+other.plan.Time > firstShare*r.Nest.BuildTime() {
		return nil
	}
	return other
}

// sooner gives r or its unbuilt form, and notes which.
func (l *Loop) sooner(r *run, e *lower.Entry, inOrder bool) *run {
	other := l.unbuilt(r, e, inOrder)
	l.isUnbuilt, l.unbuiltFrom = other != nil, e.Next
	if other == nil {
		return r
	}
	l.world.doesWithout(r, other.plan.Time)
	return other
}

func (w *World) doesWithout(r *run, processorTime float64) { w.wanted[r.kernelName()] += processorTime }

// kernelName is the same for a loop that is typed again at the prompt.
func (r *run) kernelName() string { return r.program.text() + r.plan.Key() }
