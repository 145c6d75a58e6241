package workspace

import (
	"cmp"

	"github.com/clrepl/clrepl/eval/internal/profiling"
)

// Profile is what a run has cost.
type Profile = profiling.Report

// LoopReport is a loop that did not wholly compile.
type LoopReport = profiling.LoopReport

// How much of such a loop the interpreter runs.
const (
	Refused  = profiling.Refused
	Partly   = profiling.Partly
	Unrepaid = profiling.Unrepaid
)

// Profile measures the code that work runs. If work fails, the profile is of the run so far.
func (w Workspace) Profile(work func() error) (Profile, error) {
	w.Context.Profiler = profiling.Start(w.Context.Device)
	defer func() { w.Context.Profiler = nil }()
	err := work()
	report, stopped := w.Context.Profiler.Stop()
	return report, cmp.Or(err, stopped)
}
