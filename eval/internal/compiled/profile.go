package compiled

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/profiling"
	"github.com/clrepl/clrepl/gpu/profile"
)

// This file tells a profile why a loop is not wholly compiled, and which of its lines take the time.

// record is how a loop has run.
type record struct {
	stepwise profiling.Shortfall // why the latest iterations were left to the interpreter, if they were
	latest   *program            // that has run, or nil
	planned  []profiling.Cause   // of the exits that it has taken to statements which are not lowered
	profiler *profiling.Profiler // that knows of the loop
}

// Why a loop that could be compiled is not.
const (
	tooFewIterations = "it has too few iterations to repay compiling"
	asFastStepwise   = "at these sizes it is as fast step by step"
	tooShortForBuild = "it is too short to repay building a kernel"
	needsMoreMemory  = "compiled, it would need more memory than there is"
)

func (r *record) noteUnrepaid(why string) {
	if len(r.stepwise.Causes) == 0 || r.stepwise.Causes[0].Why != why {
		r.stepwise = profiling.Shortfall{Kind: profiling.Unrepaid, Causes: []profiling.Cause{{Why: why}}}
	}
}

func (r *record) noteRefusal(at fault.Site, why string) {
	r.stepwise = profiling.Shortfall{Kind: profiling.Refused, Causes: []profiling.Cause{{At: at, Why: why}}}
}

// noteExit comes after the loop has learnt from the exit.
func (l *Loop) noteExit(exit *lower.Exit) {
	at := l.Site()
	at.Offset = exit.Path[len(exit.Path)-1].Offset
	switch {
	case exit.Planned != nil && l.givenUp:
		l.noteRefusal(exit.Planned.At, exit.Planned.Why)
	case exit.Planned != nil:
		l.planned = appendCause(l.planned, exit.Planned)
	case exit.Cause == lower.KeepsGrowing:
		l.noteRefusal(at, "a long array keeps changing its length")
	case l.givenUp:
		l.noteRefusal(at, "it keeps meeting values that compiled code leaves to the interpreter")
	}
}

func appendCause(causes []profiling.Cause, why *lower.Refusal) []profiling.Cause {
	if cause := (profiling.Cause{At: why.At, Why: why.Why}); !slices.Contains(causes, cause) {
		return append(causes, cause)
	}
	return causes
}

// joinProfile has the profile that is being made, if there is one, report on a loop of the script.
func (l *Loop) joinProfile() {
	if p := l.world.Context.Profiler; p != nil && p != l.profiler && !l.Module.IsStd() {
		l.profiler, l.planned = p, nil
		p.NoteLoop(l)
	}
}

// Shortfall implements profiling.Loop.
func (l *Loop) Shortfall() profiling.Shortfall {
	switch {
	case l.mode == Off:
		return profiling.Shortfall{Kind: profiling.Unrepaid, Causes: []profiling.Cause{{Why: "the loop compiler is off"}}}
	case l.stepwise.Causes != nil:
		return l.stepwise
	case l.latest == nil:
		return profiling.Shortfall{Kind: profiling.Unrepaid, Causes: []profiling.Cause{{Why: tooFewIterations}}}
	}
	return profiling.Shortfall{Kind: profiling.Partly, Causes: l.latest.appendCallOuts(slices.Clone(l.planned))}
}

func (p *program) appendCallOuts(causes []profiling.Cause) []profiling.Cause {
	for _, call := range p.CallOuts {
		causes = appendCause(causes, call.Why)
	}
	return causes
}

// InnerLoops implements profiling.Loop.
func (l *Loop) InnerLoops() (sites []fault.Site) {
	if l.latest == nil || l.stepwise.Causes != nil {
		return nil
	}
	for _, note := range l.latest.Notes {
		if note.At != l.Site() {
			sites = append(sites, note.At)
		}
	}
	return sites
}

// divideTime shares the time of a run among the lines in it, by the work that its estimate gives each, until undo.
func (r *run) divideTime(p *profiling.Profiler) (undo func()) {
	known := &r.program.latest
	if known.caller != p.Current() {
		known.caller, known.shares = p.Current(), nil
		for tag, work := range r.estimate.WorkByTag(len(r.Tagged)) {
			switch {
			case work > 0 && tag == 0:
				known.shares = profile.AddShare(known.shares, p.Current(), work)
			case work > 0:
				known.shares = profile.AddShare(known.shares, p.LineAt(r.Tagged[tag]), work)
			}
		}
	}
	return p.Divide(known.shares)
}
