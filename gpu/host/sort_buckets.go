package host

import (
	"math/bits"
	"sync/atomic"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/simd"
)

const (
	// bucketKeys and their spare fit in a core's second cache.
	bucketKeys = 1 << 15
	// maxBuckets bounds the places in memory that dealing writes to at once.
	maxBuckets = 1 << 11
	// samplesPerBucket keeps buckets within about a quarter of their intended size.
	samplesPerBucket = 32
	// maxCellBits tells apart 64 steps in each doubling of a float64, with a table that the cache holds.
	maxCellBits = 18
	// keyBlock keys stay in the first cache between being made and being dealt.
	keyBlock = 1 << 11
	// dealTask keys take a few milliseconds; a shorter row is still cut into leastDealTasks.
	dealTask, leastDealTasks = 1 << 20, 16
	// largestOwnSpare bounds the memory that a worker takes outside the budget, in keys.
	largestOwnSpare = 1 << 20
)

// bucketMap cuts the range of keys into equal cells, and gives each bucket a run of cells. That
// fills buckets evenly even with floats, whose leading bits are nearly all alike.
type bucketMap[K sortKey] struct {
	least, greatest K // keys beyond these count as these
	shift           uint
	ofCell          []uint16
}

func cellOf[K sortKey](key, least, greatest K, shift uint) uint64 {
	return uint64(min(max(key, least), greatest)-least) >> (shift % 64)
}

func (m bucketMap[K]) cell(key K) uint64 { return cellOf(key, m.least, m.greatest, m.shift) }

// mapBuckets goes by a sample of the row, which decides the speed and never the result.
func (s *sorting[K]) mapBuckets(row []K, buckets int) bucketMap[K] {
	sample := keyed[K]{keys: make([]K, buckets*samplesPerBucket)}
	gap := len(row) / len(sample.keys)
	for i := range sample.keys {
		sample.keys[i] = row[i*gap+i*i%gap] // uneven steps do not fall in with a period of the data
	}
	s.coder.encode(sample.keys, sample.keys)
	sorter := &radixSorter[K]{}
	sorter.sort(sample, sorter.spareFor(sample))

	// NaNs and a few outliers would stretch the cells until one held everything else.
	keys := sample.keys
	for len(keys) > samplesPerBucket && keys[len(keys)-1] == ^K(0) {
		keys = keys[:len(keys)-1]
	}
	const outliers = samplesPerBucket / 4
	m := bucketMap[K]{least: keys[outliers], greatest: keys[len(keys)-1-outliers]}
	cellBits := min(bits.Len(uint(len(row)/samplesPerBucket)), maxCellBits)
	m.shift = uint(max(bits.Len64(uint64(m.greatest-m.least))-cellBits, 0))
	m.ofCell = make([]uint16, m.cell(m.greatest)+1)
	below := 0
	for cell := range m.ofCell {
		for below < len(keys)-1 && m.cell(keys[below]) < uint64(cell) {
			below++
		}
		m.ofCell[cell] = uint16(below / samplesPerBucket)
	}
	return m
}

// The loops below stay out of line: inlined, they run short of registers.

//go:noinline
func (m bucketMap[K]) count(keys []K, counts *[maxBuckets]int) {
	least, greatest, shift, ofCell := m.least, m.greatest, m.shift, m.ofCell
	for _, key := range keys {
		counts[ofCell[cellOf(key, least, greatest, shift)]%maxBuckets]++
	}
}

// deal moves keys, which start at the position first, to the next places in their buckets.
//
//go:noinline
func (m bucketMap[K]) deal(dst keyed[K], keys []K, first int, next *[maxBuckets]int) {
	least, greatest, shift, ofCell := m.least, m.greatest, m.shift, m.ofCell
	dealt := dst.keys
	if dst.positions == nil {
		for _, key := range keys {
			place := &next[ofCell[cellOf(key, least, greatest, shift)]%maxBuckets]
			at := *place
			*place, dealt[at] = at+1, key
		}
		return
	}
	for i, key := range keys {
		place := &next[ofCell[cellOf(key, least, greatest, shift)]%maxBuckets]
		at := *place
		*place, dst.keys[at], dst.positions[at] = at+1, key, int64(first+i)
	}
}

// sortLongRow goes through memory once to deal the keys into buckets, and sorts each in the cache.
func (s *sorting[K]) sortLongRow(dst keyed[K], row []K) error {
	buckets := min(len(row)/bucketKeys, maxBuckets)
	m := s.mapBuckets(row, buckets)
	taskKeys := min(dealTask, len(row)/leastDealTasks)
	places := make([][maxBuckets]int, ir.CeilDiv(int64(len(row)), int64(taskKeys)))
	var lossy atomic.Bool
	eachBlock := func(visit func(keys []K, first int, places *[maxBuckets]int)) error {
		return cutShort(s.engine.parallel(int64(len(places)), s.workspace.Stop(), func(_ int, task int64) {
			block := make([]K, keyBlock)
			for at, end := int(task)*taskKeys, min(int(task+1)*taskKeys, len(row)); at < end && !ir.Stopped(s.workspace.Stop()); at += keyBlock {
				keys := block[:min(keyBlock, end-at)]
				if s.coder.encode(keys, row[at:]) && !lossy.Load() {
					lossy.Store(true)
				}
				visit(keys, at, &places[task])
			}
		}), s.workspace.Stop())
	}

	if err := eachBlock(func(keys []K, _ int, counts *[maxBuckets]int) { m.count(keys, counts) }); err != nil {
		return err
	}
	starts := make([]int, buckets+1)
	for bucket := range buckets {
		at := starts[bucket]
		for task := range places {
			places[task][bucket], at = at, at+places[task][bucket]
		}
		starts[bucket+1] = at
	}
	deal := func(keys []K, first int, next *[maxBuckets]int) {
		simd.PrefetchAfter(dst.keys, next[:buckets])
		m.deal(dst, keys, first, next)
	}
	if err := eachBlock(deal); err != nil {
		return err
	}
	if err := s.sortBuckets(dst, starts); err != nil {
		return err
	}
	if dst.positions == nil && lossy.Load() {
		s.coder.restore(dst.keys, row)
	}
	return nil
}

func (s *sorting[K]) sortBuckets(dst keyed[K], starts []int) error {
	for bucket, end := range starts[1:] {
		if end-starts[bucket] > largestOwnSpare && s.spare.keys == nil {
			if err := s.borrowSpare(dst); err != nil {
				return err
			}
		}
	}
	return cutShort(s.engine.parallel(int64(len(starts)-1), s.workspace.Stop(), func(worker int, task int64) {
		from, to := starts[task], starts[task+1]
		bucket, sorter := dst.slice(from, to), s.sorter(worker)
		if to-from > largestOwnSpare {
			sorter.sort(bucket, s.spare.slice(from, to))
		} else {
			sorter.sort(bucket, sorter.spareFor(bucket))
		}
		if dst.positions == nil {
			s.coder.decode(bucket.keys)
		}
	}), s.workspace.Stop())
}

func (s *sorting[K]) borrowSpare(like keyed[K]) (err error) {
	s.spare.keys, err = s.scratchKeys(len(like.keys))
	if err != nil || like.positions == nil {
		return err
	}
	buffer, err := s.workspace.Scratch(int64(len(like.keys) * ir.I64.Size()))
	if err == nil {
		s.spare.positions = ir.Elements[int64](buffer.Host)
	}
	return err
}
