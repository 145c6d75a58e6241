package nest

import "slices"

// This file has the two tests by which a Schedule does without barriers. Like affine.go, they use the numbers of one run.

// sharedPositions is Positions for a run in which all groups work on the same scratch memory. Iterations that run side
// by side do have their own, but a barrier follows them anyway.
func (n *Nest) sharedPositions(f Frame) *Positions {
	p := n.inputPositions(f)
	for s := range All(n.Root) {
		if s.Kind == Worker {
			p.known[s.Dst] = affine{}
		}
	}
	p.trace(n.Root.Dst, f.Int(n.Root.Args[1]))
	return p
}

// difference gives the terms of the position of x less that of y, and the total at which the two are equal. It leaves
// out the counters of some loops.
func (p *Positions) difference(x, y touch, without ...*Stmt) (terms []Unknown, total int64, known bool) {
	first, knowsX := p.known[x.access.Args[0]]
	second, knowsY := p.known[y.access.Args[0]]
	counters := first.plus(second, 1).multiples
	terms = make([]Unknown, 0, 2*len(counters))
	for _, m := range counters {
		a, b, last := first.factor(m.counter), second.factor(m.counter), int64(p.last[m.counter])
		switch {
		case slices.ContainsFunc(without, func(loop *Stmt) bool { return loop.Dst == m.counter }):
		case x.carried:
			terms = append(terms, Unknown{a, 0, last}, Unknown{-b, 0, last})
		default: // a loop around both is in the same iteration, and any other has a factor of 0 on one side
			terms = append(terms, Unknown{a - b, 0, last})
		}
	}
	return terms, int64(second.constant - first.constant), knowsX && knowsY
}

// mayMeet reports whether x and a later y may be of the same element.
func (p *Positions) mayMeet(x, y touch) bool {
	terms, total, known := p.difference(x, y)
	return !known || Solvable(terms, total)
}

// axis is one digit of the number of an item, and what it adds to a position.
type axis struct{ length, stride int64 }

// axes says how a position follows from the number of the item in a spread, innermost axis first. Axes that continue
// each other are one, so that a loop over rows and columns compares equal to one over all elements.
func (p *Positions) axes(position affine, spread Spread) (axes []axis, known bool) {
	for i, loop := range slices.Backward(spread.Loops) {
		if length, is := p.known[loop.Args[1]]; i > 0 && (!is || len(length.multiples) > 0) {
			return nil, false
		}
		next, inner := axis{int64(p.last[loop.Dst]) + 1, position.factor(loop.Dst)}, len(axes)-1
		switch {
		case next.length == 1:
		case inner >= 0 && axes[inner].stride != 0 && next.stride == axes[inner].stride*axes[inner].length:
			axes[inner].length *= next.length
		default:
			axes = append(axes, next)
		}
	}
	return axes, true
}

// meetOnlyInOneItem reports whether x and y are of the same element only in items that have the same number, and
// which therefore go to the same group.
func (p *Positions) meetOnlyInOneItem(x, y touch, first, second Spread) bool {
	rest, total, known := p.difference(x, y, slices.Concat(first.Loops, second.Loops)...)
	if !known || !first.Wide || !second.Wide || first.Groups != second.Groups {
		return false
	}
	axes, knowsX := p.axes(p.known[x.access.Args[0]], first)
	others, knowsY := p.axes(p.known[y.access.Args[0]], second)
	if !knowsX || !knowsY || len(axes) != len(others) {
		return false
	}
	var distances []Unknown // between the two items, along each axis
	for i, a := range axes {
		if a.stride != others[i].stride || (a.length != others[i].length && i < len(axes)-1) {
			return false
		}
		distances = append(distances, Unknown{a.stride, 1 - others[i].length, a.length - 1})
	}
	for i, d := range distances {
		for _, apart := range []Unknown{{d.Factor, 1, d.Most}, {d.Factor, d.Least, -1}} {
			if Solvable(slices.Concat(rest, distances[:i], []Unknown{apart}, distances[i+1:]), total) {
				return false
			}
		}
	}
	return true
}
