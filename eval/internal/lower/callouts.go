package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/lower/port"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file leaves to the interpreter what cannot be lowered, so that the rest of a loop still compiles.
//
// A statement under a condition becomes a planned exit, which costs nothing until it is reached. Otherwise the program
// calls out, and goes on: for the smallest expression around the refusal that has been seen to give numbers or arrays, or
// else for the whole statement. Only the loop's own frame has call-outs, as the interpreter has no frame for an inlined call.
//
// A variable that a call-out writes is foreign: it stays with the interpreter, and whatever mentions it is called out too.

// fewElements pass through a port at no cost worth avoiding.
const fewElements = 16

// CallOut is an expression or a statement that the interpreter does in the middle of a run.
type CallOut struct {
	Node *lang.Node
	Why  *Refusal

	reads, writes []*variable
	seesAll       bool // it is a built-in that looks at any variable
	sighting      *port.Sighting
	result        *port.Port // nil for a statement
}

// leaveToInterpreter learns how the next pass can do without the code that has just been refused, if there is a way.
func (p *pass) leaveToInterpreter(why *Refusal) {
	at, known := p.cursor, p.known
	switch {
	case why.IsEarly || known.again || p.nodes > mostNodes:
		return
	case why.WantsConstant && p.unrollAround(), p.style == Elementwise || p.recursive != nil || p.InKernel:
		return
	}
	statement := at.path[len(at.path)-1]
	// The condition of a while, and the result of a function, have no statement that could become an exit.
	canExit := at.conditional && known.interpreted[at.statement] == nil
	switch {
	case !canExit && !p.root.IsHot && (why.Lasting || p.root.IsSettled):
		why.IsEarly = true
	case (!canExit || p.root.Frequent[statement]) && p.style == Plain && !p.root.IsDifferentiated && (why.Lasting || p.root.IsSettled || at.conditional) && p.chooseCallOut(statement, why):
	case canExit:
		known.interpreted[at.statement], known.again = why, true
	}
}

func (p *pass) chooseCallOut(statement *lang.Node, why *Refusal) bool {
	var chosen *lang.Node
	seen := p.root.Sightings
	for _, n := range slices.Backward(p.cursor.expressions) {
		if chosen != nil && (seen[chosen].Size() <= fewElements || !seen[n].IsSteady() || seen[n].Size() >= seen[chosen].Size()) {
			break
		}
		if seen[n].IsSteady() && p.known.calledOut[n] == nil && p.usage(n).Writes.Len() == 0 {
			chosen = n
		}
	}
	appended := p.world.appending(statement)
	isSeen := seen[statement] != nil && seen[statement].Seen
	switch {
	case chosen != nil:
	case appended.item != nil && !p.known.foreign[appended.name] && len(p.cursor.expressions) == 0: // a tail takes more kinds of item
		p.known.foreign[appended.name], p.known.again = true, true
		return true
	case !isSeen && len(p.cursor.expressions) > 0 && p.cursor.expressions[len(p.cursor.expressions)-1] != statement:
		why.AwaitsSighting = true
		return false
	case statement == p.root.Node || p.known.calledOut[statement] != nil || jumpsOut(statement):
		return false
	default:
		chosen = statement
		for name := range p.usage(statement).Writes.All() {
			p.known.foreign[name] = true
		}
	}
	p.known.calledOut[chosen], p.known.again = why, true
	return true
}

func (p *pass) usage(n *lang.Node) *resolve.Usage {
	return &resolve.Statement(lang.Statement{Node: n}, p.world.writesReceiver).Usage
}

// jumpsOut reports whether a statement may end other than by going on to the next.
func jumpsOut(n *lang.Node) bool {
	switch n.Kind {
	case lang.Break, lang.Continue, lang.Return:
		return true
	case lang.For, lang.While:
		return resolve.ContainsOwn(n, func(inner *lang.Node) bool { return inner.Kind == lang.Return })
	case lang.If, lang.Try, lang.Block:
		return slices.ContainsFunc(n.Kids, jumpsOut)
	}
	return false
}

// callOut has the interpreter do a statement, or give the value of an expression.
func (f *function) callOut(n *lang.Node, isStatement bool) emit.Operand {
	p, usage := f.pass, f.pass.usage(n)
	call := &CallOut{Node: n, Why: p.known.calledOut[n]}
	for name := range usage.Writes.All() {
		call.writes = append(call.writes, f.anyVariable(name))
	}
	for _, name := range slices.Concat(slices.Collect(usage.Reads.All()), slices.Collect(usage.Captures.All()), slices.Collect(usage.Writes.All())) {
		for v := range f.visibleOrForeign(name) {
			call.reads = append(call.reads, v)
		}
		b := p.world.Builtin(name)
		call.seesAll = call.seesAll || (b != nil && b.SeesVariables)
	}
	if !isStatement {
		call.sighting = p.root.Sightings[n]
		call.result = p.ports.New(call.sighting.Like, call.sighting.Varies())
	}
	p.cursor.serialise("it calls the interpreter")
	exit := p.guards.ownExit(Interpreted)
	p.program.Exits[exit].CallOut, p.program.CallOuts = call, append(p.program.CallOuts, call)
	f.ExitUnless(f.Call(exit), exit)
	if isStatement {
		return emit.Operand{}
	}
	return p.ports.Read(call.result, f.Int(0))
}

// beginStatement is for the start of one in the loop's own frame, or of an iteration there. From here the interpreter can go on.
func (p *pass) beginStatement() {
	p.streams.commitDraws()
	if p.program.callsMade != 0 {
		p.Set(p.program.callsMade, p.Int(0))
	}
}

// anyVariable gives the nearest of that name in the loop's own frame, even if it is foreign.
func (f *function) anyVariable(name string) (nearest *variable) {
	for v, tentative := range f.visibleOrForeign(name) {
		if tentative && f.pass.outer.valueOf(v).Kind == value.UndefinedKind {
			f.refuseOuterWrite()
		}
		return v
	}
	return nil
}

// NeedsProcessor reports whether the interpreter must reach the program's memory, or a kernel could not take all its buffers.
func (p *Program) NeedsProcessor() bool {
	return p.callsMade != 0 || p.hasManyBuffers || slices.ContainsFunc(p.tails, func(t *tail) bool { return t.isRead })
}
