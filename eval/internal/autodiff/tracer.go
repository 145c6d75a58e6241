// Package autodiff takes derivatives by reverse-mode automatic differentiation, with a tape as in PyTorch.
//
// The interpreter applies operations through its Tracer. A call of grad(f) makes a gradient in three stages:
//
//  1. The arguments become the first entries of a new tape. Each is wrapped in a value.Traced, which holds the primal
//     and the number of its entry (derivative.go).
//  2. f runs as usual. Each operation on a traced value adds an entry, with an edge to each traced operand. An edge
//     holds a pullback (a VJP), and the tape saves the primals that the pullback will read (tape.go).
//  3. A pass walks the tape backward from a seed of 1. It applies each entry's pullbacks to its cotangent, and
//     accumulates the results in the operands' cotangents. Those of the arguments are the gradient (backward.go).
//
// An elementwise operation gets its pullbacks from the partial derivatives in its row of the operation table
// (partials.go). A primitive has a Rule, which package primitive gives. A function of std is recorded step by step, as a
// script's is, unless it has a derivative of its own (own.go). Indexing and assignment are in indexing.go.
//
// Pullbacks compute through an Emitter, with the same operations as a script. So a gradient is lazy and fuses, and
// an outer tape can record the backward pass. That gives higher derivatives, and forward mode (jacobian.go).
//
// A compiled loop is one entry (calls.go). A loop that is recorded step by step has checkpoints (checkpoints.go).
//
// The package sees values and built-ins. It never sees a scope or the interpreter.
package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/partial"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// Tracer applies operations, and records those that have a traced operand.
type Tracer struct {
	ctx   *builtin.Context
	tapes []*tape // those that are recording, the outermost first

	rules []Rule // by the number of the primitive
	pass  *Pass  // the backward pass that is calling a function's own derivative, or nil

	// Each is made on first use.
	partials *partial.Table
	heap     int64 // the most that Go's heap can take

	recordings, effects int // so far; see hasEffect
}

// New makes the tracer of an interpreter.
func New(ctx *builtin.Context, rules []Rule) Tracer { return Tracer{ctx: ctx, rules: rules} }

// Active reports whether a function is being differentiated.
func (t *Tracer) Active() bool { return len(t.tapes) > 0 }

// recording runs work with a new tape.
func (t *Tracer) recording(tp *tape, work func()) {
	t.tapes = append(t.tapes, tp)
	t.recordings++
	tp.program, tp.level, tp.serial = t.ctx.Program, len(t.tapes), t.recordings
	defer func() { t.tapes = t.tapes[:tp.level-1] }()
	work()
}

// innermost gives the newest tape that any of the values, or those inside them, is on; else nil.
func (t *Tracer) innermost(values ...value.Value) *tape {
	for i := len(t.tapes) - 1; i >= 0; i-- {
		if slices.ContainsFunc(values, t.tapes[i].has) {
			return t.tapes[i]
		}
	}
	return nil
}
