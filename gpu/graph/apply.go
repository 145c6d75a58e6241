package graph

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Apply applies a row of the table to as many values as it has parameters. On numbers alone it
// gives a number, computed in double precision.
func (dev *Device) Apply(op *ops.Op, values ...Value) (Value, error) {
	if len(values) != len(op.Params) {
		return Value{}, fmt.Errorf("%s takes %d operands, found %d", op.Name, len(op.Params), len(values))
	}
	var s Shape
	var list [3]ops.Operand
	operands, arrays := list[:len(values)], false
	for i := range values {
		a := values[i].Array
		operands[i] = values[i].Operand()
		switch {
		case a == nil:
			continue
		case !arrays:
			s = a.layout.Shape
		case !s.equals(&a.layout.Shape):
			var err error
			s, err = Broadcast(s, a.layout.Shape)
			if err != nil {
				return Value{}, fmt.Errorf("%s: %w", op.Name, shapeError{err})
			}
		}
		arrays = true
	}
	if op.Formula != nil {
		return dev.applyFormula(op, s, arrays, values)
	}
	if op.Code() == ops.Pow && arrays && values[1] == Real(2) {
		return dev.square(values[0].Array)
	}
	if !arrays {
		return dev.applyToNumbers(op, operands, values)
	}
	t, err := op.Resolve(operands, dev.defaultFloat)
	if err != nil {
		return Value{}, err
	}
	node := dev.newNode(op.ResultType(t), ir.Apply, &s)
	node.op, node.arity = op, uint8(len(values))
	for i, v := range values {
		node.args[i], err = dev.AsArray(v, op.OperandType(i, t))
		if err != nil {
			return Value{}, err
		}
	}
	result, err := dev.bounded(dev.add(node))
	return Of(result), err
}

// shapeError is operands that do not broadcast.
type shapeError struct{ error }

// square is the commonest power, for one multiplication.
func (dev *Device) square(a *Array) (Value, error) {
	a, err := dev.asFloat(a)
	if err != nil {
		return Value{}, err
	}
	return dev.Apply(dev.table.Row(ops.Mul), Of(a), Of(a))
}

func (dev *Device) applyToNumbers(op *ops.Op, operands []ops.Operand, values []Value) (Value, error) {
	t, err := op.Resolve(operands, ir.F64)
	if err != nil {
		return Value{}, err
	}
	var numbers [3]ir.Scalar
	for i, v := range values {
		numbers[i] = ir.NewScalar(op.OperandType(i, t), v.Value)
	}
	number, err := numberOf(op.ResultType(t), op.Evaluate(&dev.frame, t, &numbers))
	return Value{Number: number}, err
}

// ApplyToReals is Apply for real numbers, and a row without a formula that works in F64.
func (dev *Device) ApplyToReals(op *ops.Op, reals [3]float64) Number {
	t, numbers := op.ResultType(ir.F64), [3]ir.Scalar{{math.Float64bits(reals[0])}, {math.Float64bits(reals[1])}, {math.Float64bits(reals[2])}}
	return Number{t, op.Evaluate(&dev.frame, ir.F64, &numbers).Value(t)}
}

func (dev *Device) applyFormula(op *ops.Op, s Shape, arrays bool, values []Value) (Value, error) {
	result, err := dev.expand(op.Formula, values)
	if mismatch := (shapeError{}); errors.As(err, &mismatch) {
		err = mismatch.error // the step that met it is of no interest to the user
	}
	if err != nil {
		return Value{}, fmt.Errorf("%s: %w", op.Name, err)
	}
	if !arrays || (result.Array != nil && result.Array.layout.Shape == s) {
		return result, nil
	}
	// The formula left an operand out, which still has its say in the shape and type.
	var list [3]ops.Operand
	for i, v := range values {
		list[i] = v.Operand()
	}
	a, err := dev.AsArray(result, ops.Join(list[:len(values)], dev.defaultFloat))
	if err == nil {
		a, err = dev.Recast(a, a.typ, s)
	}
	return Of(a), err
}

func (dev *Device) expand(formula *ops.Formula, values []Value) (Value, error) {
	if formula.Op == "" {
		return values[formula.Param], nil
	}
	var args [3]Value
	for i, arg := range formula.Args {
		var err error
		args[i], err = dev.expand(arg, values)
		if err != nil {
			return Value{}, err
		}
	}
	return dev.Apply(dev.table.Op(formula.Op), args[:len(formula.Args)]...)
}

// AsArray gives a value as a node of type t; a number has rank 0.
func (dev *Device) AsArray(v Value, t ir.Type) (*Array, error) {
	if v.Array == nil {
		return dev.Constant(t, Shape{}, ir.NewScalar(t, v.Value)), nil
	}
	if v.Array.typ == t {
		return v.Array, nil
	}
	return dev.Recast(v.Array, t, v.Array.layout.Shape)
}

// asFloat turns bools and integers into the default float.
func (dev *Device) asFloat(a *Array) (*Array, error) {
	if a.typ > ir.I64 {
		return a, nil
	}
	return dev.Recast(a, dev.defaultFloat, a.layout.Shape)
}

// Recast converts to type t and broadcasts to shape s, with no checks. Complex goes only to
// complex and bool.
func (dev *Device) Recast(a *Array, t ir.Type, s Shape) (*Array, error) {
	if a.typ == t && a.layout.Shape == s {
		return a, nil
	}
	node := dev.newNode(t, ir.Convert, &s)
	node.args[0], node.arity = a, 1
	return dev.bounded(dev.add(node))
}

// Convert changes the element type. To I64 it truncates; in an array, which it does not look at, it saturates, and takes NaN to 0.
// A number is rounded to the type and stays a number.
func (dev *Device) Convert(v Value, t ir.Type) (Value, error) {
	if from := v.Operand().Type; from.IsComplex() && !t.IsComplex() && t != ir.Bool {
		return Value{}, fmt.Errorf("cannot convert complex (%s) to %s: use real(z), imag(z) or abs(z)", from, t)
	}
	if v.Array == nil {
		if x := real(v.Value); t == ir.I64 && !(x >= -1<<63 && x < 1<<63) {
			return Value{}, fmt.Errorf("%s does not fit in i64", strings.ToLower(fmt.Sprint(x)))
		}
		number, err := numberOf(t, ir.NewScalar(t, v.Value))
		return Value{Number: number}, err
	}
	if err := dev.CheckType(t); err != nil {
		return Value{}, err
	}
	a, err := dev.AsArray(v, t)
	return Of(a), err
}

// Gather reads table at row-major positions, an I64 array whose elements must all be in range.
func (dev *Device) Gather(table, positions *Array) (*Array, error) {
	err := dev.Compute(table)
	if err == nil && table.size() > 0 && !table.layout.Contiguous() {
		table, err = dev.Copy(table)
	}
	if err != nil {
		return nil, err
	}
	return dev.bounded(dev.add(&Array{
		typ: table.typ, layout: Layout{Shape: positions.layout.Shape}, kind: ir.Gather,
		args: [3]*Array{positions}, arity: 1, table: table,
	}))
}
