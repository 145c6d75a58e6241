package eval

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// place is where an assignment or a method writes: a variable or a temporary, or a part of one.
type place struct {
	cell     *value.Value
	variable *variable // nil for a temporary
	frame    *value.Frame
	isOuter  bool         // the cell belongs to code around the function, so it can only be read
	path     []value.Part // leads from the cell to an item of a list or a table, which then stands for the whole
	step     value.Part   // picks the part; only its site is set for the whole
	passing  []*variable  // those that each iteration of the loop around it replaces
	parent   *place       // what step picks from, if that is a part too
}

// locator is compiled code that finds a place. It leaves the subscripts on the interpreter's stack,
// for the caller to drop when it is done with the place.
type locator func(*value.Frame) place

func (p *place) isWhole() bool { return p.step.Subscripts == nil && p.step.Run == nil }

// peek gives the whole that the place is, or is a part of. It may be undefined.
func (p *place) peek() value.Value {
	x := *p.cell
	for i := range p.path {
		if !p.path[i].PicksItem(x) {
			return value.Value{}
		}
		x = p.path[i].Item(x)
	}
	return x
}

// within gives a part of p.
func (p place) within(s value.Part) place {
	switch {
	case p.isWhole() && p.cell.Kind != value.ArrayKind && s.PicksItem(p.peek()):
		p.path, s = append(slices.Clip(p.path), s), value.Part{At: s.At}
	case p.isWhole():
	case s.Run == nil && value.AllIndices(p.step.Subscripts) && value.CountArrays(s.Subscripts) == 0:
		s.Subscripts = slices.Concat(p.step.Subscripts, s.Subscripts) // m[i][j] is m[i, j]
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
			p := place{cell: v.cell(f), variable: v, frame: f, passing: passing, step: value.Part{At: at}}
			if v.Tentative && p.cell.Kind == value.UndefinedKind && v.lookup(f).Kind != value.UndefinedKind {
				p.cell, p.isOuter = v.holder(f), true
			}
			return p
		}
	case n.Kind == lang.Field && writable:
		c.noteMember(n)
		locate, name := c.partOf(n.Kids[0], true), value.Part{At: at, Subscripts: []value.Value{value.Text(n.Text)}}
		return func(f *value.Frame) place {
			p := locate(f)
			if x := in.fetch(&p); x.Kind != value.TableKind {
				at.Fail("only a table has fields to write, such as .%s, and this is %s; to change the whole value, assign to its variable", n.Text, x.Describe())
			}
			return p.within(name)
		}
	case n.Kind == lang.Index && writable:
		locate, subscripts := c.partOf(n.Kids[0], true), c.operands(n.Kids[1:])
		return func(f *value.Frame) place {
			p := locate(f)
			values := in.run.push(subscripts, f)
			for i, x := range values {
				values[i] = value.Hold(in.context.Device, x.Plain()) // an index has no derivative
			}
			return p.within(value.Part{At: at, Subscripts: values})
		}
	case c.in.writesReceiver(n):
		return c.writingMethod(n)
	}
	run := c.expression(n)
	return func(f *value.Frame) place {
		temporary := run(f)
		return place{cell: &temporary, step: value.Part{At: at}}
	}
}

// isWritable reports whether a node picks part of a variable or of a method's receiver.
func (c *compiler) isWritable(n *lang.Node) bool {
	for resolve.IsPart(n) {
		n = n.Kids[0]
	}
	return n.Kind == lang.Name || c.in.writesReceiver(n)
}

// container gives what the place's step picks from.
func (in *Interpreter) container(p *place) value.Value {
	switch {
	case p.parent != nil:
		return in.fetch(p.parent)
	case p.cell.Kind == value.UndefinedKind:
		return in.read(p.step.At, p.variable, p.frame)
	}
	value.Settle(p.cell)
	x := *p.cell
	for i := range p.path {
		x = p.path[i].Read(in.context.Device, x)
	}
	return x
}

// fetch gives the value at a place.
func (in *Interpreter) fetch(p *place) value.Value {
	if p.isWhole() {
		return in.container(p)
	}
	return in.tracer.Read(in.container(p), &p.step)
}

// fetchDeferred is fetch for a user that can take a deferred value.
func (in *Interpreter) fetchDeferred(p *place) value.Value {
	if p.isWhole() {
		return in.container(p)
	}
	return in.index(p.step.At, in.container(p), p.step.Subscripts, value.DeferIndex)
}

