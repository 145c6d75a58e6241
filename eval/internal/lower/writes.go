package lower

import (
	"slices"

	"github.com/clrepl/clrepl/eval/internal/library"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// place is where an assignment or a method writes: a variable, or a part of its array.
type place struct {
	variable *variable
	part     *array // a view, which has no dims for one element; nil for the whole variable
	mask     *array // picks from part
	picks    *selection
}

func (f *function) place(n *lang.Node) place {
	if n.Kind == lang.Name {
		return place{variable: f.variable(n.Text)}
	}
	f.refuseUnless(n.Kind == lang.Index)
	p := f.place(n.Kids[0])
	if p.part == nil {
		f.pass.known.learn(&p.variable.partlyWritten)
		p.part = f.pass.arrays.array(f.pass.variables.read(p.variable))
	}
	subscripts := f.operands(n.Kids[1:])
	f.refuseUnless(p.mask == nil && p.picks == nil)
	p.mask = f.pass.subscripts.maskOf(p.part, subscripts)
	if p.mask != nil {
		return p
	}
	if slices.ContainsFunc(subscripts, operand.isArray) {
		p.picks = f.pass.subscripts.selection(p.part, subscripts)
	} else if cuts := f.pass.subscripts.cuts(p.part, subscripts); len(cuts) > 1 || cuts[0] != f.pass.arrays.all(p.part.dims[0]) {
		p.part = f.pass.arrays.sliced(p.part, cuts)
	}
	return p
}

func (vs *variables) fetch(p place) operand {
	switch {
	case p.part == nil:
		return vs.read(p.variable)
	case p.mask != nil:
		return operand{array: vs.subscripts.selected(p.part, []operand{{array: p.mask}})}
	case p.picks != nil:
		return operand{array: vs.subscripts.gathered(p.picks)}
	}
	return vs.arrays.partOf(p.part)
}

// fitted gives a value in the type and the dims of a part, or deoptimises where the interpreter would refuse it.
func (e *Arrays) fitted(x operand, t ir.Type, dims []nest.Reg) *array {
	if x.number != nil {
		from := e.Type(x.number.value)
		e.refuseUnless((t.IsComplex() || !from.IsComplex()) && (t != ir.Bool || from == ir.Bool))
		return e.filled(e.numbers.as(x.number, t), dims)
	}
	a := e.array(x)
	e.refuseUnless((t.IsComplex() || !a.typ.IsComplex()) && (t > ir.I64 || a.typ <= t) && a.rank() <= len(dims))
	for axis, size := range e.broadcast(dims, a.dims) {
		e.guard(e.Op(ops.Equal, size, dims[axis]))
	}
	return e.converted(e.stretched(a, dims), t)
}

// prepare guards all that a write needs, and gives what then does it.
func (vs *variables) prepare(p place, x operand) func() {
	if p.part == nil {
		return vs.assign(p.variable, x)
	}
	var source *array
	var write func()
	switch t := p.part.typ; {
	case p.picks != nil:
		write = vs.subscripts.prepareScatter(p.picks, vs.arrays.fitted(x, t, p.picks.dims))
	case p.mask == nil:
		source = vs.arrays.fitted(x, t, p.part.dims)
	case x.array != nil && !vs.arrays.sameMask(p.mask, x.array.mask):
		vs.unsupported("a write through a mask of values that another picked")
	default:
		if x.array != nil {
			unmasked := *x.array
			unmasked.mask, x.array = nil, &unmasked
		}
		source = vs.arrays.mapped(ops.Where, p.mask, vs.arrays.fitted(x, t, p.part.dims), p.part)
	}
	switch {
	case p.part.element:
		vs.refuseUnless(source != nil)
		return vs.assign(p.variable, operand{array: source})
	case source != nil:
		vs.refuseUnless(p.part.view != nil)
		write = vs.arrays.prepareCopy(p.part, source)
	}
	return func() {
		write()
		vs.forgetVariable(p.variable, false)
	}
}

// prepareScatter writes in order, so that of several values for one element the last stays.
func (e *Subscripts) prepareScatter(s *selection, values *array) func() {
	target := s.from.view
	e.refuseUnless(target != nil)
	if values.uses(target.buffer) {
		values = e.arrays.copied(values)
	}
	for i, indices := range s.indices {
		if indices.uses(target.buffer) {
			s.indices[i] = e.arrays.copied(indices)
		}
	}
	return func() {
		e.arrays.memory.overwrites(target.buffer)
		access := e.arrays.noteAccess(s.from, true)
		e.arrays.each(nest.InOrder, s.dims, func(index []nest.Reg) {
			e.arrays.store(access, target.buffer, e.position(target, s.source(index)), values.at(index), true)
		})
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
		f.pass.variables.prepare(p, f.pass.operators.apply(f.row(value.OperatorCode(n.Text)), old, f.operand(sources[0])))()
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
	var values []operand
	if len(sources) > 1 {
		values = f.operands(sources)
	} else {
		values = f.pass.subscripts.unpack(f.outcome(sources[0]), len(targets))
	}
	var writes []func()
	var written []*buffer // by the earlier targets
	for i, target := range targets {
		for _, earlier := range targets[:i] {
			name := resolve.Root(earlier)
			inSubscripts := target.Kind == lang.Index && (resolve.Root(target.Kids[0]) == "" || target.Kids[0].Kind != lang.Name ||
				f.calls(target) || slices.ContainsFunc(target.Kids[1:], func(n *lang.Node) bool { return mentions(n, name) }))
			if inSubscripts || (name == resolve.Root(target) && (earlier.Kind == lang.Name || target.Kind == lang.Name || f.domain != nil)) {
				f.unsupported("a target that depends on an earlier one")
			}
		}
		p := f.place(target)
		f.refuseUnless(i == 0 || (p.mask == nil && p.picks == nil))
		if a := values[i].array; a != nil && i > 0 && f.domain == nil &&
			slices.ContainsFunc(slices.Concat(a.aligned, a.moved), func(read *array) bool { return slices.Contains(written, read.view.buffer) }) {
			values[i].array = f.pass.arrays.copied(f.pass.arrays.array(values[i]))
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

func (e *Subscripts) unpack(x operand, count int) []operand {
	if x.parts != nil {
		e.refuseUnless(len(x.parts) == count)
		return x.parts
	}
	a := e.arrays.array(x)
	e.guard(e.Op(ops.Equal, a.dims[0], e.Int(int64(count))))
	values := make([]operand, count)
	for i := range values {
		values[i] = e.index(a, []operand{{number: e.numbers.integer(e.Int(int64(i)))}})
	}
	return values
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
	if v := p.variable; library.IsArrayModule(v.name) { // np.exp(x) must not create np
		f.pass.variables.read(v)
	}
	current := func() operand { return f.pass.variables.fetch(p) }
	for i, link := range slices.Backward(chain) {
		f.node = link
		if i < len(chain)-1 && slices.ContainsFunc(link.Kids[1:], func(arg *lang.Node) bool { return mentions(arg, resolve.Root(n)) || f.calls(arg) }) {
			f.unsupported("a chain of methods that reads its receiver")
		}
		result, ranged := f.methodResult(link, current)
		if ranged != nil {
			if len(chain) > 1 || p.mask != nil || p.picks != nil {
				f.unsupported("a ranged method in a chain")
			}
			f.pass.known.learn(&p.variable.partlyWritten)
			p.part = ranged
		}
		if i == 0 {
			f.pass.variables.prepare(p, result)()
		} else if p.part != nil {
			f.refuseUnless(p.mask == nil && p.picks == nil)
			result = f.pass.arrays.partOf(f.pass.arrays.fitted(result, p.part.typ, p.part.dims))
		}
		current = func() operand { return result }
	}
}

// methodResult follows the method rule. It also gives the range of the receiver to write, if the form has one.
func (f *function) methodResult(n *lang.Node, receiver func() operand) (result operand, ranged *array) {
	b, args := f.pass.world.Builtin(n.Text), f.operands(n.Kids[1:])
	parameters, keywords := b.Signature().Parameters, keywordsOf(n.Kids[1:])
	k, given := len(parameters), len(args)
	arraysIn := func(count int) int {
		return len(slices.DeleteFunc(slices.Clone(args[:count]), func(x operand) bool { return !x.isArray() }))
	}
	switch {
	case b.Method == library.InPlace, len(keywords) > 0, given == k-1, given < k-1 && parameters[given+1].Optional:
		return f.pass.builtins.callBuiltin(b, append([]operand{receiver()}, args...), keywords), nil
	case given == k && arraysIn(k) > 0:
		return f.pass.builtins.callBuiltin(b, args, nil), nil
	}
	own := k
	if given > k && given == k-1+arraysIn(k-1)+2 {
		own--
	}
	f.refuseUnless(own < k || (given > k+2 && given == k+arraysIn(k)+2))
	sources, starts := args[:own], args[own:]
	ranged = f.pass.subscripts.flatRange(receiver(), args[given-2], args[given-1])
	for i, x := range sources {
		if x.isArray() {
			sources[i], starts = operand{array: f.pass.subscripts.flatRange(x, starts[0], args[given-1])}, starts[1:]
		}
	}
	if own < k {
		sources = append([]operand{{array: ranged}}, sources...)
	}
	f.refuseUnless(ranged.view != nil && ranged.view.buffer.changes)
	return f.pass.builtins.callBuiltin(b, sources, nil), ranged
}

// flatRange is count elements in row-major order.
func (e *Subscripts) flatRange(x, start, count operand) *array {
	a := e.arrays.array(x)
	a = e.arrays.reshaped(a, []nest.Reg{e.size(a.dims)})
	first, length, limit := e.numbers.wholeNumber(start), e.numbers.wholeNumber(count), e.Op(ops.Add, a.dims[0], e.Int(1))
	e.guardBounds(e.Op(ops.Add, e.guardBounds(first, limit), e.guardBounds(length, limit)), limit)
	return e.arrays.sliced(a, []cut{{first: first, count: e.newLength(length), step: e.Int(1)}})
}

// isBeingWritten reports whether an array is a view of the one that the statement under way assigns to.
func (f *function) isBeingWritten(a *array) bool {
	n := f.pass.cursor.statement
	if a.view == nil || f.domain != nil || n.Kind != lang.Assign || resolve.Root(n.Kids[0].Kids[0]) == "" {
		return false
	}
	s := f.pass.variables.states[f.variable(resolve.Root(n.Kids[0].Kids[0]))].slot
	return s != nil && s.storage != asView && s.buffer == a.view.buffer
}
