package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file has the statements of a parallel for that combine across iterations.

// A loop with totals is cut into chunks, each with totals of its own. Their number depends only on the loop's length
// and the kind of device, so the totals have the same bits on every run.
const gpuChunks, processorChunks, longestChunk = 1 << 17, 1 << 10, 1 << 11

// Total is an outer number that the iterations combine into.
type Total struct {
	Code     ops.Code // None if no statement that combines is ever reached
	Buffer   int      // with an element for each chunk
	variable *variable
	partial  nest.Reg
}

// Cell is where the number lies.
func (b *Binding) Cell(t *Total) *value.Value { return b.cells[t.variable.reference.number] }

// SetRange chooses the iterations of a kernel's root, which for a loop with totals are its chunks.
func (b *Binding) SetRange(from, to int64) {
	b.Frame.SetInt(b.From, from)
	b.Frame.SetInt(b.To, to)
}

// Units is how many iterations a kernel's root has.
func (b *Binding) Units() int64 {
	count := int64(b.entry.Count)
	switch {
	case len(b.Totals) == 0:
		return count
	case b.strided:
		return min(count, max(gpuChunks, count/longestChunk))
	}
	return min(count, processorChunks)
}

// combination gives the operation of a statement such as t += x or t = min(t, x), and its x. For -= that is Sub.
func (l *lowerer) combination(n *lang.Node) (ops.Code, *lang.Node) {
	if n.Kind != lang.Assign || len(n.Kids[0].Kids) > 1 {
		return ops.None, nil
	}
	target, source := n.Kids[0].Kids[0], n.Kids[1].Kids[0]
	if n.Text == "+" || n.Text == "-" {
		return value.OperatorCode(n.Text), source
	}
	if n.Text != "" || source.Kind != lang.Call || len(source.Kids) != 3 || source.Kids[0].Kind != lang.Name || keywordsOf(source.Kids) != nil {
		return ops.None, nil
	}
	same := slices.IndexFunc(source.Kids[1:], func(arg *lang.Node) bool { return arg.String() == target.String() })
	b := l.Builtin(source.Kids[0].Text)
	switch {
	case b == nil || same < 0 || l.callee(source.Kids[0]).builtin != b:
	case b.Pairwise != ops.None:
		return b.Pairwise, source.Kids[2-same]
	case b.Op != nil && (b.Op.Code() == ops.Minimum || b.Op.Code() == ops.Maximum):
		return b.Op.Code(), source.Kids[2-same]
	}
	return ops.None, nil
}

func (l *lowerer) newTotal(v *variable) {
	v.facts = v.frame.factsOf(v.name)
	t := ir.F64
	if v.isComplex {
		t = ir.C128
	}
	total := &Total{Code: v.combiner, Buffer: l.newScratch(t, "totals of "+v.name).index, variable: v, partial: l.Variable(t, v.name)}
	l.kernel.totals[v], l.Totals = total, append(l.Totals, total)
}

// inChunks lowers a root loop that has totals. On a GPU neighbouring chunks take neighbouring iterations.
func (l *lowerer) inChunks(loop *scriptLoop, next item) {
	l.chunks, l.strided = l.Input(ir.I64, "chunks"), l.Graph().Info().GPU && l.style != RaceChecking
	l.Promise(l.chunks, 0, nest.Endless)
	chunks := l.Op(ops.Maximum, l.chunks, l.Int(1))
	l.Loop(nest.Independent, l.From, l.To, func(root *nest.Stmt) {
		root.Exit = l.exit()
		first, step, count := root.Dst, chunks, l.steps(l.Op(ops.Sub, l.iterations, root.Dst), chunks)
		if !l.strided {
			size := l.steps(l.iterations, chunks)
			first, step = l.Op(ops.Mul, root.Dst, size), l.Int(1)
			count = l.Op(ops.Minimum, size, l.Op(ops.Sub, l.iterations, first))
		}
		for _, t := range l.Totals {
			l.Set(t.partial, l.identity(t.Code, l.Type(t.partial)))
		}
		l.iterate(loop, l.Int(0), count, func(k nest.Reg) operand {
			index := l.pinned(l.Op(ops.Add, first, l.Op(ops.Mul, k, step)))
			l.Assume(index, 0, nest.Endless)
			return next(index)
		})
		loop.Order, l.Notes[0].Loop = nest.Serial, root
		for _, t := range l.Totals {
			buffer := &l.Builder.Nest.Buffers[t.Buffer]
			buffer.Sizes, buffer.Shared, buffer.Kept = []nest.Reg{l.chunks}, true, true
			l.Store(t.Buffer, root.Dst, l.Get(t.partial))
		}
	})
}

// combines lowers a statement that combines across iterations. It reports false for any other.
func (l *lowerer) combines(n *lang.Node) bool {
	if l.kernel == nil || l.frame.depth > 0 {
		return false
	}
	code, source := l.combination(n)
	if code == ops.None {
		return false
	}
	target := n.Kids[0].Kids[0]
	v := l.variable(resolve.Root(target))
	total := l.kernel.totals[v]
	if v.reference == nil {
		return false
	}
	l.learn(&v.combined)
	if total == nil && !v.atomic && l.kernel.races == nil {
		l.kernel.combinations[n] = code
		if code == ops.Sub {
			l.kernel.combinations[n] = ops.Add
		}
		return false
	}
	x := l.operand(source)
	if code == ops.Sub {
		code, x = ops.Add, l.unary("-", l.unary("+", x))
	}
	l.node = n
	if total != nil {
		l.refuseUnless(target.Kind == lang.Name)
		l.addToTotal(total, code, x)
	} else {
		l.accumulate(l.place(target), code, x)
	}
	return true
}

func (l *lowerer) addToTotal(total *Total, code ops.Code, x operand) {
	v := total.variable
	switch {
	case x.number == nil:
		l.refuse("%s is a number, and cannot take an array here", v.name)
	case v.combiner == ops.None:
		v.combiner = code
		panic(restart{})
	case v.combiner != code:
		l.refuse("%s is combined in two different ways; use a name for each", v.name)
	case l.Type(x.number.value).IsComplex() && !v.isComplex:
		v.isComplex = true
		panic(restart{})
	}
	t := l.Type(total.partial)
	l.refuseUnless(l.row(code).Has(t))
	l.Combine(code, total.partial, l.Convert(x.number.value, t), l.identity(code, t))
}

// accumulate combines into elements of an outer array.
func (l *lowerer) accumulate(p place, code ops.Code, x operand) {
	if p.part == nil {
		p.part = l.read(p.variable).array
	}
	t, dims := p.part.typ, p.part.dims
	position := func(index []nest.Reg) nest.Reg { return l.position(p.part.view, index) }
	l.refuseUnless(p.mask == nil && t != ir.Bool && l.row(code).Has(t))
	if p.picks != nil {
		dims, position = p.picks.dims, func(index []nest.Reg) nest.Reg { return l.position(p.picks.from.view, p.picks.source(index)) }
	}
	terms, b := l.fitted(x, t, dims), p.part.view.buffer
	if terms.uses(b) {
		terms = l.copied(terms)
	}
	l.overwrites(b)
	access := l.noteAccess(p.part, true)
	l.each(nest.InOrder, dims, func(index []nest.Reg) {
		at, term := position(index), terms.at(index)
		t := &touch{use: use{combining, code}, position: at, value: term, repeats: true}
		if l.style == RaceChecking {
			t.value = l.Op(code, l.Load(b.index, at), term)
		}
		l.touch(access, b, t)
		l.Accumulate(code, b.index, at, term, l.identity(code, p.part.typ))
	})
}
