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
func (l *lowerer) forEachElement(run func(set func(variable, x nest.Reg))) {
	first := slices.IndexFunc(l.outputs, func(out output) bool { return out.loaded && l.valueOf(out.variable).Kind == value.ArrayKind })
	if first < 0 || len(l.loop.Conservative) > 0 {
		l.refuse("it is not elementwise")
	}
	d := &domain{dims: l.outside(l.outputs[first].variable).array.dims}
	l.domain, l.elements = d, l.size(d.dims)
	l.Require(l.Op(ops.Greater, l.elements, l.Int(0)), 0)
	root := l.Loop(nest.AnyOrder, l.Input(ir.I64, ""), l.Input(ir.I64, ""), func(loop *nest.Stmt) {
		d.number, d.index = loop.Dst, l.coordinates(loop.Dst, d.dims)
		run(l.Set)
		for _, out := range l.outputs {
			l.storeElements(out)
		}
	})
	for _, out := range l.outputs {
		root.LiveOuts = append(root.LiveOuts, l.liveOut(out.variable))
	}
	root.LiveOuts = append(root.LiveOuts, nest.LiveOut{Flag: l.broken})
	if l.streams != 0 {
		root.LiveOuts = append(root.LiveOuts, nest.LiveOut{Flag: l.streams})
	}
}

// elementOf guards that an array has the domain's shape, and computes the element under way.
func (l *lowerer) elementOf(a *array) nest.Reg {
	d := l.domain
	if a.rank() != len(d.dims) {
		l.refuse("it is not elementwise")
	}
	for axis, size := range a.dims {
		l.guard(l.Op(ops.Equal, size, d.dims[axis]))
	}
	if a.flat != nil {
		return a.flat(d.number)
	}
	return a.at(d.index)
}

func (l *lowerer) loadElement(v *variable, a *array) *slot {
	s := l.slotFor(v, slotKind{storage: perElement, typ: a.typ})
	l.Set(s.value, l.elementOf(a))
	s.buffer = a.view.buffer
	return s
}

func (l *lowerer) storeElement(v *variable, a *array, set func(variable, x nest.Reg)) (*slot, *array) {
	s, element := l.slotFor(v, slotKind{storage: perElement, typ: a.typ}), l.elementOf(a)
	set(s.value, element)
	return s, l.domain.holding(a.typ, element)
}

// storeElements writes the element under way of an array that is wanted after the loop.
func (l *lowerer) storeElements(out output) {
	for _, s := range out.slots {
		if s.storage != perElement || !out.isLiveOut {
			continue
		}
		position := l.domain.number
		s.dims = l.domain.dims
		if s.buffer == nil {
			s.buffer = l.newScratch(s.typ, out.name)
			scratch := &l.Builder.Nest.Buffers[s.buffer.index]
			scratch.Sizes, scratch.Shared = []nest.Reg{l.elements}, true
		} else {
			position = l.Op(ops.Add, out.reference.array.offset, position)
		}
		l.Store(s.buffer.index, position, l.Get(s.value))
	}
}
