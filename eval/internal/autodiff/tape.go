// Package autodiff takes derivatives in reverse mode. While grad runs a function, the Tracer stands between the
// interpreter and the operations on values, and records each one that involves a value.Traced on a tape. The backward
// pass is made of the same operations, so it is lazy and fuses, and an outer tape can record it in turn.
// The package sees values and built-ins. It never sees a scope or the interpreter.
package autodiff

import (
	"os"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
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

// tape records the operations of one call, in order. Its first entries are the inputs.
type tape struct {
	level   int
	serial  int   // among the tracer's recordings, from 1
	bytes   int64 // of Go's heap, as estimated
	entries []entry
	saved   []value.Value // that the backward pass will read; the tape owns a reference to each
	// onlyTransposed marks the second tape of forward mode. It records a linear function run on zeros, so its values do not matter.
	onlyTransposed bool
	// mayOverflow is set once a backward pass has met a derivative that may overflow, followed by an operation that saturates.
	mayOverflow bool
	files       []os.FileInfo // that were written from its values; see taint.go
}

// entry is one traced value, and how it came from others.
type entry struct {
	at    fault.Site
	spec  arraySpec
	edges []edge
	saved int // the length of tape.saved when it was recorded
}

// edge leads from an entry to that of one of its operands.
type edge struct {
	to   int
	pull pullback
}

// pullback is a vector-Jacobian product (VJP): from g, the cotangent of a result, it gives that of one operand. This may have
// any shape that the operand broadcasts to or from. It is undefined if there is nothing to accumulate.
type pullback func(p *pass, g value.Value) value.Value

func identity(_ *pass, g value.Value) value.Value { return g }

// selecting wraps the pullback of an operation that may leave out elements of its operand, which then get structural zeros.
func selecting(pull pullback) pullback {
	return func(p *pass, g value.Value) value.Value {
		p.hasStructuralZeros = true
		return pull(p, g)
	}
}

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

// has reports whether a value, or one inside it, is traced on this tape. Like unwrap, it needs a value that is on no newer tape.
func (tp *tape) has(x value.Value) bool {
	if x.Kind == value.TracedKind {
		return x.Traced().Level == tp.level
	}
	return x.HoldsTraced() && slices.ContainsFunc(x.Parts(), tp.has)
}

func (tp *tape) unwrap(x value.Value) value.Value {
	switch {
	case !tp.has(x):
		if x.IsDeferredNumber() {
			return x
		}
		return x.Settled()
	case x.Kind == value.TracedKind:
		return x.Traced().Inner
	}
	return x.MapParts(func(_ string, part value.Value) value.Value { return tp.unwrap(part) })
}

func (tp *tape) unwrapAll(values []value.Value) []value.Value {
	inner := make([]value.Value, len(values))
	for i, x := range values {
		inner[i] = tp.unwrap(x)
	}
	return inner
}

// save keeps a value for the pullbacks of the entry that is recorded next. Rules save only what they need, since a write
// to a saved array must copy it.
func (tp *tape) save(x value.Value) value.Value {
	x.Keep()
	if x.Primal().Kind == value.ArrayKind {
		tp.bytes += savedArrayBytes
	}
	tp.saved = append(tp.saved, x)
	return x
}

// releaseFrom lets go of the saved values after the first so many.
func (tp *tape) releaseFrom(first int) {
	for _, x := range tp.saved[first:] {
		x.Release()
	}
	tp.saved = tp.saved[:first]
}

// edgeTo gives no edge for a value that is not on the tape.
func (tp *tape) edgeTo(x value.Value, pull pullback) []edge {
	if !tp.has(x) {
		return nil
	}
	return []edge{{x.Traced().Entry, pull}}
}

// record gives the result of an operation as a traced value.
func (tp *tape) record(at fault.Site, result value.Value, edges []edge) value.Value {
	e := entry{at: at, spec: specOf(result), edges: edges, saved: len(tp.saved)}
	tp.entries, tp.bytes = append(tp.entries, e), tp.bytes+e.bytes()
	return value.OfTraced(value.Traced{Inner: result, Level: tp.level, Entry: len(tp.entries) - 1})
}

// arraySpec is the shape and type of an array. A number has no sizes, and is F64 if it is real.
type arraySpec struct {
	typ   ir.Type
	sizes []int
}

func specOf(x value.Value) arraySpec {
	x = x.Primal()
	switch x.Kind {
	case value.ArrayKind:
		return arraySpec{x.Array().Type(), x.Array().Sizes()}
	case value.DeferredKind:
		return arraySpec{typ: ir.F64}
	}
	return arraySpec{typ: value.TypeOf(x)}
}

func (spec arraySpec) rank() int { return len(spec.sizes) }

func (spec arraySpec) equals(other arraySpec) bool {
	return spec.typ == other.typ && slices.Equal(spec.sizes, other.sizes)
}

func (spec arraySpec) size() int { return ir.Product(spec.sizes) }
