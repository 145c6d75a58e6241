package host

import (
	"unsafe"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// longestCachedRow is the longest row that one worker sorts whole. Longer ones are first dealt into buckets.
	longestCachedRow = 1 << 17
	// sortTask elements of short rows take about a tenth of a millisecond.
	sortTask = 1 << 13
)

// Sort implements ir.Ordering.
func (e *Engine) Sort(w ir.Workspace, s ir.Sort) error {
	switch s.Type {
	case ir.Bool:
		return cutShort(sortAs[uint8](e, w, s), w.Stop())
	case ir.F32:
		return cutShort(sortAs[uint32](e, w, s), w.Stop())
	}
	return cutShort(sortAs[uint64](e, w, s), w.Stop())
}

// sorting is the state of one call of Sort.
type sorting[K sortKey] struct {
	engine    *Engine
	workspace ir.Workspace
	coder     keyCoder[K]
	sorters   []*radixSorter[K] // by worker, made on first use
	spare     keyed[K]          // for buckets too large for a worker's own, made on first use
}

func (s *sorting[K]) sorter(worker int) *radixSorter[K] {
	if s.sorters[worker] == nil {
		s.sorters[worker] = &radixSorter[K]{stop: s.workspace.Stop()}
	}
	return s.sorters[worker]
}

func (s *sorting[K]) scratchKeys(n int) ([]K, error) {
	buffer, err := s.workspace.Scratch(int64(n) * int64(unsafe.Sizeof(K(0))))
	if err != nil {
		return nil, err
	}
	return keysOf[K](buffer)[:n], nil
}

func sortAs[K sortKey](e *Engine, w ir.Workspace, job ir.Sort) error {
	s := &sorting[K]{engine: e, workspace: w, coder: newKeyCoder[K](job.Type), sorters: make([]*radixSorter[K], len(e.workers))}
	src, n := keysOf[K](job.Src), int(job.Length)
	// target is where a row's result goes. Keys that are not the result go to the room given.
	target := func(row int, room []K) keyed[K] {
		if job.Positions {
			return keyed[K]{room, ir.Elements[int64](job.Dst.Host)[row*n:][:n]}
		}
		return keyed[K]{keys: keysOf[K](job.Dst)[row*n:][:n]}
	}

	if job.Wanted != nil && n > insertionUpTo && n <= longestSelection {
		if done, err := s.selectInRows(job); done || err != nil {
			return err
		}
	}
	if n <= longestCachedRow {
		rowsEach, rooms := max(sortTask/job.Length, 1), make([][]K, len(e.workers))
		return e.parallel(ir.CeilDiv(job.Rows, rowsEach), w.Stop(), func(worker int, task int64) {
			if job.Positions && rooms[worker] == nil {
				rooms[worker] = make([]K, n)
			}
			for row := int(task * rowsEach); row < int(min((task+1)*rowsEach, job.Rows)); row++ {
				s.sortCachedRow(s.sorter(worker), target(row, rooms[worker]), src[row*n:][:n])
			}
		})
	}

	var room []K
	var err error
	if job.Positions {
		room, err = s.scratchKeys(n)
	}
	for row := 0; row < int(job.Rows) && err == nil; row++ {
		err = s.sortLongRow(target(row, room), src[row*n:][:n])
	}
	return err
}

func (s *sorting[K]) sortCachedRow(r *radixSorter[K], dst keyed[K], row []K) {
	lossy := s.coder.encode(dst.keys, row)
	for i := range dst.positions {
		dst.positions[i] = int64(i)
	}
	r.sort(dst, r.spareFor(dst))
	if dst.positions == nil {
		s.coder.decode(dst.keys)
		if lossy {
			s.coder.restore(dst.keys, row)
		}
	}
}
