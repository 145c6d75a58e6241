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

func (l *lowerer) place(n *lang.Node) place {
	if n.Kind == lang.Name {
		return place{variable: l.variable(n.Text)}
	}
	l.refuseUnless(n.Kind == lang.Index)
	p := l.place(n.Kids[0])
	if p.part == nil {
		l.learn(&p.variable.partlyWritten)
		p.part = l.array(l.read(p.variable))
	}
	subscripts := l.operands(n.Kids[1:])
	l.refuseUnless(p.mask == nil && p.picks == nil)
	p.mask = l.maskOf(p.part, subscripts)
	if p.mask != nil {
		return p
	}
	if slices.ContainsFunc(subscripts, operand.isArray) {
		p.picks = l.selection(p.part, subscripts)
	} else if cuts := l.cuts(p.part, subscripts); len(cuts) > 1 || cuts[0] != l.all(p.part.dims[0]) {
		p.part = l.sliced(p.part, cuts)
	}
	return p
}

func (l *lowerer) fetch(p place) operand {
	switch {
	case p.part == nil:
		return l.read(p.variable)
	case p.mask != nil:
		return operand{array: l.selected(p.part, []operand{{array: p.mask}})}
	case p.picks != nil:
		return operand{array: l.gathered(p.picks)}
	}
	return l.partOf(p.part)
}

// fitted gives a value in the type and the dims of a part, or deoptimises where the interpreter would refuse it.
func (l *lowerer) fitted(x operand, t ir.Type, dims []nest.Reg) *array {
	if x.number != nil {
		from := l.Type(x.number.value)
		l.refuseUnless((t.IsComplex() || !from.IsComplex()) && (t != ir.Bool || from == ir.Bool))
		return l.filled(l.as(x.number, t), dims)
	}
	a := l.array(x)
	l.refuseUnless((t.IsComplex() || !a.typ.IsComplex()) && (t > ir.I64 || a.typ <= t) && a.rank() <= len(dims))
	for axis, size := range l.broadcast(dims, a.dims) {
		l.guard(l.Op(ops.Equal, size, dims[axis]))
	}
	return l.converted(l.stretched(a, dims), t)
}

// prepare guards all that a write needs, and gives what then does it.
func (l *lowerer) prepare(p place, x operand) func() {
	if p.part == nil {
		return l.assign(p.variable, x)
	}
	var source *array
	var write func()
	switch t := p.part.typ; {
	case p.picks != nil:
		write = l.prepareScatter(p.picks, l.fitted(x, t, p.picks.dims))
	case p.mask == nil:
		source = l.fitted(x, t, p.part.dims)
	case x.array != nil && !l.sameMask(p.mask, x.array.mask):
		l.unsupported("a write through a mask of values that another picked")
	default:
		if x.array != nil {
			unmasked := *x.array
			unmasked.mask, x.array = nil, &unmasked
		}
		source = l.mapped(ops.Where, p.mask, l.fitted(x, t, p.part.dims), p.part)
	}
	switch {
	case p.part.element:
		l.refuseUnless(source != nil)
		return l.assign(p.variable, operand{array: source})
	case source != nil:
		l.refuseUnless(p.part.view != nil)
		write = l.prepareCopy(p.part, source)
	}
	return func() {
		write()
		l.forgetVariable(p.variable, false)
	}
}

// prepareScatter writes in order, so that of several values for one element the last stays.
func (l *lowerer) prepareScatter(s *selection, values *array) func() {
	target := s.from.view
	l.refuseUnless(target != nil)
	if values.uses(target.buffer) {
		values = l.copied(values)
	}
	for i, indices := range s.indices {
		if indices.uses(target.buffer) {
			s.indices[i] = l.copied(indices)
		}
	}
	return func() {
		l.overwrites(target.buffer)
		access := l.noteAccess(s.from, true)
		l.each(nest.InOrder, s.dims, func(index []nest.Reg) {
			l.store(access, target.buffer, touch{position: l.position(target, s.source(index)), value: values.at(index), repeats: true})
		})
	}
}

func (l *lowerer) assignment(n *lang.Node) {
	targets, sources := n.Kids[0].Kids, n.Kids[1].Kids
	switch {
	case len(targets) > 1:
		l.assignSeveral(targets, sources)
	case n.Text == "":
		x := l.operand(sources[0])
		l.prepare(l.place(targets[0]), x)()
	default:
		p := l.place(targets[0])
		old := l.fetch(p)
		l.prepare(p, l.apply(l.row(value.OperatorCode(n.Text)), old, l.operand(sources[0])))()
	}
}

func mentions(n *lang.Node, name string) bool {
	return resolve.Contains(n, func(inner *lang.Node) bool { return inner.Kind == lang.Name && inner.Text == name })
}

// calls reports whether an expression calls a function of the script, which may read any variable outside it.
func (l *lowerer) calls(n *lang.Node) bool {
	return resolve.Contains(n, func(inner *lang.Node) bool {
		return inner.Kind == lang.Call && (inner.Kids[0].Kind != lang.Name || l.callee(inner.Kids[0]).builtin == nil)
	})
}

