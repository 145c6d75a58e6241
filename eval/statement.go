package eval

import "github.com/clrepl/clrepl/lang"

// flow says where to go after a statement.
type flow uint8

const (
	proceed flow = iota
	breakLoop
	continueLoop
	returnResult
)

// statement is compiled code that runs for its effect.
type statement func(*frame) flow

func (c *compiler) statement(n *lang.Node) statement {
	c.descend()
	defer c.ascend()
	switch n.Kind {
	case lang.Assign:
		return c.assignment(n)
	case lang.If:
		return c.branches(n)
	case lang.While:
		return c.whileLoop(n)
	case lang.For:
		return c.forLoop(n)
	case lang.Function:
		return c.definition(n)
	case lang.Return:
		return c.returnStatement(n)
	case lang.Break:
		return func(*frame) flow { return breakLoop }
	case lang.Continue:
		return func(*frame) flow { return continueLoop }
	}
	if n.Kind == lang.Method && c.methodWrites(n) {
		in, write := c.in, c.place(n) // reading the receiver back could cost a transfer
		return func(f *frame) flow {
			base := len(in.stack)
			write(f)
			in.stack = in.stack[:base]
			return proceed
		}
	}
	run := c.outcome(n)
	return func(f *frame) flow {
		run(f)
		return proceed
	}
}

// block runs statements in turn, dropping the temporary arrays of each.
func (c *compiler) block(n *lang.Node) statement {
	in := c.in
	statements := make([]statement, len(n.Kids))
	for i, kid := range n.Kids {
		statements[i] = c.statement(kid)
	}
	return func(f *frame) flow {
		mark := in.graph().Checkpoint()
		for _, run := range statements {
			next := run(f)
			if in.graph().Checkpoint() > mark {
				in.graph().ReleaseSince(mark)
			}
			if next != proceed {
				return next
			}
		}
		return proceed
	}
}

func (c *compiler) condition(n *lang.Node) func(*frame) bool {
	in, at, test := c.in, c.site(n), c.expression(n)
	return c.withQuickTest(n, func(f *frame) bool {
		mark := in.graph().Checkpoint()
		x := test(f)
		switch x.kind {
		case boolKind:
		case arrayKind:
			at.fail("a condition must be one bool, not %s; use any(...) or all(...)", x.describe())
		default:
			at.fail("a condition must be a bool, not %s; compare it, as in x != 0", x.describe())
		}
		in.graph().ReleaseSince(mark)
		return x.re != 0
	})
}

func (c *compiler) branches(n *lang.Node) statement {
	var conditions []func(*frame) bool
	var blocks []statement
	for _, kid := range n.Kids {
		if kid.Kind == lang.Block {
			blocks = append(blocks, c.block(kid))
		} else {
			conditions = append(conditions, c.condition(kid))
		}
	}
	return func(f *frame) flow {
		for i, block := range blocks {
			if i == len(conditions) || conditions[i](f) {
				return block(f)
			}
		}
		return proceed
	}
}

func (c *compiler) returnStatement(n *lang.Node) statement {
	result := constant(nothing())
	switch len(n.Kids) {
	case 0:
	case 1:
		result = c.outcome(n.Kids[0])
	default:
		parts := c.operands(n.Kids)
		result = func(f *frame) value { return tupleValue(evaluateAll(parts, f)) }
	}
	return func(f *frame) flow {
		store(&f.result, result(f))
		return returnResult
	}
}
