package clgen

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
)

// The first words of the local array "latest". A stamp for each live-out follows: the number of the last iteration
// that assigned it, from 1.
const (
	anyFailed = iota
	mostSpent
	stampsFrom
)

// spread is a nest.Spread that is being written.
type spread struct {
	nest.Spread
	level    int
	liveOuts []nest.LiveOut
}

// perWorkItem reports whether the statement being written is in an iteration that one work-item runs alone.
func (w *nestWriter) perWorkItem() bool {
	return len(w.spreads) > 0 && !w.spreads[len(w.spreads)-1].Groups
}

// liveOuts are those of a loop for which the work-items must find the last iteration that assigned them.
func (w *nestWriter) liveOuts(loop *nest.Stmt) []nest.LiveOut {
	if loop == w.Root && w.TimeLoop != nil {
		return nil
	}
	return loop.LiveOuts
}

// stamp notes which iteration has assigned a live-out.
func (w *nestWriter) stamp(flag nest.Reg) {
	if len(w.spreads) == 0 {
		return
	}
	if s := w.spreads[len(w.spreads)-1]; slices.ContainsFunc(s.liveOuts, func(x nest.LiveOut) bool { return x.Flag == flag }) {
		w.linef("stamp%d_%d = item%[1]d - first%[1]d + 1;", s.level, flag)
	}
}

// spread distributes the iterations of collapsed loops over work-items or groups.
func (w *nestWriter) spread(shape nest.Spread) {
	outer := shape.Loops[0]
	s := &spread{shape, len(w.spreads), w.liveOuts(outer)}
	isRoot, canFail := outer == w.Root && w.plan.Route == nest.Grid, outer.OfScript() || w.TimeLoop != nil
	if !isRoot {
		w.barrierBefore(w.hazardsIn(outer).spread())
	} else {
		w.pending.add(w.hazardsIn(outer))
	}
	w.line("{")
	for _, liveOut := range s.liveOuts {
		w.linef("int stamp%d_%d = 0;", s.level, liveOut.Flag)
	}
	reductions := outer.Reductions()
	for _, r := range reductions {
		w.linef("const %s before%d = r%[2]d;", w.scalarType(w.Type(r.Dst)), r.Dst)
		w.linef("r%d = %s;", r.Dst, w.operand(r.Args[1]))
	}
	// An empty inner loop counts as one iteration, so that the statements before it still run.
	count, lengths := w.operand(outer.Args[1]), []string{""}
	for _, loop := range s.Loops[1:] {
		lengths = append(lengths, fmt.Sprintf("max(%s, 1L)", w.operand(loop.Args[1])))
		count += " * " + lengths[len(lengths)-1]
	}
	start, step := "lane", "LANES_IN_GROUP"
	switch {
	case !isRoot:
		w.linef("const long first%d = 0, end%[1]d = %s, spared = fuel;", s.level, count)
	case s.Groups:
		start, step = "get_group_id(0)", "get_num_groups(0)"
	default:
		start, step = "get_global_id(0)", "get_global_size(0)"
	}
	if isRoot {
		w.line("const long first0 = first, end0 = end;")
	}
	if !s.Groups {
		w.line("int failed = 0;")
	}
	if !isRoot && canFail {
		w.linef("fuel = %d;", itemFuel)
	}
	if isRoot && w.plan.OneEach {
		w.linef("const long item0 = first0 + %s;", start)
		w.line("if (item0 < end0) {")
	} else {
		w.linef("for (long item%d = first%[1]d + %s; item%[1]d < end%[1]d; item%[1]d += %[3]s) {", s.level, start, step)
	}
	if isRoot {
		w.linef("fuel = %d;", itemFuel)
	} else if canFail {
		w.linef("fuel -= %d;", fuelOf(s.Loops[len(s.Loops)-1]))
	}
	w.spreads = append(w.spreads, s)
	w.collapsed(s, lengths)
	w.spreads = w.spreads[:s.level]
	if isRoot && w.TimeLoop != nil {
		w.line("if (item0 == end0 - 1) {")
		w.recordVariables()
		w.line("}")
	}
	w.line("}")
	if w.labels[outer] != 0 {
		w.line(w.label(outer) + ":;")
	}

	if !isRoot && !canFail {
		w.linef("fuel -= (end%d / LANES_IN_GROUP + 1) * %s;", s.level, w.fuelEach(s.Loops[len(s.Loops)-1]))
	}
	if !s.Groups && isRoot && w.OneRecord {
		w.line("exit = failed;")
	} else if !s.Groups && canFail {
		w.gatherLiveOuts(s, isRoot)
	}
	for _, r := range reductions {
		w.reduceLanes(r)
	}
	for _, liveOut := range s.liveOuts {
		if isRoot {
			w.linef("if (lane == 0) record[%d] = stamp0_%d;", w.variableWord(slices.Index(w.Variables, liveOut.Flag))+2, liveOut.Flag)
		}
	}
	w.line("}")
}

