package linalg

import (
	"fmt"
	"math"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// requireHermitian fails unless the upper triangle of each matrix mirrors the lower one or is zero. A matrix that is not
// finite passes, and the result says which are. sizes, as [count, 1, n], has the size of the elements in each row and column.
//
// Two elements mirror each other if half of the digits of that size agree, since a computed inverse or a long sum is no more symmetric.
func (c *builder) requireHermitian(x, sizes graph.Value, names batch) (finite graph.Value) {
	if c.Err != nil {
		return graph.Value{}
	}
	t, n, checkpoint := x.Array.Type(), names.rows, c.Dev.Checkpoint()
	roots := c.Stored(c.Op(ops.Sqrt, c.Op(ops.Mul, sizes, graph.Real(math.Sqrt(ir.Epsilon(t))))))
	gaps, allowed := c.Op(ops.Abs, c.Op(ops.Sub, x, c.adjoint(x))), c.Op(ops.Mul, roots, c.transposed(roots))
	if c.AllTrue(c.Op(ops.Less, gaps, allowed)) { // which no NaN or infinity passes
		c.Finished(checkpoint)
		return gpu.Truth(true)
	}
	finite = c.foldMatrices(ops.Minimum, c.Op(ops.IsFinite, x))
	hasUpper := c.foldMatrices(ops.Maximum, c.Op(ops.And, c.Triangle(ops.Less, n, n), c.Op(ops.NotEqual, x, graph.Real(0))))
	compared := c.Op(ops.And, finite, c.Op(ops.Or, hasUpper, c.Triangle(ops.Equal, n, n)))
	if at, failed := c.FirstFailure(c.Op(ops.Not, c.Op(ops.And, compared, c.Op(ops.Greater, gaps, allowed)))); failed {
		c.Err = notHermitian(t, names.name(at/int(n*n)), at/int(n)%int(n), at%int(n))
	}
	c.Finished(checkpoint, finite)
	return finite
}

func notHermitian(t ir.Type, name string, row, column int) error {
	switch {
	case row == column:
		return fmt.Errorf("%s is not Hermitian (conjugate symmetric): element [%d, %d] is not real", name, row, column)
	case t.IsComplex():
		return fmt.Errorf("%s is not Hermitian (conjugate symmetric): element [%d, %d] is not the conjugate of [%d, %d]; tril(a) gives the lower triangle alone",
			name, row, column, column, row)
	}
	return fmt.Errorf("%s is not symmetric: elements [%d, %d] and [%d, %d] differ; tril(a) gives the lower triangle alone", name, row, column, column, row)
}
