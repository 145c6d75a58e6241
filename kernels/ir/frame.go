package ir

// Frame is the dense array that the output of a Framed program lies in, with the loop's dimensions.
type Frame struct {
	Dims, Starts [MaxRank]int64 // Starts is where the loop's first element is
}

// Frame works that out from the output's view.
func (p *Program) Frame(l *Launch) (f Frame) {
	out, outer := &l.Views[p.Outputs[0].View], l.FrameSize
	for axis, stride := range out.Strides[:p.Rank] {
		f.Dims[axis], f.Starts[axis], outer = outer/stride, out.Offset%outer/stride, stride
	}
	return f
}

// Margins is the view that gives a Framed program the elements around its output.
func (p *Program) Margins() uint16 { return p.Outputs[0].View - 1 }
