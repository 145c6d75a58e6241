package lower

import (
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// operands gives nothing for a nil node.
func (f *function) operands(nodes []*lang.Node) []emit.Operand {
	values := make([]emit.Operand, len(nodes))
	for i, n := range nodes {
		if n != nil {
			values[i] = f.operand(n)
		}
	}
	return values
}

// operand lowers a node that must give one value.
func (f *function) operand(n *lang.Node) emit.Operand {
	x := f.outcome(n)
	f.RefuseUnless(n.Kind == lang.Slice || (x.Parts == nil && !x.IsNothing()))
	return x
}

func (f *function) outcome(n *lang.Node) emit.Operand {
	outer := f.Node
	f.Node, f.pass.nodes = n, f.pass.nodes+1
	if f.pass.nodes > mostNodes {
		f.Unsupported("so much code")
	}
	x := f.evaluate(n)
	if last := len(f.pass.cursor.loops) - 1; last >= 0 {
		f.pass.cursor.loops[last].stmt.Steps++
		if x.Array != nil && n.Kind != lang.Name {
			f.pass.cursor.loops[last].stmt.Steps += arraySteps
		}
	}
	f.Node = outer
	return x
}

func (f *function) evaluate(n *lang.Node) emit.Operand {
	if x := value.Literal(n); x.Kind != value.UndefinedKind {
		return f.pass.numbers.Literal(x)
	}
	switch n.Kind {
	case lang.Name:
		return f.pass.variables.read(f.variable(n.Text))
	case lang.Keyword:
		return f.operand(n.Kids[0])
	case lang.Array:
		return f.pass.operators.ArrayLiteral(f.operands(n.Kids))
	case lang.Unary:
		return f.pass.operators.Unary(n.Text, f.operand(n.Kids[0]))
	case lang.Binary:
		return f.binary(n)
	case lang.Call:
		return f.call(f.callee(n.Kids[0]), n, n.Kids[1:])
	case lang.Method:
		return f.readingMethod(n)
	case lang.Slice:
		return emit.Operand{Parts: f.operands(n.Kids)}
	case lang.Field:
		return f.pass.outer.field(f.operand(n.Kids[0]), n.Text)
	}
	x, subscripts := f.operand(n.Kids[0]), f.operands(n.Kids[1:])
	if name := subscripts[0].Other; name.Kind == value.StringKind && len(subscripts) == 1 {
		return f.pass.outer.field(x, name.Text())
	}
	return f.pass.subscripts.Index(f.pass.arrays.Compact(x), subscripts)
}

func (f *function) binary(n *lang.Node) emit.Operand {
	x := f.operand(n.Kids[0])
	if (n.Text == "and" || n.Text == "or") && x.Number != nil {
		return f.shortCircuit(n, x)
	}
	y := f.operand(n.Kids[1])
	switch {
	case n.Text == "@":
		return f.pass.operators.MatrixProduct(f.pass.arrays.Compact(x), f.pass.arrays.Compact(y))
	case x.Other.Kind == value.StringKind && y.Other.Kind == value.StringKind && (n.Text == "==" || n.Text == "!="):
		return f.pass.numbers.Literal(value.Bool((x.Other.Text() == y.Other.Text()) == (n.Text == "==")))
	case x.Other.Kind == value.StringKind || y.Other.Kind == value.StringKind:
		f.Unsupported("text")
	}
	return f.pass.operators.Compute(f.Row(value.OperatorCode(n.Text)), x, y)
}

// shortCircuit branches only if the right side could fail, or take long.
func (f *function) shortCircuit(n *lang.Node, x emit.Operand) emit.Operand {
	left := f.pass.numbers.Truth(x)
	if !resolve.Contains(n.Kids[1], func(inner *lang.Node) bool {
		return inner.Kind == lang.Index || inner.Kind == lang.Call || inner.Kind == lang.Method
	}) {
		return emit.Operand{Number: f.pass.numbers.NumberOf(f.Op(value.OperatorCode(n.Text), left, f.pass.numbers.Truth(f.operand(n.Kids[1]))))}
	}
	result := f.Variable(ir.Bool, "")
	f.Set(result, left)
	if n.Text == "or" {
		left = f.Op(ops.Not, left)
	}
	f.pass.variables.branch(left, func() bool {
		f.Set(result, f.pass.numbers.Truth(f.operand(n.Kids[1])))
		return false
	}, func() bool { return false })
	return emit.Operand{Number: f.pass.numbers.NumberOf(f.Get(result))}
}
