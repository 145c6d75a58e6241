package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// applyToIntegers runs a row that takes only whole numbers. A literal such as [1, 2] holds floats, so
// those are welcome if they are whole.
func applyToIntegers(c *builtin.Call, op *ops.Op) value.Value {
	operands := make([]value.Value, len(c.Args))
	for i, name := range op.Params {
		operands[i] = integers(c, c.Numeric(name), name)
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

// integers gives floats that are all whole as i64, and leaves bools, integers and whole numbers as they are.
func integers(c *builtin.Call, x value.Value, name string) value.Value {
	t := value.TypeOf(x)
	if t.IsComplex() {
		c.Fail("%s must be whole, not %s", name, x.Describe())
	}
	if t <= ir.I64 || x.Operand().Operand().Whole {
		return x
	}
	// An array of floats that large has probably been rounded already.
	limit, rule := 0x1p63, "must fit in i64"
	switch {
	case x.IsScalar():
	case t == ir.F32:
		limit, rule = 1<<24+2, "in f32 is exact only up to 2^24, so compute it in i64"
	default:
		limit, rule = 1<<53+2, "in f64 is exact only up to 2^53, so compute it in i64"
	}
	whole := c.Apply(ops.Equal, c.Apply(ops.Trunc, x), x)
	exact := c.Apply(ops.Less, c.Apply(ops.Abs, x), value.Number(limit))
	if !c.Everywhere(c.Apply(ops.And, whole, exact)) {
		c.Require(x, whole, name+" must be whole")
		c.Require(x, exact, name+" "+rule)
	}
	return c.Convert(x, ir.I64)
}
