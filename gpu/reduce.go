package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// AllAxes reduces an array to one number.
const AllAxes = graph.AllAxes

// Reduction says what a reduction covers. It gives a number if no axis is left.
type Reduction struct {
	Axis    int // from 0, or AllAxes
	SkipNaN bool
	// OtherAxes has bit k set for each further axis k that goes with Axis.
	OtherAxes uint
	// By has a key for each position along Axis. That axis then stays, with a result for each of By.Unique().
	By *Array
	// Where is a mask of the array's shape, and leaves out the elements at which it is false. It is for a reduction over
	// all axes that gives no index and does not sort. Min and Max of none are then the ends of the type's range.
	Where *Array
}

// Sum adds the elements; bools are counted.
func Sum(a *Array, how Reduction) (Value, error) {
	r := newReducer(a, how)
	return r.result(r.sum(r.convert(r.x, max(a.Type(), ir.I64))))
}

// Count is the number of elements that are not zero.
func Count(a *Array, how Reduction) (Value, error) {
	r := newReducer(a, how)
	return r.result(r.sum(r.convert(r.convert(r.x, ir.Bool), ir.I64)))
}

// Any reports whether some element is not zero.
func Any(a *Array, how Reduction) (Value, error) { return truthAlong(a, ops.Maximum, 0, how) }

// All reports whether no element is zero.
func All(a *Array, how Reduction) (Value, error) { return truthAlong(a, ops.Minimum, 1, how) }

func truthAlong(a *Array, code ops.Code, neutral complex128, how Reduction) (Value, error) {
	r := newReducer(a, how)
	return r.result(r.readBack(r.total(code, r.convert(r.x, ir.Bool), Value{Number: Number{Type: ir.Bool, Value: neutral}})))
}

// Dot is the sum of the products of two vectors' elements, with no conjugate.
func Dot(a *Array, b *Array) (Value, error) {
	if a.Rank() != 1 || b.Rank() != 1 {
		return Value{}, fmt.Errorf("wanted two vectors, found shapes %s and %s; a @ b multiplies matrices", a.shape(), b.shape())
	}
	if _, err := graph.Broadcast(a.shape(), b.shape()); err != nil {
		return Value{}, err
	}
	c := builder{dev: a.device()}
	products := c.op(ops.Mul, Of(a), Of(b))
	if c.err != nil {
		return Value{}, c.err
	}
	return Sum(products.Array, Reduction{Axis: AllAxes})
}
