// Package sparse has the two operations on sparse matrices that std cannot compose: products with dense arrays, and solutions.
package sparse

import (
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Matrix is in compressed rows: row i has the entries from Starts[i] up to Starts[i+1], whose Indices are ascending columns.
// Nothing here checks that.
type Matrix struct {
	Values, Indices, Starts *graph.Array
	Columns                 int64
}

func (m Matrix) rows() int64 { return m.Starts.Shape().Size() - 1 }

// scatterer is an engine that can multiply by a transpose where it lies.
type scatterer interface {
	ScatterParts(p ir.SparseProduct) int64
	ScatterSparse(w ir.Workspace, p ir.SparseProduct) error
}

// Multiply gives the product of the matrix, or its transpose, with a matrix x of the same type, which is not Bool.
func Multiply(m Matrix, x *graph.Array, transposed bool) (*graph.Array, error) {
	c, checkpoint := gpu.Builder{Dev: x.Device()}, x.Device().Checkpoint()
	p := ir.SparseProduct{Type: x.Type(), Rows: m.rows(), Columns: m.Columns, Entries: m.Values.Shape().Size(), Width: int64(x.Dim(1))}
	shape := graph.ShapeOf(p.Rows, p.Width)
	if transposed {
		shape.Dims[0] = p.Columns
	}
	if p.Entries == 0 || p.Width == 0 {
		return c.Dev.Constant(p.Type, shape, ir.Scalar{}), nil
	}
	run := func(shape graph.Shape, step func(w ir.Workspace) error) graph.Value {
		starts, indices, values, right := c.Dense(graph.Of(m.Starts)), c.Dense(graph.Of(m.Indices)), c.Dense(graph.Of(m.Values)), c.Dense(graph.Of(x))
		return c.Produce(p.Type, shape, func(w ir.Workspace, dst *ir.Buffer) error {
			p.Dst, p.Starts, p.Indices, p.Values, p.Right = dst, starts.Array.Buffer(), indices.Array.Buffer(), values.Array.Buffer(), right.Array.Buffer()
			return step(w)
		})
	}
	var product graph.Value
	switch direct, scatters := c.Dev.Engine().(scatterer); {
	case !transposed:
		product = run(shape, func(w ir.Workspace) error { return c.Dev.Engine().MultiplySparse(w, p) })
	case scatters:
		parts := direct.ScatterParts(p)
		product = run(graph.ShapeOf(parts, p.Columns, p.Width), func(w ir.Workspace) error { return direct.ScatterSparse(w, p) })
		if parts > 1 {
			product = c.Fold(ops.Add, product, 0)
		}
		product = c.Reshape(product, shape)
	default:
		product = addByColumn(&c, m, x, shape)
	}
	return c.KeepOnly(checkpoint, product).Array, c.Err
}

// addByColumn is the product with the transpose, as grouped sums, which do not depend on the order of their terms.
func addByColumn(c *gpu.Builder, m Matrix, x *graph.Array, shape graph.Shape) graph.Value {
	entries, width := m.Values.Shape().Size(), shape.Dims[1]
	rows := c.Step(func() (*graph.Array, error) {
		return gpu.LastNotAbove(m.Starts, gpu.AxisIndices(c.Dev, graph.ShapeOf(entries, 1), 0), int(m.rows()))
	})
	positions := c.Op(ops.Add, c.Op(ops.Mul, rows, gpu.Integer(width)), graph.Of(gpu.AxisIndices(c.Dev, graph.ShapeOf(entries, width), 1)))
	terms := c.Stored(c.Op(ops.Mul, c.Reshape(graph.Of(m.Values), graph.ShapeOf(entries, 1)), c.Gather(graph.Of(x), positions)))
	return c.Step(func() (*graph.Array, error) {
		return gpu.AddAt(c.Dev.Constant(x.Type(), shape, ir.Scalar{}), m.Indices, terms)
	})
}
