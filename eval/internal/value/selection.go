package value

import (
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
)

// readSelection reads a[subscripts], where a subscript is a mask or an array of indices.
func readSelection(at fault.Site, a *graph.Array, subscripts []Value) Value {
	part, err := gpu.Select(a, subscriptsOf(at, a, subscripts))
	at.Check(err)
	return OfArray(part)
}

// writeSelection writes x over a[subscripts], on the terms of gpu.Array.Set.
func writeSelection(at fault.Site, a *graph.Array, subscripts []Value, x Value, since graph.Checkpoint) *graph.Array {
	a, err := gpu.SetSelected(a, subscriptsOf(at, a, subscripts), x.Operand(), since)
	at.Check(err)
	return a
}

// subscriptsOf resolves the indices and slices that stand among arrays.
func subscriptsOf(at fault.Site, a *graph.Array, given []Value) []gpu.Subscript {
	subscripts := make([]gpu.Subscript, len(given))
	axis := 0
	for i, x := range given {
		switch {
		case axis >= a.Rank():
			at.Fail("too many subscripts for %s: a mask covers as many axes as it has", OfArray(a).Describe())
		case x.Kind == ArrayKind:
			subscripts[i].Array = x.Array()
		default:
			subscripts[i].Range = axisRange(at, x, a.Dim(axis))
		}
		axis += subscripts[i].Axes()
	}
	return subscripts
}
