package gpu

import (
	"io"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Array is an array on a device: stored in a buffer, or pending until something needs its elements.
type Array graph.Array

// Number is a plain number on the host: a Value, and a Type that is Bool, F64 or C128.
type Number graph.Number

// Value is an array or, if Array is nil, a number.
type Value struct {
	Array *Array
	Number
}

// Of wraps an array.
func Of(a *Array) Value { return Value{Array: a} }

// Real wraps a real number.
func Real(x float64) Value { return Value{Number: Number(graph.Real(x).Number)} }

// Range picks Count positions along one axis, from Start by Step. Drop removes the axis, and
// goes with a Count of 1.
type Range graph.Range

// Type is the element type.
func (a *Array) Type() ir.Type { return a.node().Type() }

// Rank is the number of dimensions.
func (a *Array) Rank() int { return a.node().Layout().Rank }

// Dim is the length of one axis.
func (a *Array) Dim(axis int) int { return a.node().Dim(axis) }

// Shape is the length of each axis.
func (a *Array) Shape() []int {
	sizes := make([]int, a.Rank())
	for i := range sizes {
		sizes[i] = a.Dim(i)
	}
	return sizes
}

// String gives the shape, as in [2, 3].
func (a *Array) String() string { return a.shape().String() }

// Size is the number of elements.
func (a *Array) Size() int { return int(a.size()) }

// Stored reports whether there is nothing left to compute.
func (a *Array) Stored() bool { return a.node().Stored() }

// Keep makes the array live until a matching Release.
func (a *Array) Keep() { a.node().Keep() }

// Release undoes a Keep.
func (a *Array) Release() { a.node().Release() }

// Download computes the array and writes its elements' bytes in row-major order, in pieces.
func (a *Array) Download(w io.Writer) error { return a.node().Download(w) }

// Peek gives the bytes of a slice, and computes no more of a pending array than that.
func (a *Array) Peek(ranges ...Range) ([]byte, error) { return a.node().Peek(rangesInGraph(ranges)...) }

// Element reads the element with the given row-major number.
func (a *Array) Element(index int) (Number, error) {
	n, err := a.node().Element(index)
	return Number(n), err
}

// Slice applies ranges to the leading axes. At least one axis must remain; Element reads one element.
func (a *Array) Slice(ranges ...Range) (*Array, error) { return a.slice(rangesInGraph(ranges)...) }

// Permute makes axes[i] the i-th axis, as a view. axes must name each axis once.
func (a *Array) Permute(axes ...int) (*Array, error) { return arrayResult(a.node().Permute(axes...)) }

// Reshape keeps the elements in row-major order.
func (a *Array) Reshape(sizes ...int) (*Array, error) { return arrayResult(a.node().Reshape(sizes...)) }

// Set writes src, broadcast to the slice, over that slice. The caller holds a by Keep, and on success
// that reference has moved to the result. On failure nothing has changed. Take the mark before
// evaluating src; temporaries made since may be released.
func (a *Array) Set(ranges []Range, src Value, since Mark) (*Array, error) {
	return arrayResult(a.node().Set(rangesInGraph(ranges), src.inGraph(), graph.Checkpoint(since)))
}

// SetFlat is Set for count elements in row-major order; src is a number or a vector.
func (a *Array) SetFlat(start, count int, src Value, since Mark) (*Array, error) {
	return arrayResult(a.node().SetFlat(start, count, src.inGraph(), graph.Checkpoint(since)))
}

// SetElement is Set for the element with the given row-major number.
func (a *Array) SetElement(index int, n Number, since Mark) (*Array, error) {
	return arrayResult(a.node().SetElement(index, graph.Number(n), graph.Checkpoint(since)))
}
