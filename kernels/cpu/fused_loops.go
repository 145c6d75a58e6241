package cpu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	// prefetchAhead bytes are asked for early, since a processor's own prefetcher stops at the end of each page.
	prefetchAhead = 1024
	// A sum along a row has runningBytes of running sums, on every instruction set. They start afresh after each
	// runningTerms elements, so that the error grows slowly with the length.
	runningBytes, runningTerms = 128, 1024
	// rowsTogether are combined in registers. A processor's prefetcher follows no more streams than that.
	rowsTogether = 8
)

// fusedWriter writes one variant.
type fusedWriter struct {
	*Fused
	*Shape
	b       *vector.Builder
	widths  []int
	values  []operand
	strides [][]vector.Value // of each view
	isFixed []bool           // the instruction's value is the same along a row, and has been computed before it
}

func (w *fusedWriter) write() {
	p, b := w.program, w.b
	starts := make([]vector.Value, len(p.Views))
	for v := range starts {
		starts[v] = b.Argument(vector.Word, w.ViewWord(v))
		strides := make([]vector.Value, p.Rank)
		for axis := range strides {
			strides[axis] = b.Argument(vector.Word, w.ViewWord(v)+1+axis)
			if p.Views[v] == ir.Lookup && !w.isOutput(v) {
				strides[axis] = b.Word(0)
			}
		}
		if stride := w.Strides[v]; stride >= -1 && stride <= 1 {
			strides[p.Rank-1] = b.Word(int(stride))
		}
		w.strides = append(w.strides, strides)
	}
	w.isFixed = make([]bool, len(p.Instrs))
	for i := range p.Instrs {
		if in := &p.Instrs[i]; in.Kind == ir.Constant {
			w.values[i].Element, w.isFixed[i] = b.ElementArgument(in.Type, w.ScalarWord(int(in.Scalar))), true
		}
	}
	for _, power := range w.powers {
		if _, is := w.shortPower(power, w.Shape); is {
			w.values[power].Element = b.Scalar(p.Instrs[power].Type, w.Scalars[p.Instrs[power].Scalar])
		}
	}
	w.computeFixed(nil)
	first := 0
	if p.Sink == ir.ReduceOuter {
		first = 1
	}
	w.axis(first, starts)
	if w.Streams {
		b.Fence()
	}
}

func (w *fusedWriter) isOutput(view int) bool {
	return w.program.Reduces() && int(w.program.Outputs[0].View) == view
}

func (w *fusedWriter) moved(starts []vector.Value, axis int, by vector.Value) []vector.Value {
	moved := make([]vector.Value, len(starts))
	for v, start := range starts {
		moved[v] = start.Add(by.Mul(w.strides[v][axis]))
	}
	return moved
}

func (w *fusedWriter) axis(axis int, starts []vector.Value) {
	length := w.b.Argument(vector.Word, axis)
	switch {
	case axis < w.program.Rank-1:
		w.b.Range(length, func(i vector.Value) { w.axis(axis+1, w.moved(starts, axis, i)) })
	case w.program.Sink == ir.ReduceOuter:
		w.reduceRows(starts, length)
	case w.program.Sink == ir.ReduceInner:
		w.computeFixed(starts)
		w.reduceRow(starts, length)
	default:
		w.computeFixed(starts)
		w.storeRow(starts, length)
	}
}

// computeFixed does what is the same along a row, or without starts what needs only the scalars.
func (w *fusedWriter) computeFixed(starts []vector.Value) {
	for i := range w.program.Instrs {
		in := &w.program.Instrs[i]
		hasView := in.Kind != ir.Apply && in.Kind != ir.Convert
		if !w.isFixed[i] && (!hasView || (starts != nil && w.Strides[in.View] == 0)) && !slices.ContainsFunc(in.Operands(), func(arg uint16) bool { return !w.isFixed[arg] }) {
			w.values[i], w.isFixed[i] = w.instruction(iterations{w.b, 1}, in, starts, w.b.Word(0)), true
		}
	}
}

