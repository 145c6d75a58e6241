package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// FitPolynomial gives the coefficients, highest power first, of the polynomial of a degree that comes closest to y, or to each
// of its columns, at the points in a. If the points do not determine them, they are those of least norm.
func FitPolynomial(a *Array, y *Array, degree int) (*Array, error) {
	switch {
	case a.Rank() != 1 || y.Rank() > 2 || degree < 0:
		return nil, fmt.Errorf("wanted a vector, a vector or matrix, and a degree of 0 or more; found shapes %s and %s, and %d", a.shape(), y.shape(), degree)
	case a.Size() != y.Dim(0) || a.Size() == 0:
		return nil, fmt.Errorf("x and y must have the same number of points, at least 1, and have %d and %d", a.Size(), y.Dim(0))
	}
	c, checkpoint := builder{dev: a.device()}, a.device().checkpoint()
	t, terms := ir.Promote(floatTypeOf(c.dev, a.Type()), ir.F32), int64(degree)+1
	if c.dev.Info().Doubles {
		t = ir.Promote(t, ir.F64)
	}
	values := c.reshape(Of(y), graph.ShapeOf(a.size(), y.size()/a.size()))

	// Far from 0, the powers of x are so nearly dependent that rounding them would lose the fit.
	z, centre, radius := c.centred(a, t)
	coefficients, deficient := c.leastSquares(c.powers(z, terms), values)
	if deficient {
		coefficients, _ = c.leastSquares(c.powers(c.convert(Of(a), t), terms), values)
	} else {
		coefficients = c.uncentred(coefficients, centre, radius)
	}
	shape := y.shape()
	shape.Dims[0] = terms
	coefficients = c.step(func() (*Array, error) { return Reverse(coefficients.Array, 0) })
	coefficients = c.reshape(c.convert(coefficients, ir.Promote(floatTypeOf(c.dev, a.Type()), floatTypeOf(c.dev, y.Type()))), shape)
	c.finished(checkpoint, coefficients)
	return coefficients.Array, c.err
}

// centred gives z = (x - centre) / radius, in type t, of which the largest magnitude is 1.
func (c *builder) centred(x *Array, t ir.Type) (z, centre, radius Value) {
	origin := c.firstAlong(x, 0)
	if x.Type() == ir.I64 {
		z = c.offsets(Of(x), origin, t)
	} else {
		z = c.op(ops.Sub, c.convert(Of(x), t), c.convert(origin, t))
	}
	mean := c.fold(ops.Add, c.op(ops.Div, z, integer(x.size())), AllAxes)
	z = c.op(ops.Sub, z, mean)
	radius = c.fold(ops.Maximum, c.op(ops.Abs, z), AllAxes)
	radius = c.op(ops.Where, c.op(ops.Equal, radius, Real(0)), Real(1), radius)
	return c.overReal(z, radius), c.op(ops.Add, c.convert(origin, t), mean), radius
}

// powers has a row for each element of a vector, with its powers from the zeroth up.
func (c *builder) powers(x Value, count int64) Value {
	if c.err != nil {
		return Value{}
	}
	c.err = graph.ShapeOf(x.Array.size(), count).CheckSize()
	if c.err != nil {
		return Value{}
	}
	isFirst := c.op(ops.Equal, Of(c.dev.indices(graph.ShapeOf(count))), Real(0))
	factors := c.op(ops.Where, isFirst, Real(1), c.reshape(x, graph.ShapeOf(x.Array.size(), 1)))
	return c.step(func() (*Array, error) { return Cumprod(factors.Array, 1) })
}

// uncentred turns the coefficients of the powers of (x - centre) / radius into those of x, by Horner's rule on
// polynomials. A row holds one power, from the zeroth up.
func (c *builder) uncentred(coefficients, centre, radius Value) Value {
	if c.err != nil {
		return Value{}
	}
	t, terms, columns := coefficients.Array.Type(), coefficients.Array.dims()[0], coefficients.Array.dims()[1]
	checkpoint := c.dev.checkpoint()
	sum := c.narrowed(coefficients, 0, terms-1, 1)
	for power := terms - 2; power >= 0; power-- {
		sum = c.overReal(sum, radius)
		timesX := c.concat(0, c.narrowed(coefficients, 0, power, 1), sum)
		sum = c.op(ops.Sub, timesX, c.concat(0, c.op(ops.Mul, sum, centre), c.zeros(t, 1, columns)))
		c.finished(checkpoint, sum)
	}
	return sum
}
