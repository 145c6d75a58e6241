package library

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
)

func orderingBuiltins() []builtin.Builtin {
	const params = "x, *, axis?"
	return builtin.InGroup("Algorithms", []builtin.Builtin{{
		Name: "sort", Params: params + ", by?", Method: builtin.InPlace, Run: sortValues,
		Help: "the elements or strings from least to greatest, with nan last, or the rows of a table by some columns; equal ones keep their order", Example: "sort([3, nan, 1, 2])",
	}, {
		Name: "argsort", Params: params, Method: builtin.Reads,
		Run: func(c *builtin.Call) value.Value {
			keys := c.Keys("x")
			return c.ArrayResult(gpu.Argsort(keys, c.LineAxis(keys)))
		},
		Help: "the indices that put x in order, as i64", Example: "argsort([30, 10, 20])",
	}, {
		Name: "cumsum", Params: params, Method: builtin.InPlace, Run: orderingAlong(gpu.Cumsum),
		Help: "the running sums; of bools, the running count", Example: "cumsum([[1, 2], [3, 4]], axis=0)",
	}, {
		Name: "cumprod", Params: params, Method: builtin.InPlace, Run: orderingAlong(gpu.Cumprod),
		Help: "the running products", Example: "cumprod([1, 2, 3, 4])",
	}, {
		Name: "cummin", Params: params, Method: builtin.InPlace, Run: orderingAlong(gpu.Cummin),
		Help: "the least element so far; from a nan on, nan", Example: "cummin([3, 4, 1, 2])",
	}, {
		Name: "cummax", Params: params, Method: builtin.InPlace, Run: orderingAlong(gpu.Cummax),
		Help: "the greatest element so far; from a nan on, nan", Example: "cummax([1, 3, 2, 5])",
	}})
}

// orderingAlong makes a built-in with the parameters x and axis.
func orderingAlong(run func(a *graph.Array, axis int) (*graph.Array, error)) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		a := c.Array("x")
		return c.ArrayResult(run(a, c.LineAxis(a)))
	}
}

func sortValues(c *builtin.Call) value.Value {
	switch x := c.Arg("x"); {
	case c.Has("by"):
		c.Want("axis", "left out with by=", !c.Has("axis"))
		return value.Index(c.Ctx.Device, c.At.Site, x, []value.Value{value.OfArray(orderBy(c, x))})
	case x.Kind == value.TableKind:
		c.Fail(`a table needs by=, as in by="mass" or by=["kind", "mass"]`)
	case c.IsText("x"):
		coded := c.Coded("x")
		return coded.With(c.Must(gpu.Sort(coded.Codes, c.LineAxis(coded.Codes)))).List()
	}
	return orderingAlong(gpu.Sort)(c)
}

// orderBy gives the order of the rows of x under the keys "by": a vector, a list of strings or of such keys, or names of columns.
func orderBy(c *builtin.Call, x value.Value) (order *graph.Array) {
	rows, ok := x.Length()
	keys := []value.Value{c.Arg("by")}
	if x.Kind == value.TableKind {
		rows, ok = x.Table().Rows()
	}
	c.Want("x", "an array, a list, or a table with rows", ok)
	if by := keys[0]; by.Kind == value.ListKind {
		// Strings that are written out name columns, and those of a column are keys.
		if _, isColumn := by.List().Coded(); !isColumn && (x.Kind == value.TableKind || !by.List().IsText()) {
			keys = by.List().Items(c.At.Site)
		}
	}
	order = c.Counting(rows)
	for _, key := range slices.Backward(keys) { // each sort keeps the order of the one before among equals
		if key.Kind == value.StringKind && x.Kind == value.TableKind {
			key = x.Table().Column(c.At.Site, key.Text())
		}
		c.Set("by", key)
		vector := c.Keys("by")
		c.Want("by", fmt.Sprintf("a key for each of the %d rows", rows), vector.Rank() == 1 && vector.Size() == rows)
		if rows > 0 {
			order = c.Gather(order, c.ArrayResult(gpu.Argsort(c.Gather(vector, value.OfArray(order)).Array(), 0))).Array()
		}
	}
	return order
}
