package clgen

import (
	"fmt"

	"github.com/clrepl/clrepl/kernels/ir"
)

// The kernel of a Framed program loops over the whole frame. Its chunks are then aligned as the array's rows are,
// and so are a stencil's neighbours above and below.

// boxWord is where the output starts along an axis of the frame. The next word is where it ends.
func boxWord(p *ir.Program, axis int) int { return viewWord(p, uint16(len(p.Views))) + 2*axis }

// Widen turns the packed launch of a Framed program into one over its frame, and gives the work-items for that.
func (a *Arguments) Widen(l *ir.Launch) (items int64) {
	p, w := a.program, a.Words
	frame := p.Frame(l)
	for axis, start := range frame.Starts[:p.Rank] {
		w[wordDims+axis], w[boxWord(p, axis)], w[boxWord(p, axis)+1] = frame.Dims[axis], start, start+l.Dims[axis]
		for v := range l.Views {
			w[viewWord(p, uint16(v))] -= start * l.Views[v].Strides[axis]
		}
	}
	row := frame.Dims[p.Rank-1]
	w[wordItems] = l.FrameSize / row * a.setChunks(row)
	return w[wordItems]
}

// lanesInBox declares the lanes of a chunk that belong to the output: those from "from" up to "to".
func (s *skeleton) lanesInBox() {
	p, lanes := s.program, s.target.Lanes
	lane := func(edge int) string {
		return fmt.Sprintf("clamp(%s - chunk * %d, 0L, %[2]dL)", word(boxWord(p, p.Rank-1)+edge), lanes)
	}
	s.line(fmt.Sprintf("int from = %s, to = %s;", lane(0), lane(1)))
	for axis := range p.Rank - 1 {
		s.line(fmt.Sprintf("if (i%d < %s || i%[1]d >= %[3]s) to = 0;", axis, word(boxWord(p, axis)), word(boxWord(p, axis)+1)))
	}
	s.line(fmt.Sprintf("bool whole = to - from == %d;", lanes))
}

// copyMargins copies the other lanes, and leaves the kernel if there are no more.
func (f fused) copyMargins() {
	p, t, lanes := f.program, f.program.OutputType(0), f.target.Lanes
	offsets, row := fmt.Sprintf("convert_%s(lane & in_row)", f.vectorType(ir.I64)), dim(p.Rank-1)
	f.line(fmt.Sprintf("int in_frame = min(%s - chunk * %d, %[2]dL);", row, lanes))
	f.line("if (to - from < in_frame) {")
	f.line(fmt.Sprintf("long at = row * %s + chunk * %d;", row, lanes))
	f.line(fmt.Sprintf("%s lane = %s, in_row = lane < in_frame;", f.vectorType(ir.Bool), f.laneNumbers(ir.Bool)))
	f.line(fmt.Sprintf("%s old = %s(%s + (%s + at), %s);", f.vectorType(t), f.gather(t), buffer(p.Margins()), word(viewWord(p, p.Margins())), offsets))
	f.line(fmt.Sprintf("%s(%s + at, %s, in_row & ((lane < from) | (lane >= to)), old);", f.scatter(t), buffer(p.Outputs[0].View), offsets))
	f.line("if (to <= from) return;")
	f.line("}")
}

// misaligned is the condition that a whole chunk of a dense view cannot be moved as a vector, or "" if it always can.
func (f fused) misaligned(view uint16) string {
	if !f.program.Framed || !f.target.GPU {
		return ""
	}
	return fmt.Sprintf("((%s) & %d)", f.position(view), f.target.Lanes-1)
}
