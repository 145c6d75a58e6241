package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Reduction says what a reduction covers. It gives a number if no axis is left.
type Reduction struct {
	Axis    int // from 0, or AllAxes
	SkipNaN bool
	// OtherAxes has bit k set for each further axis k that goes with Axis.
	OtherAxes uint
	// By has a key for each position along Axis. That axis then stays, with a result for each of By.Unique().
	By *graph.Array
	// Where is a mask of the array's shape, and leaves out the elements at which it is false. It is for a reduction over
	// all axes that gives no index and does not sort. Min and Max of none are then the ends of the type's range.
	Where *graph.Array
}

// Sum adds the elements; bools are counted.
func Sum(a *graph.Array, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	return r.result(r.sum(r.Convert(r.x, max(a.Type(), ir.I64))))
}

// Count is the number of elements that are not zero.
func Count(a *graph.Array, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	return r.result(r.sum(r.Convert(r.Convert(r.x, ir.Bool), ir.I64)))
}

// Any reports whether some element is not zero.
func Any(a *graph.Array, how Reduction) (graph.Value, error) {
	return truthAlong(a, ops.Maximum, 0, how)
}

// All reports whether no element is zero.
func All(a *graph.Array, how Reduction) (graph.Value, error) {
	return truthAlong(a, ops.Minimum, 1, how)
}

func truthAlong(a *graph.Array, code ops.Code, neutral complex128, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	return r.result(r.ReadBack(r.total(code, r.Convert(r.x, ir.Bool), graph.Value{Number: graph.Number{Type: ir.Bool, Value: neutral}})))
}

// Dot is the sum of the products of two vectors' elements, with no conjugate.
func Dot(a, b *graph.Array) (graph.Value, error) {
	if a.Rank() != 1 || b.Rank() != 1 {
		return graph.Value{}, fmt.Errorf("wanted two vectors, found shapes %s and %s; a @ b multiplies matrices", a.Shape(), b.Shape())
	}
	if _, err := graph.Broadcast(a.Shape(), b.Shape()); err != nil {
		return graph.Value{}, err
	}
	c := Builder{Dev: a.Device()}
	products := c.Op(ops.Mul, graph.Of(a), graph.Of(b))
	if c.Err != nil {
		return graph.Value{}, c.Err
	}
	return Sum(products.Array, Reduction{Axis: graph.AllAxes})
}
