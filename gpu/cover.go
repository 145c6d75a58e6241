package gpu

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// Cover says which elements of an array go into each result of a reduction. A statistic such as the variance makes one,
// and then folds several kinds of terms by it. Its Mask, Count and Labels are temporaries, which whoever holds on to it must keep.
type Cover struct {
	Results graph.Shape  // without the axes that are reduced
	Axes    []int        // those, in order
	Length  int64        // elements that go into each result, masked or not; for groups, at most
	Mask    *graph.Array // of the elements that count, or nil

	dev                 *graph.Device
	shape               graph.Shape
	groups              *groups // of the elements, if they have keys
	skipsNaN, keepsDims bool
}

// NewCover checks a reduction, and sorts the elements into their groups if it has keys.
func NewCover(a *graph.Array, how Reduction) (*Cover, error) {
	v := new(Cover)
	return v, v.init(a, how)
}

func (v *Cover) init(a *graph.Array, how Reduction) error {
	c := Builder{Dev: a.Device()}
	v.dev, v.shape, v.Mask, v.Length = c.Dev, a.Shape(), how.Where, 1
	v.skipsNaN, v.keepsDims = how.SkipNaN && a.Type() > ir.I64, how.KeepDims && how.By == nil
	if (how.Axis != graph.AllAxes && (how.Axis < 0 || how.Axis >= a.Rank())) || how.OtherAxes>>a.Rank() != 0 {
		return fmt.Errorf("there is no axis %d in shape %s", max(how.Axis, bits.Len(how.OtherAxes)-1), a.Shape())
	}
	for axis, size := range a.Dims() {
		if how.Axis == graph.AllAxes || how.Axis == axis || how.OtherAxes>>axis&1 != 0 {
			v.Axes, v.Length = append(v.Axes, axis), v.Length*size
		} else {
			v.Results.Dims[v.Results.Rank] = size
			v.Results.Rank++
		}
	}
	if v.skipsNaN {
		v.Mask = c.Op(ops.Equal, graph.Of(a), graph.Of(a)).Array
	}
	switch {
	case how.By == nil:
	case how.Axis == graph.AllAxes && how.By.Shape() == v.shape:
		v.groups = new(c.groupsOf(how.By, true))
		v.groups.numbers = c.Reshape(v.groups.numbers, v.shape)
		if c.Err == nil {
			v.Results = v.groups.keys.Array.Shape()
		}
	case len(v.Axes) != 1:
		return errors.New("by= groups along one axis")
	case how.By.Shape() != graph.ShapeOf(v.Length):
		return fmt.Errorf("by= needs a key for each of the %d positions along axis %d, and has shape %s", v.Length, v.Axes[0], how.By.Shape())
	default:
		v.groups = new(groups)
		*v.groups, v.Results = c.alongAxis(c.groupsOf(how.By, true), v.shape, v.Axes[0])
	}
	return c.Err
}

// Labels lists the arrays that say which group each element is in. They may be nil.
func (v *Cover) Labels() (arrays [2]*graph.Array) {
	if v.groups == nil {
		return arrays
	}
	return [2]*graph.Array{v.groups.numbers.Array, v.groups.used.Array}
}

// Rank is that of the array.
func (v *Cover) Rank() int { return v.shape.Rank }

// HasGroups reports whether the elements have keys.
func (v *Cover) HasGroups() bool { return v.groups != nil }

// Count is how many elements go into each result, masked or not.
func (v *Cover) Count() graph.Value {
	if v.groups != nil {
		return v.groups.sizes
	}
	return Integer(v.Length)
}

// ResultShape has rank 0 if the result is a number.
func (v *Cover) ResultShape() graph.Shape {
	if v.keepsDims {
		return v.keptShape()
	}
	return v.Results
}

func (v *Cover) keptShape() graph.Shape {
	s := v.shape
	for _, axis := range v.Axes {
		s.Dims[axis] = 1
	}
	return s
}

func (v *Cover) reducer(x *graph.Array) reducer {
	return reducer{Builder{Dev: v.dev}, *v, graph.Of(x)}
}

