package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// pass is one walk of a tape from its end to its start.
type pass struct {
	emitter
	tape       *tape
	cotangents []cotangent // by entry
	current    int
	// hasStructuralZeros says of the share under way that its zeros may stand for elements which have no say in the result, such as
	// the other branch of a where. Such a zero stays zero whatever slope it meets.
	hasStructuralZeros bool
	// saturated says that its zeros may stand for elements that overflowed, and then made no difference. See saturation.go.
	saturated bool
}

// cotangent is the derivative of the result by one entry, in that entry's form. It is undefined while it is zero.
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

// backward gives the cotangents of the tape's first entries, as temporaries. The last pass frees what is saved as it goes.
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

// pullBack hands the current cotangent on to the operands.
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

// isStructuralZero reports whether a share is nothing at all.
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

// accumulatePart adds in place, so that reading one element costs no more backward than forward. No element may be picked twice.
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

// unbroadcast undoes broadcasting and promotion.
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
