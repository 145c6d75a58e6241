package lower

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// operands gives nothing for a nil node, and each item of one that is spread.
func (f *function) operands(nodes []*lang.Node) []emit.Operand {
	values := make([]emit.Operand, 0, len(nodes))
	for _, n := range nodes {
		switch {
		case n == nil:
			values = append(values, emit.Operand{})
		case n.Kind == lang.Spread:
			items, known := f.knownItems(f.outcome(n.Kids[0]), emit.LongestLiteral)
			if !known {
				f.Node = n
				f.Refuse("the number of items that ... spreads must be known here; take them apart first, as in a, b = v")
			}
			values = append(values, items...)
		default:
			values = append(values, f.operand(n))
		}
	}
	return values
}

// operand lowers a node that must give one value.
func (f *function) operand(n *lang.Node) emit.Operand {
	x := f.outcome(n)
	if x.Parenthesised {
		return f.tuple(x.Parts)
	}
	f.RefuseUnless(n.Kind == lang.Slice || (x.Parts == nil && !x.IsNothing()))
	return x
}

func (f *function) outcome(n *lang.Node) emit.Operand {
	outer := f.Node
	f.Node = n
	if !f.isStd() {
		f.pass.nodes++
	}
	if f.pass.nodes > mostNodes {
		f.Unsupported("so much code")
	}
	if f.depth == 0 && f.pass.known.calledOut[n] != nil {
		f.Node = outer
		return f.callOut(n, false)
	}
	at, around := f.pass.cursor, len(f.pass.cursor.expressions)
	if f.depth == 0 {
		at.expressions = append(at.expressions, n)
	}
	x := f.evaluate(n)
	at.expressions = at.expressions[:around]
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
	if x, reads := f.readsTail(n); reads {
		return x
	}
	switch n.Kind {
	case lang.Name:
		if v := f.variable(n.Text); v != nil {
			f.guardRead(v)
			return f.pass.variables.read(v)
		}
		return f.pass.numbers.Literal(f.pass.world.Predefined(f.module, n.Text))
	case lang.Keyword:
		return f.operand(n.Kids[0])
	case lang.Array:
		if n.IsTuple() && slices.ContainsFunc(n.Kids, func(kid *lang.Node) bool { return !kid.IsTuple() }) {
			return f.tuple(f.operands(n.Kids))
		}
		return f.pass.operators.Brackets(f.operands(n.Kids))
	case lang.Conditional:
		return f.conditional(n)
	case lang.Lambda:
		return f.closure(n)
	case lang.Comprehension:
		return f.comprehension(n)
	case lang.Template:
		f.Unsupported("text")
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
	}
	if v := f.variableOf(n, false); v != nil {
		return f.pass.variables.read(v)
	}
	x := f.operand(n.Kids[0])
	if n.Kind == lang.Index {
		return f.index(x, f.operands(n.Kids[1:]))
	}
	if x.Is(value.TableKind) {
		return f.item(x, emit.Operand{Other: value.Text(n.Text)})
	}
	if x.Is(value.SparseKind) {
		f.RefuseUnless(slices.Contains(value.SparseFields(), n.Text))
		return f.pass.outer.field(x, n.Text)
	}
	return f.property(x, n.Text)
}

// property lowers x.name for a number or an array.
func (f *function) property(x emit.Operand, name string) emit.Operand {
	f.RefuseUnless(slices.Contains(builtin.Properties(), name) && emit.AreNumeric([]emit.Operand{x}))
	if function := builtin.PropertyFunction(name); function != "" && (name != "T" || x.Array != nil) {
		return f.callBuiltin(f.pass.world.Builtin(function), []emit.Operand{x}, nil)
	}
	var dims []nest.Reg
	if x.Array != nil {
		dims = f.pass.arrays.Compact(x).Dims
	}
	switch name {
	case "size":
		return f.pass.builtins.Integer(f.Size(dims))
	case "ndim":
		return f.pass.numbers.Literal(value.Number(float64(len(dims))))
	}
	return x
}

func (f *function) index(x emit.Operand, subscripts []emit.Operand) emit.Operand {
	switch {
	case (x.Is(value.ListKind) || x.Is(value.TableKind)) && len(subscripts) == 1:
		return f.item(x, subscripts[0])
	case x.Rows != nil:
		return f.indexRows(x.Rows, subscripts)
	case x.Is(value.StringKind):
		f.Unsupported("text")
	case x.Number != nil && len(subscripts) == 1 && subscripts[0].Is(value.NoneKind):
		return f.pass.operators.ArrayLiteral([]emit.Operand{x})
	}
	return f.pass.subscripts.Index(f.pass.arrays.Compact(x), subscripts)
}

// tuple gives the value of items in parentheses, of which only numbers make an array.
func (f *function) tuple(items []emit.Operand) emit.Operand {
	if slices.ContainsFunc(items, emit.Operand.IsArray) {
		return emit.List(items)
	}
	return f.pass.operators.Brackets(items)
}

