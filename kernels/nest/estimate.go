package nest

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// The trip counts assumed for a loop of the script and for a loop over an array, when they cannot be foreseen.
const guessedTrips, guessedElements = 64, 16

// summary is the work of one iteration of a loop, apart from the loops inside it.
type summary struct {
	number int
	// Operations on registers, those of them that are approximated functions, and loads and stores.
	plain, slow, memory float64
	scratch             float64 // the stores to temporaries, among those
	reduces, canSplit   bool
	readsGuard          bool    // see guardsOnData
	calls               []child // its Call statements
	children            []child
	// collapsible is the inner loop, if the two can be collapsed into one loop over all pairs of their counters.
	collapsible *Stmt
}

type child struct {
	*Stmt
	frequency float64 // the fraction of the outer iterations that reach it
}

func (n *Nest) summarize() {
	n.summarizeLoop(n.Root)
	needed := map[Reg]bool{}
	for _, buffer := range n.Buffers {
		for _, size := range buffer.Sizes {
			needed[size] = true
		}
	}
	all := slices.Collect(All(n.Root))
	for _, s := range slices.Backward(all) {
		if s.Kind == Loop || (s.Kind <= Worker && needed[s.Dst]) || (s.Kind == Combine && needed[s.Dst]) {
			n.sizing, needed[n.Registers[s.Dst].Most] = append(n.sizing, s), true
			for _, arg := range s.Args {
				needed[arg] = true
			}
		}
	}
	slices.Reverse(n.sizing)
	for r := range needed {
		if n.Registers[r].Depth == 0 && n.Registers[r].Role != Constant {
			n.sizedBy = append(n.sizedBy, r)
		}
	}
}

func (n *Nest) summarizeLoop(loop *Stmt) {
	loop.summary = &summary{number: n.loops, reduces: len(loop.Reductions()) > 0}
	loop.summary.canSplit, loop.summary.readsGuard = n.canSplit(loop), guardsOnData(loop)
	n.loops++
	n.count(loop.summary, loop.Body, 1)
	if last := len(loop.Body) - 1; last >= 0 && loop.Parallel() && n.canCollapse(loop, loop.Body[:last], loop.Body[last]) {
		loop.summary.collapsible = loop.Body[last]
	}
}

func (n *Nest) count(sum *summary, block []*Stmt, frequency float64) {
	for _, s := range block {
		switch {
		case s.Kind == Loop:
			n.summarizeLoop(s)
			sum.children = append(sum.children, child{s, frequency})
		case s.Kind == If && s.Rare:
			n.count(sum, s.Body, 0)
		case s.Kind == If:
			n.count(sum, s.Body, frequency/2)
			n.count(sum, s.Else, frequency/2)
		case s.Kind == Scope:
			n.count(sum, s.Body, frequency)
		case s.Kind == Call:
			sum.calls = append(sum.calls, child{s, frequency})
		case s.Kind == Load || s.Kind == Store:
			sum.memory += frequency
			if s.Kind == Store && n.Buffers[s.Buffer].Capacity != 0 {
				sum.scratch += frequency
			}
		case s.Kind == Uniform || (s.Kind == Apply && s.Op.ULP > 0):
			sum.slow += frequency
		case s.Kind != Copy:
			sum.plain += frequency
		}
	}
}

// canCollapse reports whether two loops can be counted as one. The inner one's length must not depend on the outer one,
// and the statements before it must be harmless to repeat in each of its iterations.
func (n *Nest) canCollapse(outer *Stmt, before []*Stmt, inner *Stmt) bool {
	if !inner.Parallel() || n.Registers[inner.Args[1]].Depth >= n.Registers[outer.Dst].Depth || inner.summary.reduces != outer.summary.reduces {
		return false
	}
	return !slices.ContainsFunc(before, func(s *Stmt) bool {
		return s.Kind > Copy && s.Kind != Guard && (s.Kind != Load || n.Buffers[s.Buffer].Written)
	})
}

// Weight is about how many simple operations an iteration has, apart from the loops inside it.
func (s *Stmt) Weight() int64 {
	return 1 + int64(s.summary.plain+4*s.summary.memory+ops.VectorCost*s.summary.slow)
}

// Estimate is the trip counts and sizes that a run is likely to have, found by setting every counter halfway.
type Estimate struct {
	nest           *Nest
	trips          []float64 // of each loop
	frame          Frame
	dataDependent  []bool // the registers that depend on memory
	followsCounter []bool // those that depend on the counter of a loop

	rounds int64
	given  []ir.Scalar // the values of the nest's sizedBy
	ends   []Frame     // as frame, with every counter at its first value, and at its last; see changingSize
}

