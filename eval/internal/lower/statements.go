package lower

import (
	"slices"

	"github.com/clrepl/clrepl/lang"
)

// statements reports whether they end in a jump, after which nothing is lowered.
func (l *lowerer) statements(nodes []*lang.Node) (jumps bool) {
	return slices.ContainsFunc(nodes, l.statement)
}

// enter makes a statement the one under way, until leave.
func (l *lowerer) enter(n *lang.Node) (leave func()) {
	outer := l.site
	l.node, l.site.statement, l.site.exit = n, n, 0
	if l.frame.depth == 0 {
		l.site.path = append(slices.Clip(outer.path), n)
		l.commitDraws()
	}
	return func() {
		for _, v := range l.frame.lenders {
			v.lent = nil
		}
		l.site, l.halfWritten, l.frame.lenders = outer, l.halfWritten && l.frame.depth > 0, nil
	}
}

// commitDraws notes how many random arrays the interpreter must take as drawn, if it goes on from here.
func (l *lowerer) commitDraws() {
	if l.drawn != 0 {
		l.Set(l.drawn, l.Get(l.streams))
	}
}

func (l *lowerer) statement(n *lang.Node) (jumps bool) {
	leave := l.enter(n)
	jumps = true
	switch why := l.memo.leftOut[n]; {
	case why != nil:
		l.handOver(why)
	case n.Kind == lang.If:
		jumps = l.branches(n.Kids)
	case n.Kind == lang.Return:
		l.returnStatement(n)
	case n.Kind == lang.Break:
		l.breakOut()
	case n.Kind == lang.Continue:
		l.Break(l.loops[len(l.loops)-1].iteration)
	default:
		l.effect(n)
		jumps = false
	}
	leave()
	return jumps
}

func (l *lowerer) effect(n *lang.Node) {
	switch {
	case l.combines(n):
	case n.Kind == lang.Assign:
		l.assignment(n)
	case n.Kind == lang.For || n.Kind == lang.While:
		l.innerLoop(n)
	case n.Kind == lang.Function:
		l.lacks("a function that is defined here")
	case l.writesReceiver(n):
		l.methods(n)
	case !l.outcome(n).isNothing(): // a loop that times a call does this, and compiled code would skip the work
		l.node = n
		l.lacks("a value that is computed and dropped")
	}
}

// handOver leaves the statement to the interpreter, whenever it is reached.
func (l *lowerer) handOver(why *Refusal) {
	if l.domain != nil {
		panic(why)
	}
	if l.kernel != nil {
		l.blame(why.Why)
		l.check(l.here(l.Bool(false)))
		return
	}
	l.site.exit = 0
	exit := l.exit()
	l.Exits[exit].Planned = why
	l.Check(l.Bool(false), exit)
	for _, loop := range l.loops {
		loop.ties("part of it is not compiled")
	}
}

func (l *lowerer) branches(kids []*lang.Node) (jumps bool) {
	switch {
	case len(kids) == 0:
		return false
	case kids[0].Kind == lang.Block:
		return l.statements(kids[0].Kids)
	}
	return l.branch(l.truth(l.operand(kids[0])), func() bool { return l.statements(kids[1].Kids) }, func() bool { return l.branches(kids[2:]) })
}
