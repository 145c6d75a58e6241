package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/internal/mpi"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// arguments are those of a built-in, by parameter.
type arguments struct {
	signature    *value.Signature
	values, rest []operand
	single       bool // the result is a plain number, and so in double precision
}

func (a arguments) get(name string) operand { return a.values[a.signature.Index(name)] }
func (a arguments) has(name string) bool    { return !a.get(name).isNothing() }

func (c *Calls) arguments(b *library.Builtin, args []operand, keywords []string) arguments {
	values, rest := c.bind(b.Signature(), args, keywords)
	return arguments{signature: b.Signature(), values: values, rest: rest}
}

func (c *Calls) callBuiltin(b *library.Builtin, args []operand, keywords []string) operand {
	switch {
	case b.Pairwise != ops.None && len(args) == 2 && len(keywords) == 0:
		return c.operators.apply(c.row(b.Pairwise), args...)
	case b.Op != nil:
		args = c.arguments(b, args, keywords).values
		if b.Op.Code() == ops.Inv && args[0].array != nil && args[0].array.rank() > 1 {
			c.unsupported("inv of a matrix")
		}
		return c.operators.apply(b.Op, args...)
	}
	lowering := c.lowering(b.Name)
	if lowering == nil {
		c.unsupported(b.Name)
	}
	return lowering(c.arguments(b, args, keywords))
}

// supports reports whether some calls of a built-in can be lowered.
func (c *Calls) supports(b *library.Builtin) bool { return b.Op != nil || c.lowering(b.Name) != nil }

// lowering gives nil for a built-in that is left to the interpreter.
func (c *Calls) lowering(name string) func(arguments) operand {
	if reduce := reduction(name); reduce != nil {
		return func(args arguments) operand {
			r := c.reducer(args)
			return r.result(reduce(r))
		}
	}
	if t, isType := ir.ParseType(name); isType {
		return func(args arguments) operand { return c.operators.conversion(args.get("x"), t) }
	}
	draw := c.maker(name)
	if c.inKernel && (name == "rand" || name == "randn") {
		return func(args arguments) operand { return c.drawInKernel(draw, args) }
	}
	for _, compute := range []func(arguments) *array{c.maker(name), c.rearranger(name)} {
		if compute != nil {
			return func(args arguments) operand { return operand{array: compute(args)} }
		}
	}
	switch name {
	case "len":
		return func(args arguments) operand {
			return operand{number: c.numbers.integer(c.arrays.array(args.get("x")).dims[0])}
		}
	case "rank", "ranks":
		return func(arguments) operand {
			ranks := c.ranks()
			c.refuseUnless(ranks.Start() == nil)
			return c.numbers.constant(value.Number(float64(map[string]int{"rank": ranks.Rank(), "ranks": ranks.Size()}[name])))
		}
	case "dtype":
		return func(args arguments) operand {
			return operand{other: value.Text(c.numbers.typeOf(args.get("x")).String())}
		}
	case "matmul":
		return func(args arguments) operand {
			return c.operators.matrixProduct(c.arrays.array(args.get("a")), c.arrays.array(args.get("b")))
		}
	case "dot":
		return func(args arguments) operand {
			x, y := c.arrays.array(args.get("x")), c.arrays.array(args.get("y"))
			c.refuseUnless(x.rank() == 1 && y.rank() == 1)
			return c.operators.matrixProduct(x, y)
		}
	case "randint":
		return c.randomIntegers
	}
	return nil
}

func (e *Numbers) typeOf(x operand) ir.Type {
	if x.array != nil {
		return x.array.typ
	}
	e.refuseUnless(x.number != nil)
	return e.Type(x.number.value)
}

