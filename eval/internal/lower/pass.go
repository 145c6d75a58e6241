package lower

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/lower/port"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// pass is the state of a whole program during one attempt to lower it. A pass that learns something about a variable
// is followed by another. Its methods lower the root; it also holds the parts that its functions and loops share.
type pass struct {
	*emit.Builder
	numbers    *emit.Numbers
	arrays     *emit.Arrays
	subscripts *emit.Subscripts
	operators  *emit.Operators
	builtins   *intrinsic.Calls
	ports      port.Builder

	world   *World
	root    *Loop
	entry   *Entry
	style   Style
	known   *knowledge
	program *Program

	cursor    *cursor
	guards    *guards
	outer     *environment
	variables *variables
	accesses  *accesses
	streams   *streams

	top       *function   // the frame in which the root stands
	frames    []*function // in which functions have been defined; see function.closure
	nodes     int         // expressions lowered so far
	recursive *value.Code // the function, if that is what is lowered
}

func newPass(w *World, root *Loop, entry *Entry, style Style, known *knowledge) *pass {
	dev := w.Device()
	program := &Program{world: w, loop: root, defaultFloat: dev.DefaultFloat(), Exits: make([]Exit, 1), Tagged: make([]fault.Site, 1)}
	at := &cursor{checksAll: root.ChecksAll}
	p := &pass{world: w, root: root, entry: entry, style: style, known: known, program: program, cursor: at}

	p.guards = &guards{cursor: at, program: program, root: root}
	b := emit.NewBuilder(dev, emit.Mode{InKernel: root.IsKernel(), Maps: root.Maps, Diagnoses: style.diagnoses(), InOrder: style == RaceChecking, Batches: style == Batching, IsDifferentiated: root.IsDifferentiated}, p.guards)
	b.Nest.MayRace, b.Fractions = style == RaceChecking, known.fractions
	p.Builder, p.guards.Builder, b.Node = b, b, root.Node

	p.accesses = &accesses{Builder: b, cursor: at, known: known, program: program, style: style}
	p.streams = &streams{Builder: b, cursor: at, known: known, program: program}
	p.numbers = emit.NewNumbers(b)
	p.arrays = emit.NewArrays(p.numbers, p.accesses)
	p.subscripts, p.operators = emit.NewSubscripts(p.arrays), emit.NewOperators(p.arrays)
	p.builtins = &intrinsic.Calls{
		Builder: b, Numbers: p.numbers, Arrays: p.arrays, Subscripts: p.subscripts, Operators: p.operators,
		Caller: caller{p.streams, at}, Context: w.Context, Lowerings: w.Lowerings,
	}
	p.accesses.arrays, p.ports = p.arrays, port.Builder{Arrays: p.arrays, Numbers: p.numbers}

	p.top = &function{Builder: b, pass: p, callFacts: &known.root, scope: root.Scope, names: root.Names, source: root.Source, module: root.Module}
	p.outer = &environment{
		Builder: b, numbers: p.numbers, arrays: p.arrays,
		world: w, entry: entry, program: program, top: p.top, variables: map[*value.Value]*variable{},
	}
	p.variables = &variables{
		Builder: b, numbers: p.numbers, arrays: p.arrays, subscripts: p.subscripts,
		outer: p.outer, guards: p.guards, cursor: at, known: known, program: program, root: root, style: style, frozen: map[*variable]int{},
	}
	p.switchTo(p.top)
	return p
}

// switchTo makes a function the one under way.
func (p *pass) switchTo(f *function) {
	p.cursor.function, p.Source, p.CallDepth = f, f.source, f.depth
	p.TrustsIndices = f.isStd() && f.trustsIndices()
}

func (p *pass) run() (refusal *Refusal) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case restart:
			p.known.again = true
		case *Refusal:
			refusal = thrown
			p.leaveToInterpreter(thrown)
		default:
			panic(thrown)
		}
	}()
	switch {
	case p.Maps:
		p.mapRoot()
	case p.root.IsKernel():
		p.parallelRoot()
	case p.root.Node.Kind == lang.Function:
		p.recursion()
	case p.root.Node.Kind == lang.Comprehension:
		p.comprehensionRoot()
	default:
		p.ordinaryRoot()
	}
	return nil
}

// checkBuffers refuses only a kernel, as any other loop can run on the processor.
func (p *pass) checkBuffers() *Refusal {
	used := 0
	for _, buffer := range p.Nest.Buffers {
		if buffer.Used {
			used++
		}
	}
	p.program.hasManyBuffers = used > nest.MostBuffers
	if used > nest.MostBuffers && p.InKernel {
		return &Refusal{At: p.root.Site(), Why: fmt.Sprint("it needs more than ", nest.MostBuffers, " arrays"), Lasting: true}
	}
	return nil
}

// site is the statement under way.
type site struct {
	statement   *lang.Node   // the innermost, which may be in a function
	path        []*lang.Node // from the loop's body down to the statement in its own frame
	conditional bool
	exit        int // 0 until one is needed
}

