package graph

import "github.com/clrepl/clrepl/kernels/ir"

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

// reshaped reports whether index arithmetic can give the layout another shape of the same size. An axis can
// always be split, and neighbours can be merged if the elements are evenly spaced across them.
func (l Layout) reshaped(s Shape) (Layout, bool) {
	result, old := Layout{Shape: s, Offset: l.Offset}, l.Rank
	left, stride := int64(1), int64(0) // of the run of evenly spaced elements that the new axes are cut from
	if s.Size() == 0 {
		return result, true
	}
	for i := s.Rank - 1; i >= 0; i-- {
		if s.Dims[i] == 1 {
			continue
		}
		for left%s.Dims[i] != 0 {
			old--
			switch {
			case left == 1:
				stride = l.Strides[old]
			case l.Dims[old] != 1 && l.Strides[old] != stride*left:
				return result, false
			}
			left *= l.Dims[old]
		}
		result.Strides[i], left, stride = stride, left/s.Dims[i], stride*s.Dims[i]
	}
	return result, true
}
