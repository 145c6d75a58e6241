package dsp

import (
	"cmp"
	"fmt"
	"math"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/linalg"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// shortTransform is the length up to which a product with the transform's matrix costs less than
	// Bluestein's three transforms.
	shortTransform = 32
	// From so many elements on, halving the length of a real transform saves more than it takes to part the results.
	pairedOnProcessor, pairedOnGPU = 1 << 12, 1 << 22
	shortestPaired                 = 128
	// longestChirp keeps the square of an index within an i64.
	longestChirp = 1 << 31
)

// Direction says which transform is wanted.
type Direction uint8

// The directions.
const (
	Forward Direction = iota
	Inverse           // which divides by the length
	Half              // of real elements: the results from 0 to half the length, of which the rest are mirror images
)

// Results is how many a line of n elements gives.
func (d Direction) Results(n int64) int64 {
	if d == Half && n > 0 {
		return n/2 + 1
	}
	return n
}

// FFT is the discrete Fourier transform along an axis, of any length. The result is complex.
func FFT(a *graph.Array, axis int, direction Direction) (*graph.Array, error) {
	d, t := a.Device(), gpu.FloatTypeOf(a.Device(), a.Type()).Complex()
	outer, n, inner := ir.Product(a.Dims()[:axis]), a.Dims()[axis], ir.Product(a.Dims()[axis+1:a.Rank()])
	s := a.Shape()
	s.Dims[axis] = direction.Results(n)
	if s.Size() == 0 {
		return d.Empty(t, s)
	}
	if n == 1 {
		return d.Recast(a, t, s)
	}
	c, checkpoint, given := newBuilder(d), d.Checkpoint(), t.Real()
	if a.Type().IsComplex() || direction == Inverse {
		given = t
	}
	v := c.Array(graph.Of(a), given)
	if takesAnyAxis(d, n) {
		return c.KeepOnly(checkpoint, c.fourierAlong(v, axis, direction)).Array, c.Err
	}
	if inner > 1 {
		v = c.swapped(v, graph.ShapeOf(outer, n, inner))
	}
	v = c.KeepOnly(checkpoint, c.Reshape(v, graph.ShapeOf(outer*inner, n)))
	v = c.KeepOnly(checkpoint, c.transform(v, t, outer*inner, n, direction))
	if inner > 1 {
		v = c.swapped(v, graph.ShapeOf(outer, inner, s.Dims[axis]))
	}
	return c.KeepOnly(checkpoint, c.Reshape(v, s)).Array, c.Err
}

// takesAnyAxis reports whether the engine does the whole of a transform of length n by itself.
func takesAnyAxis(d *graph.Device, n int64) bool {
	engine, is := d.RealEngine().(ir.AxisTransformer)
	return is && engine.Transforms(n)
}

// transform takes rows of n elements, in type t or its real one.
func (c *builder) transform(v graph.Value, t ir.Type, rows, n int64, direction Direction) graph.Value {
	paired, count := int64(pairedOnProcessor), direction.Results(n)
	if c.Dev.Info().GPU {
		paired = pairedOnGPU
	}
	switch {
	case direction == Half && n%2 == 0 && n >= shortestPaired && rows*n >= paired:
		v = c.transformInPairs(v, t, rows, n)
	case ir.Smooth(n):
		return c.fourierRows(v, direction)
	case n <= shortTransform:
		v = c.Columns(c.fourierByMatrix(c.Array(v, t), t, n, direction == Inverse), 0, count)
	case n <= longestChirp:
		v = c.bluestein(v, t, n, count, direction == Inverse)
	default:
		c.Err = cmp.Or(c.Err, fmt.Errorf("length %d is too long: above 2^31 it must have no prime factor above 7", n))
	}
	if direction != Half {
		return c.Stored(v) // or longer rows would stay alive
	}
	// The results that are their own mirror images are real, where rounding would leave a trace.
	k := graph.Of(c.Dev.Indices(graph.ShapeOf(count)))
	isReal := c.Op(ops.Equal, k, graph.Real(0))
	if n%2 == 0 {
		isReal = c.Op(ops.Or, isReal, c.Op(ops.Equal, k, gpu.Integer(n/2)))
	}
	return c.Stored(c.Op(ops.Where, isReal, c.Op(ops.Real, v), v))
}

