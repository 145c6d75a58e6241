package eval

import (
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/lang"
)

// loop is what the kinds of loop share.
type loop struct {
	in      *Interpreter
	at      fault.Site
	body    statement
	carried []*variable
}

func (c *compiler) loop(n *lang.Node) *loop {
	l := &loop{in: c.in, at: c.site(n), body: c.block(n.Kids[1])}
	for name := range c.names.Loop(n).Carried.All() {
		l.carried = append(l.carried, c.variable(name))
	}
	return l
}

// iterate runs the body once. If the loop is over, next says where to go.
func (l *loop) iterate(f *value.Frame, state *graph.Loop) (next flow, over bool) {
	l.in.run.poll(l.at)
	switch l.body(f) {
	case breakLoop:
		return proceed, true
	case returnResult:
		return returnResult, true
	}
	for _, v := range l.carried {
		if x := v.cell(f); x.Kind == value.ArrayKind && !x.Array().Stored() {
			l.settle(f, state)
			break
		}
	}
	return proceed, false
}

// settle lets the device compute what the next iteration starts from, so that graphs do not pile up.
func (l *loop) settle(f *value.Frame, state *graph.Loop) {
	var room [8]*graph.Node
	l.at.Check(l.in.graph().EndIteration(state, l.carriedArrays(f, room[:0])))
}

// carriedArrays appends those of the carried values that are arrays.
func (l *loop) carriedArrays(f *value.Frame, arrays []*graph.Node) []*graph.Node {
	for _, v := range l.carried {
		if x := v.cell(f); x.Kind == value.ArrayKind {
			arrays = append(arrays, x.Node())
		}
	}
	return arrays
}

func (c *compiler) whileLoop(n *lang.Node) statement {
	c.loops++
	defer func() { c.loops-- }()
	holds, l := c.condition(n.Kids[0]), c.loop(n)
	return func(f *value.Frame) flow {
		var state graph.Loop
		for holds(f) {
			if next, over := l.iterate(f, &state); over {
				return next
			}
		}
		return proceed
	}
}

func (c *compiler) forLoop(n *lang.Node) statement {
	c.loops++
	defer func() { c.loops-- }()
	in, v, at := c.in, c.variable(n.Text), c.site(n.Kids[0])
	counted, source, l := c.countedRange(n.Kids[0]), c.expression(n.Kids[0]), c.loop(n)
	repeated := c.repetition(n, l)
	walk := func(f *value.Frame) flow {
		var state graph.Loop
		x := value.Hold(in.context.Device, source(f))
		checkpoint := in.graph().Checkpoint()
		for item := range value.Items(at, x) {
			value.Store(v.cell(f), item)
			in.graph().ReleaseSince(checkpoint)
			if next, over := l.iterate(f, &state); over {
				return next
			}
		}
		return proceed
	}
	return func(f *value.Frame) flow {
		r, isRange := counted(f)
		if !isRange {
			return walk(f)
		}
		var state graph.Loop
		cell, done := v.cell(f), 0
		if repeated != nil {
			done = repeated.run(f, r, cell)
		}
		for i := done; i < r.Count; i++ {
			if cell.Kind != value.NumberKind {
				value.Store(cell, value.Number(0))
			}
			cell.Re = r.Element(i)
			if next, over := l.iterate(f, &state); over {
				return next
			}
		}
		return proceed
	}
}

// countedRange compiles a test of whether n calls the built-in range, which then needs no array.
func (c *compiler) countedRange(n *lang.Node) func(*value.Frame) (library.Ramp, bool) {
	in, rangeRow := c.in, c.in.context.Library.Range
	if n.Kind != lang.Call || n.Kids[0].Kind != lang.Name || in.context.Library.Find(n.Kids[0].Text) != rangeRow ||
		n.Kids[len(n.Kids)-1].Kind == lang.Keyword {
		return func(*value.Frame) (library.Ramp, bool) { return library.Ramp{}, false }
	}
	s, callee, arguments := c.callSite(n, n.Kids[1:]), c.callee(n.Kids[0]), c.operands(n.Kids[1:])
	return func(f *value.Frame) (library.Ramp, bool) {
		if callee(f).builtin != rangeRow {
			return library.Ramp{}, false
		}
		defer in.graph().ReleaseSince(in.graph().Checkpoint())
		args := in.run.push(arguments, f)
		defer in.run.pop(args)
		return library.ReadRamp(in.context.Bind(&s.CallSite, rangeRow, args)), true
	}
}
