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
	private, isPrivate, each := make([][]int64, len(e.workers)), h.Bins <= min(privateBins, h.Size), int64(histogramTask)
	if isPrivate {
		each = max(each, elementsPerCount*h.Bins)
	}
	err := e.parallel(ir.CeilDiv(h.Size, each), w.Stop(), func(worker int, task int64) {
		if private[worker] == nil && isPrivate {
			private[worker] = make([]int64, h.Bins)
		}
		own, block := private[worker], ir.Elements[int64](e.workers[worker].reserve(binBlock*ir.I64.Size()))
		for at, end := task*each, min((task+1)*each, h.Size); at < end; at += binBlock {
			bins := binsOf(worker, block[:min(binBlock, end-at)], at)
			if own != nil {
				countBins(own, bins)
			} else {
				countSharedBins(counts, bins)
			}
		}
	})
	for _, own := range private {
		for bin, count := range own {
			counts[bin] += count
		}
	}
	return err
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
