package derive

import (
	"cmp"
	"math"

	"github.com/clrepl/clrepl/eval/internal/partial"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// chainRule multiplies tangents and cotangents by the partial derivatives of statements.
//
// The plain product gives NaN where a derivative is infinite and the other factor is 0, even if that element has no say
// in the result. A careful nest gets these cases right, at some cost. In it, -0 is a structural zero, which stays 0
// whatever it is multiplied by, and every computed zero is +0.
type chainRule struct {
	b         *nest.Builder
	f         *Function
	active    *Activity
	isCareful bool
}

// Zero is the tangent or the cotangent of what has no say.
func Zero(t ir.Type, isCareful bool) ir.Scalar {
	if isCareful {
		return ir.NewScalar(t, complex(math.Copysign(0, -1), 0))
	}
	return ir.Scalar{}
}

func (c chainRule) zero(t ir.Type) nest.Reg { return c.b.Scalar(t, Zero(t, c.isCareful)) }

func (c chainRule) constant(t ir.Type, x complex128) nest.Reg {
	return c.b.Scalar(t, ir.NewScalar(t, x))
}

// sum takes 0 for no term.
func (c chainRule) sum(x, y nest.Reg) nest.Reg {
	if x == 0 || y == 0 {
		return max(x, y)
	}
	return c.b.Op(ops.Add, x, y)
}

// cast takes the real part if it must.
func (c chainRule) cast(x nest.Reg, t ir.Type) nest.Reg {
	if c.b.Type(x).IsComplex() && !t.IsComplex() {
		x = c.b.Op(ops.Real, x)
	}
	return c.b.Convert(x, t)
}

func (c chainRule) isZero(x nest.Reg) nest.Reg {
	return c.b.Op(ops.Equal, x, c.constant(c.b.Type(x), 0))
}

// hasNoSay reports whether x is a zero that may be left out.
func (c chainRule) hasNoSay(x nest.Reg) nest.Reg {
	if !c.isCareful {
		return c.isZero(x)
	}
	t := c.b.Type(x).Real()
	return c.b.Op(ops.And, c.isZero(x), c.b.Op(ops.Less, c.b.Op(ops.Copysign, c.constant(t, 1), c.cast(x, t)), c.constant(t, 0)))
}

// link is one statement's derivative by one argument.
type link struct {
	chainRule
	s          *nest.Stmt
	argument   int
	primal     func(nest.Reg) nest.Reg // gives a register of the source here
	isBackward bool
}

// times gives the result's tangent from the argument's, or backward the argument's cotangent from the result's.
func (l link) times(g nest.Reg) nest.Reg {
	n := l.f.Nest
	from, to := n.Type(l.s.Args[l.argument]), n.Type(l.s.Dst)
	work := ir.Promote(from, to)
	if l.isBackward {
		to = from
	}
	if l.s.Kind != nest.Apply {
		return l.cast(g, to)
	}
	d := l.f.Partials.Of(l.s.Op, from.IsComplex())[l.argument]
	g = l.b.Convert(g, work)
	var term nest.Reg
	for _, factor := range d.Factors {
		term = l.timesFactor(d, cmp.Or(term, g), factor, l.isBackward)
	}
	if d.Conjugate != nil {
		term = l.sum(term, l.timesFactor(d, l.b.Op(ops.Conj, g), d.Conjugate, false))
	}
	return l.cast(term, to)
}

func (l link) timesFactor(d *partial.Derivative, g nest.Reg, factor *partial.Expression, conjugates bool) nest.Reg {
	b, t := l.b, l.b.Type(g)
	x := l.evaluate(factor)
	if b.Type(x) == ir.Bool {
		return b.Op(ops.Where, x, g, l.zero(t))
	}
	if conjugates {
		x = b.Op(ops.Conj, x)
	}
	x = b.Convert(x, t)
	switch {
	case x == l.constant(t, 1):
		return g
	case l.isCareful:
		return l.carefulProduct(d, g, x)
	case x == l.constant(t, -1):
		return b.Op(ops.Neg, g)
	case g == l.constant(t, 1):
		return x
	}
	return b.Op(ops.Mul, g, x)
}

// carefulProduct follows the tape's rules for structural zeros and for partial.Saturation.
func (l link) carefulProduct(d *partial.Derivative, g, x nest.Reg) nest.Reg {
	b, t := l.b, l.b.Type(g)
	isInfinite := func(r nest.Reg) nest.Reg { return b.Apply(l.f.Table.Op("isinf"), r) }
	product, atPole := b.Op(ops.Add, b.Op(ops.Mul, g, x), l.constant(t, 0)), b.Bool(false)
	if d.Pole != 0 {
		atPole = l.isZero(l.primal(l.s.Args[d.Pole-1]))
	}
	overflows, unknown := isInfinite(l.primal(l.s.Dst)), l.constant(t, complex(math.NaN(), 0))
	if l.isBackward {
		// A derivative that is 0 only as its operand has overflowed must not pass for one that has saturated.
		product = b.Op(ops.Where, b.Op(ops.And, b.Op(ops.And, l.isZero(x), overflows), b.Op(ops.Not, l.isZero(g))), unknown, product)
		product = b.Op(ops.Where, b.Op(ops.And, b.Bool(d.Overflows), b.Op(ops.And, l.isZero(g), b.Op(ops.Not, atPole))), l.constant(t, 0), product)
	} else {
		isFlat := b.Op(ops.And, b.Op(ops.And, l.isZero(x), isInfinite(g)), b.Op(ops.Not, overflows))
		product = b.Op(ops.Where, b.Op(ops.And, b.Bool(d.Bounded), isFlat), l.constant(t, 0), product)
		product = b.Op(ops.Where, b.Op(ops.And, atPole, overflows), unknown, product)
	}
	hasNoSay := l.hasNoSay(g) // nor has an operand that is not chosen, or is multiplied by a constant 0
	if code := l.s.Op.Code(); code == ops.Minimum || code == ops.Maximum || (code == ops.Mul && !l.active.registers[l.s.Args[1-l.argument]]) {
		hasNoSay = b.Op(ops.Or, hasNoSay, l.isZero(x))
	}
	return b.Op(ops.Where, hasNoSay, l.zero(t), product)
}

// evaluate leaves shared expressions to the builder, which writes each value once.
func (l link) evaluate(e *partial.Expression) nest.Reg {
	precision := l.f.Nest.Type(l.s.Dst).Real()
	switch {
	case e.Constant.Kind == value.ComplexKind:
		return l.constant(precision.Complex(), complex(e.Constant.Re, e.Constant.Im))
	case e.Constant.Kind != value.UndefinedKind:
		return l.constant(precision, complex(e.Constant.Re, 0))
	case e.Op == nil && e.Operand == len(l.s.Args):
		return l.primal(l.s.Dst)
	case e.Op == nil:
		return l.primal(l.s.Args[e.Operand])
	}
	args, t := make([]nest.Reg, len(e.Args)), precision
	for i, arg := range e.Args {
		args[i] = l.evaluate(arg)
		t = ir.Promote(t, l.b.Type(args[i]))
	}
	if !e.Op.Has(t) {
		t = ir.Bool
	}
	for i := range args {
		args[i] = l.b.Convert(args[i], e.Op.OperandType(i, t))
	}
	switch {
	case e.Op.Code() == ops.Pow && args[1] == l.constant(t, 1):
		return args[0]
	case e.Op.Code() == ops.Pow && args[1] == l.constant(t, 2):
		return l.b.Op(ops.Mul, args[0], args[0])
	case e.Op.Code() == ops.Abs && t.IsFloat(): // the derivatives that use it are smooth at 0, so a second one must take a side
		return l.b.Op(ops.Where, l.b.Op(ops.Less, args[0], l.constant(t, 0)), l.b.Op(ops.Neg, args[0]), args[0])
	}
	return l.b.Apply(e.Op, args...)
}
