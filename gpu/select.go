package gpu

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// exactSingles is the size from which an f32 index may have been rounded to its neighbour.
const exactSingles = 1 << 24

// Subscript picks along the next axis of an array, by a Range or, if it is set, by an Array of indices.
// An Array of bools is a mask, and covers as many axes as it has.
type Subscript struct {
	graph.Range
	Array *graph.Array
}

func (s Subscript) isMask() bool { return s.Array != nil && s.Array.Type() == ir.Bool }

// Axes is how many axes the subscript covers.
func (s Subscript) Axes() int {
	if s.isMask() {
		return s.Array.Rank()
	}
	return 1
}

// Select reads by subscripts, of which at least one is an array, as NumPy does. It computes at
// once, since a pending result would make the next write to a copy all of it.
func Select(a *graph.Array, subscripts []Subscript) (*graph.Array, error) {
	d, checkpoint := a.Device(), a.Device().Checkpoint()
	if err := checkSubscripts(a.Shape(), subscripts); err != nil {
		return nil, err
	}
	if first := subscripts[0]; first.isMask() && first.Axes() == a.Rank() {
		return compact(d, a, first.Array)
	}
	c := Builder{Dev: d}
	picked := c.selection(a.Shape(), subscripts)
	result := c.Stored(c.Gather(graph.Of(a), c.selected(picked)))
	if c.Err != nil {
		return nil, c.Err
	}
	return d.ReleaseExcept(checkpoint, result.Array), nil
}

func checkSubscripts(s graph.Shape, subscripts []Subscript) error {
	axis := 0
	for _, sub := range subscripts {
		end := axis + sub.Axes()
		if end > s.Rank {
			return fmt.Errorf("the subscripts cover %d axes, and shape %s has %d", end, s, s.Rank)
		}
		covered := graph.ShapeOf(s.Dims[axis:end]...)
		switch {
		case sub.Array == nil:
			if err := covered.CheckRanges([]graph.Range{sub.Range}); err != nil {
				return err
			}
		case sub.Array.Type().IsComplex():
			return fmt.Errorf("indices must be whole numbers, found %s", sub.Array.Type())
		case sub.isMask() && sub.Array.Shape() != covered:
			return fmt.Errorf("the mask has shape %s, and what it picks from has shape %s", sub.Array.Shape(), covered)
		}
		axis = end
	}
	return nil
}

// selection is the row-major positions that subscripts pick: each of the base plus each offset.
type selection struct {
	base      graph.Layout // of the ranges
	offsets   graph.Value  // of the arrays, paired
	axis      int          // where the offsets' axes go among the base's
	mayRepeat bool
}

// selection checks every index.
func (c *Builder) selection(s graph.Shape, subscripts []Subscript) selection {
	whole := graph.DenseLayout(s)
	var picked selection
	var ranges []graph.Range
	for _, sub := range subscripts {
		axis := len(ranges)
		if sub.Array == nil {
			ranges = append(ranges, sub.Range)
			continue
		}
		ranges = append(ranges, slices.Repeat([]graph.Range{{Count: 1, Drop: true}}, sub.Axes())...)
		var offsets graph.Value
		if sub.isMask() {
			offsets = c.Step(func() (*graph.Array, error) { return Find(sub.Array) })
		} else {
			offsets, picked.mayRepeat = c.checkedIndices(sub.Array, s.Dims[axis]), true
		}
		if stride := whole.Strides[len(ranges)-1]; stride != 1 {
			offsets = c.Op(ops.Mul, offsets, Integer(stride))
		}
		picked.offsets = c.paired(picked.offsets, offsets)
	}
	// The arrays' axes take their place if they, and any single indices, stand together; else they go first.
	drops := func(r graph.Range) bool { return r.Drop }
	picked.base, picked.axis = whole.Sliced(ranges), slices.IndexFunc(ranges, drops)
	if end := picked.axis + s.Rank - picked.base.Rank; slices.ContainsFunc(ranges[end:], drops) {
		picked.axis = 0
	}
	return picked
}

func (c *Builder) paired(offsets, more graph.Value) graph.Value {
	if c.Err != nil || offsets.Array == nil {
		return more
	}
	if _, err := graph.Broadcast(offsets.Array.Shape(), more.Array.Shape()); err != nil {
		c.Err = fmt.Errorf("index arrays pick in pairs, but %w; m[rows][:, cols] picks a block", err)
	}
	return c.Op(ops.Add, offsets, more)
}

// checkedIndices gives indices as I64, counted from the start.
func (c *Builder) checkedIndices(given *graph.Array, length int64) graph.Value {
	x := graph.Of(given)
	i := c.Convert(x, ir.I64)
	type rule struct {
		ok      graph.Value
		message string // with %s for the index
	}
	var rules []rule
	if given.Type().IsFloat() {
		rules = append(rules, rule{c.Op(ops.Equal, c.Op(ops.Trunc, x), x), "an index must be a whole number, not %s"})
	}
	inside := c.Op(ops.And, c.Op(ops.GreaterEqual, i, Integer(-length)), c.Op(ops.Less, i, Integer(length)))
	rules = append(rules, rule{inside, fmt.Sprintf("index %%s is outside length %d", length)})
	if given.Type() == ir.F32 && length >= exactSingles {
		exact := c.Op(ops.Less, c.Op(ops.Abs, x), graph.Real(exactSingles))
		rules = append(rules, rule{exact, "the f32 index %s is not below 2^24, so it may have been rounded; compute indices in i64"})
	}
	ok := rules[0].ok
	for _, r := range rules[1:] {
		ok = c.Op(ops.And, ok, r.ok)
	}
	if !c.AllTrue(ok) {
		for _, r := range rules {
			if index, found := c.offender(x, r.ok); found {
				c.Err = fmt.Errorf(r.message, index)
			}
		}
	}
	return c.Op(ops.Where, c.Op(ops.Less, i, graph.Real(0)), c.Op(ops.Add, i, Integer(length)), i)
}

// placed is the offsets, shaped to broadcast over the selection.
func (c *Builder) placed(s selection) graph.Value {
	if c.Err != nil {
		return graph.Value{}
	}
	rank := s.base.Rank + s.offsets.Array.Rank()
	if rank > ir.MaxRank {
		c.Err = fmt.Errorf("these subscripts pick %d dimensions, and an array has at most %d", rank, ir.MaxRank)
		return graph.Value{}
	}
	return c.Reshape(s.offsets, padded(s.offsets.Array.Shape(), s.axis, rank))
}

// selected is the positions, in the selection's shape.
func (c *Builder) selected(s selection) graph.Value {
	offsets := c.placed(s)
	if c.Err != nil || (s.base.Rank == 0 && s.base.Offset == 0) {
		return offsets
	}
	base := graph.Layout{Shape: offsets.Array.Shape(), Offset: s.base.Offset}
	for i := range s.base.Rank {
		axis := i
		if i >= s.axis {
			axis += s.offsets.Array.Rank()
		}
		base.Dims[axis], base.Strides[axis] = s.base.Dims[i], s.base.Strides[i]
	}
	return c.Op(ops.Add, graph.Of(c.Dev.Positions(base)), offsets)
}

// CheckedIndices gives indices into an axis of some length as I64, counted from the start.
func CheckedIndices(indices *graph.Array, length int) (*graph.Array, error) {
	if indices.Type() == ir.Bool || indices.Type().IsComplex() {
		return nil, fmt.Errorf("indices must be whole numbers, found %s", indices.Type())
	}
	c := Builder{Dev: indices.Device()}
	return c.checkedIndices(indices, int64(length)).Array, c.Err
}
