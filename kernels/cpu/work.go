package cpu

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/kernels/vector"
)

// work sums up the body of a loop, to choose how many iterations its code does at once.
type work struct {
	operations int // an approximated function counts as many
	dense      int // loads and stores of neighbouring elements
	scattered  int // those that move one lane at a time
	widest     vector.Type
	isChain    bool // its operations mostly wait for each other
	isComplex  bool
}

const (
	// fewLanes is the width of the loop for what the widest leaves. Single iterations do the rest.
	fewLanes = 4
	// mostLanes bounds the code that moves lanes one at a time.
	mostLanes = 64
	// chainOfGathers that each wait for the last, as in a binary search, leave a core idle unless more lanes are under way.
	chainOfGathers = 4
	// A body of up to lightWork is unrolled further, and one from heavyWork on is worth any trouble to vectorise.
	lightWork, heavyWork = 6, ops.VectorCost
)

func (w *work) note(t ir.Type) {
	if part := vector.PartType(t); w.widest == vector.Word || part.Size() > w.widest.Size() {
		w.widest = part
	}
	w.isComplex = w.isComplex || t.IsComplex()
}

func (w *work) apply(op *ops.Op, t ir.Type) {
	const ofDivision, ofComplex = 4, 4
	count := 1
	switch code := op.Code(); {
	case op.ULP > 0, code == ops.Mod, code == ops.Rem, code == ops.FloorDiv, code == ops.IntPower, t.IsComplex() && (code == ops.Div || code == ops.Sqrt || code == ops.Abs):
		count = ops.VectorCost
	case code == ops.Div, code == ops.Sqrt, code == ops.Recip:
		count = ofDivision
	}
	if t.IsComplex() {
		count *= ofComplex
	}
	w.operations += count
	w.note(t)
}

func (w *work) access(t ir.Type, isDense bool) {
	if isDense {
		w.dense++
	} else {
		w.scattered++
	}
	w.note(t)
}

func (w *work) random(t ir.Type) {
	w.operations, w.isChain = w.operations+ops.VectorCost, true
	w.note(t)
}

// cost is about the time of an iteration, in that of a simple operation on a vector's lane. A core does about 20 in a nanosecond.
func (w *work) cost() int64 {
	const ofDense, ofScattered = 2, 16
	return int64(max(w.operations+ofDense*w.dense+ofScattered*w.scattered, 1))
}

// gainsByLanes reports whether vectors save more than moving their lanes costs.
func (w *work) gainsByLanes() bool { return 2*w.scattered < w.operations+w.dense || w.scattered == 0 }

// lanes fills two registers with the widest type, so that two chains of operations are under way, or four.
func (w *work) lanes(b *vector.Builder, registers int) int {
	count := 2
	switch {
	case w.isChain, w.operations+w.dense <= lightWork && !w.isComplex && w.scattered == 0:
		count = 4
	case w.scattered > 0 && w.operations < heavyWork, w.isComplex && w.operations >= heavyWork && registers < 32:
		count = 1
	}
	return min(max(count*b.Lanes(w.widest), fewLanes), mostLanes)
}

// widths lists the lanes of the loops that share the iterations, of which the last has one.
func widths(lanes int) []int {
	switch {
	case lanes > fewLanes:
		return []int{lanes, fewLanes, 1}
	case lanes > 1:
		return []int{lanes, 1}
	}
	return []int{1}
}
