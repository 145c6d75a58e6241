package lower

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// scriptLoop is the state of a for or a while that is being lowered.
type scriptLoop struct {
	*Builder
	pass      *pass
	stmt      *nest.Stmt
	syntax    *lang.Node
	function  *function
	counter   nest.Reg   // the number of the iteration
	iteration *nest.Stmt // whose end a continue goes to
	// Why its iterations must run in order, if they must.
	dependence string

	assigned map[*variable]bool  // given whole new values
	expects  map[*variable]*slot // what the first read of each has speculated on
	// readsEarlier has those that a function may read before the iteration assigns them.
	readsEarlier map[*variable]bool
	private      map[int]bool // the scratch buffers that an iteration fills for itself
	atEnd        []func()     // what to check once the body is lowered

	// Where the interpreter finds the state of a loop of its own frame. The root's sequence it knows.
	index, start, step, count nest.Reg
	source                    *variable
}

// Note is what explain says of a loop.
type Note struct {
	At         fault.Site
	Loop       *nest.Stmt
	Dependence string // why its iterations depend on each other, or ""
}

func (l *scriptLoop) serialise(why string) { l.dependence = cmp.Or(l.dependence, why) }

// item gives what a for loop's variable gets in an iteration.
type item func(index nest.Reg) operand

// ordinaryRoot lowers the loop itself.
func (p *pass) ordinaryRoot() {
	n, usage := p.root.Node, p.root.Names.Loop(p.root.Node)
	p.cursor.site = site{statement: n, path: []*lang.Node{n}}
	names := slices.Collect(usage.Writes.All())
	if n.Kind == lang.For && !usage.Writes.Has(n.Text) {
		names = append(names, n.Text)
	}
	for _, name := range names {
		v := p.top.variable(name)
		p.variables.writable(v)
		v.loaded = v.loaded || (usage.Carried.Has(name) && p.outer.valueOf(v).IsNumeric())
		p.program.outputs = append(p.program.outputs, output{v, p.root.Scope.ReadsAfter(n, name)})
	}
	p.declareRange()
	if p.known.draws {
		p.program.seed, p.program.firstStream, p.streams.count, p.program.drawn = p.Input(ir.I64, ""), p.Input(ir.I64, ""), p.Variable(ir.I64, "streams"), p.Variable(ir.I64, "drawn")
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
		p.Nest.Time = loop.stmt
	} else {
		run(p.Initialize)
	}
	p.gatherResults()
}

func (p *pass) declareRange() {
	p.program.From, p.program.To, p.program.broken = p.Input(ir.I64, ""), p.Input(ir.I64, ""), p.Variable(ir.I64, "stopped")
	p.Promise(p.program.From, 0, nest.Endless)
	p.Promise(p.program.To, 0, nest.Endless)
}

func (f *function) newLoop(n *lang.Node) *scriptLoop {
	loop := &scriptLoop{
		Builder: f.Builder, pass: f.pass, function: f, syntax: n,
		assigned: map[*variable]bool{}, expects: map[*variable]*slot{}, private: map[int]bool{}, readsEarlier: map[*variable]bool{},
	}
	if f.depth == 0 && f.domain == nil && !f.inKernel {
		loop.index = f.result(ir.I64)
	}
	return loop
}

// result is a variable that the caller reads.
func (e *Builder) result(t ir.Type) nest.Reg {
	r := e.Variable(t, "loop")
	e.Nest.Results = append(e.Nest.Results, r)
	return r
}

// rampKind is what a program relies on of the root's ramp.
type rampKind struct {
	whole, negative bool
	step            int64 // 0 unless it is small
	fromZero        bool
}

func kindOf(r library.Ramp) rampKind {
	last := r.Element(max(r.Count-1, 0))
	k := rampKind{whole: isWhole(r.Start) && isWhole(r.Step) && max(math.Abs(r.Start), math.Abs(last)) <= largestArray}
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
		return p.arrays.itemsIn(p.arrays.array(p.outer.sourceValue()))
	}
	p.program.ramp, p.program.start, p.program.step = kindOf(p.entry.Ramp), p.Input(ir.F64, ""), p.Input(ir.F64, "")
	return func(index nest.Reg) operand {
		if !p.program.ramp.whole {
			return operand{number: &number{value: p.Op(ops.Add, p.Op(ops.Mul, p.Convert(index, ir.F64), p.program.step), p.program.start)}}
		}
		start, step, least := p.Convert(p.program.start, ir.I64), p.Convert(p.program.step, ir.I64), -float64(largestArray)
		if !p.program.ramp.negative {
			least = 0
		}
		p.Promise(start, least, largestArray)
		if p.program.ramp.fromZero {
			start = p.Int(0)
		}
		if p.program.ramp.step != 0 {
			step = p.Int(p.program.ramp.step)
		}
		counter := p.Op(ops.Add, start, p.Op(ops.Mul, index, step))
		p.Assume(counter, least, largestArray)
		return operand{number: p.numbers.integer(counter)}
	}
}

