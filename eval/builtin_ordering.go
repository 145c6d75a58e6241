package eval

import "github.com/clrepl/clrepl/gpu"

func orderingBuiltins() []builtin {
	const params = "x, *, axis?"
	return inGroup("Algorithms", []builtin{{
		name: "sort", params: params, method: inPlace, run: orderingAlong((*gpu.Array).Sort),
		help: "the elements from least to greatest, with nan last; equal ones keep their order", example: "sort([3, nan, 1, 2])",
	}, {
		name: "argsort", params: params, method: reads, run: orderingAlong((*gpu.Array).Argsort),
		help: "the indices that put x in order, as i64", example: "argsort([30, 10, 20])",
	}, {
		name: "cumsum", params: params, method: inPlace, run: orderingAlong((*gpu.Array).Cumsum),
		help: "the running sums; of bools, the running count", example: "cumsum([[1, 2], [3, 4]], axis=0)",
	}, {
		name: "cumprod", params: params, method: inPlace, run: orderingAlong((*gpu.Array).Cumprod),
		help: "the running products", example: "cumprod([1, 2, 3, 4])",
	}, {
		name: "histogram", params: "x, bins = 10, lo?, hi?", method: reads, run: histogram,
		help:    "how many elements fall in each of equal bins from lo to hi, by default the least and greatest finite ones",
		example: "histogram([0, 1, 1, 3, 4], 4, 0, 4)",
	}})
}

// orderingAlong makes a built-in with the parameters x and axis.
func orderingAlong(run func(a *gpu.Array, axis int) (*gpu.Array, error)) func(*call) value {
	return func(c *call) value {
		a := c.array("x")
		return c.arrayResult(run(a, c.lineAxis(a)))
	}
}

func histogram(c *call) value {
	a, bins := c.array("x"), c.whole("bins")
	var lo, hi float64
	if !c.has("lo") || !c.has("hi") {
		var err error
		lo, hi, err = a.FiniteRange()
		c.check(err)
	}
	// A limit that was left out gives way to one that was given.
	if c.has("lo") {
		lo = c.real("lo")
		hi = max(lo, hi)
	}
	if c.has("hi") {
		if hi = c.real("hi"); !c.has("lo") {
			lo = min(lo, hi)
		}
	}
	return c.arrayResult(a.Histogram(bins, lo, hi))
}
