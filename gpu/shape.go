package gpu

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/clrepl/clrepl/internal/ir"
)

// maxElements keeps every byte offset within an int64, and every index exact as a number.
const maxElements = 1 << 53

// shape has zeros beyond its rank, so shapes compare with ==. Rank 0 is a single element, which
// users never see as an array.
type shape struct {
	rank int
	dims [ir.MaxRank]int64
}

func shapeOf(dims ...int64) shape {
	s := shape{rank: len(dims)}
	copy(s.dims[:], dims)
	return s
}

// newShape checks sizes that come from a user.
func newShape(sizes []int) (shape, error) {
	if len(sizes) < 1 || len(sizes) > ir.MaxRank {
		return shape{}, fmt.Errorf("an array has 1 to %d dimensions, found %d", ir.MaxRank, len(sizes))
	}
	s := shape{rank: len(sizes)}
	for i, size := range sizes {
		if size < 0 {
			return shape{}, fmt.Errorf("a size cannot be negative, found %d", size)
		}
		s.dims[i] = int64(size)
	}
	return s, s.checkSize()
}

func (s shape) checkSize() error {
	total := uint64(1)
	for _, dim := range s.dims[:s.rank] {
		var overflow uint64
		if overflow, total = bits.Mul64(total, uint64(max(dim, 1))); overflow != 0 || total > maxElements {
			return fmt.Errorf("shape %s is too large: an array has at most 2^53 elements", s)
		}
	}
	return nil
}

func (s shape) size() int64 { return ir.Product(s.dims[:s.rank]) }

func (s shape) String() string {
	return strings.ReplaceAll(fmt.Sprint(s.dims[:s.rank]), " ", ", ")
}

// without drops an axis.
func (s shape) without(axis int) shape {
	copy(s.dims[axis:], s.dims[axis+1:])
	s.rank--
	s.dims[s.rank] = 0
	return s
}

// broadcast follows NumPy, except that two vectors must have the same length.
func broadcast(a, b shape) (shape, error) {
	if a == b || b.rank == 0 {
		return a, nil
	}
	if a.rank == 1 && b.rank == 1 {
		return a, fmt.Errorf("lengths %d and %d differ", a.dims[0], b.dims[0])
	}
	wide, narrow := a, b
	if a.rank < b.rank {
		wide, narrow = b, a
	}
	for i, dim := range narrow.dims[:narrow.rank] {
		target := &wide.dims[i+wide.rank-narrow.rank]
		if *target == 1 {
			*target = dim
		} else if dim != 1 && dim != *target {
			return a, fmt.Errorf("shapes %s and %s do not broadcast", a, b)
		}
	}
	return wide, wide.checkSize()
}

// layout places the elements of a shape in a buffer, or in the sequence of a generator.
type layout struct {
	shape
	offset  int64
	strides [ir.MaxRank]int64
}

func denseLayout(s shape) layout {
	l := layout{shape: s}
	stride := int64(1)
	for i := s.rank - 1; i >= 0; i-- {
		l.strides[i] = stride
		stride *= s.dims[i]
	}
	return l
}

// contiguous reports whether the elements follow each other in row-major order.
func (l *layout) contiguous() bool {
	stride := int64(1)
	for i := l.rank - 1; i >= 0; i-- {
		if l.dims[i] != 1 && l.strides[i] != stride {
			return false
		}
		stride *= l.dims[i]
	}
	return true
}

// broadcastTo repeats the layout over a wider shape. Every axis of length 1 gets stride 0.
func (l *layout) broadcastTo(s shape) layout {
	wide := layout{shape: s, offset: l.offset}
	for i := range l.rank {
		if l.dims[i] != 1 {
			wide.strides[i+s.rank-l.rank] = l.strides[i]
		}
	}
	return wide
}

// permuted makes axes[i] the i-th axis.
func (l layout) permuted(axes []int) layout {
	old := l
	for i, axis := range axes {
		l.dims[i], l.strides[i] = old.dims[axis], old.strides[axis]
	}
	return l
}

// extent gives the first and last position that the layout touches.
func (l *layout) extent() (first, last int64) {
	first, last = l.offset, l.offset
	for i := range l.rank {
		span := (l.dims[i] - 1) * l.strides[i]
		first, last = first+min(span, 0), last+max(span, 0)
	}
	return first, last
}

// mayOverlap is false only if the layouts share no position.
func (l *layout) mayOverlap(other *layout) bool {
	first, last := l.extent()
	otherFirst, otherLast := other.extent()
	return first <= otherLast && otherFirst <= last
}

// Range picks Count positions along one axis, from Start by Step. Drop removes the axis, and
// goes with a Count of 1.
type Range struct {
	Start, Count, Step int
	Drop               bool
}

func (s shape) checkRanges(ranges []Range) error {
	if len(ranges) > s.rank {
		return fmt.Errorf("%d indices for an array of shape %s", len(ranges), s)
	}
	for i, r := range ranges {
		first, last := int64(r.Start), int64(r.Start+(r.Count-1)*r.Step)
		if r.Count < 0 || (r.Count > 0 && (min(first, last) < 0 || max(first, last) >= s.dims[i])) {
			return fmt.Errorf("%d elements from %d pass the end of length %d", r.Count, r.Start, s.dims[i])
		}
	}
	return nil
}

// sliced applies ranges to the leading axes.
func (l layout) sliced(ranges []Range) layout {
	part := layout{offset: l.offset}
	for i := range l.rank {
		r := Range{Count: int(l.dims[i]), Step: 1}
		if i < len(ranges) {
			r = ranges[i]
		}
		part.offset += int64(r.Start) * l.strides[i]
		if !r.Drop {
			part.dims[part.rank], part.strides[part.rank] = int64(r.Count), l.strides[i]*int64(r.Step)
			part.rank++
		}
	}
	return part
}
