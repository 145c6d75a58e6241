package cpu

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/machine"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/vector"
)

// A routine's frame starts with the nest's registers, two words each. These words follow, and then each buffer's address.
const (
	fromWord = iota // the range of the outermost loop
	toWord
	exitWord
	workerWord
	stoppedWord   // Go's answer to a poll
	stackWord     // of a recursion
	splitFromWord // the work from which a loop without a reduction is split
	splitWorkWord // the work of an iteration of the loop that is, and its range
	splitStartWord
	splitEndWord
	bufferWords
)

// layout places those words for one nest.
type layout int

func layoutOf(n *nest.Nest) layout { return layout(2 * len(n.Registers)) }

func (l layout) word(which int) int { return int(l) + which }

// request is why the code has returned to Go: for a Call, to have a loop split, or else for a poll.
type request struct {
	call  *nest.Stmt
	split *split
}

// lowering writes one loop of a nest as a function: the root, or a loop that is split.
type lowering struct {
	*nest.Nest
	layout
	iterations
	target    machine.Target
	top       *nest.Stmt
	values    []operand
	variables []vector.ElementVar
	buffers   []vector.Address
	ends      map[*nest.Stmt]vector.Label
	exits     map[int]vector.Label
	assumed   map[*nest.Stmt]bool // the guards that are known to hold
	fuel      vector.Var
	requests  []request // a signal is one more than the place here
	recursion recursion
	wide      *wideLoop // the one that is being written, if any
}

func lower(n *nest.Nest, top *nest.Stmt, shared []nest.Reg, target machine.Target) (*lir.Function, []request) {
	l := &lowering{
		Nest: n, layout: layoutOf(n), target: target, top: top, requests: []request{{}},
		values: make([]operand, len(n.Registers)), variables: make([]vector.ElementVar, len(n.Registers)),
		ends: map[*nest.Stmt]vector.Label{}, exits: map[int]vector.Label{}, assumed: map[*nest.Stmt]bool{},
	}
	b := vector.NewBuilder(target.VectorBytes(), l.word(bufferWords+len(n.Buffers)))
	l.iterations, l.fuel = iterations{b, 1}, b.Var(b.Word(fuel)).Global()
	for i := range n.Buffers {
		l.buffers = append(l.buffers, l.argument(bufferWords+i).Address())
	}
	l.declareVariables(shared)
	b.Block(func(done vector.Label) {
		l.loop(top, l.argument(fromWord), l.argument(toWord))
		for _, exit := range slices.Sorted(maps.Keys(l.exits)) {
			b.Jump(done)
			b.Mark(l.exits[exit])
			b.Frame(l.word(exitWord)).Store(b.Word(exit))
		}
	})
	return b.Finish(), l.requests
}

func (l *lowering) argument(which int) vector.Value { return l.b.Argument(vector.Word, l.word(which)) }

// declareVariables takes one without a name, such as the accumulator of a reduction, to be set before it is read.
func (l *lowering) declareVariables(shared []nest.Reg) {
	for _, r := range shared {
		if l.variables[r].Re.IsZero() && l.Registers[r].Role == nest.Variable {
			l.variables[r] = l.b.SharedElement(l.Type(r), 2*int(r))
		}
	}
	if l.Recursion != nil {
		for _, r := range l.Recursion.Parameters {
			l.declare(r, true)
		}
		l.declare(l.Recursion.Result, true)
		l.startRecursion()
	}
	for s := range nest.All(l.top) {
		l.declare(s.Dst, l.Registers[s.Dst].Name != "")
	}
}

func (l *lowering) declare(r nest.Reg, fromFrame bool) {
	if l.Registers[r].Role != nest.Variable || !l.variables[r].Re.IsZero() {
		return
	}
	first := l.b.ElementArgument(l.Type(r), 2*int(r))
	l.variables[r] = l.b.UnsetElement(first)
	if fromFrame {
		l.variables[r].Set(first)
	}
}

// operand takes a register that the loop does not set from the frame.
func (l *lowering) operand(r nest.Reg) operand {
	switch register := &l.Registers[r]; {
	case !l.variables[r].Re.IsZero():
		return operand{Element: l.variables[r].Get()}
	case l.values[r].Lanes() > 0:
	case register.Role == nest.Constant:
		l.values[r].Element = l.b.Scalar(register.Type, register.Value)
	default:
		l.values[r].Element = l.b.ElementArgument(register.Type, 2*int(r))
	}
	return l.values[r]
}

func (l *lowering) element(r nest.Reg) vector.Element { return l.spread(l.operand(r)) }

func (l *lowering) value(r nest.Reg) vector.Value { return l.element(r).Re }

func (l *lowering) assign(r nest.Reg, x operand) {
	if v := l.variables[r]; v.Re.IsZero() {
		l.values[r] = x
	} else if l.wide.isMasked() {
		v.Set(v.Get().Where(l.wide.active.Get(), l.spread(x)))
	} else {
		v.Set(l.spread(x))
	}
}

// exit is where to go to leave by an exit. Wide code has the plain loop do its iterations again, which finds the first that leaves.
func (l *lowering) exit(number int) vector.Label {
	if l.wide != nil && !l.IsReplay {
		return l.wide.giveUp
	}
	if _, known := l.exits[number]; !known {
		l.exits[number] = l.b.Label()
	}
	return l.exits[number]
}

func (l *lowering) signal(r request) {
	l.requests = append(l.requests, r)
	l.b.Signal(len(l.requests))
}

func (l *lowering) spend(work vector.Value) { l.fuel.Set(l.fuel.Get().Sub(work)) }

