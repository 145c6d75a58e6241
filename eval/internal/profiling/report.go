package profiling

import (
	"cmp"
	"slices"
	"time"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/lang"
)

// Report is a finished profile.
type Report struct {
	Time, CompileTime  time.Duration // the first includes the second
	Launches           int64
	BytesUp, BytesDown int64
	PeakBytes          int64
	Lines              []LineReport // the costliest first
	Loops              []LoopReport // those that did not wholly compile
}

// LineReport is what one line has cost. Its time leaves out the compilers'.
type LineReport struct {
	At              lang.Position
	Text            string
	Time            time.Duration
	Launches, Bytes int64
}

// LoopReport is a loop that did not wholly compile.
type LoopReport struct {
	At lang.Position
	Shortfall
}

// Stop ends the profile. An error is the device's, in work that was still queued.
func (p *Profiler) Stop() (Report, error) {
	err := p.dev.StopProfile()
	stats := p.dev.Stats()
	r := Report{
		Time: time.Since(p.started), CompileTime: p.dev.CompileTime() - p.compileTime, Launches: stats.Launches - p.before.Launches,
		BytesUp: stats.BytesUp - p.before.BytesUp, BytesDown: stats.BytesDown - p.before.BytesDown, PeakBytes: stats.PeakBytes,
		Loops: p.shortfalls(),
	}
	for _, line := range p.lines {
		r.Lines = append(r.Lines, LineReport{line.at, line.text, line.Time, line.Launches, line.Bytes})
	}
	slices.SortStableFunc(r.Lines, func(a, b LineReport) int { return cmp.Compare(b.Time, a.Time) })
	return r, err
}

// shortfalls leaves out a loop that ran by itself only until the loop around it was compiled.
func (p *Profiler) shortfalls() (loops []LoopReport) {
	isInner := map[fault.Site]bool{}
	for _, loop := range p.loops {
		for _, at := range loop.InnerLoops() {
			isInner[at] = true
		}
	}
	type listing struct {
		at    fault.Site
		first Cause
	}
	isListed := map[listing]bool{} // a loop is compiled once for each function that it is given
	for _, loop := range p.loops {
		s := loop.Shortfall()
		if len(s.Causes) == 0 || isInner[loop.Site()] || isListed[listing{loop.Site(), s.Causes[0]}] {
			continue
		}
		isListed[listing{loop.Site(), s.Causes[0]}] = true
		loops = append(loops, LoopReport{lang.Position(loop.Site()), s})
	}
	slices.SortStableFunc(loops, func(a, b LoopReport) int { return cmp.Compare(a.Kind, b.Kind) })
	return loops
}
