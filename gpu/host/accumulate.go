package host

import (
	"math"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// elementsPerTotal in each part make joining the parts a small share of the work.
	elementsPerTotal = 16
	// mostTotals bounds the memory of all parts together, unless there is only one.
	mostTotals = 1 << 22
)

// Accumulate implements ir.Ordering.
func (e *Engine) Accumulate(w ir.Workspace, a ir.Accumulation) error {
	switch a.Type {
	case ir.F32:
		return accumulate[float32](e, w, a, math.Inf(-1), math.Inf(1))
	case ir.F64:
		return accumulate[float64](e, w, a, math.Inf(-1), math.Inf(1))
	}
	return accumulate[int64, int64](e, w, a, math.MinInt64, math.MaxInt64)
}

// accumulate cuts the elements into parts by their number alone, totals each part in type A, and joins the parts in order.
func accumulate[T int64 | float32 | float64, A int64 | float64](e *Engine, w ir.Workspace, a ir.Accumulation, lowest, highest A) error {
	dst, src, numbers := ir.Elements[T](a.Dst.Host), ir.Elements[T](a.Src.Host), ir.Elements[int64](a.Numbers.Host)
	parts := max(min(a.Size/max(histogramTask, elementsPerTotal*a.Bins), mostTotals/a.Bins), 1)
	scratch, err := w.Scratch(parts * a.Bins * 8)
	if err != nil {
		return err
	}
	totals, each := ir.Elements[A](scratch.Host), ir.CeilDiv(a.Size, parts)
	identity := map[ir.Combiner]A{ir.Least: highest, ir.Greatest: lowest}[a.Combiner]
	err = e.parallel(parts, w.Stop(), func(_ int, part int64) {
		own := totals[part*a.Bins:][:a.Bins]
		for bin := range own {
			own[bin] = identity
		}
		for at, end := part*each, min((part+1)*each, a.Size); at < end && !ir.Stopped(w.Stop()); at += histogramTask {
			combineByBin(a.Combiner, own, src[at:], numbers[at:min(at+histogramTask, end)])
		}
	})
	err = cutShort(err, w.Stop())
	if err != nil {
		return err
	}
	for half := int64(1); half < parts; half *= 2 {
		for part := int64(0); part+half < parts; part += 2 * half {
			for bin, more := range totals[(part+half)*a.Bins:][:a.Bins] {
				total := &totals[part*a.Bins+int64(bin)]
				if a.Combiner == ir.Adding {
					*total += more
				} else {
					*total = extreme(a.Combiner == ir.Least, *total, more)
				}
			}
		}
	}
	for bin, total := range totals[:a.Bins] {
		dst[bin] = T(total)
	}
	return nil
}

func combineByBin[T int64 | float32 | float64, A int64 | float64](combiner ir.Combiner, totals []A, src []T, numbers []int64) {
	src = src[:len(numbers)]
	for i, bin := range numbers {
		switch {
		case uint64(bin) >= uint64(len(totals)):
		case combiner == ir.Adding:
			totals[bin] += A(src[i])
		default:
			totals[bin] = extreme(combiner == ir.Least, totals[bin], A(src[i]))
		}
	}
}

// extreme gives the lesser or the greater, a if they are equal, and NaN if either is.
func extreme[A int64 | float64](least bool, a, b A) A {
	if (least && b < a) || (!least && b > a) || math.IsNaN(float64(b)) {
		return b
	}
	return a
}
