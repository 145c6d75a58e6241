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

// lowerer is one pass over a loop. A pass that learns something about a variable is followed by another.
type lowerer struct {
	*nest.Builder
	*World
	*Program
	loop  *Loop
	entry *Entry
	known *knowledge
	style Style
	again bool
	// dirty is set from a function's first write to a borrowed variable of the loop's frame until the end of the statement.
	dirty bool

	frame     *activation
	outer     map[*value.Value]*variable
	states    map[*variable]state
	loops     []*scriptLoop // around the statement, in all frames
	site      site
	node      *lang.Node // the expression under way
	nodes     int
	accesses  []nest.Access
	probes    []nest.Reg
	streams   nest.Reg    // the count of random arrays, as a statement goes on drawing
	recursive *value.Code // the function, if that is what is lowered
	kernel    *kernel     // nil for an ordinary loop
	domain    *domain     // set if the loop is lowered to run once for each element
}

// knowledge is what the passes have learnt.
type knowledge struct {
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
		l := &lowerer{
			Builder: nest.NewBuilder(w.Graph().Table()), World: w, loop: loop, entry: entry, known: known, style: style,
			Program: &Program{world: w, defaultFloat: w.Graph().DefaultFloat(), Exits: make([]Exit, 1)},
			outer:   map[*value.Value]*variable{}, states: map[*variable]state{}, node: loop.Node,
		}
		l.frame = &activation{callFacts: &known.root, scope: loop.Scope, names: loop.Names, source: loop.Source}
		refusal := l.pass(style == Elementwise)
		switch {
		case l.again:
		case loop.Node.Kind == lang.Function && !loop.Maps && !known.givesBool && refusal != nil:
			known = &knowledge{interpreted: map[*lang.Node]*Refusal{}, givesBool: true}
		case refusal != nil:
			return nil, refusal
		default:
			l.Program.Nest = l.Finish()
			l.Program.Nest.Speculative = l.canAbandon()
			return l.Program, l.checkBuffers()
		}
	}
	return nil, &Refusal{At: fault.Site{Source: loop.Source, Offset: loop.Node.Offset}, Why: "it has too many cases", Lasting: true}
}

func (l *lowerer) pass(elementwise bool) (refusal *Refusal) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case restart:
			l.again = true
		case *Refusal:
			refusal = thrown
			if l.site.conditional && !elementwise && l.recursive == nil && l.kernel == nil && !l.again && l.nodes <= mostNodes {
				l.known.interpreted[l.site.statement], l.again = thrown, true
			}
		default:
			panic(thrown)
		}
	}()
	switch {
	case l.loop.Maps:
		l.mapRoot()
	case l.loop.IsKernel():
		l.parallelRoot()
	case l.loop.Node.Kind == lang.Function:
		l.recursion()
	default:
		l.root(elementwise)
	}
	return nil
}

func (l *lowerer) checkBuffers() *Refusal {
	used := 0
	for _, buffer := range l.Program.Nest.Buffers {
		if buffer.Used {
			used++
		}
	}
	if used > mostBuffers {
		return &Refusal{At: fault.Site{Source: l.loop.Source, Offset: l.loop.Node.Offset}, Why: fmt.Sprint("it needs more than ", mostBuffers, " arrays"), Lasting: true}
	}
	return nil
}

func (l *lowerer) at() fault.Site { return fault.Site{Source: l.frame.source, Offset: l.node.Offset} }

// refuse gives up because of the values that the variables have.
func (l *lowerer) refuse(format string, args ...any) {
	panic(&Refusal{At: l.at(), Why: fmt.Sprintf(format, args...)})
}

// unsupported gives up on something that no loop can have.
func (l *lowerer) unsupported(what string) {
	panic(&Refusal{At: l.at(), Why: what + l.cannot(), Lasting: true})
}

func (l *lowerer) cannot() string {
	if l.kernel != nil {
		return " cannot run in a kernel"
	}
	return " cannot be compiled"
}

// refuseUnless gives up on what the interpreter will report as an error, or does in a way of its own.
func (l *lowerer) refuseUnless(holds bool) {
	if !holds {
		l.refuse("this%s with such operands", l.cannot())
	}
}

// learn notes a fact, and asks for another pass if it is new.
func (l *lowerer) learn(fact *bool) {
	l.again, *fact = l.again || !*fact, true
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

func (l *lowerer) exit() int {
	if l.site.exit == 0 || l.Exits[l.site.exit].dirty != l.dirty {
		own := slices.DeleteFunc(slices.Clone(l.loops), func(loop *scriptLoop) bool { return loop.frame.depth > 0 })
		l.site.exit = len(l.Exits)
		l.Exits = append(l.Exits, Exit{Path: l.site.path, Statement: l.site.statement, loops: own, dirty: l.dirty})
		if last := len(own) - 1; last >= 0 {
			l.Exits[l.site.exit].AtHead = own[last].node == l.site.path[len(l.site.path)-1]
		}
	}
	return l.site.exit
}

func (l *lowerer) conservative() bool { return l.loop.Conservative[l.site.statement] }

// guard deoptimises unless something holds. What is known before the loop starts is tested then.
func (l *lowerer) guard(holds nest.Reg) {
	var why *message
	if l.kernel != nil {
		why, l.kernel.message = l.kernel.message, nil
	}
	switch {
	case holds == l.Bool(true):
	case l.Depth(holds) == 0 && !l.conservative():
		l.Require(holds, l.exit())
	case l.style.diagnoses():
		l.diagnose(why).Room = why != nil && why.format == tooLarge
		l.Check(holds, l.exit())
		l.site.exit = 0
	default:
		l.Check(holds, l.exit())
	}
}
