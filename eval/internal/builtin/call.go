package builtin

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Call is a built-in's view of its arguments. Its methods check an argument, by parameter name, and
// on a fault do not return: they stop the program with an error that names the built-in.
type Call struct {
	Ctx       *Context
	At        *value.CallSite
	Signature *value.Signature
	Args      []value.Value // by parameter; undefined if left out with no default
	Given     []value.Value // as they came
	Rest      []value.Value // what "values..." collects
	Extra     *value.Table  // what "name=..." collects
}

func (c *Call) Fail(format string, args ...any) { c.Check(fmt.Errorf(format, args...)) }

func (c *Call) Check(err error) {
	if err != nil && !strings.HasPrefix(err.Error(), c.Signature.Name+": ") {
		err = fmt.Errorf("%s: %w", c.Signature.Name, err)
	}
	c.At.Check(err)
}

// ArrayResult and Result turn the results of a call of package gpu into a value.
func (c *Call) ArrayResult(a *graph.Array, err error) value.Value { return c.Result(graph.Of(a), err) }

func (c *Call) Result(v graph.Value, err error) value.Value {
	c.Check(err)
	return value.FromDevice(v)
}

// Apply applies an elementwise operation.
func (c *Call) Apply(code ops.Code, operands ...value.Value) value.Value {
	return value.Apply(c.Ctx.Device, c.At.Site, c.Ctx.Device.Table().Row(code), operands...)
}

func (c *Call) Arg(name string) value.Value { return c.Args[c.Signature.Index(name)] }

func (c *Call) Has(name string) bool { return c.Arg(name).Kind != value.UndefinedKind }

// Want gives an argument if it is acceptable; wanted says what would be.
func (c *Call) Want(name, wanted string, acceptable bool) value.Value {
	x := c.Arg(name)
	if !acceptable {
		hint := fault.ArgumentHint(c.Signature.Name, name)
		if x.Kind == value.SparseKind {
			hint = value.OperandHint(x)
		}
		c.Fail("%s must be %s, not %s%s", name, wanted, x.Describe(), hint)
	}
	return x
}

func (c *Call) Array(name string) *graph.Array {
	return c.Want(name, "an array", c.Arg(name).Kind == value.ArrayKind).Array()
}

func (c *Call) Numeric(name string) value.Value {
	return c.Want(name, "a number or an array", c.Arg(name).IsNumeric())
}

// Scalar accepts a real or complex number, or a bool.
func (c *Call) Scalar(name string) graph.Number {
	return c.Want(name, "a number", c.Arg(name).IsScalar()).Operand().Number
}

func (c *Call) Real(name string) float64 {
	return c.Want(name, "a real number", c.Arg(name).IsReal()).Re
}

func (c *Call) Whole(name string) int {
	return c.WholeNumber(name, c.Arg(name))
}

// WholeNumber is Whole for any value, which what names in an error.
func (c *Call) WholeNumber(what string, x value.Value) int {
	if n := int(x.Re); x.Kind == value.NumberKind && float64(n) == x.Re && math.Abs(x.Re) <= value.WholeBound {
		return n
	}
	return value.WholeNumber(c.At.Site, c.Signature.Name+": "+what, x)
}

func (c *Call) Flag(name string) bool {
	return c.Want(name, "true or false", c.Arg(name).Kind == value.BoolKind).Re != 0
}

func (c *Call) Text(name string) string {
	return c.Want(name, "a string", c.Arg(name).Kind == value.StringKind).Text()
}

// ArrayOrNumber accepts a number too, as a vector of one element.
func (c *Call) ArrayOrNumber(name string) *graph.Array { return c.AsArray(c.Numeric(name)) }

func (c *Call) AsArray(x value.Value) *graph.Array {
	if x.IsScalar() {
		x = value.ArrayOf(c.Ctx.Device, c.At.Site, []int{1}, []value.Value{x})
	}
	return x.Array()
}

// Axis reads the parameter "axis?" as an axis of a, counted from 0. Left out, it is gpu.AllAxes.
func (c *Call) Axis(a *graph.Array) int {
	if !c.Has("axis") {
		return graph.AllAxes
	}
	return c.AxisAmong(c.Whole("axis"), a.Rank(), value.OfArray(a).Describe)
}

// AxisAmong counts an axis from 0, in something of that rank.
func (c *Call) AxisAmong(axis, rank int, describe func() string) int {
	if axis < -rank || axis >= rank {
		c.Fail("there is no axis %d in %s", axis, describe())
	}
	return (axis + rank) % rank
}

// Axes reads one axis of a, or a vector of different ones.
func (c *Call) Axes(name string, a *graph.Array) []int {
	return c.AxesAmong(c.Wholes(name, c.Arg(name), ir.MaxRank), a.Rank(), value.OfArray(a).Describe)
}

func (c *Call) AxesAmong(axes []int, rank int, describe func() string) []int {
	for i, axis := range axes {
		axes[i] = c.AxisAmong(axis, rank, describe)
		if slices.Contains(axes[:i], axes[i]) {
			c.Fail("axis %d is named twice", axes[i])
		}
	}
	return axes
}

// Wholes reads a whole number, a short list of them, or a small array of them in row-major order.
func (c *Call) Wholes(name string, x value.Value, most int) []int {
	items := x
	if x.Kind == value.ArrayKind {
		items = value.OfArray(c.Flat(x.Array()))
	}
	count, hasItems := items.Length()
	if !hasItems {
		return []int{c.WholeNumber(name, x)}
	}
	if count == 0 || count > most {
		c.Fail("%s must be 1 to %d whole numbers, not %s", name, most, x.Describe())
	}
	numbers := make([]int, 0, count)
	for item := range value.Items(c.At.Site, items) {
		numbers = append(numbers, c.WholeNumber(name, item))
	}
	return numbers
}

