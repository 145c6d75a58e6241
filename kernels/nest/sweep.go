package nest

import "slices"

// sweeper eliminates dead code. It marks the statements that have an effect, and then those that they read from.
type sweeper struct {
	*Nest
	registers []bool
	buffers   []bool
	live      map[*Stmt]bool
	changed   bool
}

// sweep drops the statements that are not marked.
func (n *Nest) sweep() {
	s := &sweeper{Nest: n, registers: make([]bool, len(n.Registers)), buffers: make([]bool, len(n.Buffers)), live: map[*Stmt]bool{}}
	s.need(n.Results...)
	s.live[n.Root] = true
	s.need(n.Root.Args...)
	for _, r := range n.Requires {
		s.need(r.Holds)
	}
	for i, buffer := range n.Buffers {
		s.buffers[i] = buffer.Kept
	}
	for s.changed = true; s.changed; {
		s.changed = false
		for i, buffer := range n.Buffers {
			if s.buffers[i] {
				s.need(buffer.Sizes...)
			}
		}
		s.mark([]*Stmt{n.Root})
		s.mark(n.Prologue)
	}
	n.Prologue, n.Root.Body = s.kept(n.Prologue), s.kept(n.Root.Body)
	n.findAtomics()
	for stmt := range All(n.Root) {
		if stmt.Kind == Load || stmt.Kind == Store {
			n.Buffers[stmt.Buffer].Used = true
		}
		if stmt.Kind == Store {
			n.Buffers[stmt.Buffer].Written = true
		}
		stmt.LiveOuts = slices.DeleteFunc(stmt.LiveOuts, func(x LiveOut) bool { return !s.registers[x.Flag] })
	}
}

func (s *sweeper) need(registers ...Reg) {
	for _, r := range registers {
		s.changed, s.registers[r] = s.changed || !s.registers[r], true
	}
}

// mark reports whether any of a block's statements is live.
func (s *sweeper) mark(block []*Stmt) (some bool) {
	for _, stmt := range slices.Backward(block) {
		body, otherwise := s.mark(stmt.Body), s.mark(stmt.Else)
		for _, liveOut := range stmt.LiveOuts {
			if slices.ContainsFunc(liveOut.Vars, func(r Reg) bool { return s.registers[r] }) {
				s.need(liveOut.Flag)
			}
		}
		if !s.live[stmt] && (body || otherwise || s.matters(stmt)) {
			s.live[stmt], s.changed = true, true
			s.need(stmt.Args...)
			s.need(s.Registers[stmt.Dst].Most)
			if stmt.Kind == Load {
				s.buffers[stmt.Buffer] = true
			}
		}
		some = some || s.live[stmt]
	}
	return some
}

func (s *sweeper) matters(stmt *Stmt) bool {
	switch stmt.Kind {
	case Guard, Recurse, Call:
		return true
	case Break:
		return !s.IsReplay || s.live[stmt.Target]
	case Store:
		return s.buffers[stmt.Buffer]
	case Loop:
		return stmt.OfScript() && !s.IsReplay // it may never end
	}
	return stmt.Dst != 0 && s.registers[stmt.Dst]
}

// kept gives the live statements of a block. A scope that nothing leaves early is replaced by its body.
func (s *sweeper) kept(block []*Stmt) (result []*Stmt) {
	for _, stmt := range block {
		if !s.live[stmt] {
			continue
		}
		stmt.Body, stmt.Else = s.kept(stmt.Body), s.kept(stmt.Else)
		if stmt.Kind == Scope && !stmt.IsAtomic() && (s.Recursion == nil || stmt != s.Recursion.Body) && walk(stmt.Body, func(inner *Stmt) bool { return inner.Target != stmt }) {
			result = append(result, stmt.Body...)
		} else {
			result = append(result, stmt)
		}
	}
	return result
}

func (n *Nest) findAtomics() {
	inside := map[*Stmt]bool{}
	for s := range All(n.Root) {
		switch {
		case s.IsAtomic():
			buffer := &n.Buffers[s.Buffer]
			buffer.Atomic, buffer.Mixed = s, buffer.Mixed || (buffer.Atomic != nil && buffer.Atomic.Op != s.Op)
			for _, inner := range s.Body {
				inside[inner] = true
			}
		case (s.Kind == Load || s.Kind == Store) && !inside[s]:
			n.Buffers[s.Buffer].Mixed = true
		}
	}
}
