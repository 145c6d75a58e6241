package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// pass is one backward pass: a walk of a tape from its last entry to its first.
type pass struct {
	emitter
	tape       *tape
	cotangents []cotangent // by entry
	current    int
	// hasStructuralZeros is set if the zeros of the cotangent being computed may be structural: they belong to elements
	// that the result does not use, such as the other branch of a where. They stay zero even if a derivative is infinite or NaN.
	hasStructuralZeros bool
	// saturated is set if its zeros may come from an operation that saturated. See saturation.go.
	saturated bool
}

// cotangent accumulates the derivative of the result by one entry. Its value has that entry's shape and type, and is
// undefined while it is zero. The flags mean what those of pass do.
type cotangent struct {
	value              value.Value
	hasStructuralZeros bool
	saturated          bool
	pending            []pendingSlice // still to be added
}

// seed is the cotangent that a pass starts from.
type seed struct {
	of value.Value
	cotangent
}

// backward gives the cotangents of the tape's inputs, as temporaries. If last is set, the tape will not be walked again,
// so each saved value is released as soon as it has been used.
func (t *Tracer) backward(at fault.Site, tp *tape, inputs int, seeds []seed, last bool) []value.Value {
	p := &pass{emitter: emitter{t, at}, tape: tp, cotangents: make([]cotangent, len(tp.entries))}
	defer func() {
		for _, c := range p.cotangents {
			c.value.Release()
			c.releasePending()
		}
	}()
	for _, s := range seeds {
		p.hasStructuralZeros = s.hasStructuralZeros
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
		results[i] = value.Hold(t.ctx.Device, p.cotangents[i].value)
		if results[i].Kind == value.UndefinedKind {
			results[i] = p.zeros(tp.entries[i].spec)
		}
	}
	return results
}

// pullBack applies the current entry's pullbacks to its cotangent, and accumulates the results in those of its operands.
func (p *pass) pullBack() {
	e, c, dev := &p.tape.entries[p.current], &p.cotangents[p.current], p.ctx.Device
	p.at = e.at
	p.flushPending(p.current)
	if c.value.Kind == value.UndefinedKind {
		return
	}
	if ir.Stopped(dev.Interrupted()) {
		p.at.Check(ir.ErrInterrupted)
	}
	for _, edge := range e.edges {
		checkpoint := dev.Checkpoint()
		p.hasStructuralZeros, p.saturated = c.hasStructuralZeros, c.saturated
		p.accumulate(edge.to, edge.pull(p, c.value))
		dev.ReleaseSince(checkpoint)
	}
	value.Store(&c.value, value.Value{})
}

// isStructuralZero reports whether a whole cotangent is a structural zero, so that there is nothing to accumulate.
func (p *pass) isStructuralZero(ct value.Value) bool {
	return ct.Kind == value.UndefinedKind || (p.hasStructuralZeros && ct.Kind == value.NumberKind && ct.Re == 0)
}

func (p *pass) accumulate(to int, ct value.Value) {
	if p.isStructuralZero(ct) {
		return
	}
	c := &p.cotangents[to]
	ct = p.unbroadcast(ct, p.tape.entries[to].spec)
	if c.value.Kind == value.UndefinedKind {
		c.hasStructuralZeros, c.saturated = p.hasStructuralZeros, p.saturated
	} else {
		ct = p.op(ops.Add, c.value, ct)
		c.saturated = (c.saturated || c.hasStructuralZeros) && (p.saturated || p.hasStructuralZeros)
		c.hasStructuralZeros = c.hasStructuralZeros && p.hasStructuralZeros
	}
	value.Store(&c.value, ct)
}

// accumulatePart adds to part of a cotangent in place, so that reading one element costs no more backward than forward.
// The part must not pick an element twice.
func (p *pass) accumulatePart(to int, part *value.Part, ct value.Value) {
	c, since := &p.cotangents[to], p.ctx.Device.Checkpoint()
	if c.value.Kind == value.UndefinedKind {
		value.Store(&c.value, p.zeros(p.tape.entries[to].spec))
		c.hasStructuralZeros = true
	} else {
		ct = p.op(ops.Add, p.Read(c.value, part), ct)
	}
	c.value = p.Write(c.value, part, ct, since)
}

// unbroadcast gives a cotangent the shape and type of its primal, by summing over the axes that were broadcast.
func (e emitter) unbroadcast(ct value.Value, want arraySpec) value.Value {
	have := specOf(ct)
	switch {
	case want.rank() == 0 && have.rank() > 0:
		return e.call("sum", ct)
	case want.rank() == 0:
		return ct
	}
	if added := have.rank() - want.rank(); added > 0 {
		ct = e.along("sum", 0, e.reshape(ct, slices.Concat([]int{ir.Product(have.sizes[:added])}, have.sizes[added:])...))
		have.sizes = have.sizes[added:]
	}
	for axis, size := range have.sizes {
		if size != 1 && want.sizes[axis+want.rank()-have.rank()] == 1 {
			ct = e.callNamed("sum", []string{"axis", "keepdims"}, ct, number(axis), value.Bool(true))
		}
	}
	return e.recast(ct, want)
}
