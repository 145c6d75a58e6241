package library

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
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
			row.Group = "Linear algebra"
		}
		rows = append(rows, row)
	}
	return rows
}
