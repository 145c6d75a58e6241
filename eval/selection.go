package eval

import (
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
)

// readSelection reads a[subscripts], where a subscript is a mask or an array of indices.
func (in *Interpreter) readSelection(at site, a *gpu.Array, subscripts []value) value {
	part, err := a.Select(at.subscripts(a, subscripts))
	at.check(err)
	return arrayValue(part)
}

// writeSelection writes x over a[subscripts], on the terms of gpu.Array.Set.
func (in *Interpreter) writeSelection(at site, a *gpu.Array, subscripts []value, x value, since graph.Checkpoint) *gpu.Array {
	a, err := a.SetSelected(at.subscripts(a, subscripts), x.operand(), gpu.Mark(since))
	at.check(err)
	return a
}

// subscripts resolves the indices and slices that stand among arrays.
func (s site) subscripts(a *gpu.Array, given []value) []gpu.Subscript {
	subscripts := make([]gpu.Subscript, len(given))
	axis := 0
	for i, x := range given {
		switch {
		case axis >= a.Rank():
			s.fail("too many subscripts for %s: a mask covers as many axes as it has", arrayValue(a).describe())
		case x.kind == arrayKind:
			subscripts[i].Array = x.array()
		default:
			subscripts[i].Range = gpu.Range(s.axisRange(x, a.Dim(axis)))
		}
		axis += subscripts[i].Axes()
	}
	return subscripts
}
