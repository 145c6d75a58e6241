package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/lang"
)

// statements reports whether they end in a jump, after which nothing is lowered.
func (f *function) statements(nodes []*lang.Node) (jumps bool) {
	return slices.ContainsFunc(nodes, f.statement)
}

// enter makes a statement the one under way, until leave.
func (f *function) enter(n *lang.Node) (leave func()) {
	if f.isStd() {
		f.Node = n
		return func() {}
	}
	outer, tag := f.pass.cursor.site, f.Tag
	f.Tag = len(f.pass.program.Tagged)
	f.pass.program.Tagged = append(f.pass.program.Tagged, fault.Site{Source: f.source, Offset: n.Offset})
	f.Node, f.pass.cursor.statement, f.pass.cursor.exit = n, n, 0
	if f.depth == 0 {
		f.pass.cursor.path = append(slices.Clip(outer.path), n)
		f.pass.beginStatement()
	}
	return func() {
		for _, v := range f.borrowed {
			v.loan = nil
		}
		f.Tag = tag
		f.pass.cursor.site, f.pass.cursor.dirty, f.borrowed = outer, f.pass.cursor.dirty && f.depth > 0, nil
	}
}

func (f *function) statement(n *lang.Node) (jumps bool) {
	if ir.Stopped(f.Device.Interrupted()) {
		panic(&Refusal{At: f.At(), Why: ir.ErrInterrupted.Error(), IsEarly: true})
	}
	leave := f.enter(n)
	jumps = true
	switch why := f.pass.known.interpreted[n]; {
	case f.depth == 0 && f.pass.known.calledOut[n] != nil:
		f.callOut(n, true)
		jumps = false
	case why != nil:
		f.pass.guards.deoptimise(why)
	case n.Kind == lang.If:
		jumps = f.branches(n.Kids)
	case n.Kind == lang.Try:
		jumps = f.tryStatement(n)
	case f.raises(n):
	case n.Kind == lang.Conditional:
		way := func(n *lang.Node) func() bool { return func() bool { return f.raises(n) || f.effect(n) } }
		jumps = f.pass.variables.branch(f.pass.numbers.Truth(f.operand(n.Kids[0])), way(n.Kids[1]), way(n.Kids[2]))
	case n.Kind == lang.Return && f.depth > 0 && f.scope.IsClause:
		f.collect(n.Kids[0])
		jumps = false
	case n.Kind == lang.Return:
		f.returnStatement(n)
	case n.Kind == lang.Break:
		f.pass.cursor.innermost().breakOut()
	case n.Kind == lang.Continue:
		f.Break(f.pass.cursor.innermost().iteration)
	default:
		jumps = f.effect(n)
	}
	leave()
	return jumps
}

func (f *function) effect(n *lang.Node) (jumps bool) {
	switch {
	case f.combines(n), f.appends(n):
	case n.Kind == lang.Assign:
		f.assignment(n)
	case n.Kind == lang.For || n.Kind == lang.While:
		return f.innerLoop(n)
	case n.Kind == lang.Function:
		f.pass.variables.assign(f.variable(n.Text), f.closure(n))()
	case f.pass.world.writesReceiver(n) && !f.callsField(n):
		f.methods(n)
	case !f.outcome(n).IsNothing(): // a loop that times a call does this, and compiled code would skip the work
		f.Node = n
		f.Unsupported("a value that is computed and dropped")
	}
	return false
}

func (f *function) branches(kids []*lang.Node) (jumps bool) {
	switch {
	case len(kids) == 0:
		return false
	case kids[0].Kind == lang.Block:
		return f.statements(kids[0].Kids)
	}
	holds := f.pass.numbers.Truth(f.operand(kids[0]))
	if f.guardAgainst(holds, kids[1]) {
		return f.branches(kids[2:])
	}
	return f.pass.variables.branch(holds, func() bool { return f.statements(kids[1].Kids) }, func() bool { return f.branches(kids[2:]) })
}
