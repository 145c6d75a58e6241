// Package lower turns a loop of a script, with the functions that it calls, into a nest. It works from the types and
// ranks that the variables have when the loop is entered; sizes and numbers stay inputs. It reads variables, and
// writes back a nest's results, but it runs nothing, and never decides whether a nest is worth running.
//
// Lowering speculates on the usual case: an index is not negative, a count stays a small whole number, two sizes that
// could broadcast are equal. A guard tests each assumption before its statement writes anything. If it fails, the
// program deoptimises: the interpreter goes on from that statement, which is lowered conservatively the next time.
package lower

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/internal/mpi"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

const (
	// mostPasses is far more than the facts about variables take to settle.
	mostPasses = 64
	// mostNodes bounds what inlining may make of a loop, and mostBuffers the arguments of its kernel.
	mostNodes, mostBuffers = 20_000, 110
	// arraySteps plain operations on numbers take the interpreter as long as one on arrays, without its launch.
	arraySteps = 16
)

// World is what a loop can see of the interpreter.
type World struct {
	Graph      func() *graph.Graph // the prompt can change the device
	Ranks      func() *mpi.World
	Vars       *value.Variables
	Builtin    func(name string) *library.Builtin
	Predefined func(name string) value.Value
}

// Loop is a for or a while statement, or the fn of a recursion, and where it stands.
type Loop struct {
	Node   *lang.Node
	Source *lang.Source
	Names  *resolve.Names
	Scope  *resolve.Function // nil at the top level

	Maps bool // the node is the fn that map applies
	// ChecksAll has a parallel for look for races even if it is unchecked.
	ChecksAll bool
	// These choose other marks, once the cheapest have raised a suspicion: see marks.go.
	NamesOwners, ReadsClaim bool

	// Conservative has the statements in which a guard has failed.
	Conservative map[*lang.Node]bool
}

// Sequence is what a loop goes over: an array if there is one, and else a ramp. A while loop has a ramp of nest.Endless.
type Sequence struct {
	library.Ramp
	Array value.Value
}

// Entry is the state in which a loop starts, or goes on.
type Entry struct {
	Frame *value.Frame
	Sequence
	Next int // iteration
}

// Refusal says what keeps a loop or a statement from being lowered.
type Refusal struct {
	At  fault.Site
	Why string
	// Lasting is set if other values of the variables would make no difference.
	Lasting bool
}

// pass is the state of a whole program during one attempt to lower it. A pass that learns something about a variable
// is followed by another. Its methods lower the root; it also holds the parts that its functions and loops share.
type pass struct {
	*Builder
	numbers    *Numbers
	arrays     *Arrays
	subscripts *Subscripts
	operators  *Operators
	builtins   *Calls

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
	nodes     int         // expressions lowered so far
	recursive *value.Code // the function, if that is what is lowered
}

func newPass(w *World, root *Loop, entry *Entry, style Style, known *knowledge) *pass {
	g := w.Graph()
	program := &Program{world: w, defaultFloat: g.DefaultFloat(), Exits: make([]Exit, 1)}
	at := &cursor{checksAll: root.ChecksAll}
	p := &pass{world: w, root: root, entry: entry, style: style, known: known, program: program, cursor: at}

	p.guards = &guards{cursor: at, program: program, root: root}
	b := newBuilder(g, Mode{inKernel: root.IsKernel(), maps: root.Maps, diagnoses: style.diagnoses(), inOrder: style == RaceChecking}, p.guards)
	p.Builder, p.guards.Builder, b.node = b, b, root.Node

	p.accesses = &accesses{Builder: b, cursor: at, known: known, program: program, style: style}
	p.streams = &streams{Builder: b, cursor: at, known: known, program: program}
	p.numbers = newNumbers(b)
	p.arrays = newArrays(p.numbers, p.accesses)
	p.subscripts, p.operators = newSubscripts(p.arrays), newOperators(p.arrays)
	p.builtins = newCalls(p.numbers, p.arrays, p.subscripts, p.operators, p.streams, w.Ranks)
	p.accesses.arrays = p.arrays

	p.top = &function{Builder: b, pass: p, callFacts: &known.root, scope: root.Scope, names: root.Names, source: root.Source}
	p.outer = &environment{
		Builder: b, numbers: p.numbers, arrays: p.arrays,
		world: w, entry: entry, program: program, top: p.top, variables: map[*value.Value]*variable{},
	}
	p.variables = &variables{
		Builder: b, numbers: p.numbers, arrays: p.arrays, subscripts: p.subscripts,
		outer: p.outer, cursor: at, known: known, program: program, root: root, style: style, states: map[*variable]state{},
	}
	p.switchTo(p.top)
	return p
}

