package lower

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// parallelRoot lowers a parallel for.
func (l *lowerer) parallelRoot() {
	l.beginKernel()
	n := l.loop.Node
	l.iterations = l.Input(ir.I64, "")
	if l.style == RaceChecking {
		l.kernel.races = l.newRaces()
	}
	l.Promise(l.iterations, 0, nest.Endless)
	for _, name := range append(slices.Collect(l.loop.Names.Loop(n).Writes.All()), n.Text) {
		l.classify(name)
	}
	if l.style == Marking || l.style == Comparing {
		l.beginCount()
	}
	loop, next := l.newLoop(n), l.rootItem()
	item := func(index nest.Reg) operand {
		loop.counter, l.Program.index = index, index
		l.beginItem(index)
		for _, name := range slices.Sorted(maps.Keys(l.kernel.private)) {
			if v := l.kernel.private[name]; v.flagRead {
				l.Set(v.flag, l.Int(-1))
			}
		}
		x := next(index)
		if l.ramp.whole {
			l.noteCounter(counter{loop, l.asInteger(x.number), l.asInteger(next(l.Int(0)).number), l.asInteger(next(l.Op(ops.Sub, l.iterations, l.Int(1))).number)})
		}
		return x
	}
	if len(l.Totals) == 0 {
		l.iterate(loop, l.From, l.To, item)
		loop.Order = nest.Independent
	} else {
		l.inChunks(loop, item)
	}
	if l.style == Marking || l.style == Comparing {
		l.planMarks()
	}
	l.gatherResults()
}

// classify finds whether a name that the loop writes is private, a total, or an outer array.
func (l *lowerer) classify(name string) {
	n := l.loop.Node
	if l.kernel.private[name] != nil {
		return
	}
	v := l.variable(name)
	outer := l.valueOf(v)
	v.reference.read, v.reference.like = true, signatureOf(outer, true, false)
	isCounter := resolve.Contains(n, func(inner *lang.Node) bool { return inner.Kind == lang.For && inner.Text == name })
	replaces := l.findWrite(n, name, func(s *lang.Node) bool { return s.Kind == lang.Assign && s.Text == "" })
	switch {
	case outer.Kind == value.TracedKind && !isCounter && (replaces == nil || outer.Primal().Kind != value.ArrayKind):
		l.refuseTraced(v)
	case outer.IsScalar() && !isCounter:
		l.refuseOtherWrites(n, name)
		l.newTotal(v)
	case outer.Kind == value.ArrayKind && !isCounter && replaces == nil:
		l.writable(v)
		v.loaded = true
		l.outputs = append(l.outputs, output{v, true})
		l.load(v, l.Initialize)
	default:
		l.kernel.private[name] = &variable{name: name, frame: l.frame}
		l.writable(l.kernel.private[name])
	}
}

// findWrite gives the first statement that gives a name a whole new value without combining, and passes a test.
func (l *lowerer) findWrite(loop *lang.Node, name string, test func(*lang.Node) bool) (found *lang.Node) {
	isName := func(n *lang.Node) bool { return n.Kind == lang.Name && n.Text == name }
	resolve.Contains(loop.Kids[1], func(n *lang.Node) bool {
		writes := (n.Kind == lang.Assign && slices.ContainsFunc(n.Kids[0].Kids, isName)) || (l.writesReceiver(n) && isName(n.Kids[0]))
		if code, _ := l.combination(n); writes && code == ops.None && test(n) {
			found = n
		}
		return found != nil
	})
	return found
}

func (l *lowerer) refuseOtherWrites(loop *lang.Node, name string) {
	if write := l.findWrite(loop, name, func(*lang.Node) bool { return true }); write != nil {
		l.node = write
		l.refuse("%[1]s is a number from outside the parallel for, so it takes only +=, -=, %[1]s = min(%[1]s, ...) and max; "+
			"for a value of the iteration's own, use a new name", name)
	}
}

// enterParallel is for a parallel for inside a kernel.
func (l *lowerer) enterParallel(n *lang.Node) {
	if l.kernel == nil {
		l.unsupported("a parallel for, which is compiled by itself,")
	}
	for name := range l.frame.names.Loop(n).Writes.All() {
		isCounter := resolve.Contains(n, func(inner *lang.Node) bool { return inner.Kind == lang.For && inner.Text == name })
		if s := l.states[l.variable(name)].slot; s != nil && s.storage == inRegister && !isCounter {
			l.refuseOtherWrites(n, name)
		}
	}
}

// findParallelDependence takes iterations as independent, which findDoubts sees to. Where they may combine into one element,
// the root's do so atomically. Those of an inner loop run in order if that spares it.
func (l *lowerer) findParallelDependence(loop *scriptLoop, accesses []nest.Access) {
	isRoot := loop.node == l.loop.Node
	if isRoot {
		loop.dependence = ""
	}
	for _, out := range l.outputs {
		buffer := out.slots[0].buffer.index
		own := slices.DeleteFunc(slices.Clone(accesses), func(a nest.Access) bool { return a.Buffer != buffer || !a.Writes })
		if _, meet := l.Conflict(&nest.Stmt{Dst: loop.counter}, own); meet && out.combined && isRoot {
			l.learn(&out.atomic)
		} else if meet && out.combined && !out.atomic {
			loop.serialise("they add to the same elements of " + out.name)
		}
	}
	private := slices.DeleteFunc(slices.Clone(accesses), func(a nest.Access) bool {
		return loop.private[a.Buffer] || l.Builder.Nest.Buffers[a.Buffer].Owned
	})
	if buffer, meet := l.Conflict(loop.Stmt, private); meet && !isRoot {
		loop.serialise("they may touch the same elements of " + l.Builder.Nest.Buffers[buffer].Name)
	}
}
