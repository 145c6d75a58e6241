package library

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// elementwiseBuiltins makes a function, with its four method forms, of each row of the operation table.
func elementwiseBuiltins(table *ops.Table) []Builtin {
	var rows []Builtin
	for i := range table.Ops() {
		op := &table.Ops()[i]
		if op.Operator {
			continue
		}
		params := slices.Clone(op.Params)
		for j, fallback := range op.Defaults {
			params[len(params)-len(op.Defaults)+j] += fmt.Sprint(" = ", fallback)
		}
		row := Builtin{
			Name: op.Name, aliases: strings.Join(op.Aliases, " "), params: strings.Join(params, ", "),
			Group: op.Group, Help: op.Help, Example: op.Example, Method: elementwise, Op: op,
		}
		switch {
		case op.TakesIntegers():
			row.run = func(c *Call) value.Value { return applyToIntegers(c, op) }
		case op.Code() == ops.Inv:
			row.Group, row.run = linearAlgebra, func(c *Call) value.Value { return inverse(c, true) }
			row.withOptions = &Builtin{Name: op.Name, params: "x, *, check = true", run: func(c *Call) value.Value { return inverse(c, c.flag("check")) }}
		case op.Code() == ops.Round:
			row.withOptions = &Builtin{Name: op.Name, params: "x, decimals = 0", run: roundToDecimals}
		}
		rows = append(rows, row)
	}
	return rows
}

// roundToDecimals scales, rounds and scales back, as NumPy does.
func roundToDecimals(c *Call) value.Value {
	x, decimals := c.numeric("x"), c.whole("decimals")
	switch t := value.TypeOf(x); {
	case decimals == 0:
		return c.apply(ops.Round, x)
	case t.IsComplex():
		return c.apply(ops.Complex, roundedFloats(c, c.apply(ops.Real, x), decimals), roundedFloats(c, c.apply(ops.Imag, x), decimals))
	case t != ir.I64:
		return roundedFloats(c, x, decimals)
	case decimals > 0:
		return x
	case decimals < -18: // the unit would not fit in an i64
		return c.apply(ops.Mul, x, number(0))
	}
	unit := math.Pow10(-decimals)
	below, rest := c.apply(ops.FloorDiv, x, value.Number(unit)), c.apply(ops.Mod, x, value.Number(unit))
	up := c.apply(ops.Greater, c.apply(ops.Add, rest, c.apply(ops.BitAnd, below, number(1))), value.Number(unit/2))
	return c.apply(ops.Mul, c.apply(ops.Add, below, up), value.Number(unit))
}

func roundedFloats(c *Call, x value.Value, decimals int) value.Value {
	unit := value.Number(math.Pow10(max(decimals, -decimals)))
	if decimals < 0 {
		units := c.apply(ops.Round, c.apply(ops.Div, x, unit))
		rounded := c.apply(ops.Where, c.apply(ops.Equal, units, number(0)), units, c.apply(ops.Mul, units, unit))
		return c.apply(ops.Where, c.apply(ops.IsFinite, x), rounded, x)
	}
	// A value that is whole once it is scaled, or overflows, has no digits to lose.
	scaled := c.apply(ops.Mul, x, unit)
	hasFraction := 0x1p52
	if value.TypeOf(scaled) == ir.F32 {
		hasFraction = 0x1p23
	}
	small := c.apply(ops.Less, c.apply(ops.Abs, scaled), value.Number(hasFraction))
	return c.apply(ops.Where, small, c.apply(ops.Div, c.apply(ops.Round, scaled), unit), x)
}

func conversionBuiltins() []Builtin {
	help := [ir.TypeCount]string{
		ir.Bool: "true where x is not zero",
		ir.I64:  "x as 64-bit integers, without its fraction",
		ir.F32:  "x in single precision",
		ir.F64:  "x in double precision",
		ir.C64:  "x as complex values in single precision",
		ir.C128: "x as complex values in double precision",
	}
	var rows []Builtin
	for t := range ir.Type(ir.TypeCount) {
		rows = append(rows, Builtin{
			Name: t.String(), params: "x", Help: help[t], Example: t.String() + "([0, 2.5])", Method: InPlace, converts: true,
			run: func(c *Call) value.Value {
				if t == ir.I64 {
					value.CheckFitsI64(c.ctx.Device, c.at.Site, c.numeric("x"))
				}
				return c.convert(c.numeric("x"), t)
			},
		})
	}
	return inGroup("Types", rows)
}