// collapsed recovers the counter of each collapsed loop from the number of the iteration, and writes the bodies.
func (w *nestWriter) collapsed(s *spread, lengths []string) {
	w.linef("r%d = item%d;", s.Loops[0].Dst, s.level)
	for i := len(s.Loops) - 1; i > 0; i-- {
		w.linef("r%d = r%d;", s.Loops[i].Dst, s.Loops[0].Dst)
		w.linef("r%d = %s(r%[1]d, %[3]s);", s.Loops[0].Dst, w.quotient(), lengths[i])
		w.linef("r%d -= r%d * %s;", s.Loops[i].Dst, s.Loops[0].Dst, lengths[i])
	}
	for i, loop := range s.Loops {
		body := loop.Body
		if i > 0 {
			w.linef("if (r%d < %s) {", loop.Dst, w.operand(loop.Args[1]))
		}
		if i < len(s.Loops)-1 {
			body = body[:len(body)-1]
		}
		w.block(body)
	}
	for range s.Loops[1:] {
		w.line("}")
	}
}

// quotient divides numbers that are not negative. A GPU does that many times faster in 32 bits.
func (w *nestWriter) quotient() string {
	return w.define("quotient", func() string {
		return "long quotient(long x, long y) {\n  return (x | y) >> 32 ? x / y : (uint)x / (uint)y;\n}"
	})
}

// fuelEach is the fuel for one pass of the group over an array. The lanes of a large group take turns on the compute unit.
func (w *nestWriter) fuelEach(loop *nest.Stmt) string {
	total := fmt.Sprint(fuelOf(loop) * max(1, w.plan.Lanes/512))
	for _, inner := range loop.Body {
		if inner.Kind == nest.Loop && w.Registers[inner.Args[1]].Depth < w.Registers[loop.Dst].Depth {
			total += fmt.Sprintf(" + %s * %s", w.operand(inner.Args[1]), w.fuelEach(inner))
		}
	}
	return "(" + total + ")"
}

// gatherLiveOuts gives every lane the values of the last iteration that assigned each, and tells all if one has failed.
func (w *nestWriter) gatherLiveOuts(s *spread, isRoot bool) {
	w.linef("for (int i = lane; i < %d; i += LANES_IN_GROUP) latest[i] = 0;", stampsFrom+len(s.liveOuts))
	w.barrier()
	w.linef("if (failed) atomic_max(latest + %d, 1);", anyFailed)
	if !isRoot {
		w.linef("atomic_max(latest + %d, (int)(%d - fuel));", mostSpent, itemFuel)
	}
	for i, liveOut := range s.liveOuts {
		w.linef("if (stamp%d_%d) atomic_max(latest + %d, stamp%[1]d_%[2]d);", s.level, liveOut.Flag, stampsFrom+i)
	}
	w.barrier()
	w.linef("if (latest[%d]) { exit = %d; goto done; }", anyFailed, nest.Abandoned)
	if !isRoot {
		w.linef("fuel = spared - latest[%d];", mostSpent)
	}
	for _, writes := range []bool{true, false} {
		at := 0
		for i, liveOut := range s.liveOuts {
			stamp := fmt.Sprintf("stamp%d_%d", s.level, liveOut.Flag)
			if writes {
				w.linef("if (%s && %[1]s == latest[%d]) {", stamp, stampsFrom+i)
			} else {
				w.linef("if ((%s = latest[%d])) {", stamp, stampsFrom+i)
				w.stamp(liveOut.Flag)
			}
			for _, r := range append([]nest.Reg{liveOut.Flag}, liveOut.Vars...) {
				if !slices.Contains(w.Variables, r) {
					continue
				}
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

// reduceLanes gives every lane the total of a reduction, in an order that depends only on the size of the group.
func (w *nestWriter) reduceLanes(s *nest.Stmt) {
	t, total := w.Type(s.Dst), fmt.Sprint("r", s.Dst)
	partials, count := fmt.Sprint("partials_", t), min(w.partialCount(), w.plan.Lanes)
	w.reducedTypes[t] = true
	w.linef("%s[lane] = %s;", partials, total)
	w.barrier()
	w.linef("if (lane < %d) {", count)
	w.linef("for (int i = %d; i < LANES_IN_GROUP; i += %[1]d) %s = %s;", count, total, w.applied(s.Op, t, total, partials+"[lane + i]"))
	w.linef("%s[LANES_IN_GROUP + lane] = %s;", partials, total)
	w.line("}")
	w.barrier()
	w.linef("%s = before%d;", total, s.Dst)
	w.linef("for (int i = 0; i < %d; i++) %s = %s;", count, total, w.applied(s.Op, t, total, partials+"[LANES_IN_GROUP + i]"))
}
