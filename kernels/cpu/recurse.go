package cpu

import (
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/vector"
)

// recursion is the state of a nest.Recursion. A call saves the caller's values on the thread's own stack, and jumps.
type recursion struct {
	entry        vector.Label
	returns      []vector.Label // after each call
	caller       vector.Var     // the number of the one under way, from 1
	stack, depth vector.Var     // the second counts the calls that may still be made
}

func (l *lowering) startRecursion() {
	b := l.b
	l.recursion = recursion{entry: b.Label(), caller: b.Var(b.Word(0)), stack: b.Var(l.argument(stackWord)).Global(), depth: b.Var(l.value(l.Limit)).Global()}
	l.variables[l.Recursion.Result].Global()
}

// function writes the body, which returns to a caller if it has one.
func (l *lowering) function(body *nest.Stmt) {
	b, r := l.b, &l.recursion
	b.Repeat(func() vector.Value {
		b.Mark(r.entry)
		l.poll(l.Root.Weight(), l.Recursion.Exit)
		l.within(body, func() { l.block(body.Body) })
		for i, back := range r.returns {
			b.JumpIf(r.caller.Get().Is(float64(i+1)), back)
		}
		return b.Bool(false)
	})
}

func (l *lowering) recurse(s *nest.Stmt) {
	b, r, args := l.b, &l.recursion, make([]vector.Element, len(s.Args))
	for i, arg := range s.Args {
		args[i] = l.element(arg)
	}
	r.depth.Set(r.depth.Get().Plus(-1))
	b.JumpIf(r.depth.Get().Below(0), l.exit(l.Recursion.Exit))
	b.Preserving(r.stack, func() {
		for i, parameter := range l.Recursion.Parameters {
			l.variables[parameter].Set(args[i])
		}
		r.returns = append(r.returns, b.Label())
		r.caller.Set(b.Word(len(r.returns)))
		b.Jump(r.entry)
		b.Mark(r.returns[len(r.returns)-1])
	})
	r.depth.Set(r.depth.Get().Plus(1))
	l.assign(s.Dst, l.operand(l.Recursion.Result))
}