// assignSeveral works out and guards everything before it writes anything.
func (l *lowerer) assignSeveral(targets, sources []*lang.Node) {
	var values []operand
	if len(sources) > 1 {
		values = l.operands(sources)
	} else {
		values = l.unpack(l.outcome(sources[0]), len(targets))
	}
	var writes []func()
	var written []*buffer // by the earlier targets
	for i, target := range targets {
		for _, earlier := range targets[:i] {
			name := resolve.Root(earlier)
			inSubscripts := target.Kind == lang.Index && (resolve.Root(target.Kids[0]) == "" || target.Kids[0].Kind != lang.Name ||
				l.calls(target) || slices.ContainsFunc(target.Kids[1:], func(n *lang.Node) bool { return mentions(n, name) }))
			if inSubscripts || (name == resolve.Root(target) && (earlier.Kind == lang.Name || target.Kind == lang.Name || l.domain != nil)) {
				l.unsupported("a target that depends on an earlier one")
			}
		}
		p := l.place(target)
		l.refuseUnless(i == 0 || (p.mask == nil && p.picks == nil))
		if a := values[i].array; a != nil && i > 0 && l.domain == nil &&
			slices.ContainsFunc(slices.Concat(a.aligned, a.moved), func(read *array) bool { return slices.Contains(written, read.view.buffer) }) {
			values[i].array = l.copied(l.array(values[i]))
		}
		writes = append(writes, l.prepare(p, values[i]))
		for _, s := range p.variable.slots {
			written = append(written, s.buffer)
		}
	}
	for _, write := range writes {
		write()
	}
}

func (l *lowerer) unpack(x operand, count int) []operand {
	if x.parts != nil {
		l.refuseUnless(len(x.parts) == count)
		return x.parts
	}
	a := l.array(x)
	l.guard(l.Op(ops.Equal, a.dims[0], l.Int(int64(count))))
	values := make([]operand, count)
	for i := range values {
		values[i] = l.index(a, []operand{{number: l.integer(l.Int(int64(i)))}})
	}
	return values
}

func (l *lowerer) writesReceiver(n *lang.Node) bool {
	return n.Kind == lang.Method && l.Builtin(n.Text).WritesReceiver(len(n.Kids)-1)
}

// methods lowers a chain of methods that write, as one write of the last result.
func (l *lowerer) methods(n *lang.Node) {
	var chain []*lang.Node
	for ; l.writesReceiver(n); n = n.Kids[0] {
		chain = append(chain, n)
	}
	p := l.place(n)
	if v := p.variable; library.IsArrayModule(v.name) { // np.exp(x) must not create np
		l.read(v)
	}
	current := func() operand { return l.fetch(p) }
	for i, link := range slices.Backward(chain) {
		l.node = link
		if i < len(chain)-1 && slices.ContainsFunc(link.Kids[1:], func(arg *lang.Node) bool { return mentions(arg, resolve.Root(n)) || l.calls(arg) }) {
			l.unsupported("a chain of methods that reads its receiver")
		}
		result, ranged := l.methodResult(link, current)
		if ranged != nil {
			if len(chain) > 1 || p.mask != nil || p.picks != nil {
				l.unsupported("a ranged method in a chain")
			}
			l.learn(&p.variable.partlyWritten)
			p.part = ranged
		}
		if i == 0 {
			l.prepare(p, result)()
		} else if p.part != nil {
			l.refuseUnless(p.mask == nil && p.picks == nil)
			result = l.partOf(l.fitted(result, p.part.typ, p.part.dims))
		}
		current = func() operand { return result }
	}
}

// methodResult follows the method rule. It also gives the range of the receiver to write, if the form has one.
func (l *lowerer) methodResult(n *lang.Node, receiver func() operand) (result operand, ranged *array) {
	b, args := l.Builtin(n.Text), l.operands(n.Kids[1:])
	parameters, keywords := b.Signature().Parameters, keywordsOf(n.Kids[1:])
	k, given := len(parameters), len(args)
	arraysIn := func(count int) int {
		return len(slices.DeleteFunc(slices.Clone(args[:count]), func(x operand) bool { return !x.isArray() }))
	}
	switch {
	case b.Method == library.InPlace, len(keywords) > 0, given == k-1, given < k-1 && parameters[given+1].Optional:
		return l.callBuiltin(b, append([]operand{receiver()}, args...), keywords), nil
	case given == k && arraysIn(k) > 0:
		return l.callBuiltin(b, args, nil), nil
	}
	own := k
	if given > k && given == k-1+arraysIn(k-1)+2 {
		own--
	}
	l.refuseUnless(own < k || (given > k+2 && given == k+arraysIn(k)+2))
	sources, starts := args[:own], args[own:]
	ranged = l.flatRange(receiver(), args[given-2], args[given-1])
	for i, x := range sources {
		if x.isArray() {
			sources[i], starts = operand{array: l.flatRange(x, starts[0], args[given-1])}, starts[1:]
		}
	}
	if own < k {
		sources = append([]operand{{array: ranged}}, sources...)
	}
	l.refuseUnless(ranged.view != nil && ranged.view.buffer.changes)
	return l.callBuiltin(b, sources, nil), ranged
}

// flatRange is count elements in row-major order.
func (l *lowerer) flatRange(x, start, count operand) *array {
	a := l.array(x)
	a = l.reshaped(a, []nest.Reg{l.size(a.dims)})
	first, length, limit := l.wholeNumber(start), l.wholeNumber(count), l.Op(ops.Add, a.dims[0], l.Int(1))
	l.guardBounds(l.Op(ops.Add, l.guardBounds(first, limit), l.guardBounds(length, limit)), limit)
	return l.sliced(a, []cut{{first: first, count: l.newLength(length), step: l.Int(1)}})
}

// isBeingWritten reports whether an array is a view of the one that the statement under way assigns to.
func (l *lowerer) isBeingWritten(a *array) bool {
	n := l.site.statement
	if a.view == nil || l.domain != nil || n.Kind != lang.Assign || resolve.Root(n.Kids[0].Kids[0]) == "" {
		return false
	}
	s := l.states[l.variable(resolve.Root(n.Kids[0].Kids[0]))].slot
	return s != nil && s.storage != asView && s.buffer == a.view.buffer
}
