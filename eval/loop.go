package eval

import (
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/compiled"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang"
)

// loop is a for or a while statement. It runs step by step wherever package compiled leaves iterations to it.
type loop struct {
	in       *Interpreter
	at       fault.Site
	node     *lang.Node
	compiled *compiled.Loop
	inner    map[*lang.Node]resumable // what lies inside, at any depth

	sequence func(*value.Frame) lower.Sequence
	sourceAt fault.Site
	counter  *variable               // of a for loop
	holds    func(*value.Frame) bool // of a while loop
	body     statement
	carried  []*variable
}

func (c *compiler) loop(n *lang.Node) *loop {
	if c.resumable == nil {
		c.resumable = map[*lang.Node]resumable{}
		defer func() { c.resumable = nil }()
	}
	in := c.in
	l := &loop{in: in, at: c.site(n), sourceAt: c.site(n.Kids[0]), node: n, inner: c.resumable}
	l.compiled = compiled.New(&in.world, compiled.Mode(in.options.Loops), lower.Loop{Node: n, Source: c.source, Names: c.names, Scope: c.scope})
	if n.Kind == lang.For {
		l.counter, l.sequence = c.variable(n.Text), c.sequence(n.Kids[0])
	} else {
		l.holds = c.condition(n.Kids[0])
		l.sequence = func(*value.Frame) lower.Sequence { return lower.Sequence{Ramp: builtin.Ramp{Count: nest.Endless}} }
	}
	usage, outer := c.names.Loop(n), c.passing
	c.passing = nil
	for name := range usage.Writes.All() {
		if !usage.Carried.Has(name) {
			c.passing = append(c.passing, c.variable(name))
		}
	}
	l.body, c.passing = c.block(n.Kids[1]), outer
	for name := range usage.Carried.All() {
		l.carried = append(l.carried, c.variable(name))
	}
	c.resumable[n] = resumable{loop: l}
	return l
}

// sequence compiles what a for loop goes over. A call of the built-in range needs no array.
func (c *compiler) sequence(n *lang.Node) func(*value.Frame) lower.Sequence {
	in, at, counted, source := c.in, c.site(n), c.countedRange(n), c.expression(n)
	return func(f *value.Frame) lower.Sequence {
		if r, isRange := counted(f); isRange {
			return lower.Sequence{Ramp: r}
		}
		x := value.Hold(in.context.Device, source(f))
		return lower.Sequence{Ramp: builtin.Ramp{Count: value.CountItems(at, x.Primal().Settled())}, Array: x}
	}
}

func (l *loop) run(f *value.Frame) flow { return l.runFrom(f, l.sequence(f), 0) }

func (l *loop) runFrom(f *value.Frame, s lower.Sequence, next int) flow {
	dev := l.in.device()
	if l.in.tracer.Active() { // compiled code keeps no tape
		if l.steps(f, s, next, s.Count) == returnResult {
			return returnResult
		}
		return proceed
	}
	for checkpoint := dev.Checkpoint(); next < s.Count; {
		l.in.run.poll(l.at)
		out, err := l.compiled.Run(&lower.Entry{Frame: f, Sequence: s, Next: next})
		l.at.Check(err)
		var then flow
		switch {
		case out.Ended:
			then = breakLoop
		case out.Exit != nil:
			l.in.releaseAllBut(checkpoint, out.Levels)
			then, next = l.resume(f, out.Exit.Path[1:], out.Exit.AtHead, out.Levels), out.Levels[0].Index+1
		case out.Steps == 0:
			next = out.Next
		default:
			dev.ReleaseSince(checkpoint)
			then, next = l.steps(f, s, next, next+out.Steps), next+out.Steps
		}
		dev.ReleaseSince(checkpoint)
		if then == breakLoop {
			break
		} else if then == returnResult {
			return then
		}
	}
	return proceed
}

// steps interprets some iterations, and says why it ended early, if it did.
func (l *loop) steps(f *value.Frame, s lower.Sequence, from, to int) flow {
	if s.Array.Kind != value.UndefinedKind {
		checkpoint := l.in.device().Checkpoint()
		for item := range l.in.tracer.Items(l.sourceAt, s.Array, from, to) {
			value.Store(l.counter.cell(f), item)
			l.in.device().ReleaseSince(checkpoint)
			if next := l.iterate(f); next != proceed {
				return next
			}
		}
		return proceed
	}
	for i := from; i < to; i++ {
		if l.counter != nil {
			value.Store(l.counter.cell(f), value.Number(s.Element(i)))
		} else if !l.holds(f) {
			return breakLoop
		}
		if next := l.iterate(f); next != proceed {
			return next
		}
	}
	return proceed
}

func (l *loop) iterate(f *value.Frame) flow {
	l.in.run.poll(l.at)
	return l.endIteration(f, l.body(f))
}

// endIteration has the device compute what the next iteration starts from, so that graphs do not pile up.
func (l *loop) endIteration(f *value.Frame, next flow) flow {
	if next == breakLoop || next == returnResult {
		return next
	}
	var room [8]*graph.Array
	pending := room[:0]
	for _, v := range l.carried {
		if x := v.cell(f).Primal(); x.Kind == value.ArrayKind && !x.Array().Stored() {
			pending = append(pending, x.Array())
		}
	}
	if len(pending) > 0 {
		l.at.Check(l.in.device().EndIteration(pending))
	}
	return proceed
}

// countedRange compiles a test of whether n calls the built-in range, which then needs no array.
func (c *compiler) countedRange(n *lang.Node) func(*value.Frame) (builtin.Ramp, bool) {
	in, rangeRow := c.in, c.in.context.Library.Range
	if n.Kind != lang.Call || n.Kids[0].Kind != lang.Name || in.context.Library.Find(n.Kids[0].Text) != rangeRow ||
		n.Kids[len(n.Kids)-1].Kind == lang.Keyword {
		return func(*value.Frame) (builtin.Ramp, bool) { return builtin.Ramp{}, false }
	}
	s, callee, arguments := c.callSite(n, n.Kids[1:]), c.callee(n.Kids[0]), c.operands(n.Kids[1:])
	return func(f *value.Frame) (builtin.Ramp, bool) {
		if callee(f).builtin != rangeRow {
			return builtin.Ramp{}, false
		}
		defer in.device().ReleaseSince(in.device().Checkpoint())
		args := in.run.push(arguments, f)
		defer in.run.pop(args)
		return builtin.ReadRamp(in.context.Bind(&s.CallSite, rangeRow, args)), true
	}
}
