package eval

import (
	"cmp"
	"math"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library/pictures"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// operator is one use of a binary operator.
type operator struct {
	in        *Interpreter
	at        fault.Site
	symbol    string
	row       *ops.Op
	isTrapped bool
}

func (c *compiler) operator(n *lang.Node) *operator {
	return &operator{in: c.in, at: c.site(n), symbol: n.Text, row: c.in.device().Table().Row(value.OperatorCode(n.Text)), isTrapped: c.trap() != nil}
}

func (o *operator) apply(x, y value.Value) value.Value {
	if !o.isTrapped {
		return o.compute(x, y)
	}
	operands := []value.Value{x, y}
	step := nantrap.Step{At: o.at, Name: o.symbol, Kind: nantrap.Elementwise, Operands: operands}
	return o.in.trapped(step, func() value.Value { return o.compute(operands[0], operands[1]) })
}

func (o *operator) compute(x, y value.Value) value.Value {
	if (x.IsNumeric() || x.Kind == value.DeferredKind) && (y.IsNumeric() || y.Kind == value.DeferredKind) {
		return value.Apply(o.in.context.Device, o.at, o.row, x, y)
	}
	x, y = x.Settled(), y.Settled()
	switch {
	case (x.Kind == value.NoneKind || y.Kind == value.NoneKind) && (o.symbol == "==" || o.symbol == "!="):
		return value.Bool((x.Kind == y.Kind) == (o.symbol == "=="))
	case x.Kind == value.StringKind && y.Kind == value.NumberKind && o.symbol == "*":
		return o.repeated(x, y)
	case x.Kind == value.NumberKind && y.Kind == value.StringKind && o.symbol == "*":
		return o.repeated(y, x)
	case x.IsText() && y.Kind == value.StringKind && o.symbol == "+":
		return value.MapText(o.in.context.Device, o.at, x, func(word value.Value) value.Value { return value.Concatenated(o.at, word, y) })
	case x.Kind == value.StringKind && y.IsText() && o.symbol == "+":
		return value.MapText(o.in.context.Device, o.at, y, func(word value.Value) value.Value { return value.Concatenated(o.at, x, word) })
	case x.Kind == value.StringKind && y.Kind == value.StringKind:
		switch o.symbol {
		case "+":
			return value.Concatenated(o.at, x, y)
		case "==", "!=", "<", "<=", ">", ">=":
			return value.Apply(o.in.context.Device, o.at, o.row, value.Number(float64(strings.Compare(x.Text(), y.Text()))), value.Number(0))
		}
	case isOperand(x) && isOperand(y):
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
		hint = `; str(x) turns a value into a string, and so does f"{x}"`
	} else if o.symbol == "%" && x.Kind == value.StringKind {
		hint = cmp.Or(o.in.hints(o.in.run.module()).LineHint(o.at, ""), `; here, write format("%d of %.2f", 3, pi)`)
	} else if o.symbol == "*" && x.Kind == value.ListKind && y.Kind == value.NumberKind {
		hint += "; [item for _ in range(n) for item in l] repeats a list"
	} else if o.symbol == "+" && (x.Kind == value.ListKind || y.Kind == value.ListKind) {
		hint = "; concat(a, b) joins lists, and append(l, x) adds an item"
	}
	o.at.Fail("%s does not take %s and %s%s", o.symbol, x.Describe(), y.Describe(), hint)
	return value.Value{}
}

func isOperand(x value.Value) bool {
	return x.IsNumeric() || x.Kind == value.TracedKind || x.Kind == value.SparseKind
}

func (o *operator) repeated(text, times value.Value) value.Value {
	count := min(max(value.WholeNumber(o.at, "the count of repeats", times), 0), math.MaxInt32) // more could overflow the product
	value.CheckStringSize(o.at, count*len(text.Text()))
	return value.TextFrom(strings.Repeat(text.Text(), count), text)
}

func (c *compiler) unary(n *lang.Node) expression {
	if c.trap() != nil && n.Text != "+" {
		return c.trappedUnary(n)
	}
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
		if !isOperand(x) {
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
		return c.builtinCall(n, c.in.context.Library.MatMul)
	}
	compile := c.deferring
	if ((n.Text == "and" || n.Text == "or") && c.trap() == nil) || isMembership(n.Text) {
		compile = c.expression
	}
	operands := c.operandsBy(compile, n.Kids)
	left, right := operands[0], operands[1]
	if isMembership(n.Text) {
		return c.watched(n, left, right, c.membership(n))
	}
	o := c.operator(n)
	if c.asserted[n] != nil {
		return c.watched(n, left, right, o.apply)
	}
	switch n.Text {
	case "and", "or":
		return o.shortCircuit(left, right)
	case "+", "-", "*", "/":
		if !o.isTrapped {
			return o.arithmetic(left, right)
		}
	}
	if isComparison(n.Text) && !o.isTrapped {
		return o.comparison(left, right)
	}
	return func(f *value.Frame) value.Value { return o.apply(left(f), right(f)) }
}

// watched compiles a comparison whose sides an assert may have to show.
func (c *compiler) watched(n *lang.Node, left, right expression, compare func(x, y value.Value) value.Value) expression {
	assertion := c.asserted[n]
	return func(f *value.Frame) value.Value {
		x, y := left(f), right(f)
		result := compare(x, y)
		if assertion != nil {
			assertion.Compared = append(assertion.Compared, value.Comparison{Symbol: n.Text, Left: x, Right: y, Result: result})
		}
		return result
	}
}

func (o *operator) shortCircuit(left, right expression) expression {
	decisive := o.symbol == "or"
	return func(f *value.Frame) value.Value {
		x := left(f).Settled()
		if x.Kind == value.BoolKind && (x.Re != 0) == decisive {
			return x
		}
		y := right(f)
		if x.Kind == value.BoolKind && y.Kind == value.BoolKind && !o.isTrapped {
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
	isEquality := ifLess == ifGreater
	return func(f *value.Frame) value.Value {
		x, y := left(f), right(f)
		switch {
		case isEquality && (x.Kind == value.NoneKind || y.Kind == value.NoneKind):
			return value.Bool((x.Kind == y.Kind) == ifEqual)
		case isEquality && x.Kind == value.StringKind && y.Kind == value.StringKind:
			return value.Bool((x.Text() == y.Text()) == ifEqual)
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
