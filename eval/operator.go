package eval

import (
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library/pictures"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// operator is one use of a binary operator.
type operator struct {
	in     *Interpreter
	at     fault.Site
	symbol string
	row    *ops.Op
}

func (c *compiler) operator(n *lang.Node) *operator {
	return &operator{in: c.in, at: c.site(n), symbol: n.Text, row: c.in.device().Table().Row(value.OperatorCode(n.Text))}
}

func (o *operator) apply(x, y value.Value) value.Value {
	if (x.IsNumeric() || x.Kind == value.DeferredKind) && (y.IsNumeric() || y.Kind == value.DeferredKind) {
		return value.Apply(o.in.context.Device, o.at, o.row, x, y)
	}
	x, y = x.Settled(), y.Settled()
	switch {
	case x.Kind == value.StringKind && y.Kind == value.StringKind:
		switch o.symbol {
		case "+":
			value.CheckStringSize(o.at, len(x.Text())+len(y.Text()))
			return value.TextFrom(x.Text()+y.Text(), x, y)
		case "==", "!=", "<", "<=", ">", ">=":
			return value.Apply(o.in.context.Device, o.at, o.row, value.Number(float64(strings.Compare(x.Text(), y.Text()))), value.Number(0))
		}
	case (x.IsNumeric() || x.Kind == value.TracedKind) && (y.IsNumeric() || y.Kind == value.TracedKind):
		return o.in.tracer.Apply(o.at, o.row, x, y)
	case x.Kind == value.PictureKind && y.Kind == value.PictureKind && o.symbol == "+":
		return pictures.Overlay(o.at, x, y)
	case isComparison(o.symbol):
		if mask, isText := value.CompareText(o.in.context.Device, o.at, o.row, x, y); isText {
			return mask
		}
	}
	hint := value.OperandHint(x) + value.OperandHint(y)
	if o.symbol == "+" && (x.Kind == value.StringKind || y.Kind == value.StringKind) {
		hint = `; format("%s", x) turns a value into a string`
	}
	o.at.Fail("%s does not take %s and %s%s", o.symbol, x.Describe(), y.Describe(), hint)
	return value.Value{}
}

func (c *compiler) unary(n *lang.Node) expression {
	compile := c.expression
	if n.Text == "-" {
		compile = c.deferring
	}
	in, at, operand := c.in, c.site(n), compile(n.Kids[0])
	table := in.device().Table()
	switch n.Text {
	case "-":
		neg := table.Row(ops.Neg)
		return func(f *value.Frame) value.Value {
			x := operand(f)
			if x.Kind == value.NumberKind {
				return value.Number(-x.Re)
			}
			return in.tracer.Apply(at, neg, x)
		}
	case "not":
		not := table.Row(ops.Not)
		return func(f *value.Frame) value.Value {
			x := operand(f)
			if x.Kind == value.BoolKind {
				return value.Bool(x.Re == 0)
			}
			return in.tracer.Apply(at, not, x)
		}
	}
	return func(f *value.Frame) value.Value {
		x := operand(f)
		if !x.IsNumeric() && x.Kind != value.TracedKind {
			at.Fail("+ does not take %s", x.Describe())
		}
		if x.Kind == value.BoolKind {
			return value.Number(x.Re)
		}
		return x
	}
}

func (c *compiler) binary(n *lang.Node) expression {
	if n.Text == "@" {
		return c.matrixProduct(n)
	}
	compile := c.deferring
	if n.Text == "and" || n.Text == "or" {
		compile = c.expression
	}
	o, operands := c.operator(n), c.operandsBy(compile, n.Kids)
	left, right := operands[0], operands[1]
	switch n.Text {
	case "and", "or":
		return o.shortCircuit(left, right)
	case "+", "-", "*", "/":
		return o.arithmetic(left, right)
	}
	if isComparison(n.Text) {
		return o.comparison(left, right)
	}
	return func(f *value.Frame) value.Value { return o.apply(left(f), right(f)) }
}

func (c *compiler) matrixProduct(n *lang.Node) expression {
	in, s, operands := c.in, c.callSite(n, n.Kids), c.operands(n.Kids)
	matmul := in.context.Library.MatMul
	return func(f *value.Frame) value.Value { return in.callBuiltin(s, matmul, evaluateAll(operands, f)) }
}

func (o *operator) shortCircuit(left, right expression) expression {
	decisive := o.symbol == "or"
	return func(f *value.Frame) value.Value {
		x := left(f)
		if x.Kind == value.BoolKind && (x.Re != 0) == decisive {
			return x
		}
		y := right(f)
		if x.Kind == value.BoolKind && y.Kind == value.BoolKind {
			return y
		}
		return o.apply(x, y)
	}
}

// arithmetic and comparison do real numbers on the spot.
func (o *operator) arithmetic(left, right expression) expression {
	symbol := o.symbol[0]
	return func(f *value.Frame) value.Value {
		x, y := left(f), right(f)
		if x.Kind != value.NumberKind || y.Kind != value.NumberKind {
			return o.apply(x, y)
		}
		switch symbol {
		case '+':
			return value.Number(x.Re + y.Re)
		case '-':
			return value.Number(x.Re - y.Re)
		case '*':
			return value.Number(x.Re * y.Re)
		case '/':
			return value.Number(x.Re / y.Re)
		}
		return o.apply(x, y)
	}
}

func isComparison(symbol string) bool { return strings.ContainsAny(symbol, "<=>") }

// comparisonResults gives what a comparison says of two numbers in each order.
func comparisonResults(symbol string) (ifLess, ifEqual, ifGreater bool) {
	if symbol == "!=" {
		return true, false, true
	}
	return symbol[0] == '<', strings.HasSuffix(symbol, "="), symbol[0] == '>'
}

func (o *operator) comparison(left, right expression) expression {
	ifLess, ifEqual, ifGreater := comparisonResults(o.symbol)
	return func(f *value.Frame) value.Value {
		x, y := left(f), right(f)
		switch {
		case x.Kind != value.NumberKind || y.Kind != value.NumberKind:
		case x.Re < y.Re:
			return value.Bool(ifLess)
		case x.Re > y.Re:
			return value.Bool(ifGreater)
		case x.Re == y.Re:
			return value.Bool(ifEqual)
		}
		return o.apply(x, y)
	}
}
