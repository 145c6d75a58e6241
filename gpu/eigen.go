package gpu

import (
	"math"

	"github.com/clrepl/clrepl/gpu/blocked"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Eigh gives the eigenvalues of a symmetric or Hermitian matrix in ascending order, and orthonormal eigenvectors as columns.
// The upper triangle must mirror the lower one, to rounding, or be zero.
func Eigh(a *graph.Array) (values, vectors *graph.Array, err error) {
	if err := checkSquare(a); err != nil {
		return nil, nil, err
	}
	c, checkpoint := builder{dev: a.Device()}, a.Device().Checkpoint()
	t, b := floatTypeOf(c.dev, a.Type()), batchOf(a)
	n := b.rows
	if a.Shape().Size() == 0 {
		return c.dev.Constant(t.Real(), b.each(n), ir.Scalar{}), c.dev.Constant(t, a.Shape(), ir.Scalar{}), nil
	}
	x := c.stored(c.asBatch(a, t))
	// A row that should be zero may hold the rounding errors of the largest elements.
	sizes := c.op(ops.Maximum, c.foldKeeping(ops.Maximum, c.op(ops.Abs, x), 1), c.transposed(c.foldKeeping(ops.Maximum, c.op(ops.Abs, x), 2)))
	largest := c.foldKeeping(ops.Maximum, sizes, 2)
	finite := c.requireHermitian(x, c.op(ops.Maximum, sizes, c.op(ops.Mul, largest, graph.Real(32*math.Sqrt(ir.Epsilon(t))))), b)
	x = c.op(ops.Where, c.triangle(ops.Equal, n, n), c.op(ops.Real, x), c.op(ops.Where, c.triangle(ops.Greater, n, n), x, c.adjoint(x)))
	x = c.stored(c.op(ops.Where, finite, x, graph.Real(0)))
	down, up := c.scaling(largest)
	w, v := c.eigen(c.op(ops.Mul, x, down), n)
	w, v = c.reshape(c.nanUnless(finite, c.op(ops.Mul, w, up)), b.each(n)), c.reshape(c.nanUnless(finite, v), a.Shape())
	c.finished(checkpoint, w, v)
	return w.Array, v.Array, c.err
}

// eigen gives the largest eigenvalues, as [count, 1, wanted], and their vectors. The matrices are finite and Hermitian,
// and their elements are at most about 1.
func (c *builder) eigen(x graph.Value, wanted int64) (values, vectors graph.Value) {
	if c.err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, b, checkpoint := x.Array.Type(), batchOf(x.Array), c.dev.Checkpoint()
	n := b.rows
	reflectors, bands := c.copied(c.zeros(t, b.count, n, n)), c.copied(c.zeros(t, b.count, 2, n))
	c.factor(func(f *blocked.Factorer, m []ir.Matrices) { f.Tridiagonalize(m[0], m[1], m[2]) }, c.copied(x), reflectors, bands)
	c.finished(checkpoint, reflectors, bands)

	// Turning each coordinate by a phase makes the band beside the diagonal real and not negative.
	beside := c.narrowed(bands, 1, 1, 1)
	turns := c.concat(2, c.op(ops.Add, c.zeros(t, b.count, 1, 1), graph.Real(1)), c.phase(c.columns(beside, 0, n-1)))
	turns = c.stored(c.op(ops.Sign, c.step(func() (*graph.Array, error) { return Cumprod(turns.Array, 2) })))
	values, vectors = c.divideAndConquer(c.op(ops.Real, c.narrowed(bands, 1, 0, 1)), c.op(ops.Abs, beside))

	vectors = c.copied(c.op(ops.Mul, c.columns(vectors, n-wanted, wanted), c.transposed(turns)))
	c.factor(func(f *blocked.Factorer, m []ir.Matrices) { f.Unreflect(m[0].Transposed(), m[1], false) }, reflectors, vectors)
	values = c.columns(values, n-wanted, wanted)
	c.finished(checkpoint, values, vectors)
	return values, vectors
}

// divideAndConquer is Cuppen's method for real tridiagonal matrices, given by bands of shape [count, 1, n]. Without the
// element beside the diagonal that joins them, the two halves of such a matrix are apart, and it comes back as a
// change of rank one. So blocks of one element merge in pairs until one is left, and each round is a batch.
func (c *builder) divideAndConquer(diagonal, beside graph.Value) (values, vectors graph.Value) {
	if c.err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, count, n := diagonal.Array.Type(), diagonal.Array.Dims()[0], diagonal.Array.Dims()[2]
	padded := powerOfTwoFrom(n)
	joins := c.zeroPadded(beside, 1, padded+1)
	after := c.columns(joins, 1, padded)
	values = c.op(ops.Sub, c.op(ops.Sub, c.zeroPadded(diagonal, 0, padded), c.columns(joins, 0, padded)), after)
	// The padding is above every eigenvalue, so that it ends up last.
	values = c.op(ops.Where, c.op(ops.Less, graph.Of(c.dev.Indices(graph.ShapeOf(padded))), integer(n)), values, integer(8*n))
	after, vectors = c.dense(after), c.op(ops.Add, c.zeros(t, count*padded, 1, 1), graph.Real(1))
	for size, checkpoint := int64(1), c.dev.Checkpoint(); size < padded; size *= 2 {
		s := graph.ShapeOf(count*padded/(2*size), 1, 2*size)
		values, vectors = c.merge(c.reshape(c.dense(values), s), vectors, c.columns(c.reshape(after, s), size-1, 1))
		c.finished(checkpoint, values, vectors)
	}
	// Rounding may have put two close values out of order.
	values = c.columns(c.reshape(values, graph.ShapeOf(count, 1, padded)), 0, n)
	return c.step(func() (*graph.Array, error) { return Cummax(values.Array, 2) }), c.corner(vectors, n, n)
}

// merge joins pairs of blocks. poles has the eigenvalues of both blocks in a row, vectors has a matrix for each block,
// and join is the element between them.
//
// It needs no deflation, which would give the pairs different sizes: weights are raised to a floor and equal poles
// are kept apart, both far below rounding.
func (c *builder) merge(poles, vectors, join graph.Value) (values, merged graph.Value) {
	if c.err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, row := poles.Array.Type(), poles.Array.Shape()
	pairs, n := row.Dims[0], row.Dims[2]
	spacing, floor := ir.PoleSpacing(t), 0x1p-64
	if t.IsDouble() {
		floor = 0x1p-200
	}
	// The last row of the first block's vectors and the first of the second's are neighbours.
	z := c.narrowed(c.reshape(c.dense(vectors), graph.ShapeOf(pairs, 1, n*n/2)), 2, n*n/4-n/2, n)
	j, starts := graph.Of(axisIndices(c.dev, row, 2)), c.op(ops.Mul, graph.Of(axisIndices(c.dev, row, 0)), integer(n))

	// From here on, a row i is a pole in the order given, and a column j is a root.
	pole := c.transposed(poles)
	before := c.op(ops.Where, c.op(ops.Equal, poles, pole), c.op(ops.Less, j, c.transposed(j)), c.op(ops.Less, poles, pole))
	rank := c.foldKeeping(ops.Add, c.convert(before, ir.I64), 2)
	places := c.op(ops.Add, starts, c.transposed(rank))
	sorted := c.placedAt(places, poles)
	origins, offsets := c.secularRoots(sorted, c.placedAt(places, c.op(ops.Maximum, c.op(ops.Mul, join, c.op(ops.Sqr, z)), graph.Real(floor))))
	nearest := c.stored(c.gather(sorted, c.op(ops.Add, starts, origins)))
	rank, j = c.stored(c.convert(rank, t)), c.convert(j, t)
	fromPole := func(x, index graph.Value) graph.Value {
		return c.op(ops.Add, c.op(ops.Sub, x, pole), c.op(ops.Mul, c.op(ops.Sub, index, rank), graph.Real(spacing)))
	}
	gaps := c.stored(c.op(ops.Add, fromPole(nearest, c.stored(c.convert(origins, t))), offsets))

	// Gu and Eisenstat: the weights for which these roots are exact give orthogonal vectors. Each root is
	// divided by the next pole beyond it, so that no partial product overflows. A pole with a root close on either side gets
	// a weight near the square of the floor, which would underflow, so the square roots are taken first.
	next := c.concat(2, c.columns(sorted, 1, n-1), c.columns(sorted, 0, 1))
	above := c.op(ops.Where, c.op(ops.Equal, j, integer(n-1)), graph.Real(1), fromPole(next, c.op(ops.Add, j, graph.Real(1))))
	ratios := c.op(ops.Div, gaps, c.op(ops.Where, c.op(ops.Less, j, rank), fromPole(sorted, j), above))
	exact := c.stored(c.op(ops.Copysign, c.foldKeeping(ops.Mul, c.op(ops.Sqrt, ratios), 2), c.transposed(z)))

	// For the same reason a whole vector may be tiny, so what is dust depends on its own largest element.
	turn := c.stored(c.op(ops.Mul, exact, c.op(ops.Div, offsets, gaps)))
	turn = c.op(ops.Div, turn, c.stored(c.foldKeeping(ops.Maximum, c.op(ops.Abs, turn), 1)))
	turn = c.stored(c.withoutDust(turn, ir.Epsilon(t)/16))
	turn = c.op(ops.Div, turn, c.stored(c.op(ops.Sqrt, c.foldKeeping(ops.Add, c.op(ops.Sqr, turn), 1))))

	merged = c.times(vectors, c.reshape(c.stored(turn), graph.ShapeOf(2*pairs, n/2, n)))
	return c.op(ops.Add, nearest, c.withoutDust(offsets, spacing)), c.reshape(merged, graph.ShapeOf(pairs, n, n))
}

// withoutDust zeroes what is below a magnitude. That keeps subnormal numbers out, and a diagonal matrix exact.
func (c *builder) withoutDust(v graph.Value, least float64) graph.Value {
	return c.op(ops.Where, c.op(ops.Less, c.op(ops.Abs, v), graph.Real(least)), graph.Real(0), v)
}

// placedAt moves each element to a row-major position of its own.
func (c *builder) placedAt(positions, v graph.Value) graph.Value {
	return c.step(func() (*graph.Array, error) {
		result, err := c.dev.Empty(v.Array.Type(), v.Array.Shape())
		if err != nil {
			return nil, err
		}
		return result, c.dev.ScatterInto(result, positions.Array, v.Array)
	})
}

// secularRoots solves an ir.Secular for each row of two dense arrays.
func (c *builder) secularRoots(poles, weights graph.Value) (origins, offsets graph.Value) {
	origins = c.step(func() (*graph.Array, error) { return c.dev.Empty(ir.I64, poles.Array.Shape()) })
	if c.err != nil {
		return graph.Value{}, graph.Value{}
	}
	a := poles.Array
	return origins, c.produce(a.Type(), a.Shape(), func(w ir.Workspace, dst *ir.Buffer) error {
		return c.dev.Engine().SolveSecular(w, ir.Secular{
			Origins: origins.Array.Buffer(), Offsets: dst, Poles: a.Buffer(), Weights: weights.Array.Buffer(),
			Type: a.Type(), Rows: a.Dims()[0], Length: a.Dims()[2],
		})
	})
}
