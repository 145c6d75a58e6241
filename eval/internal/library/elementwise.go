package library

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// elementwiseBuiltins makes a function, with its four method forms, of each row of the operation table.
func elementwiseBuiltins(table *ops.Table) []builtin.Builtin {
	var rows []builtin.Builtin
	for i := range table.Ops() {
		op := &table.Ops()[i]
		if op.Operator {
			continue
		}
		params := slices.Clone(op.Params)
		for j, fallback := range op.Defaults {
			params[len(params)-len(op.Defaults)+j] += fmt.Sprint(" = ", fallback)
		}
		row := builtin.Builtin{
			Name: op.Name, Aliases: strings.Join(op.Aliases, " "), Params: strings.Join(params, ", "),
			Group: op.Group, Help: op.Help, Example: op.Example, Method: builtin.Elementwise, Op: op,
		}
		switch {
		case op.TakesIntegers():
			row.Run = func(c *builtin.Call) value.Value { return applyToIntegers(c, op) }
		case op.Code() == ops.Inv:
			row.Group, row.Run = linearAlgebra, func(c *builtin.Call) value.Value { return inverse(c, true) }
			row.WithOptions = &builtin.Builtin{Name: op.Name, Params: "x, *, check = true", Run: func(c *builtin.Call) value.Value { return inverse(c, c.Flag("check")) }}
		case op.Code() == ops.Round:
			row.WithOptions = &builtin.Builtin{Name: op.Name, Params: "x, decimals = 0", Run: roundToDecimals}
		}
		rows = append(rows, row)
	}
	return rows
}

// roundToDecimals scales, rounds and scales back, as NumPy does.
func roundToDecimals(c *builtin.Call) value.Value {
	x, decimals := c.Numeric("x"), c.Whole("decimals")
	switch t := value.TypeOf(x); {
	case decimals == 0:
		return c.Apply(ops.Round, x)
	case t.IsComplex():
		return c.Apply(ops.Complex, roundedFloats(c, c.Apply(ops.Real, x), decimals), roundedFloats(c, c.Apply(ops.Imag, x), decimals))
	case t != ir.I64:
		return roundedFloats(c, x, decimals)
	case decimals > 0:
		return x
	case decimals < -18: // the unit would not fit in an i64
		return c.Apply(ops.Mul, x, builtin.Number(0))
	}
	unit := math.Pow10(-decimals)
	below, rest := c.Apply(ops.FloorDiv, x, value.Number(unit)), c.Apply(ops.Mod, x, value.Number(unit))
	up := c.Apply(ops.Greater, c.Apply(ops.Add, rest, c.Apply(ops.BitAnd, below, builtin.Number(1))), value.Number(unit/2))
	return c.Apply(ops.Mul, c.Apply(ops.Add, below, up), value.Number(unit))
}

func roundedFloats(c *builtin.Call, x value.Value, decimals int) value.Value {
	unit := value.Number(math.Pow10(max(decimals, -decimals)))
	if decimals < 0 {
		units := c.Apply(ops.Round, c.Apply(ops.Div, x, unit))
		rounded := c.Apply(ops.Where, c.Apply(ops.Equal, units, builtin.Number(0)), units, c.Apply(ops.Mul, units, unit))
		return c.Apply(ops.Where, c.Apply(ops.IsFinite, x), rounded, x)
	}
	// A value that is whole once it is scaled, or overflows, has no digits to lose.
	scaled := c.Apply(ops.Mul, x, unit)
	hasFraction := 0x1p52
	if value.TypeOf(scaled) == ir.F32 {
		hasFraction = 0x1p23
	}
	small := c.Apply(ops.Less, c.Apply(ops.Abs, scaled), value.Number(hasFraction))
	return c.Apply(ops.Where, small, c.Apply(ops.Div, c.Apply(ops.Round, scaled), unit), x)
}

func conversionBuiltins() []builtin.Builtin {
	help := [ir.TypeCount]string{
		ir.Bool: "true where x is not zero",
		ir.I64:  "x as 64-bit integers, without its fraction",
		ir.F32:  "x in single precision",
		ir.F64:  "x in double precision",
		ir.C64:  "x as complex values in single precision",
		ir.C128: "x as complex values in double precision",
	}
	var rows []builtin.Builtin
	for t := range ir.Type(ir.TypeCount) {
		rows = append(rows, builtin.Builtin{
			Name: t.String(), Params: "x", Help: help[t], Example: t.String() + "([0, 2.5])", Method: builtin.InPlace, Converts: true,
			Run: func(c *builtin.Call) value.Value {
				if t == ir.I64 {
					value.CheckFitsI64(c.Ctx.Device, c.At.Site, c.Numeric("x"))
				}
				return c.Convert(c.Numeric("x"), t)
			},
		})
	}
	return builtin.InGroup("Types", rows)
}
