package library

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/library/pictures"
	"github.com/clrepl/clrepl/eval/internal/value"
)

func containerBuiltins() []builtin.Builtin {
	return builtin.InGroup("Lists, tables", []builtin.Builtin{{
		Name: "table", Params: "tables..., name=...", Run: makeTable,
		Help: "named values of any kind: the columns of a table, or the fields of a record; table(t, x=v) adds a column to t, or replaces one", Example: "p = table(rate=0.5, w=[1, 2]); p.w * p.rate",
	}, {
		Name: "list", Params: "values...",
		Run:  func(c *builtin.Call) value.Value { return c.Bounded(value.OfList(value.NewList(slices.Clone(c.Rest)))) },
		Help: "values of any kind, in order", Example: `list([1, 2], "two", 3)`,
	}, {
		Name: "append", Params: "to, values..., axis?", Method: builtin.InPlace, Run: appendValues,
		Help:    "a list with the values added as items; an array with them joined on, as a vector unless axis is given",
		Example: "append(list(1), [2, 3])",
	}, {
		Name: "zip", Params: "sequences...", Run: zipped,
		Help: "a list with a list for each place, of the items that vectors or lists of one length have there", Example: `for x, name in zip([1, 2], ["a", "b"]) { print(x, name) }`,
	}, {
		Name: "enumerate", Params: "items, start = 0", Run: zipped,
		Help: "a list of pairs: each item after its number", Example: `for i, name in enumerate(["a", "b"]) { print(i, name) }`,
	}, {
		Name: "show", Params: "t, rows = 20", Method: builtin.Reads, Run: showTable,
		Help: "prints a table as aligned rows, or only its ends if it has more; rows=inf prints all", Example: `show(table(n=[7]))`,
	}, {
		Name: "describe", Params: "t", Method: builtin.Reads, Run: describe,
		Help:    "a table with a row for each column: how many values it has and lacks, and their mean, deviation and quartiles, or for text how many differ",
		Example: "describe(table(x=[1, 2, nan, 6])).mean",
	}})
}

func makeTable(c *builtin.Call) value.Value {
	tables := append(slices.Clone(c.Rest), value.OfTable(c.Extra))
	for _, x := range tables {
		if x.Kind != value.TableKind {
			c.Fail("a value needs a name, as in table(x=v); found %s", x.Describe())
		}
	}
	// In t = table(t, x=v) the old t is not needed again, so a table that gains a column at a time is not copied each time.
	replacesFirst := len(c.Rest) > 0 && slices.Contains(c.At.Replaced, 0) && c.At.Targets == 0
	joined, err := value.JoinTables(tables, replacesFirst)
	c.Check(err)
	return joined
}

func zipped(c *builtin.Call) value.Value {
	rows := builtin.ReadZip(c)
	value.CheckListLength(c.At.Site, value.CountItems(c.At.Site, rows)*len(rows.Parts()))
	var items []value.Value
	for item := range value.Items(c.At.Site, rows) {
		c.Poll()
		items = append(items, item)
	}
	return value.ListOf(c.At.Site, items)
}

func showTable(c *builtin.Call) value.Value {
	most := math.MaxInt
	if !math.IsInf(c.Real("rows"), 1) {
		most = c.Count("rows")
	}
	switch x := c.Arg("t"); x.Kind {
	case value.TableKind:
		c.Ctx.ShowRows(c.At.Site, x.Table(), most, false)
	case value.PictureKind:
		pictures.Draw(c.Ctx, c.At.Site, x)
	default:
		c.Ctx.Print(c.At.Site, c.Ctx.Printer(c.At.Site).Show(x)+"\n")
	}
	return value.Nothing()
}

func appendValues(c *builtin.Call) value.Value {
	to := c.Arg("to")
	if len(c.Rest) == 0 {
		c.Fail("there is nothing to append")
	}
	if to.Kind == value.ArrayKind && to.Array().Size() == 0 && !c.Rest[0].IsNumeric() { // [] was meant as a list
		to = value.OfList(value.NewList(nil))
	}
	if to.Kind == value.ListKind {
		c.Want("axis", "left out for a list", !c.Has("axis"))
		return c.Bounded(value.OfList(to.List().Appended(c.At.Site, c.Rest...)))
	}
	c.Want("to", "a list or an array", to.IsNumeric())
	c.Rest = append([]value.Value{to}, c.Rest...)
	parts := parts(c)
	if c.Has("axis") {
		return c.Joined(c.Axis(c.Array("to")), parts...)
	}
	for i, x := range parts {
		if x.Kind == value.ArrayKind {
			parts[i] = value.OfArray(c.Flat(x.Array()))
		}
	}
	return c.Joined(0, parts...)
}
