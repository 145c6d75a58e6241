package library

import (
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
)

func orderingBuiltins() []Builtin {
	const params = "x, *, axis?"
	return inGroup("Algorithms", []Builtin{{
		Name: "sort", params: params, Method: InPlace, run: orderingAlong((*gpu.Array).Sort),
		Help: "the elements from least to greatest, with nan last; equal ones keep their order", Example: "sort([3, nan, 1, 2])",
	}, {
		Name: "argsort", params: params, Method: Reads, run: orderingAlong((*gpu.Array).Argsort),
		Help: "the indices that put x in order, as i64", Example: "argsort([30, 10, 20])",
	}, {
		Name: "cumsum", params: params, Method: InPlace, run: orderingAlong((*gpu.Array).Cumsum),
		Help: "the running sums; of bools, the running count", Example: "cumsum([[1, 2], [3, 4]], axis=0)",
	}, {
		Name: "cumprod", params: params, Method: InPlace, run: orderingAlong((*gpu.Array).Cumprod),
		Help: "the running products", Example: "cumprod([1, 2, 3, 4])",
	}, {
		Name: "cummin", params: params, Method: InPlace, run: orderingAlong((*gpu.Array).Cummin),
		Help: "the least element so far; from a nan on, nan", Example: "cummin([3, 4, 1, 2])",
	}, {
		Name: "cummax", params: params, Method: InPlace, run: orderingAlong((*gpu.Array).Cummax),
		Help: "the greatest element so far; from a nan on, nan", Example: "cummax([1, 3, 2, 5])",
	}})
}

// orderingAlong makes a built-in with the parameters x and axis.
func orderingAlong(run func(a *gpu.Array, axis int) (*gpu.Array, error)) func(*Call) value.Value {
	return func(c *Call) value.Value {
		a := c.array("x")
		return c.arrayResult(run(a, c.lineAxis(a)))
	}
}
