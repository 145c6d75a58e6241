package lint

import (
	"slices"
	"strings"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/fault"
	"github.com/clrepl/clrepl/lang"
	"github.com/clrepl/clrepl/lang/resolve"
)

// This file is the first pass. It visits nodes in the order in which they are evaluated.

// use is a Name that is read, a Call, a Method or a Field, for the second pass.
type use struct {
	node   *lang.Node
	place  place
	member string // of a Name: the last name of a chain such as np.linalg.solve that starts with it
}

// at gives the place its moment.
func (c *check) at(p place) place {
	c.now++
	p.now = c.now
	p.mayWait = p.mayWait || p.loop != nil && p.loop.mayJump
	return p
}

func (c *check) noteUse(n *lang.Node, p place, member string) {
	if v := p.scope.variables[n.Text]; n.Kind == lang.Name && v != nil && v.first != never {
		return // as most reads are, it is plainly right
	}
	c.uses = append(c.uses, use{n, c.at(p), member})
}

// assign notes a new value of a variable. The value's node is nil if nothing is known of it.
func (c *check) assign(name string, value *lang.Node, p place) *assignment {
	a, v := &assignment{place: c.at(p), value: value}, p.scope.variable(name)
	v.first, v.assignments = min(v.first, a.place.now), append(v.assignments, a)
	return a
}

// noteFirstValue is for code that may give a variable a value, which is no function, if it has none.
func (c *check) noteFirstValue(name string, p place) {
	if p.scope.variable(name).first == never {
		c.assign(name, nil, p.optional()).meanings = []meaning{{kind: plain}}
	}
}

// assumeAssigned is for a name that text with a syntax error may have been meant to assign, at any time.
func (c *check) assumeAssigned(name string, p place) {
	c.assign(name, nil, p.optional())
	p.scope.variable(name).first = 0
}

func (c *check) visitAll(nodes []*lang.Node, p place) {
	for _, n := range nodes {
		if n != nil && n.Kind >= lang.Name {
			c.visit(n, p)
		}
	}
}

func (c *check) visit(n *lang.Node, p place) {
	switch n.Kind {
	case lang.Name, lang.Field, lang.Method:
		c.visitChain(n, p, "")
	case lang.Call:
		c.visitCall(n, p)
	case lang.Assign:
		c.visitAssignment(n, p)
	case lang.Binary:
		c.visitBinary(n, p)
	case lang.If, lang.Conditional:
		c.visit(n.Kids[0], p)
		c.visitAll(n.Kids[1:], p.guarded())
	case lang.While, lang.For:
		c.visitLoop(n, p)
	case lang.Continue:
		if p.loop != nil {
			p.loop.mayJump = true
		}
	case lang.Try:
		tried := p.optional()
		tried.isTried = true
		c.visit(n.Kids[0], tried)
		if n.Text != "" {
			c.assign(n.Text, nil, p.optional())
		}
		c.visit(n.Kids[1], p.guarded())
	case lang.Function:
		c.assign(n.Text, n, p)
		c.visitFunction(n, p, false)
	case lang.Lambda:
		c.visitFunction(n, p, false)
	case lang.Comprehension:
		c.visit(n.Kids[0], p)
		c.visitFunction(n.Kids[1], p, true)
	case lang.Broken:
		c.visitBroken(n, p)
	default:
		c.visitAll(n.Kids, p)
	}
}

func (c *check) visitBinary(n *lang.Node, p place) {
	c.visit(n.Kids[0], p)
	if n.Text == "and" || n.Text == "or" {
		p = p.guarded()
	}
	c.visit(n.Kids[1], p)
	// R's x <- 1 is one fault, and not another for each later use of x.
	if n.Kids[0].Kind == lang.Name && strings.HasPrefix(p.file.source.Text[n.Offset:], "<-") {
		c.noteFirstValue(n.Kids[0].Text, p)
	}
}

// visitChain visits a name, and the fields and methods after it. member is the last of those that have been passed, or "".
func (c *check) visitChain(n *lang.Node, p place, member string) {
	switch {
	case n.Kind == lang.Name:
		c.noteUse(n, p, member)
		if n.Text == c.library.Include.Name && c.callsBuiltin(n, p) { // it may be called by another name
			c.noteUnseen(p)
		}
		return
	case n.Kind != lang.Field && n.Kind != lang.Method:
		c.visit(n, p)
		return
	case member == "":
		member = n.Text
	}
	receiver := n.Kids[0]
	if c.mayCreateReceiver(n) {
		c.visitAll(n.Kids[1:], p)
		c.noteFirstValue(receiver.Text, p)
	} else {
		c.visitChain(receiver, p, member)
		c.visitAll(n.Kids[1:], p)
	}
	c.noteUse(n, p, "")
}

