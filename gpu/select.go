package gpu

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/internal/ir"
)

// exactSingles is the size from which an f32 index may have been rounded to its neighbour.
const exactSingles = 1 << 24

// Subscript picks along the next axis of an array, by a Range or, if it is set, by an Array of indices.
// An Array of bools is a mask, and covers as many axes as it has.
type Subscript struct {
	Range
	Array *Array
}

func (s Subscript) isMask() bool { return s.Array != nil && s.Array.typ == ir.Bool }

// Axes is how many axes the subscript covers.
func (s Subscript) Axes() int {
	if s.isMask() {
		return s.Array.rank
	}
	return 1
}

// Select reads by subscripts, of which at least one is an array, as NumPy does. It computes at
// once, since a pending result would make the next write to a copy all of it.
func (a *Array) Select(subscripts []Subscript) (*Array, error) {
	d, mark := a.dev, a.dev.Mark()
	if err := a.checkSubscripts(subscripts); err != nil {
		return nil, err
	}
	if first := subscripts[0]; first.isMask() && first.Axes() == a.rank {
		return d.compact(a, first.Array)
	}
	c := calc{dev: d}
	picked := c.selection(a.shape, subscripts)
	result := c.stored(c.gather(Of(a), c.selected(picked)))
	if c.err != nil {
		return nil, c.err
	}
	return d.sweepExcept(mark, result.Array), nil
}

// SetSelected writes src over what Select would read, on the terms of Set. Of several values for
// one element, the last stays.
func (a *Array) SetSelected(subscripts []Subscript, src Value, since Mark) (*Array, error) {
	d := a.dev
	if err := a.checkSubscripts(subscripts); err != nil {
		return nil, err
	}
	if mask, axis := a.onlyMask(subscripts); mask != nil && src.Array == nil {
		return d.fillWhere(a, mask, axis, src)
	}
	c := calc{dev: d}
	picked := c.selection(a.shape, subscripts)
	var overwritten bool
	if picked.mayRepeat {
		picked.offsets, overwritten = c.withoutRepeats(picked.offsets)
	}
	positions := c.selected(picked)
	if overwritten {
		positions = c.op("where", c.op("less", c.placed(picked), Real(0)), Real(-1), positions)
	}
	if c.err != nil {
		return nil, c.err
	}
	return d.setAt(a, positions.Array, src, since)
}

func (s shape) checkSubscripts(subscripts []Subscript) error {
	axis := 0
	for _, sub := range subscripts {
		end := axis + sub.Axes()
		if end > s.rank {
			return fmt.Errorf("the subscripts cover %d axes, and shape %s has %d", end, s, s.rank)
		}
		covered := shapeOf(s.dims[axis:end]...)
		switch {
		case sub.Array == nil:
			if err := covered.checkRanges([]Range{sub.Range}); err != nil {
				return err
			}
		case sub.Array.typ.IsComplex():
			return fmt.Errorf("indices must be whole numbers, found %s", sub.Array.typ)
		case sub.isMask() && sub.Array.shape != covered:
			return fmt.Errorf("the mask has shape %s, and what it picks from has shape %s", sub.Array.shape, covered)
		}
		axis = end
	}
	return nil
}

// onlyMask gives the mask and its first axis, if every other subscript takes a whole axis.
func (s shape) onlyMask(subscripts []Subscript) (mask *Array, maskAxis int) {
	axis := 0
	for _, sub := range subscripts {
		switch {
		case sub.isMask() && mask == nil:
			mask, maskAxis = sub.Array, axis
		case sub.Array != nil || sub.Drop || int64(sub.Count) != s.dims[axis]:
			return nil, 0
		}
		axis += sub.Axes()
	}
	return mask, maskAxis
}

// selection is the row-major positions that subscripts pick: each of the base plus each offset.
type selection struct {
	base      layout // of the ranges
	offsets   Value  // of the arrays, paired
	axis      int    // where the offsets' axes go among the base's
	mayRepeat bool
}

