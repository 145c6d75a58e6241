package order

import (
	"math/bits"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// insertionUpTo keys are sorted faster by insertion than counters are cleared and summed.
	insertionUpTo = 24
	// widestDigit keeps a pass's counters, and the places it writes to, in the fast caches.
	widestDigit = 11
	digitValues = 1 << widestDigit
	// surplusBits more than it takes to number the keys leave few of them tied.
	surplusBits = 6
	// radixPiece keys are counted or moved between two looks for Ctrl-C.
	radixPiece = 1 << 16
)

// keyed is keys and, if they are wanted, the positions that they came from.
type keyed[K sortKey] struct {
	keys      []K
	positions []int64
}

func (k keyed[K]) slice(from, to int) keyed[K] {
	k.keys = k.keys[from:to]
	if k.positions != nil {
		k.positions = k.positions[from:to]
	}
	return k
}

type digitCounts struct{ low, high [digitValues]int }

// inPieces reports false if it was stopped. Keys that are mostly alike can make one bucket as long as the row.
func (s *sorter[K]) inPieces(k keyed[K], visit func(piece keyed[K])) bool {
	for at := 0; at < len(k.keys); at += radixPiece {
		if at > 0 && ir.Stopped(s.stop) {
			return false
		}
		visit(k.slice(at, min(at+radixPiece, len(k.keys))))
	}
	return true
}

// spareFor gives room like k's.
func (s *sorter[K]) spareFor(k keyed[K]) keyed[K] {
	if n := len(k.keys); n > len(s.spare.keys) {
		s.spare.keys = make([]K, n+n/2)
		if k.positions != nil {
			s.spare.positions = make([]int64, n+n/2)
		}
	}
	return s.spare
}

// sort orders the keys by the leading bits in which they differ, and then each run that those leave tied.
// So wide keys cost little more than narrow ones.
func (s *sorter[K]) sort(k, spare keyed[K]) {
	n := len(k.keys)
	if n <= allPairsUpTo && k.positions == nil {
		sortFew(k.keys)
		return
	}
	if n <= insertionUpTo {
		k.insertionSort()
		return
	}
	least, greatest := keyRange(k.keys)
	width := bits.Len64(uint64(greatest - least))
	if width == 0 {
		return
	}
	digit := min((min(bits.Len(uint(n))+surplusBits, width)+1)/2, widestDigit)
	shift := max(width-2*digit, 0)
	spare = spare.slice(0, n)
	if k.positions != nil && s.packed != nil && n <= longestInNetwork && (shift > 0 || n < shortestCounted) {
		shift = s.sortByPacking(k, spare, n, least, width)
	} else if !s.sortByCounting(k, spare, keyDigit[K]{least, uint(shift), 1<<digit - 1}) {
		return
	}
	if shift > 0 {
		s.sortTies(k, spare, least, shift)
	}
}

// sortByCounting orders the keys by a digit and the one above it. It reports false if it was stopped.
func (s *sorter[K]) sortByCounting(k, spare keyed[K], low keyDigit[K]) bool {
	high := keyDigit[K]{low.least, low.shift + uint(bits.Len(low.mask)), low.mask}
	if s.digitCounts == nil {
		s.digitCounts = new(digitCounts)
	}
	return s.count(k, low, high) &&
		s.inPieces(k, func(piece keyed[K]) { low.distribute(spare, piece, &s.low) }) &&
		s.inPieces(spare, func(piece keyed[K]) { high.distribute(k, piece, &s.high) })
}

// sortTies takes keys that are in order but for the last shift bits of their distance from the least.
func (s *sorter[K]) sortTies(k, spare keyed[K], least K, shift int) {
	n := len(k.keys)
	for at := nextDescent(k.keys, 1); at < n && (n <= radixPiece || !ir.Stopped(s.stop)); {
		from, to, lead := at-1, at+1, (k.keys[at]-least)>>shift
		for from > 0 && (k.keys[from-1]-least)>>shift == lead {
			from--
		}
		for to < n && (k.keys[to]-least)>>shift == lead {
			to++
		}
		s.sort(k.slice(from, to), spare)
		at = nextDescent(k.keys, to)
	}
}

func keyRange[K sortKey](keys []K) (least, greatest K) {
	least = ^K(0)
	for _, key := range keys {
		least, greatest = min(least, key), max(greatest, key)
	}
	return least, greatest
}

// nextDescent finds the first key, from at on, that is less than the one before it.
func nextDescent[K sortKey](keys []K, at int) int {
	for at < len(keys) && keys[at-1] <= keys[at] {
		at++
	}
	return at
}

// keyDigit is some bits of a key's distance from the least.
type keyDigit[K sortKey] struct {
	least       K
	shift, mask uint
}

// of masks the shift and the result again, which spares the compiler's checks of both.
func (d keyDigit[K]) of(key K) uint {
	return uint(uint64(key-d.least)>>(d.shift%64)) & d.mask % digitValues
}

// count leaves where the keys with each value of the two digits start. It reports false if it was stopped.
func (s *sorter[K]) count(k keyed[K], low, high keyDigit[K]) bool {
	clear(s.low[:low.mask+1])
	clear(s.high[:low.mask+1])
	done := s.inPieces(k, func(piece keyed[K]) { s.tally(piece.keys, low, high) })
	lowStart, highStart := 0, 0
	for value := range low.mask + 1 {
		s.low[value], lowStart = lowStart, lowStart+s.low[value]
		s.high[value], highStart = highStart, highStart+s.high[value]
	}
	return done
}

func (s *sorter[K]) tally(keys []K, low, high keyDigit[K]) {
	counts := s.digitCounts
	for _, key := range keys {
		counts.low[low.of(key)]++
		counts.high[high.of(key)]++
	}
}

func (d keyDigit[K]) distribute(dst, src keyed[K], next *[digitValues]int) {
	if src.positions == nil {
		for _, key := range src.keys {
			place := &next[d.of(key)]
			at := *place
			*place, dst.keys[at] = at+1, key
		}
		return
	}
	for i, key := range src.keys {
		place := &next[d.of(key)]
		at := *place
		*place, dst.keys[at], dst.positions[at] = at+1, key, src.positions[i]
	}
}

func (k keyed[K]) insertionSort() {
	for i := 1; i < len(k.keys); i++ {
		key, at := k.keys[i], i
		for ; at > 0 && k.keys[at-1] > key; at-- {
			k.keys[at] = k.keys[at-1]
		}
		k.keys[at] = key
		if k.positions != nil && at < i {
			position := k.positions[i]
			copy(k.positions[at+1:i+1], k.positions[at:i])
			k.positions[at] = position
		}
	}
}
