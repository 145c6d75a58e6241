package eval

import (
	"fmt"
	"strings"

	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/internal/ops"
)

// call is a built-in's view of its arguments. Its methods check an argument, by parameter name, and
// on a fault do not return: they stop the program with an error that names the built-in.
type call struct {
	in        *Interpreter
	at        *callSite
	signature *signature
	args      []value // by parameter; undefined if left out with no default
	rest      []value // what "values..." collects
	extra     *table  // what "name=..." collects
}

func (c *call) fail(format string, args ...any) { c.check(fmt.Errorf(format, args...)) }

func (c *call) check(err error) {
	if err != nil && !strings.HasPrefix(err.Error(), c.signature.name+": ") {
		err = fmt.Errorf("%s: %w", c.signature.name, err)
	}
	c.at.check(err)
}

// arrayResult and result turn the results of a call of package gpu into a value.
func (c *call) arrayResult(a *gpu.Array, err error) value { return c.result(gpu.Of(a), err) }

func (c *call) result(v gpu.Value, err error) value {
	c.check(err)
	return fromDevice(v)
}

// apply applies an elementwise operation.
func (c *call) apply(code ops.Code, operands ...value) value {
	return c.in.apply(c.at.site, c.in.graph().Table().Row(code), operands...)
}

func (c *call) arg(name string) value { return c.args[c.signature.index(name)] }

func (c *call) has(name string) bool { return c.arg(name).kind != undefinedKind }

// want gives an argument if it is acceptable; wanted says what would be.
func (c *call) want(name, wanted string, acceptable bool) value {
	x := c.arg(name)
	if !acceptable {
		c.fail("%s must be %s, not %s", name, wanted, x.describe())
	}
	return x
}

func (c *call) array(name string) *gpu.Array {
	return c.want(name, "an array", c.arg(name).kind == arrayKind).array()
}

func (c *call) numeric(name string) value {
	return c.want(name, "a number or an array", c.arg(name).isNumeric())
}

// scalar accepts a real or complex number, or a bool.
func (c *call) scalar(name string) gpu.Number {
	return c.want(name, "a number", c.arg(name).isScalar()).operand().Number
}

func (c *call) real(name string) float64 {
	return c.want(name, "a real number", c.arg(name).isReal()).re
}

func (c *call) whole(name string) int { return c.at.whole(c.signature.name+": "+name, c.arg(name)) }

func (c *call) flag(name string) bool {
	return c.want(name, "true or false", c.arg(name).kind == boolKind).re != 0
}

func (c *call) text(name string) string {
	return c.want(name, "a string", c.arg(name).kind == stringKind).text()
}

// arrayOrNumber accepts a number too, as a vector of one element.
func (c *call) arrayOrNumber(name string) *gpu.Array {
	x := c.numeric(name)
	if x.isScalar() {
		x = c.in.arrayOf(c.at.site, []int{1}, []value{x})
	}
	return x.array()
}

// axis reads the parameter "axis?" as an axis of a, counted from 0. Left out, it is gpu.AllAxes.
func (c *call) axis(a *gpu.Array) int {
	if !c.has("axis") {
		return gpu.AllAxes
	}
	axis := c.whole("axis")
	if axis < -a.Rank() || axis >= a.Rank() {
		c.fail("there is no axis %d in %s", axis, arrayValue(a).describe())
	}
	return (axis + a.Rank()) % a.Rank()
}

// dtype reads the parameter "dtype?", which is a type's name or its conversion function.
func (c *call) dtype(fallback ir.Type) ir.Type {
	var name string
	switch x := c.arg("dtype"); x.kind {
	case undefinedKind:
		return fallback
	case stringKind:
		name = x.text()
	case functionKind:
		name = x.function().signature().name
	}
	t, known := ir.ParseType(name)
	c.want("dtype", `"f64", "f32", "c128", "c64", "i64" or "bool"`, known)
	return t
}

// sizes reads a shape, given as numbers or as one vector of them.
func (c *call) sizes(given ...value) []int {
	if len(given) == 1 && given[0].kind == arrayKind {
		if a := given[0].array(); a.Rank() > 1 || a.Size() > ir.MaxRank {
			c.fail("a shape is a vector of 1 to %d sizes, not %s; shape(x) gives one", ir.MaxRank, given[0].describe())
		}
		given = c.in.unpack(c.at.site, given[0], given[0].array().Size())
	}
	if len(given) == 0 || len(given) > ir.MaxRank {
		c.fail("give 1 to %d sizes, not %d", ir.MaxRank, len(given))
	}
	sizes := make([]int, len(given))
	for i, size := range given {
		sizes[i] = c.at.whole(c.signature.name+": a size", size)
	}
	return sizes
}
