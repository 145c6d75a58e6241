package library

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func histogramBuiltins() []builtin.Builtin {
	return builtin.InGroup(statistics, []builtin.Builtin{{
		Name: "histogram", Params: "x, bins = 10, lo?, hi?, *, weights?", Method: builtin.Reads, Run: histogram,
		Help:    "how many elements fall in each of equal bins from lo to hi, by default the least and greatest finite ones; or the sum of their weights",
		Example: "histogram([0, 1, 1, 3, 4], 4, 0, 4)",
	}, {
		Name: "histogram2d", Params: "x, y, bins = 10, range?, *, weights?", Run: histogram2d,
		Help: "the counts of points in a grid, with a row for each bin of x; bins may be a pair, and range is [[xlo, xhi], [ylo, yhi]]. " +
			"h, xedges, yedges = histogram2d(...) gives the edges too",
		Example: "histogram2d([0, 1, 1], [0, 0, 1], 2)",
	}})
}

func histogram(c *builtin.Call) value.Value {
	a, lo, hi := binRange(c, c.Array("x"), "lo", "hi")
	if !c.Has("weights") {
		return c.ArrayResult(gpu.Histogram(a, c.Whole("bins"), lo, hi))
	}
	return value.OfArray(weighedBins(c, c.Must(gpu.BinNumbers(a, c.Whole("bins"), lo, hi)), c.Whole("bins")))
}

// weighedBins counts bin numbers, by the parameter "weights?" if it is given.
func weighedBins(c *builtin.Call, numbers *graph.Array, bins int) *graph.Array {
	if c.Has("weights") {
		return c.Must(gpu.SumBins(numbers, bins, c.Array("weights")))
	}
	return c.Must(gpu.CountBins(numbers, bins))
}

func histogram2d(c *builtin.Call) value.Value {
	x, y, given := c.Array("x"), c.Array("y"), c.Wholes("bins", 2)
	if !slices.Equal(x.Sizes(), y.Sizes()) {
		c.Fail("x and y must have one shape, and are %s and %s", value.ArraySummary(x), value.ArraySummary(y))
	}
	limits := make([]value.Value, 4)
	if c.Has("range") {
		limits = value.Unpack(c.At.Site, value.OfArray(c.Flat(c.Want("range", "[[xlo, xhi], [ylo, yhi]]",
			slices.Equal(c.Array("range").Sizes(), []int{2, 2}) && !c.Array("range").Type().IsComplex()).Array())), len(limits))
	}
	bins := []int{given[0], given[len(given)-1]}
	var numbers [2]value.Value
	var edges [2]*graph.Array
	for i, coordinate := range []*graph.Array{x, y} {
		a, lo, hi, origin := binLimits(c, coordinate, limits[2*i], limits[2*i+1])
		numbers[i] = c.ArrayResult(gpu.BinNumbers(a, bins[i], lo, hi))
		if lo == hi {
			lo, hi = lo-0.5, hi+0.5
		}
		edges[i] = c.Must(gpu.Linspace(c.Ctx.Device, c.Ctx.Device.DefaultFloat(), bins[i]+1, lo+origin, hi+origin))
	}
	_, err := graph.NewShape(bins)
	c.Check(err)
	inside := c.Apply(ops.GreaterEqual, c.Apply(ops.Minimum, numbers[0], numbers[1]), builtin.Number(0))
	cells := c.Apply(ops.Where, inside, c.Apply(ops.AddProduct, numbers[1], numbers[0], builtin.Number(bins[1])), builtin.Number(-1))
	counts := c.Must(weighedBins(c, cells.Array(), ir.Product(bins)).Reshape(bins...))
	if c.At.Targets == 3 {
		return builtin.Several(counts, edges[0], edges[1])
	}
	return value.OfArray(counts)
}

// binRange is binLimits for two parameters.
func binRange(c *builtin.Call, a *graph.Array, low, high string) (rebased *graph.Array, lo, hi float64) {
	for _, name := range []string{low, high} {
		if c.Has(name) {
			c.Real(name)
		}
	}
	a, lo, hi, _ = binLimits(c, a, c.Arg(low), c.Arg(high))
	return a, lo, hi
}

// binLimits gives the limits of a histogram's bins; one that is undefined comes from the data.
// Large integers and their limits come back less a common origin.
func binLimits(c *builtin.Call, a *graph.Array, low, high value.Value) (rebased *graph.Array, lo, hi, origin float64) {
	limits := func(origin float64) {
		if !low.IsReal() || !high.IsReal() {
			var err error
			lo, hi, err = gpu.FiniteRange(a)
			c.Check(err)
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
	a, origin = c.Rebased(a, lo, hi)
	if origin != 0 {
		limits(origin)
	}
	return a, lo, hi, origin
}
