package eval

import (
	"github.com/clrepl/clrepl/lang"
)

// expression is compiled code that gives a value. An array in that value is borrowed from a
// variable or is a temporary of the device; whoever stores it must keep it.
type expression func(*frame) value

// compiler turns syntax trees into closures, with every name resolved to its storage.
type compiler struct {
	in             *Interpreter
	source         *lang.Source
	top            lang.Statement
	defines        bool   // a function has been defined
	scope          *scope // nil at the top level
	loops          int    // around the code being compiled
	depth, deepest int    // levels of closures, which bound the Go stack
	writes         int    // method calls compiled so far that change a variable

	compiled func(*functionCode) // if set, is told of each function
}

func (c *compiler) site(n *lang.Node) site { return site{Source: c.source, Offset: n.Offset} }

func (c *compiler) descend() {
	c.depth++
	c.deepest = max(c.deepest, c.depth)
}

func (c *compiler) ascend() { c.depth-- }

func constant(x value) expression { return func(*frame) value { return x } }

// literal gives the value of a node that is only a number, a bool or a string, and else undefined.
func literal(n *lang.Node) value {
	switch n.Kind {
	case lang.Number:
		return number(n.Value)
	case lang.Imaginary:
		return complexNumber(complex(0, n.Value))
	case lang.Bool:
		return boolean(n.Value != 0)
	case lang.String:
		return text(n.Text)
	case lang.Unary:
		switch operand := n.Kids[0]; {
		case n.Text == "-" && operand.Kind == lang.Number:
			return number(-operand.Value)
		case n.Text == "-" && operand.Kind == lang.Imaginary:
			return complexNumber(complex(0, -operand.Value))
		}
	}
	return value{}
}

// expression compiles a node that must give exactly one value.
func (c *compiler) expression(n *lang.Node) expression {
	run := c.outcome(n)
	if n.Kind != lang.Call && n.Kind != lang.Method {
		return run
	}
	at := c.site(n)
	return func(f *frame) value {
		x := run(f)
		switch x.kind {
		case nothingKind:
			at.fail("this call gives no value")
		case tupleKind:
			at.fail("this call gives %d values where one is wanted; take them apart first, as in a, b = f(x)", len(x.tuple()))
		}
		return x
	}
}

// outcome compiles a node that, if it is a call, may also give no value or several.
func (c *compiler) outcome(n *lang.Node) expression {
	c.descend()
	defer c.ascend()
	if x := literal(n); x.kind != undefinedKind {
		return constant(x)
	}
	switch n.Kind {
	case lang.Name:
		return c.name(n)
	case lang.Keyword:
		return c.expression(n.Kids[0])
	case lang.Array:
		return c.arrayLiteral(n)
	case lang.Unary:
		return c.unary(n)
	case lang.Binary:
		return c.withQuickForm(n, c.binary(n))
	case lang.Call:
		return c.withQuickForm(n, c.call(n))
	case lang.Method:
		return c.method(n)
	case lang.Slice:
		bounds := c.operands(n.Kids)
		return func(f *frame) value { return tupleValue(evaluateAll(bounds, f)) }
	case lang.Field:
		return c.field(n)
	}
	return c.withQuickForm(n, c.index(n))
}

// operands compiles nodes that are evaluated in turn and used together; a nil node gives nothing.
// An operand is held if a later one writes a variable, so that it keeps the value it had.
func (c *compiler) operands(nodes []*lang.Node) []expression {
	compiled := make([]expression, len(nodes))
	lastWriter := 0
	for i, n := range nodes {
		if n == nil {
			compiled[i] = constant(nothing())
			continue
		}
		before := c.writes
		if compiled[i] = c.expression(n); c.writes > before {
			lastWriter = i
		}
	}
	in := c.in
	for i, run := range compiled[:lastWriter] {
		compiled[i] = func(f *frame) value { return in.hold(run(f)) }
	}
	return compiled
}

func evaluateAll(expressions []expression, f *frame) []value {
	values := make([]value, len(expressions))
	for i, run := range expressions {
		values[i] = run(f)
	}
	return values
}

// push evaluates expressions onto the interpreter's stack, which saves allocating a slice for each
// call. The values are good until pop.
func (in *Interpreter) push(expressions []expression, f *frame) []value {
	for _, run := range expressions {
		x := run(f)
		in.stack = append(in.stack, x)
	}
	return in.stack[len(in.stack)-len(expressions) : len(in.stack) : len(in.stack)]
}

func (in *Interpreter) pop(values []value) { in.stack = in.stack[:len(in.stack)-len(values)] }
