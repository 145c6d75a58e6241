package library

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
)

func orderingBuiltins() []Builtin {
	const params = "x, *, axis?"
	return inGroup("Algorithms", []Builtin{{
		Name: "sort", params: params + ", by?", Method: InPlace, run: sortValues,
		Help: "the elements or strings from least to greatest, with nan last, or the rows of a table by some columns; equal ones keep their order", Example: "sort([3, nan, 1, 2])",
	}, {
		Name: "argsort", params: params, Method: Reads,
		run: func(c *Call) value.Value {
			keys := c.keys("x")
			return c.arrayResult(gpu.Argsort(keys, c.lineAxis(keys)))
		},
		Help: "the indices that put x in order, as i64", Example: "argsort([30, 10, 20])",
	}, {
		Name: "cumsum", params: params, Method: InPlace, run: orderingAlong(gpu.Cumsum),
		Help: "the running sums; of bools, the running count", Example: "cumsum([[1, 2], [3, 4]], axis=0)",
	}, {
		Name: "cumprod", params: params, Method: InPlace, run: orderingAlong(gpu.Cumprod),
		Help: "the running products", Example: "cumprod([1, 2, 3, 4])",
	}, {
		Name: "cummin", params: params, Method: InPlace, run: orderingAlong(gpu.Cummin),
		Help: "the least element so far; from a nan on, nan", Example: "cummin([3, 4, 1, 2])",
	}, {
		Name: "cummax", params: params, Method: InPlace, run: orderingAlong(gpu.Cummax),
		Help: "the greatest element so far; from a nan on, nan", Example: "cummax([1, 3, 2, 5])",
	}})
}

// orderingAlong makes a built-in with the parameters x and axis.
func orderingAlong(run func(a *graph.Array, axis int) (*graph.Array, error)) func(*Call) value.Value {
	return func(c *Call) value.Value {
		a := c.array("x")
		return c.arrayResult(run(a, c.lineAxis(a)))
	}
}

func sortValues(c *Call) value.Value {
	switch x := c.arg("x"); {
	case c.has("by"):
		c.want("axis", "left out with by=", !c.has("axis"))
		return value.Index(c.ctx.Device, c.at.Site, x, []value.Value{value.OfArray(orderBy(c, x))})
	case x.Kind == value.TableKind:
		c.fail(`a table needs by=, as in by="mass" or by=["kind", "mass"]`)
	case c.isText("x"):
		coded := c.coded("x")
		return coded.With(c.must(gpu.Sort(coded.Codes, c.lineAxis(coded.Codes)))).List()
	}
	return orderingAlong(gpu.Sort)(c)
}

// orderBy gives the order of the rows of x under the keys "by": a vector, a list of strings or of such keys, or names of columns.
func orderBy(c *Call, x value.Value) (order *graph.Array) {
	rows, ok := x.Length()
	keys := []value.Value{c.arg("by")}
	if x.Kind == value.TableKind {
		rows, ok = x.Table().Rows()
	}
	c.want("x", "an array, a list, or a table with rows", ok)
	if by := keys[0]; by.Kind == value.ListKind {
		// Strings that are written out name columns, and those of a column are keys.
		if _, isColumn := by.List().Coded(); !isColumn && (x.Kind == value.TableKind || !by.List().IsText()) {
			keys = by.List().Items(c.at.Site)
		}
	}
	order = c.counting(rows)
	for _, key := range slices.Backward(keys) { // each sort keeps the order of the one before among equals
		if key.Kind == value.StringKind && x.Kind == value.TableKind {
			key = x.Table().Column(c.at.Site, key.Text())
		}
		c.set("by", key)
		vector := c.keys("by")
		c.want("by", fmt.Sprintf("a key for each of the %d rows", rows), vector.Rank() == 1 && vector.Size() == rows)
		if rows > 0 {
			order = c.gather(order, c.arrayResult(gpu.Argsort(c.gather(vector, value.OfArray(order)).Array(), 0))).Array()
		}
	}
	return order
}
