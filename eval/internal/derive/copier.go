package derive

import (
	"iter"

	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
)

// statements is nest.All, but for those inside an atomic Scope, which counts as one write.
func statements(block []*nest.Stmt) iter.Seq[*nest.Stmt] {
	return func(yield func(*nest.Stmt) bool) { walk(block, yield) }
}

func walk(block []*nest.Stmt, yield func(*nest.Stmt) bool) bool {
	for _, s := range block {
		if !yield(s) || (!s.IsAtomic() && (!walk(s.Body, yield) || !walk(s.Else, yield))) {
			return false
		}
	}
	return true
}

// contains reports whether a statement, or one inside it, passes a test.
func contains(s *nest.Stmt, test func(*nest.Stmt) bool) bool {
	return !walk([]*nest.Stmt{s}, func(inner *nest.Stmt) bool { return !test(inner) })
}

// writes reports whether a statement puts Args[1] into a buffer, at the position Args[0].
func writes(s *nest.Stmt) bool { return s.Kind == nest.Store || s.IsAtomic() }

func isVariable(n *nest.Nest, r nest.Reg) bool { return n.Registers[r].Role == nest.Variable }

func isGet(n *nest.Nest, s *nest.Stmt) bool { return s.Kind == nest.Copy && isVariable(n, s.Args[0]) }

func isSet(n *nest.Nest, s *nest.Stmt) bool { return s.Kind == nest.Copy && isVariable(n, s.Dst) }

func isGraft(s *nest.Stmt) bool { return s.Kind == nest.Copy && len(s.Args) == 2 }

func breaks(loop *nest.Stmt) bool {
	return contains(loop, func(s *nest.Stmt) bool { return s.Target == loop })
}

// copier writes the statements of one nest into another.
type copier struct {
	*nest.Builder
	source *nest.Nest
	// renamed has what each register of the source has become. One that is no Value stays itself unless it is named here.
	renamed []nest.Reg
	copies  map[*nest.Stmt]*nest.Stmt // of loops and scopes
	// each is called for every statement of a block. It is plain, unless a transformation replaces it.
	each        func(*nest.Stmt)
	dropsGrafts bool
	// relocated has the place where a buffer starts, if that is in another.
	relocated map[int]element
}

// newCopier starts a nest that has the registers and the buffers of base, which is the source or was derived from it.
func newCopier(source, base *nest.Nest, table *ops.Table) *copier {
	c := &copier{Builder: nest.Extend(base, table), source: source, renamed: make([]nest.Reg, len(source.Registers)), copies: map[*nest.Stmt]*nest.Stmt{}, relocated: map[int]element{}}
	c.each = c.plain
	return c
}

func (c *copier) reg(r nest.Reg) nest.Reg {
	if c.renamed[r] == 0 && c.source.Registers[r].Role != nest.Value {
		return r
	}
	return c.renamed[r]
}

func (c *copier) regs(registers []nest.Reg) []nest.Reg {
	result := make([]nest.Reg, len(registers))
	for i, r := range registers {
		result[i] = c.reg(r)
	}
	return result
}

// element is a place in a buffer.
type element struct {
	buffer   int
	position nest.Reg
}

func (c *copier) locate(buffer int, position nest.Reg) (int, nest.Reg) {
	if start, is := c.relocated[buffer]; is {
		return start.buffer, c.Op(ops.Add, start.position, position)
	}
	return buffer, position
}

// Load follows a buffer that is relocated, as does Store.
func (c *copier) Load(buffer int, position nest.Reg) nest.Reg {
	return c.Builder.Load(c.locate(buffer, position))
}

func (c *copier) Store(buffer int, position, x nest.Reg) {
	buffer, position = c.locate(buffer, position)
	c.Builder.Store(buffer, position, x)
}

func (c *copier) block(block []*nest.Stmt) {
	for _, s := range block {
		c.each(s)
	}
}

// plain copies a statement as it is.
func (c *copier) plain(s *nest.Stmt) {
	args := c.regs(s.Args)
	switch {
	case s.IsAtomic():
		c.Accumulate(s.Op.Code(), s.Buffer, args[0], args[1], args[2])
	case s.Kind == nest.Store:
		c.Store(s.Buffer, args[0], args[1])
	case s.Kind == nest.Combine:
		c.Combine(s.Op.Code(), c.reg(s.Dst), args[0], args[1])
	case isSet(c.source, s):
		c.Set(c.reg(s.Dst), args[0])
	case s.Kind == nest.Guard:
		c.ExitUnless(args[0], s.Exit)
	case s.Kind == nest.Break:
		c.Break(c.copies[s.Target])
	case s.Kind == nest.If:
		c.If(args[0], func() { c.block(s.Body) }, func() { c.block(s.Else) }).Rare = s.Rare
	case s.Kind == nest.Scope:
		c.Scope(func(scope *nest.Stmt) { c.copies[s] = scope; c.block(s.Body) })
	case s.Kind == nest.Loop:
		c.loop(s, s.Order, func() { c.block(s.Body) })
	default:
		c.rename(s.Dst, c.computed(s, args))
	}
}

// rename gives a value of the source its register here, with the bound that it had.
func (c *copier) rename(r, to nest.Reg) {
	c.renamed[r] = to
	if most := c.source.Registers[r].Most; most != 0 && c.Depth(to) > 0 {
		c.AtMost(to, c.reg(most))
	}
}

func (c *copier) loop(s *nest.Stmt, order nest.Order, body func()) *nest.Stmt {
	return c.Loop(order, c.reg(s.Args[0]), c.reg(s.Args[1]), func(loop *nest.Stmt) {
		loop.Exit, loop.Steps, loop.Product = s.Exit, s.Steps, s.Product
		c.copies[s], c.renamed[s.Dst] = loop, loop.Dst
		body()
	})
}

// computed writes a statement that only gives a value, on other arguments.
func (c *copier) computed(s *nest.Stmt, args []nest.Reg) nest.Reg {
	switch t := c.source.Type(s.Dst); {
	case s.Kind == nest.Apply:
		return c.Apply(s.Op, args...)
	case s.Kind == nest.Convert:
		return c.Convert(args[0], t)
	case s.Kind == nest.Below:
		return c.Below(args[0], args[1])
	case s.Kind == nest.Uniform:
		return c.Uniform(t, args[0], args[1], args[2])
	case s.Kind == nest.Load:
		return c.Load(s.Buffer, args[0])
	case s.Kind == nest.Worker:
		return c.Worker()
	case isGraft(s) && c.dropsGrafts:
		return args[0]
	case isGraft(s):
		return c.Graft(args[0], args[1])
	}
	return c.Get(args[0])
}

// finish gives the nest, which has a TimeLoop if the source has.
func (c *copier) finish() *nest.Nest {
	n := c.Finish()
	if loop := c.copies[c.source.TimeLoop]; contains(n.Root, func(s *nest.Stmt) bool { return s == loop }) {
		n.TimeLoop = loop
	}
	return n
}
