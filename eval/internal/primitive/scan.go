package primitive

import (
	"math"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

func scans() []Definition {
	// The operation is "add", "mul", "min" or "max".
	return []Definition{define(builtin.Builtin{Name: "_scan", Params: "operation, x, axis?"}, forms[linePlan]{
		shape: func(c *builtin.Call) linePlan {
			p := alongLines(c)
			p.Type = scannedType(operationOf(c.Text("operation")), p.Type)
			return p
		},
		array: func(c *builtin.Call, p linePlan) value.Value {
			return c.Convert(c.ArrayResult(gpu.Scan(p.x, p.axis, gpu.CombinerOf(operationOf(c.Text("operation"))))), p.Type)
		},
		loop: scanLoop,
		derivative: func(c *autodiff.Call) {
			axis := c.Axis(c.Spec("x").Rank())
			switch operationOf(c.Plain("operation").Text()) {
			case ops.Add:
				c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value { return reverseCumsum(p.Emitter, g, axis) })
			case ops.Mul:
				runningProductVJP(c)
			default:
				runningExtremeVJP(c)
			}
		},
	})}
}

// scannedType counts bools, unless it compares them.
func scannedType(code ops.Code, t ir.Type) ir.Type {
	if code == ops.Add || code == ops.Mul {
		return max(t, ir.I64)
	}
	return t
}

func scanLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	code, a := operationOf(c.Text(args.Get("operation"))), c.Array(args, "x")
	axis, t := c.LineAxis(args, a.Rank()), scannedType(code, a.Type)
	c.RefuseUnless(!t.IsComplex() || code == ops.Add || code == ops.Mul)
	a = c.Arrays.Converted(a, t)
	wide := c.Arrays.Accumulator(code, t)
	start := c.Identity(code, wide)
	if code == ops.Add {
		minusZero := math.Copysign(0, -1) // adding it changes nothing, not even -0
		a, start = c.Operators.GuardedTerms(a), c.Scalar(wide, ir.NewScalar(wide, complex(minusZero, minusZero)))
	}
	result := c.Arrays.PlaceIn(c.Arrays.NewScratch(t, ""), a.Dims)
	var hasZeroFactor *emit.Array
	if code == ops.Mul && t > ir.I64 {
		hasZeroFactor = c.Arrays.PlaceIn(c.Arrays.NewScratch(ir.Bool, ""), a.Dims)
	}
	c.Arrays.Each(nest.AnyOrder, slices.Delete(slices.Clone(a.Dims), axis, axis+1), func(line []nest.Reg) {
		total := c.Variable(wide, "")
		c.Set(total, start)
		c.Arrays.Each(nest.InOrder, a.Dims[axis:axis+1], func(k []nest.Reg) {
			index := slices.Insert(slices.Clone(line), axis, k[0])
			before, element := c.Get(total), c.Convert(a.At(index), wide)
			next := c.Op(code, before, element)
			if t.IsFloat() && (code == ops.Minimum || code == ops.Maximum) { // of 0 and -0, the earlier stays
				tie := before
				if c.IsDifferentiated { // but the later gets the derivative
					tie = c.Graft(before, element)
				}
				next = c.Op(ops.Where, c.Op(ops.Equal, before, element), tie, next)
			}
			if hasZeroFactor != nil {
				zero := c.Identity(ops.Add, wide)
				isZero := c.Op(ops.Or, c.Op(ops.Equal, before, zero), c.Op(ops.Equal, element, zero))
				c.Store(hasZeroFactor.View.Buffer.Index, c.Position(hasZeroFactor.View, index), isZero)
			}
			c.Set(total, next)
			c.Store(result.View.Buffer.Index, c.Position(result.View, index), c.Convert(next, t))
		})
	})
	if hasZeroFactor != nil { // the array form keeps the exponent apart, and so comes back from an overflow or an underflow
		smallest, _ := gpu.NormalRange(t)
		normal := c.Compute(ops.GreaterEqual, c.Compute(ops.Abs, ofArray(result)), c.Numbers.Literal(value.Number(smallest)))
		c.Guard(c.Everywhere(c.Compute(ops.And, c.Compute(ops.IsFinite, ofArray(result)), c.Compute(ops.Or, normal, ofArray(hasZeroFactor)))))
	}
	return ofArray(result)
}

// reverseCumsum is the transpose of cumsum.
func reverseCumsum(e autodiff.Emitter, x value.Value, axis int) value.Value {
	return e.Along("reverse", axis, e.Along("cumsum", axis, e.Along("reverse", axis, x)))
}

func runningProductVJP(c *autodiff.Call) {
	x, r, from := c.Saved("x"), c.SavedResult(), c.Spec("x")
	axis := c.Axis(from.Rank())
	c.VJP("x", func(p *autodiff.Pass, g value.Value) value.Value {
		if isNormal(p.Emitter, r, from.Type) {
			return p.Div(reverseCumsum(p.Emitter, p.Times(g, r), axis), p.Conj(x))
		}
		// With a zero there is nothing to divide by. A scan that doubles its stride solves t[i] = g[i] + x[i+1] * t[i+1] instead.
		shifted := func(x value.Value, k, fill int) value.Value {
			return p.Along("shift", axis, x, builtin.Number(k), builtin.Number(fill))
		}
		factors := shifted(p.Conj(x), -1, 0)
		for stride := 1; stride < from.Sizes[axis]; stride *= 2 {
			g, factors = p.Op(ops.Add, g, p.MulOrZero(shifted(g, -stride, 0), factors)), p.MulOrZero(factors, shifted(factors, -stride, 0))
		}
		return p.Times(g, shifted(r, 1, 1))
	})
}

// runningExtremeVJP gives the cotangent of each result to the latest element that equals it.
func runningExtremeVJP(c *autodiff.Call) {
	x, from := c.Plain("x"), c.Spec("x")
	axis := c.Axis(from.Rank())
	places := c.Arange(0, append([]int{from.Sizes[axis]}, slices.Repeat([]int{1}, from.Rank()-1-axis)...)...)
	hits := c.Op(ops.Or, c.Op(ops.Equal, x, c.Results[0].Plain()), c.Op(ops.IsNaN, x))
	takenAlongVJP(c, c.Along("cummax", axis, c.Masked(hits, places)), axis)
}

// takenAlongVJP is for a result that equals take_along_axis(x, indices, axis).
func takenAlongVJP(c *autodiff.Call, indices value.Value, axis int) {
	if from := c.Spec("x"); from.Rank() > 1 {
		indices = c.Builtin("_positions_along", c.Plain("x"), indices, builtin.Number(axis))
	}
	gatheredVJP(c, indices)
}
