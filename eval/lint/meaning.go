package lint

import (
	"slices"
	"sort"

	"github.com/clrepl/clrepl/eval/internal/builtin"
	"github.com/clrepl/clrepl/eval/internal/value"
	"github.com/clrepl/clrepl/lang"
)

// These bound the work for one use of a name. Past them, it may mean anything.
const (
	mostMeanings = 8
	mostSteps    = 16 // along a chain such as a.b.c, or from one name to another
	longestPath  = 4096
)

// meaning is what is known of a value that an expression may have.
type meaning struct {
	kind      kind
	text      string
	signature *value.Signature
	builtin   *builtin.Builtin
	module    *module
}

type kind uint8

const (
	anything kind = iota
	plain         // no function, and no table that has one
	text
	ownFunction
	builtinFunction
	importedTable
)

func unknown() []meaning { return []meaning{{kind: anything}} }

func (m meaning) isUnknown() bool  { return m.kind == anything }
func (m meaning) isFunction() bool { return m.kind == ownFunction || m.kind == builtinFunction }
func (m meaning) isPlain() bool    { return m.kind == plain || m.kind == text }

// all reports whether there are meanings, and each passes a test.
func all(meanings []meaning, test func(meaning) bool) bool {
	return len(meanings) > 0 && !slices.ContainsFunc(meanings, func(m meaning) bool { return !test(m) })
}

// union keeps each meaning once.
func union(meanings, more []meaning) []meaning {
	for _, m := range more {
		if !slices.Contains(meanings, m) {
			meanings = append(slices.Clip(meanings), m)
		}
	}
	if len(meanings) > mostMeanings {
		return unknown()
	}
	return meanings
}

// meanings lists what an expression may give. There are none if it can only fail.
func (c *check) meanings(n *lang.Node, p place) []meaning {
	if c.steps == mostSteps {
		return unknown()
	}
	c.steps++
	defer func() { c.steps-- }()
	switch n.Kind {
	case lang.String:
		return []meaning{{kind: text, text: n.Text}}
	case lang.Number, lang.Imaginary, lang.Bool, lang.Array, lang.Unary, lang.Comprehension:
		return []meaning{{kind: plain}}
	case lang.Binary, lang.Template, lang.Hole:
		return []meaning{c.joined(n, p)}
	case lang.Name:
		return c.readMeanings(n.Text, p)
	case lang.Keyword:
		return c.meanings(n.Kids[0], p)
	case lang.Conditional:
		return union(c.meanings(n.Kids[1], p), c.meanings(n.Kids[2], p))
	case lang.Function, lang.Lambda:
		return []meaning{{kind: ownFunction, signature: value.SignatureOf(n)}}
	case lang.Call:
		return c.results(n, p)
	case lang.Index, lang.Method:
		isSlice := n.Kind == lang.Index && n.Kids[1].Kind == lang.Slice
		if (isSlice || c.library.WritesReceiver(n)) && all(c.meanings(n.Kids[0], p), meaning.isPlain) {
			return []meaning{{kind: plain}}
		}
	case lang.Field:
		return c.members(c.meanings(n.Kids[0], p), n.Text)
	}
	return unknown()
}

// joined works out a path such as script_dir + "/lib.clv" or f"{folder}/lib.clv".
func (c *check) joined(n *lang.Node, p place) meaning {
	if n.Kind == lang.Binary && n.Text != "+" {
		return meaning{kind: plain}
	}
	whole := meaning{kind: text}
	for i, kid := range slices.Backward(n.Kids) { // a sum of numbers shows at its short end
		part := c.meanings(kid, p)
		hasFormat := n.Kind == lang.Hole && i == 1 && len(kid.Kids) > 0
		if len(part) != 1 || part[0].kind != text || hasFormat || len(whole.text)+len(part[0].text) > longestPath {
			return meaning{kind: plain}
		}
		whole.text = part[0].text + whole.text
	}
	return whole
}

// results lists what a call may give.
func (c *check) results(n *lang.Node, p place) []meaning {
	if n.Kids[0].Kind != lang.Name {
		return unknown()
	}
	callees := c.callees(n.Kids[0], p)
	switch {
	case len(callees) != 1 || callees[0].kind != builtinFunction:
	case callees[0].builtin == c.library.Import:
		if m := c.imported(n, p); m != nil {
			return []meaning{{kind: importedTable, module: m}}
		}
	case callees[0].builtin.GivesNumbers():
		return []meaning{{kind: plain}}
	}
	return unknown()
}