func (env *environment) sourceValue() operand {
	v := env.follow(reference{global: &env.program.sourceCell}, "the loop's source")
	env.program.source, env.program.cells[v.reference.number] = v.reference, &env.entry.Array
	return env.outside(v)
}

// itemsIn gives what a for loop over the array gets in each iteration.
func (e *Arrays) itemsIn(a *array) func(index nest.Reg) operand {
	return func(index nest.Reg) operand {
		return e.partOf(e.sliced(a, []cut{{first: index, count: e.Int(1), step: e.Int(1), drops: true}}))
	}
}

func (f *function) innerLoop(n *lang.Node) {
	if resolve.IsParallel(n) {
		f.enterParallel(n)
	}
	loop := f.newLoop(n)
	count, next := f.Int(nest.Endless), item(nil)
	if n.Kind == lang.For {
		count, next = loop.sequence(n.Kids[0])
	}
	loop.iterate(f.Int(0), count, next)
}

// sequence lowers what an inner loop goes over.
func (l *scriptLoop) sequence(n *lang.Node) (count nest.Reg, next item) {
	if n.Kind == lang.Call && n.Kids[0].Kind == lang.Name && keywordsOf(n.Kids) == nil && l.pass.world.Builtin(n.Kids[0].Text) == l.pass.world.Builtin("range") &&
		l.function.callee(n.Kids[0]).builtin == l.pass.world.Builtin("range") {
		r := l.pass.builtins.wholeRamp(l.pass.builtins.arguments(l.pass.world.Builtin("range"), l.function.operands(n.Kids[1:]), nil))
		if l.index != 0 {
			l.start, l.step, l.count = l.result(ir.I64), l.result(ir.I64), l.result(ir.I64)
			l.Set(l.start, r.first)
			l.Set(l.step, r.step)
			l.Set(l.count, r.count)
		}
		return r.count, func(index nest.Reg) operand {
			x := l.pass.builtins.element(r, index)
			if !resolve.Contains(l.syntax, func(n *lang.Node) bool {
				return n.Kind == lang.Break || n.Kind == lang.Continue || n.Kind == lang.Return
			}) {
				l.pass.guards.noteCounter(counter{l, x, r.first, l.Op(ops.Add, r.first, l.Op(ops.Mul, l.Op(ops.Sub, r.count, l.Int(1)), r.step))})
			}
			return operand{number: l.pass.numbers.integer(x)}
		}
	}
	// A variable of its own keeps the array as it is, whatever the loop writes.
	source := l.function.operand(n)
	l.refuseUnless(source.array != nil && !source.array.element)
	if l.domain != nil {
		return source.array.dims[0], l.pass.arrays.itemsIn(l.pass.arrays.array(source))
	}
	l.source = &variable{name: fmt.Sprint("the source at ", n.Offset), function: l.function}
	l.pass.variables.writable(l.source)
	l.pass.variables.assign(l.source, source)()
	if l.index != 0 {
		l.pass.program.hidden = append(l.pass.program.hidden, l.source)
	}
	a := l.pass.variables.read(l.source).array
	return a.dims[0], l.pass.arrays.itemsIn(a)
}

// ramp is a range of whole numbers.
type ramp struct {
	cut
	least, most float64
}

func (c *Calls) element(r ramp, index nest.Reg) nest.Reg {
	x := c.Op(ops.Add, r.first, c.Op(ops.Mul, index, r.step))
	c.Assume(x, r.least, r.most)
	return x
}

func (c *Calls) wholeRamp(args arguments) ramp {
	for _, x := range args.values[:3] {
		if x.number != nil && x.number.whole == nil && (c.conservative() || c.Nest.Registers[x.number.value].Role == nest.Constant) {
			c.refuse("a range of fractions cannot be compiled inside a loop")
		}
	}
	start, stop, step := c.Int(0), c.numbers.wholeNumber(args.get("start")), c.numbers.wholeNumber(args.get("step"))
	if args.has("stop") {
		start, stop = stop, c.numbers.wholeNumber(args.get("stop"))
	}
	startLo, startHi := c.Bounds(start)
	stopLo, stopHi := c.Bounds(stop)
	r := ramp{cut{first: start, step: step}, min(startLo, stopLo+1), max(startHi, stopHi-1)}
	reach := c.Op(ops.Sub, stop, start)
	switch lo, hi := c.Bounds(step); {
	case lo > 0:
		r.least, r.most = startLo, max(stopHi-1, startLo)
	case hi < 0:
		r.least, r.most, reach = min(stopLo+1, startHi), startHi, c.Op(ops.Neg, reach)
	default:
		c.guard(c.Op(ops.NotEqual, step, c.Int(0)))
		reach = c.Op(ops.Where, c.Op(ops.Less, step, c.Int(0)), c.Op(ops.Neg, reach), reach)
	}
	r.count = c.steps(c.Op(ops.Maximum, reach, c.Int(0)), c.Op(ops.Abs, step))
	return r
}

