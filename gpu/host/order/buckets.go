package order

import (
	"math/bits"
	"sync/atomic"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/vector"
)

const (
	// bucketKeys are about what the first cache holds. Fewer would save the network less than dealing to more places costs.
	bucketKeys = 1 << 12
	// maxBuckets bounds the places in memory that dealing writes to at once.
	maxBuckets = 1 << 11
	// samplesPerBucket keeps buckets within about a quarter of their intended size.
	samplesPerBucket = 32
	// cellsPerBucket tell keys apart finely enough where they crowd, with a table that the cache holds.
	cellsPerBucket = 64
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
	// The cells cover two spans, and a key outside those counts as the nearest end. The widest gap among the keys is left
	// out, because between floats of the two signs it is nearly the whole range.
	spans  [2]span[K]
	shift  int
	ofCell []uint16
}

type span[K sortKey] struct{ least, greatest K }

// writeCells takes room for the cells of some keys, the keys, their count, the shift, and the ends of the spans.
// Lanes compare as signed, so it turns the top bit of each key over.
func writeCells(b *vector.Builder, t vector.Type) {
	signed := func(key vector.Value) vector.Value { return key.Xor(signBit(key)).To(vector.I64) }
	var ends [4]vector.Value
	for i := range ends {
		ends[i] = signed(b.Frame(4+i).Load(t, 1))
	}
	cells, keys := word(b, 0).Address(), word(b, 1).Address()
	sweep(b, vector.I64, word(b, 2), func(i vector.Value, lanes int) vector.Value {
		key := signed(keys.At(i, t.Size()).Load(t, lanes))
		distance := key.Max(ends[0]).Min(ends[1]).Add(key.Max(ends[2]).Min(ends[3])).Sub(ends[0].Add(ends[2]))
		cells.At(i, vector.I64.Size()).Store(distance.ShrBy(word(b, 3)))
		return b.Bool(false)
	})
}

// cellsOf gives numbers that last until the next call.
func (s *sorter[K]) cellsOf(m *bucketMap[K], keys []K) []uint64 {
	s.numbers = grown(s.numbers, len(keys))
	low, high := m.spans[0], m.spans[1]
	s.core.run(s.coder.toCells, len(keys), address(s.core, s.numbers), address(s.core, keys), len(keys), m.shift,
		int(low.least), int(low.greatest), int(high.least), int(high.greatest))
	return s.numbers
}

// mapBuckets goes by a sample of the row, which decides the speed and never the result.
func (s *sorting[K]) mapBuckets(row []K, buckets int) *bucketMap[K] {
	keys := make([]K, buckets*samplesPerBucket)
	gap := len(row) / len(keys)
	for i := range keys {
		keys[i] = row[i*gap+i*i%gap] // uneven steps do not fall in with a period of the data
	}
	own := s.sorter(0)
	own.encode(keys, keys)
	own.sort(keyed[K]{keys: keys}, keyed[K]{keys: make([]K, len(keys))})

	// NaNs and a few outliers would stretch the cells until one held everything else.
	for len(keys) > samplesPerBucket && keys[len(keys)-1] == ^K(0) {
		keys = keys[:len(keys)-1]
	}
	const outliers = samplesPerBucket / 4
	usual, gapEnd := keys[outliers:len(keys)-outliers], 1
	for i := 2; i < len(usual); i++ {
		if usual[i]-usual[i-1] > usual[gapEnd]-usual[gapEnd-1] {
			gapEnd = i
		}
	}
	low, high := span[K]{usual[0], usual[gapEnd-1]}, span[K]{usual[gapEnd], usual[len(usual)-1]}
	// One key of the gap stays, to part those on its two sides.
	if low.greatest < high.least {
		low.greatest++
	}
	covered := uint64(low.greatest - low.least + high.greatest - high.least)
	m := &bucketMap[K]{spans: [2]span[K]{low, high}, shift: max(bits.Len64(covered)-bits.Len(uint(buckets*cellsPerBucket)), 0)}
	m.ofCell = make([]uint16, covered>>m.shift+1)
	cells, below := own.cellsOf(m, keys), 0
	for cell := range m.ofCell {
		for below < len(keys)-1 && cells[below] < uint64(cell) {
			below++
		}
		m.ofCell[cell] = uint16(below / samplesPerBucket)
	}
	return m
}

// The loops below stay out of line: inlined, they run short of registers.

//go:noinline
func (m *bucketMap[K]) count(cells []uint64, counts *[maxBuckets]int) {
	ofCell := m.ofCell
	for _, cell := range cells {
		counts[ofCell[cell]%maxBuckets]++
	}
}

