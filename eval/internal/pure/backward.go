package pure

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/derive"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Pullback gives the cotangent of each input, from those of the outputs. One that is undefined is zero. An array's is a vector.
func (c *Call) Pullback(cotangents []Seed) ([]value.Value, error) {
	situation := c.start.Situation
	for isCareful := c.program.needsCare; ; {
		b := &backward{Call: c, runner: newRunner(c.restart()), adjoint: c.adjoint(isCareful)}
		b.situation = situation
		results, exit := b.run(cotangents)
		isFinite := b.areFinite(results)
		b.close()
		switch {
		case b.err != nil:
			return nil, b.err
		case exit == nest.Finished && (isFinite || isCareful):
			c.program.needsCare = isCareful && isFinite
			return results, nil
		case exit == nest.Finished:
			isCareful = true
		case b.mayLackTape():
			c.program.growth *= tapeGrowth
		case !situation.OnProcessor: // an iteration is too long for a work-item
			situation.OnProcessor = true
		default:
			return nil, errUnfinished
		}
	}
}

const tapeGrowth = 4

// backward is one attempt at a pullback.
type backward struct {
	*Call
	*runner
	adjoint adjoint
	schedule
	// work has the cotangents as far as they have come, and the memory of the last segment.
	work      state
	tapeBytes int64
}

// mayLackTape reports whether items that have given up would do better with longer tapes.
func (b *backward) mayLackTape() bool {
	const leastWorkers = 256 // on a device
	isInexact := slices.ContainsFunc(b.adjoint.Tapes, func(t derive.Tape) bool { return !t.IsExact })
	return isInexact && b.adjoint.Items != nil && (b.situation.OnProcessor || b.dev.IsHost() || tapeGrowth*leastWorkers*b.tapeBytes < b.budget)
}

func (b *backward) code(n *nest.Nest) *code {
	if b.program.sweeps[n] == nil {
		b.program.sweeps[n] = newCode(n)
	}
	return b.program.sweeps[n]
}

func (b *backward) run(cotangents []Seed) (results []value.Value, exit int) {
	b.zero = func(t ir.Type, buffer int) ir.Scalar {
		return derive.Zero(t, b.adjoint.isCareful && !b.adjoint.IsSum(buffer))
	}
	b.seed(cotangents)
	end := b.start.Frame.Int(b.program.function.To)
	if b.adjoint.Items != nil {
		exit = b.items(cotangents, end)
	} else {
		b.schedule = b.Call.schedule(b.runner, b.adjoint)
		for i := len(b.Call.checkpoints) - 1; i >= 0 && exit == nest.Finished; i-- {
			exit, end = b.span(b.Call.checkpoints[i], end), b.Call.checkpoints[i].next
		}
	}
	if exit != nest.Finished || b.err != nil {
		return nil, exit
	}
	for _, slot := range b.adjoint.Results {
		results = append(results, b.result(slot))
	}
	return results, exit
}

// seed starts all cotangents. It keeps the other blocks.
func (b *backward) seed(cotangents []Seed) {
	a, n := b.adjoint, b.adjoint.Rest
	if b.work.blocks == nil {
		b.work.blocks = make([]block, len(n.Buffers))
	}
	b.work.frame = n.NewFrame()
	for _, r := range n.Results {
		b.work.frame[r] = derive.Zero(n.Type(r), a.isCareful)
	}
	for twin := range a.Twins {
		b.free(b.work.blocks[twin])
		b.work.blocks[twin] = block{}
	}
	for i, slot := range a.Seeds {
		switch {
		case cotangents[i].Kind == value.UndefinedKind:
		case slot.IsBuffer:
			isWritten := n.Buffers[slot.Buffer].Written || (a.Items != nil && a.Items.Buffers[slot.Buffer].Written)
			b.work.blocks[slot.Buffer] = b.seeded(cotangents[i], n.Buffers[slot.Buffer].Type, a.isCareful, isWritten)
		case slot.Exists():
			b.work.frame[slot.Reg] = cotangents[i].scalar(n.Type(slot.Reg), a.isCareful)
		}
	}
	for _, twin := range slices.Sorted(maps.Keys(a.Twins)) {
		if buffer := n.Buffers[twin]; buffer.Capacity == 0 && !b.work.blocks[twin].exists() {
			b.work.blocks[twin] = b.allocate(buffer.Type, b.lengths[a.Twins[twin]], new(b.zero(buffer.Type, twin)), b.situation.OnProcessor && !b.dev.IsHost())
		}
	}
}

