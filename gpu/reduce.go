package gpu

import (
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
)

// Reduction says what a reduction covers. It gives a number if no axis is left.
type Reduction struct {
	Axis    int // from 0, or AllAxes
	SkipNaN bool
	// OtherAxes has bit k set for each further axis k that goes with Axis.
	OtherAxes uint
	// KeepDims leaves the axes that are reduced, with length 1.
	KeepDims bool
	// By has a key for each position along Axis. That axis then stays, with a result for each of Unique(By).
	// With AllAxes it has a key for each element.
	By *graph.Array
	// Where is a mask of the array's shape, and leaves out the elements at which it is false. It is for a reduction over
	// all axes that gives no index and does not sort. The extremes of none are then the ends of the type's range.
	Where *graph.Array
}

// Sum adds the elements; bools are counted.
func Sum(a *graph.Array, how Reduction) (graph.Value, error) {
	r := newReducer(a, how)
	return r.result(r.sum(r.Convert(r.x, max(a.Type(), ir.I64))))
}
