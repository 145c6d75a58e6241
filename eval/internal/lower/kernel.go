package lower

import (
	"fmt"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// A kernel is a parallel for, or a function under map. No interpreter stands behind it. A guard that fails even
// in a conservative statement is an error, which a Diagnosing program words.

// drawShift puts the count of an iteration's draws above that of the script's random arrays, in the number of a stream.
const drawShift = 32

type kernel struct {
	identity nest.Reg // of the iteration or the element, for its random numbers
	counters []counter
	message  *message    // of the next guard
	shown    [8]nest.Reg // variables for the values in a message

	private map[string]*variable
	totals  map[*variable]*Total
	races   *races // nil unless the style is RaceChecking
	// combinations has the statements that combine into an array with a plain read and write, and their operations.
	combinations map[*lang.Node]ops.Code
	probing      bool // elements are read only to compare their formulas
}

// counter is the variable of a loop that does all its iterations.
type counter struct {
	loop               *scriptLoop
	value, first, last nest.Reg
}

type message struct {
	format string
	values []nest.Reg
}

// Fault is what an exit of a Diagnosing program has found.
type Fault struct {
	At fault.Site
	// Describe takes the frame after the run.
	Describe func(nest.Frame) string
	// Room is set if an array was larger than its scratch buffer, and Race if iterations have met.
	Room, Race bool
}

// IsKernel reports whether it must run as a whole in compiled code.
func (loop *Loop) IsKernel() bool { return loop.Maps || resolve.IsParallel(loop.Node) }

func (l *lowerer) beginKernel() {
	n := l.loop.Node
	l.site = site{statement: n, path: []*lang.Node{n}}
	l.kernel = &kernel{private: map[string]*variable{}, totals: map[*variable]*Total{}, combinations: map[*lang.Node]ops.Code{}}
	l.touches, l.Marks = map[int]*touch{}, map[string]*Marks{}
	l.declareRange()
	if l.known.draws {
		l.seed, l.firstStream, l.streams = l.Input(ir.I64, ""), l.Input(ir.I64, ""), l.Variable(ir.I64, "stream")
	}
}

// beginItem starts an iteration of a parallel for, or an element of a map.
func (l *lowerer) beginItem(number nest.Reg) {
	l.kernel.identity = number
	if l.known.draws {
		l.Set(l.streams, l.firstStream)
	}
}

// Draws reports whether a kernel takes one of the script's random streams.
func (p *Program) Draws() bool { return p.seed != 0 }

// onFailure words the next guard, with a %s for each value.
func (l *lowerer) onFailure(format string, values ...nest.Reg) {
	if l.kernel != nil {
		l.kernel.message = &message{format, values}
	}
}

// diagnose gives the guard under way an exit of its own.
func (l *lowerer) diagnose(c *message) *Fault {
	if c == nil {
		c = &message{format: "this meets a value that a kernel cannot take, such as a number too large to be exact, or a sum that overflows"}
	}
	shown := l.kernel.shown[:len(c.values)]
	for i, x := range c.values {
		if shown[i] == 0 {
			shown[i] = l.result(ir.F64)
		}
		l.Set(shown[i], l.Convert(x, ir.F64))
	}
	l.site.exit = 0
	exit := l.exit()
	l.Exits[exit].Fault = &Fault{At: l.at(), Describe: func(f nest.Frame) string {
		var texts []any
		for _, r := range shown {
			texts = append(texts, value.RealText(real(f[r].Value(ir.F64)), value.ExactDigits, 64))
		}
		return fmt.Sprintf(c.format, texts...)
	}}
	return l.Exits[exit].Fault
}

// hoistBoundsGuard guards an index before a loop starts, if it keeps step with the counter, whose whole range must then fit.
func (l *lowerer) hoistBoundsGuard(i, limit nest.Reg) bool {
	if l.kernel == nil || l.conservative() || l.site.conditional {
		return false
	}
	for _, c := range l.kernel.counters {
		offset, constant := l.Offset(i, c.value)
		if !constant || !slices.Contains(l.loops, c.loop) {
			continue
		}
		fits := func(end nest.Reg) nest.Reg { return l.Below(l.Op(ops.Add, end, l.Int(offset)), limit) }
		switch holds := l.Op(ops.And, fits(c.first), fits(c.last)); {
		case l.Depth(holds) == 0:
			l.guard(holds)
			return true
		// A Diagnosing program guards each index instead, and must fail exactly when this does.
		case !l.style.diagnoses() && c.loop == l.loops[len(l.loops)-1] && c.loop.frame == l.frame && l.Depth(holds) < l.Depth(c.loop.Dst) && c.loop.node != l.loop.Node:
			l.CheckBefore(c.loop.Stmt, l.Op(ops.Or, holds, l.Op(ops.LessEqual, c.loop.Args[1], l.Int(0))), l.exit())
			return true
		}
	}
	return false
}

func (l *lowerer) noteCounter(c counter) {
	if l.kernel != nil {
		l.kernel.counters = append(l.kernel.counters, c)
	}
}
