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

// scriptLoop is a for or a while that is being lowered.
type scriptLoop struct {
	*nest.Stmt
	node      *lang.Node
	frame     *activation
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

func (s *scriptLoop) serialise(why string) { s.dependence = cmp.Or(s.dependence, why) }

// item gives what a for loop's variable gets in an iteration.
type item func(index nest.Reg) operand

// root lowers the loop itself.
func (l *lowerer) root(elementwise bool) {
	n, usage := l.loop.Node, l.loop.Names.Loop(l.loop.Node)
	l.site = site{statement: n, path: []*lang.Node{n}}
	names := slices.Collect(usage.Writes.All())
	if n.Kind == lang.For && !usage.Writes.Has(n.Text) {
		names = append(names, n.Text)
	}
	for _, name := range names {
		v := l.variable(name)
		l.writable(v)
		v.loaded = v.loaded || (usage.Carried.Has(name) && l.valueOf(v).IsNumeric())
		l.outputs = append(l.outputs, output{v, l.loop.Scope.ReadsAfter(n, name)})
	}
	l.declareRange()
	if l.known.draws {
		l.seed, l.firstStream, l.streams, l.drawn = l.Input(ir.I64, ""), l.Input(ir.I64, ""), l.Variable(ir.I64, "streams"), l.Variable(ir.I64, "drawn")
	}
	loop := l.newLoop(n)
	run := func(set func(variable, x nest.Reg)) {
		if l.known.draws {
			set(l.streams, l.firstStream)
			set(l.drawn, l.firstStream)
		}
		for _, out := range l.outputs {
			if out.loaded {
				l.load(out.variable, set)
			}
		}
		l.iterate(loop, l.From, l.To, l.rootItem())
	}
	if elementwise {
		l.forEachElement(run)
		l.Builder.Nest.Time = loop.Stmt
	} else {
		run(l.Initialize)
	}
	l.gatherResults()
}

func (l *lowerer) declareRange() {
	l.From, l.To, l.broken = l.Input(ir.I64, ""), l.Input(ir.I64, ""), l.Variable(ir.I64, "stopped")
	l.Promise(l.From, 0, nest.Endless)
	l.Promise(l.To, 0, nest.Endless)
}

func (l *lowerer) newLoop(n *lang.Node) *scriptLoop {
	loop := &scriptLoop{node: n, frame: l.frame, assigned: map[*variable]bool{}, expects: map[*variable]*slot{}, private: map[int]bool{}, readsEarlier: map[*variable]bool{}}
	if l.frame.depth == 0 && l.domain == nil && l.kernel == nil {
		loop.index = l.result(ir.I64)
	}
	return loop
}

// result is a variable that the caller reads.
func (l *lowerer) result(t ir.Type) nest.Reg {
	r := l.Variable(t, "loop")
	l.Builder.Nest.Results = append(l.Builder.Nest.Results, r)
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

func (l *lowerer) rootItem() item {
	if l.loop.Node.Kind == lang.While {
		return nil
	}
	if l.entry.Array.Kind != value.UndefinedKind {
		return l.itemsIn(l.array(l.sourceValue()))
	}
	l.ramp, l.start, l.step = kindOf(l.entry.Ramp), l.Input(ir.F64, ""), l.Input(ir.F64, "")
	return func(index nest.Reg) operand {
		if !l.ramp.whole {
			return operand{number: &number{value: l.Op(ops.Add, l.Op(ops.Mul, l.Convert(index, ir.F64), l.step), l.start)}}
		}
		start, step, least := l.Convert(l.start, ir.I64), l.Convert(l.step, ir.I64), -float64(largestArray)
		if !l.ramp.negative {
			least = 0
		}
		l.Promise(start, least, largestArray)
		if l.ramp.fromZero {
			start = l.Int(0)
		}
		if l.ramp.step != 0 {
			step = l.Int(l.ramp.step)
		}
		counter := l.Op(ops.Add, start, l.Op(ops.Mul, index, step))
		l.Assume(counter, least, largestArray)
		return operand{number: l.integer(counter)}
	}
}

func (l *lowerer) sourceValue() operand {
	v := l.follow(reference{global: &l.sourceCell}, "the loop's source")
	l.source, l.cells[v.reference.number] = v.reference, &l.entry.Array
	return l.outside(v)
}

func (l *lowerer) itemsIn(a *array) item {
	return func(index nest.Reg) operand {
		return l.partOf(l.sliced(a, []cut{{first: index, count: l.Int(1), step: l.Int(1), drops: true}}))
	}
}

func (l *lowerer) innerLoop(n *lang.Node) {
	if resolve.IsParallel(n) {
		l.enterParallel(n)
	}
	loop := l.newLoop(n)
	count, next := l.Int(nest.Endless), item(nil)
	if n.Kind == lang.For {
		count, next = l.sequence(loop, n.Kids[0])
	}
	l.iterate(loop, l.Int(0), count, next)
}

// sequence lowers what an inner loop goes over.
func (l *lowerer) sequence(loop *scriptLoop, n *lang.Node) (count nest.Reg, next item) {
	if n.Kind == lang.Call && n.Kids[0].Kind == lang.Name && keywordsOf(n.Kids) == nil && l.Builtin(n.Kids[0].Text) == l.Builtin("range") &&
		l.callee(n.Kids[0]).builtin == l.Builtin("range") {
		r := l.wholeRamp(l.arguments(l.Builtin("range"), l.operands(n.Kids[1:]), nil))
		if loop.index != 0 {
			loop.start, loop.step, loop.count = l.result(ir.I64), l.result(ir.I64), l.result(ir.I64)
			l.Set(loop.start, r.first)
			l.Set(loop.step, r.step)
			l.Set(loop.count, r.count)
		}
		return r.count, func(index nest.Reg) operand {
			x := l.element(r, index)
			if !resolve.Contains(loop.node, func(n *lang.Node) bool {
				return n.Kind == lang.Break || n.Kind == lang.Continue || n.Kind == lang.Return
			}) {
				l.noteCounter(counter{loop, x, r.first, l.Op(ops.Add, r.first, l.Op(ops.Mul, l.Op(ops.Sub, r.count, l.Int(1)), r.step))})
			}
			return operand{number: l.integer(x)}
		}
	}
	// A variable of its own keeps the array as it is, whatever the loop writes.
	source := l.operand(n)
	l.refuseUnless(source.array != nil && !source.array.element)
	if l.domain != nil {
		return source.array.dims[0], l.itemsIn(l.array(source))
	}
	loop.source = &variable{name: fmt.Sprint("the source at ", n.Offset), frame: l.frame}
	l.writable(loop.source)
	l.assign(loop.source, source)()
	if loop.index != 0 {
		l.hidden = append(l.hidden, loop.source)
	}
	a := l.read(loop.source).array
	return a.dims[0], l.itemsIn(a)
}

// ramp is a range of whole numbers.
type ramp struct {
	cut
	least, most float64
}

func (l *lowerer) element(r ramp, index nest.Reg) nest.Reg {
	x := l.Op(ops.Add, r.first, l.Op(ops.Mul, index, r.step))
	l.Assume(x, r.least, r.most)
	return x
}

func (l *lowerer) wholeRamp(args arguments) ramp {
	for _, x := range args.values[:3] {
		if x.number != nil && x.number.whole == nil && (l.conservative() || l.Builder.Nest.Registers[x.number.value].Role == nest.Constant) {
			l.refuse("a range of fractions cannot be compiled inside a loop")
		}
	}
	start, stop, step := l.Int(0), l.wholeNumber(args.get("start")), l.wholeNumber(args.get("step"))
	if args.has("stop") {
		start, stop = stop, l.wholeNumber(args.get("stop"))
	}
	startLo, startHi := l.Bounds(start)
	stopLo, stopHi := l.Bounds(stop)
	r := ramp{cut{first: start, step: step}, min(startLo, stopLo+1), max(startHi, stopHi-1)}
	reach := l.Op(ops.Sub, stop, start)
	switch lo, hi := l.Bounds(step); {
	case lo > 0:
		r.least, r.most = startLo, max(stopHi-1, startLo)
	case hi < 0:
		r.least, r.most, reach = min(stopLo+1, startHi), startHi, l.Op(ops.Neg, reach)
	default:
		l.guard(l.Op(ops.NotEqual, step, l.Int(0)))
		reach = l.Op(ops.Where, l.Op(ops.Less, step, l.Int(0)), l.Op(ops.Neg, reach), reach)
	}
	r.count = l.steps(l.Op(ops.Maximum, reach, l.Int(0)), l.Op(ops.Abs, step))
	return r
}

// iterate lowers the loop around a body. A while loop has no items.
func (l *lowerer) iterate(loop *scriptLoop, from, to nest.Reg, next item) {
	n, firstAccess, outerSite := loop.node, len(l.accesses), l.site
	note := len(l.Notes)
	l.Notes = append(l.Notes, Note{At: fault.Site{Source: l.frame.source, Offset: n.Offset}})
	l.forget(n)
	before := maps.Clone(l.states)
	watchIteration, endWatch := l.watchLoop(loop)
	l.Loop(nest.Serial, from, to, func(s *nest.Stmt) {
		loop.Stmt, loop.counter, l.loops, l.site.exit = s, s.Dst, append(l.loops, loop), 0
		l.mayHaveWritten()
		s.Exit = l.exit()
		if loop.index != 0 {
			l.Set(loop.index, s.Dst)
		}
		if l.frame.depth == 0 {
			l.commitDraws()
		}
		watchIteration(l.beginIteration(loop, next))
		l.Scope(func(end *nest.Stmt) {
			loop.iteration = end
			l.statements(n.Kids[1].Kids)
		})
		for _, check := range loop.atEnd {
			check()
		}
		l.node = n
		for v, expected := range loop.expects {
			if now := l.states[v].slot; now != nil && now != expected {
				l.refuse("%s changes its type or shape from one iteration to the next", v.name)
			}
		}
		l.loops = l.loops[:len(l.loops)-1]
	})
	endWatch()
	l.states, l.site = before, outerSite
	if l.kernel != nil {
		l.findUnproved(loop, firstAccess)
	}
	l.findDependence(loop, l.accesses[firstAccess:])
	if loop.dependence == "" && l.domain == nil {
		loop.Order = nest.Independent
		if !resolve.IsParallel(n) {
			loop.LiveOuts = l.liveOuts(loop)
		}
	}
	l.Notes[note].Loop, l.Notes[note].Dependence = loop.Stmt, loop.dependence
}

func (l *lowerer) beginIteration(loop *scriptLoop, next item) operand {
	if next == nil {
		holds := l.truth(l.operand(loop.node.Kids[0]))
		l.If(holds, func() {}, l.breakOut)
		loop.dependence = "it is a while loop"
		return operand{}
	}
	v, x := l.variable(loop.node.Text), next(loop.Dst)
	if x.number != nil && x.number.native {
		l.learn(&v.indexes)
		integer, _ := x.number.whole()
		l.Label(integer, v.name)
	}
	l.assign(v, x)()
	return x
}

func (l *lowerer) breakOut() {
	loop := l.loops[len(l.loops)-1]
	if resolve.IsParallel(loop.node) {
		l.refuse("break cannot end a parallel for, whose iterations run at once; continue ends one of them")
	}
	loop.serialise("it may end early")
	if len(l.loops) == 1 && l.kernel == nil {
		l.Set(l.broken, l.Int(1))
	}
	l.Break(loop.Stmt)
}

// findDependence looks for a way in which one iteration depends on another.
func (l *lowerer) findDependence(loop *scriptLoop, accesses []nest.Access) {
	carried := &l.frame.names.Loop(loop.node).Carried
	for _, v := range sortedVariables(loop.assigned) {
		// A function may read a variable of the loop's frame too, which the resolver does not see.
		if v.frame == loop.frame && (carried.Has(v.name) || loop.readsEarlier[v]) {
			loop.serialise("it carries " + v.name)
		}
	}
	if resolve.IsParallel(loop.node) {
		l.findParallelDependence(loop, accesses)
		return
	}
	if loop.dependence != "" {
		return
	}
	shared := slices.DeleteFunc(slices.Clone(accesses), func(a nest.Access) bool { return loop.private[a.Buffer] })
	if buffer, found := l.Conflict(loop.Stmt, shared); found {
		loop.serialise("they may touch the same elements of " + l.Builder.Nest.Buffers[buffer].Name)
	}
}

func sortedVariables(set map[*variable]bool) []*variable {
	return slices.SortedFunc(maps.Keys(set), func(a, b *variable) int { return cmp.Compare(a.flag, b.flag) })
}

func (l *lowerer) liveOuts(loop *scriptLoop) (liveOuts []nest.LiveOut) {
	for _, v := range sortedVariables(loop.assigned) {
		if v.frame == loop.frame && (v.reference != nil || v.frame.depth > 0 || (l.kernel != nil && l.kernel.private[v.name] == v)) && loop.frame.scope.ReadsAfter(loop.node, v.name) {
			liveOuts = append(liveOuts, l.liveOut(v))
		}
	}
	return liveOuts
}

func (l *lowerer) liveOut(v *variable) nest.LiveOut {
	s := nest.LiveOut{Flag: v.flag}
	for _, each := range v.slots {
		if each.storage != perElement {
			s.Vars = append(s.Vars, each.variables(l.Builder.Nest)...)
		}
	}
	return s
}
