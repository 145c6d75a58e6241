package linalg

import (
	"fmt"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// FitPolynomial gives the coefficients, highest power first, of the polynomial of a degree that comes closest to y, or to each
// of its columns, at the points in a. If the points do not determine them, they are those of least norm.
func FitPolynomial(a, y *graph.Array, degree int) (*graph.Array, error) {
	switch {
	case a.Rank() != 1 || y.Rank() > 2 || degree < 0:
		return nil, fmt.Errorf("wanted a vector, a vector or matrix, and a degree of 0 or more; found shapes %s and %s, and %d", a.Shape(), y.Shape(), degree)
	case a.Size() != y.Dim(0) || a.Size() == 0:
		return nil, fmt.Errorf("x and y must have the same number of points, at least 1, and have %d and %d", a.Size(), y.Dim(0))
	}
	c, checkpoint := newBuilder(a.Device()), a.Device().Checkpoint()
	t, terms := ir.Promote(gpu.FloatTypeOf(c.Dev, a.Type()), ir.F32), int64(degree)+1
	if c.Dev.Info().Doubles {
		t = ir.Promote(t, ir.F64)
	}
	values := c.Reshape(graph.Of(y), graph.ShapeOf(a.Shape().Size(), y.Shape().Size()/a.Shape().Size()))

	// Far from 0, the powers of x are so nearly dependent that rounding them would lose the fit.
	z, centre, radius := c.centred(a, t)
	coefficients, deficient := c.leastSquares(c.powers(z, terms), values)
	if deficient {
		coefficients, _ = c.leastSquares(c.powers(c.Convert(graph.Of(a), t), terms), values)
	} else {
		coefficients = c.uncentred(coefficients, centre, radius)
	}
	shape := y.Shape()
	shape.Dims[0] = terms
	coefficients = c.Step(func() (*graph.Array, error) { return gpu.Reverse(coefficients.Array, 0) })
	coefficients = c.Reshape(c.Convert(coefficients, ir.Promote(gpu.FloatTypeOf(c.Dev, a.Type()), gpu.FloatTypeOf(c.Dev, y.Type()))), shape)
	c.Finished(checkpoint, coefficients)
	return coefficients.Array, c.Err
}

// centred gives z = (x - centre) / radius, in type t, of which the largest magnitude is 1.
func (c *builder) centred(x *graph.Array, t ir.Type) (z, centre, radius graph.Value) {
	origin := c.FirstAlong(x, 0)
	if x.Type() == ir.I64 {
		z = c.Offsets(graph.Of(x), origin, t)
	} else {
		z = c.Op(ops.Sub, c.Convert(graph.Of(x), t), c.Convert(origin, t))
	}
	mean := c.Fold(ops.Add, c.Op(ops.Div, z, gpu.Integer(x.Shape().Size())), graph.AllAxes)
	z = c.Op(ops.Sub, z, mean)
	radius = c.Fold(ops.Maximum, c.Op(ops.Abs, z), graph.AllAxes)
	radius = c.Op(ops.Where, c.Op(ops.Equal, radius, graph.Real(0)), graph.Real(1), radius)
	return c.OverReal(z, radius), c.Op(ops.Add, c.Convert(origin, t), mean), radius
}

// powers has a row for each element of a vector, with its powers from the zeroth up.
func (c *builder) powers(x graph.Value, count int64) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	c.Err = graph.ShapeOf(x.Array.Shape().Size(), count).CheckSize()
	if c.Err != nil {
		return graph.Value{}
	}
	isFirst := c.Op(ops.Equal, graph.Of(c.Dev.Indices(graph.ShapeOf(count))), graph.Real(0))
	factors := c.Op(ops.Where, isFirst, graph.Real(1), c.Reshape(x, graph.ShapeOf(x.Array.Shape().Size(), 1)))
	return c.Step(func() (*graph.Array, error) { return gpu.Cumprod(factors.Array, 1) })
}

// uncentred turns the coefficients of the powers of (x - centre) / radius into those of x, by Horner's rule on
// polynomials. A row holds one power, from the zeroth up.
func (c *builder) uncentred(coefficients, centre, radius graph.Value) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	t, terms, columns := coefficients.Array.Type(), coefficients.Array.Dims()[0], coefficients.Array.Dims()[1]
	checkpoint := c.Dev.Checkpoint()
	sum := c.Narrowed(coefficients, 0, terms-1, 1)
	for power := terms - 2; power >= 0; power-- {
		sum = c.OverReal(sum, radius)
		timesX := c.Concat(0, c.Narrowed(coefficients, 0, power, 1), sum)
		sum = c.Op(ops.Sub, timesX, c.Concat(0, c.Op(ops.Mul, sum, centre), c.Zeros(t, 1, columns)))
		c.Finished(checkpoint, sum)
	}
	return sum
}
