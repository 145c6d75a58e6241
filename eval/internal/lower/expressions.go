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
	// origin is the number by which the caller knows where a table or a function came from.
	origin int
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

func (e *Numbers) constant(x value.Value) operand {
	if !x.IsScalar() {
		return operand{other: x}
	}
	t := value.TypeOf(x)
	return operand{number: e.numberOf(e.Scalar(t, ir.NewScalar(t, complex(x.Re, x.Im))))}
}

// operands gives nothing for a nil node.
func (f *function) operands(nodes []*lang.Node) []operand {
	values := make([]operand, len(nodes))
	for i, n := range nodes {
		if n != nil {
			values[i] = f.operand(n)
		}
	}
	return values
}

// operand lowers a node that must give one value.
func (f *function) operand(n *lang.Node) operand {
	x := f.outcome(n)
	f.refuseUnless(n.Kind == lang.Slice || (x.parts == nil && !x.isNothing()))
	return x
}

func (f *function) outcome(n *lang.Node) operand {
	outer := f.node
	f.node, f.pass.nodes = n, f.pass.nodes+1
	if f.pass.nodes > mostNodes {
		f.unsupported("so much code")
	}
	x := f.evaluate(n)
	if last := len(f.pass.cursor.loops) - 1; last >= 0 {
		f.pass.cursor.loops[last].stmt.Steps++
		if x.array != nil && n.Kind != lang.Name {
			f.pass.cursor.loops[last].stmt.Steps += arraySteps
		}
	}
	f.node = outer
	return x
}

func (f *function) evaluate(n *lang.Node) operand {
	if x := value.Literal(n); x.Kind != value.UndefinedKind {
		return f.pass.numbers.constant(x)
	}
	switch n.Kind {
	case lang.Name:
		return f.pass.variables.read(f.variable(n.Text))
	case lang.Keyword:
		return f.operand(n.Kids[0])
	case lang.Array:
		return f.pass.operators.arrayLiteral(f.operands(n.Kids))
	case lang.Unary:
		return f.pass.operators.unary(n.Text, f.operand(n.Kids[0]))
	case lang.Binary:
		return f.binary(n)
	case lang.Call:
		return f.call(f.callee(n.Kids[0]), n, n.Kids[1:])
	case lang.Method:
		return f.readingMethod(n)
	case lang.Slice:
		return operand{parts: f.operands(n.Kids)}
	case lang.Field:
		return f.pass.outer.field(f.operand(n.Kids[0]), n.Text)
	}
	x, subscripts := f.operand(n.Kids[0]), f.operands(n.Kids[1:])
	if name := subscripts[0].other; name.Kind == value.StringKind && len(subscripts) == 1 {
		return f.pass.outer.field(x, name.Text())
	}
	return f.pass.subscripts.index(f.pass.arrays.array(x), subscripts)
}

func (env *environment) field(table operand, name string) operand {
	env.refuseUnless(table.other.Kind == value.TableKind && name != "")
	x := env.outside(env.follow(reference{through: env.program.references[table.origin], field: name}, name))
	env.refuseUnless(x.other.Kind != value.UnreadableKind)
	return x
}

func (e *Operators) unary(symbol string, x operand) operand {
	switch {
	case symbol == "-":
		return e.apply(e.row(ops.Neg), x)
	case symbol == "not":
		return e.apply(e.row(ops.Not), x)
	case x.number != nil && e.Type(x.number.value) == ir.Bool:
		return operand{number: e.numbers.integer(e.numbers.asInteger(x.number))}
	}
	e.refuseUnless(x.number != nil || x.array != nil)
	return x
}

func (f *function) binary(n *lang.Node) operand {
	x := f.operand(n.Kids[0])
	if (n.Text == "and" || n.Text == "or") && x.number != nil {
		return f.shortCircuit(n, x)
	}
	y := f.operand(n.Kids[1])
	switch {
	case n.Text == "@":
		return f.pass.operators.matrixProduct(f.pass.arrays.array(x), f.pass.arrays.array(y))
	case x.other.Kind == value.StringKind && y.other.Kind == value.StringKind && (n.Text == "==" || n.Text == "!="):
		return f.pass.numbers.constant(value.Bool((x.other.Text() == y.other.Text()) == (n.Text == "==")))
	case x.other.Kind == value.StringKind || y.other.Kind == value.StringKind:
		f.unsupported("text")
	}
	return f.pass.operators.apply(f.row(value.OperatorCode(n.Text)), x, y)
}

func (e *Numbers) truth(x operand) nest.Reg {
	e.refuseUnless(x.number != nil && e.Type(x.number.value) == ir.Bool)
	return x.number.value
}

// shortCircuit branches only if the right side could fail, or take long.
func (f *function) shortCircuit(n *lang.Node, x operand) operand {
	left := f.pass.numbers.truth(x)
	if !resolve.Contains(n.Kids[1], func(inner *lang.Node) bool {
		return inner.Kind == lang.Index || inner.Kind == lang.Call || inner.Kind == lang.Method
	}) {
		return operand{number: f.pass.numbers.numberOf(f.Op(value.OperatorCode(n.Text), left, f.pass.numbers.truth(f.operand(n.Kids[1]))))}
	}
	result := f.Variable(ir.Bool, "")
	f.Set(result, left)
	if n.Text == "or" {
		left = f.Op(ops.Not, left)
	}
	f.pass.variables.branch(left, func() bool {
		f.Set(result, f.pass.numbers.truth(f.operand(n.Kids[1])))
		return false
	}, func() bool { return false })
	return operand{number: f.pass.numbers.numberOf(f.Get(result))}
}

// longestLiteral bounds the choices that reading an element of one takes.
const longestLiteral = 32

func (e *Operators) arrayLiteral(elements []operand) operand {
	e.refuseUnless(len(elements) <= longestLiteral)
	if len(elements) > 0 && elements[0].isArray() {
		return operand{array: e.arrays.stacked(elements, 0)}
	}
	t, numbers := ir.Bool, []*number{}
	for _, x := range elements {
		e.refuseUnless(x.number != nil)
		t, numbers = max(t, e.Type(x.number.value)), append(numbers, x.number)
	}
	t = e.numbers.literalType(t, len(numbers) == 0)
	if anyTyped(numbers) {
		var kinds []ops.Operand
		for _, x := range numbers {
			kinds = append(kinds, e.numbers.kindOf(x))
		}
		t = ops.Join(kinds, e.defaultFloat)
	}
	return operand{array: e.arrays.vectorOf(t, numbers)}
}

// literalType is the element type for numbers whose highest type is t.
func (e *Numbers) literalType(t ir.Type, none bool) ir.Type {
	switch {
	case t.IsComplex():
		return e.defaultFloat.Complex()
	case t == ir.Bool && !none:
		return t
	}
	return e.defaultFloat
}