// switchTo makes a function the one under way.
func (p *pass) switchTo(f *function) {
	p.cursor.function, p.source, p.callDepth = f, f.source, f.depth
}

// Builder writes a nest, and gives everything above it the two ways out of a hard case: a guard, which leaves the case to
// the interpreter when it is met, and a refusal, which gives up on the statement now.
type Builder struct {
	*nest.Builder
	Mode
	graph        *graph.Graph // for its table of operations, and what its device can do
	defaultFloat ir.Type
	domain       *domain // set if the loop is lowered to run once for each element

	// Whoever walks the tree keeps these up to date.
	source    *lang.Source
	node      *lang.Node // the expression under way, at which a refusal points
	callDepth int        // inlined calls around it

	guards  Guards
	message *message // of the next guard
}

// Mode is what kind of program is built.
type Mode struct {
	inKernel  bool // no interpreter stands behind it
	maps      bool // it is a function under map, where an element keeps its type
	diagnoses bool // its guards say what is wrong
	inOrder   bool // it has guards inside the loops over arrays, which must therefore run in order
}

// Guards knows the statement under way, and so where a guard stands and where it leads.
type Guards interface {
	// hasFailed reports whether a guard of the statement has failed in an earlier run.
	hasFailed() bool
	// placeGuard writes a guard. The message is nil unless a kernel has one for it.
	placeGuard(holds nest.Reg, why *message)
	// hoistBoundsGuard reports whether it has guarded 0 <= i < limit for all the iterations of a loop at once.
	hoistBoundsGuard(i, limit nest.Reg) bool
}

// newBuilder starts an empty nest.
func newBuilder(g *graph.Graph, mode Mode, guards Guards) *Builder {
	return &Builder{Builder: nest.NewBuilder(g.Table()), Mode: mode, graph: g, defaultFloat: g.DefaultFloat(), guards: guards}
}

// cursor is where a pass stands in the script.
type cursor struct {
	site
	function *function
	loops    []*scriptLoop // around the statement, in all frames
	// dirty is set from a function's first write to a borrowed variable of the loop's frame until the end of the statement.
	dirty     bool
	checksAll bool // see Loop.ChecksAll
}

func (c *cursor) innermost() *scriptLoop { return c.loops[len(c.loops)-1] }

// serialise makes every loop around the statement run in order.
func (c *cursor) serialise(why string) {
	for _, loop := range c.loops {
		loop.serialise(why)
	}
}

// guards places the guards of a program, and makes the exits that they lead to.
type guards struct {
	*Builder
	cursor  *cursor
	program *Program
	root    *Loop

	counters []counter   // of a kernel's loops
	shown    [8]nest.Reg // variables for the values in a message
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
}

// restart is thrown when a pass cannot go on without what it has just learnt.
type restart struct{}

// Style is a way to lower a loop.
type Style uint8

// The styles. Only a Plain program can always deoptimise where it stands.
const (
	Plain        Style = iota
	Eliding            // arrays are written in place where the script's values would be copies
	Diagnosing         // a kernel whose exits say what is wrong
	RaceChecking       // that too, with exits where iterations race
	Marking            // a parallel for that marks the elements at which they might
	Comparing          // one that compares what it would write with the results of a run
	Elementwise        // each element of the arrays goes through all the iterations by itself
)

func (s Style) diagnoses() bool { return s == Diagnosing || s == RaceChecking }

// Lower gives a program that runs whole iterations.
func Lower(w *World, loop *Loop, entry *Entry, style Style) (*Program, *Refusal) {
	known := &knowledge{interpreted: map[*lang.Node]*Refusal{}}
	for range mostPasses {
		p := newPass(w, loop, entry, style, known)
		refusal := p.run()
		switch {
		case known.again:
			known.again = false
		case loop.Node.Kind == lang.Function && !loop.Maps && !known.givesBool && refusal != nil:
			known = &knowledge{interpreted: map[*lang.Node]*Refusal{}, givesBool: true}
		case refusal != nil:
			return nil, refusal
		default:
			p.program.Nest = p.Finish()
			p.program.Nest.Speculative = p.program.canAbandon()
			return p.program, p.checkBuffers()
		}
	}
	return nil, &Refusal{At: fault.Site{Source: loop.Source, Offset: loop.Node.Offset}, Why: "it has too many cases", Lasting: true}
}

