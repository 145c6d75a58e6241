package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// place is where an assignment or a method writes: a variable, or a part of its array.
type place struct {
	variable *variable
	part     *emit.Array // a view, which has no dims for one element; nil for the whole variable
	mask     *emit.Array // picks from part
	picks    *emit.Selection
}

func (f *function) place(n *lang.Node) place {
	if v := f.variableOf(n, true); v != nil {
		return place{variable: v}
	}
	f.RefuseUnless(resolve.IsPart(n))
	p := f.place(n.Kids[0])
	f.RefuseUnless(n.Kind == lang.Index)
	if p.part == nil {
		if !p.variable.written || p.variable.state.form != nil {
			f.NeedConstant("an item of a list or a table can be written here only by a subscript that is written out")
		}
		f.pass.known.learn(&p.variable.partlyWritten)
		p.part = f.pass.arrays.Compact(f.pass.variables.read(p.variable))
		if f.InKernel && f.pass.known.again { // the next pass will not keep it in registers, and this one can go on learning
			p.part = f.pass.arrays.Stored(p.part)
		}
	}
	subscripts := f.operands(n.Kids[1:])
	f.RefuseUnless(p.mask == nil && p.picks == nil)
	p.part, subscripts = f.pass.subscripts.Expand(p.part, subscripts)
	p.mask = f.pass.subscripts.MaskOf(p.part, subscripts)
	if p.mask != nil {
		return p
	}
	if slices.ContainsFunc(subscripts, emit.Operand.IsArray) {
		p.picks = f.pass.subscripts.Selection(p.part, subscripts)
	} else if cuts := f.pass.subscripts.Cuts(p.part, subscripts); len(cuts) > 1 || cuts[0] != f.pass.arrays.All(p.part.Dims[0]) {
		p.part = f.pass.arrays.Sliced(p.part, cuts)
	}
	return p
}

// writtenBy gives the variable that a target is, or is part of the array of.
func (f *function) writtenBy(target *lang.Node) (v *variable, isWhole bool) {
	for n := target; ; n = n.Kids[0] {
		if v := f.variableOf(n, true); v != nil {
			return v, n == target
		}
	}
}

func (vs *variables) fetch(p place) emit.Operand {
	switch {
	case p.part == nil:
		return vs.read(p.variable)
	case p.mask != nil:
		return emit.Operand{Array: vs.subscripts.Selected(p.part, []emit.Operand{{Array: p.mask}})}
	case p.picks != nil:
		return emit.Operand{Array: vs.subscripts.Gathered(p.picks)}
	}
	return vs.arrays.PartOf(p.part)
}

// prepare guards all that a write needs, and gives what then does it.
func (vs *variables) prepare(p place, x emit.Operand) func() {
	if p.part == nil {
		assign, add := vs.assign(p.variable, x), vs.addItem(p.variable)
		return func() {
			assign()
			add()
		}
	}
	var source *emit.Array
	var write func()
	switch t := p.part.Type; {
	case p.picks != nil:
		write = vs.subscripts.PrepareScatter(p.picks, vs.arrays.Fitted(x, t, p.picks.Dims))
	case p.mask == nil:
		source = vs.arrays.Fitted(x, t, p.part.Dims)
	case x.Array != nil && !vs.arrays.SameMask(p.mask, x.Array.Mask):
		values := vs.arrays.Compact(x)
		vs.RefuseUnless(values.Rank() == 1)
		write = vs.subscripts.PrepareExpansion(p.part, p.mask, vs.arrays.Fitted(emit.Operand{Array: values}, t, values.Dims))
	default:
		if x.Array != nil {
			unmasked := *x.Array
			unmasked.Mask, x.Array = nil, &unmasked
		}
		source = vs.arrays.Mapped(ops.Where, p.mask, vs.arrays.Fitted(x, t, p.part.Dims), p.part)
	}
	switch {
	case p.part.Element:
		vs.RefuseUnless(source != nil)
		return vs.assign(p.variable, emit.Operand{Array: source})
	case source != nil:
		vs.RefuseUnless(p.part.View != nil)
		write = vs.arrays.PrepareCopy(p.part, source)
	}
	return func() {
		write()
		vs.forgetVariable(p.variable, false)
	}
}

