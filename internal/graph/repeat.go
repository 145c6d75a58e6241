package graph

import (
	"errors"
	"slices"

	"github.com/clrepl/clrepl/internal/ir"
)

// maxRepeatedNodes bounds the nodes times the rounds of one launch. Ctrl-C is heard only between
// launches of a small array, and Mesa's llvmpipe silently ends a work-item's loops after 65535 rounds in all.
const maxRepeatedNodes = 8192

// Repeat applies an iteration to the carried arrays many times in one launch, and at most so many.
// step is called once, and may use only Apply and Convert. If it changes a type or a shape, or the
// arrays differ in shape or have no room for a copy, the results are those of that one iteration.
func (g *Graph) Repeat(carried []*Node, most int, step func(starts []*Node) (ends []*Node)) (results []*Node, rounds int, err error) {
	// Each carried array gets a node of its own, since another variable may hold the same array and not change.
	starts := make([]*Node, len(carried))
	for i, a := range carried {
		starts[i] = g.add(&Node{typ: a.typ, layout: Layout{Shape: a.layout.Shape}, kind: ir.Convert, args: [3]*Node{a}, arity: 1})
	}
	generation := g.generation
	ends := step(starts)
	if g.generation != generation || !g.canRepeat(starts, ends) {
		return ends, 1, nil
	}
	if err := g.storeReused(false, ends...); err != nil {
		return nil, 0, err
	}
	for _, a := range ends {
		result, err := g.Empty(a.typ, a.layout.Shape)
		if errors.Is(err, ir.ErrOutOfMemory) { // other programs hold the room, but the plain loop may work in place
			return ends, 1, nil
		}
		if err != nil {
			return nil, 0, err
		}
		results = append(results, result)
	}
	w := g.walk(slices.Concat(starts, ends)...)
	rounds = min(most, maxRepeatedNodes/w.weight().nodes)
	g.fuser.repeated(w, starts, ends, results)
	g.fuser.launch.Rounds = int64(rounds)
	return results, rounds, g.run(false)
}

func (g *Graph) canRepeat(starts, ends []*Node) bool {
	if len(ends) != len(starts) || starts[0].size() == 0 {
		return false
	}
	var bytes int64
	for i, a := range ends {
		if a.typ != starts[i].typ || a.layout.Shape != starts[i].layout.Shape || a.layout.Shape != starts[0].layout.Shape || !g.Fits(a) {
			return false
		}
		bytes += a.bytes()
	}
	return bytes <= g.pool.room()/2 && g.walk(slices.Concat(starts, ends)...).weight().allows(starts[0].layout.Rank, len(ends))
}

// repeated makes the program that goes from the starts to the ends in each round, and stores the
// results. What does not depend on the starts is computed once, before the rounds.
func (f *fuser) repeated(w walk, starts, ends, results []*Node) {
	for _, a := range starts {
		w.of(a).varies = true
	}
	f.reset(starts[0].layout.Shape, w)
	var body []*Node
	for a := range w.nodes {
		switch {
		case w.of(a).varies:
		case slices.ContainsFunc(a.operands(), func(arg *Node) bool { return w.of(arg).varies }):
			w.of(a).varies, body = true, append(body, a)
		default:
			f.emit(a)
		}
	}
	p := &f.program
	for _, a := range starts {
		w.of(a).instr = f.append(f.instruction(a))
	}
	p.Body = len(p.Instrs)
	for _, a := range body {
		f.emit(a)
	}
	for i, a := range ends {
		next := w.of(a).instr
		if int(next) < p.Body {
			next = f.append(ir.Instr{Kind: ir.Convert, Type: a.typ, Arity: 1, Args: [3]uint16{next}})
		}
		p.Next = append(p.Next, next)
		f.output(starts[i], f.view(results[i].storage.buffer, &results[i].layout))
	}
	f.collapseAll()
}
