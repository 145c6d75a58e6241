package emit

import (
	"slices"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file guards against the operands for which an operation has no result in i64.

// guardDomain is for the last operand of an operation in i64: a divisor, a count or a power.
func (e *Numbers) guardDomain(op *ops.Op, y nest.Reg) {
	if comparison := op.IntegerDomain(); comparison != ops.None {
		e.OnFailure(op.OutsideDomain())
		e.Guard(e.Op(comparison, y, e.Int(0)))
	}
}

// inDomain is guardDomain for a number or an array, which it gives back.
func (e *Operators) inDomain(op *ops.Op, y Operand) Operand {
	if y.Number != nil {
		e.numbers.guardDomain(op, e.numbers.Wrapping(y.Number, ir.I64))
		return y
	}
	a := e.arrays.guardEach(y.Array, op.OutsideDomain(), func(y nest.Reg) nest.Reg {
		if e.Type(y) == ir.Bool {
			y = e.Convert(y, ir.I64)
		}
		return e.Op(op.IntegerDomain(), y, e.Convert(e.Int(0), e.Type(y)))
	})
	return Operand{Array: a}
}

// fittingI64 guards against floats that are NaN or out of range, and gives them back.
func (e *Operators) fittingI64(x Operand) Operand {
	fits := func(x nest.Reg) nest.Reg {
		limit := e.Convert(e.Real(0x1p63), e.Type(x))
		return e.Op(ops.And, e.Op(ops.GreaterEqual, x, e.Op(ops.Neg, limit)), e.Op(ops.Less, x, limit))
	}
	if x.Array != nil {
		return Operand{Array: e.arrays.guardEach(x.Array, "an element is nan, or does not fit in i64", fits)}
	}
	if x.Number.Whole == nil {
		e.OnFailure("%s does not fit in i64", x.Number.Value)
		e.Guard(fits(x.Number.Value))
	}
	return x
}

// wholeArrays turns the arrays of floats into integers. It guards that they are whole, and too small to have been rounded.
func (e *Operators) wholeArrays(args []Operand) []Operand {
	args = slices.Clone(args)
	for i, x := range args {
		if x.Array == nil || !x.Array.Type.IsFloat() {
			continue
		}
		limit := e.Convert(e.Real(gpu.ExactWholes(x.Array.Type)), x.Array.Type)
		whole := e.arrays.guardEach(x.Array, "an element is not whole, or too large to be exact", func(x nest.Reg) nest.Reg {
			return e.Op(ops.And, e.Op(ops.Equal, e.Op(ops.Trunc, x), x), e.Op(ops.LessEqual, e.Op(ops.Abs, x), limit))
		})
		args[i].Array = e.arrays.Converted(whole, ir.I64)
	}
	return args
}

// guardEach guards every element that the array's mask picks. It gives the array to go on with, so that a costly one is computed once.
func (e *Arrays) guardEach(a *Array, text string, test func(element nest.Reg) nest.Reg) *Array {
	if a.Mask == nil && a.Cost >= ops.VectorCost {
		a = e.Reusable(a)
	}
	holds := e.Combined(ir.Bool, func(x ...nest.Reg) nest.Reg { return test(x[0]) }, a)
	var all nest.Reg
	if e.Domain != nil && a.Mask == nil {
		all = e.ElementOf(holds)
	} else {
		all = e.Total(ops.Minimum, holds)
	}
	e.OnFailure(text)
	e.Guard(all)
	return a
}
