package clgen

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// NestKernel is the source of a nest's kernel, and what its arguments hold. They are: the inputs' words; a
// record for each group, or one for all; the first iteration of a grid and its end; where to resume, or 0; and each buffer that is used.
type NestKernel struct {
	Source string
	Inputs []nest.Reg
	// ByValue is set if the inputs are passed as one struct. Too many for that are passed in a buffer.
	ByValue bool
	// OneRecord is set if the groups have nothing to report but a failure. It must start as 0. In a nest with a Time
	// all elements end with the same numbers, and the last one leaves them there.
	OneRecord bool
	Variables []nest.Reg // in the order of a record
	Words     int        // in a record; only those of Variables are for the host to read
}

// The words of a record. Each variable has its value in two, and then the number of the last iteration that assigned it,
// counted from 1 within the launch.
const (
	RecordExit = iota
	RecordResume
	RecordVariables
	VariableWords = 3
)

// Fuel is counted in about nanoseconds of a GPU. A single group gets up to GroupFuel in the argument "end", and pauses when
// it has used that. An iteration that runs beside others cannot pause, and gives up after itemFuel.
const GroupFuel, itemFuel = 50_000_000, 200_000_000

func fuelOf(loop *nest.Stmt) int64 { return 30 + 10*loop.Weight() }

// nestWriter writes a kernel in which all work-items of a group run the same statements on the same numbers, except
// in a loop that is spread over them. One of them does each store outside such a loop.
type nestWriter struct {
	*skeleton
	*nest.Nest
	NestKernel
	plan       *nest.Plan
	inputs     map[nest.Reg]int // the first word of each
	inputWords int
	labels     map[*nest.Stmt]int
	pauses     map[*nest.Stmt][2]int // the first and the last pause inside each statement
	around     []position
	spreads    []*spread  // around the statement being written
	counted    *nest.Stmt // the loop around it, if innermost is writing that
	guard      guard
	pending    hazards
	shared     int // words of local memory through which live-outs pass
	folds      map[ir.Type]bool
	inlined    map[nest.Reg]*nest.Stmt // nil except for Readable
}

// position is a statement in its block.
type position struct {
	block []*nest.Stmt
	index int
}

// Nest writes the kernel for a plan.
func (g *Generator) Nest(n *nest.Nest, p *nest.Plan) NestKernel { return g.nest(n, p, false) }

func (g *Generator) nest(n *nest.Nest, p *nest.Plan, readable bool) NestKernel {
	w := &nestWriter{
		skeleton: g.skeleton(nil), Nest: n, plan: p, pending: hazards{},
		inputs: map[nest.Reg]int{}, labels: map[*nest.Stmt]int{}, pauses: map[*nest.Stmt][2]int{}, folds: map[ir.Type]bool{},
	}
	if readable {
		w.inlined = map[nest.Reg]*nest.Stmt{}
		w.findInlined()
	}
	defined := slices.Clone(n.Results)
	for s := range nest.All(n.Root) {
		defined = append(defined, s.Dst)
		for _, arg := range s.Args {
			if r := &n.Registers[arg]; r.Role == nest.Variable || (readable && r.Role == nest.Input && r.Name != "") {
				defined = append(defined, arg)
			}
		}
	}
	slices.Sort(defined)
	defined = slices.DeleteFunc(slices.Compact(defined), func(r nest.Reg) bool { return r == 0 || w.inlined[r] != nil })
	w.Variables = slices.DeleteFunc(slices.Clone(defined), func(r nest.Reg) bool { return n.Registers[r].Role != nest.Variable })
	w.Words, w.OneRecord = w.variableWord(len(w.Variables)), p.Route == nest.Grid && len(w.liveOuts(n.Root)) == 0
	if w.OneRecord && n.Time == nil {
		w.Words = RecordVariables
	}
	if p.Route == nest.OneGroup {
		w.numberPauses([]*nest.Stmt{n.Root}, 1)
	}

	w.depth = 1
	w.declare(defined)
	w.block([]*nest.Stmt{n.Root})
	w.conclude()
	body := w.code.String()
	w.code.Reset()
	w.depth = 0
	w.head()
	w.Source = w.source() + body + "}\n"
	return w.NestKernel
}

