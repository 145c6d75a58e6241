package host

import "github.com/clrepl/clrepl/kernels/ir"

// copyMargins copies what lies before, between and after the rows that a Framed program writes.
func copyMargins(p *ir.Program, l *ir.Launch) {
	out, margins, size := &l.Views[p.Outputs[0].View], &l.Views[p.Margins()], int64(p.OutputType(0).Size())
	dst, src, done := out.Buffer.Host, margins.Buffer.Host[margins.Offset*size:], int64(0)
	inner, row := p.Rank-1, l.Dims[p.Rank-1]
	for ; inner > 0 && out.Strides[inner-1] == row; inner-- { // rows with nothing between them are one
		row *= l.Dims[inner-1]
	}
	var rows func(axis int, start int64)
	rows = func(axis int, start int64) {
		if axis == inner {
			copy(dst[done*size:start*size], src[done*size:])
			done = start + row
			return
		}
		for i := range l.Dims[axis] {
			rows(axis+1, start+i*out.Strides[axis])
		}
	}
	rows(0, out.Offset)
	copy(dst[done*size:l.FrameSize*size], src[done*size:])
}