// conditional lowers a if c else b, as a branch whose ways assign one variable.
func (f *function) conditional(n *lang.Node) emit.Operand {
	holds := f.pass.numbers.Truth(f.operand(n.Kids[0]))
	if x, isConstant := f.Constant(holds); isConstant {
		return f.outcome(n.Kids[2-x[0]])
	}
	var results results
	name := fmt.Sprint("the choice at ", n.Offset)
	way := func(n *lang.Node) func() bool {
		return func() bool {
			if f.raises(n) {
				return true
			}
			results.assign(f, name, f.outcome(n))
			return false
		}
	}
	f.pass.variables.branch(holds, way(n.Kids[1]), way(n.Kids[2]))
	f.Node = n
	return results.read(f, "this gives values of different kinds")
}

// results are the variables in which several paths leave the value, or the values, that each of them gives.
type results struct {
	variables     []*variable
	parenthesised bool
}

func (r *results) assign(f *function, name string, x emit.Operand) {
	values := x.Parts
	if values == nil {
		values = []emit.Operand{x}
	}
	f.RefuseUnless(r.variables == nil || len(r.variables) == len(values))
	r.parenthesised = x.Parenthesised && (r.variables == nil || r.parenthesised)
	for i, x := range values {
		if i == len(r.variables) {
			r.variables = append(r.variables, &variable{name: fmt.Sprint(name, " ", i+1), function: f})
			f.pass.variables.writable(r.variables[i])
		}
		f.pass.variables.assign(r.variables[i], x)()
	}
}

func (r *results) read(f *function, ifUnlike string) emit.Operand {
	f.RefuseUnless(len(r.variables) > 0)
	var values []emit.Operand
	for _, v := range r.variables {
		x, alike := f.pass.variables.merged(v)
		if !alike {
			f.Refuse("%s", ifUnlike)
		}
		values = append(values, x)
	}
	if len(values) == 1 {
		return values[0]
	}
	return emit.Operand{Parts: values, Parenthesised: r.parenthesised}
}

func (f *function) binary(n *lang.Node) emit.Operand {
	if holds := f.noneTest(n); holds != 0 {
		return emit.Operand{Number: f.pass.numbers.NumberOf(holds)}
	}
	x := f.operand(n.Kids[0])
	if (n.Text == "and" || n.Text == "or") && x.Number != nil {
		return f.shortCircuit(n, x)
	}
	return f.operate(n.Text, x, f.operand(n.Kids[1]))
}

func (f *function) operate(symbol string, x, y emit.Operand) emit.Operand {
	known := func(holds bool) emit.Operand { return f.pass.numbers.Literal(value.Bool(holds)) }
	switch isEquality := symbol == "==" || symbol == "!="; {
	case symbol == "@" && (x.Is(value.SparseKind) || y.Is(value.SparseKind)):
		return f.callBuiltin(f.pass.world.Context.Library.MatMul, []emit.Operand{x, y}, nil)
	case symbol == "@":
		return f.trapped(symbol, nantrap.Whole, []emit.Operand{x, y}, f.pass.operators.MatrixProduct(f.pass.arrays.Compact(x), f.pass.arrays.Compact(y)))
	case symbol == "not in":
		return f.pass.operators.Unary("not", f.operate("in", x, y))
	case symbol == "in" && x.Is(value.StringKind) && y.Is(value.TableKind):
		return known(slices.Contains(f.pass.outer.opened(y).Record.Keys, x.Other.Text()))
	case symbol == "in" && x.Other.Kind != value.UndefinedKind && y.Is(value.ListKind):
		f.RefuseUnless(x.Is(value.StringKind) || x.Is(value.NoneKind))
		return known(slices.ContainsFunc(f.pass.outer.opened(y).Record.Items, func(item emit.Operand) bool { return f.pass.variables.isSameFixed(&x, &item) }))
	case isEquality && (x.Is(value.NoneKind) || y.Is(value.NoneKind) || (x.Is(value.StringKind) && y.Is(value.StringKind))):
		return known(f.pass.variables.isSameFixed(&x, &y) == (symbol == "=="))
	case x.Is(value.StringKind) || y.Is(value.StringKind) || x.Is(value.UnreadableKind) || y.Is(value.UnreadableKind):
		f.Unsupported("text")
	case symbol == "in":
		return emit.Operand{Number: f.pass.numbers.NumberOf(f.pass.operators.Contains(f.pass.outer.opened(y), x))}
	}
	return f.arithmetic(symbol, x, y)
}

// arithmetic applies the operator's row of the table.
func (f *function) arithmetic(symbol string, operands ...emit.Operand) emit.Operand {
	result := f.pass.operators.Compute(f.Row(value.OperatorCode(symbol)), operands...)
	return f.trapped(symbol, nantrap.Elementwise, operands, result)
}

// shortCircuit branches only if the right side could fail, or take long.
func (f *function) shortCircuit(n *lang.Node, x emit.Operand) emit.Operand {
	left := f.pass.numbers.Truth(x)
	if left == f.Bool(n.Text == "or") { // the right side may make no sense then, as in by != None and by > 0
		return x
	}
	if _, isKnown := f.Constant(left); isKnown {
		return emit.Operand{Number: f.pass.numbers.NumberOf(f.pass.numbers.Truth(f.operand(n.Kids[1])))}
	}
	// In std the right side is as cheap as the left, and an answer that is known must stay so.
	if f.isStd() || !mentions(n.Kids[0], "None") && !resolve.Contains(n.Kids[1], func(inner *lang.Node) bool {
		return inner.Kind == lang.Index || isCall(inner) || inner.Kind == lang.Comprehension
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
