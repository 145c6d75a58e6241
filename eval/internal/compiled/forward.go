package compiled

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

const (
	// mostDirections bounds the numbers by which a loop is differentiated in forward mode, with a run for each.
	mostDirections = 64
	// recordingCost is how many times its plain steps the interpreter takes to record a loop, and to go back through it.
	recordingCost = 4
)

// Forward is a loop that runs while a derivative is taken. If it depends on few traced numbers, it runs compiled with
// their tangents, and becomes one entry of the tape. It does all its iterations, or changes nothing.
type Forward struct{ *Loop }

// Recorder puts a result on the tape. For each input it gets a matrix, with the derivative by each element in a row.
type Recorder func(result value.Value, inputs, jacobians []value.Value) value.Value

// NewForward prepares one.
func NewForward(world *World, mode Mode, loop lower.Loop) Forward {
	loop.CarriesTangents = true
	return Forward{New(world, mode, loop)}
}

// Run reports false if the interpreter is to record the loop.
func (l Forward) Run(e *lower.Entry, record Recorder) (done bool, err error) {
	count := min(e.Count, 1<<40)
	if e.Count == nest.Endless {
		count = guessedRounds
	}
	l.heat += count * l.weight
	if dev := l.world.Device(); l.givenUp || dev.Rehearses() || !dev.Info().Doubles || (l.heat < hotOnDevice && l.mode != Always) {
		return false, nil
	}
	for range settlingRounds {
		r, refusal := l.choose(e, inOrderOnly)
		if refusal != nil {
			l.exits++
			l.givenUp = !refusal.IsEarly && (refusal.Lasting || l.exits >= someExits)
			return false, nil
		}
		directions := r.Directions()
		if directions > mostDirections || math.IsInf(r.plan.Time, 1) || (r.plan.Time*float64(directions) > recordingCost*r.plan.StepTime && l.mode != Always) {
			return false, nil
		}
		exit, err := r.linearise(record)
		switch {
		case errors.Is(err, ir.ErrOutOfMemory), exit == nest.Abandoned:
			return false, nil
		case err != nil || exit == nest.Finished:
			return true, err
		case r.Exits[exit].Cause == lower.LacksRoom:
			l.growth = min(16*l.growth, mostGrowth)
		case r.Exits[exit].Cause != lower.Speculation || ir.Stopped(l.world.Device().Interrupted()) || !l.makeConservative(r.Exits[exit].Statement):
			return false, nil
		}
	}
	return false, nil
}

// linearise gives Abandoned if a derivative is not finite, since the tape has rules for that.
func (r *run) linearise(record Recorder) (exit int, err error) {
	dev, n := r.loop.world.Device(), r.Nest
	defer dev.ReleaseSince(dev.Checkpoint())
	r.plan, r.onCopies = &nest.Plan{Route: nest.Processor, Groups: 1}, true
	kernel, _ := r.kernel()
	memory, moves := make([]*ir.Buffer, len(n.Buffers)), r.loop.hasOwnMemory()
	if err := r.provide(memory, moves); err != nil {
		return 0, err
	}
	r.Frame.SetInt(n.Limit, r.limit)
	r.Begin(memory)
	frame, owned := slices.Clone(r.Frame), map[int][]byte{}
	for i, buffer := range memory {
		if buffer != nil && n.Buffers[i].Owned {
			owned[i] = bytes.Clone(buffer.Host)
		}
	}
	var columns lower.Columns
	for direction := range max(r.Directions(), 1) {
		copy(r.Frame, frame)
		for i, start := range owned {
			copy(memory[i].Host, start)
		}
		r.Seed(direction)
		r.Start()
		exit, err = kernel.Run(nil, &nest.Run{Frame: r.Frame, Plan: r.plan, Stop: dev.Interrupted(), Buffers: memory})
		if err != nil || exit != nest.Finished {
			return exit, err
		}
		if !r.Collect(&columns) {
			return nest.Abandoned, nil
		}
	}
	if err := r.moveBack(memory, moves); err != nil {
		return 0, err
	}
	r.CommitTraced(columns, record)
	return nest.Finished, nil
}
