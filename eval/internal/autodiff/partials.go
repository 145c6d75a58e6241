package autodiff

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// primals are the operands of an elementwise operation, and after them its result. Only those that were saved are defined.
type primals [4]value.Value

// partial is the partial derivative of an elementwise operation by one operand: an expression of ops.Op.Derivatives, compiled.
type partial struct {
	factors []formula // that multiply the cotangent in turn
	reads   uint      // a bit for each of the primals that it reads
	isZero  bool
	saturation
}

// formula evaluates an expression on the primals. Bools and integers in its arithmetic are converted to t, the cotangent's type.
type formula func(p *Pass, saved *primals, t ir.Type) value.Value

// vjp multiplies the cotangent of the result by the derivative, which gives the cotangent of the operand.
func (d *partial) vjp(p *Pass, g value.Value, saved *primals) value.Value {
	for _, factor := range d.factors {
		g = d.Times(p, g, factor(p, saved, SpecOf(g).Type), saved)
	}
	p.saturated = p.saturated || d.saturates(saved)
	return g
}

func (d *partial) Times(p *Pass, g, x value.Value, saved *primals) value.Value {
	switch {
	case x.Kind == value.NumberKind && x.Re == 1:
		return g
	case x.Kind == value.NumberKind && x.Re == -1:
		return p.Op(ops.Neg, g)
	case SpecOf(x).Type == ir.Bool:
		p.HasStructuralZeros = true
		return p.Masked(x, g)
	case g.Kind == value.ArrayKind && g.Array().IsOnes() && SpecOf(x).equals(SpecOf(g)):
		return x // the cotangent of the terms of a sum is all ones
	case p.saturated && d.overflows && !p.HasStructuralZeros:
		return d.timesOverflowing(p, g, x, saved)
	}
	return p.Times(g, x)
}

func (t *Tracer) partialsOf(op *ops.Op) []*partial {
	if t.partials == nil {
		t.partials = map[string][]*partial{}
	}
	if t.partials[op.Name] == nil {
		statements, err := lang.Parse(&lang.Source{Name: op.Name, Text: op.Derivatives()})
		fault.Site{}.Check(err)
		for operand, s := range statements {
			c := partialCompiler{table: t.ctx.Device.Table(), names: append(slices.Clone(op.Params), "r")}
			d := partial{isZero: s.Node.Kind == lang.Number && s.Node.Value == 0, saturation: t.saturationOf(op, operand)}
			factors := []*lang.Node{s.Node}
			if s.Node.Kind == lang.Array {
				factors = s.Node.Kids
			}
			for _, factor := range factors {
				d.factors = append(d.factors, c.compile(factor))
			}
			d.reads = c.reads
			t.partials[op.Name] = append(t.partials[op.Name], &d)
		}
	}
	return t.partials[op.Name]
}

type partialCompiler struct {
	table *ops.Table
	names []string
	reads uint
}

func (c *partialCompiler) compile(n *lang.Node) formula {
	constant := value.Literal(n)
	if n.Kind == lang.Name && n.Text == "pi" {
		constant = value.Number(math.Pi)
	}
	switch {
	case constant.Kind != value.UndefinedKind:
		return func(*Pass, *primals, ir.Type) value.Value { return constant }
	case n.Kind == lang.Name:
		i := slices.Index(c.names, n.Text)
		c.reads |= 1 << i
		return func(_ *Pass, saved *primals, _ ir.Type) value.Value { return saved[i] }
	case n.Kind == lang.Binary:
		return c.operation(c.table.Row(value.OperatorCode(n.Text)), n.Kids)
	case n.Kind == lang.Unary && n.Text == "-":
		return c.operation(c.table.Row(ops.Neg), n.Kids)
	case n.Kind == lang.Unary:
		return c.operation(c.table.Row(ops.Not), n.Kids)
	case n.Kids[0].Text == "digamma":
		x := c.compile(n.Kids[1])
		return func(p *Pass, saved *primals, t ir.Type) value.Value { return p.digamma(x(p, saved, t)) }
	}
	return c.operation(c.table.Op(n.Kids[0].Text), n.Kids[1:])
}

func (c *partialCompiler) operation(op *ops.Op, kids []*lang.Node) formula {
	operands := make([]formula, len(kids))
	for i, kid := range kids {
		operands[i] = c.compile(kid)
	}
	code := op.Code()
	return func(p *Pass, saved *primals, t ir.Type) value.Value {
		var args [3]value.Value
		for i, operand := range operands {
			x := operand(p, saved, t)
			switch spec := SpecOf(x); {
			case i == 0 && x.Kind == value.BoolKind && code == ops.Where:
				return operands[2-int(x.Re)](p, saved, t)
			case i == 0 && x.Kind == value.BoolKind && code == ops.And && x.Re == 0:
				return x
			case spec.Type <= ir.I64 && op.Has(t) && op.OperandType(i, t) == t:
				// A derivative that is a sum of comparisons, as that of maximum, is a structural zero where the operand is not chosen.
				p.HasStructuralZeros = p.HasStructuralZeros || (spec.Type == ir.Bool && code == ops.Add)
				x = p.Recast(x, Spec{t, spec.Sizes})
			}
			args[i] = x
		}
		if code == ops.Pow && args[1].Kind == value.NumberKind && args[1].Re == 1 {
			return args[0]
		}
		// The derivatives that use abs are smooth at 0, so a second derivative must take one side there, and not sign(0).
		if code == ops.Abs && p.innermost(args[0]) != nil {
			return p.Where(p.Op(ops.Less, args[0], number(0)), p.Op(ops.Neg, args[0]), args[0])
		}
		return p.Apply(p.at, op, args[:len(operands)]...)
	}
}

// digamma is the derivative of lgamma. It reflects x below 0.5, adds ten by the recurrence, and sums Stirling's series.
func (e Emitter) digamma(x value.Value) value.Value {
	const steps = 10
	isLeft := e.Op(ops.Less, x, value.Number(0.5))
	z := e.Where(isLeft, e.Sub(number(1), x), x)
	angle := e.Mul(e.Sub(x, e.Op(ops.Round, x)), value.Number(math.Pi))
	correction := e.Masked(isLeft, e.Div(value.Number(math.Pi), e.Op(ops.Tan, angle)))
	for k := range steps {
		correction = e.Op(ops.Add, correction, e.Div(number(1), e.Op(ops.Add, z, number(k))))
	}
	z = e.Op(ops.Add, z, number(steps))
	w, series := e.Div(number(1), e.Mul(z, z)), number(0)
	for _, term := range []float64{1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12} {
		series = e.Mul(e.Op(ops.Add, series, value.Number(term)), w)
	}
	return e.Sub(e.Sub(e.Op(ops.Log, z), e.Op(ops.Add, e.Div(value.Number(0.5), z), series)), correction)
}
