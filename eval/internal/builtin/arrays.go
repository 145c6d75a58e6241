package builtin

import (
	"bytes"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/formats/data"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file has the steps on arrays from which built-ins are composed. Each stops the program if it fails.

// Must gives the array that a call of package gpu made.
func (c *Call) Must(a *graph.Array, err error) *graph.Array {
	c.Check(err)
	return a
}

func (c *Call) Convert(x value.Value, t ir.Type) value.Value {
	return c.Result(c.Ctx.Device.Convert(x.Operand(), t))
}

// InFloats turns an array of bools or integers into the default float.
func (c *Call) InFloats(a *graph.Array) *graph.Array {
	if a.Type() > ir.I64 {
		return a
	}
	return c.Convert(value.OfArray(a), c.Ctx.Device.DefaultFloat()).Array()
}

// WidestFloat is F64 if the device has it.
func (c *Call) WidestFloat() ir.Type {
	if c.Ctx.Device.Info().Doubles {
		return ir.F64
	}
	return ir.F32
}

// Reshaped gives a number if there are no sizes.
func (c *Call) Reshaped(a *graph.Array, sizes ...int) value.Value {
	if len(sizes) == 0 {
		n, err := a.Element(0)
		return c.Result(graph.Value{Number: n}, err)
	}
	return c.ArrayResult(a.Reshape(sizes...))
}

func (c *Call) Flat(a *graph.Array) *graph.Array { return c.Must(a.Reshape(a.Size())) }

// AlongAxis lays a vector along one axis of an array of the given rank, so that it broadcasts over the others.
func (c *Call) AlongAxis(vector *graph.Array, axis, rank int) value.Value {
	sizes := slices.Repeat([]int{1}, rank)
	sizes[axis] = vector.Size()
	return c.Reshaped(vector, sizes...)
}

// Broadcast repeats an array over a shape that it fits, and takes no memory for that.
func (c *Call) Broadcast(a *graph.Array, sizes ...int) *graph.Array {
	s, err := graph.NewShape(sizes)
	c.Check(err)
	wide, err := c.Ctx.Device.Recast(a, a.Type(), s)
	return c.Must(wide, err)
}

// WholeAxes is the ranges that take all of an array's first axes.
func WholeAxes(a *graph.Array, count int) []graph.Range {
	ranges := make([]graph.Range, count)
	for axis := range ranges {
		ranges[axis] = graph.Range{Count: a.Dim(axis), Step: 1}
	}
	return ranges
}

// Part is count neighbours along an axis.
func (c *Call) Part(a *graph.Array, axis, start, count int) value.Value {
	return c.ArrayResult(a.Slice(append(WholeAxes(a, axis), graph.Range{Start: start, Count: count, Step: 1})...))
}

// Counting is 0, 1, 2, ... as i64.
func (c *Call) Counting(count int) *graph.Array {
	return c.Must(gpu.Ramp(c.Ctx.Device, ir.I64, count, 0, 1))
}

func (c *Call) Joined(axis int, parts ...value.Value) value.Value {
	operands := make([]graph.Value, len(parts))
	for i, part := range parts {
		operands[i] = part.Operand()
	}
	return c.ArrayResult(gpu.Extend(c.Ctx.Device, operands, axis))
}

// Gather reads an array at row-major positions, an i64 array that is known to be in range.
func (c *Call) Gather(a *graph.Array, positions value.Value) value.Value {
	picked, err := c.Ctx.Device.Gather(a, positions.Array())
	return c.ArrayResult(picked, err)
}

// Sum adds along an axis.
func (c *Call) Sum(x value.Value, axis int) value.Value {
	return c.Result(gpu.Sum(x.Array(), gpu.Reduction{Axis: axis}))
}

func Number(n int) value.Value { return value.Number(float64(n)) }

func Numbers(numbers []int) []value.Value {
	items := make([]value.Value, len(numbers))
	for i, n := range numbers {
		items[i] = Number(n)
	}
	return items
}

// ListOfNumbers makes a list, which unlike a vector stays on the host.
func ListOfNumbers(numbers []int) value.Value { return value.OfList(value.NewList(Numbers(numbers))) }

// Integers gives floats that are all whole as i64, and leaves bools, integers and whole numbers as they are.
func (c *Call) Integers(x value.Value, name string) value.Value {
	t := value.TypeOf(x)
	if t.IsComplex() {
		c.Fail("%s must be whole, not %s", name, x.Describe())
	}
	if t <= ir.I64 || x.Operand().Operand().Whole {
		return x
	}
	// An array of floats that large has probably been rounded already.
	limit, rule := 0x1p63, "must fit in i64"
	switch {
	case x.IsScalar():
	case t == ir.F32:
		limit, rule = 1<<24+2, "in f32 is exact only up to 2^24, so compute it in i64"
	default:
		limit, rule = 1<<53+2, "in f64 is exact only up to 2^53, so compute it in i64"
	}
	whole := c.Apply(ops.Equal, c.Apply(ops.Trunc, x), x)
	exact := c.Apply(ops.Less, c.Apply(ops.Abs, x), value.Number(limit))
	if !c.Everywhere(c.Apply(ops.And, whole, exact)) {
		c.Require(x, whole, name+" must be whole")
		c.Require(x, exact, name+" "+rule)
	}
	return c.Convert(x, ir.I64)
}

// Several gives the results of a built-in that has more than one.
func Several(arrays ...*graph.Array) value.Value {
	results := make([]value.Value, len(arrays))
	for i, a := range arrays {
		results[i] = value.OfArray(a)
	}
	if len(results) == 1 {
		return results[0]
	}
	return value.OfTuple(results)
}

// Everywhere reports whether a bool, or every element of a bool array, is true.
func (c *Call) Everywhere(x value.Value) bool { return value.Everywhere(c.At.Site, x) }

// Precise makes a vector in the widest float that the device has.
func (c *Call) Precise(numbers []float64) value.Value {
	array := data.Array{Type: ir.F64, Shape: []int{len(numbers)}, Data: bytes.NewReader(ir.Bytes(numbers))}
	if !c.Ctx.Device.Info().Doubles {
		array = array.As(ir.F32)
	}
	return c.ArrayResult(c.Ctx.Device.Upload(array.Type, array.Shape, array.Data))
}

// Numbers reads a small array back.
func (c *Call) Numbers(x value.Value) (numbers []float64) {
	for item := range value.Items(c.At.Site, value.OfArray(c.Flat(x.Array()))) {
		numbers = append(numbers, item.Re)
	}
	return numbers
}

func SizesOf(x value.Value) []int {
	if x.Kind == value.ArrayKind {
		return x.Array().Sizes()
	}
	return nil
}
