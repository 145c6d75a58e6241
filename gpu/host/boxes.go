package host

import (
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/lir"
	"github.com/clrepl/clrepl/kernels/machine"
)

// Costs are those of cpu.Fused.Cost, of which a core does about 20 in a nanosecond.
const (
	// leastTask is worth handing to another core. mostTask keeps the time within what machine code may take.
	leastTask, mostTask = 64 << 10, 4 << 20
	// sharesEach even out cores that take different times.
	sharesEach = 4
	// A row is short below shortRow, or for a program with much arithmetic below shortHeavyRow.
	shortRow, shortHeavyRow = 8, 16
	// cachedBox elements of each array stay in the first-level cache while a box is gone over several times.
	cachedBox = 1024
	// A box of a transposed view has these sides, so that each line of the cache is used up before it is dropped.
	transposedRows, transposedColumns = 64, 128
	// uncachedFrom is the size of a loop from which its arrays are taken not to fit in any cache.
	uncachedFrom = 1 << 22
	// streamedRow elements make the partial lines at the ends of a row too few to matter.
	streamedRow = 256
)

// boxes is how a launch is cut up. Only a reduction's result depends on that, and so only by its fixed parts.
type boxes struct {
	rank        int
	dims, sides [ir.MaxRank]int64
	order       [ir.MaxRank]int // of the code's loops, from the outermost
	perTask     int64
	reduced     int   // the axis that is combined, or -1
	partStride  int64 // in the output, from one side of that axis to the next
}

type box struct{ starts, lengths [ir.MaxRank]int64 }

func (b *boxes) count() int64 {
	count := int64(1)
	for axis, side := range b.sides[:b.rank] {
		if side < b.dims[axis] {
			count *= ir.CeilDiv(b.dims[axis], side)
		}
	}
	return count
}

// box counts with the last axis fastest. If that is combined and its elements lie apart, the first is, since those boxes share memory.
func (k *kernel) box(number int64) (b box) {
	for i := range k.rank {
		axis := k.rank - 1 - i
		if k.reduced == k.rank-1 && k.isScattered() {
			axis = i
		}
		if side := k.sides[axis]; side < k.dims[axis] {
			across := ir.CeilDiv(k.dims[axis], side)
			b.starts[axis], number = number%across*side, number/across
		}
		b.lengths[axis] = min(k.sides[axis], k.dims[axis]-b.starts[axis])
	}
	return b
}

func isDense(stride int64) bool { return stride >= -1 && stride <= 1 }

func (k *kernel) isScattered() bool {
	return slices.ContainsFunc(k.shape.Strides, func(stride int64) bool { return !isDense(stride) })
}

// alongRows makes an axis that of the code's rows.
func (k *kernel) alongRows(l *ir.Launch, axis int) {
	at := slices.Index(k.order[:k.rank], axis)
	copy(k.order[at:], k.order[at+1:k.rank])
	k.order[k.rank-1] = axis
	for v := range l.Views {
		k.shape.Strides[v] = l.Views[v].Strides[axis]
	}
}

func (k *kernel) updateCost() {
	if !slices.EqualFunc(k.costStrides, k.shape.Strides, func(x, y int64) bool { return x == y || (!isDense(x) && !isDense(y)) }) {
		k.costStrides = append(k.costStrides[:0], k.shape.Strides...)
		k.cost, k.isHeavy = k.code.Cost(k.costStrides)
	}
}

