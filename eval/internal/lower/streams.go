package lower

import (
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// drawShift puts the count of an iteration's draws above that of the script's random arrays, in the number of a stream.
const drawShift = 32

// streams counts the random arrays that a program draws, each of which takes a stream of its own.
type streams struct {
	*emit.Builder
	cursor  *cursor
	known   *knowledge
	program *Program

	count nest.Reg // as a statement goes on drawing
	item  nest.Reg // the number of a kernel's iteration or element
	sites int      // the draws that have been lowered
}

// beginItem starts an iteration of a parallel for, or an element of a map.
func (s *streams) beginItem(number nest.Reg) {
	s.item = number
	if s.known.draws {
		s.Set(s.count, s.program.firstStream)
	}
}

func (s *streams) NextStream(dims []nest.Reg) (seed, stream, first nest.Reg) {
	if !s.known.draws {
		s.known.draws = true
		panic(restart{})
	}
	s.sites++
	s.cursor.serialise("it draws random numbers")
	stream = s.Get(s.count)
	step, first := s.Int(1), s.Int(0)
	if s.InKernel {
		step, first = s.Int(1<<drawShift), s.Op(ops.Mul, s.item, s.Size(dims))
	}
	s.Set(s.count, s.Op(ops.Add, stream, step))
	return s.program.seed, stream, first
}

// commitDraws notes how many random arrays the interpreter must take as drawn, if it goes on from here.
func (s *streams) commitDraws() {
	if s.program.drawn != 0 {
		s.Set(s.program.drawn, s.Get(s.count))
	}
}

// Draws reports whether a kernel takes one of the script's random streams.
func (p *Program) Draws() bool { return p.seed != 0 }

func (p *pass) declareStreams() {
	if p.known.draws {
		p.program.seed, p.program.firstStream = p.Input(ir.I64, ""), p.Input(ir.I64, "")
		p.streams.count, p.program.drawn = p.Variable(ir.I64, "streams"), p.Variable(ir.I64, "drawn")
	}
}

func (p *pass) beginStreams(set func(variable, x nest.Reg)) {
	if p.known.draws {
		set(p.streams.count, p.program.firstStream)
		set(p.program.drawn, p.program.firstStream)
	}
}
