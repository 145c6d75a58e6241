package derive

import (
	"maps"
	"math"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file tests, with the sizes of one run, whether two accesses may be of one element.

// unknownTrips bounds the counter of a loop whose length is not known before the run.
const unknownTrips = 1 << 31

// affine is a constant plus multiples of counters, and of integers that follow no such rule.
type affine struct {
	constant int64
	factors  map[nest.Reg]int64
}

func (x affine) plus(y affine, times int64) affine {
	sum := affine{x.constant + times*y.constant, map[nest.Reg]int64{}}
	maps.Copy(sum.factors, x.factors)
	for r, factor := range y.factors {
		sum.factors[r] += times * factor
	}
	maps.DeleteFunc(sum.factors, func(_ nest.Reg, factor int64) bool { return factor == 0 })
	return sum
}

type positions struct {
	*outline
	frame nest.Frame // after the prologue
	forms map[nest.Reg]*affine
}

// formOf gives nil for a float that need not be whole.
func (p *positions) formOf(r nest.Reg) *affine {
	form, known := p.forms[r]
	if !known {
		form = p.follow(r)
		if form == nil && p.Nest.Type(r) == ir.I64 {
			form = &affine{factors: map[nest.Reg]int64{r: 1}}
		}
		p.forms[r] = form
	}
	return form
}

func (p *positions) follow(r nest.Reg) *affine {
	const largest = 1 << 40
	s, t := p.definition[r], p.Nest.Type(r)
	switch {
	case t != ir.I64 && t != ir.F64:
		return nil
	case p.Nest.Registers[r].Depth == 0:
		if x := real(p.frame[r].Value(t)); x == math.Trunc(x) && math.Abs(x) < largest {
			return &affine{constant: int64(x)}
		}
		return nil
	case s.Kind > nest.Convert:
		return nil
	}
	x, y := p.formOf(s.Args[0]), p.formOf(s.Args[len(s.Args)-1])
	switch {
	case x == nil || y == nil:
	case s.Kind == nest.Convert:
		return x
	case s.Op.Code() == ops.Add:
		return new(x.plus(*y, 1))
	case s.Op.Code() == ops.Sub:
		return new(x.plus(*y, -1))
	case s.Op.Code() == ops.Neg:
		return new(affine{}.plus(*x, -1))
	case s.Op.Code() == ops.Mul && len(x.factors) == 0:
		return new(affine{}.plus(*y, x.constant))
	case s.Op.Code() == ops.Mul && len(y.factors) == 0:
		return new(affine{}.plus(*x, y.constant))
	}
	return nil
}

func (p *positions) positionOf(access *nest.Stmt) affine { return *p.formOf(access.Args[0]) }

// lastOf bounds the counter of a loop.
func (p *positions) lastOf(loop *nest.Stmt) int64 {
	end := p.formOf(loop.Args[1])
	most := end.constant
	for r, factor := range end.factors {
		if s := p.definition[r]; s != nil && s.Kind == nest.Loop {
			most += max(factor, 0) * p.lastOf(s)
		} else {
			return unknownTrips
		}
	}
	return min(max(most-1, 0), unknownTrips)
}

// difference gives the terms of the position of x less that of y, in any two iterations of the loops inside one, and the
// total at which the two are equal. The counter of that loop is left out.
func (p *positions) difference(loop *nest.Stmt, x, y affine) (terms []nest.Unknown, total int64, known bool) {
	for _, r := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(x.factors)), maps.Keys(y.factors))))) {
		a, b, s := x.factors[r], y.factors[r], p.definition[r]
		switch isInside := p.isWithin(s, loop); {
		case s == loop, !isInside && a == b:
		case s == nil || s.Kind != nest.Loop:
			return nil, 0, false
		case isInside:
			terms = append(terms, nest.Unknown{Factor: a, Most: p.lastOf(s)}, nest.Unknown{Factor: -b, Most: p.lastOf(s)})
		default:
			terms = append(terms, nest.Unknown{Factor: a - b, Most: p.lastOf(s)})
		}
	}
	return terms, y.constant - x.constant, true
}

// meetAcross reports whether x in one iteration of a loop may be of the element that y is in another.
func (p *positions) meetAcross(loop, x, y *nest.Stmt) bool {
	first, second, last := p.positionOf(x), p.positionOf(y), p.lastOf(loop)
	terms, total, known := p.difference(loop, first, second)
	return last > 0 && (!known || nest.SolvableApart(terms, first.factors[loop.Dst], second.factors[loop.Dst], last, total))
}

// meet also counts the same iteration.
func (p *positions) meet(loop, x, y *nest.Stmt) bool {
	first, second, last := p.positionOf(x), p.positionOf(y), p.lastOf(loop)
	terms, total, known := p.difference(loop, first, second)
	return !known || nest.Solvable(append(terms, nest.Unknown{Factor: first.factors[loop.Dst], Most: last}, nest.Unknown{Factor: -second.factors[loop.Dst], Most: last}), total)
}
