package eval

import (
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/library/pictures"
	"github.com/clrepl/clrepl/eval/internal/profiling"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/gpu/graph"
	"github.com/clrepl/clrepl/gpu/profile"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// flow says where to go after a statement.
type flow uint8

const (
	proceed flow = iota
	breakLoop
	continueLoop
	returnResult
)

// statement is compiled code that runs for its effect.
type statement func(*value.Frame) flow

func (c *compiler) statement(n *lang.Node, inBlock bool) statement {
	c.descend()
	defer c.ascend()
	c.lending, c.gone = c.scope.GivesUp(n)
	switch n.Kind {
	case lang.Assign:
		return c.assignment(n)
	case lang.If:
		return c.branches(n)
	case lang.While, lang.For:
		if resolve.IsParallel(n) {
			return c.parallel(n)
		}
		return c.loop(n).run
	case lang.Try:
		return c.tryStatement(n)
	case lang.Function:
		return c.definition(n)
	case lang.Return:
		return c.returnStatement(n)
	case lang.Break:
		return func(*value.Frame) flow { return breakLoop }
	case lang.Continue:
		return func(*value.Frame) flow { return continueLoop }
	}
	if c.in.writesReceiver(n) {
		in, write := c.in, c.place(n) // reading the receiver back could cost a transfer
		return func(f *value.Frame) flow {
			base := len(in.run.stack)
			write(f)
			in.run.stack = in.run.stack[:base]
			return proceed
		}
	}
	run, at, mayDrop := c.drawing(n), c.site(n), !inBlock || n.Kind == lang.Call || n.Kind == lang.Method || n.Kind == lang.Conditional
	return func(f *value.Frame) flow {
		if x := run(f); !mayDrop && x.Kind != value.NothingKind {
			at.Fail("this value is not used, and a block shows only pictures; print it, assign it or return it")
		}
		return proceed
	}
}

// drawing compiles an expression that stands as a statement, where a picture is drawn.
func (c *compiler) drawing(n *lang.Node) expression {
	in, at, run := c.in, c.site(n), c.byKind(n)
	return func(f *value.Frame) value.Value {
		x := run(f)
		if x.Kind != value.PictureKind {
			return x
		}
		pictures.Draw(&in.context, at, x)
		return value.Nothing()
	}
}

// block runs statements in turn, dropping the temporary arrays of each.
func (c *compiler) block(n *lang.Node) statement {
	in, at := c.in, c.site(n)
	statements := make([]statement, len(n.Kids))
	for i, kid := range n.Kids {
		statements[i] = c.observedStatement(kid, c.statement(kid, true))
	}
	lines, isOfScript := profiling.Block{Source: c.source, Node: n}, !c.module.IsStd() // the time of std goes to the line that calls it
	from := func(f *value.Frame, first int) flow {
		if p := in.context.Profiler; p != nil && isOfScript {
			return in.runProfiled(at, statements[first:], lines.In(p)[first:], f)
		}
		checkpoint := in.device().Checkpoint()
		for _, run := range statements[first:] {
			next := run(f)
			if dev := in.device(); dev.Checkpoint() > checkpoint || dev.WantsCompaction() {
				in.endStatement(at, checkpoint)
			}
			if next != proceed {
				return next
			}
		}
		return proceed
	}
	if c.resumable != nil {
		c.resumable[n] = resumable{from: from}
	}
	return func(f *value.Frame) flow { return from(f, 0) }
}

// runProfiled is the work of a block, with each statement's time going to its line.
func (in *Interpreter) runProfiled(at fault.Site, statements []statement, lines []*profile.Line, f *value.Frame) (next flow) {
	p, dev := in.context.Profiler.Profile, in.device()
	outer, checkpoint := p.Current(), dev.Checkpoint()
	for i := 0; i < len(statements) && next == proceed; i++ {
		p.Enter(lines[i])
		next = statements[i](f)
		if dev.Checkpoint() > checkpoint || dev.WantsCompaction() {
			in.endStatement(at, checkpoint)
		}
	}
	p.Enter(outer)
	return next
}

// endStatement releases a statement's temporaries. Between statements it is also safe to move small views out of large buffers.
func (in *Interpreter) endStatement(at fault.Site, checkpoint graph.Checkpoint) {
	dev := in.device()
	dev.ReleaseSince(checkpoint)
	if dev.WantsCompaction() {
		at.Check(dev.Compact())
	}
}

func (c *compiler) condition(n *lang.Node) func(*value.Frame) bool {
	in, at, test := c.in, c.site(n), used(c.trap(), c.deferring(n))
	return func(f *value.Frame) bool {
		checkpoint := in.device().Checkpoint()
		x := test(f).Settled()
		switch x.Kind {
		case value.BoolKind:
		case value.ArrayKind:
			at.Fail("a condition must be one bool, not %s; use any(...) or all(...), or where(c, a, b) to choose for each element", x.Describe())
		default:
			at.Fail("a condition must be a bool, not %s; compare it, as in x != 0", x.Describe())
		}
		if dev := in.device(); dev.Checkpoint() > checkpoint {
			dev.ReleaseSince(checkpoint)
		}
		return x.Re != 0
	}
}

func (c *compiler) branches(n *lang.Node) statement {
	var conditions []func(*value.Frame) bool
	var blocks []statement
	for _, kid := range n.Kids {
		if kid.Kind == lang.Block {
			blocks = append(blocks, c.block(kid))
		} else {
			conditions = append(conditions, c.condition(kid))
		}
	}
	return func(f *value.Frame) flow {
		for i, block := range blocks {
			if i == len(conditions) || conditions[i](f) {
				return block(f)
			}
		}
		return proceed
	}
}

func (c *compiler) returnStatement(n *lang.Node) statement {
	result := constant(value.Nothing())
	switch {
	case len(n.Kids) == 0:
	case c.scope.IsClause: // the item of a comprehension
		result = c.expression(n.Kids[0])
	case len(n.Kids) == 1 && n.Kids[0].IsSeveral():
		parts := c.operandsBy(c.handedOn, n.Kids[0].Kids)
		result = func(f *value.Frame) value.Value { return value.Parenthesised(evaluateAll(parts, f)) }
	case len(n.Kids) == 1:
		result = c.outcome(n.Kids[0])
	default:
		parts := c.operandsBy(c.handedOn, n.Kids)
		result = func(f *value.Frame) value.Value { return value.OfTuple(evaluateAll(parts, f)) }
	}
	return func(f *value.Frame) flow {
		f.Result = result(f) // not by Store, as the caller may have a use for a selection as it is
		f.Result.Keep()
		return returnResult
	}
}
