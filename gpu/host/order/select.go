package order

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// shortestSelection is the length from which selecting beats the network's whole sort.
	shortestSelection = 1 << 8
	// longestSelection keeps a row's task short enough for Ctrl-C.
	longestSelection = 1 << 24
)

// selectInRows puts in place only the wanted elements. It reports false if the rows must be sorted after all.
func (s *sorting[K]) selectInRows(job ir.Sort) (done bool, err error) {
	src, dst, n := keysOf[K](job.Src.Host), keysOf[K](job.Dst.Host), int(job.Length)
	var lossy atomic.Bool
	err = s.parallel(int(job.Rows), func(own *sorter[K], row int) {
		keys := dst[row*n:][:n]
		if lossy.Load() || own.encode(keys, src[row*n:][:n]) {
			lossy.Store(true)
			return
		}
		first, last := int(job.Wanted[0]), int(job.Wanted[1])
		selectRange(keys, first, last)
		own.decode(keys[first : last+1])
		if last < n-1 {
			own.decode(keys[n-1:])
		}
	})
	return !lossy.Load(), err
}

// selectRange is quickselect for the keys from first to last.
func selectRange[K sortKey](keys []K, first, last int) {
	for rounds := 2 * bits.Len(uint(len(keys))); len(keys) > allPairsUpTo; rounds-- {
		if rounds == 0 { // the pivots have been bad
			slices.Sort(keys)
			return
		}
		a, b, c := keys[len(keys)/4], keys[len(keys)/2], keys[len(keys)/4*3]
		pivot := max(min(a, b), min(max(a, b), c))
		below := partition(keys, pivot)
		if below == 0 && pivot != ^K(0) { // so that many equal keys are set apart too
			below = partition(keys, pivot+1)
			if last < below {
				return
			}
		}
		switch {
		case last < below:
			keys = keys[:below]
		case first >= below:
			keys, first, last = keys[below:], first-below, last-below
		default:
			selectRange(keys[:below], first, below-1)
			keys, first, last = keys[below:], 0, last-below
		}
	}
	sortFew(keys)
}

// partition moves the keys below the pivot to the front, without a branch, and counts them.
func partition[K sortKey](keys []K, pivot K) (below int) {
	for i, key := range keys {
		keys[i], keys[below] = keys[below], key
		_, less := bits.Sub64(uint64(key), uint64(pivot), 0)
		below += int(less)
	}
	return below
}

// allPairsUpTo keys are sorted fastest by comparing every pair, as no branch then depends on them.
const allPairsUpTo = 12

func sortFew[K sortKey](keys []K) {
	for i := 1; i < len(keys); i++ {
		key := keys[i]
		for at, other := range keys[:i] {
			keys[at], key = min(other, key), max(other, key)
		}
		keys[i] = key
	}
}
