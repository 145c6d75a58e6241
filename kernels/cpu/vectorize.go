package cpu

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/vector"
)

// wideLoop is a copy of a parallel loop in which each lane does an iteration. Where they go different ways, all take
// both, and a mask says which of them count.
type wideLoop struct {
	variation
	loop *nest.Stmt
	// postponed statements change something, and so wait until the last of the body that may give up.
	postponed []*nest.Stmt
	lastRisk  int
	giveUp    vector.Label
	active    vector.Var
	masks     int                       // the statements around the next one that diverge
	left      map[*nest.Stmt]vector.Var // the lanes that wait at the end of each
}

func (w *wideLoop) isMasked() bool { return w != nil && w.masks > 0 }

// among keeps the lanes of a mask that count.
func (w *wideLoop) among(mask vector.Value) vector.Value {
	if w.isMasked() {
		return mask.And(w.active.Get())
	}
	return mask
}

// vectorize does as many iterations as it can in wide loops, if the loop allows that and gains by it.
func (l *lowering) vectorize(loop *nest.Stmt, counter vector.Var, to vector.Value) {
	if slices.ContainsFunc(slices.Collect(nest.All(loop.Body...)), func(s *nest.Stmt) bool {
		return s.Kind == nest.Worker || s.Kind >= nest.Recurse || (s.IsAtomic() && !l.IsReplay) || (s.Parallel() && (l.TimeLoop == nil || loop != l.Root))
	}) {
		return
	}
	w, sum := &wideLoop{variation: variationOf(l.Nest, loop), loop: loop}, work{isChain: nest.Has(loop.Body, nest.Loop), widest: vector.I8}
	w.work(&sum, loop.Body, 1)
	if !w.isPossible(l.mayGiveUp) || !sum.gainsByLanes() {
		return
	}
	sum.isChain = sum.isChain && len(w.diverges) == 0 // each lane waits for the slowest
	all := widths(sum.lanes(l.b, l.target.Registers()))
	l.b.Block(func(giveUp vector.Label) {
		w.giveUp = giveUp
		for _, lanes := range all[:len(all)-1] {
			l.wideLoop(w, lanes, counter, to)
		}
	})
}

// mayGiveUp reports whether the plain loop may have to do the iterations again. After any exit a replay is thrown away.
func (l *lowering) mayGiveUp(s *nest.Stmt) bool {
	return !l.IsReplay && (l.isTested(s) || (s.Kind == nest.Loop && l.polls(s)))
}

// isPossible also finds the statements to postpone.
func (w *wideLoop) isPossible(mayGiveUp func(*nest.Stmt) bool) bool {
	reductions, inside := w.loop.Reductions(), map[*nest.Stmt]bool{}
	changes := func(s *nest.Stmt) bool {
		return s.Kind == nest.Store || slices.ContainsFunc(reductions, func(r *nest.Stmt) bool { return r.Dst == s.Dst })
	}
	w.lastRisk = -1
	for i, top := range w.loop.Body {
		for s := range nest.All(top) {
			inside[s] = true
			if mayGiveUp(s) {
				w.lastRisk = i
			}
		}
	}
	for i, top := range w.loop.Body {
		for s := range nest.All(top) {
			readsEarly := s.Kind == nest.Load && slices.ContainsFunc(w.postponed, func(p *nest.Stmt) bool { return p.Kind == nest.Store && p.Buffer == s.Buffer })
			switch {
			case s.Kind == nest.Break && !inside[s.Target], s.Kind == nest.Store && !w.varies[s.Args[0]] && w.Buffers[s.Buffer].Atomic == nil, s.Kind == nest.Uniform && w.varies[s.Args[0]]:
				return false
			case i > w.lastRisk:
			case readsEarly, changes(s) && s != top:
				return false
			case changes(s):
				w.postponed = append(w.postponed, s)
			}
		}
	}
	return len(reductions) == 0 || !w.loop.OfScript() // giving up at a poll would lose the lanes' totals
}

func (l *lowering) wideLoop(w *wideLoop, lanes int, counter vector.Var, to vector.Value) {
	b, loop, reductions, outer := l.b, w.loop, w.loop.Reductions(), map[nest.Reg]vector.ElementVar{}
	for s := range nest.All(loop.Body...) {
		if l.Registers[s.Dst].Role == nest.Variable {
			outer[s.Dst] = l.variables[s.Dst]
		}
	}
	b.Block(func(end vector.Label) {
		limit := to.Plus(float64(1 - lanes))
		b.JumpUnless(counter.Get().Less(limit), end)
		for _, s := range reductions {
			l.variables[s.Dst] = b.ElementVar(l.element(s.Args[1]).Splat(lanes))
		}
		b.Repeat(func() vector.Value {
			i := counter.Get()
			l.wide, l.lanes = w, lanes
			l.values[loop.Dst] = l.counting(i, b.Word(1))
			l.wideIteration(outer)
			l.wide, l.lanes = nil, 1
			counter.Set(i.Plus(float64(lanes)))
			return counter.Get().Less(limit)
		})
		for _, s := range reductions {
			combine := func(x, y vector.Element) vector.Element { return s.Op.Write(l.Type(s.Dst), x, y) }
			total := l.variables[s.Dst].Get().Reduce(combine)
			outer[s.Dst].Set(combine(outer[s.Dst].Get(), total))
		}
	})
	for r, v := range outer {
		l.variables[r] = v
	}
}

