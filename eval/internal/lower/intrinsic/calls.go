// Package intrinsic lowers calls of the built-ins, from operands to operands. Like package emit, on which it is built, it
// knows nothing of a script's variables, frames or loops.
//
// [Calls] finds the lowering of a built-in by its name, and gives it the call's [Arguments]. An elementwise operation
// needs none of its own. [Random] is where the caller keeps count of random streams.
package intrinsic

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/mpi"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Calls lowers calls of built-ins.
type Calls struct {
	*emit.Builder
	numbers    *emit.Numbers
	arrays     *emit.Arrays
	subscripts *emit.Subscripts
	operators  *emit.Operators
	random     Random
	ranks      func() *mpi.World
}

// New takes parts that write with one builder.
func New(numbers *emit.Numbers, arrays *emit.Arrays, subscripts *emit.Subscripts, operators *emit.Operators, random Random, ranks func() *mpi.World) *Calls {
	return &Calls{Builder: numbers.Builder, numbers: numbers, arrays: arrays, subscripts: subscripts, operators: operators, random: random, ranks: ranks}
}

// Arguments are those of a built-in, by parameter.
type Arguments struct {
	signature    *value.Signature
	values, rest []emit.Operand
	drawnType    ir.Type // if it is a float, it stands in for the default one
}

func (a Arguments) get(name string) emit.Operand { return a.values[a.signature.Index(name)] }
func (a Arguments) has(name string) bool         { return !a.get(name).IsNothing() }

// Arguments binds those of a call to the parameters of a built-in.
func (c *Calls) Arguments(b *builtin.Builtin, args []emit.Operand, keywords []string) Arguments {
	values, rest := c.Bind(b.Signature(), args, keywords)
	return Arguments{signature: b.Signature(), values: values, rest: rest}
}

// Bind puts each argument in its parameter's place, and gives those that have none.
func (c *Calls) Bind(s *value.Signature, args []emit.Operand, keywords []string) (bound, rest []emit.Operand) {
	unnamed := len(args) - len(keywords)
	c.RefuseUnless(unnamed <= s.Positional || s.Variadic)
	bound = make([]emit.Operand, len(s.Parameters))
	rest = args[copy(bound[:s.Positional], args[:unnamed]):unnamed]
	for k, name := range keywords {
		i := s.Index(name)
		c.RefuseUnless(i >= 0 && bound[i].IsNothing())
		bound[i] = args[unnamed+k]
	}
	for i, p := range s.Parameters {
		if bound[i].IsNothing() || (bound[i].IsLeftOut() && s.DropsNone && p.Optional) {
			c.RefuseUnless(p.Optional)
			bound[i] = c.numbers.Literal(p.Fallback)
		}
	}
	return bound, rest
}

// Call lowers a call of a built-in, or refuses it.
func (c *Calls) Call(b *builtin.Builtin, args []emit.Operand, keywords []string) emit.Operand {
	switch {
	case b.Pairwise != ops.None && len(args) == 2 && len(keywords) == 0:
		return c.operators.Compute(c.Row(b.Pairwise), args...)
	case b.Op != nil:
		args = c.Arguments(b, args, keywords).values
		if b.Op.Code() == ops.Inv && args[0].Array != nil && args[0].Array.Rank() > 1 {
			c.Unsupported("inv of a matrix")
		}
		return c.operators.Compute(b.Op, args...)
	}
	lowering := c.lowering(b.Name)
	if lowering == nil {
		c.Unsupported(b.Name)
	}
	return lowering(c.Arguments(b, args, keywords))
}

// Property lowers x.name for a number or an array. It refuses a name that is none of builtin.Properties.
func (c *Calls) Property(x emit.Operand, name string, function *builtin.Builtin) emit.Operand {
	c.RefuseUnless(slices.Contains(builtin.Properties(), name) && emit.AreNumeric([]emit.Operand{x}))
	var dims []nest.Reg
	if x.Array != nil && function == nil {
		dims = c.arrays.Compact(x).Dims
	}
	switch {
	case name == "size":
		return emit.Operand{Number: c.numbers.Integer(c.Size(dims))}
	case name == "ndim":
		return c.numbers.Literal(value.Number(float64(len(dims))))
	case name == "T" && x.Array == nil:
		return x
	}
	return c.Call(function, []emit.Operand{x}, nil)
}

// Supports reports whether some calls of a built-in can be lowered.
func (c *Calls) Supports(b *builtin.Builtin) bool { return b.Op != nil || c.lowering(b.Name) != nil }

// lowering gives nil for a built-in that is left to the interpreter.
func (c *Calls) lowering(name string) func(Arguments) emit.Operand {
	if reduce := reduction(name); reduce != nil {
		return func(args Arguments) emit.Operand {
			r := c.reducer(args)
			return r.result(reduce(r))
		}
	}
	if t, isType := ir.ParseType(name); isType {
		return func(args Arguments) emit.Operand { return c.operators.Conversion(args.get("x"), t) }
	}
	draw := c.maker(name)
	switch name {
	case "rand", "randn":
		return func(args Arguments) emit.Operand { return c.drawSized(draw, args) }
	case "rand_like", "randn_like":
		return func(args Arguments) emit.Operand { return c.drawLike(c.maker(strings.TrimSuffix(name, "_like")), args) }
	case "zeros_like", "ones_like":
		return func(args Arguments) emit.Operand {
			return c.filledLike(args, c.numbers.Literal(value.Bool(name == "ones_like")))
		}
	case "full_like":
		return func(args Arguments) emit.Operand { return c.filledLike(args, args.get("s")) }
	}
	for _, compute := range []func(Arguments) *emit.Array{c.maker(name), c.rearranger(name)} {
		if compute != nil {
			return func(args Arguments) emit.Operand { return emit.Operand{Array: compute(args)} }
		}
	}
	switch name {
	case "len":
		return func(args Arguments) emit.Operand {
			return emit.Operand{Number: c.numbers.Integer(c.arrays.Compact(args.get("x")).Dims[0])}
		}
	case "rank", "ranks":
		return func(Arguments) emit.Operand {
			ranks := c.ranks()
			c.RefuseUnless(ranks.Start() == nil)
			return c.numbers.Literal(value.Number(float64(map[string]int{"rank": ranks.Rank(), "ranks": ranks.Size()}[name])))
		}
	case "dtype":
		return func(args Arguments) emit.Operand {
			return emit.Operand{Other: value.Text(c.numbers.TypeOf(args.get("x")).String())}
		}
	case "matmul":
		return func(args Arguments) emit.Operand {
			return c.operators.MatrixProduct(c.arrays.Compact(args.get("a")), c.arrays.Compact(args.get("b")))
		}
	case "dot":
		return func(args Arguments) emit.Operand {
			x, y := c.arrays.Compact(args.get("x")), c.arrays.Compact(args.get("y"))
			c.RefuseUnless(x.Rank() == 1 && y.Rank() == 1)
			return c.operators.MatrixProduct(x, y)
		}
	case "randint":
		return c.randomIntegers
	}
	return nil
}
