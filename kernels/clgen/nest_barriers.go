package clgen

import "github.com/clrepl/clrepl/kernels/nest"

// use is what the work-items of a group have done with a buffer.
type use uint8

const (
	read use = 1 << iota
	writtenByOne
	writtenByAll
)

// hazards are the uses of each buffer, such as those since the last barrier.
type hazards map[int]use

func (h hazards) add(more hazards) {
	for buffer, u := range more {
		h[buffer] |= u
	}
}

// spread is the same uses in a loop that is spread over the lanes.
func (h hazards) spread() hazards {
	for buffer, u := range h {
		if u&writtenByOne != 0 {
			h[buffer] = u&read | writtenByAll
		}
	}
	return h
}

func (w *nestWriter) hazardsIn(s *nest.Stmt) hazards {
	h := hazards{}
	for inner := range nest.All(s) {
		switch spread, is := w.plan.Spreads[inner]; {
		case inner.Kind == nest.Load:
			h[inner.Buffer] |= read
		case inner.Kind == nest.Store:
			h[inner.Buffer] |= writtenByOne
		case is && !spread.Groups && inner != s:
			h.add(w.hazardsIn(inner).spread())
		}
	}
	return h
}

// barrierBefore writes a barrier if the next accesses could race with those since the last one. Reads do not race with
// reads, nor the first work-item's writes with each other.
func (w *nestWriter) barrierBefore(next hazards) {
	for buffer, u := range next {
		if both := u | w.pending[buffer]; w.pending[buffer] != 0 && both != read && both != writtenByOne {
			w.barrier()
			break
		}
	}
	w.pending.add(next)
}

func (w *nestWriter) barrier() {
	clear(w.pending)
	if w.plan.Lanes > 1 {
		w.line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);")
	}
}
