package intrinsic

import (
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// maker gives the built-in of that name that makes an array from numbers, or nil.
func (c *Calls) maker(name string) func(Arguments) *emit.Array {
	switch name {
	case "zeros", "ones":
		return func(args Arguments) *emit.Array {
			return c.arrays.Filled(c.Convert(c.Bool(name == "ones"), c.dtype(args, c.DefaultFloat)), c.newDims(c.sizes(args.rest...)...))
		}
	case "full":
		return func(args Arguments) *emit.Array {
			x := args.get("s")
			c.RefuseUnless(x.Number != nil)
			t := c.dtype(args, c.numbers.LiteralType(c.numbers.TypeOf(x), false))
			return c.arrays.Filled(c.numbers.As(c.operators.Conversion(x, t).Number, t), c.newDims(c.sizes(args.get("size"))...))
		}
	case "range":
		return c.rangeArray
	case "eye":
		return func(args Arguments) *emit.Array {
			n, t := c.numbers.WholeNumber(args.get("n")), c.dtype(args, c.DefaultFloat)
			return emit.Generated(t, c.newDims(n, n), func(index []nest.Reg) nest.Reg { return c.Convert(c.Op(ops.Equal, index[0], index[1]), t) })
		}
	case "shape":
		return func(args Arguments) *emit.Array {
			var sizes []*emit.Number
			if x := args.get("x"); x.Number == nil {
				for _, size := range c.arrays.Compact(x).Dims {
					sizes = append(sizes, c.numbers.Integer(size))
				}
			}
			return c.arrays.VectorOf(ir.I64, sizes)
		}
	case "rand":
		return func(args Arguments) *emit.Array {
			return c.uniform(c.dtype(args, c.DefaultFloat), c.newDims(c.sizes(args.rest...)...))
		}
	case "randn":
		return c.normal
	}
	return nil
}

func (c *Calls) filledLike(args Arguments, s emit.Operand) emit.Operand {
	x := args.get("x")
	c.RefuseUnless(s.Number != nil)
	t := c.dtype(args, c.numbers.TypeOf(x))
	if x.Array != nil {
		return emit.Operand{Array: c.arrays.Fitted(s, t, c.arrays.Compact(x).Dims)}
	}
	return emit.Operand{Number: c.numbers.ElementNumber(c.arrays.Fitted(s, t, nil).At(nil))}
}
