package clgen

import (
	_ "embed"
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
)

// This file writes what a Persistent plan adds to the kernel of one group. Its groups all have the same numbers in their
// registers, and so take the same path. They pass results on through the board, a buffer that has some counters,
// and then two slots for each group. The slots take turns, as one may be written while the other is still read.

//go:embed persistent.cl
var persistentSource string

const (
	// BoardCounters are the bytes at the start of the board that must be 0 at each launch. They fill a line of the cache.
	BoardCounters = 128
	// Stalled is the exit of groups that have given up waiting for each other. The buffers then hold nothing of use.
	Stalled = nest.Abandoned - 1
	// barrierFuel is what it takes for all groups to meet.
	barrierFuel = 1000
)

// BoardBytes is the size of the board for so many groups.
func (k *NestKernel) BoardBytes(groups int64) int64 {
	return BoardCounters + 2*groups*8*int64(k.slotWords)
}

func (w *nestWriter) isPersistent() bool { return w.plan.Route == nest.Persistent }

// rollCall is the end of the prologue.
func (w *nestWriter) rollCall() {
	w.define("persistent", func() string { return persistentSource })
	w.linef("#define SLOT(group) (board + %d + (2 * (group) + turn) * %d)", BoardCounters/8, w.slotWords)
	w.line("Counters *counters = (Counters *)board;")
	w.line("local int roll[2];")
	w.line("roll_call(counters, roll);")
	w.line("const int rank = roll[0], groups = roll[1];")
	w.line("if (rank >= groups) return;")
	w.line("uint arrivals = 0, turn = 0;")
}

// barrierOfAll waits for every work-item that takes part in the run.
func (w *nestWriter) barrierOfAll() {
	if !w.isPersistent() {
		w.barrier()
		return
	}
	clear(w.pending)
	w.line("grid_barrier(counters, arrivals += groups);")
	w.linef("fuel -= %d;", barrierFuel)
}

// firstOfAll is the condition that holds in just one of those work-items.
func (w *nestWriter) firstOfAll() string {
	if w.isPersistent() {
		return "lane == 0 && rank == 0"
	}
	return "lane == 0"
}

// owns is the condition that this group runs a statement, or "" if all that reach it do. Owners count from the last
// group, which has the least to do in a wide loop.
func (w *nestWriter) owns(s *nest.Stmt) string {
	if owner, has := w.plan.Schedule.Owners[s]; has {
		return fmt.Sprintf("rank == max(groups - %d, 0)", 1+int64(owner)%w.plan.Groups)
	}
	return ""
}

// reduceGroups ends the loop over the parts of a wide reduction, and gives every work-item the totals. There is a part
// for each group that was launched, so the order is the same however many take part.
func (w *nestWriter) reduceGroups(reductions []*nest.Stmt) {
	w.slotWords = max(w.slotWords, 2*len(reductions))
	for i, r := range reductions {
		w.reduceLanes(r, w.operand(r.Args[1]))
		w.line("if (lane == 0) {")
		w.toWords(r.Dst, "SLOT(part)", 2*i)
		w.line("}")
	}
	w.line("}")
	w.barrierOfAll()
	for i, r := range reductions {
		t, total := w.Type(r.Dst), w.operand(r.Dst)
		w.linef("%s = %s;", total, w.operand(r.Args[1]))
		w.line(notUnrolled)
		w.linef("for (int part = lane; part < get_num_groups(0); part += LANES_IN_GROUP) %s = %s;", total,
			w.applied(r.Op, t, total, w.fromWords(t, "SLOT(part)", 2*i)))
		w.reduceLanes(r, fmt.Sprint("before", r.Dst))
	}
	w.line("turn ^= 1;")
}

// exchangeLiveOuts hands each group's outcome of a wide loop to one lane of every group, as if that lane had run its iterations.
func (w *nestWriter) exchangeLiveOuts(s *spread) {
	const failedWord, fuelWord, firstStamp = 0, 1, 2
	w.line("if (lane == 0) {")
	w.linef("SLOT(rank)[%d] = failed%d, SLOT(rank)[%d] = fuel;", failedWord, s.level, fuelWord)
	at := firstStamp + len(s.liveOuts)
	for i, liveOut := range s.liveOuts {
		w.linef("SLOT(rank)[%d] = %s;", firstStamp+i, s.stamp(liveOut))
		for _, r := range w.registersOf(liveOut) {
			w.toWords(r, "SLOT(rank)", at)
			at += 2
		}
	}
	w.line("}")
	w.slotWords = max(w.slotWords, at)
	w.barrierOfAll()
	w.linef("fuel = %d;", itemFuel)
	for _, liveOut := range s.liveOuts {
		w.linef("%s = 0;", s.stamp(liveOut))
	}
	w.line(notUnrolled)
	w.line("for (int other = lane; other < groups; other += LANES_IN_GROUP) {")
	w.linef("failed%d |= SLOT(other)[%d], fuel = min(fuel, SLOT(other)[%d] - %d);", s.level, failedWord, fuelWord, barrierFuel)
	at = firstStamp + len(s.liveOuts)
	for i, liveOut := range s.liveOuts {
		w.linef("if (SLOT(other)[%d] > %s) {", firstStamp+i, s.stamp(liveOut))
		w.linef("%s = SLOT(other)[%d];", s.stamp(liveOut), firstStamp+i)
		for _, r := range w.registersOf(liveOut) {
			w.linef("r%d = %s;", r, w.fromWords(w.Type(r), "SLOT(other)", at))
			at += 2
		}
		w.line("}")
	}
	w.line("}")
	w.line("turn ^= 1;")
}

// registersOf gives those of a live-out that the kernel has.
func (w *nestWriter) registersOf(liveOut nest.LiveOut) []nest.Reg {
	return slices.DeleteFunc(append([]nest.Reg{liveOut.Flag}, liveOut.Vars...), func(r nest.Reg) bool { return !slices.Contains(w.Variables, r) })
}
