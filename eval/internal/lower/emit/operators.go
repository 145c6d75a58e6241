package emit

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Operators applies the elementwise operations, and the other operators, to numbers and arrays alike.
type Operators struct {
	*Builder
	numbers *Numbers
	arrays  *Arrays
}

// NewOperators writes with the builder of the arrays.
func NewOperators(arrays *Arrays) *Operators {
	return &Operators{Builder: arrays.Builder, numbers: arrays.numbers, arrays: arrays}
}

// Compute applies a row of the table to numbers and arrays.
func (e *Operators) Compute(op *ops.Op, args ...Operand) Operand {
	e.RefuseUnless(len(args) == len(op.Params) && AreNumeric(args))
	if op.Formula != nil {
		return e.expand(op.Formula, args)
	}
	for i := 0; e.IsDifferentiated && op.TakesIntegers() && i < len(args); i++ {
		if args[i].Number != nil {
			args = slices.Replace(slices.Clone(args), i, i+1, Operand{Number: e.numbers.Detached(args[i].Number)})
		}
	}
	if !slices.ContainsFunc(args, Operand.IsArray) {
		numbers := make([]*Number, len(args))
		for i, x := range args {
			numbers[i] = x.Number
		}
		return Operand{Number: e.numbers.onNumbers(op, numbers)}
	}
	if op.Code() == ops.Pow && args[1].Number != nil && args[1].Number.Value == e.Real(2) {
		x := Operand{Array: e.arrays.InFloats(args[0].Array)}
		return e.Compute(e.Row(ops.Mul), x, x)
	}
	if op.TakesIntegers() {
		args = e.wholeArrays(args)
	}
	t := e.WorkingType(op, args)
	mask, dims := e.sharedMask(args), []nest.Reg(nil)
	if op.IntegerDomain() != ops.None && t == ir.I64 {
		args = []Operand{args[0], e.inDomain(op, args[1])}
	}
	for _, x := range args {
		if x.Array != nil {
			dims = e.arrays.Broadcast(dims, x.Array.Dims)
		}
	}
	arrays := make([]*Array, len(args))
	for i, x := range args {
		if x.Array != nil {
			arrays[i] = e.arrays.Converted(e.arrays.Stretched(x.Array, dims), op.OperandType(i, t))
		} else {
			arrays[i] = e.arrays.Filled(e.numbers.As(x.Number, op.OperandType(i, t)), dims)
		}
	}
	result := e.arrays.Combined(op.ResultType(t), func(x ...nest.Reg) nest.Reg { return e.Apply(op, x...) }, arrays...)
	result.Mask, result.Cost = mask, result.Cost+int(op.Cost(t))-1
	return Operand{Array: result}
}

func (e *Operators) expand(formula *ops.Formula, args []Operand) Operand {
	if formula.Op == "" {
		return args[formula.Param]
	}
	operands := make([]Operand, len(formula.Args))
	for i, arg := range formula.Args {
		operands[i] = e.expand(arg, args)
	}
	return e.Compute(e.Device.Table().Op(formula.Op), operands...)
}

// WorkingType follows the type rule. With integers, that turns on whether a number is whole, which is speculation.
func (e *Operators) WorkingType(op *ops.Op, args []Operand) ir.Type {
	kinds := make([]ops.Operand, len(args))
	resolve := func() ir.Type {
		t, err := op.Resolve(kinds, e.DefaultFloat)
		e.RefuseUnless(err == nil && e.Device.CheckType(t) == nil)
		return t
	}
	for i, x := range args {
		if x.Array != nil {
			kinds[i].Type = x.Array.Type
		} else {
			kinds[i] = ops.Operand{Type: e.Type(x.Number.Value), Number: !x.Number.Typed, Whole: !e.Type(x.Number.Value).IsComplex()}
		}
	}
	for i, x := range args {
		if !kinds[i].Number || kinds[i].Type != ir.F64 || x.Number.Whole != nil || x.Number.isIntegral || op.TakesIntegers() {
			continue
		}
		ifWhole := resolve()
		_, constant := e.Constant(x.Number.Value)
		kinds[i].Whole = false
		if resolve() == ifWhole || e.Fractions[e.place()] {
			continue
		}
		e.Undecided = append(e.Undecided, Undecided{x.Number.Value, e.place()})
		kinds[i].Whole = !constant && (e.Depth(x.Number.Value) == 0) == e.Conservative()
		if !kinds[i].Whole {
			e.Guard(e.Op(ops.NotEqual, e.Op(ops.Trunc, x.Number.Value), x.Number.Value))
		}
	}
	return resolve()
}

