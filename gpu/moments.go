package gpu

import (
	"errors"
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// offCentre is the squared mean over the variance from which the rounding of the mean may show in
// the variance. Below it, even an f32 mean that is 100 ULP off moves the variance by under one.
const offCentre = 500

// Mean is the sum over the count.
func Mean(a *graph.Array, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	if a.Type() == ir.Bool {
		return r.result(r.op(ops.Div, r.sum(r.convert(r.x, ir.I64)), r.counted()))
	}
	if origin := r.aboutOrigin(); origin.Array != nil {
		return r.result(r.readBack(r.fromOrigin(r.mean(r.counted()), origin, r.typ)))
	}
	return r.result(r.mean(r.counted()))
}

func (r *reducer) mean(n graph.Value) graph.Value {
	mean := r.op(ops.Div, r.sum(r.x), n)
	finite := r.op(ops.IsFinite, mean)
	if r.allTrue(finite) {
		return mean
	}
	// The sum may have overflowed, which it cannot once each term is divided by this power of two.
	scale := graph.Real(math.Ldexp(1, bits.Len64(uint64(r.length))))
	scaled := r.op(ops.Div, r.sum(r.op(ops.Div, r.x, scale)), n)
	return r.op(ops.Where, finite, mean, r.op(ops.Mul, scaled, scale))
}

// Var is the sum of the squared distances from the mean, over the count less ddof.
func Var(a *graph.Array, ddof float64, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	variance, scale := r.variance(ddof)
	return r.result(r.op(ops.Mul, r.op(ops.Mul, variance, scale), scale))
}

// Std is the square root of Var, also where only the root fits in the type.
func Std(a *graph.Array, ddof float64, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	return r.result(r.root(r.variance(ddof)))
}

// RMS is the square root of the mean squared magnitude.
func RMS(a *graph.Array, how Reduction) (graph.Value, error) {
	r := newReducer(a, how).inFloats()
	squares, scale := r.scaledSquares(r.x)
	return r.result(r.root(r.op(ops.Div, squares, r.counted()), scale))
}

// Norm is the p-th root of the sum of the p-th powers of the magnitudes, or its limit for an
// infinite p. For p = 0 it counts the elements that are not zero.
func Norm(a *graph.Array, p float64, how Reduction) (graph.Value, error) {
	r := newReducer(a, how).inFloats()
	switch {
	case math.IsNaN(p):
		return graph.Value{}, errors.New("p cannot be nan")
	case p == 2:
		return r.result(r.root(r.scaledSquares(r.x)))
	case p == 1:
		return r.result(r.sum(r.op(ops.Abs, r.x)))
	case p == 0:
		return r.result(r.sum(r.convert(r.convert(r.x, ir.Bool), r.typ.Real())))
	}
	magnitudes := r.op(ops.Abs, r.x)
	var leading graph.Value // the magnitude with the greatest power
	if p > 0 {
		leading = r.largest(magnitudes)
	} else {
		leading = r.readBack(r.total(ops.Minimum, magnitudes, graph.Real(math.Inf(1))))
	}
	if math.IsInf(p, 0) {
		return r.result(leading)
	}
	scale := r.asScale(leading)
	powers := r.sum(r.op(ops.Pow, r.op(ops.Div, magnitudes, r.spread(scale)), graph.Real(p)))
	return r.result(r.op(ops.Mul, r.op(ops.Pow, powers, graph.Real(1/p)), scale))
}

// variance gives the variance over the square of a scale, and that scale.
func (r *reducer) variance(ddof float64) (variance, scale graph.Value) {
	r.aboutOrigin()
	n := r.counted()
	mean := r.mean(n)
	deviations := r.op(ops.Sub, r.x, r.spread(mean))
	squares, scale := r.scaledSquares(deviations)
	offset := r.op(ops.Mul, r.op(ops.Abs2, r.op(ops.Div, mean, scale)), n)
	if !r.allTrue(r.op(ops.LessEqual, offset, r.op(ops.Mul, squares, graph.Real(offCentre)))) {
		// The deviations' own mean would be zero but for the rounding of the first, and corrects for it.
		drift := r.op(ops.Div, r.sum(r.op(ops.Div, deviations, r.spread(scale))), n)
		squares = r.op(ops.Sub, squares, r.op(ops.Mul, r.op(ops.Abs2, drift), n))
	}
	freedom := r.op(ops.Maximum, r.op(ops.Sub, n, graph.Real(ddof)), graph.Real(0))
	if freedom.Array != nil {
		freedom = r.convert(freedom, r.typ.Real())
	}
	return r.op(ops.Div, r.op(ops.Maximum, squares, graph.Real(0)), freedom), scale
}

func (r *reducer) root(squares, scale graph.Value) graph.Value {
	return r.op(ops.Mul, r.op(ops.Sqrt, squares), scale)
}

// scaledSquares gives the sum of the squares of terms / scale, and the scale. The scale is 1,
// and one pass enough, unless the squares overflow or underflow.
func (r *reducer) scaledSquares(terms graph.Value) (squares, scale graph.Value) {
	// Above the least normal value over the precision, what one square lost to underflow is no digit.
	safe := 0x1p-969
	if !r.typ.IsDouble() {
		safe = 0x1p-102
	}
	squares = r.sum(r.op(ops.Abs2, terms))
	sound := r.op(ops.And, r.op(ops.IsFinite, squares), r.op(ops.GreaterEqual, squares, graph.Real(safe*float64(r.length))))
	if r.allTrue(sound) {
		return squares, graph.Real(1)
	}
	sizes := r.op(ops.Maximum, r.op(ops.Abs, r.op(ops.Real, terms)), r.op(ops.Abs, r.op(ops.Imag, terms)))
	scale = r.op(ops.Where, sound, graph.Real(1), r.asScale(r.largest(sizes)))
	if r.allTrue(r.op(ops.Equal, scale, graph.Real(1))) {
		return squares, scale
	}
	return r.sum(r.op(ops.Abs2, r.op(ops.Div, terms, r.spread(scale)))), scale
}

// largest is the greatest of some magnitudes, and 0 of none.
func (r *reducer) largest(magnitudes graph.Value) graph.Value {
	return r.op(ops.Maximum, r.readBack(r.total(ops.Maximum, magnitudes, graph.Real(0))), graph.Real(0))
}

// asScale replaces a magnitude that cannot be divided by with 1.
func (r *reducer) asScale(size graph.Value) graph.Value {
	return r.op(ops.Where, r.op(ops.And, r.op(ops.IsFinite, size), r.op(ops.Greater, size, graph.Real(0))), size, graph.Real(1))
}
