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
func (e *Numbers) elementNumber(r nest.Reg) *number {
	if !e.maps || e.Type(r) == ir.Bool {
		return e.numberOf(r)
	}
	x := &number{value: r, typed: true}
	if e.Type(r) == ir.I64 {
		x.native, x.whole = true, func() (nest.Reg, bool) { return r, false }
	}
	return x
}

func (e *Numbers) kindOf(x *number) ops.Operand {
	return ops.Operand{Type: e.Type(x.value), Number: !x.typed, Whole: x.whole != nil}
}

func anyTyped(args []*number) bool {
	return slices.ContainsFunc(args, func(x *number) bool { return x.typed })
}

func (e *Numbers) onElements(op *ops.Op, args []*number) *number {
	kinds, values := make([]ops.Operand, len(args)), make([]nest.Reg, len(args))
	for i, x := range args {
		kinds[i] = e.kindOf(x)
		if op.TakesIntegers() && kinds[i].Type.IsFloat() {
			kinds[i].Type = ir.I64
		}
	}
	t, err := op.Resolve(kinds, e.defaultFloat)
	if err != nil {
		e.refuse("%v", err)
	}
	for i, x := range args {
		values[i] = e.wrapping(x, op.OperandType(i, t))
	}
	if t == ir.I64 {
		e.guardDomain(op, values[len(args)-1])
	}
	divisor, constant := e.Constant(values[len(args)-1])
	switch code, powerOfTwo := op.Code(), t == ir.I64 && constant && int64(divisor[0]) > 0 && bits.OnesCount64(divisor[0]) == 1; {
	case code == ops.Pow && args[1].value == e.Real(2):
		op, values[1] = e.row(ops.Mul), values[0]
	case code == ops.Mod && powerOfTwo:
		op, values[1] = e.row(ops.BitAnd), e.Int(int64(divisor[0])-1)
	case code == ops.FloorDiv && powerOfTwo:
		op, values[1] = e.row(ops.ShiftRight), e.Int(int64(bits.TrailingZeros64(divisor[0])))
	}
	return e.elementNumber(e.Apply(op, values...))
}

// wrapping is as for the arithmetic of arrays, where a literal may be any i64.
func (e *Numbers) wrapping(x *number, t ir.Type) nest.Reg {
	if _, constant := e.Constant(x.value); constant && x.whole != nil {
		return e.Convert(x.value, t)
	}
	return e.as(x, t)
}

// unified gives a number in the one type that a kernel's variable has, once its assignments have been found to differ.
func (vs *variables) unified(v *variable, x *number) *number {
	kind := vs.numbers.kindOf(x)
	if !vs.inKernel || kind.Type == ir.Bool {
		return x
	}
	if !slices.Contains(v.kinds, kind) {
		v.kinds, vs.known.again = append(v.kinds, kind), vs.known.again || v.unifies
	}
	if !v.unifies {
		return x
	}
	if !slices.ContainsFunc(v.kinds, func(kind ops.Operand) bool { return !kind.Number }) {
		if slices.ContainsFunc(v.kinds, func(kind ops.Operand) bool { return kind.Type.IsComplex() }) {
			return vs.numbers.numberOf(vs.Convert(x.value, ir.C128))
		}
		return x
	}
	return vs.numbers.elementNumber(vs.numbers.wrapping(x, ops.Join(v.kinds, vs.defaultFloat)))
}

// unify is for a read that may find values of several kinds.
func (vs *variables) unify(v *variable) {
	if vs.inKernel && v.polymorphic && !v.unifies {
		v.unifies, v.polymorphic = true, false
		panic(restart{})
	}
}
