package eval

import (
	"context"
	"slices"

	"github.com/clrepl/clrepl/lang"
)

func (c *compiler) multipleAssignment(n *lang.Node) statement {
	in, at := c.in, c.site(n)
	targets := make([]locator, len(n.Kids[0].Kids))
	for i, target := range n.Kids[0].Kids {
		targets[i] = c.target(n, target)
	}
	assign := in.assignAll(targets)
	if len(assignedNames(n)) == len(targets) {
		assign = func(f *frame, values []value) { // nothing here can fail
			for _, x := range values {
				in.hold(x)
			}
			for i, locate := range targets {
				if cell := locate(f).cell; cell != nil {
					store(cell, values[i])
				}
			}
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
		assign(f, in.unpack(at, run(f), len(targets)))
		return proceed
	}
}

// target finds no cell for a name whose assignment Define has replaced.
func (c *compiler) target(assignment, target *lang.Node) locator {
	if c.overridden(assignment, target) {
		return func(*frame) place { return place{} }
	}
	if target.Kind == lang.Name {
		v := c.variable(target.Text)
		return func(f *frame) place { return place{cell: v.cell(f)} }
	}
	return c.place(target)
}

// replaced is what a place held before a write.
type replaced struct {
	place place
	old   value
}

// assignAll writes the targets from left to right, and puts back what they held if one fails.
func (in *Interpreter) assignAll(targets []locator) func(*frame, []value) {
	return func(f *frame, values []value) {
		for _, x := range values {
			in.hold(x)
		}
		base, done := len(in.stack), make([]replaced, 0, len(targets))
		defer func() { in.undo(done) }()
		for i, locate := range targets {
			p := locate(f)
			var old value
			switch {
			case p.cell == nil:
				continue
			case i == len(targets)-1: // nothing can fail after it
			case p.isWhole():
				old = in.hold(*p.cell)
			default:
				old = in.hold(in.fetch(&p))
			}
			in.write(&p, values[i], in.graph().Checkpoint())
			done = append(done, replaced{p, old})
		}
		in.stack, done = in.stack[:base], nil
	}
}

func (in *Interpreter) undo(writes []replaced) {
	if len(writes) == 0 {
		return
	}
	in.dev.SetContext(context.Background()) // the failure may be an interrupt
	for _, w := range slices.Backward(writes) {
		in.write(&w.place, w.old, in.graph().Checkpoint())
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
