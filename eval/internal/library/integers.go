package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
)

// applyToIntegers runs a row that takes only whole numbers. A literal such as [1, 2] holds floats, so
// those are welcome if they are whole.
func applyToIntegers(c *builtin.Call, op *ops.Op) value.Value {
	operands := make([]value.Value, len(c.Args))
	for i, name := range op.Params {
		operands[i] = c.Integers(c.Numeric(name), name)
	}
	last := operands[len(operands)-1]
	if value.CountArrays(operands) == 0 && overflows(op.Code(), operands[0].Re, last.Re) {
		c.Fail("the result does not fit in i64")
	}
	return value.Apply(c.Ctx.Device, c.At.Site, op, operands...)
}

// overflows reports whether an operation on two numbers would wrap, as only arrays do.
func overflows(code ops.Code, x, y float64) bool {
	var result float64
	switch {
	case code == ops.ShiftLeft:
		result = math.Ldexp(x, int(min(y, 64)))
	case code == ops.IntPower && y > 0:
		result = math.Pow(x, y)
	case code == ops.FloorDiv && y != 0:
		result = x / y
	}
	return result < -1<<63 || result >= 1<<63
}