// position is that of a view, from the start of its row.
func (w *fusedWriter) position(it iterations, view uint16, column vector.Value) operand {
	stride := w.strides[view][w.program.Rank-1]
	return it.counting(column.Mul(stride), stride)
}

func (w *fusedWriter) compute(it iterations, starts []vector.Value, column vector.Value) {
	for i := range w.program.Instrs {
		if !w.isFixed[i] {
			w.values[i] = w.instruction(it, &w.program.Instrs[i], starts, column)
		}
	}
}

func (w *fusedWriter) instruction(it iterations, in *ir.Instr, starts []vector.Value, column vector.Value) operand {
	var args []operand
	for _, arg := range in.Operands() {
		args = append(args, w.values[arg])
	}
	switch in.Kind {
	case ir.Apply:
		return it.apply(&w.table.Ops()[in.Op], ops.WorkingType(w.program, in), args...)
	case ir.Convert:
		return it.convert(args[0], w.program.Instrs[in.Args[0]].Type, in.Type)
	case ir.Gather:
		return it.load(in.Type, starts[in.View].Address(), args[0])
	}
	position := w.position(it, in.View, column)
	if in.Kind == ir.Load {
		array := starts[in.View].Address()
		for at := 0; w.Uncached && position.hasStride(1) && at+lir.Alignment <= it.lanes*in.Type.Size(); at += lir.Alignment {
			array.At(position.Re, in.Type.Size()).Plus(prefetchAhead + at).Prefetch()
		}
		return it.load(in.Type, array, position)
	}
	position.Re = position.Re.Add(starts[in.View])
	if in.Kind == ir.Index {
		return position
	}
	word := w.ScalarWord(int(in.Scalar))
	return it.uniform(in.Type, w.b.Argument(vector.Word, word), w.b.Argument(vector.Word, word+1), position)
}

func (w *fusedWriter) storeRow(starts []vector.Value, length vector.Value) {
	b, column := w.b, w.b.Var(w.b.Word(0))
	loops := func(wideEnd, end vector.Value) {
		for i, lanes := range w.widths {
			if i > 0 {
				wideEnd = end
			}
			b.Advance(column, wideEnd, lanes, func(at vector.Value) { w.store(iterations{b, lanes}, starts, at) })
		}
	}
	if !w.Streams || len(w.widths) == 1 {
		loops(length, length)
		return
	}
	// The same loops run twice: first the narrow ones alone, up to where the outputs start a line of the cache.
	unaligned := starts[w.program.Outputs[0].View].Neg().And(b.Word(lir.Alignment - 1)).Div(b.Word(w.program.OutputType(0).Size()))
	b.Range(b.Word(2), func(round vector.Value) {
		loops(round.Mul(length), round.Is(0).Select(unaligned.Min(length), length))
	})
}

func (w *fusedWriter) store(it iterations, starts []vector.Value, column vector.Value) {
	p := w.program
	w.compute(it, starts, column)
	for i, out := range p.Outputs {
		t, array, x := p.OutputType(i), starts[out.View].Address(), it.spread(w.values[out.Value])
		switch {
		case p.Sink == ir.Scatter:
			at := operand{Element: it.spread(w.values[p.At])}
			it.storeWhere(at.Re.AtLeast(0), t, array, at, x)
		case w.Streams && it.lanes == w.widths[0] && it.lanes > 1:
			array.At(column, t.Size()).Stream(x.InMemory(t, it.lanes)...)
		default:
			it.store(t, array, w.position(it, out.View, column), x)
		}
	}
}

// term computes what a reduction combines.
func (w *fusedWriter) term(it iterations, starts []vector.Value, column vector.Value) vector.Element {
	w.compute(it, starts, column)
	return it.spread(w.values[w.program.Outputs[0].Value])
}

