package cpu

import (
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/kernels/vector"
)

// This file takes guards out of loops. A guard on a sum of counters holds throughout if it does at the least and the
// greatest value. That is tested before the loop, which has one copy without those guards and one with them.

// span is the least and the greatest value of an integer in a loop.
type span struct{ low, high vector.Value }

// prover works out the spans in one loop.
type prover struct {
	*lowering
	depth       int // of the loop's body
	definitions map[nest.Reg]*nest.Stmt
	spans       map[nest.Reg]span
	holds       vector.Value // all that is assumed
	proved      []*nest.Stmt
}

// largestFactor keeps the products in a span from overflowing.
const largestFactor = 1 << 30

// proveGuards gives the guards that hold in every iteration if the mask is set.
func (l *lowering) proveGuards(loop *nest.Stmt, from, to vector.Value) (guards []*nest.Stmt, holds vector.Value) {
	p := &prover{
		lowering: l, depth: l.Registers[loop.Dst].Depth, definitions: map[nest.Reg]*nest.Stmt{},
		spans: map[nest.Reg]span{loop.Dst: {from, to.Plus(-1)}}, holds: l.b.Bool(true),
	}
	p.block(loop.Body)
	return p.proved, p.holds
}

// block passes over branches and what follows a Break, since those are mostly there to keep an index in range.
func (p *prover) block(block []*nest.Stmt) {
	for _, s := range block {
		switch {
		case s.Kind == nest.Guard && !p.assumed[s]:
			before := p.holds
			if p.prove(s.Args[0]) {
				p.proved = append(p.proved, s)
			} else {
				p.holds = before
			}
		case s.Kind == nest.Loop:
			if end, known := p.span(s.Args[1]); known && p.Registers[s.Args[1]].Value[0] != nest.Endless {
				p.spans[s.Dst] = span{p.b.Word(0), end.high.Plus(-1).Max(p.b.Word(0))}
				p.block(s.Body)
			}
		case s.Kind == nest.Scope:
			p.block(s.Body)
		case s.Kind <= nest.Below:
			p.definitions[s.Dst] = s
		}
		if s.Kind == nest.Break || (s.Kind == nest.If && nest.Has([]*nest.Stmt{s}, nest.Break)) {
			return
		}
	}
}

func (p *prover) isInvariant(r nest.Reg) bool {
	return p.Registers[r].Depth < p.depth && p.Registers[r].Role != nest.Variable
}

func (p *prover) assume(mask vector.Value) { p.holds = p.holds.And(mask) }

func (p *prover) prove(condition nest.Reg) bool {
	if p.isInvariant(condition) {
		p.assume(p.value(condition))
		return true
	}
	s := p.definitions[condition]
	if s == nil || s.Kind == nest.Convert || len(s.Args) != 2 {
		return false
	}
	if s.Kind == nest.Apply && s.Op.Code() == ops.And {
		return p.prove(s.Args[0]) && p.prove(s.Args[1])
	}
	x, isFirst := p.span(s.Args[0])
	y, isSecond := p.span(s.Args[1])
	switch {
	case !isFirst || !isSecond:
		return false
	case s.Kind == nest.Below:
		p.assume(x.low.AtLeast(0).And(x.high.Less(y.low)))
	case s.Op.Code() == ops.Less:
		p.assume(x.high.Less(y.low))
	case s.Op.Code() == ops.LessEqual:
		p.assume(x.high.LessEqual(y.low))
	case s.Op.Code() == ops.Greater:
		p.assume(y.high.Less(x.low))
	case s.Op.Code() == ops.GreaterEqual:
		p.assume(y.high.LessEqual(x.low))
	default:
		return false
	}
	p.assume(x.low.LessEqual(x.high).And(y.low.LessEqual(y.high))) // or a sum has wrapped
	return true
}

func (p *prover) span(r nest.Reg) (result span, known bool) {
	if result, known := p.spans[r]; known || p.Type(r) != ir.I64 {
		return result, known
	}
	if p.isInvariant(r) {
		return span{p.value(r), p.value(r)}, true
	}
	s := p.definitions[r]
	if s == nil || s.Kind != nest.Apply || len(s.Args) != 2 {
		return result, false
	}
	x, isFirst := p.span(s.Args[0])
	y, isSecond := p.span(s.Args[1])
	switch code := s.Op.Code(); {
	case !isFirst || !isSecond:
		return result, false
	case code == ops.Add:
		result = span{x.low.Add(y.low), x.high.Add(y.high)}
	case code == ops.Sub:
		result = span{x.low.Sub(y.high), x.high.Sub(y.low)}
	case code == ops.Minimum || code == ops.Maximum:
		p.assume(x.low.LessEqual(x.high).And(y.low.LessEqual(y.high)))
		result = span{x.low.Min(y.low), x.high.Min(y.high)}
		if code == ops.Maximum {
			result = span{x.low.Max(y.low), x.high.Max(y.high)}
		}
	case code == ops.Mul:
		for _, end := range []vector.Value{x.low, x.high, y.low, y.high} {
			p.assume(end.Plus(largestFactor).Within(p.b.Word(2 * largestFactor)))
		}
		a, b, c, d := x.low.Mul(y.low), x.low.Mul(y.high), x.high.Mul(y.low), x.high.Mul(y.high)
		result = span{a.Min(b).Min(c.Min(d)), a.Max(b).Max(c.Max(d))}
	default:
		return result, false
	}
	p.spans[r] = result
	return result, true
}

// withoutGuards writes the copy of a loop that has fewer guards, if that is worth its code, and then jumps to the loop's end.
// It is for an innermost loop, and for one that the cores can share once no guard is left in it.
func (l *lowering) withoutGuards(loop *nest.Stmt, from, to vector.Value, write func()) {
	isInnermost := !nest.Has(loop.Body, nest.Loop)
	if l.wide != nil || l.MayRace || (!isInnermost && (loop == l.top || !loop.CanSplit())) || !l.hasGuards(loop) {
		return
	}
	guards, holds := l.proveGuards(loop, from, to)
	for _, s := range guards {
		l.assumed[s] = true
	}
	if len(guards) > 0 && (isInnermost || !l.hasGuards(loop)) {
		l.b.If(holds, func() {
			write()
			l.b.Jump(l.ends[loop])
		})
	}
	for _, s := range guards {
		delete(l.assumed, s)
	}
}

func (l *lowering) hasGuards(loop *nest.Stmt) bool {
	for s := range nest.All(loop.Body...) {
		if l.isTested(s) {
			return true
		}
	}
	return false
}

// isTested reports whether a statement is a guard that has code. A loop is split only where all its guards are known to hold.
func (l *lowering) isTested(s *nest.Stmt) bool {
	return s.Kind == nest.Guard && !l.assumed[s] && l.top == l.Root
}
