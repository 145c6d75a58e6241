package primitive

import (
	"fmt"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the queries by which std reads options and tests values.

func checks() []Definition {
	everywhere := func(c *builtin.Call) value.Value { return value.Bool(c.Everywhere(c.Args[0])) }
	truth := func(c *intrinsic.Calls, holds nest.Reg) emit.Operand {
		return emit.Operand{Number: c.Numbers.NumberOf(holds)}
	}
	return []Definition{
		// It gives whether a bool, or every element of an array of them, is true.
		query(builtin.Builtin{Name: "_all", Params: "holds"}, everywhere, func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			return truth(c, c.Everywhere(args.Values[0]))
		}),
		// It is _all for what nearly always holds. A loop is compiled for that case alone, until it meets the other.
		query(builtin.Builtin{Name: "_usually", Params: "holds"}, everywhere, func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			holds := c.Everywhere(args.Values[0])
			if _, isKnown := c.Constant(holds); isKnown || !c.Speculates() {
				return truth(c, holds)
			}
			c.Guard(holds)
			return truth(c, c.Bool(true))
		}),
		// It fails unless something holds of each of the real values x, and names the first of which it does not.
		query(builtin.Builtin{Name: "_require", Params: "x, holds, rule"}, func(c *builtin.Call) value.Value {
			c.Require(c.Arg("x"), c.Arg("holds"), c.Text("rule"))
			return value.Nothing()
		}, func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			holds := c.Everywhere(args.Get("holds"))
			c.OnFailure(c.Text(args.Get("rule")))
			c.Guard(holds)
			return emit.Operand{}
		}),
		// It gives an array of floats, which must all be whole, as i64.
		query(builtin.Builtin{Name: "_integers", Params: "x, name"}, func(c *builtin.Call) value.Value { return c.Integers(c.Arg("x"), c.Text("name")) }, integersLoop),
		// It gives one axis of x, counted from 0. Only a vector may leave it out.
		query(builtin.Builtin{Name: "_axis", Params: "x, axis?, is_new = false"}, func(c *builtin.Call) value.Value {
			x := c.Array("x")
			if c.Flag("is_new") {
				return builtin.Number(c.AxisAmong(c.Wholes("axis", c.Arg("axis"), 1)[0], x.Rank(), resultOfRank(x.Rank())))
			}
			return builtin.Number(c.LineAxis(x))
		}, func(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
			return c.Integer(c.Int(int64(c.LineAxis(args, c.Array(args, "x").Rank()))))
		}),
		// It lists one axis of x or several different ones. Those that are new count in a result that has them too.
		query(builtin.Builtin{Name: "_axes", Params: "given, x, name, are_new = false"}, func(c *builtin.Call) value.Value {
			axes, rank, describe := c.Wholes(c.Text("name"), c.Arg("given"), ir.MaxRank), value.RankOf(c.Arg("x")), c.Arg("x").Describe
			if c.Flag("are_new") {
				rank += len(axes)
				describe = resultOfRank(rank)
			}
			return builtin.ListOfNumbers(c.AxesAmong(axes, rank, describe))
		}, axesLoop),
		// It lists a whole number, or those of a small array.
		query(builtin.Builtin{Name: "_wholes", Params: "given, name, most = 8"}, func(c *builtin.Call) value.Value {
			return builtin.ListOfNumbers(c.Wholes(c.Text("name"), c.Arg("given"), c.Whole("most")))
		}, wholesLoop),
	}
}

func resultOfRank(rank int) func() string {
	return func() string { return fmt.Sprintf("a result of %d dimensions", rank) }
}

func integersLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	x := ofArray(c.Arrays.Reusable(c.Array(args, "x")))
	if x.Array.Type <= ir.I64 {
		return x
	}
	c.RefuseUnless(x.Array.Type.IsFloat())
	exact := c.Compute(ops.Less, c.Compute(ops.Abs, x), c.Numbers.Literal(value.Number(gpu.ExactWholes(x.Array.Type))))
	holds := c.Everywhere(c.Compute(ops.And, c.Compute(ops.Equal, c.Compute(ops.Trunc, x), x), exact))
	c.OnFailure(c.Text(args.Get("name")) + " must be whole")
	c.Guard(holds)
	return ofArray(c.Arrays.Converted(x.Array, ir.I64))
}

func axesLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	rank := 0
	if args.Get("x").IsArray() {
		rank = c.Array(args, "x").Rank()
	}
	if c.Flag(args.Get("are_new")) {
		rank += len(c.NumberList(args.Get("given")))
	}
	var axes []emit.Operand
	for _, axis := range c.Axes(args.Get("given"), rank) {
		axes = append(axes, c.Integer(c.Int(int64(axis))))
	}
	return emit.List(axes)
}

func wholesLoop(c *intrinsic.Calls, args intrinsic.Arguments) emit.Operand {
	given := args.Get("given")
	if given.Array != nil && given.Array.Rank() > 1 {
		given.Array = c.Arrays.Reshaped(given.Array, []nest.Reg{c.Size(given.Array.Dims)})
	}
	var numbers []emit.Operand
	for _, x := range c.NumberList(given) {
		numbers = append(numbers, c.Meet(builtin.Whole, x))
	}
	return emit.List(numbers)
}
