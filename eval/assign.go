package eval

import (
	"github.com/clrepl/clrepl/eval/internal/value"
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
	switch {
	case c.overridden(n, target):
		return func(*value.Frame) flow { return proceed }
	case target.Kind == lang.Name:
		return c.assignName(target, source, c.tried[n])
	case n.Text == "":
		return c.assignPart(target, source)
	}
	return c.updatePart(n)
}

// overridden reports whether a target is the first at the top level with a name that Define has set.
func (c *compiler) overridden(assignment, target *lang.Node) bool {
	if assignment != c.top.Node || c.module != nil || assignment.Text != "" || target.Kind != lang.Name || !c.in.overridden[target.Text] {
		return false
	}
	delete(c.in.overridden, target.Text)
	return true
}

func (c *compiler) assignName(target, source *lang.Node, computes bool) statement {
	v, run := c.variable(target.Text), c.deferring(source)
	if computes {
		run = c.in.computing(c.site(source), run)
	}
	return func(f *value.Frame) flow {
		value.Store(v.cell(f), run(f))
		return proceed
	}
}

func (c *compiler) assignPart(target, source *lang.Node) statement {
	in, run := c.in, used(c.trap(), c.deferring(source))
	before := c.writes
	locate := c.place(target)
	subscriptsWrite := c.writes > before
	return func(f *value.Frame) flow {
		since, base := in.device().Checkpoint(), len(in.run.stack)
		x := run(f)
		if subscriptsWrite {
			value.Hold(in.context.Device, x)
		}
		p := locate(f)
		in.write(&p, x, since)
		in.run.stack = in.run.stack[:base]
		return proceed
	}
}

// updatePart compiles v[i] += x or p.rate *= 2, which evaluates the subscripts once.
func (c *compiler) updatePart(n *lang.Node) statement {
	in, op := c.in, c.operator(n)
	locate, run := c.place(n.Kids[0].Kids[0]), c.deferring(n.Kids[1].Kids[0])
	return func(f *value.Frame) flow {
		since, base := in.device().Checkpoint(), len(in.run.stack)
		p := locate(f)
		old := in.fetchDeferred(&p)
		x := op.apply(old, run(f))
		if op.isTrapped {
			in.context.Trap.Use(x)
		}
		in.write(&p, x, since)
		in.run.stack = in.run.stack[:base]
		return proceed
	}
}
