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

func (p *pass) beginKernel() {
	n := p.root.Node
	p.cursor.site = site{statement: n, path: []*lang.Node{n}}
	p.top.private, p.accesses.combinations = map[string]*variable{}, map[*lang.Node]ops.Code{}
	p.program.touches, p.program.Marks = map[int]*touch{}, map[string]*Marks{}
	p.declareRange()
	if p.known.draws {
		p.program.seed, p.program.firstStream, p.streams.count = p.Input(ir.I64, ""), p.Input(ir.I64, ""), p.Variable(ir.I64, "stream")
	}
}

// beginItem starts an iteration of a parallel for, or an element of a map.
func (s *streams) beginItem(number nest.Reg) {
	s.item = number
	if s.known.draws {
		s.Set(s.count, s.program.firstStream)
	}
}

// Draws reports whether a kernel takes one of the script's random streams.
func (p *Program) Draws() bool { return p.seed != 0 }

// onFailure words the next guard, with a %s for each value.
func (e *Builder) onFailure(format string, values ...nest.Reg) {
	if e.inKernel {
		e.message = &message{format, values}
	}
}

// diagnose gives the guard under way an exit of its own.
func (g *guards) diagnose(c *message) *Fault {
	if c == nil {
		c = &message{format: "this meets a value that a kernel cannot take, such as a number too large to be exact, or a sum that overflows"}
	}
	shown := g.shown[:len(c.values)]
	for i, x := range c.values {
		if shown[i] == 0 {
			shown[i] = g.result(ir.F64)
		}
		g.Set(shown[i], g.Convert(x, ir.F64))
	}
	g.cursor.exit = 0
	exit := g.exit()
	g.program.Exits[exit].Fault = &Fault{At: g.at(), Describe: func(f nest.Frame) string {
		var texts []any
		for _, r := range shown {
			texts = append(texts, value.RealText(real(f[r].Value(ir.F64)), value.ExactDigits, 64))
		}
		return fmt.Sprintf(c.format, texts...)
	}}
	return g.program.Exits[exit].Fault
}

// hoistBoundsGuard guards an index before a loop starts, if it keeps step with the counter, whose whole range must then fit.
func (g *guards) hoistBoundsGuard(i, limit nest.Reg) bool {
	if !g.inKernel || g.hasFailed() || g.cursor.conditional {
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
			g.guard(holds)
			return true
		// A Diagnosing program guards each index instead, and must fail exactly when this does.
		case !g.diagnoses && c.loop == g.cursor.innermost() && c.loop.function == g.cursor.function && g.Depth(holds) < g.Depth(c.loop.stmt.Dst) && c.loop.syntax != g.root.Node:
			g.CheckBefore(c.loop.stmt, g.Op(ops.Or, holds, g.Op(ops.LessEqual, c.loop.stmt.Args[1], g.Int(0))), g.exit())
			return true
		}
	}
	return false
}

func (g *guards) noteCounter(c counter) {
	if g.inKernel {
		g.counters = append(g.counters, c)
	}
}