func (w *nestWriter) linef(format string, args ...any) { w.line(fmt.Sprintf(format, args...)) }

func (w *nestWriter) variableWord(i int) int { return RecordVariables + VariableWords*i }

func (w *nestWriter) head() {
	const mostArgumentWords, otherArguments = 128, 5
	buffers, words := "", w.inputWords+otherArguments
	for i, buffer := range w.Buffers {
		qualifier := map[bool]string{false: "const "}[buffer.Written]
		if buffer.Used {
			words++
			buffers += fmt.Sprintf(",\n    global %s%s *b%d", qualifier, w.elementType(buffer.Type), i)
		}
	}
	inputs := "constant long *in"
	w.ByValue = words <= mostArgumentWords
	if w.ByValue {
		w.linef("typedef struct { long word[%d]; } Inputs;\n#define in inputs.word", w.inputWords+1)
		inputs = "Inputs inputs"
	}
	w.linef("#define LANES_IN_GROUP %d", w.plan.Lanes)
	w.linef("kernel __attribute__((reqd_work_group_size(LANES_IN_GROUP, 1, 1)))")
	w.linef("void %s(%s, global long *record, long first, long end, long resume%s) {", KernelName, inputs, buffers)
	w.linef("local long shared[%d];", max(w.shared, 1))
	w.linef("local int latest[%d];", len(w.Variables)+stampsFrom)
	for t := range ir.Type(ir.TypeCount) {
		if w.folds[t] {
			w.linef("local %s partials_%s[LANES_IN_GROUP + %d];", w.scalarType(t), t, w.fan())
		}
	}
	w.line("const int lane = get_local_id(0);")
	if !w.OneRecord {
		w.linef("record += get_group_id(0) * %d;", w.Words)
	}
	w.linef("int exit = %d, pause = 0;", nest.Finished)
	if w.plan.Route == nest.OneGroup {
		w.line("long fuel = end;")
	} else {
		w.linef("long fuel = %d;", GroupFuel)
	}
}

func (w *nestWriter) declare(registers []nest.Reg) {
	for _, r := range registers {
		if w.Registers[r].Role != nest.Value {
			w.linef("%s r%d = %s;", w.scalarType(w.Type(r)), r, w.input(r))
		} else {
			w.linef("%s r%d;", w.scalarType(w.Type(r)), r)
		}
	}
	if len(w.pauses) > 0 {
		w.line("if (resume) {")
		for i, r := range w.Variables {
			w.linef("r%d = %s;", r, w.fromWords(w.Type(r), "record", w.variableWord(i)))
		}
		w.line("}")
	}
}

func (w *nestWriter) conclude() {
	w.line("done:")
	if w.OneRecord {
		w.linef("if (exit) record[%d] = %d;", RecordExit, nest.Abandoned)
		return
	}
	w.barrier()
	w.line("if (lane == 0) {")
	w.linef("record[%d] = exit, record[%d] = pause;", RecordExit, RecordResume)
	w.recordVariables()
	w.line("}")
}

func (w *nestWriter) recordVariables() {
	for i, r := range w.Variables {
		if w.plan.Route == nest.OneGroup || slices.Contains(w.Results, r) {
			w.toWords(r, "record", w.variableWord(i))
		}
	}
}

// numberPauses gives a number to each loop that a group can leave and come back to. It says which is next.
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