// iterate lowers the loop around a body. A while loop has no items.
func (l *scriptLoop) iterate(from, to nest.Reg, next item) {
	n, firstAccess, outerSite := l.syntax, len(l.pass.accesses.all), l.pass.cursor.site
	note := len(l.pass.program.Notes)
	l.pass.program.Notes = append(l.pass.program.Notes, Note{At: fault.Site{Source: l.function.source, Offset: n.Offset}})
	l.function.forget(n)
	before := maps.Clone(l.pass.variables.states)
	watchIteration, endWatch := l.pass.accesses.races.watchLoop(l)
	l.Loop(nest.Serial, from, to, func(s *nest.Stmt) {
		l.stmt, l.counter, l.pass.cursor.loops, l.pass.cursor.exit = s, s.Dst, append(l.pass.cursor.loops, l), 0
		l.pass.variables.mayHaveWritten()
		s.Exit = l.pass.guards.exit()
		if l.index != 0 {
			l.Set(l.index, s.Dst)
		}
		if l.function.depth == 0 {
			l.pass.streams.commitDraws()
		}
		watchIteration(l.beginIteration(next))
		l.Scope(func(end *nest.Stmt) {
			l.iteration = end
			l.function.statements(n.Kids[1].Kids)
		})
		for _, check := range l.atEnd {
			check()
		}
		l.node = n
		for v, expected := range l.expects {
			if now := l.pass.variables.states[v].slot; now != nil && now != expected {
				l.refuse("%s changes its type or shape from one iteration to the next", v.name)
			}
		}
		l.pass.cursor.loops = l.pass.cursor.loops[:len(l.pass.cursor.loops)-1]
	})
	endWatch()
	l.pass.variables.states, l.pass.cursor.site = before, outerSite
	if l.inKernel {
		l.pass.accesses.findUnproved(l, firstAccess)
	}
	l.findDependence(l.pass.accesses.all[firstAccess:])
	if l.dependence == "" && l.domain == nil {
		l.stmt.Order = nest.Independent
		if !resolve.IsParallel(n) {
			l.stmt.LiveOuts = l.liveOuts()
		}
	}
	l.pass.program.Notes[note].Loop, l.pass.program.Notes[note].Dependence = l.stmt, l.dependence
}

func (l *scriptLoop) beginIteration(next item) operand {
	if next == nil {
		holds := l.pass.numbers.truth(l.function.operand(l.syntax.Kids[0]))
		l.If(holds, func() {}, l.breakOut)
		l.dependence = "it is a while loop"
		return operand{}
	}
	v, x := l.function.variable(l.syntax.Text), next(l.stmt.Dst)
	if x.number != nil && x.number.native {
		l.pass.known.learn(&v.indexes)
		integer, _ := x.number.whole()
		l.Label(integer, v.name)
	}
	l.pass.variables.assign(v, x)()
	return x
}

func (l *scriptLoop) breakOut() {
	if resolve.IsParallel(l.syntax) {
		l.refuse("break cannot end a parallel for, whose iterations run at once; continue ends one of them")
	}
	l.serialise("it may end early")
	if len(l.pass.cursor.loops) == 1 && !l.inKernel {
		l.Set(l.pass.program.broken, l.Int(1))
	}
	l.Break(l.stmt)
}

// findDependence looks for a way in which one iteration depends on another.
func (l *scriptLoop) findDependence(accesses []nest.Access) {
	carried := &l.function.names.Loop(l.syntax).Carried
	for _, v := range sortedVariables(l.assigned) {
		// A function may read a variable of the loop's frame too, which the resolver does not see.
		if v.function == l.function && (carried.Has(v.name) || l.readsEarlier[v]) {
			l.serialise("it carries " + v.name)
		}
	}
	if resolve.IsParallel(l.syntax) {
		l.findParallelDependence(accesses)
		return
	}
	if l.dependence != "" {
		return
	}
	shared := slices.DeleteFunc(slices.Clone(accesses), func(a nest.Access) bool { return l.private[a.Buffer] })
	if buffer, found := l.Conflict(l.stmt, shared); found {
		l.serialise("they may touch the same elements of " + l.Nest.Buffers[buffer].Name)
	}
}

func sortedVariables(set map[*variable]bool) []*variable {
	return slices.SortedFunc(maps.Keys(set), func(a, b *variable) int { return cmp.Compare(a.flag, b.flag) })
}

func (l *scriptLoop) liveOuts() (liveOuts []nest.LiveOut) {
	for _, v := range sortedVariables(l.assigned) {
		if v.function == l.function && (v.reference != nil || v.function.depth > 0 || l.function.private[v.name] == v) && l.function.scope.ReadsAfter(l.syntax, v.name) {
			liveOuts = append(liveOuts, l.pass.variables.liveOut(v))
		}
	}
	return liveOuts
}

func (vs *variables) liveOut(v *variable) nest.LiveOut {
	s := nest.LiveOut{Flag: v.flag}
	for _, each := range v.slots {
		if each.storage != perElement {
			s.Vars = append(s.Vars, each.variables(vs.Nest)...)
		}
	}
	return s
}
