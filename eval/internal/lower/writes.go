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
	if n.Kind == lang.Name {
		return place{variable: f.variable(n.Text)}
	}
	f.RefuseUnless(n.Kind == lang.Index)
	p := f.place(n.Kids[0])
	if p.part == nil {
		f.pass.known.learn(&p.variable.partlyWritten)
		p.part = f.pass.arrays.Compact(f.pass.variables.read(p.variable))
	}
	subscripts := f.operands(n.Kids[1:])
	f.RefuseUnless(p.mask == nil && p.picks == nil)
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
		return vs.assign(p.variable, x)
	}
	var source *emit.Array
	var write func()
	switch t := p.part.Type; {
	case p.picks != nil:
		write = vs.subscripts.PrepareScatter(p.picks, vs.arrays.Fitted(x, t, p.picks.Dims))
	case p.mask == nil:
		source = vs.arrays.Fitted(x, t, p.part.Dims)
	case x.Array != nil && !vs.arrays.SameMask(p.mask, x.Array.Mask):
		vs.Unsupported("a write through a mask of values that another picked")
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
		x := f.operand(sources[0])
		f.pass.variables.prepare(f.place(targets[0]), x)()
	default:
		p := f.place(targets[0])
		old := f.pass.variables.fetch(p)
		f.pass.variables.prepare(p, f.pass.operators.Compute(f.Row(value.OperatorCode(n.Text)), old, f.operand(sources[0])))()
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
		values = f.pass.subscripts.Unpack(f.outcome(sources[0]), len(targets))
	}
	var writes []func()
	var written []*emit.Buffer // by the earlier targets
	for i, target := range targets {
		for _, earlier := range targets[:i] {
			name := resolve.Root(earlier)
			inSubscripts := target.Kind == lang.Index && (resolve.Root(target.Kids[0]) == "" || target.Kids[0].Kind != lang.Name ||
				f.calls(target) || slices.ContainsFunc(target.Kids[1:], func(n *lang.Node) bool { return mentions(n, name) }))
			if inSubscripts || (name == resolve.Root(target) && (earlier.Kind == lang.Name || target.Kind == lang.Name || f.Domain != nil)) {
				f.Unsupported("a target that depends on an earlier one")
			}
		}
		p := f.place(target)
		f.RefuseUnless(i == 0 || (p.mask == nil && p.picks == nil))
		if a := values[i].Array; a != nil && i > 0 && f.Domain == nil &&
			slices.ContainsFunc(slices.Concat(a.Aligned, a.Moved), func(read *emit.Array) bool { return slices.Contains(written, read.View.Buffer) }) {
			values[i].Array = f.pass.arrays.Copied(f.pass.arrays.Compact(values[i]))
		}
		writes = append(writes, f.pass.variables.prepare(p, values[i]))
		for _, s := range p.variable.slots {
			written = append(written, s.buffer)
		}
	}
	for _, write := range writes {
		write()
	}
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
		return f.pass.builtins.Call(b, append([]emit.Operand{receiver()}, args...), keywords), nil
	case given == k && arraysIn(k) > 0:
		return f.pass.builtins.Call(b, args, nil), nil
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
	return f.pass.builtins.Call(b, sources, nil), ranged
}

// isBeingWritten reports whether an array is a view of the one that the statement under way assigns to.
func (f *function) isBeingWritten(a *emit.Array) bool {
	n := f.pass.cursor.statement
	if a.View == nil || f.Domain != nil || n.Kind != lang.Assign || resolve.Root(n.Kids[0].Kids[0]) == "" {
		return false
	}
	s := f.pass.variables.states[f.variable(resolve.Root(n.Kids[0].Kids[0]))].slot
	return s != nil && s.storage != asView && s.buffer == a.View.Buffer
}
