package clgen

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// NestKernel is the source of a nest's kernel, and what its arguments hold. In order, they are:
//   - the words of the inputs;
//   - the records, in which the kernel reports how it ended: one for each group, or one for all;
//   - the first iteration of a grid, and its end;
//   - the pause at which to resume, or 0;
//   - each buffer that is used;
//   - the board, if the plan is Persistent.
type NestKernel struct {
	Source string
	Inputs []nest.Reg
	// ByValue is set if the inputs are passed as one struct. Too many for that are passed in a buffer.
	ByValue bool
	// OneRecord is set if the groups have nothing to report but a failure. It must start as 0. In a nest with a TimeLoop
	// all elements end with the same numbers, and the last one leaves them there.
	OneRecord bool
	Variables []nest.Reg // in the order of a record
	Words     int        // in a record; only those of Variables are for the host to read
	slotWords int        // on the board
}

// The words of a record. Each variable has its value in two, and then the number of the last iteration that assigned it,
// counted from 1 within the launch.
const (
	RecordExit = iota
	RecordResume
	RecordVariables
	VariableWords = 3
)

// nestWriter writes a kernel in which all work-items of a group run the same statements on the same numbers, except
// in a loop that is spread over them. Outside such a loop, only the first work-item does a store.
type nestWriter struct {
	*skeleton
	*nest.Nest
	NestKernel
	plan          *nest.Plan
	inputs        map[nest.Reg]int // the first word of each
	inputWords    int
	labels        map[*nest.Stmt]int
	pauses        map[*nest.Stmt][2]int // the first and the last pause inside each statement
	enclosing     []position
	spreads       []*spread  // around the statement being written
	innermostLoop *nest.Stmt // the loop around it, while the method innermost is writing that
	guards        deferredGuards
	pending       hazards // since the last barrier
	shared        int     // words of local memory through which live-outs pass
	reducedTypes  map[ir.Type]bool
	inlined       map[nest.Reg]*nest.Stmt // nil except for Readable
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
		inputs: map[nest.Reg]int{}, labels: map[*nest.Stmt]int{}, pauses: map[*nest.Stmt][2]int{}, reducedTypes: map[ir.Type]bool{},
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
	if w.OneRecord && n.TimeLoop == nil {
		w.Words = RecordVariables
	}
	if p.Route != nest.Grid {
		w.numberPauses([]*nest.Stmt{n.Root}, 1)
	}

	w.depth = 1
	w.declare(defined)
	w.block([]*nest.Stmt{n.Root})
	w.epilogue()
	body := w.code.String()
	w.code.Reset()
	w.depth = 0
	w.prologue()
	w.Source = w.source() + body + "}\n"
	return w.NestKernel
}

func (w *nestWriter) linef(format string, args ...any) { w.line(fmt.Sprintf(format, args...)) }

func (w *nestWriter) variableWord(i int) int { return RecordVariables + VariableWords*i }

// prologue writes the kernel's signature and its fixed declarations. It runs last, as it depends on what the body used.
func (w *nestWriter) prologue() {
	const mostArgumentWords, otherArguments = 128, 5
	buffers, words := "", w.inputWords+otherArguments
	for i, buffer := range w.Buffers {
		qualifier := map[bool]string{false: "const "}[buffer.Written]
		if buffer.Used {
			words++
			buffers += fmt.Sprintf(",\n    global %s%s *b%d", qualifier, w.elementType(buffer.Type), i)
		}
	}
	if w.isPersistent() {
		buffers, words = buffers+",\n    global long *board", words+1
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
		if w.reducedTypes[t] {
			w.linef("local %s partials_%s[LANES_IN_GROUP + %d];", w.scalarType(t), t, w.partialCount())
		}
	}
	w.line("const int lane = get_local_id(0);")
	if !w.OneRecord && !w.isPersistent() {
		w.linef("record += get_group_id(0) * %d;", w.Words)
	}
	w.linef("int exit = %d, pause = 0;", nest.Finished)
	if w.plan.Route != nest.Grid {
		w.line("long fuel = end;")
	} else {
		w.linef("long fuel = %d;", GroupFuel)
	}
	if w.isPersistent() {
		w.rollCall()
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

// epilogue reports the exit, and the variables, in the record.
func (w *nestWriter) epilogue() {
	w.line("done:")
	if w.OneRecord {
		w.linef("if (exit) record[%d] = %d;", RecordExit, nest.Abandoned)
		return
	}
	w.barrierOfAll()
	w.linef("if (%s) {", w.firstOfAll())
	if w.isPersistent() {
		w.linef("if (counters->stalled) exit = %d, pause = 0;", Stalled)
	}
	w.linef("record[%d] = exit, record[%d] = pause;", RecordExit, RecordResume)
	w.recordVariables()
	w.line("}")
}

func (w *nestWriter) recordVariables() {
	for i, r := range w.Variables {
		if w.plan.Route != nest.Grid || slices.Contains(w.Results, r) {
			w.toWords(r, "record", w.variableWord(i))
		}
	}
}
