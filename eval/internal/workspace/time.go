package workspace

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	prompt "github.com/clrepl/clrepl/internal/workspace"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/lang"
)

const (
	// timingSpan is long enough for a steady median, and short enough to wait for.
	timingSpan = 300 * time.Millisecond
	// leastRepeats gives a median that one slow run cannot move. Slower work than slowRun gets one.
	leastRepeats = 3
	slowRun      = 2 * time.Second
	// mostRepeats is past where more would change the median.
	mostRepeats = 1000
)

func (s Session) Time(ctx context.Context, text string) (timing prompt.Timing, err error) {
	source := &lang.Source{Name: promptName, Text: text}
	statements, err := s.Runner.Parse(source)
	if err != nil {
		return timing, err
	}
	defer func(stdout io.Writer) { s.Context.Stdout = stdout }(s.Context.Stdout)
	err = s.Runner.Guard(ctx, func() {
		before := s.holdVariables()
		defer s.putBack(before)
		run := s.timedRun(source, statements, before)

		compiles := s.Context.Device.Stats().Compiles
		timing.First = run()
		timing.Compiles = s.Context.Device.Stats().Compiles - compiles
		s.Context.Stdout = io.Discard // what it prints is shown once

		var times []time.Duration
		for start := time.Now(); wantsRepeat(len(times), time.Since(start)); {
			launches := s.Context.Device.Stats().Launches
			timing.Bytes = s.Context.Device.Traffic(func() { times = append(times, run()) })
			timing.Launches = s.Context.Device.Stats().Launches - launches
		}
		slices.Sort(times)
		timing.Median, timing.Repeats = times[len(times)/2], len(times)
		timing.CopyRate = s.copyRate(timing.Bytes)
	})
	return timing, err
}

// copyRate copies an array so as to move about so many bytes, since a small copy is as slow to start, and as well cached, as small work.
func (s Session) copyRate(bytes int64) float64 {
	const mostBytes, copies, floatSize = 1 << 30, 7, 4
	dev := s.Context.Device
	defer dev.ReleaseSince(dev.Checkpoint())
	count := min(bytes, mostBytes, dev.Room()/2) / 2 / floatSize
	if count == 0 {
		return 0
	}
	var nowhere fault.Site
	source, err := dev.Copy(dev.Constant(ir.F32, graph.ShapeOf(count), ir.Scalar{}))
	nowhere.Check(cmp.Or(err, dev.Sync()))
	times := make([]time.Duration, copies)
	for i := range times {
		checkpoint, start := dev.Checkpoint(), time.Now()
		_, err := dev.Copy(source)
		nowhere.Check(cmp.Or(err, dev.Sync()))
		times[i] = time.Since(start)
		dev.ReleaseSince(checkpoint)
	}
	slices.Sort(times)
	return float64(2*count*floatSize) / max(times[copies/2], 1).Seconds()
}

func wantsRepeat(done int, spent time.Duration) bool {
	if done < leastRepeats {
		return spent < slowRun
	}
	return done < mostRepeats && spent < timingSpan
}

// holdVariables keeps each variable's value to the end of the guard, whatever is written meanwhile.
func (s Session) holdVariables() map[string]value.Value {
	held := map[string]value.Value{}
	for name, cell := range s.Vars.Globals {
		held[name] = value.Hold(s.Context.Device, *cell)
	}
	return held
}

func (s Session) putBack(held map[string]value.Value) {
	for name, cell := range s.Vars.Globals {
		value.Store(cell, held[name])
	}
}

// timedRun compiles statements to a function that runs them, waits for their values and for the
// variables that they changed, and gives the time taken.
func (s Session) timedRun(source *lang.Source, statements []lang.Statement, before map[string]value.Value) func() time.Duration {
	at := fault.Site{Source: source}
	steps := make([]func() value.Value, len(statements))
	for i, statement := range statements {
		steps[i], _ = s.Runner.Compile(source, statement)
	}
	var arrays []*graph.Array
	collect := func(a *graph.Array) { arrays = append(arrays, a) }
	return func() time.Duration {
		at.Check(s.Context.Program.RunContext().Err())
		start := time.Now()
		for _, step := range steps {
			checkpoint := s.Context.Device.Checkpoint()
			x := step()
			x.Keep()
			s.Context.Device.ReleaseSince(checkpoint) // so that the result may take the buffer of a temporary
			value.Hold(s.Context.Device, x).Release()
			arrays = arrays[:0]
			x.EachArray(collect)
			if len(arrays) > 0 {
				at.Check(s.Context.Device.Sync(arrays...))
			}
			s.Context.Device.ReleaseSince(checkpoint)
		}
		arrays = arrays[:0]
		for name, cell := range s.Vars.Globals {
			if !cell.SharesWith(before[name]) {
				cell.EachArray(collect)
			}
		}
		at.Check(s.Context.Device.Sync(arrays...))
		return time.Since(start)
	}
}
