package eval

import "github.com/clrepl/clrepl/gpu"

func basicReductionBuiltins() []builtin {
	const keywords = "*, axis?, skipnan = false"
	return inGroup("Reductions", []builtin{{
		name: "sum", params: "x, " + keywords, method: reduces, run: reduction((*gpu.Array).Sum),
		help: "the sum of the elements; of bools, how many are true", example: "sum([[1, 2], [3, 4]], axis=0)",
	}, {
		name: "mean", params: "x, " + keywords, method: reduces, run: reduction((*gpu.Array).Mean),
		help: "the average of the elements", example: "mean([1, nan, 3], skipnan=true)",
	}, {
		name: "min", params: "x, " + keywords, method: reduces, run: reduction((*gpu.Array).Min), pairwise: "minimum",
		help: "the least element; min(x, y) is minimum(x, y)", example: "min([3, 1, 2])",
	}, {
		name: "max", params: "x, " + keywords, method: reduces, run: reduction((*gpu.Array).Max), pairwise: "maximum",
		help: "the greatest element; max(x, y) is maximum(x, y)", example: "max([3, 1, 2])",
	}})
}

// reduction makes a built-in with the parameters x, axis and skipnan. Of one number it gives the
// result for a vector that holds it.
func reduction(reduce func(*gpu.Array, gpu.Reduction) (gpu.Value, error)) func(*call) value {
	return func(c *call) value {
		a := c.arrayOrNumber("x")
		if x := c.arg("x"); x.isScalar() && c.in.dev.Info().Doubles { // a default of f32 would round it
			a = c.arrayResult(c.in.dev.Full(typeOf(x), []int{1}, c.scalar("x"))).array()
		}
		return c.result(reduce(a, gpu.Reduction{Axis: c.axis(a), SkipNaN: c.flag("skipnan")}))
	}
}
