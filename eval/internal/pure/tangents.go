package pure

import (
	"cmp"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/derive"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// RunWithTangents also gives the derivatives of the outputs in some directions, each of which has a seed for every input.
// They are the Outputs of the result, one direction after another. The call is that of the tangents.
func (p *Program) RunWithTangents(start Start, directions [][]Seed) (result Result, call *Call, err error) {
	for isCareful := p.needsCare; ; isCareful = true {
		var isFinite bool
		result, call, isFinite, err = p.tangent(len(directions), isCareful).runSeeded(start, slices.Concat(directions...), isCareful)
		p.needsCare = isCareful && isFinite
		if isFinite || isCareful || call == nil {
			return result, call, err
		}
	}
}

// runSeeded is for a program whose last inputs are tangents.
func (p *Program) runSeeded(start Start, seeds []Seed, isCareful bool) (result Result, c *Call, isFinite bool, err error) {
	r, f := newRunner(start), p.function
	defer r.close()
	r.zero = func(t ir.Type, _ int) ir.Scalar { return derive.Zero(t, isCareful) }
	start.Frame, start.Arrays = f.Nest.FrameFrom(start.Frame), append(slices.Clone(start.Arrays), make([]*graph.Array, len(f.Nest.Buffers)-len(start.Arrays))...)
	for i, in := range f.Inputs[len(f.Inputs)-len(seeds):] {
		if in.Reg != 0 {
			start.Frame[in.Reg] = seeds[i].scalar(f.Nest.Type(in.Reg), isCareful)
		} else if in.IsBuffer && seeds[i].Kind != value.UndefinedKind {
			start.Arrays[in.Buffer] = r.seeded(seeds[i], f.Nest.Buffers[in.Buffer].Type, isCareful, false).array
		}
	}
	for _, twin := range slices.Sorted(maps.Keys(f.Twins)) {
		if like := start.Arrays[f.Twins[twin]]; like != nil && start.Arrays[twin] == nil {
			start.Arrays[twin] = r.keep(func() (*graph.Array, error) {
				return r.dev.Copy(r.dev.Constant(like.Type(), like.Shape(), derive.Zero(like.Type(), isCareful)))
			}).array
		}
	}
	if r.err != nil {
		return result, nil, false, r.err
	}
	c = p.newCall(start)
	s := c.first(r)
	exit := c.advance(r, &s, s.frame.Int(f.To))
	result, c, err = c.finish(r, s, exit)
	return result, c, err == nil && r.areFinite(result.Outputs), cmp.Or(err, r.err)
}

// Pushforward gives the tangents of the outputs, and the call that has computed them from the inputs and their tangents.
func (c *Call) Pushforward(tangents []Seed) ([]value.Value, *Call, error) {
	for start := c.restart(); ; start.Situation.OnProcessor = true { // an iteration may now be too long for a work-item
		result, call, err := c.program.RunWithTangents(start, [][]Seed{tangents})
		if call != nil || err != nil {
			return result.Outputs, call, err
		}
		if start.Situation.OnProcessor {
			return nil, nil, errUnfinished
		}
	}
}

// restart gives the start with the arrays that the call has kept.
func (c *Call) restart() Start {
	start := c.start
	start.Arrays = make([]*graph.Array, len(c.checkpoints[0].blocks))
	for i, b := range c.checkpoints[0].blocks {
		start.Arrays[i] = b.array
	}
	return start
}
