package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/pure"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Pass is one backward pass: a walk of a tape from its last entry to its first.
type Pass struct {
	Emitter
	tape       *tape
	cotangents []cotangent // by entry
	current    int
	// HasStructuralZeros is set if the zeros of the cotangent being computed may be structural: they belong to elements
	// that the result does not use, such as the other branch of a where. They stay zero even if a derivative is infinite or NaN.
	HasStructuralZeros bool
	// saturated is set if its zeros may come from an operation that saturated. See partial.Saturation.
	saturated bool

	trap      *nantrap.Trap // or nil; the rest is for that
	pulled    []value.Value // the cotangents of the current entry
	pulledNaN nanOrigin
}

// cotangent accumulates the derivative of the result by one entry. Its value has that entry's shape and type, and is
// undefined while it is zero. The flags mean what those of Pass do.
type cotangent struct {
	value              value.Value
	hasStructuralZeros bool
	saturated          bool
	pending            []pendingSlice // still to be added
	nan                nanOrigin
}

// seed is the cotangent that a pass starts from.
type seed struct {
	of value.Value
	cotangent
}

// backward gives the cotangents of the tape's inputs, as temporaries. If last is set, the tape will not be walked again,
// so each saved value is released as soon as it has been used.
func (t *Tracer) backward(at fault.Site, tp *tape, inputs int, seeds []seed, last bool) []value.Value {
	p := &Pass{Emitter: Emitter{t, at}, tape: tp, cotangents: make([]cotangent, len(tp.entries)), trap: t.trapFor()}
	defer func() {
		for _, c := range p.cotangents {
			c.value.Release()
			c.releasePending()
		}
	}()
	for _, s := range seeds {
		p.HasStructuralZeros = s.hasStructuralZeros
		if tp.has(s.of) {
			p.accumulate(s.of.Traced().Entry, s.value)
		}
	}
	for p.current = len(tp.entries) - 1; p.current >= inputs; p.current-- {
		p.pullBack()
		if last {
			tp.releaseFrom(tp.entries[p.current-1].saved)
		}
	}
	p.at = at
	results := make([]value.Value, inputs)
	for i := range results {
		p.flushPending(i)
		if p.trap != nil {
			p.reportNaN(i)
		}
		results[i] = value.Hold(t.ctx.Device, p.cotangents[i].value)
		if results[i].Kind == value.UndefinedKind {
			results[i] = p.Zeros(tp.entries[i].spec)
		}
	}
	return results
}

// pullBack applies the current entry's pullbacks to its cotangent, and accumulates the results in those of its operands.
func (p *Pass) pullBack() {
	e, c, dev := &p.tape.entries[p.current], &p.cotangents[p.current], p.ctx.Device
	p.at, p.pulled, p.pulledNaN = e.at, nil, nanOrigin{}
	if profiler := p.ctx.Profiler; profiler != nil && e.at.Source != nil {
		defer profiler.Enter(profiler.EnterAt(e.at))
	}
	if e.together != nil {
		p.pullTogether(e.together)
	}
	p.flushPending(p.current)
	p.pullingFrom(p.current)
	if c.value.Kind == value.UndefinedKind {
		return
	}
	if ir.Stopped(dev.Interrupted()) {
		p.at.Check(ir.ErrInterrupted)
	}
	for _, edge := range e.edges {
		checkpoint := dev.Checkpoint()
		p.HasStructuralZeros, p.saturated = c.hasStructuralZeros, c.saturated
		p.accumulate(edge.to, edge.pull(p, c.value))
		dev.ReleaseSince(checkpoint)
	}
	value.Store(&c.value, value.Value{})
}

func (p *Pass) pullTogether(s *step) {
	dev, isReached := p.ctx.Device, false
	defer dev.ReleaseSince(dev.Checkpoint())
	cotangents := make([]pure.Seed, len(s.results))
	for i, entry := range s.results {
		if entry >= 0 {
			p.flushPending(entry)
			p.pullingFrom(entry)
			c := &p.cotangents[entry]
			cotangents[i], isReached = pure.Seed{Value: value.Hold(dev, c.value), HasStructuralZeros: c.hasStructuralZeros}, isReached || c.value.Kind != value.UndefinedKind
			value.Store(&c.value, value.Value{})
		}
	}
	if isReached {
		s.pull(p, cotangents)
	}
}

// isStructuralZero reports whether a whole cotangent is a structural zero, so that there is nothing to accumulate.
func (p *Pass) isStructuralZero(ct value.Value) bool {
	return ct.Kind == value.UndefinedKind || (p.HasStructuralZeros && ct.Kind == value.NumberKind && ct.Re == 0)
}

func (p *Pass) accumulate(to int, ct value.Value) {
	if p.trap != nil {
		p.checkTerm(to, ct)
	}
	if p.isStructuralZero(ct) {
		return
	}
	c := &p.cotangents[to]
	ct = p.Unbroadcast(ct, p.tape.entries[to].spec)
	if c.value.Kind == value.UndefinedKind {
		c.hasStructuralZeros, c.saturated = p.HasStructuralZeros, p.saturated
	} else {
		ct = p.Op(ops.Add, c.value, ct)
		c.saturated = (c.saturated || c.hasStructuralZeros) && (p.saturated || p.HasStructuralZeros)
		c.hasStructuralZeros = c.hasStructuralZeros && p.HasStructuralZeros
	}
	value.Store(&c.value, ct)
}

// accumulatePart adds to part of a cotangent in place, so that reading one element costs no more backward than forward.
// The part must not pick an element twice.
func (p *Pass) accumulatePart(to int, part *value.Part, ct value.Value) {
	c, since := &p.cotangents[to], p.ctx.Device.Checkpoint()
	if c.value.Kind == value.UndefinedKind {
		value.Store(&c.value, p.Zeros(p.tape.entries[to].spec))
		c.hasStructuralZeros = true
	} else {
		ct = p.Op(ops.Add, p.Read(c.value, part), ct)
	}
	c.value = p.Write(c.value, part, ct, since)
}

// Unbroadcast gives a cotangent the shape and type of its primal, by summing over the axes that were broadcast.
// A real primal takes the real part.
func (e Emitter) Unbroadcast(ct value.Value, want Spec) value.Value {
	if isComplex(ct) && !want.Type.IsComplex() {
		ct = e.Op(ops.Real, ct)
	}
	have := SpecOf(ct)
	switch {
	case want.Rank() == 0 && have.Rank() > 0:
		return e.Builtin("sum", ct)
	case want.Rank() == 0:
		return ct
	}
	if added := have.Rank() - want.Rank(); added > 0 {
		ct = e.Along("sum", 0, e.Reshape(ct, slices.Concat([]int{ir.Product(have.Sizes[:added])}, have.Sizes[added:])...))
		have.Sizes = have.Sizes[added:]
	}
	for axis, size := range have.Sizes {
		if size != 1 && want.Sizes[axis+want.Rank()-have.Rank()] == 1 {
			ct = e.Named("sum", []string{"axis", "keepdims"}, ct, number(axis), value.Bool(true))
		}
	}
	return e.Recast(ct, want)
}
