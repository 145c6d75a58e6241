package autodiff

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Apply is value.Apply, for operands that may be traced.
func (t *Tracer) Apply(at fault.Site, op *ops.Op, operands ...value.Value) value.Value {
	if hasSparse(operands) {
		return t.applyToSparse(at, op, operands)
	}
	tp := t.innermost(operands...)
	if tp == nil {
		return value.Apply(t.ctx.Device, at, op, operands...)
	}
	if op.Formula != nil {
		return t.expand(at, op.Formula, operands)
	}
	t.checkTapeSize(at, tp)
	inner := tp.unwrapAll(operands)
	result := t.Apply(at, op, inner...)
	if isIntegers(result) && !op.TakesIntegers() {
		inner = Emitter{t, at}.inFloats(value.OfTuple(inner)).Tuple()
		result = t.Apply(at, op, inner...)
	}
	if SpecOf(result).Type <= ir.I64 {
		return result
	}

	var edges []edge
	var saved primals
	for i, d := range t.Partials().Of(op, slices.ContainsFunc(inner, isComplex)) {
		if !tp.has(operands[i]) || d.IsZero() {
			continue
		}
		for j, x := range append(inner, result) {
			if d.Reads&(1<<j) != 0 && saved[j].Kind == value.UndefinedKind {
				saved[j] = tp.save(x)
			}
		}
		edges = append(edges, edge{operands[i].Traced().Entry, func(p *Pass, g value.Value) value.Value {
			return (&elementwiseVJP{Pass: p, Derivative: d, saved: &saved}).apply(g)
		}})
	}
	if edges == nil {
		return result
	}
	if t.ctx.Trap != nil {
		return tp.recordOperation(at, op, inner, result, edges)
	}
	return tp.record(at, result, edges)
}

func (t *Tracer) expand(at fault.Site, formula *ops.Formula, operands []value.Value) value.Value {
	if formula.Op == "" {
		return operands[formula.Param]
	}
	args := make([]value.Value, len(formula.Args))
	for i, arg := range formula.Args {
		args[i] = t.expand(at, arg, operands)
	}
	return t.Apply(at, t.ctx.Device.Table().Op(formula.Op), args...)
}

// Times multiplies a cotangent by a derivative, or by its conjugate if that is complex. Structural zeros stay zero.
func (p *Pass) Times(g, derivative value.Value) value.Value {
	derivative = p.Conj(derivative)
	if p.HasStructuralZeros {
		return p.MulOrZero(g, derivative)
	}
	return p.Mul(g, derivative)
}

// MulOrZero is x * y, but 0 if either is, even where the other is infinite or NaN. It has a rule of its own, because
// differentiating its where would give 0 at the zeros, and so wrong second derivatives.
func (e Emitter) MulOrZero(x, y value.Value) value.Value {
	if tp := e.innermost(x, y); tp != nil {
		var edges []edge
		for _, pair := range [][2]value.Value{{x, y}, {y, x}} {
			if tp.has(pair[0]) {
				other := tp.save(tp.unwrap(pair[1]))
				edges = append(edges, tp.edgeTo(pair[0], Selecting(func(p *Pass, g value.Value) value.Value { return p.MulOrZero(g, p.Conj(other)) }))...)
			}
		}
		return tp.record(e.at, e.MulOrZero(tp.unwrap(x), tp.unwrap(y)), edges)
	}
	ordinary := func(x value.Value) bool {
		return x.Kind == value.NumberKind && x.Re != 0 && math.Abs(x.Re) <= math.MaxFloat32
	}
	if ordinary(x) || ordinary(y) {
		return e.Mul(x, y)
	}
	return e.Where(e.Op(ops.Or, e.IsZero(x), e.IsZero(y)), number(0), e.Mul(x, y))
}
