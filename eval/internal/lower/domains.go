package lower

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file guards against the operands for which an operation has no result in i64.

// guardDomain is for the last operand of an operation in i64: a divisor, a count or a power.
func (l *lowerer) guardDomain(op *ops.Op, y nest.Reg) {
	if comparison := op.IntegerDomain(); comparison != ops.None {
		l.onFailure(op.OutsideDomain())
		l.guard(l.Op(comparison, y, l.Int(0)))
	}
}

// inDomain is checkDomain for a number or an array, which it gives back.
func (l *lowerer) inDomain(op *ops.Op, y operand) operand {
	if y.number != nil {
		l.guardDomain(op, l.wrapping(y.number, ir.I64))
		return y
	}
	a := l.guardEach(y.array, op.OutsideDomain(), func(y nest.Reg) nest.Reg {
		if l.Type(y) == ir.Bool {
			y = l.Convert(y, ir.I64)
		}
		return l.Op(op.IntegerDomain(), y, l.Convert(l.Int(0), l.Type(y)))
	})
	return operand{array: a}
}

// fittingI64 guards against floats that are NaN or out of range, and gives them back.
func (l *lowerer) fittingI64(x operand) operand {
	fits := func(x nest.Reg) nest.Reg {
		limit := l.Convert(l.Real(0x1p63), l.Type(x))
		return l.Op(ops.And, l.Op(ops.GreaterEqual, x, l.Op(ops.Neg, limit)), l.Op(ops.Less, x, limit))
	}
	if x.array != nil {
		return operand{array: l.guardEach(x.array, "an element is nan, or does not fit in i64", fits)}
	}
	if x.number.whole == nil {
		l.onFailure("%s does not fit in i64", x.number.value)
		l.guard(fits(x.number.value))
	}
	return x
}

// guardEach guards every element that the array's mask picks. It gives the array to go on with, so that a costly one is computed once.
func (l *lowerer) guardEach(a *array, text string, test func(element nest.Reg) nest.Reg) *array {
	if a.mask == nil && a.cost >= ops.VectorCost {
		a = l.reusable(a)
	}
	holds := l.combined(ir.Bool, func(x ...nest.Reg) nest.Reg { return test(x[0]) }, a)
	var all nest.Reg
	if l.domain != nil && a.mask == nil {
		all = l.elementOf(holds)
	} else {
		all = l.total(ops.Minimum, holds)
	}
	l.onFailure(text)
	l.guard(all)
	return a
}