func (e *Operators) conversion(x operand, t ir.Type) operand {
	e.refuseUnless(!e.numbers.typeOf(x).IsComplex() || t.IsComplex() || t == ir.Bool)
	if t == ir.I64 && e.numbers.typeOf(x).IsFloat() {
		x = e.fittingI64(x)
	}
	switch {
	case x.array != nil:
		e.refuseUnless(e.graph.CheckType(t) == nil)
		return operand{array: e.arrays.converted(x.array, t)}
	case t == e.numbers.typeOf(x) && !e.maps:
		return x
	}
	return operand{number: e.numbers.elementNumber(e.Convert(x.number.value, t))}
}

// constantOf reads an option that decides the form of the code.
func (c *Calls) constantOf(x operand) int {
	c.refuseUnless(x.number != nil)
	constant, is := c.Constant(c.numbers.asInteger(x.number))
	if !is {
		c.refuse("an axis or an option must be written out here")
	}
	return int(constant[0])
}

func (c *Calls) flag(x operand) bool {
	c.numbers.truth(x)
	return c.constantOf(x) != 0
}

// numberList reads one, or a short vector of them.
func (c *Calls) numberList(x operand) (numbers []operand) {
	if x.array == nil {
		return []operand{x}
	}
	length, known := c.Constant(x.array.dims[0])
	c.refuseUnless(x.array.rank() == 1 && known && length[0] > 0 && length[0] <= ir.MaxRank)
	return c.subscripts.unpack(x, int(length[0]))
}

// axes reads different axes of something of that rank, counted from 0.
func (c *Calls) axes(x operand, rank int) (axes []int) {
	for _, each := range c.numberList(x) {
		axis := c.constantOf(each)
		c.refuseUnless(c.numbers.typeOf(each) == ir.F64 && axis >= -rank && axis < rank && !slices.Contains(axes, (axis+rank)%rank))
		axes = append(axes, (axis+rank)%rank)
	}
	return axes
}

// lineAxis reads "axis?", which only a vector may leave out.
func (c *Calls) lineAxis(args arguments, rank int) int {
	if !args.has("axis") {
		c.refuseUnless(rank == 1)
		return 0
	}
	c.refuseUnless(args.get("axis").number != nil)
	return c.axes(args.get("axis"), rank)[0]
}

func (c *Calls) dtype(args arguments, fallback ir.Type) ir.Type {
	x, name := args.get("dtype"), fallback.String()
	if args.single && x.isNothing() {
		return ir.F64
	}
	switch x.other.Kind {
	case value.StringKind:
		name = x.other.Text()
	case value.FunctionKind:
		name = x.other.Function().Name
	default:
		c.refuseUnless(x.isNothing())
	}
	t, known := ir.ParseType(name)
	c.refuseUnless(known && c.graph.CheckType(t) == nil)
	return t
}

// sizes reads a shape, given as numbers or as one vector of them.
func (c *Calls) sizes(given ...operand) (dims []nest.Reg) {
	if len(given) == 1 {
		given = c.numberList(given[0])
	}
	for _, x := range given {
		dims = append(dims, c.numbers.wholeNumber(x))
	}
	return dims
}

func (c *Calls) newDims(dims ...nest.Reg) []nest.Reg {
	for _, size := range dims {
		c.newLength(c.subscripts.guardBounds(size, c.Int(largestArray)))
	}
	c.guardSize(dims)
	return dims
}

// Calls lowers calls of built-ins.
type Calls struct {
	*Builder
	numbers    *Numbers
	arrays     *Arrays
	subscripts *Subscripts
	operators  *Operators
	random     Random
	ranks      func() *mpi.World
}

// Random hands out the script's random streams.
type Random interface {
	// nextStream is for an array of some dims, whose elements take the positions from first on.
	nextStream(dims []nest.Reg) (seed, stream, first nest.Reg)
}

// newCalls takes parts that write with one builder.
func newCalls(numbers *Numbers, arrays *Arrays, subscripts *Subscripts, operators *Operators, random Random, ranks func() *mpi.World) *Calls {
	return &Calls{Builder: numbers.Builder, numbers: numbers, arrays: arrays, subscripts: subscripts, operators: operators, random: random, ranks: ranks}
}
