package nest

import (
	"cmp"
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file is a dependence test for one run. It knows the inputs, so it settles positions such as i * width + j,
// which the test in depend.go cannot, as that holds for every run.

// mostTrials bounds the search for a solution, after which the accesses are taken to meet.
const mostTrials = 1 << 12

// affine is a constant plus multiples of loop counters.
type affine struct {
	constant  float64
	multiples []multiple // one for each counter at most
}

type multiple struct {
	counter Reg
	factor  float64
}

func (x affine) factor(counter Reg) int64 {
	for _, m := range x.multiples {
		if m.counter == counter {
			return int64(m.factor)
		}
	}
	return 0
}

// plus is x + factor*y.
func (x affine) plus(y affine, factor float64) affine {
	sum := affine{x.constant + factor*y.constant, slices.Clone(x.multiples)}
	for _, m := range y.multiples {
		if i := slices.IndexFunc(sum.multiples, func(own multiple) bool { return own.counter == m.counter }); i >= 0 {
			sum.multiples[i].factor += factor * m.factor
		} else {
			sum.multiples = append(sum.multiples, multiple{m.counter, factor * m.factor})
		}
	}
	return sum
}

// Positions describes the integers of a run in terms of its loop counters.
type Positions struct {
	nest  *Nest
	known map[Reg]affine
	last  []float64 // value of each counter; all start at 0
	live  map[Reg]bool
}

// Positions takes a frame after its prologue. The register index counts the root's iterations, of which there are count.
func (n *Nest) Positions(f Frame, index Reg, count int64) *Positions {
	p := n.inputPositions(f)
	p.trace(index, count)
	return p
}

// inputPositions knows only what the prologue does.
func (n *Nest) inputPositions(f Frame) *Positions {
	p := &Positions{nest: n, known: make(map[Reg]affine, len(n.Registers)), last: make([]float64, len(n.Registers)), live: map[Reg]bool{}}
	for r, register := range n.Registers {
		if register.Depth == 0 && register.Role != Variable && (register.Type == ir.I64 || register.Type == ir.F64) {
			p.learn(Reg(r), affine{constant: real(f[r].Value(register.Type))})
		}
	}
	return p
}

// trace follows the integers through the body.
func (p *Positions) trace(index Reg, count int64) {
	n := p.nest
	for s := range All(n.Root) {
		switch {
		case s.Dst == index:
			p.count(index, float64(count))
		case s.Kind == Loop:
			end := float64(Endless)
			if to, known := p.known[s.Args[1]]; known {
				_, end = p.bounds(to)
			}
			p.count(s.Dst, end)
		case s.Kind == Load || s.Kind == Store:
			p.live[s.Args[0]] = true
		case s.Kind <= Convert && (n.Type(s.Dst) == ir.I64 || n.Type(s.Dst) == ir.F64):
			p.follow(s)
		}
	}
}

func (p *Positions) count(counter Reg, end float64) {
	p.last[counter], p.known[counter] = max(end-1, 0), affine{multiples: []multiple{{counter, 1}}}
}

// learn takes only whole numbers that a float holds exactly, for which i64 and f64 agree.
func (p *Positions) learn(r Reg, x affine) {
	if lo, hi := p.bounds(x); x.constant == math.Trunc(x.constant) && max(-lo, hi) < 0x1p52 {
		p.known[r] = x
	}
}

func (p *Positions) follow(s *Stmt) {
	x, knowsX := p.known[s.Args[0]]
	y, knowsY := p.known[s.Args[len(s.Args)-1]]
	switch {
	case !knowsX || !knowsY:
	case s.Kind == Convert:
		p.learn(s.Dst, x)
	case s.Op.Code() == ops.Add:
		p.learn(s.Dst, x.plus(y, 1))
	case s.Op.Code() == ops.Sub:
		p.learn(s.Dst, x.plus(y, -1))
	case s.Op.Code() == ops.Neg:
		p.learn(s.Dst, affine{}.plus(x, -1))
	case s.Op.Code() == ops.Mul && len(x.multiples) == 0:
		p.learn(s.Dst, affine{}.plus(y, x.constant))
	case s.Op.Code() == ops.Mul && len(y.multiples) == 0:
		p.learn(s.Dst, affine{}.plus(x, y.constant))
	}
}

func (p *Positions) bounds(x affine) (lo, hi float64) {
	lo, hi = x.constant, x.constant
	for _, m := range x.multiples {
		reach := m.factor * p.last[m.counter]
		lo, hi = lo+min(reach, 0), hi+max(reach, 0)
	}
	return lo, hi
}

// MayDepend reports whether position x in one iteration of a loop may equal position y in another.
func (p *Positions) MayDepend(counter, x, y Reg) bool {
	if !p.live[x] || !p.live[y] || p.last[counter] == 0 {
		return false
	}
	first, knowsX := p.known[x]
	second, knowsY := p.known[y]
	if !knowsX || !knowsY {
		return true
	}
	// The counters of the loops around are the same for both. Those of the loops inside are unknowns of each.
	var unknowns []Unknown
	for _, m := range first.plus(second, 1).multiples {
		r := m.counter
		a, b := first.factor(r), second.factor(r)
		switch last := int64(p.last[r]); {
		case r == counter:
		case p.nest.Registers[r].Depth < p.nest.Registers[counter].Depth:
			unknowns = append(unknowns, Unknown{a - b, 0, last})
		default:
			unknowns = append(unknowns, Unknown{a, 0, last}, Unknown{-b, 0, last})
		}
	}
	a, b, last := first.factor(counter), second.factor(counter), int64(p.last[counter])
	gap := int64(second.constant - first.constant)
	return SolvableApart(unknowns, a, b, last, gap)
}

// SolvableApart is Solvable with two more terms, a * i - b * j, where i and j differ and go from 0 to last.
func SolvableApart(terms []Unknown, a, b, last, total int64) bool {
	// One of the two is the earlier, and the other follows it at a distance of at least 1.
	earlier := Unknown{a - b, 0, last - 1}
	return Solvable(append(slices.Clone(terms), earlier, Unknown{a, 1, last}), total) ||
		Solvable(append(slices.Clone(terms), earlier, Unknown{-b, 1, last}), total)
}

// Unknown is a term of a linear equation: a factor times a whole number from least to most.
type Unknown struct{ Factor, Least, Most int64 }

// Solvable reports whether the terms may add up to the total. It tries the values of the largest factor first, as few
// of those leave a rest that the smaller ones can make up.
func Solvable(terms []Unknown, total int64) bool {
	terms = merged(terms)
	trials := 0
	var search func(terms []Unknown, total int64) bool
	search = func(terms []Unknown, total int64) bool {
		if len(terms) == 0 {
			return total == 0
		}
		var least, most int64
		divisor := terms[0].Factor
		for _, t := range terms[1:] {
			least, most, divisor = least+t.Factor*t.Least, most+t.Factor*t.Most, gcd(divisor, t.Factor)
		}
		if total%divisor != 0 {
			return false
		}
		t := terms[0]
		for x := max(t.Least, (total-most)/t.Factor); x <= min(t.Most, (total-least)/t.Factor); x++ {
			trials++
			if trials > mostTrials || search(terms[1:], total-x*t.Factor) {
				return true
			}
		}
		return false
	}
	return search(terms, total)
}

// merged gives one term for each factor, made positive, from the largest down.
func merged(terms []Unknown) []Unknown {
	sums := make([]Unknown, 0, len(terms))
	for _, t := range terms {
		if t.Factor < 0 {
			t = Unknown{-t.Factor, -t.Most, -t.Least}
		}
		i, found := slices.BinarySearchFunc(sums, t.Factor, func(sum Unknown, factor int64) int { return cmp.Compare(factor, sum.Factor) })
		if found {
			sums[i].Least, sums[i].Most = sums[i].Least+t.Least, sums[i].Most+t.Most
		} else if t.Factor != 0 {
			sums = slices.Insert(sums, i, t)
		}
	}
	return sums
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Range is the positions from First up to End.
type Range struct{ First, End int64 }

// WrittenRanges bounds the stores to each buffer, in the root's iterations that a frame asks for. It takes that after its prologue.
func (n *Nest) WrittenRanges(f Frame) []Range {
	p := n.Positions(f, n.Root.Dst, f.Int(n.Root.Args[1]))
	skipped := float64(f.Int(n.Root.Args[0]))
	ranges := slices.Repeat([]Range{{math.MaxInt64, 0}}, len(n.Buffers))
	for s := range All(n.Root) {
		if s.Kind != Store {
			continue
		}
		own := Range{0, math.MaxInt64}
		if position, known := p.known[s.Args[0]]; known {
			lo, hi := p.bounds(position)
			reach := float64(position.factor(n.Root.Dst)) * skipped
			own = Range{int64(lo + max(reach, 0)), int64(hi+min(reach, 0)) + 1}
		}
		all := &ranges[s.Buffer]
		all.First, all.End = min(all.First, own.First), max(all.End, own.End)
	}
	return ranges
}
