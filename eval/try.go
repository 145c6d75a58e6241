package eval

import (
	"errors"
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// tryStatement is a try with its catch.
//
// Computing a pending array can fail too, for want of memory, so none that the block makes stays pending after it. An
// assignment that the rest of the block does not read is computed at once, and the others still fuse with their readers.
type tryStatement struct {
	in      *Interpreter
	at      fault.Site
	written []*variable
	why     *variable // nil if the catch has no name
	handler statement
}

func (c *compiler) tryStatement(n *lang.Node) statement {
	c.markLastUses(n.Kids[0], map[string]bool{})
	body := c.block(n.Kids[0])
	t := &tryStatement{in: c.in, at: c.site(n), handler: c.block(n.Kids[1])}
	if n.Text != "" {
		t.why = c.variable(n.Text)
	}
	for name := range c.names.Tried(n).Writes.All() {
		t.written = append(t.written, c.variable(name))
	}
	if c.resumable != nil {
		c.resumable[n] = resumable{try: t}
	}
	return func(f *value.Frame) flow { return t.run(f, body) }
}

// markLastUses finds the assignments of a block, and of its ifs, to names that nothing later in it mentions.
func (c *compiler) markLastUses(block *lang.Node, mentioned map[string]bool) {
	for _, n := range slices.Backward(block.Kids) {
		switch n.Kind {
		case lang.Assign:
			c.tried[n] = !mentioned[n.Kids[0].Kids[0].Text]
		case lang.If:
			for _, kid := range n.Kids {
				if kid.Kind == lang.Block {
					c.markLastUses(kid, mentioned)
				}
			}
		}
		resolve.Contains(n, func(inner *lang.Node) bool {
			mentioned[inner.Text] = mentioned[inner.Text] || inner.Kind == lang.Name
			return false
		})
	}
}

// computing has an expression's arrays computed before it gives them.
func (in *Interpreter) computing(at fault.Site, run expression) expression {
	return func(f *value.Frame) value.Value {
		x := run(f).Settled()
		at.Check(in.device().Compute(appendPending(nil, x)...))
		return x
	}
}

func (t *tryStatement) run(f *value.Frame, body statement) flow {
	next, caught := t.attempt(f, body)
	if caught == nil {
		return next
	}
	if t.why != nil {
		value.Store(t.why.cell(f), value.FileText(caught.Cause.Error()))
	}
	return t.handler(f)
}

func (t *tryStatement) attempt(f *value.Frame, body statement) (next flow, caught *fault.Error) {
	in, before, checkpoint := t.in, t.in.run.depths(), t.in.device().Checkpoint()
	defer func() {
		if in.run.ctx.Err() != nil || in.device().Rehearses() { // Ctrl-C goes through, and so does the end of an explain
			return
		}
		thrown := recover()
		if thrown == nil {
			return
		}
		caught, _ = thrown.(*fault.Error)
		if caught == nil || errors.Is(caught, ir.ErrInterrupted) || errors.As(caught, new(nantrap.Error)) {
			panic(thrown)
		}
		in.blameCaller(caught)
		in.unwind(before)
		in.device().ReleaseSince(checkpoint)
		if f != nil {
			value.Store(&f.Result, value.Nothing())
		}
	}()
	next = body(f)
	t.finish(f, next)
	return next, nil
}

// finish computes what the block leaves pending. An array that is too large to store by choice stays so, as the block has had its use of it.
func (t *tryStatement) finish(f *value.Frame, next flow) {
	dev := t.in.device()
	var pending []*graph.Array
	for _, v := range t.written {
		value.Settle(v.cell(f))
		pending = appendPending(pending, *v.cell(f))
	}
	pending = slices.DeleteFunc(pending, func(a *graph.Array) bool { return !dev.Fits(a) })
	if next == returnResult {
		pending = appendPending(pending, f.Result)
	}
	if len(pending) > 0 {
		t.at.Check(dev.Sync(pending...))
	}
}
