package gpu

import (
	"math/bits"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Builder writes a composite as plain expressions. It keeps the first error, and after that every
// step gives an empty Value, so check Err before looking into a result.
type Builder struct {
	Dev *graph.Device
	Err error
}

// Op applies an elementwise operation.
func (c *Builder) Op(code ops.Code, values ...graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	var result graph.Value
	result, c.Err = c.Dev.Apply(c.Dev.Table().Row(code), values...)
	return result
}

// Convert changes the element type.
func (c *Builder) Convert(v graph.Value, t ir.Type) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	v, c.Err = c.Dev.Convert(v, t)
	return v
}

// Step runs any call that gives an array, unless an earlier step failed.
func (c *Builder) Step(run func() (*graph.Array, error)) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	var a *graph.Array
	a, c.Err = run()
	return graph.Of(a)
}

// Array makes a number an array of rank 0, and converts to type t.
func (c *Builder) Array(v graph.Value, t ir.Type) graph.Value {
	return c.Step(func() (*graph.Array, error) { return c.Dev.AsArray(v, t) })
}

// Stored computes an array now.
func (c *Builder) Stored(v graph.Value) graph.Value {
	return c.Step(func() (*graph.Array, error) { return v.Array, c.Dev.Compute(v.Array) })
}

// Reshape keeps the elements in row-major order.
func (c *Builder) Reshape(v graph.Value, s graph.Shape) graph.Value {
	return c.Step(func() (*graph.Array, error) { return c.Dev.Reshape(v.Array, s) })
}

// Flat has the elements as a vector, in row-major order.
func (c *Builder) Flat(v graph.Value) graph.Value {
	return c.Step(func() (*graph.Array, error) { return c.Dev.Reshape(v.Array, graph.ShapeOf(v.Array.Shape().Size())) })
}

// Gather reads a table at row-major positions, which must be in range.
func (c *Builder) Gather(table, positions graph.Value) graph.Value {
	positions = c.Array(positions, ir.I64)
	return c.Step(func() (*graph.Array, error) { return c.Dev.Gather(table.Array, positions.Array) })
}

// Fold reduces an axis, or all axes, by an operation such as ops.Add.
func (c *Builder) Fold(code ops.Code, v graph.Value, axis int) graph.Value {
	return c.Step(func() (*graph.Array, error) { return c.Dev.Fold(code, v.Array, axis) })
}

// Broadcast repeats an array over a shape that it fits.
func (c *Builder) Broadcast(v graph.Value, s graph.Shape) graph.Value {
	return c.Step(func() (*graph.Array, error) { return c.Dev.Recast(v.Array, v.Array.Type(), s) })
}

// Permute makes axes[i] the i-th axis, as a view.
func (c *Builder) Permute(v graph.Value, axes ...int) graph.Value {
	return c.Step(func() (*graph.Array, error) { return v.Array.Permute(axes...) })
}

// Dense stores an array in row-major order, unless it lies so already.
func (c *Builder) Dense(v graph.Value) graph.Value {
	return c.Step(func() (*graph.Array, error) { return c.Dev.Dense(v.Array) })
}

// Produce has one of the engine's algorithms fill a new array, unless that is empty.
func (c *Builder) Produce(t ir.Type, s graph.Shape, fill func(w ir.Workspace, dst *ir.Buffer) error) graph.Value {
	return c.Step(func() (*graph.Array, error) {
		result, err := c.Dev.Empty(t, s)
		if err != nil || s.Size() == 0 {
			return result, err
		}
		return result, c.Dev.RunAlgorithm(func(w ir.Workspace) error { return fill(w, result.Buffer()) })
	})
}

// KeepOnly drops the temporaries made since the checkpoint, but for v.
func (c *Builder) KeepOnly(checkpoint graph.Checkpoint, v graph.Value) graph.Value {
	return c.Step(func() (*graph.Array, error) { return c.Dev.ReleaseExcept(checkpoint, v.Array), nil })
}

// ReadBack reads an array of rank 0 back as a number.
func (c *Builder) ReadBack(v graph.Value) graph.Value {
	if c.Err != nil || v.Array == nil {
		return v
	}
	v, c.Err = ReadBack(v.Array, nil)
	return v
}

// AllTrue reports whether a bool, or every element of a bool array, is true. So does a builder that has failed.
func (c *Builder) AllTrue(cond graph.Value) bool {
	if cond.Array != nil {
		cond = c.ReadBack(c.Fold(ops.Minimum, cond, graph.AllAxes))
	}
	return c.Err != nil || cond.Value != 0
}

// OverReal divides each part of an array by a real divisor. A complex division would cost far more.
func (c *Builder) OverReal(v, divisor graph.Value) graph.Value {
	if c.Err == nil && v.Array.Type().IsComplex() {
		return c.Op(ops.Complex, c.Op(ops.Div, c.Op(ops.Real, v), divisor), c.Op(ops.Div, c.Op(ops.Imag, v), divisor))
	}
	return c.Op(ops.Div, v, divisor)
}

// Integer wraps a count or a position.
func Integer(n int64) graph.Value { return graph.Real(float64(n)) }

// AxisIndices has each element's index along one axis.
func AxisIndices(d *graph.Device, s graph.Shape, axis int) *graph.Array {
	l := graph.Layout{Shape: s}
	l.Strides[axis] = 1
	return d.Positions(l)
}

// ReadBack reads a result of rank 0 back as a number, and leaves any other on the device.
func ReadBack(a *graph.Array, err error) (graph.Value, error) {
	if err != nil || a.Rank() > 0 {
		return graph.Of(a), err
	}
	number, err := a.Element(0)
	return graph.Value{Number: number}, err
}

// Truth wraps a bool.
func Truth(holds bool) graph.Value {
	if holds {
		return graph.Value{Number: graph.Number{Type: ir.Bool, Value: 1}}
	}
	return graph.Value{Number: graph.Number{Type: ir.Bool}}
}

// Copied stores an array in a buffer of its own.
func (c *Builder) Copied(v graph.Value) graph.Value {
	return c.Step(func() (*graph.Array, error) { return c.Dev.Copy(v.Array) })
}

// Zeros takes no memory until it is stored.
func (c *Builder) Zeros(t ir.Type, sizes ...int64) graph.Value {
	return graph.Of(c.Dev.Constant(t, graph.ShapeOf(sizes...), ir.Scalar{}))
}

// Finished stores results, and drops every other temporary made since the checkpoint.
func (c *Builder) Finished(checkpoint graph.Checkpoint, results ...graph.Value) {
	if c.Err != nil {
		return
	}
	for _, v := range results {
		v.Array.Keep()
	}
	c.Dev.ReleaseSince(checkpoint)
	for _, v := range results {
		c.Dev.Hold(v.Array)
		v.Array.Release()
		c.Stored(v)
	}
}

// FloatTypeOf is the real or complex type in which values of type t are factored or filtered.
func FloatTypeOf(d *graph.Device, t ir.Type) ir.Type {
	if t > ir.I64 {
		return t
	}
	return d.DefaultFloat()
}

// PowerOfTwoFrom is the least power of two that is n or more.
func PowerOfTwoFrom(n int64) int64 { return 1 << bits.Len64(uint64(n-1)) }
