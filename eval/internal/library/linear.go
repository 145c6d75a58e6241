package library

import (
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
)

func linearBuiltins() []Builtin {
	transpose := Builtin{
		Name: "transpose", params: "x", Group: "Structure",
		run:  func(c *Call) value.Value { return c.arrayResult(c.array("x").Transpose()) },
		Help: "the array with its axes reversed; a vector is unchanged", Example: "transpose([[1, 2, 3], [4, 5, 6]])",
	}
	return append([]Builtin{transpose}, inGroup("Algorithms", []Builtin{{
		Name: "fft", params: "x, *, axis?", Method: InPlace, run: fourier((*gpu.Array).FFT),
		Help: "the discrete Fourier transform, of any length", Example: "fft([1, 2, 3, 4])",
	}, {
		Name: "ifft", params: "x, *, axis?", Method: InPlace, run: fourier((*gpu.Array).IFFT),
		Help: "the inverse of fft; it divides by the length", Example: "ifft([4, 0, 0, 0])",
	}, {
		Name: "convolve", params: `x, h, mode = "full", method = "auto"`,
		run: func(c *Call) value.Value {
			return c.arrayResult(c.arrayOrNumber("x").ConvolveBy(c.arrayOrNumber("h"), c.text("mode"), c.text("method")))
		},
		Help: `the convolution of two vectors; mode is "full", "same" or "valid", and method "auto", "direct" or "fft"`, Example: "convolve([1, 2, 3], [1, -1])",
	}, {
		Name: "matmul", params: "a, b", run: matmul,
		Help: "the matrix product, a @ b; axes before the last two are batches", Example: "matmul([[1, 2], [3, 4]], [1, 1])",
	}, {
		Name: "outer", params: "x, y",
		run:  func(c *Call) value.Value { return c.arrayResult(c.arrayOrNumber("x").Outer(c.arrayOrNumber("y"))) },
		Help: "the matrix of every x[i] * y[j]", Example: "outer([1, 2], [1, 10, 100])",
	}})...)
}

func fourier(transform func(*gpu.Array, int) (*gpu.Array, error)) func(*Call) value.Value {
	return func(c *Call) value.Value {
		a := c.array("x")
		return c.arrayResult(transform(a, c.lineAxis(a)))
	}
}

func matmul(c *Call) value.Value {
	for _, operand := range c.Args {
		if operand.IsScalar() {
			c.fail("the operands must be arrays, not %s; use * to scale", operand.Describe())
		}
	}
	return c.result(c.array("a").MatMul(c.array("b")))
}
