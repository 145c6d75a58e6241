// Package autodiff takes derivatives in reverse mode. While grad runs a function, the Tracer stands between the
// interpreter and the operations on values, and records each one that involves a value.Traced on a tape. The backward
// pass is made of the same operations, so it is lazy and fuses, and an outer tape can record it in turn.
// The package sees values and built-ins. It never sees a scope or the interpreter.
package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// Tracer applies operations, and records those that have a traced operand.
type Tracer struct {
	ctx   *builtin.Context
	tapes []*tape // those that are recording, the outermost first

	// Each is made on first use.
	rules    map[string]rule
	partials map[string][]*partial
	heap     int64 // the most that Go's heap can take

	recordings int // so far
}

// New makes the tracer of an interpreter.
func New(ctx *builtin.Context) Tracer { return Tracer{ctx: ctx} }

// Active reports whether a function is being differentiated.
func (t *Tracer) Active() bool { return len(t.tapes) > 0 }

// recording runs work with a new tape.
func (t *Tracer) recording(tp *tape, work func()) {
	t.tapes = append(t.tapes, tp)
	t.recordings++
	tp.level, tp.serial = len(t.tapes), t.recordings
	defer func() { t.tapes = t.tapes[:tp.level-1] }()
	work()
}

// innermost gives the newest tape that any of the values, or those inside them, is on; else nil.
func (t *Tracer) innermost(values ...value.Value) *tape {
	for _, tp := range slices.Backward(t.tapes) {
		if slices.ContainsFunc(values, tp.has) {
			return tp
		}
	}
	return nil
}
