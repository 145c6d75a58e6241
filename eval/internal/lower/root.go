package lower

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// ordinaryRoot lowers the loop itself.
func (p *pass) ordinaryRoot() {
	n, usage := p.root.Node, p.root.Names.Loop(p.root.Node)
	p.cursor.site = site{statement: n, path: []*lang.Node{n}}
	names := slices.Collect(usage.Writes.All())
	for _, name := range n.LoopVariables() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		for _, v := range p.variables.changedItems(p.top.variable(name)) {
			p.variables.writable(v)
			v.loaded = v.loaded || (usage.Carried.Has(name) && p.outer.valueOf(v).IsNumeric())
			p.program.outputs = append(p.program.outputs, output{v, p.root.Scope.ReadsAfter(n, name)})
		}
	}
	p.declareRange()
	if p.known.draws {
		p.program.seed, p.program.firstStream = p.Input(ir.I64, ""), p.Input(ir.I64, "")
		p.streams.count, p.program.drawn = p.Variable(ir.I64, "streams"), p.Variable(ir.I64, "drawn")
	}
	loop := p.top.newLoop(n)
	run := func(set func(variable, x nest.Reg)) {
		if p.known.draws {
			set(p.streams.count, p.program.firstStream)
			set(p.program.drawn, p.program.firstStream)
		}
		for _, out := range p.program.outputs {
			if out.loaded {
				p.variables.load(out.variable, set)
			}
		}
		loop.iterate(p.program.From, p.program.To, p.rootItem())
	}
	if p.style == Elementwise {
		p.forEachElement(run)
		p.Nest.TimeLoop = loop.stmt
	} else {
		run(p.Initialize)
	}
	p.gatherResults()
}

func (p *pass) beginKernel() {
	n := p.root.Node
	p.cursor.site = site{statement: n, path: []*lang.Node{n}}
	p.top.private, p.accesses.combinations = map[string]*variable{}, map[*lang.Node]ops.Code{}
	p.program.touches, p.program.Marks = map[int]*touch{}, map[string]*Marks{}
	p.declareRange()
	if p.known.draws {
		p.program.seed, p.program.firstStream, p.streams.count = p.Input(ir.I64, ""), p.Input(ir.I64, ""), p.Variable(ir.I64, "stream")
	}
}

func (p *pass) declareRange() {
	p.program.From, p.program.To, p.program.broken = p.Input(ir.I64, ""), p.Input(ir.I64, ""), p.Variable(ir.I64, "stopped")
	p.Promise(p.program.From, 0, nest.Endless)
	p.Promise(p.program.To, 0, nest.Endless)
}

// rampKind is what a program relies on of the root's ramp.
type rampKind struct {
	whole, negative bool
	step            int64 // 0 unless it is small
	fromZero        bool
}

func kindOf(r builtin.Ramp) rampKind {
	last := r.Element(max(r.Count-1, 0))
	k := rampKind{whole: emit.IsWhole(r.Start) && emit.IsWhole(r.Step) && max(math.Abs(r.Start), math.Abs(last)) <= emit.LargestArray}
	if k.whole {
		k.negative, k.fromZero = min(r.Start, last) < 0, r.Start == 0
	}
	if k.whole && math.Abs(r.Step) <= 64 {
		k.step = int64(r.Step)
	}
	return k
}

func (p *pass) rootItem() item {
	if p.root.Node.Kind == lang.While {
		return nil
	}
	if p.entry.Array.Kind != value.UndefinedKind {
		source := p.outer.sourceValue()
		if source.Is(value.TableKind) {
			source = p.top.openedZip(source)
		}
		if holdsList(source) {
			p.Refuse("a list cannot be compiled")
		}
		_, next := p.top.itemsIn(source)
		return next
	}
	p.program.ramp, p.program.start, p.program.step = kindOf(p.entry.Ramp), p.Input(ir.F64, ""), p.Input(ir.F64, "")
	return func(index nest.Reg) emit.Operand {
		if !p.program.ramp.whole {
			return emit.Operand{Number: &emit.Number{Value: p.Op(ops.Add, p.Op(ops.Mul, p.Convert(index, ir.F64), p.program.step), p.program.start)}}
		}
		start, step, least := p.Convert(p.program.start, ir.I64), p.Convert(p.program.step, ir.I64), -float64(emit.LargestArray)
		if !p.program.ramp.negative {
			least = 0
		}
		p.Promise(start, least, emit.LargestArray)
		if p.program.ramp.fromZero {
			start = p.Int(0)
		}
		if p.program.ramp.step != 0 {
			step = p.Int(p.program.ramp.step)
		}
		counter := p.Op(ops.Add, start, p.Op(ops.Mul, index, step))
		p.Assume(counter, least, emit.LargestArray)
		return emit.Operand{Number: p.numbers.Integer(counter)}
	}
}

func (p *pass) gatherResults() {
	n := p.Nest
	n.Results, p.program.lastStream = append(n.Results, p.program.broken), p.streams.count
	if p.program.drawn != 0 {
		n.Results = append(n.Results, p.streams.count, p.program.drawn)
	}
	variables := slices.Clone(p.program.hidden)
	for _, out := range p.program.outputs {
		variables = append(variables, out.variable)
	}
	for _, v := range variables {
		n.Results = append(append(n.Results, v.flag), p.variables.liveOut(v).Vars...)
		for _, s := range v.slots {
			if s.buffer != nil {
				n.Buffers[s.buffer.Index].Kept = true
			}
		}
	}
}
