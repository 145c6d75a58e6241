package order

import "github.com/clrepl/clrepl/kernels/ir"

const (
	// mostTallied values have counts that stay in the second cache.
	mostTallied = 1 << 16
	// leastRepeats of each possible value, on average, repay the mispredicted branch at the end of its run.
	leastRepeats = 4
	// shortestTallied is the length below which the network is as fast.
	shortestTallied = 1 << 9
	// firstLook elements mostly show that a row ranges too widely. Each further look is twice as long.
	firstLook = 16
)

// sortByTally sorts a row of integers or bools by counting each value. It reports false if they range too widely.
func (s *sorter[K]) sortByTally(dst, row []K) (done bool) {
	if !s.isWhole || len(row) < shortestTallied {
		return false
	}
	least, greatest, values := int64(row[0]), int64(row[0]), uint64(min(len(row)/leastRepeats, mostTallied))
	for at := 0; at < len(row); {
		piece := row[at:min(at+min(at+firstLook, radixPiece), len(row))]
		for _, x := range piece {
			least, greatest = min(least, int64(x)), max(greatest, int64(x))
		}
		if uint64(greatest-least) >= values || ir.Stopped(s.stop) {
			return false
		}
		at += len(piece)
	}
	s.numbers = grown(s.numbers, int(greatest-least)+1)
	counts := s.numbers
	clear(counts)
	s.inPieces(keyed[K]{keys: row}, func(piece keyed[K]) { tallyValues(counts, piece.keys, K(least)) })
	for value, count := range counts {
		x := K(least) + K(value)
		for ; count > radixPiece && !ir.Stopped(s.stop); count -= radixPiece {
			fill(dst[:radixPiece], x)
			dst = dst[radixPiece:]
		}
		fill(dst[:min(count, radixPiece)], x)
		dst = dst[count:]
	}
	return true
}

func tallyValues[K sortKey](counts []uint64, row []K, least K) {
	for _, x := range row {
		counts[x-least]++
	}
}

func fill[K sortKey](elements []K, x K) {
	for i := range elements {
		elements[i] = x
	}
}
