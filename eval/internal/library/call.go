package library

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Call is a built-in's view of its arguments. Its methods check an argument, by parameter name, and
// on a fault do not return: they stop the program with an error that names the built-in.
type Call struct {
	ctx       *Context
	at        *value.CallSite
	signature *value.Signature
	Args      []value.Value // by parameter; undefined if left out with no default
	given     []value.Value // as they came
	rest      []value.Value // what "values..." collects
	extra     *value.Table  // what "name=..." collects
	mask      *graph.Array  // see Context.reducePicked
}

func (c *Call) fail(format string, args ...any) { c.check(fmt.Errorf(format, args...)) }

func (c *Call) check(err error) {
	if err != nil && !strings.HasPrefix(err.Error(), c.signature.Name+": ") {
		err = fmt.Errorf("%s: %w", c.signature.Name, err)
	}
	c.at.Check(err)
}

// arrayResult and result turn the results of a call of package gpu into a value.
func (c *Call) arrayResult(a *graph.Array, err error) value.Value { return c.result(graph.Of(a), err) }

func (c *Call) result(v graph.Value, err error) value.Value {
	c.check(err)
	return value.FromDevice(v)
}

// apply applies an elementwise operation.
func (c *Call) apply(code ops.Code, operands ...value.Value) value.Value {
	return value.Apply(c.ctx.Device, c.at.Site, c.ctx.Device.Table().Row(code), operands...)
}

func (c *Call) arg(name string) value.Value { return c.Args[c.signature.Index(name)] }

func (c *Call) has(name string) bool { return c.arg(name).Kind != value.UndefinedKind }

// want gives an argument if it is acceptable; wanted says what would be.
func (c *Call) want(name, wanted string, acceptable bool) value.Value {
	x := c.arg(name)
	if !acceptable {
		c.fail("%s must be %s, not %s", name, wanted, x.Describe())
	}
	return x
}

func (c *Call) array(name string) *graph.Array {
	return c.want(name, "an array", c.arg(name).Kind == value.ArrayKind).Array()
}

func (c *Call) numeric(name string) value.Value {
	return c.want(name, "a number or an array", c.arg(name).IsNumeric())
}

// scalar accepts a real or complex number, or a bool.
func (c *Call) scalar(name string) graph.Number {
	return c.want(name, "a number", c.arg(name).IsScalar()).Operand().Number
}

func (c *Call) real(name string) float64 {
	return c.want(name, "a real number", c.arg(name).IsReal()).Re
}

func (c *Call) whole(name string) int {
	return value.WholeNumber(c.at.Site, c.signature.Name+": "+name, c.arg(name))
}

func (c *Call) flag(name string) bool {
	return c.want(name, "true or false", c.arg(name).Kind == value.BoolKind).Re != 0
}

func (c *Call) text(name string) string {
	return c.want(name, "a string", c.arg(name).Kind == value.StringKind).Text()
}

// arrayOrNumber accepts a number too, as a vector of one element.
func (c *Call) arrayOrNumber(name string) *graph.Array { return c.asArray(c.numeric(name)) }

func (c *Call) asArray(x value.Value) *graph.Array {
	if x.IsScalar() {
		x = value.ArrayOf(c.ctx.Device, c.at.Site, []int{1}, []value.Value{x})
	}
	return x.Array()
}

// axis reads the parameter "axis?" as an axis of a, counted from 0. Left out, it is gpu.AllAxes.
func (c *Call) axis(a *graph.Array) int {
	if !c.has("axis") {
		return graph.AllAxes
	}
	return c.axisAmong(c.whole("axis"), a.Rank(), value.OfArray(a).Describe)
}

// axisAmong counts an axis from 0, in something of that rank.
func (c *Call) axisAmong(axis, rank int, describe func() string) int {
	if axis < -rank || axis >= rank {
		c.fail("there is no axis %d in %s", axis, describe())
	}
	return (axis + rank) % rank
}

// axes reads one axis of a, or a vector of different ones.
func (c *Call) axes(name string, a *graph.Array) []int {
	return c.axesAmong(c.wholes(name, ir.MaxRank), a.Rank(), value.OfArray(a).Describe)
}

func (c *Call) axesAmong(axes []int, rank int, describe func() string) []int {
	for i, axis := range axes {
		axes[i] = c.axisAmong(axis, rank, describe)
		if slices.Contains(axes[:i], axes[i]) {
			c.fail("axis %d is named twice", axes[i])
		}
	}
	return axes
}

// wholes reads a whole number, or a small array of them in row-major order.
func (c *Call) wholes(name string, most int) []int {
	x := c.arg(name)
	if x.Kind != value.ArrayKind {
		return []int{c.whole(name)}
	}
	c.want(name, fmt.Sprintf("1 to %d whole numbers", most), x.Array().Size() > 0 && x.Array().Size() <= most)
	var numbers []int
	for item := range value.Items(c.at.Site, value.OfArray(c.flat(x.Array()))) {
		numbers = append(numbers, value.WholeNumber(c.at.Site, c.signature.Name+": "+name, item))
	}
	return numbers
}

