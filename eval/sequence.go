package eval

import (
	"iter"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/lang"
)

// This file has what a for goes over, in a loop or in a comprehension. A call of range, zip or enumerate takes no memory there.

func (c *compiler) sequence(n, pattern *lang.Node) func(*value.Frame) lower.Sequence {
	in, at := c.in, c.site(n)
	whole := func(x value.Value) lower.Sequence {
		value.Hold(in.context.Device, x)
		return lower.Sequence{Ramp: builtin.Ramp{Count: value.CountItems(at, x.Primal().Settled())}, Array: x}
	}
	if !c.mayCall(n, in.context.Library.Range) || n.Kids[len(n.Kids)-1].Kind == lang.Keyword {
		source := c.zipped(n, pattern)
		return func(f *value.Frame) lower.Sequence { return whole(source(f, true)) }
	}
	s, find, arguments := c.callSite(n, n.Kids[1:]), c.callee(n.Kids[0]), c.operands(n.Kids[1:])
	return func(f *value.Frame) lower.Sequence {
		fn, since := find(f), in.device().Checkpoint()
		args := in.run.pushArguments(s, arguments, f)
		if fn.builtin != in.context.Library.Range || slices.ContainsFunc(args, value.Value.HoldsTraced) {
			x := in.oneValue(s.Site, in.call(s, fn, args, since)).Settled()
			in.run.pop(args)
			return whole(x)
		}
		call := in.context.BindBriefly(&s.CallSite, fn.builtin, args)
		ramp := builtin.ReadRamp(call)
		call.End()
		in.run.pop(args)
		in.device().ReleaseSince(since)
		return lower.Sequence{Ramp: ramp}
	}
}

// zipped compiles a sequence whose items go to a pattern. If it calls zip or enumerate, it may give a value.Zip.
func (c *compiler) zipped(n, pattern *lang.Node) func(f *value.Frame, mayZip bool) value.Value {
	in, library := c.in, c.in.context.Library
	if pattern.Kind != lang.Tuple || (!c.mayCall(n, library.Zip) && !c.mayCall(n, library.Enumerate)) {
		run := c.expression(n)
		return func(f *value.Frame, _ bool) value.Value { return run(f) }
	}
	c.descend()
	defer c.ascend()
	s, find := c.callSite(n, n.Kids[1:]), c.callee(n.Kids[0])
	parts := pattern.Kids
	if c.mayCall(n, library.Enumerate) {
		parts = parts[1:]
	}
	var arguments []func(*value.Frame, bool) value.Value
	for i, argument := range s.nodes {
		part := argument // which is no pattern, so that the argument gives its own value
		if i < len(parts) {
			part = parts[i]
		}
		arguments = append(arguments, c.zipped(argument, part))
	}
	return func(f *value.Frame, mayZip bool) value.Value {
		fn, since := find(f), in.device().Checkpoint()
		zips := mayZip && (fn.builtin == library.Zip || fn.builtin == library.Enumerate)
		var args []value.Value
		for _, run := range arguments {
			args = append(args, value.Hold(in.context.Device, run(f, zips)))
		}
		args = spreadOut(s.Site, nil, args)
		if !zips {
			return in.oneValue(s.Site, in.call(s, fn, args, since)).Settled()
		}
		return builtin.ReadZip(in.context.Bind(&s.CallSite, fn.builtin, in.tracer.Listed(s.Site, args)))
	}
}

func (in *Interpreter) itemsOf(at fault.Site, s lower.Sequence, from, to int) iter.Seq[value.Value] {
	if s.Array.Kind != value.UndefinedKind {
		return in.tracer.Items(at, s.Array, from, to)
	}
	return func(yield func(value.Value) bool) {
		for i := from; i < to && yield(value.Number(s.Element(i))); i++ {
		}
	}
}

// match takes an item apart, and appends a value for each name of the pattern.
func (in *Interpreter) match(at fault.Site, pattern *lang.Node, item value.Value, values []value.Value) []value.Value {
	if pattern.Kind == lang.Name {
		return append(values, item)
	}
	if count, hasParts := item.Primal().Length(); !hasParts {
		at.Fail("the loop takes each item apart into %d, and this one is %s; for a count too write enumerate(v), and for several sequences zip(a, b)", len(pattern.Kids), item.Describe())
	} else if count != len(pattern.Kids) {
		at.Fail("the loop takes each item apart into %d, and this one has %s", len(pattern.Kids), fault.Plural(count, "part"))
	}
	for i, part := range in.tracer.Unpack(at, item, len(pattern.Kids)) {
		values = in.match(at, pattern.Kids[i], part, values)
	}
	return values
}

// manyItems repay copying a list into an array.
const manyItems = 64

// inOneArray gives a long list of real numbers as a vector, which a compiled loop can go over. It is a temporary.
func (in *Interpreter) inOneArray(at fault.Site, s lower.Sequence) lower.Sequence {
	dev, items := in.device(), s.Array.Parts()
	isOther := func(x value.Value) bool { return x.Kind != value.NumberKind }
	if s.Array.Kind == value.ListKind && len(items) >= manyItems && dev.DefaultFloat() == ir.F64 && !dev.Rehearses() && !slices.ContainsFunc(items, isOther) {
		s.Array = value.ArrayOf(dev, at, []int{len(items)}, items)
	}
	return s
}
