package graph

import (
	"fmt"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Number is a plain number on the host. Its Type is Bool, F64 or C128.
type Number struct {
	Type  ir.Type
	Value complex128
}

// Value is an array or, if Array is nil, a number.
type Value struct {
	Array *Array
	Number
}

// Of wraps an array.
func Of(a *Array) Value { return Value{Array: a} }

// Real wraps a real number.
func Real(x float64) Value { return Value{Number: Number{ir.F64, complex(x, 0)}} }

// Operand is what the type rule needs to know of the value.
func (v Value) Operand() ops.Operand {
	if v.Array != nil {
		return ops.Operand{Type: v.Array.typ}
	}
	x := real(v.Value)
	return ops.Operand{Type: v.Type, Number: true, Whole: !v.Type.IsComplex() && x < 1<<63 && float64(ir.Truncate(x)) == x}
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
