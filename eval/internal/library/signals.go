package library

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/dsp"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

func signalBuiltins() []builtin.Builtin {
	return builtin.InGroup("Signals", []builtin.Builtin{{
		Name: "fft", Params: "x, *, axis?", Method: builtin.InPlace, Run: fourier(dsp.FFT),
		Help: "the discrete Fourier transform, of any length", Example: "fft([1, 2, 3, 4])",
	}, {
		Name: "ifft", Params: "x, *, axis?", Method: builtin.InPlace, Run: fourier(dsp.IFFT),
		Help: "the inverse of fft; it divides by the length", Example: "ifft([4, 0, 0, 0])",
	}, {
		Name: "fft2", Params: "x", Method: builtin.InPlace, Run: fourierOfMatrices(dsp.FFT),
		Help: "fft along each of the last two axes", Example: "fft2([[1, 2], [3, 4]])",
	}, {
		Name: "ifft2", Params: "x", Method: builtin.InPlace, Run: fourierOfMatrices(dsp.IFFT),
		Help: "the inverse of fft2", Example: "ifft2([[4, 0], [0, 0]])",
	}, {
		Name: "rfft", Params: "x, n?, axis?", Run: realFourier,
		Help: "fft of real values, without the negative frequencies; x is first cut or filled with zeros to length n", Example: "rfft([1, 2, 3, 4])",
	}, {
		Name: "irfft", Params: "x, n?, axis?", Run: inverseRealFourier,
		Help: "the inverse of rfft, with n real values; give n if it is odd", Example: "irfft([10, -2+2i, -2])",
	}, {
		Name: "fftfreq", Params: "n, d = 1, *, dtype?", Run: func(c *builtin.Call) value.Value { return frequencies(c, false) },
		Help: "the frequency of each result of fft, for n samples that are d apart", Example: "fftfreq(4, 0.5)",
	}, {
		Name: "rfftfreq", Params: "n, d = 1, *, dtype?", Run: func(c *builtin.Call) value.Value { return frequencies(c, true) },
		Help: "the frequency of each result of rfft", Example: "rfftfreq(4, 0.5)",
	}, {
		Name: "fftshift", Params: "x, axes?, *, axis?", Run: centreSpectrum(1),
		Help: "moves frequency 0 to the middle of every axis, or of those named", Example: "fftshift([0, 1, -2, -1])",
	}, {
		Name: "ifftshift", Params: "x, axes?, *, axis?", Run: centreSpectrum(-1),
		Help: "undoes fftshift", Example: "ifftshift([-1, 0, 1])",
	}, {
		Name: "hann", Aliases: "hanning", Params: "n, *, dtype?", Run: hann,
		Help: "the Hann window, which is 0 at both ends", Example: "hann(5)",
	}, {
		Name: "convolve", Params: `x, h, mode = "full", method = "auto"`,
		Run: func(c *builtin.Call) value.Value {
			return c.ArrayResult(dsp.Convolve(c.ArrayOrNumber("x"), c.ArrayOrNumber("h"), c.Text("mode"), c.Text("method")))
		},
		Help:    `the convolution of two vectors or two matrices; mode is "full", "same" or "valid", and method "auto", "direct" or "fft"`,
		Example: "convolve([1, 2, 3], [1, -1])",
	}, {
		Name: "lfilter", Params: "b, a, x, axis?", Run: linearFilter,
		Help:    "filters x from rest, so that a[0] * y[i] + a[1] * y[i-1] + ... equals b[0] * x[i] + b[1] * x[i-1] + ...",
		Example: "lfilter([1], [1, -0.5], [1, 0, 0, 2])",
	}})
}

func fourier(transform func(*graph.Array, int) (*graph.Array, error)) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		a := c.Array("x")
		return c.ArrayResult(transform(a, c.LineAxis(a)))
	}
}

func fourierOfMatrices(transform func(*graph.Array, int) (*graph.Array, error)) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		a := c.Matrices("x")
		return c.ArrayResult(transform(c.Must(transform(a, a.Rank()-1)), a.Rank()-2))
	}
}

// samples reads the parameter "n?".
func samples(c *builtin.Call, fallback int) int {
	if c.Has("n") {
		fallback = c.Whole("n")
	}
	if fallback < 1 {
		c.Fail("there must be at least 1 sample, not %d", fallback)
	}
	return fallback
}

