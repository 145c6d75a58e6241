package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// domain is the elements of a loop in which every array that changes has one shape, and is computed element by
// element. The loops are then turned inside out: each element goes through all the iterations, in registers.
type domain struct {
	dims   []nest.Reg
	number nest.Reg // of the element, in row-major order
	index  []nest.Reg
}

// holding is an array of which only the element under way is known.
func (d *domain) holding(t ir.Type, element nest.Reg) *array {
	return &array{
		typ: t, dims: d.dims, element: true,
		at: func([]nest.Reg) nest.Reg { return element }, flat: func(nest.Reg) nest.Reg { return element },
	}
}

// forEachElement puts the loop that run lowers inside one over the elements.
func (p *pass) forEachElement(run func(set func(variable, x nest.Reg))) {
	first := slices.IndexFunc(p.program.outputs, func(out output) bool { return out.loaded && p.outer.valueOf(out.variable).Kind == value.ArrayKind })
	if first < 0 || len(p.root.Conservative) > 0 {
		p.refuse("it is not elementwise")
	}
	d := &domain{dims: p.outer.outside(p.program.outputs[first].variable).array.dims}
	p.domain, p.program.elements = d, p.size(d.dims)
	p.Require(p.Op(ops.Greater, p.program.elements, p.Int(0)), 0)
	root := p.Loop(nest.AnyOrder, p.Input(ir.I64, ""), p.Input(ir.I64, ""), func(loop *nest.Stmt) {
		d.number, d.index = loop.Dst, p.coordinates(loop.Dst, d.dims)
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

// elementOf guards that an array has the domain's shape, and computes the element under way.
func (e *Arrays) elementOf(a *array) nest.Reg {
	d := e.domain
	if a.rank() != len(d.dims) {
		e.refuse("it is not elementwise")
	}
	for axis, size := range a.dims {
		e.guard(e.Op(ops.Equal, size, d.dims[axis]))
	}
	if a.flat != nil {
		return a.flat(d.number)
	}
	return a.at(d.index)
}

func (vs *variables) loadElement(v *variable, a *array) *slot {
	s := vs.slotFor(v, slotKind{storage: perElement, typ: a.typ})
	vs.Set(s.value, vs.arrays.elementOf(a))
	s.buffer = a.view.buffer
	return s
}

func (vs *variables) storeElement(v *variable, a *array, set func(variable, x nest.Reg)) (*slot, *array) {
	s, element := vs.slotFor(v, slotKind{storage: perElement, typ: a.typ}), vs.arrays.elementOf(a)
	set(s.value, element)
	return s, vs.domain.holding(a.typ, element)
}

// storeElements writes the element under way of an array that is wanted after the loop.
func (vs *variables) storeElements(out output) {
	for _, s := range out.slots {
		if s.storage != perElement || !out.isLiveOut {
			continue
		}
		position := vs.domain.number
		s.dims = vs.domain.dims
		if s.buffer == nil {
			s.buffer = vs.arrays.newScratch(s.typ, out.name)
			scratch := &vs.Nest.Buffers[s.buffer.index]
			scratch.Sizes, scratch.Shared = []nest.Reg{vs.program.elements}, true
		} else {
			position = vs.Op(ops.Add, out.reference.array.offset, position)
		}
		vs.Store(s.buffer.index, position, vs.Get(s.value))
	}
}
