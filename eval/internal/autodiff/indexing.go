package autodiff

import (
	"iter"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/pure"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Read is value.Part.Read, for values that may be traced.
func (t *Tracer) Read(x value.Value, part *value.Part) value.Value {
	if x.Kind == value.SparseKind {
		return t.readSparse(x, part)
	}
	if value.NeedsExpanding(part.Subscripts) && (x.Kind == value.TracedKind || x.IsNumeric()) {
		sizes, subscripts := value.Expand(part.At, SpecOf(x).Sizes, part.Subscripts)
		if len(sizes) == 0 {
			return x
		}
		x, part = t.reshaped(part.At, x, sizes), &value.Part{At: part.At, Subscripts: subscripts}
	}
	if !t.Active() {
		return part.Read(t.ctx.Device, x)
	}
	plain := *part
	plain.Subscripts = make([]value.Value, len(part.Subscripts))
	for i, subscript := range part.Subscripts {
		plain.Subscripts[i] = subscript.Plain() // an index has no derivative
	}
	return t.read(x, &plain)
}

// reshaped also makes an array of a number, as brackets would.
func (t *Tracer) reshaped(at fault.Site, x value.Value, sizes []int) value.Value {
	if SpecOf(x).Rank() == 0 {
		return t.ArrayOf(at, sizes, []value.Value{x})
	}
	return Emitter{t, at}.Reshape(x, sizes...)
}

func (t *Tracer) read(x value.Value, part *value.Part) value.Value {
	if x.Kind == value.TableKind && x.HoldsTraced() && !value.AllIndices(part.Subscripts) {
		part.Read(t.ctx.Device, x.Plain()) // for its checks
		return x.MapParts(func(_ string, column value.Value) value.Value { return t.read(column, part) })
	}
	if x.Kind != value.TracedKind {
		return part.Read(t.ctx.Device, x.Settled())
	}
	tp, from, entry := t.innermost(x), SpecOf(x), x.Traced().Entry
	t.checkTapeSize(part.At, tp)
	result := t.read(tp.unwrap(x), part)
	tp.save(value.OfTuple(part.Subscripts))
	b := boxOf(x.Primal(), part)
	return tp.record(part.At, result, tp.edgeTo(x, func(p *Pass, g value.Value) value.Value {
		if b != nil {
			p.accumulateLater(entry, b, g)
			return value.Value{}
		}
		if !mayRepeat(part) {
			p.accumulatePart(entry, part, g)
			return value.Value{}
		}
		p.HasStructuralZeros = true
		if len(part.Subscripts) == 1 {
			return p.Builtin("add_at", p.Zeros(from), part.Subscripts[0], g)
		}
		return p.ScatterAdd(g, p.read(p.Arange(0, from.Sizes...), part), from.Sizes...)
	}))
}

// mayRepeat reports whether a part is picked by an array of indices, and not only by masks and ranges.
func mayRepeat(part *value.Part) bool {
	return slices.ContainsFunc(part.Subscripts, func(x value.Value) bool { return x.Kind == value.ArrayKind && x.Array().Type() != ir.Bool })
}

// Write is value.Part.Write, for subscripts that are not traced.
func (t *Tracer) Write(container value.Value, part *value.Part, x value.Value, since graph.Checkpoint) value.Value {
	if value.NeedsExpanding(part.Subscripts) && container.Primal().Kind == value.ArrayKind {
		return t.writeExpanded(container, part, x, since)
	}
	if container.Kind == value.ListKind && !part.PicksItem(container) {
		x = t.Listed(part.At, []value.Value{x})[0]
	}
	tp := t.innermost(container, x)
	switch {
	case tp == nil || container.Kind == value.ListKind || container.Kind == value.TableKind:
		return part.Write(container, x.Settled(), since)
	case container.Primal().Kind != value.ArrayKind || (x.Kind != value.TracedKind && x.HoldsTraced()):
		return part.Write(container.Plain(), x.Plain(), since) // this fails, with the usual message
	case SpecOf(container).Type <= ir.I64:
		part.At.Fail("a value that is being differentiated goes only into an array of floats, and this is %s", container.Describe())
	}
	t.checkTapeSize(part.At, tp)
	kept := *part
	kept.Subscripts = slices.Clone(part.Subscripts)
	tp.save(value.OfTuple(kept.Subscripts))
	edges := slices.Concat(
		tp.edgeTo(x, func(p *Pass, g value.Value) value.Value { return p.writeVJP(g, &kept) }),
		tp.edgeTo(container, Selecting(func(p *Pass, _ value.Value) value.Value {
			own := &p.cotangents[p.current].value // written in place, as this is its last use
			*own = p.Write(*own, &kept, number(0), p.ctx.Device.Checkpoint())
			return *own
		})))
	return tp.record(part.At, t.Write(tp.unwrap(container), part, tp.unwrap(x), since), edges)
}

// writeExpanded is Write where a subscript is None or "...".
func (t *Tracer) writeExpanded(container value.Value, part *value.Part, x value.Value, since graph.Checkpoint) value.Value {
	sizes := SpecOf(container).Sizes
	wider, subscripts := value.Expand(part.At, sizes, part.Subscripts)
	plain := &value.Part{At: part.At, Subscripts: subscripts}
	if len(wider) == len(sizes) {
		return t.Write(container, plain, x, since)
	}
	written := t.reshaped(part.At, container, wider)
	written.Keep()
	defer func() { written.Release() }()
	written = t.Write(written, plain, x, t.ctx.Device.Checkpoint())
	value.Store(&container, t.reshaped(part.At, written, sizes))
	return container
}

// writeVJP gives the cotangent of the values that were written to a part. If several went to one element, all but the last get 0.
func (p *Pass) writeVJP(g value.Value, part *value.Part) value.Value {
	ct := p.Read(g, part)
	if !mayRepeat(part) {
		return ct
	}
	p.HasStructuralZeros = true
	order, last := p.Arange(0, SpecOf(ct).Sizes...), p.Zeros(Spec{ir.I64, SpecOf(g).Sizes})
	last.Keep()
	defer func() { last.Release() }()
	last = part.Write(last, order, p.ctx.Device.Checkpoint())
	return p.Masked(p.Op(ops.Equal, p.Read(last, part), order), ct)
}

// Items is value.ItemsFrom, for a value that may be traced.
func (t *Tracer) Items(at fault.Site, x value.Value, from, to int) iter.Seq[value.Value] {
	if x.Kind != value.TracedKind {
		return value.ItemsFrom(at, x, from, to)
	}
	return func(yield func(value.Value) bool) {
		for i := from; i < to && yield(Emitter{t, at}.Index(x, number(i))); i++ {
		}
	}
}

// Listed replaces each traced array among the values by a list of its items, for code that knows nothing of tapes.
func (t *Tracer) Listed(at fault.Site, values []value.Value) []value.Value {
	for i, x := range values {
		values[i] = x.Settled()
		if x.Kind == value.TracedKind && SpecOf(x).Rank() > 0 {
			values[i] = value.ListOf(at, slices.Collect(t.Items(at, x, 0, SpecOf(x).Sizes[0])))
		}
	}
	return values
}

// Unpack is value.Unpack, for a value that may be traced.
func (t *Tracer) Unpack(at fault.Site, x value.Value, want int) []value.Value {
	if x.Kind != value.TracedKind {
		return value.Unpack(at, x, want)
	}
	value.Unpack(at, x.Plain(), want) // for its checks
	return slices.Collect(t.Items(at, x, 0, want))
}

// Brackets gives the value of items in brackets: an array if they make one, and else a list. They come in row-major
// order, if there are rows inside. In parentheses only numbers make an array.
func (t *Tracer) Brackets(at fault.Site, shape []int, items []value.Value, parentheses bool) value.Value {
	switch {
	case value.MakeArray(items) && (!parentheses || value.CountArrays(items) == 0):
		return t.ArrayOf(at, shape, items)
	case len(shape) == 1:
		return value.ListOf(at, items)
	}
	var rows []value.Value
	for row := range slices.Chunk(items, len(items)/shape[0]) {
		rows = append(rows, t.Brackets(at, shape[1:], row, parentheses))
	}
	return value.ListOf(at, rows)
}

// ArrayOf is value.ArrayOf, for elements that may be traced.
func (t *Tracer) ArrayOf(at fault.Site, shape []int, elements []value.Value) value.Value {
	tp := t.innermost(elements...)
	if tp == nil {
		return value.ArrayOf(t.ctx.Device, at, shape, elements)
	}
	t.checkTapeSize(at, tp)
	inner := tp.unwrapAll(elements)
	for i, x := range inner {
		inner[i] = x.Settled()
	}
	result := t.ArrayOf(at, shape, inner)
	elements = slices.Clone(elements)
	return tp.recordTogether(at, []value.Value{result}, func(p *Pass, cotangents []pure.Seed) {
		g := cotangents[0].Value
		for i, item := range p.Unstacked(p.Reshape(g, slices.Concat([]int{len(elements)}, SpecOf(g).Sizes[len(shape):])...)) {
			if tp.has(elements[i]) {
				p.HasStructuralZeros, p.saturated = cotangents[0].HasStructuralZeros, false
				p.accumulate(elements[i].Traced().Entry, item)
			}
		}
	})[0]
}

// Unstacked gives the items of an array. They are one step of a tape, which costs far less than a read for each.
func (e Emitter) Unstacked(x value.Value) []value.Value {
	tp := e.innermost(x)
	if tp == nil {
		return slices.AppendSeq(make([]value.Value, 0, SpecOf(x).Sizes[0]), value.Items(e.at, x.Settled()))
	}
	from := SpecOf(x)
	return tp.recordTogether(e.at, e.Unstacked(tp.unwrap(x)), func(p *Pass, cotangents []pure.Seed) {
		items, zero := valuesOf(cotangents), p.Zeros(Spec{from.Type, from.Sizes[1:]})
		for i, item := range items {
			items[i] = item.Settled()
			if item.Kind == value.UndefinedKind {
				items[i] = zero
			}
		}
		p.accumulateEach([]value.Value{x}, []value.Value{p.Stack(items)})
	})
}
