package value

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// mostDeferredSteps keeps a number that a loop carries from growing without end.
	mostDeferredSteps = 12
	// computeFirstFrom is the size of an array from which a launch costs less than repeating a number's steps for each element.
	computeFirstFrom = 1 << 16
)

// Defers reports whether a device is worth keeping numbers on: it has to be waited for, and can hold them.
func Defers(dev *graph.Device) bool { return !dev.IsHost() && dev.Info().Doubles }

// Defer makes a number of a stored array of floats with rank 0. Only operations that are rounded correctly are put off
// in turn, so it is the same wherever it is worked out in the end.
func Defer(at fault.Site, source *graph.Array) Value {
	return (&deferred{at: at, sources: []*graph.Array{source}}).value()
}

// IsAwaited reports whether a number is deferred, and the host has yet to see it.
func (x Value) IsAwaited() bool { return x.isPending(awaitedNumber) }

// OnDevice gives a deferred number as an array of rank 0, for use on so many elements of type t.
func (x Value) OnDevice(t ir.Type, elements int) graph.Value {
	d := x.deferred()
	dev := d.sources[0].Device()
	source := graph.Of(d.sources[0])
	if d.op != nil {
		source = x.inDoubles()
	}
	a, err := dev.AsArray(source, t)
	if err == nil && d.op != nil && elements >= computeFirstFrom {
		err = dev.Compute(a)
	}
	d.at.Check(err)
	return graph.Of(a)
}

func (x Value) inDoubles() graph.Value {
	if !x.IsAwaited() {
		return x.Settled().Operand()
	}
	d := x.deferred()
	dev := d.sources[0].Device()
	if d.op == nil {
		a, err := dev.AsArray(graph.Of(d.sources[0]), ir.F64)
		d.at.Check(err)
		return graph.Of(a)
	}
	var operands []graph.Value
	for _, operand := range d.operands {
		operands = append(operands, operand.inDoubles())
	}
	result, err := dev.Apply(d.op, operands...)
	d.at.Check(err)
	return result
}

// applyAwaited is Apply where an operand may be a number on the device.
func applyAwaited(dev *graph.Device, at fault.Site, op *ops.Op, operands []Value) Value {
	exact := slices.Contains([]ops.Code{ops.Add, ops.Sub, ops.Mul, ops.Div, ops.Neg, ops.Abs, ops.Sqrt, ops.Minimum, ops.Maximum}, op.Code())
	t, elements := ir.Bool, 0
	for _, x := range operands {
		exact = exact && (x.Kind == NumberKind || x.Kind == DeferredKind)
		if x.Kind == ArrayKind {
			t, elements = ir.Promote(t, x.Array().Type()), max(elements, x.Array().Size())
		}
	}
	switch {
	case !slices.ContainsFunc(operands, Value.IsAwaited):
	case exact:
		return deferOperation(at, op, operands)
	// With integers the type would turn on whether the number is whole, and a power's method on whether it is 2.
	case t > ir.I64 && op.Formula == nil && op.Code() != ops.Pow && (op.Code() != ops.Where || operands[0].Kind != DeferredKind):
		arrays := slices.Clone(operands)
		for i, x := range operands {
			if x.IsAwaited() {
				arrays[i] = OfArray(x.OnDevice(t.Real(), elements).Array)
			} else {
				arrays[i] = x.Settled()
			}
		}
		return Apply(dev, at, op, arrays...)
	}
	return Apply(dev, at, op, settled(operands)...)
}

func deferOperation(at fault.Site, op *ops.Op, operands []Value) Value {
	d := &deferred{at: at, op: op, steps: 1}
	for _, x := range operands {
		if x.IsAwaited() {
			d.sources, d.steps = append(d.sources, x.deferred().sources...), d.steps+x.deferred().steps
		} else {
			x = x.Settled()
		}
		d.operands = append(d.operands, x)
	}
	x := d.value()
	if d.steps <= mostDeferredSteps {
		return x
	}
	return Defer(at, x.OnDevice(ir.F64, computeFirstFrom).Array)
}