func (p *pass) run() (refusal *Refusal) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case restart:
			p.known.again = true
		case *Refusal:
			refusal = thrown
			if p.cursor.conditional && p.style != Elementwise && p.recursive == nil && !p.inKernel && !p.known.again && p.nodes <= mostNodes {
				p.known.interpreted[p.cursor.statement], p.known.again = thrown, true
			}
		default:
			panic(thrown)
		}
	}()
	switch {
	case p.maps:
		p.mapRoot()
	case p.root.IsKernel():
		p.parallelRoot()
	case p.root.Node.Kind == lang.Function:
		p.recursion()
	default:
		p.ordinaryRoot()
	}
	return nil
}

func (p *pass) checkBuffers() *Refusal {
	used := 0
	for _, buffer := range p.Nest.Buffers {
		if buffer.Used {
			used++
		}
	}
	if used > mostBuffers {
		return &Refusal{At: fault.Site{Source: p.root.Source, Offset: p.root.Node.Offset}, Why: fmt.Sprint("it needs more than ", mostBuffers, " arrays"), Lasting: true}
	}
	return nil
}

func (e *Builder) at() fault.Site {
	return fault.Site{Source: e.source, Offset: e.node.Offset}
}

// refuse gives up because of the values that the variables have.
func (e *Builder) refuse(format string, args ...any) {
	panic(&Refusal{At: e.at(), Why: fmt.Sprintf(format, args...)})
}

// unsupported gives up on something that no loop can have.
func (e *Builder) unsupported(what string) {
	panic(&Refusal{At: e.at(), Why: what + e.cannot(), Lasting: true})
}

func (e *Builder) cannot() string {
	if e.inKernel {
		return " cannot run in a kernel"
	}
	return " cannot be compiled"
}

// refuseUnless gives up on what the interpreter will report as an error, or does in a way of its own.
func (e *Builder) refuseUnless(holds bool) {
	if !holds {
		e.refuse("this%s with such operands", e.cannot())
	}
}

// learn notes a fact, and asks for another pass if it is new.
func (k *knowledge) learn(fact *bool) {
	k.again, *fact = k.again || !*fact, true
}

// site is the statement under way.
type site struct {
	statement   *lang.Node   // the innermost, which may be in a function
	path        []*lang.Node // from the loop's body down to the statement in its own frame
	conditional bool
	exit        int // 0 until one is needed
}

// Exit is a place where a program deoptimises: it stops, and the interpreter goes on.
type Exit struct {
	// Path leads from the root loop to the statement to go on with, through each loop and if on the way.
	// If AtHead is set it ends with a loop, whose iteration has not begun.
	Path   []*lang.Node
	AtHead bool
	// Statement is the one whose guard has failed, unless the exit is Planned.
	Statement *lang.Node
	Planned   *Refusal
	Fault     *Fault
	loops     []*scriptLoop
	dirty     bool
}

func (g *guards) exit() int {
	if g.cursor.exit == 0 || g.program.Exits[g.cursor.exit].dirty != g.cursor.dirty {
		own := slices.DeleteFunc(slices.Clone(g.cursor.loops), func(loop *scriptLoop) bool { return loop.function.depth > 0 })
		g.cursor.exit = len(g.program.Exits)
		g.program.Exits = append(g.program.Exits, Exit{Path: g.cursor.path, Statement: g.cursor.statement, loops: own, dirty: g.cursor.dirty})
		if last := len(own) - 1; last >= 0 {
			g.program.Exits[g.cursor.exit].AtHead = own[last].syntax == g.cursor.path[len(g.cursor.path)-1]
		}
	}
	return g.cursor.exit
}

// conservative reports whether the statement under way must not speculate, because one of its guards has failed before.
func (e *Builder) conservative() bool { return e.guards.hasFailed() }

func (g *guards) hasFailed() bool { return g.root.Conservative[g.cursor.statement] }

// guard deoptimises unless something holds.
func (e *Builder) guard(holds nest.Reg) {
	why := e.message
	e.message = nil
	e.guards.placeGuard(holds, why)
}

// placeGuard tests before the loop starts what is known then.
func (g *guards) placeGuard(holds nest.Reg, why *message) {
	switch {
	case holds == g.Bool(true):
	case g.Depth(holds) == 0 && !g.hasFailed():
		g.Require(holds, g.exit())
	case g.diagnoses:
		g.diagnose(why).Room = why != nil && why.format == tooLarge
		g.Check(holds, g.exit())
		g.cursor.exit = 0
	default:
		g.Check(holds, g.exit())
	}
}
