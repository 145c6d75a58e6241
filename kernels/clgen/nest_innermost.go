package clgen

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// This file writes the innermost loops of a work-item, where each instruction counts.

// A loop that gathers, with no more weight than lightGather, waits on memory. Unrolled far, it reads a whole line of the cache
// before other work-items can push that out. A sparse product on an H100 then takes a quarter less time.
const lightGather = 32

func isScriptLoop(s *nest.Stmt) bool { return s.Kind == nest.Loop && s.OfScript() }

// deferredGuards is the state of a loop whose guards only note a failure, and mask the loads after them. With no jump
// between iterations, a compiler can start the loads of several at once.
type deferredGuards struct {
	active bool
	seen   bool // a guard has been written, so loads must be masked
}

// canDeferGuards reports whether a loop is harmless after a failed guard: it stores nothing, and carries no integer
// that could become an index.
func (w *nestWriter) canDeferGuards(loop *nest.Stmt) bool {
	return nest.Has(loop.Body, nest.Guard) && !slices.ContainsFunc(loop.Body, func(s *nest.Stmt) bool {
		r := &w.Registers[s.Dst]
		carriesInteger := r.Role == nest.Variable && r.Type <= ir.I64 && w.isRead(s.Dst, loop)
		return (s.Kind > nest.Load && s.Kind != nest.Guard) || (s.Kind == nest.Load && r.Type.IsComplex()) || carriesInteger
	})
}

func (w *nestWriter) isRead(r nest.Reg, loop *nest.Stmt) bool {
	return slices.ContainsFunc(loop.Body, func(s *nest.Stmt) bool { return slices.Contains(s.Args, r) })
}

// innermost works out first how many iterations the fuel allows, so that each costs only a 32-bit counter.
func (w *nestWriter) innermost(s *nest.Stmt) {
	failed := fmt.Sprint("failed", len(w.spreads)-1)
	w.line("{")
	w.linef("const int trips = min(max(%s, 0L), (long)((int)max(fuel, 0L) / %d));", w.operand(s.Args[1]), fuelOf(s))
	w.guards.active = w.canDeferGuards(s)
	switch {
	case w.guards.active && s.Weight() <= lightGather:
		w.line("#pragma unroll 16")
	case !nest.Has(s.Body, nest.Loop):
		w.line("#pragma unroll 4")
	}
	w.line("for (int trip = 0; trip < trips; trip++) {")
	w.linef("r%d = trip;", s.Dst)
	w.innermostLoop = s
	if w.guards.active {
		w.line("int safe = 1;")
	}
	w.block(s.Body)
	if w.guards.active {
		w.linef("%s |= !safe;", failed)
	}
	w.innermostLoop, w.guards = nil, deferredGuards{}
	w.line("}")
	w.linef("fuel -= (long)trips * %d;", fuelOf(s))
	w.linef("if (%s || trips < %s) %s", failed, w.operand(s.Args[1]), w.exitStatement(s.Exit))
	w.line("}")
	w.breakTarget(s)
}

// timeLoop needs no fuel, as its caller asks for only so many iterations at a time as take a moment.
func (w *nestWriter) timeLoop(s *nest.Stmt) {
	w.line("#pragma unroll 8")
	w.linef("for (int trip = 0, trips = %s - %s; trip < trips; trip++) {", w.operand(s.Args[1]), w.operand(s.Args[0]))
	w.linef("r%d = %s + trip;", s.Dst, w.operand(s.Args[0]))
	w.block(s.Body)
	w.line("}")
	w.breakTarget(s)
}
