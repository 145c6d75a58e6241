package value

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Apply applies a row of the operation table to numbers and arrays.
func Apply(dev *graph.Device, at fault.Site, op *ops.Op, operands ...Value) Value {
	if result, done := applyToReals(dev, op, operands); done {
		return result
	}
	var room [3]graph.Value
	converted := room[:0]
	for _, x := range operands {
		if x.Kind == DeferredKind {
			return applyDeferred(dev, at, op, slices.Clone(operands))
		}
		if !x.IsNumeric() {
			at.Fail("%s takes numbers and arrays, not %s%s", op.Name, x.Describe(), OperandHint(x))
		}
		converted = append(converted, x.Operand())
	}
	result, err := dev.Apply(op, converted...)
	at.Check(err)
	if op.IntegerDomain() != ops.None {
		checkIntegerDomain(dev, at, op, operands[0], operands[1])
	}
	return FromDevice(result)
}

// applyToReals is a short way for real numbers alone, which need no type rule.
func applyToReals(dev *graph.Device, op *ops.Op, operands []Value) (result Value, done bool) {
	var reals [3]float64
	for i, x := range operands {
		if x.Kind != NumberKind {
			return result, false
		}
		reals[i] = x.Re
	}
	if len(operands) != len(op.Params) || op.Formula != nil || !op.Has(ir.F64) || op.Code() == ops.Where {
		return result, false
	}
	return fromNumber(dev.ApplyToReals(op, reals)), true
}

// OperandHint says what to do with a value that cannot be an operand, after "; ", or gives "".
func OperandHint(x Value) string {
	switch x.Kind {
	case NoneKind:
		return "; test for it first, with x == None, or write inf or -inf for no limit"
	case TableKind:
		return "; pick a column, as in t.name or t[0]"
	case SparseKind:
		return "; dense(a) makes an array of it"
	case ListKind:
		if !x.List().IsText() || x.List().Len() == 0 {
			return "; stack(l) or concat(l) makes an array of it"
		}
		return "; text cannot be used as an array"
	}
	return ""
}

// OperatorCode gives the row of a binary operator, or ops.None for @.
func OperatorCode(symbol string) ops.Code {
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

// OperatorSymbol is the inverse of OperatorCode for arithmetic. For any other row it gives "".
func OperatorSymbol(code ops.Code) string {
	for _, symbol := range []string{"+", "-", "*", "/", "%", "^"} {
		if OperatorCode(symbol) == code {
			return symbol
		}
	}
	return ""
}
