package eval

import (
	"cmp"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/ops"
)

func reductionBuiltins() []builtin {
	const plain, spread = "x, *, axis?, skipnan = false", "x, *, ddof = 1, axis?, skipnan = false"
	rows := []builtin{{
		name: "sum", params: plain, run: reduction((*gpu.Array).Sum),
		help: "the sum of the elements; of bools, how many are true", example: "sum([[1, 2], [3, 4]], axis=0)",
	}, {
		name: "prod", aliases: "product", params: plain, run: reduction((*gpu.Array).Prod),
		help: "the product of the elements", example: "prod([2, 3, 4])",
	}, {
		name: "mean", params: plain, run: reduction((*gpu.Array).Mean),
		help: "the average of the elements", example: "mean([1, nan, 3], skipnan=true)",
	}, {
		name: "var", params: spread, run: reductionWith("ddof", (*gpu.Array).Var),
		help: "the variance, which divides by n - ddof", example: "var([1, 2, 3, 4], ddof=0)",
	}, {
		name: "std", aliases: "std_dev", params: spread, run: reductionWith("ddof", (*gpu.Array).Std),
		help: "the standard deviation: the square root of var", example: "std([1, 2, 3])",
	}, {
		name: "rms", params: plain, run: reduction((*gpu.Array).RMS),
		help: "the root of the mean squared magnitude", example: "rms([1, -7])",
	}, {
		name: "min", params: plain, run: reduction((*gpu.Array).Min), pairwise: ops.Minimum,
		help: "the least element; min(x, y) is minimum(x, y)", example: "min([3, 1, 2])",
	}, {
		name: "max", params: plain, run: reduction((*gpu.Array).Max), pairwise: ops.Maximum,
		help: "the greatest element; max(x, y) is maximum(x, y)", example: "max([3, 1, 2])",
	}, {
		name: "argmin", params: plain, run: reduction((*gpu.Array).Argmin),
		help: "the index of the first nan, or else of the first least element", example: "argmin([3, 1, 2])",
	}, {
		name: "argmax", params: plain, run: reduction((*gpu.Array).Argmax),
		help: "the index of the first nan, or else of the first greatest element", example: "argmax([[1, 5], [7, 2]], axis=1)",
	}, {
		name: "any", params: plain, run: reduction((*gpu.Array).Any),
		help: "whether some element is true or not zero", example: "any([1, 2] > 1)",
	}, {
		name: "all", params: plain, run: reduction((*gpu.Array).All),
		help: "whether every element is true or not zero", example: "all([1, 2] > 1)",
	}, {
		name: "count", params: plain, run: reduction((*gpu.Array).Count),
		help: "how many elements are true or not zero", example: "count([0, 2, 5])",
	}, {
		name: "norm", params: "x, p = 2, *, axis?, skipnan = false", run: reductionWith("p", (*gpu.Array).Norm),
		help: "the Euclidean length, or sum(abs(x)^p)^(1/p); p may be inf, -inf, or 0 to count", example: "norm([3, 4])",
	}, {
		name: "median", params: plain, run: reduction((*gpu.Array).Median),
		help: "the middle element in sorted order, or the mean of the middle two", example: "median([3, 1, 2, 10])",
	}, {
		name: "quantile", params: "x, q, *, axis?, skipnan = false", run: quantile,
		help:    "the value the fraction q of the way through the sorted elements, as a percentile is; q may be a vector",
		example: "quantile(range(11), [0.25, 0.9])",
	}, {
		name: "dot", aliases: "dot_prod", params: "x, y", method: reads,
		run:  func(c *call) value { return c.result(c.array("x").Dot(c.array("y"))) },
		help: "the inner product sum(x * y) of two vectors, with no conjugate", example: "dot([1, 2], [3, 4])",
	}}
	for i := range rows {
		rows[i].method = cmp.Or(rows[i].method, reduces)
	}
	return inGroup("Reductions", rows)
}

// reduced reads the parameters x, axis and skipnan. One number stands for a vector that holds it.
func (c *call) reduced() (*gpu.Array, gpu.Reduction) {
	a := c.arrayOrNumber("x")
	if x := c.arg("x"); x.isScalar() && c.in.dev.Info().Doubles { // a default of f32 would round it
		a = c.arrayResult(c.in.dev.Full(typeOf(x), []int{1}, c.scalar("x"))).array()
	}
	return a, gpu.Reduction{Axis: c.axis(a), SkipNaN: c.flag("skipnan")}
}

func reduction(reduce func(*gpu.Array, gpu.Reduction) (gpu.Value, error)) func(*call) value {
	return func(c *call) value { return c.result(reduce(c.reduced())) }
}

// reductionWith is for a reduction that also takes a real number.
func reductionWith(parameter string, reduce func(*gpu.Array, float64, gpu.Reduction) (gpu.Value, error)) func(*call) value {
	return func(c *call) value {
		a, how := c.reduced()
		return c.result(reduce(a, c.real(parameter), how))
	}
}

func quantile(c *call) value {
	a, how := c.reduced()
	return c.result(a.Quantile(c.numeric("q").operand(), how))
}
