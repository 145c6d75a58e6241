package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/dsp"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func signalBuiltins() []Builtin {
	return inGroup("Signals", []Builtin{{
		Name: "fft", params: "x, *, axis?", Method: InPlace, run: fourier(dsp.FFT),
		Help: "the discrete Fourier transform, of any length", Example: "fft([1, 2, 3, 4])",
	}, {
		Name: "ifft", params: "x, *, axis?", Method: InPlace, run: fourier(dsp.IFFT),
		Help: "the inverse of fft; it divides by the length", Example: "ifft([4, 0, 0, 0])",
	}, {
		Name: "fft2", params: "x", Method: InPlace, run: fourierOfMatrices(dsp.FFT),
		Help: "fft along each of the last two axes", Example: "fft2([[1, 2], [3, 4]])",
	}, {
		Name: "ifft2", params: "x", Method: InPlace, run: fourierOfMatrices(dsp.IFFT),
		Help: "the inverse of fft2", Example: "ifft2([[4, 0], [0, 0]])",
	}, {
		Name: "rfft", params: "x, n?, axis?", run: realFourier,
		Help: "fft of real values, without the negative frequencies; x is first cut or filled with zeros to length n", Example: "rfft([1, 2, 3, 4])",
	}, {
		Name: "irfft", params: "x, n?, axis?", run: inverseRealFourier,
		Help: "the inverse of rfft, with n real values; give n if it is odd", Example: "irfft([10, -2+2i, -2])",
	}, {
		Name: "fftfreq", params: "n, d = 1, *, dtype?", run: func(c *Call) value.Value { return frequencies(c, false) },
		Help: "the frequency of each result of fft, for n samples that are d apart", Example: "fftfreq(4, 0.5)",
	}, {
		Name: "rfftfreq", params: "n, d = 1, *, dtype?", run: func(c *Call) value.Value { return frequencies(c, true) },
		Help: "the frequency of each result of rfft", Example: "rfftfreq(4, 0.5)",
	}, {
		Name: "fftshift", params: "x, axes?, *, axis?", run: centreSpectrum(1),
		Help: "moves frequency 0 to the middle of every axis, or of those named", Example: "fftshift([0, 1, -2, -1])",
	}, {
		Name: "ifftshift", params: "x, axes?, *, axis?", run: centreSpectrum(-1),
		Help: "undoes fftshift", Example: "ifftshift([-1, 0, 1])",
	}, {
		Name: "hann", aliases: "hanning", params: "n, *, dtype?", run: hann,
		Help: "the Hann window, which is 0 at both ends", Example: "hann(5)",
	}, {
		Name: "convolve", params: `x, h, mode = "full", method = "auto"`,
		run: func(c *Call) value.Value {
			return c.arrayResult(dsp.Convolve(c.arrayOrNumber("x"), c.arrayOrNumber("h"), c.text("mode"), c.text("method")))
		},
		Help:    `the convolution of two vectors or two matrices; mode is "full", "same" or "valid", and method "auto", "direct" or "fft"`,
		Example: "convolve([1, 2, 3], [1, -1])",
	}, {
		Name: "lfilter", params: "b, a, x, axis?", run: linearFilter,
		Help:    "filters x from rest, so that a[0] * y[i] + a[1] * y[i-1] + ... equals b[0] * x[i] + b[1] * x[i-1] + ...",
		Example: "lfilter([1], [1, -0.5], [1, 0, 0, 2])",
	}})
}

func fourier(transform func(*graph.Array, int) (*graph.Array, error)) func(*Call) value.Value {
	return func(c *Call) value.Value {
		a := c.array("x")
		return c.arrayResult(transform(a, c.lineAxis(a)))
	}
}

func fourierOfMatrices(transform func(*graph.Array, int) (*graph.Array, error)) func(*Call) value.Value {
	return func(c *Call) value.Value {
		a := c.matrices("x")
		return c.arrayResult(transform(c.must(transform(a, a.Rank()-1)), a.Rank()-2))
	}
}

// samples reads the parameter "n?".
func samples(c *Call, fallback int) int {
	if c.has("n") {
		fallback = c.whole("n")
	}
	if fallback < 1 {
		c.fail("there must be at least 1 sample, not %d", fallback)
	}
	return fallback
}

