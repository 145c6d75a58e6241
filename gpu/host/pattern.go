package host

import "github.com/clrepl/clrepl/kernels/ir"

const (
	// Rows shorter than shortRow cost more to find than to copy.
	shortRow = 32
	// longestPeriod keeps a pattern little longer than a block.
	longestPeriod = blockSize / 4
	// A loop needs patternFrom elements to repay working out its pattern.
	patternFrom = 8 * blockSize
)

// pattern serves loops whose last axes are short. Along the axis before those, each view repeats the same few
// steps, so a block's positions are read from a list, where otherwise it would be walked row by row.
type pattern struct {
	axis         int
	period, line int64     // elements in the short axes, and in those with the axis before; 0 if there is no pattern
	offsets      [][]int64 // of each view, from the start of a block's first period
	dense        []bool    // the offsets count up by one
}

func (p *pattern) plan(program *ir.Program, l *ir.Launch) {
	p.axis, p.period, p.line = program.Rank-1, 1, 0
	if l.Dims[p.axis] >= shortRow || ir.Product(l.Dims[:program.Rank]) < patternFrom {
		return
	}
	for p.axis > 0 && p.period*l.Dims[p.axis] <= longestPeriod {
		p.axis, p.period = p.axis-1, p.period*l.Dims[p.axis]
	}
	p.line = p.period * l.Dims[p.axis]
	p.offsets = append(p.offsets, make([][]int64, max(len(l.Views)-len(p.offsets), 0))...)
	p.dense = p.dense[:0]
	for v := range l.Views {
		offsets := append(p.offsets[v][:0], 0)
		for axis := program.Rank - 1; axis >= p.axis; axis-- {
			inner := len(offsets)
			for i := inner; i < min(inner*int(l.Dims[axis]), blockSize+int(p.period)); i++ {
				offsets = append(offsets, offsets[i-inner]+l.Views[v].Strides[axis])
			}
		}
		dense := true
		for i := range offsets {
			dense = dense && offsets[i] == int64(i)
		}
		p.offsets[v], p.dense = offsets, append(p.dense, dense)
	}
}

// covers reports whether a block lies within one line.
func (p *pattern) covers(at int64, n int) bool { return p.line > 0 && at%p.line+int64(n) <= p.line }
