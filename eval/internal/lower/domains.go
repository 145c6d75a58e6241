package lower

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file guards against the operands for which an operation has no result in i64.

// guardDomain is for the last operand of an operation in i64: a divisor, a count or a power.
func (e *Numbers) guardDomain(op *ops.Op, y nest.Reg) {
	if comparison := op.IntegerDomain(); comparison != ops.None {
		e.onFailure(op.OutsideDomain())
		e.guard(e.Op(comparison, y, e.Int(0)))
	}
}

// inDomain is checkDomain for a number or an array, which it gives back.
func (e *Operators) inDomain(op *ops.Op, y operand) operand {
	if y.number != nil {
		e.numbers.guardDomain(op, e.numbers.wrapping(y.number, ir.I64))
		return y
	}
	a := e.arrays.guardEach(y.array, op.OutsideDomain(), func(y nest.Reg) nest.Reg {
		if e.Type(y) == ir.Bool {
			y = e.Convert(y, ir.I64)
		}
		return e.Op(op.IntegerDomain(), y, e.Convert(e.Int(0), e.Type(y)))
	})
	return operand{array: a}
}

// fittingI64 guards against floats that are NaN or out of range, and gives them back.
func (e *Operators) fittingI64(x operand) operand {
	fits := func(x nest.Reg) nest.Reg {
		limit := e.Convert(e.Real(0x1p63), e.Type(x))
		return e.Op(ops.And, e.Op(ops.GreaterEqual, x, e.Op(ops.Neg, limit)), e.Op(ops.Less, x, limit))
	}
	if x.array != nil {
		return operand{array: e.arrays.guardEach(x.array, "an element is nan, or does not fit in i64", fits)}
	}
	if x.number.whole == nil {
		e.onFailure("%s does not fit in i64", x.number.value)
		e.guard(fits(x.number.value))
	}
	return x
}

// guardEach guards every element that the array's mask picks. It gives the array to go on with, so that a costly one is computed once.
func (e *Arrays) guardEach(a *array, text string, test func(element nest.Reg) nest.Reg) *array {
	if a.mask == nil && a.cost >= ops.VectorCost {
		a = e.reusable(a)
	}
	holds := e.combined(ir.Bool, func(x ...nest.Reg) nest.Reg { return test(x[0]) }, a)
	var all nest.Reg
	if e.domain != nil && a.mask == nil {
		all = e.elementOf(holds)
	} else {
		all = e.total(ops.Minimum, holds)
	}
	e.onFailure(text)
	e.guard(all)
	return a
}
