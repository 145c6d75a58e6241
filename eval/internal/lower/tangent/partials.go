package tangent

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

// This file writes the tangent of an elementwise operation, from the partial derivatives in its row of the table.

// partial is the factors of the derivative by one operand.
type partial []*lang.Node

func (d partial) isZero() bool { return d[0].Kind == lang.Number && d[0].Value == 0 }

func (t *transformer) partialsOf(op *ops.Op) []partial {
	if t.partials[op] == nil {
		statements, err := lang.Parse(&lang.Source{Name: op.Name, Text: op.Derivatives()})
		fault.Site{}.Check(err)
		for _, s := range statements {
			factors := partial{s.Node}
			if s.Node.Kind == lang.Array {
				factors = s.Node.Kids
			}
			t.partials[op] = append(t.partials[op], factors)
		}
		t.isLost = t.isLost || len(statements) != len(op.Params)
	}
	return t.partials[op]
}

func (t *transformer) applied(s *nest.Stmt) (sum nest.Reg) {
	typ := t.Type(s.Dst)
	for i, d := range t.partialsOf(s.Op) {
		if !t.isActive(s.Args[i]) || d.isZero() {
			continue
		}
		term := t.tangentOf(s.Args[i])
		for _, factor := range d {
			switch x := t.formula(factor, s); {
			case t.Type(x) == ir.Bool: // what is not chosen may be infinite
				term = t.operation(t.table.Row(ops.Where), typ, x, term, t.constant(typ, 0))
			case x != t.constant(typ, 1):
				term = t.operation(t.table.Row(ops.Mul), typ, term, x)
			}
		}
		if sum != 0 {
			term = t.operation(t.table.Row(ops.Add), typ, sum, term)
		}
		sum = term
	}
	return sum
}

// formula writes an expression in the operands of a statement, and in its result r.
func (t *transformer) formula(n *lang.Node, s *nest.Stmt) nest.Reg {
	typ := t.Type(s.Dst)
	op, kids := t.table.Row(value.OperatorCode(n.Text)), n.Kids
	switch literal := value.Literal(n); {
	case literal.IsReal():
		return t.constant(typ, literal.Re)
	case n.Kind == lang.Name && n.Text == "pi":
		return t.constant(typ, math.Pi)
	case n.Kind == lang.Name:
		return append(slices.Clip(s.Args), s.Dst)[slices.Index(append(slices.Clip(s.Op.Params), "r"), n.Text)]
	case n.Kind == lang.Unary && n.Text == "-":
		op = t.table.Row(ops.Neg)
	case n.Kind == lang.Unary:
		op = t.table.Row(ops.Not)
	case n.Kind == lang.Call:
		op, kids = t.table.Op(n.Kids[0].Text), n.Kids[1:]
	}
	if op == nil {
		t.isLost = true
		return s.Dst
	}
	var args []nest.Reg
	for _, kid := range kids {
		args = append(args, t.formula(kid, s))
	}
	return t.operation(op, typ, args...)
}

// operation works in some float type, unless it is one on bools alone.
func (t *transformer) operation(op *ops.Op, typ ir.Type, args ...nest.Reg) nest.Reg {
	if op.Formula != nil {
		return t.expand(op.Formula, typ, args)
	}
	if !op.Has(typ) {
		typ = ir.Bool
	}
	for i, r := range args {
		if wanted := op.OperandType(i, typ); t.Type(r) != wanted {
			args[i] = t.emit(&nest.Stmt{Kind: nest.Convert, Args: []nest.Reg{r}}, wanted)
		}
	}
	return t.emit(&nest.Stmt{Kind: nest.Apply, Op: op, Args: args}, op.ResultType(typ))
}

func (t *transformer) expand(formula *ops.Formula, typ ir.Type, args []nest.Reg) nest.Reg {
	if formula.Op == "" {
		return args[formula.Param]
	}
	var operands []nest.Reg
	for _, arg := range formula.Args {
		operands = append(operands, t.expand(arg, typ, args))
	}
	return t.operation(t.table.Op(formula.Op), typ, operands...)
}

func (t *transformer) emit(s *nest.Stmt, typ ir.Type) nest.Reg {
	s.Dst, t.block = t.add(nest.Register{Type: typ, Depth: t.depth}), append(t.block, s)
	return s.Dst
}
