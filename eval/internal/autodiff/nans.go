package autodiff

import (
	"cmp"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file follows NaNs through a backward pass, for the trap. One is a fault only if it reaches the gradient,
// since the pullback of an earlier where or index may still leave it out.

// nanOrigin is where the NaNs of a cotangent come from. It is zero while there is none.
type nanOrigin struct {
	birth   *nantrap.Birth
	isGiven bool // a primal or a seed had it
}

func (o nanOrigin) isKnown() bool { return o.birth != nil || o.isGiven }

func (o nanOrigin) or(other nanOrigin) nanOrigin {
	return nanOrigin{cmp.Or(o.birth, other.birth), o.isGiven || other.isGiven}
}

// trapFor gives nil for the pass of forward mode that runs on zeros, as its values do not matter.
func (t *Tracer) trapFor() *nantrap.Trap {
	if last := len(t.tapes) - 1; last >= 0 && t.tapes[last].onlyTransposed {
		return nil
	}
	return t.ctx.Trap
}

// recordOperation is record that also saves the operands, so that an error can show them.
func (tp *tape) recordOperation(at fault.Site, op *ops.Op, operands []value.Value, result value.Value, edges []edge) value.Value {
	s := &nantrap.Step{Name: cmp.Or(value.OperatorSymbol(op.Code()), op.Name), Kind: nantrap.Elementwise}
	for _, x := range operands {
		s.Operands = append(s.Operands, tp.save(x))
	}
	traced := tp.record(at, result, edges)
	tp.entries[traced.Traced().Entry].operation = s
	return traced
}

// pullingFrom notes a cotangent that the current entry's pullbacks are about to get.
func (p *Pass) pullingFrom(entry int) {
	c := &p.cotangents[entry]
	if p.trap == nil || c.value.Kind == value.UndefinedKind {
		return
	}
	p.checkSum(entry)
	p.pulled, p.pulledNaN = append(p.pulled, c.value), p.pulledNaN.or(c.nan)
}

// checkSum finds a NaN that no term of a cotangent had.
func (p *Pass) checkSum(entry int) {
	if c := &p.cotangents[entry]; !c.nan.isKnown() {
		c.nan.birth = p.trap.Find(nantrap.Step{At: p.tape.entries[entry].at, Name: "adding up the derivatives by this value", Result: c.value})
	}
}

// checkTerm is for what a pullback of the current entry gives. That is undefined if it has added to the cotangent itself.
func (p *Pass) checkTerm(to int, term value.Value) {
	c := &p.cotangents[to]
	if term.Kind == value.UndefinedKind {
		c.nan = c.nan.or(p.pulledNaN)
		return
	}
	if c.nan.birth != nil || !p.trap.HasNaN(p.at, term) {
		return
	}
	c.nan.birth = cmp.Or(p.pulledNaN.birth, p.trap.TakeDerivative()) // a checkpoint has a pass of its own
	if c.nan.birth == nil && len(p.pulled) > 0 {
		c.nan.birth = p.trap.Find(p.currentStep(term))
	}
	c.nan.isGiven = c.nan.birth == nil
}

func (p *Pass) currentStep(term value.Value) nantrap.Step {
	e := &p.tape.entries[p.current]
	s := nantrap.Step{Name: "this step", Unshown: p.tape.saved[p.tape.entries[p.current-1].saved:e.saved]}
	if e.operation != nil {
		s = *e.operation
	}
	s.At, s.Cotangents, s.Result = e.at, p.pulled, term
	return s
}

// reportNaN tells the trap of a NaN in the cotangent of an input.
func (p *Pass) reportNaN(input int) {
	c := &p.cotangents[input]
	p.checkSum(input)
	if c.nan.birth != nil && p.trap.HasNaN(p.at, c.value) {
		p.trap.NoteDerivative(c.nan.birth)
	}
}
