package lower

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// maker gives the built-in of that name that makes an array from numbers, or nil.
func (c *Calls) maker(name string) func(arguments) *array {
	switch name {
	case "zeros", "ones":
		return func(args arguments) *array {
			return c.arrays.filled(c.Convert(c.Bool(name == "ones"), c.dtype(args, c.defaultFloat)), c.newDims(c.sizes(args.rest...)...))
		}
	case "full":
		return func(args arguments) *array {
			x := args.get("s")
			c.refuseUnless(x.number != nil)
			t := c.dtype(args, c.numbers.literalType(c.numbers.typeOf(x), false))
			return c.arrays.filled(c.numbers.as(c.operators.conversion(x, t).number, t), c.newDims(c.sizes(args.get("size"))...))
		}
	case "range":
		return c.rangeArray
	case "eye":
		return func(args arguments) *array {
			n, t := c.numbers.wholeNumber(args.get("n")), c.dtype(args, c.defaultFloat)
			return generated(t, c.newDims(n, n), func(index []nest.Reg) nest.Reg { return c.Convert(c.Op(ops.Equal, index[0], index[1]), t) })
		}
	case "shape":
		return func(args arguments) *array {
			var sizes []*number
			if x := args.get("x"); x.number == nil {
				for _, size := range c.arrays.array(x).dims {
					sizes = append(sizes, c.numbers.integer(size))
				}
			}
			return c.arrays.vectorOf(ir.I64, sizes)
		}
	case "rand":
		return func(args arguments) *array {
			return c.uniform(c.dtype(args, c.defaultFloat), c.newDims(c.sizes(args.rest...)...))
		}
	case "randn":
		return c.normal
	}
	return nil
}

// numbered has each element's number in row-major order.
func (e *Arrays) numbered(dims []nest.Reg) *array {
	a := generated(ir.I64, dims, func(index []nest.Reg) nest.Reg {
		number := e.Int(0)
		for axis, i := range index {
			number = e.Op(ops.Add, number, e.Op(ops.Mul, i, e.size(dims[axis+1:])))
		}
		return number
	})
	a.flat = func(number nest.Reg) nest.Reg { return number }
	return a
}

func (c *Calls) rangeArray(args arguments) *array {
	t, r := c.dtype(args, c.defaultFloat), c.wholeRamp(args)
	c.refuseUnless(t != ir.Bool)
	work := max(t.Real(), ir.I64)
	return c.arrays.combined(t, func(i ...nest.Reg) nest.Reg {
		return c.Convert(c.Op(ops.Add, c.Op(ops.Mul, c.Convert(i[0], work), c.Convert(r.step, work)), c.Convert(r.first, work)), t)
	}, c.arrays.numbered(c.newDims(r.count)))
}

// uniform draws from the next stream.
func (c *Calls) uniform(t ir.Type, dims []nest.Reg) *array {
	c.refuseUnless(t.IsFloat() && c.Nest.Recursion == nil)
	seed, stream, first := c.random.nextStream(dims)
	a := c.arrays.combined(t, func(i ...nest.Reg) nest.Reg { return c.Uniform(t, seed, stream, c.Op(ops.Add, first, i[0])) }, c.arrays.numbered(dims))
	a.cost = ops.VectorCost
	return a
}

// streams counts the random arrays that a program draws, each of which takes a stream of its own.
type streams struct {
	*Builder
	cursor  *cursor
	known   *knowledge
	program *Program

	count nest.Reg // as a statement goes on drawing
	item  nest.Reg // the number of a kernel's iteration or element
}

func (s *streams) nextStream(dims []nest.Reg) (seed, stream, first nest.Reg) {
	if !s.known.draws {
		s.known.draws = true
		panic(restart{})
	}
	s.cursor.serialise("it draws random numbers")
	stream = s.Get(s.count)
	step, first := s.Int(1), s.Int(0)
	if s.inKernel {
		step, first = s.Int(1<<drawShift), s.Op(ops.Mul, s.item, s.size(dims))
	}
	s.Set(s.count, s.Op(ops.Add, stream, step))
	return s.program.seed, stream, first
}

// drawInKernel gives one number if there are no sizes. It is in double precision, so that every device draws the same.
func (c *Calls) drawInKernel(draw func(arguments) *array, args arguments) operand {
	if len(args.rest) > 0 {
		return operand{array: draw(args)}
	}
	args.rest, args.single = []operand{{number: c.numbers.integer(c.Int(1))}}, true
	x := draw(args).at([]nest.Reg{c.Int(0)})
	if args.has("dtype") {
		return operand{number: c.numbers.elementNumber(x)}
	}
	return operand{number: c.numbers.numberOf(x)}
}

// normal is the Box-Muller transform, step for step as package gpu has it.
func (c *Calls) normal(args arguments) *array {
	t, dims := c.dtype(args, c.defaultFloat), c.newDims(c.sizes(args.rest...)...)
	constant := func(x float64) nest.Reg { return c.Convert(c.Real(x), t) }
	return c.arrays.combined(t, func(u ...nest.Reg) nest.Reg {
		radius := c.Op(ops.Sqrt, c.Op(ops.Mul, c.Op(ops.Log, c.Op(ops.Sub, constant(1), u[0])), constant(-2)))
		return c.Op(ops.Mul, radius, c.Op(ops.Cos, c.Op(ops.Mul, u[1], constant(2*math.Pi))))
	}, c.uniform(t, dims), c.uniform(t, dims))
}

// randomIntegers draws as the library does. The span decides how many digits that takes, so it must stay in its class.
func (c *Calls) randomIntegers(args arguments) operand {
	const digitBits, digits = 24, 2
	lo := c.numbers.wholeNumber(args.get("lo"))
	span, count, least := c.Op(ops.Sub, c.numbers.wholeNumber(args.get("hi")), lo), digits, int64(1)
	if known, _ := c.Bounds(span); c.conservative() || known >= 1<<16 {
		count, least = digits+1, 1<<16
	}
	c.subscripts.guardBounds(c.Op(ops.Sub, span, c.Int(least)), c.Int(1<<(digitBits*count-32)-least))
	dims := []nest.Reg{c.Int(1)}
	if len(args.rest) > 0 {
		dims = c.newDims(c.sizes(args.rest...)...)
	}
	draws := make([]*array, count)
	for i := range draws {
		draws[i] = c.uniform(ir.F32, dims)
	}
	high, low := c.Op(ops.ShiftRight, span, c.Int(digitBits)), c.Op(ops.BitAnd, span, c.Int(1<<digitBits-1))
	a := c.arrays.converted(c.arrays.combined(ir.I64, func(u ...nest.Reg) nest.Reg {
		drawn := c.Int(0)
		for _, fraction := range u {
			digit := c.Convert(c.Op(ops.Mul, fraction, c.Convert(c.Real(1<<digitBits), ir.F32)), ir.I64)
			drawn = c.Op(ops.ShiftRight, c.Op(ops.Add, drawn, c.Op(ops.Mul, digit, low)), c.Int(digitBits))
			drawn = c.Op(ops.Add, drawn, c.Op(ops.Mul, digit, high))
		}
		return c.Op(ops.Add, drawn, lo)
	}, draws...), c.dtype(args, ir.I64))
	if len(args.rest) == 0 {
		return operand{number: c.numbers.numberOf(a.at([]nest.Reg{c.Int(0)}))}
	}
	return operand{array: a}
}
