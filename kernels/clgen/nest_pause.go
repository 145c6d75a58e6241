package clgen

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
)

// Fuel bounds the length of a launch, and is counted in about nanoseconds of a GPU. A single group gets up to GroupFuel in
// the argument "end", as do persistent ones. When that is used up it pauses: it saves its live registers and returns, and the next launch
// resumes there. An iteration that runs beside others cannot pause, and abandons the run after itemFuel.
const GroupFuel, itemFuel = 50_000_000, 200_000_000

func fuelOf(loop *nest.Stmt) int64 { return 30 + 10*loop.Weight() }

// numberPauses numbers, from next, each loop at which a group can pause. It gives the first number that it did not use.
func (w *nestWriter) numberPauses(block []*nest.Stmt, next int) int {
	for _, s := range block {
		if _, spread := w.plan.Spreads[s]; spread {
			continue
		}
		first := next
		if s.Kind == nest.Loop && s.OfScript() {
			next++
		}
		next = w.numberPauses(s.Else, w.numberPauses(s.Body, next))
		if next > first {
			w.pauses[s] = [2]int{first, next - 1}
		}
	}
	return next
}

// resumesIn is the condition that the place to resume lies in a block.
func (w *nestWriter) resumesIn(block ...*nest.Stmt) string {
	first, last := math.MaxInt32, 0
	for _, s := range block {
		if span, has := w.pauses[s]; has {
			first, last = min(first, span[0]), span[1]
		}
	}
	return fmt.Sprintf("(resume >= %d && resume <= %d)", first, last)
}

// pause saves what the rest of the kernel needs once the fuel is used up, and restores it on the way back.
func (w *nestWriter) pause(loop *nest.Stmt, number int) {
	live, at := []nest.Reg{loop.Dst}, w.Words
	needed := map[nest.Reg]bool{}
	for _, p := range slices.Backward(w.enclosing) {
		for s := range nest.All(p.block[p.index:]...) {
			for _, arg := range s.Args {
				needed[arg] = true
			}
		}
		for _, s := range p.block[:p.index] {
			if needed[s.Dst] && s.Kind != nest.Loop && w.Registers[s.Dst].Role == nest.Value {
				live = append(live, s.Dst)
			}
		}
		if outer := p.block[p.index]; outer.Kind == nest.Loop && outer != loop {
			live = append(live, outer.Dst)
		}
	}
	w.Words += 2 * len(live)
	w.linef("if (resume == %d) {", number)
	for i, r := range live {
		w.linef("r%d = %s;", r, w.fromWords(w.Type(r), "record", at+2*i))
	}
	w.line("resume = 0;")
	w.linef("} else if (!resume && (fuel -= %d) < 0) {", fuelOf(loop))
	before := maps.Clone(w.pending)
	w.barrierOfAll()
	w.pending = before
	w.linef("if (%s) {", w.firstOfAll())
	for i, r := range live {
		w.toWords(r, "record", at+2*i)
	}
	w.line("}")
	w.linef("pause = %d, exit = %d;", number, loop.Exit)
	w.line("goto done;")
	w.line("}")
}

// fuelEach is the fuel for one pass of the group over an array. The lanes of a large group take turns on the compute unit.
// All must pause together, so it uses only lengths that are known before the outer loop.
func (w *nestWriter) fuelEach(loop, outer *nest.Stmt) string {
	total := fmt.Sprint(fuelOf(loop) * max(1, w.plan.Lanes/512))
	for _, inner := range loop.Body {
		if inner.Kind == nest.Loop && w.Registers[inner.Args[1]].Depth < w.Registers[outer.Dst].Depth {
			total += fmt.Sprintf(" + %s * %s", w.operand(inner.Args[1]), w.fuelEach(inner, outer))
		}
	}
	return "(" + total + ")"
}

// groupFuel is fuelEach for an iteration that a whole group runs.
func (w *nestWriter) groupFuel(loop, outer *nest.Stmt) string {
	total := fmt.Sprint(fuelOf(loop) + barrierFuel)
	for _, inner := range loop.Body {
		if inner.Kind != nest.Loop || w.Registers[inner.Args[1]].Depth >= w.Registers[outer.Dst].Depth {
			continue
		}
		if _, spread := w.plan.Spreads[inner]; spread {
			total += fmt.Sprintf(" + (%s / LANES_IN_GROUP + 1) * %s", w.operand(inner.Args[1]), w.fuelEach(inner, outer))
		} else {
			total += fmt.Sprintf(" + %s * %s", w.operand(inner.Args[1]), w.groupFuel(inner, outer))
		}
	}
	return "(" + total + ")"
}
