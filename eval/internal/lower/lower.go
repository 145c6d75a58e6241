// Package lower turns a loop of a script, with the functions that it calls, into a nest. It works from the types and
// ranks that the variables have when the loop is entered; sizes and numbers stay inputs. It reads variables, and
// writes back a nest's results, but it runs nothing, and never decides whether a nest is worth running.
//
// Lowering speculates on the usual case: an index is not negative, a count stays a small whole number, two sizes that
// could broadcast are equal. A guard tests each assumption before its statement writes anything. If it fails, the
// program deoptimises: the interpreter goes on from that statement, which is lowered conservatively the next time.
//
// [Lower] takes a [Loop] and its [Entry], and gives a [Program] or a [Refusal]. A [Binding] is a program with the values
// of one entry.
//
// Three types walk the tree: a pass is the state of the whole program, a function that of one frame or inlined call,
// and a scriptLoop that of one loop. They share parts that each keep one kind of state:
//
//   - cursor: the statement under way, and the loops around it
//   - knowledge: what earlier passes have learnt
//   - guards: the exits
//   - environment: the values outside the loop
//   - variables: what each variable holds, and each item of a list or a table in one
//   - streams: the random arrays drawn
//   - accesses: reads, writes and their dependences, with a marker or a raceDetector to test those at run time
//
// What cannot be lowered is left to the interpreter (callouts.go), and values pass to and from it through package port.
// Under grad, package derive makes derivatives of the finished nest.
//
// Package emit writes the code for numbers and arrays, and package intrinsic that for calls of the built-ins
// that are written in Go. A function of std is inlined; see std.go.
package lower

import (
	"cmp"

	"github.com/clrepl/clrepl/eval/internal/autodiff"
	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/intrinsic"
	"github.com/clrepl/clrepl/eval/internal/lower/port"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

const (
	// mostPasses is far more than the facts about variables take to settle.
	mostPasses = 128
	// mostNodes bounds what inlining may make of a loop.
	mostNodes = 20_000
	// mostAccesses of one array are tested for dependences, which takes each pair.
	mostAccesses = 512
	// mostItems bounds a list or a table that is taken apart.
	mostItems = 64
	// mostNestedSolvers calls of one function of std may be under way, as where the function that quad is given calls quad.
	mostNestedSolvers = 4
	// MostUnrolled bounds a comprehension, or a loop of std, that is written out.
	MostUnrolled = 16
	// arraySteps plain operations on numbers take the interpreter as long as one on arrays, without its launch.
	arraySteps = 16
)

// World is what a loop can see of the interpreter.
type World struct {
	Context    *builtin.Context
	Tracer     *autodiff.Tracer
	Lowerings  []intrinsic.Lowering // by the number of the primitive
	Vars       *value.Variables
	Predefined func(m *value.Module, name string) value.Value
}

// Device is the one in use, which the prompt can change.
func (w *World) Device() *graph.Device { return w.Context.Device }

// Builtin finds one by a name in a script.
func (w *World) Builtin(name string) *builtin.Builtin { return w.Context.Library.Find(name) }

// Loop is a for or a while statement, a comprehension, or the fn of a recursion, and where it stands.
type Loop struct {
	Node      *lang.Node
	Source    *lang.Source
	Module    *value.Module // nil for the script itself
	Names     *resolve.Names
	Scope     *resolve.Function // nil at the top level
	Functions []*value.Code     // of Names, by number

	// Collected is where a comprehension keeps the list of its items while it runs.
	Collected *value.Value

	// IsDifferentiated is set if it runs while a derivative is taken, and so may read traced values; see traced.go.
	IsDifferentiated bool
	Maps             bool // the node is the fn that map applies
	// IsSolver is set for a loop of std that calls a function which it has been given.
	IsSolver bool
	// ChecksAll has a parallel for look for races even if it is unchecked.
	ChecksAll bool
	// These choose other marks, once the cheapest have raised a suspicion: see marks.go.
	NamesOwners, ReadsClaim bool

	// Conservative has the statements in which a guard has failed.
	Conservative map[*lang.Node]bool
	// Frequent has the statements whose planned exits have been taken so often that a call-out is better.
	Frequent map[*lang.Node]bool
	// Unsuited has the calls whose arguments a small form has not taken.
	Unsuited map[*lang.Node]bool
	// IsHot is set once its iterations repay call-outs and small forms, with which lowering takes milliseconds.
	IsHot bool
	// IsSettled is set once more iterations are not expected to change the kinds of the variables.
	IsSettled bool
	// Sightings has what the interpreter has seen of the statements and the expressions, while it was asked to watch.
	Sightings   map[*lang.Node]*port.Sighting
	Interpreter Interpreter
	// TailGrowth is how many times the room in a tail has been doubled.
	TailGrowth int
}

// Site is where the loop starts.
func (loop *Loop) Site() fault.Site { return fault.Site{Source: loop.Source, Offset: loop.Node.Offset} }

// Differentiated gives the same loop, as it is while a derivative is taken.
func (loop *Loop) Differentiated() Loop {
	same := *loop
	same.IsDifferentiated = true
	return same
}

// IsKernel reports whether it is a parallel for, or a function under map. No interpreter stands behind a kernel, so a
// guard that fails even in a conservative statement is an error, which a Diagnosing program words.
func (loop *Loop) IsKernel() bool { return loop.Maps || resolve.IsParallel(loop.Node) }

// Sequence is what a loop goes over: an array if there is one, and else a ramp. A while loop has a ramp of nest.Endless.
type Sequence struct {
	builtin.Ramp
	Array value.Value
}

// Entry is the state in which a loop starts, or goes on.
type Entry struct {
	Frame *value.Frame
	Sequence
	Next int // iteration
}

// Refusal says what keeps a loop or a statement from being lowered.
type Refusal = emit.Refusal

// Style is a way to lower a loop.
type Style uint8

// The styles. Only a Plain or a Batching program can always deoptimise where it stands.
const (
	Plain        Style = iota
	Eliding            // arrays are written in place where the script's values would be copies
	Batching           // products of rows and columns are parts of one product of matrices
	Diagnosing         // a kernel whose exits say what is wrong
	RaceChecking       // that too, with exits where iterations race
	Marking            // a parallel for that marks the elements at which they might
	Comparing          // one that compares what it would write with the results of a run
	Elementwise        // each element of the arrays goes through all the iterations by itself
)

func (s Style) diagnoses() bool { return s == Diagnosing || s == RaceChecking }

// Lower gives a program that runs whole iterations.
func Lower(w *World, loop *Loop, entry *Entry, style Style) (*Program, *Refusal) {
	known := newKnowledge()
	for range mostPasses {
		p := newPass(w, loop, entry, style, known)
		refusal := p.run()
		switch {
		case known.again:
			known.again = false
		case loop.Node.Kind == lang.Function && !loop.Maps && !known.givesBool && refusal != nil:
			known = newKnowledge()
			known.givesBool = true
		case refusal != nil:
			return nil, refusal
		default:
			p.program.Nest = p.Finish()
			p.program.Hoisted, p.program.CanBatch = p.AllHoisted, p.CanBatch
			p.program.Nest.Speculative = p.program.canAbandon()
			fractions := len(known.fractions)
			if loop.IsDifferentiated {
				refusal = p.program.makeFunction(p.Builder)
			}
			if len(known.fractions) > fractions {
				continue
			}
			return p.program, cmp.Or(refusal, p.checkBuffers())
		}
	}
	return nil, &Refusal{At: loop.Site(), Why: "it has too many cases", Lasting: true}
}
