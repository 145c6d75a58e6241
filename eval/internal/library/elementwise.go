package library

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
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
		rows = append(rows, Builtin{
			Name: op.Name, aliases: strings.Join(op.Aliases, " "), params: strings.Join(params, ", "),
			Group: op.Group, Help: op.Help, Example: op.Example, Method: elementwise, Op: op,
		})
	}
	return rows
}

// ApplyRow applies an elementwise built-in to all its operands.
func (ctx *Context) ApplyRow(at fault.Site, b *Builtin, operands []value.Value) value.Value {
	if x := operands[0]; b.Op.Code() == ops.Inv && x.Kind == value.ArrayKind && x.Array().Rank() > 1 {
		at.Fail("inv does not invert a matrix; recip(m) gives 1 / m, element by element")
	}
	return value.Apply(ctx.Device, at, b.Op, operands...)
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
			run: func(c *Call) value.Value { return c.result(c.ctx.Device.Convert(c.numeric("x").Operand(), t)) },
		})
	}
	return inGroup("Types", rows)
}
