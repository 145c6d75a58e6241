package graph

import (
	"errors"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
)

const (
	// A buffer is sparse when its views cover no more than one part in sparseRatio, as after x = big[:3]; big = 0.
	sparseRatio = 4
	// sparseShare is the part of the budget that sparse buffers may take before their views are moved out.
	sparseShare = 32
	// smallestSparse spares small buffers the bookkeeping.
	smallestSparse = 1 << 12
)

// sparseSet is the buffers that are mostly waste.
type sparseSet struct {
	joined map[*storage]int // the order of joining, so that they are emptied in the same order on every run
	count  int
	bytes  int64
}

func (set *sparseSet) update(s *storage) {
	sparse := s.bytes >= smallestSparse && len(s.views) > 0 && s.viewed <= s.bytes/sparseRatio
	switch {
	case sparse == s.sparse:
		return
	case sparse:
		if set.joined == nil {
			set.joined = map[*storage]int{}
		}
		set.joined[s], set.count, set.bytes = set.count, set.count+1, set.bytes+s.bytes
	default:
		delete(set.joined, s)
		set.bytes -= s.bytes
	}
	s.sparse = sparse
}

// WantsCompaction reports whether small views pin enough memory for Compact to move them.
func (dev *Device) WantsCompaction() bool { return dev.sparse.bytes > dev.pool.budget/sparseShare }

// Compact frees sparse buffers by moving their views to buffers of their own. It changes where
// elements lie, so call it between operations and never inside one.
func (dev *Device) Compact() error {
	if _, explaining := dev.engine.(*planner); explaining {
		return nil
	}
	joined := dev.sparse.joined
	for _, s := range slices.SortedFunc(maps.Keys(joined), func(a, b *storage) int { return joined[a] - joined[b] }) {
		if err := dev.moveOut(slices.Clone(s.views)); err != nil && !errors.Is(err, ir.ErrOutOfMemory) {
			return err
		}
	}
	return nil
}

// moveOut gives each view a buffer of its own.
func (dev *Device) moveOut(views []*Array) error {
	defer dev.ReleaseSince(dev.Checkpoint())
	for _, view := range views {
		moved, err := dev.Copy(view)
		if err != nil {
			return err
		}
		view.becomeView(moved.storage)
	}
	return nil
}
