package library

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

// must gives the array that a call of package gpu made.
func (c *Call) must(a *graph.Array, err error) *graph.Array {
	c.check(err)
	return a
}

func (c *Call) convert(x value.Value, t ir.Type) value.Value {
	return c.result(c.ctx.Device.Convert(x.Operand(), t))
}

// inFloats turns an array of bools or integers into the default float.
func (c *Call) inFloats(a *graph.Array) *graph.Array {
	if a.Type() > ir.I64 {
		return a
	}
	return c.convert(value.OfArray(a), c.ctx.Device.DefaultFloat()).Array()
}

// widestFloat is F64 if the device has it.
func (c *Call) widestFloat() ir.Type {
	if c.ctx.Device.Info().Doubles {
		return ir.F64
	}
	return ir.F32
}

// reshaped gives a number if there are no sizes.
func (c *Call) reshaped(a *graph.Array, sizes ...int) value.Value {
	if len(sizes) == 0 {
		n, err := a.Element(0)
		return c.result(graph.Value{Number: n}, err)
	}
	return c.arrayResult(a.Reshape(sizes...))
}

func (c *Call) flat(a *graph.Array) *graph.Array { return c.must(a.Reshape(a.Size())) }

// withNewAxis inserts an axis of length 1.
func (c *Call) withNewAxis(a *graph.Array, axis int) *graph.Array {
	return c.must(a.Reshape(slices.Insert(a.Sizes(), axis, 1)...))
}

// alongAxis lays a vector along one axis of an array of the given rank, so that it broadcasts over the others.
func (c *Call) alongAxis(vector *graph.Array, axis, rank int) value.Value {
	sizes := slices.Repeat([]int{1}, rank)
	sizes[axis] = vector.Size()
	return c.reshaped(vector, sizes...)
}

// moveAxis moves one axis, and keeps the others in order.
func (c *Call) moveAxis(a *graph.Array, from, to int) *graph.Array {
	if from == to {
		return a
	}
	return c.must(a.Permute(slices.Insert(slices.Delete(graph.Axes(a.Rank()), from, from+1), to, from)...))
}

// broadcast repeats an array over a shape that it fits, and takes no memory for that.
func (c *Call) broadcast(a *graph.Array, sizes ...int) *graph.Array {
	s, err := graph.NewShape(sizes)
	c.check(err)
	wide, err := c.ctx.Device.Recast(a, a.Type(), s)
	return c.must(wide, err)
}

// wholeAxes is the ranges that take all of an array's first axes.
func wholeAxes(a *graph.Array, count int) []graph.Range {
	ranges := make([]graph.Range, count)
	for axis := range ranges {
		ranges[axis] = graph.Range{Count: a.Dim(axis), Step: 1}
	}
	return ranges
}

// part is count neighbours along an axis.
func (c *Call) part(a *graph.Array, axis, start, count int) value.Value {
	return c.arrayResult(a.Slice(append(wholeAxes(a, axis), graph.Range{Start: start, Count: count, Step: 1})...))
}

// counting is 0, 1, 2, ... as i64.
func (c *Call) counting(count int) *graph.Array {
	return c.must(gpu.Ramp(c.ctx.Device, ir.I64, count, 0, 1))
}

func (c *Call) joined(axis int, parts ...value.Value) value.Value {
	operands := make([]graph.Value, len(parts))
	for i, part := range parts {
		operands[i] = part.Operand()
	}
	return c.arrayResult(gpu.Concat(c.ctx.Device, operands, axis))
}

// gather reads an array at row-major positions, an i64 array that is known to be in range.
func (c *Call) gather(a *graph.Array, positions value.Value) value.Value {
	picked, err := c.ctx.Device.Gather(a, positions.Array())
	return c.arrayResult(picked, err)
}

// sum adds along an axis.
func (c *Call) sum(x value.Value, axis int) value.Value {
	return c.result(gpu.Sum(x.Array(), gpu.Reduction{Axis: axis}))
}

func number(n int) value.Value { return value.Number(float64(n)) }

// several gives the results of a built-in that has more than one.
func several(arrays ...*graph.Array) value.Value {
	results := make([]value.Value, len(arrays))
	for i, a := range arrays {
		results[i] = value.OfArray(a)
	}
	if len(results) == 1 {
		return results[0]
	}
	return value.OfTuple(results)
}

// everywhere reports whether a bool, or every element of a bool array, is true.
func (c *Call) everywhere(x value.Value) bool { return value.Everywhere(c.at.Site, x) }

// precise makes a vector in the widest float that the device has.
func (c *Call) precise(numbers []float64) value.Value {
	array := data.Array{Type: ir.F64, Shape: []int{len(numbers)}, Data: bytes.NewReader(ir.Bytes(numbers))}
	if !c.ctx.Device.Info().Doubles {
		array = array.As(ir.F32)
	}
	return c.arrayResult(c.ctx.Device.Upload(array.Type, array.Shape, array.Data))
}

// rebased subtracts an origin from integers that lie from about lo to hi, if a float would round them.
func (c *Call) rebased(a *graph.Array, lo, hi float64) (rebased *graph.Array, origin float64) {
	exact := float64(1 << 24)
	if c.widestFloat() == ir.F64 {
		exact = value.WholeBound
	}
	// Any difference within such a span fits an i64, and one from outside it cannot wrap into it.
	if a.Type() != ir.I64 || max(-lo, hi) < exact/2 || !(lo <= hi && hi-lo < 1<<62 && max(-lo, hi) <= 1<<63) {
		return a, 0
	}
	origin = math.Floor(min(lo, math.Nextafter(1<<63, 0)))
	return c.apply(ops.Sub, value.OfArray(a), value.Number(origin)).Array(), origin
}

// numbers reads a small array back.
func (c *Call) numbers(x value.Value) (numbers []float64) {
	for item := range value.Items(c.at.Site, value.OfArray(c.flat(x.Array()))) {
		numbers = append(numbers, item.Re)
	}
	return numbers
}

func sizesOf(x value.Value) []int {
	if x.Kind == value.ArrayKind {
		return x.Array().Sizes()
	}
	return nil
}

// used drops from the dictionary the words that the list lacks, as it may after rows are chosen.
func (c *Call) used(coded value.Coded) value.Coded {
	dictionary, places := &value.Dictionary{}, make([]int64, len(coded.Words))
	for code := range value.Items(c.at.Site, c.arrayResult(gpu.Unique(coded.Codes))) {
		places[int(code.Re)], dictionary.Words = int64(len(dictionary.Words)), append(dictionary.Words, coded.Words[int(code.Re)])
	}
	if len(dictionary.Words) == len(coded.Words) {
		return coded
	}
	return value.Coded{Dictionary: dictionary, Codes: coded.Look(c.ctx.Device, c.at.Site, value.Upload(c.ctx.Device, c.at.Site, places).Array())}
}
