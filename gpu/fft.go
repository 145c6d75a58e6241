package gpu

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/internal/ir"
)

const (
	// shortTransform is the length up to which a product with the transform's matrix costs less than
	// Bluestein's three transforms.
	shortTransform = 32
	// longestChirp keeps the square of an index within an i64.
	longestChirp = 1 << 31
)

// FFT is the discrete Fourier transform along an axis, of any length. The result is complex.
func (a *Array) FFT(axis int) (*Array, error) { return a.fourier(axis, false) }

// IFFT is its inverse, which divides by the length.
func (a *Array) IFFT(axis int) (*Array, error) { return a.fourier(axis, true) }

func (a *Array) fourier(axis int, inverse bool) (*Array, error) {
	if axis < 0 || axis >= a.rank {
		return nil, fmt.Errorf("there is no axis %d in shape %s", axis, a.shape)
	}
	d, t := a.dev, a.typ.Complex()
	if !t.IsComplex() {
		t = d.defaultFloat.Complex()
	}
	outer, n, inner := ir.Product(a.dims[:axis]), a.dims[axis], ir.Product(a.dims[axis+1:a.rank])
	if n == 1 || a.size() == 0 {
		return d.recast(a, t, a.shape)
	}
	c, mark := calc{dev: d}, d.Mark()
	v := c.array(Of(a), t)
	if inner > 1 {
		v = c.swapped(v, shapeOf(outer, n, inner))
	}
	v = c.only(mark, c.reshape(v, shapeOf(outer*inner, n)))
	switch {
	case ir.Smooth(n):
		v = c.fourierRows(v, inverse)
	case n <= shortTransform:
		v = c.fourierByMatrix(v, t, n, inverse)
	case n <= longestChirp:
		v = c.bluestein(v, t, n, inverse)
	default:
		return nil, fmt.Errorf("length %d is too long: above 2^31 it must have no prime factor above 7", n)
	}
	if v = c.only(mark, v); inner > 1 {
		v = c.swapped(v, shapeOf(outer, inner, n))
	}
	return c.only(mark, c.reshape(v, a.shape)).Array, c.err
}

// swapped reads v in shape s and transposes its matrices.
func (c *calc) swapped(v Value, s shape) Value {
	v = c.reshape(v, s)
	return c.step(func() (*Array, error) { return c.dev.swapLastAxes(v.Array) })
}

// fourierRows transforms along the last axis of a complex array, whose length is smooth.
func (c *calc) fourierRows(v Value, inverse bool) Value {
	if v = c.dense(v); c.err != nil {
		return v
	}
	a := v.Array
	n := a.dims[a.rank-1]
	return c.produce(a.typ, a.shape, func(w ir.Workspace, dst *ir.Buffer) error {
		return c.dev.engine.FFT(w, a.typ, dst, a.storage.buffer, a.size()/n, n, inverse)
	})
}

// roots is exp(-2i*pi * steps / period) in type t, or its conjugate for the inverse. The steps are i64.
// Whole quarter turns are taken out in integers, so the angle that is rounded is small.
func (c *calc) roots(steps Value, period int64, t ir.Type, inverse bool) Value {
	if !inverse {
		steps = c.op("neg", steps)
	}
	steps = c.op("mod", steps, integer(period))
	quarters := c.convert(c.op("round", c.op("mul", c.convert(steps, t.Real()), Real(4/float64(period)))), ir.I64)
	rest := c.op("sub", c.op("mul", steps, Real(4)), c.op("mul", quarters, integer(period)))
	small := c.op("expj", c.op("mul", c.convert(rest, t.Real()), Real(math.Pi/2/float64(period))))

	q := c.convert(c.op("mod", quarters, Real(4)), t.Real())
	cos := c.op("sub", c.op("abs", c.op("sub", q, Real(2))), Real(1))
	sin := c.op("sub", Real(1), c.op("abs", c.op("sub", q, Real(1))))
	return c.stored(c.op("mul", small, c.op("complex", cos, sin)))
}

// dividedBy divides each part by a length; a complex division would cost far more.
func (c *calc) dividedBy(v Value, n int64) Value {
	return c.op("complex", c.op("div", c.op("real", v), integer(n)), c.op("div", c.op("imag", v), integer(n)))
}

func (c *calc) fourierByMatrix(v Value, t ir.Type, n int64, inverse bool) Value {
	square := shapeOf(n, n)
	matrix := c.roots(c.op("mul", Of(c.dev.coordinates(square, 0)), Of(c.dev.coordinates(square, 1))), n, t, inverse)
	if c.err != nil {
		return Value{}
	}
	if v, c.err = v.Array.MatMul(matrix.Array); inverse {
		v = c.dividedBy(v, n)
	}
	return v
}

// bluestein writes a transform of any length as a convolution with a chirp, since
// 2*j*k = j^2 + k^2 - (k-j)^2, and does that with transforms of a smooth length.
func (c *calc) bluestein(v Value, t ir.Type, n int64, inverse bool) Value {
	d, padded := c.dev, c.dev.fastLengthFrom(2*n-2)
	k := Of(d.indices(shapeOf(n)))
	chirp := c.roots(c.op("mul", k, k), 2*n, t, inverse)

	mark := d.Mark()
	j := Of(d.indices(shapeOf(padded)))
	lag := c.op("minimum", j, c.op("sub", integer(padded), j))
	filter := c.op("conj", c.gather(chirp, c.op("minimum", lag, integer(n-1))))
	filter = c.only(mark, c.fourierRows(c.op("where", c.op("less", lag, integer(n)), filter, Real(0)), false))

	v = c.circular(mark, c.zeroPadded(c.op("mul", v, chirp), 0, padded), filter)
	if v = c.op("mul", c.columns(v, 0, n), chirp); inverse {
		v = c.dividedBy(v, n)
	}
	return c.stored(v) // or the longer rows would stay alive
}

// circular convolves each row with the filter whose transform is given. Both are dropped on the way,
// with all else made since the mark.
func (c *calc) circular(mark Mark, rows, spectrum Value) Value {
	product := c.only(mark, c.op("mul", c.fourierRows(rows, false), spectrum))
	return c.only(mark, c.fourierRows(product, true))
}

// fastLengthFrom is the length of at least n whose transform takes the least time. A GPU is twice as
// fast on a power of two, and a processor about as fast on any smooth length.
func (d *Device) fastLengthFrom(n int64) int64 {
	best := powerOfTwoFrom(n)
	if !d.info.GPU {
		for _, odd := range []int64{3, 5, 7} {
			best = min(best, odd*powerOfTwoFrom(ir.CeilDiv(n, odd)))
		}
	}
	return best
}

func powerOfTwoFrom(n int64) int64 { return 1 << bits.Len64(uint64(n-1)) }
