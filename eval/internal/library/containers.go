package library

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
)

func containerBuiltins() []Builtin {
	return inGroup("Lists, tables", []Builtin{{
		Name: "table", params: "tables..., name=...", run: makeTable,
		Help: "named values of any kind: the columns of a table, or the fields of a record; table(t, x=v) adds a column to t, or replaces one", Example: "p = table(rate=0.5, w=[1, 2]); p.w * p.rate",
	}, {
		Name: "list", params: "values...",
		run:  func(c *Call) value.Value { return c.bounded(value.OfList(value.NewList(slices.Clone(c.rest)))) },
		Help: "values of any kind, in order", Example: `list([1, 2], "two", 3)`,
	}, {
		Name: "append", params: "to, values..., axis?", Method: InPlace, run: appendValues,
		Help:    "a list with the values added as items; an array with them joined on, as a vector unless axis is given",
		Example: "append(list(1), [2, 3])",
	}, {
		Name: "show", params: "t, rows = 20", Method: Reads, run: showTable,
		Help: "prints a table as aligned rows, or only its ends if it has more; rows=inf prints all", Example: `show(table(n=[7]))`,
	}, {
		Name: "describe", params: "t", Method: Reads, run: describe,
		Help:    "a table with a row for each column: how many values it has and lacks, and their mean, deviation and quartiles, or for text how many differ",
		Example: "describe(table(x=[1, 2, nan, 6])).mean",
	}})
}

func makeTable(c *Call) value.Value {
	var names []string
	values := map[string]value.Value{}
	for _, x := range append(slices.Clone(c.rest), value.OfTable(c.extra)) {
		if x.Kind != value.TableKind {
			c.fail("a value needs a name, as in table(x=v); found %s", x.Describe())
		}
		for i, name := range x.Table().Names {
			if _, known := values[name]; !known {
				names = append(names, name)
			}
			values[name] = x.Table().Values[i]
		}
	}
	t := &value.Table{}
	for _, name := range names {
		t.Add(name, values[name])
	}
	return c.bounded(value.OfTable(t))
}

func showTable(c *Call) value.Value {
	most := math.MaxInt
	if !math.IsInf(c.real("rows"), 1) {
		most = c.count("rows")
	}
	switch x := c.arg("t"); x.Kind {
	case value.TableKind:
		c.ctx.showRows(c.at.Site, x.Table(), most, false)
	case value.PictureKind:
		Draw(c.ctx, c.at.Site, x)
	default:
		c.ctx.Print(c.at.Site, c.ctx.Printer(c.at.Site).Show(x)+"\n")
	}
	return value.Nothing()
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
		return c.bounded(value.OfList(to.List().Appended(c.at.Site, c.rest...)))
	}
	c.want("to", "a list or an array", to.IsNumeric())
	c.rest = append([]value.Value{to}, c.rest...)
	parts := parts(c)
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
