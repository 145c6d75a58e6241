package emit

import (
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// Hoisted is an array that does not change in a loop, and that the device's own operations compute before each run.
type Hoisted struct {
	Buffer int
	Dims   []nest.Reg
	// Terms is how many products are added up for each element, or 0.
	Terms nest.Reg
	// Compute gives it dense, from the start of its buffer.
	Compute func(*Before) (*graph.Array, error)
}

// Before is what is known before a run.
type Before struct {
	Device *graph.Device
	Frame  nest.Frame     // after the prologue
	Arrays []*graph.Array // of the script, by buffer
}

// Hoist adds one. Its dims, and the registers that it is computed from, must have depth 0.
func (e *Arrays) Hoist(t ir.Type, h Hoisted, from ...nest.Reg) *Array {
	b := e.NewBuffer(t, "")
	b.Given, h.Buffer = true, b.Index
	e.Nest.Buffers[b.Index].Sizes = slices.Concat(from, h.Dims, []nest.Reg{h.Terms})
	e.AllHoisted = append(e.AllHoisted, h)
	return e.Whole(b, e.Int(0), h.Dims, nil)
}
