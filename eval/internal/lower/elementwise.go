package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// forEachElement puts the loop that run lowers inside one over the elements.
func (p *pass) forEachElement(run func(set func(variable, x nest.Reg))) {
	first := slices.IndexFunc(p.program.outputs, func(out output) bool { return out.loaded && p.outer.valueOf(out.variable).Kind == value.ArrayKind })
	if first < 0 || len(p.root.Conservative) > 0 {
		p.Refuse("it is not elementwise")
	}
	d := &emit.Domain{Dims: p.outer.outside(p.program.outputs[first].variable).Array.Dims}
	p.Domain, p.program.elements = d, p.Size(d.Dims)
	p.Require(p.Op(ops.Greater, p.program.elements, p.Int(0)), 0)
	root := p.Loop(nest.AnyOrder, p.Input(ir.I64, ""), p.Input(ir.I64, ""), func(loop *nest.Stmt) {
		d.Number, d.Index = loop.Dst, p.Coordinates(loop.Dst, d.Dims)
		run(p.Set)
		for _, out := range p.program.outputs {
			p.variables.storeElements(out)
		}
	})
	for _, out := range p.program.outputs {
		root.LiveOuts = append(root.LiveOuts, p.variables.liveOut(out.variable))
	}
	root.LiveOuts = append(root.LiveOuts, nest.LiveOut{Flag: p.program.broken})
	if p.streams.count != 0 {
		root.LiveOuts = append(root.LiveOuts, nest.LiveOut{Flag: p.streams.count})
	}
}

func (vs *variables) loadElement(v *variable, a *emit.Array) *slot {
	s := vs.slotFor(v, slotKind{storage: perElement, typ: a.Type})
	vs.Set(s.value, vs.arrays.ElementOf(a))
	s.buffer = a.View.Buffer
	return s
}

func (vs *variables) storeElement(v *variable, a *emit.Array, set func(variable, x nest.Reg)) (*slot, *emit.Array) {
	s, element := vs.slotFor(v, slotKind{storage: perElement, typ: a.Type}), vs.arrays.ElementOf(a)
	set(s.value, element)
	return s, vs.Domain.Holding(a.Type, element)
}

// storeElements writes the element under way of an array that is wanted after the loop.
func (vs *variables) storeElements(out output) {
	for _, s := range out.slots {
		if s.storage != perElement || !out.isLiveOut {
			continue
		}
		position := vs.Domain.Number
		s.dims = vs.Domain.Dims
		if s.buffer == nil {
			s.buffer = vs.arrays.NewScratch(s.typ, out.name)
			scratch := &vs.Nest.Buffers[s.buffer.Index]
			scratch.Sizes, scratch.Shared = []nest.Reg{vs.program.elements}, true
		} else {
			position = vs.Op(ops.Add, out.reference.array.offset, position)
		}
		vs.Store(s.buffer.Index, position, vs.Get(s.value))
	}
}