// Fold combines terms, which have the array's shape, by Add, Minimum or Maximum. A sum of bools counts them.
func (v *Cover) Fold(code ops.Code, terms *graph.Array) (graph.Value, error) {
	r, t := v.reducer(terms), terms.Type()
	if code == ops.Add {
		t = max(t, ir.I64)
	}
	x := r.x
	if v.Mask != nil && (v.Mask != terms || code != ops.Add) {
		x = r.skipping(x, graph.Of(v.dev.Constant(terms.Type(), graph.Shape{}, graph.Identity(code, terms.Type()))))
	}
	return r.result(r.ReadBack(r.combine(code, r.Convert(x, t))))
}

// First gives, for each result, one of the elements that go into it, or 0 if there is none.
func (v *Cover) First(a *graph.Array) (graph.Value, error) {
	r := v.reducer(a)
	switch {
	case a.Size() == 0:
		return r.result(r.ReadBack(graph.Of(v.dev.Constant(a.Type(), v.Results, ir.Scalar{}))))
	case v.groups != nil || v.Mask != nil:
		return v.Fold(ops.Maximum, a)
	}
	first := r.Viewed(r.x, func(l graph.Layout) graph.Layout {
		l.Shape = v.keptShape()
		return l
	})
	return r.result(r.ReadBack(r.Reshape(r.Stored(first), v.Results)))
}

// Spread gives each element its result, in a shape that broadcasts.
func (v *Cover) Spread(results *graph.Array) (*graph.Array, error) {
	r := v.reducer(nil)
	return r.spread(graph.Of(results)).Array, r.Err
}

// Starts gives where the elements of each result begin among the Sorted ones. For one result it is a vector of one.
func (v *Cover) Starts() (*graph.Array, error) {
	r, l := v.reducer(nil), graph.DenseLayout(v.ResultShape())
	switch {
	case v.groups != nil:
		return r.Reshape(r.starts(*v.groups), v.Results).Array, r.Err
	case l.Rank == 0:
		l = graph.DenseLayout(graph.ShapeOf(1))
	}
	for axis := range l.Rank {
		l.Strides[axis] *= v.Length
	}
	return v.dev.Positions(l), nil
}

// Sorted puts the elements of each result together and in order, with NaN last. It ignores the mask. See ir.Sort.Wanted.
func (v *Cover) Sorted(a *graph.Array, wanted *[2]int64) (*graph.Array, error) {
	r := v.reducer(a)
	if v.groups != nil {
		return r.Stored(r.Gather(r.x, r.Step(func() (*graph.Array, error) { return v.Order(a) }))).Array, r.Err
	}
	return r.Flat(r.sortedRows(ir.Sort{Wanted: wanted})).Array, r.Err
}

// Order gives the row-major position from which Sorted takes each element.
func (v *Cover) Order(a *graph.Array) (*graph.Array, error) {
	r := v.reducer(a)
	if v.groups != nil {
		flat := r.Flat(r.x)
		order := r.Step(func() (*graph.Array, error) { return Argsort(flat.Array, 0) })
		return r.inGroupOrder(r.Gather(v.groups.numbers, order), order).Array, r.Err
	}
	rows := graph.ShapeOf(v.Results.Size(), v.Length)
	within := r.Reshape(r.sortedRows(ir.Sort{Positions: true}), rows)
	starts := graph.Of(v.dev.Positions(graph.DenseLayout(rows).Narrowed(1, 0, 1)))
	return r.Flat(r.Gather(r.rows(graph.Of(v.dev.Indices(v.shape))), r.Op(ops.Add, starts, within))).Array, r.Err
}

func (r *reducer) sortedRows(job ir.Sort) graph.Value {
	rows := r.rows(r.x)
	return r.Step(func() (*graph.Array, error) { return sortLines(r.Dev, rows.Array, rows.Array.Rank()-1, job) })
}

// rows has the terms of each result along the last axis.
func (r *reducer) rows(terms graph.Value) graph.Value {
	lines, axis := r.lines(terms)
	if r.Err != nil || axis == lines.Array.Rank()-1 {
		return lines
	}
	dims := lines.Array.Dims()
	lines = r.Reshape(lines, graph.ShapeOf(ir.Product(dims[:axis]), dims[axis], ir.Product(dims[axis+1:])))
	return r.Step(func() (*graph.Array, error) { return SwapLastAxes(r.Dev, lines.Array) })
}
