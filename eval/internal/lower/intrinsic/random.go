package intrinsic

import (
	"math"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Random hands out the script's random streams.
type Random interface {
	// NextStream is for an array of some dims, whose elements take the positions from first on.
	NextStream(dims []nest.Reg) (seed, stream, first nest.Reg)
}

// uniform draws from the next stream.
func (c *Calls) uniform(t ir.Type, dims []nest.Reg) *emit.Array {
	c.RefuseUnless(t.IsFloat() && c.Nest.Recursion == nil)
	seed, stream, first := c.random.NextStream(dims)
	a := c.arrays.Combined(t, func(i ...nest.Reg) nest.Reg { return c.Uniform(t, seed, stream, c.Op(ops.Add, first, i[0])) }, c.arrays.Numbered(dims))
	a.Cost = ops.VectorCost
	return a
}

// drawLike takes the sizes from x, and the type too if that is a float.
func (c *Calls) drawLike(draw func(Arguments) *emit.Array, args Arguments) emit.Operand {
	x := args.get("x")
	c.RefuseUnless(!c.numbers.TypeOf(x).IsComplex())
	if x.Array != nil {
		args.drawnType = x.Array.Type
		for _, size := range c.arrays.Compact(x).Dims {
			args.rest = append(args.rest, emit.Operand{Number: c.numbers.Integer(size)})
		}
	}
	return c.drawSized(draw, args)
}

// drawSized gives one number if there are no sizes. That is in double precision, so that every device draws the same.
// Outside a kernel it must be what the interpreter would draw, which on a device without doubles is an f32.
func (c *Calls) drawSized(draw func(Arguments) *emit.Array, args Arguments) emit.Operand {
	if len(args.rest) > 0 {
		return emit.Operand{Array: draw(args)}
	}
	args.rest, args.drawnType = []emit.Operand{{Number: c.numbers.Integer(c.Int(1))}}, ir.F64
	if !c.InKernel && !c.Device.Info().Doubles {
		args.drawnType = ir.F32
	}
	x := draw(args).At([]nest.Reg{c.Int(0)})
	if args.has("dtype") {
		return emit.Operand{Number: c.numbers.ElementNumber(x)}
	}
	return emit.Operand{Number: c.numbers.NumberOf(x)}
}

// normal is the Box-Muller transform, step for step as package gpu has it.
func (c *Calls) normal(args Arguments) *emit.Array {
	t, dims := c.dtype(args, c.DefaultFloat), c.newDims(c.sizes(args.rest...)...)
	constant := func(x float64) nest.Reg { return c.Convert(c.Real(x), t) }
	return c.arrays.Combined(t, func(u ...nest.Reg) nest.Reg {
		radius := c.Op(ops.Sqrt, c.Op(ops.Mul, c.Op(ops.Log, c.Op(ops.Sub, constant(1), u[0])), constant(-2)))
		return c.Op(ops.Mul, radius, c.Op(ops.Cos, c.Op(ops.Mul, u[1], constant(2*math.Pi))))
	}, c.uniform(t, dims), c.uniform(t, dims))
}

// randomIntegers draws as the library does. The span decides how many digits that takes, so it must stay in its class.
func (c *Calls) randomIntegers(args Arguments) emit.Operand {
	const digitBits, digits = 24, 2
	lo := c.numbers.WholeNumber(args.get("lo"))
	span, count, least := c.Op(ops.Sub, c.numbers.WholeNumber(args.get("hi")), lo), digits, int64(1)
	if known, _ := c.Bounds(span); c.Conservative() || known >= 1<<16 {
		count, least = digits+1, 1<<16
	}
	c.subscripts.GuardBounds(c.Op(ops.Sub, span, c.Int(least)), c.Int(1<<(digitBits*count-32)-least))
	dims := []nest.Reg{c.Int(1)}
	if len(args.rest) > 0 {
		dims = c.newDims(c.sizes(args.rest...)...)
	}
	draws := make([]*emit.Array, count)
	for i := range draws {
		draws[i] = c.uniform(ir.F32, dims)
	}
	high, low := c.Op(ops.ShiftRight, span, c.Int(digitBits)), c.Op(ops.BitAnd, span, c.Int(1<<digitBits-1))
	a := c.arrays.Converted(c.arrays.Combined(ir.I64, func(u ...nest.Reg) nest.Reg {
		drawn := c.Int(0)
		for _, fraction := range u {
			digit := c.Convert(c.Op(ops.Mul, fraction, c.Convert(c.Real(1<<digitBits), ir.F32)), ir.I64)
			drawn = c.Op(ops.ShiftRight, c.Op(ops.Add, drawn, c.Op(ops.Mul, digit, low)), c.Int(digitBits))
			drawn = c.Op(ops.Add, drawn, c.Op(ops.Mul, digit, high))
		}
		return c.Op(ops.Add, drawn, lo)
	}, draws...), c.dtype(args, ir.I64))
	if len(args.rest) == 0 {
		return emit.Operand{Number: c.numbers.NumberOf(a.At([]nest.Reg{c.Int(0)}))}
	}
	return emit.Operand{Array: a}
}
