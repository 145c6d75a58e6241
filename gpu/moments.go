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
		return r.result(r.Op(ops.Div, r.sum(r.Convert(r.x, ir.I64)), r.counted()))
	}
	if origin := r.aboutOrigin(); origin.Array != nil {
		return r.result(r.ReadBack(r.fromOrigin(r.mean(r.counted()), origin, r.typ)))
	}
	return r.result(r.mean(r.counted()))
}

func (r *reducer) mean(n graph.Value) graph.Value {
	mean := r.Op(ops.Div, r.sum(r.x), n)
	finite := r.Op(ops.IsFinite, mean)
	if r.AllTrue(finite) {
		return mean
	}
	// The sum may have overflowed, which it cannot once each term is divided by this power of two.
	scale := graph.Real(math.Ldexp(1, bits.Len64(uint64(r.length))))
	scaled := r.Op(ops.Div, r.sum(r.Op(ops.Div, r.x, scale)), n)
	return r.Op(ops.Where, finite, mean, r.Op(ops.Mul, scaled, scale))
}

// Var is the sum of the squared distances from the mean, over the count less ddof.
func Var(a *graph.Array, ddof float64, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	variance, scale := r.variance(ddof)
	return r.result(r.Op(ops.Mul, r.Op(ops.Mul, variance, scale), scale))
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
	return r.result(r.root(r.Op(ops.Div, squares, r.counted()), scale))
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
		return r.result(r.sum(r.Op(ops.Abs, r.x)))
	case p == 0:
		return r.result(r.sum(r.Convert(r.Convert(r.x, ir.Bool), r.typ.Real())))
	}
	magnitudes := r.Op(ops.Abs, r.x)
	var leading graph.Value // the magnitude with the greatest power
	if p > 0 {
		leading = r.largest(magnitudes)
	} else {
		leading = r.ReadBack(r.total(ops.Minimum, magnitudes, graph.Real(math.Inf(1))))
	}
	if math.IsInf(p, 0) {
		return r.result(leading)
	}
	scale := r.asScale(leading)
	powers := r.sum(r.Op(ops.Pow, r.Op(ops.Div, magnitudes, r.spread(scale)), graph.Real(p)))
	return r.result(r.Op(ops.Mul, r.Op(ops.Pow, powers, graph.Real(1/p)), scale))
}

// variance gives the variance over the square of a scale, and that scale.
func (r *reducer) variance(ddof float64) (variance, scale graph.Value) {
	r.aboutOrigin()
	n := r.counted()
	mean := r.mean(n)
	deviations := r.Op(ops.Sub, r.x, r.spread(mean))
	squares, scale := r.scaledSquares(deviations)
	offset := r.Op(ops.Mul, r.Op(ops.Abs2, r.Op(ops.Div, mean, scale)), n)
	if !r.AllTrue(r.Op(ops.LessEqual, offset, r.Op(ops.Mul, squares, graph.Real(offCentre)))) {
		// The deviations' own mean would be zero but for the rounding of the first, and corrects for it.
		drift := r.Op(ops.Div, r.sum(r.Op(ops.Div, deviations, r.spread(scale))), n)
		squares = r.Op(ops.Sub, squares, r.Op(ops.Mul, r.Op(ops.Abs2, drift), n))
	}
	freedom := r.Op(ops.Maximum, r.Op(ops.Sub, n, graph.Real(ddof)), graph.Real(0))
	if freedom.Array != nil {
		freedom = r.Convert(freedom, r.typ.Real())
	}
	return r.Op(ops.Div, r.Op(ops.Maximum, squares, graph.Real(0)), freedom), scale
}

func (r *reducer) root(squares, scale graph.Value) graph.Value {
	return r.Op(ops.Mul, r.Op(ops.Sqrt, squares), scale)
}

// scaledSquares gives the sum of the squares of terms / scale, and the scale. The scale is 1,
// and one pass enough, unless the squares overflow or underflow.
func (r *reducer) scaledSquares(terms graph.Value) (squares, scale graph.Value) {
	// Above the least normal value over the precision, what one square lost to underflow is no digit.
	safe := 0x1p-969
	if !r.typ.IsDouble() {
		safe = 0x1p-102
	}
	squares = r.sum(r.Op(ops.Abs2, terms))
	sound := r.Op(ops.And, r.Op(ops.IsFinite, squares), r.Op(ops.GreaterEqual, squares, graph.Real(safe*float64(r.length))))
	if r.AllTrue(sound) {
		return squares, graph.Real(1)
	}
	sizes := r.Op(ops.Maximum, r.Op(ops.Abs, r.Op(ops.Real, terms)), r.Op(ops.Abs, r.Op(ops.Imag, terms)))
	scale = r.Op(ops.Where, sound, graph.Real(1), r.asScale(r.largest(sizes)))
	if r.AllTrue(r.Op(ops.Equal, scale, graph.Real(1))) {
		return squares, scale
	}
	return r.sum(r.Op(ops.Abs2, r.Op(ops.Div, terms, r.spread(scale)))), scale
}

// largest is the greatest of some magnitudes, and 0 of none.
func (r *reducer) largest(magnitudes graph.Value) graph.Value {
	return r.Op(ops.Maximum, r.ReadBack(r.total(ops.Maximum, magnitudes, graph.Real(0))), graph.Real(0))
}

// asScale replaces a magnitude that cannot be divided by with 1.
func (r *reducer) asScale(size graph.Value) graph.Value {
	return r.Op(ops.Where, r.Op(ops.And, r.Op(ops.IsFinite, size), r.Op(ops.Greater, size, graph.Real(0))), size, graph.Real(1))
}