// Count reads a whole number that is not negative.
func (c *Call) Count(name string) int {
	n := c.Whole(name)
	c.Want(name, "0 or more", n >= 0)
	return n
}

// OneOf reads a string that must be among the choices.
func (c *Call) OneOf(name string, choices ...string) string {
	return c.Want(name, `"`+strings.Join(choices, `" or "`)+`"`, slices.Contains(choices, c.Text(name))).Text()
}

func (c *Call) Vector(name string) *graph.Array {
	return c.Want(name, "a vector", c.Array(name).Rank() == 1).Array()
}

// Matrices accepts a matrix, or a batch of them.
func (c *Call) Matrices(name string) *graph.Array {
	return c.Want(name, "a matrix", c.Arg(name).Kind == value.ArrayKind && c.Array(name).Rank() > 1).Array()
}

// Dtype reads the parameter "dtype?", which is a type's name or its conversion function.
func (c *Call) Dtype(fallback ir.Type) ir.Type {
	var name string
	switch x := c.Arg("dtype"); x.Kind {
	case value.UndefinedKind:
		return fallback
	case value.StringKind:
		name = x.Text()
	case value.FunctionKind:
		name = x.Function().Name
	}
	t, known := ir.ParseType(name)
	c.Want("dtype", `"f64", "f32", "c128", "c64", "i64" or "bool"`, known)
	return t
}

// Sizes reads a shape, given as numbers or as one vector or list of them.
func (c *Call) Sizes(given ...value.Value) []int {
	if len(given) == 1 && given[0].Kind == value.ListKind {
		return c.Sizes(given[0].List().Items(c.At.Site)...)
	}
	if len(given) == 1 && given[0].Kind == value.ArrayKind {
		if a := given[0].Array(); a.Rank() > 1 || a.Size() > ir.MaxRank {
			c.Fail("a shape is a vector of 1 to %d sizes, not %s; shape(x) gives one", ir.MaxRank, given[0].Describe())
		}
		given = value.Unpack(c.At.Site, given[0], given[0].Array().Size())
	}
	if len(given) == 0 || len(given) > ir.MaxRank {
		c.Fail("give 1 to %d sizes, not %d", ir.MaxRank, len(given))
	}
	sizes := make([]int, len(given))
	for i, size := range given {
		if size.Kind == value.ArrayKind && size.Array().Size() == 0 {
			c.Fail("a size must be a whole number, not []; reshape works out one that is -1")
		}
		if size.Kind == value.FunctionKind && slices.Contains(c.Signature.ParameterNames(), "dtype") {
			c.Fail("a size must be a whole number, not %s; a type is given by name, as in dtype=i64", size.Describe())
		}
		sizes[i] = c.WholeNumber("a size", size)
	}
	return sizes
}

// Strings accepts a list of strings.
func (c *Call) Strings(name string) []string {
	return c.Want(name, "a list of strings", c.IsText(name)).List().Strings(c.At.Site)
}

// StringOrStrings accepts one string too.
func (c *Call) StringOrStrings(name string) []string {
	if x := c.Arg(name); x.Kind == value.StringKind {
		return []string{x.Text()}
	}
	return c.Strings(name)
}

func (c *Call) IsText(name string) bool { return c.Arg(name).IsText() }

// Coded accepts a list of strings, or a string as a list of one.
func (c *Call) Coded(name string) value.Coded {
	if x := c.Arg(name); x.Kind == value.StringKind {
		return value.Encode(c.Ctx.Device, c.At.Site, []string{x.Text()})
	}
	coded, ok := value.AsCoded(c.Ctx.Device, c.At.Site, c.Arg(name))
	c.Want(name, "a string or a list of strings", ok)
	return coded
}

// Keys accepts an array, or for a list of strings gives its codes, which are in the same order.
func (c *Call) Keys(name string) *graph.Array {
	if c.IsText(name) {
		return c.Coded(name).Codes
	}
	return c.Array(name)
}

// Set replaces an argument.
func (c *Call) Set(name string, x value.Value) { c.Args[c.Signature.Index(name)] = x }

// Require stops unless ok, which has the shape of the real values x, is true everywhere. It names the first that fails.
func (c *Call) Require(x, ok value.Value, rule string) {
	if text, found := value.Offender(c.At.Site, x, ok); found {
		c.Fail("%s, found %s", rule, text)
	}
}

// LineAxis reads "axis?" for a function that works along one axis, which only a vector may leave out.
func (c *Call) LineAxis(a *graph.Array) int {
	if !c.Has("axis") && a.Rank() > 1 {
		c.Fail("%s needs axis=, as in axis=0 for down the columns or axis=-1 for along the rows", value.OfArray(a).Describe())
	}
	return max(c.Axis(a), 0)
}

func (c *Call) Function(name string) *value.Function {
	return c.Want(name, "a function", c.Arg(name).Kind == value.FunctionKind).Function()
}

func (c *Call) Bounded(container value.Value) value.Value {
	c.Check(container.CheckNesting())
	return container
}

// CallBack calls the script's function.
func (c *Call) CallBack(fn *value.Function, args ...value.Value) value.Value {
	return c.Ctx.Program.Call(&value.CallSite{Site: c.At.Site}, fn, args).Settled()
}

// Builtin calls another built-in, whose last arguments have the given names.
func (c *Call) Builtin(name string, keywords []string, args ...value.Value) value.Value {
	return c.Ctx.Builtin(c.At.Site, name, keywords, args...)
}

// Poll fails if the program has been interrupted.
func (c *Call) Poll() {
	if ir.Stopped(c.Ctx.Device.Interrupted()) {
		c.Check(ir.ErrInterrupted)
	}
}
