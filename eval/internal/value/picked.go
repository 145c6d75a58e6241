package value

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has v[mask] before it is compacted: an array and a mask of its shape. Arithmetic goes on over the
// whole array, so that a reduction or a write through the same mask never has to compact it.

// WholeMask gives nil unless the subscripts are one mask for all axes of an array that has elements.
func WholeMask(a *graph.Array, subscripts []Value) *graph.Array {
	if len(subscripts) != 1 || subscripts[0].Kind != ArrayKind || a.Size() == 0 {
		return nil
	}
	if mask := subscripts[0].Array(); mask.Type() == ir.Bool && mask.Layout().Shape == a.Layout().Shape {
		return mask
	}
	return nil
}

func pick(at fault.Site, whole, mask *graph.Array) Value {
	dev := whole.Device()
	return (&deferred{at: at, form: pickedElements, sources: []*graph.Array{dev.Hold(whole), dev.Hold(mask)}}).value()
}

// Picked gives the array and the mask of a selection that has not been compacted, or else nil.
func (x Value) Picked() (whole, mask *graph.Array) {
	if !x.isPending(pickedElements) {
		return nil, nil
	}
	return x.deferred().sources[0], x.deferred().sources[1]
}

// Lasting gives a value that a variable may hold. A selection would make the next write to its array copy all of that.
func (x Value) Lasting() Value {
	if x.isPending(pickedElements) {
		return x.Settled()
	}
	return x
}

// applyToPicked reports false unless the operands are numbers, and selections by one mask.
func applyToPicked(dev *graph.Device, at fault.Site, op *ops.Op, operands []Value) (result Value, done bool) {
	var shared *graph.Array
	wholes := slices.Clone(operands)
	for i, x := range operands {
		whole, mask := x.Picked()
		switch {
		case whole == nil && !x.IsScalar() && !x.IsAwaited():
			return result, false
		case whole == nil:
		case shared != nil && !graph.Same(shared, mask):
			return result, false
		default:
			wholes[i], shared = OfArray(whole), mask
		}
	}
	// A mask may pick very few, and a processor has no vector routine for some functions.
	if shared == nil || (!dev.Info().GPU && op.Cost(ir.F64) > ops.VectorCost) {
		return result, false
	}
	// What the mask leaves out may be a divisor of 0.
	if op.IntegerDomain() != ops.None && wholes[1].Kind == ArrayKind && TypeOf(wholes[1]) <= ir.I64 {
		return result, false
	}
	return pick(at, Apply(dev, at, op, wholes...).Array(), shared), true
}

// WritePicked writes a selection through the mask that it was picked by, on the terms of gpu.Array.Set. It gives nil for any other write.
func WritePicked(at fault.Site, a *graph.Array, subscripts []Value, x Value) *graph.Array {
	whole, mask := x.Picked()
	if target := WholeMask(a, subscripts); whole == nil || target == nil || !graph.Same(mask, target) {
		return nil
	}
	dev, old := whole.Device(), a
	at.Check(graph.CheckAssignable(graph.Of(whole), a.Type()))
	whole, err := dev.AsArray(graph.Of(whole), a.Type())
	at.Check(err)
	merged, err := dev.Apply(dev.Table().Row(ops.Where), graph.Of(mask), graph.Of(whole), graph.Of(old))
	result, err := graph.Replace(old, merged.Array, err)
	at.Check(err)
	return result
}
