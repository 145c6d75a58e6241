package graph

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Interval bounds real values, of which none is NaN. With NaN for its ends it says nothing, and fails every comparison.
type Interval struct{ Least, Most float64 }

func unbounded() Interval { return Interval{math.NaN(), math.NaN()} }

// Interval bounds the elements by the graph alone. That spares a check its pass over the likes of i64(10 * rand(n)).
func (a *Array) Interval() Interval {
	w := a.device.walk(a)
	known := make(map[*Array]Interval, w.len())
	for node := range w.nodes {
		var args [3]Interval
		for i, arg := range node.operands() {
			args[i] = known[arg]
		}
		known[node] = node.intervalFrom(args).within(node.typ)
	}
	return known[a]
}

func (a *Array) intervalFrom(args [3]Interval) Interval {
	switch a.kind {
	case ir.Constant:
		x := real(a.scalar.Value(a.typ))
		return Interval{x, x}
	case ir.Index:
		first, last := a.layout.extent()
		return Interval{float64(first), float64(last)}
	case ir.Uniform:
		return Interval{0, 1}
	case ir.Convert:
		return args[0]
	case ir.Apply:
		return applyToIntervals(a.op.Code(), args[0], args[1], args[2])
	}
	return unbounded()
}

func applyToIntervals(code ops.Code, x, y, z Interval) Interval {
	corners := func(a, b, c, d float64) Interval { return Interval{min(a, b, c, d), max(a, b, c, d)} }
	switch code {
	case ops.Add:
		return Interval{x.Least + y.Least, x.Most + y.Most}
	case ops.Sub:
		return Interval{x.Least - y.Most, x.Most - y.Least}
	case ops.Neg:
		return Interval{-x.Most, -x.Least}
	case ops.Mul:
		return corners(x.Least*y.Least, x.Least*y.Most, x.Most*y.Least, x.Most*y.Most)
	case ops.Div:
		if y.Least > 0 || y.Most < 0 {
			return corners(x.Least/y.Least, x.Least/y.Most, x.Most/y.Least, x.Most/y.Most)
		}
	case ops.Floor, ops.Ceil, ops.Trunc, ops.Round:
		return Interval{math.Floor(x.Least), math.Ceil(x.Most)}
	case ops.Minimum:
		return Interval{min(x.Least, y.Least), min(x.Most, y.Most)}
	case ops.Maximum:
		return Interval{max(x.Least, y.Least), max(x.Most, y.Most)}
	case ops.Where:
		return Interval{min(y.Least, z.Least), max(y.Most, z.Most)}
	}
	return unbounded()
}

// within allows for the rounding to a type, and gives up where the type could overflow or wrap.
func (x Interval) within(t ir.Type) Interval {
	const largest, rounding, underflow = 0x1p62, 0x1p-20, 0x1p-120
	switch {
	case t == ir.Bool:
		return Interval{0, 1}
	case t.IsComplex() || !(x.Least >= -largest && x.Most <= largest):
		return unbounded()
	case t == ir.I64 && x.Least >= -0x1p53 && x.Most <= 0x1p53:
		return Interval{math.Trunc(x.Least), math.Trunc(x.Most)}
	}
	return Interval{x.Least - math.Abs(x.Least)*rounding - underflow, x.Most + math.Abs(x.Most)*rounding + underflow}
}

// StoreIfCostly computes an array that is about to be read twice, if its functions take longer than storing it does.
func (dev *Device) StoreIfCostly(a *Array) error {
	var cost int64
	for node := range dev.walk(a).nodes {
		if node.op != nil {
			cost += node.op.Cost(node.typ)
		}
	}
	if cost < ops.VectorCost || !dev.Fits(a) {
		return nil
	}
	return dev.Compute(a)
}
