package lower

import (
	"strings"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file has assert, error and try. An error is a guard that fails. In an ordinary loop the interpreter then meets it
// again, and reports it or catches it. A kernel has to do both itself.

// catcher is a try in a kernel.
type catcher struct {
	block  *nest.Stmt
	failed nest.Reg
	loops  int // around it
}

func (f *function) tryStatement(n *lang.Node) (jumps bool) {
	if !f.InKernel {
		return f.statements(n.Kids[0].Kids)
	}
	at, vs := f.pass.cursor, f.pass.variables
	outer, c := at.catcher, &catcher{failed: f.Variable(ir.Bool, "failed"), loops: len(at.loops)}
	f.pass.program.Catches = true
	thaw := f.forget(n.Kids[0], f.names.Tried(n))
	before := vs.mark()
	f.Set(c.failed, f.Bool(false))
	f.Scope(func(block *nest.Stmt) {
		c.block, at.catcher = block, c
		jumps = f.statements(n.Kids[0].Kids)
	})
	thaw()
	at.catcher = outer
	vs.undo(before)
	return vs.branch(f.Get(c.failed), func() bool {
		if n.Text != "" { // a kernel has no text, so any use of the message is refused
			vs.assign(f.variable(n.Text), emit.Operand{Other: value.Unreadable(0, nil)})()
		}
		return f.statements(n.Kids[1].Kids)
	}, func() bool { return jumps })
}

// catchUnless is a guard that leads to the catch.
func (g *guards) catchUnless(holds nest.Reg) {
	c := g.cursor.catcher
	for _, loop := range g.cursor.loops[c.loops:] {
		loop.serialise("an error may end it early")
	}
	g.If(holds, func() {}, func() {
		g.Set(c.failed, g.Bool(true))
		g.Break(c.block)
	})
}

// callsBuiltin reports whether a node is a call of the built-in of that name.
func (f *function) callsBuiltin(n *lang.Node, name string) bool {
	b := f.pass.world.Builtin(name)
	return n.Kind == lang.Call && n.Kids[0].Kind == lang.Name && f.pass.world.Builtin(n.Kids[0].Text) == b && f.callee(n.Kids[0]).builtin == b
}

// raises lowers a call of error. It reports false for any other node.
func (f *function) raises(n *lang.Node) bool {
	if !f.callsBuiltin(n, "error") || len(n.Kids) != 2 {
		return false
	}
	f.Node = n
	f.RefuseUnless(!f.isStd())
	if !f.InKernel {
		f.pass.guards.deoptimise(&Refusal{At: f.At(), Why: "it raises an error"})
		return true
	}
	message := f.message(n.Kids[1])
	f.OnFailure(message.Format, message.Values...)
	f.Guard(f.Pinned(f.Bool(false)))
	return true
}

// message words the error of a kernel from a string, or from an f-string of real numbers, which it shows in full.
func (f *function) message(n *lang.Node) (m emit.Message) {
	parts := []*lang.Node{n}
	switch n.Kind {
	case lang.Keyword:
		return f.message(n.Kids[0])
	case lang.Template:
		parts = n.Kids
	}
	for _, part := range parts {
		if part.Kind == lang.Hole {
			part = part.Kids[0]
		}
		var x emit.Operand
		if !f.isStd() || !resolve.Contains(part, func(n *lang.Node) bool { return isCall(n) && n.Kids[0].Text != "len" }) { // or every run would pay for it
			x = f.operand(part)
		}
		switch {
		case x.Is(value.StringKind):
			m.Format += strings.ReplaceAll(x.Other.Text(), "%", "%%")
		case f.isShowable(x) && len(m.Values) < len(f.pass.guards.shown)-2: // the sides of an assert need room too
			m.Format, m.Values = m.Format+"%s", append(m.Values, x.Number.Value)
		default:
			m.Format += "..."
		}
	}
	return m
}

func (f *function) isShowable(x emit.Operand) bool {
	return x.Number != nil && !f.Type(x.Number.Value).IsComplex() && f.Type(x.Number.Value) != ir.Bool
}

// assertion lowers the arguments of assert.
func (f *function) assertion(arguments []*lang.Node) {
	f.RefuseUnless(len(arguments) == 1 || (len(arguments) == 2 && (arguments[1].Kind != lang.Keyword || arguments[1].Text == "message")))
	condition, call := arguments[0], f.Node
	var holds emit.Operand
	var sides emit.Message
	if code := value.OperatorCode(condition.Text); condition.Kind == lang.Binary && code != ops.None && code != ops.And && code != ops.Or {
		x, y := f.operand(condition.Kids[0]), f.operand(condition.Kids[1])
		holds = f.operate(condition.Text, x, y)
		if f.isShowable(x) && f.isShowable(y) {
			sides = emit.Message{Format: ": %s " + condition.Text + " %s is false", Values: []nest.Reg{x.Number.Value, y.Number.Value}}
		}
	} else {
		holds = f.operand(condition)
	}
	f.RefuseUnless(f.pass.numbers.TypeOf(holds) == ir.Bool)
	var everywhere nest.Reg
	if holds.Array != nil {
		everywhere = f.pass.arrays.Total(ops.Minimum, holds.Array)
	} else {
		everywhere = holds.Number.Value
	}
	var note emit.Message
	if len(arguments) == 2 {
		note = f.message(arguments[1])
		note.Format = ": " + note.Format
	}
	f.Node = call
	f.OnFailure("assertion failed"+note.Format+sides.Format, append(note.Values, sides.Values...)...)
	f.Guard(everywhere)
}
