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
		for _, v := range l.frame.borrowed {
			v.loan = nil
		}
		l.site, l.dirty, l.frame.borrowed = outer, l.dirty && l.frame.depth > 0, nil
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
	switch why := l.known.interpreted[n]; {
	case why != nil:
		l.deoptimise(why)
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
		l.unsupported("a function that is defined here")
	case l.writesReceiver(n):
		l.methods(n)
	case !l.outcome(n).isNothing(): // a loop that times a call does this, and compiled code would skip the work
		l.node = n
		l.unsupported("a value that is computed and dropped")
	}
}

// deoptimise leaves the statement to the interpreter, whenever it is reached.
func (l *lowerer) deoptimise(why *Refusal) {
	if l.domain != nil {
		panic(why)
	}
	if l.kernel != nil {
		l.onFailure(why.Why)
		l.guard(l.pinned(l.Bool(false)))
		return
	}
	l.site.exit = 0
	exit := l.exit()
	l.Exits[exit].Planned = why
	l.Check(l.Bool(false), exit)
	for _, loop := range l.loops {
		loop.serialise("part of it is not compiled")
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
