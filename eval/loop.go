package eval

import (
	"iter"
	"math"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/lang"
)

// itemsPerFetch is how many elements of a vector a loop reads back at a time: enough to hide the
// cost of a transfer, and little to waste if the loop ends early.
const itemsPerFetch = 4096

// loop is what the kinds of loop share.
type loop struct {
	in      *Interpreter
	at      site
	body    statement
	carried []*variable
}

func (c *compiler) loop(n *lang.Node) *loop {
	return &loop{in: c.in, at: c.site(n), body: c.block(n.Kids[1]), carried: c.carried(n)}
}

// iterate runs the body once. If the loop is over, next says where to go.
func (l *loop) iterate(f *frame, state *graph.Loop) (next flow, over bool) {
	l.in.poll(l.at)
	switch l.body(f) {
	case breakLoop:
		return proceed, true
	case returnResult:
		return returnResult, true
	}
	for _, v := range l.carried {
		if x := v.cell(f); x.kind == arrayKind && !x.array().Stored() {
			l.settle(f, state)
			break
		}
	}
	return proceed, false
}

// settle lets the device compute what the next iteration starts from, so that graphs do not pile up.
func (l *loop) settle(f *frame, state *graph.Loop) {
	var room [8]*graph.Node
	l.at.check(l.in.graph().EndIteration(state, l.carriedArrays(f, room[:0])))
}

// carriedArrays appends those of the carried values that are arrays.
func (l *loop) carriedArrays(f *frame, arrays []*graph.Node) []*graph.Node {
	for _, v := range l.carried {
		if x := v.cell(f); x.kind == arrayKind {
			arrays = append(arrays, x.node())
		}
	}
	return arrays
}

func (c *compiler) whileLoop(n *lang.Node) statement {
	c.loops++
	defer func() { c.loops-- }()
	holds, l := c.condition(n.Kids[0]), c.loop(n)
	return func(f *frame) flow {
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
	walk := func(f *frame) flow {
		var state graph.Loop
		x := in.hold(source(f))
		mark := in.graph().Checkpoint()
		for item := range in.items(at, x) {
			store(v.cell(f), item)
			in.graph().ReleaseSince(mark)
			if next, over := l.iterate(f, &state); over {
				return next
			}
		}
		return proceed
	}
	return func(f *frame) flow {
		r, isRange := counted(f)
		if !isRange {
			return walk(f)
		}
		var state graph.Loop
		cell, done := v.cell(f), 0
		if repeated != nil {
			done = repeated.run(f, r, cell)
		}
		for i := done; i < r.count; i++ {
			if cell.kind != numberKind {
				store(cell, number(0))
			}
			cell.re = r.element(i)
			if next, over := l.iterate(f, &state); over {
				return next
			}
		}
		return proceed
	}
}

// countedRange compiles a test of whether n calls the built-in range, which then needs no array.
func (c *compiler) countedRange(n *lang.Node) func(*frame) (ramp, bool) {
	in, rangeRow := c.in, c.in.library.find("range")
	if n.Kind != lang.Call || n.Kids[0].Kind != lang.Name || in.library.find(n.Kids[0].Text) != rangeRow ||
		n.Kids[len(n.Kids)-1].Kind == lang.Keyword {
		return func(*frame) (ramp, bool) { return ramp{}, false }
	}
	s, callee, arguments := c.callSite(n, n.Kids[1:]), c.callee(n.Kids[0]), c.operands(n.Kids[1:])
	return func(f *frame) (ramp, bool) {
		if callee(f).builtin != rangeRow {
			return ramp{}, false
		}
		defer in.graph().ReleaseSince(in.graph().Checkpoint())
		args := in.push(arguments, f)
		defer in.pop(args)
		return readRamp(in.bindBuiltin(s, rangeRow, args)), true
	}
}

// items gives the strings of a list, the elements of a vector, or the rows of any other array.
func (in *Interpreter) items(at site, x value) iter.Seq[value] {
	switch {
	case x.kind == listKind:
		return func(yield func(value) bool) {
			for _, item := range x.list() {
				if !yield(text(item)) {
					return
				}
			}
		}
	case x.kind == numberKind:
		at.fail("a loop goes over a vector or a list, not %s; write range(%s)", x.describe(), in.show(at, x))
	case x.kind == tableKind:
		at.fail("a loop goes over a vector or a list, not a table; write names(t), or pick a column")
	case x.kind != arrayKind:
		at.fail("a loop goes over a vector or a list, not %s", x.describe())
	case x.array().Rank() == 1:
		return elements(at, x.array())
	}
	return func(yield func(value) bool) {
		for i := range x.array().Dim(0) {
			if !yield(in.indexArray(at, x.array(), []value{number(float64(i))})) {
				return
			}
		}
	}
}

func elements(at site, vector *gpu.Array) iter.Seq[value] {
	return func(yield func(value) bool) {
		t := vector.Type()
		for start := 0; start < vector.Size(); start += itemsPerFetch {
			count := min(itemsPerFetch, vector.Size()-start)
			data, err := (*graph.Node)(vector).Peek(graph.Range{Start: start, Count: count, Step: 1})
			at.check(err)
			for i := range count {
				item := gpu.Number{Type: t, Value: elementAt(data, t, i).Value(t)}
				if t == ir.I64 && math.Abs(real(item.Value)) >= wholeBound {
					item, err = vector.Element(start + i) // which refuses to round
					at.check(err)
				}
				if !yield(fromNumber(item)) {
					return
				}
			}
		}
	}
}
