package library

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func histogramBuiltins() []Builtin {
	return inGroup(statistics, []Builtin{{
		Name: "histogram", params: "x, bins = 10, lo?, hi?, *, weights?", Method: Reads, run: histogram,
		Help:    "how many elements fall in each of equal bins from lo to hi, by default the least and greatest finite ones; or the sum of their weights",
		Example: "histogram([0, 1, 1, 3, 4], 4, 0, 4)",
	}, {
		Name: "histogram2d", params: "x, y, bins = 10, range?, *, weights?", run: histogram2d,
		Help: "the counts of points in a grid, with a row for each bin of x; bins may be a pair, and range is [[xlo, xhi], [ylo, yhi]]. " +
			"h, xedges, yedges = histogram2d(...) gives the edges too",
		Example: "histogram2d([0, 1, 1], [0, 0, 1], 2)",
	}})
}

func histogram(c *Call) value.Value {
	a, lo, hi := binRange(c, c.array("x"), "lo", "hi")
	if !c.has("weights") {
		return c.arrayResult(gpu.Histogram(a, c.whole("bins"), lo, hi))
	}
	return value.OfArray(weighedBins(c, c.must(gpu.BinNumbers(a, c.whole("bins"), lo, hi)), c.whole("bins")))
}

// weighedBins counts bin numbers, by the parameter "weights?" if it is given.
func weighedBins(c *Call, numbers *graph.Array, bins int) *graph.Array {
	if c.has("weights") {
		return c.must(gpu.SumBins(numbers, bins, c.array("weights")))
	}
	return c.must(gpu.CountBins(numbers, bins))
}

func histogram2d(c *Call) value.Value {
	x, y, given := c.array("x"), c.array("y"), c.wholes("bins", 2)
	if !slices.Equal(x.Sizes(), y.Sizes()) {
		c.fail("x and y must have one shape, and are %s and %s", value.ArraySummary(x), value.ArraySummary(y))
	}
	limits := make([]value.Value, 4)
	if c.has("range") {
		limits = value.Unpack(c.at.Site, value.OfArray(c.flat(c.want("range", "[[xlo, xhi], [ylo, yhi]]",
			slices.Equal(c.array("range").Sizes(), []int{2, 2}) && !c.array("range").Type().IsComplex()).Array())), len(limits))
	}
	bins := []int{given[0], given[len(given)-1]}
	var numbers [2]value.Value
	var edges [2]*graph.Array
	for i, coordinate := range []*graph.Array{x, y} {
		a, lo, hi, origin := binLimits(c, coordinate, limits[2*i], limits[2*i+1])
		numbers[i] = c.arrayResult(gpu.BinNumbers(a, bins[i], lo, hi))
		if lo == hi {
			lo, hi = lo-0.5, hi+0.5
		}
		edges[i] = c.must(gpu.Linspace(c.ctx.Device, c.ctx.Device.DefaultFloat(), bins[i]+1, lo+origin, hi+origin))
	}
	_, err := graph.NewShape(bins)
	c.check(err)
	inside := c.apply(ops.GreaterEqual, c.apply(ops.Minimum, numbers[0], numbers[1]), number(0))
	cells := c.apply(ops.Where, inside, c.apply(ops.AddProduct, numbers[1], numbers[0], number(bins[1])), number(-1))
	counts := c.must(weighedBins(c, cells.Array(), ir.Product(bins)).Reshape(bins...))
	if c.at.Targets == 3 {
		return several(counts, edges[0], edges[1])
	}
	return value.OfArray(counts)
}

// binRange is binLimits for two parameters.
func binRange(c *Call, a *graph.Array, low, high string) (rebased *graph.Array, lo, hi float64) {
	for _, name := range []string{low, high} {
		if c.has(name) {
			c.real(name)
		}
	}
	a, lo, hi, _ = binLimits(c, a, c.arg(low), c.arg(high))
	return a, lo, hi
}

// binLimits gives the limits of a histogram's bins; one that is undefined comes from the data.
// Large integers and their limits come back less a common origin.
func binLimits(c *Call, a *graph.Array, low, high value.Value) (rebased *graph.Array, lo, hi, origin float64) {
	limits := func(origin float64) {
		if !low.IsReal() || !high.IsReal() {
			var err error
			lo, hi, err = gpu.FiniteRange(a)
			c.check(err)
		}
		// A limit that was left out gives way to one that was given.
		if low.IsReal() {
			lo = low.Re - origin
			hi = max(lo, hi)
		}
		if high.IsReal() {
			hi = high.Re - origin
			if !low.IsReal() {
				lo = min(lo, hi)
			}
		}
	}
	limits(0)
	a, origin = c.rebased(a, lo, hi)
	if origin != 0 {
		limits(origin)
	}
	return a, lo, hi, origin
}
