package linalg

import (
	"math"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// alikeColumns is the ratio of sizes up to which columns are not scaled. That costs a digit at most, and spares most
// deficient systems the slow search for the shortest solution.
const alikeColumns = 16

// LeastSquares gives the x of least norm that brings a @ x closest to b, which is as for Solve. The sizes of
// the columns have no say in whether they are independent.
func LeastSquares(a, b *graph.Array) (*graph.Array, error) {
	if err := checkMatrices(a); err != nil {
		return nil, err
	}
	c := newBuilder(a.Device())
	x, _ := c.leastSquares(graph.Of(a), graph.Of(b))
	return x.Array, c.Err
}

// leastSquares also reports whether the columns of some matrix are dependent.
func (c *builder) leastSquares(a, b graph.Value) (x graph.Value, deficient bool) {
	if c.Err != nil {
		return graph.Value{}, false
	}
	t, left, checkpoint := gpu.FloatTypeOf(c.Dev, ir.Promote(a.Array.Type(), b.Array.Type())), batchOf(a.Array), c.Dev.Checkpoint()
	sides, result := c.rightHandSides(a.Array, b.Array, t)
	if c.Err != nil || a.Array.Shape().Size() == 0 || result.Size() == 0 {
		return c.Step(func() (*graph.Array, error) { return c.Dev.Constant(t, result, ir.Scalar{}), nil }), false
	}
	// The sides may have more leading axes, over which those of a broadcast.
	unfolded := func(v graph.Value) graph.Value {
		return c.Step(func() (*graph.Array, error) { return c.Dev.Reshape(v.Array, left.each(v.Array.Dims()[1:]...)) })
	}
	matrices := c.Stored(c.asBatch(a.Array, t))
	sizes := c.foldKeeping(ops.Maximum, c.Op(ops.Abs, matrices), 1)
	largest := c.foldKeeping(ops.Maximum, sizes, 2)
	small := c.Op(ops.And, c.Op(ops.Greater, sizes, graph.Real(0)), c.Op(ops.Less, sizes, c.Op(ops.Div, largest, graph.Real(alikeColumns))))
	down, up := c.scaling(c.Op(ops.Where, small, sizes, largest))
	u, values, vh := c.singularValues(c.Op(ops.Mul, matrices, down))

	noise := c.Op(ops.Mul, c.Narrowed(values, 1, 0, 1), graph.Real(rankCutoff(t, left)))
	dropped := c.Stored(c.Op(ops.LessEqual, values, noise))
	along := c.Stored(c.times(c.adjoint(unfolded(u)), sides))
	x = c.times(c.adjoint(unfolded(vh)), c.OverReal(along, unfolded(c.Op(ops.Where, dropped, graph.Real(math.Inf(1)), values))))
	x = c.Op(ops.Mul, x, unfolded(c.transposed(down)))

	// That solution is the shortest in the scaled unknowns, which matters only where there is a choice.
	dependent := c.Op(ops.Or, c.foldMatrices(ops.Maximum, dropped), gpu.Truth(left.rows < left.columns))
	misjudged := c.Op(ops.And, dependent, c.foldMatrices(ops.Maximum, small))
	deficient = !c.AllTrue(c.Op(ops.Not, dependent))
	if deficient && !c.AllTrue(c.Op(ops.Not, misjudged)) {
		equations, mixing := c.echelon(c.Op(ops.Where, dropped, graph.Real(0), c.Op(ops.Mul, values, vh)), up, noise)
		x = c.Op(ops.Where, unfolded(misjudged), c.shortestSolution(unfolded(equations), c.times(unfolded(mixing), along)), x)
	}
	x = c.Reshape(c.Op(ops.Add, x, graph.Real(0)), result)
	c.Finished(checkpoint, x)
	return x, deficient
}

// singularValues is SVD for a batch, with the values as a column.
func (c *builder) singularValues(x graph.Value) (u, values, vh graph.Value) {
	if c.Err == nil {
		u.Array, values.Array, vh.Array, c.Err = SVD(x.Array)
	}
	return u, c.Step(func() (*graph.Array, error) { return values.Array.Reshape(values.Array.Dim(0), values.Array.Dim(1), 1) }), vh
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
	if c.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	t, b := m.Array.Type(), batchOf(m.Array)
	k, n := b.rows, b.columns
	numbers, noise := graph.Of(c.Dev.Indices(graph.ShapeOf(n))), c.Stored(c.Op(ops.Mul, noise, graph.Real(2)))
	results := c.Copied(c.Zeros(t, b.count, k, n+k))
	checkpoint := c.Dev.Checkpoint()
	rest := c.Concat(2, m, c.Broadcast(c.Triangle(ops.Equal, k, k), graph.ShapeOf(b.count, k, k)))
	live, least := gpu.Truth(true), noise
	for i := range k {
		lengths := c.Stored(c.Op(ops.Sqrt, c.foldKeeping(ops.Add, c.Op(ops.Abs2, c.Columns(rest, 0, n)), 1)))
		live = c.Stored(c.Op(ops.And, live, c.Op(ops.Greater, lengths, least)))
		if c.AllTrue(c.Op(ops.Not, live)) {
			break
		}
		weighted := c.Stored(c.Op(ops.Where, live, c.Op(ops.Mul, lengths, sizes), graph.Real(0)))
		longest := c.foldKeeping(ops.Maximum, weighted, 2)
		pivot := c.foldKeeping(ops.Minimum, c.Op(ops.Where, c.Op(ops.Less, weighted, longest), gpu.Integer(n-1), numbers), 2)
		isPivot := c.Op(ops.Equal, numbers, pivot)
		rowStarts := c.Op(ops.Mul, graph.Of(c.Dev.Indices(graph.ShapeOf(b.count, k-i, 1))), gpu.Integer(n+k))
		rest = c.reflected(rest, c.Stored(c.Gather(rest, c.Op(ops.Add, rowStarts, pivot))))

		row := c.Narrowed(rest, 1, 0, 1)
		// A column that loses a large multiple of the pivot's gets that multiple of its noise.
		multiples := c.Op(ops.Div, c.Op(ops.Abs, c.Columns(row, 0, n)), c.foldKeeping(ops.Maximum, c.Op(ops.Where, isPivot, lengths, graph.Real(0)), 2))
		least = c.Op(ops.Maximum, least, c.Op(ops.Mul, multiples, noise))
		row = c.Concat(2, c.Op(ops.Where, live, c.Op(ops.Mul, c.Columns(row, 0, n), sizes), graph.Real(0)), c.Columns(row, n, k))
		row = c.Op(ops.Where, c.Op(ops.Greater, longest, graph.Real(0)), c.OverReal(row, longest), graph.Real(0))
		if c.Err == nil {
			c.Err = c.Dev.Fill(results.Array, results.Array.Layout().Narrowed(1, i, 1), row.Array)
		}
		rest, live = c.Narrowed(rest, 1, 1, k-i-1), c.Op(ops.And, live, c.Op(ops.Not, isPivot))
		c.Finished(checkpoint, rest, live, least)
	}
	return c.Columns(results, 0, n), c.Columns(results, n, k)
}

// reflected applies to each matrix the reflector that clears its column below the first element.
func (c *builder) reflected(x, column graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	squares := func(v graph.Value) graph.Value { return c.foldKeeping(ops.Add, c.Op(ops.Abs2, v), 1) }
	image := c.Op(ops.Mul, c.phase(c.Narrowed(column, 1, 0, 1)), c.Op(ops.Sqrt, squares(column)))
	v := c.Stored(c.Op(ops.Where, c.Triangle(ops.Equal, column.Array.Dims()[1], 1), c.Op(ops.Add, column, image), column))
	shares := c.Stored(c.OverReal(c.times(c.adjoint(v), x), c.Op(ops.Div, squares(v), graph.Real(2))))
	return c.Op(ops.Sub, x, c.Op(ops.Mul, v, shares))
}

// shortestSolution takes equations as echelon gives them. It finds x as a sum of their rows, by the normal equations and one
// refinement. Unlike reflections, those keep the digits of a small unknown beside a large one.
func (c *builder) shortestSolution(equations, b graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	k := batchOf(equations.Array).rows
	gram := c.times(equations, c.adjoint(equations))
	gram = c.Op(ops.Where, c.Op(ops.And, c.Triangle(ops.Equal, k, k), c.Op(ops.Equal, gram, graph.Real(0))), graph.Real(1), gram)
	solution := func(b graph.Value) graph.Value {
		return c.times(c.adjoint(equations), c.Step(func() (*graph.Array, error) { return SolveUnchecked(gram.Array, b.Array) }))
	}
	x := solution(b)
	return c.Op(ops.Add, x, solution(c.Op(ops.Sub, b, c.times(equations, x))))
}
