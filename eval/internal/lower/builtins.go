package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/value"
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

func (l *lowerer) arguments(b *library.Builtin, args []operand, keywords []string) arguments {
	values, rest := l.bind(b.Signature(), args, keywords)
	return arguments{signature: b.Signature(), values: values, rest: rest}
}

func (l *lowerer) callBuiltin(b *library.Builtin, args []operand, keywords []string) operand {
	switch {
	case b.Pairwise != ops.None && len(args) == 2 && len(keywords) == 0:
		return l.apply(l.row(b.Pairwise), args...)
	case b.Op != nil:
		args = l.arguments(b, args, keywords).values
		if b.Op.Code() == ops.Inv && args[0].array != nil && args[0].array.rank() > 1 {
			l.unsupported("inv of a matrix")
		}
		return l.apply(b.Op, args...)
	}
	lowering := l.lowering(b.Name)
	if lowering == nil {
		l.unsupported(b.Name)
	}
	return lowering(l.arguments(b, args, keywords))
}

// lowering gives nil for a built-in that is left to the interpreter.
func (l *lowerer) lowering(name string) func(arguments) operand {
	if reduce := reduction(name); reduce != nil {
		return func(args arguments) operand {
			r := l.reducer(args)
			return r.result(reduce(r))
		}
	}
	if t, isType := ir.ParseType(name); isType {
		return func(args arguments) operand { return l.conversion(args.get("x"), t) }
	}
	draw := l.maker(name)
	if l.kernel != nil && (name == "rand" || name == "randn") {
		return func(args arguments) operand { return l.drawInKernel(draw, args) }
	}
	for _, compute := range []func(arguments) *array{l.maker(name), l.rearranger(name)} {
		if compute != nil {
			return func(args arguments) operand { return operand{array: compute(args)} }
		}
	}
	switch name {
	case "len":
		return func(args arguments) operand { return operand{number: l.integer(l.array(args.get("x")).dims[0])} }
	case "rank", "ranks":
		return func(arguments) operand {
			ranks := l.Ranks()
			l.refuseUnless(ranks.Start() == nil)
			return l.constant(value.Number(float64(map[string]int{"rank": ranks.Rank(), "ranks": ranks.Size()}[name])))
		}
	case "dtype":
		return func(args arguments) operand { return operand{other: value.Text(l.typeOf(args.get("x")).String())} }
	case "matmul":
		return func(args arguments) operand { return l.matrixProduct(l.array(args.get("a")), l.array(args.get("b"))) }
	case "dot":
		return func(args arguments) operand {
			x, y := l.array(args.get("x")), l.array(args.get("y"))
			l.refuseUnless(x.rank() == 1 && y.rank() == 1)
			return l.matrixProduct(x, y)
		}
	case "randint":
		return l.randomIntegers
	}
	return nil
}

func (l *lowerer) typeOf(x operand) ir.Type {
	if x.array != nil {
		return x.array.typ
	}
	l.refuseUnless(x.number != nil)
	return l.Type(x.number.value)
}

func (l *lowerer) conversion(x operand, t ir.Type) operand {
	l.refuseUnless(!l.typeOf(x).IsComplex() || t.IsComplex() || t == ir.Bool)
	if t == ir.I64 && l.typeOf(x).IsFloat() {
		x = l.fittingI64(x)
	}
	switch {
	case x.array != nil:
		l.refuseUnless(l.Graph().CheckType(t) == nil)
		return operand{array: l.converted(x.array, t)}
	case t == l.typeOf(x) && !l.loop.Maps:
		return x
	}
	return operand{number: l.elementNumber(l.Convert(x.number.value, t))}
}

// constantOf reads an option that decides the form of the code.
func (l *lowerer) constantOf(x operand) int {
	l.refuseUnless(x.number != nil)
	constant, is := l.Constant(l.asInteger(x.number))
	if !is {
		l.refuse("an axis or an option must be written out here")
	}
	return int(constant[0])
}

func (l *lowerer) flag(x operand) bool {
	l.truth(x)
	return l.constantOf(x) != 0
}

// numbers reads one, or a short vector of them.
func (l *lowerer) numbers(x operand) (numbers []operand) {
	if x.array == nil {
		return []operand{x}
	}
	length, known := l.Constant(x.array.dims[0])
	l.refuseUnless(x.array.rank() == 1 && known && length[0] > 0 && length[0] <= ir.MaxRank)
	return l.unpack(x, int(length[0]))
}

// axes reads different axes of something of that rank, counted from 0.
func (l *lowerer) axes(x operand, rank int) (axes []int) {
	for _, each := range l.numbers(x) {
		axis := l.constantOf(each)
		l.refuseUnless(l.typeOf(each) == ir.F64 && axis >= -rank && axis < rank && !slices.Contains(axes, (axis+rank)%rank))
		axes = append(axes, (axis+rank)%rank)
	}
	return axes
}

// lineAxis reads "axis?", which only a vector may leave out.
func (l *lowerer) lineAxis(args arguments, rank int) int {
	if !args.has("axis") {
		l.refuseUnless(rank == 1)
		return 0
	}
	l.refuseUnless(args.get("axis").number != nil)
	return l.axes(args.get("axis"), rank)[0]
}

func (l *lowerer) dtype(args arguments, fallback ir.Type) ir.Type {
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
		l.refuseUnless(x.isNothing())
	}
	t, known := ir.ParseType(name)
	l.refuseUnless(known && l.Graph().CheckType(t) == nil)
	return t
}

// sizes reads a shape, given as numbers or as one vector of them.
func (l *lowerer) sizes(given ...operand) (dims []nest.Reg) {
	if len(given) == 1 {
		given = l.numbers(given[0])
	}
	for _, x := range given {
		dims = append(dims, l.wholeNumber(x))
	}
	return dims
}

func (l *lowerer) newDims(dims ...nest.Reg) []nest.Reg {
	for _, size := range dims {
		l.newLength(l.guardBounds(size, l.Int(largestArray)))
	}
	l.guardSize(dims)
	return dims
}
