package eval

import (
	"strings"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ops"
	"github.com/clrepl/clrepl/lang"
)

// apply applies a row of the operation table to numbers and arrays.
func (in *Interpreter) apply(at site, op *ops.Op, operands ...value) value {
	var room [3]graph.Value
	converted := room[:0]
	for _, x := range operands {
		if !x.isNumeric() {
			at.fail("%s takes numbers and arrays, not %s%s", op.Name, x.describe(), operandHint(x))
		}
		converted = append(converted, x.inGraph())
	}
	result, err := in.graph().Apply(op, converted...)
	at.check(err)
	return fromDevice(gpu.Value{Array: (*gpu.Array)(result.Node), Number: gpu.Number(result.Number)})
}

func operandHint(x value) string {
	switch x.kind {
	case tableKind:
		return "; pick a column, as in t.name or t[0]"
	case listKind:
		return "; text cannot be used as an array"
	}
	return ""
}

// operator is one use of a binary operator.
type operator struct {
	in     *Interpreter
	at     site
	symbol string
	row    *ops.Op
}

func (c *compiler) operator(n *lang.Node) *operator {
	return &operator{in: c.in, at: c.site(n), symbol: n.Text, row: c.in.graph().Table().Row(operatorCode(n.Text))}
}

func operatorCode(symbol string) ops.Code {
	switch symbol {
	case "+":
		return ops.Add
	case "-":
		return ops.Sub
	case "*":
		return ops.Mul
	case "/":
		return ops.Div
	case "%":
		return ops.Mod
	case "^":
		return ops.Pow
	case "<":
		return ops.Less
	case "<=":
		return ops.LessEqual
	case ">":
		return ops.Greater
	case ">=":
		return ops.GreaterEqual
	case "==":
		return ops.Equal
	case "!=":
		return ops.NotEqual
	case "&", "and":
		return ops.And
	case "|", "or":
		return ops.Or
	}
	return ops.None
}

func (o *operator) apply(x, y value) value {
	switch {
	case x.isNumeric() && y.isNumeric():
		return o.in.apply(o.at, o.row, x, y)
	case x.kind == stringKind && y.kind == stringKind:
		switch o.symbol {
		case "+":
			if len(x.text())+len(y.text()) > maxStringSize {
				o.at.fail("this string would pass the limit of %d MiB", maxStringSize>>20)
			}
			return text(x.text() + y.text())
		case "==", "!=":
			return boolean((x.text() == y.text()) == (o.symbol == "=="))
		}
	case x.kind == listKind && y.kind == stringKind && (o.symbol == "==" || o.symbol == "!="):
		return o.compareList(x.list(), y.text())
	}
	hint := operandHint(x) + operandHint(y)
	if o.symbol == "+" && (x.kind == stringKind || y.kind == stringKind) {
		hint = `; format("%s", x) turns a value into a string`
	}
	o.at.fail("%s does not take %s and %s%s", o.symbol, x.describe(), y.describe(), hint)
	return value{}
}

// maxStringSize stops s += s in a loop before it takes all the memory, which Go cannot survive.
const maxStringSize = 256 << 20

// compareList makes a mask from a column of text.
func (o *operator) compareList(list []string, wanted string) value {
	mask := make([]bool, len(list))
	for i, item := range list {
		mask[i] = (item == wanted) == (o.symbol == "==")
	}
	return upload(o.in, o.at, mask)
}

func (c *compiler) unary(n *lang.Node) expression {
	in, at, operand := c.in, c.site(n), c.expression(n.Kids[0])
	switch table := in.graph().Table(); n.Text {
	case "-":
		neg := table.Row(ops.Neg)
		return func(f *frame) value {
			x := operand(f)
			if x.kind == numberKind {
				return number(-x.re)
			}
			return in.apply(at, neg, x)
		}
	case "not":
		not := table.Row(ops.Not)
		return func(f *frame) value {
			x := operand(f)
			if x.kind == boolKind {
				return boolean(x.re == 0)
			}
			return in.apply(at, not, x)
		}
	}
	return func(f *frame) value {
		x := operand(f)
		if !x.isNumeric() {
			at.fail("+ does not take %s", x.describe())
		}
		if x.kind == boolKind {
			return number(x.re)
		}
		return x
	}
}

func (c *compiler) binary(n *lang.Node) expression {
	if n.Text == "@" {
		return c.matrixProduct(n)
	}
	o, operands := c.operator(n), c.operands(n.Kids)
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
	return func(f *frame) value { return o.apply(left(f), right(f)) }
}

func (c *compiler) matrixProduct(n *lang.Node) expression {
	in, s, operands := c.in, c.callSite(n, n.Kids), c.operands(n.Kids)
	matmul := in.library.find("matmul")
	return func(f *frame) value { return in.callBuiltin(s, matmul, evaluateAll(operands, f)) }
}

func (o *operator) shortCircuit(left, right expression) expression {
	decisive := o.symbol == "or"
	return func(f *frame) value {
		x := left(f)
		if x.kind == boolKind && (x.re != 0) == decisive {
			return x
		}
		y := right(f)
		if x.kind == boolKind && y.kind == boolKind {
			return y
		}
		return o.apply(x, y)
	}
}

// arithmetic and comparison do real numbers on the spot.
func (o *operator) arithmetic(left, right expression) expression {
	symbol := o.symbol[0]
	return func(f *frame) value {
		x, y := left(f), right(f)
		if x.kind != numberKind || y.kind != numberKind {
			return o.apply(x, y)
		}
		switch symbol {
		case '+':
			return number(x.re + y.re)
		case '-':
			return number(x.re - y.re)
		case '*':
			return number(x.re * y.re)
		case '/':
			return number(x.re / y.re)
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
	return func(f *frame) value {
		x, y := left(f), right(f)
		switch {
		case x.kind != numberKind || y.kind != numberKind:
		case x.re < y.re:
			return boolean(ifLess)
		case x.re > y.re:
			return boolean(ifGreater)
		case x.re == y.re:
			return boolean(ifEqual)
		}
		return o.apply(x, y)
	}
}
