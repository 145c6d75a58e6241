package scan

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

// operation is a way to combine elements. Only products are complex.
type operation struct {
	element  ir.Type
	combiner ir.Combiner
}

// total is some elements combined, in the wide type. It is one value, or else the parts of a scaled number and its exponent.
type total []vector.Value

func (o operation) wide() ir.Type {
	switch {
	case o.element == ir.I64:
		return ir.I64
	case o.element.IsComplex():
		return ir.C128
	}
	return ir.F64
}

func (o operation) isScaled() bool { return o.combiner == ir.Multiplying && o.element != ir.I64 }

// restarts reports whether the rounding error is the less for combining each band by itself.
func (o operation) restarts() bool { return o.combiner == ir.Adding && o.element != ir.I64 }

// planes counts a total's values.
func (o operation) planes() int {
	if o.isScaled() {
		return o.wide().Size()/wordBytes + 1
	}
	return 1
}

func (o operation) identity(b *vector.Builder, lanes int) total {
	// Adding -0 changes nothing, not even -0.
	x := b.Number(vector.F64, [...]float64{ir.Adding: math.Copysign(0, -1), ir.Multiplying: 1, ir.Least: math.Inf(1), ir.Greatest: math.Inf(-1)}[o.combiner])
	if o.element == ir.I64 {
		x = b.Pattern(vector.Word, [...]uint64{ir.Adding: 0, ir.Multiplying: 1, ir.Least: math.MaxInt64, ir.Greatest: 1 << 63}[o.combiner])
	}
	t := total{x.Splat(lanes)}
	for len(t) < o.planes() {
		t = append(t, t[0].Const(0))
	}
	return t
}

func (o operation) totalOf(x vector.Element) total {
	x = x.Convert(o.element, o.wide())
	if o.isScaled() {
		return scaled{x, x.Re.Const(0)}.total()
	}
	return total{x.Re}
}

func (o operation) elementOf(t total) vector.Element {
	x := vector.Element{Re: t[0]}
	if o.isScaled() {
		x = scaledOf(t).plain()
	}
	return x.Convert(o.wide(), o.element)
}

// combine takes the earlier total first. Of two equal extremes it gives that one.
func (o operation) combine(a, b total) total {
	x, y := a[0], b[0]
	switch {
	case o.isScaled():
		return scaledOf(a).times(scaledOf(b)).total()
	case o.combiner == ir.Adding:
		return total{x.Add(y)}
	case o.combiner == ir.Multiplying:
		return total{x.Mul(y)}
	}
	quick, beats := x.Max, func() vector.Value { return x.Less(y) }
	if o.combiner == ir.Least {
		quick, beats = x.Min, func() vector.Value { return y.Less(x) }
	}
	if o.element == ir.I64 {
		return total{quick(y)}
	}
	// The one instruction keeps the next element waiting least, but may be wrong for a NaN or two zeros.
	return total{quick(y).Except(x.Abs().Add(y.Abs()).Above(0).Not(), func() vector.Value { return beats().Or(y.IsNaN()).Select(y, x) })}
}
