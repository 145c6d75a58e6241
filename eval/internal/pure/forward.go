package pure

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/derive"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/nest"
)

// Run gives a Call if the function finishes. The call has checkpoints for a pullback.
func (p *Program) Run(start Start) (Result, *Call, error) {
	r, c := newRunner(start), p.newCall(start)
	defer r.close()
	s, exit := c.first(r), nest.Finished
	from, to := s.next, s.frame.Int(p.function.To)
	schedule := c.schedule(r, c.adjoint(false))
	for spacing := schedule.spacing(to - from); exit == nest.Finished && r.err == nil; {
		exit = c.advance(r, &s, min(s.next+spacing, to))
		if s.next == to || s.frame.Int(p.function.Broken) != 0 || exit != nest.Finished {
			break
		}
		c.checkpoints = append(c.checkpoints, c.snapshot(r, s))
		if int64(len(c.checkpoints)) > schedule.checkpoints {
			c.thin(r)
			spacing *= 2
		}
	}
	return c.finish(r, s, exit)
}

// CanPullBack is false of a loop that takes each element through all its iterations, if that would need a tape.
func (p *Program) CanPullBack(start Start) bool {
	return p.newCall(start).adjoint(false).Adjoint != nil
}

// StepBytes is about how much tape one iteration needs, if they go back in order.
func (p *Program) StepBytes(start Start) (bytes, budget int64) {
	c := p.newCall(start)
	r := newRunner(start)
	return c.schedule(r, c.adjoint(false)).stepBytes, r.budget
}

func (p *Program) newCall(start Start) *Call {
	n := p.function.Nest
	start.Frame = n.FrameFrom(start.Frame)
	n.RunPrologue(start.Frame)
	c := &Call{program: p, start: start, lengths: make([]int64, len(n.Buffers))}
	first := state{next: start.Frame.Int(p.function.From), frame: start.Frame, blocks: make([]block, len(n.Buffers))}
	for i, a := range start.Arrays {
		if a != nil {
			first.blocks[i], c.lengths[i] = blockOf(a), a.Shape().Size()
		}
	}
	c.checkpoints = []state{first}
	return c
}

func (c *Call) forward() *code {
	if c.program.forward == nil {
		c.program.forward = newCode(c.program.function.Runnable())
	}
	return c.program.forward
}

// first gives a state to work on.
func (c *Call) first(r *runner) state { return c.resumed(r, c.checkpoints[0], c.forward().nest, nil) }

// resumed gives a state of a nest at a checkpoint, with its own copy of what the loop changes. It takes over the other
// blocks of an earlier state of that nest, if there is one.
func (c *Call) resumed(r *runner, from state, n *nest.Nest, earlier []block) state {
	s := state{next: from.next, frame: n.FrameFrom(from.frame), blocks: make([]block, len(n.Buffers))}
	copy(s.blocks, earlier)
	for i, b := range from.blocks {
		switch buffer := n.Buffers[i]; {
		case !b.exists():
		case buffer.Used && (buffer.Written || slices.Contains(c.program.carried, i)):
			r.free(s.blocks[i])
			s.blocks[i] = r.clone(b)
		case !s.blocks[i].exists():
			s.blocks[i] = b
		}
	}
	return s
}

// advance runs the function up to an iteration.
func (c *Call) advance(r *runner, s *state, to int64) (exit int) {
	f, code := c.program.function, c.forward()
	s.frame.SetInt(f.From, s.next)
	s.frame.SetInt(f.To, to)
	code.nest.Resume(s.frame)
	s.next = to
	return r.launch(code, *s, r.situation.DeclaredParallel)
}

// snapshot copies the buffers that a later iteration may read.
func (c *Call) snapshot(r *runner, s state) state {
	saved := state{next: s.next, frame: slices.Clone(s.frame[:len(c.start.Frame)]), blocks: slices.Clone(c.checkpoints[0].blocks)}
	for _, i := range c.program.carried {
		if s.blocks[i].exists() {
			saved.blocks[i] = r.clone(s.blocks[i])
		}
	}
	return saved
}

func (c *Call) drop(r *runner, checkpoint state) {
	for _, i := range c.program.carried {
		r.free(checkpoint.blocks[i])
	}
}

// thin drops every second checkpoint.
func (c *Call) thin(r *runner) {
	var kept []state
	for i, s := range c.checkpoints {
		if i%2 == 0 {
			kept = append(kept, s)
		} else {
			c.drop(r, s)
		}
	}
	c.checkpoints = kept
}

// finish makes temporaries of what outlasts the runner.
func (c *Call) finish(r *runner, s state, exit int) (Result, *Call, error) {
	f, result := c.program.function, Result{Exit: exit, Frame: s.frame}
	if exit != nest.Finished || r.err != nil {
		return result, nil, r.err
	}
	if s.frame.Int(f.Broken) != 0 && f.Nest.TimeLoop == nil {
		c.start.Frame.SetInt(f.To, s.frame.Int(f.Counter)+1)
	}
	result.Arrays = make([]*graph.Array, len(s.blocks))
	for i, b := range s.blocks {
		switch buffer := f.Nest.Buffers[i]; {
		case b.exists() && buffer.Kept && buffer.Written && buffer.Used:
			result.Arrays[i] = r.arrayOf(b)
			if given := c.start.Arrays[i]; given != nil && r.err == nil {
				result.Arrays[i] = r.dev.Relaid(result.Arrays[i], graph.DenseLayout(given.Shape()))
			}
		default:
			result.Arrays[i] = c.start.Arrays[i]
		}
	}
	if r.err != nil {
		return result, nil, r.err
	}
	result.Outputs = c.program.OutputsIn(result)
	for _, a := range c.Arrays() {
		r.dev.Hold(a)
	}
	return result, c, r.err
}

// OutputsIn reads them from the result of the program, or of its tangents.
func (p *Program) OutputsIn(result Result) (outputs []value.Value) {
	for _, out := range p.function.Outputs {
		outputs = append(outputs, p.outputIn(result, out))
	}
	return outputs
}

func (p *Program) outputIn(result Result, out derive.Slot) value.Value {
	switch {
	case out.Reg != 0:
		return value.OfScalar(p.function.Nest.Type(out.Reg), result.Frame[out.Reg])
	case out.IsBuffer && result.Arrays[out.Buffer] != nil:
		a := result.Arrays[out.Buffer]
		return value.OfArray(a.Device().Relaid(a, graph.DenseLayout(graph.ShapeOf(a.Shape().Size()))))
	}
	return value.Value{}
}
