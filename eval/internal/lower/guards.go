package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
)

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
	CallOut   *CallOut // after which the program could not go on
	// SmallForm is the script's call, if the guard is in a small form that stands for it.
	SmallForm *lang.Node
	Cause     Cause
	loops     []*scriptLoop
	dirty     bool
}

// Cause says why a program may exit, if that is not a failed speculation.
type Cause uint8

// The causes.
const (
	Speculation Cause = iota
	Interpreted       // it is Planned, or has a CallOut
	LacksRoom         // in a scratch buffer
	TailIsFull
	KeepsGrowing // an array that is copied whenever its length changes is too long for that
)

// Fault is what an exit of a Diagnosing program has found.
type Fault struct {
	At fault.Site
	// Describe takes the frame after the run.
	Describe func(nest.Frame) string
	// Room is set if an array was larger than its scratch buffer, and Race if iterations have met.
	Room, Race bool
	IsNaN      bool // see emit.Message
}

// guards places the guards of a program, and makes the exits that they lead to.
type guards struct {
	*emit.Builder
	cursor  *cursor
	program *Program
	root    *Loop

	counters []counter   // of a kernel's loops
	shown    [8]nest.Reg // variables for the values in a message
}

// counter is the variable of a loop that does all its iterations.
type counter struct {
	loop               *scriptLoop
	value, first, last nest.Reg
}

func (g *guards) exit() int {
	if g.cursor.exit == 0 || g.program.Exits[g.cursor.exit].dirty != g.cursor.dirty {
		own := slices.DeleteFunc(slices.Clone(g.cursor.loops), func(loop *scriptLoop) bool { return loop.function.depth > 0 })
		g.cursor.exit = len(g.program.Exits)
		g.program.Exits = append(g.program.Exits, Exit{Path: g.cursor.path, Statement: g.cursor.statement, SmallForm: g.cursor.smallForm, loops: own, dirty: g.cursor.dirty})
		if last := len(own) - 1; last >= 0 {
			g.program.Exits[g.cursor.exit].AtHead = own[last].syntax == g.cursor.path[len(g.cursor.path)-1]
		}
	}
	return g.cursor.exit
}

// ownExit gives an exit of the statement that no other guard shares.
func (g *guards) ownExit(cause Cause) int {
	shared := g.cursor.exit
	g.cursor.exit = 0
	exit := g.exit()
	g.cursor.exit, g.program.Exits[exit].Cause = shared, cause
	return exit
}

// HasFailed is true in the try of a kernel too, where a guard that fails must mean an error.
func (g *guards) HasFailed() bool {
	if g.cursor.smallForm != nil && !g.InKernel { // the array form stands behind it
		return false
	}
	return g.root.Conservative[g.cursor.statement] || g.cursor.catcher != nil
}

// PlaceGuard tests before the loop starts what is known then.
func (g *guards) PlaceGuard(holds nest.Reg, why *emit.Message) {
	switch {
	case holds == g.Bool(true):
	case g.cursor.catcher != nil && !isAboutRoom(why):
		g.catchUnless(holds)
	case g.Depth(holds) == 0 && !g.HasFailed() && !g.mayNotApply():
		g.Require(holds, g.exit())
	case g.Diagnoses:
		g.diagnose(why).Room = isAboutRoom(why)
		g.ExitUnless(holds, g.exit())
		g.cursor.exit = 0
	default:
		g.ExitUnless(holds, g.exit())
	}
}

// tooLarge is the message of the guard on the room in a scratch buffer.
const tooLarge = "an array of %s elements is too large for each iteration to have one"

// isAboutRoom allows for the name of a function of std before the message.
func isAboutRoom(why *emit.Message) bool {
	return why != nil && strings.HasSuffix(why.Format, tooLarge)
}

func (g *guards) GuardRoom(size, capacity nest.Reg) {
	fits := g.Op(ops.LessEqual, size, capacity)
	if g.InKernel {
		g.OnFailure(tooLarge, size)
		g.Guard(fits)
		return
	}
	g.ExitUnless(fits, g.ownExit(LacksRoom))
}

// mayNotApply reports whether the guard under way stands in a branch of std, which is often there for other sizes.
func (g *guards) mayNotApply() bool {
	call := g.cursor.std
	return call != nil && g.cursor.smallForm == nil && !g.InKernel && g.cursor.branches > call.branches
}

// diagnose gives the guard under way an exit of its own.
func (g *guards) diagnose(c *emit.Message) *Fault {
	if c == nil {
		c = &emit.Message{Format: "this meets a value that a kernel cannot take, such as a number too large to be exact, or a sum that overflows"}
	}
	shown := g.shown[:len(c.Values)]
	for i, x := range c.Values {
		if shown[i] == 0 {
			shown[i] = g.Result(ir.F64)
		}
		g.Set(shown[i], g.Convert(x, ir.F64))
	}
	g.cursor.exit = 0
	exit := g.exit()
	g.program.Exits[exit].Fault = &Fault{At: g.At(), IsNaN: c.IsNaN, Describe: func(f nest.Frame) string {
		var texts []any
		for _, r := range shown {
			texts = append(texts, value.RealText(real(f[r].Value(ir.F64)), value.ExactDigits, 64))
		}
		return fmt.Sprintf(c.Format, texts...)
	}}
	return g.program.Exits[exit].Fault
}

func (g *guards) noteCounter(c counter) {
	if g.InKernel {
		g.counters = append(g.counters, c)
	}
}

// HoistBoundsGuard guards an index before a loop starts, if it keeps step with the counter, whose whole range must then fit.
func (g *guards) HoistBoundsGuard(i, limit nest.Reg) bool {
	if !g.InKernel || g.HasFailed() || g.cursor.conditional {
		return false
	}
	for _, c := range g.counters {
		offset, constant := g.Offset(i, c.value)
		if !constant || !slices.Contains(g.cursor.loops, c.loop) {
			continue
		}
		fits := func(end nest.Reg) nest.Reg { return g.Below(g.Op(ops.Add, end, g.Int(offset)), limit) }
		switch holds := g.Op(ops.And, fits(c.first), fits(c.last)); {
		case g.Depth(holds) == 0:
			g.Guard(holds)
			return true
		// A Diagnosing program guards each index instead, and must fail exactly when this does.
		case !g.Diagnoses && c.loop == g.cursor.innermost() && c.loop.function == g.cursor.function &&
			g.Depth(holds) < g.Depth(c.loop.stmt.Dst) && c.loop.syntax != g.root.Node:
			g.GuardBefore(c.loop.stmt, g.Op(ops.Or, holds, g.Op(ops.LessEqual, c.loop.stmt.Args[1], g.Int(0))), g.exit())
			return true
		}
	}
	return false
}

// deoptimise leaves the statement to the interpreter, whenever it is reached.
func (g *guards) deoptimise(why *Refusal) {
	if g.Domain != nil {
		panic(why)
	}
	if g.InKernel {
		g.OnFailure(why.Why)
		g.Guard(g.Pinned(g.Bool(false)))
		return
	}
	exit := g.ownExit(Interpreted)
	g.program.Exits[exit].Planned = why
	g.ExitUnless(g.Bool(false), exit)
	g.cursor.serialise("part of it is not compiled")
}