// write stores x at a place, wholly or not at all. It may release the temporaries made since the checkpoint,
// which lets it see that nothing else refers to the array, and change it where it lies.
func (in *Interpreter) write(p *place, x value.Value, since graph.Checkpoint) {
	switch {
	case p.isOuter:
		p.step.At.Fail("%s belongs outside this function, which can read it but not write it; pass it in and return the new value", p.variable.name)
	case p.path != nil:
		in.writeItem(p, x, since)
	case p.isWhole():
		value.Store(p.cell, x)
	default:
		in.writePart(p.cell, p, x, since)
	}
}

// writeItem is write for a place inside a list or a table.
func (in *Interpreter) writeItem(p *place, x value.Value, since graph.Checkpoint) {
	if x.Kind > value.ArrayKind { // it may be the very list that is written
		x.Keep()
		defer x.Release()
	}
	if !p.isWhole() {
		value.Update(p.cell, p.path, func(item *value.Value) { in.writePart(item, p, x, since) })
		return
	}
	x = x.Settled()
	if x.Kind > value.ArrayKind {
		p.step.At.Check(p.cell.CheckRoomFor(x, p.peek(), len(p.path)))
	}
	value.Update(p.cell, p.path, func(item *value.Value) { value.Store(item, x) })
}

// writePart writes part of what lies in a cell, which is the place's variable or its item.
func (in *Interpreter) writePart(cell *value.Value, p *place, x value.Value, since graph.Checkpoint) {
	if x.Kind == value.DeferredKind {
		value.Settle(cell)
		if in.writeDeferred(cell, p, x, since) {
			return
		}
		x = x.Settled()
	}
	in.setAsideViews(cell, p)
	if p.parent != nil {
		p, x = in.writeNested(p, x)
	}
	*cell = in.tracer.Write(in.container(p), &p.step, x, since)
}

// setAsideViews spares a write the copy that an old slice of its array would cause, as in a loop of p = m[1:]; m[i] = p[i].
func (in *Interpreter) setAsideViews(written *value.Value, p *place) {
	for _, v := range p.passing {
		if cell := v.cell(p.frame); cell != written && cell.Kind == value.ArrayKind && written.Kind == value.ArrayKind && cell.Array().SharesBufferWith(written.Array()) {
			value.SetAside(p.step.At, cell, true)
		}
	}
}

// writeDeferred writes a selection through its own mask, or a number that is still on the device over an element or a
// slice of floats. It reports false for any other write.
func (in *Interpreter) writeDeferred(cell *value.Value, p *place, x value.Value, since graph.Checkpoint) bool {
	a, s := *cell, &p.step
	if p.parent != nil || s.Run != nil || a.Kind != value.ArrayKind || value.NeedsExpanding(s.Subscripts) {
		return false
	}
	if result := value.WritePicked(s.At, a.Array(), s.Subscripts, x); result != nil {
		*cell = value.OfArray(result)
		return true
	}
	if a.Array().Type() <= ir.I64 || len(s.Subscripts) > a.Array().Rank() || value.CountArrays(s.Subscripts) > 0 || !x.IsAwaited() {
		return false
	}
	node, err := a.Array().Set(value.RangesOf(s.At, a.Array(), s.Subscripts), x.OnDevice(a.Array().Type(), 1), since)
	s.At.Check(err)
	*cell = value.OfArray(node)
	return true
}

// writeNested does all but the first step of a write such as v[a][b][c] = x, on copies. It gives the
// place of that first step, and what is to be written there.
func (in *Interpreter) writeNested(p *place, x value.Value) (*place, value.Value) {
	var steps []*value.Part
	for ; p.parent != nil; p = p.parent {
		steps = append(steps, &p.step)
	}
	containers := make([]value.Value, len(steps))
	containers[len(steps)-1] = in.fetch(p)
	for i := len(steps) - 1; i > 0; i-- {
		containers[i-1] = in.tracer.Read(containers[i], steps[i])
	}
	checkpoint := in.device().Checkpoint()
	for i, s := range steps {
		x = in.changedCopy(containers[i], s, x)
		x.Keep()
		in.device().ReleaseSince(checkpoint)
		value.Hold(in.context.Device, x).Release()
	}
	return p, x
}

// changedCopy gives, as a temporary, a value that is not a variable's with part of it replaced.
func (in *Interpreter) changedCopy(a value.Value, part *value.Part, x value.Value) value.Value {
	a.Keep()
	defer func() { value.Hold(in.context.Device, a).Release() }()
	a = in.tracer.Write(a, part, x, in.device().Checkpoint())
	return a
}
