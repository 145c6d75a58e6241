package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// builder writes a composite as plain expressions. It keeps the first error, and after that every
// step gives an empty Value, so check err before looking into a result.
type builder struct {
	dev *Device
	err error
}

func (c *builder) op(code ops.Code, values ...Value) Value {
	if c.err != nil {
		return Value{}
	}
	var result Value
	result, c.err = c.dev.apply(c.dev.table().Row(code), values...)
	return result
}

func (c *builder) convert(v Value, t ir.Type) Value {
	if c.err != nil {
		return Value{}
	}
	v, c.err = c.dev.Convert(v, t)
	return v
}

// step runs any call that gives an array, unless an earlier step failed.
func (c *builder) step(run func() (*Array, error)) Value {
	if c.err != nil {
		return Value{}
	}
	var a *Array
	a, c.err = run()
	return Of(a)
}

// array makes a number an array of rank 0, and converts to type t.
func (c *builder) array(v Value, t ir.Type) Value {
	return c.step(func() (*Array, error) { return c.dev.asArray(v, t) })
}

// stored computes an array now.
func (c *builder) stored(v Value) Value {
	return c.step(func() (*Array, error) { return v.Array, c.dev.compute(v.Array) })
}

func (c *builder) reshape(v Value, s graph.Shape) Value {
	return c.step(func() (*Array, error) { return c.dev.reshape(v.Array, s) })
}

func (c *builder) flat(v Value) Value {
	return c.step(func() (*Array, error) { return c.dev.reshape(v.Array, graph.ShapeOf(v.Array.size())) })
}

// gather reads a table at row-major positions, which must be in range.
func (c *builder) gather(table, positions Value) Value {
	positions = c.array(positions, ir.I64)
	return c.step(func() (*Array, error) { return c.dev.gather(table.Array, positions.Array) })
}

func (c *builder) fold(code ops.Code, v Value, axis int) Value {
	return c.step(func() (*Array, error) { return c.dev.fold(code, v.Array, axis) })
}

// broadcast repeats an array over a shape that it fits.
func (c *builder) broadcast(v Value, s graph.Shape) Value {
	return c.step(func() (*Array, error) { return c.dev.recast(v.Array, v.Array.Type(), s) })
}

func (c *builder) permute(v Value, axes ...int) Value {
	return c.step(func() (*Array, error) { return v.Array.Permute(axes...) })
}

func (c *builder) dense(v Value) Value {
	return c.step(func() (*Array, error) { return c.dev.dense(v.Array) })
}

// produce has one of the engine's algorithms fill a new array, unless that is empty.
func (c *builder) produce(t ir.Type, s graph.Shape, fill func(w ir.Workspace, dst *ir.Buffer) error) Value {
	return c.step(func() (*Array, error) {
		result, err := c.dev.empty(t, s)
		if err != nil || s.Size() == 0 {
			return result, err
		}
		return result, c.dev.graph().RunAlgorithm(func(w ir.Workspace) error { return fill(w, result.buffer()) })
	})
}

// keepOnly drops the temporaries made since the checkpoint, but for v.
func (c *builder) keepOnly(checkpoint graph.Checkpoint, v Value) Value {
	return c.step(func() (*Array, error) { return c.dev.releaseExcept(checkpoint, v.Array), nil })
}

// readBack reads an array of rank 0 back as a number.
func (c *builder) readBack(v Value) Value {
	if c.err != nil || v.Array == nil {
		return v
	}
	v, c.err = readBack(v.Array, nil)
	return v
}

// allTrue reports whether a bool, or every element of a bool array, is true. So does a builder that has failed.
func (c *builder) allTrue(cond Value) bool {
	if cond.Array != nil {
		cond = c.readBack(c.fold(ops.Minimum, cond, AllAxes))
	}
	return c.err != nil || cond.Value != 0
}

// lerp goes the fraction t of the way from a to b, and gives a and b themselves at 0 and 1.
func (c *builder) lerp(a, b, t Value) Value {
	gap, rest := c.op(ops.Sub, b, a), c.op(ops.Sub, Real(1), t)
	// Starting from the nearer end keeps the result between the two.
	near := c.op(ops.Where, c.op(ops.Less, t, rest), c.op(ops.AddProduct, a, gap, t), c.op(ops.Sub, b, c.op(ops.Mul, gap, rest)))
	weighted := c.op(ops.AddProduct, c.op(ops.Mul, a, rest), b, t)
	between := c.op(ops.Where, c.op(ops.IsFinite, gap), near, weighted)
	return c.op(ops.Where, c.op(ops.Equal, t, Real(0)), a, c.op(ops.Where, c.op(ops.Equal, t, Real(1)), b, between))
}

// overReal divides each part of an array by a real divisor. A complex division would cost far more.
func (c *builder) overReal(v, divisor Value) Value {
	if c.err == nil && v.Array.Type().IsComplex() {
		return c.op(ops.Complex, c.op(ops.Div, c.op(ops.Real, v), divisor), c.op(ops.Div, c.op(ops.Imag, v), divisor))
	}
	return c.op(ops.Div, v, divisor)
}

// integer wraps a count or a position.
func integer(n int64) Value { return Real(float64(n)) }

// axisIndices has each element's index along one axis.
func axisIndices(d *Device, s graph.Shape, axis int) *Array {
	l := graph.Layout{Shape: s}
	l.Strides[axis] = 1
	return d.positions(l)
}

// readBack reads a result of rank 0 back as a number, and leaves any other on the device.
func readBack(a *Array, err error) (Value, error) {
	if err != nil || a.Rank() > 0 {
		return Of(a), err
	}
	number, err := a.Element(0)
	return Value{Number: number}, err
}

// truth wraps a bool.
func truth(holds bool) Value {
	if holds {
		return Value{Number: Number{Type: ir.Bool, Value: 1}}
	}
	return Value{Number: Number{Type: ir.Bool}}
}
