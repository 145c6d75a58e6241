package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// builder writes a composite as plain expressions. It keeps the first error, and after that every
// step gives an empty Value, so check err before looking into a result.
type builder struct {
	dev *graph.Device
	err error
}

func (c *builder) op(code ops.Code, values ...graph.Value) graph.Value {
	if c.err != nil {
		return graph.Value{}
	}
	var result graph.Value
	result, c.err = c.dev.Apply(c.dev.Table().Row(code), values...)
	return result
}

func (c *builder) convert(v graph.Value, t ir.Type) graph.Value {
	if c.err != nil {
		return graph.Value{}
	}
	v, c.err = c.dev.Convert(v, t)
	return v
}

// step runs any call that gives an array, unless an earlier step failed.
func (c *builder) step(run func() (*graph.Array, error)) graph.Value {
	if c.err != nil {
		return graph.Value{}
	}
	var a *graph.Array
	a, c.err = run()
	return graph.Of(a)
}

// array makes a number an array of rank 0, and converts to type t.
func (c *builder) array(v graph.Value, t ir.Type) graph.Value {
	return c.step(func() (*graph.Array, error) { return c.dev.AsArray(v, t) })
}

// stored computes an array now.
func (c *builder) stored(v graph.Value) graph.Value {
	return c.step(func() (*graph.Array, error) { return v.Array, c.dev.Compute(v.Array) })
}

func (c *builder) reshape(v graph.Value, s graph.Shape) graph.Value {
	return c.step(func() (*graph.Array, error) { return c.dev.Reshape(v.Array, s) })
}

func (c *builder) flat(v graph.Value) graph.Value {
	return c.step(func() (*graph.Array, error) { return c.dev.Reshape(v.Array, graph.ShapeOf(v.Array.Shape().Size())) })
}

// gather reads a table at row-major positions, which must be in range.
func (c *builder) gather(table, positions graph.Value) graph.Value {
	positions = c.array(positions, ir.I64)
	return c.step(func() (*graph.Array, error) { return c.dev.Gather(table.Array, positions.Array) })
}

func (c *builder) fold(code ops.Code, v graph.Value, axis int) graph.Value {
	return c.step(func() (*graph.Array, error) { return c.dev.Fold(code, v.Array, axis) })
}

// broadcast repeats an array over a shape that it fits.
func (c *builder) broadcast(v graph.Value, s graph.Shape) graph.Value {
	return c.step(func() (*graph.Array, error) { return c.dev.Recast(v.Array, v.Array.Type(), s) })
}

func (c *builder) permute(v graph.Value, axes ...int) graph.Value {
	return c.step(func() (*graph.Array, error) { return v.Array.Permute(axes...) })
}

func (c *builder) dense(v graph.Value) graph.Value {
	return c.step(func() (*graph.Array, error) { return c.dev.Dense(v.Array) })
}

// produce has one of the engine's algorithms fill a new array, unless that is empty.
func (c *builder) produce(t ir.Type, s graph.Shape, fill func(w ir.Workspace, dst *ir.Buffer) error) graph.Value {
	return c.step(func() (*graph.Array, error) {
		result, err := c.dev.Empty(t, s)
		if err != nil || s.Size() == 0 {
			return result, err
		}
		return result, c.dev.RunAlgorithm(func(w ir.Workspace) error { return fill(w, result.Buffer()) })
	})
}

// keepOnly drops the temporaries made since the checkpoint, but for v.
func (c *builder) keepOnly(checkpoint graph.Checkpoint, v graph.Value) graph.Value {
	return c.step(func() (*graph.Array, error) { return c.dev.ReleaseExcept(checkpoint, v.Array), nil })
}

// readBack reads an array of rank 0 back as a number.
func (c *builder) readBack(v graph.Value) graph.Value {
	if c.err != nil || v.Array == nil {
		return v
	}
	v, c.err = readBack(v.Array, nil)
	return v
}

// allTrue reports whether a bool, or every element of a bool array, is true. So does a builder that has failed.
func (c *builder) allTrue(cond graph.Value) bool {
	if cond.Array != nil {
		cond = c.readBack(c.fold(ops.Minimum, cond, graph.AllAxes))
	}
	return c.err != nil || cond.Value != 0
}

// lerp goes the fraction t of the way from a to b, and gives a and b themselves at 0 and 1.
func (c *builder) lerp(a, b, t graph.Value) graph.Value {
	gap, rest := c.op(ops.Sub, b, a), c.op(ops.Sub, graph.Real(1), t)
	// Starting from the nearer end keeps the result between the two.
	near := c.op(ops.Where, c.op(ops.Less, t, rest), c.op(ops.AddProduct, a, gap, t), c.op(ops.Sub, b, c.op(ops.Mul, gap, rest)))
	weighted := c.op(ops.AddProduct, c.op(ops.Mul, a, rest), b, t)
	between := c.op(ops.Where, c.op(ops.IsFinite, gap), near, weighted)
	return c.op(ops.Where, c.op(ops.Equal, t, graph.Real(0)), a, c.op(ops.Where, c.op(ops.Equal, t, graph.Real(1)), b, between))
}

// overReal divides each part of an array by a real divisor. A complex division would cost far more.
func (c *builder) overReal(v, divisor graph.Value) graph.Value {
	if c.err == nil && v.Array.Type().IsComplex() {
		return c.op(ops.Complex, c.op(ops.Div, c.op(ops.Real, v), divisor), c.op(ops.Div, c.op(ops.Imag, v), divisor))
	}
	return c.op(ops.Div, v, divisor)
}

// integer wraps a count or a position.
func integer(n int64) graph.Value { return graph.Real(float64(n)) }

// axisIndices has each element's index along one axis.
func axisIndices(d *graph.Device, s graph.Shape, axis int) *graph.Array {
	l := graph.Layout{Shape: s}
	l.Strides[axis] = 1
	return d.Positions(l)
}

// readBack reads a result of rank 0 back as a number, and leaves any other on the device.
func readBack(a *graph.Array, err error) (graph.Value, error) {
	if err != nil || a.Rank() > 0 {
		return graph.Of(a), err
	}
	number, err := a.Element(0)
	return graph.Value{Number: number}, err
}

// truth wraps a bool.
func truth(holds bool) graph.Value {
	if holds {
		return graph.Value{Number: graph.Number{Type: ir.Bool, Value: 1}}
	}
	return graph.Value{Number: graph.Number{Type: ir.Bool}}
}

func (c *builder) copied(v graph.Value) graph.Value {
	return c.step(func() (*graph.Array, error) { return c.dev.Copy(v.Array) })
}

func (c *builder) zeros(t ir.Type, sizes ...int64) graph.Value {
	return graph.Of(c.dev.Constant(t, graph.ShapeOf(sizes...), ir.Scalar{}))
}

// finished stores results, and drops every other temporary made since the checkpoint.
func (c *builder) finished(checkpoint graph.Checkpoint, results ...graph.Value) {
	if c.err != nil {
		return
	}
	for _, v := range results {
		v.Array.Keep()
	}
	c.dev.ReleaseSince(checkpoint)
	for _, v := range results {
		c.dev.Hold(v.Array)
		v.Array.Release()
		c.stored(v)
	}
}

// floatTypeOf is the real or complex type in which values of type t are factored or filtered.
func floatTypeOf(d *graph.Device, t ir.Type) ir.Type {
	if t > ir.I64 {
		return t
	}
	return d.DefaultFloat()
}