// transformInPairs gives the results up to n/2 for real rows, from a transform z of half their length that takes each pair
// of elements as a complex one. Result k lies between the conjugate of z[-k] and z[k], at (1 - i*root^k) / 2 of the way.
func (c *builder) transformInPairs(v graph.Value, t ir.Type, rows, n int64) graph.Value {
	d, half := c.Dev, n/2
	everyOther := func(first int) graph.Value {
		return c.Viewed(v, func(l graph.Layout) graph.Layout {
			return l.Sliced([]graph.Range{{Count: int(rows), Step: 1}, {Start: first, Count: int(half), Step: 2}})
		})
	}
	checkpoint := d.Checkpoint()
	z := c.KeepOnly(checkpoint, c.transform(c.Op(ops.Complex, everyOther(0), everyOther(1)), t, rows, half, Forward))
	k := graph.Of(d.Indices(graph.ShapeOf(half + 1)))
	weights := c.memoized(graph.Recipe{Name: "weights of pairs", Number: n, Type: t, Shape: graph.ShapeOf(half + 1)}, func() graph.Value {
		root := c.roots(k, n, t, false)
		return c.Stored(c.Op(ops.Complex, c.Op(ops.Mul, c.Op(ops.Add, c.Op(ops.Imag, root), graph.Real(1)), graph.Real(0.5)), c.Op(ops.Mul, c.Op(ops.Real, root), graph.Real(-0.5))))
	})
	starts := graph.Of(d.Positions(graph.DenseLayout(graph.ShapeOf(rows, half)).Columns(0, 1)))
	at := func(column graph.Value) graph.Value { // round the end of the row
		return c.Gather(z, c.Op(ops.Add, starts, c.Op(ops.Where, c.Op(ops.Less, column, gpu.Integer(half)), column, graph.Real(0))))
	}
	mirrored := c.Op(ops.Conj, at(c.Op(ops.Sub, gpu.Integer(half), k)))
	return c.Op(ops.Add, mirrored, c.Op(ops.Mul, c.Op(ops.Sub, at(k), mirrored), weights))
}

// swapped reads v in shape s and transposes its matrices.
func (c *builder) swapped(v graph.Value, s graph.Shape) graph.Value {
	v = c.Reshape(v, s)
	return c.Step(func() (*graph.Array, error) { return gpu.SwapLastAxes(c.Dev, v.Array) })
}

// fourierRows transforms along the last axis, whose length is smooth.
func (c *builder) fourierRows(v graph.Value, direction Direction) graph.Value {
	if c.Err != nil {
		return v
	}
	return c.fourierAlong(v, v.Array.Rank()-1, direction)
}

// fourierAlong needs an axis and a length that the engine takes.
func (c *builder) fourierAlong(v graph.Value, axis int, direction Direction) graph.Value {
	if c.Err != nil {
		return v
	}
	s := v.Array.Shape()
	t := ir.Transform{Length: s.Dims[axis], Inverse: direction == Inverse, Real: !v.Array.Type().IsComplex(), Half: direction == Half}
	s.Dims[axis] = direction.Results(t.Length)
	return c.onEngine(v, axis, s, t)
}

// onEngine completes a request with what v tells, and gives its result, whose shape is s.
func (c *builder) onEngine(v graph.Value, axis int, s graph.Shape, t ir.Transform) graph.Value {
	v = c.Dense(v)
	if c.Err != nil {
		return v
	}
	t.Src, t.Type, t.Batch, t.Inner = v.Array.Buffer(), v.Array.Type().Complex(), ir.Product(s.Dims[:axis]), ir.Product(s.Dims[axis+1:s.Rank])
	result := t.Type
	if t.Inverse && t.Real {
		result = result.Real()
	}
	return c.Produce(result, s, func(w ir.Workspace, dst *ir.Buffer) error {
		t.Dst = dst
		return c.Dev.Engine().FFT(w, t)
	})
}

