package lower

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// parallelRoot lowers a parallel for.
func (p *pass) parallelRoot() {
	p.beginKernel()
	n, shadows := p.root.Node, &shadowMemory{Builder: p.Builder, arrays: p.arrays}
	p.program.iterations = p.Input(ir.I64, "")
	if p.style == RaceChecking {
		p.accesses.races = &raceDetector{
			Builder: p.Builder, shadows: shadows, guards: p.guards, cursor: p.cursor, known: p.known,
			clock: p.Variable(ir.F64, "clock"), records: map[arrayUse]int{},
		}
	}
	p.Promise(p.program.iterations, 0, nest.Endless)
	for _, name := range append(slices.Collect(p.root.Names.Loop(n).Writes.All()), n.LoopVariables()...) {
		p.classify(name)
	}
	if p.style == Marking || p.style == Comparing {
		p.accesses.marker = &marker{Builder: p.Builder, arrays: p.arrays, shadows: shadows, cursor: p.cursor, known: p.known, program: p.program, root: p.root}
		p.accesses.marker.beginCount()
	}
	loop, next := p.top.newLoop(n), p.rootItem()
	item := func(index nest.Reg) emit.Operand {
		loop.counter, p.program.index = index, index
		p.streams.beginItem(index)
		for _, name := range slices.Sorted(maps.Keys(p.top.private)) {
			if v := p.top.private[name]; v.flagRead {
				p.Set(v.flag, p.Int(holdsNothing))
			}
		}
		x := next(index)
		if p.program.ramp.whole {
			now, first := p.numbers.AsInteger(x.Number), p.numbers.AsInteger(next(p.Int(0)).Number)
			last := p.numbers.AsInteger(next(p.Op(ops.Sub, p.program.iterations, p.Int(1))).Number)
			p.guards.noteCounter(counter{loop, now, first, last})
		}
		return x
	}
	if len(p.program.Totals) == 0 {
		loop.iterate(p.program.From, p.program.To, item)
		loop.stmt.Order = nest.Independent
	} else {
		p.inChunks(loop, item)
	}
	if p.accesses.marker != nil {
		p.accesses.marker.planMarks()
	}
	p.gatherResults()
}

// classify finds whether a name that the loop writes is private, a total, or an outer array.
func (p *pass) classify(name string) {
	n := p.root.Node
	if p.top.private[name] != nil {
		return
	}
	v := p.top.variable(name)
	outer := p.outer.valueOf(v)
	p.outer.relyOnKind(v)
	isCounter := countsBy(n, name)
	replaces := p.top.findWrite(n, name, func(s *lang.Node) bool { return s.Kind == lang.Assign && s.Text == "" })
	switch {
	case outer.IsScalar() && !isCounter:
		p.top.refuseOtherWrites(n, name)
		p.newTotal(v)
	case outer.Kind == value.ArrayKind && !isCounter && replaces == nil:
		p.share(v)
	case isRecord(outer) && !isCounter && replaces == nil:
		for _, item := range p.variables.changedItems(v) {
			p.classifyItem(item)
		}
	default:
		p.top.private[name] = &variable{name: name, function: p.top}
		p.variables.writable(p.top.private[name])
	}
}

// classifyItem is classify for an item of an outer list or table, which is never private.
func (p *pass) classifyItem(v *variable) {
	outer := p.outer.valueOf(v)
	p.outer.relyOnKind(v)
	switch {
	case outer.IsScalar():
		p.newTotal(v)
	default:
		p.share(v)
	}
}

func (env *environment) relyOnKind(v *variable) {
	r := v.reference
	r.read, r.like, r.isTraced = true, signatureOf(env.valueOf(v), true, false), env.program.cells[r.number].Kind == value.TracedKind
}

// share lets the iterations write an outer array.
func (p *pass) share(v *variable) {
	p.variables.writable(v)
	v.loaded = true
	p.program.outputs = append(p.program.outputs, output{v, true})
	p.variables.load(v, p.Initialize)
}

// countsBy reports whether a name is a variable of a loop, or of one inside it, or of a catch there.
func countsBy(loop *lang.Node, name string) bool {
	return resolve.ContainsOwn(loop, func(n *lang.Node) bool {
		return slices.Contains(n.LoopVariables(), name) || (n.Kind == lang.Try && n.Text == name)
	})
}

// findWrite gives the first statement that gives a name a whole new value without combining, and passes a test.
func (f *function) findWrite(loop *lang.Node, name string, test func(*lang.Node) bool) (found *lang.Node) {
	isName := func(n *lang.Node) bool { return n.Kind == lang.Name && n.Text == name }
	resolve.ContainsOwn(loop.Kids[1], func(n *lang.Node) bool {
		writes := (n.Kind == lang.Assign && slices.ContainsFunc(n.Kids[0].Kids, isName)) || (f.pass.world.writesReceiver(n) && isName(n.Kids[0]))
		if code, _ := f.combination(n); writes && code == ops.None && test(n) {
			found = n
		}
		return found != nil
	})
	return found
}

func (f *function) refuseOtherWrites(loop *lang.Node, name string) {
	if write := f.findWrite(loop, name, func(*lang.Node) bool { return true }); write != nil {
		f.Node = write
		f.pass.variables.refuseReplacing(name)
	}
}

func (vs *variables) refuseReplacing(total string) {
	vs.Refuse("%[1]s is a number from outside the parallel for, so it takes only +=, -=, %[1]s = min(%[1]s, ...) and max; "+
		"for a value of the iteration's own, use a new name", total)
}

// enterParallel is for a parallel for inside a kernel.
func (f *function) enterParallel(n *lang.Node) {
	if !f.InKernel {
		f.Unsupported("a parallel for, which is compiled by itself,")
	}
	for name := range f.names.Loop(n).Writes.All() {
		if s := f.variable(name).state.slot; s != nil && s.storage == inRegister && !countsBy(n, name) {
			f.refuseOtherWrites(n, name)
		}
	}
}

// findParallelDependence takes iterations as independent, which findUnproved sees to. Where they may combine
// into one element, the root's do so atomically. Those of an inner loop run in order if that spares it.
func (l *scriptLoop) findParallelDependence(accesses []nest.Access) {
	isRoot := l.syntax == l.pass.root.Node
	if isRoot {
		l.dependence = ""
	}
	for _, out := range l.pass.program.outputs {
		buffer := out.slots[0].buffer.Index
		own := slices.DeleteFunc(slices.Clone(accesses), func(a nest.Access) bool { return a.Buffer != buffer || !a.Writes })
		if _, meet := l.Dependence(&nest.Stmt{Dst: l.counter}, own); meet && out.combined && isRoot {
			l.pass.known.learn(&out.atomic)
		} else if meet && out.combined && !out.atomic {
			l.serialise("they add to the same elements of " + out.name)
		}
	}
	private := slices.DeleteFunc(slices.Clone(accesses), func(a nest.Access) bool {
		return l.private[a.Buffer] || l.Nest.Buffers[a.Buffer].Owned
	})
	if buffer, meet := l.Dependence(l.stmt, private); meet && !isRoot {
		l.serialise("they may touch the same elements of " + l.Nest.Buffers[buffer].Name)
	}
}