// sweep runs one of the adjoint's nests from a checkpoint.
func (b *backward) sweep(n *nest.Nest, from state, to int64, measures bool) (exit int) {
	s := b.resumed(b.runner, from, n, b.work.blocks)
	s.frame = append(s.frame, make(nest.Frame, len(b.work.frame)-len(s.frame))...)
	for _, r := range b.adjoint.Rest.Results {
		s.frame[r] = b.work.frame[r]
	}
	if measures {
		s.frame.SetInt(b.adjoint.Measures, 1)
	}
	b.tapeBytes = b.adjoint.prepare(b.Call, n, s.frame, from.next, to)
	s.frame = s.frame[:len(n.Registers)]
	exit = b.launch(b.code(n), s, n == b.adjoint.Items)
	copy(b.work.blocks, s.blocks)
	if exit == nest.Finished && n == b.adjoint.Rest {
		b.work.frame = s.frame
	}
	return exit
}

func (b *backward) items(cotangents []Seed, end int64) (exit int) {
	b.limitBatch(end)
	a, first := b.adjoint, b.Call.checkpoints[0]
	if a.Measures != 0 {
		if exit := b.sweep(a.Items, first, end, true); exit != nest.Finished {
			return exit
		}
		b.seed(cotangents)
	}
	if exit := b.sweep(a.Items, first, end, false); exit != nest.Finished || len(a.Rest.Root.Body) == 0 {
		return exit
	}
	return b.sweep(a.Rest, first, end, false)
}

// limitBatch keeps the tapes of all cores within the budget, if it can.
func (b *backward) limitBatch(end int64) {
	for a := b.adjoint; a.inputs[a.Batch] > 1; a = b.adjoint {
		if a.prepare(b.Call, a.Items, a.Items.FrameFrom(b.start.Frame), b.Call.checkpoints[0].next, end)*b.situation.Threads <= b.budget {
			return
		}
		b.program.mostBatched = a.inputs[a.Batch] / 2
		b.adjoint = b.Call.adjoint(a.isCareful)
	}
}

// span goes back through the iterations from a checkpoint on.
func (b *backward) span(from state, to int64) (exit int) {
	for b.err == nil {
		if to-from.next > b.steps {
			return b.inParts(from, to)
		}
		exit = b.sweep(b.adjoint.Rest, from, to, false)
		if exit != derive.TapeIsFull {
			return exit
		}
		// That is found before any cotangent has changed.
		b.program.growth *= tapeGrowth
		if tapeGrowth*b.tapeBytes > b.budget/2 {
			b.steps = max((to-from.next)/tapeGrowth, 1)
		}
	}
	return nest.Abandoned
}

// inParts makes the checkpoints that a long span lacks.
func (b *backward) inParts(from state, to int64) (exit int) {
	spacing, parts := b.spacing(to-from.next), []state{from}
	s := b.resumed(b.runner, from, b.forward().nest, nil)
	for s.next+spacing < to && exit == nest.Finished {
		exit = b.advance(b.runner, &s, s.next+spacing)
		parts = append(parts, b.snapshot(b.runner, s))
	}
	for i, each := range s.blocks {
		if b.forward().nest.Buffers[i].Written {
			b.free(each)
		}
	}
	for i := len(parts) - 1; i >= 0 && exit == nest.Finished; i-- {
		exit, to = b.span(parts[i], to), parts[i].next
		if i > 0 {
			b.drop(b.runner, parts[i])
		}
	}
	return exit
}

// result has no -0, as the sign of a zero means nothing outside.
func (b *backward) result(slot derive.Slot) value.Value {
	switch {
	case slot.Reg != 0:
		t := b.adjoint.Rest.Type(slot.Reg)
		return value.OfScalar(t, ir.NewScalar(t, b.work.frame[slot.Reg].Value(t)+0))
	case !slot.IsBuffer || b.lengths[b.adjoint.Twins[slot.Buffer]] == 0:
		return value.Value{}
	}
	a := b.arrayOf(b.work.blocks[slot.Buffer])
	if b.err != nil {
		return value.Value{}
	}
	x := graph.Of(b.dev.Relaid(a, graph.DenseLayout(graph.ShapeOf(a.Shape().Size()))))
	if b.adjoint.isCareful || b.program.function.Nest.Buffers[b.adjoint.Twins[slot.Buffer]].Owned {
		x, b.err = b.dev.Apply(b.dev.Table().Row(ops.Add), x, graph.Real(0))
	}
	return value.FromDevice(x)
}
