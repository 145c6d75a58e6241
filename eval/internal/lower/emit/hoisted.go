package emit

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// Hoisted is an array that does not change in a loop, and that the device's own operations compute before each run.
type Hoisted struct {
	Buffer int
	// Compute gives it dense, from the start of its buffer.
	Compute func(*Before) (*graph.Array, error)
}

// Before is what is known before a run.
type Before struct {
	Device *graph.Device
	Frame  nest.Frame     // after the prologue
	Arrays []*graph.Array // of the script, by buffer
}

// Hoisted adds one. Its dims, and the registers that it is computed from, must have depth 0.
func (e *Arrays) Hoisted(t ir.Type, dims []nest.Reg, compute func(*Before) (*graph.Array, error), from ...nest.Reg) *Array {
	b := e.NewBuffer(t, "")
	b.Given = true
	e.Nest.Buffers[b.Index].Sizes = append(from, dims...)
	e.AllHoisted = append(e.AllHoisted, Hoisted{b.Index, compute})
	return e.Whole(b, e.Int(0), dims, nil)
}
