package lower

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/derive"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/nest"
)

// This file connects a differentiated loop with the traced values that it reads, and with those that it leaves.

// held gives the value in a cell as the program sees it.
func (p *Program) held(cell *value.Value) value.Value {
	if p.loop.IsDifferentiated {
		return cell.Primal().Settled()
	}
	return *cell
}

// makeFunction refuses a loop in which the derivative of the nest might not be that of the script.
func (p *Program) makeFunction(b *emit.Builder) *Refusal {
	f := &derive.Function{Nest: p.Nest, From: p.From, To: p.To, Counter: p.counter, Broken: p.broken, Table: p.world.Device().Table(), Partials: p.world.Tracer.Partials()}
	for _, r := range p.references {
		if r.isTraced && r.scalar != 0 {
			f.Inputs, p.traced = append(f.Inputs, derive.Slot{Reg: r.scalar}), append(p.traced, r)
		} else if r.isTraced && r.array != nil {
			f.Inputs, p.traced = append(f.Inputs, derive.InBuffer(r.array.buffer.Index)), append(p.traced, r)
		}
	}
	if slices.ContainsFunc(p.tails, func(t *tail) bool { return t.isRead || !p.world.Device().Info().Doubles }) {
		return &Refusal{At: p.loop.Site(), Why: "its derivative cannot be compiled", Lasting: true}
	}
	if len(f.Inputs) == 0 {
		return nil
	}
	varied := f.Varied()
	for _, x := range b.Undecided {
		if varied.Has(derive.Slot{Reg: x.Number}) {
			b.Fractions[x.Place] = true
		}
	}
	for _, missing := range b.Underived {
		if missing.Of == 0 || varied.Has(derive.Slot{Reg: missing.Of}) {
			return &Refusal{At: missing.At, Why: missing.Why, Lasting: true}
		}
	}
	for _, s := range p.outputSlots() {
		if varied.Has(s) && !slices.Contains(f.Outputs, s) {
			f.Outputs = append(f.Outputs, s)
		}
	}
	p.Function = f
	return nil
}

func (p *Program) outputSlots() (slots []derive.Slot) {
	for _, out := range p.outputs {
		for _, s := range out.slots {
			if out.isLiveOut {
				slots = append(slots, s.place())
			}
		}
	}
	for _, t := range p.tails {
		for _, buffer := range t.port.Buffers() {
			slots = append(slots, derive.InBuffer(buffer))
		}
	}
	for _, t := range p.Totals {
		slots = append(slots, derive.InBuffer(t.Buffer))
	}
	for _, buffer := range p.Mapped {
		slots = append(slots, derive.InBuffer(buffer))
	}
	return slots
}

func (s *slot) place() derive.Slot {
	switch {
	case s.storage == inRegister:
		return derive.Slot{Reg: s.value}
	case s.buffer == nil:
		return derive.Slot{}
	}
	return derive.InBuffer(s.buffer.Index)
}

// Traced gives the values of the Function's inputs, as temporaries.
func (b *Binding) Traced() (inputs []value.Value) {
	for _, r := range b.traced {
		inputs = append(inputs, value.Hold(b.Device, *b.cells[r.number]))
	}
	return inputs
}

// Adopt takes over the state in which the Function has finished, with its traced outputs. Commit then stores those.
func (b *Binding) Adopt(frame nest.Frame, arrays []*graph.Array, outputs []value.Value) {
	for _, r := range b.Nest.Results {
		b.Frame[r] = frame[r]
	}
	for i := range b.Arrays {
		b.Arrays[i] = cmp.Or(arrays[i], b.Arrays[i])
	}
	b.tracedOutputs = outputs
}

// output gives an undefined value unless the slot has been traced.
func (b *Binding) output(s derive.Slot) value.Value {
	if b.tracedOutputs != nil {
		if i := slices.Index(b.Function.Outputs, s); i >= 0 && b.tracedOutputs[i].Kind == value.TracedKind {
			return b.tracedOutputs[i]
		}
	}
	return value.Value{}
}

// View gives some of the elements in a buffer after a run, traced if they have a derivative.
func (b *Binding) View(buffer int, layout graph.Layout) value.Value {
	if x := b.output(derive.InBuffer(buffer)); x.Kind == value.TracedKind {
		return b.Emitter().View(x, layout)
	}
	return value.OfArray(b.Device.Relaid(b.Arrays[buffer], layout))
}

// Emitter records operations at the loop's place.
func (b *Binding) Emitter() autodiff.Emitter { return b.world.Tracer.At(b.loop.Site()) }

// tracedResult reports false if what a slot holds has no derivative.
func (b *Binding) tracedResult(v *variable, s *slot) (x value.Value, isTraced bool) {
	x = b.output(s.place())
	switch {
	case x.Kind != value.TracedKind || s.storage == inRegister:
		return x, x.Kind == value.TracedKind
	case s.isList:
		return value.OfList(value.NewList(b.Emitter().Unstacked(b.View(s.buffer.Index, b.layoutOf(v, s))))), true
	}
	return b.View(s.buffer.Index, b.layoutOf(v, s)), true
}

// flushTraced is flush where the variable or its new rows may be traced.
func (t *tail) flushTraced(b *Binding, cell *value.Value, rows int64) {
	e := b.world.Tracer.At(t.at)
	block := func(buffer int, shape graph.Shape) value.Value {
		if x := b.output(derive.InBuffer(buffer)); x.Kind == value.TracedKind {
			return e.View(x, graph.DenseLayout(shape))
		}
		a, err := b.Copy(buffer, b.Nest.Buffers[buffer].Type, 0, shape)
		t.at.Check(err)
		return value.OfArray(a)
	}
	if t.isArray() {
		buffer := t.port.Buffers()[0]
		shape := t.port.ShapeOf(b.Frame, buffer)
		shape.Dims[0] *= rows
		value.Store(cell, e.Named("_join", []string{"axis", "grows"}, *cell, block(buffer, shape), value.Number(0), value.Bool(true)))
		return
	}
	items := t.port.RowsOf(b.Frame, rows, func(buffer int, item graph.Shape) []value.Value {
		shape := graph.Shape{Rank: item.Rank + 1}
		copy(shape.Dims[1:], item.Dims[:])
		shape.Dims[0] = rows
		return e.Unstacked(block(buffer, shape))
	})
	longer := value.OfList(cell.List().Appended(t.at, items...))
	t.at.Check(longer.CheckNesting())
	value.Store(cell, longer)
}

// recount has the lists and tables whose items the loop has written find out which of those are traced now.
func (b *Binding) recount() {
	for i, r := range slices.Backward(b.references) {
		if r.owned && b.loop.IsDifferentiated {
			b.cells[i].Recount()
		}
	}
}
