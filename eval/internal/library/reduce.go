package library

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ops"
)

func reductionBuiltins() []builtin.Builtin {
	const options = "axis?, skipnan = false, keepdims = false, by?"
	const plain, spread = "x, *, " + options, "x, *, ddof = 1, " + options
	rows := []builtin.Builtin{{
		Name: "sum", Params: plain, Run: reduction(gpu.Sum), Folds: ops.Add, Masks: true,
		Help: "the sum of the elements; of bools, how many are true", Example: "sum([[1, 2], [3, 4]], axis=0)",
	}, {
		Name: "prod", Aliases: "product", Params: plain, Run: reduction(gpu.Prod),
		Help: "the product of the elements", Example: "prod([2, 3, 4])",
	}, {
		Name: "mean", Params: plain, Run: reduction(gpu.Mean), Masks: true,
		Help: "the average of the elements", Example: "mean([1, nan, 3], skipnan=true)",
	}, {
		Name: "var", Params: spread, Run: reductionWith("ddof", gpu.Var), Masks: true,
		Help: "the variance, which divides by n - ddof", Example: "var([1, 2, 3, 4], ddof=0)",
	}, {
		Name: "std", Aliases: "std_dev", Params: spread, Run: reductionWith("ddof", gpu.Std), Masks: true,
		Help: "the standard deviation: the square root of var", Example: "std([1, 2, 3])",
	}, {
		Name: "rms", Params: plain, Run: reduction(gpu.RMS), Masks: true,
		Help: "the root of the mean squared magnitude", Example: "rms([1, -7])",
	}, {
		Name: "min", Params: plain, Run: reduction(gpu.Min), Pairwise: ops.Minimum, Folds: ops.Minimum, Masks: true,
		Help: "the least element; min(x, y) is minimum(x, y)", Example: "min([3, 1, 2])",
	}, {
		Name: "max", Params: plain, Run: reduction(gpu.Max), Pairwise: ops.Maximum, Folds: ops.Maximum, Masks: true,
		Help: "the greatest element; max(x, y) is maximum(x, y)", Example: "max([3, 1, 2])",
	}, {
		Name: "argmin", Params: plain, Run: reduction(gpu.Argmin),
		Help: "the index of the first nan, or else of the first least element", Example: "argmin([3, 1, 2])",
	}, {
		Name: "argmax", Params: plain, Run: reduction(gpu.Argmax),
		Help: "the index of the first nan, or else of the first greatest element", Example: "argmax([[1, 5], [7, 2]], axis=1)",
	}, {
		Name: "any", Params: plain, Run: reduction(gpu.Any), Masks: true,
		Help: "whether some element is true or not zero", Example: "any([1, 2] > 1)",
	}, {
		Name: "all", Params: plain, Run: reduction(gpu.All), Masks: true,
		Help: "whether every element is true or not zero", Example: "all([1, 2] > 1)",
	}, {
		Name: "count", Params: plain, Run: reduction(gpu.Count), Masks: true,
		Help: "how many elements are true or not zero", Example: "count([0, 2, 5])",
	}, {
		Name: "norm", Params: "x, p = 2, *, " + options, Run: reductionWith("p", gpu.Norm), Masks: true,
		Help: "the Euclidean length, or sum(abs(x)^p)^(1/p); p may be inf, -inf, or 0 to count", Example: "norm([3, 4])",
	}, {
		Name: "median", Params: plain, Run: reduction(gpu.Median),
		Help: "the middle element in sorted order, or the mean of the middle two", Example: "median([3, 1, 2, 10])",
	}, {
		Name: "quantile", Params: "x, q, *, " + options, Run: quantile,
		Help:    "the value the fraction q of the way through the sorted elements, as a percentile is; q may be a vector",
		Example: "quantile(range(11), [0.25, 0.9])",
	}, {
		Name: "dot", Aliases: "dot_prod", Params: "x, y", Method: builtin.Reads,
		Run:  func(c *builtin.Call) value.Value { return c.Result(gpu.Dot(c.Array("x"), c.Array("y"))) },
		Help: "the inner product sum(x * y) of two vectors, with no conjugate", Example: "dot([1, 2], [3, 4])",
	}}
	for i := range rows {
		rows[i].Method = cmp.Or(rows[i].Method, builtin.Reduces)
	}
	return builtin.InGroup("Reductions", rows)
}

// reduce reads the parameters that all reductions have, and runs one. One number stands for a vector that holds it.
func reduce(c *builtin.Call, run func(*graph.Array, gpu.Reduction) (graph.Value, error)) value.Value {
	a := c.ArrayOrNumber("x")
	if x := c.Arg("x"); x.IsScalar() && c.Ctx.Device.Info().Doubles { // a default of f32 would round it
		a = c.Must(gpu.Full(c.Ctx.Device, value.TypeOf(x), []int{1}, c.Scalar("x")))
	}
	how, axes := gpu.Reduction{Axis: graph.AllAxes, SkipNaN: c.Flag("skipnan"), Where: c.Mask}, graph.Axes(a.Rank())
	if c.Has("axis") {
		axes = c.Axes("axis", a)
		how.Axis = axes[0]
		for _, axis := range axes[1:] {
			how.OtherAxes |= 1 << axis
		}
	}
	if c.Has("by") {
		// Without an axis, keys go with the rows, or with the elements if there is one for each.
		how.By = c.Keys("by")
		if !c.Has("axis") && slices.Equal(how.By.Sizes(), a.Sizes()) {
			a, how.By = c.Flat(a), c.Flat(how.By)
		}
		how.Axis = max(how.Axis, 0)
	}
	if !c.Flag("keepdims") || how.By != nil {
		return c.Result(run(a, how))
	}
	sizes := a.Sizes()
	for _, axis := range axes {
		sizes[axis] = 1
	}
	if len(axes) == a.Rank() { // one axis is left, or the result would be a number and lose its type
		a, how = c.Must(a.Reshape(1, a.Size())), gpu.Reduction{Axis: 1, SkipNaN: how.SkipNaN}
		axes = axes[1:]
	}
	result := c.Result(run(a, how)).Array()
	added := result.Rank() - (len(sizes) - len(axes)) // by a vector of quantiles
	return c.Reshaped(result, append(result.Sizes()[:added], sizes...)...)
}

func reduction(run func(*graph.Array, gpu.Reduction) (graph.Value, error)) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value { return reduce(c, run) }
}

// reductionWith is for a reduction that also takes a real number.
func reductionWith(parameter string, run func(*graph.Array, float64, gpu.Reduction) (graph.Value, error)) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		return reduce(c, func(a *graph.Array, how gpu.Reduction) (graph.Value, error) { return run(a, c.Real(parameter), how) })
	}
}

func quantile(c *builtin.Call) value.Value {
	return reduce(c, func(a *graph.Array, how gpu.Reduction) (graph.Value, error) {
		return gpu.Quantile(a, c.Numeric("q").Operand(), how)
	})
}
