package lower

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// maker gives the built-in of that name that makes an array from numbers, or nil.
func (l *lowerer) maker(name string) func(arguments) *array {
	switch name {
	case "zeros", "ones":
		return func(args arguments) *array {
			return l.filled(l.Convert(l.Bool(name == "ones"), l.dtype(args, l.defaultFloat)), l.newDims(l.sizes(args.rest...)...))
		}
	case "full":
		return func(args arguments) *array {
			x := args.get("s")
			l.refuseUnless(x.number != nil)
			t := l.dtype(args, l.literalType(l.typeOf(x), false))
			return l.filled(l.as(l.conversion(x, t).number, t), l.newDims(l.sizes(args.get("size"))...))
		}
	case "range":
		return l.rangeArray
	case "eye":
		return func(args arguments) *array {
			n, t := l.wholeNumber(args.get("n")), l.dtype(args, l.defaultFloat)
			return generated(t, l.newDims(n, n), func(index []nest.Reg) nest.Reg { return l.Convert(l.Op(ops.Equal, index[0], index[1]), t) })
		}
	case "shape":
		return func(args arguments) *array {
			var sizes []*number
			if x := args.get("x"); x.number == nil {
				for _, size := range l.array(x).dims {
					sizes = append(sizes, l.integer(size))
				}
			}
			return l.vectorOf(ir.I64, sizes)
		}
	case "rand":
		return func(args arguments) *array {
			return l.uniform(l.dtype(args, l.defaultFloat), l.newDims(l.sizes(args.rest...)...))
		}
	case "randn":
		return l.normal
	}
	return nil
}

// numbered has each element's number in row-major order.
func (l *lowerer) numbered(dims []nest.Reg) *array {
	a := generated(ir.I64, dims, func(index []nest.Reg) nest.Reg {
		number := l.Int(0)
		for axis, i := range index {
			number = l.Op(ops.Add, number, l.Op(ops.Mul, i, l.size(dims[axis+1:])))
		}
		return number
	})
	a.flat = func(number nest.Reg) nest.Reg { return number }
	return a
}

func (l *lowerer) rangeArray(args arguments) *array {
	t, r := l.dtype(args, l.defaultFloat), l.wholeRamp(args)
	l.refuseUnless(t != ir.Bool)
	work := max(t.Real(), ir.I64)
	return l.combined(t, func(i ...nest.Reg) nest.Reg {
		return l.Convert(l.Op(ops.Add, l.Op(ops.Mul, l.Convert(i[0], work), l.Convert(r.step, work)), l.Convert(r.first, work)), t)
	}, l.numbered(l.newDims(r.count)))
}

// uniform draws from the next stream.
func (l *lowerer) uniform(t ir.Type, dims []nest.Reg) *array {
	l.refuseUnless(t.IsFloat() && l.recursive == nil)
	if !l.known.draws {
		l.known.draws = true
		panic(restart{})
	}
	for _, loop := range l.loops {
		loop.serialise("it draws random numbers")
	}
	stream := l.Get(l.streams)
	step, first := l.Int(1), l.Int(0)
	if l.kernel != nil {
		step, first = l.Int(1<<drawShift), l.Op(ops.Mul, l.kernel.identity, l.size(dims))
	}
	l.Set(l.streams, l.Op(ops.Add, stream, step))
	a := l.combined(t, func(i ...nest.Reg) nest.Reg { return l.Uniform(t, l.seed, stream, l.Op(ops.Add, first, i[0])) }, l.numbered(dims))
	a.cost = ops.VectorCost
	return a
}

// drawInKernel gives one number if there are no sizes. It is in double precision, so that every device draws the same.
func (l *lowerer) drawInKernel(draw func(arguments) *array, args arguments) operand {
	if len(args.rest) > 0 {
		return operand{array: draw(args)}
	}
	args.rest, args.single = []operand{{number: l.integer(l.Int(1))}}, true
	x := draw(args).at([]nest.Reg{l.Int(0)})
	if args.has("dtype") {
		return operand{number: l.elementNumber(x)}
	}
	return operand{number: l.numberOf(x)}
}

// normal is the Box-Muller transform, step for step as package gpu has it.
func (l *lowerer) normal(args arguments) *array {
	t, dims := l.dtype(args, l.defaultFloat), l.newDims(l.sizes(args.rest...)...)
	constant := func(x float64) nest.Reg { return l.Convert(l.Real(x), t) }
	return l.combined(t, func(u ...nest.Reg) nest.Reg {
		radius := l.Op(ops.Sqrt, l.Op(ops.Mul, l.Op(ops.Log, l.Op(ops.Sub, constant(1), u[0])), constant(-2)))
		return l.Op(ops.Mul, radius, l.Op(ops.Cos, l.Op(ops.Mul, u[1], constant(2*math.Pi))))
	}, l.uniform(t, dims), l.uniform(t, dims))
}

// randomIntegers draws as the library does. The span decides how many digits that takes, so it must stay in its class.
func (l *lowerer) randomIntegers(args arguments) operand {
	const digitBits, digits = 24, 2
	lo := l.wholeNumber(args.get("lo"))
	span, count, least := l.Op(ops.Sub, l.wholeNumber(args.get("hi")), lo), digits, int64(1)
	if known, _ := l.Bounds(span); l.conservative() || known >= 1<<16 {
		count, least = digits+1, 1<<16
	}
	l.guardBounds(l.Op(ops.Sub, span, l.Int(least)), l.Int(1<<(digitBits*count-32)-least))
	dims := []nest.Reg{l.Int(1)}
	if len(args.rest) > 0 {
		dims = l.newDims(l.sizes(args.rest...)...)
	}
	draws := make([]*array, count)
	for i := range draws {
		draws[i] = l.uniform(ir.F32, dims)
	}
	high, low := l.Op(ops.ShiftRight, span, l.Int(digitBits)), l.Op(ops.BitAnd, span, l.Int(1<<digitBits-1))
	a := l.converted(l.combined(ir.I64, func(u ...nest.Reg) nest.Reg {
		drawn := l.Int(0)
		for _, fraction := range u {
			digit := l.Convert(l.Op(ops.Mul, fraction, l.Convert(l.Real(1<<digitBits), ir.F32)), ir.I64)
			drawn = l.Op(ops.ShiftRight, l.Op(ops.Add, drawn, l.Op(ops.Mul, digit, low)), l.Int(digitBits))
			drawn = l.Op(ops.Add, drawn, l.Op(ops.Mul, digit, high))
		}
		return l.Op(ops.Add, drawn, lo)
	}, draws...), l.dtype(args, ir.I64))
	if len(args.rest) == 0 {
		return operand{number: l.numberOf(a.at([]nest.Reg{l.Int(0)}))}
	}
	return operand{array: a}
}
