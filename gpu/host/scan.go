package host

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/simd"
)

const (
	// scanTask elements take some tens of microseconds.
	scanTask = 1 << 15
	// scanColumns neighbouring columns go down together, scanBand rows at a time: few enough
	// cache lines to stay in the cache even when the row length is a power of two.
	scanColumns, scanBand = 64, 8
	// scanRun is the most elements of a row that are combined one after another, which bounds
	// the rounding error.
	scanRun = 256
)

// scanner combines elements of type T into totals of type A.
type scanner[T ir.Element, A any] struct {
	identity A
	combine  func(a, b A) A
	// run carries on from a total through every stride-th element. If dst is not nil it gets each result,
	// combined with the total of the parts before.
	run func(dst, src []T, stride int, before, total A) A
}

// Scan implements ir.Ordering.
func (e *Engine) Scan(w ir.Workspace, s ir.Scan) error {
	switch {
	case s.Combiner == ir.Multiplying:
		return e.scanProducts(w, s)
	case s.Combiner == ir.Adding:
	case s.Type == ir.F32:
		return extremeScanner(s.Combiner, float32(math.Inf(-1)), float32(math.Inf(1))).scan(e, w, s)
	case s.Type == ir.F64:
		return extremeScanner(s.Combiner, math.Inf(-1), math.Inf(1)).scan(e, w, s)
	default:
		return extremeScanner[int64](s.Combiner, math.MinInt64, math.MaxInt64).scan(e, w, s)
	}
	if s.Type.IsComplex() {
		s.Type, s.Inner = s.Type.Real(), 2*s.Inner
	}
	minusZero := math.Copysign(0, -1) // adding it changes nothing, not even -0
	switch s.Type {
	case ir.F32:
		return summer[float32](minusZero).scan(e, w, s)
	case ir.F64:
		return summer[float64](minusZero).scan(e, w, s)
	}
	return summer[int64](int64(0)).scan(e, w, s)
}

func summer[T int64 | float32 | float64, A int64 | float64](zero A) scanner[T, A] {
	return scanner[T, A]{
		identity: zero,
		combine:  func(a, b A) A { return a + b },
		run: func(dst, src []T, stride int, before, total A) A {
			sum := zero
			for i := 0; i < len(src); i += stride {
				sum += A(src[i])
				if i < len(dst) {
					dst[i] = T(before + (total + sum))
				}
			}
			return total + sum
		},
	}
}

// extreme gives the lesser or the greater, a if they are equal, and NaN if either is.
func extreme[T simd.Number](least bool, a, b T) T {
	if (least && b < a) || (!least && b > a) || math.IsNaN(float64(b)) {
		return b
	}
	return a
}

func extremeScanner[T simd.Number](combiner ir.Combiner, lowest, highest T) scanner[T, T] {
	least, identity := combiner == ir.Least, lowest
	if least {
		identity = highest
	}
	return scanner[T, T]{
		identity: identity,
		combine:  func(a, b T) T { return extreme(least, a, b) },
		run: func(dst, src []T, stride int, before, total T) T {
			total = extreme(least, before, total)
			for i := 0; i < len(src); i += stride {
				total = extreme(least, total, src[i])
				if i < len(dst) {
					dst[i] = total
				}
			}
			return total
		},
	}
}

// scan cuts each line into parts. It totals the parts, scans the totals, and then scans each
// part again and adds the total before it. A part's last result is then exactly the total that the
// next starts from, so sums of positive values cannot go down where two parts meet.
func (c scanner[T, A]) scan(e *Engine, w ir.Workspace, s ir.Scan) error {
	dst, src := ir.Elements[T](s.Dst.Host), ir.Elements[T](s.Src.Host)
	width, band := min(s.Inner, scanColumns), int64(scanBand)
	if s.Inner < scanBand {
		band = scanRun
	}
	partRows := scanTask / width
	parts, strips := ir.CeilDiv(s.Length, partRows), ir.CeilDiv(s.Inner, width)
	var totals []A // [Outer][parts][Inner]

	visit := func(outer, part, column int64, dst []T, before, running []A) {
		for row, end := part*partRows, min((part+1)*partRows, s.Length); row < end; row += band {
			first, extent := (outer*s.Length+row)*s.Inner+column, (min(band, end-row)-1)*s.Inner+1
			for i := range running {
				at := first + int64(i)
				running[i] = c.run(dst[min(at, int64(len(dst))):], src[at:at+extent], int(s.Inner), before[i], running[i])
			}
		}
	}
	pass := func(write bool) error {
		linesEach := max(partRows/s.Length, 1)
		return e.parallel(ir.CeilDiv(s.Outer, linesEach)*parts*strips, w.Stop(), func(_ int, task int64) {
			column, part, first := task%strips*width, task/strips%parts, task/strips/parts*linesEach
			columns := min(width, s.Inner-column)
			before, running := make([]A, columns), make([]A, columns)
			for outer := first; outer < min(first+linesEach, s.Outer); outer++ {
				for i := range running {
					before[i], running[i] = c.identity, c.identity
				}
				at := (outer*parts+part)*s.Inner + column
				if !write {
					visit(outer, part, column, nil, before, running)
					copy(totals[at:], running)
					continue
				}
				if part > 0 {
					copy(before, totals[at-s.Inner:])
				}
				visit(outer, part, column, dst, before, running)
			}
		})
	}

	if parts > 1 {
		totals = make([]A, s.Outer*parts*s.Inner)
		if err := pass(false); err != nil {
			return err
		}
		for at := range int64(len(totals)) {
			if at/s.Inner%parts > 0 {
				totals[at] = c.combine(totals[at-s.Inner], totals[at])
			}
		}
	}
	return pass(true)
}
