package lower

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/lower/emit"
	"github.com/clrepl/clrepl/eval/internal/nantrap"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/kernels/ir"
	"github.com/clrepl/clrepl/kernels/nest"
	"github.com/clrepl/clrepl/kernels/ops"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file has the NaN trap's guards: one after each operation of the script, for the elements that no where around it
// throws away. In an ordinary loop the interpreter then does the statement again, and has the last word.
//
// A kernel has to word the error itself. It also has to know of a where in a later statement, so the guards of a number
// that such a where mentions are put off until the variable is read.

// nanWatch is where a pass stands, for the trap.
type nanWatch struct {
	wanted   *emit.Operand // the bools that the wheres around the expression choose it by, or nil
	putOff   *[]nanGuard   // collects the guards of the statement, or nil
	isTested bool          // the expression is the condition of a where
	// element gives the subscripts of the element that a map is at.
	element func() []nest.Reg
}

// nanGuard is a guard that has yet to be placed.
type nanGuard struct {
	made    emit.Operand
	node    *lang.Node
	source  *lang.Source
	message emit.Message
}

func (f *function) trapsNaN() bool { return f.pass.world.Context.Trap != nil && !f.module.IsStd() }

// trapped gives the result of an operation, having guarded it.
func (f *function) trapped(name string, kind nantrap.Kind, args []emit.Operand, result emit.Operand) emit.Operand {
	o := f.pass.operators
	if !f.trapsNaN() || kind == nantrap.Choice || (!o.CanBeNaN(result) && result.Parts == nil) {
		return result
	}
	if a := result.Array; a != nil && a.Mask == nil && a.Cost >= ops.VectorCost { // or each guard would compute it again
		result.Array = f.pass.arrays.Reusable(a)
	}
	g := nanGuard{node: f.Node, source: f.Source, message: f.nanMessage(name, args)}
	if kind == nantrap.Whole {
		g.made.Number = f.pass.numbers.NumberOf(f.Op(ops.And, o.HasNaN(result), f.Op(ops.Not, o.HasNaN(args...))))
	} else {
		g.made = o.MadeNaN(result, args)
	}
	f.guardNaN(g)
	return result
}

// trappedCall is that for a built-in. One that is given a function has the guards of that.
func (f *function) trappedCall(b *builtin.Builtin, args []emit.Operand, keywords []string, call func() emit.Operand) emit.Operand {
	if !f.trapsNaN() || b.GivesNaNForMissing(keywords) || slices.ContainsFunc(args, func(x emit.Operand) bool { return x.Is(value.FunctionKind) }) {
		return call()
	}
	kind, given := nantrap.Whole, slices.Clone(args)
	if len(keywords) == 0 && emit.AreNumeric(args) {
		kind = b.StepKind(len(args))
	}
	return f.trapped(b.Name, kind, given, call())
}

func (f *function) guardNaN(g nanGuard) {
	at, o := f.pass.cursor, f.pass.operators
	if at.wanted != nil {
		g.made = o.Compute(f.Row(ops.And), g.made, *at.wanted)
	}
	if at.putOff != nil && g.made.Number != nil {
		*at.putOff = append(*at.putOff, g)
		return
	}
	holds := f.Op(ops.Not, o.Anywhere(g.made))
	node, source, inside, catcher := f.Node, f.Source, f.Inside, at.catcher
	f.Node, f.Source, f.Inside, at.catcher = g.node, g.source, nil, nil
	f.pass.guards.PlaceGuard(holds, &g.message)
	f.Node, f.Source, f.Inside, at.catcher = node, source, inside, catcher
}

