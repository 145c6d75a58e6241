package lower

import (
	"slices"

	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file spares an Eliding program two copies. In y = f(y), the function borrows y's array and writes it in place.
// After p = m[1:], p stays a view of m, for as long as it is not read once m has been written.
// An exit could then show what the script must not see, so such an exit abandons the run.

// borrowable gives the variable that is passed as a function's argument i, if the function may borrow its array.
func (l *lowerer) borrowable(call *lang.Node, scope *resolve.Function, i int, x operand) *variable {
	calls, gone := l.frame.scope.GivesUp(l.site.statement)
	if x.array == nil || l.domain != nil || l.kernel != nil || !slices.Contains(calls, call) || i+1 >= len(call.Kids) ||
		!l.frame.called(call).factsOf(scope.Node.Kids[0].Kids[i].Text).partlyWritten {
		return nil
	}
	if slices.Contains(calls, call.Kids[i+1]) {
		return l.returnedLoan(x.array)
	}
	name := call.Kids[i+1].Text
	if call.Kids[i+1].Kind != lang.Name || !gone(name) {
		return nil
	}
	v := l.variable(name)
	if !v.written { // a parameter, which then borrows in its turn
		l.learn(&l.frame.factsOf(name).partlyWritten)
		return nil
	}
	l.CanElide = true
	if l.style != Eliding || v.mustCopy || l.conservative() {
		return nil
	}
	l.learn(&v.partlyWritten)
	if s := l.states[v].slot; s == nil || s.storage == asView || x.array.view == nil || x.array.view.buffer != s.buffer {
		return nil
	}
	return v
}

// returnedLoan gives the variable whose array a call has borrowed and then returned whole, as g may in y = f(g(y)).
func (l *lowerer) returnedLoan(a *array) *variable {
	for _, v := range l.frame.borrowed {
		if b := v.loan; a.view != nil && a.view.buffer == b.view.buffer && a.view.offset == b.view.offset &&
			slices.Equal(a.dims, b.dims) && slices.Equal(a.view.strides, b.view.strides) {
			return v
		}
	}
	return nil
}

// borrowArguments finds the arguments of a call that are borrowed, and copies the others that read their arrays.
func (l *lowerer) borrowArguments(call *lang.Node, scope *resolve.Function, args []operand) (borrowed []*variable) {
	borrowed = make([]*variable, len(args))
	for i := range args {
		borrowed[i] = l.borrowable(call, scope, i, args[i])
		if borrowed[i] == nil {
			continue
		}
		for j, other := range args {
			if b := args[i].array.view.buffer; j != i && other.array != nil && (other.array.uses(b) || (other.array.mask != nil && other.array.mask.uses(b))) {
				args[j].array = l.copied(l.array(other))
			}
		}
	}
	return borrowed
}

// borrow makes a parameter hold the array of a variable of the caller, until giveBack.
func (l *lowerer) borrow(parameter, from *variable, a *array) (giveBack func()) {
	b := a.view.buffer
	owner := b.owner
	s := l.slotFor(parameter, slotKind{storage: inPlace, typ: a.typ, rank: a.rank()})
	s.buffer, s.dims, s.held = b, a.dims, l.whole(b, a.view.offset, a.dims, a.view.strides)
	l.Set(parameter.flag, l.Int(s.number))
	parameter.latest, l.states[parameter] = s, state{slot: s}
	l.frame.caller.borrowed = append(l.frame.caller.borrowed, from)
	l.overwrites(b) // for the views that alias it
	b.owner, from.loan, b.exposed = l.frame, s.held, b.exposed || owner.depth == 0
	return func() {
		b.owner, b.exposed = owner, b.exposed && owner.depth > 0
		l.forgetVariable(from, false)
	}
}

// overwrites notes a write to a buffer.
func (l *lowerer) overwrites(b *buffer) {
	b.writes++
	l.dirty = l.dirty || b.exposed
}

// mayHaveWritten is for the head of a loop, which comes after all the writes in its body.
func (l *lowerer) mayHaveWritten() {
	for v := range l.states {
		l.dirty = l.dirty || (v.loan != nil && v.frame.depth == 0)
	}
}

// mayAlias reports whether a variable may stay a view of an array that changes.
func (l *lowerer) mayAlias(v *variable, a *array) bool {
	b := a.view.buffer
	size, constant := l.Constant(l.size(a.dims))
	// Copying a row or a few elements costs no more than using them.
	if l.kernel != nil || l.domain != nil || v.reference == nil && v.frame.depth == 0 || !b.given || len(a.view.box) > a.rank() || (constant && size[0] <= longestLiteral) {
		return false
	}
	if l.isLiveOut(v) && !l.endsWith(v) {
		return false
	}
	l.CanElide = true
	if l.style != Eliding || v.mustCopy || len(l.known.interpreted) > 0 {
		return false
	}
	return true
}

func (l *lowerer) isLiveOut(v *variable) bool {
	return v.frame.depth == 0 && l.loop.Scope.ReadsAfter(l.loop.Node, v.name)
}

// inLastIteration is for the copy that the script sees after the loop. Until then the variable has no value to show.
func (l *lowerer) inLastIteration(fill func()) {
	l.mustFinish = true
	l.If(l.Op(ops.Equal, l.Op(ops.Add, l.loops[0].Dst, l.Int(1)), l.To), fill, func() {}).Rare = true
}

// endsWith reports whether the statement under way is certain to run in the root's last iteration.
func (l *lowerer) endsWith(v *variable) bool {
	root := l.loop.Node
	return root.Kind == lang.For && len(l.site.path) == 2 && l.site.statement.Kind == lang.Assign && v.frame == l.frame &&
		!resolve.Contains(root.Kids[1], func(n *lang.Node) bool { return n.Kind == lang.Break || n.Kind == lang.Continue })
}

// checkAlias has the next pass copy, if a read would see a write that the script's value does not have.
func (l *lowerer) checkAlias(v *variable) {
	if v.loan != nil {
		l.learn(&v.mustCopy)
	}
	if v.aliased == nil {
		return
	}
	aliased, writes := v.aliased, v.aliasedWrites
	check := func() {
		if aliased.writes != writes {
			l.learn(&v.mustCopy)
		}
	}
	check()
	if l.states[v].known == nil {
		l.learn(&v.mustCopy)
	}
	for _, loop := range l.loops[min(v.aliasedLoops, len(l.loops)):] {
		loop.atEnd = append(loop.atEnd, check)
	}
}

// canAbandon reports whether a nest has an exit that abandons it.
func (p *Program) canAbandon() bool {
	for s := range nest.All(p.Nest.Root) {
		if p.Abandons(s.Exit) {
			return true
		}
	}
	return false
}

// Abandons reports whether the arrays hold nothing of use after an exit.
func (p *Program) Abandons(exit int) bool {
	return exit > nest.Finished && (p.mustFinish || p.Exits[exit].dirty)
}
