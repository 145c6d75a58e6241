package graph

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/kernels/ir"
)

// MaxElements keeps every byte offset within an int64, and every index exact as a number.
const MaxElements = 1 << 53

// Shape has zeros beyond its rank, so shapes compare with ==. Rank 0 is a single element, which
// users never see as an array.
type Shape struct {
	Rank int
	Dims [ir.MaxRank]int64
}

// ShapeOf makes a shape from sizes that need no check.
func ShapeOf(dims ...int64) Shape {
	s := Shape{Rank: len(dims)}
	copy(s.Dims[:], dims)
	return s
}

// NewShape checks sizes that come from a user.
func NewShape(sizes []int) (Shape, error) {
	if len(sizes) < 1 || len(sizes) > ir.MaxRank {
		return Shape{}, fmt.Errorf("an array has 1 to %d dimensions, found %d", ir.MaxRank, len(sizes))
	}
	s := Shape{Rank: len(sizes)}
	for i, size := range sizes {
		if size < 0 {
			return Shape{}, fmt.Errorf("a size cannot be negative, found %d", size)
		}
		s.Dims[i] = int64(size)
	}
	return s, s.CheckSize()
}

// CheckSize refuses more than MaxElements.
func (s Shape) CheckSize() error {
	total := uint64(1)
	for _, dim := range s.Dims[:s.Rank] {
		var overflow uint64
		overflow, total = bits.Mul64(total, uint64(max(dim, 1)))
		if overflow != 0 || total > MaxElements {
			return fmt.Errorf("shape %s is too large: an array has at most 2^53 elements", s)
		}
	}
	return nil
}

// equals is ==, without a look at the zeros.
func (s *Shape) equals(other *Shape) bool {
	return slices.Equal(s.Dims[:s.Rank], other.Dims[:other.Rank])
}

// Size is the number of elements.
func (s Shape) Size() int64 { return ir.Product(s.Dims[:s.Rank]) }

func (s Shape) String() string {
	return strings.ReplaceAll(fmt.Sprint(s.Dims[:s.Rank]), " ", ", ")
}

// Without drops an axis.
func (s Shape) Without(axis int) Shape {
	copy(s.Dims[axis:], s.Dims[axis+1:])
	s.Rank--
	s.Dims[s.Rank] = 0
	return s
}

// Broadcast follows NumPy, except that two vectors must have the same length.
func Broadcast(a, b Shape) (Shape, error) {
	if a == b || b.Rank == 0 {
		return a, nil
	}
	if a.Rank == 1 && b.Rank == 1 {
		return a, fmt.Errorf("lengths %d and %d differ", a.Dims[0], b.Dims[0])
	}
	wide, narrow := a, b
	if a.Rank < b.Rank {
		wide, narrow = b, a
	}
	for i, dim := range narrow.Dims[:narrow.Rank] {
		target := &wide.Dims[i+wide.Rank-narrow.Rank]
		if *target == 1 {
			*target = dim
		} else if dim != 1 && dim != *target {
			return a, fmt.Errorf("shapes %s and %s do not broadcast", a, b)
		}
	}
	return wide, wide.CheckSize()
}

// Range picks Count positions along one axis, from Start by Step. Drop removes the axis, and
// goes with a Count of 1.
type Range struct {
	Start, Count, Step int
	Drop               bool
}

// CheckRanges refuses ranges that leave the shape.
func (s Shape) CheckRanges(ranges []Range) error {
	if len(ranges) > s.Rank {
		return fmt.Errorf("%d indices for an array of shape %s", len(ranges), s)
	}
	for i, r := range ranges {
		first, last := int64(r.Start), int64(r.Start+(r.Count-1)*r.Step)
		if r.Count < 0 || (r.Count > 0 && (min(first, last) < 0 || max(first, last) >= s.Dims[i])) {
			return fmt.Errorf("%d elements from %d pass the end of length %d", r.Count, r.Start, s.Dims[i])
		}
	}
	return nil
}

// Axes lists the axes of an array of that rank, in order.
func Axes(rank int) []int { return []int{0, 1, 2, 3, 4, 5, 6, 7}[:rank] }
