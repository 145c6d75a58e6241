// Package resolve binds each name of a statement to its storage, and says what each loop and function
// reads, writes, carries and captures. It sees only syntax trees: no value, device or built-in.
package resolve

import "github.com/clrepl/clrepl/lang"

// Names is what is known of the names in one top-level statement.
type Names struct {
	Usage                 // of the whole statement
	Functions []*Function // in the order written

	functions map[*lang.Node]*Function
	loops     map[*lang.Node]*Usage
}

// Function gives the scope of an fn statement.
func (n *Names) Function(node *lang.Node) *Function { return n.functions[node] }

// Loop gives the usage of a loop's body, with the condition if it is a while loop.
func (n *Names) Loop(node *lang.Node) *Usage { return n.loops[node] }

// Statement resolves a top-level statement. inPlace tells which nodes are methods that write their receiver.
func Statement(top lang.Statement, inPlace func(*lang.Node) bool) *Names {
	names := &Names{functions: map[*lang.Node]*Function{}, loops: map[*lang.Node]*Usage{}}
	r := &resolver{top: top, inPlace: inPlace, names: names, regions: []*region{newRegion(&names.Usage)}}
	r.visit(top.Node)
	return names
}

// Root gives the variable that a target or receiver is, or is a part of, or else "".
func Root(n *lang.Node) string {
	for n.Kind == lang.Index {
		n = n.Kids[0]
	}
	if n.Kind != lang.Name {
		return ""
	}
	return n.Text
}

// resolver visits nodes in the order in which they are evaluated.
type resolver struct {
	top      lang.Statement
	inPlace  func(*lang.Node) bool
	names    *Names
	function *Function // nil at the top level
	regions  []*region // the function or statement, then each loop around the node
}

func (r *resolver) visit(n *lang.Node) {
	if n == nil {
		return
	}
	switch n.Kind {
	case lang.Name:
		r.read(n.Text)
	case lang.Assign:
		r.assignment(n)
	case lang.Block:
		r.block(n, "")
	case lang.For:
		r.visit(n.Kids[0])
		r.write(n.Text, true)
		r.loop(n, func() { r.block(n.Kids[1], n.Text) })
	case lang.While:
		r.loop(n, func() { r.visitAll(n.Kids) })
	case lang.Function:
		r.definition(n)
	default:
		if r.inPlace(n) {
			r.write(Root(n.Kids[0]), false)
		}
		if n.Kind == lang.Call && n.Kids[0].Kind == lang.Name {
			for _, region := range r.regions {
				region.Calls.add(n.Kids[0].Text)
			}
		}
		r.visitAll(n.Kids)
	}
}

func (r *resolver) visitAll(nodes []*lang.Node) {
	for _, n := range nodes {
		r.visit(n)
	}
}

func (r *resolver) read(name string) {
	for _, region := range r.regions {
		region.read(name)
	}
}

// write notes an assignment to a name if whole is set, and else a write to part of it or by a method.
func (r *resolver) write(name string, whole bool) {
	if name == "" {
		return
	}
	if r.function != nil {
		r.function.declare(name, whole)
	}
	for _, region := range r.regions {
		region.Writes.add(name)
	}
}

// replace notes that from here on a read of the name cannot see the value that it had before.
func (r *resolver) replace(name string) {
	for _, region := range r.regions {
		region.replaced.add(name)
	}
}

func (r *resolver) assignment(n *lang.Node) {
	r.visit(n.Kids[1])
	for _, target := range n.Kids[0].Kids {
		r.write(Root(target), target.Kind == lang.Name)
		if n.Text == "" && target.Kind == lang.Name {
			r.replace(target.Text)
		} else {
			r.visit(target)
		}
	}
}

// block visits statements that may not run, so what they replace counts only until their end.
// counter is the variable of a for loop, or "".
func (r *resolver) block(n *lang.Node, counter string) {
	before := make([]int, len(r.regions))
	for i, region := range r.regions {
		before[i] = region.replaced.Len()
	}
	if counter != "" {
		r.replace(counter)
	}
	r.visitAll(n.Kids)
	for i, region := range r.regions {
		region.replaced.truncate(before[i])
	}
}

func (r *resolver) loop(n *lang.Node, visitIteration func()) {
	loop := newRegion(&Usage{})
	r.names.loops[n], r.regions = loop.Usage, append(r.regions, loop)
	visitIteration()
	r.regions = r.regions[:len(r.regions)-1]
	for name := range loop.Writes.All() {
		if loop.LiveIn.Has(name) {
			loop.Carried.add(name)
		}
	}
}

func (r *resolver) definition(n *lang.Node) {
	f := &Function{Node: n, Top: r.top, Names: r.names, Number: len(r.names.Functions), Parent: r.function}
	r.names.functions[n], r.names.Functions = f, append(r.names.Functions, f)
	inner := &resolver{top: r.top, inPlace: r.inPlace, names: r.names, function: f, regions: []*region{newRegion(&f.Usage)}}
	parameters := n.Kids[0].Kids
	for _, p := range parameters {
		f.declare(p.Text, true)
	}
	for _, p := range parameters {
		inner.visitAll(p.Kids) // the default, if it has one
	}
	inner.visit(n.Kids[1])
	f.findFree()
	f.findLostWrites(r.inPlace)

	r.write(n.Text, true)
	for _, region := range r.regions {
		region.Defines = true
		for name := range f.Free.All() {
			region.Captures.add(name)
		}
	}
}
