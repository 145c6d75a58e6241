package library

import (
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func groupingBuiltins() []Builtin {
	return inGroup("Grouping", []Builtin{{
		Name: "unique", params: "x, *, return_index = false, return_inverse = false, return_counts = false", run: unique,
		Help:    "the different elements or strings in ascending order, which is the order of a reduction's results with by=; all nans are one, and last",
		Example: "k = [7, 3, 7]; print(unique(k), sum([1, 2, 4], by=k))",
	}, {
		Name: "bincount", params: "x, weights?, minlength = 0", run: bincount,
		Help: "how often each of 0, 1, 2, ... occurs, or the sum of its weights", Example: "bincount([0, 2, 2], weights=[1, 0.5, 0.25])",
	}, {
		Name: "searchsorted", params: `sorted, x, side = "left"`,
		run: func(c *Call) value.Value {
			return c.result(gpu.SearchSorted(c.array("sorted"), c.numeric("x").Operand(), c.oneOf("side", "left", "right") == "right"))
		},
		Help:    `where each x would go in an ascending vector, as i64: before the elements that equal it, or with side="right" after them`,
		Example: "searchsorted([1, 2, 4], [0, 2, 5])",
	}, {
		Name: "isin", params: "x, among", run: isIn,
		Help: "whether each element of x equals one of among", Example: "isin([7, 3, 5], [3, 4, 5])",
	}, {
		Name: "add_at", params: "v, indices, x", Method: InPlace,
		run: func(c *Call) value.Value {
			return c.arrayResult(gpu.AddAt(c.array("v"), c.arrayOrNumber("indices"), c.numeric("x").Operand()))
		},
		Help: "v with x added at the indices; unlike in v[indices] += x, repeats add up", Example: "v = zeros(3); v.add_at([0, 0, 2], [1, 2, 5])",
	}})
}

func unique(c *Call) value.Value {
	if c.isText("x") {
		coded := c.coded("x")
		c.set("x", value.OfArray(coded.Codes))
		results := unique(c)
		if results.Kind != value.TupleKind {
			return coded.With(results.Array()).List()
		}
		results.Tuple()[0] = coded.With(results.Tuple()[0].Array()).List()
		return results
	}
	x := c.arrayOrNumber("x")
	results := []*graph.Array{c.must(gpu.Unique(x))}
	perKey := func(reduce func(*graph.Array, gpu.Reduction) (graph.Value, error)) {
		ones := c.must(gpu.Full(c.ctx.Device, ir.I64, []int{x.Size()}, graph.Real(1).Number))
		results = append(results, c.result(reduce(ones, gpu.Reduction{By: c.flat(x)})).Array())
	}
	if c.flag("return_index") {
		perKey(gpu.Argmin)
	}
	if c.flag("return_inverse") {
		results = append(results, c.result(gpu.SearchSorted(results[0], graph.Of(x), false)).Array())
	}
	if c.flag("return_counts") {
		perKey(gpu.Sum)
	}
	return several(results...)
}

func bincount(c *Call) value.Value {
	x, bins := c.convert(integers(c, value.OfArray(c.vector("x")), "x"), ir.I64), c.count("minlength")
	if x.Array().Size() > 0 {
		c.require(x, c.apply(ops.GreaterEqual, x, number(0)), "x must be 0 or more")
		greatest := c.result(gpu.Max(x.Array(), gpu.Reduction{Axis: graph.AllAxes}))
		bins = max(bins, value.WholeNumber(c.at.Site, "bincount: the greatest x", greatest)+1)
	}
	return c.part(weighedBins(c, x.Array(), max(bins, 1)), 0, 0, bins)
}

func isAmongText(c *Call) value.Value {
	among := map[string]bool{}
	if empty := c.arg("among"); empty.Kind != value.ArrayKind || empty.Array().Size() > 0 {
		for _, word := range c.used(c.coded("among")).Words {
			among[word] = true
		}
	}
	if x := c.arg("x"); x.Kind == value.StringKind {
		return value.Bool(among[x.Text()])
	}
	coded := c.coded("x")
	found := make([]bool, len(coded.Words))
	for i, word := range coded.Words {
		found[i] = among[word]
	}
	return value.OfArray(coded.Look(c.ctx.Device, c.at.Site, value.Upload(c.ctx.Device, c.at.Site, found).Array()))
}

func isIn(c *Call) value.Value {
	if c.isText("x") || c.arg("x").Kind == value.StringKind {
		return isAmongText(c)
	}
	x, among := c.numeric("x"), c.flat(c.arrayOrNumber("among"))
	if x.IsScalar() {
		return c.result(gpu.Any(c.apply(ops.Equal, value.OfArray(among), x).Array(), gpu.Reduction{Axis: graph.AllAxes}))
	}
	if among.Size() == 0 || among.Type().IsComplex() || x.Array().Type().IsComplex() { // with no order to search by, every pair is compared
		pairs := c.apply(ops.Equal, c.reshaped(x.Array(), x.Array().Size(), 1), c.reshaped(among, 1, among.Size()))
		return c.reshaped(c.result(gpu.Any(pairs.Array(), gpu.Reduction{Axis: 1})).Array(), x.Array().Sizes()...)
	}
	sorted := c.must(gpu.Sort(among, 0))
	places := c.apply(ops.Minimum, c.result(gpu.SearchSorted(sorted, x.Operand(), false)), number(sorted.Size()-1))
	return c.apply(ops.Equal, c.gather(sorted, places), x)
}
