// Package derive differentiates a nest, by writing another.
//
// A [Function] is a nest with its inputs and outputs. Its [Tangent] is forward mode: beside each value that depends on
// the inputs, the nest computes that value's derivative in some directions. Its [Adjoint] is reverse mode: the nest
// runs once more and saves what it needs on a tape, and then goes backward from the cotangents of the outputs.
//
// An adjoint is made in these steps:
//
//  1. The nest is put in a normal form, which has no guard and no jump (normal.go), and reads each value outside the
//     loops in which it does not change. A serial loop with few inputs, inside a parallel one, gets tangents in place
//     of a tape (preaccumulate.go).
//  2. An arrangement says how a parallel loop goes backward, where several iterations read one element (arrange.go).
//  3. A minimum cut chooses the values to save, from which all others are computed again (saving.go).
//  4. The forward sweep (tape.go) and the reverse sweep (reverse.go, scatter.go) are written.
//
// A derived nest keeps the numbers of the inputs, the variables and the buffers, so a frame of the first can start it.
// The package runs nothing.
package derive

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/partial"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Slot is a register or a buffer. The zero value is neither.
type Slot struct {
	Reg      nest.Reg
	Buffer   int
	IsBuffer bool
}

// InBuffer is the slot of a buffer.
func InBuffer(buffer int) Slot { return Slot{Buffer: buffer, IsBuffer: true} }

// Exists is false of the zero value.
func (s Slot) Exists() bool { return s != Slot{} }

// Function is a nest as a function of some of its values. All its buffers are dense, and start at position 0.
type Function struct {
	Nest     *nest.Nest
	From, To nest.Reg // the iterations to run
	// Counter has the iteration under way, and Broken is set once the loop has ended before To. A kernel has neither.
	Counter, Broken nest.Reg
	Inputs          []Slot // Input registers, and buffers that the caller gives
	Outputs         []Slot // Results, and buffers that are kept
	// Twins gives, for each buffer of tangents or cotangents, the one whose layout it has.
	Twins map[int]int

	Table    *ops.Table
	Partials *partial.Table
}

// Carried lists the buffers in which an iteration may leave something for a later one to read.
func (f *Function) Carried() (buffers []int) {
	for s := range statements(f.Nest.Root.Body) {
		if s.Kind == nest.Load && f.Nest.Buffers[s.Buffer].Written && f.Nest.Buffers[s.Buffer].Kept && !slices.Contains(buffers, s.Buffer) {
			buffers = append(buffers, s.Buffer)
		}
	}
	return buffers
}

// The exits of an adjoint.
const (
	Interrupted = iota + 1
	TapeIsFull
)