// GuessedRounds is taken as what is left of a while loop, at least.
const GuessedRounds = 64

// Estimate takes a frame after its prologue. rounds is the trip count to assume if the outermost loop of the script is Endless.
func (n *Nest) Estimate(f Frame, rounds int64) *Estimate {
	e := &Estimate{nest: n, trips: make([]float64, n.loops), frame: slices.Clone(f), dataDependent: make([]bool, len(f)), followsCounter: make([]bool, len(f))}
	e.rounds = rounds
	for _, r := range n.sizedBy {
		e.given = append(e.given, f[r])
	}
	for _, s := range n.sizing {
		if most := n.Registers[s.Dst].Most; most != 0 {
			e.frame[s.Dst], e.dataDependent[s.Dst] = e.frame[most], e.dataDependent[most]
			e.followsCounter[s.Dst] = e.followsCounter[most]
			continue
		}
		e.followsCounter[s.Dst] = s.Kind == Loop || slices.ContainsFunc(s.Args, func(r Reg) bool { return e.followsCounter[r] })
		dataDependent := s.Kind > Copy && s.Kind != Loop || slices.ContainsFunc(s.Args, func(r Reg) bool { return e.dataDependent[r] })
		e.dataDependent[s.Dst] = dataDependent || s.Kind == Uniform
		if s.Kind != Loop {
			if !e.dataDependent[s.Dst] {
				n.Evaluate(s, e.frame)
			}
			continue
		}
		from, to := e.frame.Int(s.Args[0]), e.frame.Int(s.Args[1])
		switch {
		case to == Endless && (s == n.Root || s == n.TimeLoop):
			to = from + rounds
		case to == Endless || (dataDependent && s.OfScript()):
			from, to = 0, guessedTrips
		case dataDependent:
			from, to = 0, guessedElements
		}
		e.trips[s.summary.number] = float64(max(to-from, 0))
		e.frame.SetInt(s.Dst, from+(to-from)/2)
	}
	return e
}

// Suits reports whether another run would get the same estimate.
func (e *Estimate) Suits(f Frame, rounds int64) bool {
	return e.rounds == rounds && slices.EqualFunc(e.nest.sizedBy, e.given, func(r Reg, x ir.Scalar) bool { return f[r] == x })
}

// Endless is the end of a loop that only a Break ends.
const Endless = 1 << 50

// IsForeseen reports whether an Estimate knows the length of a loop.
func (n *Nest) IsForeseen(loop *Stmt) bool {
	end := n.Registers[loop.Args[1]]
	return end.Depth == 0 && end.Value[0] != Endless
}

// Trips is how many iterations a loop has.
func (e *Estimate) Trips(loop *Stmt) float64 { return e.trips[loop.summary.number] }

// CallTime adds up the time of the Calls in a loop, given that of one for each exit.
func (e *Estimate) CallTime(loop *Stmt, each func(exit int) float64) (total float64) {
	for _, c := range loop.summary.calls {
		total += c.frequency * each(c.Exit)
	}
	for _, c := range loop.summary.children {
		total += c.frequency * e.CallTime(c.Stmt, each)
	}
	return e.Trips(loop) * total
}

// Capacity is how many elements a scratch buffer should have for each worker. It is exact if the sizes are known before
// the run. Any other is multiplied by growth, and one that follows a counter may grow with the square of that.
func (e *Estimate) Capacity(buffer *Buffer, growth int64) (elements int64) {
	for _, r := range buffer.Sizes {
		switch size := e.frame.Int(r); {
		case e.nest.Registers[r].Depth == 0:
			elements = max(elements, size)
		case e.dataDependent[r]:
			elements = max(elements, 16*guessedElements*growth)
		case !e.followsCounter[r]:
			elements = max(elements, (min(size, 1<<40)+guessedElements)*growth)
		default:
			elements = max(elements, e.changingSize(r)*growth)
		}
	}
	return elements
}

// guardsOnData reports whether a guard in a loop depends on what the loop reads, and so cannot be tested before it.
func guardsOnData(loop *Stmt) bool {
	isData := map[Reg]bool{}
	return !walk(loop.Body, func(s *Stmt) bool {
		fromData := s.Kind == Load || s.Kind == Copy || slices.ContainsFunc(s.Args, func(r Reg) bool { return isData[r] })
		if s.Dst != 0 {
			isData[s.Dst] = fromData
		}
		return s.Kind != Guard || !fromData
	})
}
