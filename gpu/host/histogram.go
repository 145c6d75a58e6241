package host

import (
	"sort"
	"sync/atomic"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// histogramTask takes about a tenth of a millisecond.
	histogramTask = 1 << 16
	// privateBins bounds the counts that each worker keeps for itself. Beyond it they share one
	// set, where they seldom meet.
	privateBins = 1 << 20
	// binBlock bin numbers stay in the first cache between being found and being counted.
	binBlock = 1024
)

// Histogram implements ir.Ordering.
func (e *Engine) Histogram(w ir.Workspace, h ir.Histogram) error {
	counts, binsOf := ir.Elements[int64](h.Counts.Host), binFinder(h)
	if h.Locates {
		return e.parallel(ir.CeilDiv(h.Size, histogramTask), w.Stop(), func(_ int, task int64) {
			binsOf(counts[task*histogramTask:min((task+1)*histogramTask, h.Size)], task*histogramTask)
		})
	}
	counts = counts[:h.Bins]
	private := make([][]int64, len(e.workers))
	err := e.parallel(ir.CeilDiv(h.Size, histogramTask), w.Stop(), func(worker int, task int64) {
		if private[worker] == nil && h.Bins <= min(privateBins, h.Size) {
			private[worker] = make([]int64, h.Bins)
		}
		own, block := private[worker], make([]int64, min(binBlock, h.Size))
		for at, end := task*histogramTask, min((task+1)*histogramTask, h.Size); at < end; at += binBlock {
			for _, bin := range binsOf(block[:min(binBlock, end-at)], at) {
				if uint64(bin) < uint64(len(own)) {
					own[bin]++
				} else if uint64(bin) < uint64(len(counts)) {
					atomic.AddInt64(&counts[bin], 1)
				}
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

// binFinder gives a function that finds the bins of len(block) elements, and may use block for them.
func binFinder(h ir.Histogram) func(block []int64, at int64) []int64 {
	return func(block []int64, at int64) []int64 {
		switch h.Type {
		case ir.F32:
			findBins(block, ir.Elements[float32](h.Src.Host)[at:], ir.Elements[float32](h.Edges.Host)[:h.Bins+1])
		case ir.F64:
			findBins(block, ir.Elements[float64](h.Src.Host)[at:], ir.Elements[float64](h.Edges.Host)[:h.Bins+1])
		default:
			return ir.Elements[int64](h.Src.Host)[at:][:len(block)]
		}
		return block
	}
}

// findBins guesses from the spacing, and searches the edges where rounding made the guess wrong.
func findBins[T float32 | float64](bins []int64, src, edges []T) {
	last := len(edges) - 2
	lo, hi := edges[0], edges[last+1]
	scale := float64(last+1) / (float64(hi) - float64(lo))
	for i, x := range src[:len(bins)] {
		if inside := x >= lo && x <= hi; !inside {
			bins[i] = -1
			continue
		}
		bin := min(max(int((float64(x)-float64(lo))*scale), 0), last)
		if x < edges[bin] || x >= edges[bin+1] {
			bin = sort.Search(last, func(bin int) bool { return x < edges[bin+1] })
		}
		bins[i] = int64(bin)
	}
}
