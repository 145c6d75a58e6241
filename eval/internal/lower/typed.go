package lower

import (
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Under map, an element keeps its type, and follows the rules for arrays. Literals, counters and outer numbers stay plain.

// elementNumber is for what comes from an array.
func (l *lowerer) elementNumber(r nest.Reg) *number {
	if !l.loop.Maps || l.Type(r) == ir.Bool {
		return l.numberOf(r)
	}
	x := &number{value: r, typed: true}
	if l.Type(r) == ir.I64 {
		x.native, x.whole = true, func() (nest.Reg, bool) { return r, false }
	}
	return x
}

func (l *lowerer) kindOf(x *number) ops.Operand {
	return ops.Operand{Type: l.Type(x.value), Number: !x.typed, Whole: x.whole != nil}
}

func anyTyped(args []*number) bool {
	return slices.ContainsFunc(args, func(x *number) bool { return x.typed })
}

func (l *lowerer) onElements(op *ops.Op, args []*number) *number {
	kinds, values := make([]ops.Operand, len(args)), make([]nest.Reg, len(args))
	for i, x := range args {
		kinds[i] = l.kindOf(x)
		if op.TakesIntegers() && kinds[i].Type.IsFloat() {
			kinds[i].Type = ir.I64
		}
	}
	t, err := op.Resolve(kinds, l.defaultFloat)
	if err != nil {
		l.refuse("%v", err)
	}
	for i, x := range args {
		values[i] = l.wrapping(x, op.OperandType(i, t))
	}
	if t == ir.I64 {
		l.guardDomain(op, values[len(args)-1])
	}
	divisor, constant := l.Constant(values[len(args)-1])
	switch code, powerOfTwo := op.Code(), t == ir.I64 && constant && int64(divisor[0]) > 0 && bits.OnesCount64(divisor[0]) == 1; {
	case code == ops.Pow && args[1].value == l.Real(2):
		op, values[1] = l.row(ops.Mul), values[0]
	case code == ops.Mod && powerOfTwo:
		op, values[1] = l.row(ops.BitAnd), l.Int(int64(divisor[0])-1)
	case code == ops.FloorDiv && powerOfTwo:
		op, values[1] = l.row(ops.ShiftRight), l.Int(int64(bits.TrailingZeros64(divisor[0])))
	}
	return l.elementNumber(l.Apply(op, values...))
}

// wrapping is as for the arithmetic of arrays, where a literal may be any i64.
func (l *lowerer) wrapping(x *number, t ir.Type) nest.Reg {
	if _, constant := l.Constant(x.value); constant && x.whole != nil {
		return l.Convert(x.value, t)
	}
	return l.as(x, t)
}

// unified gives a number in the one type that a kernel's variable has, once its assignments have been found to differ.
func (l *lowerer) unified(v *variable, x *number) *number {
	kind := l.kindOf(x)
	if l.kernel == nil || kind.Type == ir.Bool {
		return x
	}
	if !slices.Contains(v.kinds, kind) {
		v.kinds, l.again = append(v.kinds, kind), l.again || v.unifies
	}
	if !v.unifies {
		return x
	}
	if !slices.ContainsFunc(v.kinds, func(kind ops.Operand) bool { return !kind.Number }) {
		if slices.ContainsFunc(v.kinds, func(kind ops.Operand) bool { return kind.Type.IsComplex() }) {
			return l.numberOf(l.Convert(x.value, ir.C128))
		}
		return x
	}
	return l.elementNumber(l.wrapping(x, ops.Join(v.kinds, l.defaultFloat)))
}

// unify is for a read that may find values of several kinds.
func (l *lowerer) unify(v *variable) {
	if l.kernel != nil && v.polymorphic && !v.unifies {
		v.unifies, v.polymorphic = true, false
		panic(restart{})
	}
}
