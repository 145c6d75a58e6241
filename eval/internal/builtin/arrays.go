package builtin

import (
	"bytes"
	"math"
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

// WithNewAxis inserts an axis of length 1.
func (c *Call) WithNewAxis(a *graph.Array, axis int) *graph.Array {
	return c.Must(a.Reshape(slices.Insert(a.Sizes(), axis, 1)...))
}

// AlongAxis lays a vector along one axis of an array of the given rank, so that it broadcasts over the others.
func (c *Call) AlongAxis(vector *graph.Array, axis, rank int) value.Value {
	sizes := slices.Repeat([]int{1}, rank)
	sizes[axis] = vector.Size()
	return c.Reshaped(vector, sizes...)
}

// MoveAxis moves one axis, and keeps the others in order.
func (c *Call) MoveAxis(a *graph.Array, from, to int) *graph.Array {
	if from == to {
		return a
	}
	return c.Must(a.Permute(slices.Insert(slices.Delete(graph.Axes(a.Rank()), from, from+1), to, from)...))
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

// Rebased subtracts an origin from integers that lie from about lo to hi, if a float would round them.
func (c *Call) Rebased(a *graph.Array, lo, hi float64) (rebased *graph.Array, origin float64) {
	exact := float64(1 << 24)
	if c.WidestFloat() == ir.F64 {
		exact = value.WholeBound
	}
	// Any difference within such a span fits an i64, and one from outside it cannot wrap into it.
	if a.Type() != ir.I64 || max(-lo, hi) < exact/2 || !(lo <= hi && hi-lo < 1<<62 && max(-lo, hi) <= 1<<63) {
		return a, 0
	}
	origin = math.Floor(min(lo, math.Nextafter(1<<63, 0)))
	return c.Apply(ops.Sub, value.OfArray(a), value.Number(origin)).Array(), origin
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
