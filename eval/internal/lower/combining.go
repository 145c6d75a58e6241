package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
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
func (f *function) combination(n *lang.Node) (ops.Code, *lang.Node) {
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
	b := f.pass.world.Builtin(source.Kids[0].Text)
	switch {
	case b == nil || same < 0 || f.callee(source.Kids[0]).builtin != b:
	case b.Pairwise != ops.None:
		return b.Pairwise, source.Kids[2-same]
	case b.Op != nil && (b.Op.Code() == ops.Minimum || b.Op.Code() == ops.Maximum):
		return b.Op.Code(), source.Kids[2-same]
	}
	return ops.None, nil
}

func (p *pass) newTotal(v *variable) {
	v.facts = v.function.factsOf(v.name)
	t := ir.F64
	if v.isComplex {
		t = ir.C128
	}
	total := &Total{Code: v.combiner, Buffer: p.arrays.NewScratch(t, "totals of "+v.name).Index, variable: v, partial: p.Variable(t, v.name)}
	v.total, p.program.Totals = total, append(p.program.Totals, total)
}

// inChunks lowers a root loop that has totals. On a GPU neighbouring chunks take neighbouring iterations.
func (p *pass) inChunks(loop *scriptLoop, next item) {
	p.program.chunks, p.program.strided = p.Input(ir.I64, "chunks"), p.Device.Info().GPU && p.style != RaceChecking
	p.Promise(p.program.chunks, 0, nest.Endless)
	chunks := p.Op(ops.Maximum, p.program.chunks, p.Int(1))
	p.Loop(nest.Independent, p.program.From, p.program.To, func(root *nest.Stmt) {
		root.Exit = p.guards.exit()
		first, step, count := root.Dst, chunks, p.Steps(p.Op(ops.Sub, p.program.iterations, root.Dst), chunks)
		if !p.program.strided {
			size := p.Steps(p.program.iterations, chunks)
			first, step = p.Op(ops.Mul, root.Dst, size), p.Int(1)
			count = p.Op(ops.Minimum, size, p.Op(ops.Sub, p.program.iterations, first))
		}
		for _, t := range p.program.Totals {
			p.Set(t.partial, p.Identity(t.Code, p.Type(t.partial)))
		}
		loop.iterate(p.Int(0), count, func(k nest.Reg) emit.Operand {
			index := p.Pinned(p.Op(ops.Add, first, p.Op(ops.Mul, k, step)))
			p.Assume(index, 0, nest.Endless)
			return next(index)
		})
		loop.stmt.Order, p.program.Notes[0].Loop = nest.Serial, root
		for _, t := range p.program.Totals {
			buffer := &p.Nest.Buffers[t.Buffer]
			buffer.Sizes, buffer.Shared, buffer.Kept = []nest.Reg{p.program.chunks}, true, true
			p.Store(t.Buffer, root.Dst, p.Get(t.partial))
		}
	})
}

// combines lowers a statement that combines across iterations. It reports false for any other.
func (f *function) combines(n *lang.Node) bool {
	if !f.InKernel || f.depth > 0 {
		return false
	}
	code, source := f.combination(n)
	if code == ops.None {
		return false
	}
	target := n.Kids[0].Kids[0]
	v, isWhole := f.writtenBy(target)
	total := v.total
	if v.reference == nil || isRecord(f.pass.outer.valueOf(v)) {
		return false
	}
	f.pass.known.learn(&v.combined)
	if total == nil && !v.atomic && f.pass.accesses.races == nil {
		f.pass.accesses.combinations[n] = code
		if code == ops.Sub {
			f.pass.accesses.combinations[n] = ops.Add
		}
		return false
	}
	x := f.operand(source)
	if code == ops.Sub {
		code, x = ops.Add, f.pass.operators.Unary("-", f.pass.operators.Unary("+", x))
	}
	f.Node = n
	if total != nil {
		f.RefuseUnless(isWhole)
		f.pass.variables.addToTotal(total, code, x)
		return true
	}
	p := f.place(target)
	if p.part == nil {
		p.part = f.pass.variables.read(p.variable).Array
	}
	f.pass.accesses.accumulate(p, code, x)
	return true
}

func (vs *variables) addToTotal(total *Total, code ops.Code, x emit.Operand) {
	v := total.variable
	switch {
	case x.Number == nil:
		vs.Refuse("%s is a number, and cannot take an array here", v.name)
	case v.combiner == ops.None:
		v.combiner = code
		panic(restart{})
	case v.combiner != code:
		vs.Refuse("%s is combined in two different ways; use a name for each", v.name)
	case vs.Type(x.Number.Value).IsComplex() && !v.isComplex:
		v.isComplex = true
		panic(restart{})
	}
	t := vs.Type(total.partial)
	vs.RefuseUnless(vs.Row(code).Has(t))
	if vs.IsDifferentiated && code != ops.Add { // the derivative goes to the term that has won, so there must be an order
		vs.cursor.serialise("it takes the derivative of an extreme")
		vs.Set(total.partial, vs.Op(code, vs.Get(total.partial), vs.Convert(x.Number.Value, t)))
		return
	}
	vs.Combine(code, total.partial, vs.Convert(x.Number.Value, t), vs.Identity(code, t))
}

// accumulate combines into elements of an outer array.
func (acc *accesses) accumulate(p place, code ops.Code, x emit.Operand) {
	t, dims := p.part.Type, p.part.Dims
	position := func(index []nest.Reg) nest.Reg { return acc.Position(p.part.View, index) }
	acc.RefuseUnless(p.mask == nil && t != ir.Bool && acc.Row(code).Has(t))
	if p.picks != nil {
		dims, position = p.picks.Dims, func(index []nest.Reg) nest.Reg { return acc.Position(p.picks.From.View, p.picks.Source(index)) }
	}
	terms, b := acc.arrays.Fitted(x, t, dims), p.part.View.Buffer
	if terms.Uses(b) {
		terms = acc.arrays.Copied(terms)
	}
	acc.Overwrites(b)
	access := acc.arrays.NoteAccess(p.part, true)
	acc.arrays.Each(nest.InOrder, dims, func(index []nest.Reg) {
		at, term := position(index), terms.At(index)
		t := &touch{use: use{combining, code}, position: at, value: term, repeats: true}
		if acc.style == RaceChecking {
			t.value = acc.Op(code, acc.Load(b.Index, at), term)
		}
		acc.touch(access, b, t)
		if code != ops.Add {
			acc.HasNoDerivative(term, "there is no derivative through an element that the iterations combine by min or max")
		}
		acc.Accumulate(code, b.Index, at, term, acc.Identity(code, p.part.Type))
	})
}
