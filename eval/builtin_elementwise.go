package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

// elementwiseBuiltins makes a function, with its four method forms, of each row of the operation table.
func elementwiseBuiltins(table *ops.Table) []builtin {
	var rows []builtin
	for i := range table.Ops() {
		op := &table.Ops()[i]
		if op.Operator {
			continue
		}
		params := slices.Clone(op.Params)
		for j, fallback := range op.Defaults {
			params[len(params)-len(op.Defaults)+j] += fmt.Sprint(" = ", fallback)
		}
		rows = append(rows, builtin{
			name: op.Name, aliases: strings.Join(op.Aliases, " "), params: strings.Join(params, ", "),
			group: op.Group, help: op.Help, example: op.Example, method: elementwise, op: op,
		})
	}
	return rows
}

func (in *Interpreter) applyRow(at site, b *builtin, operands []value) value {
	if x := operands[0]; b.op.Code() == ops.Inv && x.kind == arrayKind && x.array().Rank() > 1 {
		at.fail("inv does not invert a matrix; recip(m) gives 1 / m, element by element")
	}
	return in.apply(at, b.op, operands...)
}

func conversionBuiltins() []builtin {
	help := [ir.TypeCount]string{
		ir.Bool: "true where x is not zero",
		ir.I64:  "x as 64-bit integers, without its fraction",
		ir.F32:  "x in single precision",
		ir.F64:  "x in double precision",
		ir.C64:  "x as complex values in single precision",
		ir.C128: "x as complex values in double precision",
	}
	var rows []builtin
	for t := range ir.Type(ir.TypeCount) {
		rows = append(rows, builtin{
			name: t.String(), params: "x", help: help[t], example: t.String() + "([0, 2.5])", method: inPlace, converts: true,
			run: func(c *call) value { return c.result(c.in.dev.Convert(c.numeric("x").operand(), t)) },
		})
	}
	return inGroup("Types", rows)
}
