package library

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
)

func containerBuiltins() []Builtin {
	return inGroup("Lists, tables", []Builtin{{
		Name: "table", params: "name=...", run: func(c *Call) value.Value { return c.bounded(value.OfTable(c.extra)) },
		Help: "named values of any kind: the columns of a table, or the fields of a record", Example: "p = table(rate=0.5, w=[1, 2]); p.w * p.rate",
	}, {
		Name: "list", params: "values...",
		run:  func(c *Call) value.Value { return c.bounded(value.OfList(value.NewList(slices.Clone(c.rest)))) },
		Help: "values of any kind, in order", Example: `list([1, 2], "two", 3)`,
	}, {
		Name: "append", params: "to, values..., axis?", Method: InPlace, run: appendValues,
		Help:    "a list with the values added as items; an array with them joined on, as a vector unless axis is given",
		Example: "append(list(1), [2, 3])",
	}})
}

func (c *Call) bounded(container value.Value) value.Value {
	c.check(container.CheckNesting())
	return container
}

func appendValues(c *Call) value.Value {
	to := c.arg("to")
	if len(c.rest) == 0 {
		c.fail("there is nothing to append")
	}
	if to.Kind == value.ArrayKind && to.Array().Size() == 0 && !c.rest[0].IsNumeric() { // [] was meant as a list
		to = value.OfList(value.NewList(nil))
	}
	if to.Kind == value.ListKind {
		c.want("axis", "left out for a list", !c.has("axis"))
		return c.bounded(value.OfList(to.List().Appended(c.rest...)))
	}
	c.want("to", "a list or an array", to.IsNumeric())
	c.rest = append([]value.Value{to}, c.rest...)
	parts := c.parts()
	if c.has("axis") {
		return c.joined(c.axis(c.array("to")), parts...)
	}
	for i, x := range parts {
		if x.Kind == value.ArrayKind {
			parts[i] = value.OfArray(c.flat(x.Array()))
		}
	}
	return c.joined(0, parts...)
}