// deal moves keys, which start at the position first, to the next places in their buckets.
//
//go:noinline
func (m *bucketMap[K]) deal(dst keyed[K], keys []K, cells []uint64, first int, next *[maxBuckets]int) {
	dealt, ofCell, cells := dst.keys, m.ofCell, cells[:len(keys)]
	if dst.positions == nil {
		for i, key := range keys {
			place := &next[ofCell[cells[i]]%maxBuckets]
			at := *place
			*place, dealt[at] = at+1, key
		}
		return
	}
	positions := dst.positions[:len(dealt)]
	for i, key := range keys {
		place := &next[ofCell[cells[i]]%maxBuckets]
		at := *place
		*place, dealt[at], positions[at] = at+1, key, int64(first+i)
	}
}

// writePrefetch takes an array, the size of its elements, some places in it and their count. It starts to fetch the
// memory a little after each place. A processor does that by itself for a few streams of writes, but not for hundreds.
func writePrefetch(b *vector.Builder) {
	const cacheLine, linesAhead = 64, 2
	array, size, places := word(b, 0), word(b, 1), word(b, 2).Address()
	b.Range(word(b, 3), func(i vector.Value) {
		place := array.Add(places.At(i, 8).Load(vector.Word, 1).Mul(size)).Address()
		for line := range linesAhead {
			place.Plus((line + 1) * cacheLine).Prefetch()
		}
	})
}

func (s *sorting[K]) sortLongRows(job ir.Sort) (err error) {
	src, n := keysOf[K](job.Src.Host), int(job.Length)
	var dst keyed[K]
	if job.Positions {
		dst.keys, err = s.scratchKeys(n)
	}
	for row := 0; row < int(job.Rows) && err == nil; row++ {
		if job.Positions {
			dst.positions = ir.Elements[int64](job.Dst.Host)[row*n:][:n]
		} else {
			dst.keys = keysOf[K](job.Dst.Host)[row*n:][:n]
		}
		if job.Positions || !s.sorter(0).sortByTally(dst.keys, src[row*n:][:n]) {
			err = s.sortLongRow(dst, src[row*n:][:n])
		} else if ir.Stopped(s.workspace.Stop()) {
			err = ir.ErrInterrupted
		}
	}
	return err
}

// sortLongRow goes through memory once to deal the keys into buckets, and sorts each in the cache.
func (s *sorting[K]) sortLongRow(dst keyed[K], row []K) error {
	buckets := min(len(row)/bucketKeys, maxBuckets)
	m := s.mapBuckets(row, buckets)
	taskKeys := min(dealTask, len(row)/leastDealTasks)
	places := make([][maxBuckets]int, ceilDiv(len(row), taskKeys))
	var lossy atomic.Bool
	eachBlock := func(visit func(own *sorter[K], keys []K, first int, places *[maxBuckets]int)) error {
		return s.parallel(len(places), func(own *sorter[K], task int) {
			own.keys = grown(own.keys, keyBlock)
			for at, end := task*taskKeys, min((task+1)*taskKeys, len(row)); at < end && !ir.Stopped(own.stop); at += keyBlock {
				keys := own.keys[:min(keyBlock, end-at)]
				if own.encode(keys, row[at:]) && !lossy.Load() {
					lossy.Store(true)
				}
				visit(own, keys, at, &places[task])
			}
		})
	}

	count := func(own *sorter[K], keys []K, _ int, counts *[maxBuckets]int) { m.count(own.cellsOf(m, keys), counts) }
	if err := eachBlock(count); err != nil {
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
	move := func(own *sorter[K], keys []K, first int, next *[maxBuckets]int) {
		c := own.core
		c.run(s.engine.prefetch, len(keys), address(c, dst.keys), sizeOf[K](), address(c, next[:]), buckets)
		m.deal(dst, keys, own.cellsOf(m, keys), first, next)
	}
	if err := eachBlock(move); err != nil {
		return err
	}
	if err := s.sortBuckets(dst, starts); err != nil {
		return err
	}
	if dst.positions == nil && lossy.Load() {
		restore(dst.keys, row, len(row), 1)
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
	return s.parallel(len(starts)-1, func(own *sorter[K], task int) {
		from, to := starts[task], starts[task+1]
		bucket := dst.slice(from, to)
		switch {
		case to-from <= longestInNetwork && dst.positions == nil && own.network != nil:
			own.decode(bucket.keys)
			sortLine(own.network, own.core, bucket.keys, bucket.keys)
			return
		case to-from <= largestOwnSpare:
			own.sort(bucket, own.spareFor(bucket))
		default:
			own.sort(bucket, s.spare.slice(from, to))
		}
		if dst.positions == nil {
			own.decode(bucket.keys)
		}
	})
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
