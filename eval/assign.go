package eval

import (
	"github.com/clrepl/clrepl/lang"
)

func (c *compiler) assignment(n *lang.Node) statement {
	targets, values := n.Kids[0].Kids, n.Kids[1].Kids
	if len(targets) > 1 {
		return c.multipleAssignment(n)
	}
	target, source := targets[0], values[0]
	if n.Text != "" {
		source = &lang.Node{Kind: lang.Binary, Offset: n.Offset, Text: n.Text, Kids: []*lang.Node{target, source}}
	}
	var general statement
	switch {
	case c.overridden(n, target):
		return func(*frame) flow { return proceed }
	case target.Kind == lang.Name:
		general = c.assignName(target, source)
	case n.Text == "":
		general = c.assignPart(target, source)
	default:
		general = c.updatePart(n)
	}
	return c.withQuickAssignment(target, source, general)
}

// overridden reports whether a target is the first at the top level with a name that Define has set.
func (c *compiler) overridden(assignment, target *lang.Node) bool {
	if assignment != c.top.Node || assignment.Text != "" || target.Kind != lang.Name || !c.in.overridden[target.Text] {
		return false
	}
	delete(c.in.overridden, target.Text)
	return true
}

func (c *compiler) assignName(target, source *lang.Node) statement {
	v, run := c.variable(target.Text), c.expression(source)
	return func(f *frame) flow {
		store(v.cell(f), run(f))
		return proceed
	}
}

func (c *compiler) assignPart(target, source *lang.Node) statement {
	in, run := c.in, c.expression(source)
	before := c.writes
	locate := c.place(target)
	subscriptsWrite := c.writes > before
	return func(f *frame) flow {
		since, base := in.dev.Mark(), len(in.stack)
		x := run(f)
		if subscriptsWrite {
			in.hold(x)
		}
		p := locate(f)
		in.write(&p, x, since)
		in.stack = in.stack[:base]
		return proceed
	}
}

// updatePart compiles v[i] += x, which evaluates the subscripts once.
func (c *compiler) updatePart(n *lang.Node) statement {
	in, op := c.in, c.operator(n)
	locate, run := c.place(n.Kids[0].Kids[0]), c.expression(n.Kids[1].Kids[0])
	return func(f *frame) flow {
		since, base := in.dev.Mark(), len(in.stack)
		p := locate(f)
		old := in.fetch(&p)
		in.write(&p, op.apply(old, run(f)), since)
		in.stack = in.stack[:base]
		return proceed
	}
}

func (c *compiler) multipleAssignment(n *lang.Node) statement {
	in, at := c.in, c.site(n)
	setters := make([]func(*frame, value), len(n.Kids[0].Kids))
	for i, target := range n.Kids[0].Kids {
		setters[i] = c.setter(n, target)
	}
	assign := func(f *frame, values []value) {
		for _, x := range values {
			in.hold(x)
		}
		for i, set := range setters {
			set(f, values[i])
		}
	}
	if sources := n.Kids[1].Kids; len(sources) > 1 {
		operands := c.operands(sources)
		return func(f *frame) flow {
			values := in.push(operands, f)
			assign(f, values)
			in.pop(values)
			return proceed
		}
	}
	run := c.outcome(n.Kids[1].Kids[0])
	return func(f *frame) flow {
		assign(f, in.unpack(at, run(f), len(setters)))
		return proceed
	}
}

func (c *compiler) setter(assignment, target *lang.Node) func(*frame, value) {
	if c.overridden(assignment, target) {
		return func(*frame, value) {}
	}
	if target.Kind == lang.Name {
		v := c.variable(target.Text)
		return func(f *frame, x value) { store(v.cell(f), x) }
	}
	in, locate := c.in, c.place(target)
	return func(f *frame, x value) {
		base := len(in.stack)
		p := locate(f)
		in.write(&p, x, in.dev.Mark())
		in.stack = in.stack[:base]
	}
}

// unpack takes apart the results of a call, or the items of an array or list.
func (in *Interpreter) unpack(at site, x value, want int) []value {
	var count int
	switch x.kind {
	case tupleKind:
		count = len(x.tuple())
	case arrayKind:
		count = x.array().Dim(0)
	case listKind:
		count = len(x.list())
	default:
		at.fail("the counts must match: %d on the left of =, and %s on the right", want, x.describe())
	}
	if count != want {
		at.fail("the counts must match: %d on the left of = and %d on the right", want, count)
	}
	if x.kind == tupleKind {
		return x.tuple()
	}
	values := make([]value, 0, count)
	for item := range in.items(at, x) {
		values = append(values, item)
	}
	return values
}
