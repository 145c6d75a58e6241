package library

import (
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func groupingBuiltins() []builtin.Builtin {
	return builtin.InGroup("Grouping", []builtin.Builtin{{
		Name: "unique", Params: "x, *, return_index = false, return_inverse = false, return_counts = false", Run: unique,
		Help:    "the different elements or strings in ascending order, which is the order of a reduction's results with by=; all nans are one, and last",
		Example: "k = [7, 3, 7]; print(unique(k), sum([1, 2, 4], by=k))",
	}, {
		Name: "bincount", Params: "x, weights?, minlength = 0", Run: bincount,
		Help: "how often each of 0, 1, 2, ... occurs, or the sum of its weights", Example: "bincount([0, 2, 2], weights=[1, 0.5, 0.25])",
	}, {
		Name: "searchsorted", Params: `sorted, x, side = "left"`,
		Run: func(c *builtin.Call) value.Value {
			return c.Result(gpu.SearchSorted(c.Array("sorted"), c.Numeric("x").Operand(), c.OneOf("side", "left", "right") == "right"))
		},
		Help:    `where each x would go in an ascending vector, as i64: before the elements that equal it, or with side="right" after them`,
		Example: "searchsorted([1, 2, 4], [0, 2, 5])",
	}, {
		Name: "isin", Params: "x, among", Run: isIn,
		Help: "whether each element of x equals one of among", Example: "isin([7, 3, 5], [3, 4, 5])",
	}, {
		Name: "add_at", Params: "v, indices, x", Method: builtin.InPlace,
		Run: func(c *builtin.Call) value.Value {
			return c.ArrayResult(gpu.AddAt(c.Array("v"), c.ArrayOrNumber("indices"), c.Numeric("x").Operand()))
		},
		Help: "v with x added at the indices; unlike in v[indices] += x, repeats add up", Example: "v = zeros(3); v.add_at([0, 0, 2], [1, 2, 5])",
	}})
}

func unique(c *builtin.Call) value.Value {
	if c.IsText("x") {
		coded := c.Coded("x")
		c.Set("x", value.OfArray(coded.Codes))
		results := unique(c)
		if results.Kind != value.TupleKind {
			return coded.With(results.Array()).List()
		}
		results.Tuple()[0] = coded.With(results.Tuple()[0].Array()).List()
		return results
	}
	x := c.ArrayOrNumber("x")
	results := []*graph.Array{c.Must(gpu.Unique(x))}
	perKey := func(reduce func(*graph.Array, gpu.Reduction) (graph.Value, error)) {
		ones := c.Must(gpu.Full(c.Ctx.Device, ir.I64, []int{x.Size()}, graph.Real(1).Number))
		results = append(results, c.Result(reduce(ones, gpu.Reduction{By: c.Flat(x)})).Array())
	}
	if c.Flag("return_index") {
		perKey(gpu.Argmin)
	}
	if c.Flag("return_inverse") {
		results = append(results, c.Result(gpu.SearchSorted(results[0], graph.Of(x), false)).Array())
	}
	if c.Flag("return_counts") {
		perKey(gpu.Sum)
	}
	return builtin.Several(results...)
}

func bincount(c *builtin.Call) value.Value {
	x, bins := c.Convert(integers(c, value.OfArray(c.Vector("x")), "x"), ir.I64), c.Count("minlength")
	if x.Array().Size() > 0 {
		c.Require(x, c.Apply(ops.GreaterEqual, x, builtin.Number(0)), "x must be 0 or more")
		greatest := c.Result(gpu.Max(x.Array(), gpu.Reduction{Axis: graph.AllAxes}))
		bins = max(bins, value.WholeNumber(c.At.Site, "bincount: the greatest x", greatest)+1)
	}
	return c.Part(weighedBins(c, x.Array(), max(bins, 1)), 0, 0, bins)
}

func isAmongText(c *builtin.Call) value.Value {
	among := map[string]bool{}
	if empty := c.Arg("among"); empty.Kind != value.ArrayKind || empty.Array().Size() > 0 {
		for _, word := range c.Coded("among").Used(c.Ctx.Device, c.At.Site).Words {
			among[word] = true
		}
	}
	return testEachString(c, c.Arg("x"), func(word string) bool { return among[word] })
}

func isIn(c *builtin.Call) value.Value {
	if c.IsText("x") || c.Arg("x").Kind == value.StringKind {
		return isAmongText(c)
	}
	x, among := c.Numeric("x"), c.Flat(c.ArrayOrNumber("among"))
	if x.IsScalar() {
		return c.Result(gpu.Any(c.Apply(ops.Equal, value.OfArray(among), x).Array(), gpu.Reduction{Axis: graph.AllAxes}))
	}
	if among.Size() == 0 || among.Type().IsComplex() || x.Array().Type().IsComplex() { // with no order to search by, every pair is compared
		pairs := c.Apply(ops.Equal, c.Reshaped(x.Array(), x.Array().Size(), 1), c.Reshaped(among, 1, among.Size()))
		return c.Reshaped(c.Result(gpu.Any(pairs.Array(), gpu.Reduction{Axis: 1})).Array(), x.Array().Sizes()...)
	}
	sorted := c.Must(gpu.Sort(among, 0))
	places := c.Apply(ops.Minimum, c.Result(gpu.SearchSorted(sorted, x.Operand(), false)), builtin.Number(sorted.Size()-1))
	return c.Apply(ops.Equal, c.Gather(sorted, places), x)
}
