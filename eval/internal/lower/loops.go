package lower

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// scriptLoop is the state of a for or a while that is being lowered.
type scriptLoop struct {
	*emit.Builder
	pass      *pass
	stmt      *nest.Stmt
	syntax    *lang.Node
	function  *function
	counter   nest.Reg   // the number of the iteration
	iteration *nest.Stmt // whose end a continue goes to
	canUnroll bool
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
type item func(index nest.Reg) emit.Operand

func (f *function) newLoop(n *lang.Node) *scriptLoop {
	loop := &scriptLoop{
		Builder: f.Builder, pass: f.pass, function: f, syntax: n,
		assigned: map[*variable]bool{}, expects: map[*variable]*slot{}, private: map[int]bool{}, readsEarlier: map[*variable]bool{},
	}
	if f.depth == 0 && f.Domain == nil && !f.InKernel {
		loop.index = f.Result(ir.I64)
	}
	return loop
}

func (f *function) innerLoop(n *lang.Node) (jumps bool) {
	if resolve.IsParallel(n) {
		f.enterParallel(n)
	}
	if items, known := f.knownTurns(n); known {
		return slices.ContainsFunc(items, func(item emit.Operand) bool {
			f.assignPattern(n, item)
			return f.statements(n.Kids[1].Kids)
		})
	}
	loop := f.newLoop(n)
	count, next := f.Int(nest.Endless), item(nil)
	switch {
	case n.Kind == lang.While:
	case f.callsRange(n.Kids[0]):
		count, next = loop.ramp(n.Kids[0])
	default:
		count, next = loop.over(f.sequence(n.Kids[0]))
	}
	turns, isKnown := f.Constant(count)
	loop.canUnroll = isKnown && turns[0] <= mostItems && !resolve.IsParallel(n)
	if loop.facts().isUnrolled {
		f.RefuseUnless(loop.canUnroll)
		return loop.unroll(int64(turns[0]), next)
	}
	loop.iterate(f.Int(0), count, next)
	return false
}

func isLoopJump(n *lang.Node) bool { return n.Kind == lang.Break || n.Kind == lang.Continue }

func (l *scriptLoop) facts() *facts {
	return l.function.factsOf(fmt.Sprint("the loop at ", l.syntax.Offset))
}

// unrollAround has the next pass write out the innermost loop that can be, and reports whether there is one.
func (p *pass) unrollAround() bool {
	for _, loop := range slices.Backward(p.cursor.loops) {
		if loop.canUnroll && !loop.facts().isUnrolled {
			p.known.learn(&loop.facts().isUnrolled)
			return true
		}
	}
	return false
}

// unroll lowers the body once for each turn, so that each item of a list can be a variable of its own.
func (l *scriptLoop) unroll(turns int64, next item) (jumps bool) {
	p, f, body := l.pass, l.function, l.syntax.Kids[1]
	outerSite := p.cursor.site
	l.stmt, p.cursor.loops = &nest.Stmt{}, append(p.cursor.loops, l)
	turn := func(i int64) (jumps bool) {
		p.cursor.exit = 0
		if l.index != 0 {
			l.Set(l.index, l.Int(i))
			p.beginStatement()
		}
		f.assignPattern(l.syntax, next(l.Int(i)))
		return f.statements(body.Kids)
	}
	if resolve.ContainsOwn(body, isLoopJump) {
		l.withJumps(turns, turn)
	} else {
		for i := int64(0); i < turns && !jumps; i++ {
			jumps = turn(i)
		}
	}
	p.cursor.loops, p.cursor.site = p.cursor.loops[:len(p.cursor.loops)-1], outerSite
	if len(p.cursor.loops) > 0 {
		p.cursor.innermost().stmt.Steps += l.stmt.Steps
	}
	return jumps
}

// withJumps gives break and continue an end to go to. After that, what a turn has assigned is not known.
func (l *scriptLoop) withJumps(turns int64, turn func(i int64) (jumps bool)) {
	vs := l.pass.variables
	defer l.forgetWritten()()
	l.Scope(func(end *nest.Stmt) {
		l.stmt = end
		for i := range turns {
			before := vs.mark()
			l.Scope(func(end *nest.Stmt) {
				l.iteration = end
				turn(i)
			})
			l.Node = l.syntax
			l.requireStableTypes()
			vs.undo(before)
		}
	})
}

// forgetWritten comes before a body that may run any number of times.
func (l *scriptLoop) forgetWritten() (thaw func()) {
	thaw = l.function.forget(l.syntax.Kids[1], l.function.names.Loop(l.syntax))
	for _, name := range l.syntax.LoopVariables() {
		l.pass.variables.freeze(l.function.variable(name), true, false, nil)
	}
	return thaw
}

func (l *scriptLoop) ramp(call *lang.Node) (count nest.Reg, next item) {
	r := l.function.wholeRamp(call)
	if l.index != 0 {
		l.start, l.step, l.count = l.Result(ir.I64), l.Result(ir.I64), l.Result(ir.I64)
		l.Set(l.start, r.First)
		l.Set(l.step, r.Step)
		l.Set(l.count, r.Count)
	}
	return r.Count, func(index nest.Reg) emit.Operand {
		x := l.pass.builtins.Element(r, index)
		if l.counter != 0 && !resolve.ContainsOwn(l.syntax, func(n *lang.Node) bool { return isLoopJump(n) || n.Kind == lang.Return }) {
			l.pass.guards.noteCounter(counter{l, x, r.First, l.Op(ops.Add, r.First, l.Op(ops.Mul, l.Op(ops.Sub, r.Count, l.Int(1)), r.Step))})
		}
		return emit.Operand{Number: l.pass.numbers.Integer(x)}
	}
}

// over is for a loop over anything but a range.
func (l *scriptLoop) over(source emit.Operand) (count nest.Reg, next item) {
	if holdsList(source) && !resolve.IsParallel(l.syntax) {
		l.facts().isUnrolled = true
	} else {
		source = l.function.inArrays(source)
	}
	if l.Domain != nil && !holdsList(source) {
		l.RefuseUnless(source.Array != nil && !source.Array.Element)
		return l.function.itemsIn(source)
	}
	// A variable of its own keeps the array as it is, whatever the loop writes.
	l.source = &variable{name: fmt.Sprint("the source at ", l.syntax.Kids[0].Offset), function: l.function}
	l.pass.variables.writable(l.source)
	l.pass.variables.assign(l.source, source)()
	if l.index != 0 {
		l.pass.program.hidden = append(l.pass.program.hidden, l.source.withFields()...)
	}
	return l.function.itemsIn(l.pass.variables.read(l.source))
}

// iterate lowers the loop around a body. A while loop has no items.
func (l *scriptLoop) iterate(from, to nest.Reg, next item) {
	p := l.pass
	n, firstAccess, outerSite := l.syntax, len(p.accesses.all), p.cursor.site
	note := len(p.program.Notes)
	p.program.Notes = append(p.program.Notes, Note{At: fault.Site{Source: l.function.source, Offset: n.Offset}})
	defer l.forgetWritten()()
	before := p.variables.mark()
	watchIteration, endWatch := p.accesses.races.watchLoop(l)
	l.Loop(nest.Serial, from, to, func(s *nest.Stmt) {
		l.stmt, l.counter, p.cursor.loops, p.cursor.exit = s, s.Dst, append(p.cursor.loops, l), 0
		p.mayHaveWritten()
		s.Exit = p.guards.exit()
		if l.index != 0 {
			l.Set(l.index, s.Dst)
		}
		if l.function.depth == 0 {
			p.beginStatement()
		}
		if n == p.root.Node && !l.InKernel {
			p.variables.moveResized()
		}
		watchIteration(l.beginIteration(next))
		l.Scope(func(end *nest.Stmt) {
			l.iteration = end
			l.function.statements(n.Kids[1].Kids)
		})
		for _, check := range l.atEnd {
			check()
		}
		l.Node = n
		l.requireStableTypes()
		p.cursor.loops = p.cursor.loops[:len(p.cursor.loops)-1]
	})
	endWatch()
	p.variables.undo(before)
	p.cursor.site = outerSite
	if l.InKernel {
		p.accesses.findUnproved(l, firstAccess)
	}
	l.findDependence(p.accesses.all[firstAccess:])
	if l.IsDifferentiated && !resolve.IsParallel(n) && slices.ContainsFunc(l.lasting(), mayHaveDerivative) {
		l.serialise("a derivative passes from its last iteration")
	}
	if l.dependence == "" && l.Domain == nil {
		l.stmt.Order = nest.Independent
		if !resolve.IsParallel(n) {
			l.stmt.LiveOuts = l.liveOuts()
		}
	}
	p.program.Notes[note].Loop, p.program.Notes[note].Dependence = l.stmt, l.dependence
	if l.function.isStd() {
		p.program.Notes = slices.Delete(p.program.Notes, note, note+1)
	}
}

// requireStableTypes refuses a body that leaves a variable in another form than its first read expects.
func (l *scriptLoop) requireStableTypes() {
	var changed []string
	retries := false
	for v, expected := range l.expects {
		if now := v.state.slot; now != nil && now != expected {
			changed = append(changed, v.name)
			retries = v.generalise() || retries
		}
	}
	if retries {
		panic(restart{})
	}
	if changed != nil {
		l.Refuse("%s changes its type or shape from one iteration to the next", slices.Min(changed))
	}
}

func (l *scriptLoop) beginIteration(next item) emit.Operand {
	if next == nil {
		holds := l.pass.numbers.Truth(l.function.operand(l.syntax.Kids[0]))
		l.If(holds, func() {}, l.breakOut)
		l.dependence = "it is a while loop"
		return emit.Operand{}
	}
	x := next(l.stmt.Dst)
	l.function.assignPattern(l.syntax, x)
	return x
}

// assignPattern gives the variables of a for loop the parts of an item.
func (f *function) assignPattern(loop *lang.Node, item emit.Operand) {
	names := loop.LoopVariables()
	for i, x := range f.match(loop.Pattern(), item, nil) {
		v := f.variable(names[i])
		if x.Number != nil && x.Number.Native && v.written {
			f.pass.known.learn(&v.indexes)
			integer, _ := x.Number.Whole()
			f.Label(integer, v.name)
		}
		f.pass.variables.assign(v, x)()
	}
}

func (l *scriptLoop) breakOut() {
	if resolve.IsParallel(l.syntax) {
		l.Refuse("break cannot end a parallel for, whose iterations run at once; continue ends one of them")
	}
	l.serialise("it may end early")
	if len(l.pass.cursor.loops) == 1 && !l.InKernel {
		l.Set(l.pass.program.broken, l.Int(1))
	}
	l.Break(l.stmt)
}

// findDependence looks for a way in which one iteration depends on another.
func (l *scriptLoop) findDependence(accesses []nest.Access) {
	carried := &l.function.names.Loop(l.syntax).Carried
	for _, v := range sortedVariables(l.assigned) {
		// A function may read a variable of the loop's frame too, which the resolver does not see.
		if v.function == l.function && (carried.Has(v.root().name) || (l.readsEarlier[v] && !slices.Contains(l.syntax.LoopVariables(), v.root().name))) {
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
	byBuffer := map[int][]nest.Access{}
	for _, a := range accesses {
		if !l.private[a.Buffer] {
			byBuffer[a.Buffer] = append(byBuffer[a.Buffer], a)
		}
	}
	for _, buffer := range slices.Sorted(maps.Keys(byBuffer)) {
		shared := byBuffer[buffer]
		found := slices.ContainsFunc(shared, func(a nest.Access) bool { return a.Writes })
		if found && len(shared) <= mostAccesses {
			_, found = l.Dependence(l.stmt, shared)
		}
		if found {
			l.serialise("they may touch the same elements of " + l.Nest.Buffers[buffer].Name)
			return
		}
	}
}

func sortedVariables(set map[*variable]bool) []*variable {
	return slices.SortedFunc(maps.Keys(set), func(a, b *variable) int { return cmp.Compare(a.flag, b.flag) })
}

func mayHaveDerivative(v *variable) bool {
	return slices.ContainsFunc(v.slots, func(s *slot) bool {
		return s.storage != inRegister || (s.typ > ir.I64 && (v.fraction || s.typed || s.typ.IsComplex()))
	})
}

// lasting lists the variables that the loop assigns, and that are read after it.
func (l *scriptLoop) lasting() []*variable {
	return slices.DeleteFunc(sortedVariables(l.assigned), func(v *variable) bool {
		isOwn := v.function == l.function && (v.reference != nil || v.function.depth > 0 || l.function.private[v.root().name] == v.root())
		return !isOwn || !l.function.scope.ReadsAfter(l.syntax, v.root().name)
	})
}

func (l *scriptLoop) liveOuts() (liveOuts []nest.LiveOut) {
	for _, v := range l.lasting() {
		liveOuts = append(liveOuts, l.pass.variables.liveOut(v))
	}
	return liveOuts
}
