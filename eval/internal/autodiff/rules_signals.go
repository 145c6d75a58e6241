package autodiff

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
)

func signalRules() map[string]rule {
	return map[string]rule{"convolve": convolve, "lfilter": linearFilter}
}

// padded puts zeros before and after an axis.
func (e emitter) padded(x value.Value, axis, before, after int) value.Value {
	if before+after == 0 {
		return x
	}
	border := specOf(x)
	border.sizes[axis] = before + after
	zeros := e.zeros(border)
	return e.along("concat", axis, e.narrow(zeros, axis, 0, before), x, e.narrow(zeros, axis, 0, after))
}

// convolve pads the cotangent to that of mode "full", of which every mode keeps the middle, and correlates it with the other operand.
func convolve(c *call) {
	x, h, method := c.saved("x"), c.saved("h"), c.plain("method")
	with := func(other value.Value) pullback {
		return func(p *pass, g value.Value) value.Value {
			if specOf(x).rank() == 0 || specOf(h).rank() == 0 {
				return p.times(g, other)
			}
			for axis, kept := range specOf(g).sizes {
				missing := specOf(x).sizes[axis] + specOf(h).sizes[axis] - 1 - kept
				g = p.padded(g, axis, missing/2, missing-missing/2)
			}
			return p.bilinear(g, other, func(g, other value.Value) value.Value { return p.correlate(g, other, method) })
		}
	}
	c.vjp("x", with(h))
	c.vjp("h", with(x))
}

// correlate slides a vector or a matrix over a larger one, and gives the sum of products at each place where it fits.
func (e emitter) correlate(large, small, method value.Value) value.Value {
	// convolve runs in parallel over its results, which is slow for the few long sums that give the cotangent of a short filter.
	const fewLags, longSums = 1024, 8
	outer, inner := specOf(large).sizes, specOf(small).sizes
	last := len(outer) - 1
	lags := outer[last] - inner[last] + 1
	rows := 1
	if last > 0 {
		rows = outer[0] - inner[0] + 1
	}
	if rows*lags > fewLags || specOf(small).size() < longSums*rows*lags {
		for axis := range inner {
			small = e.along("reverse", axis, small)
		}
		return e.call("convolve", large, small, value.Text("valid"), method)
	}
	// Read row by row at one width, the matrices are vectors. Cut into blocks, their products are matrix products, and the
	// sum for a lag lies along one diagonal.
	const shortestBlock = 16
	if last > 0 {
		small = e.flatten(e.padded(small, 1, 0, lags-1))
	}
	block := max(lags, shortestBlock)
	blocks := (specOf(small).size() + block - 1) / block
	left := e.transposed(e.reshape(e.padded(small, 0, 0, blocks*block-specOf(small).size()), blocks, block))
	large = e.padded(e.flatten(large), 0, 0, 3*block)
	starts := e.arange(0, block, 1)
	diagonals := e.op(ops.Add, starts, e.arange(0, lags))
	sums := make([]value.Value, rows)
	for row := range sums {
		product := func(skip int) value.Value {
			return e.matmul(left, e.reshape(e.narrow(large, 0, row*outer[last]+skip, blocks*block), blocks, block))
		}
		sums[row] = e.along("sum", 0, e.index(e.along("concat", 1, product(0), product(block)), starts, diagonals))
	}
	if last == 0 {
		return sums[0]
	}
	return e.ArrayOf(e.at, []int{rows}, sums)
}

// linearFilter is the rule of lfilter. All three pullbacks start from u, the cotangent filtered backward by the feedback alone.
func linearFilter(c *call) {
	b, a, x, y := c.saved("b"), c.saved("a"), c.saved("x"), c.savedResult()
	axis := c.axis(c.spec("x").rank())
	backward := func(p *pass, b, a, g value.Value) value.Value {
		return p.along("reverse", axis, p.along("lfilter", axis, b, a, p.along("reverse", axis, g)))
	}
	lagged := func(coefficients, signal value.Value, sign int) pullback {
		return func(p *pass, u value.Value) value.Value {
			sums := make([]value.Value, specOf(coefficients).size())
			for k := range sums {
				sums[k] = p.call("sum", p.times(u, p.along("shift", axis, signal, number(k)))).Settled()
			}
			return p.mul(p.ArrayOf(p.at, []int{len(sums)}, sums), number(sign))
		}
	}
	u := c.tape.record(c.at, y, slices.Concat(
		c.tape.edgeTo(c.traced("b"), lagged(b, x, 1)),
		c.tape.edgeTo(c.traced("a"), lagged(a, y, -1)),
		c.tape.edgeTo(c.traced("x"), func(p *pass, u value.Value) value.Value { return backward(p, b, number(1), u) })))
	c.vjpTo(u, func(p *pass, g value.Value) value.Value { return backward(p, number(1), a, g) })
}