// nanMessage words an operation and the iteration that it is in.
func (f *function) nanMessage(name string, args []emit.Operand) emit.Message {
	m := emit.Message{IsNaN: true}
	if !f.Diagnoses {
		return m
	}
	show := func(x nest.Reg) string {
		if len(m.Values) == len(f.pass.guards.shown) {
			return "..."
		}
		m.Values = append(m.Values, x)
		return "%s"
	}
	var operands, places []string
	for _, x := range args {
		switch {
		case x.Array != nil:
			operands = append(operands, "an array")
		case f.isShowable(x):
			operands = append(operands, show(x.Number.Value))
		default:
			operands = append(operands, "...")
		}
	}
	m.Format = nantrap.Written(strings.ReplaceAll(name, "%", "%%"), operands) + " makes a NaN"
	if element := f.pass.cursor.element; element != nil {
		for _, i := range element() {
			places = append(places, show(i))
		}
		m.Format += ", at index " + nantrap.IndexText(places)
	} else if counters := f.pass.guards.counters; len(counters) == 0 || counters[0].loop.syntax != f.pass.root.Node {
		m.Format += ", in iteration " + show(f.pass.program.index)
	}
	var counters []string
	for _, c := range f.pass.guards.counters {
		if slices.Contains(f.pass.cursor.loops, c.loop) && !c.loop.function.isStd() {
			counters = append(counters, c.loop.syntax.Text+" = "+show(c.value))
		}
	}
	m.Format += nantrap.CountersText(counters)
	return m
}

// argumentsOf lowers those of a call of a built-in.
func (f *function) argumentsOf(b *builtin.Builtin, nodes []*lang.Node) []emit.Operand {
	if !f.trapsNaN() {
		return f.operands(nodes)
	}
	at := f.pass.cursor
	outer := at.nanWatch
	defer func() { at.nanWatch = outer }()
	kind := b.StepKind(len(nodes))
	if kind == nantrap.Whole {
		at.wanted, at.putOff = nil, nil
	}
	if kind != nantrap.Choice || len(keywordsOf(nodes)) > 0 || slices.ContainsFunc(nodes, lang.IsSpread) {
		return f.operands(nodes)
	}
	at.isTested = true
	args := []emit.Operand{f.operand(nodes[0])}
	at.isTested = outer.isTested
	f.RefuseUnless(f.pass.numbers.TypeOf(args[0]) == ir.Bool)
	for i, chosen := range []emit.Operand{args[0], f.pass.operators.Unary("not", args[0])} {
		if outer.wanted != nil {
			chosen = f.pass.operators.Compute(f.Row(ops.And), chosen, *outer.wanted)
		}
		at.wanted = &chosen
		args = append(args, f.operand(nodes[1+i]))
	}
	return args
}

// assigned lowers the value of an assignment to one target.
func (f *function) assigned(target, source *lang.Node) emit.Operand {
	if !f.trapsNaN() || !f.InKernel || target.Kind != lang.Name {
		return f.operand(source)
	}
	at, guards := f.pass.cursor, []nanGuard{}
	outer := at.putOff
	defer func() { at.putOff = outer }()
	at.putOff = nil
	if f.feedsWhere(target.Text, map[string]bool{}) {
		at.putOff = &guards
	}
	x := f.operand(source)
	f.variable(target.Text).nanGuards = guards
	return x
}

// feedsWhere reports whether a where in the function mentions a variable, or one that is assigned from it.
func (f *function) feedsWhere(name string, seen map[string]bool) bool {
	body := f.pass.root.Node
	if f.depth > 0 {
		body = f.scope.Node
	}
	seen[name] = true
	return resolve.Contains(body, func(n *lang.Node) bool {
		if n.Kind == lang.Assign {
			target := n.Kids[0].Kids[0]
			return target.Kind == lang.Name && !seen[target.Text] && mentions(n.Kids[1], name) && f.feedsWhere(target.Text, seen)
		}
		return f.callsBuiltin(n, "where") && mentions(n, name)
	})
}

// guardRead places the guards that were put off when a variable was assigned.
func (f *function) guardRead(v *variable) {
	for _, g := range v.nanGuards {
		if !f.pass.cursor.isTested && f.Visible(g.made.Number.Value) {
			f.guardNaN(g)
		}
	}
}
