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
	total := &Total{Code: v.combiner, Buffer: p.arrays.newScratch(t, "totals of "+v.name).index, variable: v, partial: p.Variable(t, v.name)}
	v.total, p.program.Totals = total, append(p.program.Totals, total)
}

// inChunks lowers a root loop that has totals. On a GPU neighbouring chunks take neighbouring iterations.
func (p *pass) inChunks(loop *scriptLoop, next item) {
	p.program.chunks, p.program.strided = p.Input(ir.I64, "chunks"), p.graph.Info().GPU && p.style != RaceChecking
	p.Promise(p.program.chunks, 0, nest.Endless)
	chunks := p.Op(ops.Maximum, p.program.chunks, p.Int(1))
	p.Loop(nest.Independent, p.program.From, p.program.To, func(root *nest.Stmt) {
		root.Exit = p.guards.exit()
		first, step, count := root.Dst, chunks, p.steps(p.Op(ops.Sub, p.program.iterations, root.Dst), chunks)
		if !p.program.strided {
			size := p.steps(p.program.iterations, chunks)
			first, step = p.Op(ops.Mul, root.Dst, size), p.Int(1)
			count = p.Op(ops.Minimum, size, p.Op(ops.Sub, p.program.iterations, first))
		}
		for _, t := range p.program.Totals {
			p.Set(t.partial, p.identity(t.Code, p.Type(t.partial)))
		}
		loop.iterate(p.Int(0), count, func(k nest.Reg) operand {
			index := p.pinned(p.Op(ops.Add, first, p.Op(ops.Mul, k, step)))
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
	if !f.inKernel || f.depth > 0 {
		return false
	}
	code, source := f.combination(n)
	if code == ops.None {
		return false
	}
	target := n.Kids[0].Kids[0]
	v := f.variable(resolve.Root(target))
	total := v.total
	if v.reference == nil {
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
		code, x = ops.Add, f.pass.operators.unary("-", f.pass.operators.unary("+", x))
	}
	f.node = n
	if total != nil {
		f.refuseUnless(target.Kind == lang.Name)
		f.pass.variables.addToTotal(total, code, x)
		return true
	}
	p := f.place(target)
	if p.part == nil {
		p.part = f.pass.variables.read(p.variable).array
	}
	f.pass.accesses.accumulate(p, code, x)
	return true
}

func (vs *variables) addToTotal(total *Total, code ops.Code, x operand) {
	v := total.variable
	switch {
	case x.number == nil:
		vs.refuse("%s is a number, and cannot take an array here", v.name)
	case v.combiner == ops.None:
		v.combiner = code
		panic(restart{})
	case v.combiner != code:
		vs.refuse("%s is combined in two different ways; use a name for each", v.name)
	case vs.Type(x.number.value).IsComplex() && !v.isComplex:
		v.isComplex = true
		panic(restart{})
	}
	t := vs.Type(total.partial)
	vs.refuseUnless(vs.row(code).Has(t))
	vs.Combine(code, total.partial, vs.Convert(x.number.value, t), vs.identity(code, t))
}

// accumulate combines into elements of an outer array.
func (acc *accesses) accumulate(p place, code ops.Code, x operand) {
	t, dims := p.part.typ, p.part.dims
	position := func(index []nest.Reg) nest.Reg { return acc.position(p.part.view, index) }
	acc.refuseUnless(p.mask == nil && t != ir.Bool && acc.row(code).Has(t))
	if p.picks != nil {
		dims, position = p.picks.dims, func(index []nest.Reg) nest.Reg { return acc.position(p.picks.from.view, p.picks.source(index)) }
	}
	terms, b := acc.arrays.fitted(x, t, dims), p.part.view.buffer
	if terms.uses(b) {
		terms = acc.arrays.copied(terms)
	}
	acc.overwrites(b)
	access := acc.arrays.noteAccess(p.part, true)
	acc.arrays.each(nest.InOrder, dims, func(index []nest.Reg) {
		at, term := position(index), terms.at(index)
		t := &touch{use: use{combining, code}, position: at, value: term, repeats: true}
		if acc.style == RaceChecking {
			t.value = acc.Op(code, acc.Load(b.index, at), term)
		}
		acc.touch(access, b, t)
		acc.Accumulate(code, b.index, at, term, acc.identity(code, p.part.typ))
	})
}