// resized cuts an axis to a length, or fills it with zeros.
func resized(c *Call, a *graph.Array, axis, length int) *graph.Array {
	if length <= a.Dim(axis) {
		return c.part(a, axis, 0, length).Array()
	}
	widths := make([][2]int, a.Rank())
	widths[axis][1] = length - a.Dim(axis)
	return c.must(gpu.Pad(a, widths, "constant", graph.Real(0).Number))
}

func realFourier(c *Call) value.Value {
	a := c.want("x", "real", !c.array("x").Type().IsComplex()).Array()
	axis := c.lineAxis(a)
	n := samples(c, a.Dim(axis))
	half := c.part(c.must(dsp.FFT(resized(c, a, axis, n), axis)), axis, 0, n/2+1)
	// The frequencies that are their own negatives are real, where rounding would leave a trace.
	paired := c.apply(ops.Mod, c.apply(ops.Mul, c.alongAxis(c.counting(n/2+1), axis, a.Rank()), number(2)), number(n))
	return c.apply(ops.Where, c.apply(ops.Equal, paired, number(0)), c.apply(ops.Real, half), half)
}

func inverseRealFourier(c *Call) value.Value {
	a := c.inFloats(c.array("x"))
	axis := c.lineAxis(a)
	n := samples(c, 2*(a.Dim(axis)-1))
	half := resized(c, a, axis, n/2+1)
	mirrored := c.apply(ops.Conj, c.arrayResult(gpu.Reverse(c.part(half, axis, min(1, n/2), (n-1)/2).Array(), axis)))
	return c.apply(ops.Real, c.arrayResult(dsp.IFFT(c.joined(axis, value.OfArray(half), mirrored).Array(), axis)))
}

// floatType reads "dtype?" for results that are not whole.
func floatType(c *Call) ir.Type {
	t := c.dtype(c.ctx.Device.DefaultFloat())
	c.want("dtype", "a real or complex type", t > ir.I64)
	return t
}

func frequencies(c *Call, positive bool) value.Value {
	n := samples(c, 0)
	count := n
	if positive {
		count = n/2 + 1
	}
	k := value.OfArray(c.counting(count))
	if !positive {
		k = c.apply(ops.Where, c.apply(ops.Less, k, number((n+1)/2)), k, c.apply(ops.Sub, k, number(n)))
	}
	c.want("d", "other than 0", c.real("d") != 0)
	return c.apply(ops.Mul, c.convert(k, floatType(c)), value.Number(1/(float64(n)*c.real("d"))))
}

func centreSpectrum(direction int) func(*Call) value.Value {
	return func(c *Call) value.Value {
		a := c.array("x")
		axes := graph.Axes(a.Rank())
		switch {
		case c.has("axes") && c.has("axis"):
			c.fail("give axes or axis, not both")
		case c.has("axes"):
			axes = c.axes("axes", a)
		case c.has("axis"):
			axes = c.axes("axis", a)
		}
		for _, axis := range axes {
			a = c.must(gpu.Rotate(a, direction*(a.Dim(axis)/2), axis))
		}
		return value.OfArray(a)
	}
}

// hann is a squared sine, counted from the nearer end, which makes it symmetric to the last bit.
func hann(c *Call) value.Value {
	n, t := c.count("n"), floatType(c)
	if n == 1 {
		return c.arrayResult(gpu.Full(c.ctx.Device, t, []int{1}, graph.Real(1).Number))
	}
	k := value.OfArray(c.counting(n))
	k = c.convert(c.apply(ops.Minimum, k, c.apply(ops.Sub, number(n-1), k)), t.Real())
	return c.convert(c.apply(ops.Sqr, c.apply(ops.Sin, c.apply(ops.Mul, k, value.Number(math.Pi/float64(n-1))))), t)
}

func linearFilter(c *Call) value.Value {
	x := c.inFloats(c.array("x"))
	coefficients := func(name string) *graph.Array { // a number takes the signal's precision, as in arithmetic
		if given := c.numeric(name); given.IsScalar() {
			return c.apply(ops.Add, c.arrayResult(gpu.Full(c.ctx.Device, x.Type(), []int{1}, graph.Real(0).Number)), given).Array()
		}
		return c.array(name)
	}
	return c.arrayResult(dsp.Filter(x, coefficients("b"), coefficients("a"), c.lineAxis(x)))
}