// poll returns to Go about every millisecond, and leaves by an exit if that finds an interrupt.
func (l *lowering) poll(weight int64, exit int) {
	l.spend(l.b.Word(int(weight)))
	l.b.Rarely(l.fuel.Get().Below(0), func() {
		l.b.Signal(1)
		l.fuel.Set(l.b.Word(fuel))
		l.b.JumpUnless(l.b.Frame(l.word(stoppedWord)).Load(vector.Word, 1).Is(0), l.exit(exit))
	})
}

// polls reports whether a loop can be interrupted. One that is split cannot, since its ranges end in any order.
func (l *lowering) polls(s *nest.Stmt) bool {
	return s.OfScript() && s != l.TimeLoop && l.top == l.Root
}

func (l *lowering) block(block []*nest.Stmt) {
	if l.wide != nil {
		l.wideBlock(block)
		return
	}
	for _, s := range block {
		l.statement(s)
	}
}

func (l *lowering) statement(s *nest.Stmt) {
	b := l.b
	switch s.Kind {
	case nest.Store:
		l.store(l.Buffers[s.Buffer].Type, l.buffers[s.Buffer], l.operand(s.Args[0]), l.element(s.Args[1]))
	case nest.Guard:
		if l.isTested(s) {
			b.JumpIf(l.wide.among(l.value(s.Args[0]).Not()), l.exit(s.Exit))
		}
	case nest.If:
		l.branch(s)
	case nest.Break:
		b.Jump(l.ends[s.Target])
	case nest.Scope:
		if l.Recursion != nil && s == l.Recursion.Body {
			l.function(s)
			return
		}
		l.within(s, func() { l.block(s.Body) })
	case nest.Loop:
		l.loop(s, l.value(s.Args[0]), l.value(s.Args[1]))
	case nest.Recurse:
		l.recurse(s)
	case nest.Call:
		const weight = 100
		l.signal(request{call: s})
		l.assign(s.Dst, operand{Element: b.Frame(2*int(s.Dst)).LoadElements(ir.Bool, 1)})
		l.spend(b.Word(weight))
	default:
		l.assign(s.Dst, l.computed(s))
	}
}

// within writes a statement that a Break can leave.
func (l *lowering) within(s *nest.Stmt, fill func()) {
	l.b.Block(func(end vector.Label) {
		l.ends[s] = end
		fill()
	})
}

// computed takes a statement that only gives a value.
func (l *lowering) computed(s *nest.Stmt) operand {
	t := l.Type(s.Dst)
	switch s.Kind {
	case nest.Copy:
		return l.operand(s.Args[0])
	case nest.Convert:
		return l.convert(l.operand(s.Args[0]), l.Type(s.Args[0]), t)
	case nest.Below:
		return plain(l.value(s.Args[0]).Within(l.value(s.Args[1])))
	case nest.Uniform:
		return l.uniform(t, l.value(s.Args[0]), l.value(s.Args[1]), l.operand(s.Args[2]))
	case nest.Load:
		return l.load(t, l.buffers[s.Buffer], l.operand(s.Args[0]))
	case nest.Worker:
		return plain(l.argument(workerWord))
	case nest.Combine:
		return l.apply(s.Op, t, l.operand(s.Dst), l.operand(s.Args[0]))
	}
	args := make([]operand, len(s.Args))
	for i, arg := range s.Args {
		args[i] = l.operand(arg)
	}
	return l.apply(s.Op, l.WorkingType(s), args...)
}

func (l *lowering) branch(s *nest.Stmt) {
	holds := l.value(s.Args[0])
	switch {
	case l.wide == nil && l.canIfConvert(s):
		l.ifConvert(s, holds)
	case s.Rare && len(s.Else) == 0:
		l.b.Rarely(holds, func() { l.block(s.Body) })
	default:
		l.b.IfElse(holds, func() { l.block(s.Body) }, func() { l.block(s.Else) })
	}
}

// mostUnrolled statements of a loop whose length is a constant are written out for each iteration.
const mostUnrolled = 256

func (l *lowering) loop(s *nest.Stmt, from, to vector.Value) {
	b := l.b
	l.within(s, func() {
		if count, known := to.Known(); known && s != l.top && l.canUnroll(s, int64(count)) {
			l.spend(b.Word(int(int64(count) * s.Weight())))
			for i := range int(count) {
				l.values[s.Dst] = plain(b.Word(i))
				l.block(s.Body)
			}
			return
		}
		write := func() { l.counted(s, from, to) }
		l.withoutGuards(s, from, to, write)
		write()
	})
}

func (l *lowering) counted(s *nest.Stmt, from, to vector.Value) {
	counter := l.b.Var(from)
	if l.wide == nil && s != l.top && l.top == l.Root && s.CanSplit() && !l.hasGuards(s) {
		l.splitIfLong(s, counter, to)
	}
	if !s.OfScript() && s != l.top {
		l.spend(to.Sub(counter.Get()).Times(float64(s.Weight())))
	}
	if l.wide == nil && s.Parallel() && !l.MayRace {
		l.vectorize(s, counter, to)
	}
	l.b.Advance(counter, to, 1, func(i vector.Value) {
		l.values[s.Dst] = plain(i)
		if l.polls(s) {
			l.poll(s.Weight(), s.Exit)
		}
		l.block(s.Body)
	})
}

func (l *lowering) canUnroll(s *nest.Stmt, count int64) bool {
	size := int64(0)
	for range nest.All(s.Body...) {
		size++
	}
	isShort := count <= fewLanes || (!s.Parallel() && count <= mostUnrolled)
	return isShort && count >= 0 && count*size <= mostUnrolled && s != l.TimeLoop && !nest.Has(s.Body, nest.Loop, nest.Recurse, nest.Call) && l.Recursion == nil
}
