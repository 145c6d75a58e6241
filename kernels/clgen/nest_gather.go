package clgen

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
)

// This file writes the end of a loop that is spread, where its totals, live-outs and failures come together.

// The first words of the local array "latest". A stamp for each live-out follows: the number of the last iteration
// that assigned it, from 1.
const (
	anyFailed = iota
	mostSpent
	stampsFrom
)

// gather leaves all that have shared a loop with the same numbers again.
func (w *nestWriter) gather(s *spread) {
	outer, last := s.Loops[0], s.Loops[len(s.Loops)-1]
	if s.inParts() {
		w.reduceGroups(s.reductions)
	}
	switch {
	case s.isRoot || s.canFail:
	case s.Groups:
		w.linef("fuel = spared - (end%d / %d + 1) * %s;", s.level, w.plan.Groups, w.groupFuel(last, outer))
	case s.Wide:
		w.linef("fuel -= (end%d / %d + 1) * %s;", s.level, w.plan.Groups*w.plan.Lanes, w.fuelEach(last, outer))
	default:
		w.linef("fuel -= (end%d / LANES_IN_GROUP + 1) * %s;", s.level, w.fuelEach(last, outer))
	}
	switch {
	case !s.Groups && s.isRoot && w.OneRecord:
		w.line("exit = failed0;")
	case s.Wide && s.canFail:
		if !s.Groups {
			w.gatherLiveOuts(s, fmt.Sprintf("failed%d = 1;", s.level), fmt.Sprint(itemFuel))
		}
		w.exchangeLiveOuts(s)
		fallthrough
	case !s.Groups && s.canFail:
		w.gatherLiveOuts(s, w.exitStatement(nest.Abandoned), "spared")
	}
	for _, r := range s.reductions {
		if !s.inParts() {
			w.reduceLanes(r, fmt.Sprint("before", r.Dst))
		}
	}
	for _, liveOut := range s.liveOuts {
		if s.isRoot {
			w.linef("if (lane == 0) record[%d] = %s;", w.variableWord(slices.Index(w.Variables, liveOut.Flag))+2, s.stamp(liveOut))
		}
	}
}

// gatherLiveOuts gives every lane the values of the last iteration that assigned each, and tells all if one has failed.
// It takes the most fuel that a lane has spent from some amount.
func (w *nestWriter) gatherLiveOuts(s *spread, ifFailed, fuel string) {
	w.linef("for (int i = lane; i < %d; i += LANES_IN_GROUP) latest[i] = 0;", stampsFrom+len(s.liveOuts))
	w.barrier()
	w.linef("if (failed%d) atomic_max(latest + %d, 1);", s.level, anyFailed)
	if !s.isRoot {
		w.linef("atomic_max(latest + %d, (int)(%d - fuel));", mostSpent, itemFuel)
	}
	for i, liveOut := range s.liveOuts {
		w.linef("if (%s) atomic_max(latest + %d, %[1]s);", s.stamp(liveOut), stampsFrom+i)
	}
	w.barrier()
	w.linef("if (latest[%d]) %s", anyFailed, ifFailed)
	if !s.isRoot {
		w.linef("fuel = %s - latest[%d];", fuel, mostSpent)
	}
	for _, writes := range []bool{true, false} {
		at := 0
		for i, liveOut := range s.liveOuts {
			stamp := s.stamp(liveOut)
			if writes {
				w.linef("if (%s && %[1]s == latest[%d]) {", stamp, stampsFrom+i)
			} else {
				w.linef("if ((%s = latest[%d])) {", stamp, stampsFrom+i)
				w.stamp(liveOut.Flag)
			}
			for _, r := range w.registersOf(liveOut) {
				at += 2
				if writes {
					w.toWords(r, "shared", at-2)
				} else {
					w.linef("r%d = %s;", r, w.fromWords(w.Type(r), "shared", at-2))
				}
			}
			w.line("}")
		}
		w.shared = max(w.shared, at)
		if !writes || at > 0 {
			w.barrier()
		}
	}
}

// partialCount is the number of partial results on the way from the lanes to their total.
func (w *nestWriter) partialCount() int64 { return 1 << (bits.Len64(uint64(w.plan.Lanes)) / 2) }

// reduceLanes gives every lane the total of a reduction and a first value, in an order that depends only on the size of the group.
func (w *nestWriter) reduceLanes(s *nest.Stmt, first string) {
	t, total := w.Type(s.Dst), fmt.Sprint("r", s.Dst)
	partials, count := fmt.Sprint("partials_", t), min(w.partialCount(), w.plan.Lanes)
	w.reducedTypes[t] = true
	w.linef("%s[lane] = %s;", partials, total)
	w.barrier()
	w.linef("if (lane < %d) {", count)
	w.linef("%s[LANES_IN_GROUP + lane] = %s;", partials, w.inPairs(s, partials+"[lane + %d]", 0, w.plan.Lanes, count))
	w.line("}")
	w.barrier()
	w.linef("%s = %s;", total, w.applied(s.Op, t, first, w.inPairs(s, partials+"[LANES_IN_GROUP + %d]", 0, count, 1)))
}

// inPairs combines the elements from one index up to another, a step apart. As a tree, few of the operations wait for each other.
func (w *nestWriter) inPairs(s *nest.Stmt, element string, from, to, step int64) string {
	if to-from <= step {
		return fmt.Sprintf(element, from)
	}
	middle := (from + to) / 2
	return "(" + w.applied(s.Op, w.Type(s.Dst), w.inPairs(s, element, from, middle, step), w.inPairs(s, element, middle, to, step)) + ")"
}
