package derive

import (
	"cmp"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// normal is a function in the form from which its adjoint is written. It stands for a run that is known to finish.
//
// Its root has one iteration, whose last statement is the main loop. It has no guard and no scope, and a Break leaves
// only the innermost loop, with nothing after it in the iteration. Only items have scratch memory of their own.
type normal struct {
	Function
	// hasItems is set if the main loop is parallel, so that each of its iterations can go forward and back by itself.
	hasItems bool
	// isFirst is an Input. It is false if the run goes on from the variables that an earlier one has left.
	isFirst nest.Reg
	reached nest.Reg         // a result, which keeps the main loop even if nothing else needs it
	lengths map[int]nest.Reg // Inputs for the lengths of some buffers
	// trips has the iterations that were begun, for each loop that a Break can end.
	trips map[*nest.Stmt]nest.Reg
}

func (n *normal) main() *nest.Stmt { return n.Nest.Root.Body[len(n.Nest.Root.Body)-1] }

// tripsOf gives the register that says how many iterations of a loop go backward.
func (n *normal) tripsOf(loop *nest.Stmt) nest.Reg { return cmp.Or(n.trips[loop], loop.Args[1]) }

func newNormal(f *Function, hasItems, isCareful bool) *normal {
	n := &normal{Function: *f, hasItems: hasItems, lengths: map[int]nest.Reg{}, trips: map[*nest.Stmt]nest.Reg{}}
	n.rewrite(n.removeJumps)
	// The first round finds the values that do not change, and the second the loads at such positions.
	n.rewrite(n.hoist)
	n.rewrite(n.hoist)
	n.rewrite(func(c *copier) { n.preaccumulate(c, isCareful) })
	return n
}

// rewrite replaces the nest, and drops what has no say in the outputs.
func (n *normal) rewrite(write func(*copier)) {
	c := newCopier(n.Nest, n.Nest, n.Table)
	for i := range c.Nest.Buffers {
		c.Nest.Buffers[i].Kept = slices.Contains(n.Outputs, InBuffer(i))
	}
	for _, out := range n.Outputs {
		c.Nest.Results = append(c.Nest.Results, out.Reg)
	}
	write(c)
	c.Nest.Results = append(c.Nest.Results, n.reached)
	c.Nest.IsReplay = true
	n.Nest = c.finish()
}

// structurer replaces jumps by branches.
type structurer struct {
	*copier
	normal *normal
	worker nest.Reg
	flags  map[*nest.Stmt]nest.Reg // of each loop and scope, set once a Break has left it
	raised []*nest.Stmt            // those whose flags the statements so far may have set
	within *nest.Stmt              // the innermost loop
}

func (n *normal) removeJumps(c *copier) {
	s := &structurer{copier: c, normal: n, worker: c.Int(0), flags: map[*nest.Stmt]nest.Reg{}}
	n.isFirst, n.reached = c.Input(ir.Bool, "first"), c.Variable(ir.Bool, "")
	for i := range c.Nest.Buffers {
		c.Nest.Buffers[i].Shared = c.Nest.Buffers[i].Shared || !n.hasItems
	}
	isInitial := func(stmt *nest.Stmt) bool { return isSet(c.source, stmt) }
	c.block(slices.DeleteFunc(slices.Clone(c.source.Prologue), isInitial))
	c.Loop(nest.Serial, c.Int(0), c.Int(1), func(*nest.Stmt) {
		c.If(n.isFirst, func() {
			for _, stmt := range c.source.Prologue {
				if isInitial(stmt) {
					c.plain(stmt)
				}
			}
		}, func() {})
		s.loop(c.source.Root)
	})
}

// block is told whether nothing follows it in the iteration.
func (s *structurer) block(block []*nest.Stmt, isLast bool) {
	for i, stmt := range block {
		before, rest := len(s.raised), block[i+1:]
		switch {
		case stmt.Kind == nest.Guard:
		case stmt.Kind == nest.Worker:
			s.renamed[stmt.Dst] = s.worker
		case stmt.Kind == nest.Break && stmt.Target == s.within && isLast:
			s.Break(s.copies[stmt.Target])
			return
		case stmt.Kind == nest.Break:
			s.Set(s.flags[stmt.Target], s.Bool(true))
			s.raised = append(s.raised, stmt.Target)
			return
		case stmt.Kind == nest.If && endsInJump(stmt.Body):
			s.branches(stmt, stmt.Body, slices.Concat(stmt.Else, rest), isLast)
			return
		case stmt.Kind == nest.If && endsInJump(stmt.Else):
			s.branches(stmt, slices.Concat(stmt.Body, rest), stmt.Else, isLast)
			return
		case stmt.Kind == nest.If:
			s.branches(stmt, stmt.Body, stmt.Else, isLast && len(rest) == 0)
		case stmt.Kind == nest.Scope && !stmt.IsAtomic():
			s.lowerFlag(stmt)
			s.block(stmt.Body, isLast && len(rest) == 0)
			s.forget(stmt)
		case stmt.Kind == nest.Loop:
			s.loop(stmt)
		default:
			s.plain(stmt)
		}
		if len(s.raised) > before && len(rest) > 0 {
			s.If(s.hasLeft(before), func() {}, func() { s.block(rest, isLast) })
			return
		}
	}
}

func endsInJump(block []*nest.Stmt) bool {
	return len(block) > 0 && block[len(block)-1].Kind == nest.Break
}

func (s *structurer) branches(stmt *nest.Stmt, then, otherwise []*nest.Stmt, isLast bool) {
	s.If(s.reg(stmt.Args[0]), func() { s.block(then, isLast) }, func() { s.block(otherwise, isLast) }).Rare = stmt.Rare && len(otherwise) == 0
}

func (s *structurer) lowerFlag(target *nest.Stmt) {
	s.flags[target] = s.Variable(ir.Bool, "")
	s.Set(s.flags[target], s.Bool(false))
}

func (s *structurer) forget(target *nest.Stmt) {
	s.raised = slices.DeleteFunc(s.raised, func(other *nest.Stmt) bool { return other == target })
}

// hasLeft gives whether one of the flags is set that have been raised since some point.
func (s *structurer) hasLeft(since int) nest.Reg {
	left := s.Bool(false)
	for i, target := range s.raised[since:] {
		if !slices.Contains(s.raised[since:since+i], target) {
			left = s.Op(ops.Or, left, s.Get(s.flags[target]))
		}
	}
	return left
}

func (s *structurer) loop(stmt *nest.Stmt) {
	isMain, order, first, count := stmt == s.source.Root, stmt.Order, s.Int(0), s.reg(stmt.Args[1])
	isItems := isMain && s.normal.hasItems
	if !isItems && (isMain || (stmt.OfScript() && nest.Has(stmt.Body, nest.Worker))) {
		order = nest.Serial
	}
	from := s.reg(stmt.Args[0])
	if isMain {
		first, from, count = from, s.Int(0), s.Op(ops.Sub, count, from)
	}
	outer, before := s.within, len(s.raised)
	s.lowerFlag(stmt)
	s.Loop(order, from, count, func(loop *nest.Stmt) {
		s.within, s.copies[stmt], s.renamed[stmt.Dst] = stmt, loop, s.Op(ops.Add, first, loop.Dst)
		if isMain {
			s.Set(s.normal.reached, s.Bool(true))
		}
		if isItems && stmt.OfScript() {
			s.worker = s.Worker()
		}
		s.block(stmt.Body, true)
		if len(s.raised) > before {
			s.If(s.hasLeft(before), func() { s.Break(loop) }, func() {})
		}
	})
	s.within = outer
	s.forget(stmt)
}
