package eval

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
	"github.com/clrepl/clrepl/lang"
)

// quick is a second compiled form of an expression, which bets that every value in it is a real
// number. It changes nothing and cannot fail. When the bet is lost it gives NaN, which spreads
// to the result, and the caller then runs the general form; a true NaN just takes that way too.
type quick func(*value.Frame) float64

// maxQuickDepth bounds the work that is done again at each level of a long expression on arrays.
const maxQuickDepth = 12

// quick gives nil for a node that has no such form, or that runs only once.
func (c *compiler) quick(n *lang.Node) quick {
	if c.scope == nil && c.loops == 0 {
		return nil
	}
	return c.quickWithin(n, maxQuickDepth)
}

func (c *compiler) quickWithin(n *lang.Node, depth int) quick {
	if x := literal(n); x.Kind == value.NumberKind {
		return func(*value.Frame) float64 { return x.Re }
	}
	switch {
	case depth == 0:
	case n.Kind == lang.Name:
		return c.quickName(n)
	case n.Kind == lang.Unary && n.Text == "-":
		if x := c.quickWithin(n.Kids[0], depth-1); x != nil {
			return func(f *value.Frame) float64 { return -x(f) }
		}
	case n.Kind == lang.Binary:
		if operands := c.quickAll(n.Kids, depth-1); operands != nil {
			if y := literal(n.Kids[1]); y.Kind == value.NumberKind {
				return c.quickWithLiteral(n.Text, operands[0], operands[1], y.Re)
			}
			return c.quickBinary(n.Text, operands[0], operands[1])
		}
	case n.Kind == lang.Index:
		if e := c.quickElement(n, depth-1); e != nil {
			return e.read
		}
	case n.Kind == lang.Call && n.Kids[0].Kind == lang.Name:
		return c.quickCall(n, depth-1)
	}
	return nil
}

func (c *compiler) quickAll(nodes []*lang.Node, depth int) []quick {
	var all []quick
	for _, n := range nodes {
		one := c.quickWithin(n, depth)
		if one == nil {
			return nil
		}
		all = append(all, one)
	}
	return all
}

func (c *compiler) quickName(n *lang.Node) quick {
	v, unset := c.variable(n.Text), math.NaN()
	if x := c.in.predefined(n.Text); x.Kind == value.NumberKind && v.global != nil {
		unset = x.Re
	}
	return func(f *value.Frame) float64 {
		x := v.cell(f)
		if x.Kind == value.NumberKind {
			return x.Re
		}
		if x.Kind == value.UndefinedKind {
			return unset
		}
		return math.NaN()
	}
}

// quickWithLiteral saves a call where the right operand is the number y, as it most often is.
func (c *compiler) quickWithLiteral(symbol string, left, right quick, y float64) quick {
	general := c.quickBinary(symbol, left, right)
	switch divisor := uint32(y); {
	case symbol == "+":
		return func(f *value.Frame) float64 { return left(f) + y }
	case symbol == "-":
		return func(f *value.Frame) float64 { return left(f) - y }
	case symbol == "*":
		return func(f *value.Frame) float64 { return left(f) * y }
	case symbol == "%" && y > 0 && float64(divisor) == y:
		return func(f *value.Frame) float64 {
			x := left(f)
			if whole := uint32(int64(x)); float64(whole) == x {
				return float64(whole % divisor)
			}
			return general(f)
		}
	}
	return general
}

func (c *compiler) quickBinary(symbol string, left, right quick) quick {
	switch symbol {
	case "+":
		return func(f *value.Frame) float64 { return left(f) + right(f) }
	case "-":
		return func(f *value.Frame) float64 { return left(f) - right(f) }
	case "*":
		return func(f *value.Frame) float64 { return left(f) * right(f) }
	case "/":
		return func(f *value.Frame) float64 { return left(f) / right(f) }
	case "%":
		mod := newRealRow(c.in.graph().Table().Row(ops.Mod))
		return func(f *value.Frame) float64 {
			x, y := left(f), right(f)
			if a, b := int64(x), int64(y); 0 <= x && x < value.WholeBound && 0 < y && y < value.WholeBound && float64(a) == x && float64(b) == y {
				return float64(a % b)
			}
			return mod.apply(x, y)
		}
	case "^":
		pow := newRealRow(c.in.graph().Table().Row(ops.Pow))
		return func(f *value.Frame) float64 {
			x, y := left(f), right(f)
			if y == 2 {
				return x * x
			}
			return pow.apply(x, y)
		}
	}
	return nil
}

