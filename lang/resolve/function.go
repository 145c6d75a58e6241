package resolve

import (
	"slices"

	"github.com/clrepl/clrepl/lang"
)

// Function is a function, with or without a name, and the scope of its body.
type Function struct {
	Usage
	Node   *lang.Node
	Top    lang.Statement // that it stands in, from which it can be compiled again
	Names  *Names         // of Top
	Number int            // among the functions of Top, in the order written
	Parent *Function      // nil at the top level

	// IsClause is set if it is the "for" of a comprehension, which only that calls.
	IsClause bool

	Parameters []*lang.Node // but for Rest
	Rest       *lang.Node   // the one that takes the remaining arguments, or nil
	Positional int          // how many stand before Rest, or before a *

	// Locals are its Parameters, then Rest, then each name that it writes. A name's index is its slot in a frame.
	Locals Set
	// Free are the names that it, or a function inside it, may look up in the scopes around it.
	Free Set

	// LostWrites are the writes to parameters that nothing reads afterwards, the last for each.
	LostWrites []*lang.Node

	assigned Set // the Locals that are not tentative
}

func (f *Function) declare(name string, assigned bool) {
	f.Locals.add(name)
	if assigned {
		f.assigned.add(name)
	}
}

// declareParameter gives each its own slot, as a comprehension may have _ several times.
func (f *Function) declareParameter(p *lang.Node) {
	name := p.Text
	for f.Locals.Has(name) {
		name += " "
	}
	f.declare(name, true)
	f.Parameters = append(f.Parameters, p)
}

// findFree counts a called name even if it is local, because a call passes over variables that hold no function.
func (f *Function) findFree() {
	for name := range f.Reads.All() {
		if !f.assigned.Has(name) || f.Calls.Has(name) {
			f.Free.add(name)
		}
	}
	for name := range f.Captures.All() {
		f.Free.add(name)
	}
}

// Binding is the slot of a local variable, in the frame Depth levels out from the one that names it.
type Binding struct {
	Depth, Slot int
	// Tentative is set for a name that the function changes in place but never assigns. It becomes local
	// if the write creates it, as out.tanh(x) does, and means the outer variable until then.
	Tentative bool
}

// Bind lists the local variables of that name that the function's body can see, nearest first.
// Behind them all is the global one. A nil function is the top level, which has no locals.
func (f *Function) Bind(name string) []Binding {
	var bindings []Binding
	for depth := 0; f != nil; f, depth = f.Parent, depth+1 {
		if slot, local := f.Locals.Index(name); local {
			bindings = append(bindings, Binding{Depth: depth, Slot: slot, Tentative: !f.assigned.Has(name)})
		}
	}
	return bindings
}

// ReadsAfter reports whether the value that a loop of the function leaves in a variable may be read.
// A nil function is the top level, where any may.
func (f *Function) ReadsAfter(loop *lang.Node, name string) bool {
	if f == nil || f.Captures.Has(name) || f.Names.Loop(loop).LiveIn.Has(name) {
		return true
	}
	var reads func(n *lang.Node) bool
	reads = func(n *lang.Node) bool {
		switch usage := f.Names.Loop(n); {
		case n == nil || n == loop || n.Kind == lang.Function:
			return n == loop && n.Kind == lang.For && reads(n.Kids[0])
		case n.Kind == lang.Name:
			return n.Text == name
		case n.Kind == lang.Assign && n.Text == "":
			return reads(n.Kids[1]) || slices.ContainsFunc(n.Kids[0].Kids, func(target *lang.Node) bool { return target.Kind != lang.Name && reads(target) })
		case usage != nil && !usage.LiveIn.Has(name) && !Contains(n, func(inner *lang.Node) bool { return inner == loop }):
			return n.Kind == lang.For && reads(n.Kids[0])
		}
		return slices.ContainsFunc(n.Kids, reads)
	}
	return reads(f.Node.Kids[1])
}

// Contains reports whether a node, or one below it, passes a test.
func Contains(n *lang.Node, test func(*lang.Node) bool) bool {
	return n != nil && (test(n) || slices.ContainsFunc(n.Kids, func(kid *lang.Node) bool { return Contains(kid, test) }))
}

// ContainsOwn is Contains, but for what stands in the functions and comprehensions that are written there.
func ContainsOwn(n *lang.Node, test func(*lang.Node) bool) bool {
	return n != nil && (test(n) || (n.Kind != lang.Function && n.Kind != lang.Lambda &&
		slices.ContainsFunc(n.Kids, func(kid *lang.Node) bool { return ContainsOwn(kid, test) })))
}

// IsParallel reports whether a node is a parallel for.
func IsParallel(n *lang.Node) bool { return n.Kind == lang.For && n.Value != 0 }

// IsUnchecked reports whether it is one that has opted out of the check for races.
func IsUnchecked(n *lang.Node) bool { return n.Kind == lang.For && n.Value == 2 }

// GivesUp gives the call that is a statement's whole value, and then each call that is the first argument of the one before,
// as in y = f(g(y)). It also tells the names whose present values are not needed after the statement: those that it assigns,
// and the function's own that nothing later mentions. A nil function is the top level.
func (f *Function) GivesUp(statement *lang.Node) (calls []*lang.Node, gone func(name string) bool) {
	var targets, values []*lang.Node
	switch {
	case statement.Kind == lang.Assign && statement.Text == "":
		targets, values = statement.Kids[0].Kids, statement.Kids[1].Kids
	case statement.Kind == lang.Return:
		values = statement.Kids
	}
	if len(values) != 1 || values[0].Kind != lang.Call || slices.ContainsFunc(targets, func(n *lang.Node) bool { return n.Kind != lang.Name }) {
		return nil, nil
	}
	for n := values[0]; n.Kind == lang.Call; n = n.Kids[1] {
		calls = append(calls, n)
		if len(n.Kids) == 1 {
			break
		}
	}
	return calls, func(name string) bool {
		if slices.ContainsFunc(targets, func(n *lang.Node) bool { return n.Text == name }) {
			return true
		}
		return f != nil && f.assigned.Has(name) && !f.Captures.Has(name) && (statement.Kind == lang.Return || !f.mentionsAfter(statement, name))
	}
}

// mentionsAfter counts a loop around the statement as a mention.
func (f *Function) mentionsAfter(statement *lang.Node, name string) bool {
	isStatement := func(n *lang.Node) bool { return n == statement }
	passed := false
	var visit func(n *lang.Node) bool
	visit = func(n *lang.Node) bool {
		switch {
		case n == nil || n == statement:
			passed = passed || n != nil
			return false
		case n.Kind == lang.For || n.Kind == lang.While:
			if !passed && Contains(n, isStatement) {
				return true
			}
		}
		return (passed && n.Kind == lang.Name && n.Text == name) || slices.ContainsFunc(n.Kids, visit)
	}
	return visit(f.Node.Kids[1])
}

// AsFunction gives a function with no body, which sees the variables that a loop may read from before an iteration.
func (u *Usage) AsFunction() *Function {
	f := &Function{}
	for _, name := range slices.Concat(u.LiveIn.names, u.Captures.names) {
		f.Free.add(name)
	}
	return f
}
