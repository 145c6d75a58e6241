package order

import (
	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// longestInLane is the longest row that is faster in a lane beside others than spread over all the lanes.
	longestInLane = 1 << 11
	// longestInNetwork is the longest line that one worker sorts whole. The network's steps for each element grow as the
	// square of the length's logarithm, and beyond this cost more than dealing into buckets does.
	longestInNetwork = 1 << 17
	// longestUnshared is the longest line that is not worth dealing just to give idle workers a share of it.
	longestUnshared = 1 << 15
	// stripBytes of neighbouring columns are the least that memory gives at its full speed.
	stripBytes = 128
	// longestColumn keeps such a strip in the second cache.
	longestColumn = 1 << 12
	// sortTask elements of short lines take some microseconds, and stay in the first cache.
	sortTask = 1 << 11
)

// sorting is the state of one call of Sort.
type sorting[K sortKey] struct {
	engine    *Engine
	workspace ir.Workspace
	routines  routines
	sorters   []*sorter[K] // by worker, made on first use
	spare     keyed[K]     // for buckets too large for a worker's own, made on first use
}

// routines is those for one type.
type routines struct {
	coder   *coder
	network *network // may be nil, as may packed
	packed  *network // for keys that are packed with their places
	isWhole bool
}

// sorter is one worker's memory for a sort.
type sorter[K sortKey] struct {
	routines
	*digitCounts // made on first use, as short rows need none
	core         *core
	spare        keyed[K]
	keys         []K      // of rows whose positions are the result
	numbers      []uint64 // for each key: its cell, or itself packed with its place
	stop         <-chan struct{}
}

func (s *sorting[K]) sorter(worker int) *sorter[K] {
	if s.sorters[worker] == nil {
		s.sorters[worker] = &sorter[K]{routines: s.routines, core: &s.engine.cores[worker], stop: s.workspace.Stop()}
	}
	return s.sorters[worker]
}

func (s *sorting[K]) parallel(count int, task func(own *sorter[K], index int)) error {
	return s.engine.parallel(count, s.workspace.Stop(), func(worker, index int) { task(s.sorter(worker), index) })
}

func (s *sorting[K]) scratchKeys(n int) ([]K, error) {
	buffer, err := s.workspace.Scratch(int64(n * sizeOf[K]()))
	if err != nil {
		return nil, err
	}
	return keysOf[K](buffer.Host)[:n], nil
}

// SortsColumns is as in ir.AxisOrdering.
func (e *Engine) SortsColumns(job ir.Sort) bool {
	return !job.Positions && e.networkFor(job.Type) != nil && job.Length <= longestColumn && int(job.Inner)*job.Type.Size() >= e.vectorBytes
}

// Sort is as in ir.Ordering.
func (e *Engine) Sort(w ir.Workspace, job ir.Sort) error {
	switch job.Type {
	case ir.Bool:
		return sortAs[uint8](e, w, job)
	case ir.F32:
		return sortAs[uint32](e, w, job)
	}
	return sortAs[uint64](e, w, job)
}

func sortAs[K sortKey](e *Engine, w ir.Workspace, job ir.Sort) error {
	s := &sorting[K]{engine: e, workspace: w, sorters: make([]*sorter[K], len(e.cores))}
	s.routines = routines{coder: e.coderFor(job.Type), network: e.networkFor(job.Type), isWhole: job.Type <= ir.I64}
	if job.Positions {
		s.routines.packed = e.networkFor(ir.I64)
	}
	if job.Inner > 1 {
		return s.sortColumns(job)
	}
	if job.Wanted != nil && job.Length >= shortestSelection && job.Length <= longestSelection {
		if done, err := s.selectInRows(job); done || err != nil {
			return err
		}
	}
	// With positions a row takes several times the memory, and no less time than if it is dealt.
	occupiesWorkers := 2*int(job.Rows) > len(e.cores)
	if job.Length <= longestUnshared || (job.Length <= longestInNetwork && occupiesWorkers && !job.Positions) {
		return s.sortCachedRows(job)
	}
	return s.sortLongRows(job)
}

func (s *sorting[K]) sortColumns(job ir.Sort) error {
	src, dst, n, inner := keysOf[K](job.Src.Host), keysOf[K](job.Dst.Host), int(job.Length), int(job.Inner)
	least := stripBytes / sizeOf[K]()
	columns := strips{lines: inner, width: max(sortTask/n/least, 1) * least, lanes: s.routines.network.lanes}
	slabs, slabsEach, across := int(job.Rows)/inner, max(sortTask/(n*inner), 1), columns.count()
	return s.parallel(ceilDiv(slabs, slabsEach)*across, func(own *sorter[K], task int) {
		slab := task / across * slabsEach
		from, to := columns.bounds(task % across)
		start := slab*n*inner + from
		sortBatch(own.network, own.core, dst[start:], src[start:],
			batch{slabs: min(slabsEach, slabs-slab), lines: to - from, length: n, slabStride: n * inner, lineStride: 1, stride: inner})
	})
}

func (s *sorting[K]) sortCachedRows(job ir.Sort) error {
	src, n, lanes := keysOf[K](job.Src.Host), int(job.Length), 1
	if n <= longestInLane {
		lanes = min(s.engine.vectorBytes/max(sizeOf[K](), ir.F32.Size()), int(job.Rows))
	}
	rows := strips{lines: int(job.Rows), width: max(sortTask/n/lanes, 1) * lanes, lanes: lanes}
	return s.parallel(rows.count(), func(own *sorter[K], task int) {
		from, to := rows.bounds(task)
		if job.Positions {
			own.argsortRows(ir.Elements[int64](job.Dst.Host)[from*n:to*n], src[from*n:to*n], n)
		} else {
			own.sortRows(keysOf[K](job.Dst.Host)[from*n:to*n], src[from*n:to*n], n)
		}
	})
}

// sortRows sorts rows of n elements that lie one after another.
func (s *sorter[K]) sortRows(dst, src []K, n int) {
	for len(src) > 0 && s.sortByTally(dst[:n], src[:n]) {
		dst, src = dst[n:], src[n:]
	}
	if s.network != nil && len(src) > insertionUpTo {
		sortRows(s.network, s.core, dst, src, n)
		return
	}
	lossy := s.encode(dst, src)
	for at := 0; at < len(dst); at += n {
		row := keyed[K]{keys: dst[at : at+n]}
		s.sort(row, s.spareFor(row))
	}
	s.decode(dst)
	for at := 0; lossy && at < len(dst); at += n {
		restore(dst[at:], src[at:], n, 1)
	}
}