func (f *function) assignment(n *lang.Node) {
	targets, sources := n.Kids[0].Kids, n.Kids[1].Kids
	switch {
	case len(targets) > 1:
		f.assignSeveral(targets, sources)
	case n.Text == "":
		x := f.assigned(targets[0], sources[0])
		f.pass.variables.prepare(f.place(targets[0]), x)()
	default:
		p := f.place(targets[0])
		old := f.pass.variables.fetch(p)
		f.pass.variables.prepare(p, f.arithmetic(n.Text, old, f.operand(sources[0])))()
	}
}

func mentions(n *lang.Node, name string) bool {
	return resolve.Contains(n, func(inner *lang.Node) bool { return inner.Kind == lang.Name && inner.Text == name })
}

// calls reports whether an expression calls a function of the script, which may read any variable outside it.
func (f *function) calls(n *lang.Node) bool {
	return resolve.Contains(n, func(inner *lang.Node) bool {
		return inner.Kind == lang.Call && (inner.Kids[0].Kind != lang.Name || f.callee(inner.Kids[0]).builtin == nil)
	})
}

// assignSeveral works out and guards everything before it writes anything.
func (f *function) assignSeveral(targets, sources []*lang.Node) {
	var values []emit.Operand
	if len(sources) > 1 {
		values = f.operands(sources)
	} else {
		values = f.pass.subscripts.Unpack(f.pass.outer.opened(f.outcome(sources[0])), len(targets))
	}
	var writes []func()
	var written []*emit.Buffer // by the earlier targets
	for i, target := range targets {
		for _, earlier := range targets[:i] {
			if f.dependsOn(target, earlier) {
				f.Unsupported("a target that depends on an earlier one")
			}
		}
		p := f.place(target)
		f.RefuseUnless(i == 0 || (p.mask == nil && p.picks == nil))
		writes = append(writes, f.pass.variables.prepare(p, f.pass.variables.detached(values[i], written)))
		written = append(written, p.variable.buffers()...)
	}
	for _, write := range writes {
		write()
	}
}

// dependsOn reports whether the place of a target could be another once an earlier one has been written.
func (f *function) dependsOn(target, earlier *lang.Node) bool {
	for n := target; resolve.IsPart(n); n = n.Kids[0] {
		if slices.ContainsFunc(n.Kids[1:], func(subscript *lang.Node) bool {
			return f.calls(subscript) || mentions(subscript, resolve.Root(earlier))
		}) {
			return true
		}
	}
	v, isWhole := f.writtenBy(target)
	other, otherIsWhole := f.writtenBy(earlier)
	isNew := func(v *variable) bool {
		return v.parent != nil && v.reference == nil && !slices.Contains(v.parent.state.form.Keys, v.key)
	}
	overlap := slices.Contains(v.withFields(), other) || slices.Contains(other.withFields(), v) || (isNew(v) && isNew(other))
	return (overlap && (isWhole || otherIsWhole || f.Domain != nil)) || (!isWhole && f.variableOf(target.Kids[0], true) == nil)
}

// callsField reports whether a method is a function of a table, whatever built-in has its name.
func (f *function) callsField(method *lang.Node) bool {
	if resolve.Root(method.Kids[0]) == "" || resolve.Contains(method.Kids[0], func(n *lang.Node) bool { return n.Kind == lang.Index }) {
		return false
	}
	root := f.variable(resolve.Root(method.Kids[0]))
	if root == nil {
		return false
	}
	if known := root.state.known; root.state.form == nil && (known == nil || !known.Is(value.TableKind)) &&
		(root.reference == nil || f.pass.outer.valueOf(root).Kind != value.TableKind) {
		return false
	}
	if v := f.variableOf(method.Kids[0], false); v != nil && v.written && v.state.form == nil {
		return false
	}
	return f.operand(method.Kids[0]).Is(value.TableKind)
}