func (w *fusedWriter) combine(x, y vector.Element) vector.Element {
	return w.table.Ops()[w.program.Combine].Write(w.program.OutputType(0), x, y)
}

func (w *fusedWriter) identity() vector.Element {
	return w.b.ElementArgument(w.program.OutputType(0), w.ScalarWord(w.program.Scalars-1))
}

// reduceRows combines the rows in their order, a few at a time.
func (w *fusedWriter) reduceRows(starts []vector.Value, length vector.Value) {
	b, t, out := w.b, w.program.OutputType(0), w.program.Outputs[0].View
	rows, identity, top := b.Argument(vector.Word, 0), w.identity(), b.Var(b.Word(0))
	b.Repeat(func() vector.Value {
		first, column := top.Get(), b.Var(b.Word(0))
		end := first.Plus(rowsTogether).Min(rows)
		for _, lanes := range w.widths {
			b.Advance(column, length, lanes, func(at vector.Value) {
				it, row := iterations{b, lanes}, b.Var(first)
				total, array, position := b.ElementVar(identity.Splat(lanes)), starts[out].Address(), w.position(it, out, at)
				b.If(first.Above(0), func() { total.Set(it.load(t, array, position).Element) })
				b.Repeat(func() vector.Value {
					i := row.Get()
					term := w.term(it, w.moved(starts, 0, i), at)
					total.Set(w.combine(total.Get(), term))
					row.Set(i.Plus(1))
					return row.Get().Less(end)
				})
				it.store(t, array, position, total.Get())
			})
		}
		top.Set(end)
		return end.Less(rows)
	})
}

// reduceRow combines in an order that the length alone decides, where that matters.
func (w *fusedWriter) reduceRow(starts []vector.Value, length vector.Value) {
	b, t, identity, column := w.b, w.program.OutputType(0), w.identity(), w.b.Var(w.b.Word(0))
	result, lanes, count := b.ElementVar(identity), w.widths[0], w.widths[0]
	code := w.table.Ops()[w.program.Combine].Code()
	rounds := t > ir.I64 && (code == ops.Add || code == ops.Mul)
	if rounds {
		count = runningBytes / t.Size()
		lanes = min(lanes, count)
	}
	running := func() (totals []vector.ElementVar) {
		for range count / lanes {
			totals = append(totals, b.ElementVar(identity.Splat(lanes)))
		}
		return totals
	}
	gather := func(totals []vector.ElementVar, end vector.Value) {
		b.Advance(column, end, count, func(at vector.Value) {
			for i, total := range totals {
				term := w.term(iterations{b, lanes}, starts, at.Plus(float64(i*lanes)))
				total.Set(w.combine(total.Get(), term))
			}
		})
	}
	if lanes > 1 { // or else no row is long enough
		b.Block(func(end vector.Label) {
			b.JumpIf(length.Below(float64(count)), end)
			totals := running()
			if rounds {
				b.Repeat(func() vector.Value {
					fresh := running()
					gather(fresh, column.Get().Plus(runningTerms).Min(length))
					w.combineInto(totals, fresh)
					return column.Get().Plus(float64(count)).LessEqual(length)
				})
			} else {
				gather(totals, length)
			}
			for ; len(totals) > 1; totals = totals[:len(totals)/2] {
				w.combineInto(totals[:len(totals)/2], totals[len(totals)/2:])
			}
			result.Set(totals[0].Get().Reduce(w.combine))
		})
	}
	rest := b.ElementVar(identity)
	b.Advance(column, length, 1, func(at vector.Value) {
		term := w.term(iterations{b, 1}, starts, at)
		rest.Set(w.combine(rest.Get(), term))
	})
	starts[w.program.Outputs[0].View].Address().StoreElements(t, 1, w.combine(result.Get(), rest.Get()))
}

func (w *fusedWriter) combineInto(totals, others []vector.ElementVar) {
	for i, total := range totals {
		total.Set(w.combine(total.Get(), others[i].Get()))
	}
}
