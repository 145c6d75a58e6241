package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file spares an Eliding program some copies. In y = f(y), the function borrows y's array and writes it in place.
// After p = m[1:], p stays a view of m, for as long as it is not read once m has been written.
// After s = x[mask], s stays a selection.
// An exit could then show what the script must not see, so such an exit abandons the run.

// borrowable gives the variable that is passed as a function's argument i, if the function may borrow its array.
func (f *function) borrowable(call *lang.Node, scope *resolve.Function, i int, x emit.Operand) *variable {
	calls, gone := f.scope.GivesUp(f.pass.cursor.statement)
	if x.Array == nil || f.Domain != nil || f.InKernel || !slices.Contains(calls, call) || i+1 >= len(call.Kids) || i >= scope.Positional ||
		slices.ContainsFunc(call.Kids, lang.IsSpread) || !f.called(call).factsOf(scope.Parameters[i].Text).partlyWritten {
		return nil
	}
	if slices.Contains(calls, call.Kids[i+1]) {
		return f.returnedLoan(x.Array)
	}
	name := call.Kids[i+1].Text
	if call.Kids[i+1].Kind != lang.Name || !gone(name) {
		return nil
	}
	v := f.variable(name)
	if !v.written { // a parameter, which then borrows in its turn
		f.pass.known.learn(&f.factsOf(name).partlyWritten)
		return nil
	}
	f.pass.program.CanElide = true
	if f.pass.style != Eliding || v.mustCopy || f.Conservative() {
		return nil
	}
	f.pass.known.learn(&v.partlyWritten)
	if s := v.state.slot; s == nil || s.storage == asView || x.Array.View == nil || x.Array.View.Buffer != s.buffer {
		return nil
	}
	return v
}

// returnedLoan gives the variable whose array a call has borrowed and then returned whole, as g may in y = f(g(y)).
func (f *function) returnedLoan(a *emit.Array) *variable {
	for _, v := range f.borrowed {
		if b := v.loan; a.View != nil && a.View.Buffer == b.View.Buffer && a.View.Offset == b.View.Offset &&
			slices.Equal(a.Dims, b.Dims) && slices.Equal(a.View.Strides, b.View.Strides) {
			return v
		}
	}
	return nil
}

// borrowArguments finds the arguments of a call that are borrowed, and copies the others that read their arrays.
func (f *function) borrowArguments(call *lang.Node, scope *resolve.Function, args []emit.Operand) (borrowed []*variable) {
	borrowed = make([]*variable, len(args))
	for i := range args {
		borrowed[i] = f.borrowable(call, scope, i, args[i])
		if borrowed[i] == nil {
			continue
		}
		for j, other := range args {
			if j != i {
				args[j] = f.pass.variables.detached(other, []*emit.Buffer{args[i].Array.View.Buffer})
			}
		}
	}
	return borrowed
}

// borrow makes a parameter hold the array of a variable of the caller, until giveBack.
func (f *function) borrow(parameter, from *variable, a *emit.Array) (giveBack func()) {
	b := a.View.Buffer
	owner := b.Depth
	s := f.pass.variables.slotFor(parameter, slotKind{storage: inPlace, typ: a.Type, rank: a.Rank()})
	s.buffer, s.dims, s.held = b, a.Dims, f.pass.arrays.Whole(b, a.View.Offset, a.Dims, a.View.Strides)
	f.Set(parameter.flag, f.Int(s.number))
	parameter.latest = s
	f.pass.variables.setState(parameter, state{slot: s})
	f.caller.borrowed = append(f.caller.borrowed, from)
	f.pass.accesses.Overwrites(b) // for the views that alias it
	b.Depth, from.loan, b.Exposed = f.depth, s.held, b.Exposed || owner == 0
	return func() {
		b.Depth, b.Exposed = owner, b.Exposed && owner > 0
		f.pass.variables.forgetVariable(from, false)
	}
}

// mayHaveWritten is for the head of a loop, which comes after all the writes in its body.
func (p *pass) mayHaveWritten() {
	for f := p.cursor.function; f != nil; f = f.caller {
		p.cursor.dirty = p.cursor.dirty || slices.ContainsFunc(f.borrowed, func(v *variable) bool { return v.loan != nil && v.function.depth == 0 })
	}
}

