package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/resolve"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu"
	"github.com/clrepl/clrepl/internal/graph"
	"github.com/clrepl/clrepl/internal/ir"
	"github.com/clrepl/clrepl/lang"
)

// place is where an assignment or a method writes: a variable or a temporary, or a part of one.
type place struct {
	cell     *value.Value
	variable *variable // nil for a temporary
	frame    *value.Frame
	step     step        // picks the part; only its site is set for the whole
	passing  []*variable // those that each iteration of the loop around it replaces
	parent   *place      // what step picks from, if that is a part too
}

// step picks part of an array: by subscripts, or a run of elements in row-major order.
type step struct {
	at         fault.Site
	subscripts []value.Value
	run        *graph.Range
}

// locator is compiled code that finds a place. It leaves the subscripts on the interpreter's stack,
// for the caller to drop when it is done with the place.
type locator func(*value.Frame) place

func (p *place) isWhole() bool { return p.step.subscripts == nil && p.step.run == nil }

// within gives a part of p.
func (p place) within(s step) place {
	switch {
	case p.isWhole():
	case s.run == nil && value.AllIndices(p.step.subscripts) && value.CountArrays(s.subscripts) == 0:
		s.subscripts = slices.Concat(p.step.subscripts, s.subscripts) // m[i][j] is m[i, j]
	default:
		parent := p
		p.parent = &parent
	}
	p.step = s
	return p
}

func (c *compiler) place(n *lang.Node) locator { return c.partOf(n, c.isWritable(n)) }

// partOf compiles a place. A chain of subscripts is writable or not as a whole, which is found only once.
func (c *compiler) partOf(n *lang.Node, writable bool) locator {
	c.descend()
	defer c.ascend()
	in, at := c.in, c.site(n)
	switch {
	case n.Kind == lang.Name:
		v, passing := c.named(n), c.passing
		return func(f *value.Frame) place {
			cell := v.cell(f)
			if v.Tentative && cell.Kind == value.UndefinedKind && v.lookup(f).Kind != value.UndefinedKind {
				at.Fail("%s belongs outside this function, which can read it but not write it; pass it in and return the new value", v.name)
			}
			return place{cell: cell, variable: v, frame: f, passing: passing, step: step{at: at}}
		}
	case n.Kind == lang.Index && writable:
		locate, subscripts := c.partOf(n.Kids[0], true), c.operands(n.Kids[1:])
		return func(f *value.Frame) place {
			p := locate(f)
			values := in.run.push(subscripts, f)
			for _, x := range values {
				value.Hold(in.context.Device, x)
			}
			return p.within(step{at: at, subscripts: values})
		}
	case n.Kind == lang.Method && c.methodWrites(n):
		return c.writingMethod(n)
	}
	run := c.expression(n)
	return func(f *value.Frame) place {
		temporary := run(f)
		if n.Kind == lang.Field && resolve.Root(n.Kids[0]) != "" {
			at.Fail("a table is read-only, and this method writes; call it as a function, or copy the column to a variable first")
		}
		return place{cell: &temporary, step: step{at: at}}
	}
}

// isWritable reports whether an Index node picks part of a variable or of a method's receiver.
func (c *compiler) isWritable(n *lang.Node) bool {
	for n.Kind == lang.Index {
		n = n.Kids[0]
	}
	return n.Kind == lang.Name || n.Kind == lang.Field && resolve.Root(n.Kids[0]) != "" || n.Kind == lang.Method && c.methodWrites(n)
}

// container gives what the place's step picks from.
func (in *Interpreter) container(p *place) value.Value {
	switch {
	case p.parent != nil:
		return in.fetch(p.parent)
	case p.cell.Kind == value.UndefinedKind:
		return in.read(p.step.at, p.variable, p.frame)
	}
	value.Settle(p.cell)
	return *p.cell
}

// fetch gives the value at a place.
func (in *Interpreter) fetch(p *place) value.Value {
	if p.isWhole() {
		return in.container(p)
	}
	return value.Index(in.context.Device, p.step.at, in.container(p), p.step.subscripts)
}

// write stores x at a place, wholly or not at all. It may release the temporaries made since the checkpoint,
// which lets it see that nothing else refers to the array, and change it where it lies.
func (in *Interpreter) write(p *place, x value.Value, since graph.Checkpoint) {
	if p.isWhole() {
		value.Store(p.cell, x)
		return
	}
	if x.Kind == value.DeferredKind {
		if value.Settle(p.cell); in.writeDeferred(p, x, since) {
			return
		}
		x = x.Settled()
	}
	if in.setAsideViews(p); p.parent != nil {
		p, x = in.writeNested(p, x)
	}
	*p.cell = value.OfArray(in.writePart(p.step.writable(in.container(p), x), &p.step, x, since))
}