// roots is exp(-2i*pi * steps / period) in type t, or its conjugate for the inverse. The steps are i64.
// Whole quarter turns are taken out in integers, so the angle that is rounded is small.
func (c *builder) roots(steps graph.Value, period int64, t ir.Type, inverse bool) graph.Value {
	if !inverse {
		steps = c.Op(ops.Neg, steps)
	}
	steps = c.Op(ops.Mod, steps, gpu.Integer(period))
	quarters := c.Convert(c.Op(ops.Round, c.Op(ops.Mul, c.Convert(steps, t.Real()), graph.Real(4/float64(period)))), ir.I64)
	rest := c.Op(ops.Sub, c.Op(ops.Mul, steps, graph.Real(4)), c.Op(ops.Mul, quarters, gpu.Integer(period)))
	small := c.Op(ops.Expj, c.Op(ops.Mul, c.Convert(rest, t.Real()), graph.Real(math.Pi/2/float64(period))))

	q := c.Convert(c.Op(ops.Mod, quarters, graph.Real(4)), t.Real())
	cos := c.Op(ops.Sub, c.Op(ops.Abs, c.Op(ops.Sub, q, graph.Real(2))), graph.Real(1))
	sin := c.Op(ops.Sub, graph.Real(1), c.Op(ops.Abs, c.Op(ops.Sub, q, graph.Real(1))))
	return c.Stored(c.Op(ops.Mul, small, c.Op(ops.Complex, cos, sin)))
}

func (c *builder) fourierByMatrix(v graph.Value, t ir.Type, n int64, inverse bool) graph.Value {
	square := graph.ShapeOf(n, n)
	matrix := c.roots(c.Op(ops.Mul, graph.Of(gpu.AxisIndices(c.Dev, square, 0)), graph.Of(gpu.AxisIndices(c.Dev, square, 1))), n, t, inverse)
	if c.Err != nil {
		return graph.Value{}
	}
	v, c.Err = linalg.MatMul(v.Array, matrix.Array)
	if inverse {
		v = c.OverReal(v, gpu.Integer(n))
	}
	return v
}

// bluestein writes a transform of any length as a convolution with a chirp, since
// 2*j*k = j^2 + k^2 - (k-j)^2, and does that with transforms of a smooth length.
// The lags k-j go from 1-n to count-1, and if those are both ends of the chirp they can share a place.
func (c *builder) bluestein(v graph.Value, t ir.Type, n, count int64, inverse bool) graph.Value {
	d, padded := c.Dev, fastLengthFrom(c.Dev, min(n+count-1, 2*n-2))
	signed := n
	if inverse {
		signed = -n
	}
	chirp := c.memoized(graph.Recipe{Name: "chirp", Number: signed, Type: t, Shape: graph.ShapeOf(n)}, func() graph.Value {
		k := graph.Of(d.Indices(graph.ShapeOf(n)))
		return c.roots(c.Op(ops.Mul, k, k), 2*n, t, inverse)
	})

	checkpoint := d.Checkpoint()
	filter := c.KeepOnly(checkpoint, c.memoized(graph.Recipe{Name: "transformed chirp", Number: signed, Type: t, Shape: graph.ShapeOf(padded)}, func() graph.Value {
		j := graph.Of(d.Indices(graph.ShapeOf(padded)))
		lag := c.Op(ops.Where, c.Op(ops.LessEqual, j, gpu.Integer(padded-n)), j, c.Op(ops.Sub, gpu.Integer(padded), j))
		taps := c.Op(ops.Conj, c.Gather(chirp, c.Op(ops.Minimum, lag, gpu.Integer(n-1))))
		return c.fourierRows(c.Op(ops.Where, c.Op(ops.Less, lag, gpu.Integer(n)), taps, graph.Real(0)), Forward)
	}))

	v = c.KeepOnly(checkpoint, c.Op(ops.Mul, c.fourierRows(c.ZeroPadded(c.Op(ops.Mul, v, chirp), 0, padded), Forward), filter))
	v = c.Op(ops.Mul, c.Columns(c.KeepOnly(checkpoint, c.fourierRows(v, Inverse)), 0, count), c.Columns(chirp, 0, count))
	if inverse {
		v = c.OverReal(v, gpu.Integer(n))
	}
	return v
}

// memoized spares a series of transforms of one length the work that depends on that alone.
func (c *builder) memoized(recipe graph.Recipe, compute func() graph.Value) graph.Value {
	return c.Step(func() (*graph.Array, error) {
		return c.Dev.Memoized(recipe, func() (*graph.Array, error) {
			v := compute()
			return v.Array, c.Err
		})
	})
}

// fastLengthFrom is the length of at least n whose transform takes the least time. A GPU is twice as
// fast on a power of two, and a processor about as fast on any smooth length.
func fastLengthFrom(d *graph.Device, n int64) int64 {
	best := gpu.PowerOfTwoFrom(n)
	if !d.Info().GPU {
		for _, odd := range []int64{3, 5, 7} {
			best = min(best, odd*gpu.PowerOfTwoFrom(ir.CeilDiv(n, odd)))
		}
	}
	return best
}