// block skips, on the way back to a pause, all that comes before it.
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
		w.around = append(w.around, position{block, i})
		w.statement(s)
		w.around = w.around[:len(w.around)-1]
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
	switch s.Kind {
	case nest.Store:
		store := fmt.Sprintf("b%d[%s] = %s;", s.Buffer, w.operand(s.Args[0]), w.operand(s.Args[1]))
		if w.byItems() {
			w.line(store)
		} else {
			w.await(hazards{s.Buffer: writtenByOne})
			w.line("if (lane == 0) " + store)
		}
	case nest.Check:
		if w.guard.defers {
			w.linef("safe &= %s;", w.operand(s.Args[0]))
			w.guard.checked = true
			return
		}
		w.linef("if (!%s) %s", w.operand(s.Args[0]), w.leave(s.Exit))
	case nest.If:
		w.branches(s)
	case nest.Break:
		if w.counted != nil && !slices.Contains(slices.Collect(nest.All(w.counted.Body...)), s.Target) {
			w.linef("fuel -= (long)trip * %d;", fuelOf(w.counted))
		}
		w.linef("goto %s;", w.label(s.Target))
	case nest.Scope:
		if s.IsAtomic() {
			w.accumulate(s)
			return
		}
		w.block(s.Body)
		w.ended(s)
	case nest.Loop:
		if spread, is := w.plan.Spreads[s]; is {
			w.spread(spread)
		} else {
			w.loop(s)
		}
	default:
		if s.Kind == nest.Load && !w.byItems() {
			w.await(hazards{s.Buffer: read})
		}
		if s.Kind == nest.Load && w.guard.checked {
			w.linef("r%d = safe ? %s : 0;", s.Dst, w.computed(s))
		} else if w.inlined[s.Dst] == nil {
			w.linef("r%d = %s;", s.Dst, w.computed(s))
		}
		w.stamp(s.Dst)
	}
}

// ended follows a statement that a Break may have left at any point.
func (w *nestWriter) ended(s *nest.Stmt) {
	if w.labels[s] != 0 {
		w.line(w.label(s) + ":;")
	}
	w.pending.add(w.hazardsIn(s))
}

// leave gives the statement that takes an exit.
func (w *nestWriter) leave(exit int) string {
	switch {
	case w.byItems():
		return fmt.Sprintf("{ failed = 1; goto %s; }", w.label(w.spreads[len(w.spreads)-1].Loops[0]))
	case len(w.spreads) > 0:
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
	if !w.byItems() {
		w.pending.add(w.hazardsIn(s)) // of the iteration before
	}
	span, pauses := w.pauses[s]
	if s == w.Time && !nest.Has(s.Body, nest.Loop) {
		w.timeLoop(s)
		return
	}
	if w.byItems() && s.OfScript() && s != w.Time && !slices.ContainsFunc(slices.Collect(nest.All(s.Body...)), isScriptLoop) {
		w.innermost(s)
		return
	}
	if pauses {
		w.linef("for (r%d = %s; resume || r%[1]d < %[3]s; r%[1]d++) {", s.Dst, from, to)
		w.pause(s, span[0])
	} else {
		if !s.OfScript() && !w.byItems() {
			w.linef("fuel -= %s * %d;", to, fuelOf(s))
		}
		if w.byItems() && !s.OfScript() && !nest.Has(s.Body, nest.Loop) {
			w.line("#pragma unroll 4")
		}
		w.linef("for (r%d = %s; r%[1]d < %[3]s; r%[1]d++) {", s.Dst, from, to)
		if s.OfScript() && s != w.Time {
			w.linef("if ((fuel -= %d) < 0) %s", fuelOf(s), w.leave(s.Exit))
		}
	}
	w.block(s.Body)
	w.line("}")
	w.ended(s)
}

// pause saves what the rest of the kernel needs once the fuel is used up, and restores it on the way back.
func (w *nestWriter) pause(loop *nest.Stmt, number int) {
	live, at := []nest.Reg{loop.Dst}, w.Words
	needed := map[nest.Reg]bool{}
	for _, p := range slices.Backward(w.around) {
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
	w.barrier()
	w.pending = before
	w.line("if (lane == 0) {")
	for i, r := range live {
		w.toWords(r, "record", at+2*i)
	}
	w.line("}")
	w.linef("pause = %d, exit = %d;", number, loop.Exit)
	w.line("goto done;")
	w.line("}")
}
