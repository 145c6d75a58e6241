package gpu

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// shortTransform is the length up to which a product with the transform's matrix costs less than
	// Bluestein's three transforms.
	shortTransform = 32
	// longestChirp keeps the square of an index within an i64.
	longestChirp = 1 << 31
)

// FFT is the discrete Fourier transform along an axis, of any length. The result is complex.
func FFT(a *graph.Array, axis int) (*graph.Array, error) { return fourier(a, axis, false) }

// IFFT is its inverse, which divides by the length.
func IFFT(a *graph.Array, axis int) (*graph.Array, error) { return fourier(a, axis, true) }

func fourier(a *graph.Array, axis int, inverse bool) (*graph.Array, error) {
	if axis < 0 || axis >= a.Rank() {
		return nil, fmt.Errorf("there is no axis %d in shape %s", axis, a.Shape())
	}
	d, t := a.Device(), a.Type().Complex()
	if !t.IsComplex() {
		t = d.DefaultFloat().Complex()
	}
	outer, n, inner := ir.Product(a.Dims()[:axis]), a.Dims()[axis], ir.Product(a.Dims()[axis+1:a.Rank()])
	if n == 1 || a.Shape().Size() == 0 {
		return d.Recast(a, t, a.Shape())
	}
	c, checkpoint := builder{dev: d}, d.Checkpoint()
	v := c.array(graph.Of(a), t)
	if inner > 1 {
		v = c.swapped(v, graph.ShapeOf(outer, n, inner))
	}
	v = c.keepOnly(checkpoint, c.reshape(v, graph.ShapeOf(outer*inner, n)))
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
	v = c.keepOnly(checkpoint, v)
	if inner > 1 {
		v = c.swapped(v, graph.ShapeOf(outer, inner, n))
	}
	return c.keepOnly(checkpoint, c.reshape(v, a.Shape())).Array, c.err
}

// swapped reads v in shape s and transposes its matrices.
func (c *builder) swapped(v graph.Value, s graph.Shape) graph.Value {
	v = c.reshape(v, s)
	return c.step(func() (*graph.Array, error) { return swapLastAxes(c.dev, v.Array) })
}

// fourierRows transforms along the last axis of a complex array, whose length is smooth.
func (c *builder) fourierRows(v graph.Value, inverse bool) graph.Value {
	v = c.dense(v)
	if c.err != nil {
		return v
	}
	a := v.Array
	n := a.Dims()[a.Rank()-1]
	return c.produce(a.Type(), a.Shape(), func(w ir.Workspace, dst *ir.Buffer) error {
		return c.dev.Engine().FFT(w, a.Type(), dst, a.Buffer(), a.Shape().Size()/n, n, inverse)
	})
}

// roots is exp(-2i*pi * steps / period) in type t, or its conjugate for the inverse. The steps are i64.
// Whole quarter turns are taken out in integers, so the angle that is rounded is small.
func (c *builder) roots(steps graph.Value, period int64, t ir.Type, inverse bool) graph.Value {
	if !inverse {
		steps = c.op(ops.Neg, steps)
	}
	steps = c.op(ops.Mod, steps, integer(period))
	quarters := c.convert(c.op(ops.Round, c.op(ops.Mul, c.convert(steps, t.Real()), graph.Real(4/float64(period)))), ir.I64)
	rest := c.op(ops.Sub, c.op(ops.Mul, steps, graph.Real(4)), c.op(ops.Mul, quarters, integer(period)))
	small := c.op(ops.Expj, c.op(ops.Mul, c.convert(rest, t.Real()), graph.Real(math.Pi/2/float64(period))))

	q := c.convert(c.op(ops.Mod, quarters, graph.Real(4)), t.Real())
	cos := c.op(ops.Sub, c.op(ops.Abs, c.op(ops.Sub, q, graph.Real(2))), graph.Real(1))
	sin := c.op(ops.Sub, graph.Real(1), c.op(ops.Abs, c.op(ops.Sub, q, graph.Real(1))))
	return c.stored(c.op(ops.Mul, small, c.op(ops.Complex, cos, sin)))
}

func (c *builder) fourierByMatrix(v graph.Value, t ir.Type, n int64, inverse bool) graph.Value {
	square := graph.ShapeOf(n, n)
	matrix := c.roots(c.op(ops.Mul, graph.Of(axisIndices(c.dev, square, 0)), graph.Of(axisIndices(c.dev, square, 1))), n, t, inverse)
	if c.err != nil {
		return graph.Value{}
	}
	v, c.err = MatMul(v.Array, matrix.Array)
	if inverse {
		v = c.overReal(v, integer(n))
	}
	return v
}

// bluestein writes a transform of any length as a convolution with a chirp, since
// 2*j*k = j^2 + k^2 - (k-j)^2, and does that with transforms of a smooth length.
func (c *builder) bluestein(v graph.Value, t ir.Type, n int64, inverse bool) graph.Value {
	d, padded := c.dev, fastLengthFrom(c.dev, 2*n-2)
	k := graph.Of(d.Indices(graph.ShapeOf(n)))
	chirp := c.roots(c.op(ops.Mul, k, k), 2*n, t, inverse)

	checkpoint := d.Checkpoint()
	j := graph.Of(d.Indices(graph.ShapeOf(padded)))
	lag := c.op(ops.Minimum, j, c.op(ops.Sub, integer(padded), j))
	filter := c.op(ops.Conj, c.gather(chirp, c.op(ops.Minimum, lag, integer(n-1))))
	filter = c.keepOnly(checkpoint, c.fourierRows(c.op(ops.Where, c.op(ops.Less, lag, integer(n)), filter, graph.Real(0)), false))

	v = c.circular(checkpoint, c.zeroPadded(c.op(ops.Mul, v, chirp), 0, padded), filter)
	v = c.op(ops.Mul, c.columns(v, 0, n), chirp)
	if inverse {
		v = c.overReal(v, integer(n))
	}
	return c.stored(v) // or the longer rows would stay alive
}

// circular convolves each row with the filter whose transform is given. Both are dropped on the way,
// with all else made since the checkpoint.
func (c *builder) circular(checkpoint graph.Checkpoint, rows, spectrum graph.Value) graph.Value {
	product := c.keepOnly(checkpoint, c.op(ops.Mul, c.fourierRows(rows, false), spectrum))
	return c.keepOnly(checkpoint, c.fourierRows(product, true))
}

// fastLengthFrom is the length of at least n whose transform takes the least time. A GPU is twice as
// fast on a power of two, and a processor about as fast on any smooth length.
func fastLengthFrom(d *graph.Device, n int64) int64 {
	best := powerOfTwoFrom(n)
	if !d.Info().GPU {
		for _, odd := range []int64{3, 5, 7} {
			best = min(best, odd*powerOfTwoFrom(ir.CeilDiv(n, odd)))
		}
	}
	return best
}

func powerOfTwoFrom(n int64) int64 { return 1 << bits.Len64(uint64(n-1)) }
