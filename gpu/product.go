package gpu

import (
	"math"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

const (
	// shortProduct is the length up to which even a product that looks sound is checked for digits lost
	// in subnormal partial products. The check is a second pass, which costs little on short lines.
	shortProduct = 4096
	// logSlack covers the rounding in a sum of logarithms.
	logSlack = 32
)

// Prod multiplies the elements. Only the result can overflow or underflow, not a partial product.
func Prod(a *graph.Array, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	product := r.total(ops.Mul, r.Convert(r.x, max(a.Type(), ir.I64)), graph.Real(1))
	if a.Type() <= ir.I64 || r.Length <= 2 && !a.Type().IsComplex() {
		return r.result(r.ReadBack(product))
	}
	smallest, _ := NormalRange(r.x.Array.Type())
	product = r.ReadBack(product)
	sound := r.Op(ops.And, r.Op(ops.IsFinite, product), r.Op(ops.GreaterEqual, r.Op(ops.Abs, product), graph.Real(smallest)))
	if r.Length <= shortProduct {
		leastPartial := r.ReadBack(r.total(ops.Mul, r.Op(ops.Minimum, r.Op(ops.Abs, r.x), graph.Real(1)), graph.Real(1)))
		sound = r.Op(ops.And, sound, r.Op(ops.GreaterEqual, leastPartial, graph.Real(smallest)))
	}
	if r.AllTrue(sound) {
		return r.result(product)
	}
	return r.result(r.Op(ops.Where, sound, product, r.carefulProduct(product, sound)))
}

// NormalRange gives the least and the greatest normal magnitude of a floating-point type.
func NormalRange(t ir.Type) (smallest, largest float64) {
	if t.IsDouble() {
		return 0x1p-1022, math.MaxFloat64
	}
	return 0x1p-126, math.MaxFloat32
}

// carefulProduct first finds the size of the result from a sum of logarithms, which needs no memory. That
// settles one that is zero or infinite. Any other is the last running product, which keeps its exponent apart.
func (r *reducer) carefulProduct(plain, sound graph.Value) graph.Value {
	smallest, largest := NormalRange(r.x.Array.Type())
	size := r.sum(r.Op(ops.Log, r.Convert(r.Op(ops.Abs, r.x), widestFloat(r.Dev))))
	vanishes := r.Op(ops.Less, size, graph.Real(math.Log(smallest)-2*logSlack))
	overflows := r.Op(ops.Greater, size, graph.Real(math.Log(largest)+logSlack))
	extreme := r.Op(ops.Where, vanishes, graph.Real(0), plain)
	if r.x.Array.Type().IsComplex() {
		extreme = r.Op(ops.Where, r.Op(ops.And, overflows, r.Op(ops.IsFinite, size)), r.hugeComplexProduct(size), extreme)
	} else {
		sign := r.ReadBack(r.total(ops.Mul, r.Op(ops.Copysign, graph.Real(1), r.x), graph.Real(1)))
		extreme = r.Op(ops.Copysign, r.Op(ops.Where, overflows, graph.Real(math.Inf(1)), extreme), sign)
	}
	settled := r.Op(ops.Or, r.Op(ops.Or, vanishes, overflows), r.Op(ops.IsNaN, size))
	if r.AllTrue(settled) {
		return extreme
	}
	if r.groups != nil {
		return r.Op(ops.Where, settled, extreme, r.productsOneByOne(plain, r.Op(ops.Or, settled, sound)))
	}
	terms, axis := r.lines(r.skipping(r.x, graph.Real(1)))
	last := r.Step(func() (*graph.Array, error) {
		running, err := Scan(terms.Array, axis, ir.Multiplying)
		if err != nil {
			return nil, err
		}
		return running.Slice(along(running.Shape(), axis, graph.Range{Start: int(r.Length) - 1, Count: 1, Drop: true})...)
	})
	return r.Op(ops.Where, settled, extreme, r.ReadBack(last))
}

// hugeComplexProduct scales each part of the product's direction by e^size. The plain product will not do: once one
// part of a partial product is infinite, the next factor makes NaN of it.
func (r *reducer) hugeComplexProduct(size graph.Value) graph.Value {
	direction := r.ReadBack(r.total(ops.Mul, r.Op(ops.Sign, r.x), graph.Real(1)))
	scaled := func(which ops.Code) graph.Value {
		part := r.Convert(r.Op(which, direction), widestFloat(r.Dev))
		magnitude := r.Op(ops.Exp, r.Op(ops.Add, r.Op(ops.Log, r.Op(ops.Abs, part)), size))
		return r.Convert(r.Op(ops.Copysign, magnitude, part), r.x.Array.Type().Real())
	}
	return r.Op(ops.Complex, scaled(ops.Real), scaled(ops.Imag))
}

// productsOneByOne replaces each group's product that is not known to be right by that of its elements alone. Few
// come here: only those of ordinary size in which a partial product overflowed or underflowed.
func (r *reducer) productsOneByOne(products, right graph.Value) graph.Value {
	labels, index := r.labels(*r.groups), graph.Of(r.Dev.Indices(r.Results))
	for checkpoint, done := r.Dev.Checkpoint(), -1; ; {
		group, found := r.FirstFailure(r.Op(ops.Or, right, r.Op(ops.LessEqual, index, graph.Real(float64(done)))))
		done = group
		if !found {
			return products
		}
		members := r.Op(ops.Where, r.Op(ops.Equal, labels, graph.Real(float64(group))), r.x, graph.Real(1))
		var product graph.Value
		if r.Err == nil {
			product, r.Err = Prod(members.Array, Reduction{Axis: graph.AllAxes, SkipNaN: r.skipsNaN})
		}
		products = r.KeepOnly(checkpoint, r.Stored(r.Op(ops.Where, r.Op(ops.Equal, index, graph.Real(float64(group))), product, products)))
	}
}
