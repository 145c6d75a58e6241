package eval

import "github.com/clrepl/clrepl/gpu"

func linearBuiltins() []builtin {
	transpose := builtin{
		name: "transpose", params: "x", group: "Structure",
		run:  func(c *call) value { return c.arrayResult(c.array("x").Transpose()) },
		help: "the array with its axes reversed; a vector is unchanged", example: "transpose([[1, 2, 3], [4, 5, 6]])",
	}
	return append([]builtin{transpose}, inGroup("Algorithms", []builtin{{
		name: "fft", params: "x, *, axis?", method: inPlace, run: fourier((*gpu.Array).FFT),
		help: "the discrete Fourier transform, of any length", example: "fft([1, 2, 3, 4])",
	}, {
		name: "ifft", params: "x, *, axis?", method: inPlace, run: fourier((*gpu.Array).IFFT),
		help: "the inverse of fft; it divides by the length", example: "ifft([4, 0, 0, 0])",
	}, {
		name: "convolve", params: `x, h, mode = "full"`,
		run: func(c *call) value {
			return c.arrayResult(c.arrayOrNumber("x").Convolve(c.arrayOrNumber("h"), c.text("mode")))
		},
		help: `the convolution of two vectors; mode is "full", "same" or "valid"`, example: "convolve([1, 2, 3], [1, -1])",
	}, {
		name: "matmul", params: "a, b", run: matmul,
		help: "the matrix product, a @ b; axes before the last two are batches", example: "matmul([[1, 2], [3, 4]], [1, 1])",
	}, {
		name: "outer", params: "x, y",
		run:  func(c *call) value { return c.arrayResult(c.arrayOrNumber("x").Outer(c.arrayOrNumber("y"))) },
		help: "the matrix of every x[i] * y[j]", example: "outer([1, 2], [1, 10, 100])",
	}})...)
}

func fourier(transform func(*gpu.Array, int) (*gpu.Array, error)) func(*call) value {
	return func(c *call) value {
		a := c.array("x")
		return c.arrayResult(transform(a, c.lineAxis(a)))
	}
}

func matmul(c *call) value {
	for _, operand := range c.args {
		if operand.isScalar() {
			c.fail("the operands must be arrays, not %s; use * to scale", operand.describe())
		}
	}
	return c.result(c.array("a").MatMul(c.array("b")))
}
