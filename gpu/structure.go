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

// JoinedSpec gives the type and the shape of the result of Concat.
func JoinedSpec(d *graph.Device, parts []graph.Value, axis int) (ir.Type, graph.Shape, error) {
	var room [4]ops.Operand
	operands, s := append(room[:0], parts[0].Operand()), shapeOfPart(parts[0])
	for _, part := range parts[1:] {
		other := shapeOfPart(part)
		if other.Rank != s.Rank || other.Without(axis) != s.Without(axis) {
			return 0, s, fmt.Errorf("cannot join shapes %s and %s along axis %d", shapeOfPart(parts[0]), other, axis)
		}
		operands, s.Dims[axis] = append(operands, part.Operand()), s.Dims[axis]+other.Dims[axis]
		if err := s.CheckSize(); err != nil {
			return 0, s, err
		}
	}
	return ops.Join(operands, d.DefaultFloat()), s, nil
}

func shapeOfPart(part graph.Value) graph.Shape {
	if part.Array == nil {
		return graph.ShapeOf(1)
	}
	return part.Array.Shape()
}

// join extends the part of that number, or for -1 makes a dense array.
func join(d *graph.Device, parts []graph.Value, axis, extended int) (*graph.Array, error) {
	t, s, err := JoinedSpec(d, parts, axis)
	if err != nil {
		return nil, err
	}
	starts := make([]int64, len(parts)+1)
	for i, part := range parts {
		starts[i+1] = starts[i] + shapeOfPart(part).Dims[axis]
	}
	var result *graph.Array
	var inPlace bool
	if extended < 0 {
		result, err = d.Empty(t, s)
	} else {
		result, inPlace, err = parts[extended].Array.Extended(t, s, axis, starts[extended])
	}
	for i, count := 0, 1; i < len(parts) && err == nil; i += count {
		part, end := parts[i], len(parts)
		if inPlace && i <= extended {
			end = extended
		}
		if axis == 0 {
			count = adjacent(end-i, func(k int) *graph.Array { return parts[i+k].Array })
		}
		place := graph.Range{Start: int(starts[i]), Count: int(starts[i+count] - starts[i]), Step: 1}
		if count > 1 {
			part = graph.Of(viewFrom(part.Array, result.Layout().Narrowed(0, 0, int64(place.Count)).Shape))
		}
		if i != extended || !inPlace {
			err = lay(d, result, axis, place, part)
		}
	}
	return result, err
}

// adjacent counts how many parts, from the first on, follow each other in one buffer, and so can be copied at once.
// The rows of a matrix do, and the items that a compiled loop has appended to a list. It is at least 1.
func adjacent(parts int, part func(int) *graph.Array) (count int) {
	isDense := func(a *graph.Array) bool { return a != nil && a.Stored() && a.Size() > 0 && a.Layout().Contiguous() }
	for count = 1; count < parts; count++ {
		a, next := part(count-1), part(count)
		if !isDense(a) || !isDense(next) || !a.SharesBufferWith(next) || a.Type() != next.Type() {
			break
		}
		if a.Layout().Offset+a.Shape().Size() != next.Layout().Offset {
			break
		}
	}
	return count
}

// viewFrom gives a dense view of some shape, which starts where a stored array does.
func viewFrom(a *graph.Array, s graph.Shape) *graph.Array {
	layout := graph.DenseLayout(s)
	layout.Offset = a.Layout().Offset
	return a.Device().Relaid(a, layout)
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

// Concat joins values along an axis.
func (c *Builder) Concat(axis int, parts ...graph.Value) graph.Value {
	return c.Step(func() (*graph.Array, error) { return Concat(c.Dev, parts, axis) })
}
