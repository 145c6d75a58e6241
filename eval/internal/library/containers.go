package library

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
)

func containerBuiltins() []builtin.Builtin {
	return builtin.InGroup("Lists, tables", []builtin.Builtin{{
		Name: "table", TakesTraced: true, Params: "tables..., name=...", Run: makeTable,
		Help: "named values of any kind: the columns of a table, or the fields of a record; table(t, x=v) adds a column to t, or replaces one", Example: "p = table(rate=0.5, w=[1, 2]); p.w * p.rate",
	}, {
		Name: "list", TakesTraced: true, Params: "values...",
		Run:  func(c *builtin.Call) value.Value { return c.Bounded(value.OfList(value.NewList(slices.Clone(c.Rest)))) },
		Help: "values of any kind, in order", Example: `list([1, 2], "two", 3)`,
	}, {
		Name: "append", TakesTraced: true, Params: "to, values..., axis?", Method: builtin.InPlace, Run: appendValues,
		Help:    "a list with the values added as items; an array with them joined on, as a vector unless axis is given",
		Example: "append(list(1), [2, 3])",
	}, {
		Name: "zip", Params: "sequences...", Run: zipped,
		Help: "a list with a list for each place, of the items that vectors or lists of one length have there", Example: `for x, name in zip([1, 2], ["a", "b"]) { print(x, name) }`,
	}, {
		Name: "enumerate", Params: "items, start = 0", Run: zipped,
		Help: "a list of pairs: each item after its number", Example: `for i, name in enumerate(["a", "b"]) { print(i, name) }`,
	}, {
		Name: "names", Params: "t", Method: builtin.Reads, IsFlat: true,
		Run: func(c *builtin.Call) value.Value {
			return value.OfList(c.Want("t", "a table", c.Arg("t").Kind == value.TableKind).Table().NameList())
		},
		Help: "the names in a table, as a list", Example: "names(stats())",
	}, {
		Name: "rename", Params: "table..., old=...", TakesTraced: true, Run: renameColumns,
		Help: `a table with some columns under new names: rename(t, old="new"), or rename(t, "old name", "new") with strings or lists of them`, Example: `names(rename(table(a=[1], b=[2]), a="z"))`,
	}, {
		Name: "_join_lists", Params: "parts...", TakesTraced: true, Run: joinLists,
	}, {
		Name: "show", IsFlat: true, Params: "t, rows = 20, *, columns?", Method: builtin.Reads, Run: showTable,
		Help: "prints a table as aligned rows, or only its ends if it has more, or is wider than the terminal; columns=inf prints all columns, and rows=inf everything", Example: `show(table(n=[7]))`,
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

func appendValues(c *builtin.Call) value.Value {
	to := c.Arg("to")
	if len(c.Rest) == 0 {
		c.Fail("there is nothing to append")
	}
	if to.Kind == value.ArrayKind && to.Array().Size() == 0 && !c.Rest[0].Primal().IsNumeric() { // [] was meant as a list
		to = value.OfList(value.NewList(nil))
	}
	if to.Kind == value.ListKind {
		c.Want("axis", "left out for a list", !c.Has("axis"))
		return c.Bounded(value.OfList(to.List().Appended(c.At.Site, c.Rest...)))
	}
	c.Want("to", "a list or an array", to.Primal().IsNumeric())
	return c.Ctx.Program.Invoke(c.At, c.Ctx.Library.Named("append").Extension, c.Given)
}

// joinLists gives None if the parts are to make an array.
func joinLists(c *builtin.Call) value.Value {
	if joined, areLists := joinedLists(c); areLists {
		return joined
	}
	if joined, isText := joinedText(c); isText {
		return joined
	}
	return value.None()
}

// joinedLists reports false unless there are several parts, all lists, and not all of them are text that is worth keeping coded.
func joinedLists(c *builtin.Call) (value.Value, bool) {
	isCoded := func(x value.Value) bool {
		_, coded := x.List().Coded()
		return coded
	}
	if len(c.Rest) < 2 || slices.ContainsFunc(c.Rest, func(x value.Value) bool { return x.Kind != value.ListKind }) ||
		(slices.ContainsFunc(c.Rest, isCoded) && !slices.ContainsFunc(c.Rest, func(x value.Value) bool { return !x.IsText() })) {
		return value.Value{}, false
	}
	joined := c.Rest[0].List()
	for _, x := range c.Rest[1:] {
		joined = joined.Appended(c.At.Site, x.List().Items(c.At.Site)...)
	}
	return c.Bounded(value.OfList(joined)), true
}

// joinedText joins lists of strings, and reports false if the parts are anything else.
func joinedText(c *builtin.Call) (value.Value, bool) {
	parts := c.Rest
	if len(parts) == 1 {
		parts = parts[0].List().Items(c.At.Site)
	}
	var lists []value.Coded
	for _, x := range parts {
		coded, isText := value.AsCoded(c.Ctx.Device, c.At.Site, x)
		if !isText {
			return value.Value{}, false
		}
		lists = append(lists, coded)
	}
	if len(lists) == 0 {
		return value.Value{}, false
	}
	lists = value.Together(c.Ctx.Device, c.At.Site, lists...)
	var codes []value.Value
	for _, coded := range lists {
		codes = append(codes, value.OfArray(coded.Codes))
	}
	return lists[0].With(c.Joined(0, codes...).Array()).List(), true
}