// resized cuts an axis to a length, or fills it with zeros.
func resized(c *builtin.Call, a *graph.Array, axis, length int) *graph.Array {
	if length <= a.Dim(axis) {
		return c.Part(a, axis, 0, length).Array()
	}
	widths := make([][2]int, a.Rank())
	widths[axis][1] = length - a.Dim(axis)
	return c.Must(gpu.Pad(a, widths, "constant", graph.Real(0).Number))
}

func realFourier(c *builtin.Call) value.Value {
	a := c.Want("x", "real", !c.Array("x").Type().IsComplex()).Array()
	axis := c.LineAxis(a)
	n := samples(c, a.Dim(axis))
	half := c.Part(c.Must(dsp.FFT(resized(c, a, axis, n), axis)), axis, 0, n/2+1)
	// The frequencies that are their own negatives are real, where rounding would leave a trace.
	paired := c.Apply(ops.Mod, c.Apply(ops.Mul, c.AlongAxis(c.Counting(n/2+1), axis, a.Rank()), builtin.Number(2)), builtin.Number(n))
	return c.Apply(ops.Where, c.Apply(ops.Equal, paired, builtin.Number(0)), c.Apply(ops.Real, half), half)
}

func inverseRealFourier(c *builtin.Call) value.Value {
	a := c.InFloats(c.Array("x"))
	axis := c.LineAxis(a)
	n := samples(c, 2*(a.Dim(axis)-1))
	half := resized(c, a, axis, n/2+1)
	mirrored := c.Apply(ops.Conj, c.ArrayResult(gpu.Reverse(c.Part(half, axis, min(1, n/2), (n-1)/2).Array(), axis)))
	return c.Apply(ops.Real, c.ArrayResult(dsp.IFFT(c.Joined(axis, value.OfArray(half), mirrored).Array(), axis)))
}

// floatType reads "dtype?" for results that are not whole.
func floatType(c *builtin.Call) ir.Type {
	t := c.Dtype(c.Ctx.Device.DefaultFloat())
	c.Want("dtype", "a real or complex type", t > ir.I64)
	return t
}

func frequencies(c *builtin.Call, positive bool) value.Value {
	n := samples(c, 0)
	count := n
	if positive {
		count = n/2 + 1
	}
	k := value.OfArray(c.Counting(count))
	if !positive {
		k = c.Apply(ops.Where, c.Apply(ops.Less, k, builtin.Number((n+1)/2)), k, c.Apply(ops.Sub, k, builtin.Number(n)))
	}
	c.Want("d", "other than 0", c.Real("d") != 0)
	return c.Apply(ops.Mul, c.Convert(k, floatType(c)), value.Number(1/(float64(n)*c.Real("d"))))
}

func centreSpectrum(direction int) func(*builtin.Call) value.Value {
	return func(c *builtin.Call) value.Value {
		a := c.Array("x")
		axes := graph.Axes(a.Rank())
		switch {
		case c.Has("axes") && c.Has("axis"):
			c.Fail("give axes or axis, not both")
		case c.Has("axes"):
			axes = c.Axes("axes", a)
		case c.Has("axis"):
			axes = c.Axes("axis", a)
		}
		for _, axis := range axes {
			a = c.Must(gpu.Rotate(a, direction*(a.Dim(axis)/2), axis))
		}
		return value.OfArray(a)
	}
}

// hann is a squared sine, counted from the nearer end, which makes it symmetric to the last bit.
func hann(c *builtin.Call) value.Value {
	n, t := c.Count("n"), floatType(c)
	if n == 1 {
		return c.ArrayResult(gpu.Full(c.Ctx.Device, t, []int{1}, graph.Real(1).Number))
	}
	k := value.OfArray(c.Counting(n))
	k = c.Convert(c.Apply(ops.Minimum, k, c.Apply(ops.Sub, builtin.Number(n-1), k)), t.Real())
	return c.Convert(c.Apply(ops.Sqr, c.Apply(ops.Sin, c.Apply(ops.Mul, k, value.Number(math.Pi/float64(n-1))))), t)
}

func linearFilter(c *builtin.Call) value.Value {
	x := c.InFloats(c.Array("x"))
	coefficients := func(name string) *graph.Array { // a number takes the signal's precision, as in arithmetic
		if given := c.Numeric(name); given.IsScalar() {
			return c.Apply(ops.Add, c.ArrayResult(gpu.Full(c.Ctx.Device, x.Type(), []int{1}, graph.Real(0).Number)), given).Array()
		}
		return c.Array(name)
	}
	return c.ArrayResult(dsp.Filter(x, coefficients("b"), coefficients("a"), c.LineAxis(x)))
}