// members lists what follows a dot may mean. There are none if the owners are modules, and none of them has it.
func (c *check) members(owners []meaning, name string) (meanings []meaning) {
	if !all(owners, func(m meaning) bool { return m.kind == importedTable }) {
		return unknown()
	}
	for _, owner := range owners {
		meanings = union(meanings, c.candidates(place{scope: owner.module.top, now: never - 1}, name).meanings)
	}
	return meanings
}

// readMeanings lists what a name may hold.
func (c *check) readMeanings(name string, p place) (meanings []meaning) {
	for holder, hides := range p.holders(name) {
		found := c.candidates(holder, name)
		meanings = union(meanings, found.meanings)
		if hides || found.isAssigned {
			return meanings
		}
	}
	switch x := c.predefined(name, p); {
	case x.Kind == value.UndefinedKind:
		return meanings
	case x.Kind == value.FunctionKind:
		return union(meanings, []meaning{{kind: builtinFunction, builtin: c.library.Named(x.Function().Name)}})
	case x.Kind == value.StringKind && p.scope.function == nil: // in a function, script_dir depends on the caller
		return union(meanings, []meaning{{kind: text, text: x.Text()}})
	}
	return union(meanings, []meaning{{kind: plain}})
}

func (c *check) predefined(name string, p place) value.Value {
	return c.library.Predefined(p.scope.module.home, name, nil, p.file.folder())
}

// callees lists the functions that a call may run. A call of a name passes over the variables that hold none.
func (c *check) callees(n *lang.Node, p place) (meanings []meaning) {
	if n.Kind != lang.Name {
		return c.meanings(n, p)
	}
	home := p.scope.module.home
	b := c.library.SeenFrom(home, n.Text)
	for holder := range p.holders(n.Text) {
		if holder.scope.function == nil && home.IsStd() && b != nil && b.Written == nil {
			break // the function of that name in std only takes the calls that the built-in in Go passes on
		}
		found := c.candidates(holder, n.Text)
		meanings = union(meanings, slices.DeleteFunc(slices.Clone(found.meanings), func(m meaning) bool { return !m.isFunction() && !m.isUnknown() }))
		if found.isAssigned && all(found.meanings, meaning.isFunction) {
			return meanings
		}
	}
	if b == nil {
		return meanings
	}
	return union(meanings, []meaning{{kind: builtinFunction, builtin: b}})
}

// candidates are what the variable of one scope may hold.
type candidates struct {
	meanings   []meaning
	isAssigned bool // for sure
}

// candidates gathers the last assignment that is sure to have run before a place, and all that may have run since.
func (c *check) candidates(p place, name string) (found candidates) {
	m, isGlobal, since := p.scope.module, p.scope.function == nil, moment(0)
	if isGlobal && m.isScript && c.defined[name] {
		return candidates{unknown(), true}
	}
	if v := p.scope.variables[name]; v != nil {
		seen := v.assignments[:sort.Search(len(v.assignments), func(i int) bool { return v.assignments[i].place.now > p.latest() })]
		for i, a := range slices.Backward(seen) {
			if len(seen)-i > mostMeanings || v.getsFields {
				return candidates{meanings: unknown()}
			}
			found.meanings = union(found.meanings, c.assigned(a))
			if !a.place.isOptional && a.place.now < p.now {
				found.isAssigned, since = true, a.place.now
				break
			}
		}
		if v.isWritten && slices.ContainsFunc(found.meanings, func(m meaning) bool { return m.kind == importedTable }) {
			found.meanings = unknown()
		}
	}
	if p.mayBeUnseen() && m.unseenTo > since || isGlobal && !found.isAssigned && c.isGiven(m, name) {
		found.meanings = union(found.meanings, unknown())
	}
	return found
}

// assigned gives the meanings of an assignment's value. In a loop they may depend on themselves, and are then unknown.
func (c *check) assigned(a *assignment) []meaning {
	if a.meanings == nil {
		a.meanings = unknown()
		if a.value != nil {
			before := a.place
			before.now--
			if meanings := c.meanings(a.value, before); len(meanings) > 0 {
				a.meanings = meanings
			}
		}
	}
	return a.meanings
}
