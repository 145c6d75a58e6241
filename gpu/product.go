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
	product := r.total(ops.Mul, r.convert(r.x, max(a.Type(), ir.I64)), graph.Real(1))
	if a.Type() <= ir.I64 || r.length <= 2 {
		return r.result(r.readBack(product))
	}
	smallest, _ := normalRange(r.typ)
	product = r.readBack(product)
	sound := r.op(ops.And, r.op(ops.IsFinite, product), r.op(ops.GreaterEqual, r.op(ops.Abs, product), graph.Real(smallest)))
	if r.length <= shortProduct {
		leastPartial := r.readBack(r.total(ops.Mul, r.op(ops.Minimum, r.op(ops.Abs, r.x), graph.Real(1)), graph.Real(1)))
		sound = r.op(ops.And, sound, r.op(ops.GreaterEqual, leastPartial, graph.Real(smallest)))
	}
	if r.allTrue(sound) {
		return r.result(product)
	}
	return r.result(r.op(ops.Where, sound, product, r.carefulProduct(product, sound)))
}

// normalRange gives the least and the greatest normal magnitude of a floating-point type.
func normalRange(t ir.Type) (smallest, largest float64) {
	if t.IsDouble() {
		return 0x1p-1022, math.MaxFloat64
	}
	return 0x1p-126, math.MaxFloat32
}

// carefulProduct first finds the size of the result from a sum of logarithms, which needs no memory. That
// settles one that is zero or infinite. Any other is the last running product, which keeps its exponent apart.
func (r *reducer) carefulProduct(plain, sound graph.Value) graph.Value {
	smallest, largest := normalRange(r.typ)
	size := r.sum(r.op(ops.Log, r.convert(r.op(ops.Abs, r.x), widestFloat(r.dev))))
	vanishes := r.op(ops.Less, size, graph.Real(math.Log(smallest)-2*logSlack))
	overflows := r.op(ops.Greater, size, graph.Real(math.Log(largest)+logSlack))
	extreme := r.op(ops.Where, vanishes, graph.Real(0), plain)
	if !r.typ.IsComplex() {
		sign := r.readBack(r.total(ops.Mul, r.op(ops.Copysign, graph.Real(1), r.x), graph.Real(1)))
		extreme = r.op(ops.Copysign, r.op(ops.Where, overflows, graph.Real(math.Inf(1)), extreme), sign)
	}
	settled := r.op(ops.Or, r.op(ops.Or, vanishes, overflows), r.op(ops.IsNaN, size))
	if r.allTrue(settled) {
		return extreme
	}
	if r.groups != nil {
		return r.op(ops.Where, settled, extreme, r.productsOneByOne(plain, r.op(ops.Or, settled, sound)))
	}
	terms, axis := r.lines(r.skipping(r.x, graph.Real(1)))
	last := r.step(func() (*graph.Array, error) {
		running, err := Cumprod(terms.Array, axis)
		if err != nil {
			return nil, err
		}
		return running.Slice(along(running.Shape(), axis, graph.Range{Start: int(r.length) - 1, Count: 1, Drop: true})...)
	})
	return r.op(ops.Where, settled, extreme, r.readBack(last))
}

// productsOneByOne replaces each group's product that is not known to be right by that of its elements alone. Few
// come here: only those of ordinary size in which a partial product overflowed or underflowed.
func (r *reducer) productsOneByOne(products, right graph.Value) graph.Value {
	labels, index := r.labels(*r.groups), graph.Of(r.dev.Indices(r.resultShape))
	for checkpoint, done := r.dev.Checkpoint(), -1; ; {
		group, found := r.firstFailure(r.op(ops.Or, right, r.op(ops.LessEqual, index, graph.Real(float64(done)))))
		done = group
		if !found {
			return products
		}
		members := r.op(ops.Where, r.op(ops.Equal, labels, graph.Real(float64(group))), r.x, graph.Real(1))
		var product graph.Value
		if r.err == nil {
			product, r.err = Prod(members.Array, Reduction{Axis: graph.AllAxes, SkipNaN: r.skipNaN})
		}
		products = r.keepOnly(checkpoint, r.stored(r.op(ops.Where, r.op(ops.Equal, index, graph.Real(float64(group))), product, products)))
	}
}