// setAsideViews spares a write the copy that an old slice of its array would cause, as in a loop of p = m[1:]; m[i] = p[i].
func (in *Interpreter) setAsideViews(p *place) {
	for _, v := range p.passing {
		if cell := v.cell(p.frame); cell != p.cell && cell.Kind == value.ArrayKind && p.cell.Kind == value.ArrayKind && cell.Node().SharesBufferWith(p.cell.Node()) {
			value.SetAside(p.step.at, cell, true)
		}
	}
}

// writeDeferred writes a selection through its own mask, or a number that is still on the device over an element or a
// slice of floats. It reports false for any other write.
func (in *Interpreter) writeDeferred(p *place, x value.Value, since graph.Checkpoint) bool {
	a, s := *p.cell, &p.step
	if p.parent != nil || s.run != nil || a.Kind != value.ArrayKind {
		return false
	}
	if result := value.WritePicked(s.at, a.Array(), s.subscripts, x); result != nil {
		*p.cell = value.OfArray(result)
		return true
	}
	if a.Array().Type() <= ir.I64 || len(s.subscripts) > a.Array().Rank() || value.CountArrays(s.subscripts) > 0 || !x.IsAwaited() {
		return false
	}
	node, err := a.Node().Set(value.RangesOf(s.at, a.Array(), s.subscripts), x.OnDevice(a.Array().Type(), 1), since)
	s.at.Check(err)
	*p.cell = value.OfNode(node)
	return true
}

// writeNested does all but the first step of a write such as v[a][b][c] = x, on copies. It gives the
// place of that first step, and what is to be written there.
func (in *Interpreter) writeNested(p *place, x value.Value) (*place, value.Value) {
	var steps []*step
	for ; p.parent != nil; p = p.parent {
		steps = append(steps, &p.step)
	}
	containers := make([]value.Value, len(steps))
	containers[len(steps)-1] = in.fetch(p)
	for i := len(steps) - 1; i > 0; i-- {
		containers[i-1] = value.Index(in.context.Device, steps[i].at, containers[i], steps[i].subscripts)
	}
	checkpoint := in.graph().Checkpoint()
	for i, s := range steps {
		x = in.changedCopy(s.writable(containers[i], x), s, x)
		in.graph().ReleaseExcept(checkpoint, x.Node())
	}
	return p, x
}

// writable checks that the step can write x into the container.
func (s *step) writable(container, x value.Value) *gpu.Array {
	switch {
	case container.Kind == value.TableKind || container.Kind == value.ListKind:
		s.at.Fail("%s is read-only; copy what you want to change to a variable first", container.Describe())
	case container.Kind != value.ArrayKind:
		s.at.Fail("%s cannot be indexed", container.Describe())
	case !x.IsNumeric():
		s.at.Fail("an array holds numbers, not %s", x.Describe())
	}
	return container.Array()
}

// changedCopy gives, as a temporary, an array that is not a variable's with part of it replaced.
func (in *Interpreter) changedCopy(a *gpu.Array, s *step, x value.Value) value.Value {
	a.Keep()
	defer func() { in.context.Device.Hold(a).Release() }()
	a = in.writePart(a, s, x, in.graph().Checkpoint())
	return value.OfArray(a)
}

// writePart moves the caller's reference from a to the result.
func (in *Interpreter) writePart(a *gpu.Array, s *step, x value.Value, since graph.Checkpoint) *gpu.Array {
	var err error
	node := (*graph.Node)(a)
	switch i, single := value.ElementIndex(s.at, a, s.subscripts); {
	case s.run != nil:
		node, err = node.SetFlat(s.run.Start, s.run.Count, x.InGraph(), since)
	case single && x.Kind == value.ArrayKind:
		s.at.Fail("one element takes a number, not %s", x.Describe())
	case single:
		node, err = node.SetElement(i, x.InGraph().Number, since)
	case value.CountArrays(s.subscripts) > 0:
		return value.WriteSelection(s.at, a, s.subscripts, x, since)
	default:
		node, err = node.Set(value.RangesOf(s.at, a, s.subscripts), x.InGraph(), since)
	}
	s.at.Check(err)
	return (*gpu.Array)(node)
}
