// Package resolve binds each name of a statement to its storage, and says what each loop and function
// reads, writes, carries and captures. It sees only syntax trees: no value, device or built-in.
package resolve

import "github.com/clrepl/clrepl/lang"

// Names is what is known of the names in one top-level statement.
type Names struct {
	Usage                 // of the whole statement
	Functions []*Function // in the order written

	functions    map[*lang.Node]*Function
	loops, tried map[*lang.Node]*Usage
}

// Function gives the scope of a Function or a Lambda.
func (n *Names) Function(node *lang.Node) *Function { return n.functions[node] }

// Loop gives the usage of a loop's body, with the condition if it is a while loop.
func (n *Names) Loop(node *lang.Node) *Usage { return n.loops[node] }

// Tried gives the usage of the first block of a try.
func (n *Names) Tried(node *lang.Node) *Usage { return n.tried[node] }

// Statement resolves a top-level statement. inPlace tells which nodes are methods that write their receiver.
func Statement(top lang.Statement, inPlace func(*lang.Node) bool) *Names {
	names := &Names{functions: map[*lang.Node]*Function{}, loops: map[*lang.Node]*Usage{}, tried: map[*lang.Node]*Usage{}}
	r := &resolver{top: top, inPlace: inPlace, names: names, regions: []*region{newRegion(&names.Usage)}}
	r.visit(top.Node)
	return names
}

// Root gives the variable that a target or receiver is, or is a part of, or else "".
func Root(n *lang.Node) string {
	for IsPart(n) {
		n = n.Kids[0]
	}
	if n.Kind != lang.Name {
		return ""
	}
	return n.Text
}

// AssignedNames gives the targets of an assignment with "=" that are plain names.
func AssignedNames(n *lang.Node) []string {
	if n.Kind != lang.Assign || n.Text != "" {
		return nil
	}
	var names []string
	for _, target := range n.Kids[0].Kids {
		if target.Kind == lang.Name {
			names = append(names, target.Text)
		}
	}
	return names
}

// IsPart reports whether a node picks part of its first kid, by subscripts or by a name.
func IsPart(n *lang.Node) bool { return n.Kind == lang.Index || n.Kind == lang.Field }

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
		r.block(n)
	case lang.For:
		r.visit(n.Kids[0])
		for _, name := range n.LoopVariables() {
			r.write(name, true)
		}
		r.loop(n, func() { r.block(n.Kids[1], n.LoopVariables()...) })
	case lang.Try:
		r.names.tried[n] = r.region(func() { r.block(n.Kids[0]) })
		r.write(n.Text, true)
		r.block(n.Kids[1], n.Text)
	case lang.Broken:
		for _, kid := range n.Kids {
			r.write(kid.Text, true)
		}
		r.visitAll(n.Kids)
	case lang.While:
		r.loop(n, func() { r.visitAll(n.Kids) })
	case lang.Function:
		f := r.definition(n)
		r.write(n.Text, true)
		r.capture(&f.Free)
	case lang.Lambda:
		f := r.definition(n)
		r.useFree(f) // it is most often called at once
		r.capture(&f.Free)
	case lang.Comprehension:
		r.visit(n.Kids[0])
		f := r.definition(n.Kids[1])
		f.IsClause = true
		r.useFree(f)
		if f.Defines {
			r.capture(&f.Captures)
		}
	default:
		if r.inPlace(n) {
			r.write(Root(n.Kids[0]), false)
		}
		if n.Kind == lang.Call && n.Kids[0].Kind == lang.Name {
			r.call(n.Kids[0].Text)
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

func (r *resolver) call(name string) {
	for _, region := range r.regions {
		region.Calls.add(name)
	}
}

// useFree counts what a function takes from around it as used here.
func (r *resolver) useFree(f *Function) {
	for name := range f.Free.All() {
		r.read(name)
		if f.Calls.Has(name) {
			r.call(name)
		}
	}
}

// capture notes a function that may outlast the statement, and the names that it sees.
func (r *resolver) capture(names *Set) {
	for _, region := range r.regions {
		region.Defines = true
		for name := range names.All() {
			region.Captures.add(name)
		}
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
// given has the variables of a for loop, or of a catch.
func (r *resolver) block(n *lang.Node, given ...string) {
	before := make([]int, len(r.regions))
	for i, region := range r.regions {
		before[i] = region.replaced.Len()
	}
	for _, name := range given {
		r.replace(name)
	}
	r.visitAll(n.Kids)
	for i, region := range r.regions {
		region.replaced.truncate(before[i])
	}
}

// region gathers the usage of what visit visits.
func (r *resolver) region(visit func()) *Usage {
	usage := &Usage{}
	r.regions = append(r.regions, newRegion(usage))
	visit()
	r.regions = r.regions[:len(r.regions)-1]
	return usage
}

func (r *resolver) loop(n *lang.Node, visitIteration func()) {
	loop := r.region(visitIteration)
	r.names.loops[n] = loop
	for name := range loop.Writes.All() {
		if loop.LiveIn.Has(name) {
			loop.Carried.add(name)
		}
	}
}

func (r *resolver) definition(n *lang.Node) *Function {
	f := &Function{Node: n, Top: r.top, Names: r.names, Number: len(r.names.Functions), Parent: r.function}
	r.names.functions[n], r.names.Functions = f, append(r.names.Functions, f)
	inner := &resolver{top: r.top, inPlace: r.inPlace, names: r.names, function: f, regions: []*region{newRegion(&f.Usage)}}
	byName := false
	for _, p := range n.Kids[0].Kids {
		switch {
		case p.Kind != lang.Spread:
			f.declareParameter(p)
			if !byName {
				f.Positional++
			}
		case p.Text != "": // and not a bare *
			f.Rest = p
		}
		byName = byName || p.Kind == lang.Spread
	}
	if f.Rest != nil {
		f.declare(f.Rest.Text, true)
	}
	for _, p := range f.Parameters {
		inner.visitAll(p.Kids) // the default, if it has one
	}
	inner.visit(n.Kids[1])
	f.findFree()
	f.findLostWrites(r.inPlace)
	return f
}
