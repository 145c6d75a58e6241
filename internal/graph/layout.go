package graph

import "github.com/clrepl/clrepl/internal/ir"

// Layout places the elements of a shape in a buffer, or in the sequence of a generator.
type Layout struct {
	Shape
	Offset  int64
	Strides [ir.MaxRank]int64
}

// DenseLayout is row-major order from position 0.
func DenseLayout(s Shape) Layout {
	l := Layout{Shape: s}
	stride := int64(1)
	for i := s.Rank - 1; i >= 0; i-- {
		l.Strides[i] = stride
		stride *= s.Dims[i]
	}
	return l
}

// Contiguous reports whether the elements follow each other in row-major order.
func (l *Layout) Contiguous() bool {
	stride := int64(1)
	for i := l.Rank - 1; i >= 0; i-- {
		if l.Dims[i] != 1 && l.Strides[i] != stride {
			return false
		}
		stride *= l.Dims[i]
	}
	return true
}

// broadcastTo repeats the layout over a wider shape. Every axis of length 1 gets stride 0.
func (l *Layout) broadcastTo(s Shape) Layout {
	wide := Layout{Shape: s, Offset: l.Offset}
	for i := range l.Rank {
		if l.Dims[i] != 1 {
			wide.Strides[i+s.Rank-l.Rank] = l.Strides[i]
		}
	}
	return wide
}

// Permuted makes axes[i] the i-th axis.
func (l Layout) Permuted(axes []int) Layout {
	old := l
	for i, axis := range axes {
		l.Dims[i], l.Strides[i] = old.Dims[axis], old.Strides[axis]
	}
	return l
}

// extent gives the first and last position that the layout touches.
func (l *Layout) extent() (first, last int64) {
	first, last = l.Offset, l.Offset
	for i := range l.Rank {
		span := (l.Dims[i] - 1) * l.Strides[i]
		first, last = first+min(span, 0), last+max(span, 0)
	}
	return first, last
}

// mayOverlap is false only if the layouts share no position.
func (l *Layout) mayOverlap(other *Layout) bool {
	first, last := l.extent()
	otherFirst, otherLast := other.extent()
	return first <= otherLast && otherFirst <= last
}

// Sliced applies ranges to the leading axes.
func (l Layout) Sliced(ranges []Range) Layout {
	part := Layout{Offset: l.Offset}
	for i := range l.Rank {
		r := Range{Count: int(l.Dims[i]), Step: 1}
		if i < len(ranges) {
			r = ranges[i]
		}
		part.Offset += int64(r.Start) * l.Strides[i]
		if !r.Drop {
			part.Dims[part.Rank], part.Strides[part.Rank] = int64(r.Count), l.Strides[i]*int64(r.Step)
			part.Rank++
		}
	}
	return part
}

// Narrowed is count positions of an axis, from the first one given.
func (l Layout) Narrowed(axis int, first, count int64) Layout {
	l.Offset += first * l.Strides[axis]
	l.Dims[axis] = count
	return l
}

// Columns is a range of the last axis.
func (l Layout) Columns(first, count int64) Layout { return l.Narrowed(l.Rank-1, first, count) }

// position is the place in the layout of the element with the row-major number index.
func (l *Layout) position(index int64) int64 {
	at := l.Offset
	for i := l.Rank - 1; i > 0; i-- {
		at += index % l.Dims[i] * l.Strides[i]
		index /= l.Dims[i]
	}
	return at + index*l.Strides[0]
}

// reshaped reports whether index arithmetic can give the layout another shape: either only axes
// of length 1 come and go, or the elements are evenly spaced.
func (l Layout) reshaped(s Shape) (Layout, bool) {
	var dims, strides [ir.MaxRank]int64
	n := 0
	for i := range l.Rank {
		if l.Dims[i] != 1 {
			dims[n], strides[n] = l.Dims[i], l.Strides[i]
			n++
		}
	}
	result, matched := Layout{Shape: s, Offset: l.Offset}, 0
	for i := range s.Rank {
		if matched < n && s.Dims[i] == dims[matched] {
			result.Strides[i] = strides[matched]
			matched++
		}
	}
	if matched == n {
		return result, true
	}
	result.Strides = DenseLayout(s).Strides
	for i := range s.Rank {
		result.Strides[i] *= strides[n-1]
	}
	for i := 1; i < n; i++ {
		if strides[i-1] != strides[i]*dims[i] {
			return result, false
		}
	}
	return result, true
}