// mayCreateReceiver reports whether a node may be a method in the form "from sources", as out.tanh(x) is.
func (c *check) mayCreateReceiver(n *lang.Node) bool {
	if !c.library.WritesReceiver(n) || n.Kids[0].Kind != lang.Name {
		return false
	}
	b, call := c.library.Find(n.Text), argumentsOf(n.Kids[1:])
	fits := call.spreads || call.unnamed == len(b.Signature().Parameters)
	return b.Method == builtin.Elementwise && fits && call.keywords == nil && !fault.IsArrayModule(n.Kids[0].Text)
}

func (c *check) visitCall(n *lang.Node, p place) {
	if n.Kids[0].Kind != lang.Name {
		c.visit(n.Kids[0], p)
	}
	c.visitAll(n.Kids[1:], p)
	c.noteUse(n, p, "")
	c.followCall(n, c.at(p))
}

func (c *check) visitAssignment(n *lang.Node, p place) {
	targets, values := n.Kids[0].Kids, n.Kids[1].Kids
	c.visitAll(values, p)
	for _, target := range targets {
		switch {
		case target.Kind != lang.Name:
			c.visitPart(target, p)
		case n.Text != "": // it needs a value already, so it is not the first
			c.visit(target, p)
			v := p.scope.variable(target.Text)
			v.assignments = append(v.assignments, &assignment{place: c.at(p), meanings: []meaning{{kind: plain}}})
		case len(targets) == 1:
			c.assign(target.Text, values[0], p)
		default:
			c.assign(target.Text, nil, p)
		}
	}
}

// visitPart visits a target such as v[i] or t.rate, whose last field may be a new one.
func (c *check) visitPart(target *lang.Node, p place) {
	v := p.scope.variable(resolve.Root(target))
	v.isWritten = true
	if target.Kind == lang.Field {
		v.getsFields = true
		c.visitChain(target.Kids[0], p, target.Text)
	} else {
		c.visit(target, p)
	}
}

func (c *check) visitLoop(n *lang.Node, p place) {
	if n.Kind == lang.For {
		c.visit(n.Kids[0], p)
	}
	inner := p.optional()
	if p.loop == nil {
		inner.loop = &loop{end: never - 1}
		defer func() { inner.loop.end = c.now }()
	}
	if n.Kind == lang.While {
		c.visit(n.Kids[0], inner)
	}
	for _, name := range n.LoopVariables() {
		c.assign(name, nil, inner)
	}
	c.visit(n.Kids[1], inner)
}

func (c *check) visitFunction(n *lang.Node, p place, isClause bool) {
	s := &scope{module: p.scope.module, around: c.at(p), isClause: isClause, variables: map[string]*variable{}}
	if outer := p.scope.function; outer != nil {
		s.function = outer.Names.Function(n)
	} else {
		s.function = resolve.Statement(lang.Statement{Node: n}, c.library.WritesReceiver).Function(n)
	}
	inner := place{file: p.file, scope: s, isGuarded: p.isGuarded, isTried: p.isTried}
	parameters := n.Kids[0].Kids
	for _, parameter := range parameters {
		c.assign(parameter.Text, nil, inner)
	}
	for _, parameter := range parameters {
		c.visitAll(parameter.Kids, inner.optional())
	}
	c.visit(n.Kids[1], inner)
}

// visitBroken takes a block of the statement for that of a function or of a loop, whichever allows more.
func (c *check) visitBroken(n *lang.Node, p place) {
	inner := p.guarded()
	inner.isDeferred = true
	for _, kid := range n.Kids {
		if kid.Kind == lang.Name {
			c.assumeAssigned(kid.Text, p)
		}
	}
	c.visitAll(slices.DeleteFunc(slices.Clone(n.Kids), func(kid *lang.Node) bool { return kid.Kind == lang.Name }), inner)
	if len(n.Kids) > 0 && n.Kids[0].Text == c.library.Include.Name {
		c.noteUnseen(p)
	}
}
