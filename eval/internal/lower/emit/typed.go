package emit

import (
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Under map, an element keeps its type, and follows the rules for arrays. Literals, counters and outer numbers stay plain.

// ElementNumber is for what comes from an array.
func (e *Numbers) ElementNumber(r nest.Reg) *Number {
	if !e.Maps || e.Type(r) == ir.Bool {
		return e.NumberOf(r)
	}
	x := &Number{Value: r, Typed: true}
	if e.Type(r) == ir.I64 {
		x.Native, x.Whole = true, func() (nest.Reg, bool) { return r, false }
	}
	return x
}

// KindOf describes a number for an operation's type rule.
func (e *Numbers) KindOf(x *Number) ops.Operand {
	return ops.Operand{Type: e.Type(x.Value), Number: !x.Typed, Whole: x.Whole != nil}
}

func anyTyped(args []*Number) bool {
	return slices.ContainsFunc(args, func(x *Number) bool { return x.Typed })
}

func (e *Numbers) onElements(op *ops.Op, args []*Number) *Number {
	kinds, values := make([]ops.Operand, len(args)), make([]nest.Reg, len(args))
	for i, x := range args {
		kinds[i] = e.KindOf(x)
		if op.TakesIntegers() && kinds[i].Type.IsFloat() {
			kinds[i].Type = ir.I64
		}
	}
	t, err := op.Resolve(kinds, e.DefaultFloat)
	if err != nil {
		e.Refuse("%v", err)
	}
	for i, x := range args {
		values[i] = e.Wrapping(x, op.OperandType(i, t))
	}
	if t == ir.I64 {
		e.guardDomain(op, values[len(args)-1])
	}
	divisor, constant := e.Constant(values[len(args)-1])
	switch code, powerOfTwo := op.Code(), t == ir.I64 && constant && int64(divisor[0]) > 0 && bits.OnesCount64(divisor[0]) == 1; {
	case code == ops.Pow && args[1].Value == e.Real(2):
		op, values[1] = e.Row(ops.Mul), values[0]
	case code == ops.Mod && powerOfTwo:
		op, values[1] = e.Row(ops.BitAnd), e.Int(int64(divisor[0])-1)
	case code == ops.FloorDiv && powerOfTwo:
		op, values[1] = e.Row(ops.ShiftRight), e.Int(int64(bits.TrailingZeros64(divisor[0])))
	}
	return e.ElementNumber(e.Apply(op, values...))
}

// Wrapping is as for the arithmetic of arrays, where a literal may be any i64.
func (e *Numbers) Wrapping(x *Number, t ir.Type) nest.Reg {
	if _, constant := e.Constant(x.Value); constant && x.Whole != nil {
		return e.Convert(x.Value, t)
	}
	return e.As(x, t)
}
