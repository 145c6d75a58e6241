package ops

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

// resultRule gives the result's type from the type that the operands were converted to.
type resultRule uint8

const (
	sameType resultRule = iota
	givesBool
	givesReal
	givesComplex
)

// Operand is what the type rule knows of an argument.
type Operand struct {
	Type ir.Type
	// Number marks a plain number, which never changes an array's precision.
	Number bool
	// Whole marks a number that an i64 holds exactly.
	Whole bool
}

// Resolve gives the type that the operands are converted to, or says why the operation refuses them.
func (op *Op) Resolve(operands []Operand, defaultFloat ir.Type) (ir.Type, error) {
	if op.selects {
		if operands[0].Type != ir.Bool {
			return 0, fmt.Errorf("%s: the condition must be bool, found %s; compare it, as in x != 0", op.Name, operands[0].Type)
		}
		operands = operands[1:]
	}
	t := Join(operands, defaultFloat)
	found := t
	if op.TakesIntegers() && !slices.ContainsFunc(operands, func(x Operand) bool { return x.Type > ir.I64 && !x.Whole }) {
		t = min(t, ir.I64)
	}
	if t == ir.Bool && !op.Has(t) {
		t = ir.I64
	}
	if t == ir.I64 && !op.Has(t) {
		t = defaultFloat
	}
	if t.IsFloat() && !op.Has(t) {
		t = t.Complex()
	}
	switch {
	case op.Has(t):
		return t, nil
	case op.TakesIntegers():
		return 0, fmt.Errorf("%s takes whole numbers, found %s", op.Name, found)
	case op.Has(ir.F64):
		return 0, fmt.Errorf("%s takes real values, found complex (%s); use real(z) or abs(z)", op.Name, found)
	}
	return 0, fmt.Errorf("%s takes bools, found %s; compare it, as in x != 0, or for bits use bit_and, bit_or or bit_not", op.Name, found)
}

// Join gives the common type of arrays and numbers.
func Join(operands []Operand, defaultFloat ir.Type) ir.Type {
	t := ir.Bool
	for _, operand := range operands {
		if !operand.Number {
			t = ir.Promote(t, operand.Type)
		}
	}
	for _, operand := range operands {
		if !operand.Number || operand.Type == ir.Bool || (t == ir.I64 && operand.Whole) {
			continue
		}
		if t <= ir.I64 {
			t = defaultFloat
		}
		if operand.Type.IsComplex() {
			t = t.Complex()
		}
	}
	return t
}

// OperandType is the type of operand i when the operation works in type t.
func (op *Op) OperandType(i int, t ir.Type) ir.Type {
	if op.selects && i == 0 {
		return ir.Bool
	}
	return t
}

// ResultType is the type of the result when the operation works in type t.
func (op *Op) ResultType(t ir.Type) ir.Type {
	switch op.result {
	case givesBool:
		return ir.Bool
	case givesReal:
		return t.Real()
	case givesComplex:
		return t.Complex()
	}
	return t
}

// WorkingType is the type that an Apply instruction works in: that of its last operand.
func WorkingType(p *ir.Program, in *ir.Instr) ir.Type {
	return p.Instrs[in.Args[in.Arity-1]].Type
}
