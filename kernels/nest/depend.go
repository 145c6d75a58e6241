package nest

import (
	"math"
	"slices"
)

// Access is a read or a write of a box in an array.
type Access struct {
	Buffer int
	Writes bool
	Box    []Span // nil if it may be anywhere
}

// Span is the least and the greatest index on one axis.
type Span struct {
	first, last Form
	bounds      map[Reg][2]float64 // of their terms, where the access stands
}

// Span describes the indices from first to last.
func (b *Builder) Span(first, last Reg) Span {
	s := Span{first: b.formOf(first), last: b.formOf(last), bounds: map[Reg][2]float64{}}
	for _, t := range slices.Concat(s.first.terms, s.last.terms) {
		lo, hi := b.Bounds(t.reg)
		s.bounds[t.reg] = [2]float64{lo, hi}
	}
	return s
}

// Disjoint reports whether two accesses in the same iteration have no element in common.
func (b *Builder) Disjoint(x, y Access) bool {
	before := func(x, y Span) bool {
		_, most := b.boundsOf(b.sum(x.last, y.first, -1))
		return most < 0
	}
	for axis := range min(len(x.Box), len(y.Box)) {
		if before(x.Box[axis], y.Box[axis]) || before(y.Box[axis], x.Box[axis]) {
			return true
		}
	}
	return x.Buffer != y.Buffer
}

// Dependence is the dependence test. It finds a buffer in which one iteration of a loop may write what another reads or writes.
func (b *Builder) Dependence(loop *Stmt, accesses []Access) (buffer int, found bool) {
	for _, x := range accesses {
		for _, y := range accesses {
			if x.Writes && x.Buffer == y.Buffer && b.MayDepend(loop.Dst, x, y) {
				return x.Buffer, true
			}
		}
	}
	return 0, false
}

// MayDepend reports whether there may be a loop-carried dependence between x and y: whether x in one iteration may overlap
// y in another. On each axis, each must start before the other ends. Those conditions bound the dependence distance.
func (b *Builder) MayDepend(counter Reg, x, y Access) bool {
	least, most := math.Inf(-1), math.Inf(1)
	for axis := range min(len(x.Box), len(y.Box)) {
		lo, hi := b.distances(counter, x.Box[axis], y.Box[axis])
		least, most = max(least, lo), min(most, hi)
		lo, hi = b.distances(counter, y.Box[axis], x.Box[axis])
		least, most = max(least, -hi), min(most, -lo)
	}
	return least <= most && (least < 0 || most > 0)
}

// distances bounds the dependence distance, the iteration of x minus that of y, given that x starts no later than y ends.
func (b *Builder) distances(counter Reg, x, y Span) (lo, hi float64) {
	// Loop-invariant terms are the same on both sides, and may cancel. Others may take any value within their bounds.
	var room float64
	var factors [2]int64
	var fixed [2]Form
	for side, f := range []Form{x.first, y.last} {
		bounds, sign := [2]Span{x, y}[side].bounds, float64(2*side-1)
		fixed[side].constant = f.constant
		for _, t := range f.terms {
			switch scale := sign * float64(t.factor); {
			case t.reg == counter:
				factors[side] = t.factor
			case b.Depth(t.reg) < b.Depth(counter):
				fixed[side].terms = append(fixed[side].terms, t)
			default:
				room += max(scale*bounds[t.reg][0], scale*bounds[t.reg][1])
			}
		}
	}
	_, gap := b.boundsOf(b.sum(fixed[1], fixed[0], -1))
	room += gap
	switch k := float64(factors[0]); {
	case math.Abs(room) > 0x1p52:
	case factors[0] == factors[1] && k > 0:
		return math.Inf(-1), math.Floor(room / k)
	case factors[0] == factors[1] && k < 0:
		return math.Ceil(room / k), math.Inf(1)
	case factors[0] >= 0 && factors[1] <= 0 && room < 0: // counters are never negative
		return math.Inf(1), math.Inf(-1)
	}
	return math.Inf(-1), math.Inf(1)
}
