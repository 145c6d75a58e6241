package autodiff

import (
	"os"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/pure"
	"github.com/clrepl/clrepl/eval/internal/value"
)

// tape records the operations of one call, in order. Its first entries are the inputs.
type tape struct {
	program builtin.Program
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
	spec  Spec
	edges []edge
	// together is set in the last of the results of one step, which have no edges. It takes all their cotangents.
	together  *step
	operation *nantrap.Step // of an elementwise entry, under the NaN trap
	saved     int           // the length of tape.saved when it was recorded
}

// step is an operation with several results.
type step struct {
	results []int // their entries, or -1 for one that has none
	pull    func(p *Pass, cotangents []pure.Seed)
}

// edge leads from an entry to that of one of its operands.
type edge struct {
	to   int
	pull Pullback
}

// Pullback is a vector-Jacobian product (VJP): from g, the cotangent of a result, it gives that of one operand. This may have
// any shape that the operand broadcasts to or from. It is undefined if there is nothing to accumulate.
type Pullback func(p *Pass, g value.Value) value.Value

func Identity(_ *Pass, g value.Value) value.Value { return g }

// Selecting wraps the pullback of an operation that may leave out elements of its operand, which then get structural zeros.
func Selecting(pull Pullback) Pullback {
	return func(p *Pass, g value.Value) value.Value {
		p.HasStructuralZeros = true
		return pull(p, g)
	}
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
func (tp *tape) edgeTo(x value.Value, pull Pullback) []edge {
	if !tp.has(x) {
		return nil
	}
	return []edge{{x.Traced().Entry, pull}}
}

// record gives the result of an operation as a traced value.
func (tp *tape) record(at fault.Site, result value.Value, edges []edge) value.Value {
	if at.Source != nil { // a call of std will have ended by the backward pass
		at, _ = tp.program.Outside(at)
	}
	e := entry{at: at, spec: SpecOf(result), edges: edges, saved: len(tp.saved)}
	tp.entries, tp.bytes = append(tp.entries, e), tp.bytes+e.bytes()
	return value.OfTraced(value.Traced{Inner: result, Level: tp.level, Entry: len(tp.entries) - 1})
}

// recordTogether gives the results of a step as traced values, but for those that are undefined.
func (tp *tape) recordTogether(at fault.Site, results []value.Value, pull func(*Pass, []pure.Seed)) []value.Value {
	s, traced, before := &step{slices.Repeat([]int{-1}, len(results)), pull}, make([]value.Value, len(results)), len(tp.entries)
	tp.entries = slices.Grow(tp.entries, len(results))
	for i, x := range results {
		if x.Kind != value.UndefinedKind {
			s.results[i] = len(tp.entries)
			traced[i] = tp.record(at, x, nil)
		}
	}
	if len(tp.entries) > before {
		tp.entries[len(tp.entries)-1].together = s
	}
	return traced
}
