package lower

import (
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// operand is the value of an expression: a number, an array, several parts, or another value that cannot change.
type operand struct {
	number *number
	array  *array
	parts  []operand // the results of a call, or the start, stop and step of a slice
	other  value.Value
	// reference leads to a table or a function.
	reference *reference
}

func (x operand) isArray() bool { return x.array != nil }
func (x operand) isNothing() bool {
	return x.number == nil && x.array == nil && x.parts == nil && x.other.Kind <= value.NothingKind
}

func (x operand) describe() string {
	if x.parts != nil {
		return "several values"
	}
	return x.other.Describe()
}

func (l *lowerer) constant(x value.Value) operand {
	if !x.IsScalar() {
		return operand{other: x}
	}
	t := value.TypeOf(x)
	return operand{number: l.numberOf(l.Scalar(t, ir.NewScalar(t, complex(x.Re, x.Im))))}
}

// operands gives nothing for a nil node.
func (l *lowerer) operands(nodes []*lang.Node) []operand {
	values := make([]operand, len(nodes))
	for i, n := range nodes {
		if n != nil {
			values[i] = l.operand(n)
		}
	}
	return values
}

// operand lowers a node that must give one value.
func (l *lowerer) operand(n *lang.Node) operand {
	x := l.outcome(n)
	l.refuseUnless(n.Kind == lang.Slice || (x.parts == nil && !x.isNothing()))
	return x
}

func (l *lowerer) outcome(n *lang.Node) operand {
	outer := l.node
	l.node, l.nodes = n, l.nodes+1
	if l.nodes > mostNodes {
		l.unsupported("so much code")
	}
	x := l.evaluate(n)
	if last := len(l.loops) - 1; last >= 0 {
		l.loops[last].Steps++
		if x.array != nil && n.Kind != lang.Name {
			l.loops[last].Steps += arraySteps
		}
	}
	l.node = outer
	return x
}

func (l *lowerer) evaluate(n *lang.Node) operand {
	if x := value.Literal(n); x.Kind != value.UndefinedKind {
		return l.constant(x)
	}
	switch n.Kind {
	case lang.Name:
		return l.read(l.variable(n.Text))
	case lang.Keyword:
		return l.operand(n.Kids[0])
	case lang.Array:
		return l.arrayLiteral(l.operands(n.Kids))
	case lang.Unary:
		return l.unary(n.Text, l.operand(n.Kids[0]))
	case lang.Binary:
		return l.binary(n)
	case lang.Call:
		return l.call(l.callee(n.Kids[0]), n, n.Kids[1:])
	case lang.Method:
		return l.readingMethod(n)
	case lang.Slice:
		return operand{parts: l.operands(n.Kids)}
	case lang.Field:
		return l.field(l.operand(n.Kids[0]), n.Text)
	}
	x, subscripts := l.operand(n.Kids[0]), l.operands(n.Kids[1:])
	if name := subscripts[0].other; name.Kind == value.StringKind && len(subscripts) == 1 {
		return l.field(x, name.Text())
	}
	return l.index(l.array(x), subscripts)
}

func (l *lowerer) field(table operand, name string) operand {
	l.refuseUnless(table.other.Kind == value.TableKind && name != "")
	x := l.outside(l.follow(reference{through: table.reference, field: name}, name))
	l.refuseUnless(x.other.Kind != value.UnreadableKind)
	return x
}

func (l *lowerer) unary(symbol string, x operand) operand {
	switch {
	case symbol == "-":
		return l.apply(l.row(ops.Neg), x)
	case symbol == "not":
		return l.apply(l.row(ops.Not), x)
	case x.number != nil && l.Type(x.number.value) == ir.Bool:
		return operand{number: l.integer(l.asInteger(x.number))}
	}
	l.refuseUnless(x.number != nil || x.array != nil)
	return x
}

func (l *lowerer) binary(n *lang.Node) operand {
	x := l.operand(n.Kids[0])
	if (n.Text == "and" || n.Text == "or") && x.number != nil {
		return l.shortCircuit(n, x)
	}
	y := l.operand(n.Kids[1])
	switch {
	case n.Text == "@":
		return l.matrixProduct(l.array(x), l.array(y))
	case x.other.Kind == value.StringKind && y.other.Kind == value.StringKind && (n.Text == "==" || n.Text == "!="):
		return l.constant(value.Bool((x.other.Text() == y.other.Text()) == (n.Text == "==")))
	case x.other.Kind == value.StringKind || y.other.Kind == value.StringKind:
		l.unsupported("text")
	}
	return l.apply(l.row(value.OperatorCode(n.Text)), x, y)
}

func (l *lowerer) truth(x operand) nest.Reg {
	l.refuseUnless(x.number != nil && l.Type(x.number.value) == ir.Bool)
	return x.number.value
}

// shortCircuit branches only if the right side could fail, or take long.
func (l *lowerer) shortCircuit(n *lang.Node, x operand) operand {
	left := l.truth(x)
	if !resolve.Contains(n.Kids[1], func(inner *lang.Node) bool {
		return inner.Kind == lang.Index || inner.Kind == lang.Call || inner.Kind == lang.Method
	}) {
		return operand{number: l.numberOf(l.Op(value.OperatorCode(n.Text), left, l.truth(l.operand(n.Kids[1]))))}
	}
	result := l.Variable(ir.Bool, "")
	l.Set(result, left)
	if n.Text == "or" {
		left = l.Op(ops.Not, left)
	}
	l.branch(left, func() bool {
		l.Set(result, l.truth(l.operand(n.Kids[1])))
		return false
	}, func() bool { return false })
	return operand{number: l.numberOf(l.Get(result))}
}

// longestLiteral bounds the choices that reading an element of one takes.
const longestLiteral = 32

func (l *lowerer) arrayLiteral(elements []operand) operand {
	l.refuseUnless(len(elements) <= longestLiteral)
	if len(elements) > 0 && elements[0].isArray() {
		return operand{array: l.stacked(elements, 0)}
	}
	t, numbers := ir.Bool, []*number{}
	for _, x := range elements {
		l.refuseUnless(x.number != nil)
		t, numbers = max(t, l.Type(x.number.value)), append(numbers, x.number)
	}
	t = l.literalType(t, len(numbers) == 0)
	if anyTyped(numbers) {
		var kinds []ops.Operand
		for _, x := range numbers {
			kinds = append(kinds, l.kindOf(x))
		}
		t = ops.Join(kinds, l.defaultFloat)
	}
	return operand{array: l.vectorOf(t, numbers)}
}

// literalType is the element type for numbers whose highest type is t.
func (l *lowerer) literalType(t ir.Type, none bool) ir.Type {
	switch {
	case t.IsComplex():
		return l.defaultFloat.Complex()
	case t == ir.Bool && !none:
		return t
	}
	return l.defaultFloat
}
