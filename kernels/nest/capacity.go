package nest

import "slices"

// changingSize allows for a size that depends on counters. One that doubles in each iteration is largest at an end, and
// a product of one that grows and one that shrinks may not change at all.
func (e *Estimate) changingSize(r Reg) int64 {
	if e.ends == nil {
		e.ends = []Frame{e.frameAt(0), e.frameAt(1)}
	}
	first, middle, last := e.ends[0].Int(r), e.frame.Int(r), e.ends[1].Int(r)
	if first == middle && middle == last && !e.followsVariable(r) {
		return min(middle, 1<<40)
	}
	return max(4*min(middle, 1<<40), min(max(first, last), 1<<40)) + guessedElements
}

// frameAt has every counter at its first value for an end of 0, and at its last for 1.
func (e *Estimate) frameAt(end int64) Frame {
	f := slices.Clone(e.frame)
	for _, s := range e.nest.sizing {
		switch {
		case e.dataDependent[s.Dst] || e.nest.Registers[s.Dst].Most != 0:
		case s.Kind != Loop:
			e.nest.Evaluate(s, f)
		case f.Int(s.Args[1]) != Endless:
			f.SetInt(s.Dst, f.Int(s.Args[0])+end*max(f.Int(s.Args[1])-f.Int(s.Args[0])-1, 0))
		}
	}
	return f
}

// followsVariable reports whether a size depends on a variable or on the counter of a while loop.
func (e *Estimate) followsVariable(size Reg) bool {
	needed := map[Reg]bool{size: true}
	for _, s := range slices.Backward(e.nest.sizing) {
		if needed[s.Dst] && (s.Kind == Copy || (s.Kind == Loop && e.frame.Int(s.Args[1]) == Endless)) {
			return true
		}
		for _, arg := range s.Args {
			needed[arg] = needed[arg] || needed[s.Dst]
		}
	}
	return false
}
