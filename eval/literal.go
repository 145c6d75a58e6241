package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// This file has the expressions that make a value of their parts: brackets, comprehensions and f-strings.

func (c *compiler) arrayLiteral(n *lang.Node) expression {
	// Rows that are written out are flattened here, so that a matrix is one transfer.
	shape, leaves := []int{len(n.Kids)}, n.Kids
	for areRowsOfOneLength(leaves, n.Text) {
		shape = append(shape, len(leaves[0].Kids))
		var inner []*lang.Node
		for _, row := range leaves {
			inner = append(inner, row.Kids...)
		}
		leaves = inner
	}
	in, at, elements, spreads := c.in, c.site(n), c.operands(leaves), slices.ContainsFunc(leaves, lang.IsSpread)
	return func(f *value.Frame) value.Value {
		items := evaluateAll(elements, f)
		if spreads {
			items = spreadOut(at, nil, items)
			return in.tracer.Brackets(at, []int{len(items)}, items, n.IsTuple())
		}
		return in.tracer.Brackets(at, shape, items, n.IsTuple())
	}
}

// areRowsOfOneLength also wants them all in brackets, or all in parentheses, as opening says.
func areRowsOfOneLength(nodes []*lang.Node, opening string) bool {
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(n *lang.Node) bool {
		return n.Kind != lang.Array || n.Text != opening || len(n.Kids) != len(nodes[0].Kids) || slices.ContainsFunc(n.Kids, lang.IsSpread)
	})
}

// spread compiles x..., which gives a tuple for spreadOut to take apart.
func (c *compiler) spread(n *lang.Node) expression {
	in, at, run, array := c.in, c.site(n), c.outcome(n.Kids[0]), c.shapeOwner(n.Kids[0])
	return func(f *value.Frame) value.Value {
		if array != nil && array.lookup(f).Primal().IsNumeric() { // x.shape... needs no vector on the device
			return value.OfTuple(builtin.Numbers(builtin.SizesOf(array.lookup(f).Primal())))
		}
		x := run(f).Settled()
		if x.Kind == value.TupleKind {
			return x
		}
		if x.Kind == value.ListKind {
			return value.OfTuple(x.List().Items(at))
		}
		count, hasItems := x.Primal().Length()
		if !hasItems {
			at.Fail("... spreads the items of a list or an array, and this is %s", x.Describe())
		}
		value.CheckListLength(at, count)
		return value.OfTuple(slices.Collect(in.tracer.Items(at, value.Hold(in.context.Device, x), 0, count)))
	}
}

// spreadOut appends the values, with the items of each tuple in its place.
func spreadOut(at fault.Site, all, values []value.Value) []value.Value {
	for _, x := range values {
		if x.Kind == value.TupleKind {
			value.CheckListLength(at, len(all)+len(x.Tuple()))
			all = append(all, x.Tuple()...)
		} else {
			all = append(all, x)
		}
	}
	return all
}

// comprehension compiles one "for" of it. That is a call for each item, which gives no value if a condition fails.
func (c *compiler) comprehension(n *lang.Node) expression {
	in, s, pattern := c.in, c.callSite(n, nil), n.Pattern()
	sequence, code := c.sequence(n.Kids[0], pattern), c.function(n.Kids[1])
	sourceAt, patternAt := c.site(n.Kids[0]), c.site(pattern)
	last := n.Kids[1].Kids[1].Kids[0]
	keepsAll := last.Kind == lang.Return
	for last.Kind == lang.If {
		last = last.Kids[1].Kids[0]
	}
	splices := last.Kids[0].IsSpliced()
	fast := c.compiledClause(n, code)
	return func(f *value.Frame) value.Value {
		over, each := sequence(f), code.DefinedIn(f)
		var items, args []value.Value
		if keepsAll && !splices {
			value.CheckListLength(s.Site, over.Count)
			items = make([]value.Value, 0, over.Count)
		}
		for end := 0; end < over.Count; {
			var next int
			items, next, end = fast(f, &over, end, items)
			for item := range in.itemsOf(sourceAt, over, next, end) {
				args = in.match(patternAt, pattern, item, args[:0])
				switch result := in.callUser(s, each, args, in.device().Checkpoint()); {
				case result.Kind == value.NothingKind:
				case splices:
					items = append(items, result.Parts()...)
				default:
					items = append(items, result)
				}
				value.CheckListLength(s.Site, len(items))
			}
			value.CheckListLength(s.Site, len(items))
		}
		if n.IsSpliced() {
			return value.OfList(value.NewList(items))
		}
		return in.tracer.Brackets(s.Site, []int{len(items)}, items, false)
	}
}

// compiledClause gives a function that may do some turns of a comprehension in compiled code, and add their items.
// It also gives the turns that the interpreter is to do next.
func (c *compiler) compiledClause(n *lang.Node, code *value.Code) func(f *value.Frame, over *lower.Sequence, next int, items []value.Value) (_ []value.Value, from, to int) {
	in, at, loop, inStd := c.in, c.site(n), c.lowerable(n, c.scope), c.module.IsStd()
	loop.Collected = &value.Value{}
	all := c.newHistories(loop, slices.Collect(code.Scope.Free.All()))
	return func(f *value.Frame, over *lower.Sequence, next int, items []value.Value) ([]value.Value, int, int) {
		if inStd || over.Count < manyItems {
			return items, next, over.Count
		}
		in.run.poll(at)
		*over = in.inOneArray(at, *over)
		value.Store(loop.Collected, value.OfList(value.NewList(nil)))
		defer value.Store(loop.Collected, value.Value{})
		checkpoint := in.device().Checkpoint()
		out, err := all.of(f).under(&in.tracer).Run(&lower.Entry{Frame: f, Sequence: *over, Next: next})
		at.Check(err)
		in.device().ReleaseSince(checkpoint)
		items = append(items, value.Hold(in.context.Device, *loop.Collected).Parts()...)
		switch {
		case out.Exit != nil:
			return items, out.Levels[0].Index, out.Levels[0].Index + 1
		case out.Steps == 0:
			return items, out.Next, out.Next
		}
		return items, next, next + out.Steps
	}
}

func (c *compiler) template(n *lang.Node) expression {
	at, parts := c.site(n), c.operands(n.Kids)
	if len(parts) == 0 {
		return constant(value.Text(""))
	}
	return func(f *value.Frame) value.Value {
		text := parts[0](f)
		for _, part := range parts[1:] {
			text = value.Concatenated(at, text, part(f))
		}
		return text
	}
}