// plan chooses the order of the axes and the sides of a box. The side of a reduced axis has been set.
func (k *kernel) plan(l *ir.Launch, reduced int) {
	k.rank, k.dims, k.reduced, k.perTask = k.program.Rank, l.Dims, reduced, 1
	last := k.rank - 1
	for axis := range k.rank {
		k.order[axis] = axis
		if axis != reduced {
			k.sides[axis] = l.Dims[axis]
		}
	}
	k.alongRows(l, last)
	k.updateCost()
	elements := ir.Product(l.Dims[:k.rank])
	if elements <= shortRow*shortRow {
		return
	}
	long, across := k.longAxis(), k.transposedAxis(l)
	if long != last {
		k.alongRows(l, long)
		k.updateCost()
	}
	task := max(min(max(elements/int64(sharesEach*len(k.engine.workers)), leastTask/k.cost), mostTask/k.cost), 1)
	switch {
	case long != last:
		k.cut(cachedBox, long)
	case across >= 0:
		for axis := range k.rank {
			if axis != reduced {
				k.sides[axis] = 1
			}
		}
		k.sides[across], k.sides[last] = min(l.Dims[across], transposedRows), min(l.Dims[last], transposedColumns*max(transposedRows/l.Dims[across], 1))
	default:
		k.cut(task, last)
	}
	k.perTask = max(task/ir.Product(k.sides[:k.rank]), 1)
}

// longAxis is the last, unless its rows are too short for vectors and another is much longer.
func (k *kernel) longAxis() int {
	last := k.rank - 1
	if row := k.dims[last]; k.reduced == last || row >= shortHeavyRow || (row >= shortRow && !k.isHeavy) {
		return last
	}
	for axis := last - 1; axis > k.reduced; axis-- {
		if k.dims[axis] >= 2*shortHeavyRow {
			return axis
		}
	}
	return last
}

// transposedAxis gives one along which a view is dense that takes long steps along the rows, or -1.
func (k *kernel) transposedAxis(l *ir.Launch) int {
	for v, stride := range k.shape.Strides {
		if l.Views[v].Buffer == nil || max(stride, -stride)*k.sizes[v] < lir.Alignment || k.reduced == k.rank-1 {
			continue
		}
		for axis := k.reduced + 1; axis < k.rank-1; axis++ {
			if step := l.Views[v].Strides[axis]; step == 1 || step == -1 {
				return axis
			}
		}
	}
	return -1
}

// cut gives a box about so many elements, of the last axes first. That of the rows keeps enough for whole vectors.
func (k *kernel) cut(elements int64, rows int) {
	const leastColumns = 64
	if k.reduced >= 0 {
		elements = max(elements/k.sides[k.reduced], 1)
	}
	for axis := k.rank - 1; axis >= 0; axis-- {
		if axis == k.reduced {
			continue
		}
		side := ir.CeilDiv(k.dims[axis], max(k.dims[axis]/elements, 1))
		if axis == rows {
			side = min(ir.CeilDiv(side, leastColumns)*leastColumns, k.dims[axis])
		} else if axis > rows {
			side = k.dims[axis]
		}
		k.sides[axis], elements = side, max(elements/side, 1)
	}
}

// hintsHelp reports whether prefetching and streaming speed up a loop over large arrays. They nearly halve its
// time on AMD's EPYC, but add up to half on Intel's Skylake servers, which alone have AVX-512 without VBMI.
func hintsHelp() bool { return !cpu.X86.HasAVX512F || cpu.X86.HasAVX512VBMI }

// canStream reports whether the outputs' rows are long, start at the same place in a line of the cache, and are not in it already.
func (k *kernel) canStream(l *ir.Launch) bool {
	p, f := k.program, &k.engine.workers[0].frame
	if p.Sink != ir.Store || k.sides[k.order[k.rank-1]] < streamedRow {
		return false
	}
	phase := func(v uint16) int64 {
		return (machine.Address(f, l.Views[v].Buffer.Host) + l.Views[v].Offset*k.sizes[v]) % lir.Alignment
	}
	inputs, first := l.Views[:len(l.Views)-len(p.Outputs)], p.Outputs[0].View
	return !slices.ContainsFunc(p.Outputs, func(out ir.Output) bool {
		view := &l.Views[out.View]
		return k.shape.Strides[out.View] != 1 || view.Strides != l.Views[first].Strides || k.sizes[out.View] != k.sizes[first] ||
			phase(out.View) != phase(first) || phase(first)%k.sizes[first] != 0 ||
			slices.ContainsFunc(inputs, func(in ir.View) bool { return in.Buffer == view.Buffer })
	})
}
