package linalg

import (
	"math"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Eigh gives the eigenvalues of a symmetric or Hermitian matrix in ascending order, and orthonormal eigenvectors as columns.
// The upper triangle must mirror the lower one, to rounding, or be zero.
func Eigh(a *graph.Array) (values, vectors *graph.Array, err error) {
	if err := CheckSquare(a); err != nil {
		return nil, nil, err
	}
	c, checkpoint := newBuilder(a.Device()), a.Device().Checkpoint()
	t, b := gpu.FloatTypeOf(c.Dev, a.Type()), batchOf(a)
	n := b.rows
	if a.Shape().Size() == 0 {
		return c.Dev.Constant(t.Real(), b.each(n), ir.Scalar{}), c.Dev.Constant(t, a.Shape(), ir.Scalar{}), nil
	}
	x, finite := c.Stored(c.asBatch(a, t)), gpu.Truth(true)
	scaled, up, isUsual := c.normalized(x, b)
	if !isUsual || !c.mirrors(scaled) {
		scaled, up, finite = c.scaledHermitian(x, t, b)
	}
	w, v := c.eigen(scaled, n)
	w, v = c.Reshape(c.nanUnless(finite, c.Op(ops.Mul, w, up)), b.each(n)), c.Reshape(c.nanUnless(finite, v), a.Shape())
	c.Finished(checkpoint, w, v)
	return w.Array, v.Array, c.Err
}

// scaledHermitian checks a batch, and gives it as eigen wants it, with the factors that undo its scaling. A matrix that is not finite becomes zeros.
func (c *builder) scaledHermitian(x graph.Value, t ir.Type, b batch) (scaled, up, finite graph.Value) {
	n := b.rows
	// A row that should be zero may hold the rounding errors of the largest elements.
	sizes := c.Op(ops.Maximum, c.foldKeeping(ops.Maximum, c.Op(ops.Abs, x), 1), c.transposed(c.foldKeeping(ops.Maximum, c.Op(ops.Abs, x), 2)))
	largest := c.foldKeeping(ops.Maximum, sizes, 2)
	finite = c.requireHermitian(x, c.Op(ops.Maximum, sizes, c.Op(ops.Mul, largest, graph.Real(32*math.Sqrt(ir.Epsilon(t))))), b)
	x = c.Op(ops.Where, c.Triangle(ops.Equal, n, n), c.Op(ops.Real, x), c.Op(ops.Where, c.Triangle(ops.Greater, n, n), x, c.adjoint(x)))
	x = c.Stored(c.Op(ops.Where, finite, x, graph.Real(0)))
	down, up := c.scaling(largest)
	return c.Op(ops.Mul, x, down), up, finite
}

// eigen gives the largest eigenvalues, as [count, 1, wanted], and their vectors. The matrices are finite and Hermitian,
// and their elements are at most about 1.
func (c *builder) eigen(x graph.Value, wanted int64) (values, vectors graph.Value) {
	if c.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, b, checkpoint := x.Array.Type(), batchOf(x.Array), c.Dev.Checkpoint()
	n := b.rows
	if n <= c.Dev.Engine().LargestDiagonalized(t) {
		values, vectors = c.diagonalize(x)
		return c.Columns(values, n-wanted, wanted), c.Columns(vectors, n-wanted, wanted)
	}
	reflectors, bands := c.Copied(c.Zeros(t, b.count, n, n)), c.Copied(c.Zeros(t, b.count, 2, n))
	c.factor(func(f *factorer, m []ir.Matrices) { f.Tridiagonalize(m[0], m[1], m[2]) }, c.Copied(x), reflectors, bands)
	c.Finished(checkpoint, reflectors, bands)

	// Turning each coordinate by a phase makes the band beside the diagonal real and not negative.
	beside := c.Narrowed(bands, 1, 1, 1)
	turns := c.Concat(2, c.Op(ops.Add, c.Zeros(t, b.count, 1, 1), graph.Real(1)), c.phase(c.Columns(beside, 0, n-1)))
	turns = c.Stored(c.Op(ops.Sign, c.Step(func() (*graph.Array, error) { return gpu.Scan(turns.Array, 2, ir.Multiplying) })))
	values, vectors = c.divideAndConquer(c.Op(ops.Real, c.Narrowed(bands, 1, 0, 1)), c.Op(ops.Abs, beside))

	vectors = c.Copied(c.Op(ops.Mul, c.Columns(vectors, n-wanted, wanted), c.transposed(turns)))
	c.factor(func(f *factorer, m []ir.Matrices) { f.Unreflect(m[0].Transposed(), m[1], false) }, reflectors, vectors)
	values = c.Columns(values, n-wanted, wanted)
	c.Finished(checkpoint, values, vectors)
	return values, vectors
}

// diagonalize is eigen for small matrices, in one step of the engine.
func (c *builder) diagonalize(x graph.Value) (values, vectors graph.Value) {
	x = c.Dense(x)
	if c.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, b := x.Array.Type(), batchOf(x.Array)
	values, vectors = c.empty(t.Real(), b.count, 1, b.rows), c.empty(t, b.count, b.rows, b.rows)
	c.factor(func(f *factorer, m []ir.Matrices) { f.Diagonalize(m[0], m[1], m[2]) }, x, vectors, values)
	return values, vectors
}

// divideAndConquer is Cuppen's method for real tridiagonal matrices, given by bands of shape [count, 1, n]. Without the
// element beside the diagonal that joins them, the two halves of such a matrix are apart, and it comes back as a
// change of rank one. So small blocks are diagonalised and then merge in pairs until one is left, and each round is a batch.
func (c *builder) divideAndConquer(diagonal, beside graph.Value) (values, vectors graph.Value) {
	if c.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, count, n := diagonal.Array.Type(), diagonal.Array.Dims()[0], diagonal.Array.Dims()[2]
	blocks := gpu.PowerOfTwoFrom(ir.CeilDiv(n, c.Dev.Engine().LargestDiagonalized(t)))
	leaf := ir.CeilDiv(n, blocks)
	padded := blocks * leaf
	joins := c.ZeroPadded(beside, 1, padded+1)
	before, after := c.Dense(c.Columns(joins, 0, padded)), c.Dense(c.Columns(joins, 1, padded))
	// The padding is above every eigenvalue, so that it ends up last.
	diagonal = c.Op(ops.Where, c.Op(ops.Less, graph.Of(c.Dev.Indices(graph.ShapeOf(padded))), gpu.Integer(n)), c.ZeroPadded(diagonal, 0, padded), gpu.Integer(8*n))
	checkpoint := c.Dev.Checkpoint()
	values, vectors = c.diagonalize(c.apart(diagonal, before, after, graph.ShapeOf(count*blocks, 1, leaf)))
	for size := leaf; size < padded; size *= 2 {
		s := graph.ShapeOf(count*padded/(2*size), 1, 2*size)
		values, vectors = c.merge(c.Reshape(c.Dense(values), s), vectors, c.Columns(c.Reshape(after, s), size-1, 1))
		c.Finished(checkpoint, values, vectors)
	}
	// Rounding may have put two close values out of order.
	values = c.Columns(c.Reshape(values, graph.ShapeOf(count, 1, padded)), 0, n)
	return c.Step(func() (*graph.Array, error) { return gpu.Scan(values.Array, 2, ir.Greatest) }), c.corner(vectors, n, n)
}

// apart cuts a tridiagonal matrix into blocks, each with a diagonal of shape s. before and after have the elements beside the
// diagonal in each row. One that joins two blocks is taken from the diagonal on both sides, and merge gives it back.
func (c *builder) apart(diagonal, before, after graph.Value, s graph.Shape) graph.Value {
	diagonal, before, after = c.Reshape(diagonal, s), c.Reshape(before, s), c.Reshape(after, s)
	n := s.Dims[2]
	column, row := graph.Of(c.Dev.Indices(graph.ShapeOf(1, n))), graph.Of(c.Dev.Indices(graph.ShapeOf(n, 1)))
	at := func(index graph.Value, place int64, v graph.Value) graph.Value {
		return c.Op(ops.Where, c.Op(ops.Equal, index, gpu.Integer(place)), v, graph.Real(0))
	}
	diagonal = c.Op(ops.Sub, c.Op(ops.Sub, diagonal, at(column, 0, before)), at(column, n-1, after))
	band := c.Op(ops.Sub, column, row)
	return c.Op(ops.Add, at(band, 0, diagonal), c.Op(ops.Add, at(band, 1, before), at(band, -1, after)))
}

// merge joins pairs of blocks. poles has the eigenvalues of both blocks in a row, vectors has a matrix for each block,
// and join is the element between them.
//
// It needs no deflation, which would give the pairs different sizes: weights are raised to a floor and equal poles
// are kept apart, both far below rounding.
func (c *builder) merge(poles, vectors, join graph.Value) (values, merged graph.Value) {
	if c.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, row := poles.Array.Type(), poles.Array.Shape()
	pairs, n := row.Dims[0], row.Dims[2]
	spacing, floor := ir.PoleSpacing(t), 0x1p-64
	if t.IsDouble() {
		floor = 0x1p-200
	}
	// The last row of the first block's vectors and the first of the second's are neighbours.
	z := c.Narrowed(c.Reshape(c.Dense(vectors), graph.ShapeOf(pairs, 1, n*n/2)), 2, n*n/4-n/2, n)
	j, starts := graph.Of(gpu.AxisIndices(c.Dev, row, 2)), c.Op(ops.Mul, graph.Of(gpu.AxisIndices(c.Dev, row, 0)), gpu.Integer(n))

	// From here on, a row i is a pole in the order given, and a column j is a root.
	pole := c.transposed(poles)
	before := c.Op(ops.Where, c.Op(ops.Equal, poles, pole), c.Op(ops.Less, j, c.transposed(j)), c.Op(ops.Less, poles, pole))
	rank := c.foldKeeping(ops.Add, c.Convert(before, ir.I64), 2)
	places := c.Op(ops.Add, starts, c.transposed(rank))
	sorted := c.placedAt(places, poles)
	origins, offsets := c.secularRoots(sorted, c.placedAt(places, c.Op(ops.Maximum, c.Op(ops.Mul, join, c.Op(ops.Sqr, z)), graph.Real(floor))))
	nearest := c.Stored(c.Gather(sorted, c.Op(ops.Add, starts, origins)))
	rank, j = c.Stored(c.Convert(rank, t)), c.Convert(j, t)
	fromPole := func(x, index graph.Value) graph.Value {
		return c.Op(ops.Add, c.Op(ops.Sub, x, pole), c.Op(ops.Mul, c.Op(ops.Sub, index, rank), graph.Real(spacing)))
	}
	gaps := c.Stored(c.Op(ops.Add, fromPole(nearest, c.Stored(c.Convert(origins, t))), offsets))

	// Gu and Eisenstat: the weights for which these roots are exact give orthogonal vectors. Each root is
	// divided by the next pole beyond it, so that no partial product overflows. A pole with a root close on either side gets
	// a weight near the square of the floor, which would underflow, so the square roots are taken first.
	next := c.Concat(2, c.Columns(sorted, 1, n-1), c.Columns(sorted, 0, 1))
	above := c.Op(ops.Where, c.Op(ops.Equal, j, gpu.Integer(n-1)), graph.Real(1), fromPole(next, c.Op(ops.Add, j, graph.Real(1))))
	ratios := c.Op(ops.Div, gaps, c.Op(ops.Where, c.Op(ops.Less, j, rank), fromPole(sorted, j), above))
	exact := c.Stored(c.Op(ops.Copysign, c.foldKeeping(ops.Mul, c.Op(ops.Sqrt, ratios), 2), c.transposed(z)))

	// For the same reason a whole vector may be tiny, so what is dust depends on its own largest element.
	turn := c.Stored(c.Op(ops.Mul, exact, c.Op(ops.Div, offsets, gaps)))
	turn = c.Op(ops.Div, turn, c.Stored(c.foldKeeping(ops.Maximum, c.Op(ops.Abs, turn), 1)))
	turn = c.Stored(c.withoutDust(turn, ir.Epsilon(t)/16))
	turn = c.Op(ops.Div, turn, c.Stored(c.Op(ops.Sqrt, c.foldKeeping(ops.Add, c.Op(ops.Sqr, turn), 1))))

	merged = c.times(vectors, c.Reshape(c.Stored(turn), graph.ShapeOf(2*pairs, n/2, n)))
	return c.Op(ops.Add, nearest, c.withoutDust(offsets, spacing)), c.Reshape(merged, graph.ShapeOf(pairs, n, n))
}

// withoutDust zeroes what is below a magnitude. That keeps subnormal numbers out, and a diagonal matrix exact.
func (c *builder) withoutDust(v graph.Value, least float64) graph.Value {
	return c.Op(ops.Where, c.Op(ops.Less, c.Op(ops.Abs, v), graph.Real(least)), graph.Real(0), v)
}

// placedAt moves each element to a row-major position of its own.
func (c *builder) placedAt(positions, v graph.Value) graph.Value {
	return c.Step(func() (*graph.Array, error) {
		result, err := c.Dev.Empty(v.Array.Type(), v.Array.Shape())
		if err != nil {
			return nil, err
		}
		return result, c.Dev.ScatterInto(result, positions.Array, v.Array)
	})
}

// secularRoots solves an ir.Secular for each row of two dense arrays.
func (c *builder) secularRoots(poles, weights graph.Value) (origins, offsets graph.Value) {
	origins = c.Step(func() (*graph.Array, error) { return c.Dev.Empty(ir.I64, poles.Array.Shape()) })
	if c.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	a := poles.Array
	return origins, c.Produce(a.Type(), a.Shape(), func(w ir.Workspace, dst *ir.Buffer) error {
		return c.Dev.Engine().SolveSecular(w, ir.Secular{
			Origins: origins.Array.Buffer(), Offsets: dst, Poles: a.Buffer(), Weights: weights.Array.Buffer(),
			Type: a.Type(), Rows: a.Dims()[0], Length: a.Dims()[2],
		})
	})
}
