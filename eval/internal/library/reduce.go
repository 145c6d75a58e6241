package library

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

func reductionBuiltins() []Builtin {
	const options = "axis?, skipnan = false, keepdims = false, by?"
	const plain, spread = "x, *, " + options, "x, *, ddof = 1, " + options
	rows := []Builtin{{
		Name: "sum", params: plain, run: reduction(gpu.Sum), folds: ops.Add, masks: true,
		Help: "the sum of the elements; of bools, how many are true", Example: "sum([[1, 2], [3, 4]], axis=0)",
	}, {
		Name: "prod", aliases: "product", params: plain, run: reduction(gpu.Prod),
		Help: "the product of the elements", Example: "prod([2, 3, 4])",
	}, {
		Name: "mean", params: plain, run: reduction(gpu.Mean), masks: true,
		Help: "the average of the elements", Example: "mean([1, nan, 3], skipnan=true)",
	}, {
		Name: "var", params: spread, run: reductionWith("ddof", gpu.Var), masks: true,
		Help: "the variance, which divides by n - ddof", Example: "var([1, 2, 3, 4], ddof=0)",
	}, {
		Name: "std", aliases: "std_dev", params: spread, run: reductionWith("ddof", gpu.Std), masks: true,
		Help: "the standard deviation: the square root of var", Example: "std([1, 2, 3])",
	}, {
		Name: "rms", params: plain, run: reduction(gpu.RMS), masks: true,
		Help: "the root of the mean squared magnitude", Example: "rms([1, -7])",
	}, {
		Name: "min", params: plain, run: reduction(gpu.Min), Pairwise: ops.Minimum, folds: ops.Minimum, masks: true,
		Help: "the least element; min(x, y) is minimum(x, y)", Example: "min([3, 1, 2])",
	}, {
		Name: "max", params: plain, run: reduction(gpu.Max), Pairwise: ops.Maximum, folds: ops.Maximum, masks: true,
		Help: "the greatest element; max(x, y) is maximum(x, y)", Example: "max([3, 1, 2])",
	}, {
		Name: "argmin", params: plain, run: reduction(gpu.Argmin),
		Help: "the index of the first nan, or else of the first least element", Example: "argmin([3, 1, 2])",
	}, {
		Name: "argmax", params: plain, run: reduction(gpu.Argmax),
		Help: "the index of the first nan, or else of the first greatest element", Example: "argmax([[1, 5], [7, 2]], axis=1)",
	}, {
		Name: "any", params: plain, run: reduction(gpu.Any), masks: true,
		Help: "whether some element is true or not zero", Example: "any([1, 2] > 1)",
	}, {
		Name: "all", params: plain, run: reduction(gpu.All), masks: true,
		Help: "whether every element is true or not zero", Example: "all([1, 2] > 1)",
	}, {
		Name: "count", params: plain, run: reduction(gpu.Count), masks: true,
		Help: "how many elements are true or not zero", Example: "count([0, 2, 5])",
	}, {
		Name: "norm", params: "x, p = 2, *, " + options, run: reductionWith("p", gpu.Norm), masks: true,
		Help: "the Euclidean length, or sum(abs(x)^p)^(1/p); p may be inf, -inf, or 0 to count", Example: "norm([3, 4])",
	}, {
		Name: "median", params: plain, run: reduction(gpu.Median),
		Help: "the middle element in sorted order, or the mean of the middle two", Example: "median([3, 1, 2, 10])",
	}, {
		Name: "quantile", params: "x, q, *, " + options, run: quantile,
		Help:    "the value the fraction q of the way through the sorted elements, as a percentile is; q may be a vector",
		Example: "quantile(range(11), [0.25, 0.9])",
	}, {
		Name: "dot", aliases: "dot_prod", params: "x, y", Method: Reads,
		run:  func(c *Call) value.Value { return c.result(gpu.Dot(c.array("x"), c.array("y"))) },
		Help: "the inner product sum(x * y) of two vectors, with no conjugate", Example: "dot([1, 2], [3, 4])",
	}}
	for i := range rows {
		rows[i].Method = cmp.Or(rows[i].Method, Reduces)
	}
	return inGroup("Reductions", rows)
}

// reduce reads the parameters that all reductions have, and runs one. One number stands for a vector that holds it.
func reduce(c *Call, run func(*graph.Array, gpu.Reduction) (graph.Value, error)) value.Value {
	a := c.arrayOrNumber("x")
	if x := c.arg("x"); x.IsScalar() && c.ctx.Device.Info().Doubles { // a default of f32 would round it
		a = c.must(gpu.Full(c.ctx.Device, value.TypeOf(x), []int{1}, c.scalar("x")))
	}
	how, axes := gpu.Reduction{Axis: graph.AllAxes, SkipNaN: c.flag("skipnan"), Where: c.mask}, graph.Axes(a.Rank())
	if c.has("axis") {
		axes = c.axes("axis", a)
		how.Axis = axes[0]
		for _, axis := range axes[1:] {
			how.OtherAxes |= 1 << axis
		}
	}
	if c.has("by") {
		// Without an axis, keys go with the rows, or with the elements if there is one for each.
		how.By = c.keys("by")
		if !c.has("axis") && slices.Equal(how.By.Sizes(), a.Sizes()) {
			a, how.By = c.flat(a), c.flat(how.By)
		}
		how.Axis = max(how.Axis, 0)
	}
	if !c.flag("keepdims") || how.By != nil {
		return c.result(run(a, how))
	}
	sizes := a.Sizes()
	for _, axis := range axes {
		sizes[axis] = 1
	}
	if len(axes) == a.Rank() { // one axis is left, or the result would be a number and lose its type
		a, how = c.must(a.Reshape(1, a.Size())), gpu.Reduction{Axis: 1, SkipNaN: how.SkipNaN}
		axes = axes[1:]
	}
	result := c.result(run(a, how)).Array()
	added := result.Rank() - (len(sizes) - len(axes)) // by a vector of quantiles
	return c.reshaped(result, append(result.Sizes()[:added], sizes...)...)
}

func reduction(run func(*graph.Array, gpu.Reduction) (graph.Value, error)) func(*Call) value.Value {
	return func(c *Call) value.Value { return reduce(c, run) }
}

// reductionWith is for a reduction that also takes a real number.
func reductionWith(parameter string, run func(*graph.Array, float64, gpu.Reduction) (graph.Value, error)) func(*Call) value.Value {
	return func(c *Call) value.Value {
		return reduce(c, func(a *graph.Array, how gpu.Reduction) (graph.Value, error) { return run(a, c.real(parameter), how) })
	}
}

func quantile(c *Call) value.Value {
	return reduce(c, func(a *graph.Array, how gpu.Reduction) (graph.Value, error) {
		return gpu.Quantile(a, c.numeric("q").Operand(), how)
	})
}