// count reads a whole number that is not negative.
func (c *Call) count(name string) int {
	n := c.whole(name)
	c.want(name, "0 or more", n >= 0)
	return n
}

// oneOf reads a string that must be among the choices.
func (c *Call) oneOf(name string, choices ...string) string {
	return c.want(name, `"`+strings.Join(choices, `" or "`)+`"`, slices.Contains(choices, c.text(name))).Text()
}

func (c *Call) vector(name string) *graph.Array {
	return c.want(name, "a vector", c.array(name).Rank() == 1).Array()
}

// matrices accepts a matrix, or a batch of them.
func (c *Call) matrices(name string) *graph.Array {
	return c.want(name, "a matrix", c.arg(name).Kind == value.ArrayKind && c.array(name).Rank() > 1).Array()
}

// dtype reads the parameter "dtype?", which is a type's name or its conversion function.
func (c *Call) dtype(fallback ir.Type) ir.Type {
	var name string
	switch x := c.arg("dtype"); x.Kind {
	case value.UndefinedKind:
		return fallback
	case value.StringKind:
		name = x.Text()
	case value.FunctionKind:
		name = x.Function().Name
	}
	t, known := ir.ParseType(name)
	c.want("dtype", `"f64", "f32", "c128", "c64", "i64" or "bool"`, known)
	return t
}

// sizes reads a shape, given as numbers or as one vector of them.
func (c *Call) sizes(given ...value.Value) []int {
	if len(given) == 1 && given[0].Kind == value.ArrayKind {
		if a := given[0].Array(); a.Rank() > 1 || a.Size() > ir.MaxRank {
			c.fail("a shape is a vector of 1 to %d sizes, not %s; shape(x) gives one", ir.MaxRank, given[0].Describe())
		}
		given = value.Unpack(c.at.Site, given[0], given[0].Array().Size())
	}
	if len(given) == 0 || len(given) > ir.MaxRank {
		c.fail("give 1 to %d sizes, not %d", ir.MaxRank, len(given))
	}
	sizes := make([]int, len(given))
	for i, size := range given {
		sizes[i] = value.WholeNumber(c.at.Site, c.signature.Name+": a size", size)
	}
	return sizes
}

// strings accepts a list of strings.
func (c *Call) strings(name string) []string {
	return c.want(name, "a list of strings", c.isText(name)).List().Strings(c.at.Site)
}

// stringOrStrings accepts one string too.
func (c *Call) stringOrStrings(name string) []string {
	if x := c.arg(name); x.Kind == value.StringKind {
		return []string{x.Text()}
	}
	return c.strings(name)
}

func (c *Call) isText(name string) bool {
	return c.arg(name).Kind == value.ListKind && c.arg(name).List().IsText()
}

// coded accepts a list of strings, or a string as a list of one.
func (c *Call) coded(name string) value.Coded {
	if x := c.arg(name); x.Kind == value.StringKind {
		return value.Encode(c.ctx.Device, c.at.Site, []string{x.Text()})
	}
	coded, ok := value.AsCoded(c.ctx.Device, c.at.Site, c.arg(name))
	c.want(name, "a string or a list of strings", ok)
	return coded
}

// keys accepts an array, or for a list of strings gives its codes, which are in the same order.
func (c *Call) keys(name string) *graph.Array {
	if c.isText(name) {
		return c.coded(name).Codes
	}
	return c.array(name)
}

// set replaces an argument.
func (c *Call) set(name string, x value.Value) { c.Args[c.signature.Index(name)] = x }

// require stops unless ok, which has the shape of the real values x, is true everywhere. It names the first that fails.
func (c *Call) require(x, ok value.Value, rule string) {
	if text, found := value.Offender(c.at.Site, x, ok); found {
		c.fail("%s, found %s", rule, text)
	}
}

// lineAxis reads "axis?" for a function that works along one axis, which only a vector may leave out.
func (c *Call) lineAxis(a *graph.Array) int {
	if !c.has("axis") && a.Rank() > 1 {
		c.fail("%s needs axis=, as in axis=0 for down the columns or axis=-1 for along the rows", value.OfArray(a).Describe())
	}
	return max(c.axis(a), 0)
}

func (c *Call) function(name string) *value.Function {
	return c.want(name, "a function", c.arg(name).Kind == value.FunctionKind).Function()
}

func (c *Call) bounded(container value.Value) value.Value {
	c.check(container.CheckNesting())
	return container
}

// callBack calls the script's function.
func (c *Call) callBack(fn *value.Function, args ...value.Value) value.Value {
	return c.ctx.Program.Call(&value.CallSite{Site: c.at.Site}, fn, args).Settled()
}

func isText(x value.Value) bool { return x.Kind == value.ListKind && x.List().IsText() }

// poll fails if the program has been interrupted.
func (c *Call) poll() {
	if ir.Stopped(c.ctx.Device.Interrupted()) {
		c.check(ir.ErrInterrupted)
	}
}