// mayAlias reports whether a variable may stay a view of an array that changes.
func (vs *variables) mayAlias(v *variable, a *emit.Array) bool {
	b := a.View.Buffer
	size, constant := vs.Constant(vs.Size(a.Dims))
	// Copying a row or a few elements costs no more than using them.
	small := len(a.View.Box) > a.Rank() || (constant && size[0] <= emit.LongestLiteral)
	if vs.InKernel || vs.Domain != nil || (v.reference == nil && v.function.depth == 0) || !b.Given || small {
		return false
	}
	if vs.isLiveOut(v) && !vs.endsWith(v) {
		return false
	}
	vs.program.CanElide = true
	if vs.style != Eliding || v.mustCopy || len(vs.known.interpreted) > 0 {
		return false
	}
	return true
}

// staysSelection reports whether a variable of the script can stay a mask, or what a mask picks, without storing that.
// A sum of it is then one pass that all work-items share, where compacting it takes the elements one by one.
func (vs *variables) staysSelection(v *variable, x emit.Operand) bool {
	a := x.Array
	if a == nil || a.View != nil || (a.Mask == nil && a.Type != ir.Bool) || vs.InKernel || vs.Domain != nil || vs.cursor.loops == nil {
		return false
	}
	if v.parent != nil || v.loaded || v.needsSlot || v.partlyWritten || !isCheapAndFixed(a) {
		return false
	}
	isOwn := v.function.depth == 0
	if (isOwn && (v.reference == nil || (vs.isLiveOut(v) && !vs.endsWith(v)))) || (!isOwn && !slices.Contains(v.function.locals, v)) {
		return false
	}
	vs.program.CanElide = vs.program.CanElide || a.Mask != nil
	if vs.style != Eliding || len(vs.known.interpreted) > 0 || (a.Mask != nil && !isCheapAndFixed(a.Mask)) {
		return false
	}
	vs.program.mustFinish = vs.program.mustFinish || isOwn
	vs.program.LeavesLast = vs.program.LeavesLast || vs.isLiveOut(v)
	return true
}

func isCheapAndFixed(a *emit.Array) bool {
	const mostCost = 8
	return a.Cost <= mostCost && !slices.ContainsFunc(slices.Concat(a.Aligned, a.Moved), func(read *emit.Array) bool {
		return !read.View.Buffer.Given || read.View.Buffer.Changes
	})
}

func (vs *variables) isLiveOut(v *variable) bool {
	return v.function.depth == 0 && vs.root.Scope.ReadsAfter(vs.root.Node, v.root().name)
}

// inLastIteration is for the copy that the script sees after the loop. Until then the variable has no value to show.
func (vs *variables) inLastIteration(fill func()) {
	vs.program.mustFinish = true
	vs.If(vs.Op(ops.Equal, vs.Op(ops.Add, vs.cursor.loops[0].stmt.Dst, vs.Int(1)), vs.program.To), fill, func() {}).Rare = true
}

// endsWith reports whether the statement under way is certain to run in the root's last iteration.
func (vs *variables) endsWith(v *variable) bool {
	root := vs.root.Node
	return root.Kind == lang.For && len(vs.cursor.path) == 2 && vs.cursor.statement.Kind == lang.Assign && v.function == vs.cursor.function &&
		!resolve.Contains(root.Kids[1], func(n *lang.Node) bool { return n.Kind == lang.Break || n.Kind == lang.Continue })
}

// checkAlias has the next pass copy, if a read would see a write that the script's value does not have.
func (vs *variables) checkAlias(v *variable) {
	if v.loan != nil {
		vs.known.learn(&v.mustCopy)
	}
	if v.aliased == nil {
		return
	}
	aliased, writes := v.aliased, v.aliasedWrites
	check := func() {
		if aliased.Writes != writes {
			vs.known.learn(&v.mustCopy)
		}
	}
	check()
	if v.state.known == nil {
		vs.known.learn(&v.mustCopy)
	}
	for _, loop := range vs.cursor.loops[min(v.aliasedLoops, len(vs.cursor.loops)):] {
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
