package gpu

import (
	"fmt"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// The functions here work along an axis, which must be one of the array's.

// along is the ranges that take all of the axes before the given one, and r of that.
func along(s graph.Shape, axis int, r graph.Range) []graph.Range {
	ranges := make([]graph.Range, axis+1)
	for i := range axis {
		ranges[i] = graph.Range{Count: int(s.Dims[i]), Step: 1}
	}
	ranges[axis] = r
	return ranges
}

// run is count neighbours along an axis.
func (c *Builder) run(a *graph.Array, axis, start, count int) graph.Value {
	return c.Step(func() (*graph.Array, error) {
		return a.Slice(along(a.Shape(), axis, graph.Range{Start: start, Count: count, Step: 1})...)
	})
}

// Concat joins arrays along an axis; their other axes must agree. Among vectors, a number is one element.
func Concat(d *graph.Device, parts []graph.Value, axis int) (*graph.Array, error) {
	return join(d, parts, axis, -1)
}

// Extend is Concat for a script, which may be building an array piece by piece. The longest part then stays where it
// is, so the result need not be dense.
func Extend(d *graph.Device, parts []graph.Value, axis int) (*graph.Array, error) {
	longest := -1
	for i, part := range parts {
		if part.Array != nil && (longest < 0 || part.Array.Size() > parts[longest].Array.Size()) {
			longest = i
		}
	}
	return join(d, parts, axis, longest)
}

// join extends the part of that number, or for -1 makes a dense array.
func join(d *graph.Device, parts []graph.Value, axis, extended int) (*graph.Array, error) {
	operands, shapes := make([]ops.Operand, len(parts)), make([]graph.Shape, len(parts))
	for i, part := range parts {
		operands[i], shapes[i] = part.Operand(), graph.ShapeOf(1)
		if part.Array != nil {
			shapes[i] = part.Array.Shape()
		}
	}
	s, starts := shapes[0], []int64{0}
	for _, other := range shapes[1:] {
		if other.Rank != s.Rank || other.Without(axis) != s.Without(axis) {
			return nil, fmt.Errorf("cannot join shapes %s and %s along axis %d", shapes[0], other, axis)
		}
		starts = append(starts, s.Dims[axis])
		s.Dims[axis] += other.Dims[axis]
		if err := s.CheckSize(); err != nil {
			return nil, err
		}
	}
	var result *graph.Array
	var inPlace bool
	var err error
	t := ops.Join(operands, d.DefaultFloat())
	if extended < 0 {
		result, err = d.Empty(t, s)
	} else {
		result, inPlace, err = parts[extended].Array.Extended(t, s, axis, starts[extended])
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		if i != extended || !inPlace {
			err = lay(d, result, axis, graph.Range{Start: int(starts[i]), Count: int(shapes[i].Dims[axis]), Step: 1}, parts[i])
		}
	}
	return result, err
}

// lay writes a value over a range of a new array.
func lay(d *graph.Device, target *graph.Array, axis int, r graph.Range, v graph.Value) error {
	defer d.ReleaseSince(d.Checkpoint())
	place := target.Layout().Sliced(along(target.Shape(), axis, r))
	src, err := d.AsArray(v, target.Type())
	if err == nil {
		src, err = d.Recast(src, src.Type(), place.Shape)
	}
	if err != nil {
		return err
	}
	return d.Fill(target, place, src)
}

// Reverse turns the order around, as a view.
func Reverse(a *graph.Array, axis int) (*graph.Array, error) {
	return a.Slice(along(a.Shape(), axis, graph.Range{Start: a.Dim(axis) - 1, Count: a.Dim(axis), Step: -1})...)
}

// Rotate moves each element k places up; those that pass one end come in at the other.
func Rotate(a *graph.Array, k, axis int) (*graph.Array, error) {
	n := a.Dim(axis)
	if n == 0 || k%n == 0 {
		return a, nil
	}
	k = (k%n + n) % n
	c := Builder{Dev: a.Device()}
	return c.Concat(axis, c.run(a, axis, n-k, k), c.run(a, axis, 0, n-k)).Array, c.Err
}

// Shift moves each element k places up, and fills the places that are left. The type changes only
// if it cannot hold the fill.
func Shift(a *graph.Array, k int, fill graph.Number, axis int) (*graph.Array, error) {
	d, n, t := a.Device(), a.Dim(axis), typeHolding(a, fill)
	gap, s := min(max(k, -k), n), a.Shape()
	s.Dims[axis] = int64(gap)
	filler := graph.Of(d.Constant(t, s, ir.NewScalar(t, fill.Value)))
	c := Builder{Dev: d}
	if k > 0 {
		return c.Concat(axis, filler, c.run(a, axis, 0, n-gap)).Array, c.Err
	}
	return c.Concat(axis, c.run(a, axis, gap, n-gap), filler).Array, c.Err
}

// typeHolding is the array's type, unless that cannot hold the number.
func typeHolding(a *graph.Array, n graph.Number) ir.Type {
	number := graph.Value{Number: n}
	if graph.CheckAssignable(number, a.Type()) == nil {
		return a.Type()
	}
	return ops.Join([]ops.Operand{{Type: a.Type()}, number.Operand()}, a.Device().DefaultFloat())
}

// Concat joins values along an axis.
func (c *Builder) Concat(axis int, parts ...graph.Value) graph.Value {
	return c.Step(func() (*graph.Array, error) { return Concat(c.Dev, parts, axis) })
}

// Diff is each element less the one before it.
func Diff(a *graph.Array, axis int) (*graph.Array, error) {
	c, count := Builder{Dev: a.Device()}, max(a.Dim(axis)-1, 0)
	return c.Op(ops.Sub, c.run(a, axis, 1, count), c.run(a, axis, 0, count)).Array, c.Err
}

// Upsample puts k - 1 zeros after each element. k is at least 1.
func Upsample(a *graph.Array, k, axis int) (*graph.Array, error) {
	d, n, s := a.Device(), a.Dim(axis), a.Shape()
	if n > graph.MaxElements/k {
		return nil, fmt.Errorf("%d times %d elements are too many; the limit is 2^53", k, n)
	}
	s.Dims[axis] *= int64(k)
	if err := s.CheckSize(); err != nil {
		return nil, err
	}
	result, err := d.Copy(d.Constant(a.Type(), s, ir.Scalar{}))
	if err != nil {
		return nil, err
	}
	return result, lay(d, result, axis, graph.Range{Count: n, Step: k}, graph.Of(a))
}

// Downsample keeps every k-th element, from the first, as a view. k is at least 1.
func Downsample(a *graph.Array, k, axis int) (*graph.Array, error) {
	n := a.Dim(axis)
	return a.Slice(along(a.Shape(), axis, graph.Range{Count: (n + k - 1) / k, Step: min(k, n)})...)
}

// Eye is the identity matrix, which takes no memory until it is stored.
func Eye(d *graph.Device, t ir.Type, n int) (*graph.Array, error) {
	s, err := d.CheckNew(t, []int{n, n})
	if err != nil {
		return nil, err
	}
	c := Builder{Dev: d}
	return c.Convert(c.Op(ops.Equal, graph.Of(AxisIndices(d, s, 0)), graph.Of(AxisIndices(d, s, 1))), t).Array, c.Err
}
