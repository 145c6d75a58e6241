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
	// firstShare is the part of a build's time that a loop may take step by step when it first comes. If the kernel
	// is in the cache after all, that time is lost.
	firstShare = 1.0 / 3
)

// World is what the loops of one interpreter share.
type World struct {
	lower.World
	wanted  map[string]bool // the kernels that a loop has done without
	sparing int             // the loops under way whose Outcome has SparesBuilds
}

// NewWorld has seen no loop.
func NewWorld(w lower.World) World { return World{World: w, wanted: map[string]bool{}} }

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

// postponesBuild reports whether the interpreter is to do this run, and notes that.
func (l *Loop) postponesBuild(r *run, e *lower.Entry, left int) bool {
	due := l.heatForKernel(r, left)
	if l.heat >= due && !l.isSoonerUnbuilt(r, e) {
		return false
	}
	l.world.wanted[r.kernelName()] = true
	l.unbuiltTime += r.unbuiltTime()
	l.due = min(due, 3*l.heat) // a later entry may have larger arrays
	return true
}

// isSoonerUnbuilt reports whether the loop comes for the first time, and will have ended long before its kernel is built.
// How long a while loop goes on is not known.
func (l *Loop) isSoonerUnbuilt(r *run, e *lower.Entry) bool {
	if e.Count == nest.Endless || (l.world.sparing == 0 && l.world.wanted[r.kernelName()]) {
		return false
	}
	return l.unbuiltTime+r.unbuiltTime() <= firstShare*r.Nest.BuildTime()
}

func (r *run) unbuiltTime() float64 { return r.plain.estimate.UnbuiltTime(r.plain.situation) }

// kernelName is the same for a loop that is typed again at the prompt.
func (r *run) kernelName() string { return r.Nest.String() + r.plan.Key() }
