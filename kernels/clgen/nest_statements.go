package clgen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/kernels/nest"
)

// block writes statements. A launch that resumes skips those that come before its pause.
func (w *nestWriter) block(block []*nest.Stmt) {
	lastPause := -1
	for i, s := range block {
		if _, has := w.pauses[s]; has {
			lastPause = i
		}
	}
	skipping := false
	for i, s := range block {
		_, pauses := w.pauses[s]
		switch {
		case pauses && skipping:
			w.line("}")
		case !pauses && !skipping && i < lastPause:
			w.line("if (!resume) {")
		}
		skipping = !pauses && i < lastPause
		if pauses {
			w.linef("if (!resume || %s) {", w.resumesIn(s))
		}
		w.enclosing = append(w.enclosing, position{block, i})
		w.statement(s)
		w.enclosing = w.enclosing[:len(w.enclosing)-1]
		if pauses {
			w.line("}")
		}
	}
}

func (w *nestWriter) label(s *nest.Stmt) string {
	w.labels[s] = cmp.Or(w.labels[s], len(w.labels)+1)
	return fmt.Sprint("after", w.labels[s])
}

func (w *nestWriter) statement(s *nest.Stmt) {
	if w.plan.Schedule.Barriers[s] {
		w.barrierOfAll()
	}
	if spread, is := w.plan.Spreads[s]; (!is || spread.Groups) && (s.Kind == nest.Loop || s.Kind == nest.Scope) {
		// A barrier inside settles nothing from before, as the loop may be empty, or a Break may come first.
		defer func(before hazards) { w.pending.add(before) }(maps.Clone(w.pending))
	}
	switch s.Kind {
	case nest.Store:
		store := fmt.Sprintf("b%d[%s] = %s;", s.Buffer, w.operand(s.Args[0]), w.operand(s.Args[1]))
		if w.perWorkItem() {
			w.line(store)
		} else {
			w.barrierBefore(hazards{s.Buffer: writtenByOne})
			w.linef("if (%s) %s", strings.TrimSuffix("lane == 0 && "+w.owns(s), " && "), store)
		}
	case nest.Guard:
		if w.guards.active {
			w.linef("safe &= %s;", w.operand(s.Args[0]))
			w.guards.seen = true
			return
		}
		w.linef("if (!%s) %s", w.operand(s.Args[0]), w.exitStatement(s.Exit))
	case nest.If:
		w.branches(s)
	case nest.Break:
		if w.innermostLoop != nil && !slices.Contains(slices.Collect(nest.All(w.innermostLoop.Body...)), s.Target) {
			w.linef("fuel -= (long)trip * %d;", fuelOf(w.innermostLoop))
		}
		w.linef("goto %s;", w.label(s.Target))
	case nest.Scope:
		if s.IsAtomic() {
			w.accumulate(s)
			return
		}
		w.block(s.Body)
		w.breakTarget(s)
	case nest.Loop:
		if spread, is := w.plan.Spreads[s]; is {
			w.spread(spread)
		} else {
			w.loop(s)
		}
	default:
		if s.Kind == nest.Load && !w.perWorkItem() {
			w.barrierBefore(hazards{s.Buffer: read})
		}
		if s.Kind == nest.Load && w.guards.seen {
			w.linef("r%d = safe ? %s : 0;", s.Dst, w.computed(s))
		} else if w.inlined[s.Dst] == nil {
			w.linef("r%d = %s;", s.Dst, w.computed(s))
		}
		w.stamp(s.Dst)
	}
}

// breakTarget writes the label after a loop or a scope. A Break may come from anywhere inside, so all its accesses are pending.
func (w *nestWriter) breakTarget(s *nest.Stmt) {
	if w.labels[s] != 0 {
		w.line(w.label(s) + ":;")
	}
	w.pending.add(w.hazardsIn(s))
}

// exitStatement gives the C that takes an exit. Inside a spread loop that abandons the run, as other iterations have gone ahead.
func (w *nestWriter) exitStatement(exit int) string {
	if len(w.spreads) > 0 {
		if s := w.spreads[len(w.spreads)-1]; !s.Groups || s.Wide { // the others must be told
			return fmt.Sprintf("{ failed%d = 1; goto %s; }", s.level, w.label(s.Loops[0]))
		}
		exit = nest.Abandoned
	}
	return fmt.Sprintf("{ exit = %d; goto done; }", exit)
}

func (w *nestWriter) branches(s *nest.Stmt) {
	condition, before := w.operand(s.Args[0]), maps.Clone(w.pending)
	if _, pauses := w.pauses[s]; pauses {
		condition = fmt.Sprintf("resume ? %s : %s", w.resumesIn(s.Body...), condition)
	}
	w.linef("if (%s) {", condition)
	w.block(s.Body)
	before, w.pending = w.pending, before
	if len(s.Else) > 0 {
		w.line("} else {")
		w.block(s.Else)
	}
	w.line("}")
	w.pending.add(before)
}

func (w *nestWriter) loop(s *nest.Stmt) {
	from, to := w.operand(s.Args[0]), w.operand(s.Args[1])
	if !w.perWorkItem() {
		w.pending.add(w.hazardsIn(s)) // of the iteration before
	}
	span, pauses := w.pauses[s]
	if s == w.TimeLoop && !nest.Has(s.Body, nest.Loop) {
		w.timeLoop(s)
		return
	}
	if w.perWorkItem() && s.OfScript() && s != w.TimeLoop && !slices.ContainsFunc(slices.Collect(nest.All(s.Body...)), isScriptLoop) {
		w.innermost(s)
		return
	}
	if pauses {
		w.linef("for (r%d = %s; resume || r%[1]d < %[3]s; r%[1]d++) {", s.Dst, from, to)
		w.pause(s, span[0])
	} else {
		if !s.OfScript() && !w.perWorkItem() {
			w.linef("fuel -= %s * %d;", to, fuelOf(s))
		}
		if w.perWorkItem() && !s.OfScript() && !nest.Has(s.Body, nest.Loop) {
			w.line("#pragma unroll 4")
		}
		w.linef("for (r%d = %s; r%[1]d < %[3]s; r%[1]d++) {", s.Dst, from, to)
		if s.OfScript() && s != w.TimeLoop {
			w.linef("if ((fuel -= %d) < 0) %s", fuelOf(s), w.exitStatement(s.Exit))
		}
	}
	w.block(s.Body)
	w.line("}")
	w.breakTarget(s)
}
