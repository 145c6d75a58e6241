package cpu

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
)

// interval is the live interval of a register: the instructions over which it holds its value, both ends included.
type interval struct {
	first, last int
	weight      float64 // its uses, those in loops counting more
	physical    int     // the processor's register, or spilled
}

const spilled = -1

func (r *register) isGeneral() bool { return !r.wide && r.Type <= ir.I64 }

// isLiveIn reports whether the frame has the register's value when the code starts. A variable
// without a name is the accumulator of a reduction, and is set before it.
func (r *register) isLiveIn() bool { return r.Depth == 0 && (r.Role != nest.Variable || r.Name != "") }

// allocate assigns physical registers by priority: first to the values with the most uses for the length of their interval.
// The others are spilled, and stay in the frame throughout.
func allocate(f *flat) []interval {
	intervals := liveIntervals(f)
	var order []int
	for r := range intervals {
		intervals[r].physical = spilled
		if intervals[r].weight > 0 {
			order = append(order, r)
		}
	}
	density := func(r int) float64 {
		return intervals[r].weight / math.Sqrt(float64(1+intervals[r].last-intervals[r].first))
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(density(b), density(a)) })

	// Each instruction has a bit for every register that is taken there: the general ones, and then the vectors.
	taken := make([]uint32, len(f.code))
	for _, r := range order {
		life, free, shift := &intervals[r], uint32(allocatedVectors)<<16, 16
		if f.registers[r].isGeneral() {
			free, shift = allocatedGenerals, 0
		}
		for _, busy := range taken[life.first : life.last+1] {
			free &^= busy
			if free == 0 {
				break
			}
		}
		// An operand in memory costs little, so a value that is only read gets a register only for a loop.
		if free == 0 || (f.registers[r].isLiveIn() && life.weight < 8) {
			continue
		}
		life.physical = bits.TrailingZeros32(free) - shift
		for at := life.first; at <= life.last; at++ {
			taken[at] |= free & -free
		}
	}
	return intervals
}

func liveIntervals(f *flat) []interval {
	intervals, marks := make([]interval, len(f.registers)), map[int]int{}
	loops := make([]*loopSpan, len(f.code)) // the innermost around each instruction
	for at, in := range f.code {
		for _, r := range append([]nest.Reg{in.dst}, in.args...) {
			life := &intervals[r]
			if life.weight == 0 && !f.registers[r].isLiveIn() {
				life.first = at
			}
			life.last, life.weight = at, life.weight+math.Pow(8, float64(in.depth))
		}
		if in.action == mark {
			marks[in.label] = at
		} else if top, backwards := marks[in.label]; backwards && in.action == branch {
			noteLoop(loops, &loopSpan{top: top, end: at})
		}
	}
	for r := range intervals {
		life := &intervals[r]
		if f.registers[r].Role == nest.Variable && f.registers[r].isLiveIn() {
			life.last = len(f.code) - 1
		}
		for loop := loops[life.last]; loop != nil && life.first <= loop.top; loop = loop.outer { // a value that is live into a loop is live to its end
			life.last = loop.end
		}
	}
	intervals[0].weight = 0
	return intervals
}

// loopSpan is the instructions of a loop, both ends included.
type loopSpan struct {
	top, end int
	outer    *loopSpan
}

// noteLoop comes after the loops inside have been noted.
func noteLoop(innermost []*loopSpan, loop *loopSpan) {
	for at := loop.top; at <= loop.end; at++ {
		inner := innermost[at]
		if inner == nil {
			innermost[at] = loop
			continue
		}
		for inner.outer != nil {
			inner = inner.outer
		}
		inner.outer, at = loop, inner.end
	}
}
