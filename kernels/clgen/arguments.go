package clgen

import (
	"math"
	"math/bits"

	"github.com/clrepl/clrepl/kernels/ir"
)

// A generated kernel takes all its numbers as one array of 64-bit words, then its buffers.
// The words are these, then each view's offset and strides, then the box of a Framed program, then the scalars.
const (
	wordFirst   = iota // the launch's first work-item; in an inner reduction, its first team
	wordItems          // work-items, or teams, that have work
	wordChunks         // vectors in a row; in an inner reduction, in all that one result combines
	wordInverse        // (2^64 - 1) / chunks, which turns a division into a multiplication
	wordWhole          // how many of those can be moved in one piece
	wordPitch          // columns from one chunk's first lane to the next chunk's
	wordStep           // columns from one lane to the next
	wordParts
	wordSpan // chunks in each part of an inner reduction
	wordTeam // the work-items that share such a part are 2 to this power
	wordDims // one for each dimension
)

func viewWord(p *ir.Program, view uint16) int { return wordDims + p.Rank + int(view)*(1+p.Rank) }

func scalarWords(in *ir.Instr) int {
	if in.Kind == ir.Uniform || (in.Kind == ir.Constant && in.Type == ir.C128) {
		return 2
	}
	if in.Kind == ir.Constant {
		return 1
	}
	return 0
}

// Arguments packs launches of one program for its kernel.
type Arguments struct {
	program *ir.Program
	target  Target
	widths  []int  // words in each scalar
	starts  []int  // each scalar's first word
	random  []bool // whether each view is of a random stream
	// spreads says that lanes may take columns far apart. On a GPU that keeps neighbouring
	// work-items on neighbouring elements when alignment rules out vector moves.
	spreads bool
	// Words holds the latest launch.
	Words []int64
}

// NewArguments lays out the program's words.
func NewArguments(p *ir.Program, target Target) *Arguments {
	a := &Arguments{
		program: p, target: target, spreads: target.GPU && p.Sink != ir.ReduceInner,
		widths: make([]int, p.Scalars), starts: make([]int, p.Scalars), random: make([]bool, len(p.Views)),
	}
	for i := range p.Instrs {
		in := &p.Instrs[i]
		if width := scalarWords(in); width > 0 {
			a.widths[in.Scalar] = width
		}
		if in.Kind == ir.Uniform {
			a.random[in.View], a.spreads = true, false
		}
	}
	if p.Reduces() {
		a.widths[p.Scalars-1] = 2
	}
	words := viewWord(p, uint16(len(p.Views)))
	if p.Framed {
		words = boxWord(p, p.Rank)
	}
	for i, width := range a.widths {
		a.starts[i] = words
		words += width
	}
	a.Words = make([]int64, words)
	return a
}

// Pack fills Words. It gives the units of work, which are teams for an inner reduction and
// work-items otherwise, and how many times each unit computes a chunk.
func (a *Arguments) Pack(l *ir.Launch) (units, chunksEach int64) {
	p, w, lanes := a.program, a.Words, int64(a.target.Lanes)
	copy(w[wordDims:], l.Dims[:p.Rank])
	for v := range l.Views {
		at := viewWord(p, uint16(v))
		w[at] = l.Views[v].Offset
		copy(w[at+1:at+1+p.Rank], l.Views[v].Strides[:])
	}
	for i, width := range a.widths {
		for j := range width {
			w[a.starts[i]+j] = int64(l.Scalars[i][j])
		}
	}

	kept, combined := p.Extent(l)
	row := l.Dims[p.Rank-1]
	length := row
	if p.Sink == ir.ReduceInner {
		length = combined
	}
	chunks := a.setChunks(length)
	w[wordWhole], w[wordPitch], w[wordStep], w[wordParts] = length/lanes, lanes, 1, l.Parts
	if !a.aligned(l) || (length != row && row%lanes != 0) {
		w[wordWhole] = 0
		if a.spreads && length <= math.MaxInt32/2 {
			w[wordPitch], w[wordStep] = 1, chunks
		}
	}
	switch p.Sink {
	case ir.ReduceInner:
		w[wordSpan] = ir.CeilDiv(chunks, l.Parts)
		units, chunksEach = kept*l.Parts, w[wordSpan]
	case ir.ReduceOuter:
		units, chunksEach = kept/row*chunks*l.Parts, ir.CeilDiv(combined, l.Parts)
	default:
		units, chunksEach = kept/row*chunks, 1
	}
	w[wordItems] = units
	return units, chunksEach
}

func (a *Arguments) setChunks(length int64) int64 {
	chunks := ir.CeilDiv(length, int64(a.target.Lanes))
	a.Words[wordChunks], a.Words[wordInverse] = chunks, int64(math.MaxUint64/uint64(chunks))
	return chunks
}

// SetTeam says how many work-items share each part of an inner reduction: a power of two, and at most a group.
func (a *Arguments) SetTeam(size int64) {
	a.Words[wordTeam] = int64(bits.TrailingZeros64(uint64(size)))
}

// StartAt makes the next launch begin at the given unit of work.
func (a *Arguments) StartAt(unit int64) { a.Words[wordFirst] = unit }

// aligned reports whether every row of every dense view starts at a whole vector, where that matters.
func (a *Arguments) aligned(l *ir.Launch) bool {
	var starts int64
	for v, access := range a.program.Views {
		if access == ir.Dense && (a.random[v] || (a.target.GPU && l.Views[v].Buffer != nil)) {
			starts |= l.Views[v].Offset
			for _, stride := range l.Views[v].Strides[:a.program.Rank-1] {
				starts |= stride
			}
		}
	}
	return starts%int64(a.target.Lanes) == 0
}
