package gpu

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/kernels"
)

// Apply applies a row of the table to as many values as it has parameters. On numbers alone it
// gives a number, computed in double precision.
func (d *Device) Apply(op *kernels.Op, values ...Value) (Value, error) {
	if len(values) != len(op.Params) {
		return Value{}, fmt.Errorf("%s takes %d operands, found %d", op.Name, len(op.Params), len(values))
	}
	var s shape
	var list [3]kernels.Operand
	operands, arrays := list[:len(values)], false
	for i, v := range values {
		if operands[i] = v.operand(); v.Array != nil {
			var err error
			if s, err = broadcast(s, v.Array.shape); err != nil {
				return Value{}, fmt.Errorf("%s: %w", op.Name, err)
			}
			arrays = true
		}
	}
	if op.Formula != nil {
		return d.applyFormula(op, s, arrays, values)
	}
	if op.Name == "pow" && arrays && values[1] == Real(2) {
		return d.square(values[0].Array)
	}
	if !arrays {
		return d.applyToNumbers(op, operands, values)
	}
	t, err := op.Resolve(operands, d.defaultFloat)
	if err != nil {
		return Value{}, err
	}
	node := &Array{typ: op.ResultType(t), layout: layout{shape: s}, kind: ir.Apply, op: op, arity: len(values)}
	for i, v := range values {
		if node.args[i], err = d.asArray(v, op.OperandType(i, t)); err != nil {
			return Value{}, err
		}
	}
	result, err := d.bounded(d.add(node))
	return Of(result), err
}

// square is the commonest power, for one multiplication.
func (d *Device) square(a *Array) (Value, error) {
	a, err := d.asFloat(a)
	if err != nil {
		return Value{}, err
	}
	return d.Apply(d.table.Op("mul"), Of(a), Of(a))
}

func (d *Device) applyToNumbers(op *kernels.Op, operands []kernels.Operand, values []Value) (Value, error) {
	t, err := op.Resolve(operands, ir.F64)
	if err != nil {
		return Value{}, err
	}
	var blocks [3][]byte
	for i, v := range values {
		d.numbers[i] = ir.NewScalar(op.OperandType(i, t), v.Value)
		blocks[i] = d.numbers[i].Bytes(op.OperandType(i, t))
	}
	result := &d.numbers[len(blocks)]
	*result = ir.Scalar{}
	op.Block(t)(result.Bytes(op.ResultType(t)), blocks[0], blocks[1], blocks[2])
	number, err := numberOf(op.ResultType(t), *result)
	return Value{Number: number}, err
}

// numberOf refuses an integer that a number would round.
func numberOf(t ir.Type, element ir.Scalar) (Number, error) {
	z := element.Value(t)
	switch {
	case t == ir.Bool:
		return Number{ir.Bool, z}, nil
	case t.IsComplex():
		return Number{ir.C128, z}, nil
	case t == ir.I64 && (real(z) >= 1<<63 || int64(real(z)) != int64(element[0])):
		return Number{}, fmt.Errorf("the i64 %d has more digits than a number holds: keep it in an array, or round it with f64(...) first",
			int64(element[0]))
	}
	return Number{ir.F64, z}, nil
}

func (d *Device) applyFormula(op *kernels.Op, s shape, arrays bool, values []Value) (Value, error) {
	result, err := d.expand(op.Formula, values)
	if err != nil {
		return Value{}, fmt.Errorf("%s: %w", op.Name, err)
	}
	if !arrays || (result.Array != nil && result.Array.shape == s) {
		return result, nil
	}
	// The formula left an operand out, which still has its say in the shape and type.
	var list [3]kernels.Operand
	for i, v := range values {
		list[i] = v.operand()
	}
	a, err := d.asArray(result, kernels.Join(list[:len(values)], d.defaultFloat))
	if err == nil {
		a, err = d.recast(a, a.typ, s)
	}
	return Of(a), err
}

func (d *Device) expand(formula *kernels.Formula, values []Value) (Value, error) {
	if formula.Op == "" {
		return values[formula.Param], nil
	}
	var args [3]Value
	for i, arg := range formula.Args {
		var err error
		if args[i], err = d.expand(arg, values); err != nil {
			return Value{}, err
		}
	}
	return d.Apply(d.table.Op(formula.Op), args[:len(formula.Args)]...)
}

// asArray gives a value as a node of type t; a number has rank 0.
func (d *Device) asArray(v Value, t ir.Type) (*Array, error) {
	if v.Array == nil {
		return d.constant(t, shape{}, ir.NewScalar(t, v.Value)), nil
	}
	return d.recast(v.Array, t, v.Array.shape)
}

// asFloat turns bools and integers into the default float.
func (d *Device) asFloat(a *Array) (*Array, error) {
	if a.typ > ir.I64 {
		return a, nil
	}
	return d.recast(a, d.defaultFloat, a.shape)
}

// recast converts to type t and broadcasts to shape s, with no checks. Complex goes only to
// complex and bool.
func (d *Device) recast(a *Array, t ir.Type, s shape) (*Array, error) {
	if a.typ == t && a.shape == s {
		return a, nil
	}
	return d.bounded(d.add(&Array{typ: t, layout: layout{shape: s}, kind: ir.Convert, args: [3]*Array{a}, arity: 1}))
}

// Convert changes the element type. To I64 it truncates, saturates, and takes NaN to 0.
// A number is rounded to the type and stays a number.
func (d *Device) Convert(v Value, t ir.Type) (Value, error) {
	if from := v.operand().Type; from.IsComplex() && !t.IsComplex() && t != ir.Bool {
		return Value{}, fmt.Errorf("cannot convert complex (%s) to %s: use real(z), imag(z) or abs(z)", from, t)
	}
	if v.Array == nil {
		if x := real(v.Value); t == ir.I64 && !(math.Abs(x) < 1<<63) {
			return Value{}, fmt.Errorf("%v does not fit in i64", x)
		}
		number, err := numberOf(t, ir.NewScalar(t, v.Value))
		return Value{Number: number}, err
	}
	if err := d.checkType(t); err != nil {
		return Value{}, err
	}
	a, err := d.asArray(v, t)
	return Of(a), err
}

// gather reads table at row-major positions, an I64 array whose elements must all be in range.
func (d *Device) gather(table, positions *Array) (*Array, error) {
	err := d.compute(table)
	if err == nil && table.size() > 0 && !table.contiguous() {
		table, err = d.copied(table)
	}
	if err != nil {
		return nil, err
	}
	return d.bounded(d.add(&Array{
		typ: table.typ, layout: layout{shape: positions.shape}, kind: ir.Gather,
		args: [3]*Array{positions}, arity: 1, table: table,
	}))
}
