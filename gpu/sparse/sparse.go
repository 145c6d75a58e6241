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
	direct, scatters := c.Dev.Engine().(scatterer)
	if transposed && !scatters {
		m, transposed = transposeOf(&c, m), false
		p.Rows, p.Columns = p.Columns, p.Rows
	}
	starts, indices, values, right := c.Dense(graph.Of(m.Starts)), c.Dense(graph.Of(m.Indices)), c.Dense(graph.Of(m.Values)), c.Dense(graph.Of(x))
	parts := int64(1)
	if transposed {
		parts = direct.ScatterParts(p)
	}
	product := c.Produce(p.Type, graph.ShapeOf(parts, shape.Dims[0], p.Width), func(w ir.Workspace, dst *ir.Buffer) error {
		p.Dst, p.Starts, p.Indices, p.Values, p.Right = dst, starts.Array.Buffer(), indices.Array.Buffer(), values.Array.Buffer(), right.Array.Buffer()
		if transposed {
			return direct.ScatterSparse(w, p)
		}
		return c.Dev.Engine().MultiplySparse(w, p)
	})
	if parts > 1 {
		product = c.Fold(ops.Add, product, 0)
	}
	return c.KeepOnly(checkpoint, c.Reshape(product, shape)).Array, c.Err
}

// transposeOf sorts the entries by column. That takes as long as dozens of products, which mostly follow, so the result stays in idle buffers.
func transposeOf(c *gpu.Builder, m Matrix) Matrix {
	memoized := func(name string, t ir.Type, length int64, values *graph.Array, compute func() graph.Value) graph.Value {
		recipe := graph.Recipe{Name: name, Number: m.Columns, Type: t, Shape: graph.ShapeOf(length), Sources: [...]*graph.Array{m.Starts, m.Indices, values}}
		return c.Step(func() (*graph.Array, error) {
			return c.Dev.Memoized(recipe, func() (*graph.Array, error) { return c.Copied(compute()).Array, c.Err })
		})
	}
	entries := m.Values.Shape().Size()
	order := memoized("order", ir.I64, entries, nil, func() graph.Value {
		return c.Step(func() (*graph.Array, error) { return gpu.Argsort(m.Indices, 0) })
	})
	values := memoized("values", m.Values.Type(), entries, m.Values, func() graph.Value { return c.Gather(graph.Of(m.Values), order) })
	rows := memoized("rows", ir.I64, entries, nil, func() graph.Value {
		return c.Step(func() (*graph.Array, error) { return gpu.LastNotAbove(m.Starts, order.Array, int(m.rows())) })
	})
	starts := memoized("starts", ir.I64, m.Columns+1, nil, func() graph.Value {
		sorted, columns := c.Stored(c.Gather(graph.Of(m.Indices), order)), graph.Of(gpu.AxisIndices(c.Dev, graph.ShapeOf(m.Columns+1), 0))
		return c.Step(func() (*graph.Array, error) {
			places, err := gpu.SearchSorted(sorted.Array, columns, false)
			return places.Array, err
		})
	})
	return Matrix{Values: values.Array, Indices: rows.Array, Starts: starts.Array, Columns: m.rows()}
}
