package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// tryMap runs a call of map whose function is a derivative, or that has a traced argument. It reports false for any other call.
func (t *Tracer) tryMap(at *value.CallSite, args []value.Value) (result value.Value, done bool) {
	if len(args) < 2 || len(at.Keywords) > 0 || args[0].Kind != value.FunctionKind {
		return result, false
	}
	e, fn := Emitter{t, at.Site}, args[0].Function()
	if fn.Derivative == nil && t.innermost(args...) == nil {
		return result, false
	}
	// Every operand gets the whole shape, so that each element has a derivative of its own.
	var shape graph.Shape
	operands, typ := slices.Clone(args[1:]), ir.Bool
	for i, x := range operands {
		operands[i] = x.Settled()
		if x.Kind != value.TracedKind && !operands[i].IsNumeric() {
			at.Fail("map: it applies %s to numbers and arrays, not to %s", fn.Name, x.Describe())
		}
		if x := operands[i].Primal(); x.Kind == value.ArrayKind {
			var err error
			shape, err = graph.Broadcast(shape, x.Array().Layout().Shape)
			at.Check(err)
			typ = ir.Promote(typ, x.Array().Type())
		}
	}
	if shape.Rank == 0 {
		at.Fail("map: it needs an array to apply %s to; on numbers, call it itself", fn.Name)
	}
	if typ <= ir.I64 {
		typ = t.ctx.Device.DefaultFloat()
	}
	whole := Spec{Type: typ}
	for _, size := range shape.Dims[:shape.Rank] {
		whole.Sizes = append(whole.Sizes, int(size))
	}
	return e.mapOver(fn, operands, whole), true
}

func (e Emitter) mapOver(fn *value.Function, operands []value.Value, whole Spec) value.Value {
	at := &value.CallSite{Site: e.at}
	if d := fn.Derivative; d != nil {
		if fn.Name != builtin.Grad || d.Listed || d.By[0] >= len(operands) {
			e.at.Fail("map: it takes the grad of a function by one of the arguments that it is given, not %s", fn)
		}
		return e.mapGrad(d, operands, whole)
	}
	if fn.Code == nil {
		b := e.ctx.Library.Named(fn.Name)
		if b.Op == nil && !b.IsElementwise(len(operands)) {
			e.at.Fail("map: f must be a function of numbers, not %s", fn)
		}
		return e.Invoke(at, b, operands)
	}
	fn.Code.Bind(at, operands, make([]value.Value, len(fn.Code.Parameters)))
	for i, x := range operands {
		if x.Kind == value.TracedKind && SpecOf(x).Rank() == 0 { // the compiler would take a number for a constant
			operands[i] = e.Recast(x, whole.withPartsOf(x))
		}
	}
	results, err := fn.Code.Map(fn, operands, e.shape(whole.Sizes), mapSteps{e})
	e.at.Check(err)
	if len(results) == 1 {
		return results[0]
	}
	return value.OfTuple(results)
}

// mapGrad is map(grad(f), ...), which is the gradient of the sum of map(f, ...).
func (e Emitter) mapGrad(d *value.Derivative, operands []value.Value, whole Spec) value.Value {
	tp := &tape{}
	defer tp.releaseFrom(0)
	var result value.Value
	e.recording(tp, func() {
		operands = slices.Clone(operands)
		if t := SpecOf(operands[d.By[0]]).Type; t == ir.Bool {
			e.at.Fail("map: there is a derivative only by numbers, not by %s", t)
		}
		operands[d.By[0]] = tp.record(e.at, e.Recast(operands[d.By[0]], whole.withPartsOf(operands[d.By[0]])), nil)
		result = e.mapOver(d.Of, operands, whole)
	})
	if result.Kind == value.TupleKind || isComplex(result) {
		e.at.Fail("map: %s must return one real number", d.Of.Name)
	}
	return e.backward(e.at, tp, 1, []seed{{result, cotangent{value: number(1)}}}, true)[0]
}

// mapSteps implements value.Steps for operands that may be traced.
type mapSteps struct{ Emitter }

func (m mapSteps) Apply(op *ops.Op, operands []value.Value) (value.Value, error) {
	if op.TakesIntegers() {
		operands = value.OfTuple(operands).Plain().Tuple()
	}
	if m.innermost(operands...) == nil { // with no check of a divisor, which may be 0 in a branch that is not taken
		return library.PlainSteps(m.ctx).Apply(op, operands)
	}
	return m.Tracer.Apply(m.at, op, operands...), nil
}

func (m mapSteps) Recast(x value.Value, t ir.Type, shape graph.Shape) (value.Value, error) {
	if t <= ir.I64 {
		x = x.Primal()
	}
	return m.linear(x, func(x value.Value) value.Value { return m.array(m.ctx.Device.Recast(x.Array(), t, shape)) }, Identity), nil
}
