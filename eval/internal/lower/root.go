package lower

import (
	"math"
	"slices"
	"strconv"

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
	grown := p.findGrowing()
	for _, name := range names {
		if p.known.foreign[name] {
			p.top.anyVariable(name).reference.isForeign = true
		}
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return p.known.foreign[name] }) {
		p.top.factsOf(name).grows = grown[name]
		for _, v := range p.variables.changedItems(p.top.variable(name)) {
			p.variables.writable(v)
			v.loaded = v.loaded || (usage.Carried.Has(name) && p.outer.valueOf(v).IsNumeric())
			p.program.outputs = append(p.program.outputs, output{v, p.root.Scope.ReadsAfter(n, name)})
		}
	}
	p.declareRange()
	if len(p.known.calledOut) > 0 {
		p.program.callsMade = p.Result(ir.I64)
	}
	p.declareStreams()
	loop := p.top.newLoop(n)
	p.program.counter = loop.index
	run := func(set func(variable, x nest.Reg)) {
		p.beginStreams(set)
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

// mostParameters bounds those of a function that is compiled by itself.
const mostParameters = 16

// recursion lowers a call of a function that calls itself, from numbers to a number or a bool. It is the one iteration
// of a loop whose source is the function. Any exit leaves the whole call to the interpreter.
func (p *pass) recursion() {
	n := p.root.Node
	p.cursor.site = site{statement: n, path: []*lang.Node{n}}
	p.declareRange()
	fn := p.outer.sourceValue()
	code := fn.Other.Function().Code
	p.RefuseUnless(len(code.Parameters) <= mostParameters)
	f := &nest.Recursion{Result: p.Variable(map[bool]ir.Type{false: ir.F64, true: ir.Bool}[p.known.givesBool], "result"), Exit: p.guards.exit()}
	for range code.Parameters {
		input, parameter := p.Input(ir.F64, ""), p.Variable(ir.F64, "parameter")
		p.Initialize(parameter, input)
		p.program.Arguments, f.Parameters = append(p.program.Arguments, input), append(f.Parameters, parameter)
	}
	p.Nest.Recursion, p.Nest.Results, p.recursive = f, []nest.Reg{f.Result}, code
	p.Loop(nest.Serial, p.program.From, p.program.To, func(loop *nest.Stmt) {
		loop.Exit = f.Exit
		p.Scope(func(body *nest.Stmt) {
			f.Body = body
			args := make([]emit.Operand, len(f.Parameters))
			for i, parameter := range f.Parameters {
				args[i] = emit.Operand{Number: p.numbers.NumberOf(p.Get(parameter))}
			}
			result := p.top.inline(fn, n, args, nil).Number
			p.RefuseUnless(result != nil && p.Type(result.Value) == p.Type(f.Result))
			p.Set(f.Result, result.Value)
		})
	})
	// A call would overwrite its caller's arrays.
	p.RefuseUnless(!slices.ContainsFunc(p.Nest.Buffers, func(b nest.Buffer) bool { return b.Capacity != 0 }))
}

func (p *pass) recurse(args []emit.Operand) emit.Operand {
	values := make([]nest.Reg, len(args))
	for i, x := range args {
		p.RefuseUnless(x.Number != nil && p.Type(x.Number.Value) == ir.F64)
		values[i] = x.Number.Value
	}
	p.cursor.serialise("it calls its own function")
	return emit.Operand{Number: p.numbers.NumberOf(p.Recurse(values...))}
}

// Result gives what a recursion has returned.
func (b *Binding) Result() value.Value {
	r := b.Nest.Recursion.Result
	return value.OfScalar(b.Nest.Type(r), b.Frame[r])
}

// mapRoot lowers a function for each element of some arrays. The entry's Array is a table of the function and its
// arguments, named by their numbers.
func (p *pass) mapRoot() {
	p.beginKernel()
	table := p.outer.sourceValue()
	fields := make([]emit.Operand, len(table.Other.Table().Values))
	var dims []nest.Reg
	for i := range fields {
		fields[i] = p.outer.field(table, strconv.Itoa(i))
		if fields[i].Array != nil {
			p.Nest.Buffers[fields[i].Array.View.Buffer.Index].Name = "argument " + strconv.Itoa(i)
			dims = p.arrays.Broadcast(dims, fields[i].Array.Dims)
		}
	}
	args, kinds := fields[1:], []ops.Operand{}
	p.Loop(nest.Independent, p.program.From, p.program.To, func(root *nest.Stmt) {
		root.Exit = p.guards.exit()
		p.streams.beginItem(root.Dst)
		p.cursor.element = func() []nest.Reg { return p.Coordinates(root.Dst, dims) }
		p.program.Elements = make([]nest.Reg, len(args))
		for i, x := range args {
			if x.Array != nil {
				p.program.Elements[i], kinds = p.arrays.ElementAt(p.arrays.Stretched(x.Array, dims), root.Dst), append(kinds, ops.Operand{Type: x.Array.Type})
				args[i] = emit.Operand{Number: p.numbers.ElementNumber(p.program.Elements[i])}
			}
		}
		result := p.mapped(fields[0], args)
		if result.Parts == nil {
			result.Parts = []emit.Operand{result}
		}
		for _, x := range result.Parts {
			p.storeResult(x, max(ops.Join(kinds, p.DefaultFloat).Real(), ir.I64), root.Dst, p.Size(dims))
		}
	})
}

// mapped lowers the call for one element. A function of std gets its arguments as it does from any other call.
func (p *pass) mapped(fn emit.Operand, args []emit.Operand) emit.Operand {
	if code := fn.Other.Function().Code; code.Module.IsStd() && code.Scope.Parent == nil {
		// The call is a statement of its own, so that its guards do not count as those of the loop around it.
		p.top.Node, p.cursor.statement, p.cursor.exit = p.root.Node, p.root.Node.Kids[1], 0
		return p.top.callWritten(p.world.Context.Library.Named(code.Name), args, nil)
	}
	return p.top.inline(fn, p.root.Node, args, nil)
}

// storeResult gives a plain number the precision of the arguments, as arithmetic on them would.
func (p *pass) storeResult(x emit.Operand, precision ir.Type, position, size nest.Reg) {
	if x.Number == nil {
		p.Refuse("map needs a function that returns numbers, and %s does not", p.root.Node.Text)
	}
	t := p.Type(x.Number.Value)
	if precision == ir.I64 {
		precision = p.DefaultFloat
	}
	switch {
	case x.Number.Typed || t == ir.Bool:
	case t.IsComplex():
		t = precision.Complex()
	default:
		t = precision
	}
	if err := p.Device.CheckType(t); err != nil {
		p.Refuse("%v", err)
	}
	index := p.arrays.NewScratch(t, "result").Index
	buffer := &p.Nest.Buffers[index]
	buffer.Sizes, buffer.Shared, buffer.Kept, p.program.Mapped = []nest.Reg{size}, true, true, append(p.program.Mapped, index)
	p.Store(index, position, p.Convert(x.Number.Value, t))
}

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
