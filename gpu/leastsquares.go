package gpu

import (
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// alikeColumns is the ratio of sizes up to which columns are not scaled. That costs a digit at most, and spares most
// deficient systems the slow search for the shortest solution.
const alikeColumns = 16

// LeastSquares gives the x of least norm that brings a @ x closest to b, which is as for Solve. The sizes of
// the columns have no say in whether they are independent.
func LeastSquares(a *graph.Array, b *graph.Array) (*graph.Array, error) {
	if err := checkMatrices(a); err != nil {
		return nil, err
	}
	c := builder{dev: a.Device()}
	x, _ := c.leastSquares(graph.Of(a), graph.Of(b))
	return x.Array, c.err
}

// leastSquares also reports whether the columns of some matrix are dependent.
func (c *builder) leastSquares(a, b graph.Value) (x graph.Value, deficient bool) {
	if c.err != nil {
		return graph.Value{}, false
	}
	t, left, checkpoint := floatTypeOf(c.dev, ir.Promote(a.Array.Type(), b.Array.Type())), batchOf(a.Array), c.dev.Checkpoint()
	sides, result := c.rightHandSides(a.Array, b.Array, t)
	if c.err != nil || a.Array.Shape().Size() == 0 || result.Size() == 0 {
		return c.step(func() (*graph.Array, error) { return c.dev.Constant(t, result, ir.Scalar{}), nil }), false
	}
	// The sides may have more leading axes, over which those of a broadcast.
	unfolded := func(v graph.Value) graph.Value {
		return c.step(func() (*graph.Array, error) { return c.dev.Reshape(v.Array, left.each(v.Array.Dims()[1:]...)) })
	}
	matrices := c.stored(c.asBatch(a.Array, t))
	sizes := c.foldKeeping(ops.Maximum, c.op(ops.Abs, matrices), 1)
	largest := c.foldKeeping(ops.Maximum, sizes, 2)
	small := c.op(ops.And, c.op(ops.Greater, sizes, graph.Real(0)), c.op(ops.Less, sizes, c.op(ops.Div, largest, graph.Real(alikeColumns))))
	down, up := c.scaling(c.op(ops.Where, small, sizes, largest))
	u, values, vh := c.singularValues(c.op(ops.Mul, matrices, down))

	noise := c.op(ops.Mul, c.narrowed(values, 1, 0, 1), graph.Real(rankCutoff(t, left)))
	dropped := c.stored(c.op(ops.LessEqual, values, noise))
	along := c.stored(c.times(c.adjoint(unfolded(u)), sides))
	x = c.times(c.adjoint(unfolded(vh)), c.overReal(along, unfolded(c.op(ops.Where, dropped, graph.Real(math.Inf(1)), values))))
	x = c.op(ops.Mul, x, unfolded(c.transposed(down)))

	// That solution is the shortest in the scaled unknowns, which matters only where there is a choice.
	dependent := c.op(ops.Or, c.foldMatrices(ops.Maximum, dropped), truth(left.rows < left.columns))
	misjudged := c.op(ops.And, dependent, c.foldMatrices(ops.Maximum, small))
	deficient = !c.allTrue(c.op(ops.Not, dependent))
	if deficient && !c.allTrue(c.op(ops.Not, misjudged)) {
		equations, mixing := c.echelon(c.op(ops.Where, dropped, graph.Real(0), c.op(ops.Mul, values, vh)), up, noise)
		x = c.op(ops.Where, unfolded(misjudged), c.shortestSolution(unfolded(equations), c.times(unfolded(mixing), along)), x)
	}
	x = c.reshape(c.op(ops.Add, x, graph.Real(0)), result)
	c.finished(checkpoint, x)
	return x, deficient
}

// singularValues is SVD for a batch, with the values as a column.
func (c *builder) singularValues(x graph.Value) (u, values, vh graph.Value) {
	if c.err == nil {
		u.Array, values.Array, vh.Array, c.err = SVD(x.Array)
	}
	return u, c.step(func() (*graph.Array, error) { return values.Array.Reshape(values.Array.Dim(0), values.Array.Dim(1), 1) }), vh
}

// rankCutoff is the fraction of the largest singular value up to which one counts as zero. It is NumPy's, except that it stops
// growing with the rows, which are factored in blocks. In single precision a million of them would cut off a tenth.
func rankCutoff(t ir.Type, b batch) float64 {
	most := int64(64)
	if t.IsDouble() {
		most = shortestBlock
	}
	return float64(max(min(max(b.rows, b.columns), most), min(b.rows, b.columns), 8)) * ir.Epsilon(t)
}

// echelon restates the equations (m * sizes) @ x = b as equations @ x = mixing @ b, which are well conditioned however the sizes
// differ. Each has its largest element, of magnitude 1, in a column where the later ones have 0. Those beyond the rank are all 0.
//
// This is QR with the longest column first, as Hough and Vavasis use it. A column that is down to the noise is cleared, or
// else the rounding errors of a large column would outweigh all of a small one.
func (c *builder) echelon(m, sizes, noise graph.Value) (equations, mixing graph.Value) {
	if c.err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, b := m.Array.Type(), batchOf(m.Array)
	k, n := b.rows, b.columns
	numbers, noise := graph.Of(c.dev.Indices(graph.ShapeOf(n))), c.stored(c.op(ops.Mul, noise, graph.Real(2)))
	results := c.copied(c.zeros(t, b.count, k, n+k))
	checkpoint := c.dev.Checkpoint()
	rest := c.concat(2, m, c.broadcast(c.triangle(ops.Equal, k, k), graph.ShapeOf(b.count, k, k)))
	live, least := truth(true), noise
	for i := range k {
		lengths := c.stored(c.op(ops.Sqrt, c.foldKeeping(ops.Add, c.op(ops.Abs2, c.columns(rest, 0, n)), 1)))
		live = c.stored(c.op(ops.And, live, c.op(ops.Greater, lengths, least)))
		if c.allTrue(c.op(ops.Not, live)) {
			break
		}
		weighted := c.stored(c.op(ops.Where, live, c.op(ops.Mul, lengths, sizes), graph.Real(0)))
		longest := c.foldKeeping(ops.Maximum, weighted, 2)
		pivot := c.foldKeeping(ops.Minimum, c.op(ops.Where, c.op(ops.Less, weighted, longest), integer(n-1), numbers), 2)
		isPivot := c.op(ops.Equal, numbers, pivot)
		rowStarts := c.op(ops.Mul, graph.Of(c.dev.Indices(graph.ShapeOf(b.count, k-i, 1))), integer(n+k))
		rest = c.reflected(rest, c.stored(c.gather(rest, c.op(ops.Add, rowStarts, pivot))))

		row := c.narrowed(rest, 1, 0, 1)
		// A column that loses a large multiple of the pivot's gets that multiple of its noise.
		multiples := c.op(ops.Div, c.op(ops.Abs, c.columns(row, 0, n)), c.foldKeeping(ops.Maximum, c.op(ops.Where, isPivot, lengths, graph.Real(0)), 2))
		least = c.op(ops.Maximum, least, c.op(ops.Mul, multiples, noise))
		row = c.concat(2, c.op(ops.Where, live, c.op(ops.Mul, c.columns(row, 0, n), sizes), graph.Real(0)), c.columns(row, n, k))
		row = c.op(ops.Where, c.op(ops.Greater, longest, graph.Real(0)), c.overReal(row, longest), graph.Real(0))
		if c.err == nil {
			c.err = c.dev.Fill(results.Array, results.Array.Layout().Narrowed(1, i, 1), row.Array)
		}
		rest, live = c.narrowed(rest, 1, 1, k-i-1), c.op(ops.And, live, c.op(ops.Not, isPivot))
		c.finished(checkpoint, rest, live, least)
	}
	return c.columns(results, 0, n), c.columns(results, n, k)
}

// reflected applies to each matrix the reflector that clears its column below the first element.
func (c *builder) reflected(x, column graph.Value) graph.Value {
	if c.err != nil {
		return graph.Value{}
	}
	squares := func(v graph.Value) graph.Value { return c.foldKeeping(ops.Add, c.op(ops.Abs2, v), 1) }
	image := c.op(ops.Mul, c.phase(c.narrowed(column, 1, 0, 1)), c.op(ops.Sqrt, squares(column)))
	v := c.stored(c.op(ops.Where, c.triangle(ops.Equal, column.Array.Dims()[1], 1), c.op(ops.Add, column, image), column))
	shares := c.stored(c.overReal(c.times(c.adjoint(v), x), c.op(ops.Div, squares(v), graph.Real(2))))
	return c.op(ops.Sub, x, c.op(ops.Mul, v, shares))
}

// shortestSolution takes equations as echelon gives them. It finds x as a sum of their rows, by the normal equations and one
// refinement. Unlike reflections, those keep the digits of a small unknown beside a large one.
func (c *builder) shortestSolution(equations, b graph.Value) graph.Value {
	if c.err != nil {
		return graph.Value{}
	}
	k := batchOf(equations.Array).rows
	gram := c.times(equations, c.adjoint(equations))
	gram = c.op(ops.Where, c.op(ops.And, c.triangle(ops.Equal, k, k), c.op(ops.Equal, gram, graph.Real(0))), graph.Real(1), gram)
	solution := func(b graph.Value) graph.Value {
		return c.times(c.adjoint(equations), c.step(func() (*graph.Array, error) { return SolveUnchecked(gram.Array, b.Array) }))
	}
	x := solution(b)
	return c.op(ops.Add, x, solution(c.op(ops.Sub, b, c.times(equations, x))))
}
