// Package nantrap stops a program at the operation that makes a NaN from numbers.
//
// The interpreter shows the Trap each Step of the script as it runs, so fusion hides nothing. A where may still throw
// the NaN away, so the result becomes a suspect, and so does each elementwise result that is computed from it. The
// error is raised when a suspect is put to any other use, or dropped. It names the step where the NaN had its Birth.
//
// Compiled code has a guard after each step, and leaves the rest to the interpreter.
package nantrap

import (
	"iter"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

// fewTaints are not worth comparing. Beyond that, as in a loop, a new one is dropped if older ones cover its elements.
const fewTaints = 4

// Trap is the state of one interpreter's check.
type Trap struct {
	// Device gives the one in use, and Trace the calls under way. Counters gives the variables of the loops around a place, as "i = 3".
	Device   func() *graph.Device
	Trace    func() []string
	Counters func(fault.Site) []string
	// IsStrict is set if the code that is still to run has no where, so that a NaN stops the program at once.
	IsStrict bool

	suspects     []*suspect // the oldest first
	made         int        // suspects so far
	inDerivative *Birth     // see NoteDerivative
}

// suspect is a number or an array that has been computed from a NaN which an operation made. It is kept.
type suspect struct {
	value.Value
	number int
	taints []taint
	isRead bool // by an elementwise step, whose result has taken its place
}

// taint is the elements of a suspect that come from one birth.
type taint struct {
	birth    *Birth
	mask     value.Value
	isTested bool // they say only that there was a NaN
}

func (t *Trap) masksAt(at fault.Site) masks { return masks{t.Device(), at} }

// HasNaN reports whether there is one anywhere in a value.
func (t *Trap) HasNaN(at fault.Site, x value.Value) bool { return t.masksAt(at).hasNaN(x) }

// Check gives the result of a step, which the program must go on with.
func (t *Trap) Check(s Step) value.Value {
	if kind := s.Result.Kind; kind == value.TableKind || kind == value.ListKind || kind == value.PictureKind {
		return s.Result // where nan stands for what is missing
	}
	m := t.masksAt(s.At)
	taints := t.inherited(m, s)
	if mask, found := m.made(s); found && (len(taints) < fewTaints || !m.covers(taints, mask)) {
		taints = append(taints, taint{birth: &Birth{step: s, trace: t.Trace(), counters: t.Counters(s.At)}, mask: mask})
	}
	return t.suspect(m, s.Result, taints)
}

func (m masks) covers(taints []taint, mask value.Value) bool {
	for _, old := range taints {
		mask = m.without(mask, old.mask)
	}
	return !m.anywhere(mask)
}

// inherited gives the taints that the result of a step has from its operands.
func (t *Trap) inherited(m masks, s Step) (taints []taint) {
	if len(t.suspects) == 0 || s.Kind == Whole {
		return nil
	}
	var of [3][]taint
	for i, x := range s.Operands {
		operand := t.find(x)
		if operand == nil {
			continue
		}
		operand.isRead = true
		if s.Kind == Choice {
			of[i] = operand.taints
			continue
		}
		for _, old := range operand.taints {
			old.isTested = old.isTested || s.Kind == Test
			taints = m.merged(taints, old)
		}
	}
	if s.Kind == Choice {
		return m.chosen(s.Operands[0].Primal(), of)
	}
	return taints
}

func (m masks) merged(taints []taint, other taint) []taint {
	i := slices.IndexFunc(taints, func(t taint) bool { return t.birth == other.birth })
	if i < 0 {
		return append(taints, other)
	}
	taints[i].mask, taints[i].isTested = m.apply(ops.Or, taints[i].mask, other.mask), taints[i].isTested && other.isTested
	return taints
}

// chosen gives the taints that a where lets through. Its condition may look at a NaN in order to throw it away.
func (m masks) chosen(condition value.Value, of [3][]taint) (taints []taint) {
	for _, old := range of[0] {
		if !old.isTested && !slices.ContainsFunc(slices.Concat(of[1], of[2]), func(t taint) bool { return t.birth == old.birth }) {
			taints = append(taints, old)
		}
	}
	for side := 1; side <= 2; side++ {
		for _, old := range of[side] {
			sides := []value.Value{condition, value.Bool(false), value.Bool(false)}
			sides[side] = old.mask
			old.mask = m.apply(ops.Where, sides...)
			if m.anywhere(old.mask) {
				taints = m.merged(taints, old)
			}
		}
	}
	return taints
}

// suspect gives x, which it has made one if it has any taints.
func (t *Trap) suspect(m masks, x value.Value, taints []taint) value.Value {
	if len(taints) == 0 {
		return x
	}
	if t.IsStrict || !x.Primal().Settled().IsNumeric() {
		m.raise(taints[0].birth, taints[0].mask)
	}
	x = x.Distinct()
	x.Keep()
	for _, taint := range taints {
		taint.birth.hold()
		taint.mask.Keep()
	}
	t.suspects = append(t.suspects, &suspect{Value: x, number: t.made, taints: taints})
	t.made++
	return x
}

func (t *Trap) find(x value.Value) *suspect {
	for _, s := range slices.Backward(t.suspects) {
		if s.SharesWith(x) {
			return s
		}
	}
	return nil
}

// Suspects reports whether a value is one.
func (t *Trap) Suspects(x value.Value) bool { return t.find(x) != nil }

// Use stops the program if a value is a suspect.
func (t *Trap) Use(x value.Value) {
	if s := t.find(x); s != nil {
		t.convict(s)
	}
}

func (t *Trap) convict(s *suspect) {
	first := s.taints[0]
	t.masksAt(first.birth.step.At).raise(first.birth, first.mask)
}

// Mark stands for the suspects that are still to come.
func (t *Trap) Mark() int { return t.made }

// Sweep forgets the suspects since a mark that no variable holds, and stops the program if one has never been read.
func (t *Trap) Sweep(mark int, variables iter.Seq[value.Value]) {
	if t.made == mark || len(t.suspects) == 0 {
		return
	}
	isHeld := map[*suspect]bool{}
	for x := range variables {
		isHeld[t.find(x)] = true
	}
	isDropped := func(s *suspect) bool { return s.number >= mark && !isHeld[s] }
	t.convictUnread(isDropped)
	t.forget(isDropped)
}

// Settle stops the program if a NaN is still waiting for a where.
func (t *Trap) Settle() { t.convictUnread(func(*suspect) bool { return true }) }

func (t *Trap) convictUnread(among func(*suspect) bool) {
	for _, s := range t.suspects {
		if !s.isRead && among(s) {
			t.convict(s)
		}
	}
}

// Reset forgets everything, at the end of a run.
func (t *Trap) Reset() {
	t.forget(func(*suspect) bool { return true })
	t.inDerivative, t.IsStrict = nil, false
}

func (t *Trap) forget(which func(*suspect) bool) {
	t.suspects = slices.DeleteFunc(t.suspects, func(s *suspect) bool {
		if !which(s) {
			return false
		}
		s.Release()
		for _, taint := range s.taints {
			taint.birth.release()
			taint.mask.Release()
		}
		return true
	})
}

// Find is for a step of a backward pass. It gives nil unless the step has made a NaN.
func (t *Trap) Find(s Step) *Birth {
	m := t.masksAt(s.At)
	mask, found := m.made(s)
	if !found {
		return nil
	}
	return &Birth{step: Step{At: s.At}, trace: t.Trace(), message: m.describe(s, mask)}
}

// NoteDerivative says that the NaN of a birth has reached the end of a backward pass.
func (t *Trap) NoteDerivative(b *Birth) {
	if t.inDerivative == nil {
		t.inDerivative = b
	}
}

// TakeDerivative gives the first birth that has been noted since it was last called, or nil.
func (t *Trap) TakeDerivative() (b *Birth) {
	b, t.inDerivative = t.inDerivative, nil
	return b
}

// CheckDerivative is Check for a call that may have taken derivatives.
func (t *Trap) CheckDerivative(at fault.Site, result value.Value) value.Value {
	b, m := t.TakeDerivative(), t.masksAt(at)
	if b == nil {
		return result
	}
	mask, found := m.made(Step{Result: result})
	if !found {
		return result
	}
	return t.suspect(m, result, []taint{{birth: b, mask: mask}})
}