func (w *World) writesReceiver(n *lang.Node) bool {
	return n.Kind == lang.Method && w.Builtin(n.Text).WritesReceiver(len(n.Kids)-1)
}

// methods lowers a chain of methods that write, as one write of the last result.
func (f *function) methods(n *lang.Node) {
	var chain []*lang.Node
	for ; f.pass.world.writesReceiver(n); n = n.Kids[0] {
		chain = append(chain, n)
	}
	p := f.place(n)
	if v := p.variable; fault.IsArrayModule(v.name) { // np.exp(x) must not create np
		f.pass.variables.read(v)
	}
	current := func() emit.Operand { return f.pass.variables.fetch(p) }
	for i, link := range slices.Backward(chain) {
		f.Node = link
		if i < len(chain)-1 && slices.ContainsFunc(link.Kids[1:], func(arg *lang.Node) bool { return mentions(arg, resolve.Root(n)) || f.calls(arg) }) {
			f.Unsupported("a chain of methods that reads its receiver")
		}
		result, ranged := f.methodResult(link, current)
		if ranged != nil {
			if len(chain) > 1 || p.mask != nil || p.picks != nil {
				f.Unsupported("a ranged method in a chain")
			}
			f.pass.known.learn(&p.variable.partlyWritten)
			p.part = ranged
		}
		if i == 0 {
			f.pass.variables.prepare(p, result)()
		} else if p.part != nil {
			f.RefuseUnless(p.mask == nil && p.picks == nil)
			result = f.pass.arrays.PartOf(f.pass.arrays.Fitted(result, p.part.Type, p.part.Dims))
		}
		current = func() emit.Operand { return result }
	}
}

// methodResult follows the method rule. It also gives the range of the receiver to write, if the form has one.
func (f *function) methodResult(n *lang.Node, receiver func() emit.Operand) (result emit.Operand, ranged *emit.Array) {
	b, args := f.pass.world.Builtin(n.Text), f.operands(n.Kids[1:])
	parameters, keywords := b.Signature().Parameters, keywordsOf(n.Kids[1:])
	k, given := len(parameters), len(args)
	arraysIn := func(count int) int {
		return len(slices.DeleteFunc(slices.Clone(args[:count]), func(x emit.Operand) bool { return !x.IsArray() }))
	}
	switch {
	case b.Method == builtin.InPlace, len(keywords) > 0, given == k-1, given < k-1 && parameters[given+1].Optional:
		return f.callBuiltin(b, append([]emit.Operand{receiver()}, args...), keywords), nil
	case given == k && arraysIn(k) > 0:
		return f.callBuiltin(b, args, nil), nil
	}
	own := k
	if given > k && given == k-1+arraysIn(k-1)+2 {
		own--
	}
	f.RefuseUnless(own < k || (given > k+2 && given == k+arraysIn(k)+2))
	sources, starts := args[:own], args[own:]
	ranged = f.pass.subscripts.FlatRange(receiver(), args[given-2], args[given-1])
	for i, x := range sources {
		if x.IsArray() {
			sources[i], starts = emit.Operand{Array: f.pass.subscripts.FlatRange(x, starts[0], args[given-1])}, starts[1:]
		}
	}
	if own < k {
		sources = append([]emit.Operand{{Array: ranged}}, sources...)
	}
	f.RefuseUnless(ranged.View != nil && ranged.View.Buffer.Changes)
	return f.callBuiltin(b, sources, nil), ranged
}

// isBeingWritten reports whether an array is a view of the one that the statement under way assigns to.
func (f *function) isBeingWritten(a *emit.Array) bool {
	n := f.pass.cursor.statement
	if a.View == nil || f.Domain != nil || n.Kind != lang.Assign || resolve.Root(n.Kids[0].Kids[0]) == "" {
		return false
	}
	s := f.variable(resolve.Root(n.Kids[0].Kids[0])).state.slot
	return s != nil && s.storage != asView && s.buffer == a.View.Buffer
}
