package host

import (
	"sync/atomic"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// histogramTask takes about a tenth of a millisecond.
	histogramTask = 1 << 16
	// privateBins bounds the counts that each worker keeps for itself. Beyond it they share one
	// set, where they seldom meet.
	privateBins = 1 << 20
	// elementsPerCount in a task keep many workers from each clearing and joining a large set of counts for little work.
	elementsPerCount = 2
	// binBlock bin numbers stay in the first cache between being found and being counted.
	binBlock = 1024
)

// Histogram implements ir.Ordering.
func (e *Engine) Histogram(w ir.Workspace, h ir.Histogram) error {
	counts, binsOf := ir.Elements[int64](h.Counts.Host), e.ordering().BinFinder(h)
	if h.Locates {
		return e.parallel(ir.CeilDiv(h.Size, histogramTask), w.Stop(), func(worker int, task int64) {
			binsOf(worker, counts[task*histogramTask:min((task+1)*histogramTask, h.Size)], task*histogramTask)
		})
	}
	counts = counts[:h.Bins]
	isPrivate, each, sets := h.Bins <= min(privateBins, h.Size), int64(histogramTask), int64(1)
	if isPrivate {
		each = max(each, elementsPerCount*h.Bins)
		sets = min(ir.CeilDiv(h.Size, each), int64(len(e.workers)))
	}
	private, err := setsOfCounts(w, counts, sets)
	if err != nil {
		return err
	}
	tasks := ir.CeilDiv(h.Size, each)
	err = e.parallel(tasks, w.Stop(), func(worker int, task int64) {
		block := ir.Elements[int64](e.workers[worker].reserve(binBlock * ir.I64.Size()))
		for at, end := task*each, min((task+1)*each, h.Size); at < end; at += binBlock {
			switch bins := binsOf(worker, block[:min(binBlock, end-at)], at); {
			case !isPrivate:
				countSharedBins(counts, bins)
			case tasks == sets:
				countBins(private[task], bins)
			default:
				countBins(private[worker], bins)
			}
		}
	})
	for _, own := range private[1:] {
		for bin, count := range own {
			counts[bin] += count
		}
	}
	return err
}

// setsOfCounts gives the result's own counts, and then further sets of zeros that share no line of the cache.
func setsOfCounts(w ir.Workspace, counts []int64, sets int64) ([][]int64, error) {
	const gap = 16
	all := [][]int64{counts}
	if sets == 1 {
		return all, nil
	}
	stride := len(counts) + gap
	scratch, err := w.Scratch((sets - 1) * int64(stride*ir.I64.Size()))
	if err != nil {
		return nil, err
	}
	for i := range int(sets - 1) {
		own := ir.Elements[int64](scratch.Host)[i*stride:][:len(counts)]
		clear(own)
		all = append(all, own)
	}
	return all, nil
}

// countBins stays out of line: inlined, it runs short of registers.
//
//go:noinline
func countBins(counts, bins []int64) {
	for _, bin := range bins {
		if uint64(bin) < uint64(len(counts)) {
			counts[bin]++
		}
	}
}

func countSharedBins(counts, bins []int64) {
	for _, bin := range bins {
		if uint64(bin) < uint64(len(counts)) {
			atomic.AddInt64(&counts[bin], 1)
		}
	}
}