func (c *compiler) quickCall(n *lang.Node, depth int) quick {
	b, args := c.in.context.Library.Find(n.Kids[0].Text), c.quickAll(n.Kids[1:], depth)
	if b == nil || args == nil || len(args) > 2 {
		return nil
	}
	op := b.Op
	if b.Pairwise != ops.None {
		op = c.in.graph().Table().Row(b.Pairwise)
	}
	if op == nil || len(op.Params) != len(args) {
		return nil
	}
	row, callee := newRealRow(op), c.callee(n.Kids[0])
	if row == nil {
		return nil
	}
	return func(f *value.Frame) float64 {
		switch {
		case callee(f).builtin != b:
			return math.NaN()
		case len(args) == 1:
			return row.apply(args[0](f), 0)
		}
		return row.apply(args[0](f), args[1](f))
	}
}

// realRow is an operation from one or two real numbers to a real number, with its types settled.
type realRow struct {
	block        ops.Block
	result, x, y [1]float64
}

// newRealRow gives nil for any other operation.
func newRealRow(op *ops.Op) *realRow {
	if op.Formula != nil {
		return nil
	}
	operands := []ops.Operand{{Type: ir.F64, Number: true}, {Type: ir.F64, Number: true}}
	if t, err := op.Resolve(operands[:len(op.Params)], ir.F64); err != nil || t != ir.F64 || op.ResultType(t) != t {
		return nil
	}
	return &realRow{block: op.Block(ir.F64)}
}

func (r *realRow) apply(x, y float64) float64 {
	if math.IsNaN(x) || math.IsNaN(y) {
		return math.NaN() // as pow(nan, 0) and its like would not
	}
	r.x[0], r.y[0] = x, y
	r.block(ir.Bytes(r.result[:]), ir.Bytes(r.x[:]), ir.Bytes(r.y[:]), nil)
	return r.result[0]
}

// quickElement is v[i] or m[i, j].
type quickElement struct {
	array      *variable
	subscripts []quick
}

func (c *compiler) quickElement(n *lang.Node, depth int) *quickElement {
	subscripts := c.quickAll(n.Kids[1:], depth)
	if n.Kids[0].Kind != lang.Name || subscripts == nil {
		return nil
	}
	return &quickElement{array: c.variable(n.Kids[0].Text), subscripts: subscripts}
}

// locate gives a nil array if the subscripts do not pick an element.
func (e *quickElement) locate(f *value.Frame) (a *graph.Node, index int) {
	cell := e.array.cell(f)
	if cell.Kind != value.ArrayKind || cell.Array().Rank() != len(e.subscripts) {
		return nil, 0
	}
	a = cell.Node()
	for axis, subscript := range e.subscripts {
		x, length := subscript(f), a.Dim(axis)
		i := int(x)
		if float64(i) != x || i < -length || i >= length {
			return nil, 0
		}
		if i < 0 {
			i += length
		}
		index = index*length + i
	}
	return a, index
}

func (e *quickElement) read(f *value.Frame) float64 {
	if a, index := e.locate(f); a != nil {
		return a.QuickElement(index)
	}
	return math.NaN()
}

// withQuickForm tries the quick form of an expression before the general one.
func (c *compiler) withQuickForm(n *lang.Node, general expression) expression {
	fast := c.quick(n)
	if fast == nil {
		return general
	}
	return func(f *value.Frame) value.Value {
		if x := fast(f); !math.IsNaN(x) {
			return value.Value{Kind: value.NumberKind, Re: x}
		}
		return general(f)
	}
}

// withQuickAssignment does the same for an assignment to one name or one element.
func (c *compiler) withQuickAssignment(target, source *lang.Node, general statement) statement {
	fast := c.quick(source)
	if fast != nil && target.Kind == lang.Name {
		v := c.variable(target.Text)
		return func(f *value.Frame) flow {
			if cell := v.cell(f); cell.Kind == value.NumberKind {
				if x := fast(f); !math.IsNaN(x) {
					cell.Re = x
					return proceed
				}
			}
			return general(f)
		}
	}
	if fast == nil {
		return general
	}
	element := c.quickElement(target, maxQuickDepth)
	if element == nil {
		return general
	}
	return func(f *value.Frame) flow {
		if x := fast(f); !math.IsNaN(x) {
			if a, index := element.locate(f); a != nil && a.QuickSetElement(index, x) {
				return proceed
			}
		}
		return general(f)
	}
}

// withQuickTest does the same for a condition that is one comparison.
func (c *compiler) withQuickTest(n *lang.Node, general func(*value.Frame) bool) func(*value.Frame) bool {
	if n.Kind != lang.Binary || !isComparison(n.Text) {
		return general
	}
	left, right := c.quick(n.Kids[0]), c.quick(n.Kids[1])
	if left == nil || right == nil {
		return general
	}
	ifLess, ifEqual, ifGreater := comparisonResults(n.Text)
	fixed := literal(n.Kids[1])
	return func(f *value.Frame) bool {
		x, y := left(f), fixed.Re
		if fixed.Kind != value.NumberKind {
			y = right(f)
		}
		switch {
		case x < y:
			return ifLess
		case x > y:
			return ifGreater
		case x == y:
			return ifEqual
		}
		return general(f)
	}
}
