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

// Time runs the source several times, and then puts back the variables that it changed.
func (w Workspace) Time(ctx context.Context, text string) (timing Timing, err error) {
	source := w.Source(text)
	statements, err := w.Runner.Parse(source)
	if err != nil {
		return timing, err
	}
	defer func(stdout io.Writer) { w.Context.Stdout = stdout }(w.Context.Stdout)
	err = w.Runner.Guard(ctx, func() {
		before := w.holdVariables()
		defer w.putBack(before)
		run := w.timedRun(source, statements, before)

		compiles := w.Context.Device.Stats().Compiles
		timing.First = run()
		timing.Compiles = w.Context.Device.Stats().Compiles - compiles
		w.Context.Stdout = io.Discard // what it prints is shown once

		var times []time.Duration
		for start, builtLate := time.Now(), false; wantsRepeat(len(times), time.Since(start)); {
			launches := w.Context.Device.Stats().Launches
			timing.Bytes = w.Context.Device.Traffic(func() { times = append(times, run()) })
			timing.Launches = w.Context.Device.Stats().Launches - launches
			if !builtLate && times[0] > 2*timing.First { // work that comes again gets kernels of its own
				times, start, builtLate = nil, time.Now(), true
			}
		}
		slices.Sort(times)
		timing.Median, timing.Repeats = times[len(times)/2], len(times)
		timing.CopyRate = w.copyRate(timing.Bytes)
	})
	return timing, err
}

// copyRate copies an array so as to move about so many bytes, since a small copy is as slow to start, and as well cached, as small work.
func (w Workspace) copyRate(bytes int64) float64 {
	const mostBytes, copies, floatSize = 1 << 30, 7, 4
	dev := w.Context.Device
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
func (w Workspace) holdVariables() map[string]value.Value {
	held := map[string]value.Value{}
	for name, cell := range w.Vars.Globals {
		held[name] = value.Hold(w.Context.Device, *cell)
	}
	return held
}

func (w Workspace) putBack(held map[string]value.Value) {
	for name, cell := range w.Vars.Globals {
		value.Store(cell, held[name])
	}
}

// timedRun compiles statements to a function that runs them, waits for their values and for the
// variables that they changed, and gives the time taken.
func (w Workspace) timedRun(source *lang.Source, statements []lang.Statement, before map[string]value.Value) func() time.Duration {
	at := fault.Site{Source: source}
	steps := make([]func() value.Value, len(statements))
	for i, statement := range statements {
		steps[i], _ = w.Runner.Compile(source, nil, statement)
	}
	var arrays []*graph.Array
	collect := func(a *graph.Array) { arrays = append(arrays, a) }
	return func() time.Duration {
		at.Check(w.Context.Program.RunContext().Err())
		start := time.Now()
		for _, step := range steps {
			checkpoint := w.Context.Device.Checkpoint()
			x := step()
			x.Keep()
			w.Context.Device.ReleaseSince(checkpoint) // so that the result may take the buffer of a temporary
			value.Hold(w.Context.Device, x).Release()
			arrays = arrays[:0]
			x.EachArray(collect)
			if len(arrays) > 0 {
				at.Check(w.Context.Device.Sync(arrays...))
			}
			w.Context.Device.ReleaseSince(checkpoint)
		}
		arrays = arrays[:0]
		for name, cell := range w.Vars.Globals {
			if !cell.SharesWith(before[name]) {
				cell.EachArray(collect)
			}
		}
		at.Check(w.Context.Device.Sync(arrays...))
		return time.Since(start)
	}
}

// Timing is what Time measured. Launches and Bytes are those of one repeat.
type Timing struct {
	First, Median time.Duration
	Repeats       int
	Compiles      int64 // in the first run
	Launches      int64
	Bytes         int64   // read and written by the launches; 0 if not known
	CopyRate      float64 // bytes a second that a copy of as many moves; 0 if not known
}