// wideIteration gives the variables that an iteration sets a copy of its own.
func (l *lowering) wideIteration(outer map[nest.Reg]vector.ElementVar) {
	b, w := l.b, l.wide
	if l.polls(w.loop) {
		l.poll(w.loop.Weight()*fewLanes, w.loop.Exit)
	}
	own := map[nest.Reg]bool{}
	for _, s := range w.loop.Reductions() {
		own[s.Dst] = true
	}
	for s := range nest.All(w.loop.Body...) {
		if r := s.Dst; l.Registers[r].Role == nest.Variable && !own[r] {
			first := b.Scalar(l.Type(r), ir.Scalar{})
			if w.varies[r] {
				first = first.Splat(l.lanes)
			}
			own[r], l.variables[r] = true, b.ElementVar(first)
		}
	}
	w.active, w.left = b.Var(b.Bool(true).Splat(l.lanes)), map[*nest.Stmt]vector.Var{}
	for i, s := range w.loop.Body {
		if !slices.Contains(w.postponed, s) {
			l.wideStatement(s)
		}
		if i == w.lastRisk {
			l.wideBlock(w.postponed)
		}
	}
	for _, out := range w.loop.LiveOuts {
		if own[out.Flag] {
			l.keepLast(out.Flag, slices.DeleteFunc(append([]nest.Reg{out.Flag}, out.Vars...), func(r nest.Reg) bool { return !own[r] }), outer)
		}
	}
}

// keepLast gives a live-out's variables their values from the last lane that has set its flag.
func (l *lowering) keepLast(flag nest.Reg, variables []nest.Reg, outer map[nest.Reg]vector.ElementVar) {
	isSet := l.element(flag).Convert(l.Type(flag), ir.Bool).Re
	l.b.If(isSet, func() {
		for _, r := range variables {
			x := l.element(r)
			if isSet.Lanes() == 1 {
				outer[r].Set(x.Reduce(func(_, high vector.Element) vector.Element { return high }))
				continue
			}
			// Only the wanted lane has bits left, so the bits of all can be joined.
			places := isSet.Keep(l.b.Ramp(l.lanes))
			isLast := places.Reduce(vector.Value.Max).Equal(l.b.Ramp(l.lanes))
			outer[r].Set(x.Map(isLast.Keep).Reduce(func(low, high vector.Element) vector.Element {
				return low.Pair(high, vector.Value.Or)
			}))
		}
	})
}

func (l *lowering) wideBlock(block []*nest.Stmt) {
	l.b.Block(func(end vector.Label) {
		for i, s := range block {
			l.wideStatement(s)
			if l.wide.isMasked() && i < len(block)-1 && nest.Has([]*nest.Stmt{s}, nest.Break) {
				l.b.JumpUnless(l.wide.active.Get(), end)
			}
		}
	})
}

func (l *lowering) wideStatement(s *nest.Stmt) {
	w := l.wide
	switch {
	case s.IsAtomic():
		l.wideAccumulate(s)
	case w.diverges[s]:
		w.masks++
		l.divergent(s)
		w.masks--
	case !w.isMasked():
		l.statement(s)
	case s.Kind == nest.Break:
		w.left[s.Target].Set(w.left[s.Target].Get().Or(w.active.Get()))
		w.active.Set(l.b.Bool(false))
	case s.Kind == nest.Store:
		l.storeWhere(w.active.Get(), l.Buffers[s.Buffer].Type, l.buffers[s.Buffer], l.operand(s.Args[0]), l.element(s.Args[1]))
	case s.Kind == nest.Load && w.varies[s.Dst]: // the other lanes' positions may lie outside the buffer
		l.assign(s.Dst, l.load(l.Type(s.Dst), l.buffers[s.Buffer], plain(w.active.Get().Keep(l.value(s.Args[0])))))
	default:
		l.statement(s)
	}
}

func (l *lowering) divergent(s *nest.Stmt) {
	b, w := l.b, l.wide
	if s.Kind == nest.If {
		before, holds := w.active.Get(), l.value(s.Args[0])
		w.active.Set(before.And(holds))
		b.If(w.active.Get(), func() { l.wideBlock(s.Body) })
		after := w.active.Get()
		w.active.Set(before.And(holds.Not()))
		if len(s.Else) > 0 {
			b.If(w.active.Get(), func() { l.wideBlock(s.Else) })
		}
		if nest.Has([]*nest.Stmt{s}, nest.Break) {
			before = after.Or(w.active.Get())
		}
		w.active.Set(before)
		return
	}
	left := b.Var(b.Bool(false).Splat(l.lanes))
	w.left[s] = left
	if s.Kind == nest.Scope {
		l.wideBlock(s.Body)
	} else {
		l.divergentLoop(s)
	}
	w.active.Set(w.active.Get().Or(left.Get()))
}

// divergentLoop goes on until no lane is left in it.
func (l *lowering) divergentLoop(s *nest.Stmt) {
	b, w, counter, to := l.b, l.wide, l.b.Var(l.value(s.Args[0])), l.value(s.Args[1])
	b.Block(func(end vector.Label) {
		b.Repeat(func() vector.Value {
			i := counter.Get()
			if goesOn := i.Less(to); goesOn.Lanes() == 1 {
				b.JumpUnless(goesOn, end)
			} else {
				w.left[s].Set(w.left[s].Get().Or(w.active.Get().And(goesOn.Not())))
				w.active.Set(w.active.Get().And(goesOn))
				b.JumpUnless(w.active.Get(), end)
			}
			l.values[s.Dst] = plain(i)
			if l.polls(s) {
				l.poll(s.Weight()*fewLanes, s.Exit)
			}
			l.wideBlock(s.Body)
			counter.Set(i.Plus(1))
			return w.active.Get()
		})
	})
}
