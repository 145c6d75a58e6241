package derive

import (
	"cmp"
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// This file spares a tape to the serial loops inside a parallel one, such as Newton's iteration under map. If such a
// loop depends on few numbers, it carries its derivatives by those forward, and the reverse sweep sees one linear step.
// Its iterations then stay in registers and in the lanes of a vector.

// mostPreaccumulated directions cost about as much as a tape for each iteration of the parallel loop.
const mostPreaccumulated = 8

type preaccumulator struct {
	*copier
	normal     *normal
	active     *Activity
	isCareful  bool
	inParallel bool
	// lastSet has the statement of the current block that has last assigned each variable.
	lastSet map[nest.Reg]*nest.Stmt
}

// preaccumulate is the last step, so it also has the loops that may end early count their iterations.
func (n *normal) preaccumulate(c *copier, isCareful bool) {
	p := &preaccumulator{copier: c, normal: n, active: n.active(), isCareful: isCareful, lastSet: map[nest.Reg]*nest.Stmt{}}
	c.block(c.source.Prologue)
	c.each = p.statement
	c.plain(c.source.Root)
}

func (p *preaccumulator) statement(s *nest.Stmt) {
	outer, wasInParallel := p.lastSet, p.inParallel
	switch {
	case s.Kind == nest.If:
		branch := func(block []*nest.Stmt) func() { return func() { p.lastSet = maps.Clone(outer); p.block(block) } }
		p.If(p.reg(s.Args[0]), branch(s.Body), branch(s.Else)).Rare = s.Rare
	case s.Kind != nest.Loop:
		p.plain(s)
	case s.Order == nest.Serial && p.inParallel && p.withTangents(s):
	default:
		p.lastSet, p.inParallel = map[nest.Reg]*nest.Stmt{}, p.inParallel || s.Parallel()
		p.counted(s)
	}
	p.lastSet, p.inParallel = outer, wasInParallel
	for inner := range statements([]*nest.Stmt{s}) {
		if isVariable(p.source, inner.Dst) {
			p.lastSet[inner.Dst] = s
		}
	}
}

func (p *preaccumulator) counted(s *nest.Stmt) {
	if !breaks(s) || s == p.normal.main() { // whose last iteration the caller knows
		p.plain(s)
		return
	}
	count := p.Variable(ir.I64, "")
	p.Set(count, p.Int(0))
	loop := p.loop(s, s.Order, func() {
		p.Set(count, p.Op(ops.Add, p.reg(s.Dst), p.Int(1)))
		p.block(s.Body)
	})
	// Nothing reads the count yet, so a result must keep it from being dropped.
	kept := p.Variable(ir.I64, "")
	p.normal.trips[loop], p.Nest.Results = p.Get(count), append(p.Nest.Results, kept)
	p.Set(kept, p.normal.trips[loop])
}

// crossing is the active values that pass into and out of a loop.
type crossing struct {
	values    []nest.Reg // from outside
	variables []nest.Reg // that it uses
	// start has what each variable holds before the loop: a value, the variable itself if that is not known, or 0 if
	// the loop only adds to it.
	start      map[nest.Reg]nest.Reg
	isAssigned map[nest.Reg]bool
	inputs     []nest.Reg // the values and the starts that are active
}

// crossingOf reports false for a loop that has derivatives in memory, or that assigns no active variable.
func (p *preaccumulator) crossingOf(loop *nest.Stmt) (x crossing, suits bool) {
	x = crossing{start: map[nest.Reg]nest.Reg{}, isAssigned: map[nest.Reg]bool{}}
	defined := map[nest.Reg]bool{}
	for s := range statements(loop.Body) {
		if (s.Kind == nest.Load || writes(s)) && p.active.touches(s) {
			return x, false
		}
		defined[s.Dst] = true
		x.isAssigned[s.Dst] = x.isAssigned[s.Dst] || isSet(p.source, s)
		for _, r := range append(slices.Clip(s.Args), s.Dst) {
			switch {
			case !p.active.registers[r]:
			case isVariable(p.source, r):
				x.variables, suits = withOnce(x.variables, r), suits || x.isAssigned[r]
			case !defined[r]:
				x.values = withOnce(x.values, r)
			}
		}
	}
	x.inputs = slices.Clone(x.values)
	for _, v := range x.variables {
		switch last := p.lastSet[v]; {
		case !x.isAssigned[v]:
		case last != nil && isSet(p.source, last):
			x.start[v] = last.Args[0]
		default:
			x.start[v] = v
		}
		if p.active.registers[x.start[v]] {
			x.inputs = withOnce(x.inputs, x.start[v])
		}
	}
	return x, suits
}

func withOnce(registers []nest.Reg, r nest.Reg) []nest.Reg {
	if slices.Contains(registers, r) {
		return registers
	}
	return append(registers, r)
}

// direction is a unit change in the real or the imaginary part of an input.
type direction struct {
	input nest.Reg
	unit  complex128
	part  ops.Code
}

// withTangents reports false, and writes nothing, if the loop does not suit.
func (p *preaccumulator) withTangents(loop *nest.Stmt) bool {
	x, suits := p.crossingOf(loop)
	var directions []direction
	for _, r := range x.inputs {
		directions = append(directions, direction{r, 1, ops.Real})
		if p.source.Type(r).IsComplex() {
			directions = append(directions, direction{r, 1i, ops.Imag})
		}
	}
	if !suits || len(directions) > mostPreaccumulated {
		return false
	}

	// Inside, the loop has variables of its own and values without derivatives, so nothing in it is active afterwards.
	t, outer, given := newTangents(p.copier, &p.normal.Function, p.active, len(directions), p.isCareful), slices.Clone(p.renamed), map[nest.Reg]nest.Reg{}
	starts := make([]nest.Reg, len(x.variables))
	for i, v := range x.variables {
		starts[i] = x.start[v]
	}
	for _, r := range slices.Concat(x.values, starts) {
		given[r] = p.reg(r)
		if isVariable(p.source, r) {
			given[r] = p.Get(r)
		}
	}
	seed := func(d int, r nest.Reg, t ir.Type) nest.Reg {
		if directions[d].input != r {
			return 0
		}
		return p.Scalar(t, ir.NewScalar(t, directions[d].unit))
	}
	for _, r := range x.values {
		p.renamed[r] = p.Detach(given[r])
		for d := range directions {
			t.registers[d][r] = seed(d, r, p.source.Type(r))
		}
	}
	for _, v := range x.variables {
		typ := p.source.Type(v)
		p.renamed[v] = p.Variable(typ, "")
		p.Set(p.renamed[v], p.Detach(cmp.Or(given[x.start[v]], p.Scalar(typ, ir.Scalar{}))))
		for d := range directions {
			t.registers[d][v] = p.Variable(typ, "")
			p.Set(t.registers[d][v], cmp.Or(seed(d, x.start[v], typ), t.chain.zero(typ)))
		}
	}
	p.each = t.statement
	p.plain(loop)
	p.each = p.statement

	for _, v := range x.variables {
		typ := p.source.Type(v)
		linear := p.Scalar(typ, ir.Scalar{})
		for d, along := range directions {
			linear = p.Op(ops.Add, linear, p.Op(ops.Mul, p.Get(t.registers[d][v]), p.Convert(p.Op(along.part, given[along.input]), typ)))
		}
		result := p.Graft(p.Get(p.renamed[v]), linear)
		if x.isAssigned[v] {
			p.Set(v, result)
		} else {
			p.Combine(ops.Add, v, result, p.Scalar(typ, ir.Scalar{}))
		}
	}
	p.renamed = outer
	return true
}
