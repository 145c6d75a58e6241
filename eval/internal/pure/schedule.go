package pure

import (
	"cmp"
	"math"
	"time"

	"github.com/clrepl/clrepl/eval/internal/derive"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// This file bounds the memory of a pullback. The iterations go back in segments, each of which first runs forward from
// a checkpoint and fills the tape. If there are too many segments for a checkpoint each, those between are computed again.

const (
	// A tape of cachedTape bytes stays in a processor's cache. On a device, launchedTape is work enough to hide a launch.
	cachedTape, launchedTape = 4 << 20, 128 << 20
	// A segment's tape is copiesRepaid times as large as its checkpoint, so that copying that takes little of the time.
	copiesRepaid = 8
)

// adjoint is one for the sizes of a call.
type adjoint struct {
	*derive.Adjoint
	inputs    map[nest.Reg]int64
	isCareful bool
	lengths   map[int64][]float64 // of the tapes, by the number of iterations
}

func (c *Call) adjoint(isCareful bool) adjoint {
	p := c.program
	if c.plain.Adjoint != nil && !isCareful && c.plain.inputs[c.plain.Batch] <= p.mostBatched {
		return c.plain
	}
	defer c.start.Device.NoteCompiling(time.Now())
	if p.adjoints[isCareful] == nil {
		p.adjoints[isCareful] = p.function.Adjoints(c.start.Situation.Machine, isCareful)
	}
	a, inputs := p.adjoints[isCareful].For(derive.Run{Frame: c.start.Frame, Lengths: c.lengths, MostBatched: p.mostBatched, InOrder: c.start.Rewrites})
	found := adjoint{a, inputs, isCareful, map[int64][]float64{}}
	if !isCareful {
		c.plain = found
	}
	return found
}

// prepare sets a frame of one of the adjoint's nests for some iterations, with room on the tapes. It gives their bytes.
func (a adjoint) prepare(c *Call, n *nest.Nest, frame nest.Frame, from, to int64) (bytes int64) {
	f := c.program.function
	for r, x := range a.inputs {
		frame.SetInt(r, x)
	}
	frame.SetInt(f.From, from)
	frame.SetInt(f.To, to)
	frame.SetInt(a.IsFirst, 0)
	if from == c.checkpoints[0].next {
		frame.SetInt(a.IsFirst, 1)
	}
	n.Resume(frame)
	if len(a.Tapes) == 0 || n != cmp.Or(a.Items, a.Rest) {
		return 0
	}
	if a.lengths[to-from] == nil {
		estimate := n.Estimate(frame, nest.GuessedRounds)
		for _, tape := range a.Tapes {
			elements := float64(max(a.inputs[a.Batch], 1))
			for _, loop := range tape.Loops {
				elements *= max(estimate.Trips(loop), 1)
			}
			a.lengths[to-from] = append(a.lengths[to-from], elements)
		}
	}
	for i, tape := range a.Tapes {
		elements := a.lengths[to-from][i]
		if !tape.IsExact {
			elements *= c.program.growth
		}
		if len(tape.Buffers) == 0 {
			elements = math.Inf(1)
		}
		frame.SetInt(tape.Capacity, int64(min(elements, 1<<50)))
		for _, buffer := range tape.Buffers {
			bytes += frame.Int(tape.Capacity) * int64(n.Buffers[buffer].Type.Size())
		}
	}
	return bytes
}

type schedule struct {
	stepBytes   int64 // of tape
	steps       int64 // in a segment
	checkpoints int64 // that may be kept on each level
}

func (c *Call) schedule(r *runner, a adjoint) schedule {
	f, whole := c.program.function, schedule{steps: nest.Endless, checkpoints: 2}
	from := c.start.Frame.Int(f.From)
	count := c.start.Frame.Int(f.To) - from
	if a.Items != nil {
		return whole
	}
	sample := count
	if count+from == nest.Endless {
		sample = nest.GuessedRounds
	}
	step := ir.CeilDiv(a.prepare(c, a.Rest, a.Rest.FrameFrom(c.start.Frame), from, from+sample), max(sample, 1))
	if step == 0 {
		return whole
	}
	state := int64(len(c.start.Frame)) * int64(ir.C128.Size())
	for _, i := range c.program.carried {
		buffer := f.Nest.Buffers[i]
		state += max(c.lengths[i], c.start.Frame.Int(buffer.Capacity)) * int64(buffer.Type.Size())
	}
	tape := int64(cachedTape)
	if !r.dev.IsHost() && !r.situation.OnProcessor {
		tape = launchedTape
	}
	// The tape and the checkpoints take least together if they are of one size.
	tape = max(tape, copiesRepaid*state, int64(math.Sqrt(float64(sample)*float64(step)*float64(state))))
	if sample*step <= 2*tape {
		tape *= 2
	}
	return schedule{step, max(min(tape, r.budget/2)/step, 1), max(r.budget/4/state, 2)}
}

// spacing is the iterations between two checkpoints, out of so many. A loop of unknown length thins them out later.
func (s schedule) spacing(count int64) int64 {
	if count > nest.Endless/2 {
		return s.steps
	}
	return s.steps * max(ir.CeilDiv(ir.CeilDiv(count, s.steps), s.checkpoints), 1)
}
