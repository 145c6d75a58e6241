package eval

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/workspace"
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

func (s session) Time(ctx context.Context, text string) (timing workspace.Timing, err error) {
	in, source := s.in, &lang.Source{Name: promptName, Text: text}
	statements, err := in.parse(source)
	if err != nil {
		return timing, err
	}
	defer func(stdout io.Writer) { in.options.Stdout = stdout }(in.options.Stdout)
	err = in.guard(ctx, func() {
		before := in.holdVariables()
		defer in.putBack(before)
		run := in.timedRun(source, statements, before)

		compiles := in.dev.Stats().Compiles
		timing.First = run()
		timing.Compiles = in.dev.Stats().Compiles - compiles
		in.options.Stdout = io.Discard // what it prints is shown once

		var times []time.Duration
		for start := time.Now(); wantsRepeat(len(times), time.Since(start)); {
			launches := in.dev.Stats().Launches
			timing.Bytes = in.graph().Traffic(func() { times = append(times, run()) })
			timing.Launches = in.dev.Stats().Launches - launches
		}
		slices.Sort(times)
		timing.Median, timing.Repeats = times[len(times)/2], len(times)
	})
	return timing, err
}

func wantsRepeat(done int, spent time.Duration) bool {
	if done < leastRepeats {
		return spent < slowRun
	}
	return done < mostRepeats && spent < timingSpan
}

// holdVariables keeps each variable's value to the end of the guard, whatever is written meanwhile.
func (in *Interpreter) holdVariables() map[string]value {
	held := map[string]value{}
	for name, cell := range in.globals {
		held[name] = in.hold(*cell)
	}
	return held
}

func (in *Interpreter) putBack(held map[string]value) {
	for name, cell := range in.globals {
		store(cell, held[name])
	}
}

// timedRun compiles statements to a function that runs them, waits for their values and for the
// variables that they changed, and gives the time taken.
func (in *Interpreter) timedRun(source *lang.Source, statements []lang.Statement, before map[string]value) func() time.Duration {
	at := site{Source: source}
	var steps []expression
	for _, s := range statements {
		c := &compiler{in: in, source: source, top: s}
		if s.Node.Kind < lang.Assign {
			steps = append(steps, c.outcome(s.Node))
			continue
		}
		run := c.statement(s.Node)
		steps = append(steps, func(f *frame) value {
			run(f)
			return nothing()
		})
	}
	var arrays []*gpu.Array
	collect := func(a *gpu.Array) { arrays = append(arrays, a) }
	return func() time.Duration {
		in.poll(at)
		start := time.Now()
		for _, step := range steps {
			mark := in.graph().Checkpoint()
			x := step(nil)
			x.keep()
			in.graph().ReleaseSince(mark) // so that the result may take the buffer of a temporary
			in.hold(x).release()
			arrays = arrays[:0]
			if x.eachArray(collect); len(arrays) > 0 {
				at.check(in.dev.Sync(arrays...))
			}
			in.graph().ReleaseSince(mark)
		}
		arrays = arrays[:0]
		for name, cell := range in.globals {
			if cell.ref != before[name].ref {
				cell.eachArray(collect)
			}
		}
		at.check(in.dev.Sync(arrays...))
		return time.Since(start)
	}
}
