package order

import "math/bits"

const (
	// packedBits hold the leading bits of a key, and below them its place. The network compares such integers as floats.
	packedBits = modestBits - 1
	// shortestCounted is the length from which counting passes beat the network, if they leave no keys tied.
	shortestCounted = 1 << 9
)

func grown[T sortKey](room []T, n int) []T {
	if n > cap(room) {
		return make([]T, n, n+n/4)
	}
	return room[:n]
}

// argsortRows takes rows of n elements that lie one after another.
func (s *sorter[K]) argsortRows(positions []int64, src []K, n int) {
	s.keys = grown(s.keys, len(src))
	s.encode(s.keys, src)
	k := keyed[K]{s.keys, positions}
	for at := 0; at < len(positions); at += n {
		for i := range n {
			positions[at+i] = int64(i)
		}
	}
	spare := s.spareFor(k)
	if len(src) == n || s.packed == nil {
		for at := 0; at < len(src); at += n {
			s.sort(k.slice(at, at+n), spare)
		}
		return
	}
	least, greatest := keyRange(k.keys)
	shift := s.sortByPacking(k, spare, n, least, bits.Len64(uint64(greatest-least)))
	for at := 0; shift > 0 && at < len(src); at += n {
		s.sortTies(k.slice(at, at+n), spare, least, shift)
	}
}

// sortByPacking orders rows of n keys by their distance from the least, which has so many bits. It goes by all but the
// last shift of those. The network is not stable, but no two packed keys are equal.
func (s *sorter[K]) sortByPacking(k, spare keyed[K], n int, least K, width int) (shift int) {
	placeBits := bits.Len(uint(n - 1))
	shift = max(width+placeBits-packedBits, 0)
	s.numbers = grown(s.numbers, len(k.keys))
	for at := 0; at < len(k.keys); at += n {
		pack(s.numbers[at:at+n], k.keys[at:at+n], least, uint(shift), uint(placeBits))
	}
	sortRows(s.packed, s.core, s.numbers, s.numbers, n)
	copy(spare.keys, k.keys)
	copy(spare.positions, k.positions)
	for at := 0; at < len(k.keys); at += n {
		for i, packed := range s.numbers[at : at+n] {
			from := at + int(packed&(1<<(placeBits%64)-1))
			k.keys[at+i], k.positions[at+i] = spare.keys[from], spare.positions[from]
		}
	}
	return shift
}

func pack[K sortKey](packed []uint64, keys []K, least K, shift, placeBits uint) {
	for i, key := range keys[:len(packed)] {
		packed[i] = uint64(key-least)>>(shift%64)<<(placeBits%64) + uint64(i)
	}
}