// cursor is where a pass stands in the script.
type cursor struct {
	site
	nanWatch
	function *function
	loops    []*scriptLoop // around the statement, in all frames
	branches int           // whose conditions only the run can tell, around the statement
	// expressions are those under way in the loop's own frame, the outermost first.
	expressions []*lang.Node
	// dirty is set from a function's first write to a borrowed variable of the loop's frame until the end of the statement.
	dirty     bool
	checksAll bool       // see Loop.ChecksAll
	catcher   *catcher   // of the innermost try, in a kernel
	std       *stdCall   // that is under way, or nil
	smallForm *lang.Node // the script's call that has led to the one under way, or nil
}

func (c *cursor) innermost() *scriptLoop { return c.loops[len(c.loops)-1] }

// noteAssigned tells the loops around the statement that a variable gets a whole new value.
func (c *cursor) noteAssigned(v *variable) {
	for _, loop := range c.loops {
		loop.assigned[v] = true
	}
}

// serialise makes every loop around the statement run in order.
func (c *cursor) serialise(why string) {
	for _, loop := range c.loops {
		loop.serialise(why)
	}
}

// isChecked reports whether a loop is a parallel for that has not opted out, nor stands in one that has.
func (c *cursor) isChecked(loop *scriptLoop) bool {
	optsOut := func(loop *scriptLoop) bool { return resolve.IsUnchecked(loop.syntax) }
	around := c.loops
	if level := slices.Index(around, loop); level >= 0 {
		around = around[:level]
	}
	return resolve.IsParallel(loop.syntax) && (c.checksAll || (!optsOut(loop) && !slices.ContainsFunc(around, optsOut)))
}

// knowledge is what the passes have learnt.
type knowledge struct {
	again       bool // the pass under way has learnt something, so another must follow
	root        callFacts
	draws       bool
	givesBool   bool                    // of a recursion
	roles       map[int]role            // of the accesses of a parallel for
	counts      bool                    // some of them claim
	interpreted map[*lang.Node]*Refusal // statements under a condition that the interpreter has to do
	calledOut   map[*lang.Node]*Refusal // see callouts.go
	foreign     map[string]bool
	fractions   map[emit.Place]bool // see emit.Builder
}

func newKnowledge() *knowledge {
	return &knowledge{interpreted: map[*lang.Node]*Refusal{}, calledOut: map[*lang.Node]*Refusal{}, foreign: map[string]bool{}, fractions: map[emit.Place]bool{}}
}

// restart is thrown when a pass cannot go on without what it has just learnt.
type restart struct {
	// within is the call of std that the fact is about, if it is about nothing else.
	within *function
}

// learn notes a fact, and asks for another pass if it is new.
func (k *knowledge) learn(fact *bool) {
	k.again, *fact = k.again || !*fact, true
}

// callFacts is what lasts of a function from one pass to the next.
type callFacts struct {
	facts map[string]*facts
	calls map[*lang.Node]*callFacts
}

func (i *callFacts) factsOf(name string) *facts {
	if i.facts == nil {
		i.facts = map[string]*facts{}
	}
	if i.facts[name] == nil {
		i.facts[name] = &facts{}
	}
	return i.facts[name]
}

func (i *callFacts) called(at *lang.Node) *callFacts {
	if i.calls == nil {
		i.calls = map[*lang.Node]*callFacts{}
	}
	if i.calls[at] == nil {
		i.calls[at] = &callFacts{}
	}
	return i.calls[at]
}

// facts are what earlier passes have learnt of a variable.
type facts struct {
	loaded        bool     // the loop may read the value from before it
	polymorphic   bool     // it has more than one slot
	flagRead      bool     // its flag is read
	partlyWritten bool     // part of it is written
	anyLength     uint     // a bit for each axis that has length 1 only in some of its values
	changesLength bool     // it holds arrays of several kinds, so none of them stays in registers
	resizes       bool     // an array from before the loop gets other lengths, so it moves to scratch memory
	rewritten     bool     // such an array is also replaced at the same length in every step, so the interpreter copies it too
	grows         bool     // a list in it is kept as rows; see rows.go
	item          slotKind // of such a list, once one has been appended
	isPromoted    bool     // what is appended to its array changes the type of that
	indexes       bool     // it is wanted as an integer
	fraction      bool     // it may not be one
	negative      bool
	combined      bool          // a parallel for combines into it
	atomic        bool          // iterations may do so at one element
	unproved      bool          // they may race at one
	uses          []use         // that a RaceChecking program must record for it
	combiner      ops.Code      // of a total
	isComplex     bool          // of a total
	kinds         []ops.Operand // of the numbers that a kernel assigns it
	unifies       bool          // it has one type for them all
	mustCopy      bool          // it can neither be borrowed, nor alias another
	isFixed       bool          // it is given something that is neither a number nor an array
	mayBeNone     bool
	changedKeys   []string // of a list or a table from outside: the items that the loop writes
	needsSlot     bool     // of a variable in std: it cannot stay an expression
	returnsEarly  bool     // of a call in std: it does so under a condition that only the run can tell
	speculates    bool     // of a call of std: its rare paths cannot be lowered
	isUnrolled    bool     // of a loop: it is written out
	isLooped      bool     // of a comprehension: it cannot be written out
}