// sharedMask gives the mask that all arrays among the operands were picked by, if it is one. Otherwise it compacts them.
func (e *Operators) sharedMask(args []Operand) *Array {
	var mask *Array
	shared := true
	for _, x := range args {
		if x.Array != nil {
			mask = cmp.Or(mask, x.Array.Mask)
			shared = shared && e.arrays.SameMask(mask, x.Array.Mask)
		}
	}
	for i, x := range args {
		if x.Array != nil && !shared {
			args[i].Array, mask = e.arrays.Compact(x), nil
		}
	}
	return mask
}

// Unary applies -, + or not.
func (e *Operators) Unary(symbol string, x Operand) Operand {
	switch {
	case symbol == "-":
		return e.Compute(e.Row(ops.Neg), x)
	case symbol == "not":
		return e.Compute(e.Row(ops.Not), x)
	case x.Number != nil && e.Type(x.Number.Value) == ir.Bool:
		return Operand{Number: e.numbers.Integer(e.numbers.AsInteger(x.Number))}
	}
	e.RefuseUnless(x.Number != nil || x.Array != nil)
	return x
}

// Conversion is a call such as i64(x), with a guard where the value may not fit.
func (e *Operators) Conversion(x Operand, t ir.Type) Operand {
	e.RefuseUnless(!e.numbers.TypeOf(x).IsComplex() || t.IsComplex() || t == ir.Bool)
	if t == ir.I64 && e.numbers.TypeOf(x).IsFloat() {
		x = e.fittingI64(x)
	}
	switch {
	case x.Array != nil:
		e.RefuseUnless(e.Device.CheckType(t) == nil)
		return Operand{Array: e.arrays.Converted(x.Array, t)}
	case t == e.numbers.TypeOf(x) && !e.Maps:
		return x
	}
	return Operand{Number: e.numbers.ElementNumber(e.Convert(x.Number.Value, t))}
}

// LongestLiteral bounds the choices that reading an element of one takes.
const LongestLiteral = 32

// Brackets lowers items in brackets, which give an array if they can, and else a list.
func (e *Operators) Brackets(items []Operand) Operand {
	differs := func(x Operand) bool {
		first := items[0].Array
		if first == nil || x.Array == nil {
			return first != nil || x.Number == nil
		}
		if x.Array.Mask != nil || first.Mask != nil {
			return false
		}
		return !slices.EqualFunc(first.Dims, x.Array.Dims, func(a, b nest.Reg) bool { return e.Op(ops.Equal, a, b) != e.Bool(false) })
	}
	if slices.ContainsFunc(items, differs) {
		return List(items)
	}
	return e.ArrayLiteral(items)
}

// Contains lowers x in among, for a number and an array or a record.
func (e *Operators) Contains(among, x Operand) nest.Reg {
	e.RefuseUnless(x.Number != nil)
	if among.Array != nil {
		return e.arrays.Total(ops.Maximum, e.Compute(e.Row(ops.Equal), among, x).Array)
	}
	e.RefuseUnless(among.Record != nil && among.Is(value.ListKind))
	found := e.Bool(false)
	for _, item := range among.Record.Items {
		if item.Number != nil {
			found = e.Op(ops.Or, found, e.Compute(e.Row(ops.Equal), item, x).Number.Value)
		}
	}
	return found
}

// ArrayLiteral lowers [x, y, ...], of numbers or of arrays.
func (e *Operators) ArrayLiteral(elements []Operand) Operand {
	e.RefuseUnless(len(elements) <= LongestLiteral)
	if len(elements) > 0 && elements[0].IsArray() {
		return Operand{Array: e.arrays.Stacked(elements, 0)}
	}
	t, numbers := ir.Bool, []*Number{}
	for _, x := range elements {
		e.RefuseUnless(x.Number != nil)
		t, numbers = max(t, e.Type(x.Number.Value)), append(numbers, x.Number)
	}
	t = e.numbers.LiteralType(t, len(numbers) == 0)
	if anyTyped(numbers) {
		var kinds []ops.Operand
		for _, x := range numbers {
			kinds = append(kinds, e.numbers.KindOf(x))
		}
		t = ops.Join(kinds, e.DefaultFloat)
	}
	return Operand{Array: e.arrays.VectorOf(t, numbers)}
}

// LiteralType is the element type for numbers whose highest type is t.
func (e *Numbers) LiteralType(t ir.Type, none bool) ir.Type {
	switch {
	case t.IsComplex():
		return e.DefaultFloat.Complex()
	case t == ir.Bool && !none:
		return t
	}
	return e.DefaultFloat
}
