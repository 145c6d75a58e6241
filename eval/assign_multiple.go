package eval

import (
	"context"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

func (c *compiler) multipleAssignment(n *lang.Node) statement {
	in, at := c.in, c.site(n)
	targets := make([]locator, len(n.Kids[0].Kids))
	for i, target := range n.Kids[0].Kids {
		targets[i] = c.target(n, target)
	}
	assign := in.assignAll(targets)
	if len(resolve.AssignedNames(n)) == len(targets) {
		assign = func(f *value.Frame, values []value.Value) { // nothing here can fail
			for _, x := range values {
				value.Hold(in.context.Device, x)
			}
			for i, locate := range targets {
				if cell := locate(f).cell; cell != nil {
					value.Store(cell, values[i])
				}
			}
		}
	}
	if sources := n.Kids[1].Kids; len(sources) > 1 {
		operands := c.operandsBy(c.handedOn, sources)
		return func(f *value.Frame) flow {
			values := in.run.push(operands, f)
			assign(f, values)
			in.run.pop(values)
			return proceed
		}
	}
	c.unpacked = n
	run := c.outcome(n.Kids[1].Kids[0])
	return func(f *value.Frame) flow {
		assign(f, in.tracer.Unpack(at, run(f).Settled(), len(targets)))
		return proceed
	}
}

// target finds no cell for a name whose assignment Define has replaced.
func (c *compiler) target(assignment, target *lang.Node) locator {
	if c.overridden(assignment, target) {
		return func(*value.Frame) place { return place{} }
	}
	if target.Kind == lang.Name {
		v := c.variable(target.Text)
		return func(f *value.Frame) place { return place{cell: v.cell(f)} }
	}
	return c.place(target)
}

// replaced is what a place held before a write.
type replaced struct {
	place place
	old   value.Value
}

// assignAll writes the targets from left to right, and puts back what they held if one fails.
func (in *Interpreter) assignAll(targets []locator) func(*value.Frame, []value.Value) {
	return func(f *value.Frame, values []value.Value) {
		for _, x := range values {
			value.Hold(in.context.Device, x)
		}
		base, done := len(in.run.stack), make([]replaced, 0, len(targets))
		defer func() { in.undo(done) }()
		for i, locate := range targets {
			p := locate(f)
			var old value.Value
			switch {
			case p.cell == nil:
				continue
			case i == len(targets)-1: // nothing can fail after it
			case p.isWhole():
				old = value.Hold(in.context.Device, p.peek())
			default:
				old = value.Hold(in.context.Device, in.fetch(&p))
			}
			in.write(&p, values[i], in.device().Checkpoint())
			done = append(done, replaced{p, old})
		}
		in.run.stack, done = in.run.stack[:base], nil
	}
}

func (in *Interpreter) undo(writes []replaced) {
	if len(writes) == 0 {
		return
	}
	in.context.Device.SetContext(context.Background()) // the failure may be an interrupt
	defer in.context.Device.SetContext(in.run.ctx)
	for _, w := range slices.Backward(writes) {
		in.write(&w.place, w.old, in.device().Checkpoint())
	}
}
