package clgen

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
)

// notUnrolled is for a loop of few turns, or one whose loads cannot pass its stores. Unrolling those gains nothing, and
// doubles the time that NVIDIA's compiler takes.
const notUnrolled = "#pragma unroll 1"

// spread is a nest.Spread that is being written.
type spread struct {
	nest.Spread
	level      int
	liveOuts   []nest.LiveOut
	reductions []*nest.Stmt
	isRoot     bool // of a grid
	canFail    bool
}

// stamp names the number of the last iteration that assigned a live-out.
func (s *spread) stamp(liveOut nest.LiveOut) string {
	return fmt.Sprintf("stamp%d_%d", s.level, liveOut.Flag)
}

// inParts reports whether persistent groups share a reduction.
func (s *spread) inParts() bool { return s.Wide && len(s.reductions) > 0 }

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
	s := &spread{
		Spread: shape, level: len(w.spreads), liveOuts: w.liveOuts(outer), reductions: outer.Reductions(),
		isRoot: outer == w.Root && w.plan.Route == nest.Grid, canFail: outer.OfScript() || w.TimeLoop != nil,
	}
	if !s.isRoot {
		w.barrierBefore(w.hazardsIn(outer).spread())
	} else {
		w.pending.add(w.hazardsIn(outer))
	}
	w.line("{")
	for _, liveOut := range s.liveOuts {
		w.linef("int %s = 0;", s.stamp(liveOut))
	}
	for _, r := range s.reductions {
		w.linef("const %s before%d = r%[2]d;", w.scalarType(w.Type(r.Dst)), r.Dst)
	}
	// An empty inner loop counts as one iteration, so that the statements before it still run.
	count, lengths := w.operand(outer.Args[1]), []string{""}
	for _, loop := range s.Loops[1:] {
		lengths = append(lengths, fmt.Sprintf("max(%s, 1L)", w.operand(loop.Args[1])))
		count += " * " + lengths[len(lengths)-1]
	}
	w.beginItems(s, count)
	w.spreads = append(w.spreads, s)
	w.collapsed(s, lengths)
	w.spreads = w.spreads[:s.level]
	if s.isRoot && w.TimeLoop != nil {
		w.line("if (item0 == end0 - 1) {")
		w.recordVariables()
		w.line("}")
	}
	w.line("}")
	if w.labels[outer] != 0 {
		w.line(w.label(outer) + ":;")
	}
	w.gather(s)
	w.line("}")
}

// beginItems opens the loop over the items of one work-item or group.
func (w *nestWriter) beginItems(s *spread, count string) {
	if s.isRoot {
		w.line("const long first0 = first, end0 = end;")
	} else {
		w.linef("const long first%d = 0, end%[1]d = %s, spared = fuel;", s.level, count)
	}
	if !s.Groups || s.Wide {
		w.linef("int failed%d = 0;", s.level)
	}
	if !s.isRoot && s.canFail {
		w.linef("fuel = %d;", itemFuel)
	}
	if s.inParts() {
		w.line(notUnrolled)
		w.line("for (int part = rank; part < get_num_groups(0); part += groups) {")
	}
	for _, r := range s.reductions {
		w.linef("r%d = %s;", r.Dst, w.operand(r.Args[1]))
	}
	start, step := s.share()
	if owns := w.owns(s.Loops[0]); owns != "" {
		start = fmt.Sprintf("(%s ? lane : end%d)", owns, s.level)
	}
	if s.isRoot && w.plan.OneEach {
		w.linef("const long item0 = first0 + %s;", start)
		w.line("if (item0 < end0) {")
	} else {
		if !s.isRoot && (s.Wide || len(s.reductions) == 0) {
			w.line(notUnrolled)
		}
		w.linef("for (long item%d = first%[1]d + %s; item%[1]d < end%[1]d; item%[1]d += %[3]s) {", s.level, start, step)
	}
	if s.isRoot {
		w.linef("fuel = %d;", itemFuel)
	} else if s.canFail {
		w.linef("fuel -= %d;", fuelOf(s.Loops[len(s.Loops)-1]))
	}
}

// share gives the first item of a work-item or a group, and the distance to its next.
func (s *spread) share() (start, step string) {
	switch {
	case s.isRoot && s.Groups:
		return "get_group_id(0)", "get_num_groups(0)"
	case s.isRoot:
		return "get_global_id(0)", "get_global_size(0)"
	case s.Groups:
		return "rank", "groups"
	case s.inParts():
		return "part * LANES_IN_GROUP + lane", "get_global_size(0)"
	case s.Wide:
		return "rank * LANES_IN_GROUP + lane", "groups * LANES_IN_GROUP"
	}
	return "lane", "LANES_IN_GROUP"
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
