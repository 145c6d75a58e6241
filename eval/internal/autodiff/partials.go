package autodiff

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/partial"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// primals are the operands of an elementwise operation, and after them its result. Only those that were saved are defined.
type primals [4]value.Value

// Partials has the derivatives of the elementwise operations.
func (t *Tracer) Partials() *partial.Table {
	if t.partials == nil {
		t.partials = partial.NewTable(t.ctx.Device.Table())
	}
	return t.partials
}

// elementwiseVJP is the pullback of an elementwise operation to one operand.
type elementwiseVJP struct {
	*Pass
	*partial.Derivative
	saved  *primals
	typ    ir.Type // to which bools and integers in the derivative's arithmetic are converted
	shared map[*partial.Expression]value.Value
}

// apply multiplies the cotangent of the result by the derivative, which gives the cotangent of the operand.
func (v *elementwiseVJP) apply(g value.Value) (ct value.Value) {
	v.typ = SpecOf(g).Type.Real()
	if v.Factors != nil {
		ct = g
	}
	for _, factor := range v.Factors {
		ct = v.timesFactor(ct, v.evaluate(factor))
	}
	if v.Conjugate != nil {
		mirrored := v.Conj(v.timesFactor(g, v.evaluate(v.Conjugate)))
		if v.Factors == nil {
			return mirrored
		}
		ct = v.Op(ops.Add, ct, mirrored)
	}
	v.saturated = v.saturated || v.saturates()
	return ct
}

func (v *elementwiseVJP) timesFactor(g, x value.Value) value.Value {
	switch {
	case x.Kind == value.NumberKind && x.Re == 1:
		return g
	case x.Kind == value.NumberKind && x.Re == -1:
		return v.Op(ops.Neg, g)
	case SpecOf(x).Type == ir.Bool:
		v.HasStructuralZeros = true
		return v.Masked(x, g)
	case g.Kind == value.ArrayKind && g.Array().IsOnes() && SpecOf(x).equals(SpecOf(g)):
		return v.Conj(x) // the cotangent of the terms of a sum is all ones
	case v.saturated && v.Overflows && !v.HasStructuralZeros:
		return v.timesOverflowing(g, v.Conj(x))
	}
	return v.Times(g, x)
}

func (v *elementwiseVJP) saturates() bool {
	if !v.IsBase {
		return v.Bounded
	}
	exponent := v.saved[1].Primal().Settled()
	return exponent.Kind == value.NumberKind && exponent.Re < 0
}

// timesOverflowing multiplies a saturated cotangent by a derivative that may have overflowed; see partial.Saturation.
func (v *elementwiseVJP) timesOverflowing(g, derivative value.Value) value.Value {
	v.tape.mayOverflow = true
	if x := derivative.Primal(); x.Kind == value.NumberKind && math.Abs(x.Re) <= math.MaxFloat32 {
		return v.Mul(g, derivative)
	}
	flat := v.Pass.IsZero(g)
	if v.Pole != 0 {
		flat = v.Op(ops.And, flat, v.Op(ops.NotEqual, v.saved[v.Pole-1], number(0)))
	}
	if v.innermost(g) != nil { // a second derivative needs the first one even where g happens to be 0
		flat = v.Op(ops.And, flat, v.Op(ops.Not, v.Op(ops.IsFinite, derivative)))
	}
	return v.Mul(g, v.Where(flat, number(0), derivative))
}

func (v *elementwiseVJP) evaluate(e *partial.Expression) value.Value {
	switch {
	case e.Constant.Kind != value.UndefinedKind:
		return e.Constant
	case e.Op == nil:
		return v.saved[e.Operand]
	case !e.IsShared:
		return v.operation(e)
	case v.shared == nil:
		v.shared = map[*partial.Expression]value.Value{}
	}
	if _, known := v.shared[e]; !known {
		v.shared[e] = v.operation(e)
	}
	return v.shared[e]
}

func (v *elementwiseVJP) operation(e *partial.Expression) value.Value {
	var args [3]value.Value
	code := e.Op.Code()
	for i, arg := range e.Args {
		x := v.evaluate(arg)
		switch spec := SpecOf(x); {
		case i == 0 && x.Kind == value.BoolKind && code == ops.Where:
			return v.evaluate(e.Args[2-int(x.Re)])
		case i == 0 && x.Kind == value.BoolKind && code == ops.And && x.Re == 0:
			return x
		case spec.Type <= ir.I64 && e.Op.Has(v.typ) && e.Op.OperandType(i, v.typ) == v.typ:
			// A derivative that is a sum of comparisons, as that of maximum, is a structural zero where the operand is not chosen.
			v.HasStructuralZeros = v.HasStructuralZeros || (spec.Type == ir.Bool && code == ops.Add)
			x = v.Recast(x, Spec{v.typ, spec.Sizes})
		}
		args[i] = x
	}
	if code == ops.Pow && args[1].Kind == value.NumberKind && args[1].Re == 1 {
		return args[0]
	}
	// The derivatives that use abs are smooth at 0, so a second derivative must take one side there, and not sign(0).
	if code == ops.Abs && v.innermost(args[0]) != nil && SpecOf(args[0]).Type.IsFloat() {
		return v.Where(v.Op(ops.Less, args[0], number(0)), v.Op(ops.Neg, args[0]), args[0])
	}
	return v.Apply(v.at, e.Op, args[:len(e.Args)]...)
}
