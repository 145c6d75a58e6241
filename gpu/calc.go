package gpu

import "github.com/clrepl/clrepl/internal/ir"

// calc writes a composite as plain expressions. After the first error every step gives nothing,
// so check err before using a result.
type calc struct {
	dev *Device
	err error
}

func (c *calc) op(name string, values ...Value) Value {
	if c.err != nil {
		return Value{}
	}
	var result Value
	result, c.err = c.dev.Apply(c.dev.table.Op(name), values...)
	return result
}

func (c *calc) convert(v Value, t ir.Type) Value {
	if c.err != nil {
		return Value{}
	}
	v, c.err = c.dev.Convert(v, t)
	return v
}

// step runs any call that gives an array, unless an earlier step failed.
func (c *calc) step(run func() (*Array, error)) Value {
	if c.err != nil {
		return Value{}
	}
	var a *Array
	a, c.err = run()
	return Of(a)
}

// array makes a number an array of rank 0, and converts to type t.
func (c *calc) array(v Value, t ir.Type) Value {
	return c.step(func() (*Array, error) { return c.dev.asArray(v, t) })
}

// stored computes an array now.
func (c *calc) stored(v Value) Value {
	return c.step(func() (*Array, error) { return v.Array, c.dev.compute(v.Array) })
}

func (c *calc) reshape(v Value, s shape) Value {
	return c.step(func() (*Array, error) { return c.dev.reshape(v.Array, s) })
}

// gather reads a table at row-major positions, which must be in range.
func (c *calc) gather(table, positions Value) Value {
	positions = c.array(positions, ir.I64)
	return c.step(func() (*Array, error) { return c.dev.gather(table.Array, positions.Array) })
}

func (c *calc) fold(name string, v Value, axis int) Value {
	return c.step(func() (*Array, error) { return c.dev.fold(name, v.Array, axis) })
}

func (c *calc) dense(v Value) Value {
	return c.step(func() (*Array, error) { return c.dev.dense(v.Array) })
}

// produce has one of the engine's algorithms fill a new array, which is not empty.
func (c *calc) produce(t ir.Type, s shape, fill func(w ir.Workspace, dst *ir.Buffer) error) Value {
	return c.step(func() (*Array, error) {
		result, err := c.dev.empty(t, s)
		if err != nil {
			return nil, err
		}
		return result, c.dev.algorithm(func(w ir.Workspace) error { return fill(w, result.storage.buffer) })
	})
}

// only drops the temporaries made since the mark, but for v.
func (c *calc) only(mark Mark, v Value) Value {
	return c.step(func() (*Array, error) { return c.dev.sweepExcept(mark, v.Array), nil })
}

// settled reads an array of rank 0 back as a number.
func (c *calc) settled(v Value) Value {
	if c.err != nil || v.Array == nil {
		return v
	}
	v, c.err = settled(v.Array, nil)
	return v
}

// holds reports whether a bool, or every element of a bool array, is true. So does a failed calc.
func (c *calc) holds(cond Value) bool {
	if cond.Array != nil {
		cond = c.settled(c.fold("minimum", cond, AllAxes))
	}
	return c.err != nil || cond.Value != 0
}

// lerp goes the fraction t of the way from a to b, and gives a itself at 0.
func (c *calc) lerp(a, b, t Value) Value {
	gap, rest := c.op("sub", b, a), c.op("sub", Real(1), t)
	// Starting from the nearer end keeps the result between the two.
	near := c.op("where", c.op("less", t, rest), c.op("add_product", a, gap, t), c.op("sub", b, c.op("mul", gap, rest)))
	weighted := c.op("add_product", c.op("mul", a, rest), b, t)
	return c.op("where", c.op("equal", t, Real(0)), a, c.op("where", c.op("isfinite", gap), near, weighted))
}

// integer wraps a count or a position.
func integer(n int64) Value { return Real(float64(n)) }

// coordinates has each element's index along one axis, or its row-major number for AllAxes.
func (d *Device) coordinates(s shape, axis int) *Array {
	if axis == AllAxes {
		return d.indices(s)
	}
	l := layout{shape: s}
	l.strides[axis] = 1
	return d.positions(l)
}