// selection checks every index.
func (c *calc) selection(s shape, subscripts []Subscript) selection {
	whole := denseLayout(s)
	var picked selection
	var ranges []Range
	for _, sub := range subscripts {
		axis := len(ranges)
		if sub.Array == nil {
			ranges = append(ranges, sub.Range)
			continue
		}
		ranges = append(ranges, slices.Repeat([]Range{{Count: 1, Drop: true}}, sub.Axes())...)
		var offsets Value
		if sub.isMask() {
			offsets = c.step(sub.Array.Find)
		} else {
			offsets, picked.mayRepeat = c.checkedIndices(sub.Array, s.dims[axis]), true
		}
		if stride := whole.strides[len(ranges)-1]; stride != 1 {
			offsets = c.op("mul", offsets, integer(stride))
		}
		picked.offsets = c.paired(picked.offsets, offsets)
	}
	// The arrays' axes take their place if they, and any single indices, stand together; else they go first.
	drops := func(r Range) bool { return r.Drop }
	picked.base, picked.axis = whole.sliced(ranges), slices.IndexFunc(ranges, drops)
	if end := picked.axis + s.rank - picked.base.rank; slices.ContainsFunc(ranges[end:], drops) {
		picked.axis = 0
	}
	return picked
}

func (c *calc) paired(offsets, more Value) Value {
	if c.err != nil || offsets.Array == nil {
		return more
	}
	if _, err := broadcast(offsets.Array.shape, more.Array.shape); err != nil {
		c.err = fmt.Errorf("index arrays pick in pairs, but %w; m[rows][:, cols] picks a block", err)
	}
	return c.op("add", offsets, more)
}

// checkedIndices gives indices as I64, counted from the start.
func (c *calc) checkedIndices(given *Array, length int64) Value {
	x := Of(given)
	i := c.convert(x, ir.I64)
	type rule struct {
		ok      Value
		message string // with %s for the index
	}
	var rules []rule
	if given.typ.IsFloat() {
		rules = append(rules, rule{c.op("equal", c.op("trunc", x), x), "an index must be a whole number, not %s"})
	}
	inside := c.op("and", c.op("greater_equal", i, integer(-length)), c.op("less", i, integer(length)))
	rules = append(rules, rule{inside, fmt.Sprintf("index %%s is outside length %d", length)})
	if given.typ == ir.F32 && length >= exactSingles {
		exact := c.op("less", c.op("abs", x), Real(exactSingles))
		rules = append(rules, rule{exact, "the f32 index %s is not below 2^24, so it may have been rounded; compute indices in i64"})
	}
	ok := rules[0].ok
	for _, r := range rules[1:] {
		ok = c.op("and", ok, r.ok)
	}
	if !c.holds(ok) {
		for _, r := range rules {
			if index, found := c.offender(x, r.ok); found {
				c.err = fmt.Errorf(r.message, index)
			}
		}
	}
	return c.op("where", c.op("less", i, Real(0)), c.op("add", i, integer(length)), i)
}

// placed is the offsets, shaped to broadcast over the selection.
func (c *calc) placed(s selection) Value {
	if c.err != nil {
		return Value{}
	}
	rank := s.base.rank + s.offsets.Array.rank
	if rank > ir.MaxRank {
		c.err = fmt.Errorf("these subscripts pick %d dimensions, and an array has at most %d", rank, ir.MaxRank)
		return Value{}
	}
	return c.reshape(s.offsets, padded(s.offsets.Array.shape, s.axis, rank))
}

// selected is the positions, in the selection's shape.
func (c *calc) selected(s selection) Value {
	offsets := c.placed(s)
	if c.err != nil || (s.base.rank == 0 && s.base.offset == 0) {
		return offsets
	}
	base := layout{shape: offsets.Array.shape, offset: s.base.offset}
	for i := range s.base.rank {
		axis := i
		if i >= s.axis {
			axis += s.offsets.Array.rank
		}
		base.dims[axis], base.strides[axis] = s.base.dims[i], s.base.strides[i]
	}
	return c.op("add", Of(c.dev.positions(base)), offsets)
}
