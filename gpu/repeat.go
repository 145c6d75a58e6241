package gpu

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
func (d *Device) Repeat(carried []*Array, most int, step func(starts []*Array) (ends []*Array)) (results []*Array, rounds int, err error) {
	// New nodes tell what the iteration starts from apart from other uses of the same arrays.
	starts := make([]*Array, len(carried))
	for i, a := range carried {
		starts[i] = d.add(&Array{typ: a.typ, layout: layout{shape: a.shape}, kind: ir.Convert, args: [3]*Array{a}, arity: 1})
	}
	launches := d.stats.Launches
	ends := step(starts)
	if d.stats.Launches != launches || !d.canRepeat(starts, ends) {
		return ends, 1, nil
	}
	if err := d.storeReused(false, ends...); err != nil {
		return nil, 0, err
	}
	for _, a := range ends {
		result, err := d.empty(a.typ, a.shape)
		if errors.Is(err, ir.ErrOutOfMemory) { // other programs hold the room, but the plain loop may work in place
			return ends, 1, nil
		}
		if err != nil {
			return nil, 0, err
		}
		results = append(results, result)
	}
	nodes := d.walk.start(slices.Concat(starts, ends)...)
	rounds = min(most, maxRepeatedNodes/d.walk.weight().nodes)
	d.fuser.repeated(nodes, starts, ends, results)
	d.fuser.launch.Rounds = int64(rounds)
	return results, rounds, d.run(false)
}

func (d *Device) canRepeat(starts, ends []*Array) bool {
	if len(ends) != len(starts) || starts[0].size() == 0 {
		return false
	}
	var bytes int64
	for i, a := range ends {
		if a.typ != starts[i].typ || a.shape != starts[i].shape || a.shape != starts[0].shape || !d.fits(a) {
			return false
		}
		bytes += a.bytes()
	}
	d.walk.start(slices.Concat(starts, ends)...)
	return bytes <= d.pool.room()/2 && d.walk.weight().allows(starts[0].rank, len(ends))
}

// repeated makes the program that goes from the starts to the ends in each round, and stores the
// results. What does not depend on the starts is computed once, before the rounds.
func (f *fuser) repeated(nodes, starts, ends, results []*Array) {
	for _, a := range starts {
		a.visit.varies = true
	}
	var fixed, body []*Array
	for _, a := range nodes {
		switch {
		case a.visit.varies:
		case slices.ContainsFunc(a.operands(), func(arg *Array) bool { return arg.visit.varies }):
			a.visit.varies, body = true, append(body, a)
		default:
			fixed = append(fixed, a)
		}
	}
	p := &f.program
	f.begin(starts[0].shape, fixed)
	for _, a := range starts {
		a.visit.instr = f.append(f.instruction(a))
	}
	p.Body = len(p.Instrs)
	f.emit(body)
	for i, a := range ends {
		next := a.visit.instr
		if int(next) < p.Body {
			next = f.append(ir.Instr{Kind: ir.Convert, Type: a.typ, Arity: 1, Args: [3]uint16{next}})
		}
		p.Next = append(p.Next, next)
		f.output(starts[i], f.view(results[i].storage.buffer, &results[i].layout))
	}
	f.collapseAll()
}
