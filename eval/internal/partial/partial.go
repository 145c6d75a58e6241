// Package partial reads the partial derivatives in the table of elementwise operations. The tape evaluates them on
// values, and package derive writes them into compiled loops.
//
// For complex values, a change dx in an operand changes the result by d * dx + c * conj(dx), or by the real part of
// that if the result is real. d is the product of a [Derivative]'s Factors, and c is its Conjugate.
package partial

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// Expression is a constant, an operation on other expressions, or else an operand of the operation that is differentiated.
type Expression struct {
	Constant value.Value
	Op       *ops.Op
	Args     []*Expression
	Operand  int  // the result counts as the one after the last
	IsShared bool // several expressions have it as an argument
}

// Derivative is that of an operation by one operand. It is zero if it has no factors.
type Derivative struct {
	Factors   []*Expression // that multiply a cotangent in turn
	Conjugate *Expression   // or nil
	Reads     uint          // a bit for each operand that it reads, and for the result
	Saturation
}

// IsZero reports whether the result stays as it is when the operand changes a little.
func (d *Derivative) IsZero() bool { return d.Factors == nil && d.Conjugate == nil }

// Table has the derivatives that have been asked for.
type Table struct {
	ops  *ops.Table
	read map[key][]*Derivative
}

type key struct {
	name      string
	isComplex bool
}

// NewTable reads nothing yet.
func NewTable(table *ops.Table) *Table { return &Table{table, map[key][]*Derivative{}} }

// Of gives the derivative by each operand, of the form for real or for complex operands.
func (t *Table) Of(op *ops.Op, isComplex bool) []*Derivative {
	k := key{op.Name, isComplex}
	if t.read[k] != nil {
		return t.read[k]
	}
	text, conjugate := op.Derivatives(), ""
	if isComplex {
		text, conjugate = op.ComplexDerivatives()
	}
	for operand, s := range parse(text) {
		d := &Derivative{Saturation: saturationOf(op, operand)}
		r := reader{t.ops, append(slices.Clone(op.Params), "r"), d}
		switch {
		case s.Node.Kind == lang.Array:
			d.Factors = r.all(s.Node.Kids)
		case s.Node.Kind != lang.Number || s.Node.Value != 0:
			d.Factors = []*Expression{r.expression(s.Node)}
		}
		if conjugate != "" {
			d.Conjugate = r.expression(parse(conjugate)[0].Node)
		}
		t.read[k] = append(t.read[k], d)
	}
	return t.read[k]
}

func parse(text string) []lang.Statement {
	statements, err := lang.Parse(&lang.Source{Name: "a derivative", Text: text})
	fault.Site{}.Check(err)
	return statements
}

type reader struct {
	table *ops.Table
	names []string
	into  *Derivative
}

func (r reader) all(nodes []*lang.Node) (expressions []*Expression) {
	for _, n := range nodes {
		expressions = append(expressions, r.expression(n))
	}
	return expressions
}

func (r reader) expression(n *lang.Node) *Expression {
	switch literal := value.Literal(n); {
	case literal.Kind != value.UndefinedKind:
		return &Expression{Constant: literal}
	case n.Kind == lang.Name && n.Text == "pi":
		return number(math.Pi)
	case n.Kind == lang.Name:
		i := slices.Index(r.names, n.Text)
		r.into.Reads |= 1 << i
		return &Expression{Operand: i}
	case n.Kind == lang.Binary:
		return r.apply(value.OperatorCode(n.Text), r.all(n.Kids)...)
	case n.Kind == lang.Unary && n.Text == "-":
		return r.apply(ops.Neg, r.all(n.Kids)...)
	case n.Kind == lang.Unary:
		return r.apply(ops.Not, r.all(n.Kids)...)
	case n.Kids[0].Text == "digamma":
		return r.digamma(r.expression(n.Kids[1]))
	}
	return &Expression{Op: r.table.Op(n.Kids[0].Text), Args: r.all(n.Kids[1:])}
}

func (r reader) apply(code ops.Code, args ...*Expression) *Expression {
	return &Expression{Op: r.table.Row(code), Args: args}
}

func number(x float64) *Expression { return &Expression{Constant: value.Number(x)} }

// digamma is the derivative of lgamma. It reflects x below 0.5, adds ten by the recurrence, and sums Stirling's series.
func (r reader) digamma(x *Expression) *Expression {
	const steps = 10
	isLeft := r.apply(ops.Less, x, number(0.5))
	near := r.apply(ops.Where, isLeft, r.apply(ops.Sub, number(1), x), x)
	angle := r.apply(ops.Mul, r.apply(ops.Sub, x, r.apply(ops.Round, x)), number(math.Pi))
	correction := r.apply(ops.Where, isLeft, r.apply(ops.Div, number(math.Pi), r.apply(ops.Tan, angle)), number(0))
	for k := range steps {
		correction = r.apply(ops.Add, correction, r.apply(ops.Div, number(1), r.apply(ops.Add, near, number(float64(k)))))
	}
	z := r.apply(ops.Add, near, number(steps))
	w, series := r.apply(ops.Div, number(1), r.apply(ops.Mul, z, z)), number(0)
	for _, term := range []float64{1.0 / 12, -691.0 / 32760, 1.0 / 132, -1.0 / 240, 1.0 / 252, -1.0 / 120, 1.0 / 12} {
		series = r.apply(ops.Mul, r.apply(ops.Add, series, number(term)), w)
	}
	isLeft.IsShared, near.IsShared, z.IsShared, w.IsShared = true, true, true, true
	return r.apply(ops.Sub, r.apply(ops.Sub, r.apply(ops.Log, z), r.apply(ops.Add, r.apply(ops.Div, number(0.5), z), series)), correction)
}
