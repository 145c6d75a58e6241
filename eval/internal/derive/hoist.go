package derive

import (
	"maps"
	"slices"

	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// hoister reads variables and elements outside the loops in which they do not change. Such a value is then saved once,
// and its cotangent is a reduction, which a parallel loop can have.
type hoister struct {
	*copier
	normal *normal
	active *Activity
	held   map[nest.Reg]nest.Reg // what variables are known to hold
	stable map[nest.Reg]nest.Reg // the source's register that a variable holds whenever it is read
	done   map[*nest.Stmt]bool   // the loads that have been hoisted
}

func (n *normal) hoist(c *copier) {
	h := &hoister{copier: c, normal: n, active: n.active(), held: map[nest.Reg]nest.Reg{}, stable: n.stableIntegers(), done: map[*nest.Stmt]bool{}}
	c.block(c.source.Prologue)
	c.each = h.statement
	c.plain(c.source.Root)
}

// stableIntegers finds the variables that only ever get one value, such as the lengths and the place of most arrays.
func (n *normal) stableIntegers() map[nest.Reg]nest.Reg {
	const several = -1
	source, stable, read := n.Nest, map[nest.Reg]nest.Reg{}, map[nest.Reg]nest.Reg{}
	deepest := source.Registers[n.main().Dst].Depth
	if !n.hasItems {
		deepest = 0
	}
	for changed := true; changed; {
		changed = false
		for s := range statements(source.Root.Body) {
			if isGet(source, s) {
				read[s.Dst] = s.Args[0]
			}
			if !isVariable(source, s.Dst) || source.Type(s.Dst) != ir.I64 {
				continue
			}
			x := s.Args[0]
			switch {
			case s.Kind == nest.Combine:
				x = several
			case read[x] != 0:
				x = stable[read[x]]
			case source.Registers[x].Depth > deepest:
				x = several
			}
			if old := stable[s.Dst]; x != 0 && x != old && old != several {
				stable[s.Dst], changed = x, true
				if old != 0 {
					stable[s.Dst] = several
				}
			}
		}
	}
	maps.DeleteFunc(stable, func(_, x nest.Reg) bool { return x == several })
	return stable
}

func (h *hoister) statement(s *nest.Stmt) {
	switch {
	case h.done[s]:
	case isGet(h.source, s):
		h.rename(s.Dst, h.valueOf(s.Args[0]))
	case s.Kind == nest.If:
		before := maps.Clone(h.held)
		h.If(h.reg(s.Args[0]), func() { h.block(s.Body) }, func() { h.held = maps.Clone(before); h.block(s.Else) }).Rare = s.Rare
		h.held = before
		h.forgetAssigned(s)
	case s.Kind == nest.Loop:
		h.hoistFrom(s)
	default:
		h.plain(s)
		h.forgetAssigned(s)
		if isSet(h.source, s) {
			h.held[s.Dst] = h.reg(s.Args[0])
		}
	}
}

func (h *hoister) valueOf(variable nest.Reg) nest.Reg {
	if x := h.reg(h.stable[variable]); x != 0 && h.Visible(x) {
		return x
	}
	if x := h.held[variable]; x == 0 || !h.Visible(x) {
		h.held[variable] = h.Get(variable)
	}
	return h.held[variable]
}

func (h *hoister) forgetAssigned(s *nest.Stmt) {
	for inner := range statements([]*nest.Stmt{s}) {
		delete(h.held, inner.Dst)
	}
}

func (h *hoister) hoistFrom(loop *nest.Stmt) {
	assigned, written := map[nest.Reg]bool{}, map[int]bool{}
	for s := range statements(loop.Body) {
		assigned[s.Dst], written[s.Buffer] = true, written[s.Buffer] || writes(s)
	}
	var certain []*nest.Stmt // the loads that every iteration makes
	for s := range statements(loop.Body) {
		switch {
		case isGet(h.source, s) && !assigned[s.Args[0]]:
			h.valueOf(s.Args[0])
		case s.Kind != nest.Load || h.done[s] || written[s.Buffer] || !h.active.touches(s) || assigned[s.Args[0]] || s.Args[0] == loop.Dst:
		case h.source.Registers[s.Args[0]].Depth == 0 && h.source.Buffers[s.Buffer].Capacity == 0:
			h.renamed[s.Dst], h.done[s] = h.Load(s.Buffer, h.inRange(s.Buffer, h.reg(s.Args[0]))), true
		case loop != h.normal.main() && loop != h.source.TimeLoop && slices.Contains(loop.Body, s):
			certain = append(certain, s)
		}
	}
	h.forgetAssigned(loop)
	before := maps.Clone(h.held)
	if certain == nil {
		h.plain(loop)
	} else {
		h.If(h.Op(ops.Greater, h.reg(loop.Args[1]), h.Int(0)), func() {
			for _, s := range certain {
				h.plain(s)
				h.done[s] = true
			}
			h.plain(loop)
		}, func() {})
	}
	h.held = before
}

// inRange replaces a position outside a buffer, from which the loop cannot have read, by 0.
func (h *hoister) inRange(buffer int, position nest.Reg) nest.Reg {
	if h.normal.lengths[buffer] == 0 {
		h.normal.lengths[buffer] = h.Input(ir.I64, "")
	}
	return h.Op(ops.Where, h.Below(position, h.normal.lengths[buffer]), position, h.Int(0))
}
