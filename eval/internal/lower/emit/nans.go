package emit

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file finds where an operation has made a NaN, for the trap.

// CanBeNaN reports whether an operand is a number or an array that may be, or hold, one.
func (e *Operators) CanBeNaN(x Operand) bool {
	return (x.Array != nil && x.Array.Type > ir.I64) || (x.Number != nil && !x.Number.Native && e.Type(x.Number.Value) > ir.I64)
}

// MadeNaN gives a bool for each element of the result of an elementwise operation.
func (e *Operators) MadeNaN(result Operand, operands []Operand) Operand {
	made := e.Compute(e.Row(ops.IsNaN), result)
	for _, x := range operands {
		if e.CanBeNaN(x) {
			made = e.Compute(e.Row(ops.And), made, e.Unary("not", e.Compute(e.Row(ops.IsNaN), x)))
		}
	}
	return made
}

// HasNaN gives one bool for some operands, and all that is inside them.
func (e *Operators) HasNaN(operands ...Operand) nest.Reg {
	found := e.Bool(false)
	for _, x := range operands {
		parts := x.Parts
		if x.Record != nil {
			parts = x.Record.Items
		} else if x.Rows != nil {
			parts = []Operand{{Array: x.Rows}}
		}
		found = e.Op(ops.Or, found, e.HasNaN(parts...))
		if e.CanBeNaN(x) {
			found = e.Op(ops.Or, found, e.Anywhere(e.Compute(e.Row(ops.IsNaN), x)))
		}
	}
	return found
}

// Anywhere reduces bools to one.
func (e *Operators) Anywhere(mask Operand) nest.Reg {
	switch {
	case mask.Number != nil:
		return mask.Number.Value
	case e.Domain != nil && mask.Array.Mask == nil:
		return e.arrays.ElementOf(mask.Array)
	}
	return e.arrays.Total(ops.Maximum, mask.Array)
}
