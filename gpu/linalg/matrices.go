package linalg

import (
	"fmt"
	"math"
	"slices"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the steps that the factorisations share. They work on batches: arrays of shape [count, rows, columns].

// batch describes an array whose last two axes are matrices.
type batch struct {
	leading              graph.Shape
	count, rows, columns int64
}

func batchOf(a *graph.Array) batch {
	dims := a.Dims()
	leading := graph.ShapeOf(dims[:len(dims)-2]...)
	return batch{leading, leading.Size(), dims[len(dims)-2], dims[len(dims)-1]}
}

// each is the shape that has the given sizes for each matrix.
func (b batch) each(sizes ...int64) graph.Shape {
	return graph.ShapeOf(slices.Concat(b.leading.Dims[:b.leading.Rank], sizes)...)
}

// name says which matrix has the given number, for an error.
func (b batch) name(number int) string {
	if b.leading.Rank == 0 {
		return "the matrix"
	}
	index := b.leading
	for axis, rest := index.Rank-1, int64(number); axis >= 0; axis-- {
		index.Dims[axis], rest = rest%index.Dims[axis], rest/index.Dims[axis]
	}
	return "matrix " + index.String() + " of the batch"
}

func checkMatrices(a *graph.Array) error {
	if a.Rank() < 2 {
		return fmt.Errorf("wanted a matrix, found shape %s", a.Shape())
	}
	return nil
}

// CheckSquare refuses anything but square matrices.
func CheckSquare(a *graph.Array) error {
	if a.Rank() < 2 || a.Dim(a.Rank()-1) != a.Dim(a.Rank()-2) {
		return fmt.Errorf("wanted a square matrix, found shape %s", a.Shape())
	}
	return nil
}

func (c *builder) asBatch(a *graph.Array, t ir.Type) graph.Value {
	b := batchOf(a)
	return c.Reshape(c.Array(graph.Of(a), t), graph.ShapeOf(b.count, b.rows, b.columns))
}

// inBuffer stores a batch, which is not empty, and says where it lies. A block or a transpose is not copied.
func (c *builder) inBuffer(v graph.Value) ir.Matrices {
	v = c.Stored(v)
	if c.Err == nil && v.Array.Layout().Strides[1] != 1 && v.Array.Layout().Strides[2] != 1 {
		v = c.Dense(v)
	}
	if c.Err != nil {
		return ir.Matrices{}
	}
	l := *v.Array.Layout()
	if l.Dims[0] == 1 {
		l.Strides[0] = 0
	}
	return ir.Matrices{
		Buffer: v.Array.Buffer(), Type: v.Array.Type(), Batch: l.Dims[0], Rows: l.Dims[1], Columns: l.Dims[2],
		Offset: l.Offset, Step: l.Strides[0], RowStride: l.Strides[1], ColumnStride: l.Strides[2],
	}
}

// factor works in place on batches that the caller has just copied, so that nothing else reads them.
func (c *builder) factor(run func(f *factorer, m []ir.Matrices), batches ...graph.Value) {
	if c.Err != nil {
		return
	}
	var matrices []ir.Matrices
	for _, v := range batches {
		b := batchOf(v.Array)
		matrices = append(matrices, ir.DenseMatrices(v.Array.Buffer(), v.Array.Type(), b.count, b.rows, b.columns))
	}
	f := factorer{Engine: c.Dev.Engine()}
	f.Run = func(step func(ir.Workspace) error) error {
		return c.Dev.RunAlgorithm(func(w ir.Workspace) error {
			f.Engine = c.Dev.Engine() // which a failed build may have changed
			return step(w)
		})
	}
	run(&f, matrices)
	c.Err = f.Err
}

func (c *builder) empty(t ir.Type, sizes ...int64) graph.Value {
	return c.Step(func() (*graph.Array, error) { return c.Dev.Empty(t, graph.ShapeOf(sizes...)) })
}

// corner is the top left block of each matrix.
func (c *builder) corner(v graph.Value, rows, columns int64) graph.Value {
	return c.Narrowed(c.Columns(v, 0, columns), 1, 0, rows)
}

// diagonal has shape [count, 1, length].
func (c *builder) diagonal(v graph.Value) graph.Value {
	return c.Viewed(v, func(l graph.Layout) graph.Layout {
		l.Dims[1], l.Dims[2], l.Strides[2] = 1, min(l.Dims[1], l.Dims[2]), l.Strides[1]+l.Strides[2]
		return l
	})
}

func (c *builder) transposed(v graph.Value) graph.Value {
	return c.Viewed(v, func(l graph.Layout) graph.Layout {
		axes := graph.Axes(l.Rank)
		slices.Reverse(axes[l.Rank-2:])
		return l.Permuted(axes)
	})
}

func (c *builder) adjoint(v graph.Value) graph.Value {
	v = c.transposed(v)
	if c.Err == nil && v.Array.Type().IsComplex() {
		v = c.Op(ops.Conj, v)
	}
	return v
}

// times is the matrix product.
func (c *builder) times(x, y graph.Value) graph.Value {
	if c.Err == nil {
		x, c.Err = MatMul(x.Array, y.Array)
	}
	return x
}

// foldKeeping folds along an axis, and leaves it with length 1.
func (c *builder) foldKeeping(code ops.Code, v graph.Value, axis int) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	s := v.Array.Shape()
	s.Dims[axis] = 1
	return c.Reshape(c.Fold(code, v, axis), s)
}

// foldMatrices gives shape [count, 1, 1].
func (c *builder) foldMatrices(code ops.Code, v graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	b := batchOf(v.Array)
	if b.count == 1 {
		return c.Reshape(c.Fold(code, v, graph.AllAxes), graph.ShapeOf(1, 1, 1))
	}
	return c.foldKeeping(code, c.Reshape(v, graph.ShapeOf(b.count, 1, b.rows*b.columns)), 2)
}

// scaling gives the powers of two that bring magnitudes to about 1, and back. Then no square overflows, and none that matters vanishes.
func (c *builder) scaling(magnitudes graph.Value) (down, up graph.Value) {
	if c.Err != nil {
		return graph.Value{}, graph.Value{}
	}
	smallest, _ := gpu.NormalRange(magnitudes.Array.Type())
	limit := -math.Log2(smallest)
	exponent := c.Op(ops.Clamp, c.Op(ops.Floor, c.Op(ops.Log2, magnitudes)), graph.Real(-limit), graph.Real(limit))
	exponent = c.Op(ops.Where, c.Op(ops.IsFinite, magnitudes), exponent, graph.Real(0))
	down, up = c.Op(ops.Exp2, c.Op(ops.Neg, exponent)), c.Op(ops.Exp2, exponent)
	if c.Err == nil {
		c.Err = c.Dev.Compute(down.Array, up.Array)
	}
	return down, up
}

// nanUnless gives a result, or NaN for the matrices that were not finite. Adding 0 makes -0 into 0.
func (c *builder) nanUnless(finite, result graph.Value) graph.Value {
	if finite.Array == nil && finite.Value != 0 {
		return c.Op(ops.Add, result, graph.Real(0))
	}
	return c.Op(ops.Where, finite, c.Op(ops.Add, result, graph.Real(0)), graph.Real(math.NaN()))
}
